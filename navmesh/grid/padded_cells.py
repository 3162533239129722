"""A grid as kernels see it: one flat run of cells inside a blocked border.

The border spares every search a check of the map's edge. Kernels count x and y from the border's
corner, so the user's cell (0, 0) is (1, 1) here, and a cell's index is `y * stride + x`.
"""

import numpy as np

from ..jit.decorators import inline
from ..jit.structs import Array, Struct, array, record

WALL = record(ax=np.float64, ay=np.float64, bx=np.float64, by=np.float64)


class PaddedCells(Struct):
    """The cells, and where they lie in the plane."""

    open: Array = array(np.uint8)
    costs: Array = array(np.float64)  # empty when every cell costs 1
    walls: Array = array(WALL)  # of the mesh that the grid came from, in cells
    stride: int
    rows: int
    cheapest: float  # no walkable cell costs less
    typical: float  # a middling cost, which sets the scale of a queue
    x: float
    y: float
    cos: float
    sin: float
    cell_size: float
    tolerance: float  # in cells


def bordered(values: Array) -> Array:
    """A copy of a two-dimensional array inside a border of zeros."""
    padded = np.zeros((values.shape[0] + 2, values.shape[1] + 2), values.dtype)
    padded[1:-1, 1:-1] = values
    return padded


@inline
def split(cell: int, stride: int) -> tuple[int, int]:
    """The x and y of a cell."""
    y = np.int64(np.uint32(cell) // np.uint32(stride))  # unsigned: no fix-up for a negative index
    return cell - y * stride, y  # type: ignore[return-value]


@inline
def to_cells(padded: PaddedCells, x: float, y: float) -> tuple[float, float]:
    """A point of the plane in cell units, with cell centres on whole numbers."""
    x, y = x - padded.x, y - padded.y
    u, v = x * padded.cos + y * padded.sin, y * padded.cos - x * padded.sin
    return u / padded.cell_size + 0.5, v / padded.cell_size + 0.5


@inline
def centre(padded: PaddedCells, x: int, y: int) -> tuple[float, float]:
    """The centre of a cell, in the plane."""
    u, v = (x - 0.5) * padded.cell_size, (y - 0.5) * padded.cell_size
    return padded.x + (u * padded.cos - v * padded.sin), padded.y + (
        u * padded.sin + v * padded.cos
    )
