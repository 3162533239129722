"""`load` and `load_grid`: which reader a file needs, and which options go with it."""

import os
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..api.nav_mesh import NavMesh
from ..core.arguments import as_positive
from ..core.errors import NavMeshError
from ..crs.projection import is_planar
from ..grid.grid import Grid
from ..scene.base_map import BuildOptions
from ..scene.free_space import FreeSpace, free_space_of_grid
from .cells import LandAndWater, SkewedCells
from .features import Features, free_space_of_features
from .files import as_path, read_json, reading
from .geojson import read_geojson
from .movingai import read_map
from .ogr import read_ogr
from .polyanya import read_mesh
from .saved import is_saved, read_saved
from .tiled import TiledMap, is_tiled, read_tiled, read_tmx
from .wkt import read_wkt

_IMAGES = ".png .pgm .pbm .ppm .pnm .bmp .jpg .jpeg .gif .tif .tiff"
_KNOWN = ".geojson .json .wkt .shp .gpkg .yaml .png .pgm .tif .tmx .tmj .map .mesh .navmesh"
_HINTS = {
    ".scen": "read it with load_scenarios",
    **dict.fromkeys((".zip", ".gz"), "unpack it first"),
    **dict.fromkeys((".shx", ".dbf", ".prj"), "open the .shp beside it"),
    **dict.fromkeys((".tfw", ".pgw", ".jgw", ".wld"), "open the picture beside it"),
    ".tiled-project": "open one of its maps",
    **dict.fromkeys((".tsx", ".tsj"), "open the Tiled map that uses this tileset"),
}


class _Options(NamedTuple):
    boundary: Any = None
    obstacles: Any = None
    walkable: Any = None
    agent_radius: Any = 0
    simplify: Any = 0
    islands: Any = "all"
    tolerance: Any = None
    crs: Any = None

    def given(self) -> list[str]:
        """The options that are not at their defaults."""
        return [
            name
            for name, value in self._asdict().items()
            if not (isinstance(value, str | int | float | None) and value == _DEFAULTS[name])
            and not (name == "walkable" and value is False)
        ]

    def refuse(self, names: str, what: str) -> None:
        """Raise an error if any of some options is given."""
        for name in self.given():
            if name in names.split():
                raise NavMeshError(f"{name} does not apply to {what}")


_DEFAULTS = _Options()._asdict()


def load(
    path: str | os.PathLike[str],
    *,
    boundary: Any = None,
    obstacles: Any = None,
    walkable: Any = None,
    agent_radius: float = 0,
    simplify: float = 0,
    islands: Any = "all",
    tolerance: float | None = None,
    crs: Any = None,
) -> NavMesh:
    """Open a map or a saved mesh.

    Reads GeoJSON, WKT, Shapefile, GeoPackage, ROS YAML, pictures, GeoTIFF, Tiled TMX and JSON,
    Moving AI `.map`, and `.mesh`. An option that does not apply to the file is an error.

    Parameters
    ----------
    boundary : shape or path, optional
        For a GIS file, the area that its features are obstacles in; by default a padded box.
    obstacles, walkable : optional
        Layers of a Tiled map or a GeoPackage, or pixel values of a picture: one or a list.
        `walkable=True` makes a GIS file's polygons the walkable area.
    agent_radius, simplify, islands, tolerance
        As for `NavMesh`.
    crs : optional
        Overrides the file's coordinate reference system; "planar" is plain x and y.
    """
    options = _Options(
        boundary, obstacles, walkable, agent_radius, simplify, islands, tolerance, crs
    )
    return load_with_cell_size(path, **options._asdict())[0]


def load_with_cell_size(
    path: str | os.PathLike[str], **options: Any
) -> tuple[NavMesh, float | None]:
    """As `load`, with the side of the file's own cells if they are squares in the mesh's plane."""
    path, chosen = as_path(path), _Options(**options)
    with reading(path):
        found = _read(path, chosen)
        mesh = _mesh_of(found, chosen)
    return mesh, getattr(found, "cell_size", None) if mesh.frame.identity else None


def load_grid(
    path: str | os.PathLike[str], *, cell_size: float | None = None, **options: Any
) -> Grid:
    """Open any file that `load` does, with the same options, as a grid.

    `cell_size` defaults to the file's own pixels, cells or tiles, and other files need it. A cell
    is walkable only if all of it is free.
    """
    path, chosen = as_path(path), _Options(**options)
    size = None if cell_size is None else as_positive(cell_size, "cell_size")
    with reading(path):
        found = _read(path, chosen)
        if isinstance(found, LandAndWater):  # a grid has no walls between its cells
            found = found.land
        own = getattr(found, "cell_size", None)
        is_as_read = set(chosen.given()) <= {"obstacles", "walkable"}
        if isinstance(found, Grid) and size in (None, own) and is_as_read:
            return found
        if size is None and own is None:
            raise NavMeshError(
                "it has no cells of its own that are square on the ground, so give cell_size"
            )
        mesh = _mesh_of(found, chosen)
        if size is None and not mesh.frame.identity:
            raise NavMeshError("its cells are not metres in that crs, so give cell_size")
        return mesh.rasterize(size or own or 0)


_Unbuilt = Grid | Features | TiledMap | SkewedCells | LandAndWater | FreeSpace
_Found = NavMesh | _Unbuilt


def _read(path: Path, options: _Options) -> _Found:
    suffix = path.suffix.lower()
    if suffix == ".navmesh" or is_saved(path):
        options.refuse(
            " ".join(_Options._fields),
            "a saved mesh, which is built already; load its source, or give radius to a query",
        )
        return read_saved(path)
    if suffix in (".shp", ".gpkg"):
        return read_ogr(path, options.obstacles, options.walkable, needs_crs=options.crs is None)
    if suffix in (".json", ".geojson", ".tmj", ".tmx"):
        document = read_tmx(path) if suffix == ".tmx" else read_json(path)
        if suffix in (".tmj", ".tmx") or is_tiled(document):
            options.refuse("boundary", "a Tiled map; name a layer with walkable")
            return read_tiled(document, path, options.obstacles, options.walkable, options.crs)
        _refuse_layers(options)
        return read_geojson(document, needs_crs=options.crs is None)
    if suffix == ".wkt":
        _refuse_layers(options)
        return read_wkt(path)
    if suffix not in f".mesh .map .yaml .yml {_IMAGES}".split():
        hint = _HINTS.get(suffix, f"maps end in {_KNOWN}")
        raise NavMeshError(f"{suffix or 'a name without an extension'} is no kind of map; {hint}")
    options.refuse("boundary", f"a {suffix} file")
    # Pillow and PyYAML are imported only for the files that need them.
    if suffix in _IMAGES.split():
        from .pictures import read_picture

        return read_picture(path, options.obstacles, options.walkable, options.crs)
    options.refuse("obstacles", f"a {suffix} file")
    if suffix == ".map":
        return read_map(path, options.walkable, options.crs)
    options.refuse("walkable", f"a {suffix} file")
    if suffix == ".mesh":
        return read_mesh(path, options.crs)
    from .ros import read_ros

    return read_ros(path)


def _refuse_layers(options: _Options) -> None:
    options.refuse("obstacles", "a file without layers")
    if not isinstance(options.walkable, bool | None):
        raise NavMeshError("the file has no layers, so walkable must be True or False")


def _mesh_of(found: _Found, options: _Options) -> NavMesh:
    if isinstance(found, NavMesh):
        return found
    source = partial(_free_space_of, found, options)
    build = BuildOptions(options.agent_radius, options.simplify, options.islands, options.tolerance)
    return NavMesh._built(source, build)


def _free_space_of(found: _Unbuilt, options: _Options) -> FreeSpace:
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
        found = _read(path, _Options())
        if not isinstance(found, Features):
            raise NavMeshError("boundary must be a GeoJSON, WKT, Shapefile or GeoPackage file")
        return found.as_walkable()
