"""Which floor an agent is on, and who is on it too.

On a mesh with heights, agents still steer in plan. Each agent and waypoint also has a facet: the
polygon of the map's ground under it, which gives its height and its sheet, and which no edit
changes. A facet is only ever left by an edge or a link, so nobody changes floor without a way.
"""

import math
from typing import Any

import numpy as np

from ..core.geometry import cross, segment_distance
from ..jit.decorators import inline, inner, kernel
from ..jit.structs import Array, Struct, array
from ..mesh.layout import sheet_of
from ..mesh.query.probe import Probe, fresh_stamp
from ..mesh.query.sight import ends_in, extend_line, start_line
from ..surface.ground import ABOVE, Ground, ground_at, outside_by
from ..surface.planes import POINT3, height_in
from ..surface.slices import heights_at
from .state import CrowdState, Senses, pairs

_STEEPEST = 2.0  # slope that slows an agent; more is a riser, which takes no time
_FORESIGHT = 1.5  # times as far as it must that an agent looks for seams, so as to look seldom


@inline
def sheet_under(state: CrowdState, facet: int) -> int:
    """The sheet of a facet, or 0."""
    return sheet_of(state.surface.mesh.layout, facet) if state.has_heights else 0


@inline
def height_over(state: CrowdState, facet: int, x: float, y: float) -> float:
    """The height of a facet at a point, or 0."""
    return height_in(state.surface.planes[facet], x, y) if state.has_heights else 0.0


@inline
def is_level(state: CrowdState, rise: float) -> bool:
    """Whether two heights that are so far apart are on one floor."""
    return not state.has_heights or abs(rise) <= ABOVE * state.surface.agent_height


@inner
def facet_after(
    ground: Ground, probe: Probe, facet: int, x0: float, y0: float, x1: float, y1: float
) -> int:
    """The facet in which a straight walk ends. `probe.steps` has those on the way."""
    start_line(probe, facet)
    if outside_by(ground, facet, x1, y1) == 0:
        return facet
    if not extend_line(ground.mesh, probe, x0, y0, x1, y1):  # it grazes a wall
        found = ground_at(ground, x1, y1, height_in(ground.planes[probe.polygon], x1, y1))
        return found if found >= 0 else probe.polygon
    least = math.inf
    for i in range(len(probe.front)):
        polygon = probe.steps[probe.front[i]].polygon
        if outside_by(ground, polygon, x1, y1) < least:
            facet, least = polygon, outside_by(ground, polygon, x1, y1)
    return facet


@inner
def leads_to(state: CrowdState, probe: Probe, agent: Any, x: float, y: float, facet: int) -> bool:
    """Whether a straight walk from an agent ends at a point, and not above or below it."""
    mesh = state.surface.mesh
    start_line(probe, agent.facet)
    arrives = extend_line(mesh, probe, agent.x, agent.y, x, y)
    return arrives and ends_in(mesh, probe, sheet_under(state, facet))


@inline
def shares_floor(
    state: CrowdState, senses: Senses, agent: Any, x: float, y: float, facet: int
) -> bool:
    """Whether a point is level with an agent, or a straight walk from it."""
    if not state.has_heights or facet == agent.facet:
        return True
    rise = height_over(state, facet, x, y) - agent.z
    return is_level(state, rise) or leads_to(state, senses.probe, agent, x, y, facet)


@inline
def _add_once(senses: Senses, sheet: int) -> None:
    for i in range(len(senses.sheets)):
        if senses.sheets[i] == sheet:
            return
    senses.sheets.append(sheet)


@inner
def list_sheets(state: CrowdState, senses: Senses, agent: Any, reach: float) -> None:
    """List in `senses.sheets` an agent's own, and those that it is joined to within a reach."""
    mesh, probe, own = state.surface.mesh, senses.probe, sheet_under(state, agent.facet)
    senses.sheets.resize(0)
    senses.sheets.append(own)
    if not mesh.layout.stride or reach < agent.seam_room:
        return
    stamp, agent.seam_room = fresh_stamp(mesh, probe), _FORESIGHT * reach
    probe.near.resize(0)
    probe.near.append(agent.facet)
    probe.seen[agent.facet] = stamp
    while len(probe.near):
        polygon = mesh.polygons[probe.near.pop()]
        for edge in range(polygon.first, polygon.end):
            a = mesh.edges[edge]
            if a.twin < 0 or probe.seen[mesh.edges[a.twin].polygon] == stamp:
                continue
            b, beyond = mesh.edges[a.next], mesh.edges[a.twin].polygon
            gap = segment_distance(agent.x, agent.y, a.x, a.y, b.x, b.y)
            if gap > max(reach, agent.seam_room):
                continue
            if sheet_under(state, beyond) != own:
                agent.seam_room = min(agent.seam_room, gap)
                # Going only away from the agent, or on its level, stops it climbing a spiral.
                plane = state.surface.planes[beyond]
                is_near = is_level(state, min(max(agent.z, plane.low), plane.high) - agent.z)
                if gap > reach or not (is_near or cross(a.x, a.y, b.x, b.y, agent.x, agent.y) >= 0):
                    continue
                _add_once(senses, sheet_under(state, beyond))
            probe.seen[beyond] = stamp
            probe.near.append(beyond)


@inner
def walk_on_ground(
    state: CrowdState, senses: Senses, agent: Any, x: float, y: float
) -> tuple[float, float]:
    """A step, shortened for its slope. The agent gets the facet and the height of its end."""
    ground, probe, start = state.surface, senses.probe, agent.facet
    facet = facet_after(ground, probe, start, agent.x, agent.y, agent.x + x, agent.y + y)
    one, other, stride = ground.planes[start], ground.planes[facet], math.sqrt(x * x + y * y)
    rise = max(abs(one.dx * x + one.dy * y), abs(other.dx * x + other.dy * y))
    share = agent.speed * state.dt / math.hypot(stride, min(rise, _STEEPEST * stride))
    if rise > 0 and share < 1:
        x, y = share * x, share * y
        facet = facet_after(ground, probe, start, agent.x, agent.y, agent.x + x, agent.y + y)
    z = height_in(ground.planes[facet], agent.x + x, agent.y + y)
    agent.facet, agent.z, agent.vz = facet, z, (z - agent.z) / state.dt
    agent.seam_room -= stride
    if facet != start and ground.mesh.layout.stride:
        agent.polygon = -1  # the search for walls could not tell it from those above and below
    return x, y


class _Walks(Struct):
    points: Array = array(POINT3)
    starts: Array = array(np.bool_)
    facets: Array = array(np.int32)


@kernel
def _find_facets(ground: Ground, probe: Probe, job: _Walks) -> None:
    for i in range(len(job.points)):
        b = job.points[i]
        if job.starts[i]:
            job.facets[i] = max(ground_at(ground, b.x, b.y, b.z), 0)
        else:
            a = job.points[i - 1]
            job.facets[i] = facet_after(ground, probe, job.facets[i - 1], a.x, a.y, b.x, b.y)


def facets_under(state: CrowdState, points: Array, starts: Array | None = None) -> Array:
    """The facets of points on the ground; of walks, only the `starts` need heights. 0 if flat."""
    facets = np.zeros(len(points), np.int32)
    if state.has_heights:
        job = _Walks(points=points, starts=np.ones(len(points), bool) if starts is None else starts)
        job.facets = facets
        _find_facets(state.surface, Probe.of_thread(), job)
    return facets


def on_facets(state: CrowdState, points: Array, facets: Array) -> Array:
    """Pairs as the map's points, with the heights of their facets if it has any."""
    if not state.has_heights:
        return points
    return np.column_stack([points, heights_at(state.surface, facets, points)])


def vectors(state: CrowdState, agents: Array, x: str, rows: Any = slice(None)) -> Array:
    """Fields such as `vx`, `vy` and, with heights, `vz`, as a row for each of some agents."""
    plan = (
        pairs(agents, x)[rows] if isinstance(rows, slice) else pairs(agents, x).take(rows, axis=0)
    )
    return np.column_stack([plan, agents[x[:-1] + "z"][rows]]) if state.has_heights else plan
