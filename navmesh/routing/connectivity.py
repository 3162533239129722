"""Which components lead to which, by links."""

import numpy as np

from ..jit.structs import Array
from ..mesh.query.places import Places
from ..scene.query_context import QueryContext


def components_of(context: QueryContext, places: Places) -> Array:
    """The component of each spot."""
    return context.mesh.polygons["component"][places.places["polygon"]].astype(np.int64)


def reached_from(context: QueryContext, points: Array) -> tuple[Array, Array]:
    """Pairs (row, component): every component that can be reached from each point."""
    places = context.places(points)
    rows, components = places.owners, components_of(context, places)
    if not len(context.links):
        return rows, components
    onward = _link_graph(context)
    closures = {first: _closure(onward, first) for first in set(components.tolist())}
    reached = [closures[first] for first in components.tolist()]
    rows = np.repeat(rows, np.fromiter(map(len, reached), np.int64))
    return rows, np.concatenate([components[:0], *reached])


def _link_graph(context: QueryContext) -> dict[int, set[int]]:
    places = context.places(context.links[:, :4].reshape(-1, 2))
    sides = np.split(components_of(context, places), places.offsets[1:-1])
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


def are_reachable(context: QueryContext, starts: Array, goals: Array) -> Array:
    """Whether each goal can be reached from its start; false if either is off the mesh."""
    rows, components = reached_from(context, starts)
    ends, size = context.places(goals), context.mesh.components
    met = np.isin(ends.owners * size + components_of(context, ends), rows * size + components)
    return np.bincount(ends.owners[met], minlength=len(goals)) > 0
