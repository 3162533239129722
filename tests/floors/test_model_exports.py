import json

import numpy as np
import pytest
import shapely
import trimesh
from levels import random_level
from shapely import LineString, box

import navmesh
from navmesh import NavMesh, NavMeshError

SUFFIXES = "obj", "glb", "gltf"


def written(thing, file, **options):
    (thing.to_obj if file.suffix == ".obj" else thing.to_gltf)(file, **options)
    return file


def assert_loads_alike(mesh, file, up="z", slack=2e-3):
    again = navmesh.load(written(mesh, file), up=up)
    points = mesh.random_points(40, seed=0)
    assert again.distance_matrix(points, points) == pytest.approx(
        mesh.distance_matrix(points, points), rel=1e-5, abs=slack
    )
    if points.shape[1] == 3:
        assert again.height_at(points) == pytest.approx(mesh.height_at(points), abs=slack)


@pytest.fixture
def house():
    plan = box(0, 0, 20, 12), [box(8, 5, 10, 7), LineString([(14, 0), (14, 6), (17, 9)])]
    return NavMesh.from_floors({0: plan, 3: plan}, [[(2, 0, 0), (7, 0, 3), (7, 2, 3), (2, 2, 0)]])


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_building_with_edits_and_thin_walls(house, tmp_path, suffix):
    house.add_obstacle([(0, 4), (12, 4)], floor=3)
    house.add_obstacle(box(3, 0, 5, 1.5), floor=(0, 3))
    assert_loads_alike(house, tmp_path / f"house.{suffix}")


@pytest.mark.parametrize("seed", range(18))
def test_random_levels_with_risers_radii_and_walls(tmp_path, seed):
    rng, level = random_level(seed)
    mesh = level.mesh(agent_radius=0.2 * (seed % 2))
    if seed >= 6:
        mesh.add_obstacle(LineString(mesh.random_points(2, seed=1)[:, :2]), floor=(0, 4))
    assert_loads_alike(mesh, tmp_path / f"level.{SUFFIXES[seed // 3 % 2]}")


def test_a_wall_on_a_step_stays_shut(tmp_path):
    side = [(0, 0), (1, 0), (1, 0.3), (2, 0.3)]
    corners = [(x, y, z) for x, z in side for y in (0, 4)]
    mesh = NavMesh.from_surface(corners, [[i, i + 2, i + 3, i + 1] for i in (0, 2, 4)])
    mesh.add_obstacle([(1, 0), (1, 3)], floor=(0, 1))
    assert_loads_alike(mesh, tmp_path / "step.obj")


@pytest.mark.parametrize("name", ["Library", "NavTest", "as_oilrig", "Tower"])
@pytest.mark.parametrize("radius, suffix", [(0, "obj"), (0.2, "glb")])
def test_published_surfaces(data, tmp_path, name, radius, suffix):
    mesh = navmesh.load(data / "surfaces" / f"{name}.obj", agent_radius=radius)
    assert_loads_alike(mesh, tmp_path / f"out.{suffix}", "y", slack=5e-3)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("x, y", [(0, 0), (385_000.25, 6_672_000.5)])
def test_flat_maps_near_the_origin_and_far(tmp_path, suffix, x, y):
    room = shapely.Point(x, y).buffer(30, quad_segs=40)
    mesh = NavMesh.from_shapes(room, [LineString([(x, y - 40), (x + 1, y + 20)])])
    mesh.add_obstacle(box(x + 5, y, x + 20, y + 3.3))
    assert_loads_alike(mesh, tmp_path / f"flat.{suffix}")


def test_a_map_in_degrees_is_written_in_metres(tmp_path):
    mesh = NavMesh.from_shapes(box(24, 60, 24.01, 60.01), crs="EPSG:4326")
    model = trimesh.load_mesh(written(mesh, tmp_path / "town.glb"))
    assert model.extents == pytest.approx([558, 1114, 0], abs=1)


@pytest.mark.parametrize("own", "yz")
@pytest.mark.parametrize("up", "yz")
def test_faces_look_up_and_nothing_is_mirrored(tmp_path, own, up):
    turns = {"z": np.eye(3), "y": np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])}
    ramp = np.array([(0, 1, 0), (4, 1, 3), (0, 3, 0)])
    mesh = NavMesh.from_surface(ramp @ turns[own], [[0, 1, 2]], up=own)
    model = trimesh.load_mesh(written(mesh, tmp_path / "ramp.obj", up=None if up == own else up))
    assert sorted(model.vertices.tolist()) == sorted((ramp @ turns[up]).tolist())
    assert model.face_normals[0] == pytest.approx(np.array([-0.6, 0, 0.8]) @ turns[up])


def test_paths_are_lines_on_the_ground(house, tmp_path):
    paths = house.find_paths([(1, 1, 0), (-9, 0, 0), (19, 1, 0)], (9, 1, 3), outside="skip")
    rows = [line.split() for line in house.to_obj(paths=paths).splitlines()]
    points = np.array([row[1:] for row in rows if row[0] == "v"], float)
    lines = [points[np.array(row[1:], int) - 1].tolist() for row in rows if row[0] == "l"]
    assert lines == [paths[0].points.tolist(), paths[2].points.tolist()]
    for suffix in SUFFIXES[1:]:
        scene = trimesh.load_scene(written(house, tmp_path / f"all.{suffix}", paths=paths))
        assert set(scene.geometry) == {"navmesh", "path_0", "path_2"}
        assert navmesh.load(tmp_path / f"all.{suffix}", up="z").floors == pytest.approx((0, 3))
    assert json.loads((tmp_path / "all.gltf").read_text())["asset"]["version"] == "2.0"


def test_bad_arguments(house, tmp_path):
    flat = NavMesh.from_shapes(box(0, 0, 1, 1)).find_path((0, 0), (1, 1))
    for options in {"paths": [(1, 1)]}, {"paths": flat}, {"up": "x"}, {"file": tmp_path}:
        with pytest.raises(NavMeshError, match="paths|up|cannot write"):
            house.to_gltf(**options)


def test_paths_alone(house, tmp_path):
    paths = house.find_paths([(1, 1, 0), (-9, 0, 0)], (9, 1, 3), outside="skip")
    assert paths.to_obj() == paths[0].to_obj() and paths.to_obj().endswith("l 1 2 3 4\n")
    (line,) = trimesh.load_scene(written(paths[0], tmp_path / "path.glb")).geometry.values()
    assert line.length == pytest.approx(3 + 34**0.5)
    with pytest.raises(NavMeshError, match="no row has a path"):
        paths[1:].to_gltf()


def test_geojson_and_tables_have_heights(house, tmp_path):
    table = house.to_geodataframe()
    features = house.to_geojson(tmp_path / "house.geojson")["features"]
    assert [shapely.geometry.shape(f["geometry"]) for f in features] == list(table.geometry)
    assert table.length[table.wall].sum() == pytest.approx(2 * (6 + 3 * 2**0.5))
    assert table.area.sum() == pytest.approx(2 * (240 - 4 - 20 / 3) + 10)
    parts = table.geometry[~table.wall]
    middles = np.array([shapely.get_coordinates(p, include_z=True)[1:].mean(0) for p in parts])
    assert house.height_at(middles) == pytest.approx(middles[:, 2])
    assert house.locate(middles).tolist() == table.polygon[~table.wall].tolist()
    with pytest.raises(NavMeshError, match="with heights"):
        navmesh.load(tmp_path / "house.geojson")


def test_exports_keep_y_up():
    ramp = NavMesh.from_surface([(0, 0, 0), (4, 3, 0), (4, 3, 2), (0, 0, 2)], [range(4)], up="y")
    paths = ramp.find_paths([(0, 0, 1)], (4, 3, 1))
    line = shapely.LineString([(0, 0, 1), (4, 3, 1)])
    for found in paths[0], paths.to_geojson()["features"][0]["geometry"]:
        assert shapely.equals_identical(shapely.geometry.shape(found), line)
    for table in paths.to_geodataframe(), paths[0].to_geodataframe():
        assert shapely.equals_identical(table.geometry[0], line)
    assert (4, 3, 2) in ramp.to_geodataframe().geometry[0].exterior.coords
