"""The true shortest path: A* over the arcs between corners, from what each end sees."""

import math
from typing import Any

import numpy as np

from ..core.geometry import distance
from ..core.heap import heap_pop, heap_push
from ..jit.decorators import inline, inner, shared
from ..jit.structs import List, growing, method, record
from ..mesh.mesh import Mesh
from .arcs import Arcs, ArcWorkspace, arcs_from, limit_at, turn_seen_from
from .cones import LEFT, RIGHT, ConeWorkspace
from .engine import MeshEngine
from .landmarks import (
    Landmarks,
    aim,
    aim_by_sight,
    aim_from_afar,
    is_better_backward,
    landmark_bound,
)
from .query import is_in_sight
from .roots import TIE
from .sweep import look_round
from .workspace import add_point, reverse_points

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
_DETOUR = 4  # the ends first look this many times as far as they are apart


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


@inline
def _expand(engine: CornerGraph, work: GraphWorkspace, corner: int) -> None:
    here, states, stamp = work.states[corner], work.states, work.stamp
    for turn in range(RIGHT, LEFT + 1):
        limit = here.right if turn == RIGHT else here.left
        if not limit:
            continue
        arcs = arcs_from(engine.mesh, engine.arcs, work.arcs, corner, turn)
        for i in range(len(arcs)):
            arc = arcs[i]
            if arc.angle >= limit:
                break
            cost, there = here.cost + arc.length, states[arc.to >> 2]
            if there.stamp != stamp or cost <= there.cost * (1 + TIE):
                _reach(engine, work, arc.to, arc.limit, cost, corner)
    work.expanded += 1


@inner
def _search(engine: CornerGraph, work: GraphWorkspace, start: Any, goal: Any, reach: float) -> bool:
    """Find `work.last`, and say whether what the ends see beyond `reach` cannot matter."""
    mesh = engine.mesh
    _forget_states(work, len(mesh.corners))
    work.gate_mask, work.least, work.last = 0, math.inf, -1
    whole = look_round(mesh, work, goal, reach)
    for i in range(len(work.met)):
        corner = mesh.corners[work.met[i]]
        _first_met(
            work, work.states[work.met[i]], distance(corner.x, corner.y, goal.x, goal.y), True
        )
    aim(mesh, engine.landmarks, work, goal)
    if engine.edited:
        aim_from_afar(engine.base, engine.landmarks, work, work.outlook, goal, reach)
    else:
        aim_by_sight(mesh, engine.landmarks, work, work.met, whole)
    whole &= look_round(mesh, work, start, reach)
    work.heap.resize(0)
    for i in range(len(work.met)):
        corner = mesh.corners[work.met[i]]
        turn = turn_seen_from(corner, start.x, start.y)
        if turn:
            limit = limit_at(corner, turn, start.x, start.y)
            cost = distance(start.x, start.y, corner.x, corner.y)
            _reach(engine, work, work.met[i] << 2 | turn, limit, cost, -1)
    while len(work.heap) and work.heap[0].key < work.least:
        key = work.heap[0].key
        if key > reach and not whole:
            return False
        index = heap_pop(work.heap)
        if key == work.states[index].cost + work.states[index].rest:
            _expand(engine, work, index)
    return whole or work.least <= reach


@method(CornerGraph, "solve")
@shared
def shortest_by_arcs(engine: CornerGraph, work: GraphWorkspace, start: Any, goal: Any) -> float:
    """Search between two places. It takes no notice of `work.budget`."""
    apart = distance(start.x, start.y, goal.x, goal.y)
    if is_in_sight(engine.mesh, work, start, goal):
        return apart
    backward = is_better_backward(engine.mesh, engine.landmarks, start, goal)
    start, goal = (goal, start) if backward else (start, goal)
    reach = _DETOUR * (apart + engine.mesh.tolerance)
    while not _search(engine, work, start, goal, reach):
        reach = 2 * work.least if work.least < math.inf else _DETOUR * _DETOUR * reach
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
