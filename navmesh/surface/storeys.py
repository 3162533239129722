"""The faces of a building, from a plan for each storey and the stairs between them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely

from ..core.arguments import as_height
from ..core.errors import NavMeshError
from ..core.geometry import rows
from ..jit.structs import Array
from ..mesh.build.free_space import layout_of_shapes
from ..mesh.build.shapes import as_shapes, parts_of, polygons_of
from ..mesh.layout import Layout
from .build import build_surface
from .ears import triangles_of
from .faces import Faces, Limits, sorted_out
from .frame import listed
from .ground import Ground, ground_under
from .planes import planes_of, where_between

_SAMPLES = np.linspace(0.05, 0.95, 10)[:, None, None]  # along an edge of a stair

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
    flights = [_flight(ring, agent_height) for ring in rings]
    corners = np.zeros((0, 3, 3))
    if flights:
        corners = sorted_out(Faces.plus(*flights), limits.gap)[0].corners
    planes, shapes = planes_of(corners), shapely.polygons(corners[:, :, :2])
    storeys, reach = [], agent_height - 2 * limits.gap
    for height, plan in plans.items():
        near = (planes[:, 5] < height + reach) & (planes[:, 6] > height - reach)
        wells = where_between(
            planes[near], shapes[near], height - agent_height, height + agent_height
        )
        try:
            storeys.append(_storey(height, plan, polygons_of(parts_of(wells)), limits.gap))
        except NavMeshError as error:
            raise NavMeshError(f"on the floor at height {height:g}, {error}") from None
    layout, ground = build_surface(Faces.plus(*storeys, *flights), limits)
    for number, ring in enumerate(rings):
        if (ends := _ends_on(ground, ring, limits)) < 2:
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


def _flight(ring: Array, agent_height: float) -> Faces:
    face = np.arange(len(ring)), np.array([0, len(ring)])
    return Faces.of(ring, triangles_of(ring, *face, agent_height / 2))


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


def _ends_on(ground: Ground, ring: Array, limits: Limits) -> int:
    """How many edges of a stair have ground in front of them."""
    steps = np.roll(ring, -1, axis=0) - ring
    z = np.sign(steps[:, 0] + 1j * steps[:, 1])
    aside = 4 * limits.gap * np.column_stack([z.imag, -z.real, 0 * z.real])
    is_met = np.ones((len(_SAMPLES), len(ring)), bool)
    for side in (aside, -aside):
        points = (ring + _SAMPLES * steps + side).reshape(-1, 3)
        is_met &= (np.abs(ground_under(ground, points)[1] - points[:, 2]) <= limits.lip).reshape(
            is_met.shape
        )
    return int(is_met.any(axis=0).sum())
