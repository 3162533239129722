"""Joining the faces of a globe's atlas, which are meshed side by side as one flat map.

Both sides of a seam get the very same vertices, and their edges then become twins.
"""

import numpy as np

from ...core.atlas import CENTRES, GRAIN, HALF, are_on_seams, faces_of, to_atlas, to_vectors
from ...core.errors import NavMeshError
from ...core.geometry import rows
from ...core.runs import offsets_of
from ...jit.structs import Array
from ..layout import Layout
from ..linework import FENCE, WALL, Linework, first_copies, paired_edges, successors
from .noding import CUT, cut_up, noded

_MAX_ROUNDS = 16
_SEAM_SHIFT = 52  # a key has its seam above these bits, and in them the grains along that


def noded_across(lines: Linework, tolerance: float) -> Linework:
    """As `noded`, for linework that lies within the faces."""
    lines = _in_step(lines, 2 * tolerance)
    for _ in range(_MAX_ROUNDS):
        done = noded(lines, tolerance)
        lines = _in_step(done, 2 * tolerance)
        if np.array_equal(lines.points, done.points):
            return done
    raise NavMeshError(f"the shapes hold a tangle of detail as small as {tolerance:g}")


def _keys(vectors: Array, axes: Array) -> Array:
    """Numbers that rise along each seam, for points on seams that run along some axes."""
    every = np.arange(len(axes))
    one, other = (vectors[every, (axes + k) % 3] > 0 for k in (1, 2))
    grains = np.rint(vectors[every, axes] / GRAIN).astype(np.int64) + int(HALF / GRAIN)
    return (4 * axes + 2 * one + other) << _SEAM_SHIFT | grains


def _moved_to(keys: Array, vectors: Array, axes: Array, faces: Array) -> Array:
    """Points on seams, slid along them to some keys."""
    vectors[np.arange(len(axes)), axes] = (keys & (1 << _SEAM_SHIFT) - 1) * GRAIN - HALF
    return to_atlas(vectors, faces)


def _in_step(lines: Linework, reach: float) -> Linework:
    """Put the points that are near a seam on it, and give its other side the same ones."""
    points, segments = lines.points.copy(), lines.segments
    used = np.zeros(len(points), bool)
    used[segments["a"]] = used[segments["b"]] = True
    faces = faces_of(points)
    local = points - CENTRES[faces]
    is_near = (np.abs(local) >= HALF - reach) & used[:, None]
    points[is_near] = (CENTRES[faces] + np.copysign(HALF, local))[is_near]

    # Of the points that are near each other on a seam, the oldest stays where it is.
    own = np.flatnonzero(is_near[:, 0] != is_near[:, 1])
    vectors = to_vectors(points[own])
    axes = np.abs(vectors).argmin(axis=1)
    keys = _keys(vectors, axes)
    order = np.argsort(keys)
    is_first = np.diff(keys[order], prepend=-(2**60)) > reach / GRAIN
    stops = keys[np.minimum.reduceat(order, np.flatnonzero(is_first))]
    keys[order] = stops[is_first.cumsum() - 1]
    points[own] = _moved_to(keys, vectors, axes, faces[own])

    along = np.flatnonzero(is_near.any(axis=1)[segments["a"]])
    along = along[are_on_seams(points[segments["a"][along]], points[segments["b"][along]])]
    a, b = (to_vectors(points[segments[end][along]]) for end in "ab")
    axes = np.abs(b - a).argmax(axis=1)
    ends = np.array([_keys(a, axes), _keys(b, axes)])
    firsts = stops.searchsorted(ends.min(axis=0), "right")
    counts = np.maximum(stops.searchsorted(ends.max(axis=0)) - firsts, 0)
    cut = np.arange(len(along)).repeat(counts)
    keys = stops[np.arange(len(cut)) + (firsts - offsets_of(counts)[:-1])[cut]]
    cuts = np.empty(len(cut), CUT)
    cuts["segment"], cuts["point"] = along[cut], len(points) + np.arange(len(cut))
    cuts["along"] = np.abs(keys - ends[0, cut])
    added = _moved_to(keys, a[cut], axes[cut], faces[segments["a"][along[cut]]])
    return Linework(np.vstack([points, added]), cut_up(segments, cuts) if len(cut) else segments)


def fenced(lines: Linework) -> Linework:
    """Linework whose open seams are fences, and so do not become walls."""
    segments = lines.segments.copy()
    along = are_on_seams(lines.points[segments["a"]], lines.points[segments["b"]])
    segments["tags"][along & (segments["tags"] & WALL == 0)] |= FENCE
    return Linework(lines.points, segments)


def stitch(layout: Layout) -> None:
    """Make twins of the fences that face each other across a seam, in a layout that is new."""
    edges = np.flatnonzero(layout.tags & FENCE)
    if len(edges):
        ends = layout.starts[np.append(edges, successors(layout.offsets)[edges])]
        twins = paired_edges(*first_copies(to_vectors(rows(layout.points)[ends])).reshape(2, -1))
        edges, twins = edges[twins >= 0], edges[twins[twins >= 0]]
        layout.twins[edges] = twins
        layout.tags[edges] = (layout.tags[edges] | layout.tags[twins]) & ~np.uint8(FENCE)


def lies_in_faces(layout: Layout) -> bool:
    """Whether each polygon is within one face."""
    boxes = layout.boxes.view(np.float64).reshape(-1, 2, 2)
    return bool((np.abs(boxes - CENTRES[faces_of(boxes[:, 0]), None]) <= HALF).all())
