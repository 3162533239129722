"""The nearest points of a mesh to points in space.

Height counts only for ground that a point cannot belong to.
"""

import math

import numpy as np

from ..core.geometry import distance
from ..core.heap import heap_pop, heap_push
from ..jit.decorators import inner, kernel
from ..jit.structs import Array, array
from ..mesh.boxes import box_distance
from ..mesh.layout import sheet_of
from ..mesh.mesh import Mesh
from ..mesh.query.locate import holds, nearest_edge, on_own_side, set_place
from ..mesh.query.nearest import Nearest, start_walls, wall_point
from ..mesh.query.probe import Probe
from .ground import Ground, height_on, is_within_reach

_TIE = 1e-9  # of the difference in height, which decides between floors that are as near


class _InSpace(Nearest):
    heights: Array = array(np.float64)  # NaN for a point that may be at any


def nearest_in_space(ground: Ground, mesh: Mesh, points: Array, **options: object) -> Nearest:
    """As `nearest_walls` with `lists_ties`, but with one place for each point, in any polygon."""
    job = _InSpace(points=points[:, :2], heights=points[:, 2], **options)
    job.distances = np.full(len(points), np.inf)
    _find_nearest(ground, mesh, Probe.of_thread(), job)
    return job


@inner
def _nearest_in(mesh: Mesh, polygon: int, x: float, y: float) -> tuple[float, float]:
    if holds(mesh, polygon, x, y):
        return x, y
    return wall_point(mesh, nearest_edge(mesh, polygon, x, y)[0], x, y)


@inner
def _nearest_polygon(ground: Ground, mesh: Mesh, probe: Probe, job: _InSpace, i: int) -> int:
    tree, heap, x, y = mesh.tree, probe.heap, job.points[i].x, job.points[i].y
    best, least = -1, math.inf
    start_walls(probe)
    while len(heap) and heap[0].key <= least:
        node = heap_pop(heap)
        if node < tree.branches:
            for child in range(4 * node + 1, 4 * node + 5):
                if box_distance(tree, child, x, y) < least:
                    heap_push(heap, box_distance(tree, child, x, y), child)
            continue
        polygon = tree.items[node - tree.branches]
        if len(job.wanted) and not job.wanted[mesh.polygons[polygon].component]:
            continue
        px, py = _nearest_in(mesh, polygon, x, y)
        rise = job.heights[i] - height_on(ground, probe, sheet_of(mesh.layout, polygon), px, py)
        rise = 0.0 if math.isnan(rise) else rise
        gap = math.hypot(distance(x, y, px, py), 0.0 if is_within_reach(ground, rise) else rise)
        if gap + _TIE * abs(rise) < least:
            best, least, job.distances[i] = polygon, gap + _TIE * abs(rise), gap
    return best


@kernel
def _find_nearest(ground: Ground, mesh: Mesh, probe: Probe, job: _InSpace) -> None:
    for i in range(len(job.points)):
        x, y = job.points[i].x, job.points[i].y
        polygon = -1 if math.isnan(x) else _nearest_polygon(ground, mesh, probe, job, i)
        if polygon >= 0:
            x, y = _nearest_in(mesh, polygon, x, y)
            x, y = on_own_side(mesh, probe, polygon, x, y)
            z = height_on(ground, probe, sheet_of(mesh.layout, polygon), x, y)
            place = job.places.push()
            set_place(place, x, y, polygon)
            place.z = z
            job.owners.append(i)
