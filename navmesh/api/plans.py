"""Whole queries: ends that must move first, goals that cannot be reached, and errors."""

from typing import NamedTuple

import numpy as np

from ..core.structs import Array
from ..mesh.settle import LOST, MARGIN, WEDGED, nearest_walls
from ..mesh.spots import first_polygons
from ..search.route import FOUND, GOAL_OFF, NO_WAY, PART_WAY, START_OFF
from ..search.work import thread_work
from .answers import Answers
from .reach import reached_from
from .traveller import Traveller
from .walks import Job, walk_rows


class Ends(NamedTuple):
    """Points as given, and as moved onto the mesh."""

    given: Array
    moved: Array
    states: Array

    @staticmethod
    def of(traveller: Traveller, points: Array, snap: float) -> "Ends":
        return Ends(points, *traveller.settle(points, snap))

    def take(self, rows: Array) -> "Ends":
        return Ends(*(column[rows] for column in self))

    def margins(self, traveller: Traveller) -> tuple[Array, Array]:
        """The length and the cost of the step between each end in the margin and the mesh."""
        lengths = np.where(self.states == MARGIN, np.hypot(*(self.moved - self.given).T), 0.0)
        if not len(traveller.prices) or not lengths.any():
            return lengths, lengths
        return lengths, lengths * traveller.prices[first_polygons(traveller.spots(self.moved))]

    def refuse_lost(self, traveller: Traveller, end: str, *, batch: bool = True) -> None:
        if (self.states == LOST).any():
            raise traveller.outside(
                end, self.given, int(np.argmax(self.states == LOST)), batch=batch
            )


def plan(
    traveller: Traveller, starts: Array, goals: Array, job: Job, *, batch: bool = True
) -> Answers:
    """Answer each row with every option applied."""
    answers = walk_rows(traveller, starts, goals, job)
    status = answers.rows["status"]
    movable = job.partial or job.snap > 0 or traveller.view.radius > 0
    rows = np.flatnonzero(status >= (NO_WAY if job.partial else START_OFF))
    if movable and len(rows):
        ends = Ends.of(traveller, starts[rows], job.snap), Ends.of(traveller, goals[rows], job.snap)
        answers = answers.with_rows((rows, _plan_moved(traveller, *ends, job)))
        status = answers.rows["status"]
    if not job.skip and (status >= START_OFF).any():
        row = int(np.argmax(status >= START_OFF))
        end, points = ("start", starts) if status[row] == START_OFF else ("goal", goals)
        raise traveller.outside(end, points, row, batch=batch)
    return answers


def _plan_moved(traveller: Traveller, starts: Ends, goals: Ends, job: Job) -> Answers:
    answers = walk_rows(traveller, starts.moved, goals.moved, job)
    # An end that is wedged is no error, but leads nowhere.
    accepted = (starts.states != LOST) & ((goals.states != LOST) | job.partial)
    accepted &= ~np.isnan(goals.given[:, 0])
    answers.rows[accepted & (answers.rows["status"] >= START_OFF)] = Answers.no_way(1).rows
    answers.rows["status"][~accepted & (starts.states != LOST)] = GOAL_OFF
    if job.partial:
        rows = np.flatnonzero((answers.rows["status"] == NO_WAY) & (starts.states <= MARGIN))
        nearest = _nearest_reachable(traveller, starts.moved[rows], goals.given[rows])
        short = walk_rows(traveller, starts.moved[rows], nearest, job)
        short.rows["status"][short.rows["status"] == FOUND] = PART_WAY
        answers = answers.with_rows((rows, short))
    answers = with_margins(traveller, answers, starts, goals)
    # Whoever is at the goal need not step onto the mesh and back. Whoever is wedged cannot.
    there = (starts.given == goals.given).all(axis=1) & (starts.states >= MARGIN)
    stuck = (starts.states == WEDGED) & job.partial
    if len(rows := np.flatnonzero((there | stuck) & accepted)):
        staying = _staying(starts.given[rows], job.lines)
        staying.rows["status"][~there[rows]] = PART_WAY
        answers = answers.with_rows((rows, staying))
    return answers


def _staying(points: Array, lines: bool) -> Answers:
    rows = Answers.no_way(len(points)).rows
    rows["length"], rows["cost"], rows["status"], rows["count"] = 0, 0, FOUND, 2 * lines
    return Answers(
        rows, np.repeat(points, 2 * lines, axis=0), np.zeros(2 * lines * len(points), bool)
    )


def with_margins(traveller: Traveller, answers: Answers, starts: Ends, goals: Ends) -> Answers:
    """Add the steps between the mesh and those ends that lie in its margin."""
    for ends, worst, last in ((starts, PART_WAY, False), (goals, FOUND, True)):
        rows = np.flatnonzero((ends.states == MARGIN) & (answers.rows["status"] <= worst))
        if len(rows):
            lengths, costs = ends.take(rows).margins(traveller)
            answers.rows["length"][rows] += lengths
            answers.rows["cost"][rows] += costs
            answers = answers.with_points(rows, ends.given[rows], last=last)
    return answers


def _nearest_reachable(traveller: Traveller, starts: Array, goals: Array) -> Array:
    """For each start, the point that it can reach which is nearest to its goal."""
    rows, components = reached_from(traveller, starts)
    found, distances = nearest_walls(traveller.mesh, thread_work().probe, goals[rows], components)
    order = np.lexsort((distances, rows))
    return found[order[np.unique(rows[order], return_index=True)[1]]]
