"""Points spread uniformly over triangles, or over what a walk can reach."""

import numpy as np
import shapely

from ..core.atlas import density
from ..core.errors import NavMeshError
from ..jit.structs import Array
from ..mesh.mesh import Mesh
from ..mesh.query.settle import LOST
from ..routing.floods import ways_to
from ..scene.off_mesh import off_mesh_error
from ..scene.query_context import QueryContext
from ..scene.sites import Given, place_sites
from ..surface.ground import heights_on
from .zones import isochrones_by_sheet

_TRIES = 20  # an isochrone is so nearly exact that each try keeps almost every point


def points_in(
    corners: Array, areas: Array, count: int, random: np.random.Generator
) -> tuple[Array, Array]:
    """Points in some (n, 3, 2) triangles, each chosen by its area, and the triangle of each."""
    chosen = random.choice(len(areas), count, p=areas / areas.sum())
    a, b, c = corners[chosen].transpose(1, 0, 2)
    u, v = np.sort(random.random((2, count, 1)), axis=0)
    return a + u * (b - a) + (v - u) * (c - a), chosen


def points_on(
    mesh: Mesh, corners: Array, areas: Array, count: int, random: np.random.Generator
) -> tuple[Array, Array]:
    """As `points_in`, for triangles of a mesh's plane, which on a globe is not true to areas."""
    points, chosen = points_in(corners, areas, 0 if mesh.globe else count, random)
    while len(points) < count:
        more, triangles = points_in(corners, areas, 2 * (count - len(points)), random)
        kept = random.random(len(more)) < density(more)
        points, chosen = np.vstack([points, more[kept]]), np.append(chosen, triangles[kept])
    return points[:count], chosen[:count]


def points_within(
    context: QueryContext, centre: Array, limit: float, count: int, random: np.random.Generator
) -> Array:
    """Points that cost at most `limit` to reach from the one row of `centre`."""
    site = place_sites(context.placer, Given(centre))
    if site.ends.states[0] == LOST:
        raise off_mesh_error(context.placer, "reachable_from", centre[0], None, ())
    sheets, regions = isochrones_by_sheet(context, site, limit)
    triangles, owners = shapely.get_parts(
        shapely.constrained_delaunay_triangles(regions), return_index=True
    )
    corners, found = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3], centre[:0]
    for _ in range(_TRIES if len(triangles) else 0):
        points, chosen = points_on(
            context.mesh, corners, shapely.area(triangles), count - len(found) + 8, random
        )
        if ground := context.frame.ground:
            points = np.column_stack([points, heights_on(ground, sheets[owners[chosen]], points)])
            points = points[~np.isnan(points[:, 2])]
        located = context.placer.place(points).located
        costs = ways_to(context, located, site, lines=False, limit=limit, inward=False).rows["cost"]
        found = np.vstack([found, points[costs <= limit]])
        if len(found) >= count:
            return found[:count]
    raise NavMeshError(f"there is no room within max_distance={limit:g} of reachable_from")
