"""Starting and following the processes that compile.

They are fresh interpreters, since `multiprocessing` would run the user's script again, and a fork
is not safe among threads.
"""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from ..jit.cache import cache_folder
from . import worker

_MOST_WORKERS = 8  # more would take memory only to wait for each other's kernels


def team_size(rows: int) -> int:
    """How many workers to start: none if there is one core, or no Python to start."""
    # In a frozen program, or one that embeds Python, `sys.executable` is the program itself.
    name = Path(sys.executable or "").name.lower()
    if getattr(sys, "frozen", False) or not name.startswith("python"):
        return 0
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    size = min(cores or 1, rows, _MOST_WORKERS)
    return size if size > 1 else 0


def order_for(rows: list[int], number: int, size: int) -> list[int]:
    """The order in which a worker tries the rows. Pairs start a stretch from its two ends."""
    pairs = (size + 1) // 2
    first = (number + 1) // 2 * len(rows) // pairs
    rotated = rows[first:] + rows[:first]
    return rotated[::-1] if number % 2 else rotated


def _start(exchange: Path, rows: list[int]) -> subprocess.Popen[bytes]:
    search_path = [os.path.abspath(entry) for entry in sys.path if isinstance(entry, str)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(search_path)}
    environment["PYTHONOPTIMIZE"] = str(sys.flags.optimize)  # it changes the cache's keys
    if folder := cache_folder():
        environment["NUMBA_CACHE_DIR"] = str(folder.parent)
    command = [sys.executable, "-P", "-m", worker.__name__, str(exchange), *map(str, rows)]
    null = subprocess.DEVNULL
    return subprocess.Popen(command, env=environment, stdin=null, stdout=null, stderr=null)


@contextlib.contextmanager
def team(exchange: Path, rows: list[int], size: int) -> Iterator[list[subprocess.Popen[bytes]]]:
    """As many workers as can be started, which do not outlive the block."""
    workers = []
    try:
        with contextlib.suppress(OSError):
            for number in range(size):
                workers.append(_start(exchange, order_for(rows, number, size)))
        yield workers
    finally:
        for process in workers:
            process.kill()
        for process in workers:
            process.wait()


def finished_rows(
    exchange: Path,
    rows: list[int],
    workers: list[subprocess.Popen[bytes]],
    tick: Callable[[], None],
) -> Iterator[int]:
    """Rows as the workers finish them, until all are done or a worker fails."""
    waiting = set(rows)
    while waiting:
        codes = [process.poll() for process in workers]
        ready = {row for row in waiting if worker.done_file(exchange, row).exists()}
        yield from sorted(ready)
        waiting -= ready
        if any(codes) or None not in codes:
            return
        tick()
        time.sleep(worker.POLL_SECONDS)
