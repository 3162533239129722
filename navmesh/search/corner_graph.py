"""The true shortest path: A* over the arcs between corners, from what each end sees."""

import math
from typing import Any

import numpy as np

from ..core.geometry import distance
from ..core.heap import heap_pop, heap_push
from ..core.lines import add_point, reverse_points
from ..jit.decorators import inline, inner, shared
from ..jit.intrinsics import prefetch
from ..jit.structs import List, growing, method, record
from ..mesh.mesh import Mesh
from .arcs import (
    ANY_ANGLE,
    GENTLE,
    Arcs,
    ArcWorkspace,
    arcs_from,
    limit_at,
    prefetch_arcs,
    turn_seen_from,
)
from .cones import LEFT, RIGHT, ConeWorkspace
from .engine import MeshEngine
from .landmarks import (
    MANY_CONES,
    Landmarks,
    aim,
    aim_by_sight,
    aim_from_afar,
    landmark_bound,
    prefetch_bound,
    rough_bounds,
)
from .query import is_in_sight
from .roots import TIE
from .sweep import look_round
from .workspace import open_gates_to

# The best way to a corner. `rest` is a lower bound from there on, or the very rest if it
# `sees_goal`. `right` and `left` are the limits of the arcs that can follow, or 0.
_STATE = record(
    cost=np.float64,
    rest=np.float64,
    parent=np.int32,
    stamp=np.uint32,
    right=np.uint16,
    left=np.uint16,
    sees_goal=np.bool_,
)
# The ends first look only as far as can matter to a way this many times the straight line. Among
# thin obstacles each sees hundreds of corners, but the way is nearly straight.
_STRAIGHT, _DETOUR = 1.005, 4
_STRIDE = 0.01  # the share of a way that it may slide round a curve in one step


class GraphWorkspace(ConeWorkspace):
    arcs: ArcWorkspace
    outlook: ConeWorkspace  # of the base
    states: List = growing(_STATE)  # by corner
    stamp: int
    least: float  # the best way to the goal so far, and its last corner
    last: int


class CornerGraph(MeshEngine):
    workspace = GraphWorkspace
    base: Mesh  # the landmarks' own: the mesh before it was `edited`
    edited: int
    landmarks: Landmarks
    arcs: Arcs


@inner
def _forget_states(work: GraphWorkspace, corners: int) -> None:
    work.states.resize(max(corners, len(work.states)))
    work.stamp += 1
    if work.stamp == 2**32:
        for corner in range(len(work.states)):
            work.states[corner].stamp = 0
        work.stamp = 1


@inline
def _first_met(work: GraphWorkspace, state: Any, rest: float, sees_goal: bool) -> None:
    state.stamp, state.cost, state.rest, state.sees_goal = work.stamp, math.inf, rest, sees_goal


@inner
def _reach(
    engine: CornerGraph, work: GraphWorkspace, to: int, limit: int, cost: float, parent: int
) -> None:
    """Offer a way to a corner, with `to` and `limit` as in an arc."""
    index, state = to >> 2, work.states[to >> 2]
    if state.stamp != work.stamp:
        corner = engine.mesh.corners[index]
        rest = distance(corner.x, corner.y, work.goal_x, work.goal_y)
        rest = max(rest, landmark_bound(engine.mesh, engine.landmarks, work, index))
        _first_met(work, state, rest, False)
    right, left = limit if to & RIGHT else 0, limit if to & LEFT else 0
    if cost < state.cost * (1 - TIE):
        state.cost, state.parent, state.right, state.left = cost, parent, right, left
    elif (right and not state.right) or (left and not state.left):  # as short, by another turn
        state.right, state.left = max(state.right, right), max(state.left, left)
    else:
        return
    if state.cost + state.rest < work.least:
        if state.sees_goal:
            work.least, work.last = state.cost + state.rest, index
        else:
            heap_push(work.heap, state.cost + state.rest, index)
            prefetch_arcs(engine.arcs, index, LEFT if left else RIGHT)


@inline
def _slides(work: GraphWorkspace, corner: int, turn: int, arc: Any) -> bool:
    """Take an arc on round a curve with no wait in the heap, if it is plainly the best way yet."""
    here, there = work.states[corner], work.states[arc.to >> 2]
    if there.stamp != work.stamp:
        _first_met(work, there, max(here.rest - arc.length, 0.0), False)
    cost = here.cost + arc.length
    if there.sees_goal or cost >= there.cost * (1 - TIE):
        return False
    there.cost, there.parent = cost, corner
    there.right, there.left = (arc.limit, 0) if turn == RIGHT else (0, arc.limit)
    return True


@inline
def _expand(engine: CornerGraph, work: GraphWorkspace, corner: int, turn: int) -> None:
    """Offer the arcs that follow a turn, and those of the next corners on a short curve."""
    states, stamp, here = work.states, work.stamp, work.states[corner]
    limit = here.right if turn == RIGHT else here.left
    room = _STRIDE * (here.cost + here.rest)
    while limit:
        arcs = arcs_from(engine.mesh, engine.arcs, work.arcs, corner, turn, limit)
        first, so_far = 0, states[corner].cost
        if len(arcs) and arcs[0].length < room:
            arc = arcs[0]
            if arc.limit <= GENTLE and arc.to & 3 == turn and arc.angle < limit:
                first = int(_slides(work, corner, turn, arc))
        end = first
        while end < len(arcs) and arcs[end].angle < limit:  # so that cache misses overlap
            prefetch(states[arcs[end].to >> 2])
            prefetch_bound(engine.mesh, engine.landmarks, arcs[end].to >> 2)
            end += 1
        for i in range(first, end):
            arc = arcs[i]
            cost, there = so_far + arc.length, states[arc.to >> 2]
            if there.stamp != stamp or cost <= there.cost * (1 + TIE):
                _reach(engine, work, arc.to, arc.limit, cost, corner)
        work.expanded += 1
        if not first:
            return
        corner, limit, room = arcs[0].to >> 2, arcs[0].limit, room - arcs[0].length


@inner
def begin_everywhere(engine: CornerGraph, work: GraphWorkspace) -> None:
    """Begin a search with no goal, which leaves every corner's cost in `work.states`."""
    _forget_states(work, len(engine.mesh.corners))
    for corner in range(len(engine.mesh.corners)):
        _first_met(work, work.states[corner], 0.0, False)
    work.least = math.inf
    work.heap.resize(0)


@inline
def reach_seen(engine: CornerGraph, work: GraphWorkspace, seen: List, x: float, y: float) -> None:
    """Offer the first legs, from a point to the corners that it sees."""
    for i in range(len(seen)):
        corner = engine.mesh.corners[seen[i]]
        turn = turn_seen_from(corner, x, y)
        if turn:
            limit, cost = limit_at(corner, turn, x, y), distance(x, y, corner.x, corner.y)
            _reach(engine, work, seen[i] << 2 | turn, limit, cost, -1)


@inline
def reach_freely(work: GraphWorkspace, corner: int, cost: float) -> None:
    """After `begin_everywhere`, start at a corner with some cost, in any direction."""
    state = work.states[corner]
    state.cost, state.parent, state.right, state.left = cost, -1, ANY_ANGLE, ANY_ANGLE
    heap_push(work.heap, cost, corner)


@shared
def search_on(engine: CornerGraph, work: GraphWorkspace) -> None:
    """Expand corners until none can better `work.least`."""
    while len(work.heap) and work.heap[0].key < work.least:
        key = work.heap[0].key
        index = heap_pop(work.heap)
        if key == work.states[index].cost + work.states[index].rest:
            for turn in range(RIGHT, LEFT + 1):
                _expand(engine, work, index, turn)


@inner
def _search(
    engine: CornerGraph, work: GraphWorkspace, start: Any, goal: Any, reach: float, free: int
) -> bool:
    """Find `work.last`, and say whether what the ends see beyond `reach` cannot matter."""
    mesh = engine.mesh
    _forget_states(work, len(mesh.corners))
    open_gates_to(mesh, work, start.polygon)
    whole = look_round(mesh, work, goal, start, reach, free)
    for i in range(len(work.met)):
        corner = mesh.corners[work.met[i]]
        _first_met(
            work, work.states[work.met[i]], distance(corner.x, corner.y, goal.x, goal.y), True
        )
    aim(mesh, engine.landmarks, work, goal)
    if free and engine.edited:
        aim_from_afar(mesh, engine.base, engine.landmarks, work, work.outlook, goal, reach)
    elif free:
        aim_by_sight(mesh, engine.landmarks, work, work.met, whole)
    whole &= look_round(mesh, work, start, goal, reach, free)
    work.least, work.last = math.inf if whole else reach, -1
    work.heap.resize(0)
    reach_seen(engine, work, work.met, start.x, start.y)
    search_on(engine, work)
    return whole or work.last >= 0


@method(CornerGraph, "solve")
@shared
def shortest_by_arcs(engine: CornerGraph, work: GraphWorkspace, start: Any, goal: Any) -> float:
    """Search between two places. It takes no notice of `work.budget`."""
    apart = distance(start.x, start.y, goal.x, goal.y)
    if is_in_sight(engine.mesh, work, start, goal):
        return apart
    beyond, behind = rough_bounds(engine.mesh, engine.landmarks, start, goal)
    # Only a landmark beyond the goal shows the way. One behind makes all ways from it look as good.
    backward = behind > max(beyond, apart)
    start, goal = (goal, start) if backward else (start, goal)
    reach, free = _STRAIGHT * apart, 0
    if max(beyond, behind) > reach:
        reach, free = _DETOUR * max(beyond, behind), MANY_CONES
    while not _search(engine, work, start, goal, reach, free):
        reach, free = _DETOUR * (reach + engine.mesh.tolerance), MANY_CONES
    if work.last < 0:
        raise AssertionError("the search missed a goal in its own component")
    work.line.resize(0)
    add_point(work.line, goal.x, goal.y)
    corner = work.last
    while corner >= 0:
        add_point(work.line, engine.mesh.corners[corner].x, engine.mesh.corners[corner].y)
        corner = work.states[corner].parent
    add_point(work.line, start.x, start.y)
    if not backward:
        reverse_points(work.line, 0)
    return work.least
