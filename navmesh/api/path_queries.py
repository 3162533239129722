"""The methods of NavMesh that find paths."""

from collections.abc import Mapping
from math import inf
from typing import Any, Unpack

import numpy as np

from ..core.arguments import NO_LIMIT, Names, Point, Points, as_budget, as_distance, as_switch
from ..core.errors import NavMeshError
from ..jit.structs import Array
from ..results.path import Path
from ..results.paths import Paths
from ..routing.endpoints import place_rows
from ..routing.matrix import cost_matrix, nearest_goals
from ..routing.options import BatchOptions, Options, QueryOptions, checked
from ..routing.routes import find_routes
from ..routing.trace import MeshTrace
from ..scene.query_context import QueryContext, context_for
from ..search.corridor import PortalWorkspace
from .holder import Holder


class PathQueries(Holder):
    def find_path(
        self,
        start: Point | Array,
        goal: Point | Array,
        method: str = "shortest",
        snap: float = 0,
        partial: bool = False,
        radius: float = 0,
        *,
        costs: Mapping[str, float] | None = None,
        avoid: Names = (),
        max_expansions: int | None = None,
    ) -> Path | None:
        """Find a path, or None when there is no way.

        Parameters
        ----------
        start, goal : point
            A pair of numbers or a shapely Point.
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
        context = context or context_for(snapshot, method, radius, costs, avoid)
        point = context.frame.point
        (x0, y0), (x1, y1) = point(start, "start"), point(goal, "goal")
        if type(snap) is not int or snap:
            snap = as_distance(snap, "snap", infinite=True)
        if partial is not False:
            partial = as_switch(partial, "partial")
        # Most calls need one kernel and no more. The others go the way of a batch.
        if max_expansions is None and (route := context.route):
            engine = context.engine
            work = engine.workspace.of_thread()
            length, cost = route(engine, context.locator, work, x0, y0, x1, y1)
            if length < inf:
                return Path(context.provenance, work.out.copy_rows(), length, cost)
            if length == inf and not partial:
                return None
        options = QueryOptions(snap, partial, as_budget(max_expansions))
        return _one_path(context, np.array([[x0, y0], [x1, y1]]), options)

    def find_paths(
        self,
        starts: Point | Points,
        goals: Point | Points,
        workers: int = 1,
        outside: str = "raise",
        **options: Unpack[Options],
    ) -> Paths:
        """Find a path for each row; one point stands for all rows.

        Takes the options of `find_path`, and two more. `workers` is a number of threads, or -1
        for one on each core. `outside="skip"` gives None and `nan` for a row with an end off the
        mesh, where the default raises an error that names the row.

        >>> mesh = NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)])
        >>> mesh.find_paths([(1, 1), (9, 1)], (9, 5)).lengths.round(2).tolist()
        [8.99, 4.0]
        """
        context, chosen = checked(
            self._snapshot, {"workers": workers, "outside": outside, **options}
        )
        points = _points(context, chosen, starts=starts, goals=goals)
        answers = find_routes(context, *place_rows(context, *points, chosen), chosen)
        return answers.paths(context.provenance).label_like(starts, goals)

    def distances(
        self, starts: Point | Points, goals: Point | Points, **options: Unpack[BatchOptions]
    ) -> Array:
        """The cost of each row's path, or `inf`. Takes the options of `find_paths`."""
        context, chosen = checked(self._snapshot, options)
        ends = place_rows(context, *_points(context, chosen, starts=starts, goals=goals), chosen)
        return find_routes(context, *ends, chosen._replace(lines=False)).rows["cost"].copy()

    def distance_matrix(
        self, sources: Point | Points, targets: Point | Points, **options: Unpack[BatchOptions]
    ) -> Array:
        """The cost from each source (row) to each target (column); options as `find_paths`."""
        context, chosen = checked(self._snapshot, options)
        points = _points(context, chosen, sources=sources, targets=targets)
        return cost_matrix(context, *points, chosen)

    def find_nearest(
        self, starts: Point | Points, goals: Point | Points, **options: Unpack[BatchOptions]
    ) -> Paths:
        """Each start's path to its nearest goal, which `goal_index` names (-1: none).

        Takes the options of `find_paths`, except `partial` and `max_expansions`. A goal under an
        added obstacle or an avoided area is out of reach.
        """
        context, chosen = checked(self._snapshot, options)
        if chosen.partial or chosen.budget < NO_LIMIT:
            name = "partial" if chosen.partial else "max_expansions"
            raise NavMeshError(
                f"find_nearest does not take {name}: it must reach a goal to rank it"
            )
        points = _points(context, chosen, starts=starts, goals=goals)
        answers = nearest_goals(context, *points, chosen)
        paths = answers.paths(context.provenance).label_like(starts)
        paths.goal_index = answers.rows["goal"].astype(np.int64)
        return paths

    def trace(
        self, start: Point | Array, goal: Point | Array, **options: Unpack[Options]
    ) -> MeshTrace:
        """As `find_path`, with a record of the search that can be plotted."""
        context, chosen = checked(self._snapshot, options)
        ends = np.array([context.frame.point(start, "start"), context.frame.point(goal, "goal")])
        work = context.search.workspace.of_thread()
        work.visited.clear()
        if isinstance(work, PortalWorkspace):
            work.rough.clear()
        return MeshTrace(
            context, ends, _one_path(context, ends, chosen._replace(tracing=True)), work
        )


def _one_path(context: QueryContext, ends: Array, options: QueryOptions) -> Path | None:
    placed = place_rows(context, ends[:1], ends[1:], options, batch=False)
    return find_routes(context, *placed, options).paths(context.provenance)[0]


def _points(context: QueryContext, options: QueryOptions, **named: Any) -> tuple[Array, Array]:
    """Two arguments that are points. A null geometry is skipped like an end off the mesh."""
    first, second = (context.frame.points(v, name, gaps=options.skip) for name, v in named.items())
    return first, second
