"""Checks at the door: kernels trust whatever passes here."""

import numbers
import os
import reprlib
from collections.abc import Collection, Iterable, Sequence, ValuesView
from math import inf
from typing import Any, Protocol

import numpy as np
import shapely
from numpy import ndarray

from ..jit.structs import Array
from .errors import NavMeshError

MAX_COORDINATE = 1e30  # products of coordinates must not overflow
MAX_RADII = 64  # in one call
NO_LIMIT = 2**62
_REALS: Any = float, int, numbers.Real
_NUMBERS = float, int, numbers.Number  # the common ones first, as they are quicker to check


class _ShapelyPoint(Protocol):
    @property
    def x(self) -> float: ...
    @property
    def y(self) -> float: ...


class Shape(Protocol):
    """A shapely geometry, or anything like one."""

    @property
    def __geo_interface__(self) -> Any: ...


# For type checkers. An array counts as many points, though one of shape (2,) is taken as one.
Point = Sequence[float] | _ShapelyPoint
Points = Array | Iterable[Point | Array]
Goals = Point | Points | Shape | Iterable[Point | Shape]
Distances = float | Sequence[float] | Array  # one, or one for each row
XY = tuple[float, ...]  # a pair, or a triple on a mesh with heights
Names = str | Iterable[str]


def plain_point(value: Any) -> tuple[float, float] | None:
    """A good pair of numbers as floats; None for anything else. Every single query pays this."""
    try:
        x, y = value.tolist() if type(value) is ndarray and value.ndim == 1 else value
        if -1e30 < x < 1e30 and -1e30 < y < 1e30:  # MAX_COORDINATE; false for NaN
            return float(x), float(y)
    except (TypeError, ValueError):
        pass
    return None


def plain_triple(value: Any) -> tuple[float, float, float] | None:
    """As `plain_point`, for a point with a height."""
    try:
        x, y, z = value.tolist() if type(value) is ndarray and value.ndim == 1 else value
        if -1e30 < x < 1e30 and -1e30 < y < 1e30 and -1e30 < z < 1e30:
            return float(x), float(y), float(z)
    except (TypeError, ValueError):
        pass
    return None


def as_point(value: Any, name: str) -> tuple[float, float]:
    """One point, from a pair of numbers or a shapely Point."""
    if point := plain_point(value):
        return point
    x, y = only_point(as_points(value, name), name, "one point (x, y)")
    return x, y


def only_point(points: Array, name: str, wanted: str) -> tuple[float, ...]:
    """The single row of some checked points. `wanted` words the error."""
    if len(points) != 1:
        raise NavMeshError(f"{name} must be {wanted}, not {len(points)} points")
    return tuple(points[0].tolist())


def is_one_point(value: Any) -> bool:
    """Whether the value is spelt as one point rather than as many."""
    try:
        return 2 <= len(value) <= 3 and isinstance(next(iter(value)), _NUMBERS)
    except TypeError:
        return isinstance(value, shapely.Point)


def as_points(value: Any, name: str, *, gaps: bool = False, heights: bool = False) -> Array:
    """An (n, 2) array of finite floats, from an array, a sequence of points or one point.

    With `gaps`, a null or empty geometry gives a row of NaN. With `heights` it is (n, 3), and a
    pair has NaN in the last column.
    """
    widths, spelt = ((2, 3), "(x, y, z)") if heights else ((2,), "(x, y)")
    try:
        points = _as_array(value, heights)
        if points.dtype == object:
            return _coordinates(points, name, gaps, heights)
    except NavMeshError:
        raise
    except (TypeError, ValueError, OverflowError):
        raise NavMeshError(f"{name} must be points {spelt}, not {reprlib.repr(value)}") from None
    if points.ndim == 1 and len(points) in (0, *widths):
        points = points.reshape(-1, len(points) or 2)
    if points.ndim != 2 or points.shape[1] not in widths:
        shapes = f"({widths[-1]},) or (n, {widths[-1]})"
        raise NavMeshError(f"{name} must have shape {shapes}, not {points.shape}")
    check_coordinates(points, name)
    if points.shape[1] < widths[-1]:
        return np.column_stack([points, np.full(len(points), np.nan)])
    return np.ascontiguousarray(points)


def check_coordinates(points: Array, name: str) -> None:
    """Refuse NaN, infinity and numbers too large to compute with."""
    if points.size and not np.abs(points).max() < MAX_COORDINATE:
        row = int(np.argmin((np.abs(points) < MAX_COORDINATE).all(axis=1)))
        where = f" in row {row}" if len(points) > 1 else ""
        raise NavMeshError(
            f"{name} must be finite and below {MAX_COORDINATE:g} in size, "
            f"but has {tuple(points[row].tolist())}{where}"
        )


def _as_array(value: Any, heights: bool) -> Array:
    """An array of floats, or a flat one of geometries."""
    if isinstance(value, shapely.MultiPoint):
        return shapely.get_coordinates(value, include_z=heights and value.has_z)
    value = getattr(value, "geometry", value)  # a GeoDataFrame
    if isinstance(value, shapely.Geometry):
        value = [value]
    elif not hasattr(value, "__len__") or isinstance(value, ValuesView):
        value = list(value)
    try:
        numeric = np.asarray(value)
    except ValueError:  # pairs mixed with Points
        numeric = np.fromiter(value, object)
    if numeric.dtype.kind in "fiu":
        columns = [str(column).lower() for column in getattr(value, "columns", ())]
        backward = len(columns) == 2 and columns[0] in ("y", "lat", "latitude", "northing")
        return (numeric[:, ::-1] if backward else numeric).astype(np.float64, copy=False)
    if numeric.dtype != object:
        raise TypeError
    if numeric.ndim == 1 and shapely.is_valid_input(numeric).all():
        return numeric
    if heights:
        return np.fromiter((shapely.Point(p) for p in numeric), object)
    rows = [(p.x, p.y) if isinstance(p, shapely.Point) else p for p in numeric]
    return np.array(rows, np.float64)


def _coordinates(shapes: Array, name: str, gaps: bool, heights: bool) -> Array:
    """The coordinates of geometries that should be Points."""
    sizes = shapely.get_num_coordinates(shapes)
    real, bad = sizes > 0, sizes > 1 if gaps else sizes != 1
    if bad.any():
        row = int(np.argmax(bad))
        what = f"a {shapes[row].geom_type}" if real[row] else "null or empty"
        raise NavMeshError(f"{name} must be points, but row {row} is {what}")
    points = np.zeros((len(shapes), 2 + heights))
    points[real] = shapely.get_coordinates(shapes, include_z=heights)
    check_coordinates(points[:, :2], name)
    if heights:
        check_coordinates(np.where(shapely.has_z(shapes)[:, None], points, 0), name)
    points[~real] = np.nan
    return points


def row_count(starts: Array, goals: Array, names: str = "starts and goals") -> int:
    """The number of rows that two arrays make, where one point stands for all rows."""
    if len(starts) != len(goals) and 1 not in (len(starts), len(goals)):
        raise NavMeshError(f"{names} must have as many rows, not {len(starts)} and {len(goals)}")
    return len(goals) if len(starts) == 1 else len(starts)


def paired(starts: Array, goals: Array, names: str = "starts and goals") -> tuple[Array, Array]:
    """Two arrays of the same length, where one point stands for all rows."""
    count = row_count(starts, goals, names)
    a, b = (
        ends if len(ends) == count else np.repeat(ends, count, axis=0) for ends in (starts, goals)
    )
    return a, b


def as_distance(value: Any, name: str, *, infinite: bool = False) -> float:
    """A number that is zero or more."""
    if isinstance(value, _REALS) and 0 <= value < MAX_COORDINATE:
        # A float32 radius of 0.05 means half a tile of 0.1, not a hair more.
        return float(str(value) if type(value) is np.float32 else value)
    if infinite and isinstance(value, _REALS) and value > 0:
        return inf
    kind = "a number" if infinite else "a finite number"
    raise NavMeshError(f"{name} must be {kind}, zero or more, not {reprlib.repr(value)}")


def as_distance_rows(value: Any, name: str) -> Any:
    """As `as_distance`, or a flat array of such numbers."""
    if isinstance(value, _REALS) or not np.iterable(value) or isinstance(value, str):
        return as_distance(value, name)
    return np.array([as_distance(item, name) for item in value], float)


def radius_groups(radius: Any, count: int) -> list[tuple[float, Array]]:
    """Each radius with its rows, from one radius or one for each of `count` rows."""
    radii = as_distance_rows(radius, "radius")
    if not np.ndim(radii):
        return [(radii, np.arange(count))]
    if len(radii) != count:
        raise NavMeshError(f"radius must be one value or {count}, not {len(radii)}")
    if len(sizes := np.unique(radii)) > MAX_RADII:
        raise NavMeshError(
            f"radius has {len(sizes):,} different values, past the limit of {MAX_RADII}; "
            "each needs a mesh, so round them up to a few sizes"
        )
    return [(size, np.flatnonzero(radii == size)) for size in sizes.tolist() or [0.0]]


def as_positive(value: Any, name: str) -> float:
    """A finite number above zero."""
    if isinstance(value, _REALS) and 0 < value < MAX_COORDINATE:
        return float(value)
    raise NavMeshError(f"{name} must be a finite number above zero, not {reprlib.repr(value)}")


def as_height(value: Any, name: str, *, infinite: bool = False) -> float:
    """A number that may be negative."""
    if isinstance(value, _REALS) and (
        abs(value) < MAX_COORDINATE or infinite and abs(value) == inf
    ):
        return float(value)
    raise NavMeshError(f"{name} must be a height, not {reprlib.repr(value)}")


def as_count(value: Any, name: str, least: int = 1) -> int:
    """A whole number that is at least `least`."""
    if isinstance(value, numbers.Integral) and int(value) >= least:
        return min(int(value), NO_LIMIT)
    raise NavMeshError(f"{name} must be a whole number, {least} or more, not {reprlib.repr(value)}")


def as_budget(max_expansions: Any) -> int:
    """The work budget of a search; None is no limit."""
    return NO_LIMIT if max_expansions is None else as_count(max_expansions, "max_expansions")


def as_workers(workers: Any) -> int:
    """A number of threads; -1 is one for each core."""
    if isinstance(workers, numbers.Integral) and workers == -1:
        return os.cpu_count() or 1
    return min(as_count(workers, "workers"), 256)


def as_switch(value: Any, name: str) -> bool:
    """True or False."""
    if getattr(value, "ndim", 0) == 0 and value in (True, False, None):
        return bool(value)
    raise NavMeshError(f"{name} must be True or False, not {reprlib.repr(value)}")


def as_skip(outside: Any) -> bool:
    """Whether the `outside` option skips the rows that are off the map."""
    return as_choice(outside, "outside", ("raise", "skip")) == "skip"


def as_generator(seed: Any) -> np.random.Generator:
    """The random numbers of a `seed` option."""
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise NavMeshError(
            f"seed must be a whole number, 0 or more, or a generator, not {reprlib.repr(seed)}"
        ) from None


def as_choice(value: Any, name: str, choices: Collection[str]) -> str:
    """One of a few names."""
    if isinstance(value, str) and value in choices:
        return value
    raise NavMeshError(
        f"{name} must be one of {', '.join(map(repr, choices))}, not {reprlib.repr(value)}"
    )
