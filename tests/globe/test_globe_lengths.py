"""Lengths on the globe, against published ones, closed forms and brute force."""

import json
import os

import numpy as np
import pyproj
import pytest
import sea_oracle as sea
import shapely
from sea_oracle import BALL, RADIUS

import navmesh
from navmesh import NavMesh

GEOD = pyproj.Geod(ellps="WGS84")
SCALE = int(os.environ.get("NAVMESH_TEST_SCALE", 1))


@pytest.mark.parametrize(
    "name, queries, boundary",
    [("land-110m", "land-110m", None), ("land-50m", "mediterranean", shapely.box(-7, 29, 43, 48))],
)
def test_reference_lengths_and_no_path_on_land(data, name, queries, boundary):
    file = data / "globe" / f"{name}.geojson"
    mesh = navmesh.load(file, boundary=boundary)
    rows = np.loadtxt(data / "globe" / f"{queries}.csv", delimiter=",", skiprows=1)
    paths = mesh.find_paths(rows[:, :2], rows[:, 2:4])
    assert paths.lengths == pytest.approx(rows[:, 4], rel=1e-3)
    shapes = [
        shapely.geometry.shape(f["geometry"]) for f in json.loads(file.read_text())["features"]
    ]
    land = shapely.union_all(shapely.make_valid(shapes))
    for path, row in zip(paths, rows, strict=True):
        if path:
            assert not sea.on_land(path, land)
            assert [*path[0], *path[-1]] == row[:4].tolist()
            assert GEOD.line_length(*path.points.T) == pytest.approx(row[4], rel=3e-4)
    if boundary:
        assert mesh.prepare().distances(rows[:, :2], rows[:, 2:4]) == pytest.approx(paths.lengths)


def test_an_empty_globe_has_the_lengths_of_geodesics():
    mesh, random = NavMesh.from_shapes(None, crs=4326), np.random.default_rng(0)
    a, step = sea.random_vectors(random, 600), sea.random_vectors(random, 600)
    b = random.choice([-1, 1], (600, 1)) * a + 10 ** random.uniform(-7, 1, (600, 1)) * step
    a, b = sea.places(a), sea.places(b)
    paths = mesh.find_paths(a, b)
    assert paths.lengths == pytest.approx(GEOD.inv(*a.T, *b.T)[2], rel=8.5e-4)
    assert mesh.is_clear(paths).all() and mesh.components == 1
    assert mesh.bounds == (-180, -90, 180, 90)


@pytest.mark.parametrize(
    "start, goal",
    [((0, 0), (180, 0)), ((90, 0), (-90, 0)), ((0, 90), (0, -90)), ((30, 20), (-150, -20))],
)
def test_a_path_between_antipodes_says_which_way_it_goes(start, goal):
    path = NavMesh.from_shapes(None, crs=4326).find_path(start, goal)
    assert len(path) == 3 and (path[0], path[-1]) == (start, goal)
    assert path.length == pytest.approx(20_003_931.5, rel=1e-3)
    assert GEOD.line_length(*path.points.T) == pytest.approx(20_003_931.5, rel=1e-3)


@pytest.mark.parametrize("seed", range(6))
def test_the_way_round_a_cap(seed):
    turn, size = sea.turned(seed), np.radians([10, 35, 70][seed % 3])
    rim = turn(sea.cap(np.array([0.0, 0.0, 1.0]), size, 720))
    mesh = NavMesh.from_shapes(shapely.box(-180, -90, 180, 90), sea.as_shapes([rim]), crs=BALL)
    if mesh.locate(sea.places(turn([0, 0, -1.0]))) is None:
        pytest.fail("the ring was closed round the wrong pole")
    for one, other, apart in [
        (75, 80, 180),
        (89, 90.99, 180),
        (90, 89.9999, 179.9999),
        (72, 100, 170),
    ]:
        ends = turn(sea.vectors([(0, 90 - one), (apart, 90 - other)]))
        away = np.radians([one, other])
        wrapped = np.radians(apart) - np.arccos(np.tan(size) / np.tan(away)).sum()
        round_it = np.arccos(np.cos(away) / np.cos(size)).sum() + wrapped * np.sin(size)
        expected = RADIUS * (round_it if wrapped > 0 else sea.angles(*ends))
        path = mesh.find_path(*sea.places(ends))
        assert path.length == pytest.approx(expected, rel=2e-5)
        assert sea.depths([rim], sea.dense(sea.vectors(path.points), 1e-2)).max() < 3e-6


@pytest.mark.parametrize("seed", range(4 * SCALE))
def test_every_search_agrees_with_brute_force_wherever_a_scene_is_turned(seed):
    random = np.random.default_rng(seed)
    islands = sea.islands(random, *[(3, 1.0), (14, 0.8), (40, 0.45), (60, 0.1)][seed % 4])
    points = sea.at_sea(random, islands, 36)
    opposite = -np.vstack([points[:4], islands[0][:2]]) + 1e-7  # of other ends, and of corners
    points = np.vstack([points, opposite[sea.depths(islands, opposite) < -1e-4]])
    expected = pytest.approx(sea.shortest(islands, points), rel=1e-5, abs=1e-3)
    one, other = np.indices((len(points),) * 2).reshape(2, -1)
    for turn in sea.turned(2 * seed), sea.turned(2 * seed + 1):
        shapes, ends = sea.as_shapes(map(turn, islands)), sea.places(turn(points))
        mesh = NavMesh.from_shapes(shapely.box(-180, -90, 180, 90), shapes, crs=BALL)
        for options in {}, {"max_expansions": 10**9}:
            rows = mesh.distances(ends[one[::-1]], ends[other[::-1]], **options)
            assert rows[::-1].reshape(len(ends), -1) == expected
        assert mesh.distance_matrix(ends, ends) == expected
        assert (
            np.vstack([mesh.distance_matrix(some, ends) for some in np.array_split(ends, 4)])
            == expected
        )
        assert mesh.distance_matrix(ends, ends, max_distance=1e9) == expected
    assert mesh.prepare().distance_matrix(ends, ends) == expected
    paths = mesh.find_paths(ends[one], ends[other])
    assert paths.lengths.reshape(len(ends), -1) == expected
    assert (mesh.is_clear(paths) == paths.complete).all()


@pytest.mark.parametrize("seed", range(2 * SCALE))
def test_the_searches_agree_on_the_ellipsoid_too(seed):
    random = np.random.default_rng(seed)
    islands = sea.islands(random, 100, 0.2)
    mesh = NavMesh.from_shapes(None, sea.as_shapes(islands), crs=4326)
    ends = mesh.random_points(40, seed=seed)
    one, other = np.indices((40, 40)).reshape(2, -1)
    expected = pytest.approx(mesh.distances(ends[one], ends[other]), rel=1e-9, abs=1e-6)
    assert mesh.distances(ends[one], ends[other], max_expansions=10**9) == expected
    assert mesh.distance_matrix(ends, ends).ravel() == expected
    assert mesh.distance_matrix(ends, ends, max_distance=1e9).ravel() == expected
    assert mesh.prepare().distances(ends[one], ends[other]) == expected


def test_a_matrix_of_ports_that_stand_on_corners():
    islands = sea.islands(np.random.default_rng(0), 25, 0.01)
    mesh = NavMesh.from_shapes(None, [sea.places(corners) for corners in islands], crs=4326)
    ports = mesh.vertices[:150]
    by_floods = np.vstack([mesh.distance_matrix(port, ports) for port in ports])
    assert mesh.distance_matrix(ports, ports) == pytest.approx(by_floods, rel=1e-9, abs=1e-3)


@pytest.mark.parametrize("centre", [(10, 50), (180, -20), (31.564, 35.264), (0, 89.9)])
def test_a_small_scene_agrees_with_the_plane(centre):
    """The third lies round a corner of the cube, and the last round the pole."""
    random = np.random.default_rng(1)
    corners = random.uniform(-4e4, 4e4, (25, 1, 2)) + random.uniform(-9e3, 9e3, (25, 3, 2))
    room, blocks = shapely.box(-5e4, -5e4, 5e4, 5e4), shapely.polygons(corners)
    plane = NavMesh.from_shapes(room, blocks)
    ends = plane.random_points(30, seed=0)
    local = pyproj.Proj(proj="aeqd", lon_0=centre[0], lat_0=centre[1], ellps="WGS84")

    def on_earth(points):
        return np.column_stack(local(*points.T, inverse=True))

    shapes = shapely.transform(shapely.segmentize([room, *blocks], 200), on_earth)
    far = shapely.box(-100, -50, -90, -40)
    globe = NavMesh.from_shapes([shapes[0], far], shapes[1:], crs=4326)
    assert globe.frame.globe
    found = globe.distance_matrix(on_earth(ends), on_earth(ends))
    assert found == pytest.approx(plane.distance_matrix(ends, ends), rel=1e-3)
