"""Whole queries: ends that must move first, goals that cannot be reached, and errors."""

from typing import NamedTuple

import numpy as np

from ..jit.structs import Array
from ..mesh.query.places import first_polygons
from ..mesh.query.settle import LOST, MARGIN, WEDGED, nearest_walls
from ..scene.query_context import QueryContext
from ..search.query import FOUND, GOAL_OFF, NO_WAY, PART_WAY, START_OFF
from ..search.workspace import thread_workspace
from .answers import Answers
from .batch import QueryOptions, walk_rows
from .connectivity import reached_from


class Ends(NamedTuple):
    """Points as given, and as moved onto the mesh."""

    given: Array
    moved: Array
    states: Array

    @staticmethod
    def of(context: QueryContext, points: Array, snap: float) -> "Ends":
        return Ends(points, *context.settle(points, snap))

    def take(self, rows: Array) -> "Ends":
        return Ends(*(column[rows] for column in self))

    def margins(self, context: QueryContext) -> tuple[Array, Array]:
        """The length and the cost of the step between each end in the margin and the mesh."""
        lengths = np.where(self.states == MARGIN, np.hypot(*(self.moved - self.given).T), 0.0)
        if not len(context.prices) or not lengths.any():
            return lengths, lengths
        return lengths, lengths * context.prices[first_polygons(context.places(self.moved))]

    def refuse_lost(self, context: QueryContext, end: str, *, batch: bool = True) -> None:
        if (self.states == LOST).any():
            raise context.outside(end, self.given, int(np.argmax(self.states == LOST)), batch=batch)


def plan(
    context: QueryContext, starts: Array, goals: Array, options: QueryOptions, *, batch: bool = True
) -> Answers:
    """Answer each row with every option applied."""
    answers = walk_rows(context, starts, goals, options)
    status = answers.rows["status"]
    movable = options.partial or options.snap > 0 or context.agent_mesh.radius > 0
    rows = np.flatnonzero(status >= (NO_WAY if options.partial else START_OFF))
    if movable and len(rows):
        ends = (
            Ends.of(context, starts[rows], options.snap),
            Ends.of(context, goals[rows], options.snap),
        )
        answers = answers.with_rows((rows, _plan_moved(context, *ends, options)))
        status = answers.rows["status"]
    if not options.skip and (status >= START_OFF).any():
        row = int(np.argmax(status >= START_OFF))
        end, points = ("start", starts) if status[row] == START_OFF else ("goal", goals)
        raise context.outside(end, points, row, batch=batch)
    return answers


def _plan_moved(context: QueryContext, starts: Ends, goals: Ends, options: QueryOptions) -> Answers:
    answers = walk_rows(context, starts.moved, goals.moved, options)
    # An end that is wedged is no error, but leads nowhere.
    accepted = (starts.states != LOST) & ((goals.states != LOST) | options.partial)
    accepted &= ~np.isnan(goals.given[:, 0])
    answers.rows[accepted & (answers.rows["status"] >= START_OFF)] = Answers.no_way(1).rows
    answers.rows["status"][~accepted & (starts.states != LOST)] = GOAL_OFF
    if options.partial:
        rows = np.flatnonzero((answers.rows["status"] == NO_WAY) & (starts.states <= MARGIN))
        nearest = _nearest_reachable(context, starts.moved[rows], goals.given[rows])
        short = walk_rows(context, starts.moved[rows], nearest, options)
        short.rows["status"][short.rows["status"] == FOUND] = PART_WAY
        answers = answers.with_rows((rows, short))
    answers = with_margins(context, answers, starts, goals)
    # Whoever is at the goal need not step onto the mesh and back. Whoever is wedged cannot.
    there = (starts.given == goals.given).all(axis=1) & (starts.states >= MARGIN)
    stuck = (starts.states == WEDGED) & options.partial
    if len(rows := np.flatnonzero((there | stuck) & accepted)):
        staying = _staying(starts.given[rows], options.lines)
        staying.rows["status"][~there[rows]] = PART_WAY
        answers = answers.with_rows((rows, staying))
    return answers


def _staying(points: Array, lines: bool) -> Answers:
    rows = Answers.no_way(len(points)).rows
    rows["length"], rows["cost"], rows["status"], rows["count"] = 0, 0, FOUND, 2 * lines
    return Answers(
        rows, np.repeat(points, 2 * lines, axis=0), np.zeros(2 * lines * len(points), bool)
    )


def with_margins(context: QueryContext, answers: Answers, starts: Ends, goals: Ends) -> Answers:
    """Add the steps between the mesh and those ends that lie in its margin."""
    for ends, worst, last in ((starts, PART_WAY, False), (goals, FOUND, True)):
        rows = np.flatnonzero((ends.states == MARGIN) & (answers.rows["status"] <= worst))
        if len(rows):
            lengths, costs = ends.take(rows).margins(context)
            answers.rows["length"][rows] += lengths
            answers.rows["cost"][rows] += costs
            answers = answers.with_points(rows, ends.given[rows], last=last)
    return answers


def _nearest_reachable(context: QueryContext, starts: Array, goals: Array) -> Array:
    """For each start, the point that it can reach which is nearest to its goal."""
    rows, components = reached_from(context, starts)
    found, distances = nearest_walls(
        context.mesh, thread_workspace().probe, goals[rows], components
    )
    order = np.lexsort((distances, rows))
    return found[order[np.unique(rows[order], return_index=True)[1]]]
