"""Theta*: A* in which a cell's parent may be any cell that it sees, so paths take any angle.

This is the lazy form, which tests a line of sight only when its cell leaves the queue. A cell that
fails goes back into the queue, so no path is longer than the shortest in eight directions.
"""

import math

import numpy as np

from ...core.batch import FOUND, NO_WAY, PART_WAY
from ...jit.decorators import inline, inner, shared
from ...jit.intrinsics import lowest_bit
from ...jit.structs import Array, List, Struct, array, method
from ..bits import Bits, sees
from ..padded_cells import split
from .bucket_queue import BucketQueue, bucket_queue
from .moves import ANY, move_table, moves_from, step
from .workspace import (
    PLAIN,
    GridWorkspace,
    follow_parents,
    go_directly,
    improves,
    nearest_visit,
    new_generation,
    reach,
    spend,
)

_LONGEST_LEG = 8192  # without a limit, a long corridor would cost the square of its length


class Theta(Struct):
    """The search's tables and options."""

    bits: Bits
    queue: BucketQueue
    moves: Array = array(np.uint8)
    straighten: int


def theta(bits: Bits, straighten: bool) -> Theta:
    """Theta* for one grid."""
    moves = move_table(True, canonical=False)
    return Theta(bits=bits, queue=bucket_queue(4), moves=moves, straighten=straighten)


@inline
def _span(dx: int, dy: int) -> float:
    return math.sqrt(dx * dx + dy * dy)


@inline
def _adopt_neighbour(search: Theta, work: GridWorkspace, cell: int) -> None:
    """Give a cell that cannot see its parent the best of its closed neighbours instead."""
    nodes, stride = work.nodes, work.padded.stride
    nodes[cell].cost = math.inf
    moves = moves_from(search.moves, work.padded.open, stride, cell, ANY)
    for direction in range(8):
        sx, sy = step(direction)
        other = cell + sy * stride + sx
        if moves >> direction & 1 and nodes[other].stamp > work.generation:
            cost = nodes[other].cost + _span(sx, sy)
            if cost < nodes[cell].cost:
                reach(nodes, cell, cost, other, work.generation)


@inline
def _expand(search: Theta, work: GridWorkspace, cell: int, gx: int, gy: int) -> None:
    """Offer a cell's parent to its neighbours, trusting that they see it."""
    nodes, stride, parent = work.nodes, work.padded.stride, work.nodes[cell].parent
    (x, y), (px, py) = split(cell, stride), split(parent, stride)
    moves = moves_from(search.moves, work.padded.open, stride, cell, ANY)
    while moves:
        sx, sy = step(lowest_bit(moves))
        moves &= moves - 1
        other = cell + sy * stride + sx
        cost = nodes[parent].cost + _span(x + sx - px, y + sy - py)
        if improves(nodes, other, cost, work.generation):
            reach(nodes, other, cost, parent, work.generation)
            search.queue.push(search.queue, cost + _span(x + sx - gx, y + sy - gy), other)


@inner
def _pull_tight(bits: Bits, trail: List) -> None:
    """Drop each corner whose neighbours see one another."""
    kept = 1
    for i in range(1, len(trail)):
        x, y = trail[i].x, trail[i].y
        while kept > 1 and sees(bits, trail[kept - 2].x, trail[kept - 2].y, x, y):
            kept -= 1
        trail[kept] = trail[i]
        kept += 1
    trail.resize(kept)


@method(Theta, "run")
@shared
def _theta(search: Theta, work: GridWorkspace, start: int, goal: int) -> int:
    nodes, stride, generation = work.nodes, work.padded.stride, new_generation(work)
    (x, y), (gx, gy), queue = split(start, stride), split(goal, stride), search.queue
    reach(nodes, start, 0.0, start, generation)
    if sees(search.bits, x, y, gx, gy):
        return go_directly(work, start, goal, gx, gy)
    queue.reset(queue, _span(x - gx, y - gy))
    queue.push(queue, _span(x - gx, y - gy), start)
    status = NO_WAY
    while True:
        cell = queue.pop(queue, math.inf)
        if cell < 0:
            break
        x, y = split(cell, stride)
        ahead = _span(x - gx, y - gy)
        if nodes[cell].stamp != generation or queue.key < nodes[cell].cost + ahead:
            continue  # closed, or queued again since at a higher cost
        px, py = split(nodes[cell].parent, stride)
        if abs(x - px) + abs(y - py) > _LONGEST_LEG or not sees(search.bits, x, y, px, py):
            _adopt_neighbour(search, work, cell)
            queue.push(queue, nodes[cell].cost + ahead, cell)
        elif cell != goal and spend(work, cell, PLAIN):
            nodes[cell].stamp = generation + 1
            _expand(search, work, cell, gx, gy)
        else:
            status = FOUND if cell == goal else PART_WAY
            break
    follow_parents(work, start, goal if status == FOUND else nearest_visit(work, 0, start, goal))
    if search.straighten:
        _pull_tight(search.bits, work.trail)
    return status
