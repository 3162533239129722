"""Cheap paths where polygons have prices.

A* over points spread along the portals picks a corridor. The line through it is then pulled taut
within each stretch of one price, and bent at the borders between them as light would be.
"""

import math
from typing import Any

import numpy as np

from ..core.arguments import NO_LIMIT
from ..core.geometry import distance, is_same, nearest_on_segment
from ..core.heap import heap_pop, heap_push
from ..core.lines import reverse_points
from ..jit.decorators import inline, inner
from ..jit.structs import List, growing, method, record
from ..mesh.layout import sheet_of
from ..mesh.mesh import Mesh
from ..mesh.query.crossings import crossing_of
from ..mesh.query.sight import ends_in, extend_line, start_line
from .arc_search import GraphWorkspace
from .corner_graph import CornerGraph, shortest_by_arcs
from .corridor import (
    Corridors,
    add_node,
    corridor_to,
    find_corridor,
    nearest_node,
    start_nodes,
    toward_goal,
)
from .engine import MeshEngine
from .exact import Exact, shortest
from .landmarks import aim, aim_by_sight, landmark_bound
from .refract import FINE, ROUGH, RefractWorkspace, refract
from .views import open_view, widen
from .workspace import copy_points, count_visit, is_open

_SAMPLES_PER_TRIP = 16  # how finely portals are sampled, relative to the length of the trip
_MOST_SAMPLES = 16
_HASTE = 1.02  # costs from sample to sample zigzag, so the rest of the way is weighted to match
# Landmarks say nothing of an area's own vertices, so a node there may be expanded too soon.
_WORTH_REOPENING = 0.003  # of its cost
# `rest` is the estimate from a node. The first node of a portal names it, and where its nodes end.
_SAMPLE = record(rest=np.float64, portal=np.int32, end=np.int32)


class PricedWorkspace(RefractWorkspace):
    exact: GraphWorkspace
    legs: List = growing(np.int32)  # for each step of a line over the mesh, the leg that made it
    samples: List = growing(_SAMPLE)  # by node
    spacing: float


class Priced(MeshEngine):
    workspace = PricedWorkspace
    exact: Exact
    graph: CornerGraph
    corridors: Corridors  # holds the prices
    thorough: int  # 0 for the funnel and centres methods


@inline
def _samples(
    engine: Corridors, work: PricedWorkspace, edge: int, x: float, y: float
) -> tuple[int, int]:
    """The nodes spread along a portal, which are made when first needed, from (x, y).

    They serve both ways across it: a node's `edge` is the one that its best way enters by.
    """
    portal = min(edge, engine.mesh.edges[edge].twin)
    first = work.node_of[portal]
    if first >= len(work.samples) or work.samples[first].portal != portal:
        first = work.node_of[portal] = len(work.nodes)
        _add_samples(engine, work, portal, x, y)
    return first, work.samples[first].end


@inner
def _add_samples(engine: Corridors, work: PricedWorkspace, edge: int, x: float, y: float) -> None:
    mesh, first = engine.mesh, len(work.nodes)
    a, b = mesh.edges[edge], mesh.edges[mesh.edges[edge].next]
    length = distance(a.x, a.y, b.x, b.y)
    steps = int(min(length / work.spacing + 1.5, _MOST_SAMPLES))
    # A way that heads straight for the goal need not zigzag.
    x, y = toward_goal(work, x, y, a, b)
    if not (is_same(x, y, a.x, a.y) or is_same(x, y, b.x, b.y)):
        add_node(work, x, y, math.inf, -1, edge)
    for k in range(steps):
        x, y = a.x + k / steps * (b.x - a.x), a.y + k / steps * (b.y - a.y)
        add_node(work, x, y, math.inf, -1, edge)
    add_node(work, b.x, b.y, math.inf, -1, edge)
    # An end may lie much nearer to the edge than the samples lie to each other.
    for end_x, end_y in ((work.nodes[0].x, work.nodes[0].y), (work.goal_x, work.goal_y)):
        x, y = nearest_on_segment(end_x, end_y, a.x, a.y, b.x, b.y)
        if distance(x, y, end_x, end_y) < 2 * length / steps:
            add_node(work, x, y, math.inf, -1, edge)
    from_a = landmark_bound(mesh, engine.landmarks, work, a.corner)
    from_b = landmark_bound(mesh, engine.landmarks, work, b.corner)
    work.samples.resize(len(work.nodes))
    for i in range(first, len(work.nodes)):
        node, sample = work.nodes[i], work.samples[i]
        along = distance(a.x, a.y, node.x, node.y)
        rest = distance(node.x, node.y, work.goal_x, work.goal_y)
        sample.rest = (
            _HASTE * engine.least_price * max(rest, from_a - along, from_b - length + along)
        )
        sample.portal, sample.end = edge if i == first else -1, len(work.nodes)


@inline
def _relax(
    engine: Corridors, work: PricedWorkspace, index: int, polygon: int, least: float
) -> None:
    mesh, price, node = engine.mesh, engine.prices[polygon], work.nodes[index]
    x, y, so_far, entry = node.x, node.y, node.cost, node.edge
    for edge in range(mesh.polygons[polygon].first, mesh.polygons[polygon].end):
        a = mesh.edges[edge]
        # A dead end pays only as a way round dearer ground.
        if a.twin < 0 or (price == engine.least_price and not is_open(work, a.gate, a.gate_size)):
            continue
        # Turning back pays only after a run along the cheap side of a border.
        if edge == entry and engine.prices[mesh.edges[a.twin].polygon] <= price:
            continue
        first, end = _samples(engine, work, edge, x, y)
        for child in range(first, end):
            node = work.nodes[child]
            cost = so_far + price * distance(x, y, node.x, node.y)
            if cost < node.cost * (1 - _WORTH_REOPENING * node.done):
                node.cost, node.parent, node.edge, node.done = cost, index, a.twin, False
                if cost + work.samples[child].rest < least:
                    heap_push(work.heap, cost + work.samples[child].rest, child)


@inline
def _kept(work: PricedWorkspace, node: Any) -> int:
    """A copy for its children to lead back to, as the node may yet be reached from another side."""
    work.samples.push().portal = -1
    return add_node(work, node.x, node.y, node.cost, node.parent, node.edge)


@inner
def _find_cheap_corridor(
    engine: Corridors, work: PricedWorkspace, start: Any, goal: Any, length: float
) -> None:
    mesh = engine.mesh
    start_nodes(mesh, work, start)
    aim(mesh, engine.landmarks, work, goal)
    view = work.exact.from_goal
    open_view(mesh, view, goal, start, True)
    widen(mesh, view, 2 * length)
    aim_by_sight(mesh, engine.landmarks, work, view.met)
    work.spacing = length / _SAMPLES_PER_TRIP
    work.samples.resize(1)
    work.samples[0].portal = -1
    best, least = -1, math.inf
    while len(work.heap) and work.heap[0].key < least:
        index = heap_pop(work.heap)
        node = work.nodes[index]
        if node.done:
            continue
        node.done = True
        index = _kept(work, node)
        node = work.nodes[index]
        polygon = mesh.edges[node.edge].polygon if node.edge >= 0 else start.polygon
        if polygon == work.goal_polygon:
            rest = engine.prices[polygon] * distance(node.x, node.y, work.goal_x, work.goal_y)
            if node.cost + rest < least:
                best, least = index, node.cost + rest
        if work.expanded >= work.budget:
            break
        count_visit(work, polygon)
        _relax(engine, work, index, polygon, least)
    corridor_to(work, best if best >= 0 else nearest_node(work))


@inline
def _edge_between(mesh: Mesh, polygon: int, neighbour: int) -> int:
    edge = mesh.polygons[polygon].first
    while mesh.edges[edge].twin < 0 or mesh.edges[mesh.edges[edge].twin].polygon != neighbour:
        edge += 1
    return edge


@inner
def _corridor_of_line(mesh: Mesh, work: PricedWorkspace, start: Any, goal: Any) -> None:
    """Leave the way under `work.line` as `corridor_to` does."""
    probe, line = work.probe, work.line
    start_line(probe, start.polygon)
    work.legs.resize(0)
    for leg in range(1, len(line)):
        extend_line(mesh, probe, line[leg - 1].x, line[leg - 1].y, line[leg].x, line[leg].y)
        while len(work.legs) < len(probe.steps):
            work.legs.append(leg)
    start_nodes(mesh, work, start)
    ends_in(mesh, probe, sheet_of(mesh.layout, goal.polygon))
    step = probe.front[0]
    while probe.steps[step].parent >= 0:
        a, b = line[work.legs[step] - 1], line[work.legs[step]]
        polygon, step = probe.steps[step].polygon, probe.steps[step].parent
        edge = _edge_between(mesh, polygon, probe.steps[step].polygon)
        x, y = crossing_of(mesh, edge, a.x, a.y, b.x, b.y)
        add_node(work, x, y, 0.0, len(work.nodes) + 1, edge)
    last = len(work.nodes) - 1
    work.nodes[last].parent = 0 if last else -1
    work.goal_x, work.goal_y = line[len(line) - 1].x, line[len(line) - 1].y
    corridor_to(work, min(last, 1))


@inline
def _goes_by_polygons(work: PricedWorkspace) -> bool:
    """Whether the query is traced or has a budget, and so must spread from its start."""
    return work.tracing != 0 or work.budget < NO_LIMIT


@inner
def _shortest_line(engine: Priced, work: PricedWorkspace, start: Any, goal: Any) -> float:
    """Run the exact search as a part of this query."""
    own = work.exact
    own.budget, own.expanded, own.tracing, own.complete = (
        work.budget,
        work.expanded,
        work.tracing,
        1,
    )
    own.visited.resize(0)
    if _goes_by_polygons(work):
        length = shortest(engine.exact, own, start, goal)
    else:
        length = shortest_by_arcs(engine.graph, own, start, goal)
    work.expanded, work.complete = own.expanded, own.complete
    copy_points(own.line, work.line)
    for i in range(len(own.visited)):
        work.visited.append(own.visited[i])
    return length


@inner
def _cheapest(engine: Priced, work: PricedWorkspace, start: Any, goal: Any) -> float:
    mesh, corridors, polygon = engine.mesh, engine.corridors, start.polygon
    # The shortest path is the one to beat, and cannot be beaten if it stays on the cheapest ground.
    length = _shortest_line(engine, work, start, goal)
    _corridor_of_line(mesh, work, start, goal)
    cost = refract(corridors, work, polygon, ROUGH if work.complete else FINE)
    if not work.complete or cost <= corridors.least_price * length * (1 + 1e-12):
        return cost
    _find_cheap_corridor(corridors, work, start, goal, length)
    rival = refract(corridors, work, polygon, FINE) if work.complete else math.inf
    if rival < cost:
        return rival
    copy_points(work.exact.line, work.line)
    _corridor_of_line(mesh, work, start, goal)
    work.complete = 1
    return refract(corridors, work, polygon, FINE)


@method(Priced, "solve")
@inner
def _solve(engine: Priced, work: PricedWorkspace, start: Any, goal: Any) -> float:
    prices = engine.corridors.prices
    if not engine.thorough:
        find_corridor(engine.corridors, work, start, goal)
        return refract(engine.corridors, work, start.polygon, FINE)
    # The estimates know nothing of dear ground round the goal, so it is better left than entered.
    backward = prices[goal.polygon] > prices[start.polygon] and not _goes_by_polygons(work)
    start, goal = (goal, start) if backward else (start, goal)
    cost = _cheapest(engine, work, start, goal)
    if backward:
        reverse_points(work.line, 0)
    return cost
