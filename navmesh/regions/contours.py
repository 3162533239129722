"""The lines on which a flood's cost passes a limit, or its source changes.

Triangles that such a line may cross are halved until each side is short for its cost. That is a
rule about the side alone, so neighbours cut it alike, and their pieces of line meet exactly.
"""

import math
from typing import Any

import numpy as np

from ..core.batch import SLICE_WORK
from ..core.geometry import distance
from ..jit.decorators import inline, inner, kernel
from ..jit.structs import Array, List, Struct, array, growing, record
from ..mesh.query.probe import PLACE
from ..search.spread import Spread, SpreadWorkspace
from .facets import (
    Facets,
    cheapest_at,
    halve,
    is_rim,
    load_facets,
    next_triangle,
    start_triangles,
    to_local,
)

_STEP = 0.004  # the longest side over its cost, which bounds the error where two fronts meet
_HALVINGS = 10  # of a side, to find where a line crosses it
PLAIN, AT_WALL, AT_FORK = range(3)
STROKE = record(
    x=np.float64,
    y=np.float64,
    end_x=np.float64,
    end_y=np.float64,
    step=np.float64,  # the size of the triangles here
    begins=np.int32,
    ends=np.int32,
)


class Contours(Struct):
    limit: float
    by_source: int
    least: float  # smaller costs get the triangles of this one
    polygons: Array = array(np.int64)  # to draw in, of those that the flood reached
    strokes: List = growing(STROKE)
    walls: List = growing(np.int64)  # of the polygons that the limit reaches
    done: int  # how many of the polygons have been begun
    reached: int  # whether the current one's walls are listed


class Labelling(Struct):
    places: Array = array(PLACE)
    labels: Array = array(np.int64)


@inline
def _label_at(job: Contours, own: Facets, x: float, y: float) -> tuple[int, float]:
    """A point's source, or -1 beyond the limit, and the longest side that may end there."""
    cost, owner = cheapest_at(own, x, y)
    step = _STEP * max(min(cost, job.limit), job.least) / own.price
    return owner * job.by_source if cost <= job.limit else -1, max(step, 64 * own.slack)


@inner
def _crossing(job: Contours, own: Facets, a: Any, b: Any, wall: int) -> tuple[float, float]:
    """Where the label changes on a side; a hair beyond it if it is a wall, so as to cut that."""
    push = 4 * own.slack * wall / distance(a[0], a[1], b[0], b[1])
    dx, dy = push * (b[1] - a[1]), push * (a[0] - b[0])
    if b < a:
        a, b = b, a
    label = _label_at(job, own, a[0], a[1])[0]
    for _ in range(_HALVINGS):
        middle = (a[0] + b[0]) / 2, (a[1] + b[1]) / 2
        if _label_at(job, own, middle[0], middle[1])[0] == label:
            a = middle
        else:
            b = middle
    return own.x + ((a[0] + b[0]) / 2 + dx), own.y + ((a[1] + b[1]) / 2 + dy)


@inner
def _draw(job: Contours, own: Facets, corners: Any, walls: int, labels: Any, step: float) -> None:
    """Join the crossings of a small triangle, from where the label rises to where it falls."""
    fork = labels[0] != labels[1] and labels[1] != labels[2] and labels[2] != labels[0]
    a, b, c = corners
    hub_x, hub_y = own.x + (a[0] + b[0] + c[0]) / 3, own.y + (a[1] + b[1] + c[1]) / 3
    first = len(job.strokes)
    for side in range(3):
        after, wall = (side + 1) % 3, walls >> side & 1
        if labels[side] == labels[after]:
            continue
        if fork or len(job.strokes) == first:
            new = job.strokes.push()
            new.x, new.y, new.end_x, new.end_y, new.step = hub_x, hub_y, hub_x, hub_y, step
            new.begins = new.ends = AT_FORK
        stroke = job.strokes[len(job.strokes) - 1]
        x, y = _crossing(job, own, corners[side], corners[after], wall)
        if labels[side] < labels[after]:
            stroke.x, stroke.y, stroke.begins = x, y, wall
        else:
            stroke.end_x, stroke.end_y, stroke.ends = x, y, wall


@inner
def _is_uniform(job: Contours, own: Facets) -> bool:
    for i in range(own.first + 1, len(own.chosen) * job.by_source):
        if own.facets[own.chosen[i]].owner != own.facets[own.chosen[own.first]].owner:
            return False
    return own.upper <= job.limit


@inner
def _refine(job: Contours, own: Facets, corners: Any, walls: int) -> None:
    a, b, c = corners
    ends = (
        _label_at(job, own, a[0], a[1]),
        _label_at(job, own, b[0], b[1]),
        _label_at(job, own, c[0], c[1]),
    )
    longest, most = -1, 0.0
    for side in range(3):
        p, q = corners[side], corners[(side + 1) % 3]
        length = distance(p[0], p[1], q[0], q[1])
        if length > max(most, min(ends[side][1], ends[(side + 1) % 3][1])):
            longest, most = side, length
    if longest >= 0:
        halve(own, corners, walls, longest)
    else:
        _draw(job, own, corners, walls, (ends[0][0], ends[1][0], ends[2][0]), ends[0][1])


@kernel
def draw_contours(flood: Spread, work: SpreadWorkspace, job: Contours, own: Facets) -> bool:
    """Draw for a while, and say whether that is all. `own` must begin with no triangles."""
    effort, mesh = 0, flood.mesh
    while effort < SLICE_WORK:
        if not len(own.triangles):
            if job.done == len(job.polygons):
                return True
            start_triangles(flood, work, own, job.polygons[job.done])
            job.done, job.reached = job.done + 1, 0
        corners, walls = next_triangle(own, job.limit)
        effort += 1 + len(own.chosen) - own.first
        if len(own.chosen) == own.first:
            continue
        if not job.reached:
            job.reached, polygon = 1, mesh.polygons[job.polygons[job.done - 1]]
            for edge in range(polygon.first, polygon.end):
                if is_rim(mesh.edges[edge], mesh.edges[mesh.edges[edge].next]):
                    job.walls.append(edge)
        if not _is_uniform(job, own):
            _refine(job, own, corners, walls)
    return False


@kernel
def label_places(
    flood: Spread, work: SpreadWorkspace, job: Contours, own: Facets, asked: Labelling
) -> None:
    """Find the label of each of some places."""
    for i in range(len(asked.places)):
        load_facets(flood, work, own, asked.places[i].polygon)
        x, y = to_local(own, asked.places[i].x, asked.places[i].y)
        asked.labels[i] = _label_at(job, own, x, y)[0] if len(own.facets) else -1


@kernel
def highest_cost(flood: Spread, work: SpreadWorkspace, own: Facets) -> float:
    """About the most that it costs to reach any polygon that the flood reached."""
    most = 0.0
    for i in range(len(work.touched)):
        load_facets(flood, work, own, work.touched[i])
        corner = flood.mesh.edges[flood.mesh.polygons[work.touched[i]].first]
        for vertex in (corner, flood.mesh.edges[corner.next]):
            x, y = to_local(own, vertex.x, vertex.y)
            cost = cheapest_at(own, x, y)[0]
            most = max(most, cost if cost < math.inf else 0.0)
    return most
