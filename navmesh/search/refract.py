"""The cheapest line through a corridor whose polygons have prices."""

import math
from typing import Any

import numpy as np

from ..core.geometry import POINT, distance, nearest_on_segment, segment_distance
from ..core.lines import add_point
from ..jit.decorators import inline, inner
from ..jit.spans import part_of
from ..jit.structs import List, growing, record
from ..mesh.mesh import Mesh
from .corridor import Corridors, PortalWorkspace, line_length
from .funnel import pull_taut
from .workspace import copy_points

ROUGH, FINE = 1e-2, 1e-5  # the last step of a crossing, as a share of the line
_ROUNDS = 40
_TRIES = 5  # places tried at each border in a round; the middle one is where it is
_STOP = record(x=np.float64, y=np.float64, cost=np.float64, parent=np.int64)


class RefractWorkspace(PortalWorkspace):
    borders: List = growing(np.int32)  # the portal of each point of the line, or -1 if no border
    trial: List = growing(POINT)
    stops: List = growing(_STOP)


@inline
def _price_after(engine: Corridors, work: RefractWorkspace, portal: int) -> float:
    return engine.prices[engine.mesh.edges[work.portals[portal]].polygon]


@inline
def _shared_length(mesh: Mesh, p: Any, q: Any, a: Any, b: Any) -> float:
    """How much of the leg from p to q lies on the edge from a to b."""
    length = distance(a.x, a.y, b.x, b.y)
    dx, dy = (b.x - a.x) / length, (b.y - a.y) / length
    start, end = (p.x - a.x) * dx + (p.y - a.y) * dy, (q.x - a.x) * dx + (q.y - a.y) * dy
    low, high = max(min(start, end), 0.0), min(max(start, end), length)
    for along in (low, high):
        gap = segment_distance(a.x + along * dx, a.y + along * dy, p.x, p.y, q.x, q.y)
        if gap > mesh.tolerance:
            return 0.0
    return max(high - low, 0.0)


@inner
def _saving(engine: Corridors, work: RefractWorkspace, polygon: int, first: int, end: int) -> float:
    """What the legs from point `first` to `end` save by running along a cheaper neighbour."""
    mesh, saving = engine.mesh, 0.0
    for edge in range(mesh.polygons[polygon].first, mesh.polygons[polygon].end):
        a = mesh.edges[edge]
        other = mesh.edges[a.twin].polygon if a.twin >= 0 else polygon
        rebate = engine.prices[polygon] - engine.prices[other]
        for i in range(first, end if rebate > 0 else first):
            p, q = work.line[i], work.line[i + 1]
            saving += rebate * _shared_length(mesh, p, q, a, mesh.edges[a.next])
    return saving


@inner
def _border_savings(engine: Corridors, work: RefractWorkspace, polygon: int) -> float:
    """`_pull` charges the corridor's own side of a border, but the cheaper side counts."""
    saving, first, end = 0.0, 0, 0
    for portal in range(len(work.portals) + 1):
        if portal == 0 or work.borders[end] == portal - 1:  # a new stretch of one price
            first, end = end, end + 1
            while end < len(work.line) - 1 and work.borders[end] < 0:
                end += 1
        if portal > 0:
            polygon = engine.mesh.edges[work.portals[portal - 1]].polygon
        saving += _saving(engine, work, polygon, first, end)
    return saving


@inner
def _pull(engine: Corridors, work: RefractWorkspace, polygon: int, crossings: List) -> float:
    """Make `work.line` taut between the crossings of borders, and return its cost.

    `crossings` has the start, a point on each portal, and the goal. Fills `work.borders`.
    """
    work.line.resize(0)
    work.borders.resize(0)
    add_point(work.line, crossings[0].x, crossings[0].y)
    price, first, cost, count = engine.prices[polygon], 0, 0.0, len(work.portals)
    for portal in range(count + 1):
        if portal < count and _price_after(engine, work, portal) == price:
            continue
        before, end = len(work.line), crossings[portal + 1]
        pull_taut(engine.mesh, work, part_of(work.portals, first, portal), end.x, end.y)
        cost += price * line_length(work, before - 1)
        while len(work.borders) < len(work.line):
            work.borders.append(-1)
        if portal < count:
            work.borders[len(work.line) - 1] = portal
            price, first = _price_after(engine, work, portal), portal + 1
    work.surcharge = cost - line_length(work, 0)
    return cost


@inner
def _add_stop(
    work: RefractWorkspace, x: float, y: float, price: float, first: int, end: int
) -> None:
    """Add a place to stop, reached from the best of stops `first` to `end`."""
    stop = work.stops.push()
    stop.x, stop.y, stop.cost, stop.parent = x, y, math.inf if end else 0.0, -1
    for before in range(first, end):
        cost = work.stops[before].cost + price * distance(
            work.stops[before].x, work.stops[before].y, x, y
        )
        if cost < stop.cost:
            stop.cost, stop.parent = cost, before


@inner
def _try_moves(engine: Corridors, work: RefractWorkspace, polygon: int, step: float) -> float:
    """Fill `work.trial` with the crossings, each moved along its border as is best for all.

    Returns what the line would then cost, if it kept its corners.
    """
    copy_points(work.rough, work.trial)
    work.stops.resize(0)
    price, first, end = engine.prices[polygon], 0, 0
    for i in range(len(work.line)):
        here, portal = work.line[i], work.borders[i]
        if portal < 0:
            _add_stop(work, here.x, here.y, price, first, end)
        else:
            a = engine.mesh.edges[work.portals[portal]]
            b = engine.mesh.edges[a.next]
            share = step / distance(a.x, a.y, b.x, b.y)
            for k in range(-(_TRIES // 2), _TRIES // 2 + 1):
                x, y = here.x + k * share * (b.x - a.x), here.y + k * share * (b.y - a.y)
                x, y = nearest_on_segment(x, y, a.x, a.y, b.x, b.y)
                _add_stop(work, x, y, price, first, end)
            price = _price_after(engine, work, portal)
        first, end = end, len(work.stops)
    stop = first
    for i in range(len(work.line) - 1, -1, -1):
        if work.borders[i] >= 0:
            moved = work.trial[work.borders[i] + 1]
            moved.x, moved.y = work.stops[stop].x, work.stops[stop].y
        stop = work.stops[stop].parent
    return work.stops[first].cost


@inner
def refract(engine: Corridors, work: RefractWorkspace, polygon: int, last: float) -> float:
    """Fill `work.line` from the corridor that starts in `polygon`, and return its true cost.

    Only moves that lower the cost are kept, so the line is never dearer than the search's own.
    """
    mesh, borders, price = engine.mesh, 0, engine.prices[polygon]
    for portal in range(len(work.portals)):
        borders += _price_after(engine, work, portal) != price
        price = _price_after(engine, work, portal)
        a, point = mesh.edges[work.portals[portal]], work.rough[portal + 1]
        b = mesh.edges[a.next]
        point.x, point.y = nearest_on_segment(point.x, point.y, a.x, a.y, b.x, b.y)
    least = _pull(engine, work, polygon, work.rough)
    saving, length = _border_savings(engine, work, polygon), line_length(work, 0)
    step = length / 16
    for _ in range(_ROUNDS if borders else 0):
        gain = 0.0
        if _try_moves(engine, work, polygon, step) < least * (1 - 1e-13):
            cost = _pull(engine, work, polygon, work.trial)
            # A move that seems to gain may take a leg off a border, into the dearer side.
            rebate = _border_savings(engine, work, polygon)
            gain = (least - saving) - (cost - rebate)
            if gain > 1e-13 * least:
                least, saving = cost, rebate
                copy_points(work.trial, work.rough)
            else:
                _pull(engine, work, polygon, work.rough)
        if gain < 1e-4 * least:
            step /= 4
        if step < last * length:
            break
    work.surcharge -= saving
    return least - saving
