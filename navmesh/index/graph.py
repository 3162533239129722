"""The graph of corners that a taut path can go between, and where each corner is seen from."""

import math
from typing import Any

import numpy as np

from ..core.batch import SLICE_WORK
from ..core.geometry import POINT, distance, dot, heading, is_same, norm, orient
from ..core.heap import ENTRY, heap_pop, heap_push
from ..core.runs import offsets_of
from ..jit.decorators import inline, inner, kernel
from ..jit.structs import Array, List, Struct, array, growing, record
from ..mesh.mesh import Mesh, wall_before
from ..search.cones import LEFT, RIGHT, ConeWorkspace
from ..search.roots import add_root, clear_roots
from ..search.sweep import sweep

# The part of a polygon from which a path can go straight to a corner and turn there. Its two rays
# are as in a cone, with each point given by an edge that starts there, complemented for sign -1.
# It lies beyond the polygon's `edge`, which is -1 if the corner is the polygon's own.
SIGHT = record(
    polygon=np.int32, edge=np.int32, corner=np.int32, right=np.int32, left=np.int32, turn=np.int8
)
ARC = record(x=np.float64, y=np.float64, length=np.float64, to=np.int64)  # (x, y): its direction
_STATE = record(cost=np.float64, stamp=np.int32, parent=np.int32, arc=np.int32, taut=np.bool_)
TURN_SLACK = 1e-6  # radians; a turn this slight counts as taut either way


class Survey(Struct):
    corners: Array = array(np.int64)  # those to survey
    sights: List = growing(SIGHT)
    pairs: List = growing(np.int64)  # two corners, 32 bits each
    bearings: List = growing(ENTRY)  # a heap of the corners that one sweep met


class Graph(Struct):
    offsets: Array = array(np.int64)
    arcs: Array = array(ARC)
    arrivals: Array = array(ARC)  # the same, with the directions that they have at their ends
    inward: Array = array(POINT)  # for each corner, the direction into its obstacle
    # Dijkstra's search.
    states: Array = array(_STATE)
    heap: List = growing(ENTRY)
    stamp: int


@inline
def _add_sight(survey: Survey, corner: int, right: int, left: int, turn: int) -> Any:
    sight = survey.sights.push()
    sight.corner, sight.right, sight.left, sight.turn = corner, right, left, turn
    return sight


@inner
def _name_ray(mesh: Mesh, edge: int, x: float, y: float, inherited: int) -> int:
    """The edge itself if it starts at (x, y); otherwise the ray came from the parent cone."""
    return edge if is_same(mesh.edges[edge].x, mesh.edges[edge].y, x, y) else inherited


@inner
def _add_pairs(mesh: Mesh, work: ConeWorkspace, survey: Survey, index: int) -> None:
    """Pair a corner with those that it met at a tangent, but only the nearest in each direction.

    The way to the others leads by that one, so a row of corners is a chain and not a clique.
    """
    corner, bearings = mesh.corners[index], survey.bearings
    for i in range(len(work.met)):
        other = mesh.corners[work.met[i]]
        side = orient(corner.x, corner.y, other.x, other.y, other.ahead_x, other.ahead_y)
        if side * orient(corner.x, corner.y, other.x, other.y, other.behind_x, other.behind_y) >= 0:
            dx, dy = heading(corner.x, corner.y, other.x, other.y)
            # Corners in line have the very same quotient.
            heap_push(bearings, math.atan(dy / dx) + 4 * (dx < 0), work.met[i])
    last = math.inf
    while len(bearings):
        bearing = bearings[0].key
        met = heap_pop(bearings)
        if bearing == last:
            a, b = mesh.corners[survey.pairs[len(survey.pairs) - 1] & 0xFFFFFFFF], mesh.corners[met]
            if orient(corner.x, corner.y, a.x, a.y, b.x, b.y) == 0:
                if dot(b.x, b.y, a.x, a.y, corner.x, corner.y) >= 0:
                    continue
                survey.pairs.pop()
        survey.pairs.append(index << 32 | met)
        last = bearing


@inner
def _survey_shadow(mesh: Mesh, work: ConeWorkspace, survey: Survey, index: int, turn: int) -> None:
    """Sweep the widest shadow that a corner casts to one side."""
    corner = mesh.corners[index]
    ahead, behind = mesh.edges[corner.edge].next, wall_before(mesh, corner.edge)
    right, left = (ahead, ~behind) if turn == RIGHT else (~ahead, behind)
    wall = mesh.edges[behind if turn == RIGHT else ahead]
    clear_roots(mesh, work)
    parent = add_root(work, wall.x, wall.y, 0.0, -1, -1, 0)
    sweep(mesh, work, add_root(work, corner.x, corner.y, 0.0, parent, index, turn))
    for i in range(len(work.fan)):
        sight = _add_sight(survey, index, right, left, turn)
        sight.polygon, sight.edge = work.fan[i], -1
    first = len(survey.sights)
    for i in range(len(work.cones)):
        cone = work.cones[i]
        if cone.parent >= 0:  # the first cones, which have none, come first
            right, left = (
                survey.sights[first + cone.parent].right,
                survey.sights[first + cone.parent].left,
            )
        own_right = _name_ray(mesh, mesh.edges[cone.edge].next, cone.right_x, cone.right_y, right)
        own_left = _name_ray(mesh, cone.edge, cone.left_x, cone.left_y, left)
        sight = _add_sight(survey, index, own_right, own_left, turn)
        sight.polygon, sight.edge = mesh.edges[cone.edge].polygon, cone.edge
    _add_pairs(mesh, work, survey, index)


@kernel
def survey_corners(mesh: Mesh, work: ConeWorkspace, survey: Survey, first: int) -> int:
    """Survey corners for a while, and return the first one left."""
    work.expanded = 0
    while first < len(survey.corners) and work.expanded < SLICE_WORK:
        _survey_shadow(mesh, work, survey, survey.corners[first], RIGHT)
        _survey_shadow(mesh, work, survey, survey.corners[first], LEFT)
        first += 1
    return first


def make_graph(mesh: Mesh, pairs: Array) -> Graph:
    """The graph with both directions of each pair."""
    count = len(mesh.corners)
    pairs = np.sort(np.concatenate([pairs, pairs << 32 | pairs >> 32]))
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]  # many times quicker than np.unique
    arcs, offsets = np.empty(len(pairs), ARC), offsets_of(np.bincount(pairs >> 32, minlength=count))
    arcs["to"] = pairs & 0xFFFFFFFF
    graph = Graph(offsets=offsets, arcs=arcs, arrivals=arcs.copy() if mesh.globe else arcs)
    graph.inward, graph.states = np.empty(count, POINT), np.zeros(count, _STATE)
    _measure(mesh, graph)
    return graph


@inner
def toward(corner: Any, x: float, y: float) -> tuple[float, float]:
    """The unit direction from a corner to a point."""
    dx, dy = heading(corner.x, corner.y, x, y)
    return dx / norm(dx, dy), dy / norm(dx, dy)


@kernel
def _measure(mesh: Mesh, graph: Graph) -> None:
    for index in range(len(mesh.corners)):
        here, inward = mesh.corners[index], graph.inward[index]
        ax, ay = toward(here, here.ahead_x, here.ahead_y)
        bx, by = toward(here, here.behind_x, here.behind_y)
        x, y = ax + bx + (ay - by), ay + by + (bx - ax)  # sound for flat and sharp corners
        inward.x, inward.y = x / norm(x, y), y / norm(x, y)
        for i in range(graph.offsets[index], graph.offsets[index + 1]):
            arc, there = graph.arcs[i], mesh.corners[graph.arcs[i].to]
            x, y = toward(there, here.x, here.y)
            graph.arrivals[i].x, graph.arrivals[i].y = -x, -y
            arc.x, arc.y = toward(here, there.x, there.y)
            arc.length = distance(here.x, here.y, there.x, there.y)


@inline
def is_taut(graph: Graph, corner: int, px: float, py: float, qx: float, qy: float) -> bool:
    """Whether a corner's obstacle lies inside the turn between two unit directions from it."""
    inward = graph.inward[corner]
    one, other, both = (
        px * inward.y - py * inward.x,
        inward.x * qy - inward.y * qx,
        px * qy - py * qx,
    )
    return (min(one, other, both) >= -TURN_SLACK) | (max(one, other, both) <= TURN_SLACK)


@inner
def start_tree(graph: Graph, source: int) -> None:
    """Begin Dijkstra's search from a corner."""
    graph.stamp += 1
    graph.heap.resize(0)
    state = graph.states[source]
    state.cost, state.stamp, state.parent, state.arc, state.taut = 0.0, graph.stamp, -1, -1, True
    heap_push(graph.heap, 0.0, source)


@inline
def next_in_tree(graph: Graph) -> int:
    """The next corner whose best known way is taut, or -1."""
    while len(graph.heap):
        cost = graph.heap[0].key
        corner = heap_pop(graph.heap)
        if graph.states[corner].taut and graph.states[corner].cost == cost:
            return corner
    return -1


@inline
def grow_tree(graph: Graph, corner: int, name: int) -> None:
    """Relax a corner's arcs. Those that it improves get `name` as their parent.

    A slack way leads no further, but shows that any longer way is not the shortest either.
    """
    here = graph.states[corner]
    back_x, back_y = (
        (-graph.arrivals[here.arc].x, -graph.arrivals[here.arc].y) if here.arc >= 0 else (0.0, 0.0)
    )
    for i in range(graph.offsets[corner], graph.offsets[corner + 1]):
        arc = graph.arcs[i]
        state, cost = graph.states[arc.to], here.cost + arc.length
        if state.stamp == graph.stamp and state.cost <= cost:
            continue
        taut = here.arc < 0 or is_taut(graph, corner, back_x, back_y, arc.x, arc.y)
        cost *= 1.0 if taut else 1 + 1e-9
        if state.stamp != graph.stamp or cost < state.cost:
            state.cost, state.stamp, state.parent, state.arc, state.taut = (
                cost,
                graph.stamp,
                name,
                i,
                taut,
            )
            if taut:
                heap_push(graph.heap, cost, arc.to)
