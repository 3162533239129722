"""A level's triangles, measured in cells with z up, and the geometry of one of them."""

import math
from typing import Any

import numpy as np

from ..jit.decorators import inline
from ..jit.spans import part_of
from ..jit.structs import Array, List, Struct, array, record

SPOT = record(x=np.float64, y=np.float64, z=np.float64)
CORNERS = record(a=np.int32, b=np.int32, c=np.int32)

# A triangle with its corners in order of y. `gx` and `gy` are its gradient, unless it is upright.
FACE = record(
    **dict.fromkeys("ax ay az bx by bz cx cy cz gx gy low high".split(), np.float64),
    solid=np.int32,
    slope=np.int32,
)
GENTLE, STEEP, UPRIGHT = range(3)
RING = 10  # room for the corners of a slice
Spot = tuple[float, float, float]

_FLAT = 1e-9  # a triangle with less area in plan is upright


class Level(Struct):
    vertices: Array = array(SPOT)
    faces: Array = array(CORNERS)
    solids: Array = array(np.int32)  # the solid that each face bounds, or -1
    bottoms: Array = array(np.float64)  # the lowest height of each solid


@inline
def fill_face(face: Any, level: Level, index: int, x: float, y: float, rise: float) -> None:
    """Describe a triangle of the level, with (x, y) as the origin."""
    i, j, k = level.faces[index].a, level.faces[index].b, level.faces[index].c
    if level.vertices[i].y > level.vertices[j].y:
        i, j = j, i
    if level.vertices[j].y > level.vertices[k].y:
        j, k = k, j
    if level.vertices[i].y > level.vertices[j].y:
        i, j = j, i
    a, b, c = level.vertices[i], level.vertices[j], level.vertices[k]
    face.ax, face.ay, face.az = a.x - x, a.y - y, a.z
    face.bx, face.by, face.bz = b.x - x, b.y - y, b.z
    face.cx, face.cy, face.cz = c.x - x, c.y - y, c.z
    face.low, face.high = min(a.z, b.z, c.z), max(a.z, b.z, c.z)
    area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)
    face.gx, face.gy, face.slope = 0.0, 0.0, UPRIGHT
    if abs(area) > _FLAT:
        face.gx = ((b.z - a.z) * (c.y - a.y) - (c.z - a.z) * (b.y - a.y)) / area
        face.gy = ((c.z - a.z) * (b.x - a.x) - (b.z - a.z) * (c.x - a.x)) / area
        face.slope = GENTLE if face.gx**2 + face.gy**2 <= rise * rise else STEEP


@inline
def height_on(face: Any, x: float, y: float) -> float:
    """The height of a triangle at a point that it covers."""
    z = face.az + face.gx * (x - face.ax) + face.gy * (y - face.ay)
    return min(max(z, face.low), face.high)


@inline
def span_between(
    ax: float, ay: float, bx: float, by: float, low: float, high: float
) -> tuple[float, float]:
    """The least and greatest x of an edge that rises in y, between two values of y."""
    if by < low or ay > high:
        return math.inf, -math.inf
    x0 = ax if ay >= low else ax + (low - ay) * (bx - ax) / (by - ay)
    x1 = bx if by <= high else ax + (high - ay) * (bx - ax) / (by - ay)
    return min(x0, x1), max(x0, x1)


@inline
def _within_edge(side: float, rate: float, first: float, last: float) -> tuple[float, float]:
    """The part of a range of t in which `side + t * rate` is not negative."""
    if rate > 0:
        return max(first, -side / rate), last
    if rate < 0:
        return first, min(last, -side / rate)
    return first, last if side >= 0 else -1.0


@inline
def stretch_over(
    face: Any, x: float, y: float, dx: float, dy: float, last: float
) -> tuple[float, float]:
    """From where to where, up to `last`, a ray lies over a triangle. It may be an empty range."""
    ax, ay, bx, by = face.ax - x, face.ay - y, face.bx - x, face.by - y
    cx, cy = face.cx - x, face.cy - y
    ab, bc, ca = ax * by - ay * bx, bx * cy - by * cx, cx * ay - cy * ax
    sign = 1.0 if ab + bc + ca > 0 else -1.0
    first, last = _within_edge(sign * ab, sign * ((bx - ax) * dy - (by - ay) * dx), 0.0, last)
    first, last = _within_edge(sign * bc, sign * ((cx - bx) * dy - (cy - by) * dx), first, last)
    return _within_edge(sign * ca, sign * ((ax - cx) * dy - (ay - cy) * dx), first, last)


@inline
def _add_crossing(ring: Array, count: int, p: Spot, q: Spot, z: float) -> int:
    t = (z - p[2]) / (q[2] - p[2])
    ring[count].x, ring[count].y = p[0] + t * (q[0] - p[0]), p[1] + t * (q[1] - p[1])
    return count + ((p[2] < z) != (q[2] < z))


@inline
def _add_edge(ring: Array, count: int, p: Spot, q: Spot, low: float, high: float) -> int:
    ring[count].x, ring[count].y = p[0], p[1]
    count += (low <= p[2]) & (p[2] < high)
    count = _add_crossing(ring, count, p, q, low if p[2] < q[2] else high)
    return _add_crossing(ring, count, p, q, high if p[2] < q[2] else low)


@inline
def slice_between(ring: Array, a: Spot, b: Spot, c: Spot, low: float, high: float) -> int:
    """Put the corners of a triangle's part between two heights in a ring, and count them."""
    count = _add_edge(ring, 0, a, b, low, high)
    count = _add_edge(ring, count, b, c, low, high)
    return _add_edge(ring, count, c, a, low, high)


@inline
def whole(items: List) -> Array:
    """A list as an array, which is quicker to index but good only until the list grows."""
    return part_of(items, 0, len(items))


@inline
def refill(items: List, count: int) -> None:
    """Make a list `count` zeros."""
    items.resize(count)
    filled = whole(items)
    for i in range(count):
        filled[i] = 0
