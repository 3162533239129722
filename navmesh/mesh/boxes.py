"""A tree of bounding boxes, packed along a Hilbert curve. Node i has children 4i + 1 to 4i + 4."""

import math

import numpy as np

from ..core.sphere import distance_to_box
from ..jit.decorators import inline, kernel
from ..jit.structs import Array, Struct, array, method, record
from ..jit.variants import on_globe
from .linework import bounds_of

BOX = record(x0=np.float64, y0=np.float64, x1=np.float64, y1=np.float64)
_CURVE_BITS = 24


class BoxTree(Struct):
    nodes: Array = array(BOX)
    items: Array = array(np.int32)  # of the leaves, which follow the branches; -1 is padding
    branches: int


class _Boxes(Struct):
    boxes: Array = array(BOX)
    keys: Array = array(np.int64)


def curve_keys(boxes: Array, bounds: Array) -> Array:
    """How far along a Hilbert curve through `bounds` each box lies: near boxes get near keys."""
    job = _Boxes(boxes=boxes, keys=np.empty(len(boxes), np.int64))
    size = max(bounds[2] - bounds[0], bounds[3] - bounds[1], 1e-40)
    _fill_keys(job, float(bounds[0]), float(bounds[1]), float(2**_CURVE_BITS / size))
    return job.keys


@kernel
def _fill_keys(job: _Boxes, left: float, bottom: float, scale: float) -> None:
    last = (1 << _CURVE_BITS) - 1
    for i in range(len(job.boxes)):
        box = job.boxes[i]
        x = int(min(max((0.5 * (box.x0 + box.x1) - left) * scale, 0.0), float(last)))
        y = int(min(max((0.5 * (box.y0 + box.y1) - bottom) * scale, 0.0), float(last)))
        key = 0
        for bit in range(_CURVE_BITS - 1, -1, -1):
            east, north = (x >> bit) & 1, (y >> bit) & 1
            key = 4 * key + ((3 * east) ^ north)
            # The southern quarters hold the curve mirrored in a diagonal.
            flip, swap = last * (east & (1 - north)), (x ^ y) * (1 - north)
            x, y = x ^ swap ^ flip, y ^ swap ^ flip
        job.keys[i] = key


def box_tree(boxes: Array, keys: Array) -> BoxTree:
    """The tree of some boxes, given their `curve_keys`."""
    branches = max(1, (len(boxes) + 1) // 3)
    items = np.full(3 * branches + 1, -1, np.int32)
    items[: len(boxes)] = keys.argsort(kind="stable")
    # The leaves lie on two levels, and the curve starts on the deeper one.
    deepest = 1
    while 4 * deepest + 1 <= 4 * branches:
        deepest = 4 * deepest + 1
    nodes = np.empty(4 * branches + 1, BOX)
    items = np.concatenate([items[branches - deepest :], items[: branches - deepest]])
    tree = BoxTree(nodes=nodes, items=items, branches=branches)
    _fill_nodes(tree, _Boxes(boxes=boxes))
    return tree


def boxes_of_segments(segments: Array) -> Array:
    """The box round each of some rows of (x0, y0, x1, y1)."""
    a, b = segments[:, :2], segments[:, 2:]
    return np.hstack([np.minimum(a, b), np.maximum(a, b)])


def tree_of_segments(segments: Array) -> BoxTree:
    """The tree of some rows of (x0, y0, x1, y1)."""
    boxes = boxes_of_segments(segments)
    return box_tree(boxes, curve_keys(boxes, bounds_of(segments[:, :2])))


@kernel
def _fill_nodes(tree: BoxTree, job: _Boxes) -> None:
    for i in range(len(tree.nodes) - 1, -1, -1):
        box = tree.nodes[i]
        box.x0 = box.y0 = math.inf
        box.x1 = box.y1 = -math.inf
        if i < tree.branches:
            for child in range(4 * i + 1, 4 * i + 5):
                part = tree.nodes[child]
                box.x0, box.y0 = min(box.x0, part.x0), min(box.y0, part.y0)
                box.x1, box.y1 = max(box.x1, part.x1), max(box.y1, part.y1)
        elif tree.items[i - tree.branches] >= 0:
            tree.nodes[i] = job.boxes[tree.items[i - tree.branches]]


@inline
def node_after(node: int) -> int:
    """The node that follows all of a node's descendants, depth first, or 0."""
    while node & 3 == 0:
        node = (node - 1) >> 2
        if node == 0:
            return 0
    return node + 1


@inline
def next_leaf(tree: BoxTree, node: int, x0: float, y0: float, x1: float, y1: float) -> int:
    """The next leaf after `node` that meets a box. Start from 0; 0 also means no more."""
    descend = node == 0
    while True:
        node = 4 * node + 1 if descend else node_after(node)
        if node == 0:
            return 0
        box = tree.nodes[node]
        descend = (box.x0 <= x1) & (box.x1 >= x0) & (box.y0 <= y1) & (box.y1 >= y0)
        if descend and node >= tree.branches:
            return node


@method(BoxTree, "next_near")
@inline
def _next_near(tree: BoxTree, node: int, leaf: int, reach: float) -> int:
    """The next leaf after `node` whose item may be within `reach` of another leaf's, or 0."""
    box = tree.nodes[leaf]
    return next_leaf(tree, node, box.x0 - reach, box.y0 - reach, box.x1 + reach, box.y1 + reach)


@inline
def box_distance(tree: BoxTree, node: int, x: float, y: float) -> float:
    """How far a point is from a node's box; infinite for padding."""
    box = tree.nodes[node]
    dx, dy = max(box.x0 - x, x - box.x1, 0.0), max(box.y0 - y, y - box.y1, 0.0)
    return math.sqrt(dx * dx + dy * dy)


@on_globe(box_distance)
@inline
def _least_arc_to_box(tree: BoxTree, node: int, x: float, y: float) -> float:
    box = tree.nodes[node]
    return distance_to_box(x, y, box.x0, box.y0, box.x1, box.y1) if box.x0 < math.inf else math.inf
