"""What an edit of the map means for each agent: a new route, or a way out from under it."""

import math
from typing import Any

import numpy as np

from ..core.geometry import distance
from ..jit.decorators import inline, inner, kernel
from ..jit.structs import Array, Struct, array
from ..mesh.edit.overlay import Overlay, among
from ..mesh.layout import sheets_of
from ..mesh.query.probe import Probe
from ..mesh.query.settle import LOST, SNAPPED
from ..scene.snapshot import Snapshot
from ..surface.ground import planes_on
from ..surface.stacks import BLOCK, pairs_near, widened
from .floors import facet_after, facets_under, is_level, vectors
from .planner import by_context
from .scenery import BARE_MAP, Scenery
from .state import (
    BRAKING,
    CROSSING,
    CURIOUS,
    ESCAPING,
    STRAYED,
    URGENT,
    WAITING,
    CrowdState,
    ask_for_route,
    assign,
    pairs,
)

_FREE = 0.01  # radii from where it fits, at which an agent has escaped


class Edit(Struct):
    added: Array = array(BLOCK)
    removed: Array = array(BLOCK)
    is_general: int  # whether links or areas changed, which may matter anywhere
    touched: Array = array(np.bool_)  # which agents stand by what was added


@inline
def _box_distance(box: Any, x: float, y: float) -> float:
    return distance(x, y, min(max(x, box.x0), box.x1), min(max(y, box.y0), box.y1))


@inline
def _meets(box: Any, margin: float, a: Any, b: Any) -> bool:
    """Whether a leg comes within a margin of a box, on both axes."""
    half_x, half_y = (box.x1 - box.x0) / 2 + margin, (box.y1 - box.y0) / 2 + margin
    x, y = (a.x + b.x - box.x0 - box.x1) / 2, (a.y + b.y - box.y0 - box.y1) / 2
    dx, dy = (b.x - a.x) / 2, (b.y - a.y) / 2
    if abs(x) > half_x + abs(dx) or abs(y) > half_y + abs(dy):
        return False
    return abs(x * dy - y * dx) <= half_x * abs(dy) + half_y * abs(dx)


@inline
def _could_pass(agent: Any, box: Any, margin: float) -> bool:
    """Whether a walk home by way of a box could be shorter than its route plus a margin."""
    by_box = _box_distance(box, agent.x, agent.y) + _box_distance(box, agent.home_x, agent.home_y)
    return by_box < agent.remaining + margin


@inline
def _blocks(state: CrowdState, probe: Probe, box: Any, margin: float, a: Any, b: Any) -> bool:
    """Whether a leg meets a box, and does not pass above or below it."""
    if not _meets(box, margin, a, b):
        return False
    if not state.has_heights:
        return True
    facet_after(state.surface, probe, a.facet, a.x, a.y, b.x, b.y)
    for i in range(len(probe.steps) + 1):  # a link ends on a facet that no walk leads to
        plane = state.surface.planes[probe.steps[i].polygon if i < len(probe.steps) else b.facet]
        if is_level(state, max(box.z0 - plane.high, plane.low - box.z1, 0.0)):
            return True
    return False


@inner
def _is_blocked(state: CrowdState, probe: Probe, agent: Any, box: Any, has_links: bool) -> bool:
    if agent.next >= agent.end or not (has_links or _could_pass(agent, box, 3 * agent.clearance)):
        return False
    if _blocks(state, probe, box, agent.clearance, agent, state.waypoints[agent.next]):
        return True
    for i in range(agent.next, agent.end - 1):
        if _blocks(state, probe, box, agent.clearance, state.waypoints[i], state.waypoints[i + 1]):
            return True
    return False


@kernel
def _notice(state: CrowdState, probe: Probe, edit: Edit, has_links: bool) -> None:
    for row in range(len(state.agents)):
        agent = state.agents[row]
        agent.polygon = -1
        walks = agent.phase < ESCAPING or agent.phase >= CROSSING
        edit.touched[row] = agent.phase == ESCAPING or edit.is_general
        for i in range(len(edit.added)):
            if _box_distance(edit.added[i], agent.x, agent.y) < agent.clearance:
                edit.touched[row], agent.asleep = True, False
            if walks and _is_blocked(state, probe, agent, edit.added[i], has_links):
                ask_for_route(state, agent, STRAYED)
        straight = distance(agent.x, agent.y, agent.home_x, agent.home_y)
        if walks and (has_links or agent.remaining > straight + agent.radius):
            for i in range(len(edit.removed)):
                if has_links or _could_pass(agent, edit.removed[i], 0.0):
                    ask_for_route(state, agent, CURIOUS)
        if walks and edit.is_general:
            ask_for_route(state, agent, STRAYED)
        if agent.no_way and (len(edit.removed) or edit.is_general):
            try_again(state, agent)


@inline
def try_again(state: CrowdState, agent: Any) -> None:
    """Have an agent that found no way look for one again."""
    if agent.party != 0 and agent.phase != ESCAPING and agent.phase < CROSSING:
        agent.phase = agent.phase if agent.on_errand and agent.phase < ESCAPING else WAITING
        agent.on_errand, agent.asleep = True, False
        ask_for_route(state, agent, STRAYED)


@kernel
def notice_holders(state: CrowdState) -> None:
    """Have those who plan round the agents that hold do so again."""
    for row in range(len(state.agents)):
        agent = state.agents[row]
        if agent.detours and agent.no_way:
            try_again(state, agent)
        elif agent.detours and agent.phase < ESCAPING:
            ask_for_route(state, agent, STRAYED)


def _only_in(state: CrowdState, one: Overlay, other: Overlay) -> Array:
    """The boxes of some parts, with the heights of the ground that is within reach of them."""
    own = ~among(one.handles, other.handles)
    blocks = np.zeros((own.sum(), 6))
    blocks[:, [0, 1, 3, 4]] = one.boxes[own]
    if state.has_heights:
        ground, reach = state.surface, state.agents["clearance"].max(initial=0)
        rows, facets = pairs_near(ground.stack, widened(blocks, reach, np.inf))
        same = sheets_of(ground.mesh.layout, facets) == one.sheets[own][rows]
        rows, planes = rows[same], planes_on(ground)[facets[same]]
        blocks[:, [2, 5]] = np.inf, -np.inf
        np.minimum.at(blocks[:, 2], rows, planes[:, 5])
        np.maximum.at(blocks[:, 5], rows, planes[:, 6])
    return blocks


def take_up(state: CrowdState, scenery: Scenery, new: Snapshot) -> None:
    """Show a later snapshot of the map, and let the agents react to what has changed."""
    old = scenery.snapshot
    edit = Edit(
        added=_only_in(state, new.overlay, old.overlay),
        removed=_only_in(state, old.overlay, new.overlay),
    )
    edit.is_general = old.areas != new.areas or old.links != new.links
    if not (edit.is_general or len(edit.added) or len(edit.removed)):
        return
    scenery.show(new)
    edit.touched = np.zeros(len(state.agents), bool)
    _notice(state, Probe.of_thread(), edit, bool(scenery.snapshot.links))
    free_agents(state, scenery, np.flatnonzero(edit.touched & (state.agents["phase"] < CROSSING)))


def free_agents(state: CrowdState, scenery: Scenery, rows: Array) -> None:
    """Send those of some agents that do not fit where they are to the nearest place that fits."""
    agents = state.agents
    for context, group in by_context(scenery, agents, rows):
        points = vectors(state, agents, "x", group)
        ends = context.placer.place(points, math.inf)
        exits, ground = ends.moved, scenery.ground_of(agents["kind"][group[0]])
        far = np.hypot(*(exits - points).T[:2]) > _FREE * agents["radius"][group]
        stuck = ((ends.states == SNAPPED) & far) | (ends.states == LOST)
        _end_escape(state, group[~stuck & (agents["phase"][group] == ESCAPING)], ground)
        if stuck.any():
            group, is_lost = group[stuck], ends.states[stuck] == LOST
            walls, base_map = scenery.walls(ground), context.placer.base_map
            covered = base_map.places_of(walls, points[stuck]).counts == 0
            agents["ground"][group] = np.where(covered, BARE_MAP, ground)
            agents["no_way"][group] |= is_lost
            pairs(agents, "home_x")[group] = exits[stuck, :2]
            agents["home_facet"][group] = facets_under(state, exits[stuck])
            assign(agents, group, phase=ESCAPING, polygon=-1, asleep=False, first=0, next=0, end=0)


def _end_escape(state: CrowdState, rows: Array, ground: int) -> None:
    agents = state.agents
    busy = agents["on_errand"][rows] | (agents["no_way"][rows] & (agents["party"][rows] != 0))
    assign(agents, rows, ground=ground, polygon=-1, on_errand=busy, asked=state.steps, no_way=False)
    assign(agents, rows, phase=np.where(busy, WAITING, BRAKING), need=URGENT * busy)
