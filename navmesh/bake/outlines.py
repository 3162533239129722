"""The fifth step: the outlines of the plates, by marching squares.

An outline is made of *walls*, of *borders* with other plates, and of the tile's *rim*.
"""

import math

import numpy as np

from ..core.geometry import nearest_on_segment
from ..jit.decorators import inline, inner, kernel
from .ground import step_ahead
from .level import refill
from .plates import OFF_NODE, off_plane
from .tile import BORDER_EDGE, RIM_EDGE, WALL_EDGE, Tile, heading, height_near, neighbour

_SMOOTH = 1 / 128  # two planes that are this near over a cell have no crease between them
GRAIN = 2.0**-16  # coordinates are multiples of this, so that a plate can be moved exactly


@kernel
def trace_outlines(tile: Tile) -> None:
    """Fill the tile's points and edges."""
    tile.points.resize(1)
    tile.edges.resize(1)
    refill(tile.points_of, 3 * len(tile.samples))
    low, right, top = tile.apron, tile.width - tile.apron - 1, tile.height - tile.apron - 1
    for a in range(1, len(tile.samples)):
        here = tile.samples[a]
        if not (low <= here.x < right and low <= here.y < top):
            continue
        b, d = neighbour(tile, a, 0), neighbour(tile, a, 1)
        c = neighbour(tile, b, 1)
        if not c or not d or c != neighbour(tile, d, 0):  # then none of them has room
            continue
        corners, square = (a, b + 0, c + 0, d + 0), here.y * tile.width + here.x
        plate, samples = here.plate, tile.samples
        if plate != samples[b].plate or plate != samples[c].plate or plate != samples[d].plate:
            _trace_square(tile, square, corners)
        is_rim = here.y == low, here.x + 1 == right, here.y + 1 == top, here.x == low
        if is_rim[0] or is_rim[1] or is_rim[2] or is_rim[3]:
            for side in range(4):
                if is_rim[side]:
                    _trace_rim(tile, square, corners[side], side)


@inline
def _add_point(tile: Tile, x: float, y: float) -> int:
    new = tile.points.push()
    new.x, new.y = math.floor(x / GRAIN) * GRAIN, math.floor(y / GRAIN) * GRAIN
    new.wall = new.inner = new.outer = new.edge = new.wall_edge = new.is_wall_end = 0
    new.first_edge = new.is_pinned = new.vertices = 0
    return len(tile.points) - 1


@inner
def _room_ahead(tile: Tile, inside: int, direction: int, outer: int) -> float:
    """How far one can go toward a neighbour that has too little room."""
    here, (dx, dy), least = tile.samples[inside], heading(direction), math.inf
    for seed in (tile.rooms[inside].seeds, tile.rooms[outer].seeds):
        while seed:
            x, y = tile.seeds[seed].x - here.x, tile.seeds[seed].y - here.y
            ahead, depth = x * dx + y * dy, tile.agent.outline**2 - (x * dy - y * dx) ** 2
            if ahead > 0 and depth > 0:
                least = min(least, ahead - math.sqrt(depth))
            seed = tile.seeds[seed].next
    return least if least < 1 else 0.0


@inner
def _border_ahead(tile: Tile, sample: int, direction: int, other: int) -> float:
    """How far it is to a neighbour's plate. On smooth ground, the older plate ends at its slack."""
    a, b = tile.samples[sample], tile.samples[other]
    near, far = height_near(b, a.x, a.y) - a.z, b.z - height_near(a, b.x, b.y)
    if max(abs(near), abs(far)) > _SMOOTH:
        return (
            near / (near - far) if near * far <= 0 else step_ahead(tile, sample, direction, other)
        )
    plate = tile.plates[min(a.plate, b.plate)]
    near, far = off_plane(plate, a) - plate.slack, off_plane(plate, b) - plate.slack
    return near / (near - far) if near * far < 0 else 0.5


@inner
def _crossing(tile: Tile, sample: int, direction: int) -> int:
    """The point where an outline passes between a sample and its neighbour."""
    other = neighbour(tile, sample, direction)
    if direction >= 2:
        sample, other, direction = other, sample, direction - 2
    here = tile.samples[sample]
    point = tile.points_of[3 * sample + direction]
    if point:
        return point
    inside, outer = (sample, other) if here.plate else (other, sample)
    if tile.samples[outer].plate:
        t = _border_ahead(tile, sample, direction, other)
    elif here.plate:
        t = _room_ahead(tile, inside, direction, outer)
    else:
        t = 1 - _room_ahead(tile, inside, direction + 2, outer)
    t = min(max(t, OFF_NODE), 1 - OFF_NODE)
    point = _add_point(tile, here.x + t * (1 - direction), here.y + t * direction)
    tile.points[point].inner, tile.points[point].outer = inside, outer
    tile.points_of[3 * sample + direction] = point
    return point


@inner
def _add_edge(tile: Tile, square: int, a: int, b: int, left: int, right: int) -> None:
    """Edges between the same two plates all run the same way. A rim has no sample to its right."""
    samples, index = tile.samples, len(tile.edges)
    if samples[left].plate < samples[right].plate:
        a, b, left, right = b, a, right, left
    new = tile.edges.push()
    new.a, new.b, new.left, new.right, new.is_done = a, b, left, right, 0
    new.left_plate, new.right_plate = samples[left].plate, samples[right].plate
    new.y, new.x = divmod(np.uint32(square), np.uint32(tile.width))
    new.kind = BORDER_EDGE if new.right_plate else WALL_EDGE if right else RIM_EDGE
    new.next, tile.edges_at[square] = tile.edges_at[square], index
    for end in (a, b):
        point = tile.points[end]
        point.first_edge = point.first_edge or index
        first = tile.edges[point.first_edge]
        if first.kind != new.kind or first.left_plate != new.left_plate:
            point.is_pinned = 1
        if first.right_plate != new.right_plate or (end == a and point.edge):
            point.is_pinned = 1
    tile.points[a].edge = index
    if new.kind == WALL_EDGE:
        tile.points[a].wall_edge, tile.points[b].is_wall_end = index, 1


@inner
def _trace_square(tile: Tile, square: int, corners: tuple[int, ...]) -> None:
    """Side k of the square leads from corner k to the next, in direction k."""
    tile.chain.resize(4)
    points, count, walls, first, last = tile.chain, 0, 0, -1, -1
    for k in range(4):
        plate, following = tile.samples[corners[k]].plate, tile.samples[corners[(k + 1) & 3]].plate
        points[k] = _crossing(tile, corners[k], k) if plate != following else 0
        if points[k]:
            count, walls = count + 1, walls + (not plate or not following)
            first, last = (k if first < 0 else first), k
    if count == 2:
        _add_edge(tile, square, points[first], points[last], corners[first], corners[first + 1])
    elif walls == 4:
        for k in range(4):
            if tile.samples[corners[k]].plate:
                _add_edge(
                    tile, square, points[k], points[(k + 3) & 3], corners[k], corners[(k + 1) & 3]
                )
    elif walls and count == 4:
        _trace_fork(tile, square, corners)
    else:
        hub = _add_hub(tile, corners, count, walls)
        for k in range(4):
            if points[k]:
                _add_edge(tile, square, points[k], hub, corners[k], corners[(k + 1) & 3])


@inner
def _trace_fork(tile: Tile, square: int, corners: tuple[int, ...]) -> None:
    """The plate across from a wall's corner ends between its borders, and does not reach it."""
    k = 0
    while tile.samples[corners[k]].plate:
        k += 1
    left, across, right = corners[(k + 1) & 3], corners[(k + 2) & 3], corners[(k + 3) & 3]
    one, other = tile.chain[(k + 1) & 3], tile.chain[(k + 2) & 3]
    a, b = tile.points[one], tile.points[other]
    fork, hub = _add_point(tile, (a.x + b.x) / 2, (a.y + b.y) / 2), _add_hub(tile, corners, 4, 2)
    _add_edge(tile, square, one, fork, left, across)
    _add_edge(tile, square, other, fork, across, right)
    _add_edge(tile, square, tile.chain[k], hub, corners[k], left)
    _add_edge(tile, square, tile.chain[(k + 3) & 3], hub, right, corners[k])
    if tile.samples[left].plate != tile.samples[right].plate:
        _add_edge(tile, square, fork, hub, left, right)


@inner
def _add_hub(tile: Tile, corners: tuple[int, ...], count: int, walls: int) -> int:
    """The point where three or four edges meet in a square. If there is a wall, it is on that."""
    x, y, one, other = 0.0, 0.0, 0, 0
    for k in range(4):
        point = tile.chain[k]
        if point and tile.samples[corners[k]].plate and tile.samples[corners[(k + 1) & 3]].plate:
            x += tile.points[point].x / (count - walls)
            y += tile.points[point].y / (count - walls)
        elif point:
            one, other = point, one
    if walls:
        a, b = tile.points[one], tile.points[other]
        dx, dy = (b.x - a.x) / 16, (b.y - a.y) / 16
        x, y = nearest_on_segment(x, y, a.x + dx, a.y + dy, b.x - dx, b.y - dy)
    return _add_point(tile, x, y)


@inner
def _node_point(tile: Tile, sample: int) -> int:
    here = tile.samples[sample]
    if not tile.points_of[3 * sample + 2]:
        tile.points_of[3 * sample + 2] = _add_point(tile, here.x, here.y)
    return tile.points_of[3 * sample + 2]


@inner
def _trace_rim(tile: Tile, square: int, sample: int, side: int) -> None:
    other = neighbour(tile, sample, side)
    plate, following = tile.samples[sample].plate, tile.samples[other].plate
    if plate != following:
        middle = _crossing(tile, sample, side)
        if plate:
            _add_edge(tile, square, _node_point(tile, sample), middle, sample, 0)
        if following:
            _add_edge(tile, square, middle, _node_point(tile, other), other, 0)
    elif plate:
        _add_edge(tile, square, _node_point(tile, sample), _node_point(tile, other), sample, 0)
