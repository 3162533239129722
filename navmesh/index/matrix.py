"""A table of distances from the index: each point's distance to each hub is worked out once."""

import math

import numpy as np

from ..core.batch import SLICE_WORK
from ..core.runs import offsets_of
from ..jit.decorators import inner, kernel
from ..jit.structs import Array, List, Struct, array, growing, record
from ..mesh.query.places import Places
from ..search.flood import FloodWorkspace, Targets, reach_targets, start_flood
from ..search.sweep import sweep
from .query import Index, to_hub

_REACH = record(cost=np.float64, hub=np.int32, target=np.int32)
_DENSE = 6  # a hub that one target in this many knows gets a full row, which is quicker to scan


class _Reaches(Struct):
    found: List = growing(_REACH)


class HubTable(Struct):
    index: Index
    sources: Places
    targets: Targets
    costs: Array = array(np.float64)  # from each source (row) to each target (column)
    dense_row: Array = array(np.int64)  # for each hub, where its full row starts, or -1
    dense: Array = array(np.float64)
    offsets: Array = array(np.int64)  # for each other hub, its part of `sparse`
    sparse: Array = array(_REACH)


def hub_table(index: Index, sources: Places, targets: Targets, costs: Array) -> HubTable:
    """List the targets by hub, for `hub_rows` to fill `costs`."""
    reaches, count = _Reaches(), len(targets.located.offsets) - 1
    _reach_hubs(index, targets, reaches)
    found = reaches.found.view()
    sizes = np.bincount(found["hub"], minlength=len(index.mesh.corners))
    full = sizes * _DENSE > count
    dense_row = np.where(full, (np.cumsum(full) - 1) * count, -1)
    hubs = HubTable(index=index, sources=sources, targets=targets, costs=costs)
    hubs.dense_row, hubs.offsets = dense_row, offsets_of(sizes * ~full)
    hubs.dense, hubs.sparse = (
        np.full(full.sum() * count, np.inf),
        np.empty(hubs.offsets[-1], _REACH),
    )
    hubs.offsets[1:] = hubs.offsets[:-1].copy()  # each moves up to its place as the hub fills
    _sort_reaches(hubs, reaches)
    return hubs


@kernel
def _reach_hubs(index: Index, targets: Targets, reaches: _Reaches) -> None:
    for i in range(len(targets.owners)):
        place = targets.located.places[i]
        for group in range(index.offsets[place.polygon], index.offsets[place.polygon + 1]):
            cost, label = to_hub(index, group, place.x, place.y, math.inf)
            if label >= 0:
                reach = reaches.found.push()
                reach.cost, reach.hub, reach.target = (
                    cost,
                    index.groups[group].hub,
                    targets.owners[i],
                )


@kernel
def _sort_reaches(hubs: HubTable, reaches: _Reaches) -> None:
    for i in range(len(reaches.found)):
        reach = reaches.found[i]
        if hubs.dense_row[reach.hub] >= 0:
            at = hubs.dense_row[reach.hub] + reach.target
            hubs.dense[at] = min(hubs.dense[at], reach.cost)
        else:
            hubs.sparse[hubs.offsets[reach.hub + 1]] = reach
            hubs.offsets[reach.hub + 1] += 1


@inner
def _through_hub(hubs: HubTable, hub: int, cost: float, row: int, count: int) -> None:
    costs, dense, first = hubs.costs, hubs.dense, hubs.dense_row[hub]
    for i in range(count if first >= 0 else 0):
        total = cost + dense[first + i]
        costs[row + i] = total if total < costs[row + i] else costs[row + i]
    for i in range(hubs.offsets[hub], hubs.offsets[hub + 1]):
        at, total = row + hubs.sparse[i].target, cost + hubs.sparse[i].cost
        costs[at] = total if total < costs[at] else costs[at]


@kernel
def hub_rows(hubs: HubTable, work: FloodWorkspace, first: int, end: int) -> int:
    """Fill rows of the table for a while, and return the first row left."""
    index, sources = hubs.index, hubs.sources
    count, work.expanded = len(hubs.targets.located.offsets) - 1, 0
    while first < end and work.expanded < SLICE_WORK:
        start_flood(index.mesh, work, sources, first, first + 1, count)
        for root in range(len(work.roots)):  # the targets in plain view
            sweep(index.mesh, work, root)
            reach_targets(index.mesh, work, hubs.targets, root)
        for i in range(count):
            hubs.costs[first * count + i] = work.targets[i].cost
        for i in range(sources.offsets[first], sources.offsets[first + 1]):
            place = sources.places[i]
            for group in range(index.offsets[place.polygon], index.offsets[place.polygon + 1]):
                cost, label = to_hub(index, group, place.x, place.y, math.inf)
                if label >= 0:
                    _through_hub(hubs, index.groups[group].hub, cost, first * count, count)
        first += 1
        work.expanded += count + 1000
    return first
