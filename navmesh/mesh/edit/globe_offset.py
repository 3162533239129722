"""Room for a radius on a globe. Walls move in true metres, and are then cut into faces again."""

from typing import NamedTuple

import numpy as np

from ...core.atlas import (
    CENTRES,
    HALF,
    are_on_seams,
    bounding_planes,
    courses,
    cut_by_plane,
    east_and_north,
    faces_of,
    faces_toward,
    to_atlas,
    to_vectors,
    unit,
)
from ...core.errors import NavMeshError
from ...core.runs import gathered, offsets_of
from ...jit.structs import Array
from ...jit.variants import Globe
from ..build.merge import build_layout
from ..linework import Linework, Loops, joined, segments_of, successors
from ..mesh import Mesh, make_mesh
from ..outline import outline_of, wall_ends
from .offset import Outline, moved_points
from .tangents import NO_TIGHT, Turns

_LONGEST_WALL = 0.03 * HALF  # a moved wall is a great circle, and so bulges by 0.01% of the radius
_LONGEST_STEP, _MOST_RADIUS = 0.08, 0.3  # radians
_SPARE = 1e-4  # of the radius


class _Walls(NamedTuple):
    """Loops of short walls, each of which lies in the face of its start."""

    starts: Array
    vectors: Array
    outline: Outline  # with directions as east + 1j * north, and every point at 0
    globe: Globe

    @staticmethod
    def of(loops: Loops, globe: Globe) -> tuple["_Walls", Array]:
        """The walls, and which loops are in them: one that has no length is not."""
        starts = loops.points
        sides = to_atlas(to_vectors(starts)[successors(loops.offsets)], faces_of(starts)) - starts
        counts = np.ceil(np.hypot(*sides.T) / _LONGEST_WALL).astype(np.int64)
        firsts, wall = offsets_of(counts), np.arange(len(counts)).repeat(counts)
        shares = (np.arange(len(wall)) - firsts[wall]) / counts[wall]
        starts, offsets = starts[wall] + shares[:, None] * sides[wall], firsts[loops.offsets]
        kept, offsets, vectors = np.diff(offsets) > 0, np.unique(offsets), to_vectors(starts)
        following = successors(offsets)
        east, north = _radii(vectors, globe)
        steps = (courses(vectors, vectors[others]) for others in (following, np.argsort(following)))
        leaving, back = (step.real * east + 1j * step.imag * north for step in steps)
        shorter = np.minimum(np.abs(leaving), np.abs(back)) / np.linalg.norm(vectors, axis=1)
        turns = Turns.of(np.zeros(len(starts), complex), -back, leaving)
        return _Walls(starts, vectors, Outline(turns, offsets, shorter, turns.points), globe), kept

    def moved(self, distance: float) -> tuple[Array, Array]:
        """The vectors of the moved loops, and the first that each vertex gives."""
        # The ellipsoid's scale changes along the way.
        distance *= 1 + _SPARE + 1.5 * self.globe.flattening * distance / self.globe.radius
        outline = self.outline
        shifts, vertex, firsts = moved_points(
            outline.turns, outline.is_detour(distance), distance, NO_TIGHT
        )
        here = self.vectors[vertex]
        (east, north), (wide, tall) = east_and_north(here), _radii(here, self.globe)
        aside = east * (shifts.real / wide)[:, None] + north * (shifts.imag / tall)[:, None]
        angles = np.linalg.norm(aside, axis=1, keepdims=True)
        found = np.cos(angles) * unit(here) + np.sinc(angles / np.pi) * aside
        return np.where(angles > 0, HALF * found, here), firsts


def _radii(vectors: Array, globe: Globe) -> tuple[Array, Array]:
    """The metres in a radian toward the east, and toward the north."""
    squeeze = globe.flattening * (2 - globe.flattening)
    bend = 1 - squeeze * unit(vectors)[:, 2] ** 2
    return globe.radius / np.sqrt(bend), globe.radius * (1 - squeeze) / bend**1.5


def _check_radius(distance: float, globe: Globe) -> None:
    if distance > _MOST_RADIUS * globe.radius:
        most = _MOST_RADIUS * globe.radius
        raise NavMeshError(f"radius {distance:g} is past the limit of {most:,.0f} on the globe")


def _in_faces(vectors: Array, offsets: Array) -> tuple[Loops, Array]:
    """Loops that are each within a hemisphere, cut into faces; and the loop of each piece."""
    faces, owners = faces_toward(vectors), np.arange(len(offsets) - 1).repeat(np.diff(offsets))
    is_cut = np.isin(owners, owners[faces != faces[successors(offsets)]])
    found = [(to_atlas(vectors[~is_cut], faces[~is_cut]), owners[~is_cut])]
    for face in range(len(CENTRES)):
        part, own = vectors[is_cut], owners[is_cut]
        for normal in bounding_planes(face):
            part, sources, inside = cut_by_plane(part, successors(_runs(own)), normal)
            part, own = part[inside], own[sources[inside]]
        found.append((to_atlas(part, face), own + (face + 1) * len(offsets)))
    points, owners = map(np.concatenate, zip(*found, strict=True))
    runs = _runs(owners)
    return Loops(points, runs), owners[runs[:-1]] % len(offsets)


def _runs(owners: Array) -> Array:
    return np.append(np.flatnonzero(np.diff(owners, prepend=-1)), len(owners))


def grown_on_globe(loops: Loops, distance: float, globe: Globe) -> tuple[Loops, Array]:
    """Loops that each lie in one face, moved to their left; and the loop that each comes from."""
    _check_radius(distance, globe)
    walls, kept = _Walls.of(loops, globe)
    vectors, firsts = walls.moved(distance)
    found, owners = _in_faces(vectors, firsts[walls.outline.offsets])
    return found, np.flatnonzero(kept)[owners]


def shrunk_on_globe(mesh: Mesh, distance: float, globe: Globe) -> Mesh:
    """The part of a mesh that keeps a distance from its walls. It goes in steps, like `shrunk`."""
    _check_radius(distance, globe)
    left, step = distance, 0.0
    while left > 0 and (mesh.edges["twin"] < 0).any():
        walls = _Walls.of(outline_of(mesh), globe)[0]
        step = max(3 * step, 2 * float(np.median(walls.outline.shorter)), left / 100)
        step = min(left if left < 2 * step else step, _LONGEST_STEP * globe.radius)
        lines = joined(_rims(mesh, walls), _swept(walls, step).linework(0))
        mesh = make_mesh(build_layout(lines, mesh.layout.bounds, mesh.tolerance, globe))
        left -= step
    return mesh


def _rims(mesh: Mesh, walls: _Walls) -> Linework:
    """The outline of the free space in each face."""
    doors = wall_ends(mesh, np.flatnonzero(mesh.edges["twin"] >= 0))
    ends = to_atlas(walls.vectors[successors(walls.outline.offsets)], faces_of(walls.starts))
    seams = doors[are_on_seams(doors[:, :2], doors[:, 2:])]
    points = np.vstack([np.hstack([walls.starts, ends]), seams]).reshape(-1, 2)
    starts = np.arange(0, len(points), 2)
    return Linework(points, segments_of(starts, starts + 1, 1, 0))


def _swept(walls: _Walls, distance: float) -> Loops:
    """What each wall and the arc before it pass over. Unlike a whole coast, these are all small."""
    moved, firsts = walls.moved(distance)
    following, count = successors(walls.outline.offsets), len(walls.starts)
    back = np.stack([moved[firsts[following]], walls.vectors[following], walls.vectors], axis=1)
    runs = np.column_stack([np.arange(count), count + np.arange(count)]).ravel()
    order, offsets = gathered(np.append(firsts, firsts[-1] + 3 * np.arange(1, count + 1)), runs)
    return _in_faces(np.vstack([moved, back.reshape(-1, 3)])[order], offsets[::2])[0]
