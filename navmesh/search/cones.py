"""What a point sees, polygon by polygon.

Each step appends the cones that go on to `work.cones`, and the corners in view to `work.met`.
Cones include their two rays and are never empty, which is enough to reach every point.
"""

from typing import Any

import numpy as np

from ..core.geometry import cross, distance, dot, is_same, norm, orient
from ..core.sphere import faces_antipode
from ..jit.decorators import inline, inner
from ..jit.intrinsics import prefetch
from ..jit.structs import List, growing, record
from ..jit.variants import on_globe
from ..mesh.mesh import Mesh, next_around
from .workspace import Workspace, is_open

RIGHT, LEFT, EITHER = 1, 2, 3  # which way a path may turn at a corner

# A point where a path starts or turns. `site` is a corner, or the complement of a start's polygon.
ROOT = record(
    x=np.float64,
    y=np.float64,
    cost=np.float64,
    bound=np.float64,  # no path to the goal through here costs less
    parent=np.int32,
    site=np.int32,
    turn=np.int32,
    turns=np.int32,  # all the turns that have been tried here at this cost
)
# What a root sees through `edge`, between two rays. A ray passes through its point, or leads
# straight away from it if its sign is -1. So every test is on the map's own, exact coordinates.
CONE = record(
    right_x=np.float64,
    right_y=np.float64,
    left_x=np.float64,
    left_y=np.float64,
    right_sign=np.int16,
    left_sign=np.int16,
    parent=np.int32,
    root=np.int32,
    edge=np.int32,  # of the polygon that it enters
)


class ConeWorkspace(Workspace):
    roots: List = growing(ROOT)
    root_of: List = growing(np.int32)  # by corner
    cones: List = growing(CONE)
    fan: List = growing(np.int32)  # the polygons that the last root opened lies in
    met: List = growing(np.int32)  # the corners that the last step saw
    stack: List = growing(np.int32)  # what comes before anything in the heap


@inline
def _add_cone(work: ConeWorkspace, root: int, parent: int, edge: Any, end: Any) -> Any:
    """Add the cone through the whole of an edge."""
    cone = work.cones.push()
    cone.right_x, cone.right_y, cone.left_x, cone.left_y = edge.x, edge.y, end.x, end.y
    cone.right_sign, cone.left_sign, cone.root, cone.edge = 1, 1, root, edge.twin
    cone.parent = parent
    return cone


@inline
def sides_of(cone: Any, root: Any, x: float, y: float) -> tuple[float, float]:
    """How far inside a cone's right ray and left ray a point is; only the signs are exact."""
    right = cone.right_sign * orient(root.x, root.y, cone.right_x, cone.right_y, x, y)
    return right, -cone.left_sign * orient(root.x, root.y, cone.left_x, cone.left_y, x, y)


@inline
def ray_meets_edge(root: Any, x: float, y: float, a: Any, b: Any) -> tuple[float, float]:
    """Where the line from a root through (x, y) meets the edge from a to b."""
    side_a, side_b = cross(root.x, root.y, x, y, a.x, a.y), cross(root.x, root.y, x, y, b.x, b.y)
    share = abs(side_a) / (abs(side_a) + abs(side_b) + 1e-300)
    return a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)


@inline
def _least_share(root: Any, x: float, y: float, a: Any, b: Any, size: float) -> float:
    """How much of the edge from a to b is surely passed before the ray through (x, y).

    `size` bounds their distances from the root. Rounding leaves nothing of an edge seen end on.
    """
    side_a, side_b = cross(root.x, root.y, x, y, a.x, a.y), cross(root.x, root.y, x, y, b.x, b.y)
    error = 1e-15 * size * (abs(x - root.x) + abs(y - root.y))
    return (abs(side_a) - error) / (abs(side_a) + abs(side_b) + error)


@inline
def cone_bound(mesh: Mesh, work: ConeWorkspace, index: int) -> float:
    """The least that a path through a cone's stretch of edge can cost."""
    cone = work.cones[index]
    root, a = work.roots[cone.root], mesh.edges[cone.edge]
    b = mesh.edges[a.next]
    # All is measured from the root. The best crossing divides the way as the ends' depths do.
    ax, ay, dx, dy = a.x - root.x, a.y - root.y, b.x - a.x, b.y - a.y
    x, y = work.goal_x - root.x, work.goal_y - root.y
    near, far = abs(dx * ay - dy * ax) + 1e-100, abs(dx * (y - ay) - dy * (x - ax))
    along = near * (x * dx + y * dy) - (near + far) * (ax * dx + ay * dy)
    share = along / ((near + far) * (dx * dx + dy * dy))
    size = abs(ax) + abs(ay) + abs(dx) + abs(dy)
    share = max(share, 0.0, _least_share(root, cone.left_x, cone.left_y, a, b, size))
    share = min(share, 1.0, 1 - _least_share(root, cone.right_x, cone.right_y, b, a, size))
    px, py = ax + share * dx, ay + share * dy
    rest = norm(px, py) + distance(px, py, x, y)
    return max(root.cost + rest, root.bound)


@on_globe(cone_bound)
@inner
def _lune_bound(mesh: Mesh, work: ConeWorkspace, index: int) -> float:
    cone = work.cones[index]
    root, a = work.roots[cone.root], mesh.edges[cone.edge]
    b, x, y = mesh.edges[a.next], work.goal_x, work.goal_y
    is_beyond = cross(a.x, a.y, b.x, b.y, x, y) >= 0
    rest = distance(root.x, root.y, x, y)
    slack = mesh.tolerance * (abs(b.x - a.x) + abs(b.y - a.y))
    is_end_on = abs(cross(a.x, a.y, b.x, b.y, root.x, root.y)) <= slack  # so rays meet it anywhere
    if not is_end_on and (not is_beyond or min(sides_of(cone, root, x, y)) < 0):
        px, py = ray_meets_edge(root, cone.right_x, cone.right_y, a, b)
        qx, qy = ray_meets_edge(root, cone.left_x, cone.left_y, a, b)
        one = distance(root.x, root.y, px, py) + distance(px, py, x, y)
        other = distance(root.x, root.y, qx, qy) + distance(qx, qy, x, y)
        # An ellipsoid has no mirrors, but a step along the edge saves at most twice its length.
        by_edge = min(one, other) if is_beyond else (one + other) / 2 - distance(px, py, qx, qy)
        rest = max(rest, by_edge)
    return max(root.cost + rest, root.bound)


@inline
def rays_end_in(_mesh: Mesh, _entry: int, _x: float, _y: float) -> bool:
    """Whether all the rays from a point meet again in the polygon of an edge, and so end there."""
    return False


@on_globe(rays_end_in)
@inline
def _holds_antipode(mesh: Mesh, entry: int, x: float, y: float) -> bool:
    a = mesh.edges[entry]
    if not faces_antipode(a.x, a.y, x, y):
        return False
    for edge in range(mesh.polygons[a.polygon].first, mesh.polygons[a.polygon].end):
        a, b = mesh.edges[edge], mesh.edges[mesh.edges[edge].next]
        if orient(a.x, a.y, b.x, b.y, x, y) > 0:
            return False
    return True


@inner
def _meet_along(mesh: Mesh, work: ConeWorkspace, edge: int, end: int, x: float, y: float) -> None:
    """Meet the corners from `edge` to `end` while the edges are in line with (x, y)."""
    while edge != end:
        a, b = mesh.edges[mesh.edges[edge].previous], mesh.edges[edge]
        if orient(x, y, a.x, a.y, b.x, b.y) != 0:
            return
        if b.corner >= 0:
            work.met.append(b.corner)
        edge = b.next


@inline
def cross_polygon(mesh: Mesh, work: ConeWorkspace, index: int) -> None:
    """Take a cone across its polygon, whose far edges are met from right to left."""
    cone = work.cones[index]
    root, edges = cone.root, mesh.edges
    x, y = work.roots[root].x, work.roots[root].y
    right_x, right_y, right_sign = cone.right_x, cone.right_y, cone.right_sign
    left_x, left_y, left_sign = cone.left_x, cone.left_y, cone.left_sign
    entry = cone.edge
    if rays_end_in(mesh, entry, x, y):
        return
    a = edges[edges[entry].next]
    clipped = True  # whether `a` is on or right of the right ray
    while True:
        b = edges[a.next]
        last = a.next == entry
        if clipped and not last:
            side = right_sign * orient(x, y, right_x, right_y, b.x, b.y)
            if side <= 0:
                if side == 0 and b.corner >= 0:
                    work.met.append(b.corner)
                a = b
                continue
        side = 1.0 if last else left_sign * orient(x, y, left_x, left_y, b.x, b.y)
        if side <= 0 and b.corner >= 0:
            work.met.append(b.corner)
        if is_open(work, a.gate, a.gate_size):
            child = _add_cone(work, root, index, a, b)
            prefetch(edges[a.twin])
            prefetch(edges[min(a.twin + 2, len(edges) - 1)])
            prefetch(edges[max(a.twin - 1, 0)])
            if clipped:
                child.right_x, child.right_y, child.right_sign = right_x, right_y, right_sign
            if side > 0:
                child.left_x, child.left_y, child.left_sign = left_x, left_y, left_sign
        if side >= 0:
            if side == 0:
                _meet_along(mesh, work, b.next, entry, x, y)
            return
        a, clipped = b, False


@inner
def open_start(mesh: Mesh, work: ConeWorkspace, root: int) -> None:
    """Look all round from a point, which may lie on edges and so in several polygons."""
    x, y = work.roots[root].x, work.roots[root].y
    work.fan.append(~work.roots[root].site)
    done = 0
    while done < len(work.fan):
        polygon = mesh.polygons[work.fan[done]]
        done += 1
        for i in range(polygon.first, polygon.end):
            a, b = mesh.edges[i], mesh.edges[mesh.edges[i].next]
            if a.corner >= 0 and not is_same(a.x, a.y, x, y):
                work.met.append(a.corner)
            if not is_open(work, a.gate, a.gate_size):
                continue
            if orient(x, y, a.x, a.y, b.x, b.y) > 0:
                _add_cone(work, root, -1, a, b)
            elif dot(x, y, a.x, a.y, b.x, b.y) <= 0:
                known = False
                for k in range(len(work.fan)):
                    known |= work.fan[k] == mesh.edges[a.twin].polygon
                if not known:
                    work.fan.append(mesh.edges[a.twin].polygon)


@inline
def _open_corner(mesh: Mesh, work: ConeWorkspace, root: int) -> None:
    """Look into a corner's shadow: between its wall and the line on from the parent root."""
    here = work.roots[root]
    x, y, turn, edges = here.x, here.y, here.turn, mesh.edges
    from_x, from_y = work.roots[here.parent].x, work.roots[here.parent].y
    # Go counter-clockwise from the wall. The line on is passed where the side stops being negative.
    out = mesh.corners[here.site].edge
    a = edges[edges[out].next]
    side_b = orient(from_x, from_y, x, y, a.x, a.y)
    shaded = turn != LEFT
    if shaded and a.corner >= 0:
        work.met.append(a.corner)
    while out >= 0:
        work.fan.append(edges[out].polygon)
        a = edges[edges[out].next]
        while a.next != out:
            b = edges[a.next]
            side_a, side_b = side_b, orient(from_x, from_y, x, y, b.x, b.y)
            passing = side_a < 0 and side_b >= 0 and turn != EITHER
            ends, begins = passing and shaded, passing and not shaded
            if (shaded or (begins and side_b > 0)) and is_open(work, a.gate, a.gate_size):
                if orient(x, y, a.x, a.y, b.x, b.y) > 0:
                    cone = _add_cone(work, root, -1, a, b)
                    if ends:
                        cone.left_x, cone.left_y, cone.left_sign = from_x, from_y, -1
                    elif begins:
                        cone.right_x, cone.right_y, cone.right_sign = from_x, from_y, -1
            shaded |= begins
            if shaded and b.corner >= 0 and not (ends and side_b > 0):
                work.met.append(b.corner)
            if ends:
                if side_b == 0:
                    _meet_along(mesh, work, b.next, out, x, y)
                return
            a = b
        out = next_around(mesh, out)


@inner
def open_root(mesh: Mesh, work: ConeWorkspace, root: int) -> None:
    """Take the first step from a root. It sees the whole of each polygon in `work.fan`."""
    work.fan.resize(0)
    if work.roots[root].site < 0:
        open_start(mesh, work, root)
    else:
        _open_corner(mesh, work, root)
