"""Exact distances from some starts to many targets at once: Dijkstra's search over corners."""

import math

import numpy as np

from ..core.batch import SLICE_WORK
from ..core.geometry import distance
from ..core.heap import heap_pop, heap_push
from ..jit.decorators import inline, inner, kernel
from ..jit.structs import Array, Struct, array
from ..mesh.mesh import Mesh
from ..mesh.query.places import Places
from ..mesh.query.probe import fresh_stamp
from .cones import sides_of
from .query import FOUND, Batch, finish_line
from .roots import add_root, clear_roots, is_outdone, line_back, turn_at
from .sweep import sweep
from .workspace import Workspace


class Targets(Struct):
    """Located points, with their spots listed by polygon."""

    located: Places
    first: Array = array(np.int32)  # each polygon's first spot, or -1
    following: Array = array(np.int32)


def make_targets(mesh: Mesh, located: Places) -> Targets:
    """List located points by polygon."""
    order = np.argsort(located.places["polygon"], kind="stable")
    polygons = located.places["polygon"][order]
    first, following = np.full(len(mesh.polygons), -1, np.int32), np.full(len(order), -1, np.int32)
    first[polygons[::-1]] = order[::-1]
    following[order[:-1]] = np.where(polygons[1:] == polygons[:-1], order[1:], -1)
    return Targets(located=located, first=first, following=following)


@inner
def flood_step(mesh: Mesh, work: Workspace) -> int:
    """Sweep from the cheapest waiting root and queue its corners. Returns the root, or -1."""
    root = heap_pop(work.heap)
    if is_outdone(work, root):
        return -1
    sweep(mesh, work, root)
    for i in range(len(work.met)):
        child = turn_at(mesh, work, root, work.met[i])
        if child >= 0:
            heap_push(work.heap, work.roots[child].cost, child)
    return root


@inline
def _offer(work: Workspace, targets: Targets, place: int, root: int) -> None:
    here, origin = targets.located.places[place], work.roots[root]
    cost = origin.cost + distance(origin.x, origin.y, here.x, here.y)
    target = work.targets[targets.located.owners[place]]
    if cost < target.cost:
        target.cost, target.root = cost, root


@inner
def reach_targets(mesh: Mesh, work: Workspace, targets: Targets, root: int) -> None:
    """After a sweep, lower `work.targets` for those that the root sees."""
    for i in range(len(work.fan)):
        place = targets.first[work.fan[i]]
        while place >= 0:
            _offer(work, targets, place, root)
            place = targets.following[place]
    for i in range(len(work.cones)):
        place = targets.first[mesh.edges[work.cones[i].edge].polygon]
        while place >= 0:
            here = targets.located.places[place]
            if min(sides_of(work.cones[i], work.roots[root], here.x, here.y)) >= 0:
                _offer(work, targets, place, root)
            place = targets.following[place]


@inner
def start_flood(
    mesh: Mesh, work: Workspace, sources: Places, first: int, end: int, count: int
) -> None:
    """Queue sources `first` to `end` as the first roots, for `count` targets."""
    clear_roots(mesh, work)
    stamp = fresh_stamp(mesh, work.probe)
    for i in range(sources.offsets[first], sources.offsets[end]):
        place = sources.places[i]
        heap_push(work.heap, 0.0, add_root(work, place.x, place.y, 0.0, -1, ~place.polygon, 0))
        work.probe.seen[mesh.polygons[place.polygon].component] = stamp
    work.settled = 0
    work.targets.resize(count)
    for i in range(count):
        work.targets[i].cost, work.targets[i].root = math.inf, -1


@kernel
def _flood(
    mesh: Mesh,
    work: Workspace,
    sources: Places,
    first: int,
    end: int,
    targets: Targets,
    begun: bool,
) -> bool:
    """Flood for a while, and say whether every target that can be reached is settled."""
    located, work.expanded = targets.located, 0
    if not begun:
        start_flood(mesh, work, sources, first, end, len(located.points))
    while len(work.heap) and work.settled < len(located.places):
        component = mesh.polygons[located.places[work.settled].polygon].component
        cost = work.targets[located.owners[work.settled]].cost
        if work.probe.seen[component] != work.probe.stamp or cost <= work.heap[0].key:
            work.settled += 1
        elif work.expanded >= SLICE_WORK:
            return False
        else:
            root = flood_step(mesh, work)
            if root >= 0:
                reach_targets(mesh, work, targets, root)
    return True


def run_flood(mesh: Mesh, work: Workspace, sources: Places, rows: range, targets: Targets) -> None:
    """Fill `work.targets` with the ways from the nearest of some sources."""
    begun = False
    while not _flood(mesh, work, sources, rows.start, rows.stop, targets, begun):
        begun = True


@kernel
def flood_paths(mesh: Mesh, work: Workspace, goals: Places, starts: Targets, batch: Batch) -> None:
    """After a flood from the goals, answer each row of a batch with the way from its start."""
    work.out.resize(0)
    for row in range(len(batch.answers)):
        root, start, answer = work.targets[row].root, starts.located.points[row], batch.answers[row]
        if root < 0:
            continue
        line_back(work, start.x, start.y, root)
        while work.roots[root].parent >= 0:
            root = work.roots[root].parent
        answer.goal = goals.owners[root]  # the first roots are the goals' spots
        goal, before = goals.points[answer.goal], len(work.out)
        answer.length = answer.cost = finish_line(mesh, work, start.x, start.y, goal.x, goal.y)
        answer.status = FOUND
        if batch.needs_lines:
            answer.count = len(work.out) - before
        else:
            work.out.resize(0)
