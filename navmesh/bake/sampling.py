"""The first step: the triangles over each node and in each square, and the samples."""

import math
from typing import Any

from ..jit.decorators import inline, inner, kernel
from .level import GENTLE, UPRIGHT, fill_face, height_on, refill
from .tile import FLOOR, SEALED, SLOPE, TOO_LOW, Tile, mark

_STEEPEST = 3.0  # a steeper gradient says nothing about the ground a cell away


@kernel
def find_samples(tile: Tile) -> None:
    """Start on a tile."""
    nodes = tile.width * tile.height
    for firsts in (tile.hits_at, tile.entries_at, tile.samples_at, tile.edges_at):
        refill(firsts, nodes)
    tile.hits.resize(1)
    tile.entries.resize(1)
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
def _enter(tile: Tile, face: int, y: int, left: float, right: float) -> None:
    first = max(math.floor(_bounded(left, tile.width)), 0)
    last = min(math.floor(_bounded(right, tile.width)), tile.width - 1)
    for square in range(y * tile.width + first, y * tile.width + last + 1):
        head = tile.entries_at[square]
        if not head or tile.entries[head].face != face:
            tile.entries_at[square], new = len(tile.entries), tile.entries.push()
            new.face, new.next = face, head
            new.low, new.high = tile.faces[face].low, tile.faces[face].high


@inline
def _enter_edge(tile: Tile, face: int, ax: float, ay: float, bx: float, by: float) -> None:
    first = max(math.floor(_bounded(ay, tile.height)), 0)
    last = min(math.floor(_bounded(by, tile.height)), tile.height - 1)
    run = (bx - ax) / (by - ay + 1e-30)
    x = ax + max(first - ay, 0.0) * run
    for y in range(first, last + 1):
        following = bx if by <= y + 1 else ax + (y + 1 - ay) * run
        _enter(tile, face, y, min(x, following), max(x, following))
        x = following


@inner
def _enter_edges(tile: Tile, index: int) -> None:
    """List a triangle in the squares that its edges cross. Those that it covers have its hits."""
    f = tile.faces[index]
    _enter_edge(tile, index, f.ax, f.ay, f.cx, f.cy)
    if f.slope != UPRIGHT or f.cy - f.ay < 1:  # or else that edge is all of it, in plan
        _enter_edge(tile, index, f.ax, f.ay, f.bx, f.by)
        _enter_edge(tile, index, f.bx, f.by, f.cx, f.cy)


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
    new.gx, new.gy, new.room = 0, 0, math.inf
    new.seeds = new.plate = new.east = new.north = new.own = 0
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
