"""Drops and jumps: straight off the surface's walls, across the level's own triangles."""

import math
from typing import Any

import numpy as np

from ..core.batch import run_rows
from ..core.geometry import POINT, cross, segment_distance
from ..jit.decorators import inline, inner, kernel
from ..jit.structs import Array, List, Struct, array, growing, record
from ..mesh.boxes import BoxTree, box_tree, curve_keys, next_leaf
from ..mesh.linework import bounds_of
from .ground import PROBES
from .level import FACE, GENTLE, RING, Level, fill_face, height_on, slice_between, stretch_over
from .meshing import Surface
from .settings import HAIR, Agent

_RAY = record(x=np.float64, y=np.float64, z=np.float64, dx=np.float64, dy=np.float64)
_INSET = 0.05  # cells from an end to the edge of the surface
_PLAY = 2.5  # cells by which the surface may end short of the radius
_SLICE = 2000  # rays in one call


class _Triangles(Struct):
    level: Level
    tree: BoxTree


class _Job(Struct):
    solid: _Triangles
    surface: _Triangles
    agent: Agent
    max_drop: float
    max_jump: float
    rays: Array = array(_RAY)
    face: Array = array(FACE)
    ring: Array = array(POINT)
    heights: Array = array(np.float64)  # of the ground along a ray
    found: List = growing(np.float64)


def find_leaps(
    level: Level, surface: Surface, agent: Agent, max_drop: float, max_jump: float
) -> Array:
    """Rows of a start, an end, and 1 for a jump or 0 for a drop. They are close together."""
    a, b = surface.vertices[surface.walls.T]
    lengths = np.hypot(*(b - a)[:, :2].T)
    counts = np.ceil(lengths / agent.radius).astype(np.int64)
    wall = np.repeat(np.arange(len(a)), counts)
    shares = (np.arange(len(wall)) - (np.cumsum(counts) - counts)[wall] + 0.5) / counts[wall]
    outward = (b - a)[wall][:, [1, 0]] * (1, -1) / lengths[wall, None]
    starts = a[wall] + shares[:, None] * (b - a)[wall]
    starts[:, :2] -= _INSET * outward
    max_jump = min(max_jump, math.hypot(*np.ptp(surface.vertices[:, :2], axis=0)))
    job = _Job(
        solid=_triangles_of(level),
        surface=_triangles_of(Level(vertices=surface.vertices, faces=surface.faces)),
        agent=agent,
        max_drop=max_drop,
        max_jump=max_jump,
        rays=np.hstack([starts, outward]),
        face=np.empty(1, FACE),
        ring=np.empty(RING, POINT),
        heights=np.empty(math.ceil(PROBES * (2 * (agent.outline + _PLAY) + max_jump)) + 1),
    )
    run_rows(len(wall), lambda row, end: (_leap_all(job, row, min(end, row + _SLICE)), None))
    return job.found.copy().reshape(-1, 7)


def _triangles_of(level: Level) -> _Triangles:
    points = level.vertices.view(np.float64).reshape(-1, 3)[:, :2]
    corners = points[level.faces.view(np.int32).reshape(-1, 3).T]
    boxes = np.hstack([corners.min(axis=0), corners.max(axis=0)])
    return _Triangles(level=level, tree=box_tree(boxes, curve_keys(boxes, bounds_of(points))))


@inner
def _next_face(
    job: _Job, among: _Triangles, node: int, ray: Any, length: float, reach: float
) -> int:
    """The next leaf that may be within reach of a ray, with its triangle in `job.face`; or 0."""
    x, y, tree = ray.x + length * ray.dx, ray.y + length * ray.dy, among.tree
    x0, y0, x1, y1 = min(ray.x, x), min(ray.y, y), max(ray.x, x), max(ray.y, y)
    node = next_leaf(tree, node, x0 - reach, y0 - reach, x1 + reach, y1 + reach)
    if node:
        fill_face(job.face[0], among.level, tree.items[node - tree.branches], 0, 0, job.agent.rise)
    return node


@inline
def _height_at(face: Any, ray: Any, t: float) -> float:
    return height_on(face, ray.x + t * ray.dx, ray.y + t * ray.dy)


@inner
def _survey(job: _Job, ray: Any, last_probe: int) -> None:
    """The highest gentle ground along a ray that is not overhead."""
    face, length = job.face[0], last_probe / PROBES
    for k in range(last_probe + 1):
        job.heights[k] = -math.inf
    node = _next_face(job, job.solid, 0, ray, length, 0.0)
    while node:
        first, last = stretch_over(face, ray.x, ray.y, ray.dx, ray.dy, length)
        if face.slope == GENTLE and first <= last:
            for k in range(math.ceil(first * PROBES - 1e-6), int(last * PROBES + 1e-6) + 1):
                z = _height_at(face, ray, k / PROBES)
                if job.heights[k] < z < ray.z + job.agent.height - 1:
                    job.heights[k] = z
        node = _next_face(job, job.solid, node, ray, length, 0.0)


@inner
def _brink(job: _Job, ray: Any) -> int:
    """The last probe before the ground falls away, or -1."""
    probes = int(PROBES * (job.agent.outline + _PLAY))
    _survey(job, ray, probes)
    for k in range(probes):
        if job.heights[k] - ray.z > max(job.agent.step, job.agent.rise * k / PROBES) + 1:
            return -1  # the mouldings of a parapet are no stair
        if abs(job.heights[k + 1] - job.heights[k]) > job.agent.step + job.agent.rise / PROBES:
            return k if job.heights[k + 1] < job.heights[k] else -1
    return -1


@inner
def _landing(job: _Job, ray: Any, least: float, z: float) -> tuple[float, float]:
    """How far along a ray the surface is first met after `least`, near a height; and its own."""
    face, most, best, height = job.face[0], least + _PLAY, math.inf, 0.0
    reach = job.agent.step + 1 + job.agent.rise * (job.agent.outline + _PLAY)
    node = _next_face(job, job.surface, 0, ray, most, 0.0)
    while node:
        first, last = stretch_over(face, ray.x, ray.y, ray.dx, ray.dy, most)
        t = max(first + _INSET, least)
        if t <= last and t < best:
            if abs(_height_at(face, ray, t) - z) < min(reach, job.agent.height / 2):
                best, height = t, _height_at(face, ray, t)
        node = _next_face(job, job.surface, node, ray, most, 0.0)
    return best, height


@inner
def _is_near(job: _Job, count: int, ax: float, ay: float, bx: float, by: float) -> bool:
    """Whether the convex polygon in the ring is within the agent's radius of a segment."""
    lefts, radius = 0, job.agent.radius - 2 * HAIR
    for i in range(count):
        p, q = job.ring[i], job.ring[(i + 1) % count]
        gap = min(
            segment_distance(p.x, p.y, ax, ay, bx, by),
            segment_distance(ax, ay, p.x, p.y, q.x, q.y),
            segment_distance(bx, by, p.x, p.y, q.x, q.y),
        )
        side = cross(p.x, p.y, q.x, q.y, ax, ay)
        if gap < radius or (
            side * cross(p.x, p.y, q.x, q.y, bx, by) < 0
            and cross(ax, ay, bx, by, p.x, p.y) * cross(ax, ay, bx, by, q.x, q.y) < 0
        ):
            return True
        lefts += (side > 0) - (side < 0)
    return count > 2 and abs(lefts) == count


@inner
def _is_clear(job: _Job, ray: Any, first: float, last: float, low: float, high: float) -> bool:
    """Whether the agent can sweep part of a ray with its feet anywhere between two heights."""
    f, agent = job.face[0], job.agent
    ax, ay = ray.x + first * ray.dx, ray.y + first * ray.dy
    node = _next_face(job, job.solid, 0, ray, last, agent.radius)
    while node:
        a, b, c = (f.ax, f.ay, f.az), (f.bx, f.by, f.bz), (f.cx, f.cy, f.cz)
        count = slice_between(job.ring, a, b, c, low + agent.step, high + agent.height)
        if _is_near(job, count, ax, ay, ray.x + last * ray.dx, ray.y + last * ray.dy):
            return False
        node = _next_face(job, job.solid, node, ray, last, agent.radius)
    return True


@inner
def _leap(job: _Job, ray: Any, brink: int, is_jump: bool) -> None:
    """Add a jump to the first ground that is about as high, or a drop to the first in reach."""
    agent, top = job.agent, job.heights[brink]
    depth = agent.step if is_jump else job.max_drop + HAIR
    width = job.max_jump if is_jump else max(job.max_jump, agent.outline + _PLAY)
    far, end = brink + 1, min(brink + int(PROBES * width) + 1, len(job.heights))
    while far < end and job.heights[far] < top - depth:
        far += 1
    if far >= end or is_jump != (abs(job.heights[far] - top) <= agent.step):
        return
    t, z = _landing(job, ray, far / PROBES + agent.radius, job.heights[far])
    if t == math.inf or not (is_jump or 0 < ray.z - z <= depth):
        return
    high = max(ray.z, top, z)
    if _is_clear(job, ray, 0.0, t, high, high) and (is_jump or _is_clear(job, ray, t, t, z, high)):
        x, y = ray.x + t * ray.dx, ray.y + t * ray.dy
        for number in (ray.x, ray.y, ray.z, x, y, z, 1.0 if is_jump else 0.0):
            job.found.append(number)


@kernel
def _leap_all(job: _Job, first: int, end: int) -> int:
    for i in range(first, end):
        ray = job.rays[i]
        brink = _brink(job, ray)
        if brink >= 0:
            _survey(job, ray, len(job.heights) - 1)
            if job.max_drop > 0:
                _leap(job, ray, brink, False)
            if job.max_jump > 0:
                _leap(job, ray, brink, True)
    return end


def thinned(leaps: Array, parts: Array, spacing: float) -> Array:
    """Some of the leaps, about `spacing` apart. `parts` has the components that each one joins."""
    is_turned = (leaps[:, 6] > 0) & (parts[:, 0] > parts[:, 1])  # a jump is found from both sides
    parts = np.where(is_turned[:, None], parts[:, ::-1], parts)
    middles = (leaps[:, :3] + leaps[:, 3:6] - 2 * leaps[:, :3].min(axis=0, initial=np.inf)) // (
        2 * spacing
    )
    order = np.argsort(np.linalg.norm(leaps[:, :3] - leaps[:, 3:6], axis=1), kind="stable")
    keys = np.column_stack([middles, parts, leaps[:, 6]])[order]
    return leaps[np.sort(order[np.unique(keys, axis=0, return_index=True)[1]])]
