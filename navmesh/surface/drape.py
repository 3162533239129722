"""Laying lines on the ground: their corners get heights, and they get a point at each crease."""

import math
from typing import Any

import numpy as np

from ..core.geometry import POINT, cross, distance
from ..core.scratch import Scratch
from ..jit.decorators import inline, inner, kernel, shared
from ..jit.spans import part_of
from ..jit.structs import Array, List, Struct, array, growing
from ..mesh.query.locate import INSIDE, add_place, exit_toward
from ..mesh.query.probe import Probe
from ..mesh.query.sight import extend_line, start_line_from
from .ground import Ground, ground_at, outside_by
from .planes import POINT3, height_in
from .stacks import next_block


class Draping(Scratch):
    probe: Probe
    legs: List = growing(np.int32)  # for each step of the probe's line, the leg that made it
    chain: List = growing(np.int32)
    out: List = growing(POINT3)
    at_crease: int  # whether the last point is no corner


class _Walks(Struct):
    points: Array = array(POINT)
    heights: Array = array(np.float64)
    offsets: Array = array(np.int64)
    ends: Array = array(np.int64)  # of the walks once they are draped
    climbs: Array = array(np.float64)


def draped(ground: Ground, points: Array, offsets: Array) -> tuple[Array, Array, Array]:
    """Some walks on the ground, their offsets, and how much longer each is than in plan.

    Only the first point of a walk needs a height.
    """
    work, ends = Draping.of_thread(), np.zeros(len(offsets), np.int64)
    job = _Walks(points=points[:, :2], heights=points[:, 2], offsets=offsets, ends=ends[1:])
    job.climbs = np.empty(len(offsets) - 1)
    _drape_all(ground, work, job)
    found = work.out.copy_rows()
    work.shrink()
    return found, ends, job.climbs


@inner
def _is_straight(a: Any, b: Any, x: float, y: float, z: float, slack: float) -> bool:
    """Whether b is on the way from a to a point, given that it is in plan."""
    run, rise = distance(a.x, a.y, x, y), z - a.z
    off = distance(a.x, a.y, b.x, b.y) * rise - (b.z - a.z) * run
    return off * off <= slack * slack * (run * run + rise * rise)


@inner
def _add(ground: Ground, work: Draping, polygon: int, x: float, y: float, is_crease: bool) -> None:
    """Add a point, and drop a crease before it that turns out to be none."""
    out, z = work.out, height_in(ground.planes[polygon], x, y)
    if work.at_crease and _is_straight(out[len(out) - 2], out[len(out) - 1], x, y, z, ground.slack):
        out.pop()
    elif not work.at_crease and is_crease:
        last = out[len(out) - 1]
        if distance(last.x, last.y, x, y) + abs(last.z - z) <= ground.slack:
            return
    point = out.push()
    point.x, point.y, point.z, work.at_crease = x, y, z, is_crease


@inline
def _are_alike(a: Any, b: Any) -> bool:
    return (a.z == b.z) & (a.dx == b.dx) & (a.dy == b.dy) & (a.x == b.x) & (a.y == b.y)


@inner
def _share_at_edge(ground: Ground, polygon: int, beyond: int, p: Any, q: Any) -> float:
    """How much of the leg from p to q lies before it passes from one polygon to the next."""
    mesh, share, least = ground.mesh, 0.0, math.inf
    for edge in range(mesh.polygons[polygon].first, mesh.polygons[polygon].end):
        a = mesh.edges[edge]
        if a.twin >= 0 and mesh.edges[a.twin].polygon == beyond:
            b, square = mesh.edges[a.next], (q.x - p.x) ** 2 + (q.y - p.y) ** 2 + 1e-300
            side_a, side_b = (
                cross(p.x, p.y, q.x, q.y, a.x, a.y),
                cross(p.x, p.y, q.x, q.y, b.x, b.y),
            )
            at_a = ((a.x - p.x) * (q.x - p.x) + (a.y - p.y) * (q.y - p.y)) / square
            at_b = ((b.x - p.x) * (q.x - p.x) + (b.y - p.y) * (q.y - p.y)) / square
            miss = max(min(side_a, side_b), -max(side_a, side_b))
            if miss < least:
                least, width = miss, abs(side_a) + abs(side_b)
                share = min(at_a, at_b)  # along the edge, it may cross at once
                if width * width > 4 * mesh.tolerance**2 * square:
                    share = at_a + (at_b - at_a) * min(max(side_a / (side_a - side_b), 0.0), 1.0)
    return min(share, 1.0)


@inner
def _start_at(ground: Ground, probe: Probe, polygon: int, x: float, y: float) -> None:
    """Start a line from a point in a polygon, and from its other sides if it is on a wall."""
    probe.places.resize(0)
    add_place(probe, x, y, polygon)
    z, near, slack = (
        height_in(ground.planes[polygon], x, y),
        ground.mesh.tolerance,
        4 * ground.slack,
    )
    stack, node, is_inside = ground.stack, 0, exit_toward(ground.mesh, polygon, x, y) == INSIDE
    while not is_inside:
        node = next_block(stack, node, x - near, y - near, z - slack, x + near, y + near, z + slack)
        if node == 0:
            break
        other = stack.items[node - stack.branches]
        is_level = abs(height_in(ground.planes[other], x, y) - z) <= slack
        if other != polygon and is_level and outside_by(ground, other, x, y) <= near:
            add_place(probe, x, y, other)
    start_line_from(probe, part_of(probe.places, 0, len(probe.places)))


@inner
def _follow(ground: Ground, work: Draping, polygon: int, line: Array, z: float) -> int:
    """Leave the steps under a line in `work.chain`, last first. Returns the last point reached."""
    probe, reached, step = work.probe, 0, 0
    _start_at(ground, probe, polygon, line[0].x, line[0].y)
    work.legs.resize(0)
    while len(work.legs) < len(probe.steps):
        work.legs.append(0)
    for leg in range(len(line) - 1):
        a, b = line[leg], line[leg + 1]
        if not extend_line(ground.mesh, probe, a.x, a.y, b.x, b.y):
            break
        while len(work.legs) < len(probe.steps):
            work.legs.append(leg)
        reached, step, least = leg + 1, probe.front[0], math.inf
        for i in range(len(probe.front) if reached == len(line) - 1 else 0):
            miss = abs(height_in(ground.planes[probe.steps[probe.front[i]].polygon], b.x, b.y) - z)
            if miss < least - ground.slack:
                step, least = probe.front[i], miss
    work.chain.resize(0)
    while step >= 0:
        work.chain.append(step)
        step = probe.steps[step].parent
    return reached


@inner
def _lay(ground: Ground, work: Draping, line: Array, reached: int) -> None:
    """Add the points of a line after its first, and the creases, along `work.chain`."""
    steps, leg, share = work.probe.steps, 0, 0.0
    for i in range(len(work.chain) - 1, -1, -1):
        polygon = steps[work.chain[i]].polygon
        while leg < (work.legs[work.chain[i]] if i else reached):
            leg, share = leg + 1, 0.0
            _add(ground, work, polygon, line[leg].x, line[leg].y, False)
        beyond = steps[work.chain[max(i - 1, 0)]].polygon
        if not _are_alike(ground.planes[polygon], ground.planes[beyond]):
            p, q = line[leg], line[leg + 1]
            share = max(share, _share_at_edge(ground, polygon, beyond, p, q))
            x, y = p.x + share * (q.x - p.x), p.y + share * (q.y - p.y)
            _add(ground, work, polygon, x, y, True)
            _add(ground, work, beyond, x, y, True)


@shared
def drape(ground: Ground, work: Draping, line: Array, start: float, end: float) -> float:
    """Append a walk to `work.out`, given the heights of its ends. Returns what its climbs add."""
    first, done, z = len(work.out), 0, start
    while done < len(line):  # once, unless rounding takes the line off the ground
        p = line[done]
        polygon, point = ground_at(ground, p.x, p.y, z), work.out.push()
        point.x, point.y, point.z, work.at_crease = p.x, p.y, z, False
        if polygon >= 0:
            point.z, rest = (
                height_in(ground.planes[polygon], p.x, p.y),
                part_of(line, done, len(line)),
            )
            reached = _follow(ground, work, polygon, rest, end)
            _lay(ground, work, rest, reached)
            done, z = done + reached, work.out[len(work.out) - 1].z
        done += 1
    climb = 0.0
    for i in range(first + 1, len(work.out)):
        a, b = work.out[i - 1], work.out[i]
        if a.z != b.z:
            run = distance(a.x, a.y, b.x, b.y)
            climb += distance(0.0, 0.0, run, b.z - a.z) - run
    return climb


@kernel
def _drape_all(ground: Ground, work: Draping, job: _Walks) -> None:
    work.out.resize(0)
    for i in range(len(job.climbs)):
        first, end = job.offsets[i], job.offsets[i + 1]
        line = part_of(job.points, first, end)
        job.climbs[i] = drape(ground, work, line, job.heights[first], job.heights[end - 1])
        job.ends[i] = len(work.out)
