"""Questions that need no search, and what a game loop asks of paths."""

import numpy as np
import pytest
import shapely
from oracle import (
    CLOSE,
    ROOM,
    Oracle,
    all_pairs,
    assert_avoids,
    line_length,
    random_shapes,
    seeds,
    walls_of,
)
from shapely import box

from navmesh import NavMesh, OutsideMeshError


def scene(seed):
    rng = np.random.default_rng(seed)
    obstacles = random_shapes(rng, 20)
    return rng, obstacles, Oracle(obstacles), NavMesh.from_shapes(ROOM, obstacles)


@pytest.mark.parametrize("seed", seeds(15))
def test_locate_nearest_point_and_wall_distance(seed):
    rng, _, oracle, mesh = scene(seed)
    points = rng.uniform(-2, 14, (200, 2))
    marks = shapely.points(points)
    polygons = mesh.locate(points)
    assert ((polygons >= 0) == shapely.covers(oracle.free, marks)).all()
    for mark, polygon in zip(marks, polygons, strict=True):
        assert mesh.locate(mark) == (polygon if polygon >= 0 else None)
        assert polygon < 0 or shapely.Polygon(mesh.vertices[mesh.polygons[polygon]]).covers(mark)
    nearest = mesh.nearest_point(points)
    np.testing.assert_allclose(
        np.hypot(*(nearest - points).T), shapely.distance(oracle.free, marks), atol=CLOSE
    )
    assert (mesh.locate(nearest) >= 0).all()
    np.testing.assert_allclose(
        mesh.wall_distance(points), shapely.distance(oracle.free.boundary, marks), atol=CLOSE
    )
    parts = shapely.STRtree(shapely.get_parts(oracle.free)).query(marks, "within")
    pairs = set(zip(parts[1], mesh.component(points)[parts[0]], strict=True))
    assert len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs})


@pytest.mark.parametrize("seed", seeds(30))
def test_a_ray_is_clear_just_when_the_shortest_path_is_straight(seed):
    rng, _, oracle, mesh = scene(seed)
    ends = oracle.random_ends(rng, 16)
    starts, goals = all_pairs(ends)
    detour = oracle.matrix(ends).ravel() - np.hypot(*(goals - starts).T)
    sure = (detour < 2e-6) | (detour > CLOSE)
    whole = (np.hstack([starts, goals]) % 0.5 == 0).all(axis=1)
    assert (mesh.raycast(starts, goals).hit == (detour > CLOSE))[sure & whole].all()


@pytest.mark.parametrize("seed", seeds(15))
def test_rays_stop_at_the_first_wall(seed):
    rng, _, oracle, mesh = scene(seed)
    starts, ends = mesh.random_points(100, seed=seed), rng.uniform(-2, 14, (100, 2))
    hits = mesh.raycast(starts, ends)
    blocked = shapely.difference(shapely.linestrings(np.stack([starts, ends], axis=1)), oracle.free)
    assert (hits.hit == ~shapely.is_empty(blocked)).all()
    reach = shapely.distance(blocked, shapely.points(starts))
    np.testing.assert_allclose(np.hypot(*(hits.point - starts).T), reach, atol=1e-3)
    assert (np.einsum("ij,ij->i", hits.normal, ends - starts)[hits.hit] < 0).all()
    assert [mesh.raycast(a, b) for a, b in zip(starts, ends, strict=True)] == list(hits)
    assert (mesh.component(hits.point[hits.hit]) == mesh.component(starts[hits.hit])).all()


@pytest.mark.parametrize("seed", seeds(15))
def test_sliding_agents_never_pass_a_wall(seed):
    rng, _, _, mesh = scene(seed)
    points, push = mesh.random_points(100, seed=seed), rng.normal(0, 0.2, (100, 2))
    for _ in range(40):
        moved = mesh.move_along(points, points + push)
        step = np.hypot(*push.T)
        assert (np.hypot(*(points + push - moved).T) <= step + 1e-6).all()
        assert (mesh.distances(points, moved) <= 3 * step).all()
        points = moved


def test_sliding_along_walls_and_into_corners():
    mesh = NavMesh.from_shapes(ROOM, [[(5, 2), (5, 10)]])
    assert mesh.move_along((1, 1), (2, 3)) == (2, 3)
    assert mesh.move_along((1, 1), (3, -1)) == (3, 0)
    assert mesh.move_along((1, 2), (-5, -1)) == (0, 0)
    x, y = mesh.move_along((4, 5), (7, 6))
    assert 5 - 1e-6 < x < 5 and y == pytest.approx(6)
    assert mesh.find_path((x, y), (6, 6)).length > 8
    assert mesh.move_along((3, 5), (7, 6), radius=1) == pytest.approx((4, 6))
    with pytest.raises(OutsideMeshError, match="row 1"):
        mesh.move_along([(1, 1), (-1, 1)], (2, 2))
    assert np.isnan(mesh.move_along([(1, 1), (-1, 1)], (2, 2), outside="skip")[1]).all()


def test_random_points_are_uniform_and_repeatable():
    _, _, oracle, mesh = scene(3)
    points = mesh.random_points(40_000, seed=1)
    assert (points == mesh.random_points(40_000, seed=1)).all()
    counts, xs, ys = np.histogram2d(*points.T, bins=4, range=[[0, 12]] * 2)
    shares = np.array(
        [[(box(x, y, x + 3, y + 3) & oracle.free).area for y in ys[:-1]] for x in xs[:-1]]
    )
    expected = shares / oracle.free.area * len(points)
    assert (np.abs(counts - expected) <= 4 * np.sqrt(expected) + 1e-6).all()


def test_positions_and_poses():
    mesh = NavMesh.from_shapes(ROOM, [box(4, 3, 6, 8), box(10, 0, 11, 12)])
    paths = mesh.find_paths([(1, 5), (1, 1), (11.5, 1)], (9, 5))
    path, line = paths[0], shapely.LineString(paths[0].points)
    distances = np.linspace(0, 12, 25)[::-1]
    expected = shapely.get_coordinates(shapely.line_interpolate_point(line, distances))
    np.testing.assert_allclose(path.position_at(distances), expected)
    np.testing.assert_allclose(
        paths.position_at([4, -1, 1]), [path.position_at(4), (1, 1), (np.nan,) * 2]
    )
    poses = path.poses(0.5)
    along = shapely.line_locate_point(line, shapely.points(poses[:, :2]))
    np.testing.assert_allclose(along, np.linspace(0, path.length, 20))
    assert poses[[0, 10, -1], 2] == pytest.approx([np.arctan2(-2, 3), 0, np.arctan2(2, 3)])


def sharpest_turn(points):
    steps = np.diff(points @ [1, 1j])
    return np.abs(np.angle(steps[1:] / steps[:-1])).max(initial=0)


@pytest.mark.parametrize("seed", seeds(15))
def test_smooth_paths_stay_free_and_keep_the_radius(seed):
    _, obstacles, _, mesh = scene(seed)
    radius, turns = 0.15 * (seed % 2), []
    ends = mesh.random_points(12, seed=seed, radius=radius)
    for path in filter(None, mesh.find_paths(ends[0], ends[1:], radius=radius)):
        smooth = mesh.smooth(path, size=1)
        assert_avoids([smooth], obstacles)
        assert shapely.LineString(smooth.points).distance(walls_of(obstacles)) >= radius - 1e-9
        assert (smooth.points[[0, -1]] == path.points[[0, -1]]).all()
        assert smooth.length == pytest.approx(line_length(smooth.points))
        assert path.length <= smooth.length + 1e-9 <= 1.3 * path.length
        turns.append(sharpest_turn(smooth.points))
    assert np.median(turns or [0]) < np.radians(10)
