"""The faces of a building, from a plan for each storey and the stairs between them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely

from ..core.arguments import as_height
from ..core.errors import NavMeshError
from ..core.geometry import rows
from ..core.runs import offsets_of
from ..jit.structs import Array
from ..mesh.build.free_space import layout_of_shapes
from ..mesh.build.shapes import as_shapes, parts_of, polygons_of, repaired
from ..mesh.layout import Layout
from .build import build_walkable, fitted
from .ears import triangles_of
from .faces import Faces, Limits, are_walls, sorted_out
from .frame import listed
from .ground import Ground, ground_under
from .planes import planes_of, where_between

_PROBES = np.array([0.001, 0.999])  # of the way along a stretch of a stair's edge

Plan = tuple[Array, Array]  # the boundary and the obstacles


def build_storeys(
    floors: Any, stairs: Any, agent_height: float, gap: float | None
) -> tuple[Layout, Ground]:
    """As `build_surface`. A floor loses what a stair leaves no headroom on, or has none under."""
    plans, rings = _as_plans(floors), _as_rings(stairs)
    points = [shapely.get_coordinates(boundary, include_z=True) for boundary, _ in plans.values()]
    limits = Limits.of(np.nan_to_num(np.vstack([*points, *rings])), agent_height, 0.0, gap)
    if (np.diff(sorted(plans)) <= limits.lip).any():
        raise NavMeshError(
            f"floors has two at about one height, among {listed(np.array([*plans]))}"
        )
    flights, risers, limits = _flights(rings, limits)
    planes, shapes = planes_of(flights.corners), shapely.polygons(flights.corners[:, :, :2])
    storeys = []
    for height, plan in plans.items():
        try:
            wells = _wells(height, plans, planes, shapes, limits)
            storeys.append(_storey(height, plan, wells, limits.gap))
        except NavMeshError as error:
            raise NavMeshError(f"on the floor at height {height:g}, {error}") from None
    faces = sorted_out(Faces.plus(*storeys, flights), limits.gap)[0]
    if not len(faces.triangles):
        raise NavMeshError("there is no free space: the obstacles cover every floor")
    layout, ground = build_walkable(faces, risers, limits)
    corners = shapely.STRtree(shapely.points(np.unique(rows(ground.mesh.layout.points), axis=0)))
    sloped = [ring[:, 2] for ring in rings if _sloped_edges(ring, limits).any()]
    tips = np.array([(heights.min(), heights.max()) for heights in sloped])
    for number, ring in enumerate(rings):
        if (ends := _ends_on(ground, corners, ring, tips, limits)) < 2:
            raise NavMeshError(
                f"stairs[{number}] meets a floor or another stair at {('no', 'only one')[ends]} "
                f"end: it runs from height {ring[:, 2].min():g} to {ring[:, 2].max():g}, the "
                f"floors are at {listed(np.array([*plans]))}, and an end needs free space before it"
            )
    return layout, ground


def _as_plans(floors: Any) -> dict[float, Plan]:
    if not isinstance(floors, Mapping) or not floors:
        raise NavMeshError("floors must map the height of each storey to (boundary, obstacles)")
    plans = {}
    for height, plan in floors.items():
        is_pair = isinstance(plan, tuple | list) and len(plan) == 2
        boundary, obstacles = plan if is_pair else (plan, ())
        where = f" of floors[{height!r}]"
        plans[as_height(height, "a key of floors")] = (
            as_shapes(boundary, "the boundary" + where),
            as_shapes(obstacles, "the obstacles" + where),
        )
    return plans


def _as_rings(stairs: Any) -> list[Array]:
    shapes = as_shapes(stairs, "stairs", heights=True)
    for number, shape in enumerate(shapes):
        if not (isinstance(shape, shapely.Polygon) and shape.has_z and not shape.interiors):
            raise NavMeshError(f"stairs[{number}] must be a polygon of (x, y, z), with no holes")
    return [shapely.get_coordinates(shape, include_z=True)[:-1] for shape in shapes]


def _flights(rings: list[Array], limits: Limits) -> tuple[Faces, Array, Limits]:
    """The faces of the stairs, their risers, and the limits for those.

    Stairs that run into each other give way here, where they can take nothing from a floor.
    """
    if not rings:
        return Faces.of(np.zeros((0, 3)), np.zeros((0, 3), np.int64)), np.zeros((0, 3, 3)), limits
    offsets, vertices = offsets_of(np.array([len(ring) for ring in rings])), np.vstack(rings)
    triangles = triangles_of(vertices, np.arange(len(vertices)), offsets, limits.agent_height / 2)
    faces = Faces.of(vertices, triangles)
    for first in triangles[are_walls(faces.corners, limits), 0][:1]:
        raise NavMeshError(
            f"stairs[{offsets.searchsorted(first, 'right') - 1}] goes straight up by over half of "
            f"agent_height, which is {limits.agent_height:g}; a ladder or a lift is a link"
        )
    for number, ring in enumerate(rings):
        if np.linalg.matrix_rank(ring[:, :2] - ring[0, :2], limits.gap) < 2:
            raise NavMeshError(f"stairs[{number}] has no area seen from above")
    faces, risers = sorted_out(faces, limits.gap)
    if len(faces.triangles):
        faces, _, _, limits = fitted(faces, risers, limits)
    return faces, risers, limits


def _wells(
    height: float, plans: dict[float, Plan], planes: Array, shapes: Array, limits: Limits
) -> Array:
    """What the triangles of the stairs take from a floor, where no other floor lies between."""
    reach = limits.agent_height - 2 * limits.gap
    near = (planes[:, 5] < height + reach) & (planes[:, 6] > height - reach)
    planes, limit = planes[near], limits.agent_height
    wells = where_between(planes, shapes[near], height - limit, height + limit)
    for other in (z for z in plans if 0 < abs(z - height) < reach):
        beyond = planes[:, 5] - other if other > height else other - planes[:, 6]
        cover = shapely.union_all(polygons_of(repaired(plans[other][0])))
        wells[beyond >= -limits.lip] -= cover
    return polygons_of(parts_of(wells))


def _storey(height: float, plan: Plan, wells: Array, gap: float) -> Faces:
    boundary, obstacles = plan[0], plan[1].copy()
    posts = shapely.get_dimensions(obstacles) == 0
    obstacles[posts] = shapely.buffer(obstacles[posts], 4 * gap, cap_style="square")
    layout = layout_of_shapes(boundary, np.append(obstacles, wells), gap)
    points = rows(layout.points)
    vertices = np.column_stack([points, np.full(len(points), height)])
    faces = Faces.of(vertices, triangles_of(vertices, layout.starts, layout.offsets, np.inf))
    # Two sides of a thin wall would be joined again.
    thin = obstacles[shapely.area(obstacles) <= gap * shapely.length(obstacles)]
    if len(thin):
        near = []
        for share in (0.25, 0.75):
            marks = sum(w * points[k] for w, k in zip((share, 1 - share), faces.edges, strict=True))
            near.append(shapely.STRtree(thin).query(shapely.points(marks), "dwithin", 2 * gap)[0])
        faces.walls.ravel()[np.intersect1d(*near)] = True
    return faces


def _ends_on(
    ground: Ground, corners: shapely.STRtree, ring: Array, tips: Array, limits: Limits
) -> int:
    """How many ends of a stair have ground in front of them. `tips` are the heights of ends."""
    edges, is_sloped = _met_edges(ground, corners, ring, limits), _sloped_edges(ring, limits)
    if is_sloped.any():  # a run of level edges is one end
        runs = np.cumsum(is_sloped | np.roll(is_sloped, 1))
        return len(np.unique(runs[edges] % runs[-1]))
    is_landing = (np.abs(tips - ring[0, 2]) <= limits.lip).any()  # its flights may share one edge
    return len(edges) + int(is_landing and len(edges) > 0)


def _sloped_edges(ring: Array, limits: Limits) -> Array:
    return np.abs(np.roll(ring[:, 2], -1) - ring[:, 2]) > limits.lip


def _met_edges(ground: Ground, corners: shapely.STRtree, ring: Array, limits: Limits) -> Array:
    """The edges of a stair that have ground on both sides, between two corners of the ground."""
    steps, reach = np.roll(ring, -1, axis=0) - ring, 4 * limits.gap
    z = steps[:, 0] + 1j * steps[:, 1]
    has_risers = (_sloped_edges(ring, limits) & (np.abs(z) <= reach)).any()
    long = np.flatnonzero(np.abs(z) > reach)
    lines = shapely.linestrings(np.stack([ring, ring + steps], axis=1)[long, :, :2])
    line, near = corners.query(lines, "dwithin", reach)
    shares = shapely.line_locate_point(lines[line], corners.geometries[near], normalized=True)
    cuts = np.unique(np.concatenate([long[line] + 1j * shares, long, long + 1j]))
    edges, low, high = cuts.real[:-1].astype(int), cuts.imag[:-1], cuts.imag[1:]
    is_met = (high - low) * np.abs(z[edges]) > reach
    aside = reach * np.column_stack([np.sign(z).imag, -np.sign(z).real, 0 * z.real])[edges]
    for probe in _PROBES:
        points = ring[edges] + (low + probe * (high - low))[:, None] * steps[edges]
        for side in (aside, -aside):
            rises = np.abs(ground_under(ground, points + side)[1] - points[:, 2])
            is_met &= rises <= (limits.riser if has_risers else limits.lip)
    return np.unique(edges[is_met])
