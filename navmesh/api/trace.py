"""The record of one search on a mesh."""

import os
from typing import TYPE_CHECKING

import numpy as np

from ..core.geometry import rows
from ..core.path import Path
from ..core.structs import Array
from ..search.work import Work
from .traveller import Traveller

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Trace:
    """What a search did.

    Attributes
    ----------
    path : Path or None
    expanded : int
        The number of expansions; 0 when the line was clear or there was plainly no way.
    visited : ndarray
        The polygon of each expansion, in order. With `radius` or `avoid`, these are polygons of
        the smaller mesh that was searched, which `plot` draws.
    rough : ndarray
        For "funnel" and "centers", the line that A* found, before the funnel straightened it.
    """

    def __init__(self, traveller: Traveller, ends: Array, path: Path | None, work: Work) -> None:
        self.traveller = traveller
        self.path, self.ends = path, traveller.frame.to_user(ends)
        self.visited = work.visited.view().astype(np.int64)
        self.expanded = len(self.visited)
        by_portals = traveller.method != "shortest" and path is not None and not path.links
        self.rough = traveller.frame.to_user(rows(work.rough.copy())[: None if by_portals else 0])

    def plot(
        self, ax: "Axes | None" = None, *, steps: int | None = None, **options: bool
    ) -> "Axes":
        """Draw the search, or only its first `steps` expansions, and return the Axes.

        `explored`, `corridor` and the options of `NavMesh.plot` switch layers on and off.
        """
        from ..plot.trace import plot_trace

        return plot_trace(self, ax, steps, **options)

    def save_gif(
        self, path: str | os.PathLike[str], *, frames: int = 40, seconds: float = 4, size: int = 640
    ) -> None:
        """Animate the search in at most `frames` pictures, `size` pixels on the longer side."""
        from ..plot.gif import save_gif

        save_gif(path, self, frames, seconds, size)

    def _repr_png_(self) -> bytes:
        from ..plot.notebook import map_png

        return map_png(self.plot)

    def __repr__(self) -> str:
        return f"<Trace of {self.expanded} expansions: {self.path}>"
