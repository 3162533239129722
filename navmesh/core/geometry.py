"""Plane geometry for kernels. The sign of `orient` is exact, which the mesh code relies on."""

import math

import numpy as np

from ..jit.decorators import inline, inner
from ..jit.intrinsics import fma, stack_floats
from ..jit.structs import Array, record

POINT = record(x=np.float64, y=np.float64)

_ROUNDING = 3.4e-16  # Shewchuk's bound on the error of a 2 x 2 determinant of differences


def rows(points: Array) -> Array:
    """An array of POINT records as an (n, 2) array, without a copy."""
    return points.view(np.float64).reshape(-1, 2)


@inline
def _sum_error(a: float, b: float) -> float:
    """What rounding takes from a + b."""
    total = a + b
    part = total - a
    return (a - (total - part)) + (b - part)


@inner
def _orient_exactly(ax: float, ay: float, bx: float, by: float, cx: float, cy: float) -> float:
    lost = abs(_sum_error(bx, -ax)) + abs(_sum_error(by, -ay))
    if lost + abs(_sum_error(cx, -ax)) + abs(_sum_error(cy, -ay)) == 0:
        right = (by - ay) * (cx - ax)  # the differences are exact: Kahan's determinant will do
        return fma(bx - ax, cy - ay, -right) - fma(by - ay, cx - ax, -right)
    # Sum six products, each as two floats, into terms that do not overlap.
    left, other = (ax, -ax, bx, -bx, cx, -cx), (by, cy, cy, ay, ay, by)
    terms = stack_floats()
    for count in range(12):
        p, q = left[count >> 1], other[count >> 1]
        carry = p * q if count & 1 else fma(p, q, -(p * q))
        for k in range(count):
            carry, terms[k] = carry + terms[k], _sum_error(carry, terms[k])
        terms[count] = carry
    largest = 11
    while largest > 0 and terms[largest] == 0:
        largest -= 1
    return terms[largest]


@inline
def orient(ax: float, ay: float, bx: float, by: float, cx: float, cy: float) -> float:
    """Twice the area of triangle abc: positive when c is left of the line from a to b."""
    left, right = (bx - ax) * (cy - ay), (by - ay) * (cx - ax)
    if abs(left - right) >= _ROUNDING * abs(left + right):
        return left - right
    return _orient_exactly(ax, ay, bx, by, cx, cy)


@inline
def cross(ax: float, ay: float, bx: float, by: float, cx: float, cy: float) -> float:
    """As `orient`, but rounded: for measuring, not for deciding."""
    return (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)


@inline
def distance(ax: float, ay: float, bx: float, by: float) -> float:
    """The distance between two points."""
    return math.sqrt((bx - ax) * (bx - ax) + (by - ay) * (by - ay))


@inline
def nearest_on_segment(
    x: float, y: float, ax: float, ay: float, bx: float, by: float
) -> tuple[float, float]:
    """The point of segment ab that is nearest to (x, y); an end comes back exactly."""
    dx, dy = bx - ax, by - ay
    along, full = (x - ax) * dx + (y - ay) * dy, dx * dx + dy * dy
    if along <= 0:
        return ax, ay
    if along >= full:
        return bx, by
    return ax + along / full * dx, ay + along / full * dy


@inline
def segment_distance(x: float, y: float, ax: float, ay: float, bx: float, by: float) -> float:
    """The distance from (x, y) to segment ab."""
    nx, ny = nearest_on_segment(0.0, 0.0, ax - x, ay - y, bx - x, by - y)
    return math.sqrt(nx * nx + ny * ny)
