"""Tilesets and templates: what the tiles and objects of a map stand for."""

import bisect
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...core.errors import NavMeshError
from ...jit.structs import Array
from ...mesh.build.shapes import parts_of
from ..files import beside, reading
from .objects import outline
from .orientations import Projection
from .properties import Classes, class_of, collides
from .terrains import Terrains
from .tmx import Node, read_either
from .traits import OBJECT, TILESET, Traits, tile_tag
from .values import number

_ID = (1 << 28) - 1  # the bits above say how a tile is flipped
_SHAPES = "polygon", "polyline", "ellipse", "capsule", "point", "text"


class Tileset:
    """What a tileset says of its tiles, by their ids within it."""

    def __init__(self, node: Node, classes: Classes) -> None:
        self.node, self.name, self._classes = node, str(node.get("name", "")), classes
        self.tiles = _tiles_by_id(node)

    @cached_property
    def terrains(self) -> Terrains:
        """Its terrains, and which parts of its tiles they cover."""
        return Terrains(self.node, self.tiles, self._classes)

    def traits(self, index: int) -> Traits:
        """What a tile can be chosen by."""
        tags = [(TILESET, self.name), tile_tag(self.name, index)]
        return Traits.of(self.tiles.get(index, {}), "tile", self._classes, tags)

    def tile(self, index: int, flips: int) -> "Tile":
        """A tile, with the top bits of its global id."""
        node, traits = self.tiles.get(index, {}), self.traits(index)
        size = np.array(
            [
                number(node, side)
                or number(node, f"image{side}")
                or number(self.node, f"tile{side}", None)
                for side in ("width", "height")
            ]
        )
        if size.min() <= 0:
            raise NavMeshError(f"the tiles of {self.name!r} have no size")
        objects, projection = (node.get("objectgroup") or {}).get("objects"), self._projection(size)
        shapes = parts_of([outline(item, projection, solid=True) for item in objects or []])
        own = collides(self._classes.own(node))
        mark = collides(self._classes.defaults(traits.class_name, "tile")) if own is None else own
        return Tile(self, index, node, size, shapes, mark, own is not None, traits, flips)

    def _projection(self, size: Array) -> Projection:
        """Collision shapes may be drawn on a diamond at the bottom left of the tile."""
        grid = self.node.get("grid") or {}
        if str(grid.get("orientation")).lower() != "isometric":
            return Projection()
        cell = np.array([number(grid, side, None) for side in ("width", "height")])
        if cell.min() <= 0:
            raise NavMeshError(f"the grid of {self.name!r} has no size")
        return Projection.diamonds(cell, (cell[0] // 2, size[1] - cell[1]), cell[1])


class Tile(NamedTuple):
    """A tile as one global id draws it."""

    tileset: Tileset
    id: int  # within its tileset
    node: Node
    size: Array
    shapes: Array  # its own collision shapes
    collides: bool | None
    is_marked: bool  # whether `collides` is its own property, and not its class's
    traits: Traits
    flips: int


class Object(NamedTuple):
    """An object, with what its template adds."""

    node: Node
    tile: Tile | None
    collides: bool | None
    traits: Traits


class Tilesets:
    """A map's tiles by global id, and its templates. Each file is read once."""

    def __init__(
        self,
        entries: list[Node],
        path: Path,
        classes: Classes,
        files: dict[Path, Any] | None = None,
    ):
        self._classes = classes
        self._path, self._files = path, {} if files is None else files
        self._entries = sorted(entries, key=lambda entry: number(entry, "firstgid", None))
        self._firsts = [int(number(entry, "firstgid")) for entry in self._entries]
        self._opened: dict[int, Tileset] = {}
        self._tiles: dict[int, Tile] = {}
        self._of_templates: dict[Path, Tilesets] = {}

    def _file(self, name: str) -> tuple[Node, Path]:
        path = beside(self._path, name)
        if path not in self._files:
            with reading(path):
                self._files[path] = read_either(path)
        return self._files[path], path

    def tile(self, gid: int) -> Tile:
        """The tile that a global id stands for, with its flips."""
        if gid not in self._tiles:
            index = bisect.bisect_right(self._firsts, gid & _ID) - 1
            if index < 0:
                raise NavMeshError(f"tile {gid & _ID} is in none of its tilesets")
            if index not in self._opened:
                entry = self._entries[index]
                tileset = self._file(entry["source"])[0] if "source" in entry else entry
                self._opened[index] = Tileset(tileset, self._classes)
            own = (gid & _ID) - self._firsts[index]
            self._tiles[gid] = self._opened[index].tile(own, gid & ~_ID)
        return self._tiles[gid]

    def resolved(self, item: Node) -> Object:
        """An object as it stands in a layer.

        As in Tiled, a property is the object's, or else its template's, its tile's or its class's.
        """
        tilesets, classes = self, self._classes
        properties, name = classes.own(item), class_of(item)
        if "template" in item:
            template, path = self._file(item["template"])
            base = template["object"]
            if "gid" in base and "gid" not in item:
                if path not in self._of_templates:
                    own = Tilesets([template["tileset"]], path, classes, self._files)
                    self._of_templates[path] = own
                tilesets = self._of_templates[path]
            properties, name = classes.own(base) | properties, name or class_of(base)
            if any(item.get(shape) for shape in _SHAPES):
                base = {key: value for key, value in base.items() if key not in _SHAPES}
            item = base | item | {"class": name}
        gid = int(number(item, "gid")) % 2**32
        tile, mark = tilesets.tile(gid) if gid else None, collides(properties)
        if mark is None and not (tile and tile.is_marked):
            mark = collides(classes.defaults(name, "object"))
        title, inherited = str(item.get("name") or ""), classes.defaults(name, "object")
        tags = [(OBJECT, title)]
        if tile is not None:
            inherited = tile.traits.properties | inherited | classes.own(tile.node)
            name, tags = name or tile.traits.class_name, [*tags, *tile.traits.identity]
        return Object(item, tile, mark, Traits(title, name, inherited | properties, tags))


def _tiles_by_id(tileset: Node) -> dict[int, Node]:
    tiles = tileset.get("tiles") or []
    if isinstance(tiles, list):
        found = {int(tile["id"]): tile for tile in tiles}
    else:  # JSON before Tiled 1.2
        found = {int(key): tile for key, tile in tiles.items()}
    for key, properties in (tileset.get("tileproperties") or {}).items():
        found[int(key)] = found.get(int(key), {}) | {"properties": properties}
    return found
