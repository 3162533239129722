"""Which parts of a Tiled map are walls and which are floor."""

import re
from typing import Any

import numpy as np

from ...core.errors import NavMeshError
from ...jit.structs import Array
from ..features import NO_SHAPES
from .cells import cells_of
from .choosing import MARKED_WALLS, Catalogue, Choice
from .layers import Layer
from .painting import Brush, Painter
from .properties import Classes
from .traits import Traits

_SOUNDS_SOLID = re.compile("colli[sd]|obstacle|wall", re.IGNORECASE)
# Tiles also decorate, as in "wall shadows", so a tile layer's whole name must say it.
_IS_SOLID = re.compile(r"(colli[sd]\w*|obstacles?|walls?)[\W\d_]*(layer)?", re.IGNORECASE)
_ALL_WALLS = Brush(lambda _, is_marked: is_marked is not False or None, is_solid=True)
_ALL_FLOOR = Brush(lambda *_: True)


def walls_and_floor(
    layers: list[Layer],
    painter: Painter,
    catalogue: Catalogue,
    classes: Classes,
    obstacles: Any,
    walkable: Any,
) -> tuple[Array, Array | None]:
    """The walls, and the floor if `walkable` chooses one."""
    blocks = catalogue.choice(obstacles, "obstacles")
    floors = catalogue.choice(walkable, "walkable")
    unmarked: set[str] = set()  # the classes of what was passed over for want of a mark

    def if_marked(traits: Traits, is_marked: bool | None) -> bool | None:
        if is_marked is None:
            unmarked.add(traits.class_name)
        return is_marked or None

    def paint(layer: Layer, brush: Brush) -> Array:
        return painter.shapes(layer, brush).get(True, NO_SHAPES)

    marked = Brush(if_marked, is_solid=True, sees_terrains=True)
    floor, walls, doubtful = [NO_SHAPES], [NO_SHAPES], False
    for layer in layers:
        is_wall, is_floor = blocks.has(layer.traits), floors.has(layer.traits)
        if is_wall:
            walls.append(paint(layer, _ALL_WALLS))
        elif blocks.looks_inside:
            walls.append(paint(layer, _chosen(blocks, is_solid=True)))
        if is_floor and not is_wall:
            floor.append(paint(layer, _ALL_FLOOR))
        elif floors.looks_inside:
            floor.append(paint(layer, _chosen(floors, is_solid=False)))
        if (obstacles is None or MARKED_WALLS in blocks) and layer.collides is not False:
            is_solid = layer.collides and not is_floor
            walls.append(paint(layer, _ALL_WALLS if is_solid else marked))
            doubtful |= not len(walls[-1]) and _may_hold_walls(layer)
    solid = np.concatenate(walls)
    if obstacles is None and not floors:
        _check_classes(unmarked, classes)
    if obstacles is None and not floors and (doubtful or not len(solid)):
        cause = "a layer that may hold walls is not marked" if len(solid) else "nothing is marked"
        raise NavMeshError(
            f"it is unclear where the walls are, as {cause} with the property collides or a "
            f"collision shape; choose with obstacles= or walkable=; {catalogue.listed()}"
        )
    ground = np.concatenate(floor)
    if floors and not len(ground):
        raise NavMeshError(f"walkable chooses nothing that is in the map; {catalogue.listed()}")
    return solid, ground if floors else None


def _chosen(choice: Choice, *, is_solid: bool) -> Brush:
    return Brush(lambda traits, _: choice.has(traits) or None, is_solid, sees_terrains=True)


def _check_classes(unmarked: set[str], classes: Classes) -> None:
    """A class such as "Wall" probably collides by a default, in a project that was left behind."""
    if names := sorted(n for n in unmarked if _IS_SOLID.fullmatch(n) and not classes.defines(n)):
        raise NavMeshError(
            f"it is unclear whether the class {names[0]!r} collides, as no .tiled-project in the "
            f"map's folder or above defines it; put the project there, set the property collides, "
            f"or choose it with obstacles="
        )


def _may_hold_walls(layer: Layer) -> bool:
    if layer.node.get("objects"):
        return bool(_SOUNDS_SOLID.search(layer.path))
    return bool(_IS_SOLID.fullmatch(layer.name) and next(cells_of(layer.node), None))
