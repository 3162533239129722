"""The door between the user's coordinates and the plane in which kernels measure."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from ..core.arguments import as_point, as_points
from ..jit.structs import Array

_PIECE = 2000.0  # metres; a line this long bends by a decimetre or so in another CRS


class Frame:
    """Plain x and y. A map with a coordinate reference system has a subclass that projects."""

    crs: Any = None
    identity = True  # whether the user's coordinates are the plane's
    bends = False  # whether the user's straight lines are curves in the plane
    dimensions = 2  # of a point
    ground: Any = None  # what gives points their heights, if they have any
    aspect = 1.0  # how long a unit of the user's y is, in units of x

    def __init__(self, y_down: bool = False) -> None:
        self.y_down = y_down  # only pictures care

    def to_plane(self, points: Array) -> Array:
        """Convert an (n, 2) array of the user's points."""
        return points

    def to_user(self, points: Array) -> Array:
        """Convert an (n, 2) array of points in the plane."""
        return points

    def lines_to_user(self, lines: Array, *, for_any_crs: bool = False) -> Array:
        """Convert an array of shapely lines, with more points on the legs that would bend."""
        if self.bends or (for_any_crs and self.crs is not None):
            lines, long = lines.copy(), np.flatnonzero(shapely.length(lines) > _PIECE)
            lines[long] = shapely.segmentize(lines[long], _PIECE)
        return lines if self.identity else shapely.transform(lines, self.to_user)

    def regions_to_user(self, regions: Array) -> Array:
        """Convert an array of valid polygons, which stay valid."""
        if self.identity:
            return regions
        regions = self._outlines_to_user(regions)
        bad = ~shapely.is_valid(regions)
        regions[bad] = shapely.make_valid(regions[bad], method="structure", keep_collapsed=False)
        return regions

    def _outlines_to_user(self, regions: Array) -> Array:
        return self.lines_to_user(regions)

    def flat_system(self) -> tuple[Any, Callable[[Array], Array]]:
        """A CRS in which the plane's lines are straight, and the conversion to it."""
        return self.crs, self.to_user

    def course(self, line: Array) -> Array:
        """As `lines_to_user`, for one (n, 2) array."""
        if not self.bends or len(line) < 2:
            return self.to_user(line)
        return shapely.get_coordinates(self.lines_to_user(shapely.linestrings([line])))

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

        def point(self, value: Any, name: str) -> Any: ...

    else:
        point = staticmethod(as_point)  # a method would add a call to every query

    def points(self, value: Any, name: str, *, gaps: bool = False) -> Array:
        """Check an argument that is many points, and put them in the plane.

        With `gaps`, a null or empty geometry is no error, and gives a row of NaN.
        """
        return self.to_plane(as_points(self.align(value, name), name, gaps=gaps))
