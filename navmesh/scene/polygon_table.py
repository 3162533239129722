"""A mesh's polygons as users read them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.geometry import rows
from ..jit.structs import Array
from ..mesh.layout import compacted
from ..mesh.mesh import Mesh
from .base_map import BaseMap


def _read_only(values: Array) -> Array:
    values = values.copy()
    values.flags.writeable = False
    return values


class Rows(Sequence[Array]):
    """Read-only rows of numbers that differ in length."""

    def __init__(self, values: Array, offsets: Array) -> None:
        self._values, self._offsets = _read_only(values.astype(np.int64)), offsets

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, row: Any) -> Any:
        chosen = range(len(self))[row]
        if isinstance(chosen, range):
            return [self[i] for i in chosen]
        return self._values[self._offsets[chosen] : self._offsets[chosen + 1]]

    def __repr__(self) -> str:
        shown = ", ".join(str(row.tolist()) for row in self[:6])
        return f"[{shown}{', ...' if len(self) > 6 else ''}]"


class PolygonTable(NamedTuple):
    vertices: Array
    polygons: Rows
    neighbors: Rows

    @staticmethod
    def of(mesh: Mesh, base_map: BaseMap, *, edited: bool) -> "PolygonTable":
        layout = compacted(mesh.layout) if edited else mesh.layout
        twins = mesh.edges["twin"]
        neighbors = np.where(twins < 0, -1, mesh.edges["polygon"][twins])
        owners = np.zeros(len(layout.points), np.int64)
        owners[layout.starts] = mesh.edges["polygon"]
        points = base_map.lifted(mesh, owners, rows(layout.points))
        vertices = _read_only(base_map.frame.to_user(points))
        return PolygonTable(
            vertices, Rows(layout.starts, layout.offsets), Rows(neighbors, layout.offsets)
        )
