"""Paths that may use links: A* over the links, which walks a leg only when it might pay."""

import math
from typing import Any

import numpy as np

from ..core.arguments import NO_LIMIT
from ..core.batch import FOUND, NO_WAY, PART_WAY
from ..core.geometry import distance
from ..core.heap import ENTRY, heap_pop, heap_push
from ..core.scratch import Scratch
from ..jit.decorators import inline, inner, shared
from ..jit.spans import part_of
from ..jit.structs import Array, List, Struct, array, growing, method, record
from ..mesh.mesh import Mesh
from ..mesh.query.probe import PLACE
from .engine import Engine
from .query import walk

# The way to a link's end. `rest` is a lower bound from there on.
_HOP = record(link=np.int32, parent=np.int32, cost=np.float64, rest=np.float64, done=np.bool_)


class Links(Struct):
    """Each direction of each link that an agent can use, sorted by the component of its end."""

    mesh: Mesh
    starts: Array = array(PLACE)
    ends: Array = array(PLACE)
    costs: Array = array(np.float64)
    lengths: Array = array(np.float64)
    offsets: Array = array(np.int64)  # of the links that end in each component
    # The cost of the walk from link i's end to link j's start; 0 until some query needs it.
    # Threads may race to fill an entry, with the same number.
    walks: Array = array(np.float64)
    least_price: float


class LinkWorkspace(Scratch):
    hops: List = growing(_HOP)  # one for each link from which the goal can be reached
    heap: List = growing(ENTRY)
    listed: List = growing(np.int64)  # by component: the stamp at which its links became hops
    stamp: int


class WithLinks(Struct):
    """One thread's way to travel on a map with links."""

    links: Links
    work: LinkWorkspace


@inline
def _component(links: Links, place: Any) -> int:
    return links.mesh.polygons[place.polygon].component


@inline
def _at_least(links: Links, a: Any, b: Any) -> float:
    """A lower bound on the cost of the walk between two places."""
    apart = _component(links, a) != _component(links, b)
    return math.inf if apart else links.least_price * distance(a.x, a.y, b.x, b.y)


@inner
def _at_least_to_any(links: Links, place: Any, others: Array) -> float:
    least = math.inf
    for i in range(len(others)):
        least = min(least, _at_least(links, place, others[i]))
    return least


@inner
def _list_hops_into(links: Links, own: LinkWorkspace, component: int) -> None:
    if own.listed[component] != own.stamp:
        own.listed[component] = own.stamp
        for link in range(links.offsets[component], links.offsets[component + 1]):
            hop = own.hops.push()
            hop.link, hop.done = link, False


@inner
def _list_hops(links: Links, own: LinkWorkspace, starts: Array, goals: Array) -> bool:
    """List the links that lead to a goal, and say whether a start is among where they begin."""
    own.hops.resize(0)
    own.listed.resize(links.mesh.components)
    own.stamp += 1
    for i in range(len(goals)):
        _list_hops_into(links, own, _component(links, goals[i]))
    done, joined = 0, False
    while done < len(own.hops):
        entry = links.starts[own.hops[done].link]
        joined |= _at_least_to_any(links, entry, starts) < math.inf
        _list_hops_into(links, own, _component(links, entry))
        done += 1
    return joined


@inner
def _bound_the_rest(links: Links, hops: List, goals: Array, limit: float) -> None:
    """For each hop, the cost from its end to the goal if there were no walls, up to `limit`."""
    for i in range(len(hops)):
        hops[i].rest = min(_at_least_to_any(links, links.ends[hops[i].link], goals), limit)
    while True:
        nearest, least = -1, limit
        for i in range(len(hops)):
            if not hops[i].done and hops[i].rest + links.costs[hops[i].link] < least:
                nearest, least = i, hops[i].rest + links.costs[hops[i].link]
        if nearest < 0:
            break
        hops[nearest].done, entry = True, links.starts[hops[nearest].link]
        for i in range(len(hops)):
            gap = _at_least(links, links.ends[hops[i].link], entry)
            hops[i].rest = min(hops[i].rest, least + gap)
    for i in range(len(hops)):
        hops[i].done = False


@inline
def _one(places: Array, link: int) -> Array:
    return part_of(places, link, link + 1)


@inner
def _walk_cost(engine: Engine, work: Any, starts: Array, goals: Array) -> float:
    status, _, cost = walk(engine, work, starts, goals)
    work.expanded += 1  # so that a budget bounds the legs in plain sight too
    return cost if status == FOUND else math.inf


@inner
def _queue_legs(mode: WithLinks, before: int, origins: Array, cost: float, limit: float) -> None:
    """Queue the walks from the end of a hop (-1: the start), at their straight-line cost."""
    links, hops = mode.links, mode.work.hops
    for i in range(len(hops)):
        if not hops[i].done:
            leg = _at_least_to_any(links, links.starts[hops[i].link], origins)
            hope = cost + leg + links.costs[hops[i].link] + hops[i].rest
            if hope < limit:
                heap_push(mode.work.heap, hope, (before + 1) * len(hops) + i)


@inner
def _cost_between(links: Links, engine: Engine, work: Any, one: int, other: int) -> float:
    """The cost of the walk from one link to another."""
    slot = one * len(links.costs) + other
    cost = links.walks[slot]
    if cost == 0:
        cost = _walk_cost(engine, work, _one(links.ends, one), _one(links.starts, other))
        if work.expanded < work.budget:
            links.walks[slot] = cost
    return cost


@inner
def _best_last_hop(
    mode: WithLinks, engine: Engine, work: Any, starts: Array, goals: Array, least: float
) -> int:
    """The last hop of the cheapest way if that costs under `least`, or -1."""
    links, hops, heap, best = mode.links, mode.work.hops, mode.work.heap, -1
    _bound_the_rest(links, hops, goals, least)
    heap.resize(0)
    _queue_legs(mode, -1, starts, 0.0, least)
    while len(heap) and heap[0].key < least and work.expanded < work.budget:
        key = heap[0].key
        item = heap_pop(heap)  # a leg, or its complement once it has been walked
        before, index = max(item, ~item) // len(hops) - 1, max(item, ~item) % len(hops)
        hop = hops[index]
        if hop.done:
            continue
        if item >= 0:
            if before < 0:
                cost = _walk_cost(engine, work, starts, _one(links.starts, hop.link))
            else:
                cost = _cost_between(links, engine, work, hops[before].link, hop.link)
                cost += hops[before].cost
            heap_push(heap, cost + links.costs[hop.link] + hop.rest, ~item)
            continue
        hop.done, hop.cost, hop.parent = True, key - hop.rest, before
        if hop.cost + _at_least_to_any(links, links.ends[hop.link], goals) < least:
            cost = hop.cost + _walk_cost(engine, work, _one(links.ends, hop.link), goals)
            if cost < least:
                best, least = index, cost
        _queue_legs(mode, index, _one(links.ends, hop.link), hop.cost, least)
    return best


@inner
def _join_legs(
    mode: WithLinks, engine: Engine, work: Any, starts: Array, goals: Array, last: int
) -> tuple[float, float]:
    """Walk the legs of the way that ends with hop `last`. Returns its length and cost."""
    links, hops, index = mode.links, mode.work.hops, -1
    while last >= 0:  # turn the chain round
        hops[last].parent, index, last = index, last, hops[last].parent
    length, cost = 0.0, 0.0
    while True:
        link = hops[index].link if index >= 0 else -1
        aim = _one(links.starts, link) if link >= 0 else goals
        _, leg_length, leg_cost = walk(engine, work, starts, aim)
        length, cost = length + leg_length, cost + leg_cost
        if work.needs_line and leg_length == 0:
            work.out.pop()
        if link < 0:
            return length, cost
        if work.needs_line:
            work.link_legs.append(len(work.out) - 1)
        length, cost = length + links.lengths[link], cost + links.costs[link]
        starts, index = _one(links.ends, link), hops[index].parent


@method(WithLinks, "travel")
@shared
def _travel(
    mode: WithLinks, engine: Engine, work: Any, starts: Array, goals: Array
) -> tuple[int, float, float]:
    before, needs_line = len(work.out), work.needs_line
    status, length, cost = walk(engine, work, starts, goals)
    if status > NO_WAY or status == PART_WAY:
        return status, length, cost
    if not _list_hops(mode.links, mode.work, starts, goals):
        return status, length, cost
    work.needs_line = 0
    last = _best_last_hop(mode, engine, work, starts, goals, cost * (1 - 1e-12))
    work.needs_line = needs_line
    if last < 0 and (status == FOUND or work.expanded < work.budget):
        return status, length, cost
    work.out.resize(before)
    work.budget = NO_LIMIT  # these legs have been paid for
    if last < 0:  # the budget ran out first, so no way is known: stay put
        _, length, cost = walk(engine, work, starts, starts)
        return PART_WAY, length, cost
    length, cost = _join_legs(mode, engine, work, starts, goals, last)
    return FOUND, length, cost
