"""Goals that are shapes, `within`, `via` and `max_distance`."""

import itertools

import numpy as np
import pytest
import shapely
from brute import costs_to, moved, world
from oracle import ROOM, Oracle, assert_avoids, line_length, random_shape, seeds
from shapely import LineString, Point, box

from navmesh import NavMesh, NavMeshError, OutsideMeshError


@pytest.fixture
def room():
    return NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)])


@pytest.mark.parametrize("seed", seeds(60))
def test_a_path_ends_at_the_cheapest_part_of_a_shape(seed):
    shift = 3e6 * (seed % 5 == 4)
    rng, mesh, obstacles = world(seed, links=seed % 4 == 3, shift=shift)
    starts = Oracle([moved(o, -shift) for o in obstacles]).random_ends(rng, 12) + shift
    shapes = moved(random_shape(rng), shift), obstacles[0], Point(rng.integers(0, 12, 2) + shift)
    for shape, within in [*itertools.product(shapes[:2], (0, 1.1)), (shapes[2], 2.3)]:
        paths = mesh.find_paths(starts, shape, within=within, outside="skip")
        costs, slow = (
            np.nan_to_num(paths.costs, nan=np.inf, posinf=np.inf),
            costs_to(mesh, starts, shape, within),
        )
        chords = 1e-4 * within  # the samples of a range lie a little inside it
        assert (costs <= slow + chords + 1e-6).all() and (costs >= slow - 0.011).all()
        assert_avoids(paths, obstacles, moved(ROOM, shift))
        for start, path in zip(starts, paths, strict=True):
            if path is not None:
                assert path[0] == tuple(start) and mesh.is_clear(path)
                assert shape.distance(Point(path[-1])) <= within + 1e-5
                assert path.length == pytest.approx(line_length(path.points), abs=1e-7)


@pytest.mark.parametrize("seed", seeds(10))
def test_shapes_across_priced_ground(seed):
    rng, mesh, _ = world(seed, areas=True, links=seed % 2)
    starts, shape = mesh.random_points(4, seed=rng), random_shape(rng)
    paths = mesh.find_paths(starts, shape, within=0.5, outside="skip")
    slow = costs_to(mesh, starts, shape, 0.5, step=0.05)
    for start, path, cost in zip(starts, paths, slow, strict=True):
        assert (path is None) == np.isinf(cost)
        if path is not None:
            assert 0.95 * cost - 0.1 <= path.cost <= 1.01 * cost + 1e-9 and mesh.is_clear(path)
            assert path.cost <= mesh.find_path(start, path[-1]).cost + 1e-6


def test_lengths_are_exact(room):
    assert list(room.find_path((1, 5), box(4, 3, 6, 8))) == [(1, 5), (4, 5)]
    door = room.find_path((1, 5), LineString([(9, 0), (9, 10)]))
    assert door.length == pytest.approx(13**0.5 + 5, rel=1e-14)
    assert room.find_path((1, 1), (9, 2), within=3).length == pytest.approx(65**0.5 - 3, rel=1e-14)
    assert room.find_path((1, 5), (5, 5), within=1).length == pytest.approx(3)
    assert room.find_path((1, 5), box(-1, -1, 11, 11)).length == 0
    assert room.find_path((1, 1), shapely.MultiPoint([(9, 9), (1, 3)])).length == 2


def test_an_agent_with_a_radius_stops_when_it_touches_a_building(room):
    path = room.find_path((1, 5), box(4, 3, 6, 8), radius=0.5)
    assert path.length == pytest.approx(2.5, rel=0.005) and room.is_clear(path)


def test_shapes_out_of_reach(room):
    cellar = box(4.5, 4, 5, 5)
    with pytest.raises(OutsideMeshError, match="goal"):
        room.find_path((1, 4.5), cellar)
    assert room.find_path((1, 4.5), cellar, snap=0.6).length == pytest.approx(3)
    room.add_obstacle([(8, 0), (8, 10)])
    assert room.find_path((1, 1), box(9, 0, 10, 2)) is None
    near = room.find_path((1, 1), box(9, 0, 10, 2), partial=True)
    assert not near.complete and near[-1] == pytest.approx((8, 1))


def test_other_searches_go_to_the_same_end(room):
    door = LineString([(9, 0), (9, 10)])
    assert room.find_path((1, 5), door, "funnel")[-1] == pytest.approx((9, 3))
    assert room.trace((1, 5), door).expanded > 0
    assert not room.find_path((1, 5), door, max_expansions=1).complete


@pytest.mark.parametrize("seed", seeds(12))
def test_batches_matrices_and_nearest_goals_agree(seed):
    rng, mesh, _ = world(seed, links=seed % 2)
    starts = mesh.random_points(6, seed=rng)
    goals = [random_shape(rng), tuple(mesh.random_points(1, seed=rng)[0]), random_shape(rng)]
    columns = np.array([mesh.distances(starts, [goal], outside="skip") for goal in goals]).T
    np.testing.assert_allclose(mesh.distance_matrix(starts, goals, outside="skip"), columns)
    rows = mesh.distances(starts, goals * 2, outside="skip", workers=2)
    np.testing.assert_allclose(rows, columns[range(6), [0, 1, 2] * 2])
    nearest = mesh.find_nearest(starts, goals, outside="skip", max_distance=5)
    least = np.nanmin(columns, axis=1)
    np.testing.assert_allclose(nearest.costs, np.where(least <= 5, least, np.inf))
    np.testing.assert_allclose(columns[range(6), nearest.goal_index][least <= 5], least[least <= 5])
    if not mesh.links:
        np.testing.assert_allclose(mesh.distance_matrix(goals, starts, outside="skip"), columns.T)


@pytest.mark.parametrize("seed", seeds(12))
def test_max_distance_cuts_a_matrix_short(seed):
    rng, mesh, _ = world(seed, links=seed % 2)
    radius = 0.2 * (seed % 3 == 0)
    points = mesh.random_points(9, seed=rng, radius=radius)
    for sources, targets in (points[:3], points), (points, points[:3]):
        full = np.array([mesh.distances(source, targets, radius=radius) for source in sources])
        short = mesh.distance_matrix(sources, targets, max_distance=5, radius=radius)
        np.testing.assert_allclose(short, np.where(full <= 5, full, np.inf), atol=1e-9)


@pytest.mark.parametrize("seed", seeds(12))
def test_a_path_through_waypoints_is_its_legs(seed):
    rng, mesh, _ = world(seed, links=seed % 2)
    stops = mesh.random_points(5, seed=rng)
    path = mesh.find_path(stops[0], stops[-1], via=stops[1:-1])
    cost = mesh.distances(stops[:-1], stops[1:]).sum()
    assert (path is None) == np.isinf(cost)
    if path is not None:
        assert path.cost == pytest.approx(cost) and mesh.is_clear(path)
        assert path.length == pytest.approx(line_length(path.points))
        curve = mesh.smooth(path)
        assert (
            mesh.is_clear(curve) and LineString(curve).distance(shapely.points(stops)).max() < 1e-9
        )
        assert mesh.distances(stops[:2], stops[-1], via=stops[1:-1])[0] == pytest.approx(cost)


def test_a_waypoint_on_a_thin_wall_is_no_way_through():
    mesh = NavMesh.from_shapes(box(0, 0, 10, 10), [[(5, 0), (5, 5)]])
    assert mesh.find_path((2, 1), (8, 1), via=(5, 1)).length == pytest.approx(12)
    assert list(mesh.find_path((2, 1), (2, 1), via=[(2, 1)] * 2)) == [(2, 1), (2, 1)]
    assert mesh.find_path((2, 1), box(0, 8, 4, 9), via=(3, 1), within=1).length == pytest.approx(7)


def test_refusals(room):
    zone = box(0, 0, 1, 1)
    for call, words in [
        (lambda: room.find_path((1, 1), (2, 2), within=-1), "within"),
        (lambda: room.find_path((1, 1), shapely.Polygon()), "empty"),
        (lambda: room.find_path((1, 1), (2, 2), via=[(1, 2), (5, 5)]), "via .* row 1"),
        (lambda: room.find_paths([(1, 1)] * 3, (2, 2), within=[1, 2]), "within"),
        (lambda: room.distance_matrix(zone, zone), "shapes"),
        (lambda: room.find_nearest((1, 1), zone, via=(2, 2)), "via"),
    ]:
        with pytest.raises(NavMeshError, match=words):
            call()
