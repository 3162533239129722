"""Many points, located."""

import numpy as np

from ..core.geometry import POINT
from ..core.jit import kernel
from ..core.structs import Array, Struct, array
from .locate import place
from .mesh import Mesh
from .probe import SPOT, Probe


class Spots(Struct):
    """Point i has spots `offsets[i]` to `offsets[i + 1]`: none if it is off the mesh."""

    points: Array = array(POINT)
    offsets: Array = array(np.int64)
    spots: Array = array(SPOT)
    owners: Array = array(np.int64)  # each spot's point


def spots_of(mesh: Mesh, probe: Probe, points: Array) -> Spots:
    """Locate an (n, 2) array of points."""
    found = Spots(points=points, offsets=np.zeros(len(points) + 1, np.int64))
    _place_all(mesh, probe, found)
    found.spots = probe.spots.copy()
    found.owners = np.repeat(np.arange(len(points)), np.diff(found.offsets))
    return found


def first_polygons(found: Spots) -> Array:
    """The polygon of each point, or -1."""
    polygons = np.full(len(found.points), -1)
    polygons[found.owners[::-1]] = found.spots["polygon"][::-1]
    return polygons


@kernel
def _place_all(mesh: Mesh, probe: Probe, found: Spots) -> None:
    probe.spots.resize(0)
    for i in range(len(found.points)):
        place(mesh, probe, found.points[i].x, found.points[i].y)
        found.offsets[i + 1] = len(probe.spots)


@kernel
def polygon_at(mesh: Mesh, probe: Probe, x: float, y: float) -> int:
    """The polygon of one point, or -1."""
    probe.spots.resize(0)
    return probe.spots[0].polygon if place(mesh, probe, x, y) else -1
