"""The GIS files that a library reads: GDAL's formats, archives of them, and GeoParquet."""

from .archive import ARCHIVES, read_archive
from .drivers import DRIVERS, json_driver
from .geoparquet import PARQUET, read_geoparquet
from .ogr import read_ogr
from .tables import read_table

__all__ = [
    "ARCHIVES",
    "DRIVERS",
    "PARQUET",
    "json_driver",
    "read_archive",
    "read_geoparquet",
    "read_ogr",
    "read_table",
]
