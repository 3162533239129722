"""Tilesets and templates, and the shapes with which a tile blocks the way."""

import bisect
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from ...core.errors import NavMeshError
from ...jit.structs import Array
from ...mesh.build.shapes import parts_of
from ..files import beside, reading
from .objects import outline, placed
from .properties import Classes, class_of, collides
from .tmx import Node, read_either
from .values import number

# A global tile id's top four bits say how the tile is flipped; the last is for hexagons.
_ACROSS, _DOWN, _DIAGONAL, _ID = 1 << 31, 1 << 30, 1 << 29, (1 << 28) - 1
_SHAPES = "polygon", "polyline", "ellipse", "capsule", "point", "text"


class Tile(NamedTuple):
    """A tile as one global id draws it."""

    tileset: Node
    size: Array
    shapes: Array  # its own collision shapes
    collides: bool | None
    is_marked: bool  # whether `collides` is its own property, and not its class's
    class_name: str
    flips: int

    def blocks(self, by_default: bool) -> Array:
        """Its shapes, or else all of it if it collides."""
        if len(self.shapes) or not (by_default if self.collides is None else self.collides):
            return self.shapes
        return self.whole()

    def whole(self) -> Array:
        """The tile's rectangle."""
        return parts_of(shapely.box(0, 0, *self.size))

    def drawn(self, shapes: Array, size: Array) -> Array:
        """Shapes on the tile when it is drawn at a size, with its bottom left corner at (0, 0)."""
        scale = size / self.size
        if self.tileset.get("fillmode") == "preserve-aspect-fit":
            scale = np.full(2, scale.min())
        offset = self.tileset.get("tileoffset") or {}
        shift = scale * (number(offset, "x"), number(offset, "y"))
        axes = [1, 0] if self.flips & _DIAGONAL else [0, 1]
        signs = [-1 if self.flips & flag else 1 for flag in (_ACROSS, _DOWN)]
        centre = size[axes] / 2 * (1, -1) + shift
        return shapely.transform(
            shapes, lambda p: ((p - self.size / 2) * scale)[:, axes] * signs + centre
        )

    def on_grid(self, shapes: Array, cell: Array) -> Array:
        """Shapes on the tile in a tile layer, from the top left corner of its cell."""
        size = cell if self.tileset.get("tilerendersize") == "grid" else self.size
        return shapely.transform(self.drawn(shapes, size), lambda p: p + (0, cell[1]))

    def as_object(self, shapes: Array, item: Node) -> Array:
        """Shapes on the tile when an object shows it."""
        size = np.array([number(item, "width"), number(item, "height")])
        size = size if size.all() else self.size
        anchor = self.tileset.get("objectalignment", "unspecified")
        anchor = "bottomleft" if anchor == "unspecified" else anchor
        x = 0 if "left" in anchor else 1 if "right" in anchor else 0.5
        y = 0 if "bottom" in anchor else 1 if "top" in anchor else 0.5
        return placed(
            shapely.transform(self.drawn(shapes, size), lambda p: p + size * (-x, y)), item
        )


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
        self._opened: dict[int, tuple[Node, dict[int, Node]]] = {}
        self._tiles: dict[int, Tile] = {}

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
                self._opened[index] = tileset, _tiles_by_id(tileset)
            tileset, tiles = self._opened[index]
            node = tiles.get((gid & _ID) - self._firsts[index], {})
            self._tiles[gid] = _tile(tileset, node, gid & ~_ID, self._classes)
        return self._tiles[gid]

    def resolved(self, item: Node) -> tuple[Node, Tile | None, bool | None]:
        """An object with what its template adds, the tile that it shows, and its `collides`.

        As in Tiled, a property is the object's, or else its template's, its tile's or its class's.
        """
        tilesets, classes = self, self._classes
        properties, name = classes.own(item), class_of(item)
        if "template" in item:
            template, path = self._file(item["template"])
            base = template["object"]
            if "gid" in base and "gid" not in item:
                tilesets = Tilesets([template["tileset"]], path, classes, self._files)
            properties, name = classes.own(base) | properties, name or class_of(base)
            if any(item.get(shape) for shape in _SHAPES):
                base = {key: value for key, value in base.items() if key not in _SHAPES}
            item = base | item | {"class": name}
        gid = int(number(item, "gid")) % 2**32
        tile, mark = tilesets.tile(gid) if gid else None, collides(properties)
        if mark is None and not (tile and tile.is_marked):
            mark = collides(classes.defaults(name, "object"))
        return item, tile, mark


def _tiles_by_id(tileset: Node) -> dict[int, Node]:
    tiles = tileset.get("tiles") or []
    if isinstance(tiles, list):
        found = {int(tile["id"]): tile for tile in tiles}
    else:  # JSON before Tiled 1.2
        found = {int(key): tile for key, tile in tiles.items()}
    for key, properties in (tileset.get("tileproperties") or {}).items():
        found[int(key)] = found.get(int(key), {}) | {"properties": properties}
    return found


def _tile(tileset: Node, node: Node, flips: int, classes: Classes) -> Tile:
    size = np.array(
        [
            number(node, side)
            or number(node, f"image{side}")
            or number(tileset, f"tile{side}", None)
            for side in ("width", "height")
        ]
    )
    if size.min() <= 0:
        raise NavMeshError(f"the tiles of {tileset.get('name')!r} have no size")
    objects = (node.get("objectgroup") or {}).get("objects") or []
    shapes = parts_of([outline(item, solid=True) for item in objects])
    own = collides(classes.own(node))
    mark = collides(classes.defaults(class_of(node), "tile")) if own is None else own
    return Tile(tileset, size, shapes, mark, own is not None, class_of(node), flips)
