"""A map as it was built, before any edit."""

from typing import Any, NamedTuple

import numpy as np
import shapely

from ..core.arguments import as_choice, as_distance, as_points
from ..core.errors import NavMeshError
from ..core.frame import Frame
from ..core.projection import frame_for
from ..core.structs import Array
from ..grid.extent import Extent
from ..grid.grid import Grid
from ..mesh.imported import as_index_lists, layout_of_polygons
from ..mesh.layout import Layout, compacted, fan_triangles, selected
from ..mesh.linework import bounds_of
from ..mesh.mesh import Mesh, make_mesh
from ..mesh.offset import shrunk
from ..mesh.shapes import as_shapes, padded_box
from ..mesh.simplify import simplified
from ..mesh.sources import layout_of_cells, layout_of_shapes
from ..mesh.spots import first_polygons, spots_of
from ..search.landmarks import Landmarks, make_landmarks
from ..search.work import thread_work


class Source(NamedTuple):
    """All the free space of a map."""

    layout: Layout
    frame: Frame
    extent: Extent | None = None  # of the grid that it came from


class Terrain(NamedTuple):
    ground: Mesh  # all the free space
    base: Mesh  # what the build options leave of it; the same object if that is everything
    landmarks: Landmarks  # of the base
    frame: Frame
    extent: Extent | None
    agent_radius: float
    trimmed: bool  # whether `simplify` or `islands` dropped anything


def source_of_shapes(boundary: Any, obstacles: Any, crs: Any, agent_radius: Any) -> Source:
    """The source for `NavMesh.from_shapes`."""
    margin = 2.1 * as_distance(agent_radius, "agent_radius")
    given = {"obstacles": obstacles, "boundary": boundary}
    known = [value.crs for value in given.values() if getattr(value, "crs", None) is not None]
    first = as_shapes(obstacles, "obstacles")
    if crs is None and known:  # the first GeoSeries sets the CRS, and the other follows
        crs = known[0]
        if len(known) == 2:
            boundary = boundary.to_crs(crs)
    outline = as_shapes(boundary, "boundary")
    frame = frame_for(
        crs, bounds_of(shapely.get_coordinates(first if boundary is None else outline))
    )
    shapes = frame.shapes_to_plane(np.concatenate([outline, first]))
    outline, blocks = shapes[: len(outline)], shapes[len(outline) :]
    if boundary is None:
        outline = padded_box(blocks, margin)
    return Source(layout_of_shapes(outline, blocks), frame)


def source_of_grid(grid: Any, crs: Any) -> Source:
    """The source for `NavMesh.from_grid`."""
    grid = grid if isinstance(grid, Grid) else Grid(grid)
    if crs is None:
        return Source(layout_of_cells(grid.walkable, grid.cells_to_plane), grid.frame, grid.extent)

    def to_user(cells: Array) -> Array:
        return grid.frame.to_user(grid.cells_to_plane(cells))

    corners = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]) * grid.walkable.shape[::-1]
    frame = frame_for(crs, bounds_of(to_user(corners)))
    if not isinstance(crs, Frame):
        frame.y_down = grid.frame.y_down
    layout = layout_of_cells(grid.walkable, lambda cells: frame.to_plane(to_user(cells)))
    return Source(layout, frame, grid.extent if frame.identity and grid.frame.identity else None)


def source_of_polygons(vertices: Any, polygons: Any, walls: Any, crs: Any) -> Source:
    """The source for `NavMesh.from_polygons`."""
    points = as_points(vertices, "vertices")
    starts, offsets = as_index_lists(polygons, "polygons", len(points), 3)
    pairs, sizes = as_index_lists(walls, "walls", len(points), 2)
    if sizes[-1] != 2 * (len(sizes) - 1):
        raise NavMeshError("walls must be pairs of vertex indices")
    frame = frame_for(crs, bounds_of(points))
    layout = layout_of_polygons(frame.to_plane(points), starts, offsets, pairs.reshape(-1, 2))
    return Source(layout, frame)


def make_terrain(source: Source, agent_radius: Any, simplify: Any, islands: Any) -> Terrain:
    """Apply the build options."""
    radius, size = as_distance(agent_radius, "agent_radius"), as_distance(simplify, "simplify")
    ground = make_mesh(source.layout)
    if not len(ground.polygons):
        raise NavMeshError("there is no free space: the obstacles cover the whole map")
    roomy = shrunk(simplified(ground, size), radius)
    if not len(roomy.polygons):
        raise NavMeshError(f"there is no free space that is agent_radius={radius:g} from the walls")
    base = _with_islands(roomy, islands, source.frame)
    trimmed = size > 0 or base is not roomy
    return Terrain(ground, base, make_landmarks(base), source.frame, source.extent, radius, trimmed)


def _with_islands(mesh: Mesh, islands: Any, frame: Frame) -> Mesh:
    components = mesh.polygons["component"]
    if not isinstance(islands, str):
        point = np.array([frame.point(islands, "islands")])
        polygon = first_polygons(spots_of(mesh, thread_work().probe, point))[0]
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
