"""The walls round an agent. They are gathered by adjacency, so none is behind another."""

import math
from typing import Any

from ..core.geometry import distance, nearest_on_segment
from ..jit.decorators import inline, inner
from ..mesh.layout import sheet_of
from ..mesh.mesh import Mesh
from ..mesh.query.locate import locate
from ..mesh.query.nearest import wall_point
from ..mesh.query.probe import fresh_stamp
from ..mesh.query.sight import ends_in, extend_line, start_line
from .floors import sheet_under
from .state import ESCAPING, NOBODY, CrowdState, Senses, add_contact

WALL_GIVE = 1e-3  # of the clearance, so that a gap of exactly twice it can be walked
_HAIR = 5e-4  # radii from a wall at least, so that rounding takes nobody through
_WEDGED = 4.0  # beats without progress
_SQUEEZE = 0.9  # of its clearance
_NEAR = 1.5  # radii from an agent's rim within which a wall matters
_FAR = 8.0  # radii further that an agent in the open looks, so that it need not look again soon


@inner
def _sees(mesh: Mesh, senses: Senses, agent: Any, x: float, y: float, sheet: int) -> bool:
    start_line(senses.probe, agent.polygon)
    arrives = extend_line(mesh, senses.probe, agent.x, agent.y, x, y)
    return arrives and ends_in(mesh, senses.probe, sheet)


@inner
def _drop_hidden(mesh: Mesh, senses: Senses, agent: Any) -> None:
    """Keep only the walls in sight, as the others may be above or below the agent."""
    count = 0
    for i in range(len(senses.walls)):
        wall, contact, kept = senses.walls[i], senses.contacts[i], senses.contacts[count]
        senses.walls[count], kept.x, kept.y, kept.gap = wall, contact.x, contact.y, contact.gap
        polygon, (x, y) = mesh.edges[wall].polygon, wall_point(mesh, wall, agent.x, agent.y)
        sheet = sheet_of(mesh.layout, polygon)
        count += polygon == agent.polygon or _sees(mesh, senses, agent, x, y, sheet)
    senses.walls.resize(count)
    senses.contacts.resize(count)


@inner
def _gather_walls(state: CrowdState, mesh: Mesh, senses: Senses, agent: Any, reach: float) -> float:
    """List the near walls, and find the agent's polygon. Returns the distance to the nearest."""
    probe, nearest, meets_seam = senses.probe, reach * reach, False
    stamp, near = fresh_stamp(mesh, probe), agent.clearance + _NEAR * agent.radius
    sheet = sheet_under(state, agent.facet)
    kept = max(agent.clearance - state.inset, _HAIR * agent.radius) * (1 - WALL_GIVE)
    probe.near.resize(0)
    probe.near.append(agent.polygon)
    probe.seen[agent.polygon] = stamp
    while len(probe.near):
        polygon = probe.near.pop()
        inside = sheet_of(mesh.layout, polygon) == sheet
        for edge in range(mesh.polygons[polygon].first, mesh.polygons[polygon].end):
            a = mesh.edges[edge]
            b = mesh.edges[a.next]
            ax, ay, bx, by = a.x - agent.x, a.y - agent.y, b.x - agent.x, b.y - agent.y
            side = ax * by - ay * bx
            inside &= side >= 0
            if side * side > reach * reach * ((bx - ax) ** 2 + (by - ay) ** 2):
                continue
            x, y = nearest_on_segment(0.0, 0.0, ax, ay, bx, by)
            square = x * x + y * y
            if square > reach * reach:
                continue
            if a.twin >= 0:
                beyond = mesh.edges[a.twin].polygon
                is_own = sheet_of(mesh.layout, beyond) == sheet
                meets_seam |= not is_own
                # Going only away from the agent stops it climbing a spiral.
                if probe.seen[beyond] != stamp and (is_own or side >= -mesh.tolerance * reach):
                    probe.seen[beyond] = stamp
                    probe.near.append(beyond)
            elif side >= -mesh.tolerance * reach:
                nearest = min(nearest, square)
                if square < near * near:
                    gap = math.sqrt(square)
                    if gap <= mesh.tolerance:  # on the wall, so only the wall has a direction
                        x, y = by - ay, ax - bx
                    scale = 1 / math.sqrt(x * x + y * y)
                    add_contact(senses, x * scale, y * scale, gap - kept, NOBODY)
                    senses.walls.append(edge)
        if inside:
            agent.polygon = polygon
    if meets_seam:
        _drop_hidden(mesh, senses, agent)
    return math.sqrt(nearest)


@inner
def _squeeze(state: CrowdState, senses: Senses, agent: Any) -> None:
    """Let an agent that is pinched by two walls go deeper, as the way out may narrow first."""
    give = WALL_GIVE * agent.clearance
    for i in range(senses.wall_count):
        wall = senses.contacts[i]
        for k in range(senses.wall_count):
            other = senses.contacts[k]
            if wall.gap < -give and other.gap < give and wall.x * other.x + wall.y * other.y < -0.5:
                wall.gap = max(wall.gap + _SQUEEZE * (agent.clearance - state.inset), 0.0)


@inline
def sense_walls(state: CrowdState, mesh: Mesh, senses: Senses, agent: Any, always: bool) -> None:
    """Start `senses.contacts` with the near walls. In the open this seldom reads the mesh."""
    senses.contacts.resize(0)
    senses.walls.resize(0)
    if always or agent.drift >= agent.room:
        near = agent.clearance + _NEAR * agent.radius
        reach = max(near + (_FAR if agent.room > 0 else 0.5) * agent.radius, 1.01 * agent.drift)
        nearest = _gather_walls(state, mesh, senses, agent, reach)
        agent.room, agent.drift = nearest - near, 0.0
    senses.wall_count = len(senses.contacts)
    if agent.phase == ESCAPING and agent.stalled > _WEDGED:
        _squeeze(state, senses, agent)


@inner
def find_polygon(state: CrowdState, mesh: Mesh, senses: Senses, agent: Any) -> bool:
    """Locate an agent anew, and say whether it is on the mesh."""
    senses.probe.places.resize(0)
    senses.probe.sheet = sheet_under(state, agent.facet)
    found = locate(mesh, senses.probe, agent.x, agent.y) > 0
    agent.polygon = senses.probe.places[0].polygon if found else -1
    agent.room = agent.drift = 0.0
    return found


@inner
def can_see(
    state: CrowdState, mesh: Mesh, senses: Senses, agent: Any, x: float, y: float, facet: int
) -> bool:
    """Whether no wall parts an agent from a point. It must not have sensed other agents yet."""
    if agent.drift > 0:
        sense_walls(state, mesh, senses, agent, True)
    return _sees(mesh, senses, agent, x, y, sheet_under(state, facet))


@inner
def free_length(
    mesh: Mesh, senses: Senses, sheet: int, x0: float, y0: float, x1: float, y1: float
) -> float:
    """How far a line from a point of a sheet runs before it meets a wall."""
    probe = senses.probe
    probe.sheet = sheet
    probe.places.resize(0)
    if not locate(mesh, probe, x0, y0):
        return 0.0
    start_line(probe, probe.places[0].polygon)
    if extend_line(mesh, probe, x0, y0, x1, y1):
        return distance(x0, y0, x1, y1)
    return distance(x0, y0, probe.x, probe.y)


@inline
def is_behind_wall(mesh: Mesh, senses: Senses, agent: Any, dx: float, dy: float) -> bool:
    """Whether one of the near walls hides the point at an offset from an agent."""
    for i in range(senses.wall_count):
        a = mesh.edges[senses.walls[i]]
        b = mesh.edges[a.next]
        ax, ay, bx, by = a.x - agent.x, a.y - agent.y, b.x - agent.x, b.y - agent.y
        between = (ax * dy - ay * dx >= 0) & (dx * by - dy * bx >= 0)
        if between & ((ax - dx) * (by - dy) < (ay - dy) * (bx - dx)):
            return True
    return False
