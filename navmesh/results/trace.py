"""What the records of searches on meshes and on grids share."""

import os
from collections.abc import Callable
from typing import Any

from ..jit.structs import Array
from .path import Path


class Trace:
    """What a search did.

    Attributes
    ----------
    start, goal : tuple of float
        The query.
    path : Path or None
        As `find_path` gives it.
    visited : ndarray
        Where each expansion was, in order.
    expanded : int
        The number of expansions.
    """

    plot: Callable[..., Any]

    def __init__(self, ends: Array, path: Path | None, visited: Array) -> None:
        self.start, self.goal = map(tuple, ends.tolist())
        self.path, self.visited, self.expanded = path, visited, len(visited)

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
        return f"<Trace of {self.expanded:,} expansions: {self.path or 'no path'}>"
