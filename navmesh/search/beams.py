"""What a piece of a shape's outline sees, looking straight out from itself.

The rays that leave an arc come from its centre, so they are the cones of a root there whose cost is
minus the radius. A segment is taken for an arc so flat that the two differ by 1e-8 of its length.
"""

from typing import Any

from ..core.geometry import distance, nearest_on_segment, orient
from ..jit.decorators import inline, inner
from ..mesh.mesh import Mesh
from .cones import ConeWorkspace, sides_of

_FLAT = 1e7  # in lengths of the segment; beyond this, rounding costs more than flatness gains


@inline
def is_piece(seed: Any) -> bool:
    """Whether a seed is more than a point."""
    return seed.x != seed.end_x or seed.y != seed.end_y


@inner
def focus_of(seed: Any) -> tuple[float, float, float]:
    """Where a seed's rays come from, and how far behind it that is."""
    if seed.radius:
        return seed.centre_x, seed.centre_y, seed.radius
    dx, dy = seed.end_x - seed.x, seed.end_y - seed.y
    x, y = seed.x + (dx / 2 + _FLAT * dy), seed.y + (dy / 2 - _FLAT * dx)
    return x, y, distance(x, y, seed.x, seed.y)


@inner
def foot_on(seed: Any, x: float, y: float) -> tuple[float, float]:
    """The point of a seed whose ray passes through (x, y)."""
    gap = distance(seed.centre_x, seed.centre_y, x, y)
    if seed.radius == 0 or gap == 0:
        return nearest_on_segment(x, y, seed.x, seed.y, seed.end_x, seed.end_y)
    scale = seed.radius / gap
    return seed.centre_x + scale * (x - seed.centre_x), seed.centre_y + scale * (y - seed.centre_y)


@inline
def _add_beam(work: ConeWorkspace, seed: Any, root: int, edge: int) -> Any:
    cone = work.cones.push()
    cone.right_x, cone.right_y, cone.left_x, cone.left_y = seed.end_x, seed.end_y, seed.x, seed.y
    cone.right_sign, cone.left_sign, cone.root, cone.parent, cone.edge = 1, 1, root, -1, edge
    return cone


@inner
def open_beam(mesh: Mesh, work: ConeWorkspace, seed: Any, root: int) -> None:
    """As `open_root`. The first cone is the beam in its own polygon, which it has crossed."""
    here, polygon = work.roots[root], mesh.polygons[seed.polygon]
    work.fan.resize(0)
    _add_beam(work, seed, root, polygon.first)
    for edge in range(polygon.first, polygon.end):
        a, b = mesh.edges[edge], mesh.edges[mesh.edges[edge].next]
        a_right, a_left = sides_of(work.cones[0], here, a.x, a.y)
        b_right, b_left = sides_of(work.cones[0], here, b.x, b.y)
        ahead = here.cost + distance(here.x, here.y, a.x, a.y) > 0
        if a.corner >= 0 and ahead and min(a_right, a_left) >= 0:
            work.met.append(a.corner)
        if a.twin < 0 or orient(here.x, here.y, a.x, a.y, b.x, b.y) <= 0:
            continue
        # Two wedges overlap only if one of them holds the right ray of the other.
        holds_ray = a_right <= 0 < b_right
        if holds_ray or (a_right >= 0 and a_left > 0):
            cone = _add_beam(work, seed, root, a.twin)
            if not holds_ray:
                cone.right_x, cone.right_y = a.x, a.y
            if b_left > 0:
                cone.left_x, cone.left_y = b.x, b.y
