"""Cutting a level into tiles."""

import math
from typing import NamedTuple

import numpy as np

from ..jit.decorators import inline, kernel
from ..jit.structs import Array, List, Struct, array, growing
from .level import FACE, Level, fill_face, span_between
from .settings import Agent

_SIDE, _LEAST_SIDE = 384, 64  # squares along a tile
_MOST_HITS = 1_500_000  # in a tile, about


class Tiles(NamedTuple):
    """Tile i has its first square at `corners[i]`, and the faces from `offsets[i]` to the next."""

    width: int
    height: int
    apron: int
    corners: Array
    offsets: Array
    faces: Array


class _Job(Struct):
    level: Level
    face: Array = array(FACE)
    tops: Array = array(np.float64)
    areas: Array = array(np.float64)
    places: Array = array(np.int64)  # the square of `_SIDE` that each face has its middle in
    order: Array = array(np.int64)
    length: float
    width: int
    height: int
    apron: int
    columns: int
    rows: int
    tiles: List = growing(np.int64)
    faces: List = growing(np.int32)


class Survey:
    """A level's area in plan and the length of its edges, which say how much work it is."""

    def __init__(self, level: Level) -> None:
        count = len(level.faces)
        self._job = job = _Job(
            level=level, face=np.empty(1, FACE), places=np.empty(count, np.int64)
        )
        job.tops, job.areas = np.empty((2, count))
        _measure(job)
        self.area, self.length = float(job.areas.sum()), job.length

    def _side(self, extent: Array) -> float:
        """The side of a tile that is not too full where the level has the most floors."""
        if self.area < _MOST_HITS:
            return _SIDE
        square = min(extent[0], _SIDE) * min(extent[1], _SIDE)
        places = np.unique(self._job.places, return_inverse=True)[1]
        hits = np.bincount(places, np.minimum(self._job.areas, square)).max()
        return min(_SIDE, math.sqrt(_MOST_HITS * square / hits))

    def tiles(self, extent: Array, agent: Agent) -> Tiles:
        """The tiles that some face reaches into, for a level from (0, 0) to `extent`."""
        job, apron = self._job, 2 * math.ceil(agent.outline) + 4
        side = max(self._side(extent), _LEAST_SIDE, 4 * apron)
        job.columns, job.rows = (math.ceil(size / side) for size in extent[:2])
        job.width, job.height = math.ceil(extent[0] / job.columns), math.ceil(extent[1] / job.rows)
        job.apron = apron
        # Low faces go first, so that each hit is put in at the top of those over its node.
        job.order = np.argsort((job.tops * (65535 / extent[2])).astype(np.uint16), kind="stable")
        if job.columns == job.rows == 1:
            offsets = np.array([0, len(job.order)])
            return Tiles(job.width, job.height, apron, np.zeros((1, 2), int), offsets, job.order)
        _deal(job)
        numbers = job.tiles.view()
        order = np.argsort(
            numbers.astype(np.min_scalar_type(job.columns * job.rows)), kind="stable"
        )
        firsts = np.flatnonzero(np.diff(numbers[order], prepend=-1))
        rows, columns = np.divmod(numbers[order[firsts]], job.columns)
        corners = np.column_stack([columns * job.width, rows * job.height])
        offsets = np.append(firsts, len(order))
        return Tiles(job.width, job.height, apron, corners, offsets, job.faces.view()[order])


@kernel
def _measure(job: _Job) -> None:
    vertices = job.level.vertices
    for i in range(len(job.tops)):
        face = job.level.faces[i]
        a, b, c = vertices[face.a], vertices[face.b], vertices[face.c]
        x, y = (a.x + b.x + c.x) / 3, (a.y + b.y + c.y) / 3
        job.places[i] = int(x / _SIDE) << 32 | int(y / _SIDE)
        job.areas[i] = abs((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)) / 2
        job.length += max(a.x, b.x, c.x) - min(a.x, b.x, c.x)
        job.length += max(a.y, b.y, c.y) - min(a.y, b.y, c.y)
        job.tops[i] = max(a.z, b.z, c.z)


@inline
def _reached(low: float, high: float, size: int, apron: int, count: int) -> tuple[int, int]:
    """The range of rows or columns whose aprons take in part of a range."""
    return max(int((low - apron - 1) / size), 0), min(int((high + apron + 1) / size) + 1, count)


@kernel
def _deal(job: _Job) -> None:
    f = job.face[0]
    for i in range(len(job.order)):
        fill_face(f, job.level, job.order[i], 0.0, 0.0, 0.0)
        first_row, end_row = _reached(f.ay, f.cy, job.height, job.apron, job.rows)
        for row in range(first_row, end_row):
            low, high = row * job.height - job.apron - 2, (row + 1) * job.height + job.apron + 2
            a0, a1 = span_between(f.ax, f.ay, f.bx, f.by, low, high)
            b0, b1 = span_between(f.bx, f.by, f.cx, f.cy, low, high)
            c0, c1 = span_between(f.ax, f.ay, f.cx, f.cy, low, high)
            first, end = _reached(
                min(a0, b0, c0), max(a1, b1, c1), job.width, job.apron, job.columns
            )
            for column in range(first, end):
                job.tiles.append(row * job.columns + column)
                job.faces.append(job.order[i])
