"""What a drawing's entities leave on the page, and how it is moved, clipped and put together."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import shapely

from ...core.arguments import check_coordinates
from ...core.errors import NavMeshError
from ...jit.structs import Array
from ...mesh.build.shapes import as_shapes
from ...mesh.linework import check_size
from ..features import NO_SHAPES

MAX_PLACED = 1_000_000  # entities or elements, counting each copy that a block or `use` makes
MAX_DEPTH = 100


class Marks(NamedTuple):
    """Valid shapes, each with how far its chords may stray from the curves that they stand for."""

    shapes: Array = NO_SHAPES
    sags: Array = np.empty(0)

    def moved(self, matrix: Array) -> "Marks":
        """The marks after an affine map, whose rows are the images of x, y and the origin."""
        check_coordinates(matrix, "a transform")
        shapes = shapely.transform(self.shapes, lambda points: points @ matrix[:2] + matrix[2])
        return Marks(shapes, self.sags * np.hypot(*matrix[:2].T).max())

    def clipped(self, window: Any) -> "Marks":
        """What lies in a polygon."""
        shapely.prepare(window)
        shapes, cut = self.shapes.copy(), ~shapely.covers(window, self.shapes)
        shapes[cut] = shapely.intersection(shapely.make_valid(shapes[cut]), window)
        # What only touches the window leaves a line or a point, which was never drawn.
        kept = shapely.get_dimensions(shapes) == shapely.get_dimensions(self.shapes)
        kept &= ~shapely.is_empty(shapes)
        return Marks(shapes[kept], self.sags[kept])


def marks_of(shapes: list[Any], sag: float = 0.0) -> Marks:
    """The marks of one entity."""
    return Marks(np.fromiter(shapes, object), np.full(len(shapes), sag))


def joined(parts: Iterable[Marks]) -> Marks:
    """Many marks as one. It stops at the limit, before the rest are made."""
    found, vertices = [Marks()], 0
    for part in parts:
        if len(part.shapes):
            found.append(part)
            check_size(vertices := vertices + int(shapely.get_num_coordinates(part.shapes).sum()))
    return found[1] if len(found) == 2 else Marks(*map(np.concatenate, zip(*found, strict=True)))


def check_nesting(depth: int, what: str) -> None:
    """Refuse copies that nest too deeply."""
    if depth > MAX_DEPTH:
        raise NavMeshError(f"its {what} contain themselves, or nest more than {MAX_DEPTH} deep")


def check_placed(count: int, what: str) -> None:
    """Refuse a drawing whose copies multiply past the limit."""
    if count > MAX_PLACED:
        raise NavMeshError(f"with its copies it has {count:,} {what}; the limit is {MAX_PLACED:,}")


def sealed(marks: Marks) -> Array:
    """The shapes, and tiny walls across the gaps that chords open where a wall meets a curve."""
    # Copies may lie exactly on one another, and each would be compared with all the others.
    rows = list({wkb: row for row, wkb in enumerate(shapely.to_wkb(marks.shapes))}.values())
    marks = Marks(marks.shapes[rows], marks.sags[rows])
    shapes = as_shapes(list(marks.shapes), "the map")
    if not marks.sags.any():
        return shapes
    outlines = marks.shapes.copy()
    is_solid = shapely.get_dimensions(outlines) == 2
    outlines[is_solid] = shapely.boundary(shapely.buffer(outlines[is_solid], 0))
    lines, owners = shapely.get_parts(outlines, return_index=True)
    points, line = shapely.get_coordinates(lines, return_index=True)
    firsts = np.flatnonzero(line[1:] == line[:-1])
    chords = shapely.linestrings(np.stack([points[firsts], points[firsts + 1]], axis=1))
    corners, sags = shapely.points(points), marks.sags[owners[line]]
    corner, chord = np.hstack(
        [_near(corners, sags, chords), _near(chords, sags[firsts], corners)[::-1]]
    )
    # Of its own line, only the two ends of an open one can meet a curve.
    is_end = (np.diff(line, prepend=-1) != 0) | (np.diff(line, append=-1) != 0)
    is_end &= ~shapely.is_closed(lines)[line]
    other = line[firsts[chord]]
    apart = (line[corner] != other) | (is_end[corner] & (np.abs(firsts[chord] - corner) > 2))
    corner, chord, other = corner[apart], chord[apart], other[apart]
    gaps = shapely.distance(corners[corner], chords[chord])
    for own in (np.searchsorted(firsts, corner - 1), np.searchsorted(firsts, corner, "right") - 1):
        # A wall that reaches through the chord needs no plug.
        gaps[shapely.crosses(chords[own], chords[chord])] = 0
    order = np.argsort(gaps)
    nearest = order[np.unique((corner * len(lines) + other)[order], return_index=True)[1]]
    nearest = nearest[gaps[nearest] > 0]
    plugs = shapely.shortest_line(corners[corner[nearest]], chords[chord[nearest]])
    return np.concatenate([shapes, plugs])


def _near(some: Array, sags: Array, others: Array) -> Array:
    """The pairs in which one of `others` is within the sag of one of `some`."""
    curved = np.flatnonzero(sags)
    one, other = shapely.STRtree(others).query(some[curved], "dwithin", sags[curved])
    return np.array([curved[one], other])
