"""Why jams resolve: of any two agents one makes way, and those behind it do so in turn.

After priority, the right of way goes to whoever has less far to go. Winning shortens that distance
and losing lengthens it, so a contest does not flip, and a queue is served from its front.
"""

import math
from typing import Any

from ..jit.decorators import inline, inner
from ..mesh.mesh import Mesh
from .contacts import NEAR, slide
from .state import (
    BURIED,
    CORNERED,
    ESCAPING,
    IDLE,
    NOBODY,
    OVERLAPPED,
    RETURNING,
    WALKING,
    CrowdState,
    Senses,
)
from .walls import WALL_GIVE, is_behind_wall

AGGRIEVED = 150.0  # beats of waiting for other traffic, after which it is an agent's turn
_REACH = 2.0  # radii that a claim reaches, less each gap that it crosses
_MOST_HOPS = 60
_URGE = 1.6  # how much a push may grow again at each agent in a passage
_SIDESTEP = 0.7  # of the pusher's speed
_WEDGED = 0.7  # the share of its speed at which it backs out from between a pusher and a wall
_FLIGHT = 3.0  # beats for which one that was cornered has the right of way
_LAST = 1e4  # radii added to the distance of those who let others go first
_OVERLAP = 1e-4  # radii that are put down to rounding


@inline
def _precedes(a: Any, b: Any) -> bool:
    if a.rank != b.rank:
        return a.rank > b.rank
    if a.order != b.order:
        return a.order < b.order
    return a.source < b.source if a.source != b.source else a.hops < b.hops


@inline
def gives_way_to(body: Any, agent: Any) -> bool:
    """Whether a body will make way for an agent."""
    return not body.holds and _precedes(agent, body)


@inline
def claim_way(agent: Any) -> None:
    """Give an agent its own right of way."""
    agent.source, agent.source_party, agent.hops = agent.id & 0x7FFFFFFF, agent.party, 0
    agent.rank, agent.order = IDLE, math.inf
    agent.push_reach = min(agent.remaining, _REACH * agent.radius) * (agent.phase <= ESCAPING)
    if agent.phase == WALKING:
        polite = (agent.leader != NOBODY) + 2 * (agent.conceding > 0)
        agent.rank = agent.priority
        agent.order = (
            agent.remaining + (polite - 0.5 * (agent.grievance > AGGRIEVED)) * _LAST * agent.radius
        )
    elif agent.phase == RETURNING:
        agent.order = agent.turned_back
    elif agent.phase == ESCAPING:
        agent.rank, agent.order = BURIED, agent.remaining


@inline
def _pressure(agent: Any, body: Any, contact: Any) -> float:
    """How fast a body wants the agent to move away from it."""
    toward = -(body.push_x * contact.x + body.push_y * contact.y)
    if toward <= 0 or body.hops >= _MOST_HOPS or body.push_reach <= 0 or not _precedes(body, agent):
        return 0.0
    if body.source == agent.id & 0x7FFFFFFF:  # the echo of its own claim
        return 0.0
    speed = math.sqrt(body.push_x**2 + body.push_y**2)
    toward = min(3.5 * toward, max(0.5 * speed, toward))  # a glancing push can still be a wedge
    reach = min(body.push_reach, NEAR * agent.radius)
    return toward - speed * max(contact.gap, 0.0) / reach if reach > contact.gap else 0.0


@inline
def _pusher(state: CrowdState, mesh: Mesh, senses: Senses, agent: Any) -> int:
    """The contact with the best claim that the agent is in the way of, or -1."""
    best = -1
    for i in range(senses.wall_count, len(senses.contacts)):
        contact = senses.contacts[i]
        body = state.bodies[contact.body]
        if _pressure(agent, body, contact) <= 0.01 * agent.speed:
            continue
        dx, dy = body.x - agent.x, body.y - agent.y
        aside, width = body.push_x * dy - body.push_y * dx, 1.05 * (agent.radius + body.radius)
        if aside * aside > width * width * (body.push_x**2 + body.push_y**2):
            continue
        if best < 0 or _precedes(body, state.bodies[senses.contacts[best].body]):
            if body.phase == ESCAPING or not is_behind_wall(mesh, senses, agent, dx, dy):
                best = i
    return best


@inline
def _at_most(x: float, y: float, length: float) -> tuple[float, float]:
    scale = min(length / math.sqrt(x * x + y * y + 1e-300), 1.0)
    return x * scale, y * scale


@inline
def shuffles_up(agent: Any, claim: Any) -> bool:
    """Whether a claim on an agent that has arrived is from one with the same goal."""
    return (not agent.on_errand) & (agent.party != 0) & (claim.source_party == agent.party)


@inner
def _flee(senses: Senses, agent: Any, contact: Any) -> None:
    """If it is pushed into a corner, leave along the wall that leads least toward the pusher."""
    least, best_x, best_y = 0.8, 0.0, 0.0
    for i in range(2 * senses.wall_count):
        wall, way = senses.contacts[i >> 1], 1.0 - 2 * (i & 1)
        x, y = -way * wall.y, way * wall.x
        toward = x * contact.x + y * contact.y
        free_x, free_y = slide(senses, agent, agent.speed * x, agent.speed * y)
        if toward < least and free_x * x + free_y * y > 0.9 * agent.speed:
            least, best_x, best_y = toward, x, y
    if -0.05 < least < 0.8:
        agent.fleeing, agent.flee_x, agent.flee_y = _FLIGHT, best_x, best_y


@inner
def _step_aside(
    senses: Senses, agent: Any, body: Any, contact: Any, pressure: float, x: float, y: float
) -> tuple[float, float]:
    """A velocity, changed so as to get out of a body's way."""
    lack = pressure + x * contact.x + y * contact.y
    if lack <= 0:
        return x, y
    side = 1.0 if body.push_y * contact.x - body.push_x * contact.y >= -0.2 * pressure else -1.0
    side *= _SIDESTEP * min(lack / pressure, 1.0) * min(4 * pressure / agent.speed, 1.0)
    side *= not shuffles_up(agent, body)
    x, y = x - lack * contact.x - side * body.push_y, y - lack * contact.y + side * body.push_x
    x, y = slide(senses, agent, x, y)
    if x * contact.x + y * contact.y > -0.9 * pressure:  # against a wall, it must hurry along that
        x, y = slide(senses, agent, -agent.speed * contact.x, -agent.speed * contact.y)
        if x * x + y * y < (0.05 * agent.speed) ** 2:
            _flee(senses, agent, contact)
        x, y = _at_most(8 * x, 8 * y, max(1.5 * pressure, _WEDGED * agent.speed))
    return _at_most(x, y, agent.speed)


@inline
def make_way(
    state: CrowdState, mesh: Mesh, senses: Senses, agent: Any, x: float, y: float
) -> tuple[float, float]:
    """A wished velocity, changed for whoever has the right of way. It takes on that claim."""
    if agent.fleeing > 0 and agent.rank < CORNERED:
        agent.rank, agent.order, agent.calm = CORNERED, agent.fleeing, 0.0
        agent.push_reach = _REACH * agent.radius
        x, y = _WEDGED * agent.speed * agent.flee_x, _WEDGED * agent.speed * agent.flee_y
    index = _pusher(state, mesh, senses, agent)
    if index < 0:
        return x, y
    contact = senses.contacts[index]
    body = state.bodies[contact.body]
    if agent.holds and body.rank != BURIED:
        return x, y
    pressure = _pressure(agent, body, contact)
    agent.rank, agent.order, agent.hops = body.rank, body.order, body.hops + 1
    # In the open a gap lets the claim die down. In a passage or a group, all ahead must go.
    slack = max(contact.gap, 0.0) * (0.2 if senses.wall_count or shuffles_up(agent, body) else 1.0)
    agent.push_reach = body.push_reach - slack - _REACH / _MOST_HOPS * agent.radius
    agent.source, agent.source_party, agent.calm = body.source, body.source_party, 0.0
    if senses.wall_count:
        pressure = min(_URGE * pressure, max(pressure, math.sqrt(body.push_x**2 + body.push_y**2)))
    return _step_aside(senses, agent, body, contact, pressure, x, y)


@inline
def ease_out(
    state: CrowdState, senses: Senses, agent: Any, x: float, y: float
) -> tuple[float, float]:
    """A wished velocity, changed so as to undo any overlap."""
    out_x, out_y, deepest = 0.0, 0.0, 0.0
    for i in range(len(senses.contacts)):
        contact = senses.contacts[i]
        if contact.gap >= -_OVERLAP * agent.radius:
            continue
        depth = WALL_GIVE * agent.radius - contact.gap
        if i >= senses.wall_count and agent.holds and not state.bodies[contact.body].holds:
            continue
        out_x, out_y = out_x - depth * contact.x, out_y - depth * contact.y
        deepest = max(deepest, depth)
    if deepest == 0:
        return x, y
    haste = min(0.2 + 2 * deepest / agent.radius, 1.0) * agent.speed
    out_x, out_y = _at_most(out_x * agent.speed / deepest, out_y * agent.speed / deepest, haste)
    x, y = _at_most(0.5 * x + out_x, 0.5 * y + out_y, agent.speed)
    agent.rank, agent.order, agent.calm = max(OVERLAPPED, agent.rank), -deepest, 0.0
    agent.push_reach = max(agent.push_reach, 0.2 * agent.radius + deepest)
    return x, y
