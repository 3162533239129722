"""Plane geometry for kernels. The sign of `orient` is exact, which the mesh code relies on.

Each function that takes points has a stand-in in `sphere.py`. So a kernel that serves a globe too
must not do sums of its own on two points, unless they belong to one polygon.
"""

import math
from typing import Any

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
def exact_sum(terms: Any, count: int) -> float:
    """About the sum of some `stack_floats`, with its exact sign. It uses them up."""
    for done in range(1, count):  # the terms before this one do not overlap
        carry = terms[done]
        for k in range(done):
            carry, terms[k] = carry + terms[k], _sum_error(carry, terms[k])
        terms[done] = carry
    largest = count - 1
    while largest > 0 and terms[largest] == 0:
        largest -= 1
    return terms[largest]


@inner
def _orient_exactly(ax: float, ay: float, bx: float, by: float, cx: float, cy: float) -> float:
    lost = abs(_sum_error(bx, -ax)) + abs(_sum_error(by, -ay))
    if lost + abs(_sum_error(cx, -ax)) + abs(_sum_error(cy, -ay)) == 0:
        right = (by - ay) * (cx - ax)  # the differences are exact: Kahan's determinant will do
        return fma(bx - ax, cy - ay, -right) - fma(by - ay, cx - ax, -right)
    left, other = (ax, -ax, bx, -bx, cx, -cx), (by, cy, cy, ay, ay, by)
    terms = stack_floats()
    for k in range(6):  # each product is two floats
        p, q = left[k], other[k]
        terms[2 * k], terms[2 * k + 1] = fma(p, q, -(p * q)), p * q
    return exact_sum(terms, 12)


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
def norm(dx: float, dy: float) -> float:
    """The length of a vector."""
    return math.sqrt(dx * dx + dy * dy)


@inline
def heading(x: float, y: float, to_x: float, to_y: float) -> tuple[float, float]:
    """A vector from a point toward another. It compares only with others from the same point."""
    return to_x - x, to_y - y


@inline
def dot(x: float, y: float, ax: float, ay: float, bx: float, by: float) -> float:
    """For a and b in line with a point: positive if they lie the same way, 0 if one is at it."""
    return (ax - x) * (bx - x) + (ay - y) * (by - y)


@inline
def is_same(ax: float, ay: float, bx: float, by: float) -> bool:
    """Whether two points are one."""
    return ax == bx and ay == by


@inline
def between(ax: float, ay: float, bx: float, by: float, share: float) -> tuple[float, float]:
    """The point of segment ab at which a `cross` with it has gone that share of its way."""
    return ax + share * (bx - ax), ay + share * (by - ay)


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
