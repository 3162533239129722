"""A* over the arcs between corners, from some first legs on. Its `graph` is a `CornerGraph`."""

import math
from typing import Any

import numpy as np

from ..core.geometry import distance
from ..core.lines import add_point, reverse_points
from ..jit.decorators import inline, inner, shared
from ..jit.intrinsics import choose, prefetch
from ..jit.spans import part_of
from ..jit.structs import Array, List, growing, record
from ..jit.variants import on_globe
from ..mesh.mesh import Mesh
from .arcs import (
    ANY_ANGLE,
    GENTLE,
    ArcWorkspace,
    arcs_from,
    limit_at,
    prefetch_arcs,
    turn_seen_from,
)
from .cones import EITHER, LEFT, ConeWorkspace
from .frontier import Frontier, open_frontier, take_next
from .landmarks import point_bound
from .roots import TIE
from .views import View

# The cost of the best way so far to a corner. `marks` has the turns made there at that cost.
_STATE = record(cost=np.float64, stamp=np.uint32, marks=np.int32)
SEES_GOAL, _EXPANDED = 4, 8
# A way slides round a curve in one step for at most this share of its length, and so many walls.
_STRIDE, _MOST_SLIDES = 0.01, 64
_FEW_AGAIN = 100


class GraphWorkspace(ConeWorkspace):
    arcs: ArcWorkspace
    from_start: View
    from_goal: View
    from_extra: View
    patience: int  # the value of `expanded` at which a search with extras gives up
    frontier: Frontier
    states: List = growing(_STATE)  # by corner
    stamp: int
    has_goal: int
    spare: int  # how many more corners may be expanded again, before ways are taken in order
    least: float  # the cost of the best way to the goal so far, and the way to its last corner
    last: int


@inline
def _corner_among(corners: Array, extras: Array, index: int) -> Any:
    return corners[index] if index < len(corners) else extras[index - len(corners)]


@inline
def corner_of(graph: Any, way: Any) -> Any:
    """The CORNER that a way leads to."""
    return _corner_among(graph.mesh.corners, graph.extras, way.to >> 2)


@inner
def begin_search(graph: Any, work: GraphWorkspace, has_goal: int) -> None:
    """Forget the last search."""
    corners = len(graph.mesh.corners) + len(graph.extras)
    work.states.resize(max(corners, len(work.states)))
    work.stamp += 1
    if work.stamp == 2**32:
        for corner in range(len(work.states)):
            work.states[corner].stamp = 0
        work.stamp = 1
    work.frontier.ways.resize(0)
    work.has_goal, work.spare, work.least, work.last = has_goal, _FEW_AGAIN, math.inf, -1


@inline
def set_unreached(work: GraphWorkspace, corner: int, marks: int) -> None:
    """Give a corner a state, with no way to it yet."""
    state = work.states[corner]
    state.cost, state.stamp, state.marks = math.inf, work.stamp, marks


@inline
def _keys_are_dear() -> bool:
    return False


@on_globe(_keys_are_dear)
@inline
def _keys_are_dear_there() -> bool:
    return True  # a distance takes several times as long


@inline
def _note_cost(work: GraphWorkspace, way: Any) -> bool:
    """Lower a corner's cost to a way's, and say whether no way there so far is better."""
    state = work.states[way.to >> 2]
    is_known = state.stamp == work.stamp
    best, marks = choose(is_known, state.cost, math.inf), choose(is_known, state.marks, 0)
    is_better = way.cost < best * (1 - TIE)  # a tie must leave the cost, or ties would add up
    state.cost, state.stamp = choose(is_better, way.cost, best), work.stamp
    state.marks = choose(is_better, marks & ~EITHER, marks)
    return way.cost <= best * (1 + TIE)


@inline
def _drop_outdone(work: GraphWorkspace) -> None:
    """Keep only those of the new ways that are the best yet."""
    first, count = work.frontier.filed, 0
    ways = part_of(work.frontier.ways, first, len(work.frontier.ways))
    for i in range(len(ways)):
        way, kept = ways[i], ways[count]
        count += _note_cost(work, way)
        kept.cost, kept.to, kept.parent = way.cost, way.to, way.parent
        kept.limit, kept.slides = way.limit, way.slides
    work.frontier.ways.resize(first + count)


@inline
def _estimate(graph: Any, work: GraphWorkspace) -> None:
    """Give the new ways their keys."""
    # Most ways never have their turn, so as a rule it is quicker to judge each only then.
    if (_keys_are_dear() or work.frontier.in_order or not work.has_goal) and not len(graph.extras):
        _drop_outdone(work)
    ways = part_of(work.frontier.ways, work.frontier.filed, len(work.frontier.ways))
    if not work.has_goal:
        for i in range(len(ways)):
            ways[i].key = ways[i].cost
        return
    x, y, marks = work.goal_x, work.goal_y, part_of(work.goal_marks, 0, len(work.goal_marks))
    table, corners, extras = graph.landmarks.distances, graph.mesh.corners, graph.extras
    for i in range(len(ways)):
        corner = _corner_among(corners, extras, ways[i].to >> 2)
        rest = max(point_bound(table, marks, corner.point), distance(corner.x, corner.y, x, y))
        ways[i].key = ways[i].cost + rest


@inline
def arrive(graph: Any, work: GraphWorkspace, index: int) -> None:
    """Go on to the goal from a way whose corner sees it."""
    way = work.frontier.ways[index]
    corner = corner_of(graph, way)
    cost = way.cost + distance(corner.x, corner.y, work.goal_x, work.goal_y)
    if cost < work.least:
        work.least, work.last = cost, index


@inline
def _keep_best(graph: Any, work: GraphWorkspace) -> None:
    """Of the ways taken, keep those that are the best yet."""
    taken, count = part_of(work.frontier.taken, 0, len(work.frontier.taken)), 0
    for i in range(len(taken)):
        way = work.frontier.ways[taken[i]]
        is_best, state, turn = _note_cost(work, way), work.states[way.to >> 2], way.to & 3
        if state.marks & SEES_GOAL:
            arrive(graph, work, taken[i])
            continue
        is_kept = is_best & (turn & ~state.marks > 0) & (way.key < work.least)
        state.marks |= choose(is_kept, turn, 0)
        prefetch_arcs(graph.arcs, way.to >> 2, min(turn, LEFT))
        taken[count] = taken[i]
        count += is_kept
    work.frontier.taken.resize(count)


@inline
def _slides_on(work: GraphWorkspace, turn: int, arc: Any, cost: float) -> bool:
    """Take an arc round a curve with no wait, if it is plainly the best way to its corner yet."""
    state = work.states[arc.to >> 2]
    if state.stamp == work.stamp and (state.marks & SEES_GOAL or cost >= state.cost * (1 - TIE)):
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
def _go_on(graph: Any, work: GraphWorkspace, index: int, turn: int) -> None:
    """Add the ways that go on from one by a turn, also from the next corners of a short curve."""
    way = work.frontier.ways[index]
    corner, cost, limit = way.to >> 2, way.cost, way.limit
    end = cost + _STRIDE * way.key if way.to & 3 == turn and not len(graph.extras) else 0.0
    for slides in range(_MOST_SLIDES + 1):
        arcs = arcs_from(graph.mesh, graph.arcs, work.arcs, corner, turn, limit)
        work.expanded += 1
        if not len(arcs):
            return
        wall = arcs[0]
        further = cost + wall.length
        is_curve = (further < end) & (wall.limit <= GENTLE) & (wall.to & 3 == turn)
        is_curve &= (wall.angle < limit) & (slides < _MOST_SLIDES)
        goes_on = is_curve and _slides_on(work, turn, wall, further)
        others = part_of(arcs, int(goes_on), len(arcs))
        _add_ways(graph.mesh, work.frontier, others, limit, cost, index, slides)
        if not goes_on:
            return
        corner, cost, limit = wall.to >> 2, further, wall.limit


@shared
def search_on(graph: Any, work: GraphWorkspace, reach: float) -> None:
    """Go on until no way within `reach` can better `work.least`."""
    frontier = work.frontier
    _estimate(graph, work)
    while take_next(frontier, work.least, reach):
        graph.sift(graph, work)
        _keep_best(graph, work)
        for i in range(len(frontier.taken)):
            way = frontier.ways[frontier.taken[i]]
            state, turns = work.states[way.to >> 2], way.to & 3
            if way.cost <= state.cost * (1 + TIE):
                work.spare += choose(state.marks & _EXPANDED, -1, 1)
                state.marks |= _EXPANDED
                while turns:
                    _go_on(graph, work, frontier.taken[i], turns & -turns)
                    turns &= turns - 1
        frontier.in_order |= work.spare < 0  # or the same corners could be improved over and over
        _estimate(graph, work)


@inner
def search_everywhere(graph: Any, work: GraphWorkspace) -> None:
    """After `begin_everywhere`, go on from the first legs."""
    ways, total = work.frontier.ways, 0.0
    for i in range(len(ways)):
        total += ways[i].cost
    open_frontier(work.frontier, 0.0, total / (8 * len(ways) + 1) + graph.mesh.tolerance)
    search_on(graph, work, math.inf)


@inner
def begin_everywhere(graph: Any, work: GraphWorkspace) -> None:
    """Begin a search with no goal, which leaves every corner's cost in `work.states`."""
    begin_search(graph, work, 0)
    for corner in range(len(graph.mesh.corners)):
        set_unreached(work, corner, 0)


@inline
def reach_seen(graph: Any, work: GraphWorkspace, view: ConeWorkspace, root: int) -> None:
    """Add the legs from a root to the corners that it has `met` and can turn at.

    The root's parent is a way, or -1.
    """
    seen, origin = view.met, view.roots[root]
    x, y = origin.x, origin.y
    first, count, corners = len(work.frontier.ways), 0, graph.mesh.corners
    work.frontier.ways.resize(first + len(seen))
    ways = part_of(work.frontier.ways, first, first + len(seen))
    for i in range(len(seen)):
        turn = turn_seen_from(corners[seen[i]], x, y)
        ways[count].to = seen[i] << 2 | turn
        count += turn > 0
    for i in range(count):
        way, corner = ways[i], corners[ways[i].to >> 2]
        way.cost, way.parent = origin.cost + distance(x, y, corner.x, corner.y), origin.parent
        way.limit, way.slides = limit_at(corner, way.to & 3, x, y), 0
    work.frontier.ways.resize(first + count)


@inline
def reach_freely(work: GraphWorkspace, corner: int, cost: float) -> None:
    """After `begin_everywhere`, start at a corner with some cost, in any direction."""
    way = work.frontier.ways.push()
    way.cost, way.to, way.limit, way.parent = cost, corner << 2 | EITHER, ANY_ANGLE, -1


@inner
def trace_back(graph: Any, work: GraphWorkspace) -> None:
    """Add the corners of the best way to `work.line`, the last first."""
    mesh, index, slides = graph.mesh, work.last, 0
    while index >= 0:
        way, first = work.frontier.ways[index], len(work.line)
        corner, limit = way.to >> 2, way.limit
        add_point(work.line, corner_of(graph, way).x, corner_of(graph, way).y)
        for _ in range(slides):
            wall = arcs_from(mesh, graph.arcs, work.arcs, corner, way.to & 3, limit)[0]
            corner, limit = wall.to >> 2, wall.limit
            add_point(work.line, mesh.corners[corner].x, mesh.corners[corner].y)
        reverse_points(work.line, first)
        index, slides = way.parent, way.slides
