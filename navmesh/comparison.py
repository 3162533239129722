"""Every mesh and grid method on the same queries, as a table and as a picture."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .api.nav_mesh import NavMesh
from .core.arguments import as_choice, as_count, paired
from .core.errors import NavMeshError
from .core.runs import norms
from .grid.grid import Grid
from .jit.structs import Array
from .results.paths import Paths
from .surface.floor_plan import FloorPlan, plan_of
from .surface.shapes import Floor

MESH_METHODS = ("shortest", "funnel", "centers")
GRID_METHODS = ("jps", "astar", "dijkstra", "theta", "hierarchical", "best-first", "bstar")

CELL_SNAP = 1.5  # in cells: an end in a cell that a wall cuts may move to one beside it
_MOST_TRACED = 200
_ROUNDS = 3
_ENOUGH_SECONDS = 0.5  # a round this long is not repeated


class Result(NamedTuple):
    """One method's row of the table."""

    method: str
    kind: str  # "mesh" or "grid"
    build_seconds: float
    nbytes: int
    query_seconds: float  # the mean in a batch, on one thread
    expanded: float  # the mean, over 200 of the queries at most
    length_ratio: float  # the mean of length / true shortest, over the queries solved
    lost: int  # queries that have a path, which this method does not find


class Comparison(Mapping[str, Result]):
    """A `Result` for each method, by name. Printing it gives the table.

    Attributes
    ----------
    mesh, grid : NavMesh and Grid
    floor : float, (low, high) or None
        The floor that the grid shows.
    starts, goals : ndarray
        The ends as every method got them.
    lengths : dict of ndarray
        Each method's length in plan for each query; `inf` or `nan` where it has no path.
    """

    def __init__(
        self, mesh: NavMesh, grid: Grid, starts: Array, goals: Array, floor: Floor = None
    ) -> None:
        self.mesh, self.grid, self.floor = mesh, grid, floor
        self.starts, start_fits = self._centred(starts)
        self.goals, goal_fits = self._centred(goals)
        self.lengths: dict[str, Array] = {}
        self._on_grid = start_fits & goal_fits
        self._shortest = _lengths(mesh.find_paths(self.starts, self.goals))
        self._results: dict[str, Result] = {}

    def _centred(self, points: Array) -> tuple[Array, Array]:
        """The points moved to walkable cells' centres, and which of them have such a cell."""
        grid, frame = self.grid, self.mesh.frame
        stays = grid.find_paths(points, points, snap=CELL_SNAP * grid.cell_size, outside="skip")
        centres = stays.position_at(0)
        if plan := plan_of(frame, self.floor):
            centres = frame.to_user(plan.lifted(centres))
        return np.where(stays.complete[:, None], centres, points), stays.complete

    def _measure(self, method: str) -> None:
        on_mesh = method in MESH_METHODS
        space = self.mesh if on_mesh else self.grid
        find = partial(space.find_paths, method=method, outside="skip")
        lengths = self.lengths[method] = _lengths(find(self.starts, self.goals))  # compiles, too
        # Ends that the grid cannot hold would flatter its times, so no method is timed on them.
        rows = np.flatnonzero(self._on_grid | (on_mesh and not self._on_grid.any()))
        starts, goals = self.starts[rows], self.goals[rows]
        seconds = _best_time(partial(find, starts, goals)) / len(rows) if len(rows) else math.nan
        sample = rows[:: len(rows) // _MOST_TRACED + 1]
        expanded = _mean([self.trace(method, row).expanded for row in sample])
        solved, possible = np.isfinite(lengths), np.isfinite(self._shortest)
        rated = solved & possible & (self._shortest > 0)
        ratio = _mean(lengths[rated] / self._shortest[rated])
        build = (self.mesh.build_seconds, self.mesh.nbytes) if on_mesh else self._build(method)
        kind, lost = "mesh" if on_mesh else "grid", int((possible & ~solved).sum())
        self._results[method] = Result(method, kind, *build, seconds, expanded, ratio, lost)

    def _build(self, method: str) -> tuple[float, int]:
        """The time and memory of a new grid with just this method's tables."""
        began = time.perf_counter()
        grid = self.mesh.rasterize(self.grid.cell_size, floor=self.floor)
        grid.distances(self.starts[:1], self.starts[:1], method=method, outside="skip")
        return time.perf_counter() - began, grid.nbytes

    def trace(self, method: str, query: int) -> Any:
        """One method's trace of one query; None if an end of it is off the grid."""
        ends = self.starts[query], self.goals[query]
        if method in MESH_METHODS:
            return self.mesh.trace(*ends, method=method)
        return self.grid.trace(*ends, method=method) if self._on_grid[query] else None

    def plot(self, ax: Any = None, *, query: int | None = None) -> Array:
        """Draw one query with a panel for each method, and return the panels' Axes.

        `ax` is an Axes to divide, one for each method, or an empty Figure. The default `query` is
        the longest of those that every method solves.
        """
        from .plot.comparison import plot_comparison

        if query is None:
            solved = np.isfinite(list(self.lengths.values())).sum(axis=0)
            query = int(np.lexsort((np.nan_to_num(self._shortest, posinf=0), solved))[-1])
        elif as_count(query, "query", least=0) >= len(self.starts):
            raise NavMeshError(f"query must be below {len(self.starts)}, not {query}")
        return plot_comparison(self, ax, query)

    def __getitem__(self, method: str) -> Result:
        return self._results[method]

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def _repr_html_(self) -> str:
        from .plot.notebook import comparison_html

        return comparison_html(self)

    def __repr__(self) -> str:
        head = ("method", "on", "build ms", "memory kB", "query us", "expanded", "length", "lost")
        table = [head, *map(_cells, self.values())]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        layout = "  ".join(f"{{:{'<' if i < 2 else '>'}{width}}}" for i, width in enumerate(widths))
        height, width = self.grid.walkable.shape
        title = (
            f"{len(self.starts):,} queries; {len(self.mesh.polygons):,} polygons against "
            f"{width:,} x {height:,} cells; length is over the true shortest"
        )
        return "\n".join([title, *(layout.format(*row) for row in table)])


def compare(
    mesh: NavMesh,
    starts: Any,
    goals: Any,
    cell_size: float,
    *,
    methods: Iterable[str] | None = None,
    floor: Floor = None,
) -> Comparison:
    """Run the mesh's methods, and the grid's on `mesh.rasterize(cell_size)`, on the same queries.

    For all methods, each end moves to the centre of its cell, or of a walkable cell beside it. An
    end with no such cell stays where it is, and the grid loses that query.

    Parameters
    ----------
    starts, goals : points
        On the mesh; one point stands for all rows.
    methods : list of str, optional
        The methods to run, in order; by default all.
    floor : float or (low, high), optional
        As for `rasterize`. The ends must be on it, though the mesh's walks may leave it.
    """
    if not isinstance(mesh, NavMesh):
        raise NavMeshError(f"mesh must be a NavMesh, not {type(mesh).__name__}")
    known = MESH_METHODS + GRID_METHODS
    if methods is None:
        methods = known
    names = methods if isinstance(methods, Iterable) and not isinstance(methods, str) else [methods]
    chosen = dict.fromkeys(as_choice(name, "methods", known) for name in names)
    plan = plan_of(mesh.frame, floor)
    ends = paired(mesh.frame.points(starts, "starts"), mesh.frame.points(goals, "goals"))
    if not chosen or not len(ends[0]):
        raise NavMeshError("compare needs at least one method, one start and one goal")
    starts, goals = map(mesh.frame.to_user, ends)
    mesh.distances(starts, goals, max_expansions=1)  # names an end that is off the mesh
    if plan:
        _refuse_other_floors(plan, starts=ends[0], goals=ends[1])
    comparison = Comparison(mesh, mesh.rasterize(cell_size, floor=floor), starts, goals, floor)
    for method in chosen:
        comparison._measure(method)
    return comparison


def _refuse_other_floors(plan: FloorPlan, **ends: Array) -> None:
    for name, points in ends.items():
        for row in np.flatnonzero(~plan.holds(points))[:1]:
            raise NavMeshError(
                f"{name} has a point at height {points[row, 2]:g} in row {row}, which is not on "
                "the floor that is compared; a grid holds only one"
            )


def _lengths(paths: Paths) -> Array:
    """In plan, as a grid has no heights."""
    if not paths.frame.ground:
        return paths.lengths
    points, offsets, _ = paths.lines()
    owners = np.arange(len(paths)).repeat(np.diff(offsets))
    legs = norms(np.diff(points[:, :2], axis=0)) * (owners[1:] == owners[:-1])
    sums = np.bincount(owners[1:], legs, len(paths))
    return np.where(np.isfinite(paths.lengths), sums, paths.lengths)


def _best_time(job: Callable[[], Any]) -> float:
    times: list[float] = []
    while len(times) < _ROUNDS and sum(times) < _ENOUGH_SECONDS:
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return min(times)


def _mean(values: Any) -> float:
    return float(np.mean(values)) if len(values) else math.nan


def _cells(result: Result) -> tuple[str, ...]:
    numbers = [
        (result.build_seconds * 1e3, ",.1f"),
        (result.nbytes / 1e3, ",.0f"),
        (result.query_seconds * 1e6, ",.1f"),
        (result.expanded, ",.0f"),
        (result.length_ratio, ".3f"),
        (result.lost, ","),
    ]
    return *result[:2], *("-" if math.isnan(value) else format(value, f) for value, f in numbers)
