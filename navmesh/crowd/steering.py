"""Looking ahead: of a fan of directions, take the one that gets furthest before a collision.

The rule is after Moussaïd, Helbing and Theraulaz (2011).
"""

import math
from typing import Any

import numpy as np

from ..jit.decorators import inline, inner
from ..jit.spans import part_of
from ..mesh.mesh import Mesh
from .lanes import keep_lane
from .proximity import MOST_CELLS, find_bodies
from .right_of_way import gives_way_to
from .state import CROSSING, WALKING, CrowdState, Senses
from .walls import is_behind_wall

THINK_EVERY = 0.65  # beats, on average
LONGEST_SIGHT, _SHORTEST_SIGHT = 14.0, 4.5  # radii
_ENOUGH = 8  # agents in view; with more, it looks less far
_COMFORT = 1.2  # how much wider than they are agents take each other to be
_HEADWAY = 1.5  # beats in which an agent would close the gap ahead
_TRUST = 0.65  # the share of its speed that the one ahead is expected to keep
_KEEP_RIGHT = 0.05  # breaks the symmetry of a meeting
_STEADINESS = 0.15  # the worth of keeping its direction
_ANGLES = np.radians([0, -4, 4, -9, 9, -16, 16, -25, 25, -36, 36, -50, 50, -66, 66, -82])
_COS, _SIN = tuple(np.cos(_ANGLES).tolist()), tuple(np.sin(_ANGLES).tolist())
_RAYS = len(_ANGLES)


@inline
def _look(
    state: CrowdState, mesh: Mesh, senses: Senses, agent: Any, row: int, x: float, y: float
) -> None:
    """List the agents in view along a heading, and fit the range of view to their number."""
    reach = min(0.6 * agent.sight, (MOST_CELLS - 1) * state.cell_size)
    ahead = 0.6 * reach
    find_bodies(state, senses, agent, agent.x + ahead * x, agent.y + ahead * y, reach)
    count, agent.sees_holder, agent.sees_walker = 0, False, False
    for i in range(len(senses.found)):
        body = state.bodies[senses.found[i]]
        senses.found[count] = senses.found[i]
        agent.sees_holder |= body.holds
        agent.sees_walker |= (body.phase == WALKING) & (body.row != row)
        hidden = is_behind_wall(mesh, senses, agent, body.x - agent.x, body.y - agent.y)
        count += (body.row != row) & (body.phase != CROSSING) & (not hidden)
    senses.found.resize(count)
    sight = agent.sight * (0.85 if count > _ENOUGH else 1.1)
    agent.sight = min(max(sight, _SHORTEST_SIGHT * agent.radius), LONGEST_SIGHT * agent.radius)


@inline
def _insistence(agent: Any, body: Any) -> float:
    """From 0 to 1, how far the agent counts on another to make way. Delay makes it bolder."""
    if not gives_way_to(body, agent):
        return 0.0
    return min(max(1.4 * (1 - agent.pace) - 0.05, 0.0), 1.0)


@inline
def _meet_body(senses: Senses, agent: Any, body: Any, horizon: float) -> None:
    """Shorten each ray of the fan to where the agent would run into a body."""
    dx, dy = body.x - agent.x, body.y - agent.y
    vx, vy = body.vx / agent.speed, body.vy / agent.speed
    square, width = dx * dx + dy * dy, _COMFORT * (agent.radius + body.radius)
    outside = max(square - width * width, 0.3 * (square - (width / _COMFORT) ** 2), 0.0)
    least = 0.75 * horizon * _insistence(agent, body)
    xs, ys = part_of(senses.fan_x, 0, _RAYS), part_of(senses.fan_y, 0, _RAYS)
    free = part_of(senses.fan_free, 0, _RAYS)
    for k in range(len(senses.fan_free)):
        wx, wy = xs[k] - vx, ys[k] - vy
        closing = dx * wx + dy * wy
        square = closing * closing - (wx * wx + wy * wy) * outside
        hit = max(outside / (closing + math.sqrt(abs(square))), least)
        free[k] = min(free[k], hit if (closing > 0) & (square > 0) else horizon)


@inline
def _meet_walls(senses: Senses, x: float, y: float) -> None:
    """Shorten the rays that turn toward a wall more than the route's heading does."""
    for i in range(senses.wall_count):
        wall = senses.contacts[i]
        planned = max(x * wall.x + y * wall.y, 0.0) + 1e-6
        for k in range(_RAYS):
            closing = senses.fan_x[k] * wall.x + senses.fan_y[k] * wall.y - planned
            if closing > 0:
                senses.fan_free[k] = min(senses.fan_free[k], max(wall.gap, 0.0) / closing)


@inline
def _best_ray(senses: Senses, agent: Any, horizon: float) -> int:
    """The ray that ends nearest to the point at the horizon."""
    best, most = 0, -math.inf
    for k in range(_RAYS):
        share = min(senses.fan_free[k] / horizon, _COS[k])
        kept = (senses.fan_x[k] * agent.vx + senses.fan_y[k] * agent.vy) / agent.speed
        gain = share * (2 * _COS[k] - share) + 0.1 * _COS[k]
        gain *= 1 - _KEEP_RIGHT * _SIN[k] + _STEADINESS * kept
        if gain > most:
            best, most = k, gain
    return best


@inline
def _throttle(state: CrowdState, senses: Senses, agent: Any, x: float, y: float) -> float:
    """The share of its speed at which the agent keeps its distance along a direction."""
    throttle = 1.0
    for i in range(len(senses.found)):
        body = state.bodies[senses.found[i]]
        dx, dy = body.x - agent.x, body.y - agent.y
        along, inside = dx * x + dy * y, (agent.radius + body.radius) ** 2 - (x * dy - y * dx) ** 2
        if along > 0 and inside > 0:
            gap = max(along - math.sqrt(inside), 0.0)
            braking = math.sqrt(2 * agent.acceleration * gap) / agent.speed
            leaving = _TRUST * max(body.vx * x + body.vy * y, 0.0) / agent.speed
            safe = min(gap / (_HEADWAY * agent.radius), braking) + leaving
            # It presses on toward one that will make way, and edges past one that holds.
            least = 0.85 * _insistence(agent, body) + 0.3 * body.holds
            throttle = min(throttle, max(safe, least))
    return throttle


@inner
def steer(
    state: CrowdState, mesh: Mesh, senses: Senses, agent: Any, row: int, x: float, y: float
) -> None:
    """Choose the agent's turn from a heading, and its throttle."""
    _look(state, mesh, senses, agent, row, x, y)
    if not len(senses.found):
        agent.veer, agent.berth, agent.sees_traffic = 0.0, 0.0, False
        agent.turn_cos, agent.turn_sin, agent.throttle = 1.0, 0.0, 1.0
        return
    horizon = max(min(0.8 * agent.sight, agent.remaining), 1e-6 * agent.radius)
    middle_x, middle_y = keep_lane(state, mesh, senses, agent, x, y)
    senses.fan_x.resize(_RAYS)
    senses.fan_y.resize(_RAYS)
    senses.fan_free.resize(_RAYS)
    for k in range(_RAYS):
        senses.fan_x[k] = middle_x * _COS[k] - middle_y * _SIN[k]
        senses.fan_y[k] = middle_y * _COS[k] + middle_x * _SIN[k]
        senses.fan_free[k] = horizon
    for i in range(len(senses.found)):
        _meet_body(senses, agent, state.bodies[senses.found[i]], horizon)
    _meet_walls(senses, x, y)
    best = _best_ray(senses, agent, horizon)
    best_x, best_y = senses.fan_x[best], senses.fan_y[best]
    agent.turn_cos, agent.turn_sin = x * best_x + y * best_y, x * best_y - y * best_x
    agent.throttle = _throttle(state, senses, agent, best_x, best_y)
