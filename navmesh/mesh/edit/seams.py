"""Carrying a radius across seams, so that a wall takes room on its own floor and no other.

What a wall takes is swept by rays from the wall to its moved copy. A ray stays in its sheet until
it meets a seam. Leaving by one, it goes on in the sheet beyond. Coming in by one, it has passed a
wall, and ends. Walls do not stop it, since all that it covers behind one is too near that anyway.
"""

from typing import Any

import numpy as np

from ...core.geometry import cross, distance, segment_distance
from ...jit.decorators import inline, inner, kernel
from ...jit.structs import Array, List, Struct, array, growing, record
from ..boxes import BoxTree, next_leaf, tree_of_segments
from ..linework import Linework, Loops, in_a_row, joined, segments_of
from ..mesh import Mesh
from ..outline import sheets_of_edges, wall_ends

_SEAM = record(
    ax=np.float64, ay=np.float64, bx=np.float64, by=np.float64, sheet=np.float64, beyond=np.float64
)
# Rays run from the segment ab to the segment pq. As a loop, pqba has the outside on its left.
_QUAD = record(
    **dict.fromkeys(("px", "py", "qx", "qy", "bx", "by", "ax", "ay", "sheet", "owner"), np.float64)
)
# The rays from `low` to `high` of the way along a quad, since they came in by a seam, or -1.
_BEAM = record(low=np.float64, high=np.float64, sheet=np.int64, entry=np.int64)
_NARROW = 1e-13


class Seams(Struct):
    """A mesh's edges between sheets, each in both directions, with its own sheet on its left."""

    edges: Array = array(_SEAM)
    tree: BoxTree  # with the sheets in a row
    stride: float
    slack: float


class _Sweep(Struct):
    seams: Seams
    quads: Array = array(_QUAD)
    short: float
    beams: List = growing(_BEAM)
    near: List = growing(np.int64)
    pieces: List = growing(_QUAD)


def _seam_edges(mesh: Mesh) -> tuple[Array, Array, Array]:
    twins, sheets = mesh.layout.twins, mesh.layout.sheets[mesh.edges["polygon"]]
    edges = np.flatnonzero((twins >= 0) & (sheets != sheets[twins]))
    return edges, sheets[edges], sheets[twins[edges]]


def seams_of(mesh: Mesh) -> Seams:
    """The seams of a mesh that has sheets."""
    edges, sheets, beyond = _seam_edges(mesh)
    ends, stride = wall_ends(mesh, edges), mesh.layout.stride
    seams = Seams(edges=np.column_stack([ends, sheets, beyond]), stride=stride)
    seams.tree, seams.slack = tree_of_segments(in_a_row(ends, sheets, stride)), 2 * mesh.tolerance
    return seams


def outlines_of_sheets(mesh: Mesh) -> Linework:
    """The walls and seams of a mesh that has sheets."""
    (seams, left, right), walls = _seam_edges(mesh), np.flatnonzero(mesh.edges["twin"] < 0)
    once = (left < right) & (mesh.edges["twin"][seams] >= 0)
    edges, starts = np.append(walls, seams[once]), mesh.layout.starts
    ends = starts[mesh.edges["next"][edges]]
    segments = segments_of(starts[edges], ends, 1, 0, sheets_of_edges(mesh, edges))
    segments["beyond"][len(walls) :], segments["weight"][len(walls) :] = right[once], 0
    return Linework(mesh.layout.points.view(np.float64).reshape(-1, 2), segments)


def less_quads(lines: Linework, seams: Seams, quads: Array, sheets: Array) -> Linework:
    """Linework with what some quads cover taken out of its free space."""
    loops, sheets, _ = carried(seams, quads, sheets)
    return joined(lines, loops.linework(0, sheets=sheets))


def carried(
    seams: Seams, quads: Array, sheets: Array, short: float = 0.0
) -> tuple[Loops, Array, Array]:
    """The pieces that some quads leave in each sheet, with the sheet and the quad of each.

    A quad is a row of the points p, q, b and a, and starts in one of `sheets`. Rays that come
    to a seam from outside end so far `short` of it.
    """
    job = _Sweep(seams=seams, quads=np.column_stack([quads, sheets, np.arange(len(quads))]))
    job.short = short
    _sweep_quads(job)
    pieces = job.pieces.view().view(np.float64).reshape(-1, 10)
    loops = Loops(pieces[:, :8].reshape(-1, 2).copy(), 4 * np.arange(len(pieces) + 1))
    return loops, pieces[:, 8].astype(np.int64), pieces[:, 9].astype(np.int64)


@inline
def _between(a: float, b: float, share: float) -> float:
    return b if share == 1 else a + share * (b - a)


@inner
def _ray(quad: Any, share: float) -> tuple[float, float, float, float]:
    x0, y0 = _between(quad.ax, quad.bx, share), _between(quad.ay, quad.by, share)
    return x0, y0, _between(quad.px, quad.qx, share), _between(quad.py, quad.qy, share)


@inner
def _depth_of(seam: Any, x0: float, y0: float, x1: float, y1: float) -> float:
    """How much of a ray lies before the line of a seam."""
    before = cross(seam.ax, seam.ay, seam.bx, seam.by, x0, y0)
    return before / (before - cross(seam.ax, seam.ay, seam.bx, seam.by, x1, y1))


@inner
def _share_at(quad: Any, x: float, y: float) -> float:
    """Which ray is in line with a point."""
    first = cross(quad.ax, quad.ay, quad.px, quad.py, x, y)
    return first / (first - cross(quad.bx, quad.by, quad.qx, quad.qy, x, y))


@inner
def _list_near(job: _Sweep, quad: Any, sheet: int) -> None:
    seams, slack = job.seams, job.seams.slack
    x0, x1 = min(quad.ax, quad.bx, quad.px, quad.qx), max(quad.ax, quad.bx, quad.px, quad.qx)
    y0, y1 = min(quad.ay, quad.by, quad.py, quad.qy), max(quad.ay, quad.by, quad.py, quad.qy)
    x0, x1 = x0 + sheet * seams.stride - slack, x1 + sheet * seams.stride + slack
    job.near.resize(0)
    node = next_leaf(seams.tree, 0, x0, y0 - slack, x1, y1 + slack)
    while node:
        seam = seams.tree.items[node - seams.tree.branches]
        if seams.edges[seam].sheet == sheet:
            job.near.append(seam)
        node = next_leaf(seams.tree, node, x0, y0 - slack, x1, y1 + slack)


@inner
def _first_change(job: _Sweep, quad: Any, low: float, high: float) -> float:
    """Up to where the rays from `low` on all meet the same seams."""
    slack = job.seams.slack
    for i in range(len(job.near)):
        s = job.seams.edges[job.near[i]]
        at_ends = _share_at(quad, s.ax, s.ay), _share_at(quad, s.bx, s.by)
        at_sides = (
            _depth_of(s, quad.ax, quad.ay, quad.bx, quad.by),
            _depth_of(s, quad.px, quad.py, quad.qx, quad.qy),
        )
        for k in range(4):
            share = at_ends[k] if k < 2 else at_sides[k - 2]
            if not low + _NARROW < share < high - _NARROW:
                continue
            x0, y0, x1, y1 = _ray(quad, share)
            if k < 2:
                gap = segment_distance(s.bx if k else s.ax, s.by if k else s.ay, x0, y0, x1, y1)
            else:
                x, y = (x0, y0) if k == 2 else (x1, y1)
                gap = segment_distance(x, y, s.ax, s.ay, s.bx, s.by)
            high = share if gap <= slack else high
    return high


@inner
def _first_seam(job: _Sweep, quad: Any, share: float, entry: int) -> tuple[int, bool]:
    """The next seam that one ray meets, or -1, and whether the ray leaves by it."""
    x0, y0, x1, y1 = _ray(quad, share)
    edges, slack = job.seams.edges, job.seams.slack / distance(x0, y0, x1, y1)
    start = _depth_of(edges[entry], x0, y0, x1, y1) if entry >= 0 else 0.0
    at_apex = entry < 0 and quad.ax == quad.bx and quad.ay == quad.by
    best, least, leaves = -1, 1.0, False
    for i in range(len(job.near)):
        s = edges[job.near[i]]
        outward = cross(x0, y0, x1, y1, s.bx, s.by) > 0
        if outward == (cross(x0, y0, x1, y1, s.ax, s.ay) > 0):
            continue
        depth = _depth_of(s, x0, y0, x1, y1)
        earliest = start + slack if at_apex or not outward else start if entry >= 0 else -slack
        if earliest < depth < least:
            best, least, leaves = job.near[i], depth, outward
    return best, leaves


@inner
def _point_on(job: _Sweep, quad: Any, share: float, seam: int, depth: float) -> tuple[float, float]:
    """Where a ray meets a seam, or without one its point at a depth."""
    x0, y0, x1, y1 = _ray(quad, share)
    if seam >= 0:
        s = job.seams.edges[seam]
        before, after = cross(x0, y0, x1, y1, s.ax, s.ay), cross(x0, y0, x1, y1, s.bx, s.by)
        along = min(max(before / (before - after), 0.0), 1.0) if before != after else 0.0
        return _between(s.ax, s.bx, along), _between(s.ay, s.by, along)
    return _between(x0, x1, depth), _between(y0, y1, depth)


@inline
def _add_beam(job: _Sweep, low: float, high: float, sheet: int, entry: int) -> None:
    beam = job.beams.push()
    beam.low, beam.high, beam.sheet, beam.entry = low, high, sheet, entry


@inner
def _start_beams(job: _Sweep, quad: Any) -> None:
    """Rays from one point on a seam start in every sheet there, as each has its own directions."""
    _add_beam(job, 0.0, 1.0, int(quad.sheet), -1)
    done = 0
    while done < len(job.beams) and quad.ax == quad.bx and quad.ay == quad.by:
        _list_near(job, quad, job.beams[done].sheet)
        for i in range(len(job.near)):
            s = job.seams.edges[job.near[i]]
            is_new = segment_distance(quad.ax, quad.ay, s.ax, s.ay, s.bx, s.by) <= job.seams.slack
            for k in range(len(job.beams)):
                is_new &= job.beams[k].sheet != s.beyond
            if is_new:
                _add_beam(job, 0.0, 1.0, int(s.beyond), -1)
        done += 1


@inner
def _follow_beam(job: _Sweep, quad: Any) -> None:
    beam = job.beams.pop()
    low, end, sheet, entry = beam.low, beam.high, beam.sheet, beam.entry
    _list_near(job, quad, sheet)
    high = _first_change(job, quad, low, end)
    if high < end:
        _add_beam(job, high, end, sheet, entry)
    seam, leaves = _first_seam(job, quad, (low + high) / 2, entry)
    piece = job.pieces.push()
    piece.sheet, piece.owner = sheet, quad.owner
    piece.ax, piece.ay = _point_on(job, quad, low, entry, 0.0)
    piece.bx, piece.by = _point_on(job, quad, high, entry, 0.0)
    piece.px, piece.py = _point_on(job, quad, low, seam, 1.0)
    piece.qx, piece.qy = _point_on(job, quad, high, seam, 1.0)
    if leaves:
        _add_beam(job, low, high, int(job.seams.edges[seam].beyond), seam)
    elif seam >= 0:
        s = job.seams.edges[seam]
        scale = job.short / distance(s.ax, s.ay, s.bx, s.by)
        dx, dy = scale * (s.by - s.ay), scale * (s.ax - s.bx)
        piece.px, piece.py, piece.qx, piece.qy = (
            piece.px + dx,
            piece.py + dy,
            piece.qx + dx,
            piece.qy + dy,
        )


@kernel
def _sweep_quads(job: _Sweep) -> None:
    for i in range(len(job.quads)):
        _start_beams(job, job.quads[i])
        while len(job.beams):
            _follow_beam(job, job.quads[i])
