"""Cutting the detours out of moved loops, so that they need no noding or triangles.

The walls on both sides of an inner corner bend away from it until the next inner corner. Where
their moved copies cross, the agent touches both, and all that lies behind is out of its reach.
"""

import numpy as np

from ...core.geometry import POINT, cross, rows
from ...jit.decorators import inner, kernel
from ...jit.structs import Array, Struct, array
from ..linework import Loops

OUTER, INNER, DETOUR = range(3)  # a moved point: on an arc, at an inner corner, or before a detour
_MOST_SEGMENTS = 12  # that are tried on each side; together they turn less than a full circle


class _Cutting(Struct):
    points: Array = array(POINT)
    kinds: Array = array(np.int64)
    offsets: Array = array(np.int64)


def without_detours(loops: Loops, kinds: Array) -> Loops:
    """The loops less the detours that are easy to cut. This uses up its arguments."""
    job = _Cutting(points=loops.points, kinds=kinds, offsets=loops.offsets)
    count = _cut_detours(job)
    return Loops(rows(job.points[:count]), job.offsets)


@inner
def _meet(points: Array, back: int, ahead: int) -> bool:
    """If the segments that start at two points cross to the left, move the second start there."""
    a, b, c, d = points[back], points[back + 1], points[ahead], points[ahead + 1]
    before, after = cross(a.x, a.y, b.x, b.y, c.x, c.y), cross(a.x, a.y, b.x, b.y, d.x, d.y)
    if not before <= 0 < after:
        return False
    if not cross(c.x, c.y, d.x, d.y, b.x, b.y) <= 0 < cross(c.x, c.y, d.x, d.y, a.x, a.y):
        return False
    share = before / (before - after)
    c.x = a.x if a.x == b.x else c.x + share * (d.x - c.x)
    c.y = a.y if a.y == b.y else c.y + share * (d.y - c.y)
    return True


@inner
def _cut(job: _Cutting, floor: int, last: int, first: int, end: int) -> tuple[int, int]:
    """Cross the points kept from `floor` to `last` with those from `first` on, before `end`.

    Returns the last point to keep and the one to go on from.
    """
    for ahead in range(first, min(first + _MOST_SEGMENTS, end - 1)):
        if ahead > first and job.kinds[ahead] != OUTER:
            break
        for back in range(last - 1, max(floor, last - _MOST_SEGMENTS) - 1, -1):
            if _meet(job.points, back, ahead):
                job.kinds[ahead] = INNER
                return back, ahead
    return last, first - 1


@kernel
def _cut_detours(job: _Cutting) -> int:
    """Pack the points that stay at the front, and count them."""
    count, point = 0, 0
    for loop in range(1, len(job.offsets)):
        floor, end = count, job.offsets[loop]
        while point < end:
            kind, job.points[count] = job.kinds[point], job.points[point]
            if kind == DETOUR:
                count, point = _cut(job, floor, count, point + 2, end)
            else:
                floor, point = count if kind == INNER else floor, point + 1
            count += 1
        job.offsets[loop] = count
    return count
