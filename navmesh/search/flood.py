"""Exact distances from some starts to many targets at once: Dijkstra's search over corners."""

import math

import numpy as np

from ..core.batch import ANSWER, FOUND, SLICE_WORK
from ..core.geometry import distance
from ..core.heap import heap_pop, heap_push
from ..jit.decorators import inline, inner, kernel
from ..jit.structs import Array, List, Struct, array, growing, record
from ..mesh.mesh import Mesh
from ..mesh.query.places import Places
from ..mesh.query.probe import fresh_stamp
from .cones import ConeWorkspace, sides_of
from .query import finish_line, note_heights
from .roots import add_root, clear_roots, is_outdone, line_back, turn_at
from .sweep import sweep

# The best way to a target so far: the root that sees it, and which of its places.
_TARGET = record(cost=np.float64, root=np.int32, place=np.int32)


class FloodWorkspace(ConeWorkspace):
    targets: List = growing(_TARGET)
    settled: int  # how many of the targets' places the flood is done with
    price: float  # of a unit of the current root's cost
    lowered: List = growing(np.int32)  # the places that the last root gave a better way


class Targets(Struct):
    """Located points, with their places listed by polygon."""

    located: Places
    owners: Array = array(np.int64)
    first: Array = array(np.int32)  # each polygon's first place, or -1
    following: Array = array(np.int32)


def make_targets(mesh: Mesh, located: Places) -> Targets:
    """List located points by polygon."""
    order = np.argsort(located.places["polygon"], kind="stable")
    polygons = located.places["polygon"][order]
    first, following = np.full(len(mesh.polygons), -1, np.int32), np.full(len(order), -1, np.int32)
    first[polygons[::-1]] = order[::-1]
    following[order[:-1]] = np.where(polygons[1:] == polygons[:-1], order[1:], -1)
    return Targets(located=located, owners=located.owners, first=first, following=following)


@inner
def flood_step(mesh: Mesh, work: FloodWorkspace) -> int:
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
def _offer(work: FloodWorkspace, targets: Targets, place: int, root: int) -> None:
    here, origin = targets.located.places[place], work.roots[root]
    # The sum is negative behind a beam's seed.
    cost = work.price * abs(origin.cost + distance(origin.x, origin.y, here.x, here.y))
    target = work.targets[targets.owners[place]]
    if cost < target.cost:
        target.cost, target.root, target.place = cost, root, place
        work.lowered.append(place)


@inner
def reach_targets(mesh: Mesh, work: FloodWorkspace, targets: Targets, root: int) -> None:
    """After a sweep, lower `work.targets` for those that the root sees."""
    work.lowered.resize(0)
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


@inline
def clear_targets(work: FloodWorkspace, count: int) -> None:
    """Make room for some targets, with no way to any."""
    work.targets.resize(count)
    for i in range(count):
        work.targets[i].cost, work.targets[i].root = math.inf, -1


@inner
def start_flood(
    mesh: Mesh, work: FloodWorkspace, sources: Places, first: int, end: int, count: int
) -> None:
    """Queue sources `first` to `end` as the first roots, for `count` targets."""
    clear_roots(mesh, work)
    stamp = fresh_stamp(mesh, work.probe)
    for i in range(sources.offsets[first], sources.offsets[end]):
        place = sources.places[i]
        heap_push(work.heap, 0.0, add_root(work, place.x, place.y, 0.0, -1, ~place.polygon, 0))
        work.probe.seen[mesh.polygons[place.polygon].component] = stamp
    work.settled, work.price = 0, 1.0
    clear_targets(work, count)


@kernel
def _flood(
    mesh: Mesh,
    work: FloodWorkspace,
    sources: Places,
    first: int,
    end: int,
    targets: Targets,
    begun: bool,
) -> bool:
    """Flood for a while, and say whether every target that can be reached is settled."""
    located, work.expanded = targets.located, 0
    if not begun:
        start_flood(mesh, work, sources, first, end, len(located.offsets) - 1)
    while len(work.heap) and work.settled < len(located.places):
        component = mesh.polygons[located.places[work.settled].polygon].component
        cost = work.targets[targets.owners[work.settled]].cost
        if work.probe.seen[component] != work.probe.stamp or cost <= work.heap[0].key:
            work.settled += 1
        elif work.expanded >= SLICE_WORK:
            return False
        else:
            root = flood_step(mesh, work)
            if root >= 0:
                reach_targets(mesh, work, targets, root)
    return True


def run_flood(
    mesh: Mesh, work: FloodWorkspace, sources: Places, rows: range, targets: Targets
) -> None:
    """Fill `work.targets` with the ways from the nearest of some sources."""
    begun = False
    while not _flood(mesh, work, sources, rows.start, rows.stop, targets, begun):
        begun = True


class FloodAnswers(Struct):
    goals: Places
    goal_owners: Array = array(np.int64)
    starts: Places
    answers: Array = array(ANSWER)  # one for each start
    needs_lines: int


@kernel
def flood_paths(mesh: Mesh, work: FloodWorkspace, job: FloodAnswers) -> None:
    """After a flood from the goals, answer with the way from each start, in `work.out`."""
    work.out.resize(0)
    for row in range(len(job.answers)):
        root, answer, before = work.targets[row].root, job.answers[row], len(work.out)
        if root < 0:
            continue
        start = job.starts.places[work.targets[row].place]
        line_back(work, start.x, start.y, root)
        while work.roots[root].parent >= 0:
            root = work.roots[root].parent
        goal = job.goals.places[root]  # the first roots are the goals' places
        length = finish_line(mesh, work, start.given_x, start.given_y, goal.given_x, goal.given_y)
        note_heights(work, before, start.z, goal.z)
        answer.length = answer.cost = length
        answer.goal, answer.status = job.goal_owners[root], FOUND
        if job.needs_lines:
            answer.count = len(work.out) - before
        else:
            work.out.resize(0)
