"""A distance field as a GeoTIFF."""

import shutil
import warnings
from typing import Any

import numpy as np

from ..grid.field import Field
from .files import optional, replacing


def save_field(field: Field, path: Any) -> None:
    """Write the costs and the nearest sources, with the picture's top row first."""
    rasterio = optional("rasterio", "saving a GeoTIFF")
    height, width = field.values.shape
    top, down = (0, 1) if field.frame.y_down else (height, -1)
    crs, to_file = field.frame.flat_system()
    corner, right, below = to_file(
        field.cells_to_plane(np.array([(0, top), (width, top), (0, height - top)]))
    )
    (a, d), (b, e) = (right - corner) / width, (below - corner) / height
    profile = {"width": width, "height": height, "count": 2, "dtype": "float64", "nodata": np.nan}
    profile |= {"crs": crs and crs.to_wkt(), "compress": "deflate", "bigtiff": "if_safer"}
    placed = rasterio.Affine(a, b, corner[0], d, e, corner[1])
    with replacing(path) as stream, rasterio.MemoryFile() as memory, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of cells that happen to lie as pixels do
        with memory.open(driver="GTiff", transform=placed, **profile) as file:
            file.write(field.values[::down], 1)
            file.write(np.where(field.nearest < 0, np.nan, field.nearest)[::down], 2)
            file.descriptions = "cost", "nearest"
        shutil.copyfileobj(memory, stream)
