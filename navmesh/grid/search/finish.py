"""From the trail that a search leaves to a line in the plane, with its length and cost."""

import math

from ...jit.decorators import inline, inner, shared
from ...jit.structs import List
from ..padded_cells import PaddedCells, centre
from .workspace import GridWorkspace


@inner
def leg_cost(padded: PaddedCells, ax: int, ay: int, bx: int, by: int) -> float:
    """The cost, for cells of size 1, of a leg that runs in one of the eight directions."""
    steps = max(abs(bx - ax), abs(by - ay))
    if steps == 0:
        return 0.0
    cell, end = ay * padded.stride + ax, by * padded.stride + bx
    offset, total = (end - cell) // steps, 0.0
    for _ in range(steps):
        total += 0.5 * (padded.costs[cell] + padded.costs[cell + offset])
        cell += offset
    return total * (math.sqrt(2) if ax != bx and ay != by else 1.0)


@inline
def _keep_corners(trail: List) -> None:
    """Drop repeated cells and those in line with their neighbours, where it doubles back too."""
    kept = 1
    for i in range(1, len(trail)):
        x, y = trail[i].x, trail[i].y
        if kept > 1:
            a, b = trail[kept - 2], trail[kept - 1]
            kept -= (b.x - a.x) * (y - a.y) == (b.y - a.y) * (x - a.x)
        repeated = (trail[kept - 1].x == x) & (trail[kept - 1].y == y)
        trail[kept].x, trail[kept].y = x, y
        kept += 1 - repeated
    trail.resize(kept)


@shared
def finish(work: GridWorkspace) -> None:
    """Add the trail's corners to `work.line`, and measure it."""
    padded, trail, line = work.padded, work.trail, work.line
    _keep_corners(trail)
    if len(trail) == 1:  # a path has two points at least
        trail.resize(2)
        trail[1] = trail[0]
    first = len(line)
    line.resize(first + 2 * len(trail))
    length = cost = 0.0
    for i in range(len(trail)):
        a, b = trail[max(i - 1, 0)], trail[i]
        line[first + 2 * i], line[first + 2 * i + 1] = centre(padded, b.x, b.y)
        length += math.sqrt((b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y))
        if len(padded.costs):
            cost += leg_cost(padded, a.x, a.y, b.x, b.y)
    work.length = length * padded.cell_size
    work.cost = cost * padded.cell_size if len(padded.costs) else work.length
