"""Reading GeoJSON (RFC 7946, and the older `crs` member that GIS programs still write)."""

from typing import Any

import numpy as np
import shapely
from shapely.geometry import shape

from ..core.errors import NavMeshError
from ..mesh.build.shapes import as_shapes
from .features import Features, can_be_degrees

LON_LAT = "EPSG:4326"
OWN_MEMBER = "navmesh"  # holds what our own export says about itself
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
    geometries = []
    for number, feature in enumerate(document.get("features", [document]), 1):
        try:
            geometries += _geometries(feature)
        except KeyError as error:
            raise NavMeshError(f"feature {number} is not GeoJSON: it lacks {error}") from None
        except (ValueError, TypeError, AttributeError, shapely.errors.ShapelyError) as error:
            raise NavMeshError(f"feature {number} is not valid GeoJSON: {error}") from None
    shapes = as_shapes(geometries, "the map")
    own = document.get(OWN_MEMBER) or {}
    features = Features(shapes, y_down=own.get("y_down") is True)
    if document.get("crs") and needs_crs:
        features = features._replace(crs=_named_crs(document["crs"]))
    if features.crs is None and not own.get("planar") and can_be_degrees(shapes):
        features = features._replace(crs=LON_LAT, assumed=True)
    return features.as_walkable() if own.get("walkable") else features


def _geometries(item: dict[str, Any] | None) -> list[Any]:
    if item is None:
        return []
    if "geometry" in item:
        return _geometries(item["geometry"])
    kind = item["type"].lower()
    if kind == "feature":
        raise KeyError("geometry")
    if kind == "geometrycollection":
        return [part for member in item["geometries"] for part in _geometries(member)]
    if kind not in _DEPTHS:
        raise ValueError(f"{item['type']!r} is no type of geometry")
    if not item["coordinates"]:
        return []
    return [shape({"type": kind, "coordinates": _flat(item["coordinates"], _DEPTHS[kind])})]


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


def _named_crs(member: Any) -> Any:
    if isinstance(member, str):
        return member
    properties = member.get("properties") or {}
    name = properties.get("name") or properties.get("code")
    if name is None:
        raise NavMeshError("its crs member names no CRS; pass one with crs=")
    return name
