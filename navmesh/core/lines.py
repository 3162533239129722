"""Lists of points or cells, as the searches of meshes and grids build them."""

from ..jit.decorators import inline
from ..jit.structs import List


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
