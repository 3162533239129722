"""A map as it was built, before any edit."""

from typing import Any, NamedTuple

import numpy as np
import shapely

from ..core.arguments import as_choice, as_distance, as_points
from ..core.errors import NavMeshError
from ..core.geometry import rows
from ..crs.frame import Frame
from ..crs.projection import frame_for
from ..crs.units import check_same_system
from ..grid.extent import Extent
from ..grid.grid import Grid
from ..jit.structs import Array
from ..mesh.build.free_space import layout_of_cells, layout_of_shapes
from ..mesh.build.imported import as_index_lists, layout_of_polygons
from ..mesh.build.shapes import as_shapes, padded_box
from ..mesh.build.simplify import simplified
from ..mesh.edit.offset import shrunk
from ..mesh.layout import Layout, as_shapely, compacted, fan_triangles, selected
from ..mesh.mesh import Mesh, make_mesh
from ..mesh.query.places import first_polygons, places_of
from ..search.landmarks import Landmarks, make_landmarks
from ..search.workspace import thread_workspace


class FreeSpace(NamedTuple):
    """All the free space of a map."""

    layout: Layout
    frame: Frame
    extent: Extent | None = None  # of the grid that it came from


class BaseMap(NamedTuple):
    real_mesh: Mesh  # all the free space
    base: Mesh  # what the build options leave of it; the same object if that is everything
    landmarks: Landmarks  # of the base
    frame: Frame
    extent: Extent | None
    agent_radius: float
    trimmed: bool  # whether `simplify` or `islands` dropped anything

    @property
    def side(self) -> float:
        """The map's longer side, in units of length."""
        x0, y0, x1, y1 = self.real_mesh.layout.bounds.tolist()
        return float(max(x1 - x0, y1 - y0))


def free_space_of_shapes(boundary: Any, obstacles: Any, crs: Any, agent_radius: Any) -> FreeSpace:
    """The source for `NavMesh.from_shapes`."""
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
    frame, (outline, blocks) = frame.fitted_to(outline, blocks)
    if boundary is None:
        outline = padded_box(blocks, margin)
    return FreeSpace(layout_of_shapes(outline, blocks), frame)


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
    """The source for `NavMesh.from_grid`."""
    grid = grid if isinstance(grid, Grid) else Grid(grid)
    if crs is None:
        return FreeSpace(
            layout_of_cells(grid.walkable, grid.cells_to_plane), grid.frame, grid.extent
        )
    flat = layout_of_cells(grid.walkable, lambda xy: grid.frame.to_user(grid.cells_to_plane(xy)))
    frame = frame_for(crs, rows(flat.points), y_down=grid.frame.y_down)
    if frame.identity or not len(flat.zones):
        return FreeSpace(flat, frame, grid.extent if grid.frame.identity else None)
    outline = shapely.union_all(as_shapely(flat, np.arange(len(flat.zones))))
    return free_space_of_shapes(outline, (), frame, 0)


def free_space_of_polygons(vertices: Any, polygons: Any, walls: Any, crs: Any) -> FreeSpace:
    """The source for `NavMesh.from_polygons`."""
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
    return FreeSpace(layout_of_polygons(frame.to_plane(points), starts, offsets, pairs), frame)


def make_base_map(source: FreeSpace, agent_radius: Any, simplify: Any, islands: Any) -> BaseMap:
    """Apply the build options."""
    radius, size = as_distance(agent_radius, "agent_radius"), as_distance(simplify, "simplify")
    real_mesh = make_mesh(source.layout)
    if not len(real_mesh.polygons):
        raise NavMeshError("there is no free space: the obstacles cover the whole map")
    roomy = shrunk(simplified(real_mesh, size), radius)
    if not len(roomy.polygons):
        raise NavMeshError(f"there is no free space that is agent_radius={radius:g} from the walls")
    base = _with_islands(roomy, islands, source.frame)
    trimmed = size > 0 or base is not roomy
    return BaseMap(
        real_mesh, base, make_landmarks(base), source.frame, source.extent, radius, trimmed
    )


def _with_islands(mesh: Mesh, islands: Any, frame: Frame) -> Mesh:
    components = mesh.polygons["component"]
    if not isinstance(islands, str):
        point = np.array([frame.point(islands, "islands")])
        polygon = first_polygons(places_of(mesh, thread_workspace().probe, point))[0]
        if polygon < 0:
            raise NavMeshError(f"islands must be a point on the mesh, and {islands} is off it")
        kept = components[polygon]
    elif as_choice(islands, "islands", ("all", "largest")) == "largest":
        _, areas, polygons = fan_triangles(mesh.layout)
        kept = np.argmax(np.bincount(components[polygons], areas))
    else:
        return mesh
    if mesh.components == 1:
        return mesh
    return make_mesh(compacted(selected(mesh.layout, np.flatnonzero(components == kept))))
