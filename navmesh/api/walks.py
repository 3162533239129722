"""Running the search kernels over many rows, sharing work where rows share an end."""

from typing import NamedTuple

import numpy as np

from ..core.arguments import NO_LIMIT
from ..core.batch import run_rows
from ..core.geometry import rows as as_rows
from ..core.structs import Array
from ..search.flood import flood_paths, make_targets, run_flood
from ..search.route import Batch, route_rows
from ..search.work import thread_work
from .answers import Answers
from .traveller import Traveller

_CROWD = 48  # one flood costs about as much as this many searches


class Job(NamedTuple):
    """The options that say how to run a query."""

    snap: float = 0.0
    partial: bool = False
    budget: int = NO_LIMIT
    workers: int = 1
    skip: bool = False  # ends off the mesh are no error
    lines: bool = True
    tracing: bool = False


def walk_rows(traveller: Traveller, starts: Array, goals: Array, job: Job) -> Answers:
    """Answer each row, without moving any end."""
    floods = len(starts) >= _CROWD and job.budget == NO_LIMIT and traveller.is_plain
    if not floods or traveller.view.index:
        return _one_by_one(traveller, starts, goals, job)
    to_goals, rest = _crowds(goals, np.arange(len(goals)))
    from_starts, rest = _crowds(starts, rest)
    if len(rest) == len(starts):
        return _one_by_one(traveller, starts, goals, job)

    def flood_crowd(index: int, _end: int) -> tuple[int, tuple[Array, Answers]]:
        inward = index < len(to_goals)
        rows = (to_goals + from_starts)[index]
        crowd, shared = (starts, goals) if inward else (goals, starts)
        answers = to_nearest(traveller, crowd.take(rows, axis=0), shared[rows[:1]], job.lines)
        # A flood does not say which end is off the mesh.
        if len(failed := np.flatnonzero(answers.rows["goal"] < 0)):
            retried = _one_by_one(traveller, starts[rows[failed]], goals[rows[failed]], Job())
            answers.rows[failed] = retried.rows
        return index + 1, (rows, answers if inward else answers.reversed())

    flooded = run_rows(len(to_goals) + len(from_starts), flood_crowd, job.workers)
    if len(flooded) == 1 and not len(rest):
        return flooded[0][1]
    others = rest, _one_by_one(traveller, starts[rest], goals[rest], job)
    return Answers.no_way(len(starts)).with_rows(*flooded, others)


def _crowds(points: Array, rows: Array) -> tuple[list[Array], Array]:
    """The large groups of rows that share their point, and the other rows."""
    keys = points.take(rows, axis=0).view(np.complex128)[:, 0]
    if len(rows) >= _CROWD and (keys == keys[0]).all():
        return [rows], rows[:0]
    xs = np.sort(keys.real)
    if not (xs[_CROWD - 1 :] == xs[: max(len(xs) - _CROWD + 1, 0)]).any():
        return [], rows
    _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    crowded = sizes[group] >= _CROWD
    members = rows[crowded][np.argsort(group[crowded], kind="stable")]
    return np.split(members, np.cumsum(sizes[sizes >= _CROWD]))[:-1], rows[~crowded]


def to_nearest(traveller: Traveller, starts: Array, goals: Array, lines: bool) -> Answers:
    """Each start's shortest walk to the nearest goal, by one flood from all the goals."""
    work, blank = thread_work(), Answers.no_way(len(starts))
    batch = Batch(answers=blank.rows, needs_lines=lines)
    sources, targets = traveller.spots(goals), make_targets(traveller.mesh, traveller.spots(starts))
    run_flood(traveller.mesh, work, sources, range(len(goals)), targets)
    flood_paths(traveller.mesh, work, sources, targets, batch)
    return Answers(batch.answers, as_rows(work.out.copy()), np.zeros(len(work.out), bool))


def _one_by_one(traveller: Traveller, starts: Array, goals: Array, job: Job) -> Answers:
    blank = Answers.no_way(len(starts))
    batch = Batch(starts=starts, goals=goals, answers=blank.rows, needs_lines=job.lines)
    batch.budget, batch.tracing = job.budget, job.tracing
    ways, engine = traveller.ways, traveller.search if job.tracing else traveller.engine

    def run(first: int, end: int) -> tuple[int, tuple[Array, Array]]:
        work = thread_work()
        reached = route_rows(ways, engine, work, batch, first, end)
        jumps = np.zeros(len(work.out), bool)
        jumps[work.link_legs.view()] = True
        return reached, (as_rows(work.out.copy()), jumps)

    slices = [blank[1:], *run_rows(len(starts), run, job.workers)]
    return Answers(batch.answers, *map(np.concatenate, zip(*slices, strict=True)))
