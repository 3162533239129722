"""Shapefile and GeoPackage, by pyogrio."""

import struct
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..core.errors import NavMeshError
from ..core.structs import Array
from ..mesh.shapes import as_shapes
from .features import NO_SHAPES, Features, can_be_degrees
from .files import optional
from .layers import chosen, listed

_SIGNATURES = {".shp": b"\0\0\x27\x0a", ".gpkg": b"SQLite format 3\0"}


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
    if needs_crs and features.crs is None and path.suffix.lower() == ".shp":
        # GDAL passes over such a file in silence, and degrees would be measured as if flat.
        for sidecar in filter(Path.exists, map(path.with_suffix, (".prj", ".PRJ"))):
            raise NavMeshError(
                f"{sidecar.name} holds no CRS that GDAL can read; pass one with crs="
            )
    return features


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
    names = [str(name) for name, kind in pyogrio.list_layers(path) if kind is not None]
    blocks = chosen(obstacles, "obstacles", names)
    floors = chosen(None if walkable is True else walkable, "walkable", names)
    if not blocks and not floors:
        if len(names) != 1:
            raise NavMeshError(f"name layers with obstacles= or walkable=; {listed(names)}")
        blocks = names
    layers = {name: _layer(pyogrio, path, name) for name in blocks + floors}
    crs = next((own for _, own in layers.values() if own is not None), None)

    def shapes_of(some: list[str]) -> Array:
        from ..core.crs.systems import reprojected

        found = [NO_SHAPES]
        for shapes, own in map(layers.__getitem__, some):
            found.append(shapes if own is None else reprojected(shapes, own, crs, "a layer"))
        return np.concatenate(found)

    floor = Features(shapes_of(floors))
    floor = floor.as_walkable() if floors else floor
    return Features(np.concatenate([shapes_of(blocks), floor.obstacles]), floor.walkable, crs)


def _layer(pyogrio: Any, path: Path, name: str) -> tuple[Array, Any]:
    facts, _, binary, _ = pyogrio.raw.read(path, layer=name, columns=[], force_2d=True)
    with np.errstate(all="ignore"):
        shapes = shapely.from_wkb(binary, on_invalid="fix")
    if (broken := shapely.is_missing(shapes) & np.not_equal(binary, np.array(None))).any():
        raise NavMeshError(f"feature {broken.argmax() + 1} of layer {name!r} is damaged")
    shapes, crs = as_shapes(shapes, "the map"), facts["crs"]
    # A GeoPackage has two stand-ins for no CRS, and older GDAL writes the first for any numbers.
    if "Undefined geographic SRS" in str(crs) and not can_be_degrees(shapes):
        return shapes, None
    return shapes, None if "Undefined Cartesian SRS" in str(crs) else crs
