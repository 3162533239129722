"""A* over points spread along the portals, which picks a corridor where polygons have prices."""

import math
from typing import Any

import numpy as np

from ..core.geometry import distance, is_same, nearest_on_segment
from ..jit.decorators import inline, inner
from ..jit.intrinsics import choose
from ..jit.spans import part_of
from ..jit.structs import List, growing, record
from ..mesh.mesh import Mesh
from .corridor import Corridors, add_node, corridor_to, toward_goal
from .frontier import Frontier, open_frontier, take_next
from .landmarks import landmark_bound
from .refract import RefractWorkspace
from .workspace import count_visit, is_open

_SAMPLES_PER_TRIP = 16  # how finely portals are sampled, relative to the length of the trip
_MOST_SAMPLES = 16
_HASTE = 1.02  # costs from sample to sample zigzag, so the rest of the way is weighted to match
# Landmarks say nothing of an area's own vertices, so a sample there may be expanded too soon.
_WORTH_REOPENING = 0.003  # of its cost
_GRAIN = 0.002
# A way must cost less than `bar` to be of use. `rest` is the estimate from here. A portal's samples
# serve both ways across it, and lie together up to `end`.
_SAMPLE = record(
    x=np.float64, y=np.float64, bar=np.float64, rest=np.float64, portal=np.int32, end=np.int32
)


class SampleWorkspace(RefractWorkspace):
    samples: List = growing(_SAMPLE)  # the first is the start, on portal -1
    frontier: Frontier  # `to` is twice a sample, plus 1 for a way in by the portal's twin
    spacing: float


@inline
def _add_sample(work: SampleWorkspace, x: float, y: float, portal: int) -> None:
    sample = work.samples.push()
    sample.x, sample.y, sample.bar, sample.portal = x, y, math.inf, portal


@inner
def _add_samples(engine: Corridors, work: SampleWorkspace, edge: int, x: float, y: float) -> None:
    """Spread samples along a portal that is first met from (x, y)."""
    mesh, first = engine.mesh, len(work.samples)
    a, b = mesh.edges[edge], mesh.edges[mesh.edges[edge].next]
    length = distance(a.x, a.y, b.x, b.y)
    steps = int(min(length / work.spacing + 1.5, _MOST_SAMPLES))
    # A way that heads straight for the goal need not zigzag.
    x, y = toward_goal(work, x, y, a, b)
    if not (is_same(x, y, a.x, a.y) or is_same(x, y, b.x, b.y)):
        _add_sample(work, x, y, edge)
    for k in range(steps):
        _add_sample(work, a.x + k / steps * (b.x - a.x), a.y + k / steps * (b.y - a.y), edge)
    _add_sample(work, b.x, b.y, edge)
    # An end may lie much nearer to the edge than the samples lie to each other.
    for end_x, end_y in ((work.samples[0].x, work.samples[0].y), (work.goal_x, work.goal_y)):
        if distance(a.x, a.y, end_x, end_y) < 3 * length:
            x, y = nearest_on_segment(end_x, end_y, a.x, a.y, b.x, b.y)
            if distance(x, y, end_x, end_y) < 2 * length / steps:
                _add_sample(work, x, y, edge)
    from_a = landmark_bound(mesh, engine.landmarks, work, a.corner)
    from_b = landmark_bound(mesh, engine.landmarks, work, b.corner)
    for i in range(first, len(work.samples)):
        sample = work.samples[i]
        along = distance(a.x, a.y, sample.x, sample.y)
        rest = distance(sample.x, sample.y, work.goal_x, work.goal_y)
        rest = max(rest, from_a - along, from_b - length + along)
        sample.rest, sample.end = _HASTE * engine.least_price * rest, len(work.samples)


@inline
def _first_sample(engine: Corridors, work: SampleWorkspace, portal: int, x: float, y: float) -> int:
    first = work.node_of[portal]
    is_known = 0 < first < len(work.samples) and work.samples[first].portal == portal
    if not is_known or work.samples[first - 1].portal == portal:
        first = work.node_of[portal] = len(work.samples)
        _add_samples(engine, work, portal, x, y)
    return first


@inline
def _entry_of(mesh: Mesh, work: SampleWorkspace, way: Any) -> int:
    """The edge by which a way enters a polygon, or -1 at the start."""
    portal = work.samples[way.to >> 1].portal
    return choose(way.to & 1, mesh.edges[max(portal, 0)].twin, portal)


@inline
def _cross_to(
    work: SampleWorkspace, index: int, first: int, side: int, x: float, y: float, price: float
) -> None:
    """Add the ways on from one at (x, y) to a portal's samples, where they are the best yet."""
    samples, count = part_of(work.samples, first, work.samples[first].end), 0
    so_far, before = work.frontier.ways[index].cost, len(work.frontier.ways)
    work.frontier.ways.resize(before + len(samples))
    ways = part_of(work.frontier.ways, before, before + len(samples))
    for i in range(len(samples)):
        sample, way = samples[i], ways[count]
        cost = so_far + price * distance(x, y, sample.x, sample.y)
        way.cost, way.key, way.to, way.parent = (
            cost,
            cost + sample.rest,
            2 * (first + i) + side,
            index,
        )
        count += cost < sample.bar
        sample.bar = min(sample.bar, cost)
    work.frontier.ways.resize(before + count)


@inline
def _expand(engine: Corridors, work: SampleWorkspace, index: int, entry: int, polygon: int) -> None:
    mesh, price = engine.mesh, engine.prices[polygon]
    here = work.samples[work.frontier.ways[index].to >> 1]
    x, y = here.x, here.y
    for edge in range(mesh.polygons[polygon].first, mesh.polygons[polygon].end):
        a = mesh.edges[edge]
        # A dead end pays only as a way round dearer ground.
        if a.twin < 0 or (price == engine.least_price and not is_open(work, a.gate, a.gate_size)):
            continue
        # Turning back pays only after a run along the cheap side of a border.
        if edge == entry and engine.prices[mesh.edges[a.twin].polygon] <= price:
            continue
        first = _first_sample(engine, work, min(edge, a.twin), x, y)
        _cross_to(work, index, first, a.twin > edge, x, y, price)


@inner
def _nearest_way(work: SampleWorkspace) -> int:
    """Give up: the way that ends nearest the goal, and its end becomes the goal."""
    best, least = 0, math.inf
    for i in range(len(work.frontier.ways)):
        end = work.samples[work.frontier.ways[i].to >> 1]
        gap = distance(end.x, end.y, work.goal_x, work.goal_y)
        if gap < least:
            best, least = i, gap
    nearest = work.samples[work.frontier.ways[best].to >> 1]
    work.goal_x, work.goal_y, work.complete = nearest.x, nearest.y, 0
    return best


@inner
def _corridor_of_way(mesh: Mesh, work: SampleWorkspace, index: int) -> None:
    work.nodes.resize(0)
    while index >= 0:
        way = work.frontier.ways[index]
        sample, index = work.samples[way.to >> 1], way.parent
        before = len(work.nodes) + 1 if index >= 0 else -1
        add_node(work, sample.x, sample.y, way.cost, before, _entry_of(mesh, work, way))
    corridor_to(work, 0)


@inner
def _begin(engine: Corridors, work: SampleWorkspace, start: Any, length: float) -> None:
    least = engine.least_price * length
    work.node_of.resize(len(engine.mesh.edges))
    work.spacing = length / _SAMPLES_PER_TRIP
    work.samples.resize(0)
    _add_sample(work, start.x, start.y, -1)
    work.frontier.ways.resize(1)
    way = work.frontier.ways[0]
    way.cost, way.key, way.to, way.parent = 0.0, least, 0, -1
    open_frontier(work.frontier, least, _GRAIN * least + engine.mesh.tolerance)


@inner
def find_cheap_corridor(
    engine: Corridors, work: SampleWorkspace, start: Any, length: float
) -> None:
    """After `aim`, and given the shortest way's length. Leaves the result as `corridor_to` does."""
    mesh, frontier, best, least = engine.mesh, work.frontier, -1, math.inf
    _begin(engine, work, start, length)
    while work.expanded < work.budget and take_next(frontier, least, math.inf):
        for i in range(len(frontier.taken)):
            index = frontier.taken[i]
            way = frontier.ways[index]
            sample, entry = work.samples[way.to >> 1], _entry_of(mesh, work, way)
            if way.cost > sample.bar or way.key >= least or work.expanded >= work.budget:
                continue
            sample.bar = way.cost * (1 - _WORTH_REOPENING)
            polygon = mesh.edges[entry].polygon if index else start.polygon
            if polygon == work.goal_polygon:
                rest = engine.prices[polygon] * distance(
                    sample.x, sample.y, work.goal_x, work.goal_y
                )
                if way.cost + rest < least:
                    best, least = index, way.cost + rest
            count_visit(work, polygon)
            _expand(engine, work, index, entry, polygon)
    _corridor_of_way(mesh, work, best if best >= 0 else _nearest_way(work))
