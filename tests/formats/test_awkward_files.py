"""Small files that are easy to misread, and names that are easy to misparse."""

import contextlib
import json
import math
import pathlib
import shutil
import sqlite3
import sys

import geopandas
import numpy as np
import pyproj
import pytest
import shapely
from map_samples import GOAL, LENGTH, NAMES, START, WALL, collection, free_space, write_all
from scipy import ndimage

import navmesh
from navmesh import NavMeshError

FILES = pathlib.Path(__file__).parent / "files"
ROUND_THE_WALL = 20 + 2 * math.hypot(50, 50)


@pytest.mark.parametrize("name", ["class_member.tmx", "prop_text.tmx"])
def test_ways_to_spell_collides(name):
    path = navmesh.load(FILES / name).find_path((10, 70), (130, 70))
    assert path.length == pytest.approx(ROUND_THE_WALL)


def test_a_class_default_needs_its_project(tmp_path):
    level = shutil.copy(FILES / "class_default.tmx", tmp_path)
    with pytest.raises(NavMeshError, match="class 'Wall'.*tiled-project"):
        navmesh.load(level)
    member = {"name": "collides", "type": "bool", "value": True}
    wall = {"name": "Wall", "type": "class", "useAs": ["object"], "members": [member]}
    (tmp_path / "game.tiled-project").write_text(json.dumps({"propertyTypes": [wall]}))
    assert navmesh.load(level).find_path((10, 70), (130, 70)).length == pytest.approx(
        ROUND_THE_WALL
    )


def test_an_instances_shape_replaces_its_templates():
    assert navmesh.load(FILES / "template_shape.tmx").find_path((10, 70), (70, 70)).length == 60


def test_a_null_crs_is_none():
    mesh = navmesh.load(FILES / "crs_null.geojson", walkable=True)
    assert mesh.crs is None and mesh.find_path((0, 0), (4, 3)).length == 5


def test_a_crs_on_each_geometry(tmp_path):
    file = FILES / "postgis_geometry_crs.geojson"
    mesh = navmesh.load(file, walkable=True)
    assert mesh.crs == pyproj.CRS(3857)
    side = mesh.find_path((2776000, 8430000), (2777000, 8430000))
    assert side.length == pytest.approx(499.2, rel=1e-3)
    geometry = json.loads(file.read_text())["features"][0]["geometry"]
    (tmp_path / "a.json").write_text(collection(geometry, shapely.box(24, 60, 24.1, 60.1)))
    with pytest.raises(NavMeshError, match="different systems"):
        navmesh.load(tmp_path / "a.json")
    same = geometry | {"crs": "urn:ogc:def:crs:EPSG::3857"}
    (tmp_path / "a.json").write_text(collection(geometry, same, None))
    assert navmesh.load(tmp_path / "a.json").crs == pyproj.CRS(3857)


@pytest.mark.parametrize(
    "name, free",
    [("opencv", [1, 0, 0]), ("twodocs", [1, 0, 0]), ("latin", [1, 0, 0]), ("colour", [1, 0, 1])],
)
def test_what_the_map_server_opens(name, free):
    assert navmesh.load_grid(FILES / f"{name}.yaml").walkable.tolist() == [free]


def test_water_is_walkable_but_not_from_land():
    file = FILES / "water.map"
    starts, goals = [(2.5, 0.5), (0.5, 0.5), (1.5, 0.5)], [(4.5, 0.5), (1.5, 0.5), (2.5, 0.5)]
    assert navmesh.load(file).distances(starts, goals).tolist() == [2, 1, math.inf]
    for load in (navmesh.load, navmesh.load_grid):
        assert load(file, walkable="water").find_path(starts[0], goals[0]).length == 2
    assert navmesh.load_grid(file).walkable.tolist() == [[1, 1, 0, 0, 0]]


def test_no_way_crosses_a_shore(tmp_path):
    cells = np.random.default_rng(0).choice(list("..WW@"), (12, 15))
    rows = "\n".join(map("".join, cells))
    (tmp_path / "a.map").write_text(f"height 12\nwidth 15\nmap\n{rows}")
    parts = (ndimage.label(cells == ".")[0] - ndimage.label(cells == "W")[0])[cells != "@"]
    centres = np.argwhere(cells != "@")[:, ::-1] + 0.5
    found = navmesh.load(tmp_path / "a.map").distance_matrix(centres, centres)
    assert (np.isfinite(found) == (parts[:, None] == parts)).all()


ODD_NAMES = ["old!maps", "a;b", "a.zip!", "50%20 #1, [é] & 'co'"]
ODD_NAMES += [] if sys.platform == "win32" else ["what?", 'c:d"e\\f!', "a\tb"]


@pytest.mark.parametrize("odd", ODD_NAMES)
def test_a_name_is_never_parsed(tmp_path, monkeypatch, odd):
    monkeypatch.chdir(tmp_path)
    for folder in ("plain", "maps"):
        pathlib.Path(folder).mkdir()
    options = write_all(tmp_path / "plain")
    for end in ("shp", "gpkg"):  # what "old!maps" would be taken for
        geopandas.GeoSeries([shapely.box(5, 3, 6, 4)], crs=3067).to_file(f"maps/room.{end}")
    shutil.copytree("plain", odd)
    stem = odd.replace("\\", "")  # GDAL takes that for the end of a folder's name
    for file in pathlib.Path("plain").iterdir():
        shutil.copy(file, stem + file.name)
    shutil.copy("plain/room.pgm", ".")
    for name in NAMES:
        for path in (f"{odd}/{name}", stem + name):
            mesh = navmesh.load(path, **options[name])
            assert mesh.find_path(START, GOAL).length == pytest.approx(LENGTH)


def test_an_odd_name_keeps_the_edits_in_a_journal(tmp_path):
    blocks = geopandas.GeoSeries([WALL, shapely.box(5, 3, 6, 4)], crs=3067)
    blocks.to_file(tmp_path / "a.gpkg", SPATIAL_INDEX="NO")
    path = (tmp_path / "a.gpkg").rename(tmp_path / "a;b.gpkg")
    with contextlib.closing(sqlite3.connect(path)) as base:
        base.executescript("PRAGMA journal_mode = WAL; DELETE FROM a WHERE fid = 2")
        assert free_space(navmesh.load(path, walkable=True, crs="planar")).equals(WALL)
