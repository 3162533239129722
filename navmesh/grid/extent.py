"""Where a grid lies in the plane, and how large it may be."""

import math
from typing import NamedTuple

import numpy as np

from ..jit.structs import Array

MAX_CELLS = 2**28  # 16,384 x 16,384; a cell's index then fits 32 bits, whatever the grid's shape


class Extent(NamedTuple):
    """A rectangle in the plane, turned counter-clockwise by `angle` about its corner (x, y)."""

    x: float
    y: float
    angle: float
    width: float
    height: float

    def axis(self) -> tuple[float, float]:
        """The direction of the rectangle's rows, exact after quarter turns."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return (0.0 if abs(cos) < 1e-15 else cos), (0.0 if abs(sin) < 1e-15 else sin)

    def to_plane(self, local: Array) -> Array:
        """Convert an (n, 2) array of distances along the rectangle's sides."""
        cos, sin = self.axis()
        u, v = local[:, 0], local[:, 1]
        return np.column_stack([self.x + (u * cos - v * sin), self.y + (u * sin + v * cos)])

    def to_local(self, points: Array) -> Array:
        """The inverse of `to_plane`."""
        cos, sin = self.axis()
        x, y = points[:, 0] - self.x, points[:, 1] - self.y
        return np.column_stack([x * cos + y * sin, y * cos - x * sin])
