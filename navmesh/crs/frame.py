"""The door between the user's coordinates and the plane in which kernels measure."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from ..core.arguments import as_point, as_points
from ..core.errors import NavMeshError
from ..core.runs import norms
from ..jit.structs import Array
from ..jit.variants import Globe

_PIECE = 2000.0  # metres; a line this long bends by a decimetre or so in another CRS


class Frame:
    """Plain x and y. A map with a coordinate reference system has a subclass that projects."""

    crs: Any = None
    identity = True  # whether the user's coordinates are the plane's
    bends = False  # whether the user's straight lines are curves in the plane
    dimensions = 2  # of a point
    ground: Any = None  # what gives points their heights, if they have any
    globe: Globe | None = None  # if the plane is the atlas of one
    slack = 0.0  # how far a point that is on an edge of the map may land from it
    stretch = 1.0  # how many times deeper the ground is than it is drawn
    aspect = 1.0  # how long a unit of the user's y is, in units of x

    def __init__(self, y_down: bool = False) -> None:
        self.y_down = y_down  # only pictures care

    def to_plane(self, points: Array) -> Array:
        """Convert an (n, 2) array of the user's points."""
        return points

    def to_user(self, points: Array) -> Array:
        """Convert an (n, 2) array of points in the plane."""
        return points

    def distance(self, start: Any, end: Any) -> float:
        """How far apart two points of the plane are."""
        return math.dist(start, end)

    def distances(self, starts: Array, ends: Array) -> Array:
        """As `distance`, for rows."""
        return norms(ends - starts)

    def normals_to_user(self, points: Array, normals: Array) -> Array:
        """Convert the unit normals of walls at some points of the plane."""
        return normals

    def directions_to_user(self, directions: Array) -> Array:
        """Convert unit vectors. A projected map's stay in its plane, as its headings do."""
        return directions

    def headings_to_user(self, headings: Array) -> Array:
        """Convert angles from the x axis."""
        return headings

    def refuse_on_globe(self, what: str) -> None:
        """Raise an error if the map is on the globe."""
        if self.globe:
            raise NavMeshError(f"{what} does not work on a map that is too wide for one plane")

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

    def for_export(self) -> "Frame":
        """On the globe, the frame whose user writes the lon/lat of GeoJSON; else this one."""
        return self

    def course(self, line: Array) -> Array:
        """As `lines_to_user`, for one (n, 2) array."""
        if not self.bends or len(line) < 2:
            return self.to_user(line)
        return shapely.get_coordinates(self.lines_to_user(shapely.linestrings([line])))

    def shapes_to_plane(self, shapes: Array) -> Array:
        """Convert an array of points, lines and polygons. Those that touch still do afterwards."""
        return shapes

    def shapes_to_user(self, shapes: Array) -> Array:
        """Convert back what `shapes_to_plane` gave."""
        return shapely.transform(shapes, self.to_user, include_z=None if self.ground else False)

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
