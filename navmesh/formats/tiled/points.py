"""The points that a map's objects name."""

import contextlib
from collections import Counter
from typing import Any

import shapely

from ...core.arguments import XY
from ...core.errors import NavMeshError
from ...jit.structs import Array
from .drawing import WHOLE, on_object
from .layers import Layer
from .objects import outline, position
from .orientations import Orthogonal
from .tilesets import Object, Tilesets

_DECIMALS = 9  # drops what rounding adds to a centre


def named_points(layers: list[Layer], tilesets: Tilesets, orientation: Orthogonal) -> dict[str, XY]:
    """A point for each object with a name, and for each point object with a class."""
    points: dict[str, XY] = {}
    counts: Counter[str] = Counter()
    for layer in layers:
        for entry in layer.node.get("objects") or []:
            if not any(map(entry.get, ("name", "point", "template"))):
                continue
            # Walls are read elsewhere, and a map need not come with the tilesets of its decoration.
            with contextlib.suppress(NavMeshError):
                one = tilesets.resolved(entry)
                name = one.traits.name or (one.traits.class_name if one.node.get("point") else "")
                if key := name:
                    x, y = (_point_of(one, orientation) + layer.offset).round(_DECIMALS).tolist()
                    while key in points:
                        counts[name] += 1
                        key = f"{name} {counts[name] + 1}"
                    points[key] = x, y
    return points


def _point_of(one: Object, orientation: Orthogonal) -> Array:
    """The middle of a shape, or the start of a line."""
    shape: Any
    if one.tile is not None:
        shape = on_object(one.tile, WHOLE, orientation, one.node)[0]
    elif (shape := outline(one.node, orientation.objects, solid=False)) is None:
        return position(one.node, orientation.objects)
    if shape.area:
        middle = shape.centroid
        is_inside = shapely.contains_xy(shape, middle.x, middle.y)
        shape = middle if is_inside else shape.point_on_surface()
    return shapely.get_coordinates(shape)[0]
