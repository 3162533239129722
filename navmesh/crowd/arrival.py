"""When an agent is there, when it goes back there, and what it does when it gets no nearer."""

import math
from typing import Any

from ..core.geometry import distance
from ..jit.decorators import inline, inner
from .floors import is_level, shares_floor
from .right_of_way import AGGRIEVED, shuffles_up
from .state import (
    BRAKING,
    CONTENT,
    NO_SHAPE,
    NOBODY,
    OVERLAPPED,
    RESTING,
    RETURNING,
    STRAYED,
    WALKING,
    CrowdState,
    Senses,
    ask_for_route,
    drop_route,
    set_off,
)
from .waypoints import is_on_last_leg

_THERE = 1e-3  # radii from home
_DISPLACED = 0.1  # radii from home, beyond which it goes back
_PACKING = 0.65  # the share of the ground that a settled group covers
_BESIDE = 0.5  # radii between two rims
# In beats:
_CALM = 2.0  # before it goes back
_HINDERED = 4.0  # without progress, before it plans round those who hold
_CROWDED_OUT = 16.0  # without progress, before it settles at the edge of its group
_STUCK = 20.0  # without progress, before it plans again and lets others go first
_CONCESSION = 12.0
_PATIENCE = 120.0  # of delay on its way back, before it stays where it is


@inline
def is_at_home(agent: Any) -> bool:
    """Whether it stands where it means to stay."""
    dx, dy = agent.x - agent.home_x, agent.y - agent.home_y
    near = dx * dx + dy * dy <= (_DISPLACED * agent.radius) ** 2
    return (agent.phase == BRAKING) | ((agent.phase == RESTING) & near)


@inline
def party_slot(state: CrowdState, party: int) -> int:
    """A party's entry in `settled_areas`. Two that share one only settle a little more loosely."""
    return party & (len(state.settled_areas) - 1)


@inline
def _finish(agent: Any, phase: int) -> None:
    agent.delay *= agent.phase == RETURNING
    agent.phase, agent.on_errand, agent.need = phase, False, CONTENT
    drop_route(agent)


@inline
def approach_speed(state: CrowdState, agent: Any) -> float:
    """The speed from which it can still stop at home."""
    left = float(agent.remaining)
    if agent.leader != NOBODY and agent.phase == WALKING and is_on_last_leg(agent):
        left = max(left - 0.9 * agent.within, 0.0)
    slowing = 0.8 * agent.acceleration
    lag = slowing * state.dt / 2
    return min(agent.speed, math.sqrt(lag * lag + 2 * slowing * left) - lag, left / state.dt)


@inline
def _is_beside(agent: Any, contact: Any) -> bool:
    return contact.gap < _BESIDE * agent.radius


@inline
def _is_on_home_floor(state: CrowdState, senses: Senses, agent: Any) -> bool:
    return shares_floor(state, senses, agent, agent.home_x, agent.home_y, agent.home_facet)


@inline
def _is_crowded_out(state: CrowdState, agent: Any) -> bool:
    """Whether an agent that has met its settled party is as near as their number allows."""
    group = math.sqrt(state.settled_areas[party_slot(state, agent.party)] / _PACKING)
    to_go = agent.remaining + (agent.within if agent.leader == NOBODY else 0.0)
    is_near = agent.shape == NO_SHAPE and to_go < group + agent.radius
    return is_near or agent.stalled > _CROWDED_OUT


@inner
def _is_home_taken(state: CrowdState, senses: Senses, agent: Any) -> bool:
    """Whether the agent has come up against someone who will stay where it wants to be."""
    for i in range(senses.wall_count, len(senses.contacts)):
        body = state.bodies[senses.contacts[i].body]
        if not (body.at_home and _is_beside(agent, senses.contacts[i])):
            continue
        # One that was sent to its spot keeps it, but moves up for others in a region.
        keeps = body.party != 0 and agent.shape == NO_SHAPE and agent.within == 0
        if body.holds or keeps or agent.phase == RETURNING:
            gap = distance(body.x, body.y, agent.home_x, agent.home_y)
            covers = gap < (1.0 if body.holds else 0.9) * (body.radius + agent.radius)
            if covers and _is_on_home_floor(state, senses, agent):
                return True
        if agent.phase == WALKING and body.party == agent.party and _is_crowded_out(state, agent):
            return True
    return False


@inline
def _is_in_range(state: CrowdState, agent: Any) -> bool:
    """Whether it has strayed into the range of its point before its route does."""
    if agent.phase != WALKING or agent.leader != NOBODY or agent.shape != NO_SHAPE:
        return False
    is_near = distance(agent.x, agent.y, agent.goal_x, agent.goal_y) < agent.within
    return is_near and is_level(state, agent.goal_z - agent.z)


@inline
def _is_stopped_by_wall(state: CrowdState, senses: Senses, agent: Any) -> bool:
    """Whether home is a little too near a wall, as a mesh for a smaller radius may leave it."""
    if agent.remaining < 0.5 * agent.clearance and agent.pace < 0.2:
        for i in range(senses.wall_count):
            if senses.contacts[i].gap < _THERE * agent.radius:
                return _is_on_home_floor(state, senses, agent)
    return False


@inline
def track_progress(agent: Any, beats: float, x: float, y: float) -> None:
    """Note how well the agent gets on along a heading."""
    progress = (agent.vx * x + agent.vy * y) / agent.speed
    agent.pace += (progress - agent.pace) * min(0.4 * beats, 1.0)
    agent.delay = 0.0 if agent.sees_walker else agent.delay + beats * (1 - max(progress, 0.0))
    agent.stalled += beats
    if agent.sees_traffic and agent.stalled > _CROWDED_OUT:
        # Once its turn has come, it keeps that for a while.
        agent.grievance = agent.grievance + beats if agent.grievance < AGGRIEVED else 3 * AGGRIEVED
    elif agent.pace > 0.8:
        agent.grievance *= 1 - 0.05 * beats
    if agent.remaining < agent.least_remaining - agent.radius:
        agent.least_remaining, agent.stalled = agent.remaining, 0.0


@inner
def _get_unstuck(state: CrowdState, agent: Any) -> None:
    if agent.sees_holder and not agent.detours:
        agent.detours = True
        ask_for_route(state, agent, STRAYED)
    if agent.stalled > _STUCK:
        agent.stalled, agent.least_remaining = _CROWDED_OUT * agent.sees_traffic, agent.remaining
        # One that is only queueing has no cause to think that anything is wrong.
        if agent.calm > _STUCK and agent.throttle > 0.5:
            agent.conceding = _CONCESSION
            ask_for_route(state, agent, STRAYED)


@inline
def check_arrival(state: CrowdState, senses: Senses, agent: Any, thinks: bool) -> None:
    """End the walk of an agent that is as near as it will get."""
    # So near home its push is too weak to move anyone, so one that is held up there has arrived.
    near = _DISPLACED if agent.stalled > _HINDERED and agent.pace < 0.05 else _THERE
    is_there = is_on_last_leg(agent) and agent.remaining < near * agent.radius
    if is_there and _is_on_home_floor(state, senses, agent):
        _finish(agent, RESTING)
    elif agent.within > 0 and _is_in_range(state, agent):
        _finish(agent, BRAKING)
    elif thinks:
        if _is_home_taken(state, senses, agent) or _is_stopped_by_wall(state, senses, agent):
            _finish(agent, BRAKING)
        elif agent.phase == RETURNING and agent.delay > _PATIENCE:
            _finish(agent, BRAKING)
        elif agent.stalled > _HINDERED:
            _get_unstuck(state, agent)


@inline
def rest(state: CrowdState, agent: Any) -> None:
    """Let an idle agent settle, go back after making way, or fall asleep."""
    if agent.rank >= OVERLAPPED or (agent.hops > 0 and shuffles_up(agent, agent)):
        agent.phase = BRAKING
    if agent.phase == BRAKING:
        agent.home_x, agent.home_y, agent.home_facet = agent.x, agent.y, agent.facet
    if agent.calm < _CALM or agent.vx != 0 or agent.vy != 0:
        return
    if is_at_home(agent):
        agent.phase, agent.asleep = RESTING, True
    else:
        set_off(agent, RETURNING)
        agent.look_in, agent.turned_back = 0.0, state.steps
        agent.delay += _PATIENCE / 12  # so that one that is sent to and fro gives up in the end
