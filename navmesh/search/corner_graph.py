"""The true shortest path: A* over the arcs between corners, from what each end sees."""

import math
from typing import Any

from ..core.geometry import distance
from ..core.lines import add_point, reverse_points
from ..jit.decorators import inline, inner, shared
from ..jit.structs import Array, List, array, method
from ..mesh.mesh import CORNER
from .arc_search import (
    SEES_GOAL,
    GraphWorkspace,
    begin_search,
    reach_seen,
    search_on,
    set_unreached,
    trace_back,
)
from .arcs import Arcs
from .engine import MeshEngine
from .frontier import open_frontier
from .landmarks import Landmarks, aim, aim_by_sight, rough_bounds
from .query import is_in_sight
from .views import open_view, widen

_FEW = 100  # corners; it is then quickest to look at all that the ends see
_GRAIN = 0.001  # of a way's length: ways that are nearer than this to each other are taken together


class CornerGraph(MeshEngine):
    workspace = GraphWorkspace
    landmarks: Landmarks
    arcs: Arcs
    extras: Array = array(CORNER)  # of obstacles that are not in the mesh; numbered on from its own


@method(CornerGraph, "set_out")
@method(CornerGraph, "sift")
@inline
def _no_extras(_graph: CornerGraph, _work: GraphWorkspace) -> None:
    """A graph with extras has steps of its own: at the start, and for the ways that are taken."""


@inline
def _mark_seen(work: GraphWorkspace, seen: List) -> bool:
    """Mark the corners that see the goal, and say whether that was in time for all of them."""
    is_late = False
    for i in range(len(seen)):
        state = work.states[seen[i]]
        is_late |= (state.stamp == work.stamp) & (state.marks & ~SEES_GOAL != 0)
        set_unreached(work, seen[i], SEES_GOAL)
    return not is_late


@inner
def _search(
    graph: Any, work: GraphWorkspace, start: Any, goal: Any, least: float, reach: float
) -> bool:
    """Find `work.last`, for ends whose way is at least `least` long.

    The views and the search widen together from `reach` on. It fails if a way has still reached a
    corner before the goal saw it, by rounding or by a slide.
    """
    mesh, here, there = graph.mesh, work.from_start, work.from_goal
    begin_search(graph, work, 1)
    open_frontier(work.frontier, least, _GRAIN * least + mesh.tolerance)
    is_gated = len(graph.extras) == 0  # the way round one may lead through a dead end
    open_view(mesh, here, start, goal, is_gated)
    open_view(mesh, there, goal, start, is_gated)
    aim(mesh, graph.landmarks, work, goal)
    graph.set_out(graph, work)
    is_aided = least > distance(start.x, start.y, goal.x, goal.y)  # by the landmarks
    while True:
        work.expanded += 1 + widen(mesh, here, reach) + widen(mesh, there, reach)
        if not _mark_seen(work, there.met):
            return False
        if is_aided:
            aim_by_sight(mesh, graph.landmarks, work, there.met)
        reach_seen(graph, work, here, 0)
        here.met.resize(0)
        there.met.resize(0)
        known = min(here.complete_to, there.complete_to)
        search_on(graph, work, known)
        if work.last >= 0 or known == math.inf:
            return True
        reach = 2 * known - least


@inner
def by_corners(graph: Any, work: GraphWorkspace, start: Any, goal: Any) -> float:
    """Fill `work.line` with the shortest way that turns at a corner, and get its cost or inf."""
    apart = distance(start.x, start.y, goal.x, goal.y)
    beyond, behind = rough_bounds(graph.mesh, graph.landmarks, start, goal)
    # Only a landmark beyond the goal shows the way. One behind makes all ways from it look as good.
    backward = behind > max(beyond, apart)
    start, goal = (goal, start) if backward else (start, goal)
    least = max(beyond, behind, apart)
    reach = least * (1 + 2 * _GRAIN) if len(graph.mesh.corners) > _FEW else math.inf
    while not _search(graph, work, start, goal, least, reach):
        reach = math.inf
    work.line.resize(0)
    add_point(work.line, goal.x, goal.y)
    trace_back(graph, work)
    add_point(work.line, start.x, start.y)
    if not backward:
        reverse_points(work.line, 0)
    return work.least


@method(CornerGraph, "solve")
@shared
def shortest_by_arcs(graph: CornerGraph, work: GraphWorkspace, start: Any, goal: Any) -> float:
    """Search between two places. It takes no notice of `work.budget`."""
    if is_in_sight(graph.mesh, work, start, goal):
        return distance(start.x, start.y, goal.x, goal.y)
    if by_corners(graph, work, start, goal) == math.inf:
        raise AssertionError("the search missed a goal in its own component")
    return work.least
