"""The shapes that a layer's tiles and objects make."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import shapely

from ...jit.structs import Array
from ...mesh.build.shapes import parts_of
from ...mesh.linework import check_size
from ..features import NO_SHAPES
from .cells import Cells, cells_of
from .objects import outline
from .properties import Classes, class_of, collides
from .tilesets import Tile, Tilesets
from .tmx import Node
from .values import number

# What a layer's tiles and objects are taken for.
MARKED, SOLID, FLOOR = "walls where they are marked", "walls unless marked otherwise", "floor"

_Plan = tuple[int, Callable[[], Array]]  # a count of vertices, and what makes their shapes


class Layer:
    """A tile or object layer, with what it inherits from its groups."""

    def __init__(self, node: Node, group: "Layer | None", classes: Classes) -> None:
        self.node, self.name = node, str(node.get("name", ""))
        self.offset = np.array([number(node, "offsetx"), number(node, "offsety")])
        self.collides = collides(classes.own(node))
        if self.collides is None:
            self.collides = collides(classes.defaults(str(node.get("class", "")), "layer"))
        self.path, self.names = self.name, {self.name}
        if group is not None:
            self.offset += group.offset
            self.collides = group.collides if self.collides is None else self.collides
            self.path = f"{group.path}/{self.name}"
            self.names |= group.names | {self.path}


class Painter:
    """Turns layers into shapes, and counts their vertices before it makes them."""

    def __init__(self, tilesets: Tilesets, cell: Array) -> None:
        self._tilesets, self._cell, self._vertices = tilesets, cell, 0
        self.unmarked_classes: set[str] = set()  # of what was passed over for want of a mark

    def shapes(self, layer: Layer, role: str) -> Array:
        """The walls or the floor of a layer, in the map's pixels."""
        makers = []
        for vertices, make in self._plans(layer.node, role):
            self._vertices += int(vertices)
            check_size(self._vertices)
            makers.append(make)
        found = np.concatenate([NO_SHAPES, *(parts_of(make()) for make in makers)])
        return shapely.transform(found, lambda points: points + layer.offset)

    def _plans(self, layer: Node, role: str) -> Iterator[_Plan]:
        yield from self._objects(layer, role)
        for cells in cells_of(layer):
            yield from self._tiles(cells, role)

    def _objects(self, layer: Node, role: str) -> Iterator[_Plan]:
        for entry in layer.get("objects") or []:
            item, tile, mark = self._tilesets.resolved(entry)
            own = None if role == FLOOR else mark
            if tile is not None and own is not False:
                shapes = self._shapes_of(tile._replace(collides=True) if own else tile, role)
                yield _vertices(shapes), partial(tile.as_object, shapes, item)
            elif own or (own is None and role != MARKED):
                corners = len(item.get("polygon") or item.get("polyline") or "") or 4
                yield corners, partial(outline, item, solid=role != FLOOR)
            elif own is None:
                self.unmarked_classes.add(class_of(item))

    def _tiles(self, cells: Cells, role: str) -> Iterator[_Plan]:
        order = np.argsort(cells.gids, kind="stable")
        firsts = np.flatnonzero(np.diff(cells.gids[order])) + 1
        filled, square = np.zeros(len(order), bool), shapely.box(0, 0, *self._cell).normalize()
        for where in np.split(order, firsts):
            tile = self._tilesets.tile(int(cells.gids[where[0]]))
            if not len(shapes := self._shapes_of(tile, role)):
                continue
            shapes = tile.on_grid(shapes, self._cell)
            if len(shapes) == 1 and shapes[0].normalize() == square:
                filled[where] = True
                continue
            places = np.column_stack([cells.x[where], cells.y[where]])
            yield _vertices(shapes) * len(where), partial(self._copies, shapes, places)
        boxes = _rectangles(cells.x[filled], cells.y[filled])
        yield 4 * len(boxes), lambda: shapely.box(*(boxes * np.tile(self._cell, 2)).T)

    def _shapes_of(self, tile: Tile, role: str) -> Array:
        shapes = tile.whole() if role == FLOOR else tile.blocks(by_default=role == SOLID)
        if tile.collides is None and not len(shapes):
            self.unmarked_classes.add(tile.class_name)
        return shapes

    def _copies(self, shapes: Array, places: Array) -> Array:
        points = (places * self._cell)[:, None] + shapely.get_coordinates(shapes)
        return shapely.set_coordinates(np.tile(shapes, len(places)), points.reshape(-1, 2))


def _vertices(shapes: Array) -> int:
    return int(shapely.get_num_coordinates(shapes).sum())


def _rectangles(x: Array, y: Array) -> Array:
    """Rows of (x0, y0, x1, y1) that cover some cells: runs in a row, joined where they stack."""
    boxes = np.column_stack([x, y, x + 1, y + 1])
    for along, across in ((0, 1), (1, 0)):
        boxes = boxes[np.lexsort((boxes[:, along], boxes[:, across + 2], boxes[:, across]))]
        joins = (boxes[1:, across::2] == boxes[:-1, across::2]).all(axis=1)
        joins &= boxes[1:, along] == boxes[:-1, along + 2]
        if len(boxes):
            ends = boxes[np.append(~joins, True), along + 2]
            boxes = boxes[np.append(True, ~joins)]
            boxes[:, along + 2] = ends
    return boxes
