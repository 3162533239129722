"""Named links, costs that change, a radius for each row, and the parts of a path."""

import pickle

import geopandas
import numpy as np
import pytest
import shapely.ops
from brute import world
from oracle import ROOM, seeds
from shapely import LineString, Point, box

import navmesh
from navmesh import NavMesh, NavMeshError, OutsideMeshError

A, B = (1, 1), (11, 1)


@pytest.fixture
def stairs():
    mesh = NavMesh.from_shapes(ROOM, [box(5, 0, 7, 10)])
    mesh.add_link((4, 1), (8, 1), name="stair", length=10)
    return mesh


def test_a_query_closes_or_prices_a_link_by_name(stairs, tmp_path):
    stairs.save(tmp_path / "stairs.navmesh")
    for mesh in stairs, navmesh.load(tmp_path / "stairs.navmesh"):
        (link,) = mesh.links.values()
        assert (link.name, link.length, link.cost) == ("stair", 10, 10)
        path, around = mesh.find_path(A, B), mesh.find_path(A, B, avoid="stair")
        assert (path.length, path.cost, path.links, around.links) == (16, 16, (1,), ())
        free = mesh.find_path(A, B, costs={"stair": 0})
        assert (free.length, free.cost) == (16, 6) and mesh.is_clear(free)
        assert mesh.find_path(A, B, costs={"stair": np.inf}).length == around.length
        assert not mesh.is_clear(path, avoid="stair") and mesh.is_clear(around)
        assert mesh.find_path(A, box(11, 0, 12, 2), costs={"stair": 1}).cost == pytest.approx(7)
        assert mesh.isochrone(A, 14).contains(Point(8.5, 1))
        assert not mesh.isochrone(A, 14, avoid="stair").contains(Point(8.5, 1))
    with pytest.raises(NavMeshError, match="taken"):
        stairs.add_area("stair", box(0, 0, 1, 1))
    with pytest.raises(NavMeshError, match="the links are: 'stair'"):
        stairs.find_path(A, B, avoid="lift")


def test_positions_follow_a_links_own_length(stairs):
    path, expected = stairs.find_path(A, B), [[4, 1], [6, 1], [9, 1], [11, 1]]
    for copy in path, pickle.loads(pickle.dumps(path)):
        assert copy.position_at([3, 8, 14, 16]).tolist() == expected
    assert stairs.find_paths([A] * 4, B).position_at([3, 8, 14, 16]).tolist() == expected


def test_is_clear_skips_what_was_walked(stairs):
    paths = stairs.find_paths([A] * 5, B)
    stairs.add_obstacle(box(2, 0, 2.5, 2))
    walked = [0, 1.4, 1.6, 8, 99]
    assert stairs.is_clear(paths, after=walked).tolist() == [False, False, True, True, True]
    assert stairs.is_clear(paths[0], after=2) and not stairs.is_clear(
        paths[0], after=2, avoid="stair"
    )
    assert stairs.is_clear(paths[0], after=4, avoid="stair")
    assert stairs.is_clear([A, (4, 1)], after=2) and not stairs.is_clear([A, B], after=2)


@pytest.mark.parametrize("seed", seeds(15))
def test_the_rest_of_a_path_is_clear_just_when_its_line_is(seed):
    rng, mesh, _ = world(seed)
    paths = mesh.find_paths(*mesh.random_points(60, seed=rng).reshape(2, -1, 2))
    crate = Point(rng.uniform(3, 9, 2)).buffer(1.5)
    mesh.add_obstacle(crate)
    walked = rng.uniform(0, 8, 30)
    for path, gone, clear in zip(paths, walked, mesh.is_clear(paths, after=walked), strict=True):
        rest = path and shapely.ops.substring(LineString(path), gone, 1e3)
        assert clear == (path is not None and not crate.intersects(rest))


@pytest.mark.parametrize("seed", seeds(15))
def test_crossings_lie_on_the_path_and_between_its_polygons(seed):
    rng, mesh, _ = world(seed)
    cells = np.array([shapely.Polygon(mesh.vertices[polygon]) for polygon in mesh.polygons])
    for path in filter(None, mesh.find_paths(mesh.vertices[:10], mesh.random_points(10, seed=rng))):
        points, line = shapely.points(path.crossings), LineString(path)
        for shapes in line, cells[path.polygons[:-1]], cells[path.polygons[1:]]:
            assert shapely.dwithin(shapes, points, 1e-8).all()
        assert (np.diff(line.project(points)) > -1e-8).all()
        assert np.array_equal(pickle.loads(pickle.dumps(path)).crossings, path.crossings)


@pytest.mark.parametrize("seed", seeds(4))
def test_a_radius_for_each_row(seed):
    rng, mesh, _ = world(seed)
    starts, goals = mesh.random_points(16, seed=rng, radius=0.4).reshape(2, -1, 2)
    radii = rng.choice([0, 0.2, 0.4], 8)
    for ask in [
        lambda a, b, radius: mesh.distances(a, b, radius=radius),
        lambda a, b, radius: mesh.distances(a, b, radius=radius, within=1),
        lambda a, b, radius: mesh.distance_matrix(a, goals, radius=radius),
        lambda a, b, radius: mesh.find_nearest(a, goals, radius=radius).goal_index,
        lambda a, b, radius: mesh.reachable(a, b, radius=radius),
        lambda a, b, radius: mesh.move_along(a, b, radius=radius),
        lambda a, b, radius: mesh.raycast(a, b, radius=radius).point,
        lambda a, b, radius: mesh.nearest_point(a + 1, radius=radius),
        lambda a, b, radius: mesh.locate(a + 1, radius=radius),
        lambda a, b, radius: mesh.component(a, radius=radius),
        lambda a, b, radius: shapely.area(mesh.visible_from(a, radius=radius)),
    ]:
        alone = [ask(starts[[i]], goals[[i]], radii[i])[0] for i in range(8)]
        np.testing.assert_allclose(ask(starts, goals, radii), alone)


def test_each_path_keeps_its_own_radius(stairs):
    paths = stairs.find_paths((1, 11), (11, 11), radius=[0.9, 0.1, 0.9])
    stairs.add_obstacle(box(5, 11.5, 7, 12))
    assert stairs.is_clear(paths).tolist() == [False, True, False]
    assert stairs.is_clear(paths[1]) and stairs.is_clear(paths[1:]).tolist() == [True, False]
    for ask in stairs.find_paths, stairs.move_along, stairs.raycast, stairs.find_nearest:
        with pytest.raises(OutsideMeshError, match="in row 2 ") as error:
            ask([A, A, (0.2, 1)], B, radius=[0.5, 0, 0.5])
        assert error.value.row == 2
    for radii in [1, 2], np.linspace(0, 1, 99):
        with pytest.raises(NavMeshError, match="radius"):
            stairs.find_paths([A] * 99, B, radius=radii)


def test_an_areas_cost_changes():
    mesh = NavMesh.from_shapes(ROOM)
    mesh.add_area("mud", box(4, 0, 8, 12), cost=2)
    mesh.set_area_cost("mud", 3)
    assert mesh.areas == {"mud": 3} and mesh.find_path(A, B).cost == pytest.approx(18)
    with pytest.raises(NavMeshError, match="no area"):
        mesh.set_area_cost("sand", 2)


def test_areas_from_a_column_of_costs():
    mesh = NavMesh.from_shapes(ROOM)
    strips = [box(2, 0, 6, 12), box(5, 0, 8, 12), box(7, 0, 9, 12)]
    land = geopandas.GeoDataFrame({"effort": [2, 5, 2]}, geometry=strips)
    mesh.add_area("land", land, cost="effort")
    assert mesh.areas == {"land=2.0": 2, "land=5.0": 5}
    assert mesh.find_path(A, B).cost == pytest.approx(3 + 5 * 2 + 2 * 5)
    assert mesh.find_path(A, B, costs={"land": 1}).cost == 10
    assert mesh.find_path(A, B, avoid="land") is None
    mesh.remove_area("land")
    assert not mesh.areas
    with pytest.raises(NavMeshError, match="no column"):
        mesh.add_area("land", land, cost="slope")


@pytest.mark.parametrize("seed", seeds(6))
def test_random_points_within_a_walk(seed):
    rng, mesh, _ = world(seed, links=seed % 2)
    (centre,) = mesh.random_points(1, seed=rng)
    costs = mesh.distances(
        centre, mesh.random_points(2000, seed=0, reachable_from=centre, max_distance=4)
    )
    inner, outer = shapely.area(mesh.isochrone(centre, [2, 4]))
    assert len(costs) == 2000 and costs.max() <= 4 + 1e-9
    assert (costs < 2).mean() == pytest.approx(inner / outer, abs=0.04)


def test_a_matrix_keeps_its_labels(stairs):
    homes = geopandas.GeoSeries(shapely.points([A, (1, 4)]), index=["ann", "bo"])
    shops = geopandas.GeoSeries([box(0, 8, 2, 9)], index=["bakery"])
    table = stairs.distance_matrix(homes, shops, labels=True)
    assert table.to_dict() == {"bakery": {"ann": pytest.approx(7), "bo": pytest.approx(4)}}


def test_a_crowd_and_a_preview_know_a_links_name(stairs):
    crowd = navmesh.Crowd(stairs)
    ids = crowd.add([A, (1, 2)], radius=0.2, speed=1, avoid=[[], ["stair"]])
    crowd.go(ids, B, within=1)
    heights = []
    for _ in range(120):
        crowd.step(0.1)
        heights.append(crowd.positions[:, 1].copy())
    direct, around = np.max(heights, axis=0)
    assert direct < 3 and around > 10
    gate = box(5, 10, 7, 12)
    assert stairs.would_block(gate, A, B, avoid="stair") and not stairs.would_block(gate, A, B)
