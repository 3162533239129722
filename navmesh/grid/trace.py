"""The record of one search on a grid."""

import os
from typing import TYPE_CHECKING

import numpy as np

from ..core.path import Path
from ..core.structs import Array
from .work import CRAWLED, ROUGH

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .grid import Grid


class GridTrace:
    """What a search did.

    Attributes
    ----------
    path : Path or None
        As `find_path` gives it.
    expanded : int
        The number of nodes expanded; for B*, of steps taken.
    visited : ndarray
        Their cells in order, as rows of (x, y).
    crawled : ndarray of bool
        For each visit, whether a crawler of B* made it, and not a free explorer.
    rough : ndarray of bool
        For each visit, whether it was the hierarchical search's visit to a tile's waypoint.
    start, goal : tuple of float
        The query, in the user's coordinates.
    """

    def __init__(self, grid: "Grid", ends: Array, path: Path | None, log: Array) -> None:
        self.grid, self.path, self.expanded = grid, path, len(log)
        self.start, self.goal = map(tuple, grid.frame.to_user(ends).tolist())
        y, x = np.divmod(log["cell"].astype(np.int64), grid.walkable.shape[1] + 2)
        self.visited = np.column_stack([x - 1, y - 1])
        self.crawled, self.rough = log["kind"] == CRAWLED, log["kind"] == ROUGH

    def plot(self, ax: "Axes | None" = None, *, steps: int | None = None) -> "Axes":
        """Draw the grid, the first `steps` visits (default: all), and at the end the path."""
        from ..plot.grid import plot_trace

        return plot_trace(self, ax, steps)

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
        return f"<GridTrace: {self.expanded:,} expanded, {self.path or 'no path'}>"
