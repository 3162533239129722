"""The Grid class: it checks arguments, calls kernels and wraps results."""

from typing import Any

import numpy as np

from ..core.arguments import as_positive
from ..core.frame import Frame
from ..core.structs import Array
from .extent import Extent
from .inputs import as_angle, as_costs, as_walkable


class Grid:
    """A map of square cells."""

    def __init__(
        self,
        walkable: Any,
        cell_size: float = 1,
        origin: Any = (0, 0),
        angle: float = 0,
        *,
        costs: Any = None,
        frame: Frame | None = None,
    ) -> None:
        self._walkable = as_walkable(walkable)
        self.cell_size = as_positive(cell_size, "cell_size")
        self.angle = as_angle(angle)
        self.frame = frame or Frame()
        self.costs = None if costs is None else as_costs(costs, self._walkable)
        height, width = (side * self.cell_size for side in self._walkable.shape)
        self.extent = Extent(*self.frame.point(origin, "origin"), self.angle, width, height)

    @property
    def walkable(self) -> Array:
        """Whether each cell `[y, x]` is walkable; read-only."""
        view = self._walkable.view()
        view.flags.writeable = False
        return view

    @property
    def origin(self) -> tuple[float, float]:
        """The outer corner of cell [0, 0], in the user's coordinates."""
        x, y = self.frame.to_user(np.array([self.extent[:2]]))[0].tolist()
        return x, y

    @property
    def crs(self) -> Any:
        """The coordinate reference system, or None."""
        return self.frame.crs

    @property
    def nbytes(self) -> int:
        """The memory that the grid holds."""
        return self._walkable.nbytes + (0 if self.costs is None else self.costs.nbytes)

    def cells_to_plane(self, xy: Array) -> Array:
        """Map an (n, 2) array in cell units, where cell corners are integers, to the plane."""
        return self.extent.to_plane(np.asarray(xy, np.float64) * self.cell_size)
