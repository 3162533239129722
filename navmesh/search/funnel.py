"""The funnel algorithm: the shortest line through a corridor of portals."""

from ..core.geometry import distance, orient
from ..core.lines import add_point
from ..jit.decorators import inner
from ..jit.structs import Array
from ..mesh.mesh import Mesh
from ..mesh.query.locate import edge_distance
from .workspace import Workspace


@inner
def _is_shut(x: float, y: float, ax: float, ay: float, bx: float, by: float) -> bool:
    """Whether two points lie in one direction from (x, y)."""
    return orient(x, y, ax, ay, bx, by) == 0 and (ax - x) * (bx - x) + (ay - y) * (by - y) > 0


@inner
def pull_taut(mesh: Mesh, work: Workspace, portals: Array, x1: float, y1: float) -> None:
    """Continue `work.line` through some portals to (x1, y1)."""
    x, y = work.line[len(work.line) - 1].x, work.line[len(work.line) - 1].y
    first, end = 0, len(portals)
    # A portal that an end lies on constrains nothing, and would open the funnel flat.
    while first < end and edge_distance(mesh, portals[first], x, y) <= mesh.tolerance:
        first += 1
    while first < end and edge_distance(mesh, portals[end - 1], x1, y1) <= mesh.tolerance:
        end -= 1
    left_x, left_y, right_x, right_y = x, y, x, y
    left_at = right_at = i = first
    while i <= end:
        lx, ly, rx, ry = x1, y1, x1, y1
        if i < end:
            left = mesh.edges[portals[i]]
            lx, ly, rx, ry = left.x, left.y, mesh.edges[left.next].x, mesh.edges[left.next].y
        turned = False
        if orient(x, y, right_x, right_y, rx, ry) >= 0:
            turned = orient(x, y, left_x, left_y, rx, ry) > 0
            if turned:
                x, y, i = left_x, left_y, left_at
            else:
                right_x, right_y, right_at = rx, ry, i
        if not turned and orient(x, y, left_x, left_y, lx, ly) <= 0:
            turned = orient(x, y, right_x, right_y, lx, ly) < 0
            if turned:
                x, y, i = right_x, right_y, right_at
            else:
                left_x, left_y, left_at = lx, ly, i
        if mesh.layout.stride and not turned and i < end:
            # Once it has shut, the way may wind on to another floor, right over the apex.
            turned = _is_shut(x, y, left_x, left_y, right_x, right_y)
            if turned and distance(x, y, left_x, left_y) < distance(x, y, right_x, right_y):
                x, y, i = left_x, left_y, left_at
            elif turned:
                x, y, i = right_x, right_y, right_at
        if turned:
            add_point(work.line, x, y)
            left_x, left_y, right_x, right_y, left_at, right_at = x, y, x, y, i, i
        i += 1
    add_point(work.line, x1, y1)
