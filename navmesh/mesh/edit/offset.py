"""Room for an agent's radius: every wall moves into free space, and corners become arcs.

The moved loops enclose the free space less a rectangle along each wall and a wedge at each
corner, so the winding number sorts out where they overlap. Arcs lie outside the true circle.
"""

from typing import NamedTuple

import numpy as np
import shapely

from ...core.runs import offsets_of
from ...jit.structs import Array
from ..build.merge import build_layout
from ..build.shapes import parts_of
from ..layout import as_shapely
from ..linework import Loops, bounds_of, check_size, successors
from ..mesh import Mesh, make_mesh
from ..outline import outline_of
from .tangents import Turns, tight_gaps

_GIVE = 4e-10  # of the radius


class Clearance(NamedTuple):
    """How a radius is kept. Walls move a hair less, so a gap of exactly twice it stays open."""

    distance: float  # that walls move
    give: float  # the hair
    tolerance: float  # of the offset mesh, which must be finer than the hair

    @staticmethod
    def of(radius: float, mesh: Mesh, noise: float) -> "Clearance":
        """For a mesh whose coordinates may be out by `noise`."""
        if radius <= 4 * mesh.tolerance:
            return Clearance(0.0, 0.0, mesh.tolerance)
        finest = 32 * float(np.spacing(np.abs(mesh.layout.bounds).max()))
        tolerance = min(mesh.tolerance, max(_GIVE / 8 * radius, finest))
        give = min(max(_GIVE * radius, 4 * tolerance, min(noise, 1e-4 * radius)), radius / 2)
        return Clearance(radius - give, give, tolerance)

    def tight_gaps(self, turns: Turns, walls: Array) -> tuple[Array, Array]:
        return tight_gaps(turns, walls, self.distance, self.give / 4)


def shrunk(mesh: Mesh, clearance: Clearance) -> Mesh:
    """The part of a mesh that keeps a clearance from its walls."""
    left, step = clearance.distance, 0.0
    while left > 0 and len(mesh.polygons):
        loops = outline_of(mesh)
        walls = loops.edges()
        # One long step over fine detail makes loops cross very often. Short steps wear the
        # detail away first, and add up to the same result. They keep the first one's tangents.
        typical = float(np.median(np.hypot(*(walls[:, 2:] - walls[:, :2]).T)))
        facing, step = walls[:0] if step else walls, max(3 * step, 2 * typical, left / 100)
        step = left if left < 2 * step else step
        lines = _moved(loops, step, clearance, facing).linework(0)
        mesh = make_mesh(build_layout(lines, mesh.layout.bounds, clearance.tolerance))
        left -= step
    return mesh


def grown(loops: Loops, clearance: Clearance, facing: Array) -> Array:
    """The polygons round some obstacles' loops, as `shrunk` would move them beside some walls."""
    loops = _moved(loops, clearance.distance, clearance, facing)
    lines = loops.linework(0, weight=-1)
    layout = build_layout(lines, bounds_of(loops.points), clearance.tolerance)
    return parts_of(shapely.union_all(as_shapely(layout, np.arange(len(layout.zones)))))


def turns_of(loops: Loops) -> tuple[Turns, Array, Array]:
    """The loops' vertices less repeats, their offsets, and the shorter wall at each."""
    z = np.ascontiguousarray(loops.points).view(np.complex128)[:, 0]
    keep = z != z[successors(loops.offsets)]
    counts = np.add.reduceat(keep, loops.offsets[:-1], dtype=np.int64)
    z, offsets = z[keep], offsets_of(counts[counts > 0])
    following = successors(offsets)
    leaving = z[following] - z
    arriving = np.empty_like(leaving)
    arriving[following] = leaving
    return Turns.of(z, arriving, leaving), offsets, np.minimum(np.abs(arriving), np.abs(leaving))


def _moved(loops: Loops, distance: float, clearance: Clearance, facing: Array) -> Loops:
    """Each loop moved to its left, with tangents toward those `facing` walls that are tight."""
    turns, offsets, shorter = turns_of(loops)
    turn = turns.angles
    # At an inner corner the moved walls meet, unless they are too short: then the loop goes
    # back to the vertex and out again.
    overlap = distance * np.maximum(np.tan(turn / 2), np.sin(turn))
    detour = (turn > 0) & (2 * overlap > shorter)
    counts = np.where(detour, 3, turns.steps)
    firsts = offsets_of(counts)
    check_size(int(firsts[-1]), "the map, with arcs for the radius,")
    vertex = np.repeat(np.arange(len(turn)), counts)
    k, step = np.arange(firsts[-1]) - firsts[vertex], (turn / counts)[vertex]
    begin, end = k * step, (k + 1) * step  # a point is where the tangents at these angles meet
    if len(facing) and len((tight := clearance.tight_gaps(turns, facing))[0]):
        vertex, k, begin = map(np.append, (vertex, k, begin), (tight[0], 0 * tight[0], tight[1]))
        order = np.lexsort((np.abs(begin), vertex))
        vertex, k, begin = vertex[order], k[order], begin[order]
        end = np.where(np.diff(vertex, append=-1) == 0, np.roll(begin, -1), turn[vertex])
        firsts = np.searchsorted(vertex, np.arange(len(firsts)))
    reach = np.where(detour[vertex], np.abs(k - 1), 1 / np.cos((end - begin) / 2))
    angle = np.where(detour[vertex], 1.5 * begin, (begin + end) / 2)
    moved = turns.points[vertex] + distance * reach * turns.normals[vertex] * np.exp(1j * angle)
    return Loops(moved.view(np.float64).reshape(-1, 2), firsts[offsets])
