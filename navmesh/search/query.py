"""One query from end to end, and a loop over many, for any engine.

An engine is a struct with a `mesh` and two methods. `solve(engine, work, start, goal)` searches
between two spots of one component, fills `work.line` and returns its cost. `place` locates a point.
"""

import math
from typing import Any

import numpy as np

from ..core.arguments import NO_LIMIT
from ..core.batch import SLICE_WORK
from ..core.geometry import POINT, distance, segment_distance
from ..jit.decorators import inline, inner, kernel, shared
from ..jit.structs import Array, Struct, array, method, record
from ..mesh.mesh import Mesh
from ..mesh.query.sight import extend_line, start_line
from .workspace import Workspace, add_point

FOUND, PART_WAY, NO_WAY, START_OFF, GOAL_OFF = range(5)
ROW_WORK = 8  # what a row costs without a search, in expansions
ANSWER = record(length=np.float64, cost=np.float64, count=np.int64, goal=np.int32, status=np.int32)


class Batch(Struct):
    starts: Array = array(POINT)
    goals: Array = array(POINT)
    answers: Array = array(ANSWER)
    needs_lines: int
    budget: int  # of expansions, for each row
    tracing: int


class OnFoot(Struct):
    """The ways to travel on a map without links."""


@inline
def is_in_sight(mesh: Mesh, work: Workspace, start: int, goal: int) -> bool:
    """Whether the line between two spots is clear. If so, it becomes `work.line`."""
    a, b = work.probe.places[start], work.probe.places[goal]
    start_line(work.probe, start, start + 1)
    if a.polygon != b.polygon and not extend_line(mesh, work.probe, a.x, a.y, b.x, b.y):
        return False
    work.line.resize(0)
    add_point(work.line, a.x, a.y)
    add_point(work.line, b.x, b.y)
    return True


@inner
def finish_line(mesh: Mesh, work: Workspace, x0: float, y0: float, x1: float, y1: float) -> float:
    """Append `work.line` to `work.out` with the given ends and only real turns; get its length."""
    line, length = work.line, 0.0
    line[len(line) - 1].x, line[len(line) - 1].y = x1, y1
    add_point(work.out, x0, y0)
    for i in range(1, len(line)):
        here, after = line[i], line[min(i + 1, len(line) - 1)]
        if i + 1 < len(line):
            if segment_distance(here.x, here.y, x0, y0, after.x, after.y) <= 0.25 * mesh.tolerance:
                continue
        length += distance(x0, y0, here.x, here.y)
        x0, y0 = here.x, here.y
        add_point(work.out, x0, y0)
    return length


@shared
def walk(
    engine: Any, work: Workspace, x0: float, y0: float, x1: float, y1: float
) -> tuple[int, float, float]:
    """Append the way between two points to `work.out`. Returns its status, length and cost."""
    mesh, probe, before = engine.mesh, work.probe, len(work.out)
    probe.places.resize(0)
    starts = engine.locate(engine, probe, x0, y0)
    if starts == 0:
        return START_OFF, math.nan, math.nan
    if engine.locate(engine, probe, x1, y1) == 0:
        return GOAL_OFF, math.nan, math.nan
    status, length, least = NO_WAY, math.inf, math.inf
    for start in range(starts):  # an end on a thin wall has a spot on either side
        for goal in range(starts, len(probe.places)):
            one, other = probe.places[start].polygon, probe.places[goal].polygon
            if mesh.polygons[one].component != mesh.polygons[other].component:
                continue
            work.complete, work.surcharge = 1, 0.0
            cost = engine.solve(engine, work, start, goal)
            outcome = FOUND if work.complete else PART_WAY
            if outcome > status or (outcome == status and cost >= least):
                continue
            status, length, least = outcome, cost - work.surcharge, cost
            if work.needs_line:
                work.out.resize(before)
                end = work.line[len(work.line) - 1]
                x, y = (x1, y1) if work.complete else (end.x, end.y)
                length = finish_line(mesh, work, x0, y0, x, y)
                least = length + work.surcharge
    return status, length, least


@method(OnFoot, "travel")
@inline
def _travel(
    ways: OnFoot, engine: Any, work: Workspace, x0: float, y0: float, x1: float, y1: float
) -> tuple[int, float, float]:
    return walk(engine, work, x0, y0, x1, y1)


@inline
def _prepare(work: Workspace, needs_line: int, budget: int, tracing: int) -> None:
    work.out.resize(0)
    work.link_legs.resize(0)
    work.needs_line, work.budget, work.tracing, work.expanded = needs_line, budget, tracing, 0


@kernel
def route(
    engine: Any, work: Workspace, x0: float, y0: float, x1: float, y1: float
) -> tuple[float, float]:
    """Leave the way on foot in `work.out`. Returns its length and cost; NaN off the mesh."""
    _prepare(work, 1, NO_LIMIT, 0)
    _, length, cost = walk(engine, work, x0, y0, x1, y1)
    return length, cost


@kernel
def route_rows(ways: Any, engine: Any, work: Workspace, batch: Batch, first: int, end: int) -> int:
    """Answer rows for a while, leaving their lines in `work.out`. Returns the first row left."""
    _prepare(work, batch.needs_lines, 0, batch.tracing)
    while first < end and work.expanded < SLICE_WORK:
        a, b, answer = batch.starts[first], batch.goals[first], batch.answers[first]
        before, work.budget = len(work.out), work.expanded + batch.budget
        answer.status, answer.length, answer.cost = ways.travel(
            ways, engine, work, a.x, a.y, b.x, b.y
        )
        answer.count = len(work.out) - before
        first += 1
        work.expanded += ROW_WORK
    return first
