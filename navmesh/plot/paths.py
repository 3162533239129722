"""Pictures of paths."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D

from ..core.runs import offsets_of
from ..crs.frame import Frame
from ..jit.structs import Array
from ..results.path import Path
from ..surface.shapes import Floor
from ..surface.slices import Slices
from .floors import FloorViews, floor_views, refuse_floors
from .style import GOAL, PATH, START, map_axes

_BREAK = np.full((1, 2), np.nan)
_MARK: dict[str, Any] = {"markersize": 8, "mec": "white", "mew": 0.5, "zorder": 7}


def plot_paths(
    paths: Sequence[Path],
    ax: Axes | None = None,
    *,
    floor: Floor = None,
    projection: str | None = None,
    **style: Any,
) -> Axes:
    """Draw paths as one line, with their links dotted and their ends marked."""
    if not paths:
        return ax or map_axes(ax, Frame())
    frame, width = paths[0].frame, 2.0 if len(paths) == 1 else 1.0
    style = {"color": PATH, "linewidth": width, "zorder": 6, **normalize_kwargs(style, Line2D)}
    if frame.ground:
        return _plot_on_floors(paths, floor_views(ax, frame, floor, projection, split=False), style)
    refuse_floors(floor, projection)
    ax = map_axes(ax, frame)
    lines = [path.points for path in paths]
    walks, links = [], []
    for path in paths:
        for walk in np.split(path.line, [leg + 1 for leg in path.links]):
            walks += [path.frame.course(walk), _BREAK]
        links += [np.vstack([path.frame.course(path.line[i : i + 2]), _BREAK]) for i in path.links]
    ax.plot(*np.vstack(walks[:-1]).T, **style)
    if links:
        style.update(linestyle=":", label=None)
        ax.plot(*np.vstack(links).T, **style)
    mark_ends(ax, *(np.array([line[end] for line in lines]) for end in (0, -1)))
    return ax


def _plot_on_floors(paths: Sequence[Path], views: FloorViews, style: dict[str, Any]) -> Axes:
    ax: Any = views.axes
    points, offsets = np.vstack([p.line for p in paths]), offsets_of(np.array([*map(len, paths)]))
    jumps = [first + leg for first, p in zip(offsets, paths, strict=False) for leg in p.links]
    every = Slices.of_segments(points[:-1], points[1:])
    walks = every.take(np.setdiff1d(every.owners, [*jumps, *offsets[1:-1] - 1]))
    if label := style.pop("label", None):  # once, on the Axes that the caller has
        ax.plot([], [], label=label, scalex=False, scaley=False, **style)
    views.lines(walks, shows_rest=True, **style)
    style["linestyle"] = ":"
    views.lines(every.take(np.array(jumps, int)), **style)
    for view in views if len(paths) == 1 and ax.name != "3d" else ():
        for cut, marker in (view.low, "v"), (view.high, "^"):
            if np.isfinite(cut):
                spots = walks.between(cut, cut).points
                view.plot(spots, marker=marker, linestyle="", color=style["color"], **_MARK)
    mark_ends(ax, *map(views.frame.to_user, (points[offsets[:-1]], points[offsets[1:] - 1])))
    return ax


def mark_ends(ax: Axes, starts: Array, goals: Array) -> None:
    """Mark starts and goals, given as arrays of the user's points."""
    size = 8 if len(starts) == 1 else 3
    for points, marker, color in ((starts, "o", START), (goals, "X", GOAL)):
        style: dict[str, Any] = _MARK | {"marker": marker, "color": color, "markersize": size}
        if points.shape[1] == 2:
            ax.plot(*points.T, linestyle="", **style)
        else:
            views = FloorViews.on(ax)
            views.marks(views.frame.to_plane(points), shows_rest=True, **style)
