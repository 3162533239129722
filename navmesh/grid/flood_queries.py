"""The methods of Grid that share one flood among many ends."""

from math import inf
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from ..core.arguments import Point, Points, as_distance, as_skip, as_switch, as_workers
from ..core.batch import check_pairs, run_rows
from ..core.errors import OutsideMeshError
from ..jit.structs import Array
from ..results.labels import labelled
from ..results.paths import Paths
from .cells import Cells
from .field import Field
from .padded_cells import PaddedCells
from .planner import Planner
from .search.flood import CellFlood, CellLeads, cells_of, flooded

if TYPE_CHECKING:
    from pandas import DataFrame

_EVERYWHERE = np.zeros(0, np.int64)


class FloodQueries(Cells):
    _padded: PaddedCells
    _planner: Planner

    if TYPE_CHECKING:

        def find_paths(
            self, starts: Any, goals: Any, workers: int = 1, outside: str = "raise", **options: Any
        ) -> Paths: ...
        def _off_grid(
            self, end: str, point: Any, row: int | None, options: tuple[str, ...]
        ) -> OutsideMeshError: ...

    def distance_field(
        self,
        sources: Point | Points,
        *,
        max_distance: float = inf,
        diagonal: bool = True,
        snap: float = 0,
        outside: str = "raise",
    ) -> Field:
        """The cost from the nearest source to every cell, as a `Field` of the grid's own cells.

        >>> Grid([[1, 1], [0, 1]]).distance_field((0.5, 0.5)).values.tolist()
        [[0.0, 1.0], [nan, 2.0]]
        """
        cells = self._cells(sources, "source", snap, outside)
        flood = self._flood(cells, _EVERYWHERE, max_distance, diagonal)
        values = np.where(flood.inside(self._padded.open), flood.inside(flood.costs), np.nan)
        return Field(self.frame, self.extent, self.cell_size, values, CellLeads(flood))

    @overload
    def distance_matrix(
        self,
        sources: Point | Points,
        targets: Point | Points,
        *,
        max_distance: float = inf,
        labels: Literal[False] = False,
        diagonal: bool = True,
        snap: float = 0,
        workers: int = 1,
        outside: str = "raise",
    ) -> Array: ...
    @overload
    def distance_matrix(
        self,
        sources: Point | Points,
        targets: Point | Points,
        *,
        max_distance: float = inf,
        labels: Literal[True],
        diagonal: bool = True,
        snap: float = 0,
        workers: int = 1,
        outside: str = "raise",
    ) -> "DataFrame": ...
    def distance_matrix(
        self,
        sources: Point | Points,
        targets: Point | Points,
        *,
        max_distance: float = inf,
        labels: bool = False,
        diagonal: bool = True,
        snap: float = 0,
        workers: int = 1,
        outside: str = "raise",
    ) -> Any:
        """The least cost from each source (row) to each target (column), as on a mesh."""
        here = self._cells(sources, "source", snap, outside)
        there = self._cells(targets, "target", snap, outside)
        check_pairs(len(here), len(there))
        costs = np.empty((len(here), len(there)))
        # A step costs the same both ways, so flood from the smaller side.
        few, many, table = (
            (here, there, costs) if len(here) <= len(there) else (there, here, costs.T)
        )

        def run(row: int, _end: int) -> tuple[int, None]:
            table[row] = self._flood(few[row : row + 1], many, max_distance, diagonal).costs[many]
            return row + 1, None

        run_rows(len(few), run, as_workers(workers))
        costs[here < 0] = costs[:, there < 0] = np.nan
        return labelled(costs, sources, targets) if as_switch(labels, "labels") else costs

    def find_nearest(
        self,
        starts: Point | Points,
        goals: Point | Points,
        *,
        max_distance: float = inf,
        diagonal: bool = True,
        straighten: bool = False,
        snap: float = 0,
        workers: int = 1,
        outside: str = "raise",
    ) -> Paths:
        """Each start's path to its nearest goal, which `goal_index` names (-1: none)."""
        here = self._cells(starts, "start", snap, outside)
        there = self._cells(goals, "goal", snap, outside)
        owners = self._flood(there, here, max_distance, diagonal).owners[here].astype(np.int64)
        found = owners >= 0
        ends = self._centres(here[found]), self._centres(there[owners[found]])
        some = self.find_paths(*ends, workers, "skip", diagonal=diagonal, straighten=straighten)
        points, offsets, _ = some.lines()
        counts, complete = np.zeros(len(here), np.int64), found.copy()
        lengths, costs = np.where(here < 0, np.nan, inf), np.where(here < 0, np.nan, inf)
        counts[found], lengths[found], costs[found] = np.diff(offsets), some.lengths, some.costs
        paths = Paths(some.provenance, points, counts, lengths, costs, complete).label_like(starts)
        paths.goal_index = owners
        return paths

    def _centres(self, cells: Array) -> Array:
        y, x = np.divmod(cells, self._padded.stride)
        return self.frame.to_user(self.cells_to_plane(np.column_stack([x, y]) - 0.5))

    def _cells(self, value: Any, end: str, snap: Any, outside: Any) -> Array:
        skip, snap = as_skip(outside), as_distance(snap, "snap", infinite=True)
        points = self.frame.points(value, f"{end}s", gaps=skip)
        with self._planner.plan(("reachable", "bstar")).lock:  # any plan keeps edits out
            cells = cells_of(self._padded, points, snap)
        for row in np.flatnonzero((cells < 0) & (not skip)):
            raise self._off_grid(end, points[row], int(row), ("snap", "outside"))
        return cells

    def _flood(self, sources: Array, targets: Array, max_distance: Any, diagonal: Any) -> CellFlood:
        limit = as_distance(max_distance, "max_distance", infinite=True) * (1 + 1e-12)
        diagonal = as_switch(diagonal, "diagonal")
        with self._planner.plan(("reachable", "bstar")).lock:
            return flooded(self._padded, sources, targets, limit, diagonal)
