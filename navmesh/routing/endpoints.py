"""Placing the two ends of each row, and the short steps between them and the mesh."""

import numpy as np

from ..core.arguments import row_count
from ..core.batch import FOUND, PART_WAY
from ..jit.structs import Array
from ..mesh.linework import first_copies
from ..mesh.query.settle import MARGIN
from ..results.answers import Answers
from ..scene.off_mesh import refuse_lost
from ..scene.placing import Endpoints
from ..scene.query_context import QueryContext
from .batch import LEAST_SHARED, can_flood
from .options import QueryOptions

REMEDIES = "snap", "partial", "outside"  # the options of a search that help an end off the mesh


def place_rows(
    context: QueryContext, starts: Array, goals: Array, options: QueryOptions, *, batch: bool = True
) -> tuple[Endpoints, Endpoints]:
    """The ends of each row, where one point stands for all. Refuses those that are off the mesh."""
    count = row_count(starts, goals)
    here, there = (_placed(context, points, count, options) for points in (starts, goals))
    if not options.skip:
        ends = {"start": here} if options.partial else {"start": here, "goal": there}
        refuse_lost(context.placer, REMEDIES, batch=batch, **ends)
    return here, there


def _placed(context: QueryContext, points: Array, count: int, options: QueryOptions) -> Endpoints:
    """A point that many rows have is placed once, which also lets them share a flood."""
    rows = np.zeros(count, np.int64) if len(points) != count else None
    if rows is None and count >= LEAST_SHARED and can_flood(context, options):
        xs = np.sort(points[:, 0])
        if (xs[LEAST_SHARED - 1 :] == xs[: count - LEAST_SHARED + 1]).any():
            firsts, rows = np.unique(first_copies(points), return_inverse=True)
            points = points[firsts]
    ends = context.placer.place(points, options.snap, options.workers)
    return ends if rows is None else ends.take(rows)


def margins(context: QueryContext, ends: Endpoints) -> tuple[Array, Array]:
    """The length and the cost of the step between each end in the margin and the mesh."""
    steps = context.frame.distances(ends.given[:, :2], ends.moved[:, :2])
    lengths = np.where(ends.states == MARGIN, steps, 0.0)
    if not len(context.prices) or not lengths.any():
        return lengths, lengths
    return lengths, lengths * context.prices[ends.places.polygons]


def with_margins(
    context: QueryContext, answers: Answers, starts: Endpoints, goals: Endpoints
) -> Answers:
    """Add the steps between the mesh and those ends that lie in its margin."""
    for ends, worst, last in ((starts, PART_WAY, False), (goals, FOUND, True)):
        rows = np.flatnonzero((ends.states == MARGIN) & (answers.rows["status"] <= worst))
        if len(rows):
            lengths, costs = margins(context, ends.take(rows))
            answers.rows["length"][rows] += lengths
            answers.rows["cost"][rows] += costs
            answers = answers.with_points(rows, ends.given[rows], last=last)
    return answers
