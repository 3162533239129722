"""Paths that may use links: A* over the links, which walks a leg only when it might pay."""

import math
from typing import Any

import numpy as np

from ..core.arguments import NO_LIMIT
from ..core.geometry import distance
from ..core.heap import heap_pop, heap_push
from ..jit.decorators import inner
from ..jit.structs import Array, Struct, array, method, record
from .query import FOUND, NO_WAY, PART_WAY, walk
from .workspace import Workspace

# One direction of a link.
LINK = record(x0=np.float64, y0=np.float64, x1=np.float64, y1=np.float64, cost=np.float64)


class Links(Struct):
    """The ways to travel on a map with links, for one engine."""

    links: Array = array(LINK)
    # The cost of the walk from link i's end to link j's start; 0 until some query needs it.
    # Threads may race to fill an entry, with the same number.
    walks: Array = array(np.float64)
    least_price: float


@inner
def _bound_the_rest(ways: Links, work: Workspace, x1: float, y1: float, limit: float) -> None:
    """For each link, the cost from its end to the goal if there were no walls, up to `limit`."""
    count = len(ways.links)
    work.hops.resize(count)
    for i in range(count):
        hop, link = work.hops[i], ways.links[i]
        hop.rest, hop.done = (
            min(ways.least_price * distance(link.x1, link.y1, x1, y1), limit),
            False,
        )
    while True:
        nearest, least = -1, limit
        for i in range(count):
            if not work.hops[i].done and work.hops[i].rest + ways.links[i].cost < least:
                nearest, least = i, work.hops[i].rest + ways.links[i].cost
        if nearest < 0:
            break
        work.hops[nearest].done, x, y = True, ways.links[nearest].x0, ways.links[nearest].y0
        for i in range(count):
            gap = ways.least_price * distance(ways.links[i].x1, ways.links[i].y1, x, y)
            work.hops[i].rest = min(work.hops[i].rest, least + gap)
    for i in range(count):
        work.hops[i].done = False


@inner
def _walk_cost(engine: Any, work: Workspace, x0: float, y0: float, x1: float, y1: float) -> float:
    status, _, cost = walk(engine, work, x0, y0, x1, y1)
    return cost if status == FOUND else math.inf


@inner
def _queue_legs(
    ways: Links, work: Workspace, link: int, x: float, y: float, cost: float, limit: float
) -> None:
    """Queue the walks from the end of a link (-1: the start), at their straight-line cost."""
    count = len(ways.links)
    for i in range(count):
        entry = ways.links[i]
        hope = cost + ways.least_price * distance(x, y, entry.x0, entry.y0) + entry.cost
        if not work.hops[i].done and hope + work.hops[i].rest < limit:
            heap_push(work.hop_heap, hope + work.hops[i].rest, (link + 1) * count + i)


@inner
def _best_last_link(
    ways: Links,
    engine: Any,
    work: Workspace,
    x0: float,
    y0: float,
    x1: float,
    y1: float,
    least: float,
) -> int:
    """The last link of the cheapest way if that costs under `least`, or -1."""
    count, heap, best = len(ways.links), work.hop_heap, -1
    _bound_the_rest(ways, work, x1, y1, least)
    heap.resize(0)
    _queue_legs(ways, work, -1, x0, y0, 0.0, least)
    while len(heap) and heap[0].key < least and work.expanded < work.budget:
        key = heap[0].key
        item = heap_pop(heap)  # a leg, or its complement once it has been walked
        before, index = max(item, ~item) // count - 1, max(item, ~item) % count
        link, hop = ways.links[index], work.hops[index]
        if hop.done:
            continue
        if item >= 0:
            if before < 0:
                cost = _walk_cost(engine, work, x0, y0, link.x0, link.y0)
            else:
                cost, origin = ways.walks[before * count + index], ways.links[before]
                if cost == 0:
                    cost = _walk_cost(engine, work, origin.x1, origin.y1, link.x0, link.y0)
                    if work.expanded < work.budget:
                        ways.walks[before * count + index] = cost
                cost += work.hops[before].cost
            heap_push(heap, cost + link.cost + hop.rest, ~item)
            continue
        hop.done, hop.cost, hop.parent = True, key - hop.rest, before
        if hop.cost + ways.least_price * distance(link.x1, link.y1, x1, y1) < least:
            cost = hop.cost + _walk_cost(engine, work, link.x1, link.y1, x1, y1)
            if cost < least:
                best, least = index, cost
        _queue_legs(ways, work, index, link.x1, link.y1, hop.cost, least)
    return best


@inner
def _join_legs(
    ways: Links, engine: Any, work: Workspace, x: float, y: float, x1: float, y1: float, last: int
) -> tuple[float, float]:
    """Walk the legs of the way that ends with link `last`. Returns its length and cost."""
    index = -1
    while last >= 0:  # turn the chain round
        work.hops[last].parent, index, last = index, last, work.hops[last].parent
    length, cost = 0.0, 0.0
    while True:
        to_x, to_y = (ways.links[index].x0, ways.links[index].y0) if index >= 0 else (x1, y1)
        _, leg_length, leg_cost = walk(engine, work, x, y, to_x, to_y)
        length, cost = length + leg_length, cost + leg_cost
        if work.needs_line and leg_length == 0:
            work.out.pop()
        if index < 0:
            return length, cost
        link = ways.links[index]
        if work.needs_line:
            work.link_legs.append(len(work.out) - 1)
        length, cost = length + distance(link.x0, link.y0, link.x1, link.y1), cost + link.cost
        x, y, index = link.x1, link.y1, work.hops[index].parent


@method(Links, "travel")
@inner
def _travel(
    ways: Links, engine: Any, work: Workspace, x0: float, y0: float, x1: float, y1: float
) -> tuple[int, float, float]:
    before, needs_line = len(work.out), work.needs_line
    status, length, cost = walk(engine, work, x0, y0, x1, y1)
    if status > NO_WAY or status == PART_WAY:
        return status, length, cost
    work.needs_line = 0
    last = _best_last_link(ways, engine, work, x0, y0, x1, y1, cost * (1 - 1e-12))
    work.needs_line = needs_line
    if last < 0 and (status == FOUND or work.expanded < work.budget):
        return status, length, cost
    work.out.resize(before)
    work.budget = NO_LIMIT  # these legs have been paid for
    if last < 0:  # the budget ran out first, so nothing is known: stay put
        _, length, cost = walk(engine, work, x0, y0, x0, y0)
        return PART_WAY, length, cost
    length, cost = _join_legs(ways, engine, work, x0, y0, x1, y1, last)
    return FOUND, length, cost
