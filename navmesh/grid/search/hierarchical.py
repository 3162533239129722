"""Search in two levels: Dijkstra's over rough tiles gives waypoints, and A* fills in the detail.

A* aims a few waypoints ahead and keeps only the first half of each leg, so the path follows the
route without having to pass through any waypoint.
"""

import numpy as np

from ...core.batch import FOUND, NO_WAY, PART_WAY
from ...core.heap import ENTRY, heap_pop, heap_push
from ...jit.decorators import inline, inner, shared
from ...jit.structs import List, Struct, growing, method
from ..padded_cells import split
from .astar import PlainAStar, astar
from .tiles import Tiles, region_at
from .workspace import ROUGH, GridWorkspace, improves, new_generation, reach, spend

_STRIDE = 2  # waypoints from one leg's aim to the next's
_DETOUR = 1.05  # the guess at how much obstacles lengthen the way across a tile


class Hierarchy(Struct):
    """The two levels."""

    tiles: Tiles
    fine: PlainAStar
    heap: List = growing(ENTRY)
    waypoints: List = growing(np.int32)  # cells, from the goal back to the start


@inline
def _between(search: Hierarchy, first: int, second: int) -> float:
    a, b = search.tiles.regions[first], search.tiles.regions[second]
    dx, dy = abs(a.x - b.x), abs(a.y - b.y)
    return (max(dx, dy) + search.fine.slant * min(dx, dy)) * (1 if a.clear & b.clear else _DETOUR)


@inline
def _expand(search: Hierarchy, work: GridWorkspace, index: int) -> None:
    regions, nodes = search.tiles.regions, work.rough_nodes
    parent = nodes[index].parent
    for link in range(regions[index].first_link, regions[index].end_link):
        other = search.tiles.links[link]
        if nodes[other].stamp > work.generation:
            continue
        a, b = regions[parent], regions[other]
        # Links join only the sides of tiles, but a turn in the route is walked as one diagonal.
        source = parent if a.tile_x != b.tile_x and a.tile_y != b.tile_y else index
        cost = nodes[source].cost + _between(search, source, other)
        if improves(nodes, other, cost, work.generation):
            reach(nodes, other, cost, index, work.generation)
            heap_push(search.heap, cost, other)


@inner
def _plan_route(search: Hierarchy, work: GridWorkspace, start: int, goal: int) -> int:
    """List the waypoints to the goal, or else to the region that came nearest to it."""
    tiles, nodes, stride = search.tiles, work.rough_nodes, work.padded.stride
    nodes.resize(max(len(nodes), len(tiles.regions)))
    generation = new_generation(work)
    (x, y), (gx, gy) = split(start, stride), split(goal, stride)
    first, target = (
        region_at(tiles, x, y),
        region_at(tiles, gx, gy) if work.padded.open[goal] else -1,
    )
    reach(nodes, first, 0.0, first, generation)
    search.heap.resize(0)
    heap_push(search.heap, 0.0, first)
    status, last, least = NO_WAY, first, 2**62
    while len(search.heap):
        index = heap_pop(search.heap)
        if nodes[index].stamp != generation:
            continue
        nodes[index].stamp = generation + 1
        x, y = tiles.regions[index].x, tiles.regions[index].y
        gap = 0 if index == target else (x - gx) * (x - gx) + (y - gy) * (y - gy)
        if gap < least:
            last, least = index, gap
        # Half of a budget is kept for the detail, or a search cut short would have no path at all.
        if index == target or 2 * work.expanded + 2 > work.budget:
            status = FOUND if index == target else PART_WAY
            break
        spend(work, y * stride + x, ROUGH)
        _expand(search, work, index)
    search.waypoints.resize(0)
    search.waypoints.append(goal)
    index = nodes[last].parent if status == FOUND else last
    while index != first:
        search.waypoints.append(tiles.regions[index].y * stride + tiles.regions[index].x)
        index = nodes[index].parent
    return status


@method(Hierarchy, "run")
@shared
def _hierarchical(search: Hierarchy, work: GridWorkspace, start: int, goal: int) -> int:
    status, trail = _plan_route(search, work, start, goal), work.trail
    if status == NO_WAY:
        astar(search.fine, work, start, start)
        return NO_WAY
    aim = len(search.waypoints) - _STRIDE
    while True:
        aim, first = max(aim - _STRIDE, 0), len(trail)
        status = astar(search.fine, work, start, search.waypoints[aim])
        if aim == 0 or status != FOUND:
            return status
        half = (first + len(trail)) >> 1
        start = trail[half].y * work.padded.stride + trail[half].x
        trail.resize(half)  # the next leg starts with that cell
