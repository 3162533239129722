"""The third step: how far each sample is from the obstacles that it could walk to.

*Seeds* are points of obstacles, found on the triangles themselves and no more than a square apart.
They spread from neighbour to neighbour, so that what is on another floor takes no room.
"""

from typing import Any

import numpy as np

from ..core.geometry import cross, distance
from ..jit.decorators import inline, inner, kernel
from .ground import ground_ahead
from .level import GENTLE, UPRIGHT, slice_between, whole
from .settings import HAIR
from .tile import SINGLE, SLOPE, Tile, bands_between, heading, is_surrounded, is_within, neighbour

_RIVAL = 0.55  # a seed spreads on while its squared distance is this near the best
_SAME = 1e-3  # seeds this near each other are one


@kernel
def measure_room(tile: Tile) -> None:
    """Give each sample near an obstacle its room and its nearest seeds."""
    tile.seeds.resize(1)
    tile.near.resize(2 * len(tile.faces) + 1)
    tile.rooms.resize(len(tile.samples))
    rooms = whole(tile.rooms)
    for sample in range(len(rooms)):
        rooms[sample].squared, rooms[sample].seeds = np.inf, 0
    for sample in range(1, len(tile.samples)):
        here = tile.samples[sample]
        if here.kind == SLOPE or not is_within(tile, here.x, here.y, 2):
            continue
        for direction in range(0 if is_surrounded(tile, sample) else 4):
            if not neighbour(tile, sample, direction):
                _seed_square(tile, sample, (direction + 3) & 3)
                _seed_ledge(tile, sample, direction)
        b = neighbour(tile, sample, 0)
        c = neighbour(tile, b, 1)
        d = neighbour(tile, c, 2)
        again = neighbour(tile, d, 3)
        if again and (again != sample or _may_be_blocked(tile, sample, b, c, d)):
            _seed_square(tile, sample, 0)
    _spread(tile)


@inline
def _may_be_blocked(tile: Tile, a: int, b: int, c: int, d: int) -> bool:
    """A quick test of the square with these corners. Most have only edges of floors, if any."""
    samples, here = tile.samples, tile.samples[a]
    bands = tile.squares[here.y * tile.width + here.x].bands
    if not bands:
        return False
    heights, tilt = (here.z, samples[b].z, samples[c].z, samples[d].z), 2 * _tilt(here)
    low, high = min(heights) + tile.agent.step - tilt, max(heights) + tile.agent.height + tilt
    return bands & bands_between(tile, low, high) != 0


@inline
def _tilt(sample: Any) -> float:
    """The most that a sample's plane, or rounding, changes a height within a square."""
    return abs(sample.gx) + abs(sample.gy) + abs(sample.z) * SINGLE


@inline
def _offer(tile: Tile, sample: int, node_x: int, node_y: int, x: float, y: float) -> None:
    room, squared = tile.rooms[sample], (x - node_x) ** 2 + (y - node_y) ** 2
    if squared > room.squared + _RIVAL:
        return
    seed = room.seeds
    while seed:
        if abs(tile.seeds[seed].x - x) + abs(tile.seeds[seed].y - y) < _SAME:
            return
        seed = tile.seeds[seed].next
    new = tile.seeds.push()
    new.x, new.y, new.sample, new.next = x, y, sample, room.seeds
    new.node_x, new.node_y = node_x, node_y
    room.seeds, room.squared = len(tile.seeds) - 1, min(room.squared, squared)


@inner
def _spread(tile: Tile) -> None:
    """The list of seeds is its own queue."""
    reach, index = tile.agent.outline**2, 1
    while index < len(tile.seeds):
        seed = tile.seeds[index]
        x, y, sample, node_x, node_y = seed.x, seed.y, seed.sample, seed.node_x, seed.node_y
        index += 1
        dx, dy = node_x - x, node_y - y
        if dx * dx + dy * dy > min(tile.rooms[sample].squared + _RIVAL, reach):
            continue
        for direction in range(4):
            other, (east, north) = neighbour(tile, sample, direction), heading(direction)
            if other and dx * east + dy * north > -0.5:
                _offer(tile, other, node_x + east, node_y + north, x, y)


@inner
def _seed_ledge(tile: Tile, sample: int, direction: int) -> None:
    """Find where the ground ends toward the next node, unless an obstacle is in the way.

    Either way the whole chain gets a seed, so no sample with room is in a square that is broken.
    """
    here, (dx, dy) = tile.samples[sample], heading(direction)
    for i in range(len(tile.found)):
        x, y = tile.found[i].x - here.x, tile.found[i].y - here.y
        if abs(x * dy - y * dx) < 1e-9:
            return
    ahead = ground_ahead(tile, sample, direction, -np.inf)
    _offer_all(tile, here.x + ahead * dx, here.y + ahead * dy)


@inner
def _seed_square(tile: Tile, first: int, corner: int) -> None:
    """Find the obstacles in a square, for the samples that lead round it from one corner on."""
    tile.chain.resize(0)
    tile.found.resize(0)
    sample = first
    while sample and (sample != first or not len(tile.chain)):
        tile.chain.append(sample)
        sample = neighbour(tile, sample, corner + len(tile.chain) - 1)
    start = tile.samples[first]
    x, y = start.x - (corner == 1 or corner == 2), start.y - (corner >= 2)
    if len(tile.chain) > 4:  # they lead to another floor, which no outline could show
        _offer_all(tile, x + 0.5, y + 0.5)
        return
    # Heights count from the plane of the first sample.
    least, most = 0.0, 0.0
    for i in range(1, len(tile.chain)):
        other = tile.samples[tile.chain[i]]
        z = other.z - start.z - start.gx * (other.x - start.x) - start.gy * (other.y - start.y)
        least, most = min(least, z), max(most, z)
    count = _faces_near(tile, first, y * tile.width + x, sample > 0, least, most)
    for i in range(count):
        _add_obstacle(tile, tile.near[i], first, x, y, least, most)
    if len(tile.found):
        _offer_hull(tile)


@inline
def _faces_near(
    tile: Tile, sample: int, square: int, is_whole: bool, least: float, most: float
) -> int:
    """List the faces in a square that may be in the way of some samples, and count them."""
    start = tile.samples[sample]
    tilt = _tilt(start)
    low = start.z + max(least + tile.agent.step, most) - tilt
    high = start.z + most + tile.agent.height + tilt
    index, count, near = tile.squares[square].entry, 0, whole(tile.near)
    while tile.entries[index].high >= low:
        entry = tile.entries[index]
        near[count], index = entry.face, entry.next
        count += entry.low <= high  # without a branch, since most are out of reach
    hit = 0 if is_whole else tile.hits_at[start.y * tile.width + start.x]  # a ceiling comes down
    while hit and tile.hits[hit].z > start.z:
        near[count], hit = tile.hits[hit].face, tile.hits[hit].next
        count += tile.faces[near[count]].low <= high
    return count


@inline
def _add_obstacle(
    tile: Tile, index: int, sample: int, x: int, y: int, least: float, most: float
) -> None:
    """Add the corners of a triangle's part that is in a square and in the agent's way."""
    f, here, ring = tile.faces[index], tile.samples[sample], tile.ring
    bump = min(tile.agent.rise / 2, 1.0) if f.slope == GENTLE else HAIR  # between the samples
    low, high = max(least + tile.agent.step, most + bump), most + tile.agent.height
    gx, gy = np.float64(here.gx), np.float64(here.gy)
    base = here.z - gx * here.x - gy * here.y
    a = f.ax, f.ay, f.az - base - gx * f.ax - gy * f.ay
    b = f.bx, f.by, f.bz - base - gx * f.bx - gy * f.by
    c = f.cx, f.cy, f.cz - base - gx * f.cx - gy * f.cy
    if max(a[2], b[2], c[2]) < low or min(a[2], b[2], c[2]) > high:
        return
    count = slice_between(ring, a, b, c, low, high)
    if f.slope == UPRIGHT and count:  # in plan it is one segment
        one, other, dx, dy = 0, 0, abs(f.bx - f.ax) + abs(f.cx - f.ax), f.cy - f.ay
        for i in range(1, count):
            p, q, r = ring[i], ring[one], ring[other]
            one = i if (p.x < q.x if dx > dy else p.y < q.y) else one
            other = i if (p.x > r.x if dx > dy else p.y > r.y) else other
        _add_within(tile, ring[one], ring[other], x, y)
        return
    for i in range(count):
        _add_within(tile, ring[i], ring[i + 1 if i + 1 < count else 0], x, y)


@inline
def _add_within(tile: Tile, p: Any, q: Any, x: int, y: int) -> None:
    """Add the ends of a segment's part that is in a square."""
    dx, dy = q.x - p.x, q.y - p.y
    per_x, per_y = 1 / (dx + 1e-30), 1 / (dy + 1e-30)
    x0, y0 = (x - p.x) * per_x, (y - p.y) * per_y
    x1, y1 = (x + 1 - p.x) * per_x, (y + 1 - p.y) * per_y
    first, last = max(0.0, min(x0, x1), min(y0, y1)), min(1.0, max(x0, x1), max(y0, y1))
    if first <= last:
        for t in (first, last):
            new = tile.found.push()
            new.x, new.y = p.x + t * dx, p.y + t * dy


@inner
def _offer_all(tile: Tile, x: float, y: float) -> None:
    for i in range(len(tile.chain)):
        here = tile.samples[tile.chain[i]]
        _offer(tile, tile.chain[i], here.x, here.y, x, y)


@inline
def _farthest_from(tile: Tile, point: int) -> int:
    a, best, most = tile.found[point], point, 0.0
    for i in range(len(tile.found)):
        gap = (tile.found[i].x - a.x) ** 2 + (tile.found[i].y - a.y) ** 2
        if gap > most:
            best, most = i, gap
    return best


@inner
def _offer_hull(tile: Tile) -> None:
    """Of the points that were found, only the corners of their convex hull become seeds."""
    one = _farthest_from(tile, 0)
    other = _farthest_from(tile, one)
    tile.stack.resize(0)
    for point in (one, other, other, one):
        tile.stack.append(point)
    while len(tile.stack):
        last, first = tile.stack.pop(), tile.stack.pop()
        a, b = tile.found[first], tile.found[last]
        best, most = -1, HAIR * distance(a.x, a.y, b.x, b.y) + 1e-12
        for i in range(len(tile.found)):
            side = cross(a.x, a.y, b.x, b.y, tile.found[i].x, tile.found[i].y)
            if side > most:
                best, most = i, side
        if best < 0:
            _offer_all(tile, a.x, a.y)
        else:
            tile.stack.append(first)
            tile.stack.append(best)
            tile.stack.append(best)
            tile.stack.append(last)
