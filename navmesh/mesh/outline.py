"""The walls of a mesh, in order or by place."""

import numpy as np

from ..core.geometry import POINT, rows
from ..jit.decorators import kernel
from ..jit.structs import Array, List, Struct, array, growing
from .boxes import BOX, next_leaf
from .linework import Loops
from .mesh import Mesh


class _Outline(Struct):
    done: Array = array(np.uint8)
    points: List = growing(POINT)
    offsets: List = growing(np.int64)


def outline_of(mesh: Mesh) -> Loops:
    """Every wall, in loops with free space on their left."""
    job = _Outline(done=np.zeros(len(mesh.edges), np.uint8))
    _follow_walls(mesh, job)
    return Loops(rows(job.points.copy()), job.offsets.copy())


class _Near(Struct):
    boxes: Array = array(BOX)
    walls: List = growing(np.int64)


def walls_near(mesh: Mesh, boxes: Array) -> Array:
    """The walls of the polygons that meet some boxes (x0, y0, x1, y1), as numbers of edges."""
    job = _Near(boxes=boxes)
    _list_walls(mesh, job)
    return np.unique(job.walls.view())


def wall_ends(mesh: Mesh, walls: Array) -> Array:
    """Rows of (x0, y0, x1, y1)."""
    a = mesh.edges.take(walls)
    b = mesh.edges.take(a["next"])
    return np.column_stack([a["x"], a["y"], b["x"], b["y"]])


@kernel
def _list_walls(mesh: Mesh, job: _Near) -> None:
    for i in range(len(job.boxes)):
        box = job.boxes[i]
        node = next_leaf(mesh.tree, 0, box.x0, box.y0, box.x1, box.y1)
        while node:
            polygon = mesh.polygons[mesh.tree.items[node - mesh.tree.branches]]
            for edge in range(polygon.first, polygon.end):
                if mesh.edges[edge].twin < 0:
                    job.walls.append(edge)
            node = next_leaf(mesh.tree, node, box.x0, box.y0, box.x1, box.y1)


@kernel
def _follow_walls(mesh: Mesh, job: _Outline) -> None:
    job.offsets.append(0)
    for first in range(len(mesh.edges)):
        if mesh.edges[first].twin >= 0 or job.done[first]:
            continue
        wall = first
        while not job.done[wall]:
            job.done[wall] = 1
            point = job.points.push()
            point.x, point.y = mesh.edges[wall].x, mesh.edges[wall].y
            wall = mesh.edges[wall].next
            while mesh.edges[wall].twin >= 0:
                wall = mesh.edges[mesh.edges[wall].twin].next
        job.offsets.append(len(job.points))
