"""The geometry of a globe for kernels, on points of the atlas. It stands in for `geometry.py`.

Lines are great circles, with latitude and longitude taken as a sphere's. An ellipsoid's own
geodesics stray from those, and a search that mixed the two could prune away every path. So
`distance` is the measure nearest to the ellipsoid's for which great circles are exactly shortest.
On any line it is out by at most a quarter of the flattening, which is 0.085% on the Earth.
"""

import math

from ..jit.decorators import inline, inner
from ..jit.intrinsics import fma, stack_floats
from ..jit.variants import Globe, on_globe, parameter
from . import geometry
from .atlas import HALF, PITCH

EARTH = Globe(6378137.0, 1 / 298.257223563)  # WGS 84
RADIUS, FLATTENING = parameter("radius"), parameter("flattening")
MOST_FLATTENING = 0.0039  # keeps lengths within 0.1%
# The foot on a segment is the sphere's. The least distance is at least this share of that to it.
SURE_FOOT = 1 - 3.1 * MOST_FLATTENING
_ROUNDING = 1e-15  # Shewchuk's bound for a 3 x 3 determinant of differences is 7.8e-16
_HALF_TURN = 1e-4  # radians; ends this near to antipodes hardly say which way a leg goes

Vector = tuple[float, float, float]


@inline
def _centre_near(x: float, y: float) -> tuple[float, float]:
    across = PITCH if x > PITCH / 2 else -PITCH if x < -PITCH / 2 else 0.0
    return across, -PITCH / 2 if y < 0 else PITCH / 2


@inline
def vector_of(x: float, y: float) -> Vector:
    """The point on the cube, exactly."""
    centre_x, centre_y = _centre_near(x, y)
    out, u, v = -HALF if y < 0 else HALF, centre_x - x if y < 0 else x - centre_x, y - centre_y
    first, last = centre_x < 0, centre_x > 0
    return (
        out if first else u if last else v,
        u if first else v if last else out,
        v if first else out if last else u,
    )


@inline
def face_axis(x: float, y: float) -> Vector:
    """The centre of a point's face, on the cube."""
    x, y = _centre_near(x, y)
    return vector_of(x, y)


@inline
def _in_face(a: Vector, x: float, y: float) -> Vector:
    """A vector along the axes of a point's face: outward, x and y."""
    first, last = x < -PITCH / 2, x > PITCH / 2
    out = a[0] if first else a[2] if last else a[1]
    u, v = a[1] if first else a[0] if last else a[2], a[2] if first else a[1] if last else a[0]
    return (-out, -u, v) if y < 0 else (out, u, v)


@inner
def point_of(a: Vector) -> tuple[float, float]:
    """The point of the atlas that a vector points at."""
    most = max(abs(a[0]), abs(a[1]), abs(a[2]))
    axis = 0 if abs(a[0]) == most else 1 if abs(a[1]) == most else 2
    x, y = (axis - 1) * PITCH, math.copysign(PITCH / 2, a[axis])
    _, u, v = _in_face(a, x, y)
    return x + u / most * HALF, y + v / most * HALF


@inline
def inner_product(a: Vector, b: Vector) -> float:
    """a . b"""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def outer_product(a: Vector, b: Vector) -> Vector:
    """a x b"""
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def blend(p: float, a: Vector, q: float, b: Vector) -> Vector:
    """p a + q b"""
    return p * a[0] + q * b[0], p * a[1] + q * b[1], p * a[2] + q * b[2]


@inline
def _unit(a: Vector) -> Vector:
    scale = 1 / math.sqrt(inner_product(a, a))
    return scale * a[0], scale * a[1], scale * a[2]


@inline
def _pole(a: Vector, b: Vector) -> Vector:
    """a x b for points on the cube, precise even if they are nearly one, or nearly antipodes."""
    return outer_product(a, blend(1.0, b, -1.0 if inner_product(a, b) > 0 else 1.0, a))


@inner
def arc_between(ax: float, ay: float, bx: float, by: float) -> tuple[Vector, Vector, float]:
    """The unit vector of a, the unit direction from there to b, and the angle between them."""
    a, b = vector_of(ax, ay), vector_of(bx, by)
    pole = _pole(a, b)
    angle = math.atan2(math.sqrt(inner_product(pole, pole)), inner_product(a, b))
    return _unit(a), _unit(outer_product(pole, a)) if angle else (0.0, 0.0, 0.0), angle


@inner
def halfway(ax: float, ay: float, bx: float, by: float) -> tuple[float, float]:
    """The middle of the arc ab."""
    start, ahead, angle = arc_between(ax, ay, bx, by)
    return point_of(blend(math.cos(angle / 2), start, math.sin(angle / 2), ahead))


@inner
def is_half_turn(ax: float, ay: float, bx: float, by: float) -> bool:
    """Whether two points are all but antipodes."""
    gap = blend(1.0, vector_of(ax, ay), 1.0, vector_of(bx, by))
    return inner_product(gap, gap) < (_HALF_TURN * HALF) ** 2


@inline
def faces_antipode(ax: float, ay: float, x: float, y: float) -> bool:
    """Whether the face of a holds the antipode of a point."""
    return _in_face(vector_of(x, y), ax, ay)[0] == -HALF


@inline
def is_on_seam(ax: float, ay: float, bx: float, by: float) -> bool:
    """Whether an edge runs along a side of its face."""
    x, y = _centre_near(ax, ay)
    return (ax == bx and abs(ax - x) == HALF) or (ay == by and abs(ay - y) == HALF)


@inner
def line_in_face(
    ax: float, ay: float, bx: float, by: float, x: float, y: float
) -> tuple[float, float, float, float]:
    """A point and the direction of the great circle ab, in the plane of another point's face."""
    out, u, v = _in_face(_pole(vector_of(ax, ay), vector_of(bx, by)), x, y)
    x, y = _centre_near(x, y)
    reach = -out * HALF / (u * u + v * v)
    return x + reach * u, y + reach * v, v, -u


@inner
def distance_to_box(x: float, y: float, x0: float, y0: float, x1: float, y1: float) -> float:
    """No more than the distance from a point to a box of the atlas."""
    centre_x, centre_y = _centre_near(x0, y0)
    if (centre_x, centre_y) != _centre_near(x1, y1):
        return 0.0
    out, u, v = _in_face(_unit(vector_of(x, y)), x0, y0)
    most = 0.0
    for along, side, sign in (
        (u, x0 - centre_x, 1.0),
        (u, x1 - centre_x, -1.0),
        (v, y0 - centre_y, 1.0),
        (v, y1 - centre_y, -1.0),
    ):
        most = max(most, sign * (side * out - HALF * along) / geometry.norm(side, HALF))
    return SURE_FOOT * RADIUS * most


@inner
def _exact_volume(a: Vector, b: Vector, c: Vector) -> float:
    if a == b or b == c or a == c:
        return 0.0
    terms = stack_floats()
    for k in range(6):  # each product is four floats
        i, step = k >> 1, 1 + (k & 1)
        p, q, r = -a[i] if k & 1 else a[i], b[(i + step) % 3], c[(i + 2 * step) % 3]
        high, low = p * q, fma(p, q, -(p * q))
        terms[4 * k], terms[4 * k + 1] = fma(low, r, -(low * r)), low * r
        terms[4 * k + 2], terms[4 * k + 3] = fma(high, r, -(high * r)), high * r
    return geometry.exact_sum(terms, 24)


@on_globe(geometry.orient)
@inline
def _orient(ax: float, ay: float, bx: float, by: float, cx: float, cy: float) -> float:
    a, b, c = vector_of(ax, ay), vector_of(bx, by), vector_of(cx, cy)
    p, q = blend(1.0, b, -1.0, a), blend(1.0, c, -1.0, a)
    volume = inner_product(a, outer_product(p, q)) / HALF
    most = (abs(p[0]) + abs(p[1]) + abs(p[2])) * (abs(q[0]) + abs(q[1]) + abs(q[2]))
    return volume if abs(volume) >= _ROUNDING * most else _exact_volume(a, b, c) / HALF


@on_globe(geometry.cross)
@inline
def _cross(ax: float, ay: float, bx: float, by: float, cx: float, cy: float) -> float:
    a = vector_of(ax, ay)
    return inner_product(_pole(a, vector_of(bx, by)), blend(1.0, vector_of(cx, cy), -1.0, a)) / HALF


@inline
def _climb(a: Vector, pole: Vector) -> float:
    """The height of a point times its rise along a great circle, times the length of the pole."""
    return a[2] * (pole[0] * a[1] - pole[1] * a[0]) / inner_product(a, a)


@on_globe(geometry.distance)
@inner
def _distance(ax: float, ay: float, bx: float, by: float) -> float:
    # To first order, a step on the ellipsoid is 1 + f (height² - 2 rise²) times that on the sphere.
    # That is -1.5 f times the change in climb, less f / 2 times a number from 0 to 1 that is the
    # same all round a great circle. Taking it as a half leaves great circles shortest.
    a, b = vector_of(ax, ay), vector_of(bx, by)
    pole = _pole(a, b)
    size = math.sqrt(inner_product(pole, pole))
    climb = (_climb(b, pole) - _climb(a, pole)) / (size + 1e-300)
    angle = math.atan2(size, inner_product(a, b))
    return RADIUS * (1 - FLATTENING / 4) * angle - 1.5 * RADIUS * FLATTENING * climb


@on_globe(geometry.heading)
@inline
def _heading(x: float, y: float, to_x: float, to_y: float) -> tuple[float, float]:
    centre_x, centre_y = _centre_near(x, y)
    out, u, v = _in_face(vector_of(to_x, to_y), x, y)
    x, y, fall = x - centre_x, y - centre_y, (HALF - out) / HALF
    return (u - x) + fall * x, (v - y) + fall * y


@on_globe(geometry.dot)
@inline
def _dot(x: float, y: float, ax: float, ay: float, bx: float, by: float) -> float:
    (px, py), (qx, qy) = _heading(x, y, ax, ay), _heading(x, y, bx, by)
    return px * qx + py * qy


@on_globe(geometry.is_same)
@inline
def _is_same(ax: float, ay: float, bx: float, by: float) -> bool:
    return vector_of(ax, ay) == vector_of(bx, by)


@on_globe(geometry.between)
@inner
def _between(ax: float, ay: float, bx: float, by: float, share: float) -> tuple[float, float]:
    if _centre_near(ax, ay) == _centre_near(bx, by):  # on a seam too, it stays in that face
        return ax + share * (bx - ax), ay + share * (by - ay)
    return point_of(blend(1 - share, vector_of(ax, ay), share, vector_of(bx, by)))


@on_globe(geometry.nearest_on_segment)
@inner
def _nearest_on_arc(
    x: float, y: float, ax: float, ay: float, bx: float, by: float
) -> tuple[float, float]:
    p, a, b = vector_of(x, y), vector_of(ax, ay), vector_of(bx, by)
    pole = _pole(a, b)
    past, short = inner_product(_pole(a, p), pole), inner_product(_pole(p, b), pole)
    if past > 0 and short > 0:
        return _between(ax, ay, bx, by, past / (past + short))
    return (ax, ay) if _distance(x, y, ax, ay) <= _distance(x, y, bx, by) else (bx, by)


@on_globe(geometry.segment_distance)
@inner
def _arc_distance(x: float, y: float, ax: float, ay: float, bx: float, by: float) -> float:
    foot_x, foot_y = _nearest_on_arc(x, y, ax, ay, bx, by)
    return _distance(x, y, foot_x, foot_y)
