"""Jump point search: A* that queues only the cells where a shortest path may have to turn.

Straight jumps scan packed bits. A diagonal jump queues what its straight scans find, and not the
cells that they start from. Jumps stop at a distance that grows with the query's, so a short query
does not scan a huge open map.
"""

import math

import numpy as np

from ...core.batch import FOUND, NO_WAY, PART_WAY
from ...core.lines import add_point, reverse_points
from ...jit.decorators import inline, inner, shared
from ...jit.intrinsics import lowest_bit
from ...jit.structs import Array, Struct, array, method
from ..bits import RUN, RUN_MASK, Bits, place, read, sees
from ..padded_cells import split
from .bucket_queue import BucketQueue, bucket_queue
from .moves import ANY, DIAGONAL, move_table, moves_from, octile, step
from .workspace import (
    PLAIN,
    GridWorkspace,
    go_directly,
    improves,
    nearest_visit,
    new_generation,
    reach,
    spend,
)


class JumpPoints(Struct):
    """The search's tables, and the query in hand."""

    bits: Bits
    queue: BucketQueue
    moves: Array = array(np.uint8)
    gx: int
    gy: int
    parent: int  # the cell being expanded
    longest: int  # a straight jump stops once it is this long
    horizon: float  # a diagonal jump stops once its priority is this high


def jump_points(bits: Bits) -> JumpPoints:
    """Jump point search for one grid."""
    return JumpPoints(bits=bits, queue=bucket_queue(32), moves=move_table(True, canonical=True))


@inline
def _scan(packed: Array, position: int, pitch: int, longest: int) -> tuple[int, bool]:
    """How many steps lead to the next jump point, or else to the last cell before a wall."""
    steps = 0
    while steps < longest:
        at = position + steps
        left, right = read(packed, at + pitch), read(packed, at - pitch)
        walls = ~read(packed, at) >> 1
        # A path may have to turn where a wall beside it ends.
        stops = (walls | (left >> 1 & ~left) | (right >> 1 & ~right)) & RUN_MASK
        if stops:
            first = lowest_bit(stops)
            is_open = ~walls >> first & 1
            return steps + first + is_open, is_open != 0
        steps += RUN
    return steps, True


@inner
def _offer(
    search: JumpPoints, work: GridWorkspace, x: int, y: int, cost: float, direction: int
) -> None:
    cell = y * work.padded.stride + x
    if improves(work.nodes, cell, cost, work.generation):
        reach(work.nodes, cell, cost, search.parent, work.generation)
        key = cost + octile(x - search.gx, y - search.gy)
        search.queue.push(search.queue, key, cell << 4 | direction)


@inline
def _jump(
    search: JumpPoints, work: GridWorkspace, x: int, y: int, cost: float, direction: int
) -> None:
    position, pitch = place(search.bits, x, y, direction)
    steps, found = _scan(search.bits.packed, position, pitch, search.longest)
    sx, sy = step(direction)
    dx, dy = search.gx - x, search.gy - y
    if dx * sy == dy * sx and 0 < dx * sx + dy * sy <= steps:
        steps, found = dx * sx + dy * sy, True
    if found:
        _offer(search, work, x + steps * sx, y + steps * sy, cost + steps, direction)


@inline
def _jump_diagonally(
    search: JumpPoints, work: GridWorkspace, x: int, y: int, cost: float, direction: int
) -> None:
    open, stride = work.padded.open, work.padded.stride
    sx, sy = step(direction)
    while True:
        x, y, cost = x + sx, y + sy, cost + DIAGONAL
        ahead = octile(x - search.gx, y - search.gy)
        if ahead == 0 or cost + ahead > search.horizon:
            _offer(search, work, x, y, cost, direction)
            return
        _jump(search, work, x, y, cost, 1 - sx)
        _jump(search, work, x, y, cost, 2 - sy)
        cell = y * stride + x
        if not open[cell + sx] & open[cell + sy * stride] & open[cell + sy * stride + sx]:
            return


@inline
def _expand(search: JumpPoints, work: GridWorkspace, cell: int, arrival: int) -> None:
    x, y = split(cell, work.padded.stride)
    cost = work.nodes[cell].cost
    priority = cost + octile(x - search.gx, y - search.gy)
    search.parent, search.longest, search.horizon = cell, int(priority) + 1, 1.125 * priority
    moves = moves_from(search.moves, work.padded.open, work.padded.stride, cell, arrival)
    while moves:
        direction = lowest_bit(moves)
        moves &= moves - 1
        if direction < 4:
            _jump(search, work, x, y, cost, direction)
        else:
            _jump_diagonally(search, work, x, y, cost, direction)


@inline
def _bend(ax: int, ay: int, bx: int, by: int) -> tuple[int, int]:
    """Where the way from a to b that goes diagonally first turns straight."""
    steps = min(abs(bx - ax), abs(by - ay))
    return ax + (steps if bx > ax else -steps), ay + (steps if by > ay else -steps)


@inner
def _follow_jumps(work: GridWorkspace, start: int, end: int) -> None:
    x, y = split(end, work.padded.stride)
    add_point(work.trail, x, y)
    while end != start:
        end = work.nodes[end].parent
        px, py = split(end, work.padded.stride)
        x, y = _bend(px, py, x, y)
        add_point(work.trail, x, y)
        x, y = px, py
        add_point(work.trail, x, y)
    reverse_points(work.trail, 0)


@method(JumpPoints, "run")
@shared
def _jps(search: JumpPoints, work: GridWorkspace, start: int, goal: int) -> int:
    nodes, queue, generation = work.nodes, search.queue, new_generation(work)
    (x, y), (gx, gy) = split(start, work.padded.stride), split(goal, work.padded.stride)
    search.gx, search.gy = gx, gy
    bx, by = _bend(x, y, gx, gy)
    if sees(search.bits, x, y, bx, by) and sees(search.bits, bx, by, gx, gy):
        return go_directly(work, start, goal, bx, by)
    reach(nodes, start, 0.0, start, generation)
    queue.reset(queue, octile(gx - x, gy - y))
    queue.push(queue, 0.0, start << 4 | ANY)
    status = NO_WAY
    while True:
        item = queue.pop(queue, math.inf)
        if item < 0:
            break
        cell = item >> 4
        if nodes[cell].stamp != generation:
            continue
        nodes[cell].stamp = generation + 1
        if cell == goal or not spend(work, cell, PLAIN):
            status = FOUND if cell == goal else PART_WAY
            break
        _expand(search, work, cell, item & 15)
    _follow_jumps(work, start, goal if status == FOUND else nearest_visit(work, 0, start, goal))
    return status
