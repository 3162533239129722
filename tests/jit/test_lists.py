"""Lists that kernels grow, and parts of them."""

import gc
import tracemalloc

import numba
import numpy as np
import pytest

from navmesh.jit.decorators import inner, kernel, shared
from navmesh.jit.spans import part_of
from navmesh.jit.structs import Array, List, Struct, array, growing, record

checked = pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="needs NUMBA_BOUNDSCHECK=1")


class Store(Struct):
    fixed: Array = array(np.int32)
    numbers: List = growing(np.int32)
    pairs: List = growing(record(x=np.float64, y=np.float64))
    padded: List = growing(record(flag=np.int8, value=np.float64))


@inner
def _add(items: List, value: int) -> None:
    items.append(value)


@kernel
def fill(store: Store, count: int) -> None:
    numbers = store.numbers  # taken before it grows
    for i in range(count):
        _add(store.numbers, i)
        pair, padded = store.pairs.push(), store.padded.push()
        pair.x, pair.y, padded.flag, padded.value = numbers[len(numbers) - 1], -i, 1, i / 2


@kernel
def pop(store: Store) -> int:
    return store.numbers.pop()


@shared
def _resize(store: Store, length: int) -> None:
    store.numbers.resize(length)


@kernel
def resize(store: Store, length: int) -> None:
    _resize(store, length)


@kernel
def negate(store: Store, first: int, end: int) -> int:
    """Negate a part of the array, and the tail of that part of the list."""
    fixed, numbers = part_of(store.fixed, first, end), part_of(store.numbers, first, end)
    tail = part_of(numbers, min(1, len(numbers)), len(numbers))
    for i in range(len(fixed)):
        fixed[i] = -fixed[i]
    for i in range(len(tail)):
        tail[i] = -tail[i]
    return len(numbers)


@kernel
def item(store: Store, of_list: bool, index: int) -> int:
    return store.numbers[index] if of_list else store.fixed[index]


def filled(count):
    store = Store(fixed=np.arange(count))
    fill(store, count)
    return store


@pytest.mark.parametrize("count", [0, 1, 17, 18, 100_000])
def test_growth_keeps_every_item(count):
    store, expected = filled(count), np.arange(count)
    assert len(store.numbers) == count and np.array_equal(store.numbers.copy(), expected)
    assert np.array_equal(store.pairs.copy_rows(), np.column_stack([expected, -expected]))
    assert store.padded.copy().tolist() == [(1, i / 2) for i in range(count)]


def test_python_follows_a_list_that_moves_and_copies_stay():
    store = filled(2)
    numbers, rows = store.numbers.copy(), store.pairs.copy_rows()
    store.numbers.view()[0] = 7
    fill(store, 50_000)
    assert numbers.tolist() == [0, 1] and rows.tolist() == [[0, 0], [1, -1]]
    assert store.numbers.view()[[0, -1]].tolist() == [7, 49_999]
    assert store.pairs.copy_rows()[-1].tolist() == [49_999, -49_999]


def test_pop_clear_and_resize():
    store = filled(4)
    assert (pop(store), pop(store), len(store.numbers)) == (3, 2, 2)
    store.numbers.clear()
    assert not len(store.numbers)
    resize(store, 1000)
    assert store.numbers.copy().tolist() == [0, 1, 2, 3] + [0] * 996


def test_running_out_of_memory_leaves_the_list_as_it_was():
    store = filled(3)
    with pytest.raises(MemoryError):
        resize(store, 2**58)
    assert store.numbers.copy().tolist() == [0, 1, 2]


def test_a_list_is_freed_with_its_struct():
    resize(store := Store(), 0)
    tracemalloc.start()
    try:
        resize(store, 10_000_000)
        held = tracemalloc.get_traced_memory()[0]
        del store
        gc.collect()
        assert held - tracemalloc.get_traced_memory()[0] >= 40_000_000
    finally:
        tracemalloc.stop()


def test_a_part_is_a_view():
    store = filled(6)
    assert (negate(store, 2, 5), negate(store, 6, 6)) == (3, 0)
    assert store.fixed.tolist() == [0, 1, -2, -3, -4, 5]
    assert store.numbers.copy().tolist() == [0, 1, 2, -3, -4, 5]


@checked
@pytest.mark.parametrize(
    "function, arguments",
    [(item, (of_list, index)) for of_list in (False, True) for index in (-1, 3)]
    + [(negate, ends) for ends in [(0, 4), (2, 1), (-1, 2)]],
)
def test_bounds_are_checked(function, arguments):
    store = filled(3)
    assert item(store, True, 2) == item(store, False, 2) == 2
    with pytest.raises(IndexError, match="out of bounds"):
        function(store, *arguments)


@checked
def test_an_empty_list_cannot_be_popped():
    with pytest.raises(IndexError):
        pop(Store())
