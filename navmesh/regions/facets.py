"""The cost over one polygon after a flood, as the least of a few cones, and triangles of it.

A triangle keeps only the facets that can be the cheapest somewhere in it, so halving triangles
soon leaves one or two, however many roots see the polygon.
"""

import math
from typing import Any

import numpy as np

from ..core.geometry import distance, norm
from ..core.scratch import Scratch
from ..core.sphere import RADIUS, arc_between, is_on_seam, line_in_face
from ..jit.decorators import inline, inner
from ..jit.structs import List, growing, record
from ..jit.variants import on_globe
from ..mesh.query.locate import centre_of
from ..search.beams import is_piece
from ..search.spread import Spread, SpreadWorkspace, first_view

_ROUNDNESS = 1.05  # more than a globe's flattening can add to a length or a slope
# The cost is `cost + price * distance from (x, y)`, where its three sides all hold.
_FACET = record(x=np.float64, y=np.float64, cost=np.float64, root=np.int32, owner=np.int32)
_SIDE = record(x=np.float64, y=np.float64, least=np.float64)  # holds where (x, y) . p >= least
# Bit i of `walls` says that the side from corner i is a wall. Its facets are a run of `chosen`.
_TRIANGLE = record(
    **dict.fromkeys(("ax", "ay", "bx", "by", "cx", "cy"), np.float64),
    walls=np.int64,
    first=np.int32,
    end=np.int32,
)


class Facets(Scratch):
    # Coordinates here are from this origin, along this axis. On a globe they must be the atlas's.
    x: float
    y: float
    cos: float
    sin: float
    bias: float  # each source's costs get a different share of this, so that no two tie
    price: float
    slack: float
    facets: List = growing(_FACET)
    sides: List = growing(_SIDE)
    chosen: List = growing(np.int32)
    triangles: List = growing(_TRIANGLE)
    # Of the current triangle: where its facets begin in `chosen`, and a bound on its costs.
    first: int
    upper: float


@inline
def to_local(own: Facets, x: float, y: float) -> tuple[float, float]:
    """A point of the plane in the facets' coordinates."""
    x, y = x - own.x, y - own.y
    return x * own.cos + y * own.sin, y * own.cos - x * own.sin


@inner
def _add_side(own: Facets, x: float, y: float, dx: float, dy: float) -> None:
    """Add the left of the line through a point of the plane; all of it, without a direction."""
    side, length = own.sides.push(), max(norm(dx, dy), 1e-300)
    side.x, side.y = (dx * own.sin - dy * own.cos) / length, (dx * own.cos + dy * own.sin) / length
    x, y = to_local(own, x, y)
    side.least = side.x * x + side.y * y - own.slack


@inline
def _add_ray(own: Facets, root: Any, x: float, y: float, sign: int, _vertex: Any) -> None:
    """Add the left of a ray from a root, or its right if `sign` is -1, in a vertex's polygon."""
    _add_side(own, x, y, sign * (x - root.x), sign * (y - root.y))


@on_globe(_add_ray)
@inline
def _add_great_circle(own: Facets, root: Any, x: float, y: float, sign: int, vertex: Any) -> None:
    dx, dy = 0.0, 0.0
    if sign:
        x, y, dx, dy = line_in_face(root.x, root.y, x, y, vertex.x, vertex.y)
    _add_side(own, x, y, sign * dx, sign * dy)


@inline
def is_rim(a: Any, _b: Any) -> bool:
    """Whether the plane has no polygon behind the edge from a to b."""
    return a.twin < 0


@on_globe(is_rim)
@inline
def _is_rim_of_face(a: Any, b: Any) -> bool:
    return a.twin < 0 or is_on_seam(a.x, a.y, b.x, b.y)


@inner
def load_facets(job: Spread, work: SpreadWorkspace, own: Facets, polygon: int) -> None:
    """Make a facet of each view of a polygon, and choose them all."""
    own.facets.resize(0)
    own.sides.resize(0)
    own.chosen.resize(0)
    own.first, own.slack, index = 0, job.mesh.tolerance, first_view(work, polygon)
    while index >= 0:
        view = work.views[index]
        root, origin, facet = work.roots[view.root], work.origins[view.root], own.facets.push()
        seed, own.price = job.seeds[origin.seed], origin.price
        facet.x, facet.y = to_local(own, root.x, root.y)
        facet.root, facet.owner = view.root, seed.owner
        facet.cost = root.cost * origin.price + own.bias * (seed.owner * 0.6180339887 % 1)
        vertex = job.mesh.edges[job.mesh.polygons[polygon].first]
        _add_ray(own, root, view.right_x, view.right_y, view.right_sign, vertex)
        _add_ray(own, root, view.left_x, view.left_y, -view.left_sign, vertex)
        sign = view.root == origin.seed and seed.polygon == polygon and is_piece(seed)
        _add_side(own, seed.x, seed.y, sign * (seed.end_x - seed.x), sign * (seed.end_y - seed.y))
        own.chosen.append(len(own.facets) - 1)
        index = view.next


@inline
def _cost_by(own: Facets, facet: Any, x: float, y: float) -> float:
    return facet.cost + own.price * distance(facet.x, facet.y, x, y)


@inner
def cheapest_at(own: Facets, x: float, y: float) -> tuple[float, int]:
    """The least cost at a point among the chosen facets, and its source; or infinity and -1."""
    least, owner = math.inf, -1
    for i in range(own.first, len(own.chosen)):
        index, inside = own.chosen[i], True
        for k in range(3 * index, 3 * index + 3):
            inside &= own.sides[k].x * x + own.sides[k].y * y >= own.sides[k].least
        cost = _cost_by(own, own.facets[index], x, y) if inside else math.inf
        if cost < least:
            least, owner = cost, own.facets[index].owner
    return least, owner


@inline
def _push(own: Facets, a: Any, b: Any, c: Any, walls: int) -> None:
    t = own.triangles.push()
    (t.ax, t.ay), (t.bx, t.by), (t.cx, t.cy) = a, b, c
    t.walls, t.first, t.end = walls, own.first, len(own.chosen)


@inner
def start_triangles(job: Spread, work: SpreadWorkspace, own: Facets, polygon: int) -> None:
    """Load a polygon's facets, and queue a triangle on each of its edges."""
    load_facets(job, work, own, polygon)
    own.triangles.resize(0)
    mesh = job.mesh
    x, y = centre_of(mesh, polygon)
    for edge in range(mesh.polygons[polygon].first, mesh.polygons[polygon].end):
        a, b = mesh.edges[edge], mesh.edges[mesh.edges[edge].next]
        _push(
            own, to_local(own, a.x, a.y), to_local(own, b.x, b.y), to_local(own, x, y), is_rim(a, b)
        )


@inner
def halve(own: Facets, corners: Any, walls: int, side: int) -> None:
    """Queue the halves of the current triangle, cut at the middle of one side."""
    a, b, c = corners[side], corners[(side + 1) % 3], corners[(side + 2) % 3]
    walls = ((walls | walls << 3) >> side) & 7
    middle = (a[0] + b[0]) / 2, (a[1] + b[1]) / 2
    _push(own, a, middle, c, walls & 5)
    _push(own, middle, b, c, walls & 3)


@inline
def _overlap(own: Facets, index: int, t: Any) -> tuple[bool, bool]:
    """Whether a facet may meet a triangle, and whether it covers it."""
    meets, covers = True, True
    for k in range(3 * index, 3 * index + 3):
        s = own.sides[k]
        a, b, c = s.x * t.ax + s.y * t.ay, s.x * t.bx + s.y * t.by, s.x * t.cx + s.y * t.cy
        meets &= max(a, b, c) >= s.least
        covers &= min(a, b, c) >= s.least
    return meets, covers


@inner
def next_triangle(own: Facets, limit: float) -> tuple[Any, int]:
    """Take the next triangle, and choose its facets. Returns its corners and its walls."""
    t = own.triangles.pop()
    x, y = (t.ax + t.bx + t.cx) / 3, (t.ay + t.by + t.cy) / 3
    own.chosen.resize(t.end)
    own.first, best, least = t.end, -1, math.inf
    for i in range(t.first, t.end):
        index = own.chosen[i]
        meets, covers = _overlap(own, index, t)
        if meets:
            own.chosen.append(index)
            cost = _cost_by(own, own.facets[index], x, y) if covers else math.inf
            if cost < least:
                best, least = index, cost
    radius = max(distance(x, y, t.ax, t.ay), distance(x, y, t.bx, t.by), distance(x, y, t.cx, t.cy))
    own.upper = cheapest_at(own, x, y)[0] + own.price * radius
    _drop_dear_facets(own, t, (x, y, radius), best, limit)
    return ((t.ax, t.ay), (t.bx, t.by), (t.cx, t.cy)), t.walls


@inline
def _drop_dear_facets(own: Facets, t: Any, circle: Any, best: int, limit: float) -> None:
    """Keep the facets that may be cheapest in a triangle. `best` covers it, or is -1."""
    x, y, _ = circle
    at_a = at_b = at_c = math.inf
    if best >= 0:
        rival = own.facets[best]
        at_a, at_b = _cost_by(own, rival, t.ax, t.ay), _cost_by(own, rival, t.bx, t.by)
        at_c = _cost_by(own, rival, t.cx, t.cy)
    own.upper = min(max(at_a, at_b, at_c), own.upper)
    kept, ceiling = own.first, min(own.upper * (1 + 1e-9), limit)
    for i in range(own.first, len(own.chosen)):
        # A cone lies above its tangent plane, and below the plane through its corners.
        facet = own.facets[own.chosen[i]]
        gap = distance(facet.x, facet.y, x, y)
        slope, middle = own.price / max(gap, 1e-300), facet.cost + own.price * gap
        dx, dy = slope * (x - facet.x), slope * (y - facet.y)
        a, b = (
            middle + dx * (t.ax - x) + dy * (t.ay - y),
            middle + dx * (t.bx - x) + dy * (t.by - y),
        )
        c = middle + dx * (t.cx - x) + dy * (t.cy - y)
        twin = best >= 0 and facet.x == own.facets[best].x and facet.y == own.facets[best].y
        beaten = own.chosen[i] != best and (twin or (a > at_a and b > at_b and c > at_c))
        if not beaten and min(a, b, c) <= ceiling + own.slack:
            own.chosen[kept] = own.chosen[i]
            kept += 1
    own.chosen.resize(kept)


@on_globe(_drop_dear_facets)
@inline
def _drop_far_facets(own: Facets, _t: Any, circle: Any, best: int, limit: float) -> None:
    """A distance is not convex here, so only slopes bound it."""
    x, y, radius = circle
    kept, ceiling = own.first, min(own.upper * (1 + 1e-9), limit) + own.price * radius + own.slack
    for i in range(own.first, len(own.chosen)):
        facet = own.facets[own.chosen[i]]
        cost = _cost_by(own, facet, x, y)
        beaten = False
        if cost <= ceiling and best >= 0 and own.chosen[i] != best:
            rival = own.facets[best]
            gain = own.price * radius * _most_gain(facet, rival, x, y, radius)
            beaten = cost - gain > _cost_by(own, rival, x, y)
        if cost <= ceiling and not beaten:
            own.chosen[kept] = own.chosen[i]
            kept += 1
    own.chosen.resize(kept)


@inner
def _most_gain(a: Any, b: Any, x: float, y: float, radius: float) -> float:
    """The steepest slope, in a circle, of the distance from one root less that from another.

    It is the chord of the angle between the ways to them, which the law of haversines bounds.
    """
    spread = 1.0
    for root in (a, b):
        angle, more = arc_between(root.x, root.y, x, y)[2], _ROUNDNESS * radius / RADIUS
        spread *= max(math.sin(max(min(angle, math.pi - angle) - more, 0.0)), 1e-100)
    chord = 2 * math.sin(arc_between(a.x, a.y, b.x, b.y)[2] / 2)
    return _ROUNDNESS * min(chord / math.sqrt(spread), 2.0)
