"""The plane of a globe: the six faces of a cube round it, side by side.

A place is projected from the centre onto the cube, so great circles are straight within a face.
Column k of the atlas has the two faces across axis k, the positive one above the other. A point of
the atlas stands for exactly one vector on the cube, and a seam is where two faces meet.
"""

import numpy as np

from ..jit.structs import Array
from ..jit.variants import Globe

HALF = 2.0**23  # of a face's side; on the Earth, a metre is from 1.3 to 4 units of the atlas
PITCH = 3 * HALF  # from the centre of one face to the next
CENTRES = PITCH * np.array([(column, row) for row in (0.5, -0.5) for column in (-1, 0, 1)])
BOUNDS = np.append(CENTRES.min(axis=0) - HALF, CENTRES.max(axis=0) + HALF)
GRAIN = 2.0**-27  # every face can hold a multiple of this exactly
# For each face, its outward axis and the directions of its x and y.
AXES = np.array(
    [np.roll(np.diag([sign, sign, 1.0]), axis, axis=1) for sign in (1, -1) for axis in range(3)]
)


def faces_of(points: Array) -> Array:
    """The face that each point of the atlas is in."""
    x, y = points.T
    return 1 + (x > PITCH / 2) - (x < -PITCH / 2) + 3 * (y < 0)


def faces_toward(vectors: Array) -> Array:
    """The face that each vector points at."""
    axes = np.abs(vectors).argmax(axis=1)
    return axes + 3 * (vectors[np.arange(len(axes)), axes] < 0)


def to_vectors(points: Array) -> Array:
    """The (n, 3) points on the cube that some points of the atlas stand for."""
    faces = faces_of(points)
    local = np.column_stack([np.full(len(points), HALF), points - CENTRES[faces]])
    return np.einsum("nk,nkj->nj", local, AXES[faces])


def to_atlas(vectors: Array, faces: Array | int) -> Array:
    """Where some vectors meet the faces that they point at, or all but point at."""
    local = np.einsum("...j,...kj->...k", vectors, AXES[faces])
    return CENTRES[faces] + np.clip(local[:, 1:] * (HALF / local[:, :1]), -HALF, HALF)


def unit(vectors: Array) -> Array:
    """Vectors at a length of 1."""
    return vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]


def east_and_north(vectors: Array) -> tuple[Array, Array]:
    """The two unit directions at each of some vectors."""
    turn = np.arctan2(vectors[:, 1], vectors[:, 0])
    east = np.column_stack([-np.sin(turn), np.cos(turn), np.zeros(len(turn))])
    return east, np.cross(unit(vectors), east)


def courses(origins: Array, aims: Array) -> Array:
    """The way from some vectors toward others, as east + 1j * north, with no set length."""
    east, north = east_and_north(origins)
    return np.einsum("ij,ij->i", aims - origins, east + 1j * north)


def stretch_of(globe: Globe | None) -> float:
    """The most units of the plane that a unit of length can take."""
    return 3 * HALF / (globe.radius * (1 - globe.flattening) ** 2) if globe else 1.0


def density(points: Array) -> Array:
    """How much ground lies under a unit of the atlas, as a share of that at a face's centre."""
    return (1 + (((points - CENTRES[faces_of(points)]) / HALF) ** 2).sum(axis=1)) ** -1.5


def are_on_seams(starts: Array, ends: Array) -> Array:
    """Which segments run along a side of their face."""
    at_side = np.abs(starts - CENTRES[faces_of(starts)]) == HALF
    return np.any(at_side & (starts == ends), axis=1)


def bounding_planes(face: int) -> Array:
    """The normals of the four planes round a face, pointing in.

    They lie a hair outside it, so that `to_atlas` puts a cut exactly on the seam.
    """
    out, across, up = AXES[face]
    return (1 + 2.0**-46) * out + np.array([across, -across, up, -up])


def cut_by_plane(vectors: Array, following: Array, normal: Array) -> tuple[Array, Array, Array]:
    """Vectors, with one more wherever the arc to the `following` one crosses a plane.

    Also gives the row that each comes from, and whether it is on the side of the normal.
    """
    sides = vectors @ normal
    cuts = np.flatnonzero(sides * sides[following] < 0)
    near, far = np.abs(sides[cuts, None]), np.abs(sides[following[cuts], None])
    crossings = (far * vectors[cuts] + near * vectors[following[cuts]]) / (near + far)
    return (
        np.insert(vectors, cuts + 1, crossings, axis=0),
        np.insert(np.arange(len(vectors)), cuts + 1, cuts),
        np.insert(sides >= 0, cuts + 1, True),
    )
