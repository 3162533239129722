"""A binary min-heap of (key, item) entries, kept in a struct's list."""

import numpy as np

from ..jit.decorators import inline
from ..jit.structs import List, record

ENTRY = record(key=np.float64, item=np.int64)


@inline
def _rise(heap: List, hole: int, key: float, item: int) -> None:
    # Among equal keys the newest comes first, which keeps a search moving along one path.
    while hole > 0:
        parent = (hole - 1) >> 1
        if heap[parent].key < key:
            break
        heap[hole] = heap[parent]
        hole = parent
    entry = heap[hole]
    entry.key = key
    entry.item = item


@inline
def heap_push(heap: List, key: float, item: int) -> None:
    """Add an entry."""
    heap.push()
    _rise(heap, len(heap) - 1, key, item)


@inline
def heap_pop(heap: List) -> int:
    """Remove the entry with the least key, `heap[0].key`, and return its item."""
    top = heap[0].item
    size = len(heap) - 1
    key, item = heap[size].key, heap[size].item
    # Sinking the hole to a leaf needs no unpredictable branch; the last entry rarely rises far.
    hole, child = 0, 1
    while child < size:
        child += heap[child + 1].key < heap[child].key
        heap[hole] = heap[child]
        hole, child = child, 2 * child + 1
    while hole > 0 and heap[(hole - 1) >> 1].key > key:
        heap[hole] = heap[(hole - 1) >> 1]
        hole = (hole - 1) >> 1
    heap[hole].key = key
    heap[hole].item = item
    heap.pop()
    return top
