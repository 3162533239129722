"""The first step: the triangles over each node and in each square, and the samples."""

import math
from typing import Any

import numpy as np

from ..jit.decorators import inline, inner, kernel
from .level import GENTLE, UPRIGHT, fill_face, height_on, refill, whole
from .tile import FLOOR, SEALED, SLOPE, TOO_LOW, Tile, bands_between, mark

_STEEPEST = 3.0  # a steeper gradient says nothing about the ground a cell away


@kernel
def find_samples(tile: Tile) -> None:
    """Start on a tile."""
    nodes = tile.width * tile.height
    for firsts in (tile.hits_at, tile.samples_at, tile.edges_at):
        refill(firsts, nodes)
    tile.squares.resize(nodes)
    squares = whole(tile.squares)
    for i in range(nodes):
        squares[i].entry = squares[i].bands = 0
    tile.hits.resize(1)
    tile.entries.resize(1)
    tile.entries[0].high = tile.top = -math.inf
    tile.samples.resize(1)
    tile.marks.resize(0)
    tile.faces.resize(len(tile.chosen))
    for i in range(len(tile.chosen)):
        face = tile.faces[i]
        fill_face(face, tile.level, tile.chosen[i], tile.x0, tile.y0, tile.agent.rise)
        face.solid = tile.level.solids[tile.chosen[i]]
        _enter_edges(tile, i)
        if face.slope != UPRIGHT:
            _add_hits(tile, i)
    for y in range(tile.height):
        for x in range(tile.width):
            if tile.hits_at[y * tile.width + x]:
                _sample_node(tile, x, y)


@inline
def _bounded(value: float, size: int) -> float:
    return min(max(value, -1.0), float(size))


@inline
def _enter_edge(
    tile: Tile, index: int, own: int, bands: int, ax: float, ay: float, bx: float, by: float
) -> None:
    """The triangle's entries are those from `own` on."""
    width, face, squares = tile.width, tile.faces[index], whole(tile.squares)
    first = max(math.floor(_bounded(ay, tile.height)), 0)
    last = min(math.floor(_bounded(by, tile.height)), tile.height - 1)
    run, low, high = (bx - ax) / (by - ay + 1e-30), np.float32(face.low), np.float32(tile.top)
    start = math.floor(_bounded(ax + max(first - ay, 0.0) * run, width))
    for y in range(first, last + 1):
        end = math.floor(_bounded(bx if by <= y + 1 else ax + (y + 1 - ay) * run, width))
        x, right = max(min(start, end), 0), min(max(start, end), width - 1)
        while x <= right:
            square = squares[y * width + x]
            if square.entry < own:
                new = tile.entries.push()
                new.face, new.next, new.low, new.high = index, square.entry, low, high
                square.entry, square.bands = len(tile.entries) - 1, square.bands | bands
            x += 1
        start = end


@inner
def _enter_edges(tile: Tile, index: int) -> None:
    """List a triangle in the squares that its edges cross. Those that it covers have its hits."""
    f, own = tile.faces[index], len(tile.entries)
    bands, tile.top = bands_between(tile, f.low, f.high), max(tile.top, f.high)
    _enter_edge(tile, index, own, bands, f.ax, f.ay, f.cx, f.cy)
    if f.slope != UPRIGHT or f.cy - f.ay < 1:  # or else that edge is all of it, in plan
        _enter_edge(tile, index, own, bands, f.ax, f.ay, f.bx, f.by)
        _enter_edge(tile, index, own, bands, f.bx, f.by, f.cx, f.cy)


@inner
def _add_hits(tile: Tile, index: int) -> None:
    """A node on an edge belongs to the triangle on one side of it."""
    f = tile.faces[index]
    first = max(math.ceil(_bounded(f.ay, tile.height)), 0)
    for y in range(first, math.ceil(_bounded(f.cy, tile.height))):
        one = f.ax + (y - f.ay) * (f.cx - f.ax) / (f.cy - f.ay)
        if y < f.by:
            other = f.ax + (y - f.ay) * (f.bx - f.ax) / (f.by - f.ay)
        else:
            other = f.bx + (y - f.by) * (f.cx - f.bx) / (f.cy - f.by)
        left = max(math.ceil(_bounded(min(one, other), tile.width)), 0)
        right = math.ceil(_bounded(max(one, other), tile.width))
        new = len(tile.hits)
        tile.hits.resize(new + max(right - left, 0))
        for x in range(left, right):
            _insert_hit(tile, y * tile.width + x, new + x - left, index, height_on(f, x, y))


@inline
def _insert_hit(tile: Tile, node: int, new: int, face: int, z: float) -> None:
    above, below = 0, tile.hits_at[node]
    while below and tile.hits[below].z > z:
        above, below = below, tile.hits[below].next
    hit = tile.hits[new]
    hit.z, hit.face, hit.next = z, face, below
    if above:
        tile.hits[above].next = new
    else:
        tile.hits_at[node] = new


@inline
def add_sample(tile: Tile, x: int, y: int, z: float, kind: int) -> Any:
    """A new sample on level ground."""
    node, new = y * tile.width + x, tile.samples.push()
    new.x, new.y, new.z, new.kind = x, y, z, kind
    new.gx = new.gy = new.plate = 0
    new.next, tile.samples_at[node] = tile.samples_at[node], len(tile.samples) - 1
    return new


@inline
def _sample_node(tile: Tile, x: int, y: int) -> None:
    """Go down through the hits, with the solids that one is inside on the stack."""
    tile.stack.resize(0)
    ceiling, index = math.inf, tile.hits_at[y * tile.width + x]
    while index:
        hit = tile.hits[index]
        face = tile.faces[hit.face]
        is_sealed = len(tile.stack) > 0 and _is_sealed(tile, hit.z)
        if ceiling - hit.z < tile.agent.height:
            if not is_sealed and ceiling - hit.z > tile.agent.step and face.slope == GENTLE:
                mark(tile, x, y, hit.z, TOO_LOW)
        elif is_sealed:
            mark(tile, x, y, hit.z, SEALED)
        else:
            new = add_sample(tile, x, y, hit.z, FLOOR if face.slope == GENTLE else SLOPE)
            if face.slope == GENTLE or max(abs(face.gx), abs(face.gy)) < _STEEPEST:
                new.gx, new.gy = face.gx, face.gy
        ceiling, index = hit.z, hit.next
        if face.solid >= 0 and index:
            _cross(tile, face.solid)


@inline
def _is_sealed(tile: Tile, z: float) -> bool:
    """A solid that is open underneath ends a step below its base."""
    while len(tile.stack):
        if z >= tile.level.bottoms[tile.stack[len(tile.stack) - 1]] - tile.agent.step:
            return True
        tile.stack.pop()
    return False


@inline
def _cross(tile: Tile, solid: int) -> None:
    for i in range(len(tile.stack)):
        if tile.stack[i] == solid:
            tile.stack[i] = tile.stack[len(tile.stack) - 1]
            tile.stack.pop()
            return
    tile.stack.append(solid)
