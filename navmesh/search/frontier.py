"""The ways that wait in a search over arcs or samples, in buckets by their keys.

A whole bucket is taken at once, so that the search runs in short loops with no branch to mispredict
(delta-stepping; Meyer and Sanders 2003). A way may then be taken before a better one to the same
corner, which costs only time. Buckets widen with the key, as the steps between floats do.
"""

import math

import numpy as np

from ..core.heap import ENTRY, heap_pop, heap_push
from ..core.scratch import Scratch
from ..jit.decorators import inline, inner
from ..jit.intrinsics import bits_of
from ..jit.spans import part_of
from ..jit.structs import List, growing, record

# A way to the corner `to >> 2`, with `to` and `limit` as in an arc. It goes on from way `parent`,
# or -1, after it `slides` along so many walls. `key` is the least that it can cost at the goal.
WAY = record(
    cost=np.float64,
    key=np.float64,
    to=np.int32,
    limit=np.uint16,
    slides=np.uint16,
    parent=np.int32,
    next=np.int32,
)
_SHIFT, _BUCKETS = 47, 512  # 32 buckets to each doubling


class Frontier(Scratch):
    ways: List = growing(WAY)
    filed: int  # how many of them have been put in a bucket
    heads: List = growing(np.int32)  # each bucket's first way, or -1
    origin: float  # keys are measured from here
    lowest: int  # the bits of the first bucket
    current: int
    in_order: int  # whether ways are taken one by one, the least first
    heap: List = growing(ENTRY)  # the current bucket, if so
    taken: List = growing(np.int32)


@inner
def open_frontier(frontier: Frontier, least: float, width: float) -> None:
    """Begin with the first bucket at a key and of about some width."""
    frontier.origin, frontier.lowest = least - 32 * width, bits_of(32 * width) >> _SHIFT
    frontier.filed, frontier.current, frontier.in_order = 0, 0, 0
    frontier.heap.resize(0)
    frontier.heads.resize(_BUCKETS)
    heads = part_of(frontier.heads, 0, _BUCKETS)
    for bucket in range(_BUCKETS):
        heads[bucket] = -1


@inline
def _bucket_of(key: float, origin: float, lowest: int) -> int:
    return min((bits_of(key - origin) >> _SHIFT) - lowest, _BUCKETS - 1)


@inline
def _file_new(frontier: Frontier) -> None:
    ways = part_of(frontier.ways, 0, len(frontier.ways))
    heads = part_of(frontier.heads, 0, _BUCKETS)
    origin, lowest, current = frontier.origin, frontier.lowest, frontier.current
    for i in range(frontier.filed, len(ways)):
        bucket = max(_bucket_of(ways[i].key, origin, lowest), current)
        ways[i].next, heads[bucket] = heads[bucket], i
    frontier.filed = len(ways)


@inner
def _take_least(frontier: Frontier) -> None:
    for i in range(len(frontier.taken)):
        heap_push(frontier.heap, frontier.ways[frontier.taken[i]].key, frontier.taken[i])
    frontier.taken.resize(0)
    frontier.taken.append(heap_pop(frontier.heap))


@inline
def take_next(frontier: Frontier, limit: float, reach: float) -> bool:
    """Fill `frontier.taken` with the ways whose turn it is, unless no key is below a limit.

    It takes no bucket that can hold a key beyond `reach`, which may be infinite.
    """
    _file_new(frontier)
    heads, bucket = part_of(frontier.heads, 0, _BUCKETS), frontier.current
    if not len(frontier.heap):
        last = _bucket_of(limit, frontier.origin, frontier.lowest)
        last = min(last, _bucket_of(reach, frontier.origin, frontier.lowest) - (reach < math.inf))
        while bucket <= last and heads[bucket] < 0:
            bucket += 1
        if bucket > last:
            return False
    way, heads[bucket], frontier.current = heads[bucket], -1, bucket
    frontier.taken.resize(0)
    while way >= 0:
        frontier.taken.append(way)
        way = frontier.ways[way].next
    frontier.in_order |= bucket == _BUCKETS - 1  # which has no end
    if frontier.in_order:
        _take_least(frontier)
    return True
