"""Why agents never overlap: each step stays within its own half of every gap.

Two agents that both do so cannot meet, whatever else they do, so all can move at once.
"""

import math
from typing import Any

from ..jit.decorators import inline, inner
from .proximity import find_bodies
from .state import BURIED, CROSSING, CrowdState, Senses, add_contact

NEAR = 1.3  # radii between two rims; more than two strides
_GOLDEN_ANGLE = 2.399963229728653


@inner
def _parting(row: int, other: int) -> tuple[float, float]:
    """A direction between two agents on one spot, as if each stood a little aside."""
    mine, theirs = _GOLDEN_ANGLE * row, _GOLDEN_ANGLE * other
    x, y = math.cos(theirs) - math.cos(mine), math.sin(theirs) - math.sin(mine)
    return x / math.sqrt(x * x + y * y), y / math.sqrt(x * x + y * y)


@inline
def sense_agents(state: CrowdState, senses: Senses, agent: Any, row: int) -> None:
    """Add the near agents to `senses.contacts`."""
    senses.fixed_count = senses.wall_count
    find_bodies(state, senses, agent, agent.x, agent.y, (1 + NEAR) * agent.radius)
    for i in range(len(senses.found)):
        body = state.bodies[senses.found[i]]
        if body.row == row or body.phase == CROSSING:
            continue
        x, y = body.x - agent.x, body.y - agent.y
        apart = math.sqrt(x * x + y * y)
        x, y = (x / apart, y / apart) if apart > 0 else _parting(row, body.row)
        add_contact(senses, x, y, apart - agent.radius - body.radius, senses.found[i])
        if body.holds:
            a, b = senses.contacts[senses.fixed_count], senses.contacts[len(senses.contacts) - 1]
            a.x, a.y, a.gap, a.body, b.x, b.y, b.gap, b.body = (
                b.x,
                b.y,
                b.gap,
                b.body,
                a.x,
                a.y,
                a.gap,
                a.body,
            )
            senses.fixed_count += 1


@inline
def _allowance(senses: Senses, index: int) -> float:
    """How far a step may go toward a contact. An overlap may only shrink."""
    return max(senses.contacts[index].gap, 0.0) * (1.0 if index < senses.wall_count else 0.5)


@inner
def allowed_step(senses: Senses, count: int, x: float, y: float) -> tuple[float, float]:
    """The step nearest to (x, y) that the first `count` contacts allow. It is never longer."""
    best_x, best_y = x, y
    for i in range(count):
        limit, reach = senses.contacts[i], _allowance(senses, i)
        if best_x * limit.x + best_y * limit.y <= reach:
            continue
        # The answer is now on this limit's line, in the part that the earlier limits leave.
        low, high = -math.inf, math.inf
        for k in range(i):
            other = senses.contacts[k]
            slope = limit.x * other.y - limit.y * other.x
            spare = _allowance(senses, k) - reach * (limit.x * other.x + limit.y * other.y)
            if slope > 1e-9:
                high = min(high, spare / slope)
            elif slope < -1e-9:
                low = max(low, spare / slope)
        if low > high:  # by rounding alone, as standing still is always allowed
            best_x = best_y = 0.0
            continue
        along = min(max(limit.x * y - limit.y * x, low), high)
        best_x, best_y = reach * limit.x - along * limit.y, reach * limit.y + along * limit.x
    return best_x, best_y


@inline
def slide(senses: Senses, agent: Any, x: float, y: float) -> tuple[float, float]:
    """A velocity, less what would soon lead into a wall or into someone who holds."""
    count = senses.wall_count if agent.rank == BURIED else senses.fixed_count
    if not count:
        return x, y
    soon = 0.3 * agent.radius / agent.speed
    x, y = allowed_step(senses, count, soon * x, soon * y)
    return x / soon, y / soon
