"""Drop small detail from walls, by cutting across dents. Free space only ever shrinks."""

import numpy as np

from ...core.geometry import POINT, cross, distance, segment_distance
from ...core.runs import offsets_of
from ...jit.decorators import inner, kernel
from ...jit.structs import Array, Struct, array
from ..boxes import BoxTree, next_leaf, tree_of_segments
from ..linework import WALL, Loops, successors
from ..mesh import Mesh, make_mesh
from ..outline import outline_of
from .merge import build_layout

_LONGEST_CUT = 512  # walls that one cut may replace
_PATIENCE = 24  # failed tries in a row before the best cut so far is taken


class _Cuts(Struct):
    points: Array = array(POINT)
    offsets: Array = array(np.int64)
    following: Array = array(np.int64)
    keep: Array = array(np.uint8)
    walls: BoxTree
    size: float
    tolerance: float


def simplified(mesh: Mesh, size: float) -> Mesh:
    """The mesh without dents up to `size` deep. No cut closes a passage."""
    if size == 0 or not len(mesh.polygons):
        return mesh
    loops = outline_of(mesh)
    a = loops.points
    job = _Cuts(points=a, offsets=loops.offsets, following=successors(loops.offsets), size=size)
    job.walls = tree_of_segments(loops.edges())
    job.keep, job.tolerance = np.zeros(len(a), np.uint8), mesh.tolerance
    _choose_cuts(job)
    counts = np.add.reduceat(job.keep, loops.offsets[:-1], dtype=np.int64)
    lines = Loops(a[job.keep > 0], offsets_of(counts)).linework(WALL)
    return make_mesh(build_layout(lines, mesh.layout.bounds, mesh.tolerance))


@inner
def _is_dent(job: _Cuts, first: int, last: int) -> bool:
    """Whether the walls from point `first` to the end of wall `last` lie just behind their cut."""
    a, b = job.points[first], job.points[job.following[last]]
    length, reached = distance(a.x, a.y, b.x, b.y), 0.0
    slack = 0.5 * job.tolerance * length
    for i in range(first + 1, last + 1):
        p = job.points[i]
        side = cross(a.x, a.y, b.x, b.y, p.x, p.y)
        if side > slack or segment_distance(p.x, p.y, a.x, a.y, b.x, b.y) > job.size:
            return False
        # Walls that come back to the cut without having moved on go round an obstacle, not a dent.
        if side >= -slack:
            along = (p.x - a.x) * (b.x - a.x) + (p.y - a.y) * (b.y - a.y)
            if not reached + slack < along < length * length - slack:
                return False
            reached = along
    return slack > 0


@inner
def _is_open(job: _Cuts, first: int, last: int) -> bool:
    """Whether no other wall meets the cut, except at its ends."""
    a, b, reach = job.points[first], job.points[job.following[last]], 2 * job.tolerance
    x0, y0 = min(a.x, b.x) - reach, min(a.y, b.y) - reach
    x1, y1 = max(a.x, b.x) + reach, max(a.y, b.y) + reach
    node = next_leaf(job.walls, 0, x0, y0, x1, y1)
    while node:
        wall = job.walls.items[node - job.walls.branches]
        node = next_leaf(job.walls, node, x0, y0, x1, y1)
        if first <= wall <= last:
            continue
        c, d = job.points[wall], job.points[job.following[wall]]
        at_end = (c.x == a.x and c.y == a.y) or (c.x == b.x and c.y == b.y)
        if not at_end and segment_distance(c.x, c.y, a.x, a.y, b.x, b.y) <= reach:
            return False
        if (
            cross(a.x, a.y, b.x, b.y, c.x, c.y) * cross(a.x, a.y, b.x, b.y, d.x, d.y) < 0
            and cross(c.x, c.y, d.x, d.y, a.x, a.y) * cross(c.x, c.y, d.x, d.y, b.x, b.y) < 0
        ):
            return False
    return True


@kernel
def _choose_cuts(job: _Cuts) -> None:
    for loop in range(len(job.offsets) - 1):
        first, end = job.offsets[loop], job.offsets[loop + 1]
        longest = min(_LONGEST_CUT, (end - first) // 3)  # a room keeps at least three walls
        while first < end:
            job.keep[first] = 1
            best, last = first, first + 1
            while last < min(end, first + longest, best + _PATIENCE):
                if _is_dent(job, first, last) and _is_open(job, first, last):
                    best = last
                last += 1
            first = best + 1
