"""From the layers of a GIS file to one set of features, in one CRS."""

from collections.abc import Callable

import numpy as np

from ...core.errors import NavMeshError
from ...jit.structs import Array
from ..features import NO_SHAPES, Features
from ..layers import walls_and_floors
from ..options import LoadOptions

Layers = dict[str, Callable[[], Features]]  # each is read only if it is chosen


def chosen_features(layers: Layers, options: LoadOptions) -> Features:
    """The features of the layers named, or of the only layer."""
    if not layers:
        raise NavMeshError("it holds no shapes; links to other files are not followed")
    blocks, floors = walls_and_floors(options.obstacles, options.walkable, list(layers))
    found = {name: layers[name]() for name in blocks + floors}
    first = next((layer for layer in found.values() if layer.crs is not None), Features(NO_SHAPES))

    def shapes_of(names: list[str]) -> Array:
        from ...crs.systems import reprojected

        parts = [NO_SHAPES]
        for layer in map(found.__getitem__, names):
            shapes, own = np.concatenate([layer.obstacles, layer.walkable]), layer.crs
            parts.append(shapes if own is None else reprojected(shapes, own, first.crs, "a layer"))
        return np.concatenate(parts)

    floor = Features(shapes_of(floors))
    floor = floor.as_walkable() if floors else floor
    walls = np.concatenate([shapes_of(blocks), floor.obstacles])
    return Features(walls, floor.walkable, first.crs, first.assumed)
