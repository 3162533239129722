"""Positions and headings at distances along lines."""

import math
from typing import Any

import numpy as np

from ..core.errors import NavMeshError
from ..core.geometry import POINT, distance
from ..core.runs import norms, offsets_of
from ..core.sphere import RADIUS, arc_between, blend, point_of
from ..jit.decorators import inline, inner, kernel
from ..jit.structs import Array, Struct, array
from ..jit.variants import Globe, on_globe

MAX_POSES = 50_000_000


class _Walk(Struct):
    points: Array = array(POINT)
    offsets: Array = array(np.int64)
    lines: Array = array(np.int64)
    distances: Array = array(np.float64)
    legs: Array = array(np.float64)
    poses: Array = array(np.float64)


def as_distances(value: Any) -> Array:
    """A flat array of distances, from one number or many."""
    try:
        distances = np.asarray(value, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise NavMeshError(f"distance must be a number or numbers, not {value!r}") from None
    if distances.ndim > 1 or np.isnan(distances).any():
        raise NavMeshError("distance must be a number or a flat array of numbers, without NaN")
    return distances.reshape(-1)


def even_distances(length: float, steps: float) -> Array:
    """Distances from 0 to `length` in at least that many equal steps."""
    if steps > MAX_POSES:
        raise NavMeshError(f"spacing is too small: it gives over {MAX_POSES:,} poses")
    return np.linspace(0, length, max(math.ceil(steps - 1e-9), 1) + 1)


def legs_of(points: Array) -> Array:
    """The distance from each point to the next."""
    return norms(np.diff(points, axis=0, append=points[-1:]))


def lines_after(
    points: Array,
    offsets: Array,
    jumps: Array,
    distances: Array,
    legs: Array,
    globe: Globe | None = None,
) -> tuple[Array, Array, Array]:
    """Lines, their offsets and where their links start, without the first part of each.

    A link that has been begun counts as done.
    """
    rows = np.flatnonzero(np.diff(offsets))
    lengths = legs.copy() if len(legs) else legs_of(points)
    lengths[offsets[rows + 1] - 1] = 0
    walked = np.cumsum(lengths) - lengths
    wanted = walked[offsets[rows]] + np.maximum(distances[rows], 0)
    leg = np.clip(np.searchsorted(walked, wanted) - 1, offsets[rows], offsets[rows + 1] - 1)
    poses = positions_along(points, offsets, rows, distances[rows], legs, globe)
    begun = np.isin(leg, jumps) & (distances[rows] > 0)
    points, kept = points.copy(), np.zeros(len(points) + 1, int)
    points[leg] = np.where(np.isin(leg, jumps)[:, None], points[leg], poses[:, :-1])
    kept[leg + begun] = 1
    kept[offsets[rows + 1]] -= 1
    stays = np.cumsum(kept[:-1]) > 0
    numbers = offsets_of(stays)
    return points[stays], numbers[offsets], numbers[jumps[stays[jumps]]]


def as_row_distances(value: Any, count: int) -> Array:
    """A distance for each of some rows, from one or from that many."""
    distances = as_distances(value)
    if len(distances) not in (1, count):
        raise NavMeshError(f"distance must have 1 or {count} rows, not {len(distances)}")
    return np.broadcast_to(distances, count)


def positions_along(
    points: Array,
    offsets: Array,
    lines: Array,
    distances: Array,
    legs: Array,
    globe: Globe | None = None,
) -> Array:
    """Rows of a point and a heading at `distances[i]` along line `lines[i]`; NaN on an empty line.

    Line k is `points[offsets[k]:offsets[k + 1]]`. `legs` is as from `Provenance.leg_lengths`.
    """
    if points.shape[1] > 2:
        along = offsets, lines, distances, legs if len(legs) else legs_of(points)
        plan, side = (positions_along(points[:, axes], *along) for axes in ([0, 1], [2, 2]))
        return np.insert(plan, 2, side[:, 0], axis=1)
    poses = np.full((len(lines), 3), np.nan)
    _walk(
        _Walk(
            points=points, offsets=offsets, lines=lines, distances=distances, legs=legs, poses=poses
        ).put_on(globe)
    )
    return poses


@inline
def _pose_on(a: Any, b: Any, share: float) -> tuple[float, float, float]:
    x, y = (b.x, b.y) if share == 1 else (a.x + share * (b.x - a.x), a.y + share * (b.y - a.y))
    return x, y, math.atan2(b.y - a.y, b.x - a.x)


@on_globe(_pose_on)
@inner
def _pose_on_arc(a: Any, b: Any, share: float) -> tuple[float, float, float]:
    """The heading is from east toward north."""
    start, ahead, whole = arc_between(a.x, a.y, b.x, b.y)
    angle, wanted = share * whole, share * distance(a.x, a.y, b.x, b.y)
    for _ in range(6 if 0 < share < 1 else 0):  # lengths go with angles only to within 1%
        x, y = point_of(blend(math.cos(angle), start, math.sin(angle), ahead))
        angle += (wanted - distance(a.x, a.y, x, y)) / RADIUS
    cos, sin = math.cos(angle), math.sin(angle)
    here, onward = blend(cos, start, sin, ahead), blend(-sin, start, cos, ahead)
    x, y = (a.x, a.y) if share == 0 else (b.x, b.y) if share == 1 else point_of(here)
    return x, y, math.atan2(onward[2], here[0] * onward[1] - here[1] * onward[0])


@kernel
def _walk(walk: _Walk) -> None:
    leg, behind = 0, 0.0
    for i in range(len(walk.lines)):
        first, end = walk.offsets[walk.lines[i]], walk.offsets[walk.lines[i] + 1]
        if end - first < 2:
            continue
        wanted = max(walk.distances[i], 0.0)
        if i == 0 or walk.lines[i] != walk.lines[i - 1] or wanted < behind:
            leg, behind = first, 0.0  # otherwise go on from the last row
        while True:
            a, b = walk.points[leg], walk.points[leg + 1]
            length = walk.legs[leg] if len(walk.legs) else distance(a.x, a.y, b.x, b.y)
            if wanted < behind + length or leg + 2 == end:
                break
            leg, behind = leg + 1, behind + length
        share = 1.0 if wanted >= behind + length else (wanted - behind) / length
        walk.poses[3 * i], walk.poses[3 * i + 1], walk.poses[3 * i + 2] = _pose_on(a, b, share)
