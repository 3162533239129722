"""Where a partial path ends: the cell within reach that is nearest to the goal."""

import math

from ...core.lines import add_point
from ...jit.decorators import inline, inner, shared
from ...jit.structs import List
from ..padded_cells import split
from .bstar import BStar, begin_lap, lap_step
from .workspace import GridWorkspace


@inline
def _has(cells: List, x: int, y: int) -> bool:
    for i in range(len(cells)):
        if cells[i].x == x and cells[i].y == y:
            return True
    return False


@shared
def list_nearest(search: BStar, work: GridWorkspace, u: float, v: float) -> None:
    """After `explore` finds no way: put the cells nearest to the goal (u, v) in `search.nearest`.

    They lie along the wall that the spared crawlers went round, so one more lap finds them.
    """
    nearest, padded = search.nearest, work.padded
    x, y = split(begin_lap(search), padded.stride)
    nearest.resize(0)
    add_point(nearest, x, y)
    going = True
    while going:
        cell, going = lap_step(search, work)
        x, y = split(cell, padded.stride)
        dx, dy = x - nearest[0].x, y - nearest[0].y
        # A difference of squared distances, which keeps its precision when the goal is far off.
        farther = dx * (2 * (x - u) - dx) + dy * (2 * (y - v) - dy)
        rounding = 2 * padded.tolerance * (abs(dx) + abs(dy))
        if farther < -rounding:
            nearest.resize(0)
        if farther <= rounding and not _has(nearest, x, y):
            add_point(nearest, x, y)


@inner
def take_closest(cells: List, work: GridWorkspace, start: int) -> tuple[int, float]:
    """Remove the cell that is closest to the start. Returns it, and the least that it can cost."""
    padded = work.padded
    x, y = split(start, padded.stride)
    best, least = 0, 2**62
    for i in range(len(cells)):
        gap = (cells[i].x - x) * (cells[i].x - x) + (cells[i].y - y) * (cells[i].y - y)
        if gap < least:
            best, least = i, gap
    cell = cells[best].y * padded.stride + cells[best].x
    cells[best] = cells[len(cells) - 1]
    cells.pop()
    return cell, math.sqrt(least) * padded.cheapest * padded.cell_size
