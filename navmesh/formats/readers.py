"""Which reader a file needs. A format is one row of `FORMATS`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from ..api.nav_mesh import NavMesh
from ..core.errors import NavMeshError
from ..grid.grid import Grid
from ..scene.free_space import FreeSpace
from .cells import LandAndWater, SkewedCells
from .features import Features
from .files import optional, read_json
from .geojson import read_geojson, read_geojson_lines
from .gis import ARCHIVES, DRIVERS, PARQUET, json_driver, read_archive, read_geoparquet, read_ogr
from .movingai import read_map
from .options import BAKE_OPTIONS, BUILD_OPTIONS, SURFACE_OPTIONS, LoadOptions
from .plans.dxf import read_dxf
from .polyanya import read_mesh
from .saved import is_saved, read_saved
from .tiled import TiledMap, is_tiled, read_tiled, read_tmx
from .wkt import read_wkt

Unbuilt = Grid | Features | TiledMap | SkewedCells | LandAndWater | FreeSpace
Found = NavMesh | Unbuilt


class Format(NamedTuple):
    """A kind of file."""

    suffixes: str
    reader: Callable[[Any, LoadOptions], Found]  # given the path, or a `Document` for JSON
    options: str = ""  # those that it takes besides the build options
    what: str = ""  # what a refusal of the others calls it; by default, after its suffix
    is_document: Callable[[dict[str, Any]], bool] | None = None  # tells it from other JSON


class Document(NamedTuple):
    """A JSON file, which has been parsed to tell its format."""

    path: Path
    content: dict[str, Any]


def _geojson(file: Document, options: LoadOptions) -> Found:
    _check_no_layer(options)
    return read_geojson(file.content, needs_crs=options.crs is None)


def _geojson_lines(path: Path, options: LoadOptions) -> Found:
    _check_no_layer(options)
    return read_geojson_lines(path, needs_crs=options.crs is None)


def _geoparquet(path: Path, options: LoadOptions) -> Found:
    _check_no_layer(options)
    return read_geoparquet(path)


def _wkt(path: Path, options: LoadOptions) -> Found:
    _check_no_layer(options)
    return read_wkt(path)


def _check_no_layer(options: LoadOptions) -> None:
    if not isinstance(options.walkable, bool | None):
        raise NavMeshError("the file has no layers, so walkable must be True or False")


def _ogr(file: Path | Document, options: LoadOptions) -> Found:
    return read_ogr(file if isinstance(file, Path) else file.path, options)


def _tiled(file: Path | Document, options: LoadOptions) -> Found:
    if isinstance(file, Path):
        file = Document(file, (read_tmx if file.suffix.lower() == ".tmx" else read_json)(file))
    return read_tiled(file.content, file.path, options)


# Heavy libraries, such as Pillow and PyYAML, are imported only for the files that need them.
def _picture(path: Path, options: LoadOptions) -> Found:
    from .pictures import read_picture

    return read_picture(path, options.obstacles, options.walkable, options.crs)


def _svg(path: Path, options: LoadOptions) -> Found:
    for module in ("svgelements", "cssselect2"):
        optional(module, "reading SVG", "plans")
    from .plans.svg import read_svg

    return read_svg(path, options)


def _model(path: Path, options: LoadOptions) -> Found:
    from .models import mesh_of_model

    options.keep_to(_MODELS, "a 3D model")
    return mesh_of_model(path, options)


def _ros(path: Path, options: LoadOptions) -> Found:
    from .ros import read_ros

    return read_ros(path, options.unknown)


_JSON = ".geojson .json .topojson .esrijson"
_LAYERS = "obstacles walkable"
_SHAPES = f"boundary {_LAYERS}"
_ONE_LAYER = "boundary walkable", "a file without layers"
_PICTURES = ".png .pgm .pbm .ppm .pnm .bmp .jpg .jpeg .gif .tif .tiff"
_MODELS = f"objects bake {SURFACE_OPTIONS} {BAKE_OPTIONS}"
FORMATS = [
    Format(
        ".tmx .tmj",
        _tiled,
        f"{_LAYERS} areas",
        "a Tiled map, whose floor walkable chooses",
        is_tiled,
    ),
    Format(_JSON, _geojson, *_ONE_LAYER),
    Format(".geojsonl .geojsons .ndjson", _geojson_lines, *_ONE_LAYER),
    Format(".wkt", _wkt, *_ONE_LAYER),
    Format(" ".join(DRIVERS), _ogr, _SHAPES, is_document=lambda file: bool(json_driver(file))),
    Format(" ".join(ARCHIVES), read_archive, _SHAPES),
    Format(" ".join(PARQUET), _geoparquet, *_ONE_LAYER),
    Format(".dxf", read_dxf, _SHAPES),
    Format(".svg .svgz", _svg, _SHAPES),
    Format(".yaml .yml", _ros, "unknown"),
    Format(_PICTURES, _picture, _LAYERS),
    Format(".map", lambda path, options: read_map(path, options.walkable, options.crs), "walkable"),
    Format(".mesh", lambda path, options: read_mesh(path, options.crs)),
    Format(".obj .gltf .glb .ply .stl", _model, _MODELS),
]
_SAVED = "a saved mesh, which is built already; load its source, or give radius to a query"
_HINTS = {
    ".scen": "read it with load_scenarios",
    **dict.fromkeys((".gz", ".7z", ".tar"), "unpack it first"),
    **dict.fromkeys((".fbx", ".blend", ".dae", ".3ds", ".usd", ".usdz"), "export it as glTF"),
    ".mtl": "open the .obj beside it",
    ".dwg": "save it as DXF",
    **dict.fromkeys((".ai", ".pdf", ".eps"), "save it as SVG"),
    ".vrt": "open the file that it points to",
    **dict.fromkeys((".shx", ".dbf", ".prj"), "open the .shp beside it"),
    **dict.fromkeys((".tfw", ".pgw", ".jgw", ".wld"), "open the picture beside it"),
    ".tiled-project": "open one of its maps",
    **dict.fromkeys((".tsx", ".tsj"), "open the Tiled map that uses this tileset"),
}


def read_file(path: Path, options: LoadOptions) -> Found:
    """What a file holds. An option that does not apply to its format is an error."""
    suffix = path.suffix.lower()
    if suffix == ".navmesh" or (path.is_file() and is_saved(path)):
        options.keep_to("", _SAVED)
        return read_saved(path)
    kind = _format_of(suffix)
    file: Path | Document = path
    if kind.suffixes == _JSON:
        file = Document(path, content := read_json(path))
        kind = next((row for row in FORMATS if row.is_document and row.is_document(content)), kind)
    options.keep_to(f"{BUILD_OPTIONS} {kind.options}", kind.what or f"a {suffix} file")
    return kind.reader(file, options)


def _format_of(suffix: str) -> Format:
    for row in FORMATS:
        if suffix in row.suffixes.split():
            return row
    known = " ".join(row.suffixes for row in FORMATS)
    hint = _HINTS.get(suffix, f"maps end in {known} .navmesh")
    raise NavMeshError(f"{suffix or 'a name without an extension'} is no kind of map; {hint}")
