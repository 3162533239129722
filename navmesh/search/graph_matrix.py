"""A table of distances by Dijkstra's search over the kept arcs, which all its rows share.

A flood would sweep the same cones again for each row.
"""

import numpy as np

from ..core.batch import SLICE_WORK
from ..core.geometry import distance
from ..jit.decorators import inner, kernel
from ..jit.structs import Array, List, Struct, array, growing, record
from ..mesh.query.places import Places
from .arc_search import GraphWorkspace, begin_everywhere, reach_seen, search_everywhere
from .arcs import turn_seen_from
from .corner_graph import CornerGraph
from .flood import FloodWorkspace, Targets, reach_targets, start_flood
from .sweep import sweep

# A corner at which a path to a target can turn for the last time.
_LAST_LEG = record(length=np.float64, corner=np.int32, target=np.int32)


class GraphTable(Struct):
    graph: CornerGraph
    sources: Places
    targets: Targets
    costs: Array = array(np.float64)  # from each source (row) to each target (column)
    legs: List = growing(_LAST_LEG)


def graph_table(graph: CornerGraph, sources: Places, targets: Targets, costs: Array) -> GraphTable:
    """List what the targets see, for `graph_rows` to fill `costs`."""
    table, done = GraphTable(graph=graph, sources=sources, targets=targets, costs=costs), 0
    while done < len(targets.located.offsets) - 1:
        done = _list_legs(table, FloodWorkspace.of_thread(), done)
    return table


@kernel
def _list_legs(table: GraphTable, work: FloodWorkspace, target: int) -> int:
    mesh, located, work.expanded = table.graph.mesh, table.targets.located, 0
    while target < len(located.offsets) - 1 and work.expanded < SLICE_WORK:
        start_flood(mesh, work, located, target, target + 1, 0)
        for root in range(len(work.roots)):
            sweep(mesh, work, root)
            x, y = work.roots[root].x, work.roots[root].y
            for i in range(len(work.met)):
                corner = mesh.corners[work.met[i]]
                if turn_seen_from(corner, x, y):
                    leg = table.legs.push()
                    leg.length = distance(corner.x, corner.y, x, y)
                    leg.corner, leg.target = work.met[i], target
        target += 1
    return target


@inner
def _fill_row(table: GraphTable, work: GraphWorkspace, look: FloodWorkspace, row: int) -> None:
    graph, count = table.graph, len(table.targets.located.offsets) - 1
    begin_everywhere(graph, work)
    start_flood(graph.mesh, look, table.sources, row, row + 1, count)
    for root in range(len(look.roots)):
        sweep(graph.mesh, look, root)
        reach_targets(graph.mesh, look, table.targets, root)
        reach_seen(graph, work, look, root)
    search_everywhere(graph, work)
    costs, first = table.costs, row * count
    for i in range(count):
        costs[first + i] = look.targets[i].cost
    for i in range(len(table.legs)):
        leg = table.legs[i]
        cost = work.states[leg.corner].cost + leg.length
        costs[first + leg.target] = min(costs[first + leg.target], cost)


@kernel
def graph_rows(
    table: GraphTable, work: GraphWorkspace, look: FloodWorkspace, first: int, end: int
) -> int:
    """Fill rows of the table for a while, and return the first row left."""
    work.expanded = 0
    while first < end and work.expanded < SLICE_WORK:
        _fill_row(table, work, look, first)
        work.expanded += len(table.legs) // 16 + len(table.targets.owners)
        first += 1
    return first
