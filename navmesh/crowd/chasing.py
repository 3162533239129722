"""Keeping the goal of a follower on its leader."""

from typing import Any

from ..core.geometry import distance
from ..jit.decorators import inline, inner
from .floors import is_level, shares_floor
from .state import (
    BRAKING,
    CONTENT,
    RESTING,
    RETURNING,
    STRAYED,
    WAITING,
    WALKING,
    CrowdState,
    Senses,
    ask_for_route,
    drop_route,
    set_off,
)
from .waypoints import is_on_last_leg

_DRIFT = 0.25  # how far a leader may get from the route's end, as a share of the route
_ELBOW_ROOM = 1.25  # the least range, in sums of the two radii


@inline
def _row_of(state: CrowdState, wanted: int) -> int:
    low, high = 0, len(state.ids) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if state.ids[middle] < wanted else (low, middle)
    return state.rows[low]


@inner
def chase(state: CrowdState, senses: Senses, agent: Any) -> None:
    """Start, stop or redirect a follower."""
    leader = state.agents[_row_of(state, agent.leader)]
    agent.within = max(agent.within, _ELBOW_ROOM * (agent.radius + leader.radius))
    in_range = distance(agent.x, agent.y, leader.x, leader.y) <= agent.within
    in_range = in_range and shares_floor(state, senses, agent, leader.x, leader.y, leader.facet)
    moved = max(
        distance(agent.goal_x, agent.goal_y, leader.x, leader.y), abs(leader.z - agent.goal_z)
    )
    if agent.phase == WALKING:
        agent.on_errand = not in_range
        if in_range and leader.vx == 0 and leader.vy == 0:
            agent.phase, agent.no_way, agent.need = BRAKING, False, CONTENT
            agent.goal_x, agent.goal_y, agent.goal_z = leader.x, leader.y, leader.z
            drop_route(agent)
        elif moved > max(_DRIFT * agent.remaining, 2 * agent.within * is_on_last_leg(agent)):
            ask_for_route(state, agent, STRAYED)
        if is_on_last_leg(agent) and not agent.no_way:
            agent.home_x, agent.home_y, agent.home_facet = leader.x, leader.y, leader.facet
    elif agent.phase in (BRAKING, RESTING, RETURNING) and not in_range:
        # One that stopped short, behind other followers, waits until the leader really leaves.
        was_in_range = distance(agent.x, agent.y, agent.goal_x, agent.goal_y) <= agent.within
        was_in_range = was_in_range and is_level(state, agent.goal_z - agent.z)
        if was_in_range or moved > 2 * leader.radius:
            set_off(agent, WALKING)
            drop_route(agent)
            agent.on_errand, agent.look_in = True, 0.0
            agent.goal_x, agent.goal_y, agent.goal_z = leader.x, leader.y, leader.z
            if agent.no_way:
                ask_for_route(state, agent, STRAYED)
                agent.phase = WAITING
            else:
                agent.home_x, agent.home_y, agent.home_facet = leader.x, leader.y, leader.facet
    if agent.need != CONTENT and agent.phase in (WALKING, WAITING):
        agent.goal_x, agent.goal_y, agent.goal_z = leader.x, leader.y, leader.z
