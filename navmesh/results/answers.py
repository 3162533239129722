"""Answers to many rows while they are being put together."""

from typing import Any, NamedTuple

import numpy as np

from ..core.batch import ANSWER, FOUND, NO_WAY, PART_WAY
from ..core.runs import gathered, offsets_of, stacked
from ..jit.structs import Array
from .path import Provenance
from .paths import Paths

_DRAPED = "lengths", "_points", "_offsets", "_jumps"


class Answers(NamedTuple):
    rows: Array  # of ANSWER
    points: Array  # the lines, end to end, if they were asked for
    jumps: Array  # for each point, whether a link starts there

    @staticmethod
    def no_way(count: int) -> "Answers":
        rows = np.zeros(count, ANSWER)
        rows["length"], rows["cost"], rows["goal"], rows["status"] = np.inf, np.inf, -1, NO_WAY
        return Answers(rows, np.zeros((0, 2)), np.zeros(0, bool))

    def take(self, order: Array) -> "Answers":
        points, _ = gathered(offsets_of(self.rows["count"]), order)
        return Answers(self.rows.take(order), self.points.take(points, axis=0), self.jumps[points])

    def with_rows(self, *changes: tuple[Array, "Answers"]) -> "Answers":
        """These answers, with some rows replaced."""
        order, known = np.arange(len(self.rows)), len(self.rows)
        for rows, _ in changes:
            order[rows] = known + np.arange(len(rows))
            known += len(rows)
        columns = zip(self, *(answers for _, answers in changes), strict=True)
        return Answers(*map(stacked, columns)).take(order)

    def or_better(self, other: "Answers") -> "Answers":
        """For each row, whichever answer gets further, or else costs less."""
        own, rival = self.rows, other.rows
        cheaper = (rival["status"] == own["status"]) & (rival["cost"] < own["cost"])
        rows = np.flatnonzero((rival["status"] < own["status"]) | cheaper)
        return self.with_rows((rows, other.take(rows)))

    def within(self, limit: float) -> "Answers":
        """These answers, with no way where it costs more than a limit."""
        rows = np.flatnonzero(self.rows["cost"] > limit)
        return self.with_rows((rows, Answers.no_way(len(rows)))) if len(rows) else self

    def then(self, other: "Answers") -> "Answers":
        """Each way that arrived, continued by another that starts where it ends."""
        own, more = self.rows, other.rows
        arrived, rows = own["status"] == FOUND, own.copy()
        failed = arrived & (more["status"] > PART_WAY)
        for field in ("length", "cost"):
            rows[field][arrived] += more[field][arrived]
        rows["status"][arrived] = more["status"][arrived]
        firsts, seconds = (np.repeat(np.arange(len(rows)), r["count"]) for r in (own, more))
        owners = np.append(firsts, seconds)
        order = np.flatnonzero(np.append(~failed[firsts], arrived[seconds]))
        order = order[np.argsort(owners[order], kind="stable")]
        points = stacked([self.points, other.points])[order]
        owners, jumps = owners[order], np.append(self.jumps, other.jumps)[order]
        repeats = np.zeros(len(order), bool)
        repeats[:-1] = (
            (points[1:] == points[:-1]).all(1) & (owners[1:] == owners[:-1]) & ~jumps[:-1]
        )
        counts = np.bincount(owners[~repeats], minlength=len(rows))
        repeats[np.searchsorted(owners, np.flatnonzero(counts == 1))] = False  # a line has two ends
        rows["count"] = counts + (counts == 1)
        return Answers(rows, points[~repeats], jumps[~repeats])

    def reversed(self) -> "Answers":
        """The same walks, from goal to start."""
        turned = Answers(self.rows[::-1], self.points[::-1], self.jumps)
        return turned.take(np.arange(len(self.rows))[::-1])

    def with_points(self, rows: Array, points: Array, *, last: bool) -> "Answers":
        """These answers with one more point before, or after, the lines of some rows."""
        drawn = self.rows["count"][rows] > 0
        where = offsets_of(self.rows["count"])[rows[drawn] + last]
        self.rows["count"][rows[drawn]] += 1
        more = np.insert(self.points.reshape(-1, points.shape[1]), where, points[drawn], axis=0)
        return Answers(self.rows, more, np.insert(self.jumps, where, False))

    def on_ground(self, provenance: Provenance) -> "Answers":
        """These answers on a mesh with heights, with their lines laid on the ground."""
        rows, firsts = self.rows.copy(), offsets_of(self.rows["count"])
        landings = np.flatnonzero(self.jumps) + 1
        walks = (
            np.union1d(firsts, landings)
            if len(landings)
            else firsts[np.diff(firsts, prepend=-1) > 0]
        )
        points, offsets, climbs = provenance.on_ground(self.points.reshape(-1, 3), walks)
        firsts = walks.searchsorted(firsts)
        rows["count"], jumps = np.diff(offsets[firsts]), np.zeros(len(points), bool)
        rows["length"][rows["count"] > 0] += np.add.reduceat(climbs, firsts[:-1][rows["count"] > 0])
        jumps[offsets[walks.searchsorted(landings)] - 1] = True
        return Answers(rows, points, jumps)

    def paths(self, provenance: Provenance) -> Paths:
        return (_Undraped if provenance.frame.ground else _paths_of)(self, provenance)


def _paths_of(answers: Answers, provenance: Provenance) -> Paths:
    rows = answers.rows
    lengths, costs, complete = rows["length"].copy(), rows["cost"].copy(), rows["status"] == FOUND
    paths = Paths(provenance, answers.points, rows["count"], lengths, costs, complete)
    paths.mark_links(np.flatnonzero(answers.jumps))
    return paths


class _Undraped(Paths):
    """Paths that are laid on the ground when their lines or lengths are first read."""

    def __init__(self, answers: Answers, provenance: Provenance) -> None:
        self._answers, self.provenance = answers, provenance
        self.costs, self.complete = answers.rows["cost"].copy(), answers.rows["status"] == FOUND
        self.goal_index = self.labels = self.provenances = None

    def __len__(self) -> int:
        return len(self.costs)

    def __getattr__(self, name: str) -> Any:
        if name not in _DRAPED:
            raise AttributeError(f"'Paths' object has no attribute {name!r}")
        whole = _paths_of(self._answers.on_ground(self.provenance), self.provenance)
        vars(self).update({each: getattr(whole, each) for each in _DRAPED})
        return getattr(whole, name)
