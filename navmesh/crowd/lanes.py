"""Why groups spread across a street, and why streams that meet form lanes and roundabouts.

An agent leans away from those beside it, and to the right of oncoming traffic. Those behind it copy
that, so a whole column moves over before it can see why. It aims wide of a corner by a lane for
each agent on its inner side, as far as the street allows.
"""

import math
from typing import Any

from ..jit.decorators import inline
from ..mesh.mesh import Mesh
from .floors import sheet_under
from .state import WALKING, CrowdState, Senses
from .walls import free_length
from .waypoints import is_on_last_leg, leg_left

_SPREAD = 0.4  # the tangent of the turn away from a companion at its shoulder
_SHOULDER_ROOM = 2.0  # radii
_VEER = 1.15  # the tangent of the hardest turn to the right
_ALARM = 0.5  # the veer for one agent that comes head on
_RELAY = 0.9  # the share of another's veer that is copied
_RUN_IN = 14.0  # radii before a waypoint over which it straightens up
_LANE = 2.6  # radii
_WIDEST = 24.0  # radii outside a corner that a group may use


@inline
def _swing(state: CrowdState, mesh: Mesh, senses: Senses, agent: Any, x: float, y: float) -> float:
    """The tangent of the turn that leaves a lane at the next corner for each companion inside."""
    if is_on_last_leg(agent):
        agent.berth = 0.0
        return 0.0
    corner, berth, lane = state.waypoints[agent.next], 0.0, _LANE * agent.radius
    for i in range(len(senses.found)):
        body = state.bodies[senses.found[i]]
        dx, dy = body.x - agent.x, body.y - agent.y
        inside = corner.side * (x * dy - y * dx)
        is_abreast = abs(dx * x + dy * y) < 2 * lane and 0 < inside < 2 * lane
        if is_abreast and body.phase == WALKING and body.heading_x * x + body.heading_y * y > 0.7:
            berth = max(berth, body.berth + min(1.3 * inside, lane))
    if berth > 0 and corner.room < 0:
        out = corner.side * _WIDEST * agent.radius
        ends = corner.x, corner.y, corner.x + out * y, corner.y - out * x
        corner.room = free_length(mesh, senses, sheet_under(state, corner.facet), *ends)
    agent.berth = max(min((agent.berth + berth) / 2, 0.8 * corner.room - 2 * lane), 0.0)
    sine = min(agent.berth / (leg_left(state, agent) + agent.radius), 0.8)
    return -corner.side * sine / math.sqrt(1 - sine * sine)


@inline
def keep_lane(
    state: CrowdState, mesh: Mesh, senses: Senses, agent: Any, x: float, y: float
) -> tuple[float, float]:
    """A heading, turned for the agents in view."""
    lean, oncoming, relayed, agent.sees_traffic = 0.0, 0.0, 0.0, False
    for i in range(len(senses.found)):
        body = state.bodies[senses.found[i]]
        if body.phase != WALKING:
            continue
        dx, dy = body.x - agent.x, body.y - agent.y
        apart = math.sqrt(dx * dx + dy * dy) + 1e-9 * agent.radius
        closeness = 1 - (apart - agent.radius - body.radius) / (_SHOULDER_ROOM * agent.radius)
        alongside = max(closeness, 0.0) * max(body.vx * x + body.vy * y, 0.0)
        lean -= alongside * (x * dy - y * dx) / apart
        is_ahead, agreement = dx * x + dy * y > 0, body.heading_x * x + body.heading_y * y
        is_traffic = is_ahead & (body.party != agent.party)
        oncoming += max(-agreement, 0.0) * is_traffic
        relayed = max(relayed, body.veer * agreement * is_ahead)
        agent.sees_traffic |= is_traffic & (agreement < 0.5)
    own = min(_ALARM * oncoming * (1.3 - agent.pace), 1.0)
    agent.veer = (agent.veer + max(own, _RELAY * relayed)) / 2
    run_in = _RUN_IN * agent.radius
    veer = _VEER * agent.veer * min(0.3 + leg_left(state, agent) / run_in, 1.0)
    swing = _swing(state, mesh, senses, agent, x, y) * (1 - agent.veer)
    turn = (_SPREAD * lean / agent.speed + swing - veer) * min(agent.remaining / run_in, 1.0)
    scale = 1 / math.sqrt(1 + turn * turn)
    return (x - turn * y) * scale, (y + turn * x) * scale
