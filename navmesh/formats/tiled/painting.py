"""The shapes that a layer's tiles and objects make."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import shapely

from ...jit.structs import Array
from ...mesh.build.shapes import parts_of
from ...mesh.linework import check_size
from .cells import Cells, cells_of
from .drawing import WHOLE, Part, on_cell, on_object
from .layers import Layer
from .objects import moved, outline
from .orientations import Orthogonal, Plan
from .properties import collides
from .tilesets import Tile, Tilesets
from .traits import Traits


class Brush(NamedTuple):
    """Which things of a layer are painted, and how."""

    # The group for a tile or an object, given whether it is marked as a wall. None leaves it out.
    group: Callable[[Traits, bool | None], Hashable | None]
    is_solid: bool = False  # whether they are walls, so that a tile's collision shapes stand for it
    sees_terrains: bool = False  # whether `group` is asked of the terrains on other tiles


class Painter:
    """Turns layers into shapes, and counts their vertices before it makes them."""

    def __init__(self, tilesets: Tilesets, orientation: Orthogonal) -> None:
        self._tilesets, self._orientation, self._vertices = tilesets, orientation, 0

    def shapes(self, layer: Layer, brush: Brush) -> dict[Any, Array]:
        """The shapes of each group, in the map's pixels."""
        makers = defaultdict(list)
        for group, (vertices, make) in self._plans(layer, brush):
            self._vertices += int(vertices)
            check_size(self._vertices)
            makers[group].append(make)
        return {
            group: moved(np.concatenate([parts_of(make()) for make in own]), layer.offset)
            for group, own in makers.items()
        }

    def _plans(self, layer: Layer, brush: Brush) -> Iterator[tuple[Hashable, Plan]]:
        yield from self._objects(layer, brush)
        for cells in cells_of(layer.node):
            yield from self._tiles(cells, brush)

    def _objects(self, layer: Layer, brush: Brush) -> Iterator[tuple[Hashable, Plan]]:
        orientation = self._orientation
        for entry in layer.node.get("objects") or []:
            item, tile, mark, traits = self._tilesets.resolved(entry)
            if tile is not None:
                for group, part in _parts(tile, traits, mark, brush):
                    draw = partial(on_object, tile, part, orientation, item)
                    yield group, (_vertices(part.shapes), draw)
            elif (group := brush.group(traits, mark)) is not None:
                corners = len(item.get("polygon") or item.get("polyline") or "") or 4
                draw = partial(outline, item, orientation.objects, solid=brush.is_solid)
                yield group, (corners, draw)

    def _tiles(self, cells: Cells, brush: Brush) -> Iterator[tuple[Hashable, Plan]]:
        orientation, order = self._orientation, np.argsort(cells.gids, kind="stable")
        firsts = np.flatnonzero(np.diff(cells.gids[order])) + 1
        filled, cell = defaultdict(list), orientation.outline.normalize()
        for where in np.split(order, firsts):
            tile = self._tilesets.tile(int(cells.gids[where[0]]))
            for group, part in _parts(tile, tile.traits, None, brush):
                shapes = on_cell(tile, part, orientation)
                if len(shapes) == 1 and shapes[0].normalize() == cell:
                    filled[group].append(where)
                    continue
                corners = orientation.corners(cells.x[where], cells.y[where])
                yield group, (_vertices(shapes) * len(where), partial(_copies, shapes, corners))
        for group, found in filled.items():
            where = np.unique(np.concatenate(found))
            yield group, orientation.filled(cells.x[where], cells.y[where])


def _parts(
    tile: Tile, traits: Traits, mark: bool | None, brush: Brush
) -> Iterator[tuple[Hashable, Part]]:
    """What a brush takes of a tile, which an object may give other traits and another mark."""
    has_shapes = bool(len(tile.shapes))
    if mark is None:
        mark = has_shapes or tile.collides
    if (group := brush.group(traits, mark)) is not None:
        if not (brush.is_solid and has_shapes):
            yield group, WHOLE
            return
        yield group, Part(tile.shapes, False)
    if brush.sees_terrains:
        for terrain, shapes in tile.tileset.terrains.on(tile.id):
            is_marked = mark is not False and bool(collides(terrain.properties))
            if (group := brush.group(terrain, is_marked)) is not None:
                yield group, Part(shapes, True)


def _copies(shapes: Array, corners: Array) -> Array:
    points = corners[:, None] + shapely.get_coordinates(shapes)
    return shapely.set_coordinates(np.tile(shapes, len(corners)), points.reshape(-1, 2))


def _vertices(shapes: Array) -> int:
    return int(shapely.get_num_coordinates(shapes).sum())
