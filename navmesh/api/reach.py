"""Which components lead to which, by links."""

import numpy as np

from ..core.structs import Array
from ..mesh.spots import Spots
from .traveller import Traveller


def components_of(traveller: Traveller, spots: Spots) -> Array:
    """The component of each spot."""
    return traveller.mesh.polygons["component"][spots.spots["polygon"]].astype(np.int64)


def reached_from(traveller: Traveller, points: Array) -> tuple[Array, Array]:
    """Pairs (row, component): every component that can be reached from each point."""
    spots = traveller.spots(points)
    rows, components = spots.owners, components_of(traveller, spots)
    if not len(traveller.links):
        return rows, components
    onward = _link_graph(traveller)
    closures = {first: _closure(onward, first) for first in set(components.tolist())}
    reached = [closures[first] for first in components.tolist()]
    rows = np.repeat(rows, np.fromiter(map(len, reached), np.int64))
    return rows, np.concatenate([components[:0], *reached])


def _link_graph(traveller: Traveller) -> dict[int, set[int]]:
    spots = traveller.spots(traveller.links[:, :4].reshape(-1, 2))
    sides = np.split(components_of(traveller, spots), spots.offsets[1:-1])
    onward: dict[int, set[int]] = {}
    for entries, exits in zip(sides[::2], sides[1::2], strict=True):
        for entry in entries.tolist():
            onward.setdefault(entry, set()).update(exits.tolist())
    return onward


def _closure(onward: dict[int, set[int]], first: int) -> Array:
    seen, waiting = {first}, [first]
    while waiting:
        fresh = onward.get(waiting.pop(), set()) - seen
        seen |= fresh
        waiting += fresh
    return np.array(sorted(seen))


def are_reachable(traveller: Traveller, starts: Array, goals: Array) -> Array:
    """Whether each goal can be reached from its start; false if either is off the mesh."""
    rows, components = reached_from(traveller, starts)
    ends, size = traveller.spots(goals), traveller.mesh.components
    met = np.isin(ends.owners * size + components_of(traveller, ends), rows * size + components)
    return np.bincount(ends.owners[met], minlength=len(goals)) > 0
