"""Moving points onto a mesh, and measuring to walls."""

import math

import numpy as np

from ...core.geometry import POINT, distance
from ...jit.decorators import inner, kernel
from ...jit.structs import Array, Struct, array
from ..mesh import Mesh
from .locate import centre_of, locate, on_own_side
from .nearest import next_wall, start_walls, wall_point
from .probe import Probe
from .sight import extend_line, start_line

# What became of a point. An offset mesh keeps a little more than its radius clear, so a point may
# be far enough from the walls and yet in the MARGIN beside that mesh, or WEDGED in a gap that the
# mesh does not enter.
ON, SNAPPED, MARGIN, WEDGED, LOST = range(5)
_MARGIN = 0.25  # in radii; the margin is this deep only where two arcs close a gap


class Settling(Struct):
    mesh: Mesh
    real_mesh: Mesh  # all the real free space, of which the mesh is a part
    radius: float
    snap: float
    points: Array = array(POINT)  # moved in place
    states: Array = array(np.int8)


class Nearest(Struct):
    points: Array = array(POINT)
    components: Array = array(np.int64)  # where to look for each; -1 is anywhere
    found: Array = array(POINT)
    distances: Array = array(np.float64)


@inner
def _is_hidden(job: Settling, probe: Probe, sides: int, polygon: int, x: float, y: float) -> bool:
    """Whether a real wall parts the first spots from a point at the edge of a polygon."""
    cx, cy = centre_of(job.mesh, polygon)
    share = min(1000 * job.mesh.tolerance / distance(x, y, cx, cy), 0.5)  # to be past a thin wall
    origin = probe.places[0]
    start_line(probe, 0, sides)
    x, y = x + share * (cx - x), y + share * (cy - y)
    return not extend_line(job.real_mesh, probe, origin.x, origin.y, x, y)


@inner
def _settle(job: Settling, probe: Probe, i: int) -> int:
    mesh, point = job.mesh, job.points[i]
    if math.isnan(point.x):
        return LOST
    probe.places.resize(0)
    if locate(mesh, probe, point.x, point.y):
        return ON
    sides, margin = locate(job.real_mesh, probe, point.x, point.y), 0.0
    if sides and job.radius > 0:
        start_walls(probe)
        if (
            next_wall(job.real_mesh, probe, point.x, point.y, job.radius - mesh.tolerance, -1)[0]
            < 0
        ):
            margin = _MARGIN * job.radius
    start_walls(probe)
    while True:
        wall, gap = next_wall(mesh, probe, point.x, point.y, max(job.snap, margin), -1)
        if wall < 0:
            return WEDGED if margin else LOST
        x, y = wall_point(mesh, wall, point.x, point.y)
        polygon = mesh.edges[wall].polygon
        if not sides or not _is_hidden(job, probe, sides, polygon, x, y):
            point.x, point.y = on_own_side(mesh, probe, polygon, x, y)
            return MARGIN if gap <= margin else SNAPPED


@kernel
def settle_all(job: Settling, probe: Probe) -> None:
    """Move each point to the nearest point of the mesh in reach, never through a real wall."""
    for i in range(len(job.points)):
        job.states[i] = _settle(job, probe, i)


@kernel
def _nearest_all(mesh: Mesh, probe: Probe, job: Nearest) -> None:
    for i in range(len(job.points)):
        point, found = job.points[i], job.found[i]
        start_walls(probe)
        wall, job.distances[i] = next_wall(
            mesh, probe, point.x, point.y, math.inf, job.components[i]
        )
        if wall >= 0:
            x, y = wall_point(mesh, wall, point.x, point.y)
            found.x, found.y = on_own_side(mesh, probe, mesh.edges[wall].polygon, x, y)


def nearest_walls(
    mesh: Mesh, probe: Probe, points: Array, components: Array | int = -1
) -> tuple[Array, Array]:
    """The nearest point on a wall of the given components, and its distance; else NaN and inf."""
    found, distances = np.full((len(points), 2), np.nan), np.empty(len(points))
    job = Nearest(points=points, found=found, distances=distances)
    job.components = np.full(len(points), components)
    _nearest_all(mesh, probe, job)
    return found, distances
