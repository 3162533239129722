"""The damage that GDAL passes over in silence, which would leave walls out."""

import re
import struct
from pathlib import Path
from typing import Any
from xml.parsers import expat

import numpy as np

from ...core.errors import NavMeshError
from ...jit.structs import Array
from ..files import read_json, sidecar
from .drivers import Source

_LEAST_RECORD = 80  # the bytes of a line of two points in a Shapefile


def check_whole(path: Path, source: Source) -> None:
    """Refuse a file of which GDAL would read only a part."""
    if path.suffix.lower() == ".shp":
        with path.open("rb") as file:
            if 2 * struct.unpack(">I", file.read(28)[24:])[0] > path.stat().st_size:
                raise NavMeshError("it is cut short")
    elif path.suffix.lower() in (".gml", ".xml"):
        try:
            expat.ParserCreate().Parse(source.name, True)
        except expat.ExpatError as error:
            raise NavMeshError(f"it is not valid XML: {error}") from None
    elif path.suffix.lower() in (".mif", ".gmt"):  # a number that is cut is still a number
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - 1, 0))
            if file.read() not in b"\r\n)\x1a":
                raise NavMeshError("it is cut short, or its last line has no line break")
    elif source.driver.prefix.startswith("TopoJSON"):
        _check_arcs(read_json(path))


def check_count(path: Path, source: Source, count: int) -> None:
    """Refuse a file that is cut between features, where GDAL ends in silence."""
    if path.suffix.lower() == ".fgb":
        if count < source.pyogrio.read_info(source.name)["features"]:
            raise NavMeshError("it is cut short")
    elif path.suffix.lower() == ".mif" and (table := sidecar(path, ".mid")):
        lines = re.sub(rb'"[^"]*"', b"text", table.read_bytes()).splitlines()
        if count < (rows := sum(bool(line.strip(b" \t\x1a")) for line in lines)):
            raise NavMeshError(f"it is cut short: it has {count} of {table.name}'s {rows} rows")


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


def real_nulls(path: Path, source: Source, ids: Array, binary: Array) -> Array:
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
