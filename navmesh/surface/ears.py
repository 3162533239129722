"""Triangles from faces in space, which may be concave, bent, or wound like a spiral stair."""

import math
from typing import Any

import numpy as np

from ..core.errors import NavMeshError
from ..core.geometry import cross
from ..jit.decorators import inner, kernel
from ..jit.structs import Array, List, Struct, array, growing
from ..mesh.linework import successors
from .planes import POINT3

MAX_SIDES = 10_000
_UPRIGHT = 8  # a face that is larger from the side than from above by this much is a wall


class _Faces(Struct):
    vertices: Array = array(POINT3)  # of each face in turn
    offsets: Array = array(np.int64)
    reach: float
    ring: List = growing(np.int64)
    triangles: List = growing(np.int64)


def triangles_of(vertices: Array, starts: Array, offsets: Array, reach: float) -> Array:
    """Rows of three vertices. A face's parts more than `reach` apart in height may overlap."""
    if (sides := int(np.diff(offsets).max(initial=3))) > MAX_SIDES:
        raise NavMeshError(f"a face has {sides:,} vertices; the limit is {MAX_SIDES:,}")
    if sides == 3:
        return starts.reshape(-1, 3)
    corners = _laid_down(vertices[starts], offsets)
    job = _Faces(vertices=corners, offsets=offsets, reach=reach)
    _clip_ears(job)
    return starts[job.triangles.view()].reshape(-1, 3)


def _laid_down(corners: Array, offsets: Array) -> Array:
    """The faces' corners, with the axes of walls exchanged so that they are seen from the front."""
    counts = np.diff(offsets)
    spokes = corners - corners[offsets[:-1]].repeat(counts, axis=0)
    normals = np.add.reduceat(np.cross(spokes, spokes[successors(offsets)]), offsets[:-1])
    facing = (np.abs(normals) * (1, 1, _UPRIGHT)).argmax(axis=1).repeat(counts)
    return np.take_along_axis(corners, (facing[:, None] + (1, 2, 3)) % 3, axis=1)


@inner
def _is_ear(job: _Faces, a: Any, b: Any, c: Any, sense: float) -> bool:
    slack = 1e-12 * ((c.x - a.x) ** 2 + (c.y - a.y) ** 2)
    if sense * cross(a.x, a.y, b.x, b.y, c.x, c.y) <= slack:
        return False
    low, high = min(a.z, b.z, c.z) - job.reach, max(a.z, b.z, c.z) + job.reach
    for i in range(len(job.ring)):
        p = job.vertices[job.ring[i]]
        ab, bc = cross(a.x, a.y, b.x, b.y, p.x, p.y), cross(b.x, b.y, c.x, c.y, p.x, p.y)
        ca = cross(c.x, c.y, a.x, a.y, p.x, p.y)
        is_corner = (ab == 0) + (bc == 0) + (ca == 0) > 1
        if min(sense * ab, sense * bc, sense * ca) >= -slack and low <= p.z <= high:
            if not is_corner:
                return False
    return True


@inner
def _riser(job: _Faces) -> int:
    """A corner right below its neighbour, once all but one other are higher; or -1.

    Its ear is upright, and the face goes on from the top of that.
    """
    count, lowest, found, ties = len(job.ring), math.inf, -1, 0
    for i in range(count):
        b = job.vertices[job.ring[i]]
        if b.z < lowest:
            lowest, found, ties = b.z, -1, 0
        ties += b.z == lowest
        for k in (count - 1, count + 1):
            c = job.vertices[job.ring[(i + k) % count]]
            if b.z == lowest and c.x == b.x and c.y == b.y and c.z > b.z:
                found = i
    return found if ties <= 2 else -1


@inner
def _best_ear(job: _Faces, sense: float) -> int:
    """The ear with the shortest cut, which on a stair is a rung."""
    riser = _riser(job)
    if riser >= 0:
        return riser
    count, best, least, spare, shortest = len(job.ring), -1, math.inf, 0, math.inf
    for i in range(count):
        a, b = job.vertices[job.ring[(i + count - 1) % count]], job.vertices[job.ring[i]]
        c = job.vertices[job.ring[(i + 1) % count]]
        cut = (c.x - a.x) ** 2 + (c.y - a.y) ** 2 + (c.z - a.z) ** 2
        if cut < shortest:
            spare, shortest = i, cut
        if cut < least and _is_ear(job, a, b, c, sense):
            best, least = i, cut
    return best if best >= 0 else spare


@kernel
def _clip_ears(job: _Faces) -> None:
    ring = job.ring
    for face in range(len(job.offsets) - 1):
        ring.resize(0)
        for i in range(job.offsets[face], job.offsets[face + 1]):
            ring.append(i)
        a, area = job.vertices[ring[0]], 0.0
        for i in range(2, len(ring)):
            b, c = job.vertices[ring[i - 1]], job.vertices[ring[i]]
            area += cross(a.x, a.y, b.x, b.y, c.x, c.y)
        while len(ring) > 2:
            ear = _best_ear(job, math.copysign(1.0, area)) if len(ring) > 3 else 1
            for k in range(-1, 2):
                job.triangles.append(ring[(ear + k + len(ring)) % len(ring)])
            for i in range(ear + 1, len(ring)):
                ring[i - 1] = ring[i]
            ring.pop()
