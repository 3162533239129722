"""Voiding the ways from a polygon that are nowhere the shortest.

A way that is shortest from some point is also shortest from where it leaves the polygon. So it is
enough to compare ways along that edge.
"""

import math
from typing import Any

from ..core.geometry import distance
from ..core.jit import inline, inner
from ..mesh.mesh import Mesh
from .labels import Labelling, from_spread, spread, unspread
from .offers import Offers

_HALVINGS = 6
_MOST_RIVALS = 48  # keeps the work linear where a polygon sees thousands of corners


@inline
def _surely(mesh: Mesh, cost: float) -> float:
    """A cost, raised so that a tie is never lost to rounding."""
    return cost * (1 + 1e-9) + 4 * mesh.tolerance


@inline
def _beaten_until(along: float, aside: float, lead: float) -> float:
    """How far along an edge the way by its end beats the way by a corner that is `lead` nearer."""
    if along + lead <= 0:
        return math.inf
    return 0.5 * (along - lead + aside * aside / (along + lead))


@inner
def _yield_to_vertex(mesh: Mesh, labels: Labelling, job: Offers, edge: int) -> None:
    """Take from each way the stretch where going by the corner at an edge's start is shorter."""
    corner, before = mesh.edges[edge].corner, mesh.edges[edge].previous
    spread(labels, corner)
    for i in range(len(job.met)):
        rival, index = labels.spread[job.met[i]], job.hubs[job.met[i]].first
        while index >= 0:
            way = job.ways[index]
            index, out = way.next, job.exits[way.exit]
            if way.low > way.high or (out.edge != edge and out.edge != before):
                continue
            if rival == math.inf:
                rival = from_spread(labels, labels.order[job.met[i]], 0.0)
            lead = _surely(mesh, rival) - way.cost
            if out.edge == edge:
                way.low = max(way.low, _beaten_until(out.along, out.aside, lead))
            else:
                beaten = _beaten_until(out.length - out.along, out.aside, lead)
                way.high = min(way.high, out.length - beaten)
    unspread(labels, corner)


@inline
def cost_at(job: Offers, way: Any, along: float) -> float:
    """A way's cost from a point along its edge."""
    return way.cost + distance(along, 0.0, job.exits[way.exit].along, job.exits[way.exit].aside)


@inline
def _loses(mesh: Mesh, job: Offers, way: Any, rival: Any, along: float) -> bool:
    return cost_at(job, way, along) > _surely(mesh, cost_at(job, rival, along))


@inner
def _loses_until(mesh: Mesh, job: Offers, way: Any, rival: Any, start: float, end: float) -> float:
    """How far from `start`, where a way loses to a rival, it surely goes on losing toward `end`."""
    # The gap between the two has one extreme, where their corners are in line.
    a, b = job.exits[way.exit], job.exits[rival.exit]
    extreme = (a.along * b.aside - b.along * a.aside) / (b.aside - a.aside)
    if (extreme - start) * (end - extreme) > 0 and not _loses(mesh, job, way, rival, extreme):
        end = extreme
    elif _loses(mesh, job, way, rival, end):
        return end
    for _ in range(_HALVINGS):
        middle = 0.5 * (start + end)
        start, end = (middle, end) if _loses(mesh, job, way, rival, middle) else (start, middle)
    return start


@inline
def _yield_to_way(mesh: Mesh, job: Offers, way: Any, rival: Any) -> None:
    """Take from both ends of a way's stretch what a rival through the same edge does better."""
    if rival.low <= way.low <= rival.high and _loses(mesh, job, way, rival, way.low):
        way.low = _loses_until(mesh, job, way, rival, way.low, min(way.high, rival.high))
        if way.low == way.high:
            way.low = math.inf
            return
    if rival.low <= way.high <= rival.high and _loses(mesh, job, way, rival, way.high):
        way.high = _loses_until(mesh, job, way, rival, way.high, max(way.low, rival.low))


@inner
def _admit(mesh: Mesh, job: Offers, index: int) -> None:
    """Let a way and the latest of `job.rivals` narrow each other. Keep those that are left."""
    way, rivals = job.ways[index], job.rivals
    kept = first = max(len(rivals) - _MOST_RIVALS, 0)
    for i in range(first, len(rivals)):
        rival = job.ways[rivals[i]]
        if max(way.low, rival.low) <= min(way.high, rival.high):
            if job.exits[way.exit].edge == job.exits[rival.exit].edge:
                _yield_to_way(mesh, job, way, rival)
                _yield_to_way(mesh, job, rival, way)
        rivals[kept] = rivals[i]
        kept += rival.low <= rival.high
    rivals.resize(kept)
    if way.low <= way.high:
        rivals.append(index)


@inner
def void_beaten_ways(mesh: Mesh, labels: Labelling, job: Offers, polygon: int) -> None:
    """Narrow the ways that `collect_ways` found for a polygon."""
    for edge in range(mesh.polygons[polygon].first, mesh.polygons[polygon].end):
        if mesh.edges[edge].corner >= 0:
            _yield_to_vertex(mesh, labels, job, edge)
    for i in range(len(job.met)):
        for _ in range(2):  # what one rival took may bring the next within reach
            job.rivals.resize(0)
            index = job.hubs[job.met[i]].first
            while index >= 0:
                way = job.ways[index]
                if way.low <= way.high and job.exits[way.exit].edge >= 0:
                    _admit(mesh, job, index)
                index = way.next
