"""Following a route that one is seldom exactly on.

A corner is passed once the agent is outside the line of the next leg, however far outside. So a
group rounds a corner side by side, and does not queue to touch it.
"""

import math
from typing import Any

from ..core.geometry import cross, distance, segment_distance
from ..jit.decorators import inline, inner
from ..mesh.mesh import Mesh
from .floors import shares_floor, sheet_under
from .state import CROSSING, NOBODY, STRAYED, CrowdState, Senses, ask_for_route
from .walls import can_see

_TOUCH = 0.4  # radii from a waypoint at which it is passed in any case
_LOOK_EVERY = 3.0  # beats


@inline
def _point(state: CrowdState, agent: Any, index: int) -> tuple[float, float]:
    """A waypoint. The last one stands for home, which may move."""
    if index >= agent.end - 1:
        return agent.home_x, agent.home_y
    return state.waypoints[index].x, state.waypoints[index].y


@inline
def _facet(state: CrowdState, agent: Any, index: int) -> int:
    return agent.home_facet if index >= agent.end - 1 else state.waypoints[index].facet


@inline
def _sees(state: CrowdState, mesh: Mesh, senses: Senses, agent: Any, index: int) -> bool:
    x, y = _point(state, agent, index)
    return can_see(state, mesh, senses, agent, x, y, _facet(state, agent, index))


@inline
def is_on_last_leg(agent: Any) -> bool:
    """Whether it heads straight for home."""
    return agent.next >= agent.end - 1


@inline
def leg_left(state: CrowdState, agent: Any) -> float:
    """The distance to the next waypoint."""
    return distance(agent.x, agent.y, *_point(state, agent, agent.next))


@inline
def heading_of(state: CrowdState, agent: Any) -> tuple[float, float]:
    """The unit direction to the next waypoint. Also renews `agent.remaining`."""
    x, y = _point(state, agent, agent.next)
    x, y = x - agent.x, y - agent.y
    length = math.sqrt(x * x + y * y)
    rest = 0.0 if is_on_last_leg(agent) else state.waypoints[agent.next].remaining
    agent.remaining = length + rest
    return (x / length, y / length) if length > 0 else (1.0, 0.0)


@inline
def _has_passed(state: CrowdState, mesh: Mesh, senses: Senses, agent: Any) -> bool:
    corner = state.waypoints[agent.next]
    gap = distance(agent.x, agent.y, corner.x, corner.y)
    if corner.link_cost >= 0:
        # Whoever is held up beside a link's start, as by those coming off it, gets on from there.
        held_up = agent.pace < 0.5 and gap < 3 * agent.radius
        touches = gap < _TOUCH * agent.radius
        touches = touches and shares_floor(state, senses, agent, corner.x, corner.y, corner.facet)
        if touches or (held_up and _sees(state, mesh, senses, agent, agent.next)):
            agent.phase = CROSSING
        return agent.phase == CROSSING
    if gap < _TOUCH * agent.radius:
        return True
    x, y = _point(state, agent, agent.next + 1)
    if corner.side * cross(corner.x, corner.y, x, y, agent.x, agent.y) > 0:
        return False
    return gap < agent.radius or (
        agent.think_in <= 0 and _sees(state, mesh, senses, agent, agent.next + 1)
    )


@inline
def _is_pushed_back(state: CrowdState, agent: Any) -> bool:
    """Whether the corner that it last passed is in its way again."""
    if agent.next - 1 <= agent.first:
        return False
    corner = state.waypoints[agent.next - 1]
    x, y = _point(state, agent, agent.next)
    dx, dy = agent.x - corner.x, agent.y - corner.y
    return (
        dx * (x - corner.x) + dy * (y - corner.y) < 0
        and corner.side * cross(corner.x, corner.y, x, y, agent.x, agent.y) > 0
        and dx * dx + dy * dy > (1.5 * _TOUCH * agent.radius) ** 2
    )


@inner
def _check_sight(state: CrowdState, mesh: Mesh, senses: Senses, agent: Any) -> None:
    """Ask for a new route if the agent has left its leg and a wall now hides the end of it."""
    x, y = _point(state, agent, agent.next)
    sheet = sheet_under(state, _facet(state, agent, agent.next))
    # From another sheet, it may be under its leg and not on it.
    if (
        agent.next > agent.first
        and agent.leader == NOBODY
        and sheet == sheet_under(state, agent.facet)
    ):
        last = state.waypoints[agent.next - 1]
        if segment_distance(agent.x, agent.y, last.x, last.y, x, y) < 0.9 * agent.radius:
            return
    if not _sees(state, mesh, senses, agent, agent.next):
        ask_for_route(state, agent, STRAYED)


@inline
def pass_waypoints(state: CrowdState, mesh: Mesh, senses: Senses, agent: Any) -> None:
    """Choose the waypoint to head for, and get on a link that starts here."""
    if agent.think_in <= 0:
        while _is_pushed_back(state, agent):
            agent.next -= 1
    while not is_on_last_leg(agent) and _has_passed(state, mesh, senses, agent):
        agent.next += 1
        if agent.phase == CROSSING:
            return
    if agent.look_in <= 0:
        agent.look_in = _LOOK_EVERY
        _check_sight(state, mesh, senses, agent)
