"""The layers of a file that GDAL reads, by pyogrio."""

from functools import partial
from pathlib import Path
from typing import Any

import shapely

from ...core.errors import NavMeshError
from ...crs.units import may_be_lon_lat
from ..features import Features
from ..files import sidecar
from ..geojson import LON_LAT
from ..options import LoadOptions
from .choosing import Layers, chosen_features
from .damage import check_count, check_whole, real_nulls
from .drivers import Source, source_of
from .solids import plan_view, shapes_of_wkb

_UNDEFINED_DEGREES = "Undefined geographic SRS"
_MOST_PROBED = 16  # layers that are looked into; each look parses the whole file again


def read_ogr(path: Path, options: LoadOptions) -> Features:
    """The features of the layers named, or of the only layer."""
    return chosen_features(ogr_layers(path, needs_crs=options.crs is None), options)


def ogr_layers(path: Path, *, needs_crs: bool) -> Layers:
    """The layers that have geometry."""
    source = source_of(path)
    check_whole(path, source)
    with source.in_use():
        names = layer_names(source)
    return {name: partial(_layer, path, source, name, needs_crs) for name in names}


def layer_names(source: Source) -> list[str]:
    """The layers that have geometry, of a source that is in use."""
    found = source.pyogrio.list_layers(source.name)
    # The listing takes no open options, so it misses a geometry column that they name.
    names = [str(name) for name, kind in found if kind is not None or source.driver.options]
    if source.driver.has_empty_layers and len(names) <= _MOST_PROBED:
        return [name for name in names if any(_read(source, name)[2])]
    return names


def _read(source: Source, layer: str, **options: Any) -> Any:
    options = {"columns": [], "return_fids": True} | options | source.driver.options
    return source.pyogrio.raw.read(source.name, layer=layer, **options)


def _layer(path: Path, source: Source, name: str, needs_crs: bool) -> Features:
    with source.in_use():
        facts, ids, binary, _ = _read(source, name, **_without_nulls(path, source, name))
        if binary is None:
            raise NavMeshError("it has no column of geometry; name that column WKT or geometry")
        shapes = shapes_of_wkb(binary)
        check_count(path, source, len(ids))
    broken = shapely.is_missing(shapes) & ~real_nulls(path, source, ids, binary)
    if broken.any():
        raise NavMeshError(f"the feature with id {ids[broken][0]} in layer {name!r} is damaged")
    shapes, crs = plan_view(shapes), facts["crs"]
    if needs_crs and crs is None and path.suffix.lower() == ".shp":
        # GDAL passes over such a file in silence, and degrees would be measured as if flat.
        if prj := sidecar(path, ".prj"):
            raise NavMeshError(f"{prj.name} holds no CRS that GDAL can read; pass one with crs=")
    # A GeoPackage has two stand-ins for no CRS, and older GDAL writes the first for any numbers.
    if _UNDEFINED_DEGREES in str(crs) or (
        crs is None and source.driver.prefix.startswith("TopoJSON")
    ):
        is_lon_lat = may_be_lon_lat(shapes)
        return Features(shapes, crs=(crs or LON_LAT) if is_lon_lat else None, assumed=is_lon_lat)
    return Features(shapes, crs=None if "Undefined Cartesian SRS" in str(crs) else crs)


def _without_nulls(path: Path, source: Source, layer: str) -> dict[str, Any]:
    """Options that leave out the rows with no geometry, where the format has a filter for them.

    The filter also makes GDAL count the rows, where it would trust the count that a file states.
    """
    suffix = path.suffix.lower()
    if suffix not in (".gpkg", ".csv"):
        return {}
    facts = source.pyogrio.read_info(source.name, layer=layer, **source.driver.options)
    column = facts["geometry_name"] or "WKT"
    if suffix == ".gpkg":
        return {"where": '"{}" IS NOT NULL'.format(column.replace('"', '""'))}
    columns = [field for field in facts["fields"] if column.lower().endswith(field.lower())][:1]
    return {"where": f"\"{columns[0]}\" <> ''", "columns": columns} if columns else {}
