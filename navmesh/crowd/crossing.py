"""Crossing links. An agent on a link meets nobody, and gets off when there is room for it."""

import math
from typing import Any

from ..core.geometry import distance
from ..jit.decorators import inner, kernel
from .floors import height_over
from .proximity import find_bodies
from .state import (
    BRAKING,
    CROSSING,
    LANDING,
    RETURNING,
    URGENT,
    WAITING,
    WALKING,
    CrowdState,
    Senses,
    set_off,
)


@inner
def cross_link(state: CrowdState, agent: Any) -> None:
    """Move along a link, in the time that walking its cost would take."""
    start, end = state.waypoints[agent.next - 1], state.waypoints[agent.next]
    x, y, z = end.x, end.y, height_over(state, end.facet, end.x, end.y)
    rise = z - height_over(state, start.facet, start.x, start.y)
    length = math.hypot(distance(start.x, start.y, x, y), rise)
    left = math.hypot(distance(agent.x, agent.y, x, y), z - agent.z)
    # A link that costs its length has that cost rounded, which must not add to the speed.
    haste = length / start.link_cost if start.link_cost > 0 else math.inf
    stride = agent.speed * state.dt * (1.0 if abs(haste - 1) < 1e-6 else haste)
    if stride < left:
        x, y = agent.x + (x - agent.x) * stride / left, agent.y + (y - agent.y) * stride / left
        z = agent.z + (z - agent.z) * stride / left
    else:
        agent.phase, agent.facet, agent.seam_room = LANDING, end.facet, 0.0
    agent.z, agent.vz = z, (z - agent.z) / state.dt
    agent.vx, agent.vy = (x - agent.x) / state.dt, (y - agent.y) / state.dt
    agent.x, agent.y, agent.push_x, agent.push_y = x, y, 0.0, 0.0


@inner
def _has_room(state: CrowdState, senses: Senses, agent: Any) -> bool:
    find_bodies(state, senses, agent, agent.x, agent.y, 0.999 * agent.radius)
    room = True
    for i in range(len(senses.found)):
        other = state.agents[state.bodies[senses.found[i]].row]
        if other.phase != CROSSING and other.phase != LANDING:
            other.asleep, room = False, False  # so that it steps off the spot
    return room


@kernel
def land(state: CrowdState, senses: Senses) -> None:
    """Let those at the end of a link get off, one at a time."""
    for i in range(len(state.agents)):
        body = state.bodies[i]
        agent = state.agents[body.row]
        if body.phase != LANDING:
            continue
        agent.vz = 0.0
        if not _has_room(state, senses, agent):
            agent.vx = agent.vy = 0.0
            continue
        scale = min(agent.speed / math.sqrt(agent.vx**2 + agent.vy**2 + 1e-300), 1.0)
        agent.vx, agent.vy, agent.polygon = agent.vx * scale, agent.vy * scale, -1
        agent.first = agent.next
        set_off(agent, WALKING if agent.on_errand else RETURNING)
        if agent.need == URGENT:  # its orders changed on the way
            agent.phase = WAITING if agent.on_errand else BRAKING
