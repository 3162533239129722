"""A binary min-heap of (key, item) entries, kept in a struct's list."""

import numpy as np

from ..jit.decorators import inline
from ..jit.spans import part_of
from ..jit.structs import Array, List, record

ENTRY = record(key=np.float64, item=np.int64)


@inline
def _put(entries: Array, hole: int, key: float, item: int) -> None:
    # Field by field, as LLVM may copy a whole record byte by byte.
    entries[hole].key, entries[hole].item = key, item


@inline
def heap_push(heap: List, key: float, item: int) -> None:
    """Add an entry."""
    heap.push()
    entries, hole = part_of(heap, 0, len(heap)), len(heap) - 1
    # Among equal keys the newest comes first, which keeps a search moving along one path.
    while hole > 0:
        parent = (hole - 1) >> 1
        if entries[parent].key < key:
            break
        _put(entries, hole, entries[parent].key, entries[parent].item)
        hole = parent
    _put(entries, hole, key, item)


@inline
def heap_pop(heap: List) -> int:
    """Remove the entry with the least key, `heap[0].key`, and return its item."""
    entries, size = part_of(heap, 0, len(heap)), len(heap) - 1
    top, key, item = entries[0].item, entries[size].key, entries[size].item
    # Sinking the hole to a leaf needs no unpredictable branch; the last entry rarely rises far.
    hole, child = 0, 1
    while child < size:
        child += entries[child + 1].key < entries[child].key
        _put(entries, hole, entries[child].key, entries[child].item)
        hole, child = child, 2 * child + 1
    while hole > 0 and entries[(hole - 1) >> 1].key > key:
        parent = (hole - 1) >> 1
        _put(entries, hole, entries[parent].key, entries[parent].item)
        hole = parent
    _put(entries, hole, key, item)
    heap.pop()
    return top
