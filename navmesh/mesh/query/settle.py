"""Moving points that are off a mesh onto it, on their own side of the walls."""

import math

import numpy as np

from ...core.geometry import POINT, distance
from ...jit.decorators import inner, kernel
from ...jit.spans import part_of
from ...jit.structs import Array, Struct, array
from ..layout import sheet_of
from ..mesh import Mesh
from .locate import add_place, centre_of, locate, on_own_side, set_place
from .nearest import next_wall, start_walls, wall_point
from .probe import PLACE, Probe
from .sight import ends_in, extend_line, start_line_from

# What became of a point. An offset mesh keeps a little more than its radius clear round corners,
# so a point may be far enough from the walls and yet in the MARGIN beside that mesh, or WEDGED in
# a nook that the mesh does not enter.
ON, SNAPPED, MARGIN, WEDGED, LOST = range(5)
_MARGIN = 0.25  # in radii; the margin is this deep only where two arcs close a gap


class Settling(Struct):
    mesh: Mesh
    # A point is kept from passing the walls of the first of these that holds it.
    real_mesh: Mesh  # all the free space, of which `mesh` is a part
    open_mesh: Mesh  # the same with no area avoided
    map_mesh: Mesh  # and with no obstacle added
    radius: float
    snap: float
    points: Array = array(POINT)
    sides: Array = array(np.int64)  # each point's polygon in `real_mesh`, if only that side counts
    sheets: Array = array(np.int32)  # of the points, where there are any
    anywhere: Array = array(np.bool_)  # empty, for `next_wall`
    places: Array = array(PLACE)
    states: Array = array(np.int8)


@inner
def _is_hidden(mesh: Mesh, walls: Mesh, probe: Probe, wall: int, x: float, y: float) -> bool:
    """Whether `walls` or a floor part `probe.places` from a point on a wall of the mesh."""
    polygon = mesh.edges[wall].polygon
    cx, cy = centre_of(mesh, polygon)
    share = min(1000 * walls.tolerance / distance(x, y, cx, cy), 0.5)  # to be past a thin wall
    origin = probe.places[0]
    start_line_from(probe, part_of(probe.places, 0, len(probe.places)))
    x, y = x + share * (cx - x), y + share * (cy - y)
    arrives = extend_line(walls, probe, origin.x, origin.y, x, y)
    return not (arrives and ends_in(walls, probe, sheet_of(mesh.layout, polygon)))


@inner
def _margin_at(job: Settling, probe: Probe, x: float, y: float) -> float:
    """How far a point of the real mesh may be from the mesh, if it keeps the radius."""
    real, reach = job.real_mesh, job.radius - job.real_mesh.tolerance
    start_walls(probe)
    while reach > 0:
        wall = next_wall(real, probe, x, y, reach, job.anywhere)[0]
        if wall < 0:
            return _MARGIN * job.radius
        px, py = wall_point(real, wall, x, y)
        if not real.layout.stride or not _is_hidden(real, real, probe, wall, px, py):
            break
    return 0.0


@inner
def _settle(job: Settling, probe: Probe, i: int) -> int:
    mesh, walls, x, y, margin = job.mesh, job.real_mesh, job.points[i].x, job.points[i].y, 0.0
    probe.places.resize(0)
    if math.isnan(x):
        return LOST
    probe.sheet = job.sheets[i] if len(job.sheets) else 0
    if len(job.sides):
        add_place(probe, x, y, job.sides[i])
    elif locate(walls, probe, x, y):
        margin = _margin_at(job, probe, x, y)
    elif locate(job.open_mesh, probe, x, y):
        walls = job.open_mesh
    elif locate(job.map_mesh, probe, x, y):
        walls = job.map_mesh
    start_walls(probe)
    reach, polygon, least, best_x, best_y = max(job.snap, margin), -1, math.inf, math.inf, math.inf
    while True:
        wall, gap = next_wall(mesh, probe, x, y, reach, job.anywhere)
        if wall < 0:
            break
        px, py = wall_point(mesh, wall, x, y)
        # Of equally near points the same one wins, however the polygons are numbered.
        is_first = px < best_x - mesh.tolerance or (px <= best_x + mesh.tolerance and py < best_y)
        if is_first and not (len(probe.places) and _is_hidden(mesh, walls, probe, wall, px, py)):
            polygon, least, best_x, best_y = mesh.edges[wall].polygon, min(least, gap), px, py
            reach = min(reach, least * (1 + 1e-12))
    if polygon < 0:
        return WEDGED if margin else LOST
    best_x, best_y = on_own_side(mesh, probe, polygon, best_x, best_y)
    set_place(job.places[i], best_x, best_y, polygon)
    return MARGIN if least <= margin else SNAPPED


@kernel
def settle_all(job: Settling, probe: Probe) -> None:
    """Find each point the nearest place in reach and in sight."""
    for i in range(len(job.points)):
        job.states[i] = _settle(job, probe, i)
