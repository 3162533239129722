"""The finished index, and its answer to one query."""

import math
from typing import Any

import numpy as np

from ..core.errors import NavMeshError
from ..core.geometry import POINT, distance, orient
from ..core.lines import add_point, reverse_points
from ..jit.decorators import inline, inner
from ..jit.structs import Array, List, array, growing, method, record
from ..mesh.query.locate import INSIDE, add_place, exit_toward, locate
from ..mesh.query.probe import Probe
from ..search.engine import MeshEngine
from ..search.query import is_in_sight
from ..search.workspace import Workspace
from .labels import LABEL

# The part of a polygon that sees a corner: between the rays from `point` through two other points
# of the layout, or straight away from one that is given as its complement.
WINDOW = record(point=np.int32, right=np.int32, left=np.int32)
VIA = record(window=np.int32, label=np.int32)
# A polygon's ways to one hub, from `first` up to the next group's. None is shorter than `least`.
GROUP = record(hub=np.int32, least=np.float32, first=np.int32)
_HINT_STEPS = 6
# Two groups with one hub, and the least that the whole way and its second half can cost.
_HUB_PAIR = record(bound=np.float64, rest=np.float64, one=np.int32, other=np.int32)


class IndexWorkspace(Workspace):
    hub_slots: List = growing(np.int32)
    hub_pairs: List = growing(_HUB_PAIR)


class Index(MeshEngine):
    workspace = IndexWorkspace
    offsets: Array = array(np.int64)  # each polygon's groups
    groups: Array = array(GROUP)  # and one more, to end the last
    vias: Array = array(VIA)
    windows: Array = array(WINDOW)
    labels: Array = array(LABEL)
    hubs: Array = array(POINT)
    # A grid of polygons to start looking from, or -1.
    hints: Array = array(np.int32)
    left: float
    bottom: float
    scale: float
    columns: int
    prefers_cones: int  # which search answers, if the index is empty

    def __bool__(self) -> bool:
        """An empty index answers nothing: it records that a search is as quick on its mesh."""
        return len(self.offsets) > 0


@method(Index, "locate")
@inner
def _locate(index: Index, probe: Probe, x: float, y: float) -> int:
    mesh = index.mesh
    column, row = (x - index.left) * index.scale, (y - index.bottom) * index.scale
    if 0 <= column < index.columns and row >= 0 and (row + 1) * index.columns < len(index.hints):
        polygon = index.hints[int(row) * index.columns + int(column)]
        for _ in range(_HINT_STEPS if polygon >= 0 else 0):
            edge = exit_toward(mesh, polygon, x, y)
            if edge == INSIDE:
                add_place(probe, x, y, polygon)
                return 1
            if edge < 0 or mesh.edges[edge].twin < 0:
                break
            polygon = mesh.edges[mesh.edges[edge].twin].polygon
    return locate(mesh, probe, x, y)


@inline
def _side(points: Array, corner: Any, ray: int, x: float, y: float) -> float:
    point = points[ray ^ (ray >> 63)]
    side = orient(corner.x, corner.y, point.x, point.y, x, y)
    return side if ray >= 0 else -side


@inline
def to_hub(index: Index, group: int, x: float, y: float, limit: float) -> tuple[float, int]:
    """A point's distance to a group's hub and the first label on the way, if below `limit`."""
    points, best = index.mesh.layout.points, -1
    for i in range(index.groups[group].first, index.groups[group + 1].first):
        via = index.vias[i]
        window = index.windows[via.window]
        corner = points[window.point]
        cost = index.labels[via.label].cost + distance(x, y, corner.x, corner.y)
        if cost < limit and (
            (_side(points, corner, window.right, x, y) >= 0)
            & (_side(points, corner, window.left, x, y) <= 0)
        ):
            limit, best = cost, via.label
    return limit, best


@inline
def _pair_hubs(index: Index, work: IndexWorkspace, one: int, other: int) -> int:
    """Put two polygons' common hubs in `work.hub_pairs`, and count them."""
    groups, slots = index.groups, work.hub_slots
    first, end = index.offsets[one], index.offsets[one + 1]
    slots.resize(len(index.hubs))
    work.hub_pairs.resize(index.offsets[other + 1] - index.offsets[other] + 2)
    if first == end:
        return 0
    for i in range(first, end):
        slots[groups[i].hub] = i
    count = 0
    for k in range(index.offsets[other], index.offsets[other + 1]):
        i = min(max(slots[groups[k].hub], first), end - 1)
        pair = work.hub_pairs[count]
        pair.one, pair.other = i, k
        count += groups[i].hub == groups[k].hub
    return count


@inline
def _bound_pairs(index: Index, work: IndexWorkspace, count: int, a: Any, b: Any) -> None:
    """Bound the way from each end to each common hub, and put the likeliest hub first."""
    pairs, best, least = work.hub_pairs, 0, math.inf
    for i in range(count):
        pair = pairs[i]
        one, other = index.groups[pair.one], index.groups[pair.other]
        hub = index.hubs[one.hub]
        there, rest = distance(a.x, a.y, hub.x, hub.y), distance(b.x, b.y, hub.x, hub.y)
        there = there if there > one.least else one.least
        rest = rest if rest > other.least else other.least
        pair.bound, pair.rest = there + rest, rest
        best, least = (i, there + rest) if there + rest < least else (best, least)
    pairs[count] = pairs[0]
    pairs[0] = pairs[best]
    pairs[best] = pairs[count]


@inline
def _follow(index: Index, work: IndexWorkspace, label: int) -> None:
    while label >= 0:
        point = index.mesh.layout.points[index.labels[label].point]
        add_point(work.line, point.x, point.y)
        label = index.labels[label].next


@method(Index, "solve")
@inner
def _solve(index: Index, work: IndexWorkspace, a: Any, b: Any) -> float:
    if is_in_sight(index.mesh, work, a, b):
        return distance(a.x, a.y, b.x, b.y)
    least, out, back = math.inf, -1, -1
    count = _pair_hubs(index, work, a.polygon, b.polygon)
    _bound_pairs(index, work, count, a, b)
    for i in range(count):
        pair = work.hub_pairs[i]
        if pair.bound >= least:
            continue
        there, label = to_hub(index, pair.one, a.x, a.y, least - pair.rest)
        if label >= 0:
            rest, other = to_hub(index, pair.other, b.x, b.y, least - there)
            if other >= 0:
                least, out, back = there + rest, label, other
    if out < 0:
        raise NavMeshError("the saved mesh is damaged: its index lacks ways; build it again")
    if work.needs_line:
        work.line.resize(0)
        add_point(work.line, a.x, a.y)
        _follow(index, work, out)
        work.line.pop()  # the hub comes again
        middle = len(work.line)
        add_point(work.line, b.x, b.y)
        _follow(index, work, back)
        reverse_points(work.line, middle)
    return least
