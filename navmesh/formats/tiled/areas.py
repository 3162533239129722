"""The areas that the option `areas` takes from a map."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import shapely

from ...core.arguments import as_positive
from ...core.errors import NavMeshError
from ...jit.structs import Array
from ...mesh.build.shapes import parts_of, polygons_of, repaired, united
from .choosing import Catalogue, Choice, items_of
from .layers import Layer
from .painting import Brush, Painter
from .traits import Traits
from .values import number

MAX_AREAS = 1000


class MapArea(NamedTuple):
    """The arguments of `add_area`."""

    name: str
    shapes: Array
    cost: float


def areas_of(
    layers: list[Layer], painter: Painter, catalogue: Catalogue, wanted: Any
) -> list[MapArea]:
    """One area for each choice that is given a cost. Others keep the map's names and costs."""
    pairs = wanted.items() if isinstance(wanted, Mapping) else [(w, None) for w in items_of(wanted)]
    found: dict[tuple[str, float], list[Array]] = defaultdict(list)
    for item, given in pairs:
        choice, title = catalogue.choice(item, "areas"), _title(item)
        cost = None if given is None else as_positive(given, f"the cost of {title!r}")
        for layer in layers:
            if choice.looks_inside or choice.has(layer.traits):
                brush = Brush(partial(_area_for, choice, title, cost, layer), sees_terrains=True)
                for key, shapes in painter.shapes(layer, brush).items():
                    if len(shapes):
                        found[key].append(shapes)
        if len(found) > MAX_AREAS:
            raise NavMeshError(
                f"areas makes {len(found):,} areas, and the limit is {MAX_AREAS:,}; a choice that "
                f"is given a cost is one area"
            )
    costs, areas = Counter(name for name, _ in found), []
    for (name, cost), parts in found.items():
        shapes = united(repaired(np.concatenate(parts)))
        shapes = parts_of(shapely.simplify(shapes, 0, preserve_topology=False))  # straight runs
        if len(shapes) and cost != 1 and not len(polygons_of(shapes)):
            raise NavMeshError(f"{name!r} is a line, so it can be a door but cannot have a cost")
        if len(shapes):  # as for a table's column, a name then stands for all its costs
            areas.append(MapArea(name if costs[name] == 1 else f"{name}={cost!r}", shapes, cost))
    return areas


def _title(item: Any) -> str:
    if isinstance(item, range):
        return f"{item.start}-{item.stop - 1}"
    return ", ".join(map(_title, item)) if isinstance(item, tuple) else str(item)


def _area_for(
    choice: Choice, title: str, cost: float | None, layer: Layer, traits: Traits, _: Any
) -> tuple[str, float] | None:
    """The name and cost of the area that a thing belongs to."""
    is_chosen = choice.has(traits)
    if not (is_chosen or choice.has(layer.traits)):
        return None
    if cost is not None:
        return title, cost
    name = traits.name or traits.class_name or (title if is_chosen else layer.name)
    try:
        own = number(traits.values if "cost" in traits.values else layer.traits.values, "cost", 1)
        return name, as_positive(own, "cost")
    except NavMeshError as error:
        raise NavMeshError(f"in the area {name!r}, {error}") from None
