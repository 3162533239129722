"""Every source to every target, and each start to its nearest goal."""

import numpy as np

from ..core.arguments import NO_LIMIT
from ..core.batch import run_rows
from ..core.errors import NavMeshError
from ..core.structs import Array
from ..index.matrix import hub_rows, hub_table
from ..mesh.settle import LOST
from ..search.flood import make_targets, run_flood
from ..search.route import START_OFF
from ..search.work import thread_work
from .answers import Answers
from .plans import Ends, plan, with_margins
from .traveller import Traveller
from .walks import Job, to_nearest

MAX_PAIRS = 1_000_000_000
_BLOCK = 1_000_000  # pairs planned at a time
_LEAST_SHARED = 16  # with fewer points on both sides, a search for each pair is quicker


def cost_matrix(traveller: Traveller, sources: Array, targets: Array, job: Job) -> Array:
    """The cost from each source (row) to each target (column)."""
    if len(sources) * len(targets) > MAX_PAIRS:
        size = f"{len(sources):,} sources by {len(targets):,} targets"
        raise NavMeshError(f"{size} is past the limit of {MAX_PAIRS:,} pairs")
    starts, goals = Ends.of(traveller, sources, job.snap), Ends.of(traveller, targets, job.snap)
    if not job.skip:
        starts.refuse_lost(traveller, "source")
        if not job.partial:
            goals.refuse_lost(traveller, "target")
    if _can_share(traveller, job) and max(len(sources), len(targets)) >= _LEAST_SHARED:
        costs = _shared_costs(traveller, starts.moved, goals.moved, job.workers)
        for ends, side in ((starts, costs), (goals, costs.T)):
            extra = ends.margins(traveller)[1]
            side[extra > 0] += extra[extra > 0, None]
            side[ends.states == LOST] = np.nan
        # Left to do: goals to approach, and an end off the mesh that is its own goal.
        again = ~np.isfinite(costs) if job.partial else np.zeros(costs.shape, bool)
        for row in np.flatnonzero((starts.states > 0) & (starts.states != LOST)):
            again[row] |= (targets == sources[row]).all(axis=1)
    else:
        costs = np.empty((len(sources), len(targets)))
        again = np.ones(costs.shape, bool)
    job, step = job._replace(skip=True, lines=False), max(1, _BLOCK // max(len(targets), 1))
    for first in range(0, len(sources) if again.any() else 0, step):
        rows, columns = np.nonzero(again[first : first + step])
        answers = plan(traveller, sources[first + rows], targets[columns], job)
        costs[first + rows, columns] = answers.rows["cost"]
    return costs


def _can_share(traveller: Traveller, job: Job) -> bool:
    return traveller.is_plain and job.budget == NO_LIMIT


def _shared_costs(traveller: Traveller, sources: Array, targets: Array, workers: int) -> Array:
    if len(sources) > len(targets):  # the work is per source, and walks are the same both ways
        return np.ascontiguousarray(_shared_costs(traveller, targets, sources, workers).T)
    mesh, index = traveller.mesh, traveller.view.index
    starts, goals = traveller.spots(sources), make_targets(mesh, traveller.spots(targets))
    costs = np.empty((len(sources), len(targets)))
    hubs = index and hub_table(index, starts, goals, costs)

    def run(first: int, end: int) -> tuple[int, None]:
        if hubs:
            return hub_rows(hubs, thread_work(), first, end), None
        work = thread_work()
        run_flood(mesh, work, starts, range(first, first + 1), goals)
        costs[first] = work.targets.view()["cost"]
        return first + 1, None

    run_rows(len(sources), run, workers)
    return costs


def nearest_goals(traveller: Traveller, starts: Array, goals: Array, job: Job) -> Answers:
    """Each start's way to the goal that costs least."""
    here, there = Ends.of(traveller, starts, job.snap), Ends.of(traveller, goals, job.snap)
    if not job.skip:
        here.refuse_lost(traveller, "start")
        there.refuse_lost(traveller, "goal")
    answers = Answers.no_way(len(starts))
    if len(goals) and _can_share(traveller, job):
        answers = to_nearest(traveller, here.moved, there.moved, lines=True)
        answers = with_margins(traveller, answers, here, there.take(answers.rows["goal"]))
    elif len(goals):
        costs = cost_matrix(traveller, starts, goals, job._replace(skip=True))
        costs[np.isnan(costs)] = np.inf
        rows = np.flatnonzero(costs.min(axis=1) < np.inf)
        chosen = costs[rows].argmin(axis=1)
        found = plan(traveller, starts[rows], goals[chosen], job)
        found.rows["goal"] = chosen
        answers = answers.with_rows((rows, found))
    answers.rows[here.states == LOST] = np.nan, np.nan, 0, -1, START_OFF
    return answers
