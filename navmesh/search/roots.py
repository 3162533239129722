"""The tree of points where paths start and turn."""

from ..core.geometry import distance, orient
from ..core.lines import add_point
from ..jit.decorators import inline, inner
from ..mesh.mesh import Mesh
from .cones import EITHER, LEFT, RIGHT, ConeWorkspace

TIE = 1e-13  # costs this close, relatively, differ only by rounding


@inline
def clear_roots(mesh: Mesh, work: ConeWorkspace) -> None:
    """Begin a search that may go anywhere."""
    work.roots.resize(0)
    work.root_of.resize(len(mesh.corners))
    work.heap.resize(0)
    work.gate_mask = 0


@inline
def add_root(
    work: ConeWorkspace, x: float, y: float, cost: float, parent: int, site: int, turn: int
) -> int:
    """Add a root and return its number."""
    root = work.roots.push()
    root.x, root.y, root.cost, root.bound = x, y, cost, cost
    root.parent, root.site, root.turn, root.turns = parent, site, turn, turn
    return len(work.roots) - 1


@inline
def best_root(work: ConeWorkspace, corner: int) -> int:
    """The cheapest root at a corner so far, or -1."""
    root = work.root_of[corner]
    return root if root < len(work.roots) and work.roots[root].site == corner else -1


@inline
def is_outdone(work: ConeWorkspace, root: int) -> bool:
    """Whether a cheaper way to the same corner has been found since."""
    here = work.roots[root]
    return here.site >= 0 and here.cost > work.roots[work.root_of[here.site]].cost * (1 + TIE)


@inline
def turn_at(mesh: Mesh, work: ConeWorkspace, parent: int, corner: int) -> int:
    """Add a root at a corner in view, if it hides something and no better way is known, or -1."""
    c, origin = mesh.corners[corner], work.roots[parent]
    ahead = orient(origin.x, origin.y, c.x, c.y, c.ahead_x, c.ahead_y)
    behind = orient(origin.x, origin.y, c.x, c.y, c.behind_x, c.behind_y)
    if ahead < 0 and behind <= 0:
        turn = RIGHT
    elif behind > 0 and ahead >= 0:
        turn = LEFT
    elif ahead == 0 and behind == 0:
        turn = EITHER  # in line with a thin wall
    else:
        return -1
    cost = origin.cost + distance(origin.x, origin.y, c.x, c.y)
    rival = best_root(work, corner)
    if rival >= 0 and cost >= work.roots[rival].cost * (1 - TIE):
        best = work.roots[rival]
        if cost > best.cost * (1 + TIE) or turn & ~best.turns == 0:
            return -1
        best.turns |= turn
    else:
        work.root_of[corner] = len(work.roots)
    return add_root(work, c.x, c.y, cost, parent, corner, turn)


@inner
def line_back(work: ConeWorkspace, x: float, y: float, root: int) -> None:
    """Fill `work.line` with the way from a point, by a root, back to where that root started."""
    work.line.resize(0)
    add_point(work.line, x, y)
    while root >= 0:
        add_point(work.line, work.roots[root].x, work.roots[root].y)
        root = work.roots[root].parent
