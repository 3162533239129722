"""The radius that each agent plans with.

Each such radius costs a mesh, so agents of many sizes share a few, rounded down. That closes no gap
that an agent fits. Should a route lead through one that it does not fit, the agent moves up to the
roundest radius that closes it.
"""

import math
from typing import Any

import numpy as np

from ..core.geometry import POINT, cross, distance, segment_distance
from ..jit.decorators import inner, kernel
from ..jit.structs import Array, Struct, array
from ..mesh.mesh import Mesh
from ..mesh.query.locate import locate
from ..mesh.query.nearest import wall_point
from ..mesh.query.probe import fresh_stamp
from .state import Senses

EXACT_RADII = 4  # a crowd's first few radii get a mesh each
_RUNGS = 2  # shared radii to each doubling
_FINEST = 2**12


def plan_radii(radii: Array, exact: list[float]) -> Array:
    """The radius that new agents plan with. Adds to `exact` while it has room."""
    new = np.setdiff1d(radii, exact)
    if len(exact) + len(new) <= EXACT_RADII:
        exact += new.tolist()
    rungs = np.minimum(2 ** (np.floor(_RUNGS * np.log2(radii)) / _RUNGS), radii)
    for radius in exact:
        rungs[(rungs < radius) & (radius <= radii)] = radius
    return rungs


def radius_between(low: float, high: float) -> float:
    """The roundest radius that is above `low` and at most `high`."""
    rungs = _RUNGS
    while rungs <= _FINEST:
        radius = 2 ** (math.floor(rungs * math.log2(high)) / rungs)
        if low * (1 + 1e-6) < radius <= high:
            return float(radius)
        rungs *= 2
    return high


class Necks(Struct):
    """Route i is `points[offsets[i]:offsets[i + 1]]`."""

    points: Array = array(POINT)
    sheets: Array = array(np.int32)
    jumps: Array = array(np.bool_)
    offsets: Array = array(np.int64)
    widths: Array = array(np.float64)  # what each needs, lowered to its narrowest gap; 0 to skip


@inner
def _crosses(a: Any, b: Any, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether a leg meets a segment that runs across its line."""
    astride = cross(a.x, a.y, b.x, b.y, x0, y0) * cross(a.x, a.y, b.x, b.y, x1, y1) < 0
    return astride and cross(x0, y0, x1, y1, a.x, a.y) * cross(x0, y0, x1, y1, b.x, b.y) <= 0


@inner
def _leg_distance(a: Any, b: Any, c: Any, d: Any) -> float:
    """The distance between two segments."""
    if _crosses(a, b, c.x, c.y, d.x, d.y):
        return 0.0
    return min(
        segment_distance(a.x, a.y, c.x, c.y, d.x, d.y),
        segment_distance(b.x, b.y, c.x, c.y, d.x, d.y),
        segment_distance(c.x, c.y, a.x, a.y, b.x, b.y),
        segment_distance(d.x, d.y, a.x, a.y, b.x, b.y),
    )


@inner
def _walls_along(mesh: Mesh, senses: Senses, a: Any, b: Any, reach: float) -> None:
    """List the walls within reach of a leg that starts in `probe.sheet`."""
    probe = senses.probe
    senses.walls.resize(0)
    probe.places.resize(0)
    if not locate(mesh, probe, a.x, a.y):
        return
    stamp = fresh_stamp(mesh, probe)
    probe.near.resize(0)
    probe.near.append(probe.places[0].polygon)
    probe.seen[probe.places[0].polygon] = stamp
    while len(probe.near):
        polygon = mesh.polygons[probe.near.pop()]
        for index in range(polygon.first, polygon.end):
            edge = mesh.edges[index]
            if edge.twin >= 0 and probe.seen[mesh.edges[edge.twin].polygon] == stamp:
                continue
            if _leg_distance(a, b, edge, mesh.edges[edge.next]) > reach:
                continue
            if edge.twin < 0:
                senses.walls.append(index)
            else:
                probe.seen[mesh.edges[edge.twin].polygon] = stamp
                probe.near.append(mesh.edges[edge.twin].polygon)


@inner
def _narrowest(mesh: Mesh, senses: Senses, a: Any, b: Any, width: float) -> float:
    """The narrowest gap that a leg crosses, if under `width`. A gap has a vertex at one end."""
    _walls_along(mesh, senses, a, b, width)
    for i in range(len(senses.walls)):
        c = mesh.edges[senses.walls[i]]
        if segment_distance(c.x, c.y, a.x, a.y, b.x, b.y) >= width:
            continue
        for k in range(len(senses.walls)):
            x, y = wall_point(mesh, senses.walls[k], c.x, c.y)
            gap = distance(c.x, c.y, x, y)
            if gap < width and _crosses(a, b, c.x, c.y, x, y):
                width = gap
    return width


@kernel
def find_necks(mesh: Mesh, senses: Senses, job: Necks) -> None:
    """Lower each route's width to that of the narrowest gap on it."""
    for route in range(len(job.widths)):
        for i in range(job.offsets[route], job.offsets[route + 1] - 1):
            if job.widths[route] > 0 and not job.jumps[i]:
                a, b, senses.probe.sheet = job.points[i], job.points[i + 1], job.sheets[i]
                job.widths[route] = _narrowest(mesh, senses, a, b, job.widths[route])
