"""Hub labels of the corners, by pruned searches from each hub in turn."""

import math

import numpy as np

from ..core.batch import SLICE_WORK
from ..jit.decorators import inline, kernel
from ..jit.structs import Array, List, Struct, array, growing, record
from ..mesh.mesh import Mesh
from .graph import Graph, grow_tree, next_in_tree, start_tree

# A corner's way to one hub: its length, and the label of the next corner on it (-1 at the hub).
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


def make_labelling(order: Array) -> Labelling:
    """Labels with no hub done yet."""
    return Labelling(
        order=order, runs=np.zeros(len(order), _RUN), from_hub=np.full(len(order), np.inf)
    )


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
def from_spread(job: Labelling, costs: Array, corner: int, enough: float) -> float:
    """The distance from the spread corner to another, or the first found that is `enough`."""
    run, least = job.runs[corner], math.inf
    for i in range(run.first + run.size - 1, run.first - 1, -1):
        cost = job.held[i].cost + costs[job.held[i].hub]
        if cost <= enough:
            return cost
        least = cost if cost < least else least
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


@kernel
def label_hubs(mesh: Mesh, graph: Graph, job: Labelling, hub: int) -> int:
    """Search from hubs for a while, and return the first one left."""
    steps = 0
    while hub < len(job.order) and 10 * steps < SLICE_WORK:
        spread(job, job.from_hub, job.order[hub])
        start_tree(graph, job.order[hub])
        while True:
            corner = next_in_tree(graph)
            if corner < 0:
                break
            state, steps = graph.states[corner], steps + 1
            tie = state.cost * (1 + 1e-12)
            if from_spread(job, job.from_hub, corner, tie) > tie:  # no better hub does as well
                _hold(job, corner, hub, state.cost)
                grow_tree(graph, corner, len(job.labels))
                job.arcs.append(state.arc)
                label = job.labels.push()
                label.cost, label.point, label.next = (
                    state.cost,
                    mesh.corners[corner].point,
                    state.parent,
                )
        unspread(job, job.from_hub, job.order[hub])
        hub += 1
    return hub
