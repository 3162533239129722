"""Where the parts of a tile lie when a cell or an object shows it."""

from typing import NamedTuple

import numpy as np
import shapely

from ...jit.structs import Array
from ...mesh.build.shapes import parts_of, polygons_of
from .objects import moved, placed, rotation
from .orientations import Hexagonal, Orthogonal, Projection
from .tilesets import Tile
from .tmx import Node
from .values import number

# The top bits of a global tile id. A hexagon is turned by the last two, and never transposed.
_ACROSS, _DOWN, _DIAGONAL, _THIRD_TURN = 1 << 31, 1 << 30, 1 << 29, 1 << 28


class Part(NamedTuple):
    """Shapes in the pixels of a tile's picture, or else in the unit square of its ground."""

    shapes: Array
    is_ground: bool


WHOLE = Part(parts_of(shapely.box(0, 0, 1, 1)), True)


def on_cell(tile: Tile, part: Part, orientation: Orthogonal) -> Array:
    """A part of a tile in a tile layer, from the top left corner of the box round its cell."""
    cell = orientation.cell
    if _is_under_picture(part, orientation):
        return _ground(tile, part, orientation)
    size = cell if tile.tileset.node.get("tilerendersize") == "grid" else tile.size
    return moved(_drawn(tile, part, size, orientation), (0, cell[1]))


def on_object(tile: Tile, part: Part, orientation: Orthogonal, item: Node) -> Array:
    """A part of a tile in an object layer."""
    size = np.array([number(item, "width"), number(item, "height")])
    size = size if size.all() else tile.size
    if _is_under_picture(part, orientation):  # a cell as wide as the picture, at its foot
        width, height = orientation.cell
        ground = _ground(tile, part, orientation)
        shapes = shapely.transform(ground, lambda p: (p - (0, height)) * (size[0] / width))
    else:
        shapes = _drawn(tile, part, size, orientation)
    anchor = tile.tileset.node.get("objectalignment", "unspecified")
    anchor = orientation.anchor if anchor == "unspecified" else anchor
    x = 0 if "left" in anchor else 1 if "right" in anchor else 0.5
    y = 0 if "bottom" in anchor else 1 if "top" in anchor else 0.5
    return placed(moved(shapes, size * (-x, y)), item, orientation.objects)


def _is_under_picture(part: Part, orientation: Orthogonal) -> bool:
    """A picture on a diamond or a hexagon also shows what rises from it, so it is no outline."""
    return part.is_ground and type(orientation) is not Orthogonal


def _flip(tile: Tile, orientation: Orthogonal) -> Array:
    """The matrix that flips and turns a tile about its middle."""
    mirror = np.diag([-1 if tile.flips & flag else 1 for flag in (_ACROSS, _DOWN)])
    if orientation.turns_by_sixths:
        sixths = bool(tile.flips & _DIAGONAL) + 2 * bool(tile.flips & _THIRD_TURN)
        return mirror @ rotation(60 * sixths)
    return mirror[::-1] if tile.flips & _DIAGONAL else mirror


def _drawn(tile: Tile, part: Part, size: Array, orientation: Orthogonal) -> Array:
    """A part of the picture when it is drawn at a size, with its bottom left corner at (0, 0)."""
    tileset, scale = tile.tileset.node, size / tile.size
    if tileset.get("fillmode") == "preserve-aspect-fit":
        scale = np.full(2, scale.min())
    offset = tileset.get("tileoffset") or {}
    shift = scale * (number(offset, "x"), number(offset, "y"))
    is_transposed = tile.flips & _DIAGONAL and not orientation.turns_by_sixths
    centre = (size[::-1] if is_transposed else size) / 2 * (1, -1) + shift
    pixels, flip = tile.size if part.is_ground else 1, Projection(_flip(tile, orientation), centre)
    return shapely.transform(part.shapes, lambda p: flip((p * pixels - tile.size / 2) * scale))


def _ground(tile: Tile, part: Part, orientation: Orthogonal) -> Array:
    """A part of a diamond or a hexagon. The top left of the unit square is its top."""
    if shapely.area(part.shapes).sum() == 1:
        return parts_of(orientation.outline)
    is_hexagon = isinstance(orientation, Hexagonal)  # which is cut from a larger diamond
    diamond = Projection.diamonds(np.full(2, 2 if is_hexagon else 1), (0, 0)).axes
    place = Projection(diamond @ _flip(tile, orientation) * orientation.cell, orientation.cell / 2)
    shapes = shapely.transform(part.shapes, lambda p: place(p - 0.5))
    if is_hexagon:
        return polygons_of(parts_of(shapely.intersection(shapes, orientation.outline)))
    return shapes
