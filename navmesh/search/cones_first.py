"""The exact search of large maps: cones for a short way, and arcs for a long one.

Looking round from both ends and finding arcs cost more than a short way over cones does.
"""

from typing import Any

import numpy as np

from ..core.geometry import distance
from ..jit.decorators import inner
from ..jit.structs import method
from ..mesh.mesh import Mesh
from .arc_search import GraphWorkspace
from .corner_graph import CornerGraph, shortest_by_arcs
from .engine import MeshEngine
from .exact import Exact, shortest

LARGE_MAP = 500  # vertices; a smaller map is not worth compiling both searches
_NEAR = 12  # times the usual spacing of the vertices
_SHORT_WAY = 160  # expansions


class ConesFirst(MeshEngine):
    workspace = GraphWorkspace
    exact: Exact
    graph: CornerGraph
    near: float  # ends that are farther apart go straight to the arcs


def near_on(mesh: Mesh) -> float:
    """How far apart the ends of a short way can be."""
    x, y = mesh.edges["x"], mesh.edges["y"]
    return _NEAR * float(np.sqrt(np.ptp(x) * np.ptp(y) / len(mesh.layout.points)))


@method(ConesFirst, "solve")
@inner
def _solve(engine: ConesFirst, work: GraphWorkspace, start: Any, goal: Any) -> float:
    if distance(start.x, start.y, goal.x, goal.y) < engine.near:
        budget, work.budget = work.budget, work.expanded + _SHORT_WAY
        cost = shortest(engine.exact, work, start, goal)
        is_short, work.budget, work.complete = work.expanded < work.budget, budget, 1
        if is_short:
            return cost
    return shortest_by_arcs(engine.graph, work, start, goal)
