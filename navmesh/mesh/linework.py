"""Directed segments that outline free space: what every builder hands to the triangulator.

Crossing a segment from its right to its left adds its `weight` to the winding number, and space
is free where that number is positive. A boundary runs counter-clockwise and an obstacle
clockwise, both with weight 1; a thin wall has weight 0.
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

SEGMENT = record(a=np.int32, b=np.int32, weight=np.int32, tags=np.int32)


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


def segments_of(a: Array, b: Array, weight: int | Array, tags: int | Array) -> Array:
    """Segments from points `a` to points `b`."""
    segments = np.empty(len(a), SEGMENT)
    segments["a"], segments["b"], segments["weight"], segments["tags"] = a, b, weight, tags
    return segments


def successors(offsets: Array) -> Array:
    """The next item of each item, where loop i holds items `offsets[i]` to `offsets[i + 1]`."""
    following = np.arange(1, offsets[-1] + 1)
    following[offsets[1:] - 1] = offsets[:-1]
    return following


class Loops(NamedTuple):
    """Closed loops, none empty, with free space on their left. A thin wall goes there and back."""

    points: Array
    offsets: Array

    def linework(self, tags: int | Array, weight: int = 1) -> Linework:
        following = successors(self.offsets)
        return Linework(
            self.points, segments_of(np.arange(len(following)), following, weight, tags)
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
    """For each point, the first point with the same coordinates."""
    keys = np.ascontiguousarray(points).view(np.complex128)[:, 0]
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    return first[group]


def tidied(segments: Array, renamed: Array) -> Array:
    """Rename the ends, then keep one segment for each pair of points, sorted, with a < b."""
    a, b = renamed[segments["a"]].astype(np.int64), renamed[segments["b"]].astype(np.int64)
    keys = np.minimum(a, b) << 32 | np.maximum(a, b)
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    weights = np.add.reduceat((segments["weight"] * np.sign(b - a))[order], firsts)
    tags = np.bitwise_or.reduceat(segments["tags"][order], firsts)
    a, b = keys[firsts] >> 32, keys[firsts] & 0xFFFFFFFF
    keep = (a != b) & ((weights != 0) | (tags != 0))
    return segments_of(a[keep], b[keep], weights[keep], tags[keep])
