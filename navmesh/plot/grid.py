"""Pictures of grids and of searches on them."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.patches import Patch
from matplotlib.transforms import Affine2D

from ..core.arguments import as_count
from ..core.structs import Array
from .style import BLOCKED, EXPLORED, FREE, GOAL, LINK, PORTAL, START, map_axes

if TYPE_CHECKING:
    from ..grid.grid import Grid
    from ..grid.trace import GridTrace

_CELLS = ListedColormap([BLOCKED, FREE, EXPLORED, PORTAL])
_PRICES = LinearSegmentedColormap.from_list("prices", ["#8a5a1c00", "#8a5a1c99"])
_MOST_QUADS = 800  # along a side, where a projection rules out drawing an image
_SMALL_CELLS = 150  # along a side; beyond it a lone cell is hard to see


def plot_grid(grid: "Grid", ax: Axes | None = None) -> Axes:
    """Draw the cells, darker where they cost more."""
    return _draw(grid, ax, grid.walkable.astype(np.uint8))


def plot_trace(trace: "GridTrace", ax: Axes | None = None, steps: int | None = None) -> Axes:
    """Draw the first `steps` visits, and the path once they are all there."""
    count = trace.expanded if steps is None else as_count(steps, "steps", least=0)
    grid, cells = trace.grid, trace.visited[:count]
    crawled, rough = trace.crawled[:count], trace.rough[:count]
    free = ~crawled & ~rough
    picture = grid.walkable.astype(np.uint8)
    picture[cells[free, 1], cells[free, 0]] = 2
    picture[cells[crawled, 1], cells[crawled, 0]] = 3
    ax = _draw(grid, ax, picture)
    side = max(picture.shape)
    if side > _SMALL_CELLS and (trace.expanded < 4 * side or trace.crawled.any()):
        _mark(ax, grid, cells[free], marker="s", color=EXPLORED)
        _mark(ax, grid, cells[crawled], marker="s", color=PORTAL)
    _mark(ax, grid, cells[rough], marker="D", color=LINK)
    if trace.crawled.any():
        _explain(ax, {"free": EXPLORED, "crawling": PORTAL})
    elif trace.rough.any():
        _explain(ax, {"tiles": LINK, "cells": EXPLORED})
    if trace.path is not None and count >= trace.expanded:
        trace.path.plot(ax, linewidth=1.2)
    for point, marker, color in ((trace.start, "o", START), (trace.goal, "X", GOAL)):
        ax.plot(*point, marker, color=color, markersize=8, mec="white", mew=0.5, zorder=7)
    return ax


def _to_user(grid: "Grid", xy: Any) -> Array:
    return grid.frame.to_user(grid.cells_to_plane(xy))


def _mark(ax: Axes, grid: "Grid", cells: Array, **style: Any) -> None:
    if len(cells):
        ax.plot(*_to_user(grid, cells + 0.5).T, linestyle="", markersize=2.4, mew=0, **style)


def _explain(ax: Axes, colors: dict[str, str]) -> None:
    handles = [Patch(color=color, label=label) for label, color in colors.items()]
    ax.legend(handles=handles, loc="upper right", fontsize="x-small")


def _draw(grid: "Grid", ax: Axes | None, picture: Array) -> Axes:
    ax = map_axes(ax, grid.frame)
    _paint(ax, grid, picture, cmap=_CELLS, vmin=0, vmax=3)
    if grid.costs is not None and grid.walkable.any():
        _paint(ax, grid, np.ma.masked_array(grid.costs, ~grid.walkable), cmap=_PRICES)
    height, width = picture.shape
    corners = _to_user(grid, [(0, 0), (width, 0), (width, height), (0, height)])
    (left, low), (right, high) = corners.min(axis=0), corners.max(axis=0)
    ax.set(xlim=(left, right), ylim=(high, low) if grid.frame.y_down else (low, high))
    return ax


def _paint(ax: Axes, grid: "Grid", values: Array, **colors: Any) -> None:
    height, width = values.shape
    if grid.frame.identity:
        placed = Affine2D().scale(grid.cell_size).rotate(grid.angle).translate(*grid.extent[:2])
        ax.imshow(
            values,
            origin="lower",
            extent=(0, width, 0, height),
            transform=placed + ax.transData,
            aspect=grid.frame.aspect,
            interpolation="nearest" if max(height, width) <= _SMALL_CELLS else "antialiased",
            interpolation_stage="rgba",
            **colors,
        )
        return
    every = -(-max(height, width) // _MOST_QUADS)
    x, y = np.meshgrid(np.r_[0:width:every, width], np.r_[0:height:every, height])
    corners = _to_user(grid, np.column_stack([x.ravel(), y.ravel()])).T.reshape(2, *x.shape)
    ax.pcolormesh(*corners, values[::every, ::every], rasterized=True, **colors)
