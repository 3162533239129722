"""The search over arcs, past convex obstacles that have not been cut into the mesh.

A leg through an obstacle is dropped when its turn comes, and ways also turn at the obstacles' own
corners, the graph's `extras`. Whatever this cannot answer for certain is left to a patched mesh.
"""

import math
from typing import Any

import numpy as np

from ..core.geometry import distance
from ..jit.decorators import inline, inner, kernel
from ..jit.structs import Array, array, method
from ..mesh.edit.hindrances import Hindrances, are_plain_on, blocks, is_near, sector_of
from ..mesh.mesh import CORNER
from ..mesh.query.locate import locate
from ..mesh.query.probe import PLACE, Probe
from ..mesh.query.sight import extend_line, start_line
from .arc_search import (
    SEES_GOAL,
    GraphWorkspace,
    arrive,
    corner_of,
    reach_seen,
    set_unreached,
)
from .cones import cross_polygon
from .corner_graph import CornerGraph, by_corners
from .query import is_in_sight
from .roots import TIE
from .views import open_view

_NO_POINT = 2**31 - 1  # so it has no landmarks
# A search gives up when it has cost about as much as a patch: so many expansions, and a share of
# the mesh's corners.
_PATIENCE, _SHARE = 10_000, 4


class Hindered(CornerGraph):
    obstacles: Hindrances
    places: Array = array(PLACE)  # of the extras; the polygon is -1 for one that is off the mesh
    has_failed: int  # whether it has given up on any query


def hindered(graph: CornerGraph, obstacles: Hindrances) -> Hindered | None:
    """A graph with some obstacles on it, unless rounding would decide what they shut."""
    count = len(obstacles.points)
    engine = Hindered(**graph.fields() | {"extras": np.zeros(count, CORNER)})
    engine.obstacles, engine.places = obstacles, np.zeros(count, PLACE)
    return engine if _place_extras(engine, Probe.of_thread()) else None


@kernel
def _place_extras(graph: Hindered, probe: Probe) -> bool:
    probe.sheet = 0
    for i in range(len(graph.extras)):
        point, extra = graph.obstacles.points[i], graph.extras[i]
        probe.places.resize(0)
        if locate(graph.mesh, probe, point.x, point.y) > 1:
            return False
        graph.places[i].polygon = -1
        if len(probe.places):
            graph.places[i] = probe.places[0]
        extra.x, extra.y, extra.point = graph.places[i].x, graph.places[i].y, _NO_POINT
    return are_plain_on(graph.obstacles, graph.mesh)


@inner
def _reach_extras(
    graph: Hindered, work: GraphWorkspace, x: float, y: float, cost: float, parent: int
) -> None:
    """Add a way to each extra that a leg from a point would touch. It is checked when taken."""
    for i in range(len(graph.extras)):
        place = graph.places[i]
        if place.polygon >= 0 and sector_of(graph.obstacles, i, x, y) == 0:
            way = work.frontier.ways.push()
            way.cost, way.parent = cost + distance(x, y, place.x, place.y), parent
            way.to, way.slides = (len(graph.mesh.corners) + i) << 2, 0
    work.expanded += len(graph.extras) // 32


@method(Hindered, "set_out")
@inner
def _set_out(graph: Hindered, work: GraphWorkspace) -> None:
    start = work.from_start.roots[0]
    _reach_extras(graph, work, start.x, start.y, 0.0, -1)
    work.patience = work.expanded + _PATIENCE + len(graph.mesh.corners) // _SHARE


@inner
def _sees(
    graph: Hindered, work: GraphWorkspace, x: float, y: float, polygon: int, extra: Any
) -> bool:
    """Whether a point in a polygon sees an extra's place, as far as the mesh is concerned."""
    start_line(work.probe, polygon)
    arrives = extend_line(graph.mesh, work.probe, x, y, extra.x, extra.y)
    work.expanded += len(work.probe.steps)
    return arrives


@inner
def _turn_at_extra(graph: Hindered, work: GraphWorkspace, index: int, extra: int) -> None:
    """Go on from a way to an extra: to the goal, or else to the corners of the mesh."""
    view, goal, place = work.from_extra, work.from_goal.roots[0], graph.places[extra]
    is_open = not blocks(graph.obstacles, place.x, place.y, goal.x, goal.y)
    if is_open and _sees(graph, work, goal.x, goal.y, ~goal.site, place):
        arrive(graph, work, index)
        return
    open_view(graph.mesh, view, place, place, False)
    done = 0
    while done < len(view.cones):  # only where a taut way can go on
        cone = view.cones[done]
        right = sector_of(graph.obstacles, extra, cone.right_x, cone.right_y)
        if right == 0 or right != sector_of(graph.obstacles, extra, cone.left_x, cone.left_y):
            cross_polygon(graph.mesh, view, done)
        done += 1
    work.expanded += done
    view.roots[0].cost, view.roots[0].parent = work.frontier.ways[index].cost, index
    reach_seen(graph, work, view, 0)


@inline
def _origin_of(graph: Hindered, work: GraphWorkspace, way: Any) -> tuple[float, float, int]:
    """Where a way's last leg starts, and a polygon there."""
    if way.parent < 0:
        start = work.from_start.roots[0]
        return start.x, start.y, ~start.site
    before = work.frontier.ways[way.parent]
    corner, extra = corner_of(graph, before), (before.to >> 2) - len(graph.mesh.corners)
    polygon = graph.places[extra].polygon if extra >= 0 else graph.mesh.edges[corner.edge].polygon
    return corner.x, corner.y, polygon


@inner
def _take(graph: Hindered, work: GraphWorkspace, index: int) -> bool:
    """Do what the obstacles add to taking a way, and say whether it goes on by the mesh's arcs."""
    way = work.frontier.ways[index]
    corner, state, cost = corner_of(graph, way), work.states[way.to >> 2], way.cost
    if state.stamp != work.stamp:
        set_unreached(work, way.to >> 2, 0)
    x, y, polygon = _origin_of(graph, work, way)
    if cost > state.cost * (1 + TIE) or blocks(graph.obstacles, x, y, corner.x, corner.y):
        return False
    is_better, extra = cost < state.cost * (1 - TIE), (way.to >> 2) - len(graph.mesh.corners)
    if extra >= 0:
        if not (is_better and _sees(graph, work, x, y, polygon, graph.places[extra])):
            return False
        state.cost = cost
        _turn_at_extra(graph, work, index, extra)
    elif state.marks & SEES_GOAL:
        if not blocks(graph.obstacles, corner.x, corner.y, work.goal_x, work.goal_y):
            return True
        state.marks = 0
    if is_better:
        _reach_extras(graph, work, corner.x, corner.y, cost, index)
    return extra < 0


@method(Hindered, "sift")
@inner
def _sift(graph: Hindered, work: GraphWorkspace) -> None:
    taken, count = work.frontier.taken, 0
    for i in range(len(taken) if work.expanded < work.patience else 0):
        if work.frontier.ways[taken[i]].key < work.least and _take(graph, work, taken[i]):
            taken[count], count = taken[i], count + 1
    taken.resize(count)


@method(Hindered, "solve")
@inner
def _solve(graph: Hindered, work: GraphWorkspace, start: Any, goal: Any) -> float:
    obstacles = graph.obstacles
    is_covered = is_near(obstacles, start.x, start.y) or is_near(obstacles, goal.x, goal.y)
    if not (is_covered or graph.has_failed):
        is_open = not blocks(obstacles, start.x, start.y, goal.x, goal.y)
        if is_open and is_in_sight(graph.mesh, work, start, goal):
            return distance(start.x, start.y, goal.x, goal.y)
        if by_corners(graph, work, start, goal) < math.inf and work.expanded < work.patience:
            return work.least
    graph.has_failed = 1
    return math.inf
