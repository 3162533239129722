"""The error for a point that is off the mesh, which says why and what helps."""

import math
from collections.abc import Collection

import numpy as np
import shapely

from ..core.errors import OutsideMeshError, outside_error
from ..crs.names import crs_name
from ..crs.units import can_be_degrees
from ..jit.structs import Array
from ..mesh.edit.tangents import BULGE
from ..mesh.layout import BLOCKED
from ..mesh.query.places import given_points
from ..mesh.query.settle import LOST, MARGIN
from ..surface.frame import listed
from ..surface.ground import ground_under, levels_under
from .base_map import BaseMap
from .placing import Endpoints, Placer, wall_distances


def refuse_lost(
    placer: Placer, options: Collection[str], *, batch: bool = True, **ends: Endpoints
) -> None:
    """Raise for the first row with an end that is lost. `options` are those that the call takes."""
    lost = {name: found.states == LOST for name, found in ends.items()}
    firsts = [(int(rows.argmax()), name) for name, rows in lost.items() if rows.any()]
    if firsts:
        row, name = min(firsts, key=lambda first: first[0])
        raise off_mesh_error(placer, name, ends[name].given[row], row if batch else None, options)


def off_mesh_error(
    placer: Placer, end: str, point: Array, row: int | None, options: Collection[str]
) -> OutsideMeshError:
    """The error for a point in the plane."""
    points, to_user = point[None], placer.base_map.frame.to_user
    snapped = placer.place(points, math.inf)
    found = snapped.moved
    if snapped.states[0] > MARGIN:  # nothing is in sight
        places = placer.base_map.nearest(placer.mesh, points).places.copy()
        found, options = given_points(places, len(point))[:1], set(options) - {"snap"}
    nearest = tuple(to_user(found)[0].tolist()) if len(found) else None
    distance = placer.base_map.frame.distance(point, found[0]) if len(found) else math.inf
    what = f"mesh for radius {placer.radius:g}" if placer.radius else "mesh"
    given, cause = to_user(points)[0], _cause(placer, points)
    if mistake := _mistake(placer.base_map, given, distance):
        cause, options = f"{cause}, and {mistake}", ()
    return outside_error(
        what, end, given, nearest, row, distance=distance, cause=cause, options=options
    )


def _mistake(base_map: BaseMap, given: Array, distance: float) -> str | None:
    """How a point that is far from a map with a CRS seems to have been written, if wrongly."""
    frame = base_map.frame
    if frame.crs is None or frame.crs.is_engineering or not base_map.side < distance < math.inf:
        return None
    if base_map.places_of(base_map.map_mesh, frame.to_plane(given[None, ::-1])).counts[0]:
        return "its coordinates seem swapped: x is east and y is north"
    if can_be_degrees([*given, *given]) != frame.crs.is_geographic:
        return (
            f"seems not to be in the map's {crs_name(frame.crs)}; "
            f"a GeoSeries is converted, but a bare point is not"
        )
    return None


def _cause(placer: Placer, points: Array) -> str:
    """What covers a point."""
    base_map, snapshot = placer.base_map, placer.snapshot
    ground, overlay = base_map.ground, snapshot.overlay
    if not base_map.places_of(base_map.map_mesh, points).counts[0]:
        if ground and (heights := listed(levels_under(ground, points, 10_000)[0])):
            return f"it is too far above or below the ground, whose height there is {heights}"
        if base_map.inset:
            return "the bake found no room there, or islands= dropped it; bake with explain=True"
        (x, y), (x0, y0, x1, y1) = points[0, :2], base_map.map_mesh.layout.bounds
        within = x0 <= x <= x1 and y0 <= y <= y1
        return f"it is {'inside an obstacle of the map, or ' if within else ''}outside the boundary"
    if placer.are_dropped(points)[0]:
        return "it is in a part that islands= dropped"
    names = {snapshot.areas[name].handle: name for name in placer.avoid}
    if ground:
        overlay = overlay.take(overlay.sheets == ground_under(ground, points)[0])
    overlay = overlay.take((overlay.zones == BLOCKED) | np.isin(overlay.handles, list(names)))
    gaps = shapely.distance(overlay.parts, shapely.points(points[0]))
    if base_map.frame.globe:  # only a gap of 0 is true in its plane
        near = base_map.nearest(placer.real_mesh, points)
        feet = shapely.multipoints(given_points(near.places.view()))
        is_nearest = shapely.dwithin(overlay.parts, feet, 100 * placer.mesh.tolerance)
        gaps[gaps > 0] = np.where(is_nearest, near.distances[0], np.inf)[gaps > 0]
    wall = wall_distances(base_map, base_map.map_mesh, points)[0] + base_map.inset
    if gaps.min(initial=np.inf) <= min(placer.radius, wall):
        handle, gap = int(overlay.handles[gaps.argmin()]), gaps.min()
        what = f"avoided area {names[handle]!r}" if handle in names else f"added obstacle {handle}"
        return f"it is only {gap:.3g} from {what}" if gap else f"{what} covers it"
    if wall < BULGE * placer.radius or not base_map.trimmed:
        return f"it is only {wall:.3g} from a wall"
    return "it is in a dent that simplify= filled"
