"""Whole queries: the search, and what ends off the mesh and goals out of reach add to it."""

import numpy as np

from ..core.batch import FOUND, GOAL_OFF, NO_WAY, PART_WAY, START_OFF
from ..jit.structs import Array
from ..mesh.query.settle import LOST, MARGIN, WEDGED
from ..results.answers import Answers
from ..scene.placing import Endpoints
from ..scene.query_context import QueryContext
from .batch import search_rows
from .connectivity import nearest_reachable
from .endpoints import with_margins
from .options import QueryOptions


def find_routes(
    context: QueryContext, starts: Endpoints, goals: Endpoints, options: QueryOptions
) -> Answers:
    """Answer each row with every option applied. A row with an end that is lost is skipped."""
    answers = search_rows(context, starts, goals, options)
    if not (options.partial or starts.states.any() or goals.states.any()):
        return answers
    # An end that is wedged is no error, but leads nowhere.
    accepted = (starts.states != LOST) & ((goals.states != LOST) | options.partial)
    accepted &= ~np.isnan(goals.given[:, 0])
    answers.rows[accepted & (answers.rows["status"] >= START_OFF)] = Answers.no_way(1).rows
    answers.rows["status"][~accepted & (starts.states != LOST)] = GOAL_OFF
    failed = (answers.rows["status"] == NO_WAY) & (starts.states <= MARGIN)
    if options.partial and len(rows := np.flatnonzero(failed)):
        nearest = nearest_reachable(context, starts.take(rows), goals.given[rows])
        short = search_rows(context, starts.take(rows), nearest, options)
        short.rows["status"][short.rows["status"] == FOUND] = PART_WAY
        answers = answers.with_rows((rows, short))
    answers = with_margins(context, answers, starts, goals)
    # Whoever is at the goal need not step onto the mesh and back. Whoever is wedged cannot.
    there = (starts.given == goals.given).all(axis=1) & (starts.states >= MARGIN)
    stuck = (starts.states == WEDGED) & options.partial
    if len(rows := np.flatnonzero((there | stuck) & accepted)):
        still = staying(starts.given[rows], options.lines)
        still.rows["status"][~there[rows]] = PART_WAY
        answers = answers.with_rows((rows, still))
    return answers


def staying(points: Array, lines: bool) -> Answers:
    """The answers of those who are at their goals."""
    rows = Answers.no_way(len(points)).rows
    rows["length"], rows["cost"], rows["status"], rows["count"] = 0, 0, FOUND, 2 * lines
    line = np.repeat(points, 2 * lines, axis=0)
    return Answers(rows, line, np.zeros(len(line), bool))
