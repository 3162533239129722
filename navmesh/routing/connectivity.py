"""What can be reached from where, links included."""

import math
from collections.abc import Iterator

import numpy as np

from ..core.runs import offsets_of
from ..jit.structs import Array
from ..mesh.layout import centres
from ..mesh.query.nearest import TIE
from ..mesh.query.places import Places
from ..mesh.query.settle import LOST, MARGIN
from ..scene.placing import Endpoints
from ..scene.query_context import QueryContext
from .batch import to_nearest


def components_of(context: QueryContext, places: Array) -> Array:
    """The component of each of some PLACE records."""
    return context.mesh.polygons["component"][places["polygon"]].astype(np.int64)


def link_map(entries: Array, exits: Array) -> dict[int, set[int]]:
    """The parts that links lead to from each part, given the parts at both ends of each link."""
    onward: dict[int, set[int]] = {}
    for entry, out in zip(entries.tolist(), exits.tolist(), strict=True):
        onward.setdefault(entry, set()).add(out)
    return onward


def onward_from(onward: dict[int, set[int]], first: int) -> set[int]:
    """A part, and all that it leads to."""
    seen, waiting = {first}, [first]
    while waiting:
        fresh = onward.get(waiting.pop(), set()) - seen
        seen |= fresh
        waiting += fresh
    return seen


def reached_from(context: QueryContext, starts: Places) -> Iterator[tuple[Array, Array]]:
    """For each component that holds some of the points: those, and a mask of what it leads to."""
    onward = {}
    if links := context.links:
        onward = link_map(components_of(context, links.starts), components_of(context, links.ends))
    components = components_of(context, starts.places)
    order = np.argsort(components, kind="stable")
    firsts, cuts = np.unique(components[order], return_index=True)
    for first, points in zip(
        firsts.tolist(), np.split(starts.owners[order], cuts)[1:], strict=True
    ):
        reached = np.zeros(context.mesh.components, bool)
        reached[list(onward_from(onward, first))] = True
        yield points, reached


def are_reachable(context: QueryContext, starts: Endpoints, goals: Endpoints) -> Array:
    """Whether each goal can be reached from its start; false if either is off the mesh."""
    found = (starts.given == goals.given).all(axis=1) & (starts.states != LOST)
    here, there = starts.places, goals.places
    if context.links:
        for rows, reached in reached_from(context, here):
            ends = there.take(rows)
            found[rows[ends.owners[reached[components_of(context, ends.places)]]]] = True
        return found
    one, other = (
        ends.owners * context.mesh.components + components_of(context, ends.places)
        for ends in (here, there)
    )
    found[there.owners[np.isin(other, one)]] = True
    return found


def nearest_reachable(context: QueryContext, starts: Endpoints, goals: Array) -> Endpoints:
    """For each start, all the places that it can reach which are nearest to its goal."""
    # Rows with one goal and one component have one answer, and can then share a flood.
    located, slack = starts.places, 4 * context.snapshot.base_map.tolerance
    parts = context.mesh.polygons["component"][located.polygons]
    parts = np.where(located.counts > 1, -1 - np.arange(len(goals)), parts)
    keys = np.column_stack([goals, parts])
    _, firsts, shared = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    least, found = np.full(len(firsts), np.inf), []
    for rows, reached in reached_from(context, located.take(firsts)):
        points = goals[firsts[rows]]
        near = context.snapshot.base_map.nearest(context.mesh, points, wanted=reached, slack=slack)
        least[rows] = np.minimum(least[rows], near.distances)
        owners = near.owners.view()
        found.append((near.places.copy(), rows[owners], near.distances[owners]))
    places, owners, distances = map(np.concatenate, zip(*found, strict=True))
    tied = distances <= least[owners] * (1 + TIE) + slack
    located = Places.of(places[tied], owners[tied], len(firsts))
    return Endpoints.at(located, goals.shape[1]).take(shared)


def nearest_points(context: QueryContext, points: Array) -> Array:
    """The nearest points of the mesh, on each point's own side of the map's walls if it has one."""
    ends, mesh = context.placer.place(points, math.inf), context.mesh
    found, hidden = ends.moved, np.flatnonzero(ends.states > MARGIN)
    if len(hidden):
        base_map, width = context.snapshot.base_map, points.shape[1]
        nearest = base_map.nearest(mesh, points[hidden])
        located = Places.of(nearest.places.view(), nearest.owners.view(), len(hidden))
        found[hidden] = located.points(width)
        # Walk toward the mesh, and take the first part of it that comes into sight.
        middles = base_map.lifted(mesh, np.arange(len(mesh.polygons)), centres(mesh.layout))
        sides = (base_map.places_of(base_map.map_mesh, each) for each in (points[hidden], middles))
        walks = to_nearest(base_map.map_mesh, next(sides), next(sides), True, width)
        walks = walks.on_ground(context.provenance) if base_map.ground else walks
        turns = context.placer.place(walks.points, math.inf)
        seeing = np.flatnonzero(turns.states <= MARGIN)[::-1]
        owners = np.searchsorted(offsets_of(walks.rows["count"]), seeing, side="right") - 1
        found[hidden[owners]] = turns.moved[seeing]
    return found
