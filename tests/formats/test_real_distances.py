"""Lengths on maps with a CRS, against geodesics."""

import pickle

import geopandas
import numpy as np
import pyproj
import pytest
import shapely
from map_samples import free_space

from navmesh import Grid, NavMesh, NavMeshError, OutsideMeshError

WGS84 = pyproj.Geod(ellps="WGS84")


def moved(points, source, target):
    how = pyproj.Transformer.from_crs(source, target, always_xy=True)
    return np.column_stack(how.transform(*np.transpose(points)))


def geodesics(starts, goals, crs=4326):
    return WGS84.inv(*moved(starts, crs, 4326).T, *moved(goals, crs, 4326).T)[2]


def along(path):
    return geodesics(path.points[:-1], path.points[1:]).sum()


PLACES = {
    "street": (4326, (24.94, 60.17, 24.9402, 60.1701)),
    "greenwich": (4326, (-0.01, 51.47, 0.02, 51.49)),
    "city": (4326, (24.5, 60.0, 25.3, 60.4)),
    "sea": (4326, (21, 34, 30, 42)),
    "tall": (4326, (-73, -50, -68, -20)),
    "wide": (4326, (0, 44, 25, 47)),
    "equator": (4326, (95, -2, 130, 2)),
    "arctic": (4326, (10, 78, 25, 80)),
    "past 180": (4326, (179.5, -17, 180.5, -16)),
    "mercator": (3857, (2776000, 8437000, 2779000, 8440000)),
    "mercator on the equator": (3857, (0, 0, 1000, 1000)),
    "mercator country": (3857, (2400000, 8400000, 3300000, 9600000)),
    "feet": (2263, (980000, 190000, 990000, 200000)),
    "utm": (32635, (400000, 6600000, 410000, 6610000)),
    "utm off its zone": (32635, (30000, 3900000, 700000, 4500000)),
    "equal area": (3035, (6000000, 1500000, 6050000, 1550000)),
    "pole": (3413, (-200000, -200000, 200000, 200000)),
    "grads": (4807, (1, 54, 1.5, 54.5)),
    "with heights": ("EPSG:4326+5773", (8, 47, 8.1, 47.1)),
}


@pytest.mark.parametrize("place", PLACES)
def test_lengths_are_ground_metres(place):
    crs, box = PLACES[place]
    mesh = NavMesh.from_shapes(shapely.box(*box), crs=crs)
    rng, low, size = np.random.default_rng(1), np.array(box[:2]), np.subtract(box[2:], box[:2])
    starts = low + size * rng.uniform(0.02, 0.98, (200, 2))
    far = low + size * rng.uniform(0.3, 0.7, (200, 2))
    for goals in (far, starts + size * rng.uniform(-0.01, 0.01, (200, 2))):
        assert mesh.distances(starts, goals) == pytest.approx(geodesics(starts, goals, crs), 1e-3)
    assert mesh.crs == pyproj.CRS(crs)
    assert all(shapely.Polygon(mesh.vertices[p]).exterior.is_ccw for p in mesh.polygons[:1])


@pytest.mark.parametrize("place", ["street", "greenwich", "city", "sea", "mercator country"])
def test_corners_and_ends_are_the_users_own(place):
    crs, box = PLACES[place]
    rng, low, size = np.random.default_rng(2), np.array(box[:2]), np.subtract(box[2:], box[:2])
    centres = low + size * rng.uniform(0.2, 0.8, (8, 1, 2))
    corners = centres + size * rng.uniform(-0.02, 0.02, (8, 3, 2))
    built = NavMesh.from_shapes(shapely.box(*box), shapely.polygons(corners), crs=crs)
    for mesh in (built, pickle.loads(pickle.dumps(built))):
        assert set(map(tuple, corners.reshape(-1, 2))) <= set(map(tuple, mesh.vertices))
        ends = np.round(low + size * rng.uniform(0.01, 0.1, (20, 2)), 6)
        for start, goal in zip(ends, ends[::-1], strict=True):
            assert (mesh.find_path(start, goal).points[[0, -1]] == [start, goal]).all()


@pytest.mark.parametrize("size", [0.0001, 0.01, 0.5, 6])
def test_shapes_that_touch_leave_no_gap(size):
    rng = np.random.default_rng(3)

    def at(*points):
        return np.array(points) * size + (170.3, 55.1)

    room = at((0, 0), (1, 0.1), (1, 1), (0, 0.8))
    for a, b in rng.uniform(0.3, 0.7, (10, 2)):
        wall = [room[0] + a * (room[1] - room[0]), room[3] + b * (room[2] - room[3])]
        start, goal = at((0.05, 0.5), (0.95, 0.5))
        assert NavMesh.from_shapes(room, [wall], crs=4326).find_path(start, goal) is None
        mesh = NavMesh.from_shapes(room, crs=4326)
        assert mesh.find_path(*wall) is not None
        mesh.add_obstacle(wall)
        assert mesh.find_path(start, goal) is None


def test_long_edges_follow_their_parallel():
    mesh = NavMesh.from_shapes(shapely.box(20, 58, 30, 62), [[(20, 60), (29, 60)]], crs=4326)
    assert mesh.find_path((25, 60.0001), (25, 59.9999)).length > 400_000
    assert mesh.locate((25, 58.0001)) is not None and mesh.locate((25, 62.0001)) is None


def test_a_narrow_gap_beside_a_long_edge_stays_open():
    for edge, tip in ((58, 58 + 1e-7), (62, 62 - 1e-7)):
        wall = [(24.321, 120 - edge), (24.321, tip)]
        mesh = NavMesh.from_shapes(shapely.box(20, 58, 30, 62), [wall], crs=4326)
        assert mesh.reachable((21, 60), (29, 60))


@pytest.mark.parametrize("half", [0.01, 2])
@pytest.mark.parametrize("split", [False, True])
def test_across_the_antimeridian(half, split):
    def box(width, height):
        west, east, south, north = 180 - width, width - 180, -17 - height, -17 + height
        if split:
            return [shapely.box(west, south, 180, north), shapely.box(-180, south, east, north)]
        return shapely.box(west, south, east, north)

    mesh = NavMesh.from_shapes(box(half, half), box(half / 4, half / 4), crs=4326)
    start, goal = (180 - half / 2, -17), (half / 2 - 180, -17)
    path = mesh.find_path(start, goal)
    assert path.length == pytest.approx(along(path), 1e-3)
    assert 1.15 < path.length / geodesics([start], [goal])[0] < 1.3
    assert (path[0], path[-1]) == (start, goal) and np.abs(path.points[:, 0]).max() <= 180
    line = shapely.geometry.shape(path.to_geojson()["features"][0]["geometry"])
    assert len(line.geoms) == 2 and line.length < 2 * half


def test_mercator_across_the_antimeridian():
    corners = moved([(179.9, -17), (-179.9, -16.9)], 4326, 3857)
    mesh = NavMesh.from_shapes(shapely.box(*corners.ravel()), crs=3857)
    assert mesh.find_path(*corners).length == pytest.approx(
        geodesics(*corners[:, None], 3857), 1e-3
    )


@pytest.mark.parametrize("box", [(24, 60, 24.01, 60.01), (20, 58, 30, 62)])
def test_far_shapes_and_points(box):
    far = [shapely.box(-170, 50, -140, 70), shapely.box(-180, -90, 180, -60)]
    middle = (box[1] + box[3]) / 2
    mesh = NavMesh.from_shapes(
        shapely.box(*box), [*far, shapely.box(-60, middle, 170, 89)], crs=4326
    )
    assert free_space(mesh).area == pytest.approx(shapely.box(*box).area / 2, 1e-3)
    for point in ((-156, -60), (24, 200), (385000, 6671000)):
        with pytest.raises(OutsideMeshError):
            mesh.find_path(point, box[:2])
    assert mesh.frame.to_user(np.zeros((0, 2))).shape == (0, 2)
    assert np.isnan(mesh.frame.to_user(np.full((1, 2), np.nan))).all()


@pytest.mark.parametrize("box", [(0, 0, 40, 40), (-180, -90, 180, 90), (-180, 0, 180, 1)])
def test_a_map_that_is_too_wide_for_a_plane_is_on_the_globe(box):
    assert NavMesh.from_shapes(shapely.box(*box), crs=4326).frame.globe


def test_what_cannot_be_degrees_suggests_planar():
    with pytest.raises(NavMeshError, match="cannot be in WGS 84.*crs='planar'"):
        NavMesh.from_shapes(shapely.box(0, 0, 500, 500), crs=4326)


def test_a_boundary_that_counts_on_past_180():
    mesh = NavMesh.from_shapes(
        shapely.box(175, 50, 190, 53), shapely.box(-175, 51, -174, 52), crs=4326
    )
    assert mesh.locate((-174.5, 51.5)) is None and mesh.locate((-173, 51.5)) is not None


def test_radii_and_cells_are_metres():
    post = (24.95, 60.17)
    room = shapely.box(24.94, 60.165, 24.96, 60.175)
    mesh = NavMesh.from_shapes(room, shapely.Point(post), crs=4326, agent_radius=50)
    turns = mesh.find_path((24.945, 60.17), (24.955, 60.17)).points[1:-1]
    assert geodesics(turns, [post] * len(turns)) == pytest.approx(50.25, abs=0.3)
    grid = mesh.rasterize(10)
    path = grid.find_path((24.945, 60.167), (24.955, 60.167))
    assert path.length == pytest.approx(along(path), 1e-3) == 10 * (len(path.cells) - 1)


@pytest.mark.parametrize("size", [0.001, 1])
def test_grids_and_polygons_take_a_crs(size):
    start, goal = (10 + size / 2, 50 + size / 2), (10 + 2.5 * size, 50 + 1.5 * size)
    corners = np.array([(0, 0), (3, 0), (3, 1), (0, 1), (1, 1), (1, 2), (0, 2), (3, 2)])
    polygons = [[0, 1, 2, 3], [3, 4, 5, 6], [4, 2, 7, 5]]
    for mesh in (
        NavMesh.from_grid(Grid(np.ones((2, 3)), size, (10, 50)), crs=4326),
        NavMesh.from_polygons(corners * size + (10, 50), polygons, crs=4326),
    ):
        assert mesh.find_path(start, goal).length == pytest.approx(geodesics([start], [goal]), 1e-3)


def test_geoseries_in_any_crs():
    blocks = geopandas.GeoDataFrame(geometry=[shapely.box(24.949, 60.16, 24.951, 60.171), None])
    blocks = blocks.set_crs(4326)
    room = geopandas.GeoSeries([shapely.box(24.94, 60.165, 24.96, 60.175)], crs=4326)
    points = shapely.points([(24.945, 60.17), (24.95, 60.17), (24.955, 60.174)])
    starts = geopandas.GeoSeries(points, index=["home", "roof", "park"], crs=4326)
    goal = geopandas.GeoSeries([shapely.Point(24.955, 60.17)], crs=4326)
    way = np.array([(24.945, 60.17), (24.949, 60.171), (24.951, 60.171), (24.955, 60.17)])
    for obstacles in (blocks, blocks.to_crs(3857), [blocks.to_crs(3067), blocks]):
        mesh = NavMesh.from_shapes(room.to_crs(32635), obstacles)
        table = mesh.find_paths(starts.to_crs(3035), goal, outside="skip").to_geodataframe()
        assert list(table.index) == ["home", "roof", "park"] and table.crs == mesh.crs
        assert table["length"]["home"] == pytest.approx(geodesics(way[1:], way[:-1]).sum(), 1e-3)
        assert list(table.geometry.isna()) == [False, True, False]
        found = shapely.get_coordinates(table.to_crs(4326).geometry["home"])
        assert found == pytest.approx(way, abs=1e-6)
        assert mesh.find_path(starts[:1], goal).length == pytest.approx(table["length"]["home"])
    assert NavMesh.from_shapes(room, blocks, crs="planar").crs is None
