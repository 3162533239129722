"""The nearest point on a wall."""

import math

from ...core.geometry import distance, nearest_on_segment
from ...core.heap import heap_pop, heap_push
from ...jit.decorators import inner
from ..boxes import box_distance
from ..mesh import Mesh
from .probe import Probe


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
    mesh: Mesh, probe: Probe, x: float, y: float, reach: float, component: int
) -> tuple[int, float]:
    """The next nearest wall within `reach` and its distance, or -1. Component -1 is any."""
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
        if component < 0 or polygon.component == component:
            for edge in range(polygon.first, polygon.end):
                if mesh.edges[edge].twin < 0:
                    px, py = wall_point(mesh, edge, x, y)
                    heap_push(heap, distance(x, y, px, py), ~edge)
    return -1, math.inf
