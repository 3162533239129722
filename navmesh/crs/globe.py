"""The frame of a map that is too wide for one plane. Its plane is the atlas of a globe."""

import math
from typing import Any

import numpy as np
import pyproj
import shapely

from ..core.arguments import as_point, as_points
from ..core.atlas import HALF, PITCH, courses, faces_of, stretch_of, to_vectors
from ..core.errors import NavMeshError, OutsideMeshError
from ..core.geometry import POINT, distance, rows
from ..core.sphere import EARTH, MOST_FLATTENING, point_of, vector_of
from ..jit.decorators import inner, kernel
from ..jit.structs import Array, Struct, array
from ..jit.variants import Globe
from .charts import (
    FACES,
    TURN,
    along_great_circles,
    crosses_cut,
    cut_open,
    folded,
    lines_in_atlas,
    lines_of,
    patches,
    places_of_vectors,
    vectors_of,
    windings,
)
from .edges import chains_of, subdivided, with_chains
from .frame import Frame
from .referenced import Referenced
from .systems import converted, period_of, places_in, reprojected, to_own_globe
from .world_files import closed_up

_SAG = 1e-6  # how far an edge may stray from its true course, as a share of the map's size
_LEAST_SAG = 0.1  # metres
_LONGEST_EDGE = 5  # degrees, before its bend is measured
_LEAST_RADIUS, _MOST_RADIUS = 1e6, 1e7  # for a metre to be about a unit of the atlas
_MOST_LONGITUDE = 720
_INSIDE_CUT = 1e-8  # degrees; PROJ is unsure of the side of a longitude that is nearer to its cut
_STEP = 2.0**-24  # of the atlas
_POLYGON, _MULTI = 3, 4  # shapely's type numbers


class _Pairs(Struct):
    points: Array = array(POINT)
    others: Array = array(POINT)
    distances: Array = array(np.float64)


@inner
def _stepped(value: float) -> float:
    return min(max(np.rint(value / _STEP) * _STEP, _STEP - HALF), HALF - _STEP)


@kernel
def _in_atlas(longitude: float, latitude: float) -> tuple[float, float]:
    """A place's point, which is never on a seam, and never the very antipode of another."""
    turn, rise = math.radians(longitude) + TURN, math.radians(latitude)
    ring = math.cos(rise)
    x, y = point_of((ring * math.cos(turn), ring * math.sin(turn), math.sin(rise)))
    a, b, c = vector_of(x, y)
    if x > PITCH / 2:
        return point_of((_stepped(a) + _STEP / 4, _stepped(b), c))
    a, b = (a, _stepped(b)) if x < -PITCH / 2 else (_stepped(a), b)
    return point_of((a, b, _stepped(c) + _STEP / 4))  # so antipodes are joined by way of a pole


@kernel
def _all_in_atlas(job: _Pairs) -> None:
    for i in range(len(job.points)):
        job.others[i].x, job.others[i].y = _in_atlas(job.points[i].x, job.points[i].y)


@kernel
def _measure_pairs(job: _Pairs) -> None:
    for i in range(len(job.points)):
        job.distances[i] = distance(
            job.points[i].x, job.points[i].y, job.others[i].x, job.others[i].y
        )


def _globe_of(crs: pyproj.CRS) -> Globe:
    own: Any = crs.get_geod()
    if abs(own.a / EARTH.radius - 1) < 1.2e-4 and abs(own.f - EARTH.flattening) < 1e-4:
        return EARTH  # older surveys of it too, as each other globe has kernels of its own
    if not (_LEAST_RADIUS <= own.a <= _MOST_RADIUS and own.f <= MOST_FLATTENING):
        raise NavMeshError(
            f"the map is too wide for one plane, and the ellipsoid of {crs.name} is too unlike "
            "the Earth's to measure within 0.1%; cut it down, or give a smaller boundary"
        )
    return Globe(float(own.a), float(own.f))


def frame_round(crs: pyproj.CRS, points: Array, y_down: bool, *, is_bounded: bool) -> "OnGlobe":
    """The frame of a map that some points bound, or else lie in."""
    west = -180.0
    if crs.is_geographic:
        x = points[:, 0] * 360 / period_of(crs)
        west = 0.0 if x.min(initial=0) > -1 and x.max(initial=0) > 180.01 else west
    elif operation := (crs.source_crs or crs if crs.is_bound else crs.to_2d()).coordinate_operation:
        origins: Any = (p for p in operation.params if p.name.lower().startswith("longitude"))
        west += next((math.degrees(p.value * p.unit_conversion_factor) for p in origins), 0.0)
    if meridian := crs.prime_meridian:
        west += math.degrees(meridian.longitude * float(meridian.unit_conversion_factor))
    frame = OnGlobe(crs, round(west, 9), 1.0, y_down)
    vectors = vectors_of(frame.checked_places(points, "the map"))
    size = np.linalg.norm(np.ptp(vectors, axis=0)) if is_bounded else math.inf
    frame.slack = max(float(_SAG * frame.globe.radius * min(size, 1.5)), _LEAST_SAG)
    return frame


class OnGlobe(Referenced):
    """Lines in the plane are great circles. The user's longitudes count from `west`.

    `slack` is how far an edge may stray, in metres, when it goes from one to the other.
    """

    globe: Globe
    identity, bends = False, True

    def __init__(self, crs: pyproj.CRS, west: float, slack: float, y_down: bool = False) -> None:
        super().__init__(crs, y_down)
        self.globe, self.west, self.slack = _globe_of(crs), west, slack
        self.period, meridian = period_of(crs), crs.prime_meridian
        is_plain = crs.is_geographic and not crs.is_derived and self.period == 360
        self._how = (
            None if is_plain and not (meridian and meridian.longitude) else to_own_globe(crs)
        )
        # The metres in a unit of the user's, at the equator if that is an angle.
        self.unit = crs.axis_info[0].unit_conversion_factor
        self.unit *= self.globe.radius if crs.is_geographic else 1

    def for_export(self) -> Frame:
        if self._how is None and self.west == -180:
            return self
        own: Any = self.crs.get_geod()
        return OnGlobe(pyproj.CRS(proj="longlat", a=own.a, b=own.b), -180.0, self.slack)

    def _places(self, points: Array) -> Array:
        """The longitude and latitude of the user's points; NaN for one that is nowhere."""
        places = points if self._how is None else places_in(self._how, points)
        is_real = (np.abs(places) <= (_MOST_LONGITUDE, 90 + 1e-6)).all(axis=1, keepdims=True)
        return np.where(is_real, places, np.nan)

    def checked_places(self, points: Array, name: str) -> Array:
        """The longitude and latitude of points that must all have one."""
        places = self._places(points)
        for x, y in points[np.isnan(places[:, 0])][:1]:
            raise NavMeshError(
                f"{name} has the point ({x:.12g}, {y:.12g}), which cannot be in {self.crs.name}; "
                "if it is plain x and y, pass crs='planar'"
            )
        return places

    def _from_places(self, places: Array) -> Array:
        if self._how is None:
            return places
        # Just inside the cut and the poles, where a projection might go either way, or nowhere.
        west, east = self.west + _INSIDE_CUT, self.west + 360 - _INSIDE_CUT
        places = places.clip((west, 1e-11 - 90), (east, 90 - 1e-11))
        found = converted(self._how, places, "INVERSE").round(11 if self.crs.is_geographic else 6)
        return np.where(np.isfinite(found), found, np.nan)

    @staticmethod
    def _placed(places: Array) -> Array:
        job = _Pairs(points=places, others=np.empty(len(places), POINT))
        _all_in_atlas(job)
        return np.where(np.isnan(places), np.nan, rows(job.others))

    def to_plane(self, points: Array) -> Array:
        return self._placed(self._places(points))

    def to_user(self, points: Array) -> Array:
        return self._from_places(places_of_vectors(to_vectors(points), self.west))

    def align(self, value: Any, name: str) -> Any:
        """Edges keep their course, and a shape may cross the cut or hold a pole of either CRS."""
        moved = super().align(value, name)
        if moved is value or not hasattr(value, "iloc"):
            return moved
        shapes, found = np.asarray(value.geometry), moved.geometry.copy()
        rows = np.flatnonzero(shapely.length(shapes) > 0)
        if not len(rows):
            return moved
        points, images = (shapely.get_coordinates(np.asarray(own)[rows]) for own in (shapes, found))
        other = frame_round(value.crs, points, self.y_down, is_bounded=False)
        other.slack = self.slack
        if (self.distances(other.to_plane(points), self.to_plane(images)) > self.slack).any():
            found.iloc[rows] = reprojected(shapes[rows], value.crs, self.crs, name)  # an old datum
        else:
            flat = (other.shapes_to_plane(_parts(shapes[[row]])) for row in rows)
            found.iloc[rows] = [shapely.GeometryCollection([*self.shapes_to_user(f)]) for f in flat]
        return moved.set_geometry(found) if hasattr(moved, "set_geometry") else found

    def point(self, value: Any, name: str) -> tuple[float, float]:
        x, y = as_point(self.align(value, name), name)
        if self._how is None and abs(x) <= _MOST_LONGITUDE and abs(y) <= 90:
            return _in_atlas(x, y)
        x, y = self.points([(x, y)], name)[0].tolist()
        return x, y

    def points(self, value: Any, name: str, *, gaps: bool = False) -> Array:
        given = as_points(self.align(value, name), name, gaps=gaps)
        found = self.to_plane(given)
        for row in np.flatnonzero(np.isnan(found[:, 0]))[: 0 if gaps else 1].tolist():
            (x, y), where = given[row], f" in row {row}" if len(given) > 1 else ""
            raise OutsideMeshError(
                f"{name} ({x:.12g}, {y:.12g}){where} is off the globe: it is no place in "
                f"{self.crs.name}, with x east and y north",
                name,
                row=row if where else None,
            )
        return found

    def distance(self, start: Any, end: Any) -> float:
        return float(self.distances(np.array([start]), np.array([end]))[0])

    def distances(self, starts: Array, ends: Array) -> Array:
        job = _Pairs(points=starts, others=ends, distances=np.empty(len(starts)))
        _measure_pairs(job.put_on(self.globe))
        return job.distances

    def normals_to_user(self, points: Array, normals: Array) -> Array:
        along = np.column_stack([normals[:, 1], -normals[:, 0]])
        found = 1j * np.sign(courses(to_vectors(points), to_vectors(points + along)))
        return np.column_stack([found.real, found.imag])

    def _courses(self, chains: Array, slack: float | None = None) -> Array:
        """Chains of the plane, as places that are near enough to join by straight lines."""
        longest = math.radians(1 if self._how is None else 0.1)
        sag = (slack or self.slack) / self.globe.radius
        return along_great_circles(to_vectors(chains), self.west, sag, longest)

    def course(self, line: Array, slack: float | None = None) -> Array:
        """A row of NaN parts it at the antimeridian, and wherever the line has one."""
        return self._from_places(cut_open(self._courses(line, slack), self.west)[0])

    def lines_to_user(self, lines: Array, *, for_any_crs: bool = False) -> Array:
        """A line that crosses the antimeridian becomes a MultiLineString."""
        found, real = lines.copy(), np.flatnonzero(shapely.is_geometry(lines))
        if not len(real):
            return found
        chains = self._courses(chains_of(lines[real]))
        opened, sources = cut_open(chains, self.west)
        parts, firsts = lines_of(self._from_places(opened))
        owners = real[np.isnan(chains[:, 0]).cumsum()[sources[firsts]]]
        found[real] = shapely.transform(lines[real], self.to_user)  # those of no length stay so
        if len(parts):
            shapely.multilinestrings(parts, indices=owners, out=found)
        whole = np.bincount(owners, minlength=len(lines))[owners] == 1
        found[owners[whole]] = parts[whole]
        return found

    def regions_to_user(self, regions: Array) -> Array:
        """The parts in different faces are joined, and cut at the antimeridian."""
        found, is_done = regions.copy(), shapely.is_empty(regions)
        rows = np.flatnonzero((shapely.get_type_id(regions) == _POLYGON) & ~is_done)
        if len(rows):
            chains = self._courses(chains_of(regions[rows]))
            rings = np.isnan(chains[:, 0]).cumsum()[crosses_cut(chains)]
            is_done[rows], found[rows] = True, with_chains(regions[rows], chains)
            is_done[rows.repeat(shapely.get_num_interior_rings(regions[rows]) + 1)[rings]] = False
        for row in np.flatnonzero(~is_done | ~shapely.is_valid(found)):
            if row in rows and (plain := folded(found[row], self.west)) is not None:
                found[row] = plain  # a sliver has no inner point that is sure to pass a test
                continue
            region = regions[row]
            shapely.prepare(region)
            inside = self._patches(
                chains_of(shapely.get_parts(region)),
                lambda points, region=region: shapely.intersects_xy(region, points),
            )
            found[row] = shapely.union_all(inside) if len(inside) else shapely.Polygon()
        return self._regions_from_places(found)

    def enclosed(self, outline: Array, holds: Any) -> Array:
        """The user's polygons that some chains enclose, where their points pass a test."""
        return self._regions_from_places(self._patches(outline, holds))

    def _patches(self, outline: Array, holds: Any) -> Array:
        world = shapely.box(self.west, -90, self.west + 360, 90).exterior
        world = world if self._how is None else world.segmentize(0.1)
        lines = lines_of(cut_open(self._courses(outline), self.west)[0])[0]
        slack = 2 * math.degrees(self.slack / self.globe.radius)
        found, places = patches(np.append(lines, world), slack)
        return found[holds(self._placed(places))]

    def _regions_from_places(self, regions: Array) -> Array:
        if self._how is None:
            return regions

        def convert(places: Array) -> Array:
            if np.isnan(found := self._from_places(places)).any():
                raise NavMeshError(f"the region reaches beyond what {self.crs.name} can show")
            return found

        return _valid(shapely.transform(regions, convert))

    def shapes_to_plane(self, shapes: Array) -> Array:
        """Each is cut into its parts in the faces."""
        return self.fitted_to(shapes)[1][0]

    def shapes_to_user(self, shapes: Array) -> Array:
        sizes = shapely.get_dimensions(shapes)
        region = self.regions_to_user(np.array([shapely.union_all(shapes[sizes == 2])]))
        points = shapely.transform(shapes[sizes == 0], self.to_user)
        return _parts(np.concatenate([region, self.lines_to_user(shapes[sizes == 1]), points]))

    def fitted_to(self, *layers: Array) -> tuple[Frame, list[Array]]:
        if not self.period and self._is_cut_open(shapely.get_coordinates(np.concatenate(layers))):
            places = (shapely.transform(shapes, self._places) for shapes in layers)
            return self, self.for_export().fitted_to(*places)[1]
        degree = math.radians(self.globe.radius) / self.unit
        has_poles, prepared = self.crs.is_geographic, []
        for shapes in layers:
            self.checked_places(shapely.get_coordinates(shapes), "a shape")
            shapes = _parts(_valid(closed_up(shapes, self.period, has_poles=has_poles)))
            long = np.ptp(shapely.bounds(shapes).reshape(-1, 2, 2), axis=1).max(axis=1) > degree
            shapes[long] = shapely.segmentize(shapes[long], _LONGEST_EDGE * degree)
            prepared.append(_parts(shapes))
        shapes = subdivided(
            np.concatenate(prepared),
            lambda points: self.globe.radius * vectors_of(self.checked_places(points, "an edge")),
            self.slack,
            4 * self.slack / self.unit,
            1e-3 / self.unit,
        )
        cuts = np.cumsum([len(layer) for layer in prepared])[:-1]
        return self, [self._in_faces(layer) for layer in np.split(shapes, cuts)]

    def _is_cut_open(self, points: Array) -> bool:
        """Whether points lie along both sides of a projection's cut, which chords would miss."""
        turns = (self.checked_places(points, "a shape")[:, 0] - self.west) / 360
        x = points[np.abs(turns - np.rint(turns)) < 1e-6, 0]
        return bool(len(x) and np.ptp(x) * self.unit > self.globe.radius)

    def _in_faces(self, shapes: Array) -> Array:
        """Shapes whose edges are short enough to stand for great circles, in the plane."""
        points, owners = shapely.get_coordinates(shapes, return_index=True)
        points = self.to_plane(points)
        found, faces = shapely.set_coordinates(shapes.copy(), points), faces_of(points)
        is_whole = np.ones(len(shapes), bool)
        is_whole[owners[1:][(faces[1:] != faces[:-1]) & (owners[1:] == owners[:-1])]] = False
        is_whole[is_whole] = shapely.is_valid(found[is_whole])  # as one drawn to a pole is not
        return np.concatenate([found[is_whole], *map(self._cut_up, shapes[~is_whole])])

    def _cut_up(self, shape: shapely.Geometry) -> Array:
        shape = shapely.orient_polygons(shape)
        lines = lines_in_atlas(to_vectors(self.to_plane(chains_of(np.array([shape])))))
        if not isinstance(shape, shapely.Polygon):
            return lines
        shapely.prepare(shape)
        slack = 2 * self.slack * stretch_of(self.globe)
        found, points = patches(np.append(lines, shapely.get_exterior_ring(FACES)), slack)
        (x, y), turns = self.to_user(points).T, range(-2, 3) if self.period else [0]
        guesses = np.sum([shapely.intersects_xy(shape, x + k * self.period, y) for k in turns], 0)
        inside = found[windings(lines, found, points, guesses, slack) != 0]
        return _parts(np.array([shapely.disjoint_subset_union_all(inside)]))


def _valid(shapes: Array) -> Array:
    shapes, bad = shapes.copy(), ~shapely.is_valid(shapes)
    shapes[bad] = shapely.make_valid(shapes[bad], method="structure", keep_collapsed=False)
    return shapes


def _parts(shapes: Array) -> Array:
    while (shapely.get_type_id(shapes) >= _MULTI).any():
        shapes = shapely.get_parts(shapes)
    return shapes[~shapely.is_empty(shapes)]
