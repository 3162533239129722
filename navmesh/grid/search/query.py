"""The kernels that answer one query, and a batch of them, with any method.

`reach_test` and `straightener` are None unless the options call for them, and then do not compile.
"""

import math
from typing import Any

from ...core.arguments import NO_LIMIT
from ...core.batch import ANSWER, FOUND, GOAL_OFF, NO_WAY, PART_WAY, SLICE_WORK, START_OFF
from ...core.geometry import POINT
from ...jit.decorators import inner, kernel
from ...jit.structs import Array, List, Struct, array
from ..padded_cells import to_cells
from .bstar import explore
from .finish import finish
from .locate import cell_near, locate
from .partial import list_nearest, take_closest
from .workspace import GridWorkspace

_ROW_WORK = 500  # allows for a row's snapping, probing and long jumps, which expand nothing


class Query(Struct):
    """The options that every method has."""

    work: GridWorkspace
    budget: int
    snap: float
    partial: int
    tracing: int
    kept: int  # numbers at the start of `work.line` that are earlier rows' answers


class GridBatch(Struct):
    """The ends of many queries, and room for the answers."""

    starts: Array = array(POINT)
    goals: Array = array(POINT)
    answers: Array = array(ANSWER)  # which start as "no way"
    wants_lines: int
    skips_outside: int
    end: int  # lowered by a row that is off the grid, since later rows are then of no use


@inner
def _begin(query: Query, budget: int) -> None:
    work = query.work
    work.expanded, work.budget = 0, budget
    work.logging = query.tracing or query.budget < NO_LIMIT
    work.log.resize(0)
    work.trail.resize(0)


@inner
def _search(query: Query, search: Any, straightener: Any, start: int, aim: int, budget: int) -> int:
    """Add the path between two cells to `work.line`, and return the status."""
    work = query.work
    _begin(query, budget)
    status = search.run(search, work, start, aim)
    if status == NO_WAY and query.partial:
        status = PART_WAY
    if status != NO_WAY:
        if straightener is not None:
            straightener.run(straightener, work)
        finish(work)
    return status


@inner
def _cheapest(cells: List, query: Query, search: Any, straightener: Any, start: int) -> int:
    """Which of some cells costs least to reach. The trial searches share one budget."""
    work, budget = query.work, query.budget
    cell, bound = take_closest(cells, work, start)
    best, least = cell, math.inf
    if not len(cells):
        return best
    while bound < least and budget > 0:
        status = _search(query, search, straightener, start, cell, budget)
        work.line.resize(query.kept)
        budget -= work.expanded
        if status == FOUND and work.cost < least:
            best, least = cell, work.cost
        if not len(cells):
            break
        cell, bound = take_closest(cells, work, start)
    return best


@kernel
def answer(
    query: Query,
    search: Any,
    reach_test: Any,
    straightener: Any,
    start_x: float,
    start_y: float,
    goal_x: float,
    goal_y: float,
) -> int:
    """Leave the path between two points of the plane in `work.line`, and return the status."""
    work, padded = query.work, query.work.padded
    work.line.resize(query.kept)
    u, v = to_cells(padded, start_x, start_y)
    start = locate(padded, u, v, query.snap)
    if start < 0:
        return START_OFF
    u, v = to_cells(padded, goal_x, goal_y)
    aim = goal = locate(padded, u, v, query.snap)
    if reach_test is not None:
        if goal < 0:
            x, y = cell_near(padded, u, v, 0)
            aim = y * padded.stride + x
        _begin(query, query.budget)
        if explore(reach_test, work, start, aim) == NO_WAY:
            list_nearest(reach_test, work, u, v)
            aim = _cheapest(reach_test.nearest, query, search, straightener, start)
    if aim < 0:
        return GOAL_OFF
    status = _search(query, search, straightener, start, aim, query.budget)
    return PART_WAY if status == FOUND and aim != goal else status


@kernel
def answer_rows(
    query: Query,
    search: Any,
    reach_test: Any,
    straightener: Any,
    batch: GridBatch,
    first: int,
    end: int,
) -> int:
    """Answer some rows, leave their lines in `work.line`, and return the first row not done."""
    work, done, row = query.work, 0, first
    work.line.resize(0)
    while row < min(end, batch.end) and done < SLICE_WORK:
        a, b = batch.starts[row], batch.goals[row]
        status = answer(query, search, reach_test, straightener, a.x, a.y, b.x, b.y)
        found = batch.answers[row]
        found.status, found.count = status, (len(work.line) - query.kept) >> 1
        if status <= PART_WAY:
            found.length, found.cost = work.length, work.cost
        elif status != NO_WAY:
            found.length = found.cost = math.nan
            if not batch.skips_outside:
                batch.end = row
        query.kept = len(work.line) if batch.wants_lines else 0
        done += _ROW_WORK + work.expanded
        row += 1
    query.kept = 0
    return end if row >= batch.end else row
