"""A tree of segments whose nodes are also bounded by a strip along their longest segment.

Boxes alone fail on long slanted segments side by side, since each box then meets all the others.
"""

import math
from typing import Any

import numpy as np

from ..core.geometry import distance
from ..jit.decorators import inline, kernel
from ..jit.structs import Array, array, method, record
from .boxes import BoxTree, node_after

_ENDS = record(ax=np.float64, ay=np.float64, bx=np.float64, by=np.float64)
# All of a node lies from `low` to `high` along the unit vector (x, y).
_STRIP = record(x=np.float64, y=np.float64, low=np.float64, high=np.float64, longest=np.float64)


class StripTree(BoxTree):
    segments: Array = array(_ENDS)
    strips: Array = array(_STRIP)


def with_strips(boxes: BoxTree, segments: Array) -> StripTree:
    """Add strips to the tree of some rows of (x0, y0, x1, y1)."""
    tree = StripTree(**boxes.fields(), segments=segments, strips=np.zeros(len(boxes.nodes), _STRIP))
    _aim_strips(tree)
    _widen_strips(tree)
    return tree


@kernel
def _aim_strips(tree: StripTree) -> None:
    for node in range(len(tree.nodes) - 1, 0, -1):
        strip = tree.strips[node]
        strip.low, strip.high = math.inf, -math.inf
        if node >= tree.branches and tree.items[node - tree.branches] >= 0:
            s = tree.segments[tree.items[node - tree.branches]]
            strip.longest = max(distance(s.ax, s.ay, s.bx, s.by), 1e-150)
            strip.x, strip.y = (s.ay - s.by) / strip.longest, (s.bx - s.ax) / strip.longest
        if strip.longest > tree.strips[(node - 1) >> 2].longest:
            tree.strips[(node - 1) >> 2] = strip


@inline
def _span(strip: Any, s: Any) -> tuple[float, float]:
    a, b = strip.x * s.ax + strip.y * s.ay, strip.x * s.bx + strip.y * s.by
    return min(a, b), max(a, b)


@kernel
def _widen_strips(tree: StripTree) -> None:
    for leaf in range(tree.branches, len(tree.nodes)):
        node, item = leaf, tree.items[leaf - tree.branches]
        while node > 0 and item >= 0:
            strip = tree.strips[node]
            low, high = _span(strip, tree.segments[item])
            strip.low, strip.high = min(strip.low, low), max(strip.high, high)
            node = (node - 1) >> 2


@inline
def _is_near(tree: StripTree, node: int, leaf: int, reach: float) -> bool:
    own, box = tree.nodes[leaf], tree.nodes[node]
    if max(box.x0 - own.x1, own.x0 - box.x1, box.y0 - own.y1, own.y0 - box.y1) > reach:
        return False
    low, high = _span(tree.strips[node], tree.segments[tree.items[leaf - tree.branches]])
    if max(low - tree.strips[node].high, tree.strips[node].low - high) > reach:
        return False
    line = tree.strips[leaf]  # which may pass the box by
    x0, x1, y0, y1 = line.x * box.x0, line.x * box.x1, line.y * box.y0, line.y * box.y1
    low, high = min(x0, x1) + min(y0, y1), max(x0, x1) + max(y0, y1)
    return max(low - line.high, line.low - high) <= reach


@method(StripTree, "next_near")
@inline
def _next_near(tree: StripTree, node: int, leaf: int, reach: float) -> int:
    node = node_after(node)
    while node:
        if not _is_near(tree, node, leaf, 2 * reach):  # doubled to allow for rounding
            node = node_after(node)
        elif node < tree.branches:
            node = 4 * node + 1
        else:
            break
    return node
