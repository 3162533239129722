"""Where the arc round a corner must touch the true circle, so that a tight gap stays open.

An arc is drawn as tangents to the circle, and sticks out a little between them. That would close a
gap that the agent only just fits, unless one tangent faces straight across it.
"""

import math
from typing import NamedTuple

import numpy as np

from ...core.geometry import POINT, distance, nearest_on_segment, segment_distance
from ...jit.decorators import inner, kernel
from ...jit.structs import Array, List, Struct, array, growing, record
from ..boxes import BoxTree, next_leaf, tree_of_segments

ARC_STEP = np.pi / 16  # keeps at most 1.0049 radii clear, and adds 0.32% to the length of an arc
BULGE = 1 / math.cos(ARC_STEP / 2)
_SNAP = 1e-3  # in steps: a tangent this near a wall is left out
_WALL = record(ax=np.float64, ay=np.float64, bx=np.float64, by=np.float64)
_TIGHT = record(corner=np.int64, angle=np.float64, wall=np.int64)


class Turns(NamedTuple):
    """Vertices of walls. Points and directions are complex numbers."""

    points: Array
    normals: Array  # of the wall that arrives, into free space
    angles: Array  # negative round an obstacle's corner

    @staticmethod
    def of(points: Array, arriving: Array, leaving: Array) -> "Turns":
        angles = np.angle(leaving / arriving)
        angles[angles > np.pi - 1e-9] = -np.pi  # the tip of a thin wall
        return Turns(points, 1j * arriving / np.abs(arriving), angles)

    @property
    def steps(self) -> Array:
        """How many tangents each arc has, counting the wall that arrives."""
        inner = np.ceil((-self.angles - self._first) / ARC_STEP - _SNAP)
        return 1 + np.where(-self.angles > ARC_STEP * (1 + _SNAP), inner, 0).astype(np.int64)

    def tangent(self, vertices: Array, k: Array) -> Array:
        """The angle from the normal of tangent k, up to `steps`, of some vertices.

        All arcs have theirs in the same directions, so shapes that share a corner give the same arc
        whether they are offset apart or as one.
        """
        inner = np.where(k > 0, (1 - k) * ARC_STEP - self._first[vertices], 0.0)
        return np.where(k < self.steps[vertices], inner, self.angles[vertices])

    @property
    def _first(self) -> Array:
        return (np.angle(self.normals) - _SNAP * ARC_STEP) % ARC_STEP + _SNAP * ARC_STEP


class Tight(NamedTuple):
    """Corners that need another tangent, its angle from their normal, and the wall it faces."""

    corners: Array
    angles: Array
    walls: Array

    def take(self, chosen: Array) -> "Tight":
        return Tight(*(column[chosen] for column in self))

    def between(self, first: int, end: int) -> "Tight":
        """Those of a run of corners, which are then numbered from its start."""
        found = self.take((first <= self.corners) & (self.corners < end))
        return found._replace(corners=found.corners - first)

    def distinct(self) -> tuple[Array, Array]:
        """The corners and angles. Both walls at a vertex give the same tangent."""
        found = np.unique(self.corners + 1j * self.angles)
        return found.real.astype(np.int64), found.imag


NO_TIGHT = Tight(np.zeros(0, np.int64), np.zeros(0), np.zeros(0, np.int64))


class _Gaps(Struct):
    points: Array = array(POINT)
    normals: Array = array(POINT)
    angles: Array = array(np.float64)
    walls: Array = array(_WALL)
    tree: BoxTree
    lasting: int
    radius: float
    found: List = growing(_TIGHT)


def tight_gaps(turns: Turns, walls: Array, lasting: int, radius: float, slack: float) -> Tight:
    """The tight gaps between corners and walls, which are rows of (x0, y0, x1, y1).

    A gap needs no tangent if one of the first `lasting` walls closes it anyway, or if its arc
    sticks out by no more than `slack`.
    """
    job = _Gaps(
        points=turns.points.view(np.float64),
        normals=turns.normals.view(np.float64),
        angles=turns.angles,
        walls=walls,
        tree=tree_of_segments(walls),
        lasting=lasting,
        radius=radius,
    )
    _find_gaps(job)
    if not len(job.found):
        return NO_TIGHT
    found = Tight(*(job.found.view()[name] for name in ("corner", "angle", "wall")))
    own, rows = Turns(*(column[found.corners] for column in turns)), np.arange(len(found.corners))
    near = np.rint(-found.angles / ARC_STEP).astype(np.int64)
    gaps = [np.abs(own.tangent(rows, near + k) - found.angles) for k in (-1, 0, 1, 2)]
    return found.take(np.min(gaps, axis=0) * radius * ARC_STEP / 2 > slack)


def has_exact_gap(walls: Array, radius: float, slack: float) -> bool:
    """Whether an end of some wall is twice the radius from another, give or take the slack."""
    return _has_exact_gap(_Gaps(walls=walls, tree=tree_of_segments(walls), radius=radius), slack)


@kernel
def _has_exact_gap(job: _Gaps, slack: float) -> bool:
    reach = 2 * job.radius + slack
    for end in range(2 * len(job.walls)):
        own = job.walls[end >> 1]
        x, y = (own.bx, own.by) if end & 1 else (own.ax, own.ay)
        before = job.walls[max(end - 1, 0) >> 1]
        if end and not end & 1 and before.bx == x and before.by == y:
            continue
        node = next_leaf(job.tree, 0, x - reach, y - reach, x + reach, y + reach)
        while node:
            wall = job.walls[job.tree.items[node - job.tree.branches]]
            gap = segment_distance(x, y, wall.ax, wall.ay, wall.bx, wall.by)
            if abs(gap - 2 * job.radius) <= slack:
                return True
            node = next_leaf(job.tree, node, x - reach, y - reach, x + reach, y + reach)
    return False


@inner
def _has_room(job: _Gaps, x: float, y: float) -> bool:
    r, node = job.radius, 0
    while True:
        node = next_leaf(job.tree, node, x - r, y - r, x + r, y + r)
        if node == 0:
            return True
        number = job.tree.items[node - job.tree.branches]
        wall = job.walls[number]
        if number < job.lasting and segment_distance(x, y, wall.ax, wall.ay, wall.bx, wall.by) < r:
            return False


@kernel
def _find_gaps(job: _Gaps) -> None:
    reach = 2 * BULGE * job.radius
    for i in range(len(job.points)):
        p, normal, node = job.points[i], job.normals[i], 0
        while job.angles[i] < 0:
            node = next_leaf(job.tree, node, p.x - reach, p.y - reach, p.x + reach, p.y + reach)
            if node == 0:
                break
            number = job.tree.items[node - job.tree.branches]
            wall = job.walls[number]
            x, y = nearest_on_segment(p.x, p.y, wall.ax, wall.ay, wall.bx, wall.by)
            if not 2 * job.radius <= distance(p.x, p.y, x, y) <= reach:
                continue
            dx, dy = x - p.x, y - p.y
            angle = math.atan2(normal.x * dy - normal.y * dx, normal.x * dx + normal.y * dy)
            if job.angles[i] < angle < 0 and _has_room(job, p.x + dx / 2, p.y + dy / 2):
                tight = job.found.push()
                tight.corner, tight.angle, tight.wall = i, angle, number
