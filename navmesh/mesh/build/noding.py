"""Make segments meet only at their ends, and close every gap smaller than the tolerance.

Near points merge, a segment bends to pass through a point that is near it, and segments that
cross get a common point. No other point moves, so corners keep their own coordinates.
"""

from typing import Any

import numpy as np

from ...core.arguments import NO_LIMIT
from ...core.errors import NavMeshError
from ...core.geometry import POINT, cross, distance, orient, rows, segment_distance
from ...jit.decorators import inner, kernel
from ...jit.structs import Array, List, Struct, array, growing, record
from ..boxes import tree_of_segments
from ..linework import (
    FENCE,
    MAX_VERTICES,
    SEGMENT,
    Linework,
    bounds_of,
    check_size,
    in_a_row,
    is_layered,
    same_points,
    split_seams,
    stride_of,
    tidied,
)
from ..strips import with_strips

CUT = record(segment=np.int32, point=np.int32, along=np.float64)
_PATIENT_ROUNDS, _MAX_ROUNDS = 8, 32
_FEW_PAIRS, _PAIRS_PER_SEGMENT, _PAIRS_PER_CUT = 50_000, 24, 8  # what boxes may put forward


class _Round(Struct):
    points: Array = array(POINT)
    segments: Array = array(SEGMENT)
    merged: Array = array(np.int64)  # the point that each becomes, which has a lower number
    leads: Array = array(np.bool_)  # whether others have merged into a point
    crossings: List = growing(POINT)  # numbered on from `points`
    cuts: List = growing(CUT)
    tolerance: float
    merge_distance: float  # a point that would bend a segment merges with an end so near
    merges: int
    pairs: int  # of segments, that were compared


def noded(lines: Linework, tolerance: float) -> Linework:
    """The same outlines, noded. Points keep their numbers, and some fall out of use."""
    points = lines.points
    segments = tidied(lines.segments, same_points(lines))
    for number in range(_MAX_ROUNDS):
        # Points about a tolerance apart can bend each other's segments for ever: merge them.
        merge_distance = tolerance * 2 ** max(0, number - _PATIENT_ROUNDS)
        job, cuts = _contacts(Linework(points, segments), tolerance, merge_distance)
        if not job.merges and not len(cuts):
            return Linework(points, segments)
        check_size(len(points) + len(job.crossings), "the map, with the points where edges cross,")
        points = np.vstack([points, rows(job.crossings.view())])
        segments = cut_up(segments, cuts)
        renamed = same_points(Linework(points, segments))
        renamed = np.concatenate([job.merged, np.arange(len(job.merged), len(points))])[renamed]
        segments = tidied(segments, renamed)
    raise NavMeshError(f"the shapes hold a tangle of detail as small as {tolerance:g}")


def _contacts(lines: Linework, tolerance: float, merge_distance: float) -> tuple[_Round, Array]:
    """One round of merges and cuts. Boxes find them, until too many boxes meet in vain."""
    points, segments = lines
    if layered := is_layered(segments):
        segments, origins = split_seams(segments)  # both sheets cut a seam, and both get its cuts
    job = _Round(points=points, segments=segments, merged=np.arange(len(points)))
    job.leads = np.zeros(len(points), bool)
    job.tolerance, job.merge_distance = tolerance, merge_distance
    ends = np.hstack([points[segments["a"]], points[segments["b"]]])
    if layered:
        ends = in_a_row(ends, segments["sheet"], stride_of(bounds_of(points)))
    tree = tree_of_segments(ends)
    leaf = _find_contacts(job, tree, tree.branches, _FEW_PAIRS + _PAIRS_PER_SEGMENT * len(ends))
    if leaf < len(tree.nodes):
        _find_contacts(job, with_strips(tree, ends), leaf, NO_LIMIT)
    cuts = job.cuts.view()
    if layered:
        cuts["segment"] = origins[cuts["segment"]]
    return job, cuts


def welded(lines: Linework, gap: float, tolerance: float) -> Linework:
    """The outlines with every gap up to a size closed, if the tolerance does not see to that."""
    return noded(lines, gap + tolerance) if gap > tolerance else lines


def cut_up(segments: Array, cuts: Array) -> Array:
    """Replace each segment by the chain through its cuts."""
    owners = np.concatenate([np.arange(len(segments)), cuts["segment"]])
    along = np.concatenate([np.full(len(segments), -np.inf), cuts["along"]])
    order = np.lexsort((along, owners))
    owners, starts = owners[order], np.concatenate([segments["a"], cuts["point"]])[order]
    last = np.diff(owners, append=-1) != 0
    pieces = segments.take(owners)
    pieces["a"], pieces["b"] = starts, np.where(last, pieces["b"], np.roll(starts, -1))
    return pieces


@inner
def _merge_points(job: _Round, kept: int, dropped: int) -> None:
    """Chains of merges wait for the next round, or a finely drawn ring would shrink to a point."""
    if job.merged[kept] == kept and job.merged[dropped] == dropped and not job.leads[dropped]:
        job.merged[dropped], job.leads[kept] = kept, True
    job.merges += 1


@inner
def _add_cut(job: _Round, segment: int, point: int, x: float, y: float) -> None:
    a, b = job.points[job.segments[segment].a], job.points[job.segments[segment].b]
    cut = job.cuts.push()
    cut.segment, cut.point = segment, point
    cut.along = (x - a.x) * (b.x - a.x) + (y - a.y) * (b.y - a.y)


@inner
def _attach(job: _Round, point: int, segment: int) -> bool:
    """Join a point to a segment if it ends there or is near, and say whether."""
    s, p = job.segments[segment], job.points[point]
    if point == s.a or point == s.b:
        return True
    a, b = job.points[s.a], job.points[s.b]
    gap = segment_distance(p.x, p.y, a.x, a.y, b.x, b.y)
    if gap > job.tolerance:
        return False
    bends = not s.tags & FENCE or orient(a.x, a.y, b.x, b.y, p.x, p.y) == 0
    to_a, to_b = distance(p.x, p.y, a.x, a.y), distance(p.x, p.y, b.x, b.y)
    if min(to_a, to_b) <= (job.merge_distance if bends else job.tolerance):
        other = s.a if to_a < to_b else s.b
        _merge_points(job, min(point, other), max(point, other))
        return True
    if not bends:
        return False
    _add_cut(job, segment, point, p.x, p.y)
    return True


@inner
def _cut_if_crossing(job: _Round, one: int, other: int) -> None:
    a, b = job.points[job.segments[one].a], job.points[job.segments[one].b]
    c, d = job.points[job.segments[other].a], job.points[job.segments[other].b]
    if (orient(a.x, a.y, b.x, b.y, c.x, c.y) > 0) == (orient(a.x, a.y, b.x, b.y, d.x, d.y) > 0):
        return
    if (orient(c.x, c.y, d.x, d.y, a.x, a.y) > 0) == (orient(c.x, c.y, d.x, d.y, b.x, b.y) > 0):
        return
    if distance(a.x, a.y, b.x, b.y) > distance(c.x, c.y, d.x, d.y):
        a, b, c, d = c, d, a, b  # rounding is least along the shorter
    before, after = (
        abs(cross(c.x, c.y, d.x, d.y, a.x, a.y)),
        abs(cross(c.x, c.y, d.x, d.y, b.x, b.y)),
    )
    share = before / (before + after) if before + after > 0 else 0.5
    new = job.crossings.push()
    new.x = c.x if c.x == d.x else a.x + share * (b.x - a.x)
    new.y = c.y if c.y == d.y else a.y + share * (b.y - a.y)
    _add_cut(job, one, len(job.points) + len(job.crossings) - 1, new.x, new.y)
    _add_cut(job, other, len(job.points) + len(job.crossings) - 1, new.x, new.y)


@kernel
def _find_contacts(job: _Round, tree: Any, first: int, pairs: int) -> int:
    """Go through the leaves until about so many pairs were in vain. Returns the first one left."""
    for leaf in range(first, len(tree.nodes)):
        if job.pairs - _PAIRS_PER_CUT * len(job.cuts) > pairs:
            return leaf
        one = tree.items[leaf - tree.branches]
        node = leaf  # each pair is met once, from the leaf that comes first
        while one >= 0 and len(job.crossings) <= MAX_VERTICES:
            node = tree.next_near(tree, node, leaf, job.tolerance)
            if node == 0:
                break
            job.pairs += 1
            other = tree.items[node - tree.branches]
            s, t = job.segments[one], job.segments[other]
            touching = _attach(job, s.a, other) | _attach(job, s.b, other)
            if not touching | _attach(job, t.a, one) | _attach(job, t.b, one):
                _cut_if_crossing(job, one, other)
    return len(tree.nodes)
