"""Every source to every target, and each start to its nearest goal."""

import numpy as np

from ..core.arguments import NO_LIMIT
from ..core.batch import run_rows
from ..core.errors import NavMeshError
from ..index.matrix import hub_rows, hub_table
from ..jit.structs import Array
from ..mesh.query.settle import LOST
from ..scene.query_context import QueryContext
from ..search.flood import make_targets, run_flood
from ..search.query import START_OFF
from ..search.workspace import thread_workspace
from .answers import Answers
from .batch import QueryOptions, to_nearest
from .endpoints import Ends, plan, with_margins

MAX_PAIRS = 1_000_000_000
_BLOCK = 1_000_000  # pairs planned at a time
_LEAST_SHARED = 16  # with fewer points on both sides, a search for each pair is quicker


def cost_matrix(
    context: QueryContext, sources: Array, targets: Array, options: QueryOptions
) -> Array:
    """The cost from each source (row) to each target (column)."""
    if len(sources) * len(targets) > MAX_PAIRS:
        size = f"{len(sources):,} sources by {len(targets):,} targets"
        raise NavMeshError(f"{size} is past the limit of {MAX_PAIRS:,} pairs")
    starts, goals = Ends.of(context, sources, options.snap), Ends.of(context, targets, options.snap)
    if not options.skip:
        starts.refuse_lost(context, "source")
        if not options.partial:
            goals.refuse_lost(context, "target")
    if _can_share(context, options) and max(len(sources), len(targets)) >= _LEAST_SHARED:
        costs = _shared_costs(context, starts.moved, goals.moved, options.workers)
        for ends, side in ((starts, costs), (goals, costs.T)):
            extra = ends.margins(context)[1]
            side[extra > 0] += extra[extra > 0, None]
            side[ends.states == LOST] = np.nan
        # Left to do: goals to approach, and an end off the mesh that is its own goal.
        again = ~np.isfinite(costs) if options.partial else np.zeros(costs.shape, bool)
        for row in np.flatnonzero((starts.states > 0) & (starts.states != LOST)):
            again[row] |= (targets == sources[row]).all(axis=1)
    else:
        costs = np.empty((len(sources), len(targets)))
        again = np.ones(costs.shape, bool)
    options, step = options._replace(skip=True, lines=False), max(1, _BLOCK // max(len(targets), 1))
    for first in range(0, len(sources) if again.any() else 0, step):
        rows, columns = np.nonzero(again[first : first + step])
        answers = plan(context, sources[first + rows], targets[columns], options)
        costs[first + rows, columns] = answers.rows["cost"]
    return costs


def _can_share(context: QueryContext, options: QueryOptions) -> bool:
    return context.is_plain and options.budget == NO_LIMIT


def _shared_costs(context: QueryContext, sources: Array, targets: Array, workers: int) -> Array:
    if len(sources) > len(targets):  # the work is per source, and walks are the same both ways
        return np.ascontiguousarray(_shared_costs(context, targets, sources, workers).T)
    mesh, index = context.mesh, context.agent_mesh.index
    starts, goals = context.places(sources), make_targets(mesh, context.places(targets))
    costs = np.empty((len(sources), len(targets)))
    hubs = index and hub_table(index, starts, goals, costs)

    def run(first: int, end: int) -> tuple[int, None]:
        if hubs:
            return hub_rows(hubs, thread_workspace(), first, end), None
        work = thread_workspace()
        run_flood(mesh, work, starts, range(first, first + 1), goals)
        costs[first] = work.targets.view()["cost"]
        return first + 1, None

    run_rows(len(sources), run, workers)
    return costs


def nearest_goals(
    context: QueryContext, starts: Array, goals: Array, options: QueryOptions
) -> Answers:
    """Each start's way to the goal that costs least."""
    here, there = Ends.of(context, starts, options.snap), Ends.of(context, goals, options.snap)
    if not options.skip:
        here.refuse_lost(context, "start")
        there.refuse_lost(context, "goal")
    answers = Answers.no_way(len(starts))
    if len(goals) and _can_share(context, options):
        answers = to_nearest(context, here.moved, there.moved, lines=True)
        answers = with_margins(context, answers, here, there.take(answers.rows["goal"]))
    elif len(goals):
        costs = cost_matrix(context, starts, goals, options._replace(skip=True))
        costs[np.isnan(costs)] = np.inf
        rows = np.flatnonzero(costs.min(axis=1) < np.inf)
        chosen = costs[rows].argmin(axis=1)
        found = plan(context, starts[rows], goals[chosen], options)
        found.rows["goal"] = chosen
        answers = answers.with_rows((rows, found))
    answers.rows[here.states == LOST] = np.nan, np.nan, 0, -1, START_OFF
    return answers
