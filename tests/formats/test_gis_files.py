import contextlib
import json
import sqlite3

import geopandas
import numpy as np
import pyproj
import pytest
import shapely
from map_samples import GOAL, LENGTH, ROOM, START, WALL, collection, free_space

import navmesh
from navmesh import NavMesh, NavMeshError

BLOCK = shapely.box(24.949, 60.169, 24.951, 60.171)


@pytest.fixture
def load(tmp_path):
    def load(name, text, **options):
        (tmp_path / name).write_text(text)
        return navmesh.load(tmp_path / name, **options)

    return load


def test_helsinki_in_lon_lat(data):
    table = np.loadtxt(data / "shortest/helsinki.csv", delimiter=",", skiprows=1)
    ends = (geopandas.GeoSeries.from_xy(*table[:, i : i + 2].T, crs=3067) for i in (0, 2))
    mesh = navmesh.load(data / "gis/helsinki-lonlat.geojson")
    assert mesh.distances(*ends) == pytest.approx(table[:, 4], rel=1e-3)


@pytest.mark.parametrize("name, crs", [("helsinki", 3067), ("aegean", "planar")])
def test_wkt_with_a_boundary_file(data, name, crs):
    table = np.loadtxt(data / f"shortest/{name}.csv", delimiter=",", skiprows=1)
    mesh = navmesh.load(
        data / f"gis/{name}.wkt", boundary=data / f"gis/{name}-boundary.wkt", crs=crs
    )
    assert mesh.distances(table[:, :2], table[:, 2:4]) == pytest.approx(table[:, 4], rel=1e-6)


def test_which_crs_geojson_has(load):
    named = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::3857"}}
    assert load("a.geojson", collection(BLOCK)).crs.is_geographic
    assert load("a.geojson", collection(BLOCK, crs=named)).crs == pyproj.CRS(3857)
    assert load("a.geojson", collection(BLOCK, crs=named), crs="planar").crs is None
    assert load("a.geojson", collection(shapely.box(0, 0, 200, 50))).crs is None
    assert load("a.geojson", collection(shapely.box(179.9, 0, 180.1, 0.1))).crs.is_geographic
    with pytest.raises(NavMeshError, match="a.geojson.*crs='planar'"):
        load("a.geojson", collection(shapely.box(0, 0, 60, 60)))
    with pytest.raises(NavMeshError, match="boundary cannot be"):
        load("a.geojson", collection(BLOCK), boundary=shapely.box(385e3, 667e4, 386e3, 668e4))


def test_null_geometries_heights_and_open_rings(load):
    ring = [[2, 0, 9], [3, 0], [3, 3, 1, 7], [2, 3, 0]]
    nested = {
        "type": "GeometryCollection",
        "geometries": [{"type": "Polygon", "coordinates": [ring]}],
    }
    text = collection(None, nested, {"type": "Polygon", "coordinates": []})
    wkt = "POINT EMPTY\nSRID=3067;polygon z ((2 0 1,3 0 1,\n3 3 1,2 3 1));\nLINESTRING(9 9,8 8)"
    for name, content in (("a.json", text), ("b.json", json.dumps(nested)), ("a.wkt", wkt)):
        mesh = load(name, content, boundary=ROOM, crs="planar")
        assert mesh.find_path(START, GOAL).length == pytest.approx(LENGTH)
    assert load("a.wkt", wkt).crs == pyproj.CRS(3067)


def test_bad_features_are_named(load):
    with pytest.raises(NavMeshError, match="feature 2"):
        load("a.geojson", collection(WALL, {"type": "Polygon", "coordinates": [[1, 2]]}))
    with pytest.raises(NavMeshError, match="line 3"):
        load("a.wkt", f"{WALL.wkt}\n\nPOLYGON ((1 2, 3))")


def test_walkable_features(load):
    text = collection(ROOM, shapely.LineString([(2, 0), (2, 3)]))
    mesh = load("a.geojson", text, walkable=True, crs="planar")
    assert mesh.find_path(START, GOAL).length == pytest.approx(5**0.5 + 8**0.5)
    with pytest.raises(NavMeshError, match="boundary does not apply"):
        load("a.geojson", text, walkable=True, boundary=ROOM)


def test_layers_and_boundaries_in_other_systems(tmp_path, load):
    park, path = shapely.box(24.94, 60.165, 24.96, 60.175), tmp_path / "town.gpkg"
    geopandas.GeoSeries([shapely.force_3d(BLOCK), None], crs=4326).to_file(path, layer="houses")
    geopandas.GeoSeries([park], crs=4326).to_crs(3857).to_file(path, layer="park")
    geopandas.GeoSeries([park], crs=4326).to_crs(3857).to_file(tmp_path / "park.shp")
    with pytest.raises(NavMeshError, match="'houses', 'park'"):
        navmesh.load(path)
    for options in ({"walkable": "Park"}, {"boundary": tmp_path / "park.shp"}):
        mesh = navmesh.load(path, obstacles="houses", **options)
        assert (free_space(mesh) ^ (park - BLOCK)).area < 1e-9 * park.area
    with pytest.raises(NavMeshError, match="no CRS but boundary has"):
        load("a.wkt", BLOCK.wkt, boundary=tmp_path / "park.shp")


def test_a_cut_shapefile_loses_no_obstacle_silently(tmp_path):
    path = tmp_path / "a.shp"
    geopandas.GeoSeries([WALL, BLOCK], crs=3067).to_file(path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(NavMeshError, match="cut short"):
        navmesh.load(path)


def test_a_planar_export_opens_as_the_same_map(tmp_path):
    mesh = NavMesh.from_shapes(ROOM, [[(2, 0), (2, 3)], shapely.box(4, 2, 5, 3)])
    mesh.add_area("mud", shapely.box(0, 3, 1, 4), cost=1)
    document = mesh.to_geojson(tmp_path / "a.geojson")
    assert "mud" in {feature["properties"].get("area") for feature in document["features"]}
    again, points = navmesh.load(tmp_path / "a.geojson"), mesh.random_points(20, seed=0)
    assert again.crs is None
    assert again.distance_matrix(points, points) == pytest.approx(
        mesh.distance_matrix(points, points)
    )


def test_exports_are_lon_lat(tmp_path):
    blocks = geopandas.GeoSeries([BLOCK], crs=4326)
    mesh = NavMesh.from_shapes(None, blocks.to_crs(3067))
    mesh.to_geojson(tmp_path / "mesh.geojson")
    ground = geopandas.read_file(tmp_path / "mesh.geojson").union_all()
    assert shapely.Polygon(ground.interiors[0]).hausdorff_distance(BLOCK) < 1e-9
    low, high = np.reshape(mesh.bounds, (2, 2))
    paths = mesh.find_paths([low, (0, 0)], high, outside="skip")
    paths.to_geojson(tmp_path / "paths.geojson")
    table = geopandas.read_file(tmp_path / "paths.geojson")
    assert table.to_crs(3067).length[0] == pytest.approx(table["length"][0]) == paths.lengths[0]
    assert table.geometry[1] is None


@pytest.mark.parametrize("content", [b"", b"EPSG:4326", "GEOGCS[]".encode("utf-16")])
def test_an_unreadable_prj_does_not_make_degrees_flat(tmp_path, content):
    geopandas.GeoSeries([BLOCK], crs=4326).to_file(tmp_path / "a.shp")
    (tmp_path / "a.prj").write_bytes(content)
    with pytest.raises(NavMeshError, match="a.prj.*crs="):
        navmesh.load(tmp_path / "a.shp")
    assert navmesh.load(tmp_path / "a.shp", crs=4326).crs.is_geographic


@pytest.mark.parametrize("code", [0, -1])
def test_a_geopackage_with_an_undefined_crs(tmp_path, code):
    geopandas.GeoSeries([shapely.box(0, 0, 500, 500)], crs=3067).to_file(tmp_path / "a.gpkg")
    with contextlib.closing(sqlite3.connect(tmp_path / "a.gpkg")) as base, base:
        for table in ("gpkg_geometry_columns", "gpkg_contents"):
            base.execute(f"UPDATE {table} SET srs_id = {code}")
    assert navmesh.load(tmp_path / "a.gpkg").crs is None


BLOCKS = [shapely.box(0, 0, 1, 1), None, shapely.Polygon(), shapely.box(2, 0, 3, 1)]


def change_geopackage(path, statement):
    geopandas.GeoSeries(BLOCKS, crs=3067).to_file(path, SPATIAL_INDEX="NO")
    with contextlib.closing(sqlite3.connect(path)) as base, base:
        base.execute(statement)
    return path


@pytest.mark.parametrize("count", [1, 10**12])
def test_a_geopackages_own_count_is_not_trusted(tmp_path, count):
    stale = f"UPDATE gpkg_ogr_contents SET feature_count = {count}"
    path = change_geopackage(tmp_path / "a.gpkg", stale)
    assert free_space(navmesh.load(path, walkable=True, crs="planar")).area == 2


def test_a_damaged_geometry_is_not_a_null_one(tmp_path):
    cut = "UPDATE a SET geom = substr(geom, 1, 70) WHERE fid = 4"
    with pytest.raises(NavMeshError, match="geometry|damaged"):
        navmesh.load(change_geopackage(tmp_path / "a.gpkg", cut))


@pytest.mark.parametrize(
    "name, at, count, cause", [("a.shp", 148, 10**9, "id 0 .*damaged"), ("a.dbf", 4, 3, "a.dbf")]
)
def test_a_wrong_count_in_a_shapefile(tmp_path, name, at, count, cause):
    geopandas.GeoSeries(BLOCKS, crs=3067).to_file(tmp_path / "a.shp")
    assert free_space(navmesh.load(tmp_path / "a.shp", walkable=True, crs="planar")).area == 2
    with open(tmp_path / name, "r+b") as file:
        file.seek(at)
        file.write(count.to_bytes(4, "little"))
    with pytest.raises(NavMeshError, match=cause):
        navmesh.load(tmp_path / "a.shp")


@pytest.mark.parametrize("value", [None, float("nan"), float("inf")])
def test_a_position_that_is_no_number(tmp_path, value):
    ring = [[value, 0], [1, 0], [1, 1], [value, 0]]
    (tmp_path / "a.json").write_text(collection(BLOCK, {"type": "Polygon", "coordinates": [ring]}))
    with pytest.raises(NavMeshError, match="feature 2 .*finite numbers"):
        navmesh.load(tmp_path / "a.json")


def test_a_prj_in_a_windows_code_page(tmp_path):
    geopandas.GeoSeries([BLOCK], crs=4326).to_file(tmp_path / "a.shp")
    text = 'GEOGCS["R\xe9seau",DATUM["d",SPHEROID["s",6378000,300]],PRIMEM["p",0],UNIT["u",0.017]]'
    (tmp_path / "a.prj").write_text(text, "cp1252")
    with pytest.raises(NavMeshError, match="UTF-8"):
        navmesh.load(tmp_path / "a.shp")


@pytest.mark.parametrize(
    "shapes",
    [
        [shapely.box(0, 0, 5, 5)],
        [shapely.box(-2.5, -1.25, 2.5, 1.25)],
        [shapely.box(10, 12, 11.5, 13)],
        [shapely.box(0, 0, 5, 5) - shapely.Point(2, 2).buffer(1)],
        [shapely.affinity.rotate(shapely.box(0, 0, 5, 5), 17)],
    ],
)
def test_a_drawing_without_a_crs_is_ambiguous(load, shapes):
    text = collection(*shapes)
    for options in ({}, {"walkable": True}):
        with pytest.raises(NavMeshError, match="drawing.*crs='planar'.*crs='EPSG:4326'"):
            load("a.geojson", text, **options)
    plan = load("a.geojson", text, walkable=True, crs="planar")
    assert free_space(plan).area == pytest.approx(shapes[0].area)
    land = load("a.geojson", text, walkable=True, crs=4326)
    assert load("b.geojson", json.dumps(land.to_geojson())).crs.is_geographic


def test_real_places_are_not_taken_for_drawings(load):
    lagos, sea = shapely.box(3.38, 6.45, 3.39, 6.46), shapely.box(2, 2, 3, 3)
    for shape in (lagos, shapely.Point(6.6, 0.2).buffer(1), shapely.box(23, 36, 27, 40)):
        assert load("a.geojson", collection(shape)).crs.is_geographic
    boundary = geopandas.GeoSeries([shapely.box(0, 0, 5, 5)], crs=4326)
    assert load("a.geojson", collection(sea), boundary=boundary).crs.is_geographic


def test_a_wide_box_is_on_the_globe_only_if_its_crs_is_named(load):
    wide = shapely.box(30, 30, 80, 80)
    with pytest.raises(NavMeshError, match="too wide.*crs='planar'"):
        load("a.geojson", collection(wide))
    for text, options in (
        (collection(wide, crs="EPSG:4326"), {}),
        (collection(wide), {"crs": 4326}),
    ):
        assert load("a.geojson", text, **options).frame.globe


def test_a_drawn_boundary_file_follows_crs(load, tmp_path):
    (tmp_path / "room.geojson").write_text(collection(ROOM))
    mesh = load("a.geojson", collection(WALL), boundary=tmp_path / "room.geojson", crs="planar")
    assert mesh.find_path(START, GOAL).length == pytest.approx(LENGTH)


def test_tolerance_is_in_metres(load):
    # The crack is 0.00001 degrees wide, or 0.56 m.
    text = collection(BLOCK, shapely.box(24.95101, 60.169, 24.953, 60.171))
    for tolerance, parts in ((0.4, 2), (0.7, 1)):
        assert load("a.geojson", text, walkable=True, tolerance=tolerance).components == parts
