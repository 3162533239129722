"""Reading a CRS, and moving shapes from one to another."""

import contextlib
import math
import reprlib
from typing import Any

import numpy as np
import pyproj
import shapely

from ..core.errors import NavMeshError
from ..jit.structs import Array
from .world_files import closed_up

_PIECES = 256  # a shape's long edges are cut into about this many, as they bend in another CRS
_NUDGES = 1e-12, 1e-9, 1e-7  # of the way to the origin; the last is about 2 m


def as_crs(value: Any) -> pyproj.CRS:
    """The CRS that anything pyproj understands stands for."""
    try:
        return pyproj.CRS.from_user_input(value)
    except (pyproj.exceptions.CRSError, TypeError, ValueError):
        raise NavMeshError(
            f"crs {reprlib.repr(value)} is unknown; give one such as 'EPSG:4326', or 'planar'"
        ) from None


def as_registered(value: Any) -> pyproj.CRS:
    """As `as_crs`, but pyproj's own entry for a text that states its code and means the same.

    GDAL may hold another edition of the registry, in which the names differ.
    """
    crs = as_crs(value)
    if code := crs.to_json_dict().get("id"):
        with contextlib.suppress(pyproj.exceptions.CRSError):
            known = pyproj.CRS.from_authority(code["authority"], code["code"])
            if _essentials(known) == _essentials(crs):
                return known
    return crs


def _essentials(crs: pyproj.CRS) -> tuple[Any, ...]:
    return crs.coordinate_operation, crs.ellipsoid, [axis.unit_name for axis in crs.axis_info]


def is_on_globe(crs: pyproj.CRS) -> bool:
    """Whether x and y name a place, unlike those of a building's own system."""
    return bool(crs.is_geographic or crs.is_projected)


def transformer(source: Any, target: Any) -> pyproj.Transformer:
    """A conversion in which x is always east, whatever order the CRS lists its axes in."""
    try:
        return pyproj.Transformer.from_crs(source, target, always_xy=True)
    except pyproj.exceptions.ProjError:
        names = " to ".join(repr(as_crs(crs).name) for crs in (source, target))
        raise NavMeshError(f"there is no conversion from {names}; see the crs option") from None


def converted(how: pyproj.Transformer, points: Array, direction: str = "FORWARD") -> Array:
    """An (n, 2) array after a conversion; a point that has no image is not finite."""
    if len(points) == 1:  # pyproj would take arrays of one for scalars, with a warning
        x, y = points[0].tolist()
        return np.array([how.transform(x, y, direction=direction)])
    return np.column_stack(how.transform(points[:, 0], points[:, 1], direction=direction))


def places_in(how: pyproj.Transformer, points: Array) -> Array:
    """As `converted`, from a projection. Rounding puts points of its rim just off the globe."""
    places = converted(how, points)
    for share in _NUDGES:
        if (lost := ~np.isfinite(places).all(axis=1) & np.isfinite(points).all(axis=1)).any():
            places[lost] = converted(how, points[lost] * (1 - share))
    return places


def to_own_globe(crs: pyproj.CRS, projection: str = "longlat") -> pyproj.Transformer:
    """The conversion to a projection on the CRS's own ellipsoid, which needs no datum shift."""
    flat = crs.to_2d()
    flat = flat.source_crs or flat if flat.is_bound else flat
    globe = flat.get_geod()
    assert globe is not None
    return transformer(flat, f"+proj={projection} +a={globe.a!r} +b={globe.b!r} +type=crs")


def period_of(crs: pyproj.CRS) -> float:
    """How much x grows in one turn round the globe; 0 if it does not repeat."""
    if crs.is_geographic:
        return round(math.tau / crs.axis_info[0].unit_conversion_factor, 9)
    places = np.array([(lon, lat) for lat in (0.0, 45.0) for lon in (-135, -45, 45, 135)])
    x = converted(to_own_globe(crs), places, "INVERSE")[:, 0].reshape(2, 4)
    if not np.isfinite(x).all() or not np.allclose(x[0], x[1], rtol=1e-12):
        return 0.0
    return abs(4 * float(np.median(np.diff(x[0]))))


def reprojected(shapes: Array, source: Any, target: Any, name: str) -> Array:
    """Shapes in another CRS."""
    source, target = as_crs(source), as_crs(target)
    if source.equals(target, ignore_axis_order=True) or not len(shapes):
        return shapes
    how, bounds = transformer(source, target), shapely.total_bounds(shapes)
    size = float(np.max(bounds[2:] - bounds[:2]))
    if size > 0:
        is_plain = shapely.is_valid(shapes)
        if source.is_geographic and size >= 180:  # a jump across the antimeridian must stay
            joined = closed_up(shapes, period_of(source), has_poles=True)
            is_plain &= np.isclose(shapely.length(joined), shapely.length(shapes), atol=0.1)
        shapes = np.where(is_plain, shapely.segmentize(shapes, size / _PIECES), shapes)
    moved = shapely.transform(shapes, lambda points: converted(how, points))
    if not np.isfinite(shapely.get_coordinates(moved)).all():
        raise NavMeshError(f"{name} cannot be converted from {source.name} to {target.name}")
    return moved
