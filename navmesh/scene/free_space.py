"""The free space of a map given as shapes, cells or polygons, before the build options apply."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
import shapely

from ..core.arguments import XY, as_choice, as_distance, as_points, as_positive
from ..core.errors import NavMeshError
from ..core.geometry import rows
from ..crs.charts import FACES
from ..crs.frame import Frame
from ..crs.projection import frame_for, within_poles
from ..crs.units import check_same_system
from ..grid.extent import Extent
from ..grid.grid import Grid
from ..jit.structs import Array
from ..mesh.build.free_space import layout_of_cells, layout_of_shapes
from ..mesh.build.imported import as_index_lists, layout_of_polygons
from ..mesh.build.precision import float32_noise
from ..mesh.build.shapes import as_shapes, padded_box
from ..mesh.layout import Layout, as_shapely
from ..surface.build import build_surface
from ..surface.ears import triangles_of
from ..surface.faces import Faces, Limits
from ..surface.frame import AXES, Upright
from ..surface.ground import Ground
from ..surface.plan_view import PlanView
from ..surface.storeys import build_storeys


class FreeSpace(NamedTuple):
    """All the free space of a map."""

    lay_out: Callable[[float], Layout]  # given the size of the gaps to close
    frame: Frame
    extent: Extent | None = None  # of the grid that it came from
    noise: float = 0.0  # the gaps that rounding can have opened
    named_points: Mapping[str, XY] = {}  # in the user's coordinates
    inset: float = 0.0  # the radius that it keeps from the real walls already


def free_space_of_shapes(boundary: Any, obstacles: Any, crs: Any, agent_radius: Any) -> FreeSpace:
    """The free space for `NavMesh.from_shapes`."""
    margin = 2.1 * as_distance(agent_radius, "agent_radius")
    # The first GeoSeries sets the CRS, the others follow it, and `crs` can then override it.
    systems = (_crs_of(item) for value in (obstacles, boundary) for item in _items(value))
    own = next((system for system in systems if system is not None), None)
    blocks, outline = _shapes_in(own, obstacles, "obstacles"), _shapes_in(own, boundary, "boundary")
    points = shapely.get_coordinates(blocks if boundary is None else outline)
    crs = own if crs is None else crs
    if _crs_of(boundary) is None:
        check_same_system(outline, blocks, crs)
    frame = frame_for(crs, points, padding=0.1 * (boundary is None))
    noise = noise_of(frame, shapely.get_coordinates(np.concatenate([outline, blocks])))
    if boundary is None and frame.globe and len(blocks):
        outline = _regional(frame, padded_box(blocks, margin))
    frame, (outline, blocks) = frame.fitted_to(outline, blocks)
    if boundary is None and not len(outline):
        outline = FACES if frame.globe else padded_box(blocks, margin)
    lay_out = partial(layout_of_shapes, outline, blocks, globe=frame.globe)
    return FreeSpace(lay_out, frame, noise=noise)


def _regional(frame: Any, box: Array) -> Array:
    """A box round a wide map, if its CRS is for a part of the world that holds it; else nothing."""
    corners = shapely.get_coordinates(box)
    back = frame.to_user(frame.to_plane(corners))
    return box if not frame.period and np.allclose(back, corners, 1e-4, 100) else box[:0]


def _crs_of(value: Any) -> Any:
    return getattr(value, "crs", None)


def _items(value: Any) -> Any:
    """The items of a list that holds GeoSeries, or else the value alone."""
    mixed = type(value) in (list, tuple) and any(_crs_of(item) is not None for item in value)
    return value if mixed else [value]


def _shapes_in(crs: Any, value: Any, name: str) -> Array:
    found = []
    for item in _items(value):
        shapes = as_shapes(item, name)
        if _crs_of(item) is not None:
            from ..crs.systems import reprojected

            shapes = reprojected(shapes, item.crs, crs, name)
        found.append(shapes)
    return np.concatenate(found)


def free_space_of_grid(grid: Any, crs: Any) -> FreeSpace:
    """The free space for `NavMesh.from_grid`."""
    grid = grid if isinstance(grid, Grid) else Grid(grid)
    if crs is None:
        own = Frame(grid.frame.y_down) if isinstance(grid.frame, PlanView) else grid.frame
        return FreeSpace(
            partial(layout_of_cells, grid.walkable, grid.cells_to_plane), own, grid.extent
        )
    lay_out = partial(layout_of_cells, grid.walkable, partial(_corners_in, crs, grid))
    flat = lay_out(0.0)
    frame = frame_for(crs, rows(flat.points), y_down=grid.frame.y_down)
    if frame.identity or not len(flat.zones):
        return FreeSpace(
            lambda gap: lay_out(gap) if gap else flat,
            frame,
            grid.extent if grid.frame.identity else None,
        )
    outline = shapely.union_all(as_shapely(flat, np.arange(len(flat.zones))))
    return free_space_of_shapes(outline, (), frame, 0)._replace(noise=0.0)


def _corners_in(crs: Any, grid: Grid, cells: Array) -> Array:
    """Corners of cells, as the user's points."""
    points = grid.frame.to_user(grid.cells_to_plane(np.vstack([(0, 0), (0, 1), cells])))
    return within_poles(crs, points[2:], abs(points[1, 1] - points[0, 1]))


def free_space_of_polygons(vertices: Any, polygons: Any, walls: Any, crs: Any) -> FreeSpace:
    """The free space for `NavMesh.from_polygons`."""
    points = as_points(vertices, "vertices")
    starts, offsets = as_index_lists(polygons, "polygons", len(points), 3)
    pairs, sizes = as_index_lists(walls, "walls", len(points), 2)
    if sizes[-1] != 2 * (len(sizes) - 1):
        raise NavMeshError("walls must be pairs of vertex indices")
    pairs = pairs.reshape(-1, 2)
    frame = frame_for(_crs_of(vertices) if crs is None else crs, points[starts])
    if frame.bends and len(starts):  # the polygons would not stay convex, or meet where they did
        owners = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
        faces = shapely.polygons(shapely.linearrings(points[starts], indices=owners))
        return free_space_of_shapes(faces, shapely.linestrings(points[pairs]), frame, 0)
    if not frame.identity:
        frame = frame.fitted_to(shapely.points(points))[0]
    lay_out = partial(layout_of_polygons, frame.to_plane(points), starts, offsets, pairs)
    return FreeSpace(lay_out, frame, noise=noise_of(frame, points[starts]))


def free_space_of_surface(
    vertices: Any, faces: Any, up: Any, agent_height: Any, max_step: Any, tolerance: Any
) -> FreeSpace:
    """The free space for `NavMesh.from_surface`."""
    up, height = as_up(up), as_positive(agent_height, "agent_height")
    points, triangles = as_triangles(vertices, faces, up, height)
    used = points[np.bincount(triangles.ravel(), minlength=len(points)) > 0]
    limits = Limits.of(used, height, as_distance(max_step, "max_step"), _as_gap(tolerance))
    return free_space_on(*build_surface(Faces.of(points, triangles), limits), up)


def as_up(up: Any) -> str:
    """The name of the axis that points up."""
    return as_choice(up.lower() if isinstance(up, str) else up, "up", AXES)


def as_triangles(vertices: Any, faces: Any, up: str, agent_height: float) -> tuple[Array, Array]:
    """The vertices of a model with z up, and its faces as rows of three."""
    points = as_points(vertices, "vertices", heights=True)
    if np.isnan(points).any():
        raise NavMeshError("vertices must be points (x, y, z); for pairs, use from_polygons")
    starts, offsets = as_index_lists(faces, "faces", len(points), 3)
    if not len(starts):
        raise NavMeshError("faces is empty, so there is no free space")
    points = points.take(AXES[up], axis=1)
    return points, triangles_of(points, starts, offsets, agent_height / 2)


def free_space_of_floors(floors: Any, stairs: Any, agent_height: Any, tolerance: Any) -> FreeSpace:
    """The free space for `NavMesh.from_floors`."""
    height = as_positive(agent_height, "agent_height")
    space = free_space_on(*build_storeys(floors, stairs, height, _as_gap(tolerance)), "z")
    cast(Upright, space.frame).storeys = sorted(map(float, floors))
    return space


def free_space_on(layout: Layout, ground: Ground, up: str) -> FreeSpace:
    """The free space of a surface, whose gaps are closed already."""
    return FreeSpace(lambda _gap: layout, Upright(up, ground), noise=ground.slack)


def _as_gap(tolerance: Any) -> float | None:
    return None if tolerance is None else as_distance(tolerance, "tolerance")


def noise_of(frame: Frame, points: Array) -> float:
    """The gap in the plane that rounding to float32 can have opened among the user's points."""
    if (steps := float32_noise(points)) is None:
        return 0.0
    origin, *moved = frame.to_plane(points[0] + np.vstack([(0, 0), np.diag(steps)]))
    if frame.identity:
        return float(steps.max())
    return float(np.nan_to_num(frame.distances(np.array([origin] * 2), np.array(moved))).max())
