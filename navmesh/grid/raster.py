"""From a mesh's walls to a grid in which a cell is walkable only if all of it is free."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.arguments import as_positive
from ..core.errors import NavMeshError
from ..crs.frame import Frame
from ..jit.decorators import inner, kernel
from ..jit.structs import Array, Struct, array
from .extent import MAX_CELLS, Extent
from .grid import Grid
from .inputs import rounding
from .padded_cells import WALL

_FLIP, _CUT = 1, 2  # a wall passes just before the cell's centre; a wall passes through the cell


class _Canvas(Struct):
    walls: Array = array(WALL)  # in cells
    cells: Array = array(np.uint8)
    width: int
    height: int
    margin: float  # a wall this near a cell's border only touches the cell
    has_loops: int  # or else every cell that no wall cuts is left walkable


def rasterize(
    walls: Array,
    tolerance: float,
    cell_size: Any,
    frame: Frame,
    extent: Extent | None = None,
    free_centres: Callable[[Extent, float, tuple[int, int]], Array] | None = None,
) -> Grid:
    """The grid over `extent`, or else over the box round the walls.

    `walls` holds rows of x0, y0, x1, y1 in the plane. They form closed loops with free space on
    their left, so a thin wall appears once in each direction. They need form no loops if
    `free_centres` says, for an extent, cell size and shape, which cells' centres are free.
    """
    size = as_positive(cell_size, "cell_size")
    ends = np.asarray(walls, np.float64).reshape(-1, 2)
    extent = in_whole_cells(extent or box_around(ends), size, tolerance)
    width, height = (round(side / size) for side in extent[3:])
    local = extent.to_local(ends) / size
    margin = min(max(tolerance / size, rounding(extent, size)), 0.05)
    canvas = _Canvas(walls=local, width=width, height=height, margin=margin)
    canvas.cells = np.zeros(canvas.width * canvas.height, np.uint8)
    canvas.has_loops = free_centres is None
    _paint(canvas)
    walkable = canvas.cells.view(bool).reshape(canvas.height, canvas.width)
    if free_centres:
        walkable &= free_centres(extent, size, (height, width))
    return Grid._from_parts(walkable, size, extent[:3], frame, None, local + 0.5)


def in_whole_cells(extent: Extent, size: float, tolerance: float) -> Extent:
    """An extent rounded up to whole cells, of which there may not be too many."""
    width, height = _shape(extent, size, tolerance)
    if width * height > MAX_CELLS:
        raise NavMeshError(
            f"cell_size {size:g} gives {width:.4g} x {height:.4g} cells, over the limit of "
            f"{MAX_CELLS:,}; try a cell_size of {_fitting_size(extent, tolerance):g} or more"
        )
    return extent._replace(width=width * size, height=height * size)


def box_around(ends: Array) -> Extent:
    """The upright box round some points."""
    if not len(ends):
        raise NavMeshError("the mesh has no free space to rasterize")
    (x, y), (width, height) = ends.min(axis=0).tolist(), np.ptp(ends, axis=0).tolist()
    return Extent(x, y, 0.0, width, height)


def _shape(extent: Extent, size: float, tolerance: float) -> tuple[float, float]:
    """The columns and rows that cover an extent, as floats, which cannot overflow."""
    slack = min(tolerance, 0.05 * size)
    width, height = (max(float(np.ceil((side - slack) / size)), 1.0) for side in extent[3:])
    return width, height


def _fitting_size(extent: Extent, tolerance: float) -> float:
    """A round cell size that stays within the limit."""
    size = max(math.sqrt(extent.width * extent.height / MAX_CELLS), max(extent[3:]) / MAX_CELLS)
    while math.prod(_shape(extent, float(f"{size:.2g}"), tolerance)) > MAX_CELLS:
        size *= 1.02
    return float(f"{size:.2g}")


@inner
def _flip_rows(canvas: _Canvas, ax: float, ay: float, bx: float, by: float) -> None:
    """Note where a wall crosses the middle of each row."""
    if ay > by:  # both copies of a thin wall must round alike
        ax, ay, bx, by = bx, by, ax, ay
    for y in range(max(math.ceil(ay - 0.5), 0), min(math.ceil(by - 0.5), canvas.height)):
        x = max(math.ceil(ax + (y + 0.5 - ay) / (by - ay) * (bx - ax) - 0.5), 0)
        if x < canvas.width:
            canvas.cells[y * canvas.width + x] ^= _FLIP


@inner
def _cut_cells(canvas: _Canvas, au: float, av: float, bu: float, bv: float, steep: bool) -> None:
    """Block the cells that a wall enters; u is the axis along which it runs more, v the other."""
    columns, rows = (canvas.height, canvas.width) if steep else (canvas.width, canvas.height)
    margin, low_u, high_u = canvas.margin, min(au, bu), max(au, bu)
    slope = (bv - av) / (bu - au)
    for u in range(max(math.floor(low_u + margin), 0), min(math.ceil(high_u - margin), columns)):
        enters = av + slope * (max(u + margin, low_u) - au)
        leaves = av + slope * (min(u + 1 - margin, high_u) - au)
        first = math.floor(min(enters, leaves) + margin)
        end = math.ceil(max(enters, leaves) - margin)
        if first >= end and bu > au:
            # Along a border, block the cell on the wall's right. A solid wall has no free cell
            # there, and of a thin wall's two copies only this one blocks anything.
            first = first if steep else first - 1
            end = first + 1
        for v in range(max(first, 0), min(end, rows)):
            canvas.cells[u * canvas.width + v if steep else v * canvas.width + u] |= _CUT


@kernel
def _paint(canvas: _Canvas) -> None:
    for i in range(len(canvas.walls)):
        wall = canvas.walls[i]
        if canvas.has_loops:
            _flip_rows(canvas, wall.ax, wall.ay, wall.bx, wall.by)
        if abs(wall.by - wall.ay) > abs(wall.bx - wall.ax):
            _cut_cells(canvas, wall.ay, wall.ax, wall.by, wall.bx, True)
        elif wall.ax != wall.bx:
            _cut_cells(canvas, wall.ax, wall.ay, wall.bx, wall.by, False)
    cells = canvas.cells
    for y in range(canvas.height):
        inside = 1 - canvas.has_loops
        for cell in range(y * canvas.width, (y + 1) * canvas.width):
            inside ^= cells[cell] & _FLIP
            cells[cell] = inside & (cells[cell] < _CUT)
