"""One query from end to end, and a loop over many, for any engine."""

import math
from typing import Any

import numpy as np

from ..core.arguments import NO_LIMIT
from ..core.batch import ANSWER, FOUND, GOAL_OFF, NO_WAY, PART_WAY, SLICE_WORK, START_OFF
from ..core.geometry import distance
from ..core.lines import add_point, is_on_leg, pin_legs
from ..jit.decorators import inline, inner, kernel, shared
from ..jit.spans import part_of
from ..jit.structs import Array, Struct, array, method
from ..mesh.layout import sheet_of
from ..mesh.mesh import Mesh
from ..mesh.query.places import Places, places_at
from ..mesh.query.sight import ends_in, extend_line, start_line
from .engine import Engine
from .workspace import Workspace

ROW_WORK = 8  # what a row costs without a search, in expansions


class Batch(Struct):
    """Row i goes from point `start_of[i]` of `starts` to point `goal_of[i]` of `goals`."""

    starts: Places
    goals: Places
    start_of: Array = array(np.int64)
    goal_of: Array = array(np.int64)
    answers: Array = array(ANSWER)
    needs_lines: int
    budget: int  # of expansions, for each row
    tracing: int


class OnFoot(Struct):
    """The way to travel on a map without links."""


@inner
def is_in_sight(mesh: Mesh, work: Workspace, a: Any, b: Any) -> bool:
    """Whether the line between two places is clear. If so, it becomes `work.line`."""
    start_line(work.probe, a.polygon)
    if a.polygon != b.polygon and not (
        extend_line(mesh, work.probe, a.x, a.y, b.x, b.y)
        and ends_in(mesh, work.probe, sheet_of(mesh.layout, b.polygon))
    ):
        return False
    work.line.resize(0)
    add_point(work.line, a.x, a.y)
    add_point(work.line, b.x, b.y)
    return True


@inner
def finish_line(mesh: Mesh, work: Workspace, x0: float, y0: float, x1: float, y1: float) -> float:
    """Append `work.line` to `work.out` with the given ends and only real turns; get its length."""
    line, length = work.line, 0.0
    pin_legs(line)
    line[len(line) - 1].x, line[len(line) - 1].y = x1, y1
    add_point(work.out, x0, y0)
    for i in range(1, len(line)):
        here, after = line[i], line[min(i + 1, len(line) - 1)]
        if i + 1 < len(line):
            if is_on_leg(here.x, here.y, x0, y0, after.x, after.y, 0.25 * mesh.tolerance):
                continue
        length += distance(x0, y0, here.x, here.y)
        x0, y0 = here.x, here.y
        add_point(work.out, x0, y0)
    return length


@inner
def note_heights(work: Workspace, first: int, start: float, end: float) -> None:
    """Keep the heights at both ends of the walk that has just joined `work.out`, if it has any."""
    if not math.isnan(start):
        work.heights.resize(len(work.out))
        for i in range(first, len(work.out)):
            work.heights[i] = math.nan
        work.heights[first], work.heights[len(work.out) - 1] = start, end


@shared
def walk(engine: Engine, work: Any, starts: Array, goals: Array) -> tuple[int, float, float]:
    """Append the cheapest way from any of some places to any of others to `work.out`.

    Returns its status, length and cost.
    """
    if not len(starts) or not len(goals):
        return GOAL_OFF if len(starts) else START_OFF, math.nan, math.nan
    mesh, before = engine.mesh, len(work.out)
    status, length, least = NO_WAY, math.inf, math.inf
    for i in range(len(starts)):
        for k in range(len(goals)):
            start, goal = starts[i], goals[k]
            if mesh.polygons[start.polygon].component != mesh.polygons[goal.polygon].component:
                continue
            work.complete, work.surcharge = 1, 0.0
            cost = engine.solve(engine, work, start, goal)
            outcome = FOUND if work.complete else PART_WAY
            if cost == math.inf or outcome > status or (outcome == status and cost >= least):
                continue
            status, length, least = outcome, cost - work.surcharge, cost
            if work.needs_line:
                work.out.resize(before)
                end = work.line[len(work.line) - 1]
                x, y = (goal.given_x, goal.given_y) if work.complete else (end.x, end.y)
                length = finish_line(mesh, work, start.given_x, start.given_y, x, y)
                note_heights(work, before, start.z, goal.z if work.complete else math.nan)
                least = length + work.surcharge
    return status, length, least


@method(OnFoot, "travel")
@inline
def _travel(
    _mode: OnFoot, engine: Engine, work: Any, starts: Array, goals: Array
) -> tuple[int, float, float]:
    return walk(engine, work, starts, goals)


@inline
def _prepare(work: Workspace, needs_line: int, budget: int, tracing: int) -> None:
    work.out.resize(0)
    work.link_legs.resize(0)
    work.needs_line, work.budget, work.tracing, work.expanded = needs_line, budget, tracing, 0


@inline
def _locate_ends(
    locator: Any, work: Any, x0: float, y0: float, x1: float, y1: float
) -> tuple[Array, Array]:
    places = work.probe.places
    places.resize(0)
    middle = locator.locate(locator, work.probe, x0, y0)
    end = middle + locator.locate(locator, work.probe, x1, y1)
    return part_of(places, 0, middle), part_of(places, middle, end)


@kernel
def route(
    engine: Engine, locator: Any, work: Any, x0: float, y0: float, x1: float, y1: float
) -> tuple[float, float]:
    """Leave the way on foot in `work.out`. Returns its length and cost; NaN off the mesh."""
    _prepare(work, 1, NO_LIMIT, 0)
    starts, goals = _locate_ends(locator, work, x0, y0, x1, y1)
    _, length, cost = walk(engine, work, starts, goals)
    return length, cost


@kernel
def route_by(
    mode: Any, engine: Engine, locator: Any, work: Any, ends: tuple[float, ...], budget: int
) -> tuple[int, float, float]:
    """As `route`, with links or a budget. Returns the way's status, length and cost."""
    _prepare(work, 1, budget, 0)
    starts, goals = _locate_ends(locator, work, ends[0], ends[1], ends[2], ends[3])
    return mode.travel(mode, engine, work, starts, goals)


@kernel
def route_rows(mode: Any, engine: Engine, work: Any, batch: Batch, first: int, end: int) -> int:
    """Answer rows for a while, leaving their lines in `work.out`. Returns the first row left."""
    _prepare(work, batch.needs_lines, 0, batch.tracing)
    while first < end and work.expanded < SLICE_WORK:
        starts = places_at(batch.starts, batch.start_of[first])
        goals, answer = places_at(batch.goals, batch.goal_of[first]), batch.answers[first]
        before, work.budget = len(work.out), work.expanded + batch.budget
        answer.status, answer.length, answer.cost = mode.travel(mode, engine, work, starts, goals)
        answer.count = len(work.out) - before
        first += 1
        work.expanded += ROW_WORK
    return first
