"""Planes, as rows of a point, a gradient, and the lowest and highest that they are used at."""

from typing import Any

import numpy as np
import shapely

from ..jit.decorators import inline
from ..jit.structs import Array, record

PLANE = record(**dict.fromkeys(("x", "y", "z", "dx", "dy", "low", "high"), np.float64))
POINT3 = record(x=np.float64, y=np.float64, z=np.float64)


def planes_of(corners: Array) -> Array:
    """The planes of some (n, 3, 3) triangles, none of them upright."""
    (ux, uy, uz), (vx, vy, vz) = ((corners[:, k] - corners[:, 0]).T for k in (1, 2))
    area, heights = ux * vy - uy * vx, list(corners[:, :, 2].T)
    gradient = (uz * vy - uy * vz) / area, (ux * vz - uz * vx) / area
    limits = np.minimum.reduce(heights), np.maximum.reduce(heights)
    return np.column_stack([corners[:, 0], *gradient, *limits])


def heights_in(planes: Array, points: Array) -> Array:
    """The height of each plane at a point, however far from its limits."""
    x, y, z, dx, dy = planes.T[:5]
    return z + dx * (points[:, 0] - x) + dy * (points[:, 1] - y)


@inline
def height_in(plane: Any, x: float, y: float) -> float:
    """A plane's height at a point, within its limits."""
    z = plane.z + plane.dx * (x - plane.x) + plane.dy * (y - plane.y)
    return min(max(z, plane.low), plane.high)


def above(planes: Array, others: Array) -> Array:
    """How far some planes lie above others, as planes."""
    found = planes.copy()
    found[:, 2] -= heights_in(others, planes)
    found[:, 3:5] -= others[:, 3:5]
    return found


def ranges_over(planes: Array, shapes: Array) -> tuple[Array, Array]:
    """The least and the greatest height of each plane over a shape."""
    points, owners = shapely.get_coordinates(shapes, return_index=True)
    heights, (least, most) = heights_in(planes[owners], points), np.full((2, len(shapes)), np.inf)
    np.minimum.at(least, owners, heights)
    np.minimum.at(most, owners, -heights)
    return least, -most


def where_between(planes: Array, shapes: Array, low: float, high: float) -> Array:
    """The part of each shape over which its plane is from `low` to `high`."""
    least, most = ranges_over(planes, shapes)
    found = np.where((most < low) | (least > high), shapely.Polygon(), shapes)
    cut = np.flatnonzero((most >= low) & (least <= high) & ((least < low) | (most > high)))
    x0, y0, x1, y1 = shapely.bounds(shapes[cut]).reshape(-1, 4).T
    centres, size = np.column_stack([x0 + x1, y0 + y1]) / 2, np.hypot(x1 - x0, y1 - y0)
    gradients, middle = planes[cut, 3] + 1j * planes[cut, 4], heights_in(planes[cut], centres)
    near, far = (np.clip((z - middle) / np.abs(gradients), -size, size) for z in (low, high))
    strips = np.array([near - 1j * size, far - 1j * size, far + 1j * size, near + 1j * size])
    strips = np.ascontiguousarray((strips * np.sign(gradients)).T).view(np.float64)
    strips = shapely.polygons(strips.reshape(-1, 4, 2) + centres[:, None])
    found[cut] = shapely.intersection(shapes[cut], strips)
    return found
