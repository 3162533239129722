"""Lists of points or cells, as the searches of meshes and grids build them."""

from ..jit.decorators import inline, inner
from ..jit.structs import List
from ..jit.variants import on_globe
from .geometry import segment_distance
from .sphere import halfway, is_half_turn


@inline
def add_point(points: List, x: float, y: float) -> None:
    """Append to a list of points."""
    point = points.push()
    point.x, point.y = x, y


@inline
def reverse_points(points: List, first: int) -> None:
    """Reverse a list of points in place, from one of them on."""
    for i in range((len(points) - first) // 2):
        a, b = points[first + i], points[len(points) - 1 - i]
        a.x, a.y, b.x, b.y = b.x, b.y, a.x, a.y


@inline
def is_on_leg(x: float, y: float, ax: float, ay: float, bx: float, by: float, slack: float) -> bool:
    """Whether a line from a to b can do without a point."""
    return segment_distance(x, y, ax, ay, bx, by) <= slack


@on_globe(is_on_leg)
@inline
def _is_on_arc(
    x: float, y: float, ax: float, ay: float, bx: float, by: float, slack: float
) -> bool:
    return not is_half_turn(ax, ay, bx, by) and segment_distance(x, y, ax, ay, bx, by) <= slack


@inline
def pin_legs(_points: List) -> None:
    """Add a point to each leg whose ends do not say which way it goes, as antipodes do not."""


@on_globe(pin_legs)
@inner
def _pin_arcs(points: List) -> None:
    for i in range(len(points) - 1, 0, -1):
        a, b = points[i - 1], points[i]
        if is_half_turn(a.x, a.y, b.x, b.y):
            x, y = halfway(a.x, a.y, b.x, b.y)
            points.push()
            for k in range(len(points) - 1, i, -1):
                points[k] = points[k - 1]
            points[i].x, points[i].y = x, y
