"""Pictures of paths."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D

from ..crs.frame import Frame
from ..jit.structs import Array
from ..results.path import Path
from .style import GOAL, PATH, START, map_axes

_BREAK = np.full((1, 2), np.nan)


def plot_paths(paths: Sequence[Path], ax: Axes | None = None, **style: Any) -> Axes:
    """Draw paths as one line, with their links dotted and their ends marked."""
    ax = map_axes(ax, paths[0].frame if paths else Frame())
    if not paths:
        return ax
    lines = [path.points for path in paths]
    walks, links = [], []
    for path in paths:
        for walk in np.split(path.line, [leg + 1 for leg in path.links]):
            walks += [path.frame.course(walk), _BREAK]
        links += [np.vstack([path.frame.course(path.line[i : i + 2]), _BREAK]) for i in path.links]
    width = 2.0 if len(paths) == 1 else 1.0
    style = {"color": PATH, "linewidth": width, "zorder": 6, **normalize_kwargs(style, Line2D)}
    ax.plot(*np.vstack(walks[:-1]).T, **style)
    if links:
        style.update(linestyle=":", label=None)
        ax.plot(*np.vstack(links).T, **style)
    mark_ends(ax, *(np.array([line[end] for line in lines]) for end in (0, -1)))
    return ax


def mark_ends(ax: Axes, starts: Array, goals: Array) -> None:
    """Mark starts and goals, given as (n, 2) arrays."""
    size = 8 if len(starts) == 1 else 3
    for points, marker, color in ((starts, "o", START), (goals, "X", GOAL)):
        ax.plot(*points.T, marker, color=color, markersize=size, mec="white", mew=0.5, zorder=7)
