"""The footprints of posts that stand close together, cut back to about their Voronoi cells.

Whatever is cut from one footprint is nearer to another post, and so is in that one's. The union is
the same, but each footprint crosses only a few others, however dense the posts are.
"""

import numpy as np

from ...core.geometry import POINT, distance, rows
from ...jit.decorators import inner, kernel
from ...jit.structs import Array, List, Struct, array, growing
from ..boxes import BoxTree, next_leaf, tree_of_segments
from ..linework import Loops

_SHARE = 0.55  # of the way to a neighbour, where a footprint ends: they overlap, and leave no crack


class _Posts(Struct):
    centres: Array = array(POINT)
    points: Array = array(POINT)
    offsets: Array = array(np.int64)
    tree: BoxTree
    least: float
    ring: List = growing(POINT)
    cells: List = growing(POINT)
    cuts: List = growing(np.int64)


def cut_back(footprints: Loops, centres: Array, least: float) -> Loops:
    """Convex footprints of one size, given their posts. Those under `least` apart are not cut."""
    tree = tree_of_segments(np.hstack([centres, centres]))
    points, offsets = footprints
    job = _Posts(centres=centres, points=points, offsets=offsets, tree=tree, least=least)
    _cut_back(job)
    return Loops(rows(job.cells.copy()), job.cuts.copy())


@inner
def _clip(job: _Posts, first: int, x: float, y: float, dx: float, dy: float) -> float:
    """Cut the last cell, of the post at (x, y), toward a neighbour. Returns how far it reaches."""
    cells, ring, limit, reach = job.cells, job.ring, _SHARE * (dx * dx + dy * dy), 0.0
    ring.resize(len(cells) - first)
    for i in range(len(ring)):
        ring[i] = cells[first + i]
    cells.resize(first)
    a = ring[len(ring) - 1]
    for i in range(len(ring)):
        b = ring[i]
        before = (a.x - x) * dx + (a.y - y) * dy - limit
        after = (b.x - x) * dx + (b.y - y) * dy - limit
        if (before > 0) != (after > 0):
            new, share = cells.push(), before / (before - after)
            new.x, new.y = a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)
            reach = max(reach, distance(x, y, new.x, new.y))
        if after <= 0:
            cells.append(b)
            reach = max(reach, distance(x, y, b.x, b.y))
        a = b
    return reach


@kernel
def _cut_back(job: _Posts) -> None:
    job.cuts.append(0)
    for post in range(len(job.centres)):
        first, x, y, reach = len(job.cells), job.centres[post].x, job.centres[post].y, 0.0
        for i in range(job.offsets[post], job.offsets[post + 1]):
            job.cells.append(job.points[i])
            reach = max(reach, distance(x, y, job.points[i].x, job.points[i].y))
        node = 0
        while True:
            near = reach / _SHARE
            node = next_leaf(job.tree, node, x - near, y - near, x + near, y + near)
            if node == 0:
                break
            other = job.centres[job.tree.items[node - job.tree.branches]]
            if job.least < distance(x, y, other.x, other.y) < near:
                reach = _clip(job, first, x, y, other.x - x, other.y - y)
        job.cuts.append(len(job.cells))
