"""A*, and the two searches that are A* with another priority: Dijkstra's and greedy best-first."""

import math
from typing import Any

import numpy as np

from ...core.batch import FOUND, NO_WAY, PART_WAY
from ...jit.decorators import inline, shared
from ...jit.intrinsics import lowest_bit
from ...jit.structs import Array, Struct, array, method
from ..padded_cells import PaddedCells, split
from .bucket_queue import BucketQueue, bucket_queue
from .moves import ANY, DIAGONAL, move_table, moves_from, step
from .ring_queue import BUCKETS, RingQueue
from .workspace import (
    PLAIN,
    GridWorkspace,
    follow_parents,
    improves,
    nearest_visit,
    new_generation,
    reach,
    spend,
)

# What the shorter side of the box round a cell and the goal adds to the longer.
HEURISTICS = {"octile": DIAGONAL - 1, "manhattan": 1.0, "euclidean": -1.0}


class PlainAStar(Struct):
    """An exact search of cells that all cost the same, which allows a quicker queue."""

    queue: RingQueue
    moves: Array = array(np.uint8)
    weight: float  # 1, or 0 for Dijkstra's search
    slant: float


class GeneralAStar(Struct):
    """Any costs, heuristic and weights."""

    queue: BucketQueue
    moves: Array = array(np.uint8)
    weight: float
    slant: float
    memory: float  # how much the cost so far counts: 1, or in a greedy search just to break ties


def plain_astar(diagonal: bool, weight: float = 1.0) -> PlainAStar:
    """A* for a grid without costs, with the tightest heuristic that keeps it exact."""
    return PlainAStar(
        queue=RingQueue(heads=np.zeros(BUCKETS, np.int64)),
        moves=move_table(diagonal, canonical=True),
        weight=weight,
        slant=HEURISTICS["octile" if diagonal else "manhattan"],
    )


def general_astar(
    padded: PaddedCells, diagonal: bool, heuristic: str, weight: float, memory: float
) -> GeneralAStar:
    """The search whose priority is `memory` x the cost so far + `weight` x the heuristic."""
    moves, slant = move_table(diagonal, canonical=False), HEURISTICS[heuristic]
    queue = bucket_queue(4 * padded.typical)
    return GeneralAStar(queue=queue, moves=moves, weight=weight, slant=slant, memory=memory)


@inline
def box_distance(dx: int, dy: int, slant: float) -> float:
    """The longer side of a box, and `slant` times the shorter."""
    return max(abs(dx), abs(dy)) + slant * min(abs(dx), abs(dy))


@method(PlainAStar, "priority")
@inline
def _plain_priority(
    search: PlainAStar, _work: GridWorkspace, cost: float, dx: int, dy: int
) -> float:
    return cost + search.weight * box_distance(dx, dy, search.slant)


@method(GeneralAStar, "priority")
@inline
def _general_priority(
    search: GeneralAStar, work: GridWorkspace, cost: float, dx: int, dy: int
) -> float:
    ahead = math.sqrt(dx * dx + dy * dy) if search.slant < 0 else box_distance(dx, dy, search.slant)
    return search.memory * cost + search.weight * work.padded.cheapest * ahead


@method(PlainAStar, "price")
@inline
def _plain_price(_work: GridWorkspace, _cell: int, _other: int) -> float:
    return 1.0


@method(GeneralAStar, "price")
@inline
def _general_price(work: GridWorkspace, cell: int, other: int) -> float:
    costs = work.padded.costs
    return 0.5 * (costs[cell] + costs[other]) if len(costs) else 1.0


@inline
def _step_to(search: Any, work: GridWorkspace, cell: int, direction: int) -> tuple[int, float]:
    """A cell's neighbour, and the cost of getting there through the cell."""
    sx, sy = step(direction)
    other = cell + sy * work.padded.stride + sx
    length = 1.0 + (direction >> 2) * (DIAGONAL - 1)
    return other, work.nodes[cell].cost + length * search.price(work, cell, other)


@method(PlainAStar, "sift")
@inline
def _keep_all(_search: PlainAStar, _work: GridWorkspace, _cell: int, moves: int) -> int:
    return moves


@method(GeneralAStar, "sift")
@inline
def _keep_improvements(search: GeneralAStar, work: GridWorkspace, cell: int, moves: int) -> int:
    """Most of a cell's eight moves gain nothing: drop them without a branch for each."""
    better = 0
    for direction in range(8):
        other, cost = _step_to(search, work, cell, direction)
        better |= improves(work.nodes, other, cost, work.generation) << direction
    return moves & better


@inline
def _expand(search: Any, work: GridWorkspace, cell: int, arrival: int, dx: int, dy: int) -> None:
    """Queue the neighbours of a cell that lies (dx, dy) from the goal."""
    nodes, generation, queue = work.nodes, work.generation, search.queue
    moves = moves_from(search.moves, work.padded.open, work.padded.stride, cell, arrival)
    moves = search.sift(search, work, cell, moves)
    while moves:
        direction = lowest_bit(moves)
        moves &= moves - 1
        other, cost = _step_to(search, work, cell, direction)
        if (nodes[other].stamp < generation) | (cost < nodes[other].cost):
            reach(nodes, other, cost, cell, generation)
            sx, sy = step(direction)
            key = search.priority(search, work, cost, dx + sx, dy + sy)
            queue.push(queue, key, other << 4 | direction)


@method(PlainAStar, "run")
@method(GeneralAStar, "run")
@shared
def astar(search: Any, work: GridWorkspace, start: int, goal: int) -> int:
    """Add a path to the trail, cell by cell."""
    nodes, stride, queue = work.nodes, work.padded.stride, search.queue
    generation, logged = new_generation(work), len(work.log)
    (x, y), (gx, gy) = split(start, stride), split(goal, stride)
    key = search.priority(search, work, 0.0, x - gx, y - gy)
    reach(nodes, start, 0.0, start, generation)
    queue.reset(queue, key)
    queue.push(queue, key, start << 4 | ANY)
    status, limit = NO_WAY, math.inf
    while True:
        item = queue.pop(queue, limit)
        if item < 0:
            break
        cell = item >> 4
        if nodes[cell].stamp != generation:
            continue
        nodes[cell].stamp = generation + 1
        x, y = split(cell, stride)
        if cell == goal:
            status, limit = FOUND, search.priority(search, work, nodes[cell].cost, 0, 0)
        if status == FOUND:  # only what is left in the goal's bucket can still do better
            if search.priority(search, work, nodes[cell].cost, x - gx, y - gy) >= limit:
                continue
        if not spend(work, cell, PLAIN):
            status = min(status, PART_WAY)
            break
        _expand(search, work, cell, item & 15, x - gx, y - gy)
    end = goal if status == FOUND else nearest_visit(work, logged, start, goal)
    follow_parents(work, start, end)
    return status
