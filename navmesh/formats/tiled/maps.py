"""A Tiled map as a whole."""

from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from ...core.arguments import XY
from ...core.errors import NavMeshError
from ...crs.projection import is_planar
from ...crs.squashed import Squashed
from ...grid.extent import Extent
from ...jit.structs import Array
from ...mesh.build.shapes import parts_of
from ...scene.free_space import FreeSpace, free_space_of_shapes
from ..options import LoadOptions
from .areas import MapArea, areas_of
from .cells import cells_of, check_claims
from .choosing import Catalogue
from .layers import Layer, layers_in
from .objects import moved
from .orientations import Orthogonal, orientation_of
from .painting import Painter
from .points import named_points
from .properties import Classes
from .tilesets import Tilesets
from .tmx import Node
from .values import is_true, number
from .walls import walls_and_floor


class TiledMap(NamedTuple):
    """A map's shapes, in pixels."""

    floor: Array | None
    walls: Array
    areas: list[MapArea]
    named_points: dict[str, XY]
    extent: Extent | None  # in the plane
    cell_size: float | None
    crs: Any

    def source(self) -> FreeSpace:
        """The free space, with y down."""
        source = free_space_of_shapes(self.floor, self.walls, self.crs, 0)
        source.frame.y_down = True
        is_kept = source.frame.identity or source.frame.crs is None
        return source._replace(
            extent=self.extent if is_kept else None, named_points=self.named_points
        )


def is_tiled(document: Node) -> bool:
    """Whether a JSON document is a Tiled map rather than GeoJSON."""
    return "layers" in document and "tilewidth" in document


def read_tiled(document: Node, path: Path, options: LoadOptions) -> TiledMap:
    """The walls, floor, areas and named points of a map."""
    orientation, classes = orientation_of(document), Classes(path)
    crs = _crs(orientation, options.crs)
    layers = list(layers_in(document, classes))
    check_claims(layer.node for layer in layers)
    tilesets = Tilesets(document.get("tilesets") or [], path, classes)
    painter, catalogue = Painter(tilesets, orientation), Catalogue(layers, tilesets)
    walls, floor = walls_and_floor(
        layers, painter, catalogue, classes, options.obstacles, options.walkable
    )
    areas = areas_of(layers, painter, catalogue, options.areas)
    whole, extent, size = _whole(document, layers, orientation), None, None
    floor = whole if floor is None else floor
    if orientation.stretch == 1 or not is_planar(crs):  # else its cells are not squares
        size = orientation.cell_size
        extent = None if whole is None or floor is None else orientation.extent(whole, floor)
    points = named_points(layers, tilesets, orientation)
    return TiledMap(floor, walls, areas, points, extent, size, crs)


def _crs(orientation: Orthogonal, given: Any) -> Any:
    if orientation.stretch == 1 or is_planar(given):
        return given
    if given is not None:
        raise NavMeshError("its ground is drawn squashed, so crs can only be 'planar'")
    return Squashed(orientation.stretch)


def _whole(document: Node, layers: list[Layer], orientation: Orthogonal) -> Array | None:
    """All the map's cells. An infinite map has the rows and columns that its tiles span."""
    if not is_true(document.get("infinite", False), "infinite"):
        width, height = (number(document, name, None) for name in ("width", "height"))
        if min(width, height) <= 0:
            raise NavMeshError(f"a map cannot be {width:g} x {height:g}")
        return orientation.block(0, 0, width, height)
    corners: dict[Any, list[Any]] = defaultdict(list)
    for layer in layers:
        for x, y, _ in cells_of(layer.node):
            corners[tuple(layer.offset)] += (x.min(), y.min()), (x.max() + 1, y.max() + 1)
    if not corners:
        return None
    whole = np.concatenate(
        [
            moved(orientation.block(*np.min(own, 0).tolist(), *np.max(own, 0).tolist()), offset)
            for offset, own in corners.items()
        ]
    )
    is_box = type(orientation) is Orthogonal
    return parts_of(shapely.box(*shapely.total_bounds(whole))) if is_box else whole
