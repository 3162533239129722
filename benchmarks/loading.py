"""Load times of every format, and the command line's time to show its help.

    python benchmarks/loading.py [section ...] [--data FOLDER] [--rounds N]

Each sample is written once as it is and once as ten copies side by side.
"""

import base64
import json
import pathlib
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any
from xml.etree import ElementTree

import ezdxf
import geopandas
import numpy as np
import shapely
from PIL import Image
from timing import race, run, table

import navmesh

Path = pathlib.Path
Copies = tuple[int, int]  # rows and columns
SIZES = (1, 1), (2, 5)


def _shifts(copies: Copies, bounds: Any) -> Any:
    return 1.01 * np.subtract(bounds[2:], bounds[:2]) * list(np.ndindex(copies[::-1]))


def gis(data: Path, file: Path, copies: Copies) -> None:
    """Helsinki's buildings: GeoJSON in lon/lat, and the others in metres."""
    one = geopandas.read_file(data / "gis/helsinki-lonlat.geojson").geometry
    parts = [one.translate(*shift) for shift in _shifts(copies, one.total_bounds)]
    shapes = geopandas.GeoSeries(np.concatenate(parts), crs=one.crs)
    if file.suffix == ".geojson":
        shapes.to_file(file, COORDINATE_PRECISION=7)
    elif file.suffix == ".wkt":
        file.write_text("\n".join(shapes.to_crs(3067).to_wkt(rounding_precision=2)))
    elif file.suffix in (".kml", ".geojsonl"):
        shapes.to_file(file, driver="KML" if file.suffix == ".kml" else "GeoJSONSeq")
    elif file.suffix == ".parquet":
        shapes.to_crs(3067).to_frame("geometry").to_parquet(file)
    elif file.suffix == ".esrijson":
        turned = shapes.to_crs(3067).explode().orient_polygons(exterior_cw=True)
        rings = (shapely.geometry.mapping(shape)["coordinates"] for shape in turned)
        rows = [{"attributes": {}, "geometry": {"rings": each}} for each in rings]
        head = {"geometryType": "esriGeometryPolygon", "spatialReference": {"wkid": 3067}}
        file.write_text(json.dumps(head | {"features": rows}))
    else:
        shapes.to_crs(3067).to_file(file)


def _rooms(copies: Copies) -> list[tuple[int, int]]:
    """The corners of fifty rooms in each copy. Each has walls, a column and a table."""
    return [(6 * x, 5 * y) for y, x in np.ndindex(5 * copies[0], 10 * copies[1])]


def dxf(data: Path, file: Path, copies: Copies) -> None:
    drawing = ezdxf.new()
    model = drawing.modelspace()
    drawing.blocks.new("table").add_lwpolyline([(0, 0), (2, 0), (2, 1), (0, 1)], close=True)
    for x, y in _rooms(copies):
        walls = [(x, y + 4), (x, y), (x + 5, y)]
        model.add_lwpolyline(walls, dxfattribs={"const_width": 0.2})
        model.add_hatch().paths.add_edge_path().add_arc((x + 4.5, y + 3.5), 0.3)
        model.add_blockref("table", (x + 1, y + 1), {"rotation": 10})
    drawing.saveas(file)


def svg(data: Path, file: Path, copies: Copies) -> None:
    rooms = "".join(
        f'<path d="M{x} {y + 4}v-4h5" style="fill:none;stroke:#000;stroke-width:0.2"/>'
        f'<circle cx="{x + 4.5}" cy="{y + 3.5}" r="0.3"/>'
        f'<use href="#table" transform="translate({x + 1} {y + 1}) rotate(10)"/>'
        for x, y in _rooms(copies)
    )
    page = f'xmlns="http://www.w3.org/2000/svg" viewBox="-1 -1 {60 * copies[1]} {25 * copies[0]}"'
    file.write_text(
        f'<svg {page}><defs><rect id="table" width="2" height="1"/></defs>{rooms}</svg>'
    )


def picture(data: Path, file: Path, copies: Copies) -> None:
    with Image.open(data / "ros/depot.pgm") as image:
        Image.fromarray(np.tile(image, copies)).save(file)


def ros(data: Path, file: Path, copies: Copies) -> None:
    picture(data, file.with_name("depot.pgm"), copies)
    file.write_text((data / "ros/depot.yaml").read_text())


def tiled(data: Path, file: Path, copies: Copies) -> None:
    """The tile layers repeat: compressed in TMX, and as plain lists in JSON."""
    document = json.loads((data / "tiled/map.json").read_text())
    shape = document["height"], document["width"]
    size = {"height": shape[0] * copies[0], "width": shape[1] * copies[1]}
    layers = [layer for layer in document["layers"] if "data" in layer]
    for layer in layers:
        gids = np.tile(np.reshape(layer["data"], shape), copies)
        layer |= size | {"data": gids.ravel().tolist()}
    if file.suffix == ".json":
        file.write_text(json.dumps(document | size))
        return
    tree = ElementTree.parse(data / "tiled/map.tmx")
    for element in tree.getroot(), *tree.iterfind("layer"):
        element.attrib |= {name: str(value) for name, value in size.items()}
    for element, layer in zip(tree.iterfind("layer/data"), layers, strict=True):
        element.attrib = {"encoding": "base64", "compression": "zlib"}
        packed = zlib.compress(np.array(layer["data"], "<u4").tobytes())
        element.text = base64.b64encode(packed).decode()
    tree.write(file)


def terrain(data: Path, file: Path, copies: Copies) -> None:
    """One of Tiled's examples, with its one layer repeated."""
    tree = ElementTree.parse(data / "tiled/examples" / file.name)
    layer, packed = tree.findall("layer")[0], tree.findall("layer/data")[0]
    gids = np.frombuffer(zlib.decompress(base64.b64decode(str(packed.text))), "<u4")
    gids = np.tile(gids.reshape(int(layer.attrib["height"]), -1), copies)
    for element in tree.getroot(), layer:
        element.attrib |= {"height": str(gids.shape[0]), "width": str(gids.shape[1])}
    packed.text = base64.b64encode(zlib.compress(gids.tobytes())).decode()
    tree.write(file)


def moving_ai(data: Path, file: Path, copies: Copies) -> None:
    one = (data / "movingai/brc202d.map").read_text().split()[7:]
    rows = [row * copies[1] for row in one] * copies[0]
    header = f"type octile\nheight {len(rows)}\nwidth {len(rows[0])}\nmap\n"
    file.write_text(header + "\n".join(rows))


def scenarios(data: Path, file: Path, copies: Copies) -> None:
    version, *rows = (data / "movingai/brc202d.map.scen").read_text().splitlines()
    file.write_text("\n".join([version, *rows * (copies[0] * copies[1])]))


def polyanya(data: Path, file: Path, copies: Copies) -> None:
    """The walkable faces of the Iron Harvest mesh, in version 3."""
    mesh = navmesh.load(data / "meshes/scene_mp_2p_01.mesh")
    vertices, faces = [], []
    for shift in _shifts(copies, mesh.bounds):
        first_vertex, first_face = len(vertices) + 1, len(faces) + 1
        vertices += (mesh.vertices + shift).tolist()
        for corners, neighbors in zip(mesh.polygons, mesh.neighbors, strict=True):
            across = [0 if other < 0 else other + first_face for other in np.roll(neighbors, 1)]
            faces.append([1, len(corners), *np.add(corners, first_vertex), *across])
    rows = [["mesh", 3, len(vertices), len(faces)], *vertices, *faces]
    file.write_text("\n".join(" ".join(map(str, row)) for row in rows))


def saved(data: Path, file: Path, copies: Copies) -> None:
    gis(data, file.with_suffix(".wkt"), copies)
    navmesh.load(file.with_suffix(".wkt")).save(file)


SAMPLES: dict[str, Callable[[Path, Path, Copies], None]] = {
    **{f"helsinki.{end}": gis for end in ("geojson", "wkt", "shp", "gpkg")},
    **{f"helsinki.{end}": gis for end in "shp.zip fgb parquet kml gml esrijson geojsonl".split()},
    "offices.dxf": dxf,
    "offices.svg": svg,
    "depot.yaml": ros,
    "depot.png": picture,
    "level.tmx": tiled,
    "level.json": tiled,
    "brc202d.map": moving_ai,
    "iron-harvest.mesh": polyanya,
    "helsinki.navmesh": saved,
}


def _row(args: Any, name: str, write: Callable[..., None], load: Callable[..., Any]) -> list[Any]:
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as ten:
        files = Path(one, name), Path(ten, name)
        for file, copies in zip(files, SIZES, strict=True):
            write(args.data, file, copies)
        small, large = race({str(f): partial(load, f) for f in files}, args.rounds).values()
    return [name, small / 1e3, large / 1e3, large / small]


HEAD = ["file", "sample", "ten times", "ratio"]


def meshes(args: Any) -> None:
    """From the file to a mesh that can answer."""
    rows = (_row(args, name, write, navmesh.load) for name, write in SAMPLES.items())
    table("load, milliseconds", HEAD, rows)


def choices(args: Any) -> None:
    """Maps whose walls and areas are chosen by an option."""
    isometric = "isometric_grass_and_water.tmx"
    cases: list[tuple[str, Any, dict[str, Any]]] = [
        (isometric, terrain, {"obstacles": "Water"}),
        (isometric, terrain, {"obstacles": [], "areas": {"Water": 3}}),
        ("hexagonal-mini.tmx", terrain, {"obstacles": 13}),
        ("depot.yaml", ros, {"unknown": "free"}),
    ]
    rows = []
    for name, write, options in cases:
        # Areas are laid when the mesh is first used.
        _, *times = _row(args, name, write, lambda f, o=options: navmesh.load(f, **o).vertices)
        rows.append([f"{name}, {', '.join(f'{k}={v!r}' for k, v in options.items())}", *times])
    table("load with options, milliseconds", HEAD, rows)


def occupancy(args: Any) -> None:
    """A live map, as the array in a message."""
    one = np.where(navmesh.load_grid(args.data / "ros/depot.yaml").walkable, 0, 100).astype(np.int8)
    jobs = {str(size): partial(navmesh.Grid.from_occupancy, np.tile(one, size)) for size in SIZES}
    small, large = race(jobs, args.rounds).values()
    row = ["depot", small / 1e3, large / 1e3, large / small]
    table("Grid.from_occupancy, milliseconds", HEAD, [row])


def grids(args: Any) -> None:
    """The files that have cells of their own."""
    names = "depot.yaml", "depot.png", "level.tmx", "brc202d.map"
    rows = (_row(args, name, SAMPLES[name], navmesh.load_grid) for name in names)
    table("load_grid, milliseconds", HEAD, rows)


def queries(args: Any) -> None:
    row = _row(args, "brc202d.map.scen", scenarios, navmesh.load_scenarios)
    table("load_scenarios, milliseconds", HEAD, [row])


def startup(args: Any) -> None:
    """A new process each time, beside one that does nothing."""
    jobs = {
        f"python {line}": partial(
            subprocess.run, [sys.executable, *line.split()], check=True, capture_output=True
        )
        for line in ("-c pass", "-m navmesh --help", "-m navmesh path --help")
    }
    rows = ([name, time / 1e3] for name, time in race(jobs, args.rounds).items())
    table("The command line, milliseconds", ["command", "time"], rows)


if __name__ == "__main__":
    run([meshes, choices, occupancy, grids, queries, startup])
