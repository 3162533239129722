"""One path, as meshes and grids return it."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from ..core.arguments import as_positive
from ..crs.frame import Frame
from ..jit.structs import Array
from .along import as_distances, even_distances, positions_along

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NO_LINKS: tuple[int, ...] = ()


class Provenance:
    """What a path was found on. It works out the details that few callers ask for."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame

    def polygons(self, line: Array, links: tuple[int, ...]) -> Array | None:
        """The polygons under a line in the plane."""
        return None

    def cells(self, line: Array) -> Array | None:
        """The cells of a line in the plane."""
        return None

    def crossings(self, line: Array, links: tuple[int, ...]) -> Array | None:
        """Where a line in the plane passes between polygons."""
        return None

    def on_ground(self, points: Array, offsets: Array) -> tuple[Array, Array, Array]:
        """Walks with heights laid on the ground, their offsets, and what climbs add to each."""
        raise TypeError("only a surface has heights")

    def link_lengths(self, starts: Array, ends: Array) -> Array | None:
        """The lengths of some legs that are links; None if they are as long as they look."""
        return None

    def leg_lengths(self, points: Array, jumps: Array) -> Array:
        """The length of the leg from each point; empty if all are as long as they look."""
        given = self.link_lengths(points[jumps], points[jumps + 1]) if len(jumps) else None
        if given is None and not self.frame.globe:
            return np.zeros(0)
        lengths = self.frame.distances(points, np.vstack([points[1:], points[-1:]]))
        if given is not None:
            lengths[jumps] = given
        return lengths


class _Detached(Provenance):
    """The details of one path without its map, which a pickled path should not drag along."""

    _crossings: Array | None = None  # older pickles lack these two
    _legs: Array = np.zeros(0)

    def __init__(self, path: "Path") -> None:
        super().__init__(path.frame)
        self._crossings = path.provenance.crossings(path.line, path.links)
        self._legs = path.provenance.leg_lengths(path.line, np.array(path.links, int))
        self._polygons, self._cells = path.polygons, path.cells

    def polygons(self, line: Array, links: tuple[int, ...]) -> Array | None:
        return self._polygons

    def cells(self, line: Array) -> Array | None:
        return self._cells

    def crossings(self, line: Array, links: tuple[int, ...]) -> Array | None:
        return self._crossings

    def leg_lengths(self, points: Array, jumps: Array) -> Array:
        return self._legs


class Path:
    """A way from a start to a goal. Iterating it gives its points as tuples.

    Attributes
    ----------
    length : float
        The length of the line, links included; in metres on a map with a CRS. On a mesh with
        heights it is measured along the ground.
    cost : float
        What the search minimised: the length, unless areas, cells or links have costs. Slopes add
        nothing to it.
    complete : bool
        False when the path stops short of the goal (`partial`, `max_expansions`).
    links : tuple of int
        The legs that are links: leg `i` runs from `points[i]` to `points[i + 1]`.
    line : ndarray
        The points in the plane that lengths are measured in; `points`, on a map without a CRS.
    """

    __slots__ = ("provenance", "line", "complete", "cost", "length", "links")

    def __init__(
        self,
        provenance: Provenance,
        line: Array,
        length: float,
        cost: float,
        complete: bool = True,
        links: tuple[int, ...] = NO_LINKS,
    ) -> None:
        self.provenance = provenance
        self.line = line
        self.length = length
        self.cost = cost
        self.complete = complete
        self.links = links

    @property
    def frame(self) -> Frame:
        """The coordinates of the path's map."""
        return self.provenance.frame

    @property
    def points(self) -> Array:
        """The start, the corners and the goal, as an (n, 2) array with n >= 2.

        On a mesh with heights it is (n, 3), and has a point wherever the slope changes.
        """
        return self.provenance.frame.to_user(self.line)

    @property
    def polygons(self) -> Array | None:
        """The indices of the polygons crossed, in order; None for a path on a grid."""
        return self.provenance.polygons(self.line, self.links)

    @property
    def cells(self) -> Array | None:
        """The cells of a path on a grid, as rows of (x, y); None for a path on a mesh."""
        return self.provenance.cells(self.line)

    @property
    def crossings(self) -> Array | None:
        """The points at which it walks from one of its `polygons` to the next; None on a grid."""
        points = self.provenance.crossings(self.line, self.links)
        return None if points is None else self.frame.to_user(points)

    def position_at(self, distance: Any) -> Array:
        """The point at a distance along the path, or an (n, 2) array for n distances.

        Distances before the start or past the goal give that end.
        """
        found = self._poses_at(as_distances(distance))[:, :-1]
        return found if np.ndim(distance) else found[0]

    def poses(self, spacing: float) -> Array:
        """Evenly spaced rows of (x, y, heading) from start to goal, at most `spacing` apart.

        A heading is in radians from the x axis toward the y axis. With heights, a row has three
        coordinates and then the heading as seen from above.
        """
        steps = self.length / as_positive(spacing, "spacing")
        return self._poses_at(even_distances(self.length, steps))

    def _poses_at(self, distances: Array) -> Array:
        offsets = np.array([0, len(self.line)])
        legs = self.provenance.leg_lengths(self.line, np.array(self.links, int))
        poses = positions_along(
            self.line, offsets, np.zeros(len(distances), int), distances, legs, self.frame.globe
        )
        poses[:, :-1] = self.frame.to_user(poses[:, :-1])
        poses[:, -1] = self.frame.headings_to_user(poses[:, -1])
        return poses

    def plot(self, ax: "Axes | None" = None, **style: Any) -> "Axes":
        """Draw the path, with matplotlib's line `style`, and return the Axes."""
        from ..plot.paths import plot_paths

        return plot_paths([self], ax, **style)

    def to_geojson(self, file: str | os.PathLike[str] | None = None) -> dict[str, Any]:
        """GeoJSON of the path, which is also written to `file` if that is given."""
        from ..formats.export import paths_to_geojson

        return paths_to_geojson([self], self.frame, file)

    def to_obj(self, file: str | os.PathLike[str] | None = None, *, up: str | None = None) -> str:
        """OBJ of the path as a line, placed as by `NavMesh.to_obj`, and written to any `file`."""
        from ..formats.model_export import exhibit_of, to_obj

        return to_obj(exhibit_of(self.frame, None, self, up), file)

    def to_gltf(
        self, file: str | os.PathLike[str] | None = None, *, up: str | None = None
    ) -> bytes:
        """As `to_obj`, in GLB; or in JSON for a `file` that ends in .gltf. Needs the `3d` extra."""
        from ..formats.model_export import exhibit_of, to_gltf

        return to_gltf(exhibit_of(self.frame, None, self, up), file)

    def to_geodataframe(self) -> Any:
        """The path as one row, in the map's CRS. Needs the `gis` extra."""
        from ..formats.export import path_to_geodataframe

        return path_to_geodataframe(self)

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        if self.frame.globe:  # it may be cut at the antimeridian
            return self.frame.lines_to_user(shapely.linestrings([self.line]))[0].__geo_interface__
        course = self.frame.course(self.line).tolist()
        return {"type": "LineString", "coordinates": tuple(map(tuple, course))}

    def __iter__(self) -> Iterator[tuple[float, ...]]:
        return map(tuple, self.points.tolist())

    def __len__(self) -> int:
        return len(self.line)

    def __getitem__(self, index: Any) -> Any:
        return list(self)[index]

    def __reduce__(self) -> tuple[Any, ...]:
        state = self.line, self.length, self.cost, self.complete, self.links
        return Path, (_Detached(self), *state)

    def __repr__(self) -> str:
        cost = "" if self.cost == self.length else f", cost {self.cost:.6g}"
        note = "" if self.complete else ", incomplete"
        return f"<Path of {len(self)} points, length {self.length:.6g}{cost}{note}>"
