"""Convex footprints that stand on a mesh without being cut into it, and what they block."""

from typing import Any

import numpy as np

from ...core.geometry import POINT, cross, distance, segment_distance
from ...jit.decorators import inline, inner, kernel
from ...jit.structs import Array, Struct, array, record
from ..boxes import BOX, next_leaf
from ..mesh import Mesh
from .overlay import Footprints

_MOST_SIDES = 2000
_NEAR = 8  # tolerances: more than noding would close
# The unit normal points out of the footprint. `before` and `after` are the points beside its start.
_SIDE = record(out_x=np.float64, out_y=np.float64, before=np.int32, after=np.int32)


class Hindrances(Struct):
    """Clockwise loops. Side i starts at point i."""

    points: Array = array(POINT)
    sides: Array = array(_SIDE)
    offsets: Array = array(np.int64)
    boxes: Array = array(BOX)
    tolerance: float


def hindrances_of(footprints: Footprints, tolerance: float) -> Hindrances | None:
    """None unless each loop is convex, and thick enough to tell its sides apart."""
    points, offsets = footprints.loops()
    if len(points) > _MOST_SIDES:
        return None
    found = Hindrances(points=points, offsets=offsets, boxes=footprints.boxes, tolerance=tolerance)
    found.sides = np.empty(len(points), _SIDE)
    return found if _fill_sides(found) else None


@inline
def _height(shapes: Hindrances, side: int, x: float, y: float) -> float:
    """How far a point is outside the line of a side."""
    point, own = shapes.points[side], shapes.sides[side]
    return (x - point.x) * own.out_x + (y - point.y) * own.out_y


@kernel
def _fill_sides(shapes: Hindrances) -> bool:
    for loop in range(len(shapes.boxes)):
        first, end = shapes.offsets[loop], shapes.offsets[loop + 1]
        for i in range(first, end):
            side = shapes.sides[i]
            side.before, side.after = (i if i > first else end) - 1, i + 1 if i + 1 < end else first
            a, b = shapes.points[i], shapes.points[side.after]
            length = distance(a.x, a.y, b.x, b.y)
            if length <= _NEAR * shapes.tolerance:
                return False
            side.out_x, side.out_y = (a.y - b.y) / length, (b.x - a.x) / length
            low, high = 0.0, 0.0
            for k in range(first, end):
                height = _height(shapes, i, shapes.points[k].x, shapes.points[k].y)
                low, high = min(low, height), max(high, height)
            if high > shapes.tolerance / 2 or low > -_NEAR * shapes.tolerance:
                return False
        if first == end:
            return False
    return True


@inline
def _is_apart(box: Any, x0: float, y0: float, x1: float, y1: float, reach: float) -> bool:
    """Whether a box is farther than `reach` from that of a segment."""
    across = max(box.x0 - max(x0, x1), min(x0, x1) - box.x1)
    return max(across, box.y0 - max(y0, y1), min(y0, y1) - box.y1) > reach


@inner
def is_near(shapes: Hindrances, x: float, y: float) -> bool:
    """Whether a point is in a footprint, or all but on it."""
    for loop in range(len(shapes.boxes)):
        height = -np.inf
        for side in range(shapes.offsets[loop], shapes.offsets[loop + 1]):
            height = max(height, _height(shapes, side, x, y))
        if height <= _NEAR * shapes.tolerance:
            return True
    return False


@inner
def blocks(shapes: Hindrances, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether a segment goes into a footprint by more than the tolerance."""
    for loop in range(len(shapes.boxes)):
        if _is_apart(shapes.boxes[loop], x0, y0, x1, y1, 0.0):
            continue
        outside, right, left = -np.inf, 0.0, 0.0
        for i in range(shapes.offsets[loop], shapes.offsets[loop + 1]):
            outside = max(outside, min(_height(shapes, i, x0, y0), _height(shapes, i, x1, y1)))
            side = cross(x0, y0, x1, y1, shapes.points[i].x, shapes.points[i].y)
            right, left = max(right, -side), max(left, side)
        slack = shapes.tolerance
        if outside < -slack and min(right, left) >= slack * distance(x0, y0, x1, y1):
            return True
    return False


@inline
def sector_of(shapes: Hindrances, point: int, x: float, y: float) -> int:
    """0 if the line from (x, y) through a footprint's point only touches that footprint.

    Otherwise 1 if it goes on into it, and -1 if it has come through it.
    """
    one, other = _height(shapes, shapes.sides[point].before, x, y), _height(shapes, point, x, y)
    slack = 2 * shapes.tolerance
    return (min(one, other) > slack) - (max(one, other) < -slack)


@inner
def _pinches(shapes: Hindrances, loop: int, a: Any, b: Any) -> bool:
    """Whether a wall from a to b all but touches a side of a loop that may face it."""
    reach = _NEAR * shapes.tolerance
    if _is_apart(shapes.boxes[loop], a.x, a.y, b.x, b.y, reach):
        return False
    for i in range(shapes.offsets[loop], shapes.offsets[loop + 1]):
        side = shapes.sides[i]
        c, d = shapes.points[i], shapes.points[side.after]
        if side.out_x * (a.y - b.y) + side.out_y * (b.x - a.x) > distance(a.x, a.y, b.x, b.y) / 10:
            continue
        gap = min(
            segment_distance(a.x, a.y, c.x, c.y, d.x, d.y),
            segment_distance(b.x, b.y, c.x, c.y, d.x, d.y),
            segment_distance(c.x, c.y, a.x, a.y, b.x, b.y),
            segment_distance(d.x, d.y, a.x, a.y, b.x, b.y),
        )
        if gap <= reach:
            return True
    return False


@inner
def are_plain_on(shapes: Hindrances, mesh: Mesh) -> bool:
    """Whether no footprint leaves a gap of next to nothing, to a wall or to another."""
    tree, reach = mesh.tree, _NEAR * shapes.tolerance
    points, starts = mesh.layout.points, mesh.layout.starts
    for loop in range(len(shapes.boxes)):
        for i in range(shapes.offsets[loop]):
            if _pinches(shapes, loop, shapes.points[i], shapes.points[shapes.sides[i].after]):
                return False
        box = shapes.boxes[loop]
        x0, y0, x1, y1 = box.x0 - reach, box.y0 - reach, box.x1 + reach, box.y1 + reach
        node = next_leaf(tree, 0, x0, y0, x1, y1)
        while node:
            polygon = mesh.polygons[tree.items[node - tree.branches]]
            for edge in range(polygon.first, polygon.end):
                a = mesh.edges[edge]
                if a.twin < 0 and _pinches(
                    shapes, loop, points[starts[edge]], points[starts[a.next]]
                ):
                    return False
            node = next_leaf(tree, node, x0, y0, x1, y1)
    return True
