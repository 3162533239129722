"""The frame of ground that is drawn from an angle, as in an isometric game."""

from typing import Any

import numpy as np
import shapely

from ..core.arguments import as_point, as_positive
from ..core.errors import NavMeshError
from ..jit.structs import Array
from .frame import Frame

_MOST_STRETCH = 1000.0
_DECIMALS = 9


def _unit(vectors: Array) -> Array:
    """Zero stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


class Squashed(Frame):
    """Pixels with y down. On the ground a pixel is one unit wide and `stretch` units deep."""

    identity = False

    def __init__(self, stretch: Any) -> None:
        super().__init__(y_down=True)
        self.stretch = as_positive(stretch, "stretch")
        if not 1 / _MOST_STRETCH <= self.stretch <= _MOST_STRETCH:
            raise NavMeshError(
                f"the ground is squashed by {self.stretch:g}; the limit is {_MOST_STRETCH:g} "
                f"either way"
            )

    def to_plane(self, points: Array) -> Array:
        return points * (1, self.stretch)

    def to_user(self, points: Array) -> Array:
        found = points / (1, self.stretch)
        # A short decimal that lands on the very same point is what the user wrote.
        short = np.round(found[:, 1], _DECIMALS)
        np.copyto(found[:, 1], short, where=short * self.stretch == points[:, 1])
        return found

    def normals_to_user(self, points: Array, normals: Array) -> Array:
        return _unit(normals * (1, self.stretch))

    def directions_to_user(self, directions: Array) -> Array:
        return _unit(directions / (1, self.stretch))

    def headings_to_user(self, headings: Array) -> Array:
        return np.arctan2(np.sin(headings) / self.stretch, np.cos(headings))

    def shapes_to_plane(self, shapes: Array) -> Array:
        return shapely.transform(shapes, self.to_plane)

    def fitted_to(self, *layers: Array) -> tuple[Frame, list[Array]]:
        return self, list(map(self.shapes_to_plane, layers))

    def point(self, value: Any, name: str) -> tuple[float, float]:
        x, y = as_point(value, name)
        return x, y * self.stretch
