"""Who is in a crowd, and in which row."""

import math
import reprlib
from typing import Any

import numpy as np

from ..core.errors import NavMeshError
from ..jit.decorators import kernel
from ..jit.structs import Array
from .proximity import size_grid
from .state import AGENT, LONGEST_STRIDE, CrowdState


def rows_of(state: CrowdState, ids: Any, name: str = "ids") -> Array:
    """The rows of one id or many."""
    try:
        wanted = np.asarray(ids if np.ndim(ids) or not hasattr(ids, "__iter__") else list(ids))
    except (TypeError, ValueError):
        wanted = np.asarray(ids if isinstance(ids, np.ndarray) else None)
    if wanted.ndim > 1 or (wanted.size and wanted.dtype.kind not in "iu"):
        raise NavMeshError(f"{name} must be ids from Crowd.add, not {reprlib.repr(ids)}")
    wanted = wanted.reshape(-1).astype(np.int64)
    places = np.searchsorted(state.ids, wanted)
    known = places < len(state.ids)
    known[known] = state.ids[places[known]] == wanted[known]
    if not known.all():
        row = int(known.argmin())
        where = f" in row {row}" if np.ndim(ids) else ""
        raise NavMeshError(f"{name} has {wanted[row]}{where}, which is no agent of this crowd")
    return state.rows[places]


def enrol(state: CrowdState, new: Array) -> Array:
    """Add agents with ids above all others, and return their rows."""
    old, store = len(state.agents), state.store
    if old + len(new) > len(store):
        store = np.zeros(old + old // 2 + len(new), AGENT)
        store[:old] = state.agents
    store[old : old + len(new)] = new
    rows = np.arange(old, old + len(new))
    state.store, state.agents = store, store[: old + len(new)]
    state.ids, state.rows = np.append(state.ids, new["id"]), np.append(state.rows, rows)
    return rows


def dismiss(state: CrowdState, rows: Array) -> None:
    """Remove the agents in some distinct rows. The last agents fill the holes."""
    agents, count = state.agents, len(state.agents) - len(rows)
    holes, movers = rows[rows < count], np.setdiff1d(np.arange(count, len(agents)), rows)
    gone = np.searchsorted(state.ids, agents["id"][rows])
    agents[holes] = agents[movers]
    state.rows[np.searchsorted(state.ids, agents["id"][holes])] = holes
    state.agents = state.store[:count]
    state.ids, state.rows = np.delete(state.ids, gone), np.delete(state.rows, gone)


def sort_by_place(state: CrowdState) -> None:
    """Put the agents in the order of the last step's cells, which spares the processor's cache."""
    order = state.bodies["row"][: len(state.agents)]
    new_rows = np.empty(len(order), np.int64)
    new_rows[order] = np.arange(len(order))
    state.store = state.agents = state.agents.take(order)
    state.rows = new_rows[state.rows]


@kernel
def _extremes(state: CrowdState) -> tuple[float, float, float]:
    total, largest, beat = 0.0, 0.0, math.inf
    for row in range(len(state.agents)):
        agent = state.agents[row]
        total, largest = total + agent.radius, max(largest, agent.radius)
        beat = min(beat, agent.radius / agent.speed)
    return total, largest, beat


def measure(state: CrowdState) -> float:
    """Fit the grid to those present, and return the longest step that is safe for them."""
    total, state.largest_radius, beat = _extremes(state)
    size_grid(state, total / len(state.agents))
    return LONGEST_STRIDE * beat
