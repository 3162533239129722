"""Which triangles bound a solid, inside which no floor counts.

A *piece* is triangles that are joined by their edges. It is *closed* if it has no open edge, except
round its base. A closed piece is a solid unless it seems to be a room.
"""

import math
from typing import Any

import numpy as np

from ..jit.decorators import inline, inner, kernel
from ..jit.structs import Array, List, Struct, array, growing, record
from ..surface.stacks import BLOCK
from .level import Level
from .settings import HAIR

_EDGE = record(a=np.int32, b=np.int32, face=np.int32, uses=np.int16, turns=np.int16)
_PIECE = record(
    **dict.fromkeys("x0 y0 z0 x1 y1 z1 volume area open_to".split(), np.float64),
    is_mixed=np.float64,
)
_MOST_GROUNDS, _MOST_ROOMS = 16, 256  # the largest pieces, which alone are tried as such
_NEARLY_ALL, _BULKY = 0.9, 0.6  # shares of the level's sides, and of the prism round a piece


class _Job(Struct):
    level: Level
    copies: Array = array(np.int32)  # for each vertex, the first in the same place
    vertex_table: Array = array(np.int32)  # hash tables, in which 0 is empty
    edge_table: Array = array(np.int32)
    owners: Array = array(np.int32)  # for each face, an earlier one of its piece; then the piece
    edges: List = growing(_EDGE)
    pieces: List = growing(_PIECE)


class _Rooms(Struct):
    rooms: Array = array(BLOCK)  # round the pieces that may be rooms
    blocks: Array = array(BLOCK)  # round all the pieces, from west to east
    firsts: Array = array(np.int64)  # the first of those that may be in each room
    are_empty: Array = array(np.bool_)
    reach: float  # by how much a thing in a room may stick out through its walls


def find_solids(level: Level, step: float) -> None:
    """Fill in the level's `solids` and `bottoms`."""
    vertices, faces = len(level.vertices), len(level.faces)
    job = _Job(
        level=level,
        copies=np.empty(vertices, np.int32),
        vertex_table=np.zeros(2 << vertices.bit_length(), np.int32),
        edge_table=np.zeros(4 << faces.bit_length(), np.int32),
        owners=np.arange(faces, dtype=np.int32),
    )
    _find_pieces(job)
    pieces = job.pieces.copy()
    boxes = pieces.view(np.float64).reshape(len(pieces), -1)
    low, high = boxes[:, :3], boxes[:, 3:6]
    is_closed = (pieces["open_to"] <= pieces["z0"] + HAIR) & (pieces["z1"] > pieces["z0"] + HAIR)
    is_solid = is_closed.copy()
    if is_closed.any():
        is_whole = (high - low >= _NEARLY_ALL * (high.max(axis=0) - low.min(axis=0))).all(axis=1)
        prisms = pieces["area"] / 2 * (pieces["z1"] - pieces["z0"])
        is_solid &= ~(is_whole & (pieces["volume"] >= _BULKY * prisms))
        inward = np.flatnonzero(is_solid & ((pieces["volume"] < 0) | (pieces["is_mixed"] > 0)))
        if len(inward):
            is_solid[inward] = _are_inside_out(inward, low, high, is_closed, step)
    level.solids = np.where(is_solid[job.owners], job.owners, -1)
    level.bottoms = pieces["z0"]


def _are_inside_out(inward: Array, low: Array, high: Array, is_closed: Array, step: float) -> Array:
    """Which pieces that do not face outward are solids: those that stand on another, empty."""
    own_low, own_high, areas = low[inward], high[inward], (high - low)[:, :2].prod(axis=1)
    grounds = np.argsort(-areas)[:_MOST_GROUNDS, None]
    within = (own_low >= low[grounds] - step) & (own_high <= high[grounds] + step)
    stands = within[..., 0] & within[..., 1] & (np.abs(areas[inward] - areas[grounds]) > HAIR)
    stands &= (own_low[:, 2] >= low[grounds, 2] - step) & (own_low[:, 2] <= high[grounds, 2] + step)
    found = (stands & ~(is_closed[grounds] & within[..., 2])).any(axis=0)
    rows = np.argsort(-areas[inward] * found)[: min(_MOST_ROOMS, found.sum())]
    blocks = np.hstack([low, high])
    job = _Rooms(rooms=blocks[inward[rows]], blocks=blocks[np.argsort(low[:, 0])], reach=step)
    job.firsts = job.blocks["x0"].searchsorted(job.rooms["x0"] - step)
    job.are_empty = np.ones(len(rows), bool)
    _look_into(job)
    found[rows] = job.are_empty
    return found


@inline
def _is_in(b: Any, room: Any, reach: float) -> bool:
    """Furniture may touch the walls, the floor and the ceiling, or be sunk into them."""
    return (
        max(room.y0 - b.y0, b.x1 - room.x1, b.y1 - room.y1) <= reach
        and b.x1 - b.x0 + b.y1 - b.y0 < room.x1 - room.x0 + room.y1 - room.y0 - HAIR
        and room.x0 + HAIR < (b.x0 + b.x1) / 2 < room.x1 - HAIR
        and room.y0 + HAIR < (b.y0 + b.y1) / 2 < room.y1 - HAIR
        and room.z0 - HAIR < (b.z0 + b.z1) / 2 < room.z1 - HAIR
    )


@kernel
def _look_into(job: _Rooms) -> None:
    for i in range(len(job.rooms)):
        room, k = job.rooms[i], job.firsts[i]
        while job.are_empty[i] and k < len(job.blocks) and job.blocks[k].x0 < room.x1:
            job.are_empty[i], k = not _is_in(job.blocks[k], room, job.reach), k + 1


@inline
def _slot(a: int, b: int, c: int, size: int) -> int:
    mixed = a * 0x2545F4914F6CDD1D + b * 0x5851F42D4C957F2D + c * 0x14057B7EF767814F
    return ((mixed ^ (mixed >> 29)) * 0x2545F4914F6CDD1D >> 32) & (size - 1)


@inner
def _weld(job: _Job) -> None:
    table = job.vertex_table
    for i in range(len(job.copies)):
        p = job.level.vertices[i]
        slot = _slot(int(p.x * 65536), int(p.y * 65536), int(p.z * 65536), len(table))
        while table[slot]:
            q = job.level.vertices[table[slot] - 1]
            if p.x == q.x and p.y == q.y and p.z == q.z:
                break
            slot = (slot + 1) & (len(table) - 1)
        if not table[slot]:
            table[slot] = i + 1
        job.copies[i] = table[slot] - 1


@inline
def _first_face(job: _Job, face: int) -> int:
    while job.owners[face] != face:
        job.owners[face] = job.owners[job.owners[face]]
        face = job.owners[face]
    return face


@inline
def _use_edge(job: _Job, face: int, start: int, end: int) -> None:
    a, b, table = min(start, end), max(start, end), job.edge_table
    slot = _slot(a, b, 0, len(table))
    while table[slot] and (job.edges[table[slot] - 1].a != a or job.edges[table[slot] - 1].b != b):
        slot = (slot + 1) & (len(table) - 1)
    if not table[slot]:
        new = job.edges.push()
        new.a, new.b, new.face, table[slot] = a, b, face, len(job.edges)
    edge = job.edges[table[slot] - 1]
    edge.uses += 1
    edge.turns += 1 if start < end else -1
    one, other = _first_face(job, face), _first_face(job, edge.face)
    job.owners[max(one, other)] = min(one, other)


@inner
def _box_pieces(job: _Job) -> None:
    """Number the pieces, and find their boxes."""
    for i in range(len(job.owners)):
        if job.owners[i] == i:
            job.owners[i], new = len(job.pieces), job.pieces.push()
            new.x0 = new.y0 = new.z0 = math.inf
            new.x1 = new.y1 = new.z1 = new.open_to = -math.inf
        else:
            job.owners[i] = job.owners[job.owners[i]]
        piece, face = job.pieces[job.owners[i]], job.level.faces[i]
        for corner in (face.a, face.b, face.c):
            p = job.level.vertices[corner]
            piece.x0, piece.y0, piece.z0 = (
                min(piece.x0, p.x),
                min(piece.y0, p.y),
                min(piece.z0, p.z),
            )
            piece.x1, piece.y1, piece.z1 = (
                max(piece.x1, p.x),
                max(piece.y1, p.y),
                max(piece.z1, p.z),
            )


@kernel
def _find_pieces(job: _Job) -> None:
    _weld(job)
    vertices, faces = job.level.vertices, job.level.faces
    for i in range(len(faces)):
        u, v, w = job.copies[faces[i].a], job.copies[faces[i].b], job.copies[faces[i].c]
        if u != v and v != w and w != u:
            for start, end in ((u, v), (v, w), (w, u)):
                _use_edge(job, i, start, end)
    _box_pieces(job)
    for i in range(len(faces)):
        piece = job.pieces[job.owners[i]]
        a, b, c = vertices[faces[i].a], vertices[faces[i].b], vertices[faces[i].c]
        area = ((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)) / 2
        piece.area += abs(area)
        piece.volume += area * ((a.z + b.z + c.z) / 3 - piece.z0)
    for i in range(len(job.edges)):
        edge = job.edges[i]
        piece = job.pieces[job.owners[edge.face]]
        if edge.uses & 1:
            piece.open_to = max(piece.open_to, vertices[edge.a].z, vertices[edge.b].z)
        elif edge.turns:
            piece.is_mixed = 1
