"""`load` and `load_grid`: from what a reader finds to a mesh or a grid."""

import os
from functools import partial
from typing import Any

from ..api.nav_mesh import NavMesh
from ..core.arguments import as_positive
from ..core.errors import NavMeshError
from ..crs.projection import is_planar
from ..grid.grid import Grid
from ..scene.base_map import BuildOptions
from ..scene.free_space import FreeSpace, free_space_of_grid
from ..surface.shapes import Floor
from .cells import LandAndWater
from .features import Features, free_space_of_features
from .files import as_path, reading
from .options import LoadOptions
from .priced_cells import with_costs
from .readers import Found, Unbuilt, read_file
from .tiled import TiledMap


def load(
    path: str | os.PathLike[str],
    *,
    boundary: Any = None,
    obstacles: Any = None,
    walkable: Any = None,
    areas: Any = None,
    unknown: str | None = None,
    objects: Any = None,
    up: str = "y",
    agent_height: float = 2,
    max_step: float | None = None,
    bake: bool = False,
    max_slope: float = 45,
    cell_size: float | None = None,
    max_drop: float = 0,
    max_jump: float = 0,
    explain: bool = False,
    agent_radius: float = 0,
    simplify: float = 0,
    islands: Any = "all",
    tolerance: float | None = None,
    crs: Any = None,
) -> NavMesh:
    """Open a map or a saved mesh.

    Reads GIS files (GeoJSON, Shapefile, GeoPackage, KML and more, zipped or not), DXF, SVG,
    ROS YAML, pictures, GeoTIFF, Tiled TMX and JSON, Moving AI `.map`, `.mesh`, and 3D models
    (OBJ, glTF, PLY and STL). An option that does not apply to the file is an error.

    Parameters
    ----------
    boundary : shape or path, optional
        For a GIS file or a plan, the area that its shapes are obstacles in. By default it is an
        SVG's view box, or else a padded box.
    obstacles, walkable : optional
        Layers of a Tiled map, a GIS file or a plan, or pixel values of a picture: one or a list.
        `walkable=True` makes a GIS file's polygons the walkable area. In a Tiled map they also name
        terrains, classes, properties, objects and tile ids.
    areas : optional
        What becomes areas in a Tiled map: a list of such choices, or a dictionary of their costs.
    unknown : "free" or "blocked", optional
        What a ROS map's unexplored cells are. By default, only what the map server frees is free.
    objects : optional
        The parts of a 3D model to read: a name or a list of them, in which `*` stands for any text.
    up, agent_height, max_step
        For a 3D model, as for `NavMesh.from_surface`.
    bake : bool
        Whether a 3D model is a whole level, whose walkable surface must be found.
    max_slope, cell_size, max_drop, max_jump, explain
        With `bake`, as for `NavMesh.bake`.
    agent_radius, simplify, islands, tolerance
        As for `NavMesh`.
    crs : optional
        Overrides the file's coordinate reference system; "planar" is plain x and y.
    """
    return load_with_cell_size(**locals())[0]


def load_with_cell_size(
    path: str | os.PathLike[str], **options: Any
) -> tuple[NavMesh, float | None]:
    """As `load`, with the side of the file's own cells if they are squares in the mesh's plane."""
    path, chosen = as_path(path), LoadOptions(**options)
    with reading(path):
        found = read_file(path, chosen)
        mesh = _mesh_of(found, chosen)
    return mesh, getattr(found, "cell_size", None) if _keeps_cells(mesh) else None


def load_grid(
    path: str | os.PathLike[str],
    *,
    cell_size: float | None = None,
    floor: Floor = None,
    **options: Any,
) -> Grid:
    """Open any file that `load` does, with the same options, as a grid.

    `cell_size` defaults to the file's own pixels, cells or tiles, and other files need it. A cell
    is walkable only if all of it is free. `floor` is as for `NavMesh.rasterize`.
    """
    path, chosen = as_path(path), LoadOptions(**options)
    size = None if cell_size is None else as_positive(cell_size, "cell_size")
    with reading(path):
        found = read_file(path, chosen)
        if isinstance(found, LandAndWater):  # a grid has no walls between its cells
            found = found.land
        own = getattr(found, "cell_size", None)
        is_as_read = set(chosen.given()) <= {"obstacles", "walkable", "unknown"}
        if isinstance(found, Grid) and size in (None, own) and is_as_read and floor is None:
            return found
        if size is None and own is None:
            raise NavMeshError(
                "it has no cells of its own that are square on the ground, so give cell_size"
            )
        mesh = _mesh_of(found, chosen)
        if size is None and not _keeps_cells(mesh):
            raise NavMeshError("its cells are not metres in that crs, so give cell_size")
        grid = mesh.rasterize(size or own or 0, floor=floor)
        return grid if chosen.areas is None else with_costs(grid, mesh)


def _keeps_cells(mesh: NavMesh) -> bool:
    """Whether the size of a file's cells holds in the mesh's plane."""
    return mesh.frame.identity or mesh.crs is None


def _mesh_of(found: Found, options: LoadOptions) -> NavMesh:
    if isinstance(found, NavMesh):
        return found
    source = partial(_free_space_of, found, options)
    build = BuildOptions(options.agent_radius, options.simplify, options.islands, options.tolerance)
    mesh = NavMesh._built(source, build)
    for name, shapes, cost in found.areas if isinstance(found, TiledMap) else []:
        mesh.add_area(name, shapes, cost=cost)
    return mesh


def _free_space_of(found: Unbuilt, options: LoadOptions) -> FreeSpace:
    if isinstance(found, Grid):
        return free_space_of_grid(found, None if is_planar(options.crs) else options.crs)
    if isinstance(found, Features):
        features = found.as_walkable() if options.walkable is True else found
        boundary = _boundary(options.boundary)
        return free_space_of_features(features, boundary, options.crs, options.agent_radius)
    return found if isinstance(found, FreeSpace) else found.source()


def _boundary(boundary: Any) -> Any:
    if not isinstance(boundary, str | os.PathLike):
        return boundary
    path = as_path(boundary)
    with reading(path):
        found = read_file(path, LoadOptions())
        if not isinstance(found, Features):
            raise NavMeshError("boundary must be a GIS file, such as GeoJSON or a Shapefile")
        return found.as_walkable()
