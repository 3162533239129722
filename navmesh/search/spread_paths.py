"""The ways that a flood found, from each of its targets back to a seed."""

import math
from typing import Any

import numpy as np

from ..core.batch import ANSWER, FOUND
from ..core.geometry import distance
from ..core.lines import add_point
from ..jit.decorators import inner, kernel
from ..jit.structs import Array, Struct, array
from ..mesh.layout import sheet_of
from ..mesh.mesh import Mesh
from ..mesh.query.locate import locate, pulled_in
from .beams import foot_on, is_piece
from .query import finish_line, note_heights
from .spread import Spread, SpreadWorkspace


class Ways(Struct):
    mesh: Mesh  # with no walls between prices
    answers: Array = array(ANSWER)  # one for each target
    polygons: Array = array(np.int64)  # where each way ends
    needs_lines: int


@inner
def _step_to(work: SpreadWorkspace, root: int, x: float, y: float) -> None:
    last = work.line[len(work.line) - 1]
    work.surcharge += (work.origins[root].price - 1) * distance(last.x, last.y, x, y)
    add_point(work.line, x, y)


@inner
def _walk_back(job: Spread, ways: Ways, work: SpreadWorkspace, start: Any, root: int) -> int:
    """Fill `work.line` as far as a link or a seed, and return the root that is there."""
    work.line.resize(0)
    add_point(work.line, start.x, start.y)
    while root >= len(job.seeds):
        _step_to(work, root, work.roots[root].x, work.roots[root].y)
        hop = work.origins[root].hop
        if hop >= 0 and job.hops[hop].back < 0:
            return root
        root = work.roots[root].parent
    seed, last = job.seeds[root], work.line[len(work.line) - 1]
    x, y = foot_on(seed, last.x, last.y) if is_piece(seed) else (seed.x, seed.y)
    x, y = pulled_in(ways.mesh, seed.polygon, x, y)
    work.probe.places.resize(0)
    work.probe.sheet = sheet_of(ways.mesh.layout, seed.polygon)
    if locate(ways.mesh, work.probe, x, y) > 1:  # stop short of a thin wall, to stay on this side
        share = min(64 * ways.mesh.tolerance / distance(x, y, last.x, last.y), 1.0)
        x, y = x + share * (last.x - x), y + share * (last.y - y)
    _step_to(work, root, x, y)
    return root


@inner
def _answer(job: Spread, ways: Ways, work: SpreadWorkspace, target: Any, row: int) -> None:
    places, before = job.targets.located.places, len(work.out)
    start, root, answer = places[target.place], target.root, ways.answers[row]
    length, cost, work.surcharge = 0.0, 0.0, 0.0
    while True:
        root = _walk_back(job, ways, work, start, root)
        hop, end = work.origins[root].hop, work.line[len(work.line) - 1]
        x, y = (job.exits[hop].given_x, job.exits[hop].given_y) if hop >= 0 else (end.x, end.y)
        first = len(work.out)
        walked = finish_line(ways.mesh, work, start.given_x, start.given_y, x, y)
        note_heights(work, first, start.z, job.exits[hop].z if hop >= 0 else math.nan)
        length, cost = length + walked, cost + walked
        if walked == 0 and (hop >= 0 or len(work.out) > before + 2):
            work.out.pop()
        if hop < 0:
            break
        work.link_legs.append(len(work.out) - 1)
        length, cost = length + job.hops[hop].length, cost + job.hops[hop].cost
        start, root = places[hop], work.roots[root].parent
    answer.length, answer.cost, answer.status = length, cost + work.surcharge, FOUND
    answer.goal, answer.count = job.seeds[root].owner, (len(work.out) - before) * ways.needs_lines
    ways.polygons[row] = job.seeds[root].polygon


@kernel
def ways_back(job: Spread, ways: Ways, work: SpreadWorkspace) -> None:
    """Answer for each target that is within the limit, leaving the lines in `work.out`."""
    work.out.resize(0)
    work.link_legs.resize(0)
    for row in range(len(ways.answers)):
        target = work.targets[len(job.hops) + row]
        if target.root >= 0 and target.cost <= job.limit:
            _answer(job, ways, work, target, row)
        if not ways.needs_lines:
            work.out.resize(0)
            work.link_legs.resize(0)
