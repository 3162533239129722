"""Where a line passes from one polygon to the next."""

import math

import numpy as np

from ...core.geometry import POINT, cross, distance, nearest_on_segment, rows, segment_distance
from ...jit.decorators import inline, kernel
from ...jit.structs import Array, Struct, array
from ..mesh import Mesh


class _Crossings(Struct):
    line: Array = array(POINT)
    polygons: Array = array(np.int64)
    found: Array = array(POINT)


def crossings_of(mesh: Mesh, line: Array, polygons: Array) -> Array:
    """A point between each two of the polygons that a line crosses."""
    job = _Crossings(
        line=line[:, :2], polygons=polygons, found=np.zeros(max(len(polygons) - 1, 0), POINT)
    )
    _find_crossings(mesh, job)
    return rows(job.found)


@inline
def crossing_of(
    mesh: Mesh, edge: int, x0: float, y0: float, x1: float, y1: float
) -> tuple[float, float]:
    """Where a leg that touches an edge does so."""
    a, b = mesh.edges[edge], mesh.edges[mesh.edges[edge].next]
    side_a, side_b = abs(cross(x0, y0, x1, y1, a.x, a.y)), abs(cross(x0, y0, x1, y1, b.x, b.y))
    if side_a + side_b <= 2 * mesh.tolerance * distance(x0, y0, x1, y1):
        return nearest_on_segment(x0, y0, a.x, a.y, b.x, b.y)
    share = side_a / (side_a + side_b)
    return a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)


@kernel
def _find_crossings(mesh: Mesh, job: _Crossings) -> None:
    current = 0
    for i in range(len(job.found)):
        polygon, least = mesh.polygons[job.polygons[i]], math.inf
        for leg in range(current, len(job.line) - 1):
            a, b = job.line[leg], job.line[leg + 1]
            for edge in range(polygon.first, polygon.end):
                twin = mesh.edges[edge].twin
                if twin >= 0 and mesh.edges[twin].polygon == job.polygons[i + 1]:
                    x, y = crossing_of(mesh, edge, a.x, a.y, b.x, b.y)
                    gap = segment_distance(x, y, a.x, a.y, b.x, b.y)
                    if gap < least:
                        job.found[i].x, job.found[i].y, least, current = x, y, gap, leg
            if least <= 4 * mesh.tolerance:
                break
