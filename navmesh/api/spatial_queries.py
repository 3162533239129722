"""The methods of NavMesh that answer without a search. Each takes one point or many."""

import functools
from collections.abc import Callable
from math import inf
from typing import Any, overload

import numpy as np

from ..core.arguments import (
    XY,
    Distances,
    Names,
    Point,
    Points,
    as_count,
    as_distance,
    as_generator,
    as_points,
    as_skip,
    is_one_point,
    paired,
    plain_point,
    radius_groups,
    row_count,
)
from ..core.errors import NavMeshError, rows_of
from ..jit.decorators import entry_point
from ..jit.structs import Array
from ..mesh.layout import sheets_of
from ..mesh.mesh import Mesh
from ..mesh.query.motion import CLEAR, HIT, RESULT, Moves, cast, cast_all, slide_all
from ..mesh.query.places import polygon_at
from ..mesh.query.probe import Probe
from ..mesh.query.settle import WEDGED
from ..regions.sampling import points_on, points_within
from ..results.hits import Blocker, Hit, Hits
from ..routing.connectivity import are_reachable, nearest_points, reached_from
from ..routing.radii import count_of_rows, joined_rows, some
from ..scene.off_mesh import off_mesh_error, refuse_lost
from ..scene.placing import Endpoints, Placer, wall_distances
from ..scene.query_context import QueryContext, context_for
from ..scene.sight import Across, blockers, viewpoints
from ..scene.snapshot import Snapshot
from ..surface.ground import ground_under, let_down
from .holder import Holder

MAX_RANDOM_POINTS = 100_000_000
_NONE: Names = ()  # CPython has one empty tuple, so `is` finds the default quickly


@functools.cache
def _polygon_at() -> Callable[..., int]:
    return entry_point(polygon_at, Mesh(), Probe(), 0.0, 0.0)


@functools.cache
def _cast() -> Callable[..., tuple[float, float, float, float, int]]:
    return entry_point(cast, Mesh(), Probe(), 0.0, 0.0, 0.0, 0.0)


class SpatialQueries(Holder):
    def _context(self, radius: Any, avoid: Names) -> QueryContext:
        return context_for(self._snapshot, radius=radius, avoid=avoid)

    def _as_given(self, value: Any, name: str) -> Array:
        frame = self.frame
        if frame.ground:
            return frame.to_user(frame.points(value, name))
        return as_points(frame.align(value, name), name)

    def _each_radius(self, call: Any, radius: Any, ends: dict[str, Any], **options: Any) -> Array:
        """Make a call for the rows of each radius."""
        if all(map(is_one_point, ends.values())):
            raise NavMeshError("radius must be one number for one point")
        points = {name: self._as_given(v, name) for name, v in ends.items()}
        first, *rest = points.values()
        count = row_count(first, rest[0], " and ".join(ends)) if rest else len(first)
        parts = []
        for size, rows in radius_groups(radius, count_of_rows(radius, count)):
            with rows_of(rows, *ends):
                found = call(*(some(p, rows) for p in points.values()), radius=size, **options)
            parts.append((rows, found))
        return joined_rows(parts)

    @overload
    def locate(self, point: Point, *, radius: float = 0, avoid: Names = ()) -> int | None: ...
    @overload
    def locate(self, point: Points, *, radius: Distances = 0, avoid: Names = ()) -> Array: ...
    def locate(self, point: Any, *, radius: Any = 0, avoid: Names = ()) -> Any:
        """The index of the polygon at a point, or None; for many points, an array with -1."""
        snapshot = self._snapshot
        if type(radius) is int and not radius and avoid is _NONE and (plain := plain_point(point)):
            frame = snapshot.base_map.frame
            if frame.ground:
                return self.locate(frame.to_user(frame.points(point, "point"))[0].tolist())
            x, y = plain if frame.identity else frame.point(plain, "point")
            polygon = _polygon_at()(snapshot.agent_mesh.mesh, Probe.of_thread(), x, y)
            if polygon >= 0:
                return polygon
            if not context_for(snapshot).placer.is_lenient:
                return None
        if np.iterable(radius):
            return self._each_radius(self.locate, radius, {"point": point}, avoid=avoid)
        context, own = context_for(snapshot, radius=radius, avoid=avoid), context_for(snapshot)
        points = context.frame.points(point, "point")
        polygons = _polygons(own, points)
        if context.agent_mesh is not own.agent_mesh:
            polygons[_polygons(context, points) < 0] = -1
        return _number_or_none(polygons, point)

    @overload
    def component(self, point: Point, *, radius: float = 0, avoid: Names = ()) -> int | None: ...
    @overload
    def component(self, point: Points, *, radius: Distances = 0, avoid: Names = ()) -> Array: ...
    def component(self, point: Any, *, radius: Any = 0, avoid: Names = ()) -> Any:
        """A number for the connected part at a point, links aside, or None; -1 in an array."""
        if np.iterable(radius):
            return self._each_radius(self.component, radius, {"point": point}, avoid=avoid)
        context = self._context(radius, avoid)
        polygons = _polygons(context, context.frame.points(point, "point"))
        polygons[polygons >= 0] = context.mesh.polygons["component"][polygons[polygons >= 0]]
        return _number_or_none(polygons, point)

    @overload
    def reachable(  # type: ignore[overload-overlap]
        self, start: Point, goal: Point, *, snap: float = 0, radius: float = 0, avoid: Names = ()
    ) -> bool: ...
    @overload
    def reachable(
        self,
        start: Point | Points,
        goal: Point | Points,
        *,
        snap: float = 0,
        radius: Distances = 0,
        avoid: Names = (),
    ) -> Array: ...
    def reachable(
        self, start: Any, goal: Any, *, snap: float = 0, radius: Any = 0, avoid: Names = ()
    ) -> Any:
        """Whether there is a way, links included; an array for many rows. False off the mesh."""
        if np.iterable(radius):
            named = {"start": start, "goal": goal}
            return self._each_radius(self.reachable, radius, named, snap=snap, avoid=avoid)
        context, snap = self._context(radius, avoid), as_distance(snap, "snap", infinite=True)
        ends = context.frame.points(start, "start"), context.frame.points(goal, "goal")
        found = are_reachable(context, *(context.placer.place(e, snap) for e in paired(*ends)))
        return bool(found[0]) if is_one_point(start) and is_one_point(goal) else found

    @overload
    def nearest_point(self, point: Point, *, radius: float = 0, avoid: Names = ()) -> XY: ...
    @overload
    def nearest_point(
        self, point: Points, *, radius: Distances = 0, avoid: Names = ()
    ) -> Array: ...
    def nearest_point(self, point: Any, *, radius: Any = 0, avoid: Names = ()) -> Any:
        """The nearest point of the mesh, which is the point itself if it is on it."""
        if np.iterable(radius):
            return self._each_radius(self.nearest_point, radius, {"point": point}, avoid=avoid)
        context = self._context(radius, avoid)
        _require_space(context)
        points = context.frame.points(point, "point")
        return _point_or_points(context, nearest_points(context, points), is_one_point(point))

    @overload
    def height_at(self, point: Point) -> float | None: ...
    @overload
    def height_at(self, point: Points) -> Array: ...
    def height_at(self, point: Any) -> Any:
        """The height of the ground that a point belongs to, or None; `nan` in an array.

        Edits and the radius make no difference to it.

        >>> corners = [(0, 0, 0), (4, 0, 3), (4, 2, 3), (0, 2, 0)]
        >>> ramp = NavMesh.from_surface(corners, [[0, 1, 2, 3]])
        >>> ramp.height_at((2, 1))
        1.5
        """
        if not (ground := self.frame.ground):
            raise NavMeshError("height_at needs a mesh with heights, such as from_surface makes")
        heights = ground_under(ground, self.frame.points(point, "point"))[1]
        if is_one_point(point):
            return None if np.isnan(heights[0]) else float(heights[0])
        return heights

    @overload
    def wall_distance(self, point: Point, *, avoid: Names = ()) -> float: ...
    @overload
    def wall_distance(self, point: Points, *, avoid: Names = ()) -> Array: ...
    def wall_distance(self, point: Any, *, avoid: Names = ()) -> Any:
        """The distance to the nearest real wall, whatever the `agent_radius`."""
        context = self._context(0, avoid)
        points = context.frame.points(point, "point")
        base_map, real = context.snapshot.base_map, context.placer.real_mesh
        distances = wall_distances(base_map, real, points)
        if base_map.inset:  # the real walls lie that far outside
            is_on = base_map.places_of(real, points).counts > 0
            distances = np.abs(base_map.inset + np.where(is_on, distances, -distances))
        return float(distances[0]) if is_one_point(point) else distances

    @overload
    def raycast(  # type: ignore[overload-overlap]
        self,
        start: Point,
        end: Point,
        *,
        radius: float = 0,
        avoid: Names = (),
        across: Across = (),
        outside: str = "raise",
    ) -> Hit | None: ...
    @overload
    def raycast(
        self,
        start: Point | Points,
        end: Point | Points,
        *,
        radius: Distances = 0,
        avoid: Names = (),
        across: Across = (),
        outside: str = "raise",
    ) -> Hits: ...
    def raycast(
        self,
        start: Any,
        end: Any,
        *,
        radius: Any = 0,
        avoid: Names = (),
        across: Across = (),
        outside: str = "raise",
    ) -> Any:
        """None if the line is clear, else the first `Hit`, with `.point` and `.normal`.

        Many rays give `Hits`. A start off the mesh is an error, unless `outside="skip"`.
        `.obstacle` says what was hit. A ray passes `across` the areas named and the obstacles
        whose handles are given, and out of an added obstacle that it starts in. With
        heights it follows the ground, and an end on another floor is a hit, above or below it.

        >>> mesh = NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)])
        >>> mesh.raycast((1, 5), (9, 5))
        Hit(point=(4.0, 5.0), normal=(-1.0, 0.0))
        """
        snapshot = self._snapshot
        frame, a, b = snapshot.base_map.frame, plain_point(start), plain_point(end)
        if (
            a
            and b
            and type(radius) is int
            and not radius
            and avoid is across is _NONE
            and frame.identity
        ):
            mesh, probe = snapshot.agent_mesh.mesh, Probe.of_thread()
            x, y, nx, ny, status = _cast()(mesh, probe, a[0], a[1], b[0], b[1])
            if status == CLEAR:
                return None
            if status == HIT:
                hit = tuple.__new__(Hit, ((x, y), (nx, ny)))
                if snapshot.next_handle > 1:
                    hit.blame = functools.partial(_blocker_at, snapshot, (x, y))
                return hit
        hits = _rays(snapshot, start, end, as_skip(outside), radius, avoid, across)
        return hits[0] if is_one_point(start) and is_one_point(end) else hits

    @overload
    def move_along(  # type: ignore[overload-overlap]
        self,
        start: Point,
        end: Point,
        *,
        snap: float = 0,
        radius: float = 0,
        avoid: Names = (),
        outside: str = "raise",
    ) -> XY: ...
    @overload
    def move_along(
        self,
        start: Point | Points,
        end: Point | Points,
        *,
        snap: float = 0,
        radius: Distances = 0,
        avoid: Names = (),
        outside: str = "raise",
    ) -> Array: ...
    def move_along(
        self,
        start: Any,
        end: Any,
        *,
        snap: float = 0,
        radius: Any = 0,
        avoid: Names = (),
        outside: str = "raise",
    ) -> Any:
        """Where a move from `start` toward `end` stops, if it slides along the walls it meets.

        A start off the mesh moves onto it from at most `snap` away. Otherwise it is an error, or
        gives `nan` with `outside="skip"`.

        >>> mesh = NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)])
        >>> mesh.move_along((3, 5), (5, 6))
        (4.0, 6.0)
        """
        self.frame.refuse_on_globe("move_along")
        if np.iterable(radius):
            named = {"start": start, "end": end}
            return self._each_radius(
                self.move_along, radius, named, snap=snap, avoid=avoid, outside=outside
            )
        context, snap = self._context(radius, avoid), as_distance(snap, "snap", infinite=True)
        skip, frame = as_skip(outside), context.frame
        starts, ends = paired(
            frame.points(start, "start"), frame.points(end, "end"), "start and end"
        )
        placed = context.placer.place(starts, snap)
        if not skip:
            refuse_lost(
                context.placer, ("snap", "outside"), batch=not is_one_point(start), start=placed
            )
        points = _moved(context.placer, slide_all, placed, ends)[1]
        return _point_or_points(context, points, is_one_point(start) and is_one_point(end))

    def random_points(
        self,
        count: int,
        *,
        seed: int | np.random.Generator | None = None,
        reachable_from: Point | Array | None = None,
        max_distance: float = inf,
        radius: float = 0,
        avoid: Names = (),
    ) -> Array:
        """An (n, 2) array of points spread uniformly over the mesh, or over what a point reaches.

        `seed` is a number or a NumPy generator. `max_distance` bounds the walk from that point.
        """
        if (count := as_count(count, "count", 0)) > MAX_RANDOM_POINTS:
            raise NavMeshError(f"count is past the limit of {MAX_RANDOM_POINTS:,}")
        context = self._context(radius, avoid)
        _require_space(context)
        limit, random = as_distance(max_distance, "max_distance", infinite=True), as_generator(seed)
        if limit < inf:
            if reachable_from is None:
                raise NavMeshError(
                    "max_distance needs reachable_from, the point to measure it from"
                )
            point = np.array([context.frame.point(reachable_from, "reachable_from")])
            return context.frame.to_user(points_within(context, point, limit, count, random))
        corners, areas, polygons = context.agent_mesh.triangles
        if reachable_from is not None:
            point = np.array([context.frame.point(reachable_from, "reachable_from")])
            start = context.placer.place(point).located
            if not len(start.places):
                raise off_mesh_error(context.placer, "reachable_from", point[0], None, ())
            reached = np.any([mask for _, mask in reached_from(context, start)], axis=0)
            areas = areas * reached[context.mesh.polygons["component"][polygons]]
        points, chosen = points_on(context.mesh, corners, areas, count, random)
        return context.frame.to_user(
            context.snapshot.base_map.lifted(context.mesh, polygons[chosen], points)
        )


def _require_space(context: QueryContext) -> None:
    if not len(context.mesh.polygons):
        raise NavMeshError(f"there is no free space for radius {context.agent_mesh.radius:g}")


def _polygons(context: QueryContext, points: Array) -> Array:
    return context.placer.place(points).located.polygons


def _number_or_none(numbers: Array, given: Any) -> Any:
    if not is_one_point(given):
        return numbers
    return int(numbers[0]) if numbers[0] >= 0 else None


def _point_or_points(context: QueryContext, points: Array, single: bool) -> Any:
    points = context.frame.to_user(points)
    return tuple(points[0].tolist()) if single else points


def _rays(snapshot: Snapshot, start: Any, end: Any, skip: bool, *sight: Any) -> Hits:
    """`sight` is the radius, and what to avoid and to look across."""
    frame = snapshot.base_map.frame
    starts, ends = paired(frame.points(start, "start"), frame.points(end, "end"), "start and end")
    groups = viewpoints(
        snapshot,
        starts,
        *sight,
        real=False,
        refuse=None if skip else ("start", not is_one_point(start)),
    )
    results, points = np.empty(len(ends), RESULT), np.empty_like(ends)
    for rows, placer, placed in groups:
        results[rows], points[rows] = _moved(placer, cast_all, placed, ends[rows])
    normals = np.column_stack([results["normal_x"], results["normal_y"]])
    normals = frame.normals_to_user(points, normals)
    if frame.ground:  # what stopped a ray at no wall is a floor or a ceiling
        rise = np.where(normals.any(axis=1), 0 * normals[:, 0], np.sign(points[:, 2] - ends[:, 2]))
        normals = frame.to_user(np.column_stack([normals, rise]))

    def blame() -> list[Blocker]:
        found = np.full(len(points), None)
        for rows, placer, _ in groups:
            found[rows] = blockers(placer, points[rows])
        return found.tolist()

    return Hits(results["status"] == HIT, frame.to_user(points), normals, blame)


def _blocker_at(snapshot: Snapshot, point: XY) -> Blocker:
    return blockers(context_for(snapshot).placer, np.array([point]))[0]


def _moved(placer: Placer, kernel: Any, starts: Endpoints, ends: Array) -> tuple[Array, Array]:
    """Run a kernel that takes Moves. Returns its results, and their points."""
    results, base_map = np.zeros(len(ends), RESULT), placer.base_map
    moves = Moves(starts=starts.located, ends=ends[:, :2], results=results)
    if ground := base_map.ground:
        stops = base_map.places_of(ground.mesh, let_down(ground, ends))
        moves.sheets = sheets_of(ground.mesh.layout, stops.places["polygon"])
        moves.offsets = stops.offsets
    kernel(placer.mesh, Probe.of_thread(), moves)
    points = np.column_stack([results["x"], results["y"]])
    if base_map.ground:
        rows = np.flatnonzero(~np.isnan(results["x"]))
        points = np.column_stack([points, results["x"]])
        points[rows] = base_map.lifted(placer.mesh, results["polygon"][rows], points[rows, :2])
    for row in np.flatnonzero(starts.states == WEDGED):  # no move is possible
        back, points[row] = (
            np.sign(complex(*(starts.given[row] - ends[row])[:2])),
            starts.given[row],
        )
        results[row] = *points[row, :2], back.real, back.imag, HIT if back else CLEAR, -1
    return results, points
