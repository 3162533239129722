"""A priority queue with constant-time operations, for keys that rise by one grid step at most."""

from typing import Any

import numpy as np

from ...jit.decorators import inline
from ...jit.intrinsics import lowest_bit
from ...jit.structs import Array, List, Struct, array, growing, method, record

BUCKETS = 64
_PER_UNIT = 21  # a step raises a key by 2 * sqrt(2) at most, which must stay inside the ring
_LINK = record(item=np.int64, next=np.int64)


class RingQueue(Struct):
    """Narrow buckets in a circle.

    A bucket is a stack and is not sorted, so a search stays exact only if it reopens a node that
    it improves, and finishes the bucket that holds its goal.
    """

    heads: Array = array(np.int64)
    entries: List = growing(_LINK)
    spare: int  # the first of the entries that are free
    current: int  # the lowest bucket
    filled: int  # bit k: bucket current + k may hold items


@inline
def free_entry(queue: Any) -> int:
    """The index of one of a queue's spare entries, or of a new one."""
    index = queue.spare
    if index < 0:
        queue.entries.push()
        return len(queue.entries) - 1
    queue.spare = queue.entries[index].next
    return index


@method(RingQueue, "reset")
@inline
def _reset_ring(ring: RingQueue, key: float) -> None:
    heads = ring.heads
    for slot in range(BUCKETS):
        heads[slot] = -1
    ring.entries.resize(0)
    ring.spare, ring.current, ring.filled = -1, int(key * _PER_UNIT), 0


@method(RingQueue, "push")
@inline
def _push_ring(ring: RingQueue, key: float, item: int) -> None:
    bucket = max(int(key * _PER_UNIT), ring.current)
    ring.filled |= 1 << (bucket - ring.current)
    index = free_entry(ring)
    link, heads, slot = ring.entries[index], ring.heads, bucket & (BUCKETS - 1)
    link.item, link.next = item, heads[slot]
    heads[slot] = index


@method(RingQueue, "pop")
@inline
def _pop_ring(ring: RingQueue, limit: float) -> int:
    """An item of the lowest bucket, or -1 when no bucket starts below `limit`."""
    heads, slot = ring.heads, ring.current & (BUCKETS - 1)
    if heads[slot] < 0:
        later = ring.filled & ~1
        if later == 0:
            return -1
        skipped = lowest_bit(later)
        ring.current, ring.filled = ring.current + skipped, later >> skipped
        if ring.current >= limit * _PER_UNIT:
            return -1
        slot = ring.current & (BUCKETS - 1)
    index = heads[slot]
    link = ring.entries[index]
    heads[slot], link.next, ring.spare = link.next, ring.spare, index
    return link.item
