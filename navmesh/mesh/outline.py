"""The walls of a mesh, in order or by place."""

from typing import Any

import numpy as np

from ..core.geometry import POINT, rows
from ..jit.decorators import kernel
from ..jit.structs import Array, List, Struct, array, growing
from .boxes import BOX, BoxTree, next_leaf
from .layout import sheets_of
from .linework import Loops, in_a_row
from .mesh import Mesh


class _Outline(Struct):
    positions: Array = array(np.int32)
    points: List = growing(POINT)
    offsets: List = growing(np.int64)


class WallOrder(Struct):
    """The walls as `outline_of` lists them."""

    positions: Array = array(np.int32)  # of each edge in that list; -1 if it is no wall
    points: Array = array(POINT)  # where each wall starts
    loops: Array = array(np.int32)


def _followed(mesh: Mesh) -> _Outline:
    job = _Outline(positions=np.full(len(mesh.edges), -1, np.int32))
    _follow_walls(mesh, job)
    return job


def outline_of(mesh: Mesh) -> Loops:
    """Every wall, in loops with free space on their left."""
    job = _followed(mesh)
    return Loops(rows(job.points.copy()), job.offsets.copy())


def wall_order(mesh: Mesh) -> WallOrder:
    """Where each wall is in the outline."""
    job = _followed(mesh)
    counts = np.diff(job.offsets.view())
    loops = np.arange(len(counts), dtype=np.int32).repeat(counts)
    return WallOrder(positions=job.positions, points=rows(job.points.view()).copy(), loops=loops)


class _Near(Struct):
    boxes: Array = array(BOX)
    tree: BoxTree
    walls: List = growing(np.int64)


def walls_near(mesh: Mesh, boxes: Array, sheets: Any = 0) -> Array:
    """The walls of the polygons that meet some boxes (x0, y0, x1, y1), as numbers of edges.

    Given a sheet, or one for each box, only those in it.
    """
    job = _Near(boxes=boxes, tree=mesh.tree)
    if mesh.layout.stride and np.any(sheets):
        boxes = np.reshape(boxes, (-1, 2, 2)).clip(*np.reshape(mesh.layout.bounds, (2, 2)))
        sheets = np.broadcast_to(sheets, len(boxes))
        job.boxes = in_a_row(boxes.reshape(-1, 4), sheets, mesh.layout.stride)
        job.tree = mesh.sheet_tree
    _list_walls(mesh, job)
    return np.unique(job.walls.view())


def sheets_of_edges(mesh: Mesh, edges: Array) -> Array:
    """The sheets of some edges, or zeros."""
    return sheets_of(mesh.layout, mesh.edges["polygon"][edges])


def wall_ends(mesh: Mesh, walls: Array) -> Array:
    """Rows of (x0, y0, x1, y1)."""
    a = mesh.edges.take(walls)
    b = mesh.edges.take(a["next"])
    return np.column_stack([a["x"], a["y"], b["x"], b["y"]])


@kernel
def _list_walls(mesh: Mesh, job: _Near) -> None:
    for i in range(len(job.boxes)):
        box = job.boxes[i]
        node = next_leaf(job.tree, 0, box.x0, box.y0, box.x1, box.y1)
        while node:
            polygon = mesh.polygons[job.tree.items[node - job.tree.branches]]
            for edge in range(polygon.first, polygon.end):
                if mesh.edges[edge].twin < 0:
                    job.walls.append(edge)
            node = next_leaf(job.tree, node, box.x0, box.y0, box.x1, box.y1)


@kernel
def _follow_walls(mesh: Mesh, job: _Outline) -> None:
    job.offsets.append(0)
    for first in range(len(mesh.edges)):
        if mesh.edges[first].twin >= 0 or job.positions[first] >= 0:
            continue
        wall = first
        while job.positions[wall] < 0:
            job.positions[wall] = len(job.points)
            point = job.points.push()
            point.x, point.y = mesh.edges[wall].x, mesh.edges[wall].y
            wall = mesh.edges[wall].next
            while mesh.edges[wall].twin >= 0:
                wall = mesh.edges[mesh.edges[wall].twin].next
        job.offsets.append(len(job.points))
