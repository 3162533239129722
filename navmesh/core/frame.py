"""The door between the user's coordinates and the plane in which kernels measure."""

from typing import TYPE_CHECKING, Any

from .arguments import as_point, as_points
from .structs import Array


class Frame:
    """Plain x and y. A map with a coordinate reference system has a subclass that projects."""

    crs: Any = None
    identity = True  # whether the user's coordinates are the plane's
    bends = False  # whether the user's straight lines are curves in the plane
    aspect = 1.0  # how long a unit of the user's y is, in units of x

    def __init__(self, y_down: bool = False) -> None:
        self.y_down = y_down  # only pictures care

    def to_plane(self, points: Array) -> Array:
        """Convert an (n, 2) array of the user's points."""
        return points

    def to_user(self, points: Array) -> Array:
        """Convert an (n, 2) array of points in the plane."""
        return points

    def shapes_to_plane(self, shapes: Array) -> Array:
        """Convert an array of points, lines and polygons. Those that touch still do afterwards."""
        return shapes

    def fitted_to(self, *layers: Array) -> tuple["Frame", list[Array]]:
        """A frame that gives back these shapes' own corners, and the shapes in its plane."""
        return self, list(layers)

    def align(self, value: Any, name: str) -> Any:
        """Bring an argument that has a CRS of its own, such as a GeoSeries, into the map's."""
        return value

    # Checks an argument that is one point, and puts it in the plane.
    if TYPE_CHECKING:

        def point(self, value: Any, name: str) -> tuple[float, float]: ...

    else:
        point = staticmethod(as_point)  # a method would add a call to every query

    def points(self, value: Any, name: str) -> Array:
        """Check an argument that is many points, and put them in the plane."""
        return self.to_plane(as_points(self.align(value, name), name))
