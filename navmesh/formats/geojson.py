"""Reading GeoJSON (RFC 7946, and the older `crs` member that GIS programs still write)."""

import json
import reprlib
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.geometry import shape

from ..core.errors import NavMeshError
from ..crs.units import looks_like_coasts, may_be_lon_lat
from ..mesh.build.shapes import as_shapes
from .features import Features
from .files import read_text

LON_LAT = "EPSG:4326"
OWN_MEMBER = "navmesh"  # holds what our own export says about itself
_UNNAMED = object()  # stands for a missing `crs` member
_DEPTHS = {
    "point": 0,
    "multipoint": 1,
    "linestring": 1,
    "multilinestring": 2,
    "polygon": 2,
    "multipolygon": 3,
}


def read_geojson(document: dict[str, Any], *, needs_crs: bool = True) -> Features:
    """The features of a collection, of one feature or of a bare geometry."""
    found, top = [], document.get("crs", _UNNAMED)
    for number, feature in enumerate(document.get("features", [document]), 1):
        try:
            found += _geometries(feature, top)
        except KeyError as error:
            raise NavMeshError(f"feature {number} is not GeoJSON: it lacks {error}") from None
        except (ValueError, TypeError, AttributeError, shapely.errors.ShapelyError) as error:
            raise NavMeshError(f"feature {number} is not valid GeoJSON: {error}") from None
    shapes = as_shapes([geometry for geometry, _ in found], "the map")
    own = document.get(OWN_MEMBER) or {}
    if own.get("needs_heights"):
        raise NavMeshError(
            "it was exported from a mesh with heights, which GeoJSON is read without; "
            "use save, to_obj or to_gltf for a file that loads again"
        )
    features = Features(shapes, y_down=own.get("y_down") is True, stretch=own.get("stretch", 1))
    members = [member for _, member in found] or [top]
    if needs_crs and any(member is not _UNNAMED for member in members):
        features = features._replace(crs=_common_crs(members))
    elif not own.get("planar") and (may_be_lon_lat(shapes) or looks_like_coasts(shapes)):
        features = features._replace(crs=LON_LAT, assumed="planar" not in own)
    return features.as_walkable() if own.get("walkable") else features


def read_geojson_lines(path: Path, *, needs_crs: bool = True) -> Features:
    """A file with a feature on each line, perhaps after a record separator (RFC 8142)."""
    features = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            features += [json.loads(text)] if (text := line.strip()) else []
        except json.JSONDecodeError as error:
            raise NavMeshError(f"line {number} is not valid JSON: {error.msg}") from None
    return read_geojson({"features": features}, needs_crs=needs_crs)


def _geometries(item: dict[str, Any] | None, crs: Any) -> list[tuple[Any, Any]]:
    """Each geometry, and the `crs` member that is nearest to it. PostGIS gives each its own."""
    if item is None:
        return []
    crs = item.get("crs", crs)
    if "geometry" in item:
        return _geometries(item["geometry"], crs)
    kind = item["type"].lower()
    if kind == "feature":
        raise KeyError("geometry")
    if kind == "geometrycollection":
        return [part for member in item["geometries"] for part in _geometries(member, crs)]
    if kind not in _DEPTHS:
        raise ValueError(f"{item['type']!r} is no type of geometry")
    if not item["coordinates"]:
        return []
    return [(shape({"type": kind, "coordinates": _flat(item["coordinates"], _DEPTHS[kind])}), crs)]


def _flat(coordinates: Any, depth: int) -> Any:
    """Positions cut to x and y, as some may have a height or a measure and others not."""
    if depth > 1:
        return [_flat(part, depth - 1) for part in coordinates if part != []]
    positions = coordinates if depth else [coordinates]
    if not all(type(position) is list and len(position) > 1 for position in positions):
        raise ValueError("a position must be a list of two numbers or more")
    flat = [position[:2] for position in positions]
    if not (finite := np.isfinite(np.array(flat, np.float64).reshape(-1, 2))).all():
        raise ValueError(f"{flat[finite.argmin() // 2]} is not a pair of finite numbers")
    return flat


def _common_crs(members: list[Any]) -> Any:
    first, *others = names = list(dict.fromkeys(map(_named_crs, members)))
    if others:
        from ..crs.systems import as_crs

        if None in names or not all(as_crs(first).equals(as_crs(name), True) for name in others):
            raise NavMeshError(
                f"its geometries are in different systems, {reprlib.repr(names)}; convert them to "
                "one, or name the right one with crs="
            )
    return first


def _named_crs(member: Any) -> Any:
    if member is _UNNAMED:
        return LON_LAT
    if member is None:  # "no CRS can be assumed"
        return None
    if isinstance(member, str):
        return member
    properties = member.get("properties") or {}
    name = properties.get("name") or properties.get("code")
    if name is None:
        raise NavMeshError("its crs member names no CRS; pass one with crs=")
    return name
