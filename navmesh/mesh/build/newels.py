"""A tiny post for each vertex that has over a full turn round it, as in a spiral stair.

The searches take it that no vertex has. Where a ramp leaves a floor, rounding alone can make one.
"""

import math

import numpy as np

from ...core.geometry import cross, orient, rows
from ...jit.decorators import inner, kernel
from ...jit.structs import Array, List, Struct, array, growing
from ..linework import Loops
from ..mesh import Mesh, next_around

ROUNDS = 16  # a post cuts a wall, and so may call for another at its far end
_NEWEL = 64  # tolerances, from its middle to its corners


class _Fans(Struct):
    seen: Array = array(np.bool_)
    wound: List = growing(np.int64)


def newels_of(mesh: Mesh) -> tuple[Loops, Array]:
    """The posts that a mesh with sheets lacks, and the sheet of each loop."""
    job = _Fans(seen=np.zeros(len(mesh.edges), bool))
    _find_wound(mesh, job)
    layout = mesh.layout
    edges = np.flatnonzero(np.isin(layout.starts, job.wound.view()))
    pairs = [layout.starts[edges], layout.sheets[mesh.edges["polygon"][edges]]]
    points, sheets = np.unique(pairs, axis=1)
    # Turned a little, so that walls and seams do not end at its corners.
    post = rows(_NEWEL * layout.tolerance * np.exp(-1j * (0.3 + 2 * np.pi / 3 * np.arange(3))))
    corners = (rows(layout.points)[points, None] + post).reshape(-1, 2)
    return Loops(corners, 3 * np.arange(len(points) + 1)), sheets


@inner
def _is_wound(mesh: Mesh, job: _Fans, first: int) -> bool:
    """Go round a vertex from an edge that leaves it, and say whether that is over a full turn."""
    v, ahead = mesh.edges[first], mesh.edges[mesh.edges[first].next]
    edge, angle, b = first, 0.0, ahead
    while edge >= 0 and not job.seen[edge]:
        job.seen[edge], a, b = True, b, mesh.edges[mesh.edges[edge].previous]
        along = (a.x - v.x) * (b.x - v.x) + (a.y - v.y) * (b.y - v.y)
        angle += math.atan2(abs(cross(v.x, v.y, a.x, a.y, b.x, b.y)), along)
        edge = next_around(mesh, edge)
    if abs(angle - 2 * math.pi) < 1e-6:
        return orient(v.x, v.y, ahead.x, ahead.y, b.x, b.y) != 0
    return angle > 2 * math.pi


@kernel
def _find_wound(mesh: Mesh, job: _Fans) -> None:
    for inside in range(2):  # fans that have walls begin at one
        for edge in range(len(mesh.edges)):
            if not job.seen[edge] and (inside or mesh.edges[edge].twin < 0):
                if _is_wound(mesh, job, edge):
                    job.wound.append(mesh.layout.starts[edge])
