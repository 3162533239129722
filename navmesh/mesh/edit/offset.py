"""Room for an agent's radius: every wall moves into free space, and corners become arcs.

The moved loops enclose the free space less a rectangle along each wall and a wedge at each
corner, so the winding number sorts out where they overlap. Arcs lie outside the true circle.
"""

from typing import Any

import numpy as np
import shapely

from ...core.runs import offsets_of
from ...jit.structs import Array
from ..build.merge import build_layout
from ..build.shapes import loops_around, parts_of
from ..layout import as_shapely
from ..linework import Loops, bounds_of, check_size, successors
from ..mesh import Mesh, make_mesh
from ..outline import outline_of

ARC_STEP = np.pi / 16  # keeps at most 1.0049 radii clear, and adds 0.32% to the length of an arc


def shrunk(mesh: Mesh, radius: float) -> Mesh:
    """The part of a mesh that is `radius` from its walls."""
    left = radius + mesh.tolerance / 2 if radius > 4 * mesh.tolerance else 0.0
    step = 0.0
    while left > 0 and len(mesh.polygons):
        loops = outline_of(mesh)
        # One long step over fine detail makes loops cross very often. Short steps wear the
        # detail away first, and add up to the same result.
        sides = np.diff(loops.edges().reshape(-1, 2, 2), axis=1)[:, 0]
        step = max(3 * step, 2 * float(np.median(np.hypot(*sides.T))), radius / 100)
        step = left if left < 2 * step else step
        lines = _moved(loops, step).linework(0)
        mesh = make_mesh(build_layout(lines, mesh.layout.bounds, mesh.tolerance))
        left -= step
    return mesh


def grown(shapes: Array, radius: float, tolerance: float) -> Array:
    """Valid parts, grown by `radius` as `shrunk` would move their outlines."""
    if radius <= 4 * tolerance or not len(shapes):
        return shapes
    loops = _moved(loops_around(shapes, tolerance), radius + tolerance / 2)
    layout = build_layout(loops.linework(0, weight=-1), bounds_of(loops.points), tolerance)
    return parts_of(shapely.union_all(as_shapely(layout, np.arange(len(layout.zones)))))


def _without_repeats(loops: Loops) -> tuple[Array, Array]:
    """The loops' points as complex numbers, with no edge of length zero, and their offsets."""
    z = np.ascontiguousarray(loops.points).view(np.complex128)[:, 0]
    keep = z != z[successors(loops.offsets)]
    counts = np.add.reduceat(keep, loops.offsets[:-1], dtype=np.int64)
    return z[keep], offsets_of(counts[counts > 0])


def _moved(loops: Loops, radius: float) -> Loops:
    """Each loop moved to its left."""
    z, offsets = _without_repeats(loops)
    following = successors(offsets)
    leaving = z[following] - z
    arriving: Any = np.empty_like(leaving)
    arriving[following] = leaving
    turn = np.angle(leaving / arriving)
    turn[turn > np.pi - 1e-9] = -np.pi  # the tip of a thin wall
    # At an inner corner the moved walls meet, unless they are too short: then the loop goes
    # back to the vertex and out again.
    overlap = radius * np.maximum(np.tan(turn / 2), np.sin(turn))
    detour = (turn > 0) & (2 * overlap > np.minimum(np.abs(arriving), np.abs(leaving)))
    counts = np.where(detour, 3, np.maximum(np.ceil(-turn / ARC_STEP - 1e-3), 1)).astype(np.int64)
    firsts = offsets_of(counts)
    check_size(int(firsts[-1]), "the map, with arcs for the radius,")
    vertex = np.repeat(np.arange(len(z)), counts)
    k, step = np.arange(firsts[-1]) - firsts[vertex], (turn / counts)[vertex]
    reach = np.where(detour[vertex], np.abs(k - 1), 1 / np.cos(step / 2))
    angle = np.where(detour[vertex], 1.5 * k, k + 0.5) * step
    moved = z[vertex] + radius * reach * (1j * arriving / np.abs(arriving))[vertex] * np.exp(
        1j * angle
    )
    return Loops(moved.view(np.float64).reshape(-1, 2), firsts[offsets])
