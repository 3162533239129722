"""Many loops or segments as one artist, which draws far quicker than an artist for each."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline

from ..jit.structs import Array
from .style import LINK


def fill_loops(ax: Axes, points: Array, offsets: Array, **style: Any) -> None:
    """Draw closed loops as one patch."""
    if not len(points):
        return
    closed = np.insert(points, offsets[1:], points[offsets[:-1]], axis=0)
    codes = np.full(len(closed), Outline.LINETO, np.uint8)
    ends = offsets[1:] + np.arange(len(offsets) - 1)
    codes[ends], codes[ends - np.diff(offsets)] = Outline.CLOSEPOLY, Outline.MOVETO
    patch = PathPatch(Outline(closed, codes), **{"linewidth": 0, "snap": False, **style})
    patch.set_in_layout(False)  # measuring it would visit every vertex in Python
    ax.add_artist(patch)


def draw_segments(ax: Axes, starts: Array, ends: Array, **style: Any) -> None:
    """Draw separate segments as one line."""
    ax.plot(
        *np.stack([starts, ends, np.full_like(starts, np.nan)], axis=1).reshape(-1, 2).T, **style
    )


def draw_arrow(ax: Axes, start: Any, end: Any, two_way: bool) -> None:
    """Draw a link."""
    arrow = {"arrowstyle": "<|-|>" if two_way else "-|>", "color": LINK, "linewidth": 1.2}
    note = ax.annotate("", end, start, arrowprops=arrow, annotation_clip=False, zorder=5)
    note.set_in_layout(False)
    if note.arrow_patch is not None:
        note.arrow_patch.set_clip_box(ax.bbox)
