"""The record of one search on a grid."""

from typing import TYPE_CHECKING

import numpy as np

from ..jit.structs import Array
from ..results.path import Path
from ..results.trace import Trace
from .search.workspace import CRAWLED, ROUGH

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .grid import Grid


class GridTrace(Trace):
    """A search on a grid. For B*, `expanded` counts the steps taken.

    Attributes
    ----------
    visited : ndarray
        The cell of each expansion, in order, as rows of (x, y).
    crawled : ndarray of bool
        For each visit, whether a crawler of B* made it, and not a free explorer.
    coarse : ndarray of bool
        For each visit, whether it was the hierarchical search's visit to a tile's waypoint.
    """

    def __init__(self, grid: "Grid", ends: Array, path: Path | None, log: Array) -> None:
        y, x = np.divmod(log["cell"].astype(np.int64), grid.walkable.shape[1] + 2)
        super().__init__(grid.frame.to_user(ends), path, np.column_stack([x - 1, y - 1]))
        self.grid = grid
        self.crawled, self.coarse = log["kind"] == CRAWLED, log["kind"] == ROUGH

    def plot(self, ax: "Axes | None" = None, *, steps: int | None = None) -> "Axes":
        """Draw the grid, the first `steps` visits (default: all), and at the end the path."""
        from ..plot.grid import plot_trace

        return plot_trace(self, ax, steps)
