"""The GIS formats beyond GeoJSON and WKT, archives of them, and files with heights."""

import http.server
import json
import shutil
import sqlite3
import struct
import sys
import threading
import zipfile
from contextlib import closing, suppress

import geopandas
import numpy as np
import pyogrio
import pyproj
import pytest
import shapely
from map_samples import free_space
from shapely import box

import navmesh
from navmesh import NavMeshError
from navmesh.formats.places import read_places

HOUSE = box(24.940, 60.170, 24.942, 60.171)
PARK = box(24.93, 60.165, 24.95, 60.175)
ENDS = (24.939, 60.1702), (24.943, 60.1702)
AROUND = pyproj.Geod(ellps="WGS84").line_length(
    [24.939, 24.940, 24.942, 24.943], [60.1702, 60.170, 60.170, 60.1702]
)


def assert_goes_round(path, **options):
    mesh = navmesh.load(path, **{"boundary": PARK} | options)
    assert mesh.find_path(*ENDS).length == pytest.approx(AROUND, rel=1e-3)


def table(*shapes, crs=4326):
    return geopandas.GeoDataFrame({"name": ["a"] * len(shapes)}, geometry=list(shapes), crs=crs)


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def shapefile(folder, name, shape, inside=""):
    table(shape).to_file(folder / f"{name}.shp")
    return {inside + file.name: file.read_bytes() for file in folder.glob(f"{name}.*")}


WRITERS = {
    "fgb": "FlatGeobuf",
    "gml": "GML",
    "kml": "KML",
    "tab": "MapInfo File",
    "mif": "MapInfo File",
    "sqlite": "SQLite",
    "gdb": "OpenFileGDB",
    "geojsonl": "GeoJSONSeq",
    "geojsons": "GeoJSONSeq",
    "json": "JSONFG",
    "shp.zip": "ESRI Shapefile",
    "gmt": "OGR_GMT",
    "shz": "ESRI Shapefile",
    "jml": "JML",
}


@pytest.mark.parametrize("end", WRITERS)
def test_what_gdal_writes(tmp_path, end):
    table(HOUSE).to_file(tmp_path / f"a.{end}", driver=WRITERS[end])
    before = sorted(tmp_path.rglob("*"))
    assert_goes_round(tmp_path / f"a.{end}")
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("end", ["fgb", "gml", "kml"])
def test_a_file_that_is_cut_short_loses_no_wall_in_silence(tmp_path, end):
    path = tmp_path / f"a.{end}"
    options = {"SPATIAL_INDEX": "NO"} if end == "fgb" else {}
    table(HOUSE, HOUSE.envelope).to_file(path, driver=WRITERS[end], **options)
    content = path.read_bytes()
    for cut in range(16, 240, 4):
        path.write_bytes(content[:-cut])
        with pytest.raises(NavMeshError):
            navmesh.load(path, boundary=PARK)


def test_a_mif_file_is_read_whole_or_not_at_all(tmp_path):
    path, rows = (
        tmp_path / "a.mif",
        table(HOUSE, None, shapely.LineString(PARK.exterior.coords[:2])),
    )
    rows.assign(name='two "odd",\nlines').to_file(path, driver=WRITERS["mif"])
    (tmp_path / "a.mid").write_bytes((tmp_path / "a.mid").read_bytes() + b"\r\n")
    assert_goes_round(path)
    content = path.read_bytes()
    for end in range(content.index(b"Data"), content.rindex(b"\n    Pen")):
        path.write_bytes(content[:end])
        with pytest.raises(NavMeshError, match="cut short|GDAL cannot read"):
            navmesh.load(path, boundary=PARK)


def test_a_gmt_file_that_ends_within_a_number_is_refused(tmp_path):
    table(HOUSE).to_file(path := tmp_path / "a.gmt", driver=WRITERS["gmt"])
    path.write_bytes(path.read_bytes()[:-2])
    with pytest.raises(NavMeshError, match="cut short"):
        navmesh.load(path, boundary=PARK)


@pytest.mark.parametrize("encoding", ["WKB", "geoarrow"])
def test_geoparquet(tmp_path, encoding):
    table(HOUSE, None).to_parquet(tmp_path / "a.parquet", geometry_encoding=encoding)
    assert_goes_round(tmp_path / "a.parquet")
    table(HOUSE).to_wkb().to_parquet(tmp_path / "plain.parquet")
    with pytest.raises(NavMeshError, match="without GeoParquet's metadata"):
        navmesh.load(tmp_path / "plain.parquet")


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    table(HOUSE).to_parquet(tmp_path / "a.parquet")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(NavMeshError, match=r"navmesh\[parquet\].*pip install"):
        navmesh.load(tmp_path / "a.parquet")


@pytest.mark.parametrize("column, separator", [("WKT", ","), ("geometry", ";")])
def test_a_table_of_wkt(tmp_path, column, separator):
    path = tmp_path / "a.csv"
    path.write_text(f'id{separator}{column}\n1{separator}"{HOUSE.wkt}"\n2{separator}\n')
    assert_goes_round(path, crs=4326)
    path.write_text(path.read_text().replace("))", ""))
    with pytest.raises(NavMeshError, match="damaged|GDAL cannot"):
        navmesh.load(path)
    path.write_text("x,y\n1,2\n")
    with pytest.raises(NavMeshError, match="no column of geometry"):
        navmesh.load(path)


def esri(*geometries, **members):
    features = [{"attributes": {"OBJECTID": i}, "geometry": g} for i, g in enumerate(geometries, 1)]
    return json.dumps(
        {
            "displayFieldName": "",
            "geometryType": "esriGeometryPolygon",
            "spatialReference": {"wkid": 4326, "latestWkid": 4326},
            "fields": [{"name": "OBJECTID", "type": "esriFieldTypeOID", "alias": "OBJECTID"}],
            "features": features,
        }
        | members
    )


RING = list(HOUSE.exterior.coords)[::-1]


def test_esri_json(tmp_path):
    path = tmp_path / "a.json"
    path.write_text(esri({"rings": [RING]}, None, {"rings": []}, exceededTransferLimit=True))
    assert_goes_round(path)
    for geometry, cause in ({"curveRings": [RING]}, "curves"), ({"rings": [[[1]]]}, "damaged|GDAL"):
        path.write_text(esri({"rings": [RING]}, geometry))
        with pytest.raises(NavMeshError, match=cause):
            navmesh.load(path)


def topology(**members):
    objects = {"houses": {"type": "GeometryCollection"}}
    objects["houses"]["geometries"] = [{"type": "Polygon", "arcs": [[0]]}]
    return json.dumps({"type": "Topology", "objects": objects, "arcs": [RING]} | members)


def test_topojson(tmp_path):
    (tmp_path / "a.topojson").write_text(topology())
    assert_goes_round(tmp_path / "a.topojson")
    for old, new in ("24.94,", "null,"), ("[[0]]", '[["0"]]'):
        (tmp_path / "a.topojson").write_text(topology().replace(old, new))
        with pytest.raises(NavMeshError, match="numbers"):
            navmesh.load(tmp_path / "a.topojson")


def placemark(shape):
    points = " ".join(f"{x},{y},0" for x, y in shape.exterior.coords)
    return f"""<Placemark><name>Untitled Polygon</name><styleUrl>#m_ylw-pushpin</styleUrl>
    <Polygon><tessellate>1</tessellate><outerBoundaryIs><LinearRing><coordinates>
    \t{points} \n</coordinates></LinearRing></outerBoundaryIs></Polygon></Placemark>"""


def kml(body):
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2">
<Document><name>My Places.kmz</name>{body}</Document></kml>"""


def folder(name, body):
    return f"<Folder><name>{name}</name><open>1</open>{body}</Folder>"


def test_kml_as_google_earth_saves_it(tmp_path):
    sides = "<north>61</north><south>60</south><east>25</east><west>24</west>"
    picture = f"<GroundOverlay><Icon><href>a.png</href></Icon><LatLonBox>{sides}</LatLonBox>"
    houses = folder("Houses", placemark(HOUSE) + picture + "</GroundOverlay>")
    assert_goes_round(zipped(tmp_path / "a.kmz", {"doc.kml": kml(houses), "a.png": "x"}))
    (tmp_path / "a.kml").write_text(kml(folder("Town", houses + folder("Park", placemark(PARK)))))
    with pytest.raises(NavMeshError, match="the layers are: 'Houses', 'Park'"):
        navmesh.load(tmp_path / "a.kml")
    assert_goes_round(tmp_path / "a.kml", obstacles="houses", walkable="Park", boundary=None)
    assert pyogrio.get_gdal_config_option("LIBKML_READ_GROUND_OVERLAY") is None


def test_zipped_shapefiles(tmp_path):
    houses = shapefile(tmp_path, "houses", HOUSE, "data/")
    extras = {"__MACOSX/data/._houses.shp": "x", "README.txt": "x", "data/houses.shp.xml": "<a/>"}
    assert_goes_round(zipped(tmp_path / "a!b.ZIP", houses | extras))
    both = zipped(tmp_path / "b.zip", houses | shapefile(tmp_path, "park", PARK, "other\\"))
    with pytest.raises(NavMeshError, match="the layers are: 'houses', 'park'"):
        navmesh.load(both)
    assert_goes_round(both, obstacles="houses", walkable="park", boundary=None)
    twins = zipped(tmp_path / "c.zip", houses | shapefile(tmp_path, "houses", PARK, "old/"))
    assert_goes_round(twins, obstacles="data/houses.shp")


def test_other_files_in_archives(tmp_path):
    table(HOUSE).to_file(tmp_path / "town.gdb", driver="OpenFileGDB")
    assert_goes_round(shutil.make_archive(tmp_path / "a", "zip", tmp_path, "town.gdb"))
    assert_goes_round(zipped(tmp_path / "b.zip", {"a.geojson": shapely.to_geojson(HOUSE)}))


def test_archives_that_are_refused(tmp_path, monkeypatch):
    houses = shapefile(tmp_path, "houses", HOUSE)
    cut = houses | {"houses.shp": houses["houses.shp"][:-9]}
    for members, cause in (cut, "a.zip: houses.shp: it is cut short"), ({"a.txt": "x"}, "no GIS"):
        with pytest.raises(NavMeshError, match=cause):
            navmesh.load(zipped(tmp_path / "a.zip", members))
    monkeypatch.setattr("navmesh.formats.gis.archive.MAX_FILE_BYTES", 10**5)
    with pytest.raises(NavMeshError, match="unpacks to 1,000,000 bytes"):
        navmesh.load(zipped(tmp_path / "a.zip", {"a.shp": bytes(10**6)}))


def test_places_from_any_gis_file(tmp_path):
    shop = shapely.Point(ENDS[0])
    table(shop).to_parquet(tmp_path / "a.parquet")
    table(shop).to_file(tmp_path / "a.kml", driver="KML")
    zipped(tmp_path / "a.zip", shapefile(tmp_path, "shops", shop))
    for name in ("a.parquet", "a.kml", "a.zip"):
        places, names = read_places(str(tmp_path / name))
        assert places[0].distance(shop) < 1e-9 and names == ["a"]


def surface(kind, part_kind, faces):
    """ISO WKB with heights."""
    rings = (np.array([*face, face[0]], "<f8") for face in faces)
    parts = (struct.pack("<BIII", 1, 1000 + part_kind, 1, len(r)) + r.tobytes() for r in rings)
    return struct.pack("<BII", 1, 1000 + kind, len(faces)) + b"".join(parts)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name, kinds",
    [("a.shp", (16, 17)), ("a.gpkg", (16, 17)), ("a.gpkg", (15, 3))],
)
def test_solids_are_seen_from_above(tmp_path, name, kinds):
    roof = [[(2, 0, 5), (3, 0, 5), (3, 3, 6)], [(2, 0, 5), (3, 3, 6), (2, 3, 6)]]
    fence = [[(5, 0, 0), (5, 2, 0), (5, 2, 1)], [(5, 0, 0), (5, 2, 1), (5, 0, 1)]]
    rows = np.array([surface(*kinds, roof), surface(*kinds, fence)], object)
    more = {"SHPT": "MULTIPATCH"} if name == "a.shp" else {}
    pyogrio.raw.write(str(tmp_path / name), rows, [], [], geometry_type="Unknown", **more)
    mesh = navmesh.load(tmp_path / name, boundary=box(0, 0, 6, 4), crs="planar")
    assert free_space(mesh).area == pytest.approx(21)
    assert mesh.find_path((4, 1), (6, 1)).length == pytest.approx(2 * 2**0.5)


@pytest.fixture
def server():
    """The address of a server of our own, and the requests that it has had."""
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        do_HEAD = do_POST = do_GET

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{listener.server_port}", asked
        listener.shutdown()


def test_nothing_is_fetched(tmp_path, server, monkeypatch):
    url, asked = server
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    table(HOUSE).to_file(tmp_path / "a.gml")
    gml = (tmp_path / "a.gml").read_text()
    schema = f"{url}/wfs?SERVICE=WFS&amp;REQUEST=DescribeFeatureType&amp;TYPENAME=ogr:a"
    include = f'<xs:include schemaLocation="{url}/b.xsd"/><xs:import'
    (tmp_path / "a.xsd").write_text((tmp_path / "a.xsd").read_text().replace("<xs:import", include))
    wfs = gml.replace("ogr:FeatureCollection", "wfs:FeatureCollection").replace("a.xsd", schema)
    wfs = wfs.replace("xmlns:ogr", 'xmlns:wfs="http://www.opengis.net/wfs" xmlns:ogr')
    (tmp_path / "b.gml").write_text(wfs)
    link = f"<NetworkLink><Link><href>{url}/b.kml</href></Link></NetworkLink>"
    styled = placemark(HOUSE).replace("#m_", f"{url}/c.kml#")
    (tmp_path / "a.kml").write_text(kml(link + styled))
    for name in ("a.gml", "b.gml", "a.kml"):
        assert_goes_round(tmp_path / name)

    layer = f'<OGRVRTLayer name="a"><SrcDataSource>{url}/a.json</SrcDataSource></OGRVRTLayer>'
    vrt = f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>"
    linked = topology(crs={"type": "link", "properties": {"href": f"{url}/crs", "type": "proj4"}})
    refused = {
        **dict.fromkeys(("v.vrt", "v.kml", "v.gml", "v.tab", "v.csv"), vrt),
        "w.xml": f"<OGRWFSDataSource><URL>{url}/wfs</URL></OGRWFSDataSource>",
        **dict.fromkeys(("t.json", "t.mif"), linked),
        "n.kml": kml(link),
    }
    for name, text in refused.items():
        (tmp_path / name).write_text(text)
    zipped(tmp_path / "v.zip", {"a.kml": vrt})
    table(HOUSE).to_file(tmp_path / "v.sqlite", driver="SQLite")
    with closing(sqlite3.connect(tmp_path / "v.sqlite")) as base, base:
        base.execute("PRAGMA writable_schema = ON")
        sql = f"CREATE VIRTUAL TABLE b USING VirtualOGR('{url}/a.json')"
        base.execute("INSERT INTO sqlite_master VALUES ('table', 'b', 'b', 0, ?)", [sql])
    for name in (*refused, "v.zip", "v.sqlite"):
        with pytest.raises(NavMeshError):
            navmesh.load(tmp_path / name)
        with suppress(NavMeshError):
            read_places(str(tmp_path / name))
    assert asked == []
    for name in ("a.gml", "b.gml", "v.kml", "w.xml", "t.mif"):  # GDAL by itself does fetch these
        with suppress(RuntimeError):
            pyogrio.read_info(tmp_path / name)
        assert asked, name
        asked.clear()
