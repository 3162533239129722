"""Shapefile and GeoPackage, by pyogrio."""

import struct
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..core.errors import NavMeshError
from ..crs.units import may_be_lon_lat
from ..jit.structs import Array
from ..mesh.build.shapes import as_shapes
from .features import NO_SHAPES, Features
from .files import optional, sidecar
from .layers import chosen, listed

_SIGNATURES = {".shp": b"\0\0\x27\x0a", ".gpkg": b"SQLite format 3\0"}
_UNDEFINED_DEGREES = "Undefined geographic SRS"
_LEAST_RECORD = 80  # the bytes of a line of two points in a Shapefile


def read_ogr(path: Path, obstacles: Any, walkable: Any, *, needs_crs: bool) -> Features:
    """The features of the layers named, or of the only layer."""
    _check_header(path)
    pyogrio = optional("pyogrio", "reading a Shapefile or GeoPackage")
    errors = pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of heights, measures and rings that we handle
            features = _features(pyogrio, path.absolute(), obstacles, walkable)
    except (*errors, shapely.errors.ShapelyError) as error:
        raise NavMeshError(f"GDAL cannot read it: {error}") from None
    except UnboundLocalError as error:  # what pyogrio makes of a CRS that it cannot decode
        if not isinstance(error.__context__, UnicodeDecodeError):
            raise
        raise NavMeshError("its CRS is not UTF-8 text; save it, or its .prj, as UTF-8") from None
    if needs_crs and features.crs is None and path.suffix.lower() == ".shp":
        # GDAL passes over such a file in silence, and degrees would be measured as if flat.
        if prj := sidecar(path, ".prj"):
            raise NavMeshError(f"{prj.name} holds no CRS that GDAL can read; pass one with crs=")
    return features


def _source_name(pyogrio: Any, path: Path) -> str:
    """A name by which GDAL opens this very file. pyogrio parses `!`, `;` and `?` as in a URL."""
    name = str(path)
    if pyogrio.util.vsi_path(name) == name:
        return name
    # It leaves these two forms alone. A subfile would miss the edits in a GeoPackage's journal.
    if path.suffix.lower() == ".gpkg":
        return 'GPKG:"{}"'.format(name.replace("\\", "\\\\").replace('"', '\\"'))
    return f"/vsisubfile/0,{name}"


def _check_header(path: Path) -> None:
    """GDAL goes by content, so without this any of its drivers could get the file."""
    with path.open("rb") as file:
        head = file.read(28)
    suffix = path.suffix.lower()
    if not head.startswith(_SIGNATURES[suffix]) or len(head) < 28:
        raise NavMeshError(f"it is not a {suffix} file")
    if suffix == ".shp" and 2 * struct.unpack(">I", head[24:])[0] > path.stat().st_size:
        raise NavMeshError("it is cut short")


def _features(pyogrio: Any, path: Path, obstacles: Any, walkable: Any) -> Features:
    found = pyogrio.list_layers(_source_name(pyogrio, path))
    names = [str(name) for name, kind in found if kind is not None]
    blocks = chosen(obstacles, "obstacles", names)
    floors = chosen(None if walkable is True else walkable, "walkable", names)
    if not blocks and not floors:
        if len(names) != 1:
            raise NavMeshError(f"name layers with obstacles= or walkable=; {listed(names)}")
        blocks = names
    layers = {name: _layer(pyogrio, path, name) for name in blocks + floors}
    crs = next((own for _, own in layers.values() if own is not None), None)

    def shapes_of(some: list[str]) -> Array:
        from ..crs.systems import reprojected

        parts = [NO_SHAPES]
        for shapes, own in map(layers.__getitem__, some):
            parts.append(shapes if own is None else reprojected(shapes, own, crs, "a layer"))
        return np.concatenate(parts)

    floor = Features(shapes_of(floors))
    floor = floor.as_walkable() if floors else floor
    walls = np.concatenate([shapes_of(blocks), floor.obstacles])
    return Features(walls, floor.walkable, crs, assumed=_UNDEFINED_DEGREES in str(crs))


def _null_records(path: Path) -> Array:
    """Which records of a Shapefile are too short to hold an obstacle, by its index."""
    index, table = sidecar(path, ".shx"), sidecar(path, ".dbf")
    sizes = 2 * np.fromfile(index or path.with_suffix(".shx"), ">u4", offset=100)[1::2]
    # GDAL stops at the table's last row, whatever shapes are left.
    if table and (rows := np.fromfile(table, "<u4", 1, offset=4).sum()) < len(sizes):
        raise NavMeshError(f"it has {len(sizes)} shapes, but {table.name} has rows for {rows}")
    return sizes < _LEAST_RECORD


def _layer(pyogrio: Any, path: Path, name: str) -> tuple[Array, Any]:
    # GDAL gives a damaged geometry as a null one, so the real nulls must be known. The filter
    # also makes it count the rows, where it would trust the count that a GeoPackage states.
    where, source = None, _source_name(pyogrio, path)
    if path.suffix.lower() == ".gpkg":
        column = pyogrio.read_info(source, layer=name)["geometry_name"].replace('"', '""')
        where = f'"{column}" IS NOT NULL'
    facts, ids, binary, _ = pyogrio.raw.read(
        source, layer=name, columns=[], where=where, force_2d=True, return_fids=True
    )
    with np.errstate(all="ignore"):
        shapes = shapely.from_wkb(binary, on_invalid="fix")
    broken = shapely.is_missing(shapes)
    if where is None:
        broken &= ~_null_records(path)[ids]
    if broken.any():
        raise NavMeshError(f"the feature with id {ids[broken][0]} in layer {name!r} is damaged")
    shapes, crs = as_shapes(shapes, "the map"), facts["crs"]
    # A GeoPackage has two stand-ins for no CRS, and older GDAL writes the first for any numbers.
    if _UNDEFINED_DEGREES in str(crs) and not may_be_lon_lat(shapes):
        return shapes, None
    return shapes, None if "Undefined Cartesian SRS" in str(crs) else crs
