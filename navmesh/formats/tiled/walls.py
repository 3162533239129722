"""Which parts of a Tiled map are walls and which are floor."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from ...core.errors import NavMeshError
from ...grid.extent import Extent
from ...jit.structs import Array
from ...scene.free_space import FreeSpace, free_space_of_shapes
from ..features import NO_SHAPES
from ..layers import chosen, listed
from .cells import cells_of, check_claims
from .painting import FLOOR, MARKED, SOLID, Layer, Painter
from .properties import Classes
from .tilesets import Tilesets
from .tmx import Node
from .values import is_true, number

_SOUNDS_SOLID = re.compile("colli[sd]|obstacle|wall", re.IGNORECASE)
# Tiles also decorate, as in "wall shadows", so a tile layer's whole name must say it.
_IS_SOLID = re.compile(r"(colli[sd]\w*|obstacles?|walls?)[\W\d_]*(layer)?", re.IGNORECASE)


class TiledMap(NamedTuple):
    """A map's shapes, in pixels."""

    floor: Array | None
    walls: Array
    extent: Extent | None
    cell_size: float | None
    crs: Any

    def source(self) -> FreeSpace:
        """The free space, with y down."""
        source = free_space_of_shapes(self.floor, self.walls, self.crs, 0)
        source.frame.y_down = True
        return source._replace(extent=self.extent if source.frame.identity else None)


def is_tiled(document: Node) -> bool:
    """Whether a JSON document is a Tiled map rather than GeoJSON."""
    return "layers" in document and "tilewidth" in document


def read_tiled(document: Node, path: Path, obstacles: Any, walkable: Any, crs: Any) -> TiledMap:
    """The walls and floor of a map; `obstacles` and `walkable` name layers."""
    orientation = str(document.get("orientation", "orthogonal")).lower()
    if orientation != "orthogonal":
        raise NavMeshError(f"it is {orientation}; only orthogonal Tiled maps can be read")
    cell = np.array([number(document, name, None) for name in ("tilewidth", "tileheight")])
    if cell.min() <= 0:
        raise NavMeshError("tilewidth and tileheight must be above zero")
    classes = Classes(path)
    layers = list(_flattened(document, None, classes))
    check_claims(layer.node for layer in layers)
    names = [name for layer in layers for name in (layer.name, layer.path)]
    blocks, floors = chosen(obstacles, "obstacles", names), chosen(walkable, "walkable", names)
    painter = Painter(Tilesets(document.get("tilesets") or [], path, classes), cell)
    floor, walls, doubtful = [NO_SHAPES], [NO_SHAPES], False
    for layer in layers:
        if layer.names.intersection(blocks):
            walls.append(painter.shapes(layer, SOLID))
        elif layer.names.intersection(floors):
            floor.append(painter.shapes(layer, FLOOR))
        if obstacles is None and layer.collides is not False:
            is_solid = layer.collides and not layer.names.intersection(floors)
            walls.append(painter.shapes(layer, SOLID if is_solid else MARKED))
            doubtful |= not len(walls[-1]) and _may_hold_walls(layer)
    solid = np.concatenate(walls)
    if obstacles is None and not floors:
        _check_classes(painter.unmarked_classes, classes)
    if obstacles is None and not floors and (doubtful or not len(solid)):
        cause = "a layer that may hold walls is not marked" if len(solid) else "nothing is marked"
        raise NavMeshError(
            f"it is unclear where the walls are, as {cause} with the property collides or a "
            f"collision shape; name layers with obstacles= or walkable=; "
            f"{listed(layer.path for layer in layers)}"
        )
    box = _box(document, layers, cell)
    extent = None if box is None else Extent(box[0], box[1], 0.0, box[2] - box[0], box[3] - box[1])
    ground = np.concatenate(floor) if floors else None if box is None else shapely.box(*box)
    size = float(cell[0]) if cell[0] == cell[1] else None
    if floors and extent and not shapely.covered_by(ground, shapely.box(*box)).all():
        extent = None
    return TiledMap(ground, solid, extent, size, crs)


def _check_classes(unmarked: set[str], classes: Classes) -> None:
    """A class such as "Wall" probably collides by a default, in a project that was left behind."""
    if names := sorted(n for n in unmarked if _IS_SOLID.fullmatch(n) and not classes.defines(n)):
        raise NavMeshError(
            f"it is unclear whether the class {names[0]!r} collides, as no .tiled-project in the "
            f"map's folder or above defines it; put the project there, set the property collides, "
            f"or name layers with obstacles= or walkable="
        )


def _may_hold_walls(layer: Layer) -> bool:
    if layer.node.get("objects"):
        return bool(_SOUNDS_SOLID.search(layer.path))
    return bool(_IS_SOLID.fullmatch(layer.name) and next(cells_of(layer.node), None))


def _flattened(node: Node, group: Layer | None, classes: Classes) -> Iterator[Layer]:
    for child in node.get("layers") or []:
        layer = Layer(child, group, classes)
        if child["type"] != "imagelayer":
            yield layer
            yield from _flattened(child, layer, classes)


def _box(document: Node, layers: list[Layer], cell: Array) -> Any:
    """(x0, y0, x1, y1) of the map; that of an infinite one is the box round its tiles."""
    if not is_true(document.get("infinite", False), "infinite"):
        width, height = (number(document, name, None) for name in ("width", "height"))
        if min(width, height) <= 0:
            raise NavMeshError(f"a map cannot be {width:g} x {height:g}")
        return [0.0, 0.0, *(cell * (width, height)).tolist()]
    corners = [
        layer.offset + cell * corner
        for layer in layers
        for x, y, _ in cells_of(layer.node)
        for corner in ((x.min(), y.min()), (x.max() + 1, y.max() + 1))
    ]
    return np.append(np.min(corners, 0), np.max(corners, 0)).tolist() if corners else None
