"""Jumps, ladders and teleporters."""

import pickle

import numpy as np
import pytest
from oracle import (
    CLOSE,
    ROOM,
    Oracle,
    all_pairs,
    assert_avoids,
    lengths,
    line_length,
    pairwise,
    random_shapes,
    seeds,
)
from shapely import box

from navmesh import NavMesh


@pytest.mark.parametrize("seed", seeds(25))
def test_paths_with_links_are_optimal(seed):
    rng = np.random.default_rng(seed)
    obstacles = random_shapes(rng, 24)
    mesh = NavMesh.from_shapes(ROOM, obstacles)
    points = mesh.random_points(16, seed=seed)
    best, fares = Oracle(obstacles).matrix(points), {}
    for a, b in rng.permutation(12).reshape(6, 2):
        cost, two_way = rng.choice([0, 1, 5]), rng.random() < 0.5
        mesh.add_link(points[a], points[b], cost=cost, two_way=two_way)
        for i, j in [(a, b), (b, a)][: 1 + two_way]:
            best[i, j], fares[*points[i], *points[j]] = min(best[i, j], cost), cost
    for k in range(len(points)):
        best = np.minimum(best, best[:, [k]] + best[[k]])

    for each in (mesh, pickle.loads(pickle.dumps(mesh)).prepare()):
        rows = pairwise(each, points)
        np.testing.assert_allclose(lengths(rows), best, atol=CLOSE)
        np.testing.assert_allclose(each.distance_matrix(points, points), best, atol=CLOSE)
    assert (mesh.reachable(*all_pairs(points)) == np.isfinite(best).ravel()).all()
    np.testing.assert_allclose(
        mesh.find_nearest(points[3:], points[:3]).costs, best[3:, :3].min(axis=1), atol=CLOSE
    )
    paths = [path for row in rows for path in row if path is not None]
    assert_avoids(paths, obstacles)
    for path in paths:
        jumps = [path.points[leg : leg + 2] for leg in path.links]
        walked = line_length(path.points) - sum(map(line_length, jumps))
        assert path.length == pytest.approx(line_length(path.points))
        assert path.cost == pytest.approx(
            walked + sum(fares[*jump.ravel()] for jump in jumps), abs=1e-9
        )
    assert all((mesh.is_clear(row) == row.complete).all() for row in rows)


@pytest.fixture
def rooms():
    mesh = NavMesh.from_shapes(box(0, 0, 30, 10), [box(9, 0, 11, 10), box(19, 0, 21, 10)])
    return mesh, mesh.add_link((8, 5), (12, 5), cost=1, two_way=False)


def test_a_one_way_link(rooms):
    mesh, link = rooms
    path = mesh.find_path((2, 5), (18, 5))
    assert list(path) == [(2, 5), (8, 5), (12, 5), (18, 5)]
    assert (path.links, path.length, path.cost) == ((1,), 16, 13)
    assert list(path.polygons) == [mesh.locate((2, 5)), mesh.locate((18, 5))]
    assert list(mesh.find_path((8, 5), (12, 5))) == [(8, 5), (12, 5)]
    assert mesh.find_path((18, 5), (2, 5)) is None
    assert mesh.smooth(path).links == (1,)
    assert mesh.links[link] == ((8, 5), (12, 5), 1, False)
    mesh.remove_link(link)
    assert not mesh.is_clear(path) and mesh.find_path((2, 5), (18, 5)) is None


def test_partial_paths_and_random_points_follow_links(rooms):
    mesh, _ = rooms
    path = mesh.find_path((2, 5), (28, 5), partial=True)
    assert not path.complete and list(path)[-1] == (19, 5)
    assert mesh.random_points(200, seed=0, reachable_from=(2, 5))[:, 0].max() == pytest.approx(
        19, abs=0.5
    )
    assert mesh.random_points(200, seed=0, reachable_from=(15, 5))[:, 0].min() >= 11


@pytest.mark.parametrize("built", [False, True])
def test_a_link_on_a_wall_is_used_from_beside_it(built):
    floors = [box(0, 0, 10, 10), box(20, 0, 30, 10)]
    mesh = NavMesh.from_shapes(floors, [box(4, 6, 6, 8)], agent_radius=0.5 * built)
    stair = mesh.add_link((10, 2), (20, 2))
    path = mesh.find_path((1, 2), (29, 2), radius=0.5)
    assert path.points[:, 0] == pytest.approx([1, 9.5, 20.5, 29]) and path.links == (1,)
    assert path.cost == pytest.approx(28) and mesh.is_clear(path)
    mesh.add_obstacle(box(8, 4, 9, 5))
    assert mesh.is_clear(path)
    mesh.remove_link(stair)
    mesh.add_link((6, 6), (20, 2), cost=0)  # at an obstacle's corner
    assert mesh.reachable((1, 2), (29, 2), radius=0.5)


def test_a_link_in_a_corner_that_the_agent_cannot_get_into():
    mesh = NavMesh.from_shapes([box(0, 0, 10, 10), box(20, 0, 30, 10)])
    mesh.add_link((10, 10), (25, 5))
    assert mesh.reachable((5, 5), (25, 5)) and not mesh.reachable((5, 5), (25, 5), radius=0.5)


def test_a_link_on_a_thin_wall_serves_both_sides():
    mesh = NavMesh.from_shapes([box(0, 0, 10, 10), box(20, 0, 30, 10)], [[(5, 0), (5, 10)]])
    mesh.add_link((5, 5), (25, 5), cost=1, two_way=False)
    assert mesh.distances([(1, 5), (9, 5)], (25, 5), radius=0.5) == pytest.approx([4.5, 4.5])
    assert not mesh.reachable((1, 5), (9, 5), radius=0.5)


def test_a_link_needs_room_at_both_ends(rooms):
    mesh, _ = rooms
    assert mesh.find_path((2, 5), (18, 5), radius=0.9).links == (1,)
    assert mesh.find_path((2, 5), (15, 5), radius=1.1).points[1:3].ravel() == pytest.approx(
        [7.9, 5, 12.1, 5]
    )
    assert mesh.find_path((2, 5), (15, 5), radius=1.1).cost == pytest.approx(5.9 + 1 + 2.9)
    crate = mesh.add_obstacle(box(11.5, 4, 13, 6))
    assert not mesh.reachable((2, 5), (18, 5))
    mesh.remove_obstacle(crate)
    mesh.add_area("mud", box(0, 0, 9, 10), cost=3)
    assert mesh.find_path((2, 5), (18, 5)).cost == pytest.approx(3 * 6 + 1 + 6)
