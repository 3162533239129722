"""A globe's free space in the user's coordinates, where its walls alone do not close it."""

from typing import Any

import numpy as np

from ..jit.structs import Array
from ..mesh.mesh import Mesh
from ..mesh.outline import outline_of
from ..mesh.query.places import places_of


def free_polygons(mesh: Mesh, frame: Any) -> Array:
    """The free space of a mesh on a globe, as shapely polygons that end at the antimeridian."""
    points, offsets = outline_of(mesh)
    closing = np.stack([points[offsets[:-1]], np.full((len(offsets) - 1, 2), np.nan)], axis=1)
    chains = np.insert(points, offsets[1:].repeat(2), closing.reshape(-1, 2), axis=0)
    return frame.enclosed(chains, lambda inner: places_of(mesh, inner).counts > 0)
