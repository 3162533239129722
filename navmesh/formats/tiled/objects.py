"""The outlines of Tiled's objects."""

import math
from typing import Any

import numpy as np
import shapely

from ...jit.structs import Array
from .tmx import Node
from .values import number

_ARC_STEPS = 8  # in a quarter of an ellipse, whose polygon is then within 0.5% of it


def placed(shapes: Any, item: Node) -> Any:
    """Shapes drawn about an object's own origin, turned and moved into its layer."""
    x, y, degrees = (number(item, name) for name in ("x", "y", "rotation"))
    turn = math.radians(degrees)
    cos, sin = math.cos(turn), math.sin(turn)
    if degrees % 90 == 0:
        cos, sin = round(cos), round(sin)
    return shapely.transform(shapes, lambda p: p @ np.array([[cos, sin], [-sin, cos]]) + (x, y))


def outline(item: Node, *, solid: bool) -> Any:
    """An object's shape in its layer; None for a point or text, which block nothing.

    A curve becomes a polygon that holds it if it is `solid`, and else one that lies within it.
    """
    if item.get("point") or item.get("text"):
        return None
    if corners := item.get("polygon") or item.get("polyline"):
        points = np.array([(number(corner, "x"), number(corner, "y")) for corner in corners])
        if len(points) < 2:
            return None
        closed = item.get("polygon") and shapely.multipoints(points).convex_hull.area > 0
        return placed(shapely.Polygon(points) if closed else shapely.LineString(points), item)
    size = np.array([number(item, "width"), number(item, "height")])
    if not size.all():
        return placed(shapely.LineString([(0, 0), size]), item) if size.any() else None
    if item.get("ellipse") or item.get("capsule"):
        radii = size / 2 if item.get("ellipse") else np.sign(size) * np.abs(size).min() / 2
        return placed(_rounded_box(size, radii, solid), item)
    return placed(shapely.box(0, 0, *size), item)


def _rounded_box(size: Array, radii: Array, solid: bool) -> Any:
    step = math.pi / 2 / _ARC_STEPS
    angles = (np.arange(_ARC_STEPS) + 0.5) * step if solid else np.arange(_ARC_STEPS + 1) * step
    arc = np.column_stack([np.cos(angles), np.sin(angles)]) / (math.cos(step / 2) if solid else 1)
    arc = np.round(arc, 14)  # so that it meets the sides of its box exactly
    corner = size / 2 - radii + radii * arc
    quarters = [corner * signs for signs in ((1, 1), (-1, 1), (-1, -1), (1, -1))]
    return shapely.multipoints(np.vstack(quarters) + size / 2).convex_hull
