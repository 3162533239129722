"""Shapes whose footprints would cross very often, such as the points of a scan.

Nearly all of those crossings are buried, so the shapes get one outline.
"""

import numpy as np

from ...core.geometry import rows
from ...core.runs import gathered
from ...jit.structs import Array
from ..build.merge import build_layout
from ..layout import BLOCKED
from ..linework import WALL, Linework, Loops, bounds_of, joined
from ..mesh import Mesh, make_mesh
from ..outline import outline_of
from .offset import Clearance, Outline, shrunk
from .overlay import Footprints, among
from .posts import cut_back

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


def heap_outline(
    shapes: Outline, footprints: Loops, clearance: Clearance, beside: Array, tolerance: float
) -> Loops:
    """The outline of some footprints, given the shapes themselves and the map's tolerance."""
    loops = Loops(rows(shapes.given), shapes.offsets)
    bounds = bounds_of(loops.points) + 3 * clearance.distance * np.array([-1, -1, 1, 1])
    if len(loops.points) == 2 * len(loops.offsets) - 2 and shapes.shorter.max() < 5 * tolerance:
        posts = cut_back(footprints, loops.points[::2], 1000 * tolerance)
        room = _room(posts.linework(0), bounds, clearance)
    else:  # as a whole map is offset, in steps that wear away the detail
        room = shrunk(_room(loops.linework(WALL), bounds, clearance), clearance, beside)
    points, offsets = outline_of(room)
    outermost = offsets.searchsorted(points[:, 0].argmin(), "right") - 1  # the room's own walls
    chosen, offsets = gathered(offsets, np.delete(np.arange(len(offsets) - 1), outermost))
    return Loops(points[chosen], offsets)


def _room(obstacles: Linework, bounds: Array, clearance: Clearance) -> Mesh:
    walls = Loops(bounds[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(4, 2), np.array([0, 4])).linework(0)
    return make_mesh(build_layout(joined(obstacles, walls), bounds, clearance.tolerance))
