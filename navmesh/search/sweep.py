"""Following all the cones of one root, except those that a better way has overtaken."""

from typing import Any

from ..core.geometry import cross, distance, heading, norm
from ..jit.decorators import inline, inner
from ..jit.variants import on_globe
from ..mesh.mesh import Mesh
from .cones import ConeWorkspace, cross_polygon, open_root
from .roots import best_root


@inline
def _distances_to(root: Any, a: Any, b: Any, share: float) -> tuple[float, float]:
    """How far a point of the edge ab is from a root, and from a."""
    dx, dy = share * (b.x - a.x), share * (b.y - a.y)
    return distance(root.x - a.x, root.y - a.y, dx, dy), norm(dx, dy)


@on_globe(_distances_to)
@inline
def _arcs_to(root: Any, a: Any, b: Any, share: float) -> tuple[float, float]:
    x, y = a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)
    return distance(root.x, root.y, x, y), distance(a.x, a.y, x, y)


@inline
def _is_beaten_by(
    mesh: Mesh, work: ConeWorkspace, root: Any, x: float, y: float, a: Any, b: Any
) -> bool:
    """Whether the way by a is shorter to where the ray through (x, y) meets the edge ab.

    If so, it is shorter to every point of the edge from a to there, and to all beyond them.
    """
    rival = best_root(work, a.corner) if a.corner >= 0 else -1
    if rival < 0:
        return False
    # The slack errs toward b, which matters for a ray that runs along the edge.
    dx, dy = heading(root.x, root.y, x, y)
    slack = mesh.tolerance * (abs(dx) + abs(dy))
    side_a = abs(cross(root.x, root.y, x, y, a.x, a.y)) + slack
    share = side_a / (side_a + abs(cross(root.x, root.y, x, y, b.x, b.y)))
    own, along = _distances_to(root, a, b, share)
    return (root.cost + own) * (1 - 1e-9) > work.roots[rival].cost + along


@inline
def is_beaten(mesh: Mesh, work: ConeWorkspace, index: int) -> bool:
    """Whether no shortest path can use a cone, going by the corners at its edge's ends."""
    cone = work.cones[index]
    root, left = work.roots[cone.root], mesh.edges[cone.edge]
    right = mesh.edges[left.next]
    return _is_beaten_by(mesh, work, root, cone.right_x, cone.right_y, left, right) or (
        _is_beaten_by(mesh, work, root, cone.left_x, cone.left_y, right, left)
    )


@inner
def sweep(mesh: Mesh, work: ConeWorkspace, root: int) -> None:
    """Fill `work.fan`, `work.cones` and `work.met` with what a root sees."""
    work.cones.resize(0)
    work.met.resize(0)
    open_root(mesh, work, root)
    done = 0
    while done < len(work.cones):
        if not is_beaten(mesh, work, done):
            cross_polygon(mesh, work, done)
        done += 1
    work.expanded += 1 + max(done, len(work.met))
