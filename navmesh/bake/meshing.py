"""The last step: triangles in the large plates too, and straight walls."""

import math
from typing import NamedTuple

import numpy as np

from ..jit.structs import Array
from ..mesh.build.triangles import triangulate
from ..mesh.linework import Linework, segments_of, tidied
from .tile import Tile

_NO_AREA = 1e-10


class Surface(NamedTuple):
    """Ground to walk on, with z up."""

    vertices: Array
    faces: Array  # counter-clockwise triangles
    walls: Array  # pairs of vertices, with the ground on their left
    welds: Array  # for each vertex, the one that stands for all at its point of an outline
    plates: Array  # for each vertex, the first of its plate
    rims: Array  # for each vertex, a bit for each side of its tile that it is on


def surface_of(tile: Tile) -> Surface:
    """The surface of a tile whose small plates are filled, in the level's cells."""
    vertices, sides = tile.vertices.view(), tile.sides.view()
    places = vertices.view(np.float64).reshape(len(vertices), -1)
    faces = tile.triangles.view().view(np.int32).reshape(-1, 3)
    if len(rest := sides[tile.unfilled.view()]):
        # Plates overlap, so they are laid side by side and triangulated together.
        shelves = np.divmod(vertices["plate"], math.isqrt(len(tile.plates)))
        apart = places[:, :2] + np.column_stack(shelves) * float(max(tile.width, tile.height))
        segments = tidied(segments_of(rest["a"], rest["b"], 1, 0), np.arange(len(vertices)))
        triangles = triangulate(Linework(apart, segments))
        faces = np.vstack([faces, triangles.starts.reshape(-1, 3)[triangles.windings > 0]])
    points, faces = _straightened(places[:, :3], places[:, 3:6], vertices["wall"], faces)
    walls = np.column_stack([sides["a"], sides["b"]])[sides["is_wall"] > 0]
    x, y, low = places[1:, 0], places[1:, 1], tile.apron
    rims = (x == low) + 2 * (x == tile.width - low - 1)
    rims += 4 * (y == low) + 8 * (y == tile.height - low - 1)
    welds, plates = vertices["weld"][1:] - 1, vertices["first"][1:] - 1
    return Surface(points[1:] + (tile.x0, tile.y0, 0), faces - 1, walls - 1, welds, plates, rims)


def _straightened(points: Array, goals: Array, walls: Array, faces: Array) -> tuple[Array, Array]:
    """Move vertices to their goals on straight walls, but for walls where a triangle would fold."""
    moves, corners = walls > 0, faces.T.copy()
    starts, ends = (each[:, 0] + 1j * each[:, 1] for each in (points, goals))
    while True:
        a, b, c = np.where(moves, ends, starts)[corners]
        areas, is_moved = ((b - a).conj() * (c - a)).imag, moves[corners].any(axis=0)
        folded = np.flatnonzero(is_moved & (areas < -_NO_AREA))
        if not len(folded):
            is_kept = ~is_moved | (areas >= _NO_AREA)
            return np.where(moves[:, None], goals, points), faces.compress(is_kept, axis=0)
        stays = np.zeros(walls.max() + 1, bool)
        stays[walls[faces[folded]]] = True
        moves &= ~stays[walls]


def united(parts: list[Surface]) -> Surface:
    """Several surfaces as one."""
    moved, first = [], 0
    for vertices, *numbers, rims in parts:
        moved.append((vertices, *(each + first for each in numbers), rims))
        first += len(vertices)
    return Surface(*map(np.concatenate, zip(*moved, strict=True)))
