"""Pictures of grids and of searches on them."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.patches import Patch
from matplotlib.transforms import Affine2D

from ..grid.cells import Cells
from ..jit.structs import Array
from .paths import mark_ends
from .shapes import fill_loops
from .steps import shown_steps
from .style import BLOCKED, EXPLORED, FREE, FRONT, LINK, MAP, PORTAL, fit_figure, map_axes

if TYPE_CHECKING:
    from ..grid.grid import Grid
    from ..grid.trace import GridTrace

_CELLS = ListedColormap([BLOCKED, FREE])
_PRICES = LinearSegmentedColormap.from_list("prices", ["#8a5a1c00", "#8a5a1c99"])
_MOST_QUADS = 800  # along a side, where a projection rules out drawing an image
_SMALL_CELLS = 150  # along a side; beyond it a lone cell is hard to see
_MOST_RUNS = 30_000  # beyond it an image is quicker than rectangles
_CORNERS = {
    "upper right": (1, 1),
    "upper left": (0, 1),
    "lower right": (1, 0),
    "lower left": (0, 0),
}


def plot_grid(grid: "Grid", ax: Axes | None = None) -> Axes:
    """Draw the cells, darker where they cost more."""
    is_new, ax = ax is None, map_axes(ax, grid.frame)
    paint_cells(ax, grid, grid.walkable.astype(np.uint8), cmap=_CELLS, vmin=0, vmax=1)
    if grid.costs is not None and grid.walkable.any():
        paint_cells(
            ax, grid, np.ma.masked_array(grid.costs, ~grid.walkable), cmap=_PRICES, zorder=MAP + 0.5
        )
    frame_cells(ax, grid)
    if is_new:
        fit_figure(ax)
    return ax


def frame_cells(ax: Axes, grid: Cells) -> None:
    """Show all the cells and no more."""
    height, width = grid.shape
    corners = _to_user(grid, [(0, 0), (width, 0), (width, height), (0, height)])
    (left, low), (right, high) = corners.min(axis=0), corners.max(axis=0)
    ax.set(xlim=(left, right), ylim=(high, low) if grid.frame.y_down else (low, high))


def plot_trace(trace: "GridTrace", ax: Axes | None = None, steps: int | None = None) -> Axes:
    """Draw the grid, and the search on it."""
    shown_steps(trace.expanded, steps)  # refuses bad steps before a figure opens
    ax = plot_grid(trace.grid, ax)
    draw_search(ax, trace, steps)
    if trace.crawled.any():
        _explain(ax, trace, {"free": EXPLORED, "crawling": PORTAL})
    elif trace.coarse.any():
        _explain(ax, trace, {"tiles": LINK, "cells": EXPLORED})
    return ax


def draw_search(
    ax: Axes, trace: "GridTrace", steps: int | None = None, *, explored: bool = True
) -> None:
    """Draw the first `steps` visits, and the path once they are all there."""
    count, front = shown_steps(trace.expanded, steps)
    if explored:
        grid, cells = trace.grid, trace.visited[:count]
        crawled, coarse = trace.crawled[:count], trace.coarse[:count]
        side = max(grid.walkable.shape)
        is_sparse = side > _SMALL_CELLS and (trace.expanded < 4 * side or trace.crawled.any())
        layers = (
            (cells[~crawled & ~coarse], EXPLORED),
            (cells[crawled], PORTAL),
            (cells[front], FRONT),
        )
        for chosen, color in layers:
            if is_sparse:
                _mark(ax, grid, chosen, marker="s", color=color)
            elif len(chosen):
                _fill(ax, grid, chosen, color)
        _mark(ax, grid, cells[coarse], marker="D", color=LINK)
    path = trace.path if count == trace.expanded else None
    if path is not None:
        path.plot(ax, linewidth=1.2)
    if path is None or not path.complete:
        mark_ends(ax, np.array([trace.start]), np.array([trace.goal]))


def _fill(ax: Axes, grid: "Grid", cells: Array, color: str) -> None:
    """Fill cells, as a rectangle for each run along a row."""
    height, width = grid.walkable.shape
    chosen = np.zeros((height, width + 2), bool)
    chosen[cells[:, 1], cells[:, 0] + 1] = True
    flat = chosen.ravel()
    y, x = np.divmod(np.flatnonzero(flat[1:] != flat[:-1]), width + 2)
    if len(x) > 2 * _MOST_RUNS:
        values = np.ma.masked_equal(chosen[:, 1:-1].view(np.uint8), 0)
        paint_cells(ax, grid, values, cmap=ListedColormap([color]), zorder=MAP)
        return
    left, right, low = x[::2], x[1::2], y[::2]
    corners = np.column_stack([left, low, right, low, right, low + 1, left, low + 1]).reshape(-1, 2)
    offsets = np.arange(0, len(corners) + 1, 4)
    smooth = max(height, width) > _SMALL_CELLS  # as the cells below are, or a seam would show
    fill_loops(
        ax, _to_user(grid, corners), offsets, facecolor=color, antialiased=smooth, zorder=MAP
    )


def _to_user(grid: Cells, xy: Any) -> Array:
    return grid.frame.to_user(grid.cells_to_plane(xy))


def _mark(ax: Axes, grid: "Grid", cells: Array, **style: Any) -> None:
    if len(cells):
        ax.plot(*_to_user(grid, cells + 0.5).T, linestyle="", markersize=2.4, mew=0, **style)


def _explain(ax: Axes, trace: "GridTrace", colors: dict[str, str]) -> None:
    """Put a legend in the corner that is farthest from both ends."""
    ends = ax.transLimits.transform([trace.start, trace.goal])
    corner: Any = max(_CORNERS, key=lambda name: np.hypot(*(ends - _CORNERS[name]).T).min())
    handles = [Patch(color=color, label=label) for label, color in colors.items()]
    ax.legend(handles=handles, loc=corner, fontsize="x-small")


def paint_cells(ax: Axes, grid: Cells, values: Array, **colors: Any) -> Any:
    """Colour each cell by its value, and return the artist."""
    colors.setdefault("zorder", 0)  # as an image has it; a mesh of quads would hide the ground
    height, width = values.shape
    if grid.frame.identity:
        placed = Affine2D().scale(grid.cell_size).rotate(grid.angle).translate(*grid.extent[:2])
        return ax.imshow(
            values,
            origin="lower",
            extent=(0, width, 0, height),
            transform=placed + ax.transData,
            aspect=grid.frame.aspect,
            interpolation="nearest" if max(height, width) <= _SMALL_CELLS else "antialiased",
            interpolation_stage="rgba",
            **colors,
        )
    every = -(-max(height, width) // _MOST_QUADS)
    x, y = np.meshgrid(np.r_[0:width:every, width], np.r_[0:height:every, height])
    corners = _to_user(grid, np.column_stack([x.ravel(), y.ravel()])).T.reshape(2, *x.shape)
    return ax.pcolormesh(*corners, values[::every, ::every], rasterized=True, **colors)
