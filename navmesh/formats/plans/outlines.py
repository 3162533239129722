"""From a drawing's lines and curves to chords, and from outlines to what they enclose."""

import math
from typing import Any

import numpy as np
import shapely

from ...core.arguments import check_coordinates
from ...jit.structs import Array
from ...mesh.build.shapes import parts_of
from ...mesh.linework import check_size

_SAG = 4e-4  # how far a chord may stray from a curve, as a share of that curve's length
_SAG_ROOM = 1.5  # cubics stand for arcs, and stray from them too
XY = tuple[float, float]


class Pen:
    """Gathers the subpaths of one shape."""

    def __init__(self) -> None:
        self._subpaths: list[list[XY]] = []
        self._vertices = 0
        self.sag = 0.0

    def move_to(self, point: Any) -> None:
        """Start a subpath."""
        self._subpaths.append([(point.x, point.y)])

    def line_to(self, point: Any) -> None:
        """Draw a straight line."""
        self._subpaths[-1].append((point.x, point.y))

    def curve_to(self, *controls: Any) -> None:
        """Draw a quadratic or a cubic Bézier curve; the last of `controls` is its end."""
        hull = np.array([self._subpaths[-1][-1], *((point.x, point.y) for point in controls)])
        check_coordinates(hull, "a curve")
        degree, legs = len(controls), hull[1:] - hull[:-1]
        sag = _SAG * np.hypot(*legs.T).sum()
        bend = degree * (degree - 1) * np.hypot(*(legs[1:] - legs[:-1]).T).max()
        if bend > 0:
            steps = math.ceil(math.sqrt(bend / (8 * sag)))
            t, k = np.arange(1, steps)[:, None] / steps, np.arange(degree + 1)
            weights = [math.comb(degree, i) for i in k] * t**k * (1 - t) ** (degree - k)
            self._subpaths[-1] += (weights @ hull).tolist()
            self.sag = max(self.sag, _SAG_ROOM * sag)
            self._vertices += steps
            check_size(self._vertices)
        self.line_to(controls[-1])

    def lines(self) -> list[Array]:
        """The points of each subpath that has a length. One that comes round is closed exactly."""
        found = []
        for points in map(np.array, self._subpaths):
            check_coordinates(points, "a line")
            if size := np.ptp(points, axis=0).max():
                if math.dist(points[0], points[-1]) < 1e-9 * size:
                    points[-1] = points[0]
                found.append(points)
        return found


def is_closed(line: Array) -> bool:
    """Whether a line ends where it starts."""
    return bool((line[0] == line[-1]).all())


def filled(lines: list[Array], *, even_odd: bool) -> list[Any]:
    """The polygons that some outlines fill, by the even-odd or else the nonzero rule."""
    rings = np.array([shapely.linearrings(line) for line in lines if len(line) > 2], object)
    if len(rings) < 2 and shapely.is_valid(polygons := [*map(shapely.polygons, rings)]).all():
        return polygons
    faces = parts_of(shapely.polygonize([shapely.union_all(rings)]))
    probes = shapely.STRtree(shapely.point_on_surface(faces))
    turns = np.zeros(len(faces), int)
    for ring in rings:
        near = probes.query(ring)
        turns[near] += _turns(ring, probes.geometries[near])
    return list(parts_of(shapely.union_all(faces[turns % 2 == 1 if even_odd else turns != 0])))


def _turns(ring: Any, probes: Array) -> Array:
    """How often a ring winds round each of some points."""
    starts = shapely.get_coordinates(probes)
    if shapely.is_valid(polygon := shapely.polygons(ring)):
        return shapely.contains_xy(polygon, starts) * (1 if ring.is_ccw else -1)
    corners = shapely.get_coordinates(ring)
    edges = np.stack([corners[:-1], corners[1:]], axis=1)
    rays = shapely.box(*starts.T, corners[:, 0].max(), starts[:, 1])
    probe, edge = shapely.STRtree(shapely.linestrings(edges)).query(rays)
    (ax, ay), (bx, by) = np.moveaxis(edges[edge] - starts[probe, None], 0, -1)
    rising = (by > 0).astype(int) - (ay > 0)
    crossings = rising * (rising * (ax * by - ay * bx) > 0)
    return np.bincount(probe, crossings, len(starts)).astype(int)
