"""Running a kernel over many rows, on several threads, in slices short enough to interrupt."""

import itertools
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from ..jit.structs import record
from .errors import NavMeshError

T = TypeVar("T")

FOUND, PART_WAY, NO_WAY, START_OFF, GOAL_OFF = range(5)  # how a query ends
ANSWER = record(length=np.float64, cost=np.float64, count=np.int64, goal=np.int32, status=np.int32)
SLICE_WORK = 1_000_000  # a batch kernel returns after the row that takes it past this many steps
MAX_PAIRS = 1_000_000_000


def check_pairs(sources: int, targets: int) -> None:
    """Refuse a matrix that is too large."""
    if sources * targets > MAX_PAIRS:
        size = f"{sources:,} sources by {targets:,} targets"
        raise NavMeshError(f"{size} is past the limit of {MAX_PAIRS:,} pairs")


def run_rows(count: int, run: Callable[[int, int], tuple[int, T]], workers: int = 1) -> list[T]:
    """Cover rows 0 to `count` with calls of `run`, and return their results in row order.

    `run(first, end)` does at least one row, and returns the first row that it left, and a result.
    """
    if workers == 1 or count < 2:
        found, row = [], 0
        while row < count:
            row, result = run(row, count)
            found.append(result)
        return found
    block = max(1, -(-count // (16 * workers)))
    firsts = itertools.count(0, block)
    results: dict[int, T] = {}
    stop = threading.Event()

    def work() -> None:
        try:
            while (row := next(firsts)) < count:
                end = min(row + block, count)
                while row < end and not stop.is_set():
                    following, results[row] = run(row, end)
                    row = following
        except BaseException:
            stop.set()
            raise

    # The calling thread works too, and so meets Ctrl-C between two slices.
    with ThreadPoolExecutor(workers - 1) as pool:
        try:
            others = [pool.submit(work) for _ in range(workers - 1)]
            work()
            for other in others:
                other.result()
        finally:
            stop.set()
    return [results[row] for row in sorted(results)]
