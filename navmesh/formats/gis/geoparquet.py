"""GeoParquet, by GeoPandas and pyarrow. The GDAL in pyogrio's wheels cannot read it."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from shapely.errors import ShapelyError

from ...core.errors import NavMeshError
from ..features import Features
from ..files import MAX_FILE_BYTES, optional
from .solids import plan_view

PARQUET = ".parquet", ".geoparquet"
MAX_ROWS = 10_000_000


def read_geoparquet(path: Path) -> Features:
    """The shapes of the primary geometry column."""
    from ...crs.systems import as_registered

    table = parquet_table(path, [])
    crs = None if table.crs is None else as_registered(table.crs)
    return Features(plan_view(np.asarray(table.geometry)), crs=crs)


def parquet_table(path: Path, columns: list[str]) -> Any:
    """A GeoDataFrame of the primary geometry, and those of some columns that the file has."""
    arrow = optional("pyarrow", "reading GeoParquet", "parquet")
    geopandas = optional("geopandas", "reading GeoParquet", "parquet")
    from pyarrow import parquet
    from pyproj.exceptions import CRSError

    with path.open("rb") as file:  # a name could be taken for a URL
        try:
            facts = parquet.read_metadata(file)
            if b"geo" not in (facts.metadata or {}):
                raise NavMeshError("it is Parquet without GeoParquet's metadata")
            geometry = json.loads(facts.metadata[b"geo"])["primary_column"]
            _check_claims(facts, geometry)
            found = [name for name in columns if name in facts.schema.names]
            return geopandas.read_parquet(file, columns=[geometry, *found])
        except (arrow.ArrowException, CRSError, ShapelyError) as error:
            raise NavMeshError(f"GeoPandas cannot read it: {str(error)[:200]}") from None


def _check_claims(facts: Any, geometry: str) -> None:
    if facts.num_rows > MAX_ROWS:
        raise NavMeshError(f"it has {facts.num_rows:,} rows; the limit is {MAX_ROWS:,}")
    groups = map(facts.row_group, range(facts.num_row_groups))
    chunks = (group.column(i) for group in groups for i in range(group.num_columns))
    size = sum(c.total_uncompressed_size for c in chunks if c.path_in_schema.startswith(geometry))
    if size > MAX_FILE_BYTES:
        raise NavMeshError(f"it unpacks to {size:,} bytes; the limit is {MAX_FILE_BYTES:,}")
