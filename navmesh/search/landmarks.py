"""Lower bounds on distances, from the true distances of all corners to a few landmarks.

By the triangle inequality, two points are at least as far apart as their distances to a landmark
differ. More obstacles only lengthen paths, so the bounds hold after any edit.
"""

import math
from typing import Any

import numpy as np

from ..core.geometry import distance
from ..jit.decorators import inline, inner
from ..jit.intrinsics import narrow_eight, outside_eight
from ..jit.spans import part_of
from ..jit.structs import Array, List, Struct, array
from ..mesh.mesh import Mesh
from .arcs import Arcs
from .workspace import Workspace, open_gates_to

LANDMARKS = 8


class Landmarks(Struct):
    # LANDMARKS for each point of the layout. The first is negative where a point has none.
    distances: Array = array(np.float32)
    slack: float  # covers the rounding to 32 bits
    arcs: Arcs  # of the landmarks' own mesh, if the survey found them all; else with no room

    def __init__(self, **values: Any) -> None:
        super().__init__(**{"arcs": Arcs()} | values)


@inner
def aim(mesh: Mesh, landmarks: Landmarks, work: Workspace, goal: Any) -> None:
    """Make a place the goal, and bracket its distance to each landmark."""
    marks = work.goal_marks
    work.goal_x, work.goal_y, work.goal_polygon = goal.x, goal.y, goal.polygon
    open_gates_to(mesh, work, goal.polygon)
    marks.resize(2 * LANDMARKS)
    for k in range(LANDMARKS):
        marks[k], marks[LANDMARKS + k] = -math.inf, math.inf
    for i in range(mesh.polygons[goal.polygon].first, mesh.polygons[goal.polygon].end):
        _bracket(mesh, landmarks, work, mesh.edges[i].corner)


@inner
def _bracket(mesh: Mesh, landmarks: Landmarks, work: Workspace, corner: int) -> None:
    """Narrow the goal's distances to the landmarks by those of a corner that it sees."""
    row = _row_of(mesh, landmarks, corner)
    if row >= 0:
        seen = mesh.corners[corner]
        gap = distance(seen.x, seen.y, work.goal_x, work.goal_y) + landmarks.slack
        narrow_eight(part_of(work.goal_marks, 0, 2 * LANDMARKS), landmarks.distances, row, gap)


@inner
def aim_by_sight(mesh: Mesh, landmarks: Landmarks, work: Workspace, seen: List) -> None:
    """After `aim`, narrow the bracket by some corners that the goal sees."""
    for i in range(len(seen)):
        _bracket(mesh, landmarks, work, seen[i])


@inner
def _corner_row(mesh: Mesh, landmarks: Landmarks, place: Any) -> tuple[int, float]:
    """The row of the nearest corner of a place's polygon, or -1, and how far away that is."""
    best, least = -1, math.inf
    for i in range(mesh.polygons[place.polygon].first, mesh.polygons[place.polygon].end):
        vertex = mesh.edges[i]
        row, gap = (
            _row_of(mesh, landmarks, vertex.corner),
            distance(vertex.x, vertex.y, place.x, place.y),
        )
        if row >= 0 and gap < least:
            best, least = row, gap
    return best, least


@inner
def rough_bounds(mesh: Mesh, landmarks: Landmarks, start: Any, goal: Any) -> tuple[float, float]:
    """Lower bounds on a distance, by the landmarks beyond the goal and those behind the start."""
    one, one_gap = _corner_row(mesh, landmarks, start)
    other, other_gap = _corner_row(mesh, landmarks, goal)
    beyond, behind = 0.0, 0.0
    for k in range(LANDMARKS if min(one, other) >= 0 else 0):
        lead = landmarks.distances[one + k] - landmarks.distances[other + k]
        beyond, behind = max(beyond, lead), max(behind, -lead)
    return beyond - one_gap - other_gap, behind - one_gap - other_gap


@inline
def _has_row(table: Array, point: int) -> bool:
    return LANDMARKS * point < len(table) and table[LANDMARKS * point] >= 0


@inline
def _row_of(mesh: Mesh, landmarks: Landmarks, corner: int) -> int:
    is_known = corner >= 0 and _has_row(landmarks.distances, mesh.corners[corner].point)
    return LANDMARKS * mesh.corners[corner].point if is_known else -1


@inline
def point_bound(table: Array, marks: Array, point: int) -> float:
    """A lower bound on the distance from a point of the layout to the goal, given its marks."""
    return outside_eight(marks, table, LANDMARKS * point) if _has_row(table, point) else 0.0


@inline
def landmark_bound(mesh: Mesh, landmarks: Landmarks, work: Workspace, corner: int) -> float:
    """As `point_bound`, from a corner, and never negative; 0 for corner -1."""
    if corner < 0:
        return 0.0
    marks = part_of(work.goal_marks, 0, 2 * LANDMARKS)
    return max(0.0, point_bound(landmarks.distances, marks, mesh.corners[corner].point))
