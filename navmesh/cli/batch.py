"""Answering a table of queries, of which some may be bad."""

import math
from typing import Any

import numpy as np

from ..core.errors import NavMeshError, OutsideMeshError
from ..core.progress import progress_bar
from .output import BAD_INPUT, DONE, complain
from .table import Row, Table, read_heights

_STEPS = 100  # of the progress bar
_LEAST_ROWS = 256  # in a step


def read_ends(table: Table, frame: Any) -> None:
    """On a map with heights, give the rows' ends three coordinates."""
    if not frame.ground or read_heights(table):
        return
    for row in (row for row in table.rows if not row.problem):
        try:
            ends = frame.point(row.ends[:2], "start"), frame.point(row.ends[2:], "goal")
            row.ends = tuple(frame.to_user(np.array(ends)).ravel().tolist())
        except NavMeshError as error:
            row.problem = str(error)


def answer(
    space: Any, rows: list[Row], options: dict[str, Any], workers: int = 1, *, keep: bool = False
) -> None:
    """Give each row its length or its problem, and its path if asked to `keep` them."""
    good = [row for row in rows if not row.problem]
    step = max(_LEAST_ROWS, len(good) // _STEPS)
    with progress_bar("finding paths", len(good)) as bar:
        for first in range(0, max(len(good), 1), step):  # with no rows, still checks the options
            some = good[first : first + step]
            paths = space.find_paths(*ends_of(some), outside="skip", workers=workers, **options)
            for row, length in zip(some, paths.lengths.tolist(), strict=True):
                row.length = length
                if math.isnan(length):
                    row.problem = _why_outside(space, row, options)
            if keep:
                for row, path in zip(some, paths, strict=True):
                    row.path = path
            bar.update(len(some))


def ends_of(rows: list[Row]) -> list[Any]:
    """The starts and the goals of some good rows."""
    return np.hsplit(np.array([row.ends for row in rows] or np.zeros((0, 4)), np.float64), 2)


def _why_outside(space: Any, row: Row, options: dict[str, Any]) -> str:
    try:
        space.find_path(*np.reshape(row.ends, (2, -1)), **options)
    except OutsideMeshError as error:
        return str(error)
    return "an end is off the map"


def report(name: str, rows: list[Row]) -> int:
    """Name each bad row on standard error, and return the exit code."""
    bad = [row for row in rows if row.problem]
    for row in bad:
        complain(f"{name}: row {row.number}: {row.problem}", BAD_INPUT)
    return BAD_INPUT if bad else DONE
