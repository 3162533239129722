"""One step. Each agent reads how all stood when it began and writes only itself.

So the result does not depend on who moves first, or on how many threads share the work.
"""

import math
from typing import Any

from ..jit.decorators import inline, kernel
from ..mesh.mesh import Mesh
from .arrival import approach_speed, check_arrival, is_at_home, party_slot, rest, track_progress
from .chasing import chase
from .contacts import allowed_step, sense_agents, slide
from .crossing import cross_link
from .floors import walk_on_ground
from .proximity import claim_body, count_cells
from .right_of_way import claim_way, ease_out, make_way
from .state import (
    BRAKING,
    CONTENT,
    CROSSING,
    ESCAPING,
    IDLE,
    LANDING,
    NOBODY,
    OVERLAPPED,
    RESTING,
    CrowdState,
    Senses,
    can_use_route,
)
from .steering import THINK_EVERY, steer
from .walls import find_polygon, sense_walls
from .waypoints import heading_of, pass_waypoints


@inline
def _show(agent: Any, body: Any, row: int) -> None:
    body.x, body.y, body.vx, body.vy = agent.x, agent.y, agent.vx, agent.vy
    body.radius, body.row, body.party, body.phase = agent.radius, row, agent.party, agent.phase
    body.push_x, body.push_y, body.hops = agent.push_x, agent.push_y, agent.hops
    body.push_reach, body.berth = agent.push_reach, agent.berth
    body.heading_x, body.heading_y, body.veer = agent.heading_x, agent.heading_y, agent.veer
    body.rank, body.order = agent.rank, agent.order
    body.source, body.source_party = agent.source, agent.source_party
    body.holds, body.at_home, body.facet = agent.holds, is_at_home(agent), agent.facet


@kernel
def begin_step(state: CrowdState, senses: Senses) -> None:
    """Sort the agents into cells as bodies, and count what needs attention."""
    count_cells(state)
    for i in range(len(state.settled_areas)):
        state.settled_areas[i] = 0.0
    awake, landing, escaping, need = 0, 0, 0, CONTENT
    for row in range(len(state.agents)):
        agent = state.agents[row]
        if agent.leader != NOBODY:
            chase(state, senses, agent)
        agent.asleep, agent.woken = agent.asleep and not agent.woken, False
        _show(agent, state.bodies[claim_body(state, row)], row)
        if agent.party != 0 and not agent.on_errand:
            state.settled_areas[party_slot(state, agent.party)] += agent.radius**2
        awake += not agent.asleep
        landing += agent.phase == LANDING
        escaping += agent.phase == ESCAPING
        need = max(need, agent.need if can_use_route(agent) else CONTENT)
    state.awake, state.landing, state.escaping, state.greatest_need = awake, landing, escaping, need


@inline
def _wish(
    state: CrowdState, mesh: Mesh, senses: Senses, agent: Any, row: int, beats: float
) -> tuple[float, float]:
    """The velocity at which an agent would follow its route."""
    x, y = heading_of(state, agent)
    agent.heading_x, agent.heading_y = x, y
    track_progress(agent, beats, x, y)
    thinks = agent.think_in <= 0
    if agent.phase != ESCAPING:
        check_arrival(state, senses, agent, thinks)
    if agent.phase > ESCAPING:
        return 0.0, 0.0
    if thinks:
        # Uneven pauses keep agents that set off together from all thinking in one step.
        agent.think_in = THINK_EVERY * (0.75 + 0.05 * ((agent.id * 7 + state.steps * 3) % 11))
        steer(state, mesh, senses, agent, row, x, y)
    speed = min(agent.throttle * agent.speed, approach_speed(state, agent))
    if agent.remaining < agent.radius:
        return speed * x, speed * y
    cos, sin = speed * agent.turn_cos, speed * agent.turn_sin
    return x * cos - y * sin, y * cos + x * sin


@inline
def _move(state: CrowdState, senses: Senses, agent: Any, x: float, y: float) -> None:
    """Go as near to a velocity as acceleration, walls and other agents allow."""
    dx, dy, most = x - agent.vx, y - agent.vy, agent.acceleration * state.dt
    if dx * dx + dy * dy > most * most:
        share = most / math.sqrt(dx * dx + dy * dy)
        x, y = agent.vx + share * dx, agent.vy + share * dy
    x, y = allowed_step(senses, len(senses.contacts), x * state.dt, y * state.dt)
    stride, longest = math.sqrt(x * x + y * y), agent.speed * state.dt
    if stride > longest:  # by rounding
        x, y = x * longest / stride, y * longest / stride
    if state.has_heights:
        x, y = walk_on_ground(state, senses, agent, x, y)
    agent.x, agent.y, agent.drift = agent.x + x, agent.y + y, agent.drift + stride
    agent.vx, agent.vy = x / state.dt, y / state.dt


@inline
def _wake_neighbours(state: CrowdState, senses: Senses) -> None:
    for i in range(senses.wall_count, len(senses.contacts)):
        body = state.bodies[senses.contacts[i].body]
        if body.phase == RESTING:
            state.agents[body.row].woken = True


@inline
def _advance(state: CrowdState, mesh: Mesh, senses: Senses, agent: Any, row: int) -> None:
    beats = state.dt * agent.speed / agent.radius
    agent.think_in, agent.look_in = agent.think_in - beats, agent.look_in - beats
    agent.calm, agent.conceding = agent.calm + beats, agent.conceding - beats
    agent.fleeing -= beats
    sense_walls(state, mesh, senses, agent, False)
    if agent.phase < ESCAPING:
        pass_waypoints(state, mesh, senses, agent)
        if agent.phase == CROSSING:
            cross_link(state, agent)
            return
    sense_agents(state, senses, agent, row)
    x, y = _wish(state, mesh, senses, agent, row, beats) if agent.phase <= ESCAPING else (0.0, 0.0)
    claim_way(agent)
    x, y = make_way(state, mesh, senses, agent, x, y)
    if agent.hops > 0 and agent.rank > IDLE and not agent.on_errand:
        agent.delay = 0.0  # making way for those with orders does not wear out its patience
    x, y = ease_out(state, senses, agent, x, y)
    agent.push_x, agent.push_y = slide(senses, agent, x, y)
    if x != 0 or y != 0 or agent.rank >= OVERLAPPED:
        _wake_neighbours(state, senses)
    _move(state, senses, agent, x, y)
    if agent.phase == BRAKING or agent.phase == RESTING:
        rest(state, agent)


@kernel
def advance_rows(
    state: CrowdState, mesh: Mesh, senses: Senses, ground: int, first: int, end: int
) -> None:
    """Move those of some agents whose walls are in a mesh."""
    for row in range(first, end):
        agent = state.agents[row]
        if agent.ground != ground or agent.asleep or agent.phase == LANDING:
            continue
        if agent.phase == CROSSING:
            cross_link(state, agent)
        elif agent.polygon >= 0 or find_polygon(state, mesh, senses, agent):
            _advance(state, mesh, senses, agent, row)
        else:
            agent.phase, agent.vx, agent.vy, agent.vz = ESCAPING, 0.0, 0.0, 0.0
