"""Cheap paths where polygons have prices.

A* over points spread along the portals picks a corridor. The line through it is then pulled taut
within each stretch of one price, and bent at the borders between them as light would be.
"""

import math
from typing import Any

import numpy as np

from ..core.arguments import NO_LIMIT
from ..core.geometry import POINT, distance, nearest_on_segment
from ..core.heap import heap_pop, heap_push
from ..jit.decorators import inline, inner
from ..jit.structs import List, growing, method
from ..mesh.layout import sheet_of
from ..mesh.mesh import Mesh
from ..mesh.query.crossings import crossing_of
from ..mesh.query.sight import ends_in, extend_line, start_line
from .corner_graph import CornerGraph, GraphWorkspace, shortest_by_arcs
from .corridor import (
    Corridors,
    add_node,
    corridor_to,
    estimate,
    find_corridor,
    nearest_node,
    node_at,
    start_nodes,
)
from .engine import MeshEngine
from .exact import Exact, shortest
from .landmarks import aim, aim_from_afar
from .refract import RefractWorkspace, refract
from .workspace import copy_points, count_visit

_SAMPLES_PER_TRIP = 16  # how finely portals are sampled, relative to the length of the trip
_MOST_SAMPLES = 16
_HASTE = 1.02  # costs from sample to sample zigzag, so the rest of the way is weighted to match


class PricedWorkspace(RefractWorkspace):
    exact: GraphWorkspace
    legs: List = growing(np.int32)  # for each step of a line over the mesh, the leg that made it
    sample_ends: List = growing(np.int32)  # by an edge's first node
    kept: List = growing(POINT)


class Priced(MeshEngine):
    workspace = PricedWorkspace
    exact: Exact
    graph: CornerGraph
    corridors: Corridors  # holds the prices
    thorough: int  # 0 for the funnel and centres methods


@inline
def _samples(mesh: Mesh, work: PricedWorkspace, edge: int, spacing: float) -> tuple[int, int]:
    """The nodes spread along an edge, which are made when first needed."""
    first = node_at(work, edge)
    if first < 0:
        first = work.node_of[edge] = len(work.nodes)
        _add_samples(mesh, work, edge, spacing)
        work.sample_ends.resize(len(work.nodes))
        work.sample_ends[first] = len(work.nodes)
    return first, work.sample_ends[first]


@inner
def _add_samples(mesh: Mesh, work: PricedWorkspace, edge: int, spacing: float) -> None:
    a, b = mesh.edges[edge], mesh.edges[mesh.edges[edge].next]
    length = distance(a.x, a.y, b.x, b.y)
    steps = int(min(length / spacing + 1.5, _MOST_SAMPLES))
    for k in range(steps):
        x, y = a.x + k / steps * (b.x - a.x), a.y + k / steps * (b.y - a.y)
        add_node(work, x, y, math.inf, -1, edge)
    add_node(work, b.x, b.y, math.inf, -1, edge)
    # An end may lie much nearer to the edge than the samples lie to each other.
    for end_x, end_y in ((work.nodes[0].x, work.nodes[0].y), (work.goal_x, work.goal_y)):
        x, y = nearest_on_segment(end_x, end_y, a.x, a.y, b.x, b.y)
        if distance(x, y, end_x, end_y) < 2 * length / steps:
            add_node(work, x, y, math.inf, -1, edge)


@inline
def _relax(
    engine: Corridors, work: PricedWorkspace, index: int, polygon: int, spacing: float
) -> None:
    mesh, price, node = engine.mesh, engine.prices[polygon], work.nodes[index]
    x, y, so_far, entry = node.x, node.y, node.cost, node.edge
    for edge in range(mesh.polygons[polygon].first, mesh.polygons[polygon].end):
        a = mesh.edges[edge]
        # Turning back pays only after a run along the cheap side of a border.
        if a.twin < 0 or (edge == entry and engine.prices[mesh.edges[a.twin].polygon] <= price):
            continue
        first, end = _samples(mesh, work, a.twin, spacing)
        for child in range(first, end):
            node = work.nodes[child]
            cost = so_far + price * distance(x, y, node.x, node.y)
            if cost < node.cost and not node.done:
                node.cost, node.parent = cost, index
                rest = estimate(engine, work, node.x, node.y, a, mesh.edges[a.next])
                heap_push(work.heap, cost + _HASTE * rest, child)


@inner
def _find_cheap_corridor(
    engine: Corridors, base: Mesh, work: PricedWorkspace, start: Any, goal: Any, spacing: float
) -> None:
    mesh = engine.mesh
    start_nodes(mesh, work, start)
    aim(mesh, engine.landmarks, work, goal)
    aim_from_afar(
        mesh, base, engine.landmarks, work, work.exact, goal, 4 * _SAMPLES_PER_TRIP * spacing
    )
    best, least = -1, math.inf
    while len(work.heap) and work.heap[0].key < least:
        index = heap_pop(work.heap)
        node = work.nodes[index]
        if node.done:
            continue
        node.done = True
        polygon = mesh.edges[node.edge].polygon if index else start.polygon
        if polygon == work.goal_polygon:
            rest = engine.prices[polygon] * distance(node.x, node.y, work.goal_x, work.goal_y)
            if node.cost + rest < least:
                best, least = index, node.cost + rest
        if work.expanded >= work.budget:
            break
        count_visit(work, polygon)
        _relax(engine, work, index, polygon, spacing)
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
    if work.tracing or work.budget < NO_LIMIT:
        length = shortest(engine.exact, own, start, goal)
    else:
        length = shortest_by_arcs(engine.graph, own, start, goal)
    work.expanded, work.complete = own.expanded, own.complete
    copy_points(own.line, work.line)
    for i in range(len(own.visited)):
        work.visited.append(own.visited[i])
    return length


@method(Priced, "solve")
@inner
def _solve(engine: Priced, work: PricedWorkspace, start: Any, goal: Any) -> float:
    mesh, corridors = engine.mesh, engine.corridors
    polygon = start.polygon
    if not engine.thorough:
        find_corridor(corridors, work, start, goal)
        return refract(corridors, work, polygon)
    # The shortest path is the one to beat, and cannot be beaten if it stays on the cheapest ground.
    length = _shortest_line(engine, work, start, goal)
    _corridor_of_line(mesh, work, start, goal)
    cost = refract(corridors, work, polygon)
    if not work.complete or cost <= corridors.least_price * length * (1 + 1e-12):
        return cost
    surcharge = work.surcharge
    copy_points(work.line, work.kept)
    _find_cheap_corridor(
        corridors, engine.graph.base, work, start, goal, length / _SAMPLES_PER_TRIP
    )
    rival = refract(corridors, work, polygon) if work.complete else math.inf
    if rival < cost:
        return rival
    copy_points(work.kept, work.line)
    work.complete, work.surcharge = 1, surcharge
    return cost
