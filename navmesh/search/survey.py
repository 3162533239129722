"""Choosing landmarks, and measuring from them to every corner.

Each flood sweeps the same views again. On some maps it is as quick to find all the arcs once and
search over those, and the queries then have them too.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from ..core.geometry import distance
from ..core.heap import heap_push
from ..jit.decorators import inner, kernel
from ..jit.structs import Array, List, Struct, array, growing, record
from ..mesh.mesh import Mesh
from .arc_search import GraphWorkspace, begin_everywhere, reach_freely, search_everywhere
from .arcs import ArcWorkspace, corner_after, find_arcs, has_arcs, make_arcs, turn_seen_from
from .cones import LEFT, RIGHT
from .corner_graph import CornerGraph
from .flood import FloodWorkspace, flood_step
from .landmarks import LANDMARKS, Landmarks
from .roots import add_root, clear_roots

_LEAST_CORNERS = 200  # a component with fewer is searched quickly anyway
_LEAST_ON_FLOORS = 20  # where the straight line says little
_BUDGET = 12_000_000  # expansions that a build may spend
_ARCS_WORTH = 7  # floods, by their expansions: the seven that remain, so that a build is no slower
_SAMPLE_STEP = 61
# A leg to a corner that it cannot turn at. No arc stands for it, but the way there may end so.
_LAST_LEG = record(length=np.float64, origin=np.int32, corner=np.int32)


class _Survey(Struct):
    graph: CornerGraph
    sources: Array = array(np.int64)  # a corner in each component that is surveyed
    distances: Array = array(np.float64)  # of each corner
    last_legs: List = growing(_LAST_LEG)


def make_landmarks(mesh: Mesh) -> Landmarks:
    """Survey each large component from corners that lie far apart on its rim."""
    components = mesh.polygons["component"][mesh.edges["polygon"][mesh.corners["edge"]]]
    least = _LEAST_ON_FLOORS if mesh.layout.stride else _LEAST_CORNERS
    corners = np.flatnonzero(np.bincount(components)[components] >= least)
    # A flood takes some ten expansions a corner, or more.
    if not len(corners) or 20 * len(components) > _BUDGET:
        return Landmarks()
    if np.bincount(mesh.corners["point"]).max() > 1:  # two floors that only touch share a point
        return Landmarks()
    corners = corners[np.argsort(components[corners], kind="stable")]
    graph = CornerGraph(mesh=mesh, landmarks=Landmarks(), arcs=make_arcs(mesh))
    job = _Survey(graph=graph, distances=np.empty(len(components)))
    found = _survey(job, corners, np.flatnonzero(np.diff(components[corners], prepend=-1)))
    table = np.full((len(mesh.layout.points), LANDMARKS), -1, np.float32)
    table[mesh.corners["point"][corners]] = found.T
    landmarks = Landmarks(distances=table, slack=4e-7 * float(found.max()))
    if graph.arcs.runs.all():
        landmarks.arcs = graph.arcs
    return landmarks


def _survey(job: _Survey, corners: Array, firsts: Array) -> Array:
    """A row of distances for each landmark. The corners of each component begin at `firsts`."""
    mesh, work = job.graph.mesh, FloodWorkspace.of_thread()
    sizes, work.expanded = np.diff(firsts, append=len(corners)), 0
    points = mesh.corners["x"][corners] + 1j * mesh.corners["y"][corners]
    remoteness = np.abs(points - np.repeat(np.add.reduceat(points, firsts) / sizes, sizes))
    found = np.zeros((LANDMARKS, len(corners)), np.float32)
    nearest, total = np.full(len(corners), np.inf), np.zeros(len(corners))
    measure: Callable[[], bool] = partial(_flood, job, work, math.inf)
    for k in range(LANDMARKS):
        farthest = np.repeat(np.maximum.reduceat(remoteness, firsts), sizes)
        best = np.flatnonzero(remoteness == farthest)
        job.sources = corners[best[best.searchsorted(firsts)]]
        if not (measure() and np.isfinite(job.distances[corners]).all()):
            break
        found[k] = job.distances[corners]
        # The middle of a map is far from those at its rim, but shows the way to little.
        nearest, total = np.minimum(nearest, found[k]), total + found[k]
        remoteness = nearest * total**2
        allowance = min(_ARCS_WORTH * work.expanded, _BUDGET)
        if k == 0 and _find_all_arcs(job, GraphWorkspace.of_thread().arcs, allowance):
            measure = partial(_search_arcs, job, work)
    return found


def _search_arcs(job: _Survey, work: FloodWorkspace) -> bool:
    return _flood(job, work, 0.0) and _go_on_by_arcs(job, GraphWorkspace.of_thread())


@kernel
def _flood(job: _Survey, work: FloodWorkspace, reach: float) -> bool:
    """Measure the ways that turn only within `reach` of the sources, if the budget lasts."""
    mesh, distances = job.graph.mesh, job.distances
    clear_roots(mesh, work)
    for corner in range(len(distances)):
        distances[corner] = math.inf
    for i in range(len(job.sources)):
        source = mesh.corners[job.sources[i]]
        polygon, distances[job.sources[i]] = mesh.edges[source.edge].polygon, 0.0
        heap_push(work.heap, 0.0, add_root(work, source.x, source.y, 0.0, -1, ~polygon, 0))
    while len(work.heap) and work.heap[0].key <= reach:
        if work.expanded > _BUDGET:
            return False
        root = flood_step(mesh, work)
        for i in range(len(work.met) if root >= 0 else 0):
            origin, seen = work.roots[root], mesh.corners[work.met[i]]
            cost = origin.cost + distance(origin.x, origin.y, seen.x, seen.y)
            distances[work.met[i]] = min(distances[work.met[i]], cost)
    return True


@inner
def _keep_last_legs(job: _Survey, work: ArcWorkspace) -> None:
    for i in range(len(work.shadows.seen)):
        seen = work.shadows.seen[i]
        origin, corner = work.shadows.chain[seen.link], job.graph.mesh.corners[seen.corner]
        if not turn_seen_from(corner, origin.x, origin.y):
            leg = job.last_legs.push()
            leg.length = distance(origin.x, origin.y, corner.x, corner.y)
            leg.origin, leg.corner = origin.corner, seen.corner


@kernel
def _find_all_arcs(job: _Survey, work: ArcWorkspace, allowance: float) -> bool:
    """Give up, mostly within a first sample, if that takes more expansions than are allowed."""
    mesh, arcs, shadows = job.graph.mesh, job.graph.arcs, work.shadows
    spent, done = 0, 0
    for step, leeway in ((_SAMPLE_STEP, 1), (1, 2)):
        for run in range(0, 2 * len(mesh.corners), step):
            corner, turn = run >> 1, LEFT if run & 1 else RIGHT
            while corner >= 0 and not has_arcs(
                arcs, corner, turn
            ):  # along the wall, chain by chain
                spent -= shadows.crossed
                find_arcs(mesh, arcs, work, corner, turn)
                _keep_last_legs(job, work)
                spent += shadows.crossed + len(shadows.seen)
                done += len(shadows.chain) - 1
                share = done / (2 * len(mesh.corners)) + 0.02
                if spent > leeway * share * allowance or arcs.used[0] > len(arcs.arcs):
                    return False
                corner = corner_after(mesh, shadows.chain[len(shadows.chain) - 1].corner, turn)
    return True


@kernel
def _go_on_by_arcs(job: _Survey, work: GraphWorkspace) -> bool:
    """From the corners that the sources see, measure to all the others."""
    distances = job.distances
    begin_everywhere(job.graph, work)
    for corner in range(len(distances)):
        if distances[corner] < math.inf:
            reach_freely(work, corner, distances[corner])
    search_everywhere(job.graph, work)
    for corner in range(len(distances)):
        distances[corner] = work.states[corner].cost
    for i in range(len(job.last_legs)):
        leg = job.last_legs[i]
        distances[leg.corner] = min(distances[leg.corner], distances[leg.origin] + leg.length)
    return True
