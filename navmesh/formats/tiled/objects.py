"""The outlines of Tiled's objects."""

import math
from typing import Any

import numpy as np
import shapely

from ...jit.structs import Array
from .orientations import Projection
from .tmx import Node
from .values import number

_ARC_STEPS = 8  # in a quarter of an ellipse, whose polygon is then within 0.5% of it


def rotation(degrees: float) -> Array:
    """The matrix that turns rows of points clockwise as they are drawn."""
    turn = math.radians(degrees)
    cos, sin = math.cos(turn), math.sin(turn)
    if degrees % 90 == 0:
        cos, sin = round(cos), round(sin)
    return np.array([[cos, sin], [-sin, cos]])


def moved(shapes: Any, offset: Any) -> Any:
    """Shapes shifted by some pixels."""
    return shapely.transform(shapes, lambda points: points + offset)


def position(item: Node, projection: Projection) -> Array:
    """The pixel of its layer at which an object has its origin."""
    return projection(np.array([number(item, "x"), number(item, "y")]))


def placed(shapes: Any, item: Node, projection: Projection) -> Any:
    """Shapes in pixels about an object's own origin, turned and moved into its layer."""
    turn = rotation(number(item, "rotation"))
    return shapely.transform(shapes, Projection(turn, position(item, projection)))


def outline(item: Node, projection: Projection, *, solid: bool) -> Any:
    """An object's shape in its layer; None for a point or text, which block nothing.

    A curve becomes a polygon that holds it if it is `solid`, and else one that lies within it.
    """
    if (shape := _own_shape(item, solid)) is None:
        return None
    # Tiled turns an object on the screen, after it has been projected.
    turn = projection.axes @ rotation(number(item, "rotation"))
    return shapely.transform(shape, Projection(turn, position(item, projection)))


def _own_shape(item: Node, solid: bool) -> Any:
    if item.get("point") or item.get("text"):
        return None
    if corners := item.get("polygon") or item.get("polyline"):
        points = np.array([(number(corner, "x"), number(corner, "y")) for corner in corners])
        if len(points) < 2:
            return None
        closed = item.get("polygon") and shapely.multipoints(points).convex_hull.area > 0
        return shapely.Polygon(points) if closed else shapely.LineString(points)
    size = np.array([number(item, "width"), number(item, "height")])
    if not size.all():
        return shapely.LineString([(0, 0), size]) if size.any() else None
    if item.get("ellipse") or item.get("capsule"):
        radii = size / 2 if item.get("ellipse") else np.sign(size) * np.abs(size).min() / 2
        return _rounded_box(size, radii, solid)
    return shapely.box(0, 0, *size)


def _rounded_box(size: Array, radii: Array, solid: bool) -> Any:
    step = math.pi / 2 / _ARC_STEPS
    angles = (np.arange(_ARC_STEPS) + 0.5) * step if solid else np.arange(_ARC_STEPS + 1) * step
    arc = np.column_stack([np.cos(angles), np.sin(angles)]) / (math.cos(step / 2) if solid else 1)
    arc = np.round(arc, 14)  # so that it meets the sides of its box exactly
    corner = size / 2 - radii + radii * arc
    quarters = [corner * signs for signs in ((1, 1), (-1, 1), (-1, -1), (1, -1))]
    return shapely.multipoints(np.vstack(quarters) + size / 2).convex_hull
