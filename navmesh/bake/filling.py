"""The seventh step: Delaunay triangles in the small plates, by an advancing front.

Most plates have a handful of sides, for which this is far quicker than the general triangulator.
Coordinates are multiples of `GRAIN`, so `cross` is exact.
"""

import math
from typing import Any

from ..core.geometry import cross
from ..jit.decorators import inline, inner, kernel
from .level import refill, whole
from .tile import Tile

_MOST_SIDES = 256  # the time goes with their square


@kernel
def fill_plates(tile: Tile) -> None:
    """Fill the tile's triangles, and list the sides of the plates that are left unfilled."""
    tile.triangles.resize(0)
    tile.unfilled.resize(0)
    refill(tile.chain, len(tile.plates))  # each plate's last side, counted from 1
    tile.near.resize(len(tile.sides) + 1)  # and the one before each side
    for side in range(1, len(tile.sides) + 1):
        plate = tile.vertices[tile.sides[side - 1].a].plate
        tile.near[side], tile.chain[plate] = tile.chain[plate], side
    for plate in range(len(tile.plates)):
        side, made, listed = tile.chain[plate], len(tile.triangles), len(tile.unfilled)
        while side:
            tile.unfilled.append(side - 1)
            side = tile.near[side]
        if len(tile.unfilled) - listed <= _MOST_SIDES and _fill(tile, listed):
            tile.unfilled.resize(listed)
        else:
            tile.triangles.resize(made)


@inner
def _fill(tile: Tile, first: int) -> bool:
    """Fill the last plate whose sides were listed, and say whether that worked."""
    tile.front.resize(0)
    for i in range(first, len(tile.unfilled)):
        _advance(tile, tile.sides[tile.unfilled[i]].a, tile.sides[tile.unfilled[i]].b)
    for _ in range(3 * _MOST_SIDES):
        if not len(tile.front):
            return True
        base = tile.front.pop()
        a, b, c = base.a, base.b, _apex(tile, base)
        if not c:
            break
        new = tile.triangles.push()
        new.a, new.b, new.c = a, b, c
        _advance(tile, a, c)
        _advance(tile, c, b)
    return False


@inner
def _advance(tile: Tile, a: int, b: int) -> None:
    """Add an edge to the front, or take away the one that runs against it."""
    front = whole(tile.front)
    for i in range(len(front)):
        if (front[i].a == b) & (front[i].b == a):
            front[i] = tile.front.pop()
            return
    new, start, end = tile.front.push(), tile.vertices[a], tile.vertices[b]
    new.a, new.b, new.ax, new.ay, new.bx, new.by = a, b, start.x, start.y, end.x, end.y


@inline
def _apex(tile: Tile, base: Any) -> int:
    """The vertex that sees all of an edge from its left, at the widest angle, or 0."""
    front, ax, ay, bx, by = whole(tile.front), base.ax, base.ay, base.bx, base.by
    for i in range(len(front)):
        c, area = front[i], cross(ax, ay, bx, by, front[i].ax, front[i].ay)
        cotangent = ((ax - c.ax) * (bx - c.ax) + (ay - c.ay) * (by - c.ay)) / area
        c.rank = cotangent if area > 0 else math.inf
    while True:
        best, least = -1, math.inf
        for i in range(len(front)):
            if front[i].rank < least:
                best, least = i, front[i].rank
        if best < 0:
            return 0
        if _is_clear(tile, base, front[best].ax, front[best].ay):
            return front[best].a
        front[best].rank = math.inf


@inline
def _is_clear(tile: Tile, base: Any, x: float, y: float) -> bool:
    """Whether no edge of the front enters the triangle of a base and a point."""
    ax, ay, bx, by = base.ax, base.ay, base.bx, base.by
    for i in range(len(tile.front)):
        e = tile.front[i]
        right, left = cross(bx, by, x, y, e.ax, e.ay), cross(x, y, ax, ay, e.ax, e.ay)
        is_in = (right >= 0) & (left >= 0) & (cross(ax, ay, bx, by, e.ax, e.ay) > 0)
        apex = cross(e.ax, e.ay, e.bx, e.by, x, y)
        cuts_right = right * cross(bx, by, x, y, e.bx, e.by) < 0
        cuts_right &= apex * cross(e.ax, e.ay, e.bx, e.by, bx, by) < 0
        cuts_left = left * cross(x, y, ax, ay, e.bx, e.by) < 0
        cuts_left &= apex * cross(e.ax, e.ay, e.bx, e.by, ax, ay) < 0
        if (is_in & (right + left > 0)) | cuts_right | cuts_left:
            return False
    return True
