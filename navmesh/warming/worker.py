"""A process that compiles for `warm_up`: python -m navmesh.warming.worker FOLDER ROW...

Workers claim rows and kernels by creating files in the folder, so that none is done twice.
"""

import functools
import sys
import time
from pathlib import Path

from ..jit.cache import sharing
from .features import exercise

POLL_SECONDS = 0.05
_PATIENCE = 120  # seconds to wait for another's kernel, in case it could not be saved


def done_file(exchange: Path, row: int) -> Path:
    """The file that exists once a row's kernels can be loaded."""
    return exchange / f"{row}.done"


def _claim(exchange: Path, name: int | str) -> bool:
    try:
        (exchange / f"{name}.claim").touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _claim_or_wait(exchange: Path, name: str) -> None:
    if not _claim(exchange, name):
        deadline = time.monotonic() + _PATIENCE
        while not (exchange / name).exists() and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)


def work(exchange: Path, rows: list[int]) -> None:
    """Run those of the rows that no other worker has taken."""
    with sharing(exchange, functools.partial(_claim_or_wait, exchange)):
        for row in rows:
            if _claim(exchange, row):
                exercise(row)
                done_file(exchange, row).touch()


if __name__ == "__main__":
    work(Path(sys.argv[1]), list(map(int, sys.argv[2:])))
