"""The methods of NavMesh that find paths."""

from collections.abc import Iterable, Mapping
from math import inf
from typing import Any

import numpy as np

from ..core.arguments import as_budget, as_choice, as_distance, as_workers, paired
from ..core.errors import NavMeshError
from ..jit.structs import Array
from ..results.path import Path
from ..results.paths import Paths
from ..routing.batch import QueryOptions
from ..routing.endpoints import plan
from ..routing.matrix import cost_matrix, nearest_goals
from ..routing.trace import MeshTrace
from ..scene.query_context import QueryContext, context_for
from ..search.workspace import thread_workspace
from .holder import Holder


class PathQueries(Holder):
    def find_path(
        self,
        start: Any,
        goal: Any,
        method: str = "shortest",
        snap: float = 0,
        partial: bool = False,
        radius: float = 0,
        *,
        costs: Mapping[str, float] | None = None,
        avoid: str | Iterable[str] = (),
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
            plain = costs is None and avoid == ()
            context = plain and snapshot.contexts.get((method, radius))
        except (TypeError, ValueError):
            context = None
        context = context or context_for(snapshot, method, radius, costs, avoid)
        point = context.frame.point
        (x0, y0), (x1, y1) = point(start, "start"), point(goal, "goal")
        if type(snap) is not int or snap:
            snap = as_distance(snap, "snap", infinite=True)
        # Most calls need one kernel and no more. The others go the way of a batch.
        if max_expansions is None and context.route:
            work = thread_workspace()
            length, cost = context.route(context.engine, work, x0, y0, x1, y1)
            if length < inf:
                return Path(context.provenance, work.out.copy_rows(), length, cost)
            if length == inf and not partial:
                return None
        job = QueryOptions(snap, bool(partial), as_budget(max_expansions))
        answers = plan(context, np.array([[x0, y0]]), np.array([[x1, y1]]), job, batch=False)
        return answers.paths(context.provenance)[0]

    def find_paths(
        self, starts: Any, goals: Any, workers: int = 1, outside: str = "raise", **options: Any
    ) -> Paths:
        """Find a path for each row; one point stands for all rows.

        Takes the options of `find_path`, and two more. `workers` is a number of threads, or -1
        for one on each core. `outside="skip"` gives None and `nan` for a row with an end off the
        mesh, where the default raises an error that names the row.

        >>> mesh = NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)])
        >>> mesh.find_paths([(1, 1), (9, 1)], (9, 5)).lengths.round(2).tolist()
        [8.99, 4.0]
        """
        context, job = self._options(workers=workers, outside=outside, **options)
        answers = plan(context, *paired(*_ends(context, job, starts=starts, goals=goals)), job)
        return answers.paths(context.provenance).label_like(starts, goals)

    def distances(self, starts: Any, goals: Any, **options: Any) -> Array:
        """The cost of each row's path, or `inf`. Takes the options of `find_paths`."""
        context, job = self._options(**options)
        answers = plan(
            context,
            *paired(*_ends(context, job, starts=starts, goals=goals)),
            job._replace(lines=False),
        )
        return answers.rows["cost"].copy()

    def distance_matrix(self, sources: Any, targets: Any, **options: Any) -> Array:
        """The cost from each source (row) to each target (column); options as `find_paths`."""
        context, job = self._options(**options)
        return cost_matrix(context, *_ends(context, job, sources=sources, targets=targets), job)

    def find_nearest(self, starts: Any, goals: Any, **options: Any) -> Paths:
        """Each start's path to its nearest goal, which `goal_index` names (-1: none).

        Takes the options of `find_paths`, except `partial` and `max_expansions`.
        """
        for name in ("partial", "max_expansions"):
            if options.get(name):
                raise NavMeshError(
                    f"find_nearest does not take {name}: it must reach a goal to rank it"
                )
        context, job = self._options(**options)
        answers = nearest_goals(context, *_ends(context, job, starts=starts, goals=goals), job)
        paths = answers.paths(context.provenance).label_like(starts)
        paths.goal_index = answers.rows["goal"].astype(np.int64)
        return paths

    def trace(self, start: Any, goal: Any, **options: Any) -> MeshTrace:
        """As `find_path`, with a record of the search that can be plotted."""
        context, job = self._options(**options)
        ends = np.array([context.frame.point(start, "start"), context.frame.point(goal, "goal")])
        work = thread_workspace()
        work.visited.clear()
        work.rough.clear()
        answers = plan(context, ends[:1], ends[1:], job._replace(tracing=True), batch=False)
        return MeshTrace(context, ends, answers.paths(context.provenance)[0], work)

    def _options(
        self,
        *,
        method: str = "shortest",
        snap: float = 0,
        partial: bool = False,
        radius: float = 0,
        costs: Mapping[str, float] | None = None,
        avoid: str | Iterable[str] = (),
        max_expansions: int | None = None,
        workers: int = 1,
        outside: str = "raise",
        **unknown: Any,
    ) -> tuple[QueryContext, QueryOptions]:
        for name in unknown:
            known = ", ".join(PathQueries._options.__kwdefaults__ or ())
            raise TypeError(f"there is no option {name!r}; the options are {known}")
        snap = as_distance(snap, "snap", infinite=True)
        skip = as_choice(outside, "outside", ("raise", "skip")) == "skip"
        job = QueryOptions(
            snap, bool(partial), as_budget(max_expansions), as_workers(workers), skip
        )
        return context_for(self._snapshot, method, radius, costs, avoid), job


def _ends(context: QueryContext, job: QueryOptions, **named: Any) -> tuple[Array, Array]:
    """Two arguments that are points. A null geometry is skipped like an end off the mesh."""
    first, second = (context.frame.points(v, name, gaps=job.skip) for name, v in named.items())
    return first, second
