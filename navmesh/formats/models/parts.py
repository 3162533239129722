"""What the readers of models share: limits, checks, and choosing objects."""

import contextlib
import reprlib
from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import numpy as np

from ...core.arguments import check_coordinates
from ...core.errors import NavMeshError
from ...jit.structs import Array
from ..files import optional

MAX_TRIANGLES = 10_000_000
_LISTED = 30  # names in an error


class Polygons(NamedTuple):
    """Faces in space."""

    vertices: Array  # (n, 3)
    corners: Array  # the faces' vertex numbers, end to end
    counts: Array  # of each face's corners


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


def polygons_of(vertices: Array, corners: Array, counts: Array) -> Polygons:
    """Checked polygons, given their vertex numbers end to end and how many each has."""
    corners = corners[np.repeat(counts >= 3, counts)].astype(np.int64)
    counts = counts[counts >= 3]
    check_count(int((counts - 2).sum()))
    if len(corners) and (corners.min() < 0 or corners.max() >= len(vertices)):
        raise NavMeshError(f"a face uses a vertex that is not among the {len(vertices):,}")
    used = np.zeros(len(vertices), bool)
    used[corners] = True
    vertices = vertices[used].astype(np.float64).reshape(-1, 3)
    check_coordinates(vertices, "its vertices")
    return Polygons(vertices, (np.cumsum(used) - 1)[corners], counts)


def joined(meshes: Iterable[tuple[Array, Array]]) -> Polygons:
    """The vertices and triangles of several meshes as one."""
    parts, first = [Polygons(np.empty((0, 3)), np.empty(0, np.int64), np.empty(0, np.int64))], 0
    for vertices, faces in meshes:
        part = polygons_of(vertices, faces.ravel(), np.full(len(faces), 3))
        parts.append(part._replace(corners=part.corners + first))
        first += len(part.vertices)
    return Polygons(*map(np.concatenate, zip(*parts, strict=True)))
