"""What the readers of models share: limits, choosing objects, and cutting polygons up."""

import contextlib
import reprlib
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import numpy as np
import shapely

from ...core.arguments import check_coordinates
from ...core.errors import NavMeshError
from ...core.runs import gathered, offsets_of
from ...jit.structs import Array
from ...mesh.linework import successors
from ..files import optional

MAX_TRIANGLES = 20_000_000
_LISTED = 30  # names in an error


class Model(NamedTuple):
    """Triangles in space."""

    vertices: Array  # (n, 3)
    faces: Array  # (m, 3)


def check_count(triangles: int) -> None:
    """Refuse a model past the limit."""
    if triangles > MAX_TRIANGLES:
        raise NavMeshError(f"it has {triangles:,} triangles; the limit is {MAX_TRIANGLES:,}")


@contextlib.contextmanager
def using_trimesh(what: str) -> Iterator[Any]:
    """The library, which checks a file with assertions."""
    try:
        yield optional("trimesh", f"reading {what}", "3d")
    except AssertionError:
        raise NavMeshError("the file is cut short, or its sizes are wrong") from None


def chosen_names(names: Collection[str], objects: Any) -> set[str]:
    """Those of a file's names that the `objects` option asks for."""
    wanted = list(objects) if np.iterable(objects) and not isinstance(objects, str) else [objects]
    if not wanted or not all(isinstance(name, str) for name in wanted):
        raise NavMeshError(f"objects must be a name or a list of them, not {reprlib.repr(objects)}")
    found = set()
    for name in wanted:
        matches = [name] if name in names else [n for n in names if n and fnmatchcase(n, name)]
        if not matches:
            known = sorted(filter(None, names))
            more = f" and {len(known) - _LISTED:,} more" if len(known) > _LISTED else ""
            listed = ", ".join(map(repr, known[:_LISTED])) or "no named ones"
            raise NavMeshError(f"it has no object {name!r}; it has {listed}{more}")
        found.update(matches)
    return found


def model_of(vertices: Array, corners: Array, counts: Array) -> Model:
    """Polygons as triangles, given their vertex numbers end to end and how many each has."""
    corners = corners[np.repeat(counts >= 3, counts)].astype(np.int64)
    counts = counts[counts >= 3]
    if not len(counts):
        raise NavMeshError("it has no faces: points and lines are not a surface")
    check_count(int((counts - 2).sum()))
    if corners.min() < 0 or corners.max() >= len(vertices):
        raise NavMeshError(f"a face uses a vertex that is not among the {len(vertices):,}")
    used = np.zeros(len(vertices), bool)
    used[corners] = True
    vertices, corners = vertices[used].astype(np.float64), (np.cumsum(used) - 1)[corners]
    check_coordinates(vertices, "its vertices")
    if len(corners) == 3 * len(counts):
        return Model(vertices, corners.reshape(-1, 3))
    return _triangulated(vertices, corners, offsets_of(counts))


def joined(parts: Sequence[Model]) -> Model:
    """Several models as one."""
    parts = [Model(np.empty((0, 3)), np.empty((0, 3), np.int64)), *parts]
    firsts = offsets_of(np.array([len(part.vertices) for part in parts]))
    faces = np.vstack([part.faces + first for part, first in zip(parts, firsts, strict=False)])
    return Model(np.vstack([part.vertices for part in parts]), faces)


def whole(parts: Sequence[Model]) -> Model:
    """Several models as one, each of them checked."""
    return joined([model_of(v, f.ravel(), np.full(len(f), 3)) for v, f in parts or [joined([])]])


def _triangulated(vertices: Array, corners: Array, offsets: Array) -> Model:
    """A fan for each polygon, unless that would cover a notch in it."""
    owners = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    firsts, following = corners[offsets[owners]], successors(offsets)
    fans = np.column_stack([firsts, corners, corners[following]])
    spokes = vertices[corners] - vertices[firsts]
    areas = np.cross(spokes, spokes[following])
    normals = np.add.reduceat(areas, offsets[:-1])
    is_folded = (areas * normals[owners]).sum(axis=1) < -1e-12 * (normals**2).sum(axis=1)[owners]
    notched = np.logical_or.reduceat(is_folded, offsets[:-1])
    parts = [Model(vertices, fans[~notched[owners] & (fans[:, 1:] != fans[:, :1]).all(axis=1)])]
    for axis in range(3):
        polygons = np.flatnonzero(notched & (np.abs(normals).argmax(axis=1) == axis))
        if len(polygons):
            items, packed = gathered(offsets, polygons)
            points = np.roll(vertices[corners[items]], 2 - axis, axis=1)  # seen along the axis
            points = np.roll(_cut_up(points, packed, normals[polygons, axis] > 0), axis - 2, axis=1)
            parts.append(Model(points, np.arange(len(points)).reshape(-1, 3)))
    return joined(parts)


def _cut_up(points: Array, offsets: Array, is_ccw: Array) -> Array:
    """The corners of triangles that cover some polygons in x and y, and wind as those do."""
    owners = np.repeat(np.arange(len(is_ccw)), np.diff(offsets))
    polygons = shapely.make_valid(shapely.polygons(shapely.linearrings(points, indices=owners)))
    triangles, owners = shapely.get_parts(
        shapely.constrained_delaunay_triangles(polygons), return_index=True
    )
    rings = shapely.get_exterior_ring(triangles)
    rings = np.where(shapely.is_ccw(rings) == is_ccw[owners], rings, shapely.reverse(rings))
    return shapely.get_coordinates(rings, include_z=True).reshape(-1, 4, 3)[:, :3].reshape(-1, 3)
