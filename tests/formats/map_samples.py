"""One small map in every format: 6 x 4 cells, with a wall that hangs into column 2."""

import base64
import gzip
import json
import sys
import zipfile
import zlib

import ezdxf
import geopandas
import numpy as np
import shapely
from PIL import Image

import navmesh

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ROWS = ["..@...", "..@...", "..@...", "......"]
FREE = np.array([[cell == "." for cell in row] for row in ROWS])
ROOM, WALL = shapely.box(0, 0, 6, 4), shapely.box(2, 0, 3, 3)
START, GOAL = (1, 1), (4, 1)
LENGTH = 1 + 2 * 5**0.5

YAML = """image: room.pgm
resolution: 1.0
origin: [0.0, 0.0, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
"""
MESH_2 = """mesh
2
8 3
0 0 2 0 -1\n2 0 2 0 -1\n2 3 3 0 1 -1\n3 3 3 1 2 -1
3 0 2 2 -1\n6 0 2 2 -1\n6 4 3 1 2 -1\n0 4 3 0 1 -1
4 0 1 2 7 -1 -1 -1 1
4 2 3 6 7 0 -1 2 -1
4 4 5 6 3 -1 -1 -1 1
"""
MESH_3 = """mesh
3
8 4
0 0\n2 0\n2 3\n3 3\n3 0\n6 0\n6 4\n0 4
1 4 1 2 3 8 0 0 -4 2
1 4 3 4 7 8 1 -4 3 0
1 4 5 6 7 4 -4 0 0 2
0 4 2 5 4 3 -1 0 -3 -2
"""
SVG = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 6 4">
<style>.w { stroke: #000; stroke-width: 1 }</style>
<defs><path id="a" class="w" d="M 0 0 c 0 1 0 1 0 2"/></defs>
<use href="#a" x="2.5"/>
<g transform="translate(2 1) scale(1 2)"><rect width="1" height="1"/></g>
</svg>
"""
ESRI = {
    "geometryType": "esriGeometryPolygon",
    "spatialReference": {"wkid": 3067},
    "features": [{"attributes": {}, "geometry": {"rings": [list(WALL.exterior.coords)[::-1]]}}],
}
COLLIDES = '<properties><property name="collides" type="bool" value="true"/></properties>'


def free_space(mesh):
    return shapely.union_all([shapely.Polygon(mesh.vertices[p]) for p in mesh.polygons])


def collection(*shapes, **members):
    features = [
        {"type": "Feature", "properties": {}, "geometry": getattr(s, "__geo_interface__", s)}
        for s in shapes
    ]
    return json.dumps({"type": "FeatureCollection", "features": features, **members}, indent=1)


def packed(gids, compression):
    pack = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}
    return base64.b64encode(pack[compression](np.asarray(gids, "<u4").tobytes())).decode()


def tmx(body, width=6, height=4, tile=10, extra=""):
    size = f'width="{width}" height="{height}" tilewidth="{tile}" tileheight="{tile}"'
    head = '<?xml version="1.0" encoding="UTF-8"?>'
    return f'{head}\n<map orientation="orthogonal" {size} {extra}>\n{body}\n</map>\n'


def tileset(tiles=f'<tile id="0">{COLLIDES}</tile>', tile=10, extra=""):
    size = f'tilewidth="{tile}" tileheight="{tile}"'
    return f'<tileset firstgid="1" name="set" {size} {extra}>\n{tiles}\n</tileset>\n'


def tile_layer(gids, name="walls", extra=""):
    text = ",\n".join(",".join(map(str, row)) for row in np.asarray(gids, np.int64))
    height, width = np.shape(gids)
    return (
        f'<layer name="{name}" width="{width}" height="{height}" {extra}>\n'
        f'<data encoding="csv">\n{text}\n</data>\n</layer>\n'
    )


def tiled_json(layer, tile=1):
    marked = {"id": 0, "properties": [{"name": "collides", "type": "bool", "value": True}]}
    size = {"tilewidth": tile, "tileheight": tile}
    walls = {"type": "tilelayer", "name": "walls", "width": 6, "height": 4} | layer
    tilesets = [{"firstgid": 1, "tiles": [marked], **size}]
    return json.dumps({"width": 6, "height": 4, "layers": [walls], "tilesets": tilesets, **size})


def write_all(folder):
    """Write the room in every format, and return each file with the options that it needs."""
    gis = {"boundary": ROOM, "crs": "planar"}
    zipped = {"encoding": "base64", "compression": "zlib", "data": packed(~FREE, "zlib")}
    texts = {
        "room.geojson": (collection(WALL), gis),
        "room.wkt": (WALL.wkt + "\n", gis),
        "room.yaml": (YAML, {}),
        "room.tmx": (tmx(tileset(tile=1) + tile_layer(~FREE), tile=1), {}),
        "room.json": (tiled_json(zipped), {}),
        "room.map": ("type octile\nheight 4\nwidth 6\nmap\n" + "\n".join(ROWS) + "\n", {}),
        "room2.mesh": (MESH_2, {}),
        "room3.mesh": (MESH_3, {}),
        "room.svg": (SVG, {}),
        "room.geojsonl": (json.dumps(WALL.__geo_interface__) + "\n", gis),
        "room.esrijson": (json.dumps(ESRI, indent=1), gis),
    }
    for name, (text, _) in texts.items():
        (folder / name).write_text(text)
    Image.fromarray(FREE[::-1] * np.uint8(254)).save(folder / "room.pgm")
    Image.fromarray(FREE * np.uint8(255)).save(folder / "room.png")
    wall = geopandas.GeoDataFrame(geometry=[WALL], crs=3067)
    for name in ("room.shp", "room.gpkg", "room.fgb", "room.gml"):
        wall.to_file(folder / name)
    wall.set_crs(4326, allow_override=True).to_file(folder / "room.kml", driver="KML")
    wall.to_parquet(folder / "room.parquet")
    with zipfile.ZipFile(folder / "room.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("room.shp", "room.shx"):
            archive.write(folder / name, name)
    drawing = ezdxf.new("R12", units=0)
    drawing.blocks.new("wall").add_solid([(0, 0), (1, 0), (0, 3), (1, 3)])
    drawing.modelspace().add_blockref("wall", (2, 0))
    drawing.saveas(folder / "room.dxf")
    navmesh.NavMesh.from_shapes(ROOM, WALL).prepare().save(folder / "room.navmesh")
    others = dict.fromkeys(NAMES, gis) | {"room.png": {}, "room.navmesh": {}}
    return others | {name: options for name, (_, options) in texts.items()}


NAMES = [f"room.{end}" for end in "geojson wkt yaml tmx json map png shp gpkg navmesh".split()]
NAMES += ["room2.mesh", "room3.mesh"]
NAMES += [f"room.{end}" for end in "svg dxf geojsonl esrijson fgb gml kml parquet zip".split()]
BINARY = "png", "shp", "gpkg", "navmesh", "fgb", "parquet", "zip"
TEXTS = [name for name in NAMES if not name.endswith(BINARY)]
