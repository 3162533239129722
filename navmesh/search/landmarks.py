"""Lower bounds on distances, from the true distances of all corners to a few landmarks.

By the triangle inequality, two points are at least as far apart as their distances to a landmark
differ. More obstacles only lengthen paths, so the bounds hold after any edit.
"""

import math
from typing import Any

import numpy as np

from ..core.geometry import distance
from ..core.heap import heap_push
from ..jit.decorators import inline, inner, kernel
from ..jit.structs import Array, Struct, array
from ..mesh.mesh import Mesh
from .flood import FloodWorkspace, flood_step
from .roots import add_root, clear_roots
from .workspace import Workspace

LANDMARKS = 8
_LEAST_CORNERS = 200  # a component with fewer is searched quickly anyway
_BUDGET = 12_000_000  # expansions that a build may spend


class Landmarks(Struct):
    # LANDMARKS for each point of the layout. The first is negative where a point has none.
    distances: Array = array(np.float32)
    slack: float  # covers the rounding to 32 bits


class _Survey(Struct):
    corners: Array = array(np.int64)
    distances: Array = array(np.float64)


def make_landmarks(mesh: Mesh) -> Landmarks:
    """Survey each large component from corners that are as far apart as can be."""
    components = mesh.polygons["component"][mesh.edges["polygon"][mesh.corners["edge"]]]
    sizes = np.bincount(components)
    # A survey takes some ten expansions a corner, or more.
    if sizes.max(initial=0) < _LEAST_CORNERS or 20 * len(components) > _BUDGET:
        return Landmarks()
    table = np.full((len(mesh.layout.points), LANDMARKS), -1, np.float32)
    by_component = np.split(np.argsort(components, kind="stable"), np.cumsum(sizes)[:-1])
    work = FloodWorkspace.of_thread()
    work.expanded = 0
    for corners in sorted(by_component, key=len, reverse=True):
        if len(corners) < _LEAST_CORNERS:
            break
        table[mesh.corners["point"][corners]] = _survey_component(mesh, work, corners)
    return Landmarks(distances=table, slack=4e-7 * float(table.max()))


def _survey_component(mesh: Mesh, work: FloodWorkspace, corners: Array) -> Array:
    found = np.zeros((len(corners), LANDMARKS))
    x, y = mesh.corners["x"][corners], mesh.corners["y"][corners]
    remoteness = np.hypot(x - x.mean(), y - y.mean())
    for k in range(LANDMARKS):
        job = _Survey(corners=corners, distances=np.empty(len(corners)))
        if not _survey(mesh, work, job, int(corners[np.argmax(remoteness)])):
            break
        found[:, k] = job.distances
        remoteness = found[:, : k + 1].min(axis=1)
    return found


@kernel
def _survey(mesh: Mesh, work: FloodWorkspace, job: _Survey, landmark: int) -> bool:
    """Measure from one corner to the others, unless the budget runs out."""
    clear_roots(mesh, work)
    source = mesh.corners[landmark]
    polygon = mesh.edges[source.edge].polygon
    heap_push(work.heap, 0.0, add_root(work, source.x, source.y, 0.0, -1, ~polygon, 0))
    work.targets.resize(len(mesh.corners))
    for i in range(len(job.corners)):
        work.targets[job.corners[i]].cost = 0.0 if job.corners[i] == landmark else math.inf
    while len(work.heap):
        if work.expanded > _BUDGET:
            return False
        root = flood_step(mesh, work)
        for i in range(len(work.met) if root >= 0 else 0):
            origin, corner, target = (
                work.roots[root],
                mesh.corners[work.met[i]],
                work.targets[work.met[i]],
            )
            target.cost = min(
                target.cost, origin.cost + distance(origin.x, origin.y, corner.x, corner.y)
            )
    for i in range(len(job.corners)):
        job.distances[i] = work.targets[job.corners[i]].cost
    return True


@inner
def aim(mesh: Mesh, landmarks: Landmarks, work: Workspace, goal: Any) -> None:
    """Make a spot the goal, and bracket its distance to each landmark."""
    polygon, marks = mesh.polygons[goal.polygon], work.goal_marks
    work.goal_x, work.goal_y, work.goal_polygon = goal.x, goal.y, goal.polygon
    work.goal_rank, work.gate_mask = polygon.rank, 0xFFFFFFFF
    marks.resize(2 * LANDMARKS)
    for k in range(LANDMARKS):
        marks[k], marks[LANDMARKS + k] = -math.inf, math.inf
    for i in range(polygon.first, polygon.end):
        vertex = mesh.edges[i]
        row = _row_of(mesh, landmarks, vertex.corner)
        if row >= 0:
            gap = distance(vertex.x, vertex.y, goal.x, goal.y) + landmarks.slack
            for k in range(LANDMARKS):
                marks[k] = max(marks[k], landmarks.distances[row + k] - gap)
                marks[LANDMARKS + k] = min(marks[LANDMARKS + k], landmarks.distances[row + k] + gap)


@inline
def _row_of(mesh: Mesh, landmarks: Landmarks, corner: int) -> int:
    if corner < 0:
        return -1
    row = LANDMARKS * mesh.corners[corner].point
    return row if row < len(landmarks.distances) and landmarks.distances[row] >= 0 else -1


@inline
def landmark_bound(mesh: Mesh, landmarks: Landmarks, work: Workspace, corner: int) -> float:
    """A lower bound on the distance from a corner to the goal; 0 for corner -1."""
    row, bound = _row_of(mesh, landmarks, corner), np.float32(0)
    if row >= 0:
        for k in range(LANDMARKS):
            known = landmarks.distances[row + k]
            nearer, farther = work.goal_marks[k] - known, known - work.goal_marks[LANDMARKS + k]
            gap = nearer if nearer > farther else farther
            bound = gap if gap > bound else bound
    return float(bound)
