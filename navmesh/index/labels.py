"""Hub labels of the corners, by pruned searches from each hub in turn."""

import math
from typing import Any

import numpy as np

from ..core.batch import SLICE_WORK
from ..jit.decorators import inline, inner, kernel
from ..jit.structs import Array, List, Struct, array, growing, record
from ..mesh.mesh import Mesh
from .graph import Graph, grow_tree, next_in_tree, start_tree

# A corner's way to one hub: its length, and the label of the next turn on it (-1 at the hub).
LABEL = record(cost=np.float64, point=np.int32, next=np.int32)
_HELD = record(cost=np.float64, hub=np.int32, label=np.int32)
_RUN = record(first=np.int64, size=np.int32, room=np.int32)


class Labelling(Struct):
    order: Array = array(np.int32)  # hub h is corner `order[h]`
    runs: Array = array(_RUN)  # where in `held` each corner's labels are
    from_hub: Array = array(np.float64)  # the current hub's own labels, spread out
    labels: List = growing(LABEL)
    arcs: List = growing(np.int32)  # the arc by which each label's corner was reached, or -1
    held: List = growing(_HELD)
    done: int  # hubs; the order of the rest may still change
    steps: int


def make_labelling(count: int) -> Labelling:
    """Labels with no hub done yet."""
    order, runs = np.arange(count), np.zeros(count, _RUN)
    return Labelling(order=order, runs=runs, from_hub=np.full(count, np.inf))


@inline
def spread(job: Labelling, costs: Array, corner: int) -> None:
    """Put a corner's labels in an array of infinities, by hub."""
    run = job.runs[corner]
    for i in range(run.first, run.first + run.size):
        costs[job.held[i].hub] = job.held[i].cost


@inline
def unspread(job: Labelling, costs: Array, corner: int) -> None:
    """Undo `spread`."""
    run = job.runs[corner]
    for i in range(run.first, run.first + run.size):
        costs[job.held[i].hub] = math.inf


@inline
def _by_hub(job: Labelling, costs: Array, held: int) -> float:
    return job.held[held].cost + costs[job.held[held].hub]


@inline
def _lesser(a: float, b: float) -> float:
    return a if a < b else b


@inline
def from_spread(job: Labelling, costs: Array, corner: int, enough: float) -> float:
    """The distance from the spread corner to another, or the first found that is `enough`."""
    first, least = job.runs[corner].first, math.inf
    i = first + job.runs[corner].size
    while i >= first + 4 and least > enough:  # four at a time, so that none waits for the last
        i -= 4
        one = _lesser(_by_hub(job, costs, i), _by_hub(job, costs, i + 1))
        other = _lesser(_by_hub(job, costs, i + 2), _by_hub(job, costs, i + 3))
        least = _lesser(least, _lesser(one, other))
    while i > first and least > enough:
        i -= 1
        least = _lesser(least, _by_hub(job, costs, i))
    return least


@inline
def _hold(job: Labelling, corner: int, hub: int, cost: float) -> None:
    run = job.runs[corner]
    if run.size == run.room:
        first, run.room = len(job.held), 2 * run.room + 8
        job.held.resize(first + run.room)
        for i in range(run.size):
            job.held[first + i] = job.held[run.first + i]
        run.first = first
    held = job.held[run.first + run.size]
    held.cost, held.hub, held.label = cost, hub, len(job.labels)
    run.size += 1


@inner
def next_uncovered(graph: Graph, job: Labelling) -> int:
    """The next corner of a tree that no hub so far joins to its spread root as well, or -1."""
    while True:
        corner = next_in_tree(graph)
        if corner < 0:
            return -1
        job.steps += 1
        tie = graph.states[corner].cost * (1 + 1e-12)
        if from_spread(job, job.from_hub, corner, tie) > tie:
            return corner


@inline
def _next_turn(graph: Graph, job: Labelling, state: Any) -> int:
    """The label at which a corner's way first turns or ends, so that paths skip along a row."""
    if state.parent >= 0 and job.arcs[state.parent] >= 0:
        own, further = graph.arcs[state.arc], graph.arcs[job.arcs[state.parent]]
        if own.x == further.x and own.y == further.y:
            return job.labels[state.parent].next
    return state.parent


@kernel
def label_hubs(mesh: Mesh, graph: Graph, job: Labelling, end: int) -> None:
    """Search from the next hubs for a while, but not from `end` on."""
    job.steps = 0
    while job.done < end and 10 * job.steps < SLICE_WORK:
        source = job.order[job.done]
        spread(job, job.from_hub, source)
        start_tree(graph, source)
        while True:
            corner = next_uncovered(graph, job)
            if corner < 0:
                break
            state = graph.states[corner]
            _hold(job, corner, job.done, state.cost)
            grow_tree(graph, corner, len(job.labels))
            job.arcs.append(state.arc)
            label = job.labels.push()
            label.cost, label.point = state.cost, mesh.corners[corner].point
            label.next = _next_turn(graph, job, state)
        unspread(job, job.from_hub, source)
        job.done += 1
