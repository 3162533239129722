"""The exact search of very large maps: cones for a short way, and arcs for a long one.

Finding a corner's arcs takes longer the farther it sees, and on such a map few are known yet.
"""

from typing import Any

from ..jit.decorators import inner
from ..jit.structs import method
from .corner_graph import CornerGraph, GraphWorkspace, shortest_by_arcs
from .engine import MeshEngine
from .exact import Exact, shortest

LARGE_MAP = 50_000  # vertices
_SHORT_WAY = 256  # expansions


class ConesFirst(MeshEngine):
    workspace = GraphWorkspace
    exact: Exact
    graph: CornerGraph


@method(ConesFirst, "solve")
@inner
def _solve(engine: ConesFirst, work: GraphWorkspace, start: Any, goal: Any) -> float:
    budget, work.budget = work.budget, work.expanded + _SHORT_WAY
    cost = shortest(engine.exact, work, start, goal)
    is_short, work.budget, work.complete = work.expanded < work.budget, budget, 1
    return cost if is_short else shortest_by_arcs(engine.graph, work, start, goal)
