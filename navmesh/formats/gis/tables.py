"""A GIS file's rows with their attributes, as a GeoDataFrame."""

from pathlib import Path
from typing import Any

from ...core.errors import NavMeshError
from ..files import optional
from .archive import ARCHIVES, unpacked
from .drivers import source_of
from .geoparquet import PARQUET, parquet_table
from .ogr import layer_names


def read_table(path: Path, columns: list[str]) -> Any:
    """The first layer's geometry, and those of some columns that it has."""
    if path.suffix.lower() in PARQUET:
        return parquet_table(path, columns)
    if path.suffix.lower() in ARCHIVES:
        with unpacked(path) as files:
            return read_table(next(iter(files.values())), columns)
    optional("geopandas", "reading places from a GIS file")
    source = source_of(path)
    with source.in_use():
        if not (layers := layer_names(source)):
            raise NavMeshError("it holds no shapes")
        return source.pyogrio.read_dataframe(source.name, layer=layers[0], columns=columns)
