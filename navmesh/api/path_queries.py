"""The methods of NavMesh that find paths."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from math import inf
from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

import numpy as np
import shapely

from ..core.arguments import (
    NO_LIMIT,
    XY,
    Goals,
    Names,
    Point,
    Points,
    Shape,
    as_budget,
    as_distance,
    as_skip,
    as_switch,
    row_count,
)
from ..core.batch import FOUND, NO_WAY
from ..core.errors import NavMeshError
from ..jit.structs import Array
from ..results.answers import Answers
from ..results.labels import labelled
from ..results.path import Path
from ..results.paths import Paths
from ..routing.goals import route_rows_to
from ..routing.matrix import cost_matrix, nearest_goals
from ..routing.options import BatchOptions, Options, QueryOptions, checked
from ..routing.past_recent import MustPatch, path_past, provenance_at, routes_past
from ..routing.radii import by_radius, joined_paths, joined_rows, some
from ..routing.single import one_search
from ..routing.trace import MeshTrace
from ..scene.query_context import QueryContext, context_for
from ..scene.recent import Recent
from ..scene.sites import Given, as_given, as_shape, is_shape, point_of
from ..scene.snapshot import Snapshot
from ..search.corridor import PortalWorkspace
from .holder import Holder

if TYPE_CHECKING:
    from pandas import DataFrame


class PathQueries(Holder):
    def find_path(
        self,
        start: Point | Array,
        goal: Point | Array | Shape,
        method: str = "shortest",
        snap: float = 0,
        partial: bool = False,
        radius: float = 0,
        *,
        costs: Mapping[str, float] | None = None,
        avoid: Names = (),
        max_expansions: int | None = None,
        within: float | None = None,
        via: Point | Points | None = None,
    ) -> Path | None:
        """Find a path, or None when there is no way.

        Parameters
        ----------
        start, goal : point
            A pair of numbers or a shapely Point; three numbers on a mesh with heights. The goal
            may be a line or a polygon too, and the path then ends at the part of it that is
            cheapest to reach.
        method : {"shortest", "funnel", "centers"}
            "shortest" is exact (with area costs, nearly). "funnel" is quicker, and sometimes takes
            a longer way round. "centers" is the textbook search, for comparison.
        snap : float
            Move an end that is off the mesh onto it, from at most this far.
        partial : bool
            If the goal cannot be reached, go as near as can be; the path is not `complete`.
        radius : float
            Keep this far from every wall. The larger of this and `agent_radius` applies.
        costs : dict, optional
            Costs for some areas, by name, in place of their own.
        avoid : str or list of str
            Areas to treat as obstacles.
        max_expansions : int, optional
            Stop after this much work, with the best part-way path.
        within : float, optional
            Stop this far from the goal, in a straight line. The goal may then be off the mesh.
        via : points, optional
            Waypoints to pass through, in order.

        Raises
        ------
        OutsideMeshError
            If an end is off the mesh.

        Examples
        --------
        >>> mesh = NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)])
        >>> list(mesh.find_path((1, 5), (9, 5)))
        [(1.0, 5.0), (4.0, 3.0), (6.0, 3.0), (9.0, 5.0)]
        """
        snapshot = self._snapshot
        try:
            plain = costs is None and type(avoid) is tuple and not avoid
            context = plain and snapshot.contexts.get((method, radius))
        except (TypeError, ValueError):
            context = None
        if not context:
            if snapshot.recent and max_expansions is within is via is None:
                avoid = tuple(avoid) if isinstance(avoid, Iterator) else avoid
                ends, agent = (start, goal, snap, partial), (method, radius, costs, avoid)
                with suppress(MustPatch, NavMeshError):  # an error is raised again below
                    return _past_recent(snapshot, snapshot.recent, *ends, agent)
            context = context_for(snapshot, method, radius, costs, avoid)
        point = context.frame.point
        here = point(start, "start")
        try:
            there = point(goal, "goal")
        except NavMeshError:  # a shape, or an error that is raised again below
            within = 0 if within is None else within
        if type(snap) is not int or snap:
            snap = as_distance(snap, "snap", infinite=True)
        if partial is not False:
            partial = as_switch(partial, "partial")
        # Most calls need one kernel and no more. The others go the way of a batch.
        if max_expansions is within is via is None and (route := context.route):
            engine = context.engine
            work = engine.workspace.of_thread()
            (x0, y0), (x1, y1) = here, there
            length, cost = route(engine, context.locator, work, x0, y0, x1, y1)
            if length < inf:
                return Path(context.provenance, work.out.copy_rows(), length, cost)
            if length == inf and not partial:
                return None
        elif within is via is None:
            status, path = one_search(context, here + there, as_budget(max_expansions))
            if status == FOUND or (status <= NO_WAY and not partial):
                return path
        options = QueryOptions(
            snap,
            partial,
            as_budget(max_expansions),
            within=0.0 if within is None else as_distance(within, "within"),
            via=None if via is None else context.frame.points(via, "via"),
        )
        return _one_path(context, here, _one_goal(context, goal), options)

    def find_paths(
        self,
        starts: Point | Points,
        goals: Goals,
        workers: int = 1,
        outside: str = "raise",
        **options: Unpack[Options],
    ) -> Paths:
        """Find a path for each row; one point stands for all rows.

        Takes the options of `find_path`, and two more. `workers` is a number of threads, or -1
        for one on each core. `outside="skip"` gives None and `nan` for a row with an end off the
        mesh, where the default raises an error that names the row. `radius` and `within`
        may be one for each row.

        >>> mesh = NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)])
        >>> mesh.find_paths([(1, 1), (9, 1)], (9, 5)).lengths.round(2).tolist()
        [8.99, 4.0]
        """
        given = {"workers": workers, "outside": outside, **options}
        return self._routes(starts, goals, given, lines=True).label_like(starts, goals)

    def _routes(self, starts: Any, goals: Any, given: Mapping[str, Any], *, lines: bool) -> Paths:
        gaps = as_skip(given.get("outside", "raise"))
        points = self.frame.points(starts, "starts", gaps=gaps)
        aims = as_given(self.frame, goals, "goals", gaps=gaps)
        count = row_count(points, aims.points)

        def ask(context: QueryContext, chosen: QueryOptions, rows: Any) -> Answers:
            within = chosen.within
            if np.ndim(within) and len(within) != count:
                raise NavMeshError(f"within must be one value or {count}, not {len(within)}")
            chosen = chosen._replace(
                lines=lines, within=some(within, rows) if np.ndim(within) else within
            )
            return route_rows_to(context, some(points, rows), aims.some(rows), chosen)

        snapshot = self._snapshot
        if (recent := snapshot.recent) and recent.is_of_use and aims.shapes is None:
            with suppress(MustPatch, NavMeshError):  # an error is raised again below
                return _paths_past_recent(snapshot, recent, points, aims.points, given)
        return joined_paths(by_radius(snapshot, given, count, ask, "start", "goal"))

    def distances(
        self, starts: Point | Points, goals: Goals, **options: Unpack[BatchOptions]
    ) -> Array:
        """The cost of each row's path, or `inf`. Takes the options of `find_paths`."""
        return self._routes(starts, goals, options, lines=False).costs

    @overload
    def distance_matrix(
        self,
        sources: Goals,
        targets: Goals,
        *,
        max_distance: float = inf,
        labels: Literal[False] = False,
        **options: Unpack[BatchOptions],
    ) -> Array: ...
    @overload
    def distance_matrix(
        self,
        sources: Goals,
        targets: Goals,
        *,
        max_distance: float = inf,
        labels: Literal[True],
        **options: Unpack[BatchOptions],
    ) -> "DataFrame": ...
    def distance_matrix(
        self,
        sources: Goals,
        targets: Goals,
        *,
        max_distance: float = inf,
        labels: bool = False,
        **options: Unpack[BatchOptions],
    ) -> Any:
        """The cost from each source (row) to each target (column); options as `find_paths`.

        Either the sources or the targets may be shapes. A cost above `max_distance` is `inf`, and
        is not searched for. `labels=True` gives a DataFrame with the indices of two GeoSeries.
        """
        gaps = as_skip(options.get("outside", "raise"))
        here = as_given(self.frame, sources, "sources", gaps=gaps)
        there = as_given(self.frame, targets, "targets", gaps=gaps)

        def ask(context: QueryContext, chosen: QueryOptions, rows: Any) -> Array:
            chosen = _limited(chosen, max_distance, "distance_matrix")
            return cost_matrix(context, here.some(rows), there, chosen)

        parts = by_radius(self._snapshot, options, len(here.points), ask, "source")
        costs = joined_rows([(rows, part) for rows, _, part in parts])
        return labelled(costs, sources, targets) if as_switch(labels, "labels") else costs

    def find_nearest(
        self,
        starts: Point | Points,
        goals: Goals,
        *,
        max_distance: float = inf,
        **options: Unpack[BatchOptions],
    ) -> Paths:
        """Each start's path to its nearest goal, which `goal_index` names (-1: none).

        Takes the options of `find_paths`, except `partial` and `max_expansions`. A goal under an
        added obstacle or an avoided area is out of reach, as is one that costs over `max_distance`.
        """
        gaps = as_skip(options.get("outside", "raise"))
        points = self.frame.points(starts, "starts", gaps=gaps)
        aims = as_given(self.frame, goals, "goals", gaps=gaps)

        def ask(context: QueryContext, chosen: QueryOptions, rows: Any) -> Answers:
            if chosen.partial or chosen.budget < NO_LIMIT:
                name = "partial" if chosen.partial else "max_expansions"
                raise NavMeshError(
                    f"find_nearest does not take {name}: it must reach a goal to rank it"
                )
            chosen = _limited(chosen, max_distance, "find_nearest")
            return nearest_goals(context, some(points, rows), aims, chosen)

        parts = by_radius(self._snapshot, options, len(points), ask, "start")
        return joined_paths(parts, goals=True).label_like(starts)

    def trace(
        self, start: Point | Array, goal: Point | Array | Shape, **options: Unpack[Options]
    ) -> MeshTrace:
        """As `find_path`, with a record of the search that can be plotted."""
        context, chosen = checked(self._snapshot, options)
        if chosen.via is not None:
            raise NavMeshError("trace does not take via: it records one search, so trace each leg")
        origin, aim = context.frame.point(start, "start"), _one_goal(context, goal)
        work = context.search.workspace.of_thread()
        work.visited.clear()
        if isinstance(work, PortalWorkspace):
            work.rough.clear()
        path = _one_path(context, origin, aim, chosen._replace(tracing=True))
        end = aim.points[0] if aim.shapes is None or path is None else path.line[-1]
        return MeshTrace(context, np.array([origin, end]), path, work)


def _past_recent(
    snapshot: Snapshot, recent: Recent, start: Any, goal: Any, snap: Any, partial: Any, agent: Any
) -> Path | None:
    """The answer to `find_path` from the map as it was, unless that raises `MustPatch`."""
    if not recent.is_of_use or isinstance(start, Iterator) or isinstance(goal, Iterator):
        raise MustPatch
    context = context_for(recent.settled, *agent)
    here, there = context.frame.point(start, "start"), context.frame.point(goal, "goal")
    options = QueryOptions(as_distance(snap, "snap", infinite=True), as_switch(partial, "partial"))
    path = path_past(recent, context, here, there)
    if path is None:
        answers = routes_past(recent, context, np.array([here]), np.array([there]), options)
        path = answers.paths(context.provenance)[0]
    if path is not None:
        path.provenance = provenance_at(snapshot, context.provenance)
    return path


def _paths_past_recent(
    snapshot: Snapshot, recent: Recent, starts: Array, goals: Array, given: Mapping[str, Any]
) -> Paths:
    """As `_past_recent`, for `find_paths`."""

    def ask(context: QueryContext, chosen: QueryOptions, rows: Any) -> Answers:
        return routes_past(recent, context, some(starts, rows), some(goals, rows), chosen)

    if np.iterable(given.get("within")) or any(isinstance(v, Iterator) for v in given.values()):
        raise MustPatch
    parts = by_radius(recent.settled, given, row_count(starts, goals), ask)
    return joined_paths([(rows, provenance_at(snapshot, own), found) for rows, own, found in parts])


def _one_goal(context: QueryContext, goal: Any) -> Given:
    if is_shape(goal) or (hasattr(goal, "geom_type") and hasattr(goal, "iloc") and len(goal) == 1):
        shape = as_shape(context.frame, context.frame.align(goal, "goal"), "goal")
        shapes = None if isinstance(shape, shapely.Point) else np.array([shape])
        return Given(point_of(context.frame, shape)[None], shapes)
    return Given(np.array([context.frame.point(goal, "goal")]))


def _one_path(context: QueryContext, start: XY, goal: Given, options: QueryOptions) -> Path | None:
    answers = route_rows_to(context, np.array([start]), goal, options, batch=False)
    return answers.paths(context.provenance)[0]


def _limited(options: QueryOptions, max_distance: Any, call: str) -> QueryOptions:
    limit = as_distance(max_distance, "max_distance", infinite=True)
    if options.via is not None:
        raise NavMeshError(f"{call} does not take via; add up the costs of the legs")
    if options.partial and limit < inf:
        raise NavMeshError("max_distance does not go with partial")
    return options._replace(limit=limit)
