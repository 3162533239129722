"""What stands between a Grid and its kernels: tables made on demand, and each thread's searches."""

import contextlib
import functools
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..core.arguments import NO_LIMIT
from ..jit.decorators import entry_point
from ..jit.structs import Array, Struct
from .bits import Bits, pack, repack
from .options import Options, settle, tightest_heuristic
from .padded_cells import PaddedCells
from .search.astar import GeneralAStar, general_astar, plain_astar
from .search.bstar import bstar
from .search.hierarchical import Hierarchy
from .search.jps import jump_points
from .search.query import Query, answer
from .search.straighten import straightener
from .search.theta import theta
from .search.tiles import RoughMap
from .search.wavefront import wavefront
from .search.workspace import NODE, GridWorkspace

_PLANS_KEPT = 64
_TIE_BREAK = 2.0**-30  # times the longest path, it is less than one step


class GridTables:
    """What is derived from a board. Threads share it, and an edit keeps it up to date."""

    def __init__(self, padded: PaddedCells) -> None:
        self.padded = padded
        self._bits: Bits | None = None
        self._rough_maps: dict[int, RoughMap] = {}

    @property
    def nbytes(self) -> int:
        """The memory of the board and of the tables made so far."""
        parts: list[Any] = [self.padded, self._bits, *self._rough_maps.values()]
        return sum(part.nbytes for part in parts if part is not None)

    def bits(self) -> Bits:
        """The packed cells."""
        self._bits = self._bits or pack(self.padded)
        return self._bits

    def rough_map(self, tile_size: int) -> RoughMap:
        """The tiles of one size."""
        size = min(tile_size, max(self.padded.rows, self.padded.stride))
        if size not in self._rough_maps:
            self._rough_maps[size] = RoughMap(self.padded, size)
        return self._rough_maps[size]

    def write(self, cells: Array, walkable: Array) -> None:
        """Change some of the user's cells."""
        padded = self.padded
        indices = (cells[:, 1] + 1) * padded.stride + cells[:, 0] + 1
        opened = indices[walkable & (padded.open[indices] == 0)]
        if len(opened) and len(padded.costs):
            padded.cheapest = min(padded.cheapest, padded.costs[opened].min())
        if len(opened) and len(padded.walls):
            padded.walls = padded.walls[:0]  # the mesh's walls no longer describe this map
        if self._bits is not None:
            repack(self._bits, padded, indices[:0])  # compiles before anything has changed
        for rough_map in self._rough_maps.values():
            rough_map.note_edit(cells)
        padded.open[indices] = walkable
        if self._bits is not None:
            repack(self._bits, padded, indices)


def _search(options: Options, tables: GridTables) -> Struct:
    """The struct whose `run` kernel is the chosen method."""
    method, diagonal = options.method, options.diagonal
    if method == "bstar":
        return bstar(tables.padded, wants_path=True)
    if method == "jps":
        return jump_points(tables.bits())
    if method == "theta":
        return theta(tables.bits(), options.straighten)
    if method == "hierarchical":
        tiles = tables.rough_map(options.tile_size).tiles
        return Hierarchy(tiles=tiles, fine=plain_astar(diagonal))
    if method == "best-first":
        return general_astar(tables.padded, diagonal, "manhattan", weight=1.0, memory=_TIE_BREAK)
    weight = 0.0 if method == "dijkstra" else options.weight
    if _is_exact(options) and not len(tables.padded.costs):
        return plain_astar(diagonal, weight)
    return general_astar(tables.padded, diagonal, options.heuristic, weight, memory=1.0)


def _is_exact(options: Options) -> bool:
    """Whether this is an optimal method with its default settings."""
    default = options.weight == 1 and options.heuristic == tightest_heuristic(options.diagonal)
    return default and options.method in ("astar", "dijkstra", "jps")


class Plan:
    """One set of options, ready to run on one thread. Hold `lock` until the answer is read."""

    def __init__(
        self, options: Options, purpose: str, tables: GridTables, state: "_ThreadState"
    ) -> None:
        self.lock, self.work = state.lock, state.work
        search = bstar(tables.padded, False) if purpose == "reachable" else _search(options, tables)
        # A trace or a budget needs the cells in order.
        in_any_order = purpose == "path" and options.max_expansions == NO_LIMIT
        if in_any_order and _is_exact(options) and isinstance(search, GeneralAStar):
            search = wavefront(state.work, search)
        # An exact path has no detours, and Theta* straightens its own.
        straighten = options.straighten and not _is_exact(options) and options.method != "theta"
        query = Query(work=state.work, budget=options.max_expansions, snap=options.snap)
        query.partial, query.tracing = options.partial, purpose == "trace"
        self.arguments = (
            query,
            search,
            bstar(tables.padded, False) if options.partial else None,
            straightener(tables.bits(), options.diagonal) if straighten else None,
        )
        self.refresh: Callable[[], None] | None = None
        if options.method == "hierarchical":
            self.refresh = tables.rough_map(options.tile_size).refresh

    @functools.cached_property
    def answer(self) -> Callable[[float, float, float, float], int]:
        """The kernel for one query, given the ends."""
        kernel = entry_point(answer, *self.arguments, 0.0, 0.0, 0.0, 0.0)
        return functools.partial(kernel, *self.arguments)

    def line(self) -> Array:
        """A copy of the points that the last call left."""
        return self.work.line.view().reshape(-1, 2).copy()


class _ThreadState:
    """One thread's workspace and plans."""

    def __init__(self, padded: PaddedCells) -> None:
        self.lock = threading.RLock()
        # The system hands out these zeros page by page, as searches touch them.
        nodes, marks = np.zeros(len(padded.open), NODE), np.zeros(len(padded.open), np.int32)
        self.work = GridWorkspace(padded=padded, nodes=nodes, marks=marks)
        self.plans: dict[tuple[Any, ...], Plan] = {}


class Planner:
    """Hands out plans, and keeps searches and edits apart."""

    def __init__(self, padded: PaddedCells) -> None:
        self.tables = GridTables(padded)
        self._local = threading.local()
        self._states: weakref.WeakSet[_ThreadState] = weakref.WeakSet()
        self._gate = threading.Lock()  # held to make tables or thread states, and to edit

    def plan(self, key: tuple[Any, ...]) -> Plan:
        """This thread's plan for a purpose ("path", "trace" or "reachable") and then `Options`."""
        try:
            return self._local.plans[key]
        except (AttributeError, KeyError, TypeError, ValueError):
            pass
        options = Options(*key[1:])
        options = settle(options, len(self.tables.padded.costs) > 0 and key[0] != "reachable")
        with self._gate:
            if not hasattr(self._local, "state"):
                self._local.state = _ThreadState(self.tables.padded)
                self._local.plans = self._local.state.plans
                self._states.add(self._local.state)
            plan = Plan(options, key[0], self.tables, self._local.state)
        if len(self._local.plans) >= _PLANS_KEPT:
            self._local.plans.clear()
        with contextlib.suppress(TypeError):  # a valid option may be an array of no dimensions
            self._local.plans[key] = plan
        return plan

    @contextlib.contextmanager
    def editing(self) -> Iterator[GridTables]:
        """Wait for the searches under way, and hold back new ones."""
        with self._gate, contextlib.ExitStack() as stack:
            for state in list(self._states):
                stack.enter_context(state.lock)
            yield self.tables
