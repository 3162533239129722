"""What grids and fields share: square cells laid over a map."""

from typing import Any, overload

import numpy as np

from ..core.arguments import XY, Point, Points, is_one_point
from ..crs.frame import Frame
from ..jit.structs import Array
from .extent import Extent
from .inputs import as_cells, rounding


class Cells:
    """Cell (x, y) is `[y, x]` in the arrays. Its outer corner is x and y cells from `origin`."""

    def __init__(self, frame: Frame, extent: Extent, cell_size: float) -> None:
        self._frame, self._extent, self._cell_size = frame, extent, cell_size

    @property
    def cell_size(self) -> float:
        """The side of a cell."""
        return self._cell_size

    @property
    def extent(self) -> Extent:
        """The rectangle that the cells cover, in the plane."""
        return self._extent

    @property
    def origin(self) -> tuple[float, float]:
        """The outer corner of cell (0, 0), in the user's coordinates."""
        return self._to_user(self.extent[:2])

    @property
    def angle(self) -> float:
        """How far the cells are turned counter-clockwise about the origin, in radians."""
        return self.extent.angle

    @property
    def frame(self) -> Frame:
        """The user's coordinates."""
        return self._frame

    @property
    def crs(self) -> Any:
        """The coordinate reference system, or None."""
        return self.frame.crs

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and of columns."""
        return round(self.extent.height / self.cell_size), round(self.extent.width / self.cell_size)

    def cells_to_plane(self, xy: Array) -> Array:
        """Map an (n, 2) array in cell units, where cell corners are integers, to the plane."""
        return self.extent.to_plane(np.asarray(xy, np.float64) * self.cell_size)

    @overload
    def cell_at(self, point: Point) -> tuple[int, int] | None: ...
    @overload
    def cell_at(self, point: Points) -> Array: ...
    def cell_at(self, point: Any) -> Any:
        """The cell (x, y) that holds a point, or None; for many points, rows with -1 outside."""
        local = self.extent.to_local(self.frame.points(point, "point")) / self.cell_size
        sides, slack = np.array(self.shape[::-1]), rounding(self.extent, self.cell_size)
        inside = ((local >= -slack) & (local <= sides + slack)).all(axis=1)
        cells = np.where(inside[:, None], np.clip(local + slack, 0, sides - 1), -1).astype(np.int64)
        if is_one_point(point):
            return tuple(cells[0].tolist()) if inside[0] else None
        return cells

    @overload
    def center_of(self, cell: tuple[int, int]) -> XY: ...
    @overload
    def center_of(self, cell: Points) -> Array: ...
    def center_of(self, cell: Any) -> Any:
        """The point at the middle of a cell (x, y); an (n, 2) array for many."""
        points = self.frame.to_user(self.cells_to_plane(as_cells(cell, self.shape) + 0.5))
        return tuple(points[0].tolist()) if is_one_point(cell) else points

    def _to_user(self, point: Any) -> tuple[float, float]:
        x, y = self.frame.to_user(np.array([point], np.float64))[0].tolist()
        return x, y
