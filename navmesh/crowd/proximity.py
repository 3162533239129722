"""Finding the agents near a point: a grid of cells, folded into a table the size of the crowd.

Cells that are side by side stay so in the table, so a row of cells is one run of bodies.
"""

import math

import numpy as np

from ..jit.decorators import inline, inner
from ..jit.structs import List
from .state import BODY, CrowdState

MOST_CELLS = 12  # that a search reaches each way; the table is wide enough for no cell to repeat


def size_grid(state: CrowdState, mean_radius: float) -> None:
    """Fit the grid to the number and the radii of the agents."""
    count = len(state.agents)
    size = max(2048, 1 << (2 * count).bit_length())
    if len(state.cell_starts) != size + 2:
        state.cell_starts, state.cell_stride = np.zeros(size + 2, np.int32), math.isqrt(size) | 1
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
        cell = (_column(state, agent.y) * state.cell_stride + _column(state, agent.x)) & mask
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
def find_bodies(state: CrowdState, found: List, x: float, y: float, reach: float) -> None:
    """List the bodies that overlap a disc."""
    found.resize(0)
    size, span = len(state.cell_starts) - 2, reach + state.largest_radius
    left = _column(state, x - span)
    width = _column(state, x + span) - left + 1
    for line in range(_column(state, y - span), _column(state, y + span) + 1):
        first = (line * state.cell_stride + left) & (size - 1)
        _scan(state, found, first, min(first + width, size), x, y, reach)
        if first + width > size:
            _scan(state, found, 0, first + width - size, x, y, reach)
