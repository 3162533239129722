"""Which corners make the best hubs: greedily, those on the most sampled shortest paths.

A sample holds only the paths that the hubs so far leave uncovered. So a small one will do if it is
drawn again now and then, and it knows that a hub on one of several equal paths covers them all.
"""

import math

import numpy as np

from ..core.batch import SLICE_WORK
from ..core.heap import ENTRY, heap_pop, heap_push
from ..jit.decorators import inline, inner, kernel
from ..jit.structs import Array, List, Struct, array, growing, record
from .graph import Graph, grow_tree, start_tree
from .labels import Labelling, next_uncovered, spread, unspread

# The size of a sample, in steps of the search. Maps with many labels repay a larger one.
_STEPS_PER_CORNER, _USUAL_STEPS, _STEPS_PER_LABEL = 256, 1_200_000, 2
_LEAST_TREES, _MOST_NODES = 64, 6_000_000  # fewer would not foresee that an index is too large
_GROUPS = 8  # trees are counted in groups, so that one tree's own root does not look important
# Trees lie end to end, each in depth-first order. `size` counts the paths not yet covered, and
# `same` is the corner's node in an earlier tree, or -1.
_NODE = record(
    corner=np.int32, parent=np.int32, end=np.int32, size=np.int32, same=np.int32, group=np.int32
)


class _Forest(Struct):
    sources: Array = array(np.int32)  # the corners that are not yet hubs, shuffled
    nodes: List = growing(_NODE)
    found: List = growing(_NODE)  # one tree, in the order of the search
    latest: Array = array(np.int32)  # each corner's last node, or -1
    counts: Array = array(np.int64)  # corner by corner, its paths in each group
    reach: Array = array(np.int32)  # each corner's nodes that are not yet covered
    order: List = growing(np.int32)
    heap: List = growing(ENTRY)
    trees: int
    labels: int  # that the trees' roots get


def rank_the_rest(graph: Graph, job: Labelling, labels: float) -> float:
    """Sort the corners that are not yet hubs, best first.

    Takes a low guess at the final number of labels, and returns a better one.
    """
    count, rest = len(job.order), job.order[job.done :]
    forest = _Forest(sources=np.random.default_rng(job.done).permutation(rest))
    forest.latest, forest.counts = np.full(count, -1), np.zeros(count * _GROUPS, np.int64)
    forest.reach = np.zeros(count, np.int32)
    steps = max(min(_STEPS_PER_CORNER * count, _USUAL_STEPS), int(_STEPS_PER_LABEL * labels))
    trees = max(min(_LEAST_TREES, _MOST_NODES // max(count, 1)), 2 * _GROUPS)
    job.steps = 0
    while forest.trees < len(rest) and (job.steps < steps or forest.trees < trees):
        _plant_some(graph, job, forest, job.steps + SLICE_WORK // 50)
    _cover(forest)
    rest[:] = forest.order.view()
    return len(job.labels) + forest.labels * len(rest) / max(forest.trees, 1)


@inner
def _search(graph: Graph, job: Labelling, found: List, source: int) -> None:
    found.resize(0)
    spread(job, job.from_hub, source)
    start_tree(graph, source)
    while True:
        corner = next_uncovered(graph, job)
        if corner < 0:
            break
        grow_tree(graph, corner, len(found))
        node = found.push()
        node.corner, node.parent, node.size = corner, graph.states[corner].parent, 1
    unspread(job, job.from_hub, source)
    for i in range(len(found) - 1, 0, -1):
        found[found[i].parent].size += found[i].size


@inner
def _plant(forest: _Forest) -> None:
    found, first, group = forest.found, len(forest.nodes), forest.trees % _GROUPS
    forest.nodes.resize(first + len(found))
    for i in range(len(found)):  # `end` is where a found node's next child goes
        node, at, parent = found[i], first, -1
        if i:
            above = found[node.parent]
            at, parent = above.end, forest.latest[above.corner]
            above.end += node.size
        node.end, placed = at + 1, forest.nodes[at]
        placed.corner, placed.parent, placed.group = node.corner, parent, group
        placed.end, placed.size = at + node.size, node.size
        placed.same, forest.latest[node.corner] = forest.latest[node.corner], at
        forest.counts[node.corner * _GROUPS + group] += node.size
        forest.reach[node.corner] += 1
    forest.trees += 1


@kernel
def _plant_some(graph: Graph, job: Labelling, forest: _Forest, steps: int) -> None:
    while forest.trees < len(forest.sources) and job.steps < steps:
        _search(graph, job, forest.found, forest.sources[forest.trees])
        _plant(forest)


@inline
def _score(forest: _Forest, corner: int) -> float:
    """The paths that a hub would cover, less a little for the labels that it would make."""
    total, most = 0, 0
    for i in range(corner * _GROUPS, (corner + 1) * _GROUPS):
        total, most = total + forest.counts[i], max(most, forest.counts[i])
    return (total - 0.99 * most) / math.sqrt(forest.reach[corner] + 1)


@inner
def _cut(forest: _Forest, at: int) -> None:
    """Count the paths through a node as covered."""
    nodes, size, end = forest.nodes, forest.nodes[at].size, forest.nodes[at].end
    above, group = nodes[at].parent if size else -1, nodes[at].group
    forest.labels += size > 0
    while above >= 0:
        nodes[above].size -= size
        forest.counts[nodes[above].corner * _GROUPS + group] -= size
        above = nodes[above].parent
    while at < end:
        node = nodes[at]
        forest.counts[node.corner * _GROUPS + group] -= node.size
        forest.reach[node.corner] -= node.size > 0
        at, node.size = at + 1 if node.size else node.end, 0


@kernel
def _cover(forest: _Forest) -> None:
    heap = forest.heap
    for i in range(len(forest.sources)):
        heap_push(heap, -_score(forest, forest.sources[i]), forest.sources[i])
    while len(heap):
        key = heap[0].key
        corner = heap_pop(heap)
        if -_score(forest, corner) > key:  # scores mostly fall, so a stale one is put back
            heap_push(heap, -_score(forest, corner), corner)
            continue
        forest.order.append(corner)
        at = forest.latest[corner]
        while at >= 0:
            _cut(forest, at)
            at = forest.nodes[at].same
