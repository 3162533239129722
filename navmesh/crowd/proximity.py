"""Finding the agents near a point: a grid of cells, folded into a table the size of the crowd.

Cells that are side by side stay so in the table, so a row of cells is one run of bodies.
Each sheet starts at its own place in the table, so a search does not meet the other floors.
"""

import math
from typing import Any

import numpy as np

from ..core.geometry import distance
from ..jit.decorators import inline, inner
from ..jit.structs import List
from .floors import leads_to, list_sheets, shares_floor, sheet_under
from .state import BODY, CrowdState, Senses

MOST_CELLS = 12  # that a search reaches each way; the table is wide enough for no cell to repeat
_ARM = 1.5  # sums of two radii, within which agents could touch round a corner in one step
_SPREAD = 0.618  # of the table between sheets; the golden ratio spaces any number evenly


def size_grid(state: CrowdState, mean_radius: float) -> None:
    """Fit the grid to the number and the radii of the agents."""
    count = len(state.agents)
    size = max(2048, 1 << (2 * count).bit_length())
    if len(state.cell_starts) != size + 2:
        state.cell_starts, state.cell_stride = np.zeros(size + 2, np.int32), math.isqrt(size) | 1
        state.sheet_stride = int(_SPREAD * size)
        state.settled_areas = np.zeros(size // 2, np.float32)
        state.bodies, state.cells = np.zeros(size // 2, BODY), np.zeros(size // 2, np.int32)
    state.cell_size = max(5 * mean_radius, state.largest_radius)


@inline
def _column(state: CrowdState, x: float) -> int:
    return math.floor(x * (1 / state.cell_size))


@inner
def count_cells(state: CrowdState) -> None:
    """Give each agent its cell, and make room there for `claim_body`."""
    starts, mask = state.cell_starts, len(state.cell_starts) - 3
    for i in range(len(starts)):
        starts[i] = 0
    for row in range(len(state.agents)):
        agent = state.agents[row]
        cell = _column(state, agent.y) * state.cell_stride + _column(state, agent.x)
        cell = (cell + sheet_under(state, agent.facet) * state.sheet_stride) & mask
        state.cells[row] = cell
        starts[cell + 2] += 1
    for i in range(2, len(starts)):
        starts[i] += starts[i - 1]


@inline
def claim_body(state: CrowdState, row: int) -> int:
    """The place of an agent among the bodies. Once all have claimed theirs, searches work."""
    slot = state.cells[row] + 1
    state.cell_starts[slot] += 1
    return state.cell_starts[slot] - 1


@inline
def _scan(
    state: CrowdState, found: List, first: int, end: int, x: float, y: float, reach: float
) -> None:
    bodies, count = state.bodies, len(found)
    first, end = state.cell_starts[first], state.cell_starts[end]
    found.resize(count + end - first)
    for i in range(first, end):
        dx, dy, limit = bodies[i].x - x, bodies[i].y - y, reach + bodies[i].radius
        found[count] = i
        count += dx * dx + dy * dy < limit * limit  # a branch here would be a coin toss
    found.resize(count)


@inner
def _search(state: CrowdState, found: List, sheet: int, x: float, y: float, reach: float) -> None:
    size, span = len(state.cell_starts) - 2, reach + state.largest_radius
    left = _column(state, x - span)
    width = _column(state, x + span) - left + 1
    for line in range(_column(state, y - span), _column(state, y + span) + 1):
        first = (line * state.cell_stride + left + sheet * state.sheet_stride) & (size - 1)
        _scan(state, found, first, min(first + width, size), x, y, reach)
        if first + width > size:
            _scan(state, found, 0, first + width - size, x, y, reach)


@inline
def _meets(state: CrowdState, senses: Senses, agent: Any, body: Any) -> bool:
    """By a seam, one that is level with an agent may be under the stair that it is taking."""
    if len(senses.sheets) > 1 and body.facet != agent.facet:
        if distance(agent.x, agent.y, body.x, body.y) > _ARM * (agent.radius + body.radius):
            return leads_to(state, senses.probe, agent, body.x, body.y, body.facet)
    return shares_floor(state, senses, agent, body.x, body.y, body.facet)


@inner
def _search_floor(
    state: CrowdState, senses: Senses, agent: Any, x: float, y: float, reach: float
) -> None:
    found, span = senses.found, distance(agent.x, agent.y, x, y) + reach + state.largest_radius
    list_sheets(state, senses, agent, span)
    for k in range(len(senses.sheets)):
        count = len(found)
        _search(state, found, senses.sheets[k], x, y, reach)
        for i in range(count, len(found)):
            body, found[count] = state.bodies[found[i]], found[i]
            if sheet_under(state, body.facet) == senses.sheets[k]:
                count += _meets(state, senses, agent, body)
        found.resize(count)


@inline
def find_bodies(
    state: CrowdState, senses: Senses, agent: Any, x: float, y: float, reach: float
) -> None:
    """List in `senses.found` the bodies on an agent's floor that overlap a disc."""
    senses.found.resize(0)
    if state.has_heights:
        _search_floor(state, senses, agent, x, y, reach)
    else:
        _search(state, senses.found, 0, x, y, reach)
