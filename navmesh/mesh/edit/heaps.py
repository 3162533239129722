"""Shapes whose footprints would cross very often, such as the points of a scan.

Nearly all of those crossings are buried, so the shapes get one outline, made as a whole map's is.
"""

import numpy as np

from ...core.runs import gathered
from ...jit.structs import Array
from ..build.merge import build_layout
from ..layout import BLOCKED
from ..linework import WALL, Loops, bounds_of, joined
from ..mesh import make_mesh
from ..outline import outline_of
from .offset import Clearance, shrunk
from .overlay import Footprints, among

_MOST_DETOURS = 32  # in one loop
_MOST_ALIKE = 6  # loops that are centred in one square of about their own size


def heaps_among(footprints: Footprints, detours: Array) -> Array:
    """For each loop, a number for its heap, or 0. A door is never in a heap with another shape."""
    tangled = detours > _MOST_DETOURS
    if len(tangled) > _MOST_ALIKE:
        low, high = footprints.boxes[:, :2], footprints.boxes[:, 2:]
        side = np.median((high - low).max(axis=1))
        squares = np.floor((low + high) / (2 * side)).view(np.complex128)[:, 0]
        _, square, counts = np.unique(squares, return_inverse=True, return_counts=True)
        tangled |= counts[square] > _MOST_ALIKE
    whole = among(footprints.handles, footprints.handles[tangled])
    return whole * np.where(footprints.zones == BLOCKED, 1, footprints.handles)


def heap_outline(loops: Loops, clearance: Clearance, beside: Array) -> Loops:
    """The outline of all that is within a clearance of some obstacles' loops."""
    bounds = bounds_of(loops.points) + 3 * clearance.distance * np.array([-1, -1, 1, 1])
    frame = Loops(bounds[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(4, 2), np.array([0, 4]))
    lines = joined(loops.linework(WALL), frame.linework(0))
    room = make_mesh(build_layout(lines, bounds, clearance.tolerance))
    points, offsets = outline_of(shrunk(room, clearance, beside))
    outermost = offsets.searchsorted(points[:, 0].argmin(), "right") - 1  # what the frame became
    chosen, offsets = gathered(offsets, np.delete(np.arange(len(offsets) - 1), outermost))
    return Loops(points[chosen], offsets)
