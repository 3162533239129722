"""The true shortest path: A* over cones and corners, after Polyanya (Cui, Harabor, Grastien)."""

import math
from typing import Any

from ..core.geometry import distance, nearest_on_segment, orient
from ..core.heap import heap_pop, heap_push
from ..core.lines import reverse_points
from ..jit.decorators import inline, inner, shared
from ..jit.structs import method
from ..mesh.mesh import Mesh
from .cones import (
    LEFT,
    RIGHT,
    ConeWorkspace,
    cone_bound,
    cross_polygon,
    open_root,
    ray_meets_edge,
    sides_of,
)
from .engine import MeshEngine
from .landmarks import Landmarks, aim, landmark_bound
from .query import is_in_sight
from .roots import add_root, clear_roots, is_outdone, line_back, turn_at
from .workspace import count_visit


class Exact(MeshEngine):
    workspace = ConeWorkspace
    landmarks: Landmarks


@inline
def _queue(work: ConeWorkspace, bound: float, item: int, level: float) -> None:
    """An item that would come first anyway skips the heap."""
    if bound <= level:
        work.stack.append(item)
    else:
        heap_push(work.heap, bound, item)


@inline
def _faces_pocket(mesh: Mesh, work: ConeWorkspace, index: int) -> bool:
    """Whether walls close a root's shadow within one polygon, which is not the goal's."""
    root = work.roots[index]
    corner, origin = mesh.corners[root.site], work.roots[root.parent]
    end = mesh.edges[corner.ahead_end if root.turn == RIGHT else corner.behind_end]
    side = orient(origin.x, origin.y, root.x, root.y, end.x, end.y)
    closed = ((root.turn == RIGHT) & (side > 0)) | ((root.turn == LEFT) & (side < 0))
    return closed & (end.polygon != work.goal_polygon)


@inline
def _queue_corners(engine: Exact, work: ConeWorkspace, parent: int, level: float) -> None:
    mesh = engine.mesh
    for i in range(len(work.met)):
        index = turn_at(mesh, work, parent, work.met[i])
        if index >= 0 and not _faces_pocket(mesh, work, index):
            root = work.roots[index]
            rest = distance(root.x, root.y, work.goal_x, work.goal_y)
            rest = max(rest, landmark_bound(mesh, engine.landmarks, work, root.site))
            root.bound = max(root.cost + rest, work.roots[parent].bound)
            _queue(work, root.bound, ~index, level)


@inline
def _queue_cones(mesh: Mesh, work: ConeWorkspace, first: int, level: float) -> None:
    """Queue the new cones. An only child needs no bound of its own."""
    for index in range(first, len(work.cones)):
        bound = level if len(work.cones) == first + 1 else cone_bound(mesh, work, index)
        _queue(work, bound, index, level)


@inline
def _expand(mesh: Mesh, work: ConeWorkspace, item: int) -> tuple[int, bool]:
    """Expand a cone, or the complement of a root. Returns the root, and if it sees the goal."""
    if item >= 0:
        cone = work.cones[item]
        root, polygon = cone.root, mesh.edges[cone.edge].polygon
        sees = polygon == work.goal_polygon and (
            min(sides_of(cone, work.roots[root], work.goal_x, work.goal_y)) >= 0
        )
        cross_polygon(mesh, work, item)
    else:
        root, sees = ~item, False
        open_root(mesh, work, root)
        for i in range(len(work.fan)):
            polygon = work.fan[i]
            sees |= polygon == work.goal_polygon
    count_visit(work, polygon)
    return root, sees


@inner
def _stop_part_way(mesh: Mesh, work: ConeWorkspace) -> float:
    """Make the line end at the point reached that is nearest the goal, and return its cost."""
    best, end_x, end_y = 0, work.roots[0].x, work.roots[0].y
    least = distance(end_x, end_y, work.goal_x, work.goal_y)
    for i in range(-len(work.roots), len(work.cones)):
        index = ~i if i < 0 else work.cones[i].root
        root = work.roots[index]
        x, y = root.x, root.y
        if i >= 0:
            cone = work.cones[i]
            a, b = mesh.edges[cone.edge], mesh.edges[mesh.edges[cone.edge].next]
            x0, y0 = ray_meets_edge(root, cone.right_x, cone.right_y, a, b)
            x1, y1 = ray_meets_edge(root, cone.left_x, cone.left_y, a, b)
            # Stay clear of the cone's rays, which may run along a thin wall.
            dx, dy = 0.01 * (x1 - x0), 0.01 * (y1 - y0)
            x, y = nearest_on_segment(work.goal_x, work.goal_y, x0 + dx, y0 + dy, x1 - dx, y1 - dy)
        if distance(x, y, work.goal_x, work.goal_y) < least:
            best, end_x, end_y, least = index, x, y, distance(x, y, work.goal_x, work.goal_y)
    work.complete = 0
    return _end_line(work, best, end_x, end_y)


@inner
def _end_line(work: ConeWorkspace, root: int, x: float, y: float) -> float:
    line_back(work, x, y, root)
    reverse_points(work.line, 0)
    return work.roots[root].cost + distance(work.roots[root].x, work.roots[root].y, x, y)


@method(Exact, "solve")
@shared
def shortest(engine: Exact, work: ConeWorkspace, start: Any, goal: Any) -> float:
    """Search between two places."""
    mesh = engine.mesh
    if is_in_sight(mesh, work, start, goal):
        return distance(start.x, start.y, goal.x, goal.y)
    clear_roots(mesh, work)
    aim(mesh, engine.landmarks, work, goal)
    work.cones.resize(0)
    work.stack.resize(0)
    work.stack.append(~add_root(work, start.x, start.y, 0.0, -1, ~start.polygon, 0))
    best, least, level = -1, math.inf, 0.0
    while least > level:
        if len(work.stack):
            item = work.stack.pop()
        elif len(work.heap) and work.heap[0].key < least:
            level = work.heap[0].key * (1 + 1e-14)
            item = heap_pop(work.heap)
            if is_outdone(work, ~item if item < 0 else work.cones[item].root):
                continue
        else:
            break
        if work.expanded >= work.budget:
            if best < 0:
                return _stop_part_way(mesh, work)
            break
        first = len(work.cones)
        work.met.resize(0)
        index, sees = _expand(mesh, work, item)
        if sees:
            root = work.roots[index]
            cost = root.cost + distance(root.x, root.y, goal.x, goal.y)
            if cost < least:
                best, least = index, cost
        _queue_corners(engine, work, index, level)
        _queue_cones(mesh, work, first, level)
    if best < 0:
        raise AssertionError("the search missed a goal in its own component")
    return _end_line(work, best, goal.x, goal.y)
