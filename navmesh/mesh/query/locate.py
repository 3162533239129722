"""Which polygon a point is in, and on how many sides of a wall."""

import math
from typing import Any

from ...core.geometry import between, distance, nearest_on_segment, orient, segment_distance
from ...jit.decorators import inline, inner
from ...jit.structs import method
from ..boxes import next_leaf
from ..layout import sheet_of
from ..mesh import Mesh
from .probe import Probe, fresh_stamp

INSIDE, AT_EDGE = -1, -2


@inline
def exit_toward(mesh: Mesh, polygon: int, x: float, y: float) -> int:
    """An edge that a point is well beyond; else INSIDE if clear of all walls and vertices."""
    first, end = mesh.polygons[polygon].first, mesh.polygons[polygon].end
    edge, near, touched = end - 1, 0, 0
    for following in range(first, end):
        a, b = mesh.edges[edge], mesh.edges[following]
        dx, dy = b.x - a.x, b.y - a.y
        side, slack = dx * (y - a.y) - dy * (x - a.x), mesh.tolerance * (abs(dx) + abs(dy))
        if side <= slack:
            if side < -slack:
                return edge
            near, touched = near + 1, edge
        edge = following
    if near == 1 and mesh.edges[touched].twin >= 0:
        a, b = mesh.edges[touched], mesh.edges[mesh.edges[touched].next]
        near -= orient(a.x, a.y, b.x, b.y, x, y) >= 0
    return AT_EDGE if near else INSIDE


@inner
def holds(mesh: Mesh, polygon: int, x: float, y: float) -> bool:
    """Whether a point is exactly in or on a polygon."""
    for i in range(mesh.polygons[polygon].first, mesh.polygons[polygon].end):
        a, b = mesh.edges[i], mesh.edges[mesh.edges[i].next]
        if orient(a.x, a.y, b.x, b.y, x, y) < 0:
            return False
    return True


@inner
def edge_distance(mesh: Mesh, edge: int, x: float, y: float) -> float:
    """How far a point is from an edge."""
    a, b = mesh.edges[edge], mesh.edges[mesh.edges[edge].next]
    return segment_distance(x, y, a.x, a.y, b.x, b.y)


@inner
def nearest_edge(mesh: Mesh, polygon: int, x: float, y: float) -> tuple[int, float]:
    """The edge of a polygon that is nearest to a point, and how far away it is."""
    nearest, least = -1, math.inf
    for edge in range(mesh.polygons[polygon].first, mesh.polygons[polygon].end):
        gap = edge_distance(mesh, edge, x, y)
        if gap < least:
            nearest, least = edge, gap
    return nearest, least


@inner
def pulled_in(mesh: Mesh, polygon: int, x: float, y: float) -> tuple[float, float]:
    """A point that is off a polygon only by rounding, moved exactly onto it."""
    if holds(mesh, polygon, x, y):
        return x, y
    a = mesh.edges[nearest_edge(mesh, polygon, x, y)[0]]
    b = mesh.edges[a.next]
    x, y = nearest_on_segment(x, y, a.x, a.y, b.x, b.y)
    length, step = distance(a.x, a.y, b.x, b.y), 0.0
    while step <= mesh.tolerance:
        inward_x, inward_y = x + step * (a.y - b.y) / length, y + step * (b.x - a.x) / length
        if holds(mesh, polygon, inward_x, inward_y):
            return inward_x, inward_y
        step = max(2 * step, 1e-16 * (abs(x) + abs(y) + length))
    # The polygon is thinner here than a float can tell, so this is at its tip.
    return (a.x, a.y) if distance(x, y, a.x, a.y) < distance(x, y, b.x, b.y) else (b.x, b.y)


@inline
def set_place(place: Any, x: float, y: float, polygon: int) -> None:
    """Fill in a PLACE."""
    place.x, place.y, place.polygon, place.given_x, place.given_y = x, y, polygon, x, y
    place.z = math.nan


@inline
def add_place(probe: Probe, x: float, y: float, polygon: int) -> Any:
    """Append to `probe.places`, and return the new one."""
    place = probe.places.push()
    set_place(place, x, y, polygon)
    return place


@inner
def _add_side(mesh: Mesh, probe: Probe, polygon: int, x: float, y: float) -> None:
    """Add one place for all the polygons at a point that no wall parts from `polygon`."""
    first = len(probe.near)
    probe.near.append(polygon)
    probe.seen[polygon] = probe.stamp
    place, least = add_place(probe, x, y, polygon), math.inf
    while len(probe.near) > first:
        polygon = probe.near.pop()
        if least > 0:
            px, py = pulled_in(mesh, polygon, x, y)
            if distance(x, y, px, py) < least:
                place.x, place.y, place.polygon, least = px, py, polygon, distance(x, y, px, py)
        for edge in range(mesh.polygons[polygon].first, mesh.polygons[polygon].end):
            twin = mesh.edges[edge].twin
            if twin < 0 or probe.seen[mesh.edges[twin].polygon] == probe.stamp:
                continue
            if edge_distance(mesh, edge, x, y) <= mesh.tolerance:
                probe.seen[mesh.edges[twin].polygon] = probe.stamp
                probe.near.append(mesh.edges[twin].polygon)


@method(Mesh, "locate")
@inner
def locate(mesh: Mesh, probe: Probe, x: float, y: float) -> int:
    """Append a point's places to `probe.places`, and count them.

    There is none off the mesh, and one for each side of a thin wall or a pinch that it is on.
    Where there are sheets, it looks in `probe.sheet`.
    """
    tree, reach, node = mesh.sheet_tree, mesh.tolerance, 0
    across = x + probe.sheet * mesh.layout.stride
    probe.near.resize(0)
    while True:
        node = next_leaf(tree, node, across - reach, y - reach, across + reach, y + reach)
        if node == 0:
            break
        polygon = tree.items[node - tree.branches]
        depth = exit_toward(mesh, polygon, x, y)
        if depth == INSIDE:
            add_place(probe, x, y, polygon)
            return 1
        if depth == AT_EDGE:
            probe.near.append(polygon)
    first, stamp = len(probe.places), fresh_stamp(mesh, probe)
    for i in range(len(probe.near)):
        polygon = probe.near[i]
        if probe.seen[polygon] != stamp and (
            holds(mesh, polygon, x, y) or nearest_edge(mesh, polygon, x, y)[1] <= reach
        ):
            _add_side(mesh, probe, polygon, x, y)
    return len(probe.places) - first


@inner
def centre_of(mesh: Mesh, polygon: int) -> tuple[float, float]:
    """The mean of a polygon's vertices."""
    first, end = mesh.polygons[polygon].first, mesh.polygons[polygon].end
    x, y = 0.0, 0.0
    for edge in range(first, end):
        x, y = x + mesh.edges[edge].x, y + mesh.edges[edge].y
    return x / (end - first), y / (end - first)


@inner
def on_own_side(mesh: Mesh, probe: Probe, polygon: int, x: float, y: float) -> tuple[float, float]:
    """A point at a polygon's edge, moved just enough to be on the mesh and on one side only."""
    x, y = pulled_in(mesh, polygon, x, y)
    cx, cy = centre_of(mesh, polygon)
    first, share, probe.sheet = len(probe.places), 0.0, sheet_of(mesh.layout, polygon)
    while share < 1:
        moved_x, moved_y = between(x, y, cx, cy, share)
        sides = locate(mesh, probe, moved_x, moved_y)
        probe.places.resize(first)
        if sides == 1:
            break
        share = max(2 * share, 4 * mesh.tolerance / distance(x, y, cx, cy))
    share = min(2 * share, 1.0)  # with room to spare for a change of coordinates
    return between(x, y, cx, cy, share)
