"""From whatever a user calls a shape to valid shapely geometry, and from that to loops."""

import reprlib
from collections.abc import Mapping
from numbers import Number
from typing import Any

import numpy as np
import shapely
from shapely.geometry import shape as from_geojson

from ...core.arguments import as_points, check_coordinates, is_one_point
from ...core.errors import NavMeshError
from ...core.runs import offsets_of
from ...jit.structs import Array
from ..linework import Loops, check_size

_POINT, _POLYGON, _MULTI = 0, 3, 4  # shapely's type numbers; lines lie between the first two
_MOST_PAIRS, _HEAP = 1_000_000, 100  # of boxes: at a time, and for each polygon
_SLANTED, _CROWD = 16, 64  # a polygon's box over its area, and how many such polygons


def as_shapes(value: Any, name: str, *, heights: bool = False) -> Array:
    """One shape or many, as a flat array of points, lines and polygons.

    A third coordinate is dropped, unless there are `heights`.
    """
    try:
        with np.errstate(invalid="ignore"):
            shapes = np.fromiter(_gather(value, name, heights), object)
    except NavMeshError:
        raise
    except (
        TypeError,
        ValueError,
        LookupError,
        OverflowError,
        AttributeError,
        shapely.errors.ShapelyError,
    ) as error:
        raise NavMeshError(f"{name} is not a shape ({error}): {reprlib.repr(value)}") from None
    shapes = parts_of(shapes)
    check_size(int(shapely.get_num_coordinates(shapes).sum()), name)
    check_coordinates(shapely.get_coordinates(shapes), f"the coordinates of {name}")
    if not (raised := shapely.has_z(shapes)).any():
        return shapes
    if not heights:
        return shapely.force_2d(shapes)
    check_coordinates(
        shapely.get_coordinates(shapes[raised], include_z=True), f"the coordinates of {name}"
    )
    return shapes


def _gather(value: Any, name: str, heights: bool) -> list[Any]:
    if value is None or isinstance(value, shapely.Geometry):
        return [value]
    if hasattr(value, "iloc") and hasattr(value, "geometry"):  # a GeoSeries or GeoDataFrame
        return list(np.asarray(value.geometry))
    value = getattr(value, "__geo_interface__", value)
    if isinstance(value, Mapping):
        if "features" in value or "geometry" in value:
            return _gather(value.get("features", value.get("geometry")), name, heights)
        return [from_geojson(value)]
    if isinstance(value, str | bytes):
        raise TypeError("it is text")
    items = value if isinstance(value, np.ndarray) else list(value)
    if len(items) and all(isinstance(item, Number) for item in items):
        raise TypeError("it is bare numbers; for bounds, give shapely.box(*bounds)")
    if len(items) and all(is_one_point(item) for item in items):
        points = as_points(items, name, heights=heights)
        if heights and not np.isnan(points).any():
            kind = (shapely.Point, shapely.LineString, shapely.Polygon)[min(len(points), 3) - 1]
            return [kind(points)]
        points = points[:, :2]
        hull = shapely.convex_hull(shapely.multipoints(points))
        # Points in line enclose nothing, so they can only mean a wall.
        return [shapely.polygons(points) if isinstance(hull, shapely.Polygon) else hull]
    return [shape for item in items for shape in _gather(item, name, heights)]


def parts_of(shapes: Any) -> Array:
    """The points, lines and polygons that some geometries are made of."""
    shapes = np.atleast_1d(np.asarray(shapes, object))
    while (shapely.get_type_id(shapes) >= _MULTI).any():
        shapes = shapely.get_parts(shapes)
    return shapes[shapely.get_num_coordinates(shapes) > 0]


def polygons_of(shapes: Array) -> Array:
    """Those of some parts that are polygons."""
    return shapes[shapely.get_type_id(shapes) == _POLYGON]


def _enclosed(ring: Any) -> Any:
    """Every face that a ring encloses, however it crosses itself."""
    return shapely.union_all(shapely.polygonize([shapely.union_all(ring)]).geoms)


def repaired(shapes: Array) -> Array:
    """Valid parts. A broken polygon becomes the faces that it encloses, if there are any."""
    broken = (shapely.get_type_id(shapes) == _POLYGON) & ~shapely.is_valid(shapes)
    mended = []
    for polygon in shapes[broken]:
        shell = _enclosed(polygon.exterior)
        holes = shapely.union_all([_enclosed(ring) for ring in polygon.interiors])
        mended.append(shell if holes.is_empty or shell.is_empty else shell - holes)
    return np.concatenate([shapes[~broken], parts_of(mended)])


def united(shapes: Array) -> Array:
    """Valid parts, with the polygons that overlap or touch made one."""
    solid = shapely.get_type_id(shapes) == _POLYGON
    polygons = shapes[solid]
    crowded, is_heap = _crowding(polygons)
    if crowded.any():
        whole = (shapely.union_all if is_heap else shapely.disjoint_subset_union_all)(
            polygons[crowded]
        )
        polygons = np.concatenate([polygons[~crowded], parts_of(whole)])
    return np.concatenate([polygons, shapes[~solid]])


def _crowding(polygons: Array) -> tuple[Array, bool]:
    """Which polygons have a box that meets another's, and whether they lie in deep heaps.

    In a heap, the first few find all the others, so its pairs are never listed.
    """
    tree, crowded = shapely.STRtree(polygons), np.zeros(len(polygons), bool)
    step, is_heap = max(_MOST_PAIRS // max(len(polygons), 1), 256), False
    for first in range(0, len(polygons), step):
        rows = first + np.flatnonzero(~crowded[first : first + step])
        one, other = tree.query(polygons[rows])
        is_heap |= len(one) > _HEAP * len(rows)
        meets = rows[one] != other
        crowded[rows[one[meets]]] = crowded[other[meets]] = True
    return crowded, is_heap


def united_obstacles(shapes: Array) -> Array:
    """As `united`, but a crowd of long slanted polygons is left as it is.

    Shapely would compare each of them with all the others, and obstacles are free to overlap.
    """
    areas = shapely.area(shapes)
    boxes = shapely.bounds(shapes).reshape(-1, 2, 2)
    slanted = (areas > 0) & ((boxes[:, 1] - boxes[:, 0]).prod(axis=1) > _SLANTED * areas)
    if slanted.sum() < _CROWD or areas[slanted].sum() > np.ptp(boxes[slanted], axis=(0, 1)).prod():
        return united(shapes)  # in a heap, most crossings are buried, and uniting drops them
    return np.concatenate([united(shapes[~slanted]), shapes[slanted]])


def padded_box(shapes: Array, margin: float) -> Array:
    """A box that leaves a tenth of the shapes' size, and `margin`, free all round them."""
    if not len(shapes):
        raise NavMeshError("boundary is None and there are no obstacles, so there is no map")
    x0, y0, x1, y1 = shapely.total_bounds(shapes)
    pad = (0.1 * max(x1 - x0, y1 - y0) or 1.0) + margin
    return parts_of(shapely.box(x0 - pad, y0 - pad, x1 + pad, y1 + pad))


def loops_around(shapes: Array, tolerance: float) -> Loops:
    """The outlines of valid parts, with the outside on the left. A point is a tiny wall."""
    kinds = shapely.get_type_id(shapes)
    rings = shapely.get_rings(shapely.orient_polygons(shapes[kinds == _POLYGON], exterior_cw=True))
    counts = shapely.get_num_coordinates(rings)
    pieces = [np.delete(shapely.get_coordinates(rings), np.cumsum(counts) - 1, axis=0)]

    lines = shapes[(kinds > _POINT) & (kinds < _POLYGON)]
    there, line = shapely.get_coordinates(lines, return_index=True)
    sizes = shapely.get_num_coordinates(lines)
    back = np.argsort(np.concatenate([line, line[::-1]]), kind="stable")
    pieces.append(np.vstack([there, there[::-1]])[back])

    posts = shapely.get_coordinates(shapes[kinds == _POINT])
    pieces.append(np.hstack([posts, posts + (4 * tolerance, 0)]).reshape(-1, 2))
    counts = np.concatenate([counts - 1, 2 * sizes, np.full(len(posts), 2)])
    return Loops(np.vstack(pieces), offsets_of(counts))
