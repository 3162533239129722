"""Directed segments that outline free space: what every builder hands to the triangulator.

Crossing a segment from its right to its left adds its `weight` to the winding number, and space
is free where that number is positive. A boundary runs counter-clockwise and an obstacle
clockwise, both with weight 1; a thin wall has weight 0.

Where floors lie above one another, each segment is in a sheet, numbered from 1, and meets only the
others there. A seam is in two: `sheet` on its left and `beyond` on its right, both free beside it.
"""

from typing import NamedTuple

import numpy as np

from ..core.errors import NavMeshError
from ..jit.structs import Array, record

MAX_VERTICES = 10_000_000

# Tags, which an edge of a polygon inherits from its segment.
WALL = 1  # part of the map as built
BARRIER = 2  # the outline of an obstacle that was added later
BORDER = 4  # the outline of an area
FENCE = 8  # during an edit, an edge shared with a polygon that stays as it is
SEAM = 16  # while triangles are merged, an edge between two sheets

SEGMENT = record(
    a=np.int32, b=np.int32, weight=np.int32, tags=np.int32, sheet=np.int32, beyond=np.int32
)


class Linework(NamedTuple):
    points: Array  # (n, 2)
    segments: Array


def check_size(vertices: int, what: str = "the map") -> None:
    """Refuse a map past the limit."""
    if vertices > MAX_VERTICES:
        raise NavMeshError(f"{what} has {vertices:,} vertices; the limit is {MAX_VERTICES:,}")


def tolerance_of(bounds: Array) -> float:
    """The size below which a map within (x0, y0, x1, y1) has no gaps."""
    extent = max(bounds[2] - bounds[0], bounds[3] - bounds[1])
    return float(max(1e-10 * extent, 16 * np.spacing(np.abs(bounds).max()), 1e-40))


def bounds_of(points: Array) -> Array:
    """(x0, y0, x1, y1) of some points; zeros for none."""
    x, y = points.T if len(points) else np.zeros((2, 1))
    return np.array([x.min(), y.min(), x.max(), y.max()])


def stride_of(bounds: Array) -> float:
    """How far apart sheets lie in a tree of boxes, which has them in a row."""
    return 2.0 * float(max(bounds[2] - bounds[0], bounds[3] - bounds[1]))


def in_a_row(boxes: Array, sheets: Array, stride: float) -> Array:
    """Rows of (x0, y0, x1, y1), each moved to the place of its sheet."""
    return boxes + np.outer(sheets * stride, (1, 0, 1, 0)) if stride else boxes


def segments_of(
    a: Array, b: Array, weight: int | Array, tags: int | Array, sheet: int | Array = 0
) -> Array:
    """Segments from points `a` to points `b`."""
    segments = np.empty(len(a), SEGMENT)
    segments["a"], segments["b"], segments["weight"], segments["tags"] = a, b, weight, tags
    segments["sheet"] = segments["beyond"] = sheet
    return segments


def is_layered(segments: Array) -> bool:
    """Whether segments are in sheets."""
    return bool(len(segments) and segments["sheet"][0])


def split_seams(segments: Array) -> tuple[Array, Array]:
    """The segments with each seam as an edge of both its sheets, and which segment each was."""
    seams = np.flatnonzero(segments["sheet"] != segments["beyond"])
    origins = np.append(np.arange(len(segments)), seams)
    split = segments.take(origins)
    for rows, weight, side in ((seams, 1, "sheet"), (slice(len(segments), None), -1, "beyond")):
        split["weight"][rows], split["tags"][rows] = weight, segments["tags"][seams] | SEAM
        split["sheet"][rows] = split["beyond"][rows] = segments[side][seams]
    return split, origins


def successors(offsets: Array) -> Array:
    """The next item of each item, where loop i holds items `offsets[i]` to `offsets[i + 1]`."""
    following = np.arange(1, offsets[-1] + 1)
    following[offsets[1:] - 1] = offsets[:-1]
    return following


class Loops(NamedTuple):
    """Closed loops, none empty, with free space on their left. A thin wall goes there and back."""

    points: Array
    offsets: Array

    def linework(self, tags: int | Array, weight: int = 1, sheets: Array | None = None) -> Linework:
        """`tags` may be one for each point, and `sheets` is one for each loop."""
        following = successors(self.offsets)
        sheet = 0 if sheets is None else sheets.repeat(np.diff(self.offsets))
        return Linework(
            self.points, segments_of(np.arange(len(following)), following, weight, tags, sheet)
        )

    def edges(self) -> Array:
        """Rows of (x0, y0, x1, y1)."""
        return np.hstack([self.points, self.points[successors(self.offsets)]])


def joined(first: Linework, second: Linework) -> Linework:
    """Both together. The points of the first keep their numbers."""
    moved = second.segments.copy()
    moved["a"] += len(first.points)
    moved["b"] += len(first.points)
    return Linework(
        np.vstack([first.points, second.points]), np.concatenate([first.segments, moved])
    )


def first_copies(points: Array) -> Array:
    """For each row of some coordinates, the first that is the same."""
    if points.shape[1] == 2:
        keys = np.ascontiguousarray(points).view(np.complex128)[:, 0]
        _, first, group = np.unique(keys, return_index=True, return_inverse=True)
        return first[group]
    order = np.lexsort(points.T)
    rows, is_new = points.take(order, axis=0), np.ones(len(order), bool)
    is_new[1:] = (rows[1:] != rows[:-1]).any(axis=1)
    copies = np.empty_like(order)
    copies[order] = order[is_new][is_new.cumsum() - 1]
    return copies


def same_points(lines: Linework) -> Array:
    """For each point, the first that is the same. One above another is not."""
    points, segments = lines
    if not is_layered(segments):
        return first_copies(points)
    sheets = np.zeros(len(points))
    sheets[segments["a"]] = sheets[segments["b"]] = segments["sheet"]
    return first_copies(np.column_stack([points, sheets]))


def tidied(segments: Array, renamed: Array) -> Array:
    """Rename the ends, then keep one segment for each pair of points, sorted, with a < b."""
    a, b = renamed[segments["a"]].astype(np.int64), renamed[segments["b"]].astype(np.int64)
    keys = np.minimum(a, b) << 32 | np.maximum(a, b)
    if layered := is_layered(segments):
        left, right = segments["sheet"].astype(np.int64), segments["beyond"].astype(np.int64)
        sides = np.where(a < b, left << 32 | right, right << 32 | left)
    order = np.lexsort((sides, keys)) if layered else np.argsort(keys, kind="stable")
    keys = keys[order]
    changes = np.diff(keys, prepend=-1)
    firsts = np.flatnonzero(changes | np.diff(sides[order], prepend=0) if layered else changes)
    weights = np.add.reduceat((segments["weight"] * np.sign(b - a))[order], firsts)
    tags = np.bitwise_or.reduceat(segments["tags"][order], firsts)
    found = segments_of(keys[firsts] >> 32, keys[firsts] & 0xFFFFFFFF, weights, tags)
    if layered:
        found["sheet"], found["beyond"] = np.divmod(sides[order[firsts]], 2**32)
    matters = (weights != 0) | (tags != 0) | (found["sheet"] != found["beyond"])
    return found.compress(matters & (found["a"] != found["b"]))


def paired_edges(starts: Array, ends: Array) -> Array:
    """For each edge, the edge that runs the other way between the same points, or -1."""
    starts, ends = starts.astype(np.int64), ends.astype(np.int64)
    keys, wanted = starts << 32 | ends, ends << 32 | starts
    order = np.argsort(keys)
    found = order[np.minimum(np.searchsorted(keys[order], wanted), len(keys) - 1)]
    return np.where(keys[found] == wanted, found, -1)


def twins_of(starts: Array, ends: Array) -> Array:
    """As `paired_edges`, where an edge may be there twice: each has at most one partner."""
    low, high = np.minimum(starts, ends).astype(np.int64), np.maximum(starts, ends)
    keys = (low << 31 | high) << 1 | (starts > ends)
    order = np.argsort(keys)
    keys, twins = keys[order], np.full(len(keys), -1)
    pairs = np.flatnonzero(keys[1:] ^ keys[:-1] == 1)  # the same ends, and the other way
    twins[order[pairs]], twins[order[pairs + 1]] = order[pairs + 1], order[pairs]
    return twins
