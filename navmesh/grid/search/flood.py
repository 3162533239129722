"""Costs from some cells to all the others: Dijkstra's search, with no one goal."""

import math

import numpy as np

from ...core.batch import SLICE_WORK
from ...core.geometry import POINT
from ...core.heap import ENTRY, heap_pop, heap_push
from ...jit.decorators import kernel
from ...jit.structs import Array, List, Struct, array, growing
from ..padded_cells import PaddedCells, to_cells
from .locate import locate
from .moves import ANY, DIAGONAL, STEPS, move_table, moves_from, step


class CellFlood(Struct):
    padded: PaddedCells
    moves: Array = array(np.uint8)
    sources: Array = array(np.int64)  # cells, or -1
    targets: Array = array(np.int64)  # it may stop once it has these; with none it goes on
    limit: float
    costs: Array = array(np.float64)
    owners: Array = array(np.int32)
    arrivals: Array = array(np.uint8)  # the direction of each cell's last step
    heap: List = growing(ENTRY)
    begun: int
    settled: int

    def inside(self, values: Array) -> Array:
        """One of the tables by cell, as rows without the border."""
        return values.reshape(self.padded.rows, self.padded.stride)[1:-1, 1:-1]


class CellLeads:
    """A flood's `Leads`."""

    def __init__(self, flood: CellFlood) -> None:
        self._owners, self._arrivals = flood.inside(flood.owners), flood.inside(flood.arrivals)

    def sources(self) -> Array:
        return self._owners.copy()

    def steps(self) -> Array:
        return 0.0 - np.array([*STEPS, (0, 0)], float)[self._arrivals]


class _Locating(Struct):
    points: Array = array(POINT)
    cells: Array = array(np.int64)


def cells_of(padded: PaddedCells, points: Array, snap: float) -> Array:
    """The walkable cell of each point, or -1."""
    job = _Locating(points=points, cells=np.empty(len(points), np.int64))
    _locate_all(padded, job, snap)
    return job.cells


@kernel
def _locate_all(padded: PaddedCells, job: _Locating, snap: float) -> None:
    for i in range(len(job.points)):
        u, v = to_cells(padded, job.points[i].x, job.points[i].y)
        job.cells[i] = -1 if math.isnan(u) else locate(padded, u, v, snap)


def flooded(
    padded: PaddedCells, sources: Array, targets: Array, limit: float, diagonal: bool
) -> CellFlood:
    """Flood from some cells, up to a limit on the cost."""
    job = CellFlood(padded=padded, moves=move_table(diagonal, False), sources=sources, limit=limit)
    job.targets, job.costs = targets[targets >= 0], np.full(len(padded.open), np.inf)
    job.owners = np.full(len(padded.open), -1, np.int32)
    job.arrivals = np.full(len(padded.open), ANY, np.uint8)
    while not _flood(job):
        pass
    return job


@kernel
def _flood(job: CellFlood) -> bool:
    """Flood for a while, and say whether that is the end of it."""
    padded, costs, heap, targets = job.padded, job.costs, job.heap, job.targets
    for i in range(0 if job.begun else len(job.sources)):
        if job.sources[i] >= 0 and costs[job.sources[i]] > 0:
            costs[job.sources[i]], job.owners[job.sources[i]] = 0.0, i
            heap_push(heap, 0.0, job.sources[i])
    job.begun = 1
    for _ in range(SLICE_WORK):
        if not len(heap):
            return True
        cost = heap[0].key
        while job.settled < len(targets) and costs[targets[job.settled]] <= cost:
            job.settled += 1
        if job.settled == len(targets) > 0:
            return True
        cell = heap_pop(heap)
        if cost > costs[cell]:
            continue
        moves = moves_from(job.moves, padded.open, padded.stride, cell, job.arrivals[cell])
        for direction in range(8):
            if moves >> direction & 1:
                dx, dy = step(direction)
                other = cell + dy * padded.stride + dx
                price = (padded.costs[cell] + padded.costs[other]) / 2 if len(padded.costs) else 1.0
                total = cost + price * padded.cell_size * (DIAGONAL if direction > 3 else 1.0)
                if total < costs[other] and total <= job.limit:
                    costs[other], job.owners[other] = total, job.owners[cell]
                    job.arrivals[other] = direction
                    heap_push(heap, total, other)
    return False
