"""Pictures as maps: in pixels, or where their georeference puts them."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from ..core.arguments import check_coordinates
from ..core.errors import NavMeshError
from ..crs.frame import Frame
from ..crs.projection import frame_for, within_poles
from ..crs.units import can_be_degrees
from ..grid.extent import Extent
from ..grid.grid import Grid
from ..jit.structs import Array
from .cells import SkewedCells
from .georeference import Georeference, georeference_of
from .geotiff import needs_gdal, read_geotiff
from .image import free_pixels, read_pixels

_SLACK = 1e-3  # in pixels: how far taking the pixels for squares may move the farthest corner
_LEAST_PLAIN_PIXEL = 0.01  # smaller ones are commoner in degrees than in metres


def read_picture(path: Path, obstacles: Any, walkable: Any, crs: Any) -> Grid | SkewedCells:
    """Without a georeference, one unit is a pixel and y runs down."""
    pixels, own = read_geotiff(path) if needs_gdal(path) else (read_pixels(path), Georeference())
    matrix, own_crs = georeference_of(path, own, needs_crs=crs is None)
    free = free_pixels(pixels, obstacles, walkable)
    if matrix is None:
        return Grid(free, frame=Frame(y_down=True))
    if np.linalg.det(matrix[:, :2]) < 0:  # as nearly always: rows run south, and a grid's north
        free, matrix = free[::-1], matrix @ [[1, 0, 0], [0, -1, len(free)], [0, 0, 1]]
    return _placed(free, matrix, own_crs if crs is None else crs)


def _placed(free: Array, matrix: Array, crs: Any) -> Grid | SkewedCells:
    (height, width), (across, up, origin) = free.shape, matrix.T
    corners = origin + [(0, 0), width * across, height * up, width * across + height * up]
    check_coordinates(corners, "its georeference")
    size, angle = math.hypot(*across), math.atan2(across[1], across[0])
    if crs is None and size < _LEAST_PLAIN_PIXEL:
        if can_be_degrees([*corners.min(axis=0), *corners.max(axis=0)]):
            raise NavMeshError(
                "it has no CRS, and its georeference may be in degrees; pass crs='EPSG:4326' for "
                "lon/lat, or crs='planar' for plain x and y"
            )
    if math.dist(up, (-across[1], across[0])) * height <= _SLACK * size:
        if (frame := frame_for(crs, within_poles(crs, corners, abs(matrix[1, 1])))).identity:
            return Grid(free, size, origin, angle, frame=frame)
    is_upright = abs(up @ across) / size * height <= _SLACK * size
    extent = Extent(
        float(origin[0]), float(origin[1]), angle, width * size, height * math.hypot(*up)
    )
    return SkewedCells(free, matrix, crs, extent if is_upright else None)
