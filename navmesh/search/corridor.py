"""A* from portal to portal, which picks a corridor quickly but not always the best one."""

import math
from typing import Any

import numpy as np

from ..core.geometry import POINT, cross, distance, nearest_on_segment
from ..core.heap import heap_pop, heap_push
from ..core.lines import add_point, reverse_points
from ..jit.decorators import inline, inner
from ..jit.spans import part_of
from ..jit.structs import Array, List, array, growing, method, record
from ..mesh.mesh import Mesh
from ..mesh.query.locate import centre_of
from .engine import MeshEngine
from .funnel import pull_taut
from .landmarks import Landmarks, aim, landmark_bound
from .query import is_in_sight
from .workspace import Workspace, count_visit, is_open

# Costs from portal to portal zigzag, so the rest of the way is weighted to match.
_HASTE = 1.15
# A point on `edge`, about to enter that edge's polygon.
NODE = record(
    x=np.float64, y=np.float64, cost=np.float64, parent=np.int32, edge=np.int32, done=np.bool_
)


class PortalWorkspace(Workspace):
    nodes: List = growing(NODE)
    node_of: List = growing(np.int32)  # by edge
    portals: List = growing(np.int32)  # the corridor, as the edges by which it enters polygons
    rough: List = growing(POINT)  # where the search crossed them


class Corridors(MeshEngine):
    workspace = PortalWorkspace
    landmarks: Landmarks
    by_centres: int  # go from centre to centre, not from edge to edge
    prices: Array = array(np.float64)  # of each polygon; empty on a plain mesh
    least_price: float


@inline
def add_node(work: PortalWorkspace, x: float, y: float, cost: float, parent: int, edge: int) -> int:
    """Add a node and return its number."""
    node = work.nodes.push()
    node.x, node.y, node.cost, node.parent, node.edge, node.done = x, y, cost, parent, edge, False
    return len(work.nodes) - 1


@inline
def node_at(work: PortalWorkspace, edge: int) -> int:
    """This search's node on an edge, or -1."""
    node = work.node_of[edge]
    return node if node < len(work.nodes) and work.nodes[node].edge == edge else -1


@inner
def start_nodes(mesh: Mesh, work: PortalWorkspace, start: Any) -> None:
    """Begin a search over portals at a place, which becomes node 0."""
    work.nodes.resize(0)
    work.node_of.resize(len(mesh.edges))
    work.heap.resize(0)
    heap_push(work.heap, 0.0, add_node(work, start.x, start.y, 0.0, -1, -1))


@inline
def estimate(engine: Corridors, work: PortalWorkspace, x: float, y: float, a: Any, b: Any) -> float:
    """A lower bound on the cost to the goal from a point at the edge from a to b."""
    to_a, to_b = (x - a.x) ** 2 + (y - a.y) ** 2, (x - b.x) ** 2 + (y - b.y) ** 2
    by_a = b.corner < 0 or (a.corner >= 0 and to_a < to_b)
    known = landmark_bound(engine.mesh, engine.landmarks, work, a.corner if by_a else b.corner)
    rest = max(distance(x, y, work.goal_x, work.goal_y), known - math.sqrt(to_a if by_a else to_b))
    return engine.least_price * rest


@inline
def toward_goal(work: PortalWorkspace, x: float, y: float, a: Any, b: Any) -> tuple[float, float]:
    """The point of the edge from a to b by which the way from (x, y) to the goal is shortest."""
    near = abs(cross(a.x, a.y, b.x, b.y, x, y))
    share = near / (near + abs(cross(a.x, a.y, b.x, b.y, work.goal_x, work.goal_y)) + 1e-300)
    x, y = x + share * (work.goal_x - x), y + share * (work.goal_y - y)
    return nearest_on_segment(x, y, a.x, a.y, b.x, b.y)


@inline
def _expand(engine: Corridors, work: PortalWorkspace, index: int, polygon: int) -> None:
    mesh, node = engine.mesh, work.nodes[index]
    x0, y0, so_far, entry = node.x, node.y, node.cost, node.edge
    price = engine.prices[polygon] if len(engine.prices) else 1.0
    for edge in range(mesh.polygons[polygon].first, mesh.polygons[polygon].end):
        a = mesh.edges[edge]
        if edge == entry or not is_open(work, a.gate, a.gate_size):
            continue
        known, back = node_at(work, a.twin), node_at(work, edge)
        if known >= 0 and work.nodes[known].done:
            continue
        if back >= 0 and work.nodes[back].done and not len(engine.prices):
            continue  # the polygon behind was reached sooner
        b = mesh.edges[a.next]
        if engine.by_centres:
            x, y = centre_of(mesh, mesh.edges[a.twin].polygon)
        else:
            x, y = toward_goal(work, x0, y0, a, b)
        cost = so_far + price * distance(x0, y0, x, y)
        if known >= 0:
            rival = work.nodes[known]
            if rival.cost <= cost:
                continue
            rival.done = True
        work.node_of[a.twin] = child = add_node(work, x, y, cost, index, a.twin)
        heap_push(work.heap, cost + _HASTE * estimate(engine, work, x, y, a, b), child)


@inner
def _nearest_node(work: PortalWorkspace) -> int:
    """Give up: the node reached that is nearest the goal, which becomes the goal."""
    best, least = 0, math.inf
    for i in range(len(work.nodes)):
        node = work.nodes[i]
        gap = distance(node.x, node.y, work.goal_x, work.goal_y)
        if gap < least:
            best, least = i, gap
    work.goal_x, work.goal_y, work.complete = work.nodes[best].x, work.nodes[best].y, 0
    return best


@inner
def corridor_to(work: PortalWorkspace, index: int) -> None:
    """Fill `work.portals` with the way to a node, and `work.rough` with its points and the ends."""
    work.portals.resize(0)
    work.rough.resize(0)
    add_point(work.rough, work.goal_x, work.goal_y)
    while index >= 0:
        node = work.nodes[index]
        add_point(work.rough, node.x, node.y)
        if node.edge >= 0:
            work.portals.append(node.edge)
        index = node.parent
    reverse_points(work.rough, 0)
    portals = work.portals
    for i in range(len(portals) // 2):
        portals[i], portals[len(portals) - 1 - i] = portals[len(portals) - 1 - i], portals[i]


@inner
def find_corridor(engine: Corridors, work: PortalWorkspace, start: Any, goal: Any) -> None:
    """Search between two places, and leave the result as `corridor_to` does."""
    mesh = engine.mesh
    start_nodes(mesh, work, start)
    aim(mesh, engine.landmarks, work, goal)
    while True:
        index = heap_pop(work.heap)
        node = work.nodes[index]
        if node.done:
            continue
        node.done = True
        polygon = mesh.edges[node.edge].polygon if index else start.polygon
        if polygon == work.goal_polygon:
            break
        if work.expanded >= work.budget:
            index = _nearest_node(work)
            break
        count_visit(work, polygon)
        _expand(engine, work, index, polygon)
    corridor_to(work, index)


@inline
def line_length(work: PortalWorkspace, first: int) -> float:
    """The length of `work.line` from one of its points on."""
    length = 0.0
    for i in range(first + 1, len(work.line)):
        length += distance(work.line[i - 1].x, work.line[i - 1].y, work.line[i].x, work.line[i].y)
    return length


@method(Corridors, "solve")
@inner
def _solve(engine: Corridors, work: PortalWorkspace, start: Any, goal: Any) -> float:
    if not is_in_sight(engine.mesh, work, start, goal):
        find_corridor(engine, work, start, goal)
        work.line.resize(0)
        add_point(work.line, work.rough[0].x, work.rough[0].y)
        pull_taut(
            engine.mesh, work, part_of(work.portals, 0, len(work.portals)), work.goal_x, work.goal_y
        )
    return line_length(work, 0)
