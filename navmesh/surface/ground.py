"""The heights of a surface, and which floor a point is on.

A point belongs to the ground nearest in height, among that at most `agent_height` below it or a
quarter of that above.
"""

import math

import numpy as np

from ..core.geometry import POINT
from ..jit.decorators import inline, inner, kernel
from ..jit.structs import Array, Struct, array, method
from ..mesh.layout import Layout, sheet_of, sheets_of
from ..mesh.mesh import Mesh, make_mesh, mesh_nbytes
from ..mesh.query.locate import INSIDE, exit_toward, locate
from ..mesh.query.probe import Probe
from .planes import PLANE, POINT3, height_in
from .stacks import Stack, next_block, stack_of

ABOVE = 0.25  # of the agent's height
_LOOSER = 8  # than the map's tolerance, so that all that is on the map is on the ground


class Ground(Struct):
    """The same free space and sheets as the map, in polygons that each lie in one plane."""

    mesh: Mesh
    planes: Array = array(PLANE)
    stack: Stack
    agent_height: float
    slack: float  # how far off it a point that was meant to be on it can be


class OnGround(Struct):
    """Locates points that have heights on one of a surface's meshes."""

    mesh: Mesh
    ground: Ground


class _Points(Struct):
    points: Array = array(POINT3)
    plan: Array = array(POINT)
    polygons: Array = array(np.int64)
    sheets: Array = array(np.int32)
    heights: Array = array(np.float64)


def make_ground(layout: Layout, planes: Array, agent_height: float, slack: float) -> Ground:
    """The ground of a layout, given the plane of each polygon."""
    mesh = make_mesh(layout)
    mesh.tolerance = _LOOSER * layout.tolerance
    x, y, z, dx, dy, low, high = planes[mesh.edges["polygon"]].T
    heights = np.clip(z + dx * (mesh.edges["x"] - x) + dy * (mesh.edges["y"] - y), low, high)
    low, high = (each.reduceat(heights, layout.offsets[:-1]) for each in (np.minimum, np.maximum))
    boxes = layout.boxes.view(np.float64).reshape(-1, 4)
    stack = stack_of(np.column_stack([boxes[:, :2], low, boxes[:, 2:], high]), agent_height)
    planes = np.column_stack([planes[:, :5], low, high])
    return Ground(mesh=mesh, planes=planes, stack=stack, agent_height=agent_height, slack=slack)


def planes_on(ground: Ground) -> Array:
    """The planes of the ground's polygons, as rows."""
    return ground.planes.view(np.float64).reshape(-1, PLANE.itemsize // 8)


def ground_nbytes(ground: Ground) -> int:
    """The memory of the ground."""
    return ground.nbytes + ground.stack.nbytes + mesh_nbytes(ground.mesh)


@inline
def is_within_reach(ground: Ground, rise: float) -> bool:
    """Whether a point that is so far above some ground can belong to it."""
    return -ABOVE * ground.agent_height - ground.slack <= rise <= ground.agent_height + ground.slack


@inline
def outside_by(ground: Ground, polygon: int, x: float, y: float) -> float:
    """About how far a point is outside a polygon; 0 in it. Past the slack, it may be any more."""
    edges, worst = ground.mesh.edges, 0.0
    first, end = ground.mesh.polygons[polygon].first, ground.mesh.polygons[polygon].end
    a = edges[end - 1]
    for following in range(first, end):
        b = edges[following]
        dx, dy = b.x - a.x, b.y - a.y
        side = dy * (x - a.x) - dx * (y - a.y)
        if side > 0:
            worst = max(worst, side / (abs(dx) + abs(dy)))
            if worst > ground.slack:
                break
        a = b
    return worst


@inner
def _nearest_between(
    ground: Ground, x: float, y: float, z: float, low: float, high: float
) -> tuple[int, float]:
    stack, slack, best, least, node = ground.stack, ground.slack, -1, math.inf, 0
    while least > slack:
        node = next_block(stack, node, x - slack, y - slack, low, x + slack, y + slack, high)
        if node == 0:
            break
        polygon = stack.items[node - stack.branches]
        outside = outside_by(ground, polygon, x, y)
        if outside <= slack:
            rise = z - height_in(ground.planes[polygon], x, y)
            if is_within_reach(ground, rise) and max(abs(rise), slack) + outside < least:
                best, least = polygon, max(abs(rise), slack) + outside
    return best, least


@inner
def ground_at(ground: Ground, x: float, y: float, z: float) -> int:
    """The polygon of the ground that a point belongs to, or -1."""
    slack, height = ground.slack, ground.agent_height
    polygon, least = _nearest_between(
        ground, x, y, z, z - slack, z + slack
    )  # most points are on it
    if least <= 2 * slack:
        return polygon
    return _nearest_between(ground, x, y, z, z - height - slack, z + ABOVE * height + slack)[0]


@inner
def _locate_beside(
    locator: OnGround, probe: Probe, first: int, x: float, y: float, z: float
) -> None:
    """Add a point's places in the other sheets at its height: past a seam, or across a pinch."""
    ground, stack, own, node = locator.ground, locator.ground.stack, probe.sheet, 0
    near, slack = ground.mesh.tolerance, 4 * ground.slack
    while True:
        node = next_block(stack, node, x - near, y - near, z - slack, x + near, y + near, z + slack)
        if node == 0:
            return
        polygon = stack.items[node - stack.branches]
        probe.sheet = sheet_of(ground.mesh.layout, polygon)
        is_new = probe.sheet != own and abs(height_in(ground.planes[polygon], x, y) - z) <= slack
        for i in range(first, len(probe.places)):
            is_new &= sheet_of(locator.mesh.layout, probe.places[i].polygon) != probe.sheet
        if is_new and outside_by(ground, polygon, x, y) <= near:
            locate(locator.mesh, probe, x, y)


@method(OnGround, "locate")
@inner
def locate_on_ground(locator: OnGround, probe: Probe, x: float, y: float) -> int:
    """As `locate`, for a point at the height `probe.z`."""
    ground, first = locator.ground, len(probe.places)
    polygon = ground_at(ground, x, y, probe.z)
    if polygon < 0:
        return 0
    z, probe.sheet = height_in(ground.planes[polygon], x, y), sheet_of(ground.mesh.layout, polygon)
    locate(locator.mesh, probe, x, y)
    if (
        ground.mesh.layout.stride
        and exit_toward(ground.mesh, polygon, x, y) != INSIDE
        or (len(probe.places) == first)
    ):
        _locate_beside(locator, probe, first, x, y, z)
    for i in range(first, len(probe.places)):
        probe.places[i].z = z
    return len(probe.places) - first


@inner
def height_on(ground: Ground, probe: Probe, sheet: int, x: float, y: float) -> float:
    """The height of a sheet at a point, or NaN."""
    first, probe.sheet = len(probe.places), sheet
    if not locate(ground.mesh, probe, x, y):
        return math.nan
    polygon = probe.places[first].polygon
    probe.places.resize(first)
    return height_in(ground.planes[polygon], x, y)


@kernel
def _find_heights(ground: Ground, probe: Probe, job: _Points) -> None:
    for i in range(len(job.heights)):
        job.heights[i] = height_on(ground, probe, job.sheets[i], job.plan[i].x, job.plan[i].y)


def heights_on(ground: Ground, sheets: Array, points: Array) -> Array:
    """The height of a sheet at each of some points, or NaN where it has none."""
    job = _Points(plan=points[:, :2], sheets=sheets, heights=np.empty(len(points)))
    _find_heights(ground, Probe.of_thread(), job)
    return job.heights


@kernel
def _find_ground(ground: Ground, job: _Points) -> None:
    for i in range(len(job.points)):
        p = job.points[i]
        job.polygons[i] = polygon = ground_at(ground, p.x, p.y, p.z)
        job.heights[i] = height_in(ground.planes[polygon], p.x, p.y) if polygon >= 0 else math.nan


def ground_under(ground: Ground, points: Array) -> tuple[Array, Array]:
    """The sheet that each of some points belongs to, or -1, and its height there, or NaN."""
    job = _Points(points=points, polygons=np.empty(len(points), np.int64))
    job.heights = np.empty(len(points))
    _find_ground(ground, job)
    return np.where(job.polygons < 0, -1, sheets_of(ground.mesh.layout, job.polygons)), job.heights


@kernel
def _find_levels(ground: Ground, job: _Points, limit: int) -> None:
    stack, slack = ground.stack, ground.slack
    for i in range(len(job.plan)):
        x, y, node, count = job.plan[i].x, job.plan[i].y, 0, 0
        while count < limit:
            node = next_block(
                stack, node, x - slack, y - slack, -math.inf, x + slack, y + slack, math.inf
            )
            if node == 0:
                break
            polygon = stack.items[node - stack.branches]
            if outside_by(ground, polygon, x, y) <= slack:
                z, is_new = height_in(ground.planes[polygon], x, y), True
                for k in range(count):
                    is_new &= abs(z - job.heights[limit * i + k]) > ABOVE * ground.agent_height
                if is_new:
                    job.heights[limit * i + count], count = z, count + 1


def levels_under(ground: Ground, points: Array, limit: int) -> Array:
    """The heights of up to `limit` floors at each of some pairs, in a row padded with NaN."""
    job = _Points(plan=points[:, :2], heights=np.full(limit * len(points), np.nan))
    _find_levels(ground, job, limit)
    return job.heights.reshape(-1, limit)


def let_down(ground: Ground, points: Array) -> Array:
    """Points, with those that belong to no ground on the next floor below, or else the lowest."""
    points, rows = points.copy(), np.flatnonzero(ground_under(ground, points)[0] < 0)
    if len(rows) and ground.mesh.layout.stride:
        levels = levels_under(ground, points[rows], int(ground.mesh.layout.sheets.max()))
        below = np.fmax.reduce(np.where(levels <= points[rows, 2:], levels, np.nan), axis=1)
        found = np.where(np.isnan(below), np.fmin.reduce(levels, axis=1), below)
        points[rows, 2] = np.where(np.isnan(found), points[rows, 2], found)
    return points
