"""For each polygon, the hubs that its points can reach, and by which corners."""

import math
from typing import Any

import numpy as np

from ..core.batch import SLICE_WORK
from ..core.geometry import distance, nearest_on_segment
from ..core.jit import inline, inner, kernel
from ..core.structs import Array, List, Struct, array, growing, record
from ..mesh.mesh import Mesh
from ..search.cones import RIGHT
from .graph import SIGHT, TURN_SLACK, Graph
from .labels import Labelling
from .query import GROUP, VIA, WINDOW

_OFFER = record(least=np.float64, sight=np.int32, label=np.int32, next=np.int32)
_HUB = record(least=np.float64, most=np.float64, stamp=np.int64, first=np.int32)


class Tables(Struct):
    sights: Array = array(SIGHT)  # sorted by polygon
    sight_offsets: Array = array(np.int64)
    polygons: Array = array(np.int64)  # those to tabulate
    # The result.
    windows: List = growing(WINDOW)
    groups: List = growing(GROUP)
    vias: List = growing(VIA)
    offsets: List = growing(np.int64)
    # For one polygon.
    offers: List = growing(_OFFER)
    hubs: List = growing(_HUB)
    met: List = growing(np.int32)
    window_of: List = growing(np.int32)


@inline
def _ray(mesh: Mesh, corner: Any, ray: int) -> tuple[float, float]:
    """The unit direction of a sight's ray."""
    point = mesh.edges[max(ray, ~ray)]
    scale = (1.0 if ray >= 0 else -1.0) / distance(corner.x, corner.y, point.x, point.y)
    return scale * (point.x - corner.x), scale * (point.y - corner.y)


@inline
def _clip(low: float, high: float, at_start: float, at_end: float) -> tuple[float, float]:
    """Narrow a stretch of an edge to where a linear function is not negative."""
    if at_start < 0 and at_end < 0:
        return 1.0, 0.0
    if at_start < 0:
        return max(low, at_start / (at_start - at_end)), high
    return low, min(high, at_start / (at_start - at_end)) if at_end < 0 else high


@inner
def _measure(mesh: Mesh, sight: Any) -> tuple[float, float]:
    """How near a sight's region comes to its corner, and from there the farthest of its polygon."""
    corner, polygon = mesh.corners[sight.corner], mesh.polygons[sight.polygon]
    (rx, ry), (lx, ly) = _ray(mesh, corner, sight.right), _ray(mesh, corner, sight.left)
    near, near_x, near_y, slack = math.inf, 0.0, 0.0, mesh.tolerance
    for i in range(polygon.first, polygon.end):
        a, b = mesh.edges[i], mesh.edges[mesh.edges[i].next]
        ax, ay, bx, by = a.x - corner.x, a.y - corner.y, b.x - corner.x, b.y - corner.y
        low, high = _clip(0.0, 1.0, rx * ay - ry * ax + slack, rx * by - ry * bx + slack)
        low, high = _clip(low, high, ax * ly - ay * lx + slack, bx * ly - by * lx + slack)
        if low <= high:
            dx, dy = bx - ax, by - ay
            x, y = nearest_on_segment(
                0.0, 0.0, ax + low * dx, ay + low * dy, ax + high * dx, ay + high * dy
            )
            if math.sqrt(x * x + y * y) < near:
                near, near_x, near_y = math.sqrt(x * x + y * y), corner.x + x, corner.y + y
    far = 0.0
    for i in range(polygon.first, polygon.end):
        far = max(far, distance(near_x, near_y, mesh.edges[i].x, mesh.edges[i].y))
    return near, far + 4 * slack


@inner
def _collect(mesh: Mesh, graph: Graph, labels: Labelling, job: Tables, index: int) -> None:
    """Offer those labels of a sight's corner whose way goes on round the corner."""
    sight = job.sights[index]
    near, far = _measure(mesh, sight)
    if near == math.inf:
        return
    corner, run, inward = (
        mesh.corners[sight.corner],
        labels.runs[sight.corner],
        graph.inward[sight.corner],
    )
    # Of all the sight's directions, the one nearest the wall is taut with the most ways on.
    x, y = _ray(mesh, corner, sight.right if sight.turn == RIGHT else sight.left)
    sense = -1.0 if sight.turn == RIGHT else 1.0
    for i in range(run.first, run.first + run.size):
        held = labels.held[i]
        if labels.arcs[held.label] >= 0:
            arc = graph.arcs[labels.arcs[held.label]]  # it points back along the way
            if (
                min(sense * (arc.x * y - arc.y * x), sense * (arc.x * inward.y - arc.y * inward.x))
                < -TURN_SLACK
            ):
                continue
        hub, least = job.hubs[held.hub], held.cost + near
        if hub.stamp != len(job.offsets):
            hub.stamp, hub.least, hub.most, hub.first = len(job.offsets), math.inf, math.inf, -1
            job.met.append(held.hub)
        if least <= hub.most:
            hub.least, hub.most = min(hub.least, least), min(hub.most, least + far)
            offer = job.offers.push()
            offer.least, offer.sight, offer.label, offer.next = least, index, held.label, hub.first
            hub.first = len(job.offers) - 1


@inner
def _window(mesh: Mesh, job: Tables, index: int, first: int) -> int:
    """The window for a sight, which is stored only if some way needs it."""
    if job.window_of[index - first] < 0:
        job.window_of[index - first] = len(job.windows)
        sight, window, starts = job.sights[index], job.windows.push(), mesh.layout.starts
        window.point = mesh.corners[sight.corner].point
        window.right = starts[sight.right] if sight.right >= 0 else ~starts[~sight.right]
        window.left = starts[sight.left] if sight.left >= 0 else ~starts[~sight.left]
    return job.window_of[index - first]


@kernel
def tabulate(mesh: Mesh, graph: Graph, labels: Labelling, job: Tables, done: int) -> int:
    """Tabulate polygons for a while, and return how many are done."""
    job.hubs.resize(len(labels.order))
    steps = 0
    while done < len(job.polygons) and steps < SLICE_WORK:
        first, end = (
            job.sight_offsets[job.polygons[done]],
            job.sight_offsets[job.polygons[done] + 1],
        )
        job.offsets.append(len(job.groups))
        job.offers.resize(0)
        job.met.resize(0)
        job.window_of.resize(end - first)
        for index in range(first, end):
            job.window_of[index - first] = -1
            _collect(mesh, graph, labels, job, index)
        for i in range(len(job.met)):
            hub, group = job.hubs[job.met[i]], job.groups.push()
            group.hub, group.first = job.met[i], len(job.vias)
            group.least = (hub.least - 4 * mesh.tolerance) * (1 - 2e-7)  # rounded down
            index = hub.first
            while index >= 0:
                offer = job.offers[index]
                if offer.least <= hub.most:  # else another corner is better from everywhere
                    window = _window(mesh, job, offer.sight, first)
                    via = job.vias.push()
                    via.window, via.label = window, offer.label
                index = offer.next
        done, steps = done + 1, steps + len(job.offers) + 10
    return done
