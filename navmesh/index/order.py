"""Which corners make the best hubs: greedily, those on the most sampled shortest paths."""

from collections.abc import Callable

import numpy as np

from ..core.heap import ENTRY, heap_pop, heap_push
from ..jit.decorators import inline, inner, kernel
from ..jit.structs import Array, List, Struct, array, growing, record
from .graph import Graph, grow_tree, next_in_tree, start_tree

_TREES, _TREE_NODES = 2000, 6_000_000
_GROUPS = 8  # trees are counted in groups, so that one tree's own root does not look important
# Trees lie end to end, each in depth-first order. `size` counts the paths not yet covered.
_NODE = record(corner=np.int32, parent=np.int32, end=np.int32, size=np.int32)


class _Forest(Struct):
    nodes: List = growing(_NODE)
    found: List = growing(_NODE)  # one tree, in the order of the search
    where: Array = array(np.int32)  # corner by corner, its node in each tree, or -1
    counts: Array = array(np.int64)  # corner by corner, its paths in each group
    order: List = growing(np.int32)
    heap: List = growing(ENTRY)
    trees: int
    labels: int  # that the trees' roots get


def hub_order(graph: Graph, report: Callable[[float], None]) -> tuple[Array, float]:
    """The corners, best first, and a low guess at the number of labels that they will make.

    `report` is told the share of the work that is done.
    """
    count = len(graph.inward)
    trees = min(_TREES, count, max(_TREE_NODES // max(count, 1), 2 * _GROUPS))
    forest = _Forest(where=np.full(count * trees, -1, np.int32), trees=trees)
    forest.counts = np.zeros(count * _GROUPS, np.int64)
    for tree, source in enumerate(np.random.default_rng(0).permutation(count)[:trees].tolist()):
        _plant(graph, forest, tree, source)
        report(tree / trees)
    _cover(forest)
    return forest.order.copy(), forest.labels * count / max(trees, 1)


@kernel
def _plant(graph: Graph, forest: _Forest, tree: int, source: int) -> None:
    found = forest.found
    found.resize(0)
    start_tree(graph, source)
    while True:
        corner = next_in_tree(graph)
        if corner < 0:
            break
        grow_tree(graph, corner, len(found))
        node = found.push()
        node.corner, node.parent, node.size = corner, graph.states[corner].parent, 1
    for i in range(len(found) - 1, 0, -1):
        found[found[i].parent].size += found[i].size
    first = len(forest.nodes)
    forest.nodes.resize(first + len(found))
    for i in range(len(found)):  # `end` is where a found node's next child goes
        node, at, parent = found[i], first, -1
        if i:
            above = found[node.parent]
            at, parent = above.end, forest.where[above.corner * forest.trees + tree]
            above.end += node.size
        node.end, placed = at + 1, forest.nodes[at]
        placed.corner, placed.parent, placed.end, placed.size = (
            node.corner,
            parent,
            at + node.size,
            node.size,
        )
        forest.where[node.corner * forest.trees + tree] = at
        forest.counts[node.corner * _GROUPS + tree % _GROUPS] += node.size


@inline
def _score(forest: _Forest, corner: int) -> float:
    total, most = 0, 0
    for i in range(corner * _GROUPS, (corner + 1) * _GROUPS):
        total, most = total + forest.counts[i], max(most, forest.counts[i])
    return total - 0.99 * most


@inner
def _cut(forest: _Forest, at: int, group: int) -> None:
    """Count the paths through a node as covered."""
    nodes, size, end = forest.nodes, forest.nodes[at].size, forest.nodes[at].end
    above = nodes[at].parent if size else -1
    forest.labels += size > 0
    while above >= 0:
        nodes[above].size -= size
        forest.counts[nodes[above].corner * _GROUPS + group] -= size
        above = nodes[above].parent
    while at < end:
        node = nodes[at]
        forest.counts[node.corner * _GROUPS + group] -= node.size
        at, node.size = at + 1 if node.size else node.end, 0


@kernel
def _cover(forest: _Forest) -> None:
    heap = forest.heap
    for corner in range(len(forest.counts) // _GROUPS):
        heap_push(heap, -_score(forest, corner), corner)
    while len(heap):
        key = heap[0].key
        corner = heap_pop(heap)
        if -_score(forest, corner) > key:  # scores only fall, so a stale one is put back
            heap_push(heap, -_score(forest, corner), corner)
            continue
        forest.order.append(corner)
        for tree in range(forest.trees):
            if forest.where[corner * forest.trees + tree] >= 0:
                _cut(forest, forest.where[corner * forest.trees + tree], tree % _GROUPS)
