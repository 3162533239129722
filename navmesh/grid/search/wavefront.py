"""Exact A* for cells with costs, which expands a batch of nearly equal keys at a time.

Costs weaken the heuristic, so the search covers much of the map, and in the usual loop most of the
time goes on sorting and on branches that cannot be foreseen. Here a batch's moves are sifted as
bits, and a cell that is expanded too early is simply expanded again.
"""

import math
from typing import Any

import numpy as np

from ...core.batch import FOUND, NO_WAY
from ...core.lines import add_point, reverse_points
from ...jit.decorators import inline, inner, shared
from ...jit.intrinsics import lowest_bit
from ...jit.spans import part_of
from ...jit.structs import Array, List, Struct, array, growing, method, record
from ..padded_cells import split
from .astar import GeneralAStar, astar, box_distance
from .moves import ANY, DIAGONAL, STEPS, moves_from
from .workspace import GridWorkspace

_BUCKETS, _BATCH = 2048, 64
_MOST_ENTRIES = 4  # for each cell reached; more show that the buckets are too wide for the costs
_TIE = 1 - 1e-13  # a way must beat the best by more than rounding
_ENTRY = record(cost=np.float64, cell=np.int32, next=np.int32)
_STEP = record(offset=np.int64, half_length=np.float64)


class Wavefront(Struct):
    general: GeneralAStar  # for the searches that this one cannot finish
    steps: Array = array(_STEP)  # by direction
    entries: List = growing(_ENTRY)  # every improvement of a cell, in order
    heads: Array = array(np.int32)  # a circle of buckets, each a stack of entries
    batch: Array = array(np.int32)
    scale: float  # buckets to a unit of cost
    rate: float  # the heuristic's cost for a unit of length
    count: int  # of entries
    reached: int  # cells
    current: int  # the lowest bucket
    waiting: int
    least_dropped: float  # of the keys beyond the circle; a dearer way is not sure to be best


def wavefront(work: GridWorkspace, general: GeneralAStar) -> Wavefront:
    """The quicker form of an exact search, for one workspace."""
    padded, steps = work.padded, np.empty(len(STEPS), _STEP)
    if not len(work.best_costs):
        work.best_costs = np.full(len(padded.open), np.inf)
    steps["offset"] = np.array(STEPS) @ (1, padded.stride)
    steps["half_length"] = np.repeat([1, DIAGONAL], 4) / 2
    heads, batch = np.full(_BUCKETS, -1, np.int32), np.zeros(_BATCH, np.int32)
    # A bucket is no wider than a cheap step, if the circle can still span a few typical ones.
    width = min(max(padded.cheapest, padded.typical / 30), padded.typical / 3)
    scale = 1 / max(width, 1e-200)
    return Wavefront(general=general, steps=steps, heads=heads, batch=batch, scale=scale)


@inline
def _entries(search: Wavefront) -> Array:
    """The entries as an array, whose address a loop need not read again after each store."""
    return part_of(search.entries, 0, len(search.entries))


@inline
def _take_batch(search: Wavefront, work: GridWorkspace) -> int:
    """Move cells from the lowest bucket to the batch, and count them."""
    entries, batch, best = _entries(search), search.batch, work.best_costs
    slot, size, taken = search.current & (_BUCKETS - 1), 0, 0
    # Batches begin small, so that a search with nothing in its way runs straight to the goal.
    index, most = search.heads[slot], min(2 + (work.expanded >> 7), _BATCH)
    while index >= 0 and taken < most:
        entry = entries[index]
        cell, index, taken = entry.cell, entry.next, taken + 1
        batch[size] = cell
        size += entry.cost == best[cell]
    search.heads[slot] = index
    search.waiting -= taken
    return size


@inline
def _step_from(costs: Array, cell: int, step: Any) -> tuple[int, float]:
    """A cell's neighbour, and the cost of the step between them."""
    other = cell + step.offset
    return other, step.half_length * (costs[cell] + costs[other])


@inline
def _moves(search: Wavefront, work: GridWorkspace, cell: int) -> int:
    return moves_from(search.general.moves, work.padded.open, work.padded.stride, cell, ANY)


@inline
def _improving_moves(search: Wavefront, work: GridWorkspace, cell: int) -> int:
    best, better = work.best_costs, 0
    for direction in range(7, -1, -1):
        other, cost = _step_from(work.padded.costs, cell, search.steps[direction])
        better = 2 * better + (best[cell] + cost < best[other])
    return better & _moves(search, work, cell)


@inline
def _relax(search: Wavefront, work: GridWorkspace, size: int) -> int:
    """Write an entry for each neighbour that the batch improves. Returns the end of the entries."""
    end, reached, batch, best = search.count, search.reached, search.batch, work.best_costs
    if len(search.entries) < end + 8 * size:
        search.entries.resize(end + 64 * _BATCH)
    entries, costs, steps = _entries(search), work.padded.costs, search.steps
    for first in range(0, size, 8):
        moves = 0  # of eight cells
        for i in range(min(size - first, 8)):
            moves |= _improving_moves(search, work, batch[first + i]) << 8 * i
        while moves:
            bit = lowest_bit(moves)
            cell, entry = batch[first + (bit >> 3)], entries[end]
            other, cost = _step_from(costs, cell, steps[bit & 7])
            cost += best[cell]
            if cost < best[other]:  # nearly always, unless the batch has just improved it
                reached += best[other] == math.inf
                entry.cell, entry.cost, best[other] = other, cost, cost
                end += 1
            moves &= moves - 1
    search.reached = reached
    return end


@inline
def _file(search: Wavefront, work: GridWorkspace, end: int, goal: int, base: float) -> None:
    """Put the new entries in their buckets, which count from the key `base`."""
    entries, heads, current, waiting = _entries(search), search.heads, search.current, 0
    stride, slant, rate, scale = work.padded.stride, search.general.slant, search.rate, search.scale
    gx, gy = split(goal, stride)
    limit = _TIE * work.best_costs[goal]
    near = min(limit, base + (current + _BUCKETS - 1) / scale)
    for index in range(search.count, end):
        entry = entries[index]
        x, y = split(entry.cell, stride)
        key = entry.cost + rate * box_distance(x - gx, y - gy, slant)
        if key < near:
            slot = max(int((key - base) * scale), current) & (_BUCKETS - 1)
            entry.next, heads[slot], waiting = heads[slot], index, waiting + 1
        elif key < limit:
            search.least_dropped = min(search.least_dropped, key)
    search.count, search.waiting = end, search.waiting + waiting


@inner
def _spread(search: Wavefront, work: GridWorkspace, start: int, goal: int) -> None:
    """Fill `work.best_costs` until no waiting cell can improve the goal's."""
    (x, y), (gx, gy) = split(start, work.padded.stride), split(goal, work.padded.stride)
    search.rate = search.general.weight * work.padded.cheapest
    base, end = search.rate * box_distance(x - gx, y - gy, search.general.slant), 1
    search.entries.resize(1)
    search.entries[0].cost, search.entries[0].cell, work.best_costs[start] = 0.0, start, 0.0
    search.count, search.current, search.waiting, search.least_dropped = 0, 0, 0, math.inf
    search.reached = 1
    while True:
        _file(search, work, end, goal, base)
        if not search.waiting:
            return
        while search.heads[search.current & (_BUCKETS - 1)] < 0:
            search.current += 1
        size = _take_batch(search, work)
        if search.count > _MOST_ENTRIES * search.reached + 1000:
            search.least_dropped = -math.inf  # give up, and only empty the buckets
        elif search.current <= (work.best_costs[goal] - base) * search.scale:
            work.expanded += size
            end = _relax(search, work, size)


@inner
def _walk_back(search: Wavefront, work: GridWorkspace, start: int, cell: int) -> bool:
    """Add the way to a cell to the trail, unless its steps are lost in the rounding of its cost."""
    padded, best, first, last = work.padded, work.best_costs, len(work.trail), 0
    while True:
        x, y = split(cell, padded.stride)
        add_point(work.trail, x, y)
        if cell == start:
            reverse_points(work.trail, first)
            return True
        moves = _moves(search, work, cell)
        parent, least, straight = cell, math.inf, last
        for turn in range(8):  # straight on first, so that ties make few corners
            direction = (straight + turn) & 7
            other, cost = _step_from(padded.costs, cell, search.steps[direction])
            cost += best[other]
            if moves >> direction & 1 and cost < least:
                parent, least, last = other, cost, direction
        if best[parent] >= best[cell]:
            work.trail.resize(first)
            return False
        cell = parent


@inner
def _forget_all(best: Array) -> None:
    for cell in range(len(best)):
        best[cell] = math.inf


@inner
def _forget(search: Wavefront, best: Array) -> None:
    if 8 * search.count > len(best):  # in order is then quicker
        _forget_all(best)
    else:
        for index in range(search.count):
            best[search.entries[index].cell] = math.inf


@method(Wavefront, "run")
@shared
def _run(search: Wavefront, work: GridWorkspace, start: int, goal: int) -> int:
    """Add a path to the trail, cell by cell."""
    if work.is_spreading:  # the last search ran out of memory
        _forget_all(work.best_costs)
    for slot in range(_BUCKETS if search.waiting else 0):
        search.heads[slot] = -1
    work.is_spreading = 1
    _spread(search, work, start, goal)
    cost = work.best_costs[goal]
    is_sure = cost <= search.least_dropped
    is_found = is_sure and cost < math.inf and _walk_back(search, work, start, goal)
    _forget(search, work.best_costs)
    work.is_spreading = 0
    if is_found:
        return FOUND
    if is_sure and cost == math.inf:
        x, y = split(start, work.padded.stride)
        add_point(work.trail, x, y)
        return NO_WAY
    return astar(search.general, work, start, goal)
