"""Cutting a path's detours, in time proportional to its length.

A detour into a bay leaves a row or a column and comes back to it. So each cell of the trail is
linked to the next one on the same line, and the trail jumps there if the line is clear. A straight
line is a shortest way, so no jump makes the path longer.
"""

import numpy as np

from ...jit.decorators import inline, inner, shared
from ...jit.structs import Array, List, Struct, array, growing, method
from ..bits import Bits, sees
from .finish import leg_cost
from .workspace import GridWorkspace

_LOOK_AHEAD = 3  # returns to one line that are tried


class Straightener(Struct):
    """Scratch memory for `straighten`."""

    bits: Bits
    families: int  # rows and columns, and in eight directions both diagonals too
    latest: Array = array(np.int32)  # for each line, an index into the trail; maybe of an old one
    returns: List = growing(np.int32)  # for each cell of the trail and each family; 0 is none
    spent: List = growing(np.float64)  # on a grid with costs, the cost up to each cell


def straightener(bits: Bits, diagonal: bool) -> Straightener:
    """A straightener for paths in eight directions or in four."""
    latest = np.zeros(bits.rows + bits.stride, np.int32)
    return Straightener(bits=bits, families=4 if diagonal else 2, latest=latest)


@inline
def _line(trail: List, index: int, family: int, rows: int) -> int:
    """Which line of a family a cell of the trail is on."""
    x, y = trail[index].x, trail[index].y
    return (y if family else x) if family < 2 else (x + y if family == 2 else x - y + rows)


@inline
def _link_returns(tool: Straightener, trail: List, family: int) -> None:
    """Link each cell to the last cell of the trail's next stay on its line."""
    latest, returns, rows, count = tool.latest, tool.returns, tool.bits.rows, len(trail)
    previous, link, last = -1, 0, 0
    for i in range(count - 1, -1, -1):
        line = _line(trail, i, family, rows)
        if line != previous:
            later = latest[line]
            is_return = i < later < count and _line(trail, later, family, rows) == line
            previous, link, last = line, later if is_return else 0, i
        latest[line] = last
        returns[4 * i + family] = link


@inner
def _add_up_costs(tool: Straightener, work: GridWorkspace) -> None:
    trail = work.trail
    tool.spent.resize(len(trail))
    tool.spent[0] = 0.0
    for i in range(1, len(trail)):
        a, b = trail[i - 1], trail[i]
        tool.spent[i] = tool.spent[i - 1] + leg_cost(work.padded, a.x, a.y, b.x, b.y)


@inline
def _is_shortcut(tool: Straightener, work: GridWorkspace, first: int, last: int) -> bool:
    a, b = work.trail[first], work.trail[last]
    x, y = a.x + (b.x > a.x) - (b.x < a.x), a.y + (b.y > a.y) - (b.y < a.y)
    # Beside a wall the first step fails, which is much cheaper to test than the line.
    if not work.padded.open[y * work.padded.stride + x] or not sees(tool.bits, a.x, a.y, b.x, b.y):
        return False
    if len(work.padded.costs) == 0:
        return True
    return leg_cost(work.padded, a.x, a.y, b.x, b.y) < tool.spent[last] - tool.spent[first]


@inline
def _farthest_shortcut(tool: Straightener, work: GridWorkspace, index: int) -> int:
    farthest = index + 1
    for family in range(tool.families):
        later = index
        for _ in range(_LOOK_AHEAD):
            later = tool.returns[4 * later + family]
            if later == 0:
                break
            if later > farthest and _is_shortcut(tool, work, index, later):
                farthest = later
    return farthest


@method(Straightener, "run")
@shared
def _straighten(tool: Straightener, work: GridWorkspace) -> None:
    """Shorten a trail that lists every cell of its path."""
    trail, last = work.trail, len(work.trail) - 1
    dx, dy = abs(trail[last].x - trail[0].x), abs(trail[last].y - trail[0].y)
    if tool.families == 2 and last == dx + dy:
        return  # it never steps away from its goal
    tool.returns.resize(4 * len(trail))
    _link_returns(tool, trail, 0)
    _link_returns(tool, trail, 1)
    for family in range(2, tool.families):
        _link_returns(tool, trail, family)
    if len(work.padded.costs):
        _add_up_costs(tool, work)
    index, kept = 0, 1
    while index < last:
        index = _farthest_shortcut(tool, work, index)
        trail[kept] = trail[index]
        kept += 1
    trail.resize(kept)
