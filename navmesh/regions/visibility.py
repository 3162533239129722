"""The polygon that a point sees: cones go through the mesh from right to left and stop at walls.

The outline is written in order of angle, and each point is kept on its own side of the rays. So it
is star-shaped, and valid as it is.
"""

import math
from typing import Any

import numpy as np
import shapely

from ..core.batch import SLICE_WORK, run_rows
from ..core.geometry import POINT, cross, distance, orient, rows, segment_distance
from ..core.lines import add_point
from ..core.runs import offsets_of
from ..core.scratch import Scratch
from ..jit.decorators import inline, inner, kernel
from ..jit.structs import Array, List, Struct, array, growing, record
from ..mesh.mesh import Mesh
from ..mesh.query.places import Places
from ..mesh.query.probe import PLACE

_ARC = math.radians(1)  # a chord this long lies 4e-5 of the radius inside its circle
# What is seen of `edge`, between the rays through two vertices. Edges stand for their starts.
_WINDOW = record(edge=np.int32, right=np.int32, left=np.int32)


class _Looks(Struct):
    mesh: Mesh
    places: Array = array(PLACE)
    reach: float
    counts: Array = array(np.int64)


class _Eye(Scratch):
    x: float
    y: float
    windows: List = growing(_WINDOW)
    ring: List = growing(POINT)  # all the outlines, end to end
    first: int  # where the current one begins


def visible_polygons(mesh: Mesh, located: Places, reach: float, workers: int) -> Array:
    """What each point sees, in the plane; nothing off the mesh."""
    job = _Looks(mesh=mesh, places=located.places, reach=reach)
    job.counts = np.zeros(len(located.places), np.int64)

    def run(first: int, end: int) -> tuple[int, Array]:
        eye = _Eye.of_thread()
        end = _look_rows(job, eye, first, end)
        counts = job.counts[first:end]
        offsets = offsets_of(counts[counts > 0]), np.arange(np.count_nonzero(counts) + 1)
        shapes = np.full(end - first, shapely.Polygon())
        if len(eye.ring):
            kind = shapely.GeometryType.POLYGON
            shapes[counts > 0] = shapely.from_ragged_array(kind, rows(eye.ring.view()), offsets)
        return end, shapes

    sides = np.concatenate([np.empty(0, object), *run_rows(len(job.counts), run, workers)])
    found = np.full(len(located.counts), shapely.Polygon())
    found[located.owners] = sides
    for row in np.flatnonzero(located.counts > 1):  # on a thin wall or in a pinch
        found[row] = shapely.union_all(sides[located.offsets[row] : located.offsets[row + 1]])
    return found


@inline
def _push(eye: _Eye, edge: int, right: int, left: int) -> None:
    window = eye.windows.push()
    window.edge, window.right, window.left = edge, right, left


@inner
def _emit(eye: _Eye, x: float, y: float) -> None:
    """Write a point. One in line with its neighbours goes, as does a thin wall seen edge on."""
    while len(eye.ring) > eye.first + 1:
        before, last = eye.ring[len(eye.ring) - 2], eye.ring[len(eye.ring) - 1]
        if orient(before.x, before.y, last.x, last.y, x, y) != 0:
            break
        eye.ring.pop()
    if len(eye.ring) == eye.first + 1:
        last = eye.ring[eye.first]
        if last.x == x and last.y == y:
            return
    add_point(eye.ring, x, y)


@inner
def _beside(eye: _Eye, ray: Any, x: float, y: float, side: float) -> tuple[float, float]:
    """A point on a ray but for rounding, moved if need be to its left (1) or right (-1)."""
    dx, dy = ray.x - eye.x, ray.y - eye.y
    step = side * 2e-16 * (abs(x) + abs(y) + abs(eye.x) + abs(eye.y)) / (abs(dx) + abs(dy))
    while side * orient(eye.x, eye.y, ray.x, ray.y, x, y) < 0:
        x, y, step = x - step * dy, y + step * dx, 2 * step
    return x, y


@inline
def _hit(eye: _Eye, ray: Any, a: Any, b: Any, side: float) -> tuple[float, float]:
    """Where a ray meets the edge from a to b."""
    side_a = abs(cross(eye.x, eye.y, ray.x, ray.y, a.x, a.y))
    share = side_a / (side_a + abs(cross(eye.x, eye.y, ray.x, ray.y, b.x, b.y)) + 1e-300)
    return _beside(eye, ray, a.x + share * (b.x - a.x), a.y + share * (b.y - a.y), side)


@inner
def _emit_between(eye: _Eye, x: float, y: float, end: Any) -> None:
    """Write a point, unless rounding has put it out of order."""
    last = eye.ring[len(eye.ring) - 1]
    if orient(eye.x, eye.y, last.x, last.y, x, y) > 0 > orient(eye.x, eye.y, end[0], end[1], x, y):
        add_point(eye.ring, x, y)


@inner
def _emit_arc(eye: _Eye, reach: float, a: Any, b: Any, end: Any) -> None:
    """Write the points of the circle between the directions of a and b, at fixed angles."""
    begin = math.atan2(a[1] - eye.y, a[0] - eye.x)
    turn = cross(eye.x, eye.y, a[0], a[1], b[0], b[1])
    turn = math.atan2(abs(turn), (a[0] - eye.x) * (b[0] - eye.x) + (a[1] - eye.y) * (b[1] - eye.y))
    for k in range(math.ceil(begin / _ARC + 0.01), math.ceil((begin + turn) / _ARC - 0.01)):
        x, y = eye.x + reach * math.cos(k * _ARC), eye.y + reach * math.sin(k * _ARC)
        _emit_between(eye, x, y, end)


@inner
def _drawn_in(eye: _Eye, reach: float, p: Any, ray: Any, side: float) -> tuple[float, float]:
    scale = reach / distance(eye.x, eye.y, p[0], p[1])
    if scale >= 1:
        return p[0], p[1]
    return _beside(eye, ray, eye.x + scale * (p[0] - eye.x), eye.y + scale * (p[1] - eye.y), side)


@inner
def _emit_cut(eye: _Eye, reach: float, a: Any, b: Any, right: Any, left: Any) -> None:
    """Write a stretch of edge, with the circle in place of what lies beyond that."""
    begin, end = _drawn_in(eye, reach, a, right, 1.0), _drawn_in(eye, reach, b, left, -1.0)
    if orient(eye.x, eye.y, begin[0], begin[1], end[0], end[1]) <= 0:
        return
    _emit(eye, begin[0], begin[1])
    length = distance(a[0], a[1], b[0], b[1])
    ux, uy = (b[0] - a[0]) / length, (b[1] - a[1]) / length
    dx, dy = eye.x - a[0], eye.y - a[1]
    along, half = dx * ux + dy * uy, math.sqrt(max(reach**2 - (ux * dy - uy * dx) ** 2, 0.0))
    low, high = max(along - half, 0.0), min(along + half, length)
    if low >= high:
        _emit_arc(eye, reach, a, b, end)
    else:
        p, q = (a[0] + low * ux, a[1] + low * uy), (a[0] + high * ux, a[1] + high * uy)
        if low > 0:
            _emit_arc(eye, reach, a, p, end)
            _emit_between(eye, p[0], p[1], end)
        if high < length:
            _emit_between(eye, q[0], q[1], end)
            _emit_arc(eye, reach, q, b, end)
    _emit(eye, end[0], end[1])


@inner
def _look_through(job: _Looks, eye: _Eye, first: int) -> None:
    """Write what is seen through one edge that faces the eye."""
    edges, x, y, reach = job.mesh.edges, eye.x, eye.y, job.reach
    _push(eye, first, first, edges[first].next)
    while len(eye.windows):
        window = eye.windows.pop()
        edge, right, left = window.edge, window.right, window.left
        a, b, r, s = edges[edge], edges[edges[edge].next], edges[right], edges[left]
        if a.twin < 0 or (reach < math.inf and segment_distance(x, y, a.x, a.y, b.x, b.y) >= reach):
            p = (a.x, a.y) if a.x == r.x and a.y == r.y else _hit(eye, r, a, b, 1.0)
            q = (b.x, b.y) if b.x == s.x and b.y == s.y else _hit(eye, s, a, b, -1.0)
            if reach < math.inf:
                _emit_cut(eye, reach, p, q, r, s)
            elif orient(x, y, p[0], p[1], q[0], q[1]) > 0:
                _emit(eye, p[0], p[1])
                _emit(eye, q[0], q[1])
            continue
        # Go round the polygon behind from left to right, so that the rightmost is taken first.
        edge, last, clipped = edges[a.twin].previous, edges[a.twin].next, True
        while True:
            c = edges[edge]
            side = orient(x, y, s.x, s.y, c.x, c.y) if clipped and edge != last else -1.0
            if side < 0:
                done = edge == last or orient(x, y, r.x, r.y, c.x, c.y) <= 0
                _push(eye, edge, right if done else edge, left if clipped else c.next)
                clipped = False
                if done:
                    break
            edge = c.previous


@inner
def _is_on(mesh: Mesh, eye: _Eye, edge: int) -> bool:
    a, b = mesh.edges[edge], mesh.edges[mesh.edges[edge].next]
    between = (a.x - eye.x) * (b.x - eye.x) + (a.y - eye.y) * (b.y - eye.y) <= 0
    return between and orient(eye.x, eye.y, a.x, a.y, b.x, b.y) == 0


@inner
def _look(job: _Looks, eye: _Eye, polygon: int) -> None:
    """Go round the polygons that hold the eye, which may be on edges and walls."""
    mesh, edges = job.mesh, job.mesh.edges
    first = mesh.polygons[polygon].first
    while _is_on(mesh, eye, first):
        first = edges[first].next
    edge = first
    while True:
        a, b = edges[edge], edges[edges[edge].next]
        if not _is_on(mesh, eye, edge):
            if orient(eye.x, eye.y, a.x, a.y, b.x, b.y) > 0:
                _look_through(job, eye, edge)
            edge = a.next
        elif a.twin >= 0:
            edge = edges[a.twin].next
        else:
            if len(eye.ring) == eye.first or a.x != eye.x or a.y != eye.y:
                _emit(eye, eye.x, eye.y)
            edge = a.next
        if edge == first:
            return


@inner
def _close(eye: _Eye) -> None:
    ring, first = eye.ring, eye.first
    if len(ring) > first:
        _emit(eye, ring[first].x, ring[first].y)
    if len(ring) >= first + 4:
        a, b, c = ring[len(ring) - 2], ring[first], ring[first + 1]
        if orient(a.x, a.y, b.x, b.y, c.x, c.y) == 0:
            b.x, b.y = a.x, a.y
            ring.pop()
    if len(ring) < first + 4:
        ring.resize(first)


@kernel
def _look_rows(job: _Looks, eye: _Eye, row: int, end: int) -> int:
    """Write closed outlines for a while, and return the first row left."""
    eye.ring.resize(0)
    eye.windows.resize(0)
    while row < end and len(eye.ring) < SLICE_WORK // 8:
        eye.x, eye.y, eye.first = job.places[row].x, job.places[row].y, len(eye.ring)
        _look(job, eye, job.places[row].polygon)
        _close(eye)
        job.counts[row] = len(eye.ring) - eye.first
        row += 1
    return row
