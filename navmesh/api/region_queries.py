"""The methods of NavMesh that cover ground: fields, isochrones, service areas and sight."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import Any, TypeAlias, TypedDict, Unpack, overload

import numpy as np
import shapely

from ..core.arguments import (
    Distances,
    Goals,
    Names,
    Point,
    Points,
    as_distance,
    as_distance_rows,
    as_positive,
    as_skip,
    as_switch,
    as_workers,
    check_coordinates,
    is_one_point,
)
from ..core.errors import NavMeshError
from ..grid.extent import Extent
from ..grid.field import Field
from ..grid.raster import box_around, in_whole_cells
from ..jit.structs import Array
from ..regions.fields import distance_field
from ..regions.globe_outline import free_polygons
from ..regions.visibility import visible_polygons
from ..regions.zones import isochrones, service_areas
from ..routing.matrix import place_sources
from ..routing.options import checked
from ..scene.query_context import QueryContext
from ..scene.sight import Across, viewpoints
from ..scene.sites import Sites, as_given
from ..surface.floor_plan import FloorPlan, plan_of
from ..surface.shapes import Floor
from .holder import Holder

Region: TypeAlias = shapely.Polygon | shapely.MultiPolygon
MAX_DISTANCES = 1000


class RegionOptions(TypedDict, total=False):
    """As users spell them; see `NavMesh.distance_field`."""

    radius: float
    costs: Mapping[str, float] | None
    avoid: Names
    snap: float
    within: Distances
    outside: str
    inward: bool
    floor: Floor


class RegionQueries(Holder):
    def distance_field(
        self,
        sources: Goals,
        cell_size: float,
        *,
        max_distance: float = inf,
        bounds: Sequence[float] | None = None,
        **options: Unpack[RegionOptions],
    ) -> Field:
        """The cost from the nearest source to the centre of every cell, as a `Field`.

        Parameters
        ----------
        sources : points or shapes
            One or many. One under an added obstacle or an avoided area reaches nothing.
        cell_size : float
            The side of a cell. The cells are those of `rasterize`.
        max_distance : float
            Leave costs above this as `inf`, and do not search for them.
        bounds : (x0, y0, x1, y1), optional
            Cover only this part of the map. Walks may still leave it.
        radius, costs, avoid, snap, within, outside
            As for `find_paths`.
        inward : bool
            Measure the walks to the sources, not from them. Only one-way links tell these apart.
        floor : float or (low, high), optional
            With heights, the floor to show from above: the ground that points at that height belong
            to, or that within a range. Walks may use every floor. A terrain needs none.

        Examples
        --------
        >>> mesh = NavMesh.from_shapes(box(0, 0, 3, 2), [box(1, 0, 2, 1)])
        >>> mesh.distance_field((0.5, 0.5), cell_size=1).values.round(2).tolist()
        [[0.0, nan, 2.41], [1.0, 1.41, 2.29]]
        """
        size, limit = as_positive(cell_size, "cell_size"), _limit(max_distance)
        context, sites, inward, plan = self._sources(sources, options)
        if context.mesh.globe:
            from ..regions.globe_fields import field_on_globe  # which needs pyproj

            return field_on_globe(context, sites, _box(context, bounds), size, limit, inward=inward)
        extent = in_whole_cells(_extent(context, bounds, plan), size, context.mesh.tolerance)
        return distance_field(context, sites, extent, size, limit, inward=inward, plan=plan)

    @overload
    def isochrone(
        self, sources: Goals, distance: float, **options: Unpack[RegionOptions]
    ) -> Region: ...
    @overload
    def isochrone(
        self, sources: Goals, distance: Sequence[float] | Array, **options: Unpack[RegionOptions]
    ) -> list[Region]: ...
    def isochrone(self, sources: Goals, distance: Any, **options: Unpack[RegionOptions]) -> Any:
        """The shape within a walking distance of any source; a list of them for many distances.

        Its edge is within 0.5% of the distance. The options are those of `distance_field`.

        >>> mesh = NavMesh.from_shapes(box(0, 0, 10, 10), [[(5, 0), (5, 9)]])
        >>> round(mesh.isochrone((5, 3), 2).area, 1), round(mesh.isochrone((4, 3), 2).area, 1)
        (12.6, 10.1)
        """
        limits = as_distance_rows(distance, "distance")
        if np.size(limits) > MAX_DISTANCES:
            raise NavMeshError(f"distance is past the limit of {MAX_DISTANCES:,} values")
        context, sites, inward, plan = self._sources(sources, options)
        found = isochrones(context, sites, np.atleast_1d(limits), inward=inward, plan=plan)
        found = context.frame.regions_to_user(found)
        return list(found) if np.ndim(limits) else found[0]

    def service_areas(
        self, sources: Goals, *, max_distance: float = inf, **options: Unpack[RegionOptions]
    ) -> list[Region]:
        """For each source, the shape that is nearer to it than to any other. It may be empty.

        Together they tile what can be reached. The options are those of `distance_field`.
        """
        limit = _limit(max_distance)
        context, sites, inward, plan = self._sources(sources, options)
        found = service_areas(context, sites, limit, inward=inward, plan=plan)
        return list(context.frame.regions_to_user(found))

    def _sources(
        self, sources: Any, given: Mapping[str, Any]
    ) -> tuple[QueryContext, Sites, bool, FloorPlan | None]:
        for name in given.keys() - RegionOptions.__optional_keys__:
            known = ", ".join(RegionOptions.__annotations__)
            raise TypeError(f"there is no option {name!r}; the options are {known}")
        shared = {name: value for name, value in given.items() if name not in ("inward", "floor")}
        context, options = checked(self._snapshot, shared)
        plan = plan_of(context.frame, given.get("floor"))
        shapes = as_given(context.frame, sources, "sources", gaps=options.skip)
        sites = place_sources(context, shapes, options, "source")
        return context, sites, as_switch(given.get("inward"), "inward"), plan

    @overload
    def visible_from(
        self,
        point: Point,
        max_distance: float = inf,
        *,
        radius: float = 0,
        avoid: Names = (),
        across: Across = (),
        outside: str = "raise",
        workers: int = 1,
    ) -> Region: ...
    @overload
    def visible_from(
        self,
        point: Points,
        max_distance: float = inf,
        *,
        radius: Distances = 0,
        avoid: Names = (),
        across: Across = (),
        outside: str = "raise",
        workers: int = 1,
    ) -> list[Region]: ...
    def visible_from(
        self,
        point: Any,
        max_distance: float = inf,
        *,
        radius: Any = 0,
        avoid: Names = (),
        across: Across = (),
        outside: str = "raise",
        workers: int = 1,
    ) -> Any:
        """The polygon that a point sees; a list of them for many points.

        Sight stops at the real walls, whatever the `agent_radius`, and at the areas in `avoid`.
        With a `radius`, it is where a disc can go in a straight line. It passes `across` the areas
        named and the obstacles whose handles are given, and out of an added obstacle that holds
        the point. With `outside="skip"`, a point off the mesh sees an empty polygon. With heights,
        sight follows the ground as `raycast` does, and the polygon is in plan.

        >>> mesh = NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 0, 6, 5)])
        >>> mesh.visible_from((2, 5)).area
        70.0
        """
        self.frame.refuse_on_globe("visible_from")
        reach, skip, threads = _limit(max_distance), as_skip(outside), as_workers(workers)
        points, single = self.frame.points(point, "point", gaps=skip), is_one_point(point)
        found, refuse = np.empty(len(points), object), None if skip else ("point", not single)
        groups = viewpoints(self._snapshot, points, radius, avoid, across, real=True, refuse=refuse)
        for rows, placer, ends in groups:
            found[rows] = visible_polygons(placer.mesh, ends.located, reach, threads)
        found = self.frame.regions_to_user(found)
        return found[0] if single else found.tolist()


def _limit(max_distance: Any) -> float:
    return as_distance(max_distance, "max_distance", infinite=True)


def _extent(context: QueryContext, bounds: Any, plan: FloorPlan | None) -> Extent:
    if bounds is None:
        base_map = context.snapshot.base_map
        if base_map.extent:
            return base_map.extent
        boxes = (context.mesh if len(context.mesh.polygons) else base_map.map_mesh).tree.nodes
        return box_around(np.reshape(boxes[0].tolist(), (2, 2)))
    x0, y0, x1, y1 = _box(context, bounds)
    frame = plan.frame if plan else context.frame
    return box_around(frame.points([(x0, y0), (x1, y0), (x0, y1), (x1, y1)], "bounds"))


def _box(context: QueryContext, bounds: Any) -> Sequence[float]:
    """Some bounds, checked; on a globe, None stands for those of the map."""
    if bounds is None:
        whole = context.snapshot.base_map.map_mesh
        return shapely.total_bounds(free_polygons(whole, context.frame)).tolist()
    try:
        x0, y0, x1, y1 = map(float, bounds)
    except (TypeError, ValueError):
        x0 = y0 = x1 = y1 = 0.0
    if not (x0 < x1 and y0 < y1):
        raise NavMeshError(f"bounds must be (x0, y0, x1, y1) round some area, not {bounds!r}")
    check_coordinates(np.array([x0, y0, x1, y1]), "bounds")
    return x0, y0, x1, y1
