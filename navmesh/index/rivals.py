"""Turning away the ways from a polygon that are nowhere the shortest.

A way that is shortest from some point is also shortest from where it leaves the polygon. So it is
enough to compare ways along that edge.
"""

import math
from typing import Any

from ..core.geometry import cross, distance
from ..jit.decorators import inline, inner
from ..jit.variants import on_globe
from ..mesh.mesh import Mesh
from .labels import Labelling, from_spread, spread, unspread
from .ways import End, Ways, cost_at, point_along

_HALVINGS = 6
_MOST_RIVALS = 48  # keeps the work linear where a polygon sees thousands of corners


@inline
def _surely(mesh: Mesh, cost: float) -> float:
    """A cost, raised so that a tie is never lost to rounding."""
    return cost * (1 + 1e-9) + 4 * mesh.tolerance


@inline
def _beaten_until(_mesh: Mesh, _end: End, out: Any, lead: float, is_last: bool) -> float:
    """How far from an edge's end the way by it beats that by a corner which is `lead` nearer."""
    along = out.length - out.along if is_last else out.along
    if along + lead <= 0:
        return math.inf
    return 0.5 * (along - lead + out.aside * out.aside / (along + lead))


@inner
def _gain_at(mesh: Mesh, out: Any, gap: float, is_last: bool) -> float:
    """How much nearer an end of an exit is than its corner, to the point `gap` from that end."""
    x, y = point_along(mesh, out, out.length - gap if is_last else gap)
    end = mesh.edges[mesh.edges[out.edge].next if is_last else out.edge]
    corner = mesh.corners[out.corner]
    return distance(corner.x, corner.y, x, y) - distance(end.x, end.y, x, y)


@on_globe(_beaten_until)
@inline
def _beaten_along_arc(mesh: Mesh, end: End, out: Any, lead: float, is_last: bool) -> float:
    if end.gain_far > lead:  # the gain only falls from the end on
        return math.inf
    if end.gain_near <= lead:
        return 0.0
    near, far = end.near, end.far
    for _ in range(_HALVINGS):
        middle = 0.5 * (near + far)
        near, far = (middle, far) if _gain_at(mesh, out, middle, is_last) > lead else (near, middle)
    return near


@inline
def turn_to_sight(_mesh: Mesh, _job: Ways, _out: Any, _low: float, _high: float) -> None:
    """Get ready for the ways through a stretch of an exit."""


@on_globe(turn_to_sight)
@inner
def _measure_gains(mesh: Mesh, job: Ways, out: Any, low: float, high: float) -> None:
    for is_last in (False, True):
        end = job.end if is_last else job.start
        if out.edge >= 0 and end.corner >= 0:
            end.near, end.far = (out.length - high, out.length - low) if is_last else (low, high)
            end.gain_near = _gain_at(mesh, out, end.near, is_last)
            end.gain_far = _gain_at(mesh, out, end.far, is_last)


@inner
def _move_end(labels: Labelling, end: End, corner: int) -> None:
    if end.corner == corner:
        return
    if end.corner >= 0:
        unspread(labels, end.costs, end.corner)
    while len(end.asked):
        end.costs[end.asked.pop()] = math.inf
    end.corner = corner
    if corner >= 0:
        spread(labels, end.costs, corner)


@inline
def turn_to_edge(mesh: Mesh, labels: Labelling, job: Ways, edge: int) -> None:
    """Get ready for the ways that leave by an edge."""
    if edge >= 0:
        _move_end(labels, job.start, mesh.edges[edge].corner)
        _move_end(labels, job.end, mesh.edges[mesh.edges[edge].next].corner)


@inline
def _end_to_hub(mesh: Mesh, labels: Labelling, end: End, hub: int) -> float:
    if end.costs[hub] == math.inf:
        end.costs[hub] = from_spread(labels, end.costs, labels.order[hub], 0.0)
        end.asked.append(hub)
    return _surely(mesh, end.costs[hub])


@inline
def _yield_to_ends(mesh: Mesh, labels: Labelling, job: Ways, way: Any, hub: int) -> None:
    """Take from a way's stretch where going by a corner at either end of the edge is shorter."""
    out = job.exits[way.exit]
    if job.start.corner >= 0:
        lead = _end_to_hub(mesh, labels, job.start, hub) - way.cost
        way.low = max(way.low, _beaten_until(mesh, job.start, out, lead, False))
    if job.end.corner >= 0 and way.low <= way.high:
        lead = _end_to_hub(mesh, labels, job.end, hub) - way.cost
        beaten = _beaten_until(mesh, job.end, out, lead, True)
        way.high = min(way.high, out.length - beaten)


@inline
def _loses(mesh: Mesh, job: Ways, way: Any, rival: Any, along: float) -> bool:
    return cost_at(mesh, job, way, along) > _surely(mesh, cost_at(mesh, job, rival, along))


@inline
def _in_line_at(_mesh: Mesh, a: Any, b: Any) -> float:
    """Where an edge is in line with the corners of two of its exits."""
    return (a.along * b.aside - b.along * a.aside) / (b.aside - a.aside)


@on_globe(_in_line_at)
@inline
def _on_great_circle_at(mesh: Mesh, a: Any, b: Any) -> float:
    p, q, start = mesh.corners[a.corner], mesh.corners[b.corner], mesh.edges[a.edge]
    end = mesh.edges[start.next]
    side = cross(p.x, p.y, q.x, q.y, start.x, start.y)
    return a.length * side / (side - cross(p.x, p.y, q.x, q.y, end.x, end.y))


@inner
def _loses_until(mesh: Mesh, job: Ways, way: Any, rival: Any, start: float, end: float) -> float:
    """How far from `start`, where a way loses to a rival, it surely goes on losing toward `end`."""
    # The gap between the two has one extreme, where their corners are in line.
    extreme = _in_line_at(mesh, job.exits[way.exit], job.exits[rival.exit])
    if (extreme - start) * (end - extreme) > 0 and not _loses(mesh, job, way, rival, extreme):
        end = extreme
    elif _loses(mesh, job, way, rival, end):
        return end
    for _ in range(_HALVINGS):
        middle = 0.5 * (start + end)
        start, end = (middle, end) if _loses(mesh, job, way, rival, middle) else (start, middle)
    return start


@inline
def _yield_to_way(mesh: Mesh, job: Ways, way: Any, rival: Any) -> None:
    """Take from both ends of a way's stretch what a rival through the same edge does better."""
    if rival.low <= way.low <= rival.high and _loses(mesh, job, way, rival, way.low):
        way.low = _loses_until(mesh, job, way, rival, way.low, min(way.high, rival.high))
        if way.low == way.high:
            way.low = math.inf
            return
    if rival.low <= way.high <= rival.high and _loses(mesh, job, way, rival, way.high):
        way.high = _loses_until(mesh, job, way, rival, way.high, max(way.low, rival.low))


@inner
def _yield_to_others(mesh: Mesh, job: Ways, way: Any) -> None:
    """Let a new way and the latest ones through its edge narrow each other."""
    before = way
    for _ in range(_MOST_RIVALS):
        if before.next < 0 or way.low > way.high:
            return
        rival = job.ways[before.next]
        if job.exits[rival.exit].edge != job.exits[way.exit].edge:
            return
        if max(way.low, rival.low) <= min(way.high, rival.high):
            _yield_to_way(mesh, job, way, rival)
            _yield_to_way(mesh, job, rival, way)
        if rival.low > rival.high:
            before.next = rival.next
        else:
            before = rival
        job.steps += 1


@inline
def offer_way(mesh: Mesh, labels: Labelling, job: Ways, held: Any, low: float, high: float) -> None:
    """Add the way by one of the latest sight's labels, unless others beat it everywhere."""
    hub, way = job.hubs[held.hub], job.ways.push()
    if hub.stamp != job.stamp:
        hub.stamp, hub.first = job.stamp, -1
        job.met.append(held.hub)
    way.cost, way.low, way.high = held.cost, low, high
    way.exit, way.label, way.next = len(job.exits) - 1, held.label, hub.first
    if job.exits[way.exit].edge >= 0:
        _yield_to_ends(mesh, labels, job, way, held.hub)
        if way.low <= way.high:
            _yield_to_others(mesh, job, way)
    hub.first = len(job.ways) - 1 if way.low <= way.high else job.ways.pop().next
