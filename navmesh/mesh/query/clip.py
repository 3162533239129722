"""Cutting the outline of a shape into the pieces that lie in each polygon."""

import math
from typing import Any

import numpy as np

from ...core.batch import SLICE_WORK
from ...core.geometry import cross, distance
from ...jit.decorators import inline, inner, kernel
from ...jit.structs import Array, List, Struct, array, growing, record
from ..boxes import next_leaf
from ..mesh import Mesh
from .locate import edge_distance, holds, pulled_in

# A segment, or with a radius a clockwise arc of at most a quarter turn. Outside is on its left.
CURVE = record(
    x=np.float64,
    y=np.float64,
    end_x=np.float64,
    end_y=np.float64,
    centre_x=np.float64,
    centre_y=np.float64,
    radius=np.float64,
    owner=np.int64,
)
# Where a flood begins: a curve within one polygon, or a point if its ends are the same.
SEED = record(
    **{name: CURVE[name] for name in CURVE.names or ()}, polygon=np.int64, cost=np.float64
)


class _Clipping(Struct):
    curves: Array = array(CURVE)
    cuts: List = growing(np.float64)  # shares of the curve's chord
    seeds: List = growing(SEED)


def clipped(mesh: Mesh, curves: Array) -> Array:
    """The pieces of some curves that are on a mesh, and the ends of those pieces, as seeds."""
    job, done = _Clipping(curves=curves), 0
    while done < len(curves):
        done = _clip_curves(mesh, job, done)
    seeds = job.seeds.view()
    firsts = np.unique(seeds.view(f"V{SEED.itemsize}"), return_index=True)[1]
    return seeds[np.sort(firsts)]


@inner
def _point_at(curve: Any, share: float) -> tuple[float, float]:
    if share == 0 or share == 1:
        return (curve.end_x, curve.end_y) if share else (curve.x, curve.y)
    dx, dy = share * (curve.end_x - curve.x), share * (curve.end_y - curve.y)
    if curve.radius == 0:
        return curve.x + dx, curve.y + dy
    dx, dy = dx + (curve.x - curve.centre_x), dy + (curve.y - curve.centre_y)
    scale = curve.radius / distance(0.0, 0.0, dx, dy)
    return curve.centre_x + scale * dx, curve.centre_y + scale * dy


@inline
def _cut(job: _Clipping, before: float, after: float) -> None:
    """Cut where a measure that runs from `before` to `after` along the chord is zero."""
    if (before < 0 < after) or (after < 0 < before):
        job.cuts.append(before / (before - after))


@inner
def _cut_by_edge(job: _Clipping, c: Any, a: Any, b: Any, slack: float) -> None:
    length = distance(a.x, a.y, b.x, b.y)
    if c.radius == 0:
        dx, dy = c.end_x - c.x, c.end_y - c.y
        near = slack * distance(0.0, 0.0, dx, dy)
        if abs(cross(c.x, c.y, c.end_x, c.end_y, a.x, a.y)) <= near:
            along = (a.x - c.x) * dx + (a.y - c.y) * dy
            _cut(job, -along, dx * dx + dy * dy - along)
        elif abs(cross(c.x, c.y, c.end_x, c.end_y, b.x, b.y)) > near:
            _cut(
                job,
                cross(a.x, a.y, b.x, b.y, c.x, c.y),
                cross(a.x, a.y, b.x, b.y, c.end_x, c.end_y),
            )
        return
    depth = cross(a.x, a.y, b.x, b.y, c.centre_x, c.centre_y) / length
    if abs(depth) <= c.radius + slack:
        half = math.sqrt(max(c.radius**2 - depth**2, 0.0))
        ux, uy = (b.x - a.x) / length, (b.y - a.y) / length
        for along in (-half, half):
            dx, dy = depth * uy + along * ux, along * uy - depth * ux
            before = dx * (c.y - c.centre_y) - dy * (c.x - c.centre_x)
            _cut(job, before, dx * (c.end_y - c.centre_y) - dy * (c.end_x - c.centre_x))


@inner
def _touches(mesh: Mesh, polygon: int, x: float, y: float, slack: float) -> bool:
    for edge in range(mesh.polygons[polygon].first, mesh.polygons[polygon].end):
        if edge_distance(mesh, edge, x, y) <= slack:
            return True
    return holds(mesh, polygon, x, y)


@inner
def _add_seed(job: _Clipping, owner: int, polygon: int, x: float, y: float) -> Any:
    seed = job.seeds.push()
    seed.x, seed.y, seed.end_x, seed.end_y, seed.owner, seed.polygon = x, y, x, y, owner, polygon
    return seed


@inner
def _clip_to(mesh: Mesh, job: _Clipping, curve: Any, polygon: int) -> None:
    slack = 2 * mesh.tolerance
    job.cuts.resize(0)
    for edge in range(mesh.polygons[polygon].first, mesh.polygons[polygon].end):
        _cut_by_edge(job, curve, mesh.edges[edge], mesh.edges[mesh.edges[edge].next], slack)
    share = 0.0
    while True:
        x, y = _point_at(curve, share)
        if _touches(mesh, polygon, x, y, slack):
            inside_x, inside_y = pulled_in(mesh, polygon, x, y)
            _add_seed(job, curve.owner, polygon, inside_x, inside_y)
        if share == 1:
            return
        following = 1.0
        for i in range(len(job.cuts)):
            if share < job.cuts[i] < following:
                following = job.cuts[i]
        middle_x, middle_y = _point_at(curve, (share + following) / 2)
        end_x, end_y = _point_at(curve, following)
        if distance(x, y, end_x, end_y) > 4 * slack:
            if _touches(mesh, polygon, middle_x, middle_y, slack):
                seed = _add_seed(job, curve.owner, polygon, x, y)
                seed.end_x, seed.end_y, seed.radius = end_x, end_y, curve.radius
                seed.centre_x, seed.centre_y = curve.centre_x, curve.centre_y
        share = following


@kernel
def _clip_curves(mesh: Mesh, job: _Clipping, first: int) -> int:
    """Clip curves for a while, and return the first one left."""
    tree, work = mesh.tree, 0
    while first < len(job.curves) and work < SLICE_WORK:
        c = job.curves[first]
        pad = 2 * mesh.tolerance + (0.25 * distance(c.x, c.y, c.end_x, c.end_y) if c.radius else 0)
        x0, y0 = min(c.x, c.end_x) - pad, min(c.y, c.end_y) - pad
        x1, y1 = max(c.x, c.end_x) + pad, max(c.y, c.end_y) + pad
        node = next_leaf(tree, 0, x0, y0, x1, y1)
        while node:
            _clip_to(mesh, job, c, tree.items[node - tree.branches])
            node, work = next_leaf(tree, node, x0, y0, x1, y1), work + 4
        first += 1
    return first
