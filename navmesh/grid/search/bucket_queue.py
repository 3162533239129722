"""An exact priority queue for any keys, which sorts only the entries whose turn has come.

Later entries wait unsorted in a circle of buckets, so the heap stays small however wide the
search's front is. The width of a bucket affects the speed and never the order of keys.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.heap import ENTRY, heap_pop, heap_push
from ...jit.decorators import inline, inner
from ...jit.intrinsics import choose, lowest_bit
from ...jit.structs import Array, List, Struct, array, growing, method, record
from .ring_queue import free_entry

_BUCKETS = 1024
_WAITING = record(key=np.float64, item=np.int64, next=np.int64)


class BucketQueue(Struct):
    """Every key in a bucket is at least `(current + 1) / scale`."""

    heap: List = growing(ENTRY)
    heads: Array = array(np.int64)
    filled: Array = array(np.int64)  # a bit for each bucket, set while its head is good
    entries: List = growing(_WAITING)
    spare: int  # the first of the entries that are free
    waiting: int
    current: int
    scale: float
    key: float  # of the item last popped

    if TYPE_CHECKING:  # the methods below
        reset: Any
        push: Any
        pop: Any


def bucket_queue(reach: float) -> BucketQueue:
    """A queue for keys that mostly lie within `reach` of the least."""
    heads, filled = np.zeros(_BUCKETS, np.int64), np.zeros(_BUCKETS // 64, np.int64)
    return BucketQueue(heads=heads, filled=filled, scale=min(_BUCKETS / reach, 1e200))


@inline
def _bucket(queue: BucketQueue, key: float) -> int:
    return int(min(key * queue.scale, 2.0**61))


@method(BucketQueue, "reset")
@inline
def _reset(queue: BucketQueue, key: float) -> None:
    for word in range(_BUCKETS // 64):
        queue.filled[word] = 0
    queue.heap.resize(0)
    queue.entries.resize(0)
    queue.spare, queue.waiting, queue.current = -1, 0, _bucket(queue, key)


@method(BucketQueue, "push")
@inline
def _push(queue: BucketQueue, key: float, item: int) -> None:
    bucket = min(_bucket(queue, key), queue.current + _BUCKETS - 1)
    if bucket <= queue.current:
        heap_push(queue.heap, key, item)
        return
    index = free_entry(queue)
    entry, slot = queue.entries[index], bucket & (_BUCKETS - 1)
    word, bit = queue.filled[slot >> 6], 1 << (slot & 63)
    entry.key, entry.item, entry.next = key, item, choose(word & bit, queue.heads[slot], -1)
    queue.heads[slot], queue.filled[slot >> 6] = index, word | bit
    queue.waiting += 1


@inner
def _pour(queue: BucketQueue) -> None:
    """Move the next bucket that has entries into the heap."""
    bucket = queue.current + 1
    while queue.filled[(bucket & (_BUCKETS - 1)) >> 6] >> (bucket & 63) == 0:
        bucket = (bucket | 63) + 1
    bucket += lowest_bit(queue.filled[(bucket & (_BUCKETS - 1)) >> 6] >> (bucket & 63))
    queue.current, slot = bucket, bucket & (_BUCKETS - 1)
    queue.filled[slot >> 6] ^= 1 << (slot & 63)
    index = queue.heads[slot]
    while index >= 0:
        entry = queue.entries[index]
        heap_push(queue.heap, entry.key, entry.item)
        index, entry.next, queue.spare = entry.next, queue.spare, index
        queue.waiting -= 1


@method(BucketQueue, "pop")
@inline
def _pop(queue: BucketQueue, limit: float) -> int:
    """The item with the least key, or -1 when no key is below `limit`."""
    heap = queue.heap
    while queue.waiting and (len(heap) == 0 or _bucket(queue, heap[0].key) > queue.current):
        _pour(queue)
    if len(heap) == 0 or heap[0].key >= limit:
        return -1
    queue.key = heap[0].key
    queue.current = max(queue.current, _bucket(queue, queue.key))
    return heap_pop(heap)
