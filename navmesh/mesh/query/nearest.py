"""The nearest points on walls."""

import math

import numpy as np

from ...core.geometry import POINT, distance, nearest_on_segment
from ...core.heap import heap_pop, heap_push
from ...jit.decorators import inner, kernel
from ...jit.structs import Array, List, Struct, array, growing
from ..boxes import box_distance
from ..mesh import Mesh
from .locate import on_own_side, set_place
from .probe import PLACE, Probe

TIE = 5e-7  # distances this close, relatively, count as equal


class Nearest(Struct):
    points: Array = array(POINT)
    wanted: Array = array(np.bool_)  # as for `next_wall`
    lists_ties: int  # whether to list the places on all the nearest walls, or none
    slack: float  # what else a tie may differ by
    distances: Array = array(np.float64)  # infinite where there is no wall
    places: List = growing(PLACE)
    owners: List = growing(np.int64)


@inner
def start_walls(probe: Probe) -> None:
    """Begin listing walls by distance, for `next_wall`."""
    probe.heap.resize(0)
    heap_push(probe.heap, 0.0, 0)


@inner
def wall_point(mesh: Mesh, wall: int, x: float, y: float) -> tuple[float, float]:
    """The point of a wall that is nearest to (x, y)."""
    a, b = mesh.edges[wall], mesh.edges[mesh.edges[wall].next]
    return nearest_on_segment(x, y, a.x, a.y, b.x, b.y)


@inner
def next_wall(
    mesh: Mesh, probe: Probe, x: float, y: float, reach: float, wanted: Array
) -> tuple[int, float]:
    """The next nearest wall within `reach` and its distance, or -1.

    `wanted` says which components count; all do if it is empty.
    """
    tree, heap = mesh.tree, probe.heap
    while len(heap) and heap[0].key <= reach:
        gap = heap[0].key
        node = heap_pop(heap)  # negative for a wall
        if node < 0:
            return ~node, gap
        if node < tree.branches:
            for child in range(4 * node + 1, 4 * node + 5):
                gap = box_distance(tree, child, x, y)
                if gap <= reach and gap < math.inf:
                    heap_push(heap, gap, child)
            continue
        polygon = mesh.polygons[tree.items[node - tree.branches]]
        if not len(wanted) or wanted[polygon.component]:
            for edge in range(polygon.first, polygon.end):
                if mesh.edges[edge].twin < 0:
                    px, py = wall_point(mesh, edge, x, y)
                    heap_push(heap, distance(x, y, px, py), ~edge)
    return -1, math.inf


@inner
def _list_ties(mesh: Mesh, probe: Probe, job: Nearest, i: int, wall: int) -> None:
    x, y, reach = job.points[i].x, job.points[i].y, job.distances[i] * (1 + TIE) + job.slack
    while wall >= 0:
        px, py = wall_point(mesh, wall, x, y)
        end, polygon = mesh.edges[mesh.edges[wall].next], mesh.edges[wall].polygon
        if px != end.x or py != end.y:  # the next wall starts there, and is as near
            px, py = on_own_side(mesh, probe, polygon, px, py)
            set_place(job.places.push(), px, py, polygon)
            job.owners.append(i)
        wall = next_wall(mesh, probe, x, y, reach, job.wanted)[0]


@kernel
def _find_nearest(mesh: Mesh, probe: Probe, job: Nearest) -> None:
    for i in range(len(job.points)):
        x, y = job.points[i].x, job.points[i].y
        start_walls(probe)
        wall, job.distances[i] = next_wall(mesh, probe, x, y, math.inf, job.wanted)
        if job.lists_ties:
            _list_ties(mesh, probe, job, i, wall)


def nearest_walls(mesh: Mesh, points: Array, **options: object) -> Nearest:
    """How far points are from the walls. The options are fields of `Nearest`."""
    job = Nearest(points=points, distances=np.empty(len(points)), **options)
    _find_nearest(mesh, Probe.of_thread(), job)
    return job
