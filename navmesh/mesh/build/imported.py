"""The layout of a mesh made elsewhere, checked before any kernel trusts it."""

import itertools
from typing import Any

import numpy as np
import shapely

from ...core.errors import NavMeshError
from ...core.geometry import orient, rows
from ...core.runs import offsets_of
from ...jit.decorators import kernel
from ...jit.structs import Array
from ..layout import Layout, make_layout
from ..linework import (
    WALL,
    Linework,
    bounds_of,
    check_size,
    first_copies,
    paired_edges,
    segments_of,
    successors,
    tidied,
    tolerance_of,
)
from .free_space import layout_of_shapes
from .merge import merged, ordered
from .noding import noded, welded
from .triangles import triangulate


def as_index_lists(lists: Any, name: str, count: int, least: int) -> tuple[Array, Array]:
    """Lists of at least `least` vertex numbers below `count`, end to end, with their offsets."""
    try:
        is_table = isinstance(lists, np.ndarray) and lists.ndim == 2 and lists.dtype != object
        lists = lists if is_table else list(lists)
        sizes = np.full(*lists.shape) if is_table else np.fromiter(map(len, lists), np.int64)
        check_size(int(sizes.sum()) // 6, name)
        numbers = lists.ravel() if is_table else _end_to_end(lists)
        if numbers.ndim != 1 or numbers.dtype.kind not in "iuf" or (numbers % 1 != 0).any():
            raise TypeError
    except NavMeshError:
        raise
    except (TypeError, ValueError):
        raise NavMeshError(f"{name} must be lists of whole numbers that index vertices") from None
    offsets = offsets_of(sizes)
    _refuse(sizes < least, name, f"has fewer than {least} vertices")
    wrong = (numbers < 0) | (numbers >= count)
    _refuse(_any_per_list(wrong, offsets), name, f"has an index that is not in 0 to {count - 1}")
    return numbers.astype(np.int64), offsets


def _end_to_end(lists: list[Any]) -> Array:
    return np.array(list(itertools.chain.from_iterable(lists)) or np.zeros(0, int))


def _any_per_list(flags: Array, offsets: Array) -> Array:
    return np.logical_or.reduceat(flags, offsets[:-1])


def _refuse(wrong: Array, name: str, cause: str) -> None:
    if wrong.any():
        raise NavMeshError(f"{name}[{int(np.argmax(wrong))}] {cause}")


def layout_of_polygons(
    points: Array, starts: Array, offsets: Array, walls: Array, gap: float
) -> Layout:
    """The polygons as they are if they fit edge to edge, and otherwise their free space, remeshed.

    `walls` holds pairs of vertices whose edge cannot be crossed.
    """
    if not len(starts):
        raise NavMeshError("polygons is empty, so there is no free space")
    check_size(len(points), "vertices")
    bounds = bounds_of(points[starts])
    tolerance = tolerance_of(bounds)
    copies = first_copies(points)
    starts, walls = copies[starts], copies[walls]
    starts, is_dented = _counter_clockwise(points, starts, offsets, max(gap, tolerance))
    if is_dented.any():
        return _united(points, starts, offsets, walls, gap)
    ends = starts[successors(offsets)]
    segments = np.concatenate(
        [segments_of(starts, ends, 1, 0), segments_of(walls[:, 0], walls[:, 1], 0, WALL)]
    )
    outline = tidied(segments, copies)
    lines = noded(welded(Linework(points, outline), gap, tolerance), tolerance)
    triangles = triangulate(lines)
    if (triangles.windings > 1).any():
        return _united(points, starts, offsets, walls, gap)
    twins = paired_edges(starts, ends)
    walled = np.isin(
        starts << 32 | ends, [walls[:, 0] << 32 | walls[:, 1], walls[:, 1] << 32 | walls[:, 0]]
    )
    tags = np.where(walled | (twins < 0), WALL, 0)
    given = make_layout(points.copy(), offsets, starts, twins, tags, bounds, tolerance)
    every_wall_is_an_edge = (
        np.count_nonzero(outline["weight"] == 0) * 2 == (walled & (twins >= 0)).sum()
    )
    if np.array_equal(lines.segments, outline) and every_wall_is_an_edge and is_convex(given):
        return given
    return ordered(merged(lines.points, triangles, bounds, tolerance))


def _united(points: Array, starts: Array, offsets: Array, walls: Array, gap: float) -> Layout:
    owners = np.arange(len(offsets) - 1).repeat(np.diff(offsets))
    polygons = shapely.polygons(shapely.linearrings(points[starts], indices=owners))
    return layout_of_shapes(polygons, shapely.linestrings(points[walls]), gap)


def _counter_clockwise(
    points: Array, starts: Array, offsets: Array, tolerance: float
) -> tuple[Array, Array]:
    """The polygons' vertices, reversed where they run clockwise, and which are not convex."""
    following, sizes = successors(offsets), np.diff(offsets)
    z = points[starts].view(np.complex128)[:, 0]
    z = z - np.repeat(z[offsets[:-1]], sizes)
    sides = z[following] - z
    areas = np.add.reduceat((z.conj() * sides).imag, offsets[:-1])
    sense = np.repeat(np.where(areas < 0, -1, 1), sizes)
    turns = sides.conj() * sides[following]
    dented = turns.imag * sense < -tolerance * np.abs(sides + sides[following])
    # A star turns one way throughout, but goes round more than once.
    winds_on = np.add.reduceat(np.abs(np.angle(turns + 0.0)), offsets[:-1]) > 3 * np.pi
    edges = np.arange(len(starts))
    mirrored = np.repeat(offsets[:-1] + offsets[1:] - 1, sizes) - edges
    return starts[np.where(sense < 0, mirrored, edges)], _any_per_list(dented, offsets) | winds_on


def is_convex(layout: Layout) -> bool:
    """Whether every polygon is exactly convex and counter-clockwise, with no empty edge."""
    corners = rows(layout.points)[layout.starts]
    repeats = (corners == corners[successors(layout.offsets)]).all(axis=1)
    return not repeats.any() and _turns_left(layout)


@kernel
def _turns_left(layout: Layout) -> bool:
    for polygon in range(len(layout.zones)):
        first, size = layout.offsets[polygon], layout.offsets[polygon + 1] - layout.offsets[polygon]
        rounds = 0
        for k in range(size):
            a = layout.points[layout.starts[first + k]]
            b = layout.points[layout.starts[first + (k + 1) % size]]
            c = layout.points[layout.starts[first + (k + 2) % size]]
            turn = orient(a.x, a.y, b.x, b.y, c.x, c.y)
            if turn < 0 or (
                turn == 0 and (b.x - a.x) * (c.x - b.x) + (b.y - a.y) * (c.y - b.y) < 0
            ):
                return False
            rounds += b.y <= a.y and c.y > b.y
        if rounds != 1:
            return False
    return True
