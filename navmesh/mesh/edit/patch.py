"""Edits: triangulate again only the polygons that a shape touches, and stitch them back in."""

from typing import NamedTuple

import numpy as np

from ...core.atlas import are_on_seams
from ...core.geometry import rows
from ...core.runs import gathered
from ...jit.structs import Array
from ..build.faces import fenced, noded_across, stitch
from ..build.merge import merged
from ..build.noding import noded
from ..build.straighten import straightened
from ..build.triangles import triangulate
from ..layout import BLOCKED, Layout
from ..linework import (
    BARRIER,
    BORDER,
    FENCE,
    WALL,
    Linework,
    joined,
    paired_edges,
    segments_of,
    successors,
)
from .cover import Cover, cover_of, fill_zones, meeting, touched, untag
from .overlay import NO_FOOTPRINTS, Footprints, among
from .splice import Splice, spliced


class Change(NamedTuple):
    """What becomes of the footprints on a layout."""

    kept: Footprints
    added: Footprints
    removed: Footprints
    notches: Footprints  # counter-clockwise triangles that an offset layout gains
    newels: Footprints = NO_FOOTPRINTS  # clockwise ones that a layout with sheets loses for good


def patched(layout: Layout, change: Change, fixed: int) -> Layout:
    """The layout after a change. The first `fixed` points keep their numbers."""
    changed = cover_of(Footprints.plus(*change[1:]).drawn(), layout)
    polygons = touched(changed, layout)
    if not len(polygons):
        return layout
    if layout.stride:  # a cut in a seam is a cut on both its sides
        edges = gathered(layout.offsets, polygons)[0]
        beside = _polygons_at(layout, np.where(layout.twins[edges] < 0, edges, layout.twins[edges]))
        crosses = layout.sheets[beside] != layout.sheets[_polygons_at(layout, edges)]
        polygons = np.union1d(polygons, beside[crosses])
    # Should noding disturb the patch's edge, a patch of everything has no edge.
    result = _remeshed(layout, polygons, change, changed, fixed) or _remeshed(
        layout, np.arange(len(layout.zones)), change, changed, fixed
    )
    assert result is not None
    return result


def _polygons_at(layout: Layout, edges: Array) -> Array:
    return layout.offsets.searchsorted(edges, "right") - 1


def _with_outlines(lines: Linework, added: Footprints, change: Change, on_globe: bool) -> Linework:
    notches, newels = change.notches, change.newels
    if len(added.rings):
        loops = added.loops()
        tags = np.where(added.zones == BLOCKED, BARRIER, BORDER).repeat(np.diff(loops.offsets))
        if on_globe:  # where a footprint is cut, it goes on in the next face
            tags[are_on_seams(*np.hsplit(loops.edges(), 2))] = 0
        lines = joined(lines, loops.linework(tags, weight=0, sheets=added.sheets))
    if len(notches.rings):  # an offset layout has no thin walls, so its walls can be found anew
        lines.segments["tags"] &= ~WALL
        lines = joined(lines, notches.loops().linework(0, sheets=notches.sheets))
    if len(newels.rings):
        lines = joined(lines, newels.loops().linework(WALL, sheets=newels.sheets))
    return lines


def _remeshed(
    layout: Layout, polygons: Array, change: Change, changed: Cover, fixed: int
) -> Layout | None:
    """The layout with some polygons made anew, or None if they no longer fit the rest."""
    kept, added, tolerance = change.kept, change.added.drawn(), layout.tolerance
    edges, offsets = gathered(layout.offsets, polygons)
    twins, starts = layout.twins[edges], layout.starts[edges]
    fence = (twins >= 0) & ~among(twins, edges)
    numbers = np.unique(starts)
    starts = numbers.searchsorted(starts)
    ends = starts[successors(offsets)]
    tags = layout.tags[edges] | fence * FENCE
    lines = Linework(rows(layout.points)[numbers], segments_of(starts, ends, 1, tags))
    if layout.stride:
        behind = np.where((twins < 0) | fence, edges, twins)
        for side, each in (("sheet", edges), ("beyond", behind)):
            lines.segments[side] = layout.sheets[_polygons_at(layout, each)]
    boxes = layout.boxes.view(np.float64).reshape(-1, 4)[polygons]
    kept = kept.take(meeting(kept.boxes, boxes, changed.reach))
    if len(change.removed.rings):
        lines = straightened(lines, tolerance, untag(lines, changed, cover_of(kept, layout)))
    lines = _with_outlines(lines, added, change, layout.radius > 0)
    lines = fenced(noded_across(lines, tolerance)) if layout.radius else noded(lines, tolerance)
    patch = merged(lines.points, triangulate(lines), layout.bounds, tolerance)
    if layout.radius:
        stitch(patch)
    is_all_added = not len(kept.rings) and not len(change.removed.rings)
    fill_zones(changed if is_all_added else cover_of(kept.plus(added), layout), patch)

    rim = np.flatnonzero(patch.tags & FENCE)
    if len(rim) != np.count_nonzero(fence):
        return None
    # Each edge of the rim pairs off with the reverse of the fence edge that it replaces.
    firsts = np.concatenate([patch.starts[rim], ends[fence]])
    seconds = np.concatenate([patch.starts[successors(patch.offsets)[rim]], starts[fence]])
    partners = paired_edges(firsts, seconds)[: len(rim)] - len(rim)
    if (partners < 0).any():
        return None
    outside = twins[fence][partners]
    job = Splice(replaced=polygons, numbers=numbers, rim=rim, outside=outside, fixed=fixed)
    return spliced(layout, patch, job)
