"""Which of the two exact searches suits a map."""

import numpy as np

from ..mesh.mesh import Mesh

# Among more corners than this that lie on curves, cones take quadratic time.
MOST_GENTLE_CORNERS = 1000
_GENTLE = np.cos(np.radians(10))
_WIDE_VIEW = 35  # where the two are level, on the maps of the benchmarks


def favours_cones(mesh: Mesh) -> bool:
    """Whether views are so wide that looking round costs more than the nearly straight ways do.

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
    return bool(gentle.sum() < min(MOST_GENTLE_CORNERS, len(corners) / 2))
