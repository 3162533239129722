"""The Grid class: it checks arguments, calls kernels and wraps results."""

import math
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from ..core.arguments import Point, Points, as_positive, as_skip, as_workers, is_one_point, paired
from ..core.batch import FOUND, NO_WAY, START_OFF, run_rows
from ..core.errors import NavMeshError, OutsideMeshError, outside_error
from ..crs.frame import Frame
from ..jit.structs import Array
from ..results.answers import Answers
from ..results.path import Path
from ..results.paths import Paths
from .extent import Extent
from .flood_queries import FloodQueries
from .inputs import as_angle, as_cells, as_costs, as_flags, as_walkable, is_price, rounding
from .occupancy import free_cells, is_message, unpacked
from .options import Options
from .padded_cells import PaddedCells, bordered
from .planner import Plan, Planner
from .provenance import GridProvenance
from .search.locate import nearest_walkable
from .search.query import GridBatch, answer_rows
from .trace import GridTrace

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Grid(FloodQueries):
    """A map of square cells, and searches on it.

    Parameters
    ----------
    walkable : array_like
        Two-dimensional; cell (x, y) is walkable where `walkable[y, x]` is true. Numbers must be
        zero or one other value, such as 1 or 255. It is copied.
    cell_size : float
        The side of a cell; in metres on a map with a CRS.
    origin : point
        The outer corner of cell (0, 0).
    angle : float
        How far the grid is turned counter-clockwise about its origin, in radians.
    costs : array_like, optional
        A cost above zero for each walkable cell; `inf` blocks it. A step costs its length times
        the mean of its two cells' costs.
    frame : Frame, optional
        The user's coordinates, when they are not plain x and y.

    Examples
    --------
    >>> grid = Grid([[1, 1, 1], [0, 0, 1], [1, 1, 1]])
    >>> path = grid.find_path((0.5, 0.5), (0.5, 2.5))
    >>> path.length, list(path)
    (6.0, [(0.5, 0.5), (2.5, 0.5), (2.5, 2.5), (0.5, 2.5)])
    """

    def __init__(
        self,
        walkable: Any,
        cell_size: float = 1,
        origin: Any = (0, 0),
        angle: float = 0,
        *,
        costs: Any = None,
        frame: Frame | None = None,
    ) -> None:
        if frame is not None and not isinstance(frame, Frame):
            raise NavMeshError(f"frame must be a Frame or None, not {frame!r}")
        frame = frame or Frame()
        cells, size = as_walkable(walkable), as_positive(cell_size, "cell_size")
        prices = None if costs is None else as_costs(costs, cells)
        if prices is not None:
            cells &= prices != np.inf
        x, y = frame.point(origin, "origin")
        self._set_up(cells, size, (x, y, as_angle(angle)), frame, prices)

    @classmethod
    def from_occupancy(
        cls,
        occupancy: Any,
        cell_size: float | None = None,
        origin: Any = None,
        angle: float | None = None,
        *,
        threshold: float = 25,
        unknown: str = "blocked",
    ) -> "Grid":
        """A grid from rows of occupancies, or from a ROS `OccupancyGrid` message.

        Cells from 0 up to `threshold` are free, and the rest up to 100 are blocked. Those of -1 are
        `unknown`: "blocked" or "free". Rows are placed as for `Grid`; a message places itself.

        >>> Grid.from_occupancy([[0, -1, 100]], 0.05, unknown="free").walkable.tolist()
        [[True, True, False]]
        """
        given = {"cell_size": cell_size, "origin": origin, "angle": angle}
        placement = {name: value for name, value in given.items() if value is not None}
        if not is_message(occupancy):
            return cls(free_cells(occupancy, threshold, unknown), **placement)
        if placement:
            raise NavMeshError(f"a message has its own {next(iter(placement))}, so give none")
        rows, size, corner, yaw = unpacked(occupancy)
        return cls(free_cells(rows, threshold, unknown), size, corner, yaw)

    def _set_up(
        self,
        walkable: Array,
        cell_size: float,
        corner: tuple[float, float, float],
        frame: Frame,
        costs: Array | None = None,
        walls: Array | None = None,
    ) -> None:
        """`corner` is the x, y and angle in the plane; `walls` are in padded cell units."""
        height, width = walkable.shape
        extent = Extent(*corner, width * cell_size, height * cell_size)
        padded = PaddedCells(stride=width + 2, rows=height + 2, x=extent.x, y=extent.y)
        padded.cheapest = padded.typical = 1.0
        padded.cell_size, padded.tolerance = cell_size, rounding(extent, cell_size)
        padded.cos, padded.sin = extent.axis()
        padded.open = bordered(walkable).view(np.uint8)
        if costs is not None:
            padded.costs = bordered(costs)
            padded.cheapest = costs.min(where=walkable, initial=np.inf)
            sample = costs[::8, ::8][walkable[::8, ::8]]
            padded.typical = np.median(sample) if len(sample) else min(padded.cheapest, 1.0)
        if walls is not None:
            padded.walls = walls
        self._padded, self._planner = padded, Planner(padded)
        super().__init__(frame, extent, cell_size)
        self._provenance = GridProvenance(frame, extent, cell_size)

    @classmethod
    def _from_parts(cls, *parts: Any) -> "Grid":
        """A grid from the arguments of `_set_up`, which are trusted."""
        grid = cls.__new__(cls)
        grid._set_up(*parts)
        return grid

    def __reduce__(self) -> tuple[Any, ...]:
        placement = self.cell_size, self.extent[:3], self.frame
        return self._from_parts, (self.walkable, *placement, self.costs, self._padded.walls)

    def _without_border(self, values: Array) -> Array:
        view = values.reshape(self._padded.rows, self._padded.stride)[1:-1, 1:-1]
        return np.asarray(view.data.toreadonly())  # its `writeable` flag cannot be set again

    @property
    def walkable(self) -> Array:
        """Whether each cell `[y, x]` is walkable: a read-only view, which shows later edits."""
        return self._without_border(self._padded.open.view(bool))

    @property
    def costs(self) -> Array | None:
        """The cost of each cell `[y, x]`, read-only; None when all cost 1."""
        return self._without_border(self._padded.costs) if len(self._padded.costs) else None

    @property
    def nbytes(self) -> int:
        """The memory of the cells, and of the tables that searches have made so far."""
        return self._planner.tables.nbytes

    def find_path(
        self,
        start: Any,
        goal: Any,
        method: str = "auto",
        diagonal: bool = True,
        *,
        heuristic: str | None = None,
        weight: float = 1.0,
        tile_size: int | None = None,
        straighten: bool = False,
        snap: float = 0.0,
        partial: bool = False,
        max_expansions: int | None = None,
    ) -> Path | None:
        """A path through cell centres between two points of the map, or None if there is no way.

        Parameters
        ----------
        method : str
            ``"jps"``, ``"astar"`` and ``"dijkstra"`` are optimal, and ``"auto"`` is the fastest of
            them that applies. ``"bstar"``, ``"best-first"`` and ``"hierarchical"`` give longer
            paths. ``"theta"`` gives paths at any angle.
        diagonal : bool
            Eight directions or four. Diagonal steps cut no corners. B* always takes four.
        heuristic, weight : str and float, optional
            For A*: ``"octile"``, ``"manhattan"`` or ``"euclidean"``, and a factor on it. A weight
            above 1, or Manhattan in eight directions, is quicker and inexact.
        tile_size : int, optional
            For the hierarchical search: the side of a tile in cells, 16 by default.
        straighten : bool
            Cut the path's detours.
        snap : float
            Move an end that is not on a walkable cell to the nearest centre within this distance.
        partial : bool
            When the goal is out of reach or off the grid, go to the cell nearest to it; of equally
            near cells, to the one that is cheapest to reach.
        max_expansions : int, optional
            Stop after this much work, with the best path so far and `complete` false.

        Raises
        ------
        OutsideMeshError
            If an end is on no walkable cell.
        """
        options = ("path", method, diagonal, heuristic, weight, tile_size, straighten, snap)
        point = self._provenance.frame.point
        plan = self._planner.plan((*options, partial, max_expansions))
        return self._find(plan, point(start, "start"), point(goal, "goal"))

    def _find(self, plan: Plan, start: tuple[float, ...], goal: tuple[float, ...]) -> Path | None:
        with plan.lock:
            if plan.refresh:
                plan.refresh()
            status = plan.answer(*start, *goal)
            if status < NO_WAY:
                work = plan.work
                return Path(self._provenance, plan.line(), work.length, work.cost, status == FOUND)
        if status == NO_WAY:
            return None
        raise self._outside(status, start, goal)

    def find_paths(
        self, starts: Any, goals: Any, workers: int = 1, outside: str = "raise", **options: Any
    ) -> Paths:
        """`find_path` for each row, with the same options; one point stands for all rows.

        `workers` is the number of threads, or -1 for all cores. With `outside="skip"`, a row with
        an end off the grid gives None and `nan` instead of an error.
        """
        key = ("path", *Options(**options))
        answers = self._find_rows(key, starts, goals, workers, outside, wants_lines=True)
        return answers.paths(self._provenance).label_like(starts, goals)

    def distances(
        self, starts: Any, goals: Any, *, workers: int = 1, outside: str = "raise", **options: Any
    ) -> Array:
        """The costs of `find_paths` alone: `inf` where there is no way."""
        key = ("path", *Options(**options))
        answers = self._find_rows(key, starts, goals, workers, outside, wants_lines=False)
        return answers.rows["cost"].copy()

    def _find_rows(
        self,
        key: tuple[Any, ...],
        starts: Any,
        goals: Any,
        workers: int,
        outside: str,
        wants_lines: bool,
    ) -> Answers:
        self._planner.plan(key)  # refuses bad options, even for no rows
        skip = as_skip(outside)
        a, b = paired(self.frame.points(starts, "starts"), self.frame.points(goals, "goals"))
        count = len(a)
        batch = GridBatch(starts=a, goals=b, wants_lines=wants_lines, skips_outside=skip, end=count)
        batch.answers = rows = Answers.no_way(count).rows

        def run(first: int, end: int) -> tuple[int, Array]:
            plan = self._planner.plan(key)
            with plan.lock:
                if plan.refresh:
                    plan.refresh()
                return answer_rows(*plan.arguments, batch, first, end), plan.line()

        lines = run_rows(count, run, as_workers(workers))
        if batch.end < count:
            row = int(np.argmax(rows["status"] > NO_WAY))
            raise self._outside(rows["status"][row], a[row], b[row], row)
        points = np.concatenate([np.empty((0, 2)), *lines])
        return Answers(rows, points, np.zeros(len(points), bool))

    @overload
    def reachable(self, start: Point, goal: Point, *, snap: float = 0.0) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def reachable(
        self, start: Point | Points, goal: Point | Points, *, snap: float = 0.0
    ) -> Array: ...
    def reachable(self, start: Any, goal: Any, *, snap: float = 0.0) -> Any:
        """Whether there is a way between two points; an array for many. False off the grid.

        This is B* without the path: it needs no tables, and an enclosed goal costs the
        enclosure's perimeter.
        """
        key = ("reachable", *Options("bstar", snap=snap))
        if not (is_one_point(start) and is_one_point(goal)):
            answers = self._find_rows(key, start, goal, 1, "skip", wants_lines=False)
            return answers.rows["status"] == FOUND
        plan, point = self._planner.plan(key), self.frame.point
        with plan.lock:
            return plan.answer(*point(start, "start"), *point(goal, "goal")) == FOUND

    def trace(self, start: Any, goal: Any, **options: Any) -> GridTrace:
        """As `find_path`, with the cells that the search visited."""
        plan = self._planner.plan(("trace", *Options(**options)))
        ends = self.frame.point(start, "start"), self.frame.point(goal, "goal")
        path = self._find(plan, *ends)
        return GridTrace(self, np.array(ends), path, plan.work.log.view())

    def set_walkable(self, cells: Any, walkable: Any) -> None:
        """Open or block cells, in time proportional to their number.

        Parameters
        ----------
        cells : array_like
            One cell (x, y), or rows of them, as in `Path.cells`.
        walkable : bool or array_like
            One value for all, or one for each.
        """
        xy = as_cells(cells, (self._padded.rows - 2, self._padded.stride - 2))
        flags = as_flags(walkable, "walkable")
        if flags.shape not in ((), (len(xy),)):
            raise NavMeshError(f"walkable must be one value or {len(xy)}, not shape {flags.shape}")
        if (costs := self.costs) is not None:
            wrong = flags & ~is_price(costs[xy[:, 1], xy[:, 0]])
            if wrong.any():
                x, y = xy[wrong.argmax()]
                raise NavMeshError(f"cell ({x}, {y}) cannot be walkable: its cost is {costs[y, x]}")
        with self._planner.editing() as tables:
            tables.write(xy, flags)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the cells, and return the Axes."""
        from ..plot.grid import plot_grid

        return plot_grid(self, ax)

    def _outside(
        self, status: int, start: Any, goal: Any, row: int | None = None
    ) -> OutsideMeshError:
        end, point = ("start", start) if status == START_OFF else ("goal", goal)
        return self._off_grid(end, point, row, ("snap", "partial", "outside"))

    def _off_grid(
        self, end: str, point: Any, row: int | None, options: tuple[str, ...]
    ) -> OutsideMeshError:
        with self._planner.plan(("reachable", "bstar")).lock:  # any plan keeps edits out
            y, x = divmod(nearest_walkable(self._padded, *map(float, point)), self._padded.stride)
        centre = self.cells_to_plane(np.array([[x - 0.5, y - 0.5]]))[0]
        nearest = self._to_user(centre) if y >= 0 else None
        return outside_error(
            "grid",
            end,
            self._to_user(point),
            nearest,
            row,
            distance=math.dist(point, centre),
            cause="it is on no walkable cell",
            options=options,
        )

    def _repr_png_(self) -> bytes:
        from ..plot.notebook import map_png

        return map_png(self.plot)

    def __repr__(self) -> str:
        height, width = self.walkable.shape
        costs = "" if self.costs is None else ", with costs"
        return f"<Grid of {width} x {height} cells of size {self.cell_size:g}{costs}>"
