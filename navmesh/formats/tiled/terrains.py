"""The terrains of a tileset, and the parts of its tiles that they cover."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import shapely

from ...core.errors import NavMeshError
from ...jit.structs import Array
from ...mesh.build.shapes import parts_of
from .properties import Classes
from .tmx import Node
from .traits import TERRAIN, Traits

# A Wang id has a terrain for each edge and corner, clockwise from the top edge. Zero is none.
WangId = tuple[int, ...]
_PLACES = (1, 0), (2, 0), (2, 1), (2, 2), (1, 2), (0, 2), (0, 1), (0, 0), (1, 1)  # then the middle


class Terrains:
    """Terrain sets, as any version of Tiled writes them."""

    def __init__(self, tileset: Node, tiles: dict[int, Node], classes: Classes) -> None:
        self.all: list[Traits] = []
        self._ids: dict[int, list[tuple[list[Traits], WangId]]] = defaultdict(list)
        for colors, ids in _sets(tileset, tiles):
            terrains = [
                Traits.of(color, "wangcolor", classes, [(TERRAIN, str(color.get("name") or ""))])
                for color in colors
            ]
            self.all += terrains
            for index, wang_id in ids:
                if len(wang_id) != 8 or not 0 <= min(wang_id) <= max(wang_id) <= len(terrains):
                    raise NavMeshError(f"tile {index} has terrains that its tileset lacks")
                self._ids[index].append((terrains, wang_id))

    def on(self, index: int) -> Iterator[tuple[Traits, Array]]:
        """Each terrain of a tile, with its part of the unit square."""
        for terrains, wang_id in self._ids.get(index, []):
            for color in sorted(set(wang_id) - {0}):
                yield terrains[color - 1], _part(wang_id, color)


def _sets(
    tileset: Node, tiles: dict[int, Node]
) -> Iterator[tuple[list[Node], list[tuple[int, WangId]]]]:
    """The terrains of each set, and the Wang ids of its tiles."""
    for group in tileset.get("wangsets") or []:
        # Before Tiled 1.5, edges and corners each had their own terrains, and flips their own ids.
        edges, corners = (group.get(f"{kind}colors") or [] for kind in ("edge", "corner"))
        ids = []
        for tile in group.get("wangtiles") or []:
            if not any(str(tile.get(f"{axis}flip")).lower() in ("true", "1") for axis in "hvd"):
                colors = _numbers(tile["wangid"])
                colors[1::2] = [color and color + len(edges) for color in colors[1::2]]
                if group.get("type") == "edge" or (edges and not corners):
                    colors[1::2] = map(min, colors[::2], colors[2::2] + colors[:1])
                ids.append((int(tile["tileid"]), tuple(colors)))
        yield group.get("colors") or edges + corners, ids
    if tileset.get("terrains"):
        marked = {index: tile["terrain"] for index, tile in tiles.items() if tile.get("terrain")}
        yield tileset["terrains"], [(index, _from_corners(own)) for index, own in marked.items()]


def _numbers(wang_id: Any) -> list[int]:
    if isinstance(wang_id, str) and "," not in wang_id:
        return [int(wang_id, 16) >> shift & 15 for shift in range(0, 32, 4)]
    return list(map(int, wang_id.split(",") if isinstance(wang_id, str) else wang_id))


def _from_corners(corners: Any) -> WangId:
    """The oldest form counts terrains from zero, at the corners in reading order."""
    given = corners.split(",") if isinstance(corners, str) else corners
    top_left, top_right, left, right = (int(str(one).strip() or -1) + 1 for one in given)
    return 0, top_right, 0, right, 0, left, 0, top_left


@lru_cache(1024)
def _part(wang_id: WangId, color: int) -> Array:
    """Corners alone share a tile in quarters. Edges take a band of half its width."""
    edges = [one for one in wang_id[::2] if one]
    middle = max(edges, key=lambda one: (edges.count(one), one), default=0)
    cuts = np.array([0, 0.25, 0.75, 1] if edges else [0, 0.5, 0.5, 1])
    places = np.array(_PLACES)[np.equal([*wang_id, middle], color)]
    boxes = shapely.box(*cuts[places].T, *cuts[places + 1].T)
    return parts_of(shapely.simplify(shapely.union_all(boxes), 0))
