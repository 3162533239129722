"""Cheap paths where polygons have prices.

A search over samples picks a corridor. The line through it is then pulled taut within each stretch
of one price, and bent at the borders between them as light would be.
"""

import math
from typing import Any

import numpy as np

from ..core.arguments import NO_LIMIT
from ..core.lines import reverse_points
from ..jit.decorators import inline, inner
from ..jit.structs import List, growing, method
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
    start_nodes,
)
from .engine import MeshEngine
from .exact import Exact, shortest
from .landmarks import aim, aim_by_sight
from .refract import FINE, ROUGH, refract
from .samples import SampleWorkspace, find_cheap_corridor
from .views import open_view, widen
from .workspace import copy_points


class PricedWorkspace(SampleWorkspace):
    exact: GraphWorkspace
    legs: List = growing(np.int32)  # for each step of a line over the mesh, the leg that made it


class Priced(MeshEngine):
    workspace = PricedWorkspace
    exact: Exact
    graph: CornerGraph
    corridors: Corridors  # holds the prices
    thorough: int  # 0 for the funnel and centres methods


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
def _aim_past_areas(
    engine: Priced, work: PricedWorkspace, start: Any, goal: Any, length: float
) -> None:
    """Landmarks know nothing of an area's own vertices, so a goal among those must look further."""
    mesh, landmarks, view = engine.mesh, engine.corridors.landmarks, work.exact.from_goal
    aim(mesh, landmarks, work, goal)
    if len(landmarks.distances) and work.goal_marks[0] == -math.inf:
        open_view(mesh, view, goal, start, True)
        widen(mesh, view, 2 * length)
        aim_by_sight(mesh, landmarks, work, view.met)


@inner
def _cheapest(engine: Priced, work: PricedWorkspace, start: Any, goal: Any) -> float:
    mesh, corridors, polygon = engine.mesh, engine.corridors, start.polygon
    # The shortest path is the one to beat, and cannot be beaten if it stays on the cheapest ground.
    length = _shortest_line(engine, work, start, goal)
    _corridor_of_line(mesh, work, start, goal)
    cost = refract(corridors, work, polygon, ROUGH if work.complete else FINE)
    if not work.complete or cost <= corridors.least_price * length * (1 + 1e-12):
        return cost
    _aim_past_areas(engine, work, start, goal, length)
    find_cheap_corridor(corridors, work, start, length)
    rival = refract(corridors, work, polygon, FINE) if work.complete else math.inf
    if rival <= cost:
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
