"""Pictures of paths."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D

from ..core.frame import Frame
from ..core.path import Path
from .style import GOAL, PATH, START, map_axes

_BREAK = np.full((1, 2), np.nan)


def plot_paths(paths: Sequence[Path], ax: Axes | None = None, **style: Any) -> Axes:
    """Draw paths as one line, with their links dotted and their ends marked."""
    ax = map_axes(ax, paths[0].frame if paths else Frame())
    if not paths:
        return ax
    lines = [path.points for path in paths]
    walks, links = [], []
    for path, line in zip(paths, lines, strict=True):
        walks += [np.insert(line, [leg + 1 for leg in path.links], np.nan, axis=0), _BREAK]
        links += [np.vstack([line[leg : leg + 2], _BREAK]) for leg in path.links]
    width, size = (2.0, 8) if len(paths) == 1 else (1.0, 3)
    style = {"color": PATH, "linewidth": width, "zorder": 6, **normalize_kwargs(style, Line2D)}
    ax.plot(*np.vstack(walks[:-1]).T, **style)
    if links:
        style.update(linestyle=":", label=None)
        ax.plot(*np.vstack(links).T, **style)
    for end, marker, color in ((0, "o", START), (-1, "X", GOAL)):
        x, y = np.array([line[end] for line in lines]).T
        ax.plot(x, y, marker, color=color, markersize=size, mec="white", mew=0.5, zorder=7)
    return ax
