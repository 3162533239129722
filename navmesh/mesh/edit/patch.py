"""Edits: triangulate again only the polygons that a shape touches, and stitch them back in."""

from typing import Any, NamedTuple

import numpy as np
import shapely

from ...core.geometry import rows
from ...core.runs import gathered
from ...jit.structs import Array
from ..build.imported import paired_edges
from ..build.merge import merged
from ..build.noding import noded
from ..build.shapes import loops_around
from ..build.straighten import straightened
from ..build.triangles import triangulate
from ..layout import BLOCKED, PLAIN, Layout, as_shapely, centres, compacted, selected
from ..linework import (
    BARRIER,
    BORDER,
    FENCE,
    WALL,
    Linework,
    Loops,
    joined,
    segments_of,
    successors,
)

_REACH = 3  # in tolerances: how far noding can have moved an outline


class Overlay(NamedTuple):
    """The shapes laid over a map, one row for each point, line or polygon of them."""

    parts: Array
    boxes: Array  # rows of (x0, y0, x1, y1)
    zones: Array  # BLOCKED, or an area; the highest area is on top
    handles: Array
    gaps: Array  # beside a part, gaps up to this size are closed

    @staticmethod
    def of(parts: Array, zone: int, handle: int, gap: float = 0.0) -> "Overlay":
        boxes = shapely.bounds(parts).reshape(-1, 4)
        return Overlay(parts, boxes, *(np.full(len(parts), value) for value in (zone, handle, gap)))

    def like(self, parts: Array) -> "Overlay":
        """Other parts of the same shape as the first."""
        return Overlay.of(parts, self.zones[0], self.handles[0], self.gaps[0])

    def take(self, chosen: Array) -> "Overlay":
        return Overlay(*(column[chosen] for column in self))

    def plus(self, *others: "Overlay") -> "Overlay":
        return Overlay(*map(np.concatenate, zip(self, *others, strict=True)))

    def near(self, low: Array, high: Array) -> "Overlay":
        """The parts whose boxes meet the box between two corners."""
        return self.take(_meeting(self.boxes, low, high))


NO_OVERLAY = Overlay.of(np.empty(0, object), BLOCKED, 0)


def _meeting(boxes: Array, low: Array, high: Array) -> Array:
    found = np.flatnonzero((boxes[:, 0] <= high[0]) & (boxes[:, 2] >= low[0]))
    return found[(boxes[found, 1] <= high[1]) & (boxes[found, 3] >= low[1])]


class Change(NamedTuple):
    """What becomes of the shapes on a layout."""

    kept: Overlay
    added: Overlay
    removed: Overlay
    notches: Array  # counter-clockwise triangles that an offset layout gains


def patched(layout: Layout, change: Change, fixed: int) -> Layout:
    """The layout after a change. The first `fixed` points keep their numbers."""
    changed = change.added.plus(change.removed)
    if len(change.notches):
        changed = changed.plus(changed.like(shapely.polygons(change.notches)))
    polygons = _touched(layout, changed)
    if not len(polygons):
        return layout
    # Should noding disturb the patch's edge, a patch of everything has no edge.
    result = _remeshed(layout, polygons, change) or _remeshed(
        layout, np.arange(len(layout.zones)), change
    )
    assert result is not None
    return compacted(result, fixed) if len(change.removed.parts) else result


def _touched(layout: Layout, changed: Overlay) -> Array:
    """The polygons at or near the changed shapes."""
    reach = _REACH * layout.tolerance
    low, high = changed.boxes[:, :2].min(axis=0) - reach, changed.boxes[:, 2:].max(axis=0) + reach
    near = _meeting(layout.boxes.view(np.float64).reshape(-1, 4), low, high)
    return near[_within(as_shapely(layout, near), changed.parts, 2 * reach)]


def _within(geometries: Array, parts: Array, reach: float) -> Array:
    """Which geometries are within `reach` of any of the parts."""
    found = np.zeros(len(geometries), bool)
    found[shapely.STRtree(geometries).query(parts, "dwithin", reach)[1]] = True
    return found


def _outlines(parts: Array) -> Array:
    return np.where(shapely.get_dimensions(parts) == 2, shapely.boundary(parts), parts)


def _by_tag(overlay: Overlay) -> list[tuple[int, Array]]:
    blocked = overlay.zones == BLOCKED
    kinds = (BARRIER, overlay.parts[blocked]), (BORDER, overlay.parts[~blocked])
    return [(tag, parts) for tag, parts in kinds if len(parts)]


def _untag(lines: Linework, kept: Overlay, removed: Overlay, tolerance: float) -> None:
    """Clear the tags of the segments that only removed shapes gave them."""
    segments, reach = lines.segments, 2 * _REACH * tolerance
    for tag, parts in _by_tag(removed):
        tagged = np.flatnonzero(segments["tags"] & tag)
        middles = (lines.points[segments["a"][tagged]] + lines.points[segments["b"][tagged]]) / 2
        marks = shapely.points(middles)
        gone = _within(marks, _outlines(parts), reach)
        if others := dict(_by_tag(kept)):
            gone &= ~_within(marks, _outlines(others.get(tag, parts[:0])), reach)
        segments["tags"][tagged[gone]] &= ~tag


def _at_vertices(points: Array, overlay: Overlay, reach: float) -> Array:
    """Which points are vertices of shapes. They stay, so a shape has all of a segment or none."""
    vertices = shapely.get_coordinates(overlay.parts)
    low, high = points.min(axis=0) - reach, points.max(axis=0) + reach
    near = vertices[_meeting(np.hstack([vertices, vertices]), low, high)]
    return _within(shapely.points(points), shapely.points(near), reach)


def _zones_at(points: Array, overlay: Overlay) -> Array:
    zones = np.full(len(points), PLAIN)
    part, point = shapely.STRtree(shapely.points(points)).query(overlay.parts, "contains")
    solid = shapely.get_dimensions(overlay.parts)[part] == 2
    part, point = part[solid], point[solid]
    np.maximum.at(zones, point, overlay.zones[part])
    zones[point[overlay.zones[part] == BLOCKED]] = BLOCKED
    return zones


def _remeshed(layout: Layout, polygons: Array, change: Change) -> Layout | None:
    """The layout with some polygons made anew, or None if they no longer fit the rest."""
    (kept, added, removed, notches), tolerance = change, layout.tolerance
    edges, offsets = gathered(layout.offsets, polygons)
    twins = layout.twins[edges]
    fence = (twins >= 0) & ~np.isin(twins, edges)
    numbers, starts = np.unique(layout.starts[edges], return_inverse=True)
    ends = starts[successors(offsets)]
    tags = layout.tags[edges] | fence * FENCE
    lines = Linework(rows(layout.points)[numbers], segments_of(starts, ends, 1, tags))
    margin = 2 * _REACH * tolerance
    kept = kept.near(lines.points.min(axis=0) - margin, lines.points.max(axis=0) + margin)
    _untag(lines, kept, removed, tolerance)
    for tag, parts in _by_tag(added):
        lines = joined(lines, loops_around(parts, tolerance).linework(tag, weight=0))
    if len(notches):  # an offset layout has no thin walls, so its walls can be found anew
        lines.segments["tags"] &= ~WALL
        loops = Loops(notches.reshape(-1, 2), 3 * np.arange(len(notches) + 1))
        lines = joined(lines, loops.linework(0))
    present = kept.plus(added)
    lines = straightened(lines, tolerance, _at_vertices(lines.points, present, margin))
    lines = noded(lines, tolerance)
    patch = merged(lines.points, triangulate(lines), layout.bounds, tolerance)
    patch.zones = _zones_at(centres(patch), present)
    patch = compacted(patch, len(numbers))

    seam = np.flatnonzero(patch.tags & FENCE)
    if len(seam) != fence.sum():
        return None
    # Each edge of the seam pairs off with the reverse of the fence edge that it replaces.
    seam_ends = patch.starts[successors(patch.offsets)[seam]]
    firsts, seconds = (
        np.append(patch.starts[seam], ends[fence]),
        np.append(seam_ends, starts[fence]),
    )
    partners = paired_edges(firsts, seconds)[: len(seam)] - len(seam)
    if (partners < 0).any():
        return None
    return _spliced(layout, polygons, patch, numbers, seam, twins[fence][partners])


def _spliced(
    layout: Layout, replaced: Array, patch: Layout, numbers: Array, seam: Array, outside: Array
) -> Layout:
    """Swap some polygons for a patch whose `seam` edges meet the layout's `outside` edges."""
    size = len(layout.starts)
    fresh = patch.points[len(numbers) :]
    numbers = np.append(numbers, len(layout.points) + np.arange(len(fresh)))
    both: dict[str, Any] = {
        "points": fresh.view(np.float64),
        "boxes": patch.boxes.view(np.float64),
        "offsets": patch.offsets[1:] + size,
        "starts": numbers[patch.starts].astype(np.int32),
        "twins": np.where(patch.twins < 0, -1, patch.twins + size),
        "tags": patch.tags & ~np.uint8(FENCE),
    } | {name: getattr(patch, name) for name in ("zones", "keys")}
    # Records join many times faster as plain numbers.
    joint = {
        name: np.concatenate([getattr(layout, name).view(more.dtype), more])
        for name, more in both.items()
    }
    whole = Layout(**layout.fields() | joint)
    whole.twins[seam + size], whole.twins[outside] = outside, seam + size
    whole.tags[outside] = whole.tags[seam + size]
    return selected(whole, np.delete(np.arange(len(whole.zones)), replaced))
