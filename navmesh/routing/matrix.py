"""Every source to every target, and each start to its nearest goal."""

from math import inf

import numpy as np

from ..core.arguments import NO_LIMIT
from ..core.batch import START_OFF, check_pairs, run_rows
from ..core.errors import NavMeshError
from ..index.matrix import hub_rows, hub_table
from ..jit.structs import Array
from ..mesh.query.places import Places
from ..mesh.query.settle import LOST, WEDGED
from ..results.answers import Answers
from ..scene.off_mesh import refuse_lost
from ..scene.placing import Endpoints
from ..scene.query_context import QueryContext
from ..scene.sites import Given, Sites, place_sites
from ..search.arc_search import GraphWorkspace
from ..search.flood import FloodWorkspace, make_targets, run_flood
from ..search.graph_matrix import graph_rows, graph_table
from ..search.table_targets import fitted
from .batch import can_share, to_nearest
from .endpoints import REMEDIES, margins, with_margins
from .goals import to_sites
from .options import QueryOptions
from .routes import find_routes

_BLOCK = 1_000_000  # pairs planned at a time
_MOST_CORNERS = 200_000  # the arcs of more might not be kept
_LEAST_SHARED = 16  # with fewer points on both sides, a search for each pair is quicker
_ROWS_FOR_ARCS = 32  # finding all the arcs costs about as much as this many floods


def cost_matrix(
    context: QueryContext, sources: Given, targets: Given, options: QueryOptions
) -> Array:
    """The cost from each source (row) to each target (column)."""
    check_pairs(len(sources.points), len(targets.points))
    here = place_sites(context.placer, sources, options.snap)
    there = _place_goals(context, targets, options)
    starts, goals = here.ends, there.ends
    if not options.skip:
        refuse_lost(context.placer, REMEDIES, source=starts)
        if not options.partial:
            refuse_lost(context.placer, REMEDIES, target=goals)
    if len(here.shape_rows) and len(there.shape_rows):
        raise NavMeshError(
            "sources that are shapes do not go with targets that are shapes, or with within"
        )
    if len(here.shape_rows) or len(there.shape_rows):
        if options.partial:
            raise NavMeshError("a matrix does not take partial with shapes, or with within")
        inward = not len(here.shape_rows)
    elif options.limit < inf or (context.links and _is_exact(context, options)):
        inward = len(goals.given) < len(starts.given)
    else:
        return _costs_between(context, starts, goals, options)
    if inward:
        return np.ascontiguousarray(_flooded_costs(context, there, starts, options, True).T)
    return _flooded_costs(context, here, goals, options, False)


def _place_goals(context: QueryContext, goals: Given, options: QueryOptions) -> Sites:
    count = len(goals.points)
    if np.ndim(options.within) and len(options.within) != count:
        raise NavMeshError(f"within must be one value or {count}, not {len(options.within)}")
    return place_sites(context.placer, goals, options.snap, options.within)


def place_sources(context: QueryContext, given: Given, options: QueryOptions, name: str) -> Sites:
    """Sites of which the nearest counts. One that is covered for now is only out of reach."""
    sites = _place_goals(context, given, options)
    if not options.skip:
        states = np.where(context.placer.are_covered(sites.ends), WEDGED, sites.ends.states)
        refuse_lost(
            context.placer,
            ("snap", "outside"),
            batch=True,
            **{name: sites.ends._replace(states=states)},
        )
    return sites


def _is_exact(context: QueryContext, options: QueryOptions) -> bool:
    """Whether a flood gives just what the searches would, and is worth it."""
    searched = context.search is context.agent_mesh.exact and not context.agent_mesh.index
    return searched and options.budget == NO_LIMIT and not options.partial


def _flooded_costs(
    context: QueryContext, sites: Sites, points: Endpoints, options: QueryOptions, inward: bool
) -> Array:
    """A row of costs for each site, by a flood from it."""
    costs = np.empty((len(sites.shapes), len(points.given)))
    alone = options._replace(lines=False, workers=1)

    def run(row: int, _end: int) -> tuple[int, None]:
        site = sites.take(np.array([row]))
        costs[row] = to_sites(context, points, site, alone, inward=inward).rows["cost"]
        # An end that is beside the mesh is no distance from itself.
        same = (points.given == site.ends.given).all(axis=1) & (points.states != LOST)
        costs[row, same & (site.shapes[0] is None)] = 0
        return row + 1, None

    run_rows(len(costs), run, options.workers)
    costs[sites.ends.states == LOST] = np.nan
    return costs


def _costs_between(
    context: QueryContext, starts: Endpoints, goals: Endpoints, options: QueryOptions
) -> Array:
    sources, targets = starts.given, goals.given
    if can_share(context, options) and max(len(sources), len(targets)) >= _LEAST_SHARED:
        costs = _shared_costs(context, starts.located, goals.located, options.workers)
        for ends, side in ((starts, costs), (goals, costs.T)):
            extra = margins(context, ends)[1]
            side[extra > 0] += extra[extra > 0, None]
            side[ends.states == LOST] = np.nan
        # Left to do: goals to approach, and an end off the mesh that is its own goal.
        again = ~np.isfinite(costs) if options.partial else np.zeros(costs.shape, bool)
        for row in np.flatnonzero((starts.states > 0) & (starts.states != LOST)):
            again[row] |= (targets == sources[row]).all(axis=1)
    else:
        costs = np.empty((len(sources), len(targets)))
        again = np.ones(costs.shape, bool)
    options, step = options._replace(lines=False), max(1, _BLOCK // max(len(targets), 1))
    for first in range(0, len(sources) if again.any() else 0, step):
        rows, columns = np.nonzero(again[first : first + step])
        answers = find_routes(context, starts.take(first + rows), goals.take(columns), options)
        costs[first + rows, columns] = answers.rows["cost"]
    return costs


def _suits_arcs(context: QueryContext, rows: int) -> bool:
    """Whether finding all the arcs once is quicker than a flood for each of some rows."""
    mesh, is_prepared = context.mesh, context.agent_mesh.index is not None
    if mesh.globe:
        return is_prepared or rows >= _ROWS_FOR_ARCS
    has_room = len(mesh.corners) <= _MOST_CORNERS and not context.snapshot.base_map.favours_cones
    return has_room and rows >= _ROWS_FOR_ARCS


def _shared_costs(context: QueryContext, starts: Places, targets: Places, workers: int) -> Array:
    costs = np.empty((len(starts.counts), len(targets.counts)))
    if costs.shape[0] > costs.shape[1]:  # the work is per source, and walks are the same both ways
        return np.ascontiguousarray(_shared_costs(context, targets, starts, workers).T)
    mesh, index, goals = context.mesh, context.agent_mesh.index, make_targets(context.mesh, targets)
    hubs = index and hub_table(index, starts, goals, costs)
    by_arcs = not hubs and _suits_arcs(context, len(costs))
    arcs = by_arcs and fitted(graph_table(context.agent_mesh.corner_graph, starts, goals, costs))

    def run(first: int, end: int) -> tuple[int, None]:
        work = FloodWorkspace.of_thread()
        if hubs:
            return hub_rows(hubs, work, first, end), None
        if arcs:
            return graph_rows(arcs, GraphWorkspace.of_thread(), work, first, end), None
        run_flood(mesh, work, starts, range(first, first + 1), goals)
        costs[first] = work.targets.view()["cost"]
        return first + 1, None

    run_rows(len(costs), run, workers)
    return costs


def nearest_goals(
    context: QueryContext, starts: Array, given: Given, options: QueryOptions
) -> Answers:
    """Each start's way to the goal that costs least."""
    here = context.placer.place(starts, options.snap)
    if not options.skip:
        refuse_lost(context.placer, ("snap", "outside"), start=here)
    sites = place_sources(context, given, options, "goal")
    goals, there = given.points, sites.ends
    answers = Answers.no_way(len(starts))
    if (
        len(sites.shape_rows)
        or options.limit < inf
        or (context.links and _is_exact(context, options))
    ):
        answers = to_sites(context, here, sites, options)
    elif len(goals) and can_share(context, options):
        answers = to_nearest(context.mesh, here.located, there.located, True, starts.shape[1])
        answers = with_margins(context, answers, here, there.take(answers.rows["goal"]))
    elif len(goals):
        check_pairs(len(starts), len(goals))
        costs = _costs_between(context, here, there, options)
        costs[np.isnan(costs)] = np.inf
        rows = np.flatnonzero(costs.min(axis=1) < np.inf)
        chosen = costs[rows].argmin(axis=1)
        found = find_routes(context, here.take(rows), there.take(chosen), options)
        found.rows["goal"] = chosen
        answers = answers.with_rows((rows, found))
    answers.rows[here.states == LOST] = np.nan, np.nan, 0, -1, START_OFF
    return answers
