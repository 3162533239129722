"""Running the search kernels over many rows, sharing work where rows share an end."""

import numpy as np

from ..core.arguments import NO_LIMIT
from ..core.batch import run_rows
from ..jit.structs import Array
from ..mesh.mesh import Mesh
from ..mesh.query.places import Places
from ..mesh.query.settle import MARGIN
from ..results.answers import Answers
from ..scene.placing import Endpoints
from ..scene.query_context import QueryContext
from ..search.flood import FloodAnswers, FloodWorkspace, flood_paths, make_targets, run_flood
from ..search.query import Batch, route_rows
from .options import QueryOptions

LEAST_SHARED = 48  # one flood costs about as much as this many searches


def can_share(context: QueryContext, options: QueryOptions) -> bool:
    """Whether a flood or the index gives the same answers as a search for each row."""
    return context.is_plain and options.budget == NO_LIMIT


def can_flood(context: QueryContext, options: QueryOptions) -> bool:
    """Whether rows with a common end are best answered by one flood."""
    return can_share(context, options) and not context.agent_mesh.index


def search_rows(
    context: QueryContext, starts: Endpoints, goals: Endpoints, options: QueryOptions
) -> Answers:
    """The cheapest way between each row's places."""
    count = len(starts.given)
    if count < LEAST_SHARED or not can_flood(context, options):
        return _one_by_one(context, starts, goals, options)
    placed = np.flatnonzero(np.maximum(starts.states, goals.states) <= MARGIN)
    to_goals, rest = _shared_ends(goals, placed)
    groups = to_goals + _shared_ends(starts, rest)[0]
    if not groups:
        return _one_by_one(context, starts, goals, options)

    def flood_group(index: int, _end: int) -> tuple[int, tuple[Array, Answers]]:
        rows, inward = groups[index], index < len(to_goals)
        many, one = (starts, goals) if inward else (goals, starts)
        ends = many.take(rows).places, one.take(rows[:1]).places
        answers = to_nearest(context.mesh, *ends, options.lines, context.frame.dimensions)
        return index + 1, (rows, answers if inward else answers.reversed())

    flooded = run_rows(len(groups), flood_group, options.workers)
    if len(groups[0]) == count:
        return flooded[0][1]
    rest = np.delete(np.arange(count), np.concatenate(groups))
    others = rest, _one_by_one(context, starts.take(rest), goals.take(rest), options)
    return Answers.no_way(count).with_rows(*flooded, others)


def _shared_ends(ends: Endpoints, rows: Array) -> tuple[list[Array], Array]:
    """The large groups of rows that share their point, and the other rows."""
    points = ends.point_of[rows]
    sizes = np.bincount(points)
    shared = sizes[points] >= LEAST_SHARED
    members = rows[shared][np.argsort(points[shared], kind="stable")]
    return np.split(members, np.cumsum(sizes[sizes >= LEAST_SHARED]))[:-1], rows[~shared]


def to_nearest(mesh: Mesh, starts: Places, goals: Places, lines: bool, dimensions: int) -> Answers:
    """Each start's shortest walk to the nearest goal, by one flood from all the goals."""
    work, blank = FloodWorkspace.of_thread(), Answers.no_way(len(starts.counts))
    job = FloodAnswers(goals=goals, goal_owners=goals.owners, starts=starts)
    job.answers, job.needs_lines = blank.rows, lines
    run_flood(mesh, work, goals, range(len(goals.counts)), make_targets(mesh, starts))
    flood_paths(mesh, work, job)
    return Answers(job.answers, *work.lines(dimensions))


def _one_by_one(
    context: QueryContext, starts: Endpoints, goals: Endpoints, options: QueryOptions
) -> Answers:
    blank = Answers.no_way(len(starts.given))
    batch = Batch(starts=starts.located, goals=goals.located, answers=blank.rows)
    batch.start_of, batch.goal_of = starts.point_of, goals.point_of
    batch.needs_lines, batch.budget, batch.tracing = options.lines, options.budget, options.tracing
    engine = context.search if options.tracing else context.engine_within(options.budget)

    def run(first: int, end: int) -> tuple[int, tuple[Array, Array]]:
        work = engine.workspace.of_thread()
        reached = route_rows(context.travel_mode(), engine, work, batch, first, end)
        work.shrink()
        return reached, work.lines(context.frame.dimensions)

    slices = run_rows(len(blank.rows), run, options.workers) or [blank[1:]]
    if len(slices) == 1:
        return Answers(batch.answers, *slices[0])
    return Answers(batch.answers, *map(np.concatenate, zip(*slices, strict=True)))
