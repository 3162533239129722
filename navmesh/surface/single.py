"""One query between points with heights: a batch of one row, with a kernel before and after."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.batch import ANSWER
from ..jit.decorators import entry_point, kernel
from ..jit.spans import part_of
from ..jit.structs import List, growing
from ..mesh.query.places import Places
from ..mesh.query.probe import PLACE
from ..search.engine import Engine
from ..search.query import Batch, route_rows
from ..search.workspace import Workspace
from .drape import Draping, drape
from .ground import Ground, OnGround, locate_on_ground

_MOST_SIDES = 64  # of one point


class Single(Draping):
    batch: Batch
    link_legs: List = growing(np.int64)

    def __init__(self) -> None:
        super().__init__()
        ends = Places(offsets=np.zeros(3, np.int64), places=np.zeros(2 * _MOST_SIDES, PLACE))
        self.batch = Batch(starts=ends, goals=ends, start_of=[0], goal_of=[1], needs_lines=1)
        self.batch.answers = np.zeros(1, ANSWER)


# Takes the mode of travel, the workspace, `Single`, six coordinates and a budget.
Route = Callable[[Any, Any, Single, tuple[float, ...], int], tuple[int, float, float]]


def route_on_ground(mode: Any, engine: Engine, locator: OnGround) -> Route:
    """What answers one query, as `route_by` does. It leaves the way in `Single`."""
    work, single, ground = engine.workspace.of_thread(), Single.of_thread(), locator.ground
    place = entry_point(_place_ends, locator, single, (0.0,) * 6, 0)
    search = entry_point(route_rows, mode, engine, work, single.batch, 0, 1)
    finish = entry_point(_drape_way, ground, Workspace.of_thread(), single)  # as any passes for it

    def route(
        mode: Any, work: Any, single: Single, ends: tuple[float, ...], budget: int
    ) -> tuple[int, float, float]:
        place(locator, single, ends, budget)
        search(mode, engine, work, single.batch, 0, 1)
        return finish(ground, work, single)

    return route


@kernel
def _place_ends(locator: OnGround, single: Single, ends: tuple[float, ...], budget: int) -> None:
    probe, located, single.batch.budget = single.probe, single.batch.starts, budget
    for end in range(2):
        probe.places.resize(0)
        probe.z, first = ends[3 * end + 2], located.offsets[end]
        count = min(locate_on_ground(locator, probe, ends[3 * end], ends[3 * end + 1]), _MOST_SIDES)
        for i in range(count):
            located.places[first + i] = probe.places[i]
        located.offsets[end + 1] = first + count


@kernel
def _drape_way(ground: Ground, work: Workspace, single: Single) -> tuple[int, float, float]:
    answer, first = single.batch.answers[0], 0
    single.out.resize(0)
    single.link_legs.resize(0)
    while first < len(work.out):
        walks, end = len(single.link_legs), len(work.out)
        end = work.link_legs[walks] + 1 if walks < len(work.link_legs) else end
        line = part_of(work.out, first, end)
        answer.length += drape(ground, single, line, work.heights[first], work.heights[end - 1])
        if end < len(work.out):
            single.link_legs.append(len(single.out) - 1)
        first = end
    return answer.status, answer.length, answer.cost
