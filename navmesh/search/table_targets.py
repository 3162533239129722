"""Fitting a `GraphTable` to its targets: the legs of those at corners, and the arcs that matter."""

from typing import Any

import numpy as np

from ..core.geometry import is_same
from ..jit.decorators import inline, kernel
from ..jit.structs import Array, List, Struct, array, growing
from .arcs import ARC, Arcs, angle_at, fill_arcs, turn_seen_from
from .cones import EITHER, LEFT, RIGHT
from .corner_graph import CornerGraph
from .graph_matrix import GraphTable

_NEVER = 2**16


class _Useful(Struct):
    # For each corner and turn: the least angle at which a way goes on to a target, and its arcs.
    needs: Array = array(np.int64)
    runs: Array = array(np.int64)
    arcs: List = growing(ARC)


def fitted(table: GraphTable) -> GraphTable:
    """The table, ready for `graph_rows`."""
    graph, count = table.graph, len(table.graph.arcs.runs)
    job = _Useful(needs=np.full(count, _NEVER), runs=np.empty(count, np.int64))
    _finish_legs(table, job)
    fill_arcs(graph.mesh, graph.arcs)
    if graph.arcs.runs.all():  # there was room for them
        while _lower_needs(graph.arcs, job):
            pass
        _keep_useful(graph.arcs, job)
        useful = Arcs(**graph.arcs.fields() | {"runs": job.runs, "arcs": job.arcs.copy()})
        table.graph = CornerGraph(**graph.fields() | {"arcs": useful})
    return table


@kernel
def _finish_legs(table: GraphTable, job: _Useful) -> None:
    mesh, located = table.graph.mesh, table.targets.located
    for i in range(len(table.legs)):
        leg = table.legs[i]
        corner = mesh.corners[leg.corner]
        for k in range(located.offsets[leg.target], located.offsets[leg.target + 1]):
            x, y = located.places[k].x, located.places[k].y
            for turn in range(RIGHT, LEFT + 1):
                if turn_seen_from(corner, x, y) & (EITHER ^ turn):  # going back turns the other way
                    run = 2 * leg.corner + turn - RIGHT
                    job.needs[run] = min(job.needs[run], angle_at(corner, turn, x, y, 1.0))
    # A source may see a target at a corner, and yet leave the target's own polygon in shadow.
    for k in range(len(located.places)):
        place = located.places[k]
        for edge in range(mesh.polygons[place.polygon].first, mesh.polygons[place.polygon].end):
            vertex = mesh.edges[edge]
            if vertex.corner >= 0 and is_same(vertex.x, vertex.y, place.x, place.y):
                leg = table.legs.push()
                leg.length, leg.corner, leg.target = 0.0, vertex.corner, table.targets.owners[k]


@inline
def _is_useful(job: _Useful, arc: Any) -> bool:
    right, left = job.needs[2 * (arc.to >> 2)], job.needs[2 * (arc.to >> 2) + 1]
    return min(right if arc.to & RIGHT else _NEVER, left if arc.to & LEFT else _NEVER) < arc.limit


@kernel
def _lower_needs(kept: Arcs, job: _Useful) -> bool:
    """Go once over the arcs, and say whether any more of them were found to lead to a target."""
    lowered = False
    for run in range(len(job.needs)):
        for i in range(~kept.runs[run] >> 32, ~kept.runs[run] & 0xFFFFFFFF):
            if kept.arcs[i].angle >= job.needs[run]:
                break
            if _is_useful(job, kept.arcs[i]):
                job.needs[run], lowered = kept.arcs[i].angle, True
    return lowered


@kernel
def _keep_useful(kept: Arcs, job: _Useful) -> None:
    """Leave out the arcs that lead to no target, such as those into other bays."""
    for run in range(len(job.needs)):
        first = len(job.arcs)
        for i in range(~kept.runs[run] >> 32, ~kept.runs[run] & 0xFFFFFFFF):
            if _is_useful(job, kept.arcs[i]):
                job.arcs.append(kept.arcs[i])
        job.runs[run] = ~(first << 32 | len(job.arcs))
