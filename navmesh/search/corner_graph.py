"""The true shortest path: A* over the arcs between corners, from what each end sees."""

import math
from typing import Any

import numpy as np

from ..core.geometry import distance
from ..core.lines import add_point, reverse_points
from ..jit.decorators import inline, inner, shared
from ..jit.intrinsics import choose, prefetch
from ..jit.spans import part_of
from ..jit.structs import Array, List, growing, method, record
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
from .cones import EITHER, LEFT, ConeWorkspace
from .engine import MeshEngine
from .frontier import Frontier, open_frontier, take_next
from .landmarks import (
    Landmarks,
    aim,
    aim_by_sight,
    landmark_bound,
    rough_bounds,
)
from .query import is_in_sight
from .roots import TIE
from .views import View, open_view, widen

# The cost of the best way taken to a corner. `marks` has the turns made there at that cost.
_STATE = record(cost=np.float64, stamp=np.uint32, marks=np.int32)
_SEES_GOAL, _EXPANDED = 4, 8
_ROUNDING = 1e-9
_GRAIN = 0.001  # of a way's length: ways that are nearer than this to each other are taken together
_STRIDE, _MOST_SLIDES = (
    0.01,
    64,
)  # how far it may slide round a curve in one step: a share, and walls
_FEW_AGAIN = 100


class GraphWorkspace(ConeWorkspace):
    arcs: ArcWorkspace
    from_start: View
    from_goal: View
    frontier: Frontier
    states: List = growing(_STATE)  # by corner
    stamp: int
    has_goal: int
    spare: int
    least: float  # the cost of the best way to the goal so far, and the way to its last corner
    last: int


class CornerGraph(MeshEngine):
    workspace = GraphWorkspace
    landmarks: Landmarks
    arcs: Arcs


@inner
def _begin(work: GraphWorkspace, corners: int, has_goal: int) -> None:
    work.states.resize(max(corners, len(work.states)))
    work.stamp += 1
    if work.stamp == 2**32:
        for corner in range(len(work.states)):
            work.states[corner].stamp = 0
        work.stamp = 1
    work.frontier.ways.resize(0)
    work.has_goal, work.spare, work.least, work.last = has_goal, _FEW_AGAIN, math.inf, -1


@inline
def _not_reached(work: GraphWorkspace, corner: int, marks: int) -> None:
    state = work.states[corner]
    state.cost, state.stamp, state.marks = math.inf, work.stamp, marks


@inline
def _estimate(engine: CornerGraph, work: GraphWorkspace) -> None:
    """Give the new ways their keys."""
    ways = part_of(work.frontier.ways, work.frontier.filed, len(work.frontier.ways))
    mesh, x, y = engine.mesh, work.goal_x, work.goal_y
    for i in range(len(ways)):
        way, rest = ways[i], 0.0
        if work.has_goal:
            rest = landmark_bound(mesh, engine.landmarks, work, way.to >> 2)
            corner = mesh.corners[way.to >> 2]
            rest = max(rest, distance(corner.x, corner.y, x, y))
        way.key = way.cost + rest


@inline
def _arrive(engine: CornerGraph, work: GraphWorkspace, index: int) -> None:
    way = work.frontier.ways[index]
    corner = engine.mesh.corners[way.to >> 2]
    cost = way.cost + distance(corner.x, corner.y, work.goal_x, work.goal_y)
    if cost < work.least:
        work.least, work.last = cost, index


@inline
def _keep_best(engine: CornerGraph, work: GraphWorkspace) -> None:
    """Of the ways taken, keep those that are the best yet."""
    taken, stamp = part_of(work.frontier.taken, 0, len(work.frontier.taken)), work.stamp
    count = 0
    for i in range(len(taken)):
        way = work.frontier.ways[taken[i]]
        state, turn = work.states[way.to >> 2], way.to & 3
        is_known = state.stamp == stamp
        marks = choose(is_known, state.marks, 0)
        if marks & _SEES_GOAL:
            _arrive(engine, work, taken[i])
            continue
        best = choose(is_known, state.cost, math.inf)
        is_better = way.cost < best * (1 - TIE)
        marks = choose(is_better, marks & _EXPANDED, marks)
        is_kept = (way.cost <= best * (1 + TIE)) & (turn & ~marks > 0) & (way.key < work.least)
        state.cost, state.stamp = min(best, way.cost), stamp
        state.marks = choose(is_kept, marks | turn, marks)
        prefetch_arcs(engine.arcs, way.to >> 2, min(turn, LEFT))
        taken[count] = taken[i]
        count += is_kept
    work.frontier.taken.resize(count)


@inline
def _slides_on(work: GraphWorkspace, turn: int, arc: Any, cost: float) -> bool:
    """Take an arc round a curve with no wait, if it is plainly the best way to its corner yet."""
    state = work.states[arc.to >> 2]
    if state.stamp == work.stamp and (state.marks & _SEES_GOAL or cost >= state.cost * (1 - TIE)):
        return False
    state.cost, state.stamp, state.marks = cost, work.stamp, turn | _EXPANDED
    return True


@inline
def _add_ways(
    mesh: Mesh, frontier: Frontier, arcs: Array, limit: int, cost: float, parent: int, slides: int
) -> None:
    first = len(frontier.ways)
    frontier.ways.resize(first + len(arcs))
    ways, count = part_of(frontier.ways, first, first + len(arcs)), 0
    while count < len(arcs) and arcs[count].angle < limit:
        arc, way = arcs[count], ways[count]
        way.cost, way.to, way.limit = cost + arc.length, arc.to, arc.limit
        way.parent, way.slides = parent, slides
        prefetch(mesh.corners[arc.to >> 2])
        count += 1
    frontier.ways.resize(first + count)


@inline
def _go_on(engine: CornerGraph, work: GraphWorkspace, index: int, turn: int) -> None:
    """Add the ways that go on from one by a turn, also from the next corners of a short curve."""
    way = work.frontier.ways[index]
    corner, cost, limit = way.to >> 2, way.cost, way.limit
    end = cost + _STRIDE * way.key if way.to & 3 == turn else 0.0
    for slides in range(_MOST_SLIDES + 1):
        arcs = arcs_from(engine.mesh, engine.arcs, work.arcs, corner, turn, limit)
        work.expanded += 1
        if not len(arcs):
            return
        wall = arcs[0]
        further = cost + wall.length
        is_curve = (further < end) & (wall.limit <= GENTLE) & (wall.to & 3 == turn)
        is_curve &= (wall.angle < limit) & (slides < _MOST_SLIDES)
        goes_on = is_curve and _slides_on(work, turn, wall, further)
        others = part_of(arcs, int(goes_on), len(arcs))
        _add_ways(engine.mesh, work.frontier, others, limit, cost, index, slides)
        if not goes_on:
            return
        corner, cost, limit = wall.to >> 2, further, wall.limit


@shared
def _search_on(engine: CornerGraph, work: GraphWorkspace, reach: float) -> None:
    """Go on until no way within `reach` can better `work.least`."""
    frontier = work.frontier
    _estimate(engine, work)
    while take_next(frontier, work.least, reach):
        _keep_best(engine, work)
        for i in range(len(frontier.taken)):
            way = frontier.ways[frontier.taken[i]]
            state, turns = work.states[way.to >> 2], way.to & 3
            if way.cost <= state.cost * (1 + TIE):
                work.spare += choose(state.marks & _EXPANDED, -1, 1)
                state.marks |= _EXPANDED
                while turns:
                    _go_on(engine, work, frontier.taken[i], turns & -turns)
                    turns &= turns - 1
        frontier.in_order |= work.spare < 0  # or the same corners could be improved over and over
        _estimate(engine, work)


@inner
def search_everywhere(engine: CornerGraph, work: GraphWorkspace) -> None:
    """After `begin_everywhere`, go on from the first legs."""
    ways, total = work.frontier.ways, 0.0
    for i in range(len(ways)):
        total += ways[i].cost
    open_frontier(work.frontier, 0.0, total / (8 * len(ways) + 1) + engine.mesh.tolerance)
    _search_on(engine, work, math.inf)


@inner
def begin_everywhere(engine: CornerGraph, work: GraphWorkspace) -> None:
    """Begin a search with no goal, which leaves every corner's cost in `work.states`."""
    _begin(work, len(engine.mesh.corners), 0)
    for corner in range(len(engine.mesh.corners)):
        _not_reached(work, corner, 0)


@inline
def reach_seen(engine: CornerGraph, work: GraphWorkspace, seen: List, x: float, y: float) -> None:
    """Add the first legs, from a point to the corners that it sees and can turn at."""
    first, count, corners = len(work.frontier.ways), 0, engine.mesh.corners
    work.frontier.ways.resize(first + len(seen))
    ways = part_of(work.frontier.ways, first, first + len(seen))
    for i in range(len(seen)):
        turn = turn_seen_from(corners[seen[i]], x, y)
        ways[count].to = seen[i] << 2 | turn
        count += turn > 0
    for i in range(count):
        way, corner = ways[i], corners[ways[i].to >> 2]
        way.cost, way.parent = distance(x, y, corner.x, corner.y), -1
        way.limit = limit_at(corner, way.to & 3, x, y)
    work.frontier.ways.resize(first + count)


@inline
def reach_freely(work: GraphWorkspace, corner: int, cost: float) -> None:
    """After `begin_everywhere`, start at a corner with some cost, in any direction."""
    way = work.frontier.ways.push()
    way.cost, way.to, way.limit, way.parent = cost, corner << 2 | EITHER, ANY_ANGLE, -1


@inner
def _search(
    engine: CornerGraph, work: GraphWorkspace, start: Any, goal: Any, least: float, is_aided: bool
) -> None:
    """Find `work.last`, for ends whose way is at least `least` long.

    The views and the search widen together, so no way reaches a corner before the goal has seen it.
    """
    mesh, here, there = engine.mesh, work.from_start, work.from_goal
    _begin(work, len(mesh.corners), 1)
    open_frontier(work.frontier, least, _GRAIN * least + mesh.tolerance)
    open_view(mesh, here, start, goal)
    open_view(mesh, there, goal, start)
    aim(mesh, engine.landmarks, work, goal)
    reach = least * (1 + 2 * _GRAIN)
    while True:
        work.expanded += 1 + widen(mesh, here, reach) + widen(mesh, there, reach)
        for i in range(len(there.met)):
            _not_reached(work, there.met[i], _SEES_GOAL)
        if is_aided:
            aim_by_sight(mesh, engine.landmarks, work, there.met)
        reach_seen(engine, work, here.met, start.x, start.y)
        here.met.resize(0)
        there.met.resize(0)
        known = min(here.complete_to, there.complete_to)
        _search_on(engine, work, known * (1 - _ROUNDING) - mesh.tolerance)
        if work.last >= 0 or known == math.inf:
            return
        reach = 2 * known - least


@inner
def _trace_back(engine: CornerGraph, work: GraphWorkspace) -> None:
    """Add the corners of the best way to `work.line`, the last first."""
    mesh, index, slides = engine.mesh, work.last, 0
    while index >= 0:
        way, first = work.frontier.ways[index], len(work.line)
        corner, limit = way.to >> 2, way.limit
        add_point(work.line, mesh.corners[corner].x, mesh.corners[corner].y)
        for _ in range(slides):
            wall = arcs_from(mesh, engine.arcs, work.arcs, corner, way.to & 3, limit)[0]
            corner, limit = wall.to >> 2, wall.limit
            add_point(work.line, mesh.corners[corner].x, mesh.corners[corner].y)
        reverse_points(work.line, first)
        index, slides = way.parent, way.slides if way.parent >= 0 else 0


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
    _search(engine, work, start, goal, max(beyond, behind, apart), max(beyond, behind) > apart)
    if work.last < 0:
        raise AssertionError("the search missed a goal in its own component")
    work.line.resize(0)
    add_point(work.line, goal.x, goal.y)
    _trace_back(engine, work)
    add_point(work.line, start.x, start.y)
    if not backward:
        reverse_points(work.line, 0)
    return work.least
