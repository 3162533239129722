"""The layers of a file that GDAL reads, by pyogrio."""

import struct
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ...core.errors import NavMeshError
from ...crs.units import may_be_lon_lat
from ...jit.structs import Array
from ..features import Features
from ..files import read_json, sidecar
from ..geojson import LON_LAT
from ..options import LoadOptions
from .choosing import Layers, chosen_features
from .drivers import Source, source_of
from .solids import plan_view, shapes_of_wkb

_UNDEFINED_DEGREES = "Undefined geographic SRS"
_LEAST_RECORD = 80  # the bytes of a line of two points in a Shapefile
_MOST_PROBED = 16  # layers that are looked into; each look parses the whole file again


def read_ogr(path: Path, options: LoadOptions) -> Features:
    """The features of the layers named, or of the only layer."""
    return chosen_features(ogr_layers(path, needs_crs=options.crs is None), options)


def ogr_layers(path: Path, *, needs_crs: bool) -> Layers:
    """The layers that have geometry."""
    if path.suffix.lower() == ".shp":
        _check_length(path)
    source = source_of(path)
    if source.driver.prefix.startswith("TopoJSON"):
        _check_arcs(read_json(path))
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


def _check_length(path: Path) -> None:
    with path.open("rb") as file:
        head = file.read(28)
    if len(head) == 28 and head.startswith(b"\0\0"):
        if 2 * struct.unpack(">I", head[24:])[0] > path.stat().st_size:
            raise NavMeshError("it is cut short")


def _check_arcs(topology: dict[str, Any]) -> None:
    """GDAL reads a coordinate that is no number as zero, and drops an arc with a bad index."""

    def has_only(kinds: tuple[type, ...], value: Any) -> bool:
        is_list = isinstance(value, list)
        return all(has_only(kinds, item) for item in value) if is_list else type(value) in kinds

    shapes = [s for item in topology["objects"].values() for s in item.get("geometries", [item])]
    if not has_only((int, float), topology["arcs"]):
        raise NavMeshError("its arcs must hold only numbers")
    if not has_only((int,), [shape.get("arcs", []) for shape in shapes]):
        raise NavMeshError("its geometries must name their arcs by whole numbers")


def _read(source: Source, layer: str, **options: Any) -> Any:
    options = {"columns": [], "return_fids": True} | options | source.driver.options
    return source.pyogrio.raw.read(source.name, layer=layer, **options)


def _layer(path: Path, source: Source, name: str, needs_crs: bool) -> Features:
    with source.in_use():
        facts, ids, binary, _ = _read(source, name, **_without_nulls(path, source, name))
        if binary is None:
            raise NavMeshError("it has no column of geometry; name that column WKT or geometry")
        shapes = shapes_of_wkb(binary)
    broken = shapely.is_missing(shapes) & ~_real_nulls(path, source, ids, binary)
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


def _real_nulls(path: Path, source: Source, ids: Array, binary: Array) -> Array:
    """Which rows have no geometry in the file. GDAL also gives a damaged one as null."""
    suffix = path.suffix.lower()
    if suffix == ".shp":
        return _null_records(path)[ids]
    if suffix in (".gpkg", ".csv"):
        return np.zeros(len(ids), bool)
    nulls = np.array([wkb is None for wkb in binary], bool)
    if source.driver.prefix.startswith("ESRIJSON") and nulls.any():
        geometries = [row.get("geometry") or {} for row in read_json(path)["features"]]
        if any({"curveRings", "curvePaths"} & shape.keys() for shape in geometries):
            raise NavMeshError("it has true curves; export it with them densified")
        return np.array([not (shape.get("rings") or shape.get("paths")) for shape in geometries])
    return nulls


def _null_records(path: Path) -> Array:
    """Which records of a Shapefile are too short to hold an obstacle, by its index."""
    index, table = sidecar(path, ".shx"), sidecar(path, ".dbf")
    sizes = 2 * np.fromfile(index or path.with_suffix(".shx"), ">u4", offset=100)[1::2]
    # GDAL stops at the table's last row, whatever shapes are left.
    if table and (rows := np.fromfile(table, "<u4", 1, offset=4).sum()) < len(sizes):
        raise NavMeshError(f"it has {len(sizes)} shapes, but {table.name} has rows for {rows}")
    return sizes < _LEAST_RECORD
