"""Running the search kernels over many rows, sharing work where rows share an end."""

from typing import NamedTuple

import numpy as np

from ..core.arguments import NO_LIMIT
from ..core.batch import run_rows
from ..core.geometry import rows as as_rows
from ..jit.structs import Array
from ..scene.query_context import QueryContext
from ..search.flood import flood_paths, make_targets, run_flood
from ..search.query import Batch, route_rows
from ..search.workspace import thread_workspace
from .answers import Answers

_LEAST_SHARED = 48  # one flood costs about as much as this many searches


class QueryOptions(NamedTuple):
    """The options that say how to run a query."""

    snap: float = 0.0
    partial: bool = False
    budget: int = NO_LIMIT
    workers: int = 1
    skip: bool = False  # ends off the mesh are no error
    lines: bool = True
    tracing: bool = False


def walk_rows(context: QueryContext, starts: Array, goals: Array, options: QueryOptions) -> Answers:
    """Answer each row, without moving any end."""
    floods = len(starts) >= _LEAST_SHARED and options.budget == NO_LIMIT and context.is_plain
    if not floods or context.agent_mesh.index:
        return _one_by_one(context, starts, goals, options)
    to_goals, rest = _shared_ends(goals, np.arange(len(goals)))
    from_starts, rest = _shared_ends(starts, rest)
    if len(rest) == len(starts):
        return _one_by_one(context, starts, goals, options)

    def flood_group(index: int, _end: int) -> tuple[int, tuple[Array, Answers]]:
        inward = index < len(to_goals)
        rows = (to_goals + from_starts)[index]
        crowd, shared = (starts, goals) if inward else (goals, starts)
        answers = to_nearest(context, crowd.take(rows, axis=0), shared[rows[:1]], options.lines)
        # A flood does not say which end is off the mesh.
        if len(failed := np.flatnonzero(answers.rows["goal"] < 0)):
            retried = _one_by_one(
                context, starts[rows[failed]], goals[rows[failed]], QueryOptions()
            )
            answers.rows[failed] = retried.rows
        return index + 1, (rows, answers if inward else answers.reversed())

    flooded = run_rows(len(to_goals) + len(from_starts), flood_group, options.workers)
    if len(flooded) == 1 and not len(rest):
        return flooded[0][1]
    others = rest, _one_by_one(context, starts[rest], goals[rest], options)
    return Answers.no_way(len(starts)).with_rows(*flooded, others)


def _shared_ends(points: Array, rows: Array) -> tuple[list[Array], Array]:
    """The large groups of rows that share their point, and the other rows."""
    keys = points.take(rows, axis=0).view(np.complex128)[:, 0]
    if len(rows) >= _LEAST_SHARED and (keys == keys[0]).all():
        return [rows], rows[:0]
    xs = np.sort(keys.real)
    if not (xs[_LEAST_SHARED - 1 :] == xs[: max(len(xs) - _LEAST_SHARED + 1, 0)]).any():
        return [], rows
    _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    crowded = sizes[group] >= _LEAST_SHARED
    members = rows[crowded][np.argsort(group[crowded], kind="stable")]
    return np.split(members, np.cumsum(sizes[sizes >= _LEAST_SHARED]))[:-1], rows[~crowded]


def to_nearest(context: QueryContext, starts: Array, goals: Array, lines: bool) -> Answers:
    """Each start's shortest walk to the nearest goal, by one flood from all the goals."""
    work, blank = thread_workspace(), Answers.no_way(len(starts))
    batch = Batch(answers=blank.rows, needs_lines=lines)
    sources, targets = context.places(goals), make_targets(context.mesh, context.places(starts))
    run_flood(context.mesh, work, sources, range(len(goals)), targets)
    flood_paths(context.mesh, work, sources, targets, batch)
    return Answers(batch.answers, as_rows(work.out.copy()), np.zeros(len(work.out), bool))


def _one_by_one(
    context: QueryContext, starts: Array, goals: Array, options: QueryOptions
) -> Answers:
    blank = Answers.no_way(len(starts))
    batch = Batch(starts=starts, goals=goals, answers=blank.rows, needs_lines=options.lines)
    batch.budget, batch.tracing = options.budget, options.tracing
    ways, engine = context.ways, context.search if options.tracing else context.engine

    def run(first: int, end: int) -> tuple[int, tuple[Array, Array]]:
        work = thread_workspace()
        reached = route_rows(ways, engine, work, batch, first, end)
        jumps = np.zeros(len(work.out), bool)
        jumps[work.link_legs.view()] = True
        return reached, (as_rows(work.out.copy()), jumps)

    slices = [blank[1:], *run_rows(len(starts), run, options.workers)]
    return Answers(batch.answers, *map(np.concatenate, zip(*slices, strict=True)))
