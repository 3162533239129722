"""Where points lie beside and along a line that is being followed."""

import math
from typing import Any

from ...core.geometry import distance
from ...core.sphere import (
    RADIUS,
    arc_between,
    blend,
    face_axis,
    inner_product,
    outer_product,
    point_of,
    vector_of,
)
from ...jit.decorators import inline, inner
from ...jit.variants import on_globe


@inline
def ruler_along(x0: float, y0: float, x1: float, y1: float) -> tuple[Any, float]:
    """The ruler of a line, and its reading at the line's end."""
    length = distance(x0, y0, x1, y1)
    dx, dy = ((x1 - x0) / length, (y1 - y0) / length) if length else (1.0, 0.0)
    return (x0, y0, dx, dy), length


@inline
def reading(ruler: Any, x: float, y: float) -> tuple[float, float]:
    """How far left of a line a point is, and how far along it."""
    x0, y0, dx, dy = ruler
    return dx * (y - y0) - dy * (x - x0), dx * (x - x0) + dy * (y - y0)


@inline
def crossed_at(_ruler: Any, _a: Any, _b: Any, at_a: Any, at_b: Any) -> float:
    """How far along a line it crosses an edge, given the readings of the edge's ends."""
    return at_a[1] + (at_b[1] - at_a[1]) * at_a[0] / (at_a[0] - at_b[0])


@inline
def point_at(ruler: Any, along: float) -> tuple[float, float]:
    """The point of a line that has a reading."""
    return ruler[0] + along * ruler[2], ruler[1] + along * ruler[3]


# On a globe, readings only grow about as lengths do. They go by a diamond round the middle of the
# arc, which is quicker than an angle.


@on_globe(ruler_along)
@inner
def _ruler_round(x0: float, y0: float, x1: float, y1: float) -> tuple[Any, float]:
    start, ahead, angle = arc_between(x0, y0, x1, y1)
    cos, sin = math.cos(angle / 2), math.sin(angle / 2)
    middle, onward = blend(cos, start, sin, ahead), blend(-sin, start, cos, ahead)
    half = sin / (sin + cos)
    return (outer_product(start, ahead), middle, onward, half), 2 * RADIUS * half


@on_globe(reading)
@inline
def _reading_round(ruler: Any, x: float, y: float) -> tuple[float, float]:
    pole, middle, onward, half = ruler
    point = vector_of(x, y)
    cos, sin = inner_product(point, middle), inner_product(point, onward)
    turn = sin / (abs(sin) + abs(cos) + 1e-300)
    if cos < 0:  # count on round the side that the point's face is on
        turn = math.copysign(2.0, inner_product(face_axis(x, y), onward)) - turn
    return inner_product(point, pole), RADIUS * (half + turn)


@on_globe(crossed_at)
@inline
def _crossed_round(ruler: Any, a: Any, b: Any, at_a: Any, at_b: Any) -> float:
    share = at_a[0] / (at_a[0] - at_b[0])
    return _reading_round(ruler, a.x + share * (b.x - a.x), a.y + share * (b.y - a.y))[1]


@on_globe(point_at)
@inline
def _point_round(ruler: Any, along: float) -> tuple[float, float]:
    _, middle, onward, half = ruler
    turn = along / RADIUS - half
    return point_of(blend(1 - abs(turn), middle, turn, onward))
