"""What footprints cover: which polygons they touch, and which edges and points they own."""

from typing import Any

import numpy as np

from ...core.geometry import POINT, cross, distance, orient, segment_distance
from ...jit.decorators import inline, inner, kernel
from ...jit.structs import Array, List, Struct, array, growing, record
from ..boxes import (
    BOX,
    BoxTree,
    box_tree,
    boxes_of_segments,
    curve_keys,
    next_leaf,
    tree_of_segments,
)
from ..layout import BLOCKED, PLAIN, Layout, sheet_of
from ..linework import BARRIER, BORDER, SEGMENT, Linework, bounds_of, in_a_row, stride_of
from .overlay import Footprints

_REACH = 6  # in tolerances: twice as far as noding can have moved an outline
_FEW_LOOPS = 8
_FEW_PAIRS = 20_000  # of boxes, which are compared sooner than a tree is built
# `left` is the least x of the side's loop.
_SIDE = record(
    ax=np.float64, ay=np.float64, bx=np.float64, by=np.float64, left=np.float64, zone=np.float64
)
_PASSAGE = record(zone=np.int64, turn=np.int64)


class Cover(Struct):
    """The sides of some footprints, by place, with the sheets in a row."""

    sides: Array = array(_SIDE)
    tree: BoxTree
    widest: float  # of the loops
    reach: float
    stride: float
    passages: List = growing(_PASSAGE)
    found: List = growing(np.int64)


class _Lines(Struct):
    points: Array = array(POINT)
    segments: Array = array(SEGMENT)
    pinned: Array = array(np.bool_)


class _Meeting(Struct):
    boxes: Array = array(BOX)
    found: Array = array(np.bool_)


def cover_of(footprints: Footprints, layout: Layout) -> Cover:
    """The cover of some footprints that all have points."""
    loops, boxes = footprints.loops(), footprints.boxes
    edges, counts = loops.edges(), loops.offsets[1:] - loops.offsets[:-1]
    stride, sheets = 0.0, footprints.sheets
    if layout.stride:
        stride = stride_of(bounds_of(np.vstack([boxes, layout.bounds]).reshape(-1, 2)))
        edges = in_a_row(edges, sheets.repeat(counts), stride)
        boxes = in_a_row(boxes, sheets, stride)
    sides = np.column_stack([edges, boxes[:, 0].repeat(counts), footprints.zones.repeat(counts)])
    widest = float((boxes[:, 2] - boxes[:, 0]).max(initial=0))
    reach = _REACH * layout.tolerance
    if len(counts) > _FEW_LOOPS:
        tree = tree_of_segments(edges)
    else:  # neighbours along a loop are near each other already
        tree = box_tree(boxes_of_segments(edges), np.arange(len(edges)))
    return Cover(sides=sides, tree=tree, widest=widest + reach, reach=reach, stride=stride)


def meeting(boxes: Array, others: Array, reach: float) -> Array:
    """Which boxes are within `reach` of any of the others. Both are rows of (x0, y0, x1, y1)."""
    others = others + (-reach, -reach, reach, reach)
    if len(boxes) * len(others) <= _FEW_PAIRS:
        (x0, y0, x1, y1), (u0, v0, u1, v1) = boxes.T, others.T[:, :, None]
        return np.any((x0 <= u1) & (x1 >= u0) & (y0 <= v1) & (y1 >= v0), axis=0)
    job = _Meeting(boxes=boxes, found=np.empty(len(boxes), bool))
    _find_meetings(job, box_tree(others, curve_keys(others, bounds_of(others[:, :2]))))
    return job.found


@kernel
def _find_meetings(job: _Meeting, tree: BoxTree) -> None:
    for i in range(len(job.boxes)):
        box = job.boxes[i]
        job.found[i] = next_leaf(tree, 0, box.x0, box.y0, box.x1, box.y1) != 0


@inline
def _side_at(cover: Cover, leaf: int) -> Any:
    return cover.sides[cover.tree.items[leaf - cover.tree.branches]]


@inline
def passage(x: float, y: float, ax: float, ay: float, bx: float, by: float) -> int:
    """1 if segment ab passes up through the ray from (x, y) toward greater x, -1 if down, or 0."""
    if (ay > y) == (by > y):
        return 0
    turn = 1 if by > ay else -1
    return turn if turn * orient(ax, ay, bx, by, x, y) > 0 else 0


@inner
def _winds(cover: Cover, zone: int) -> bool:
    total = 0
    for i in range(len(cover.passages)):
        total += cover.passages[i].turn if cover.passages[i].zone == zone else 0
    return total != 0


@inner
def _zone_at(cover: Cover, x: float, y: float) -> int:
    cover.passages.resize(0)
    node = next_leaf(cover.tree, 0, x, y, x + cover.widest, y)
    while node:
        side = _side_at(cover, node)
        turn = passage(x, y, side.ax, side.ay, side.bx, side.by)
        if turn and side.left <= x:  # then the ray is long enough to leave its loop
            met = cover.passages.push()
            met.zone, met.turn = int(side.zone), turn
        node = next_leaf(cover.tree, node, x, y, x + cover.widest, y)
    if _winds(cover, BLOCKED):
        return BLOCKED
    top, tried = PLAIN, PLAIN
    for i in range(len(cover.passages)):
        zone = cover.passages[i].zone
        if zone > top and zone != tried:
            top, tried = zone if _winds(cover, zone) else top, zone
    return top


@inline
def _shift(cover: Cover, layout: Layout, polygon: int) -> float:
    return cover.stride * sheet_of(layout, polygon)


@inner
def _zone_of(cover: Cover, layout: Layout, polygon: int) -> int:
    first, end = layout.offsets[polygon], layout.offsets[polygon + 1]
    x, y = 0.0, 0.0
    for edge in range(first, end):
        x, y = x + layout.points[layout.starts[edge]].x, y + layout.points[layout.starts[edge]].y
    return _zone_at(cover, x / (end - first) + _shift(cover, layout, polygon), y / (end - first))


@inner
def _is_apart(layout: Layout, polygon: int, side: Any, shift: float, reach: float) -> bool:
    """Whether the line of an edge, or that of the side, parts a polygon from a side."""
    first, end = layout.offsets[polygon], layout.offsets[polygon + 1]
    a, least, most = layout.points[layout.starts[end - 1]], np.inf, -np.inf
    ax, bx = side.ax - shift, side.bx - shift
    for edge in range(first, end):
        b = layout.points[layout.starts[edge]]
        one = cross(a.x, a.y, b.x, b.y, ax, side.ay)
        other = cross(a.x, a.y, b.x, b.y, bx, side.by)
        if max(one, other) < -reach * distance(a.x, a.y, b.x, b.y):
            return True
        height = cross(ax, side.ay, bx, side.by, b.x, b.y)
        a, least, most = b, min(least, height), max(most, height)
    return max(least, -most) > reach * distance(side.ax, side.ay, side.bx, side.by)


@inner
def _touches(cover: Cover, layout: Layout, polygon: int) -> bool:
    box, reach, node = layout.boxes[polygon], cover.reach, 0
    shift = _shift(cover, layout, polygon)
    x0, x1 = box.x0 + shift - reach, box.x1 + shift + reach
    while True:
        node = next_leaf(cover.tree, node, x0, box.y0 - reach, x1, box.y1 + reach)
        if node == 0:
            return _zone_of(cover, layout, polygon) != PLAIN
        if not _is_apart(layout, polygon, _side_at(cover, node), shift, reach):
            return True


@kernel
def _list_touched(cover: Cover, layout: Layout) -> None:
    whole, reach = cover.tree.nodes[0], cover.reach
    x0, y0, x1, y1 = whole.x0 - reach, whole.y0 - reach, whole.x1 + reach, whole.y1 + reach
    cover.found.resize(0)
    for polygon in range(len(layout.boxes)):
        box, shift = layout.boxes[polygon], _shift(cover, layout, polygon)
        if (box.x0 + shift <= x1) & (box.x1 + shift >= x0) & (box.y0 <= y1) & (box.y1 >= y0):
            if _touches(cover, layout, polygon):
                cover.found.append(polygon)


def touched(cover: Cover, layout: Layout) -> Array:
    """The polygons in, at or near the footprints, in order."""
    _list_touched(cover, layout)
    return cover.found.copy()


@kernel
def fill_zones(cover: Cover, layout: Layout) -> None:
    """Give each polygon the zone that it lies in."""
    for polygon in range(len(layout.zones)):
        layout.zones[polygon] = _zone_of(cover, layout, polygon)


@inner
def _tags_at(cover: Cover, sheet: int, x: float, y: float, ends_only: bool) -> int:
    """The tags of the sides that pass through a point, or that start there."""
    reach, node, tags, x = cover.reach, 0, 0, x + cover.stride * sheet
    while True:
        node = next_leaf(cover.tree, node, x - reach, y - reach, x + reach, y + reach)
        if node == 0:
            return tags
        side = _side_at(cover, node)
        bx, by = (side.ax, side.ay) if ends_only else (side.bx, side.by)
        if segment_distance(x, y, side.ax, side.ay, bx, by) <= reach:
            tags |= BARRIER if side.zone == BLOCKED else BORDER


@inner
def _tags_on(cover: Cover, segment: Any, x: float, y: float, ends_only: bool) -> int:
    """As `_tags_at`, on both sides of a seam."""
    tags = _tags_at(cover, segment.sheet, x, y, ends_only)
    if segment.beyond != segment.sheet:
        tags |= _tags_at(cover, segment.beyond, x, y, ends_only)
    return tags


@kernel
def _untag(job: _Lines, changed: Cover, kept: Cover) -> None:
    for i in range(len(job.segments)):
        segment = job.segments[i]
        a, b = job.points[segment.a], job.points[segment.b]
        if segment.tags & (BARRIER | BORDER):
            x, y = (a.x + b.x) / 2, (a.y + b.y) / 2
            gone = _tags_on(changed, segment, x, y, False)
            segment.tags &= ~gone | _tags_on(kept, segment, x, y, False)
        job.pinned[segment.a] |= _tags_on(kept, segment, a.x, a.y, True) != 0


def untag(lines: Linework, changed: Cover, kept: Cover) -> Array:
    """Clear the tags that only removed shapes gave, and say which points kept shapes own.

    Those points must stay, so that a shape has all of a segment or none.
    """
    pinned = np.zeros(len(lines.points), bool)
    _untag(_Lines(points=lines.points, segments=lines.segments, pinned=pinned), changed, kept)
    return pinned


@kernel
def _block(cover: Cover, layout: Layout) -> None:
    for i in range(len(cover.found)):
        polygon = cover.found[i]
        if _zone_of(cover, layout, polygon) == BLOCKED:
            layout.zones[polygon] = BLOCKED
        edge = layout.offsets[polygon + 1] - 1
        for following in range(layout.offsets[polygon], layout.offsets[polygon + 1]):
            a, b = layout.points[layout.starts[edge]], layout.points[layout.starts[following]]
            if layout.tags[edge] & BORDER:
                x, y, twin = (a.x + b.x) / 2, (a.y + b.y) / 2, layout.twins[edge]
                layout.tags[edge] |= _tags_at(cover, sheet_of(layout, polygon), x, y, False)
                if twin >= 0:  # which may be in another sheet
                    layout.tags[twin] = layout.tags[edge]
            edge = following


def shut(layout: Layout, doors: Footprints) -> Layout:
    """A layout with some of its doors made obstacles. Their outlines are in it already."""
    cover = cover_of(doors._replace(zones=np.full_like(doors.zones, BLOCKED)), layout)
    result = Layout(**layout.fields() | {"zones": layout.zones.copy(), "tags": layout.tags.copy()})
    _list_touched(cover, result)
    _block(cover, result)
    return result
