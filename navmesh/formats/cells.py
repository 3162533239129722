"""Maps of cells that a Grid cannot hold."""

from typing import Any, NamedTuple

import numpy as np
import shapely

from ..crs.frame import Frame
from ..grid.extent import Extent
from ..grid.grid import Grid
from ..jit.structs import Array
from ..mesh.linework import check_size
from ..scene.free_space import FreeSpace, free_space_of_grid, free_space_of_shapes


class _AffineFrame(Frame):
    """A frame whose plane counts cells."""

    identity = False

    def __init__(self, matrix: Array) -> None:
        super().__init__()
        self._axes, self._origin = matrix[:, :2].T, matrix[:, 2]

    def to_user(self, points: Array) -> Array:
        return points @ self._axes + self._origin


class SkewedCells(NamedTuple):
    """Cells that are not squares on the ground: (x, y) = matrix @ (column, row, 1)."""

    free: Array
    matrix: Array
    crs: Any
    extent: Extent | None  # in the user's coordinates, if the cells are rectangles there

    def source(self) -> FreeSpace:
        """The free space."""
        grid = Grid(self.free, frame=_AffineFrame(self.matrix))
        source = free_space_of_grid(grid, "planar" if self.crs is None else self.crs)
        return source._replace(extent=self.extent if source.frame.identity else None)


class LandAndWater(NamedTuple):
    """Two kinds of free cell that touch, with no way from one to the other. Rows run down."""

    land: Grid
    water: Array
    crs: Any
    cell_size: float = 1.0

    def source(self) -> FreeSpace:
        """The free space, with a thin wall along the shore."""
        land, water = self.land.walkable, self.water
        y, x0, x1 = _runs(land | water)
        floor = shapely.box(x0, y, x1, y + 1)
        y, x0, x1 = _runs(shores(land, water))
        across = np.column_stack([x0, y + 1, x1, y + 1])
        x, y0, y1 = _runs(shores(land.T, water.T))
        down = np.column_stack([x + 1, y0, x + 1, y1])
        walls = shapely.linestrings(np.vstack([across, down]).reshape(-1, 2, 2))
        source = free_space_of_shapes(floor, walls, self.crs, 0)
        source.frame.y_down = True
        return source._replace(extent=self.land.extent if source.frame.identity else None)


def shores(land: Array, water: Array) -> Array:
    """Whether each cell has the shore between it and the cell in the next row."""
    return (land[:-1] & water[1:]) | (water[:-1] & land[1:])


def _runs(cells: Array) -> tuple[Array, Array, Array]:
    """The row, first column and end of each run of true cells."""
    changes = np.diff(cells, axis=1, prepend=False, append=False)
    check_size(2 * int(np.count_nonzero(changes)))
    rows, columns = np.nonzero(changes)
    return rows[::2], columns[::2], columns[1::2]
