"""Which of the two exact searches suits a map."""

import numpy as np

from ..mesh.mesh import Mesh
from .arcs import fill_arcs, make_arcs

# Among more corners than this that lie on curves, cones take quadratic time.
MOST_GENTLE_CORNERS = 1000
_GENTLE = np.cos(np.radians(10))
# The two are level about here, on the maps of the benchmarks.
_WIDE_VIEW, _MANY_ARCS = 30, 16
_SAMPLES = 12


def favours_cones(mesh: Mesh) -> bool:
    """Whether views are so wide that finding arcs costs more than the nearly straight ways do.

    A line runs free for pi times the area over the length of the walls, on average.
    """
    corners, walls = mesh.corners, mesh.edges[mesh.edges["twin"] < 0]
    if not len(corners) or mesh.globe:
        return False
    origin = complex(walls["x"][0], walls["y"][0])
    ends = mesh.edges[walls["next"]]
    a, b = (edges["x"] + 1j * edges["y"] - origin for edges in (walls, ends))
    area, length = (a.conj() * b).imag.sum() / 2, np.abs(b - a).sum()
    if np.pi**2 * area * len(corners) < _WIDE_VIEW * length**2:
        return False
    here, ahead, behind = (
        corners[f"{k}x"] + 1j * corners[f"{k}y"] for k in ("", "ahead_", "behind_")
    )
    gentle = np.sign((ahead - here) / (here - behind)).real > _GENTLE
    return bool(gentle.sum() < min(MOST_GENTLE_CORNERS, len(corners) / 2)) and _has_many_arcs(mesh)


def _has_many_arcs(mesh: Mesh) -> bool:
    """Wide views may be of open water, while the corners lie in inlets."""
    arcs = make_arcs(mesh)
    fill_arcs(mesh, arcs, len(mesh.corners) // _SAMPLES + 1)
    return bool(arcs.used[0] > _MANY_ARCS * np.count_nonzero(arcs.runs))
