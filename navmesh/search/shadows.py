"""The corners that lie in the shadows of a chain of corners.

A corner's shadow is the wedge between the wall that goes on from it and the line of the wall that
comes to it: all that a path can head for after turning there. The shadows along a curved wall lie
side by side, so they cross the mesh as one beam. Each alone would cross the same slivers again.

`sense` is 1 for paths that turn right, and -1 for its mirror image. Inner is toward the wall.
"""

from typing import Any

import numpy as np

from ..core.geometry import orient
from ..core.scratch import Scratch
from ..jit.decorators import inline, inner
from ..jit.structs import List, growing, record
from ..mesh.mesh import Mesh
from .cones import rays_end_in

# Each side of a beam is a ray from one link of the chain: the inner through a point, the outer
# along the line through two. An inner side that is `on_wall` is the chain itself, at that link.
_BEAM = record(
    inner_x=np.float64,
    inner_y=np.float64,
    outer_x0=np.float64,
    outer_y0=np.float64,
    outer_x1=np.float64,
    outer_y1=np.float64,
    inner_link=np.int32,
    outer_link=np.int32,
    edge=np.int32,  # of the polygon that it enters
    on_wall=np.bool_,
)
_LINK = record(x=np.float64, y=np.float64, corner=np.int64)
_SEEN = record(link=np.int32, corner=np.int32)


class Shadows(Scratch):
    chain: List = growing(_LINK)  # the corners in order, after the start of the wall to the first
    sense: float
    beams: List = growing(_BEAM)
    crossed: int  # polygons, in all
    seen: List = growing(_SEEN)  # each corner found, and in whose shadow


@inline
def _onward(work: Shadows, edge: Any) -> int:
    """The next vertex of a polygon, going from a beam's inner side to its outer."""
    return edge.next if work.sense > 0 else edge.previous


@inline
def _see(work: Shadows, link: int, vertex: Any) -> None:
    if vertex.corner >= 0:
        seen = work.seen.push()
        seen.link, seen.corner = link, vertex.corner


@inner
def _link_that_sees(work: Shadows, low: int, high: int, x: float, y: float) -> int:
    """The last of some links whose shadow starts at or before a point."""
    while low < high:
        middle = (low + high + 1) >> 1
        a, b = work.chain[middle - 1], work.chain[middle]
        if work.sense * orient(a.x, a.y, b.x, b.y, x, y) <= 0:
            low = middle
        else:
            high = middle - 1
    return low


@inline
def _cross_polygon(mesh: Mesh, work: Shadows) -> None:
    """Take the last beam across its polygon, and leave the beams that go on in its place."""
    beam, sense = work.beams.pop(), work.sense
    x0, y0, x1, y1 = beam.outer_x0, beam.outer_y0, beam.outer_x1, beam.outer_y1
    x, y, on_wall = beam.inner_x, beam.inner_y, beam.on_wall
    link, outer_link, entry = beam.inner_link, beam.outer_link, beam.edge
    if rays_end_in(mesh, entry, work.chain[link].x, work.chain[link].y):
        return
    here, last = mesh.edges[entry].next, entry
    here, last = (here, last) if sense > 0 else (last, here)
    clipped, grazing = not on_wall, False  # whether `here` is on or beyond the inner, outer side
    while here != last:
        there = _onward(work, mesh.edges[here])
        b, twin = mesh.edges[there], mesh.edges[here if sense > 0 else there].twin
        here, origin = there, work.chain[link]
        if on_wall and twin < 0:
            _see(work, link, b)
            on_wall = link + 1 < len(work.chain)
            link, clipped, x, y = link + on_wall, not on_wall, b.x, b.y
            continue
        side, beyond = 1.0, 1.0
        if here != last:
            side = sense * orient(origin.x, origin.y, x, y, b.x, b.y) if clipped else 1.0
            beyond = sense * orient(x0, y0, x1, y1, b.x, b.y) if side > 0 else -1.0
        if side < 0:
            continue
        seer = outer_link
        if beyond <= 0:
            seer = _link_that_sees(work, outer_link, link, b.x, b.y)
            _see(work, seer, b)
        if side == 0:
            continue
        if twin >= 0 and not grazing:
            child = work.beams.push()
            child.inner_x, child.inner_y, child.on_wall, child.edge = x, y, on_wall, twin
            child.inner_link, child.outer_link = link, seer
            child.outer_x0, child.outer_y0, child.outer_x1, child.outer_y1 = x0, y0, x1, y1
            if beyond < 0:
                child.outer_x0, child.outer_y0 = work.chain[seer].x, work.chain[seer].y
                child.outer_x1, child.outer_y1 = b.x, b.y
        if beyond > 0:
            return
        x, y, link, on_wall, clipped, grazing = b.x, b.y, seer, False, False, beyond == 0


@inner
def sweep_shadows(mesh: Mesh, work: Shadows, wall: int) -> None:
    """Fill `work.seen` for `work.chain`, given the wall that comes to its first corner."""
    work.seen.resize(0)
    work.beams.resize(0)
    beam, before, first = work.beams.push(), work.chain[0], work.chain[1]
    beam.outer_x0, beam.outer_y0, beam.outer_x1, beam.outer_y1 = (
        before.x,
        before.y,
        first.x,
        first.y,
    )
    beam.inner_link, beam.outer_link, beam.edge, beam.on_wall = 1, 1, wall, True
    while len(work.beams):
        _cross_polygon(mesh, work)
        work.crossed += 1
