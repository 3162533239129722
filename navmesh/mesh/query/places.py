"""Many points, located."""

import numpy as np

from ...core.geometry import POINT
from ...jit.decorators import kernel
from ...jit.structs import Array, Struct, array
from ..mesh import Mesh
from .locate import locate
from .probe import PLACE, Probe


class Places(Struct):
    """Point i has spots `offsets[i]` to `offsets[i + 1]`: none if it is off the mesh."""

    points: Array = array(POINT)
    offsets: Array = array(np.int64)
    places: Array = array(PLACE)
    owners: Array = array(np.int64)  # each spot's point


def places_of(mesh: Mesh, probe: Probe, points: Array) -> Places:
    """Locate an (n, 2) array of points."""
    found = Places(points=points, offsets=np.zeros(len(points) + 1, np.int64))
    _locate_all(mesh, probe, found)
    found.places = probe.places.copy()
    found.owners = np.repeat(np.arange(len(points)), np.diff(found.offsets))
    return found


def first_polygons(found: Places) -> Array:
    """The polygon of each point, or -1."""
    polygons = np.full(len(found.points), -1)
    polygons[found.owners[::-1]] = found.places["polygon"][::-1]
    return polygons


@kernel
def _locate_all(mesh: Mesh, probe: Probe, found: Places) -> None:
    probe.places.resize(0)
    for i in range(len(found.points)):
        locate(mesh, probe, found.points[i].x, found.points[i].y)
        found.offsets[i + 1] = len(probe.places)


@kernel
def polygon_at(mesh: Mesh, probe: Probe, x: float, y: float) -> int:
    """The polygon of one point, or -1."""
    probe.places.resize(0)
    return probe.places[0].polygon if locate(mesh, probe, x, y) else -1
