"""Every way to a shortest length, against brute force."""

import numpy as np
import pytest
import shapely
from oracle import (
    CLOSE,
    ROOM,
    Oracle,
    all_pairs,
    area_of,
    assert_avoids,
    assert_sound,
    lengths,
    line_length,
    pairwise,
    random_shapes,
    seeds,
)

from navmesh import Grid, NavMesh


def scene(seed):
    rng = np.random.default_rng(seed)
    obstacles = random_shapes(rng, 24)
    oracle = Oracle(obstacles)
    ends = oracle.random_ends(rng, 14)
    return rng, obstacles, oracle, ends, oracle.matrix(ends)


@pytest.mark.parametrize("seed", seeds(60))
def test_random_scenes(seed):
    _, obstacles, oracle, ends, expected = scene(seed)
    mesh = NavMesh.from_shapes(ROOM, obstacles)
    assert_sound(mesh)
    assert area_of(mesh) == pytest.approx(oracle.free.area, abs=1e-3)
    for method in ("funnel", "centers"):
        rows = pairwise(mesh, ends, method=method)
        assert (lengths(rows) >= expected - CLOSE).all()
        assert (np.isfinite(lengths(rows)) == np.isfinite(expected)).all()
        assert_avoids([path for row in rows for path in row], obstacles)
        assert all((mesh.is_clear(row) == row.complete).all() for row in rows)
    assert (mesh.reachable(*all_pairs(ends)) == np.isfinite(expected).ravel()).all()
    for _ in ("searched", "prepared"):
        rows = pairwise(mesh, ends)
        np.testing.assert_allclose(lengths(rows), expected, atol=CLOSE)
        assert_avoids([path for row in rows for path in row], obstacles)
        assert all((mesh.is_clear(row) == row.complete).all() for row in rows)
        twice = np.vstack([ends, ends])
        np.testing.assert_allclose(
            mesh.distance_matrix(ends, twice)[:, : len(ends)], lengths(rows), atol=1e-9
        )
        np.testing.assert_allclose(
            mesh.distances(*all_pairs(ends)), lengths(rows).ravel(), atol=1e-9
        )
        mesh.prepare()


@pytest.mark.parametrize("seed", seeds(40))
def test_random_scenes_turned_and_moved(seed):
    rng, obstacles, _, ends, expected = scene(1000 + seed)
    angle, scale = rng.uniform(0, 7), 10.0 ** rng.integers(-6, 7)
    turn = scale * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    shift = scale * rng.choice([0, 100, 5e6])

    def move(points):
        return points @ turn + shift

    mesh = NavMesh.from_shapes(shapely.transform(ROOM, move), shapely.transform(obstacles, move))
    funnels = pairwise(mesh, move(ends), method="funnel")
    assert (lengths(funnels) / scale >= expected - CLOSE).all()
    for _ in ("searched", "prepared"):
        rows = pairwise(mesh, move(ends))
        np.testing.assert_allclose(lengths(rows) / scale, expected, atol=CLOSE)
        assert all((mesh.is_clear(row) == row.complete).all() for row in rows + funnels)
        mesh.prepare()


@pytest.mark.parametrize("seed", seeds(20))
def test_random_grids(seed):
    rng = np.random.default_rng(seed)
    walkable = rng.random((12, 12)) > rng.uniform(0.1, 0.4)
    oracle = Oracle([shapely.box(x, y, x + 1, y + 1) for y, x in np.argwhere(~walkable)])
    ends = oracle.random_ends(rng, 14)
    mesh, expected = NavMesh.from_grid(Grid(walkable)), oracle.matrix(ends)
    np.testing.assert_allclose(lengths(pairwise(mesh, ends)), expected, atol=CLOSE)
    np.testing.assert_allclose(lengths(pairwise(mesh.prepare(), ends)), expected, atol=CLOSE)


@pytest.mark.parametrize("seed", seeds(4))
def test_landmarks_floods_and_the_index_agree_on_large_grids(seed):
    rng = np.random.default_rng(seed)
    mesh = NavMesh.from_grid(Grid(rng.random((60, 60)) > rng.uniform(0.1, 0.35), angle=seed % 2))
    ends = np.vstack([mesh.random_points(20, seed=seed), rng.choice(mesh.vertices, 20)])
    flooded = mesh.distance_matrix(ends, ends)
    np.testing.assert_allclose(lengths(pairwise(mesh, ends)), flooded, atol=1e-8)
    mesh.prepare()
    np.testing.assert_allclose(lengths(pairwise(mesh, ends)), flooded, atol=1e-8)
    np.testing.assert_allclose(mesh.distance_matrix(ends, ends), flooded, atol=1e-8)


@pytest.mark.parametrize("seed", seeds(10))
def test_crowds_and_nearest_goals(seed):
    _, obstacles, _, ends, expected = scene(2000 + seed)
    mesh = NavMesh.from_shapes(ROOM, obstacles)
    crowd = np.tile(ends, (5, 1))
    starts = np.vstack([crowd, ends[[1] * len(crowd)], ends[2:3]])
    goals = np.vstack([ends[[0] * len(crowd)], crowd, ends[3:4]])
    paths = mesh.find_paths(starts, goals, workers=2)
    wanted = [*np.tile(expected[0], 5), *np.tile(expected[1], 5), expected[2, 3]]
    np.testing.assert_allclose(paths.lengths, wanted, atol=CLOSE)
    assert_avoids(paths, obstacles)
    for path, start, goal in zip(paths, starts, goals, strict=True):
        if path is not None:
            assert (path.points[[0, -1]] == [start, goal]).all()
            assert line_length(path.points) == pytest.approx(path.length)

    nearest = mesh.find_nearest(ends[3:], ends[:3])
    np.testing.assert_allclose(nearest.lengths, expected[3:, :3].min(axis=1), atol=CLOSE)
    for path, index in zip(nearest, nearest.goal_index, strict=True):
        assert index == -1 if path is None else (path.points[-1] == ends[index]).all()
    rough = mesh.find_nearest(ends[3:], ends[:3], method="funnel")
    assert (rough.lengths >= nearest.lengths - 1e-9).all()
    assert (rough.complete == nearest.complete).all()


@pytest.mark.parametrize("seed", seeds(10))
def test_polygons_of_a_path_are_neighbours_that_cover_it(seed):
    _, obstacles, _, ends, _ = scene(3000 + seed)
    mesh = NavMesh.from_shapes(ROOM, obstacles)
    for path in filter(None, mesh.find_paths(ends[0], ends[1:])):
        crossed = path.polygons
        assert all(b in mesh.neighbors[a] for a, b in zip(crossed[:-1], crossed[1:], strict=True))
        cover = shapely.union_all(
            [shapely.Polygon(mesh.vertices[mesh.polygons[i]]) for i in crossed]
        )
        assert cover.buffer(1e-7).covers(shapely.geometry.shape(path))


@pytest.mark.parametrize("width", [1, 5, 8])
def test_a_lattice_of_pillars_is_full_of_ties(width, monkeypatch):
    monkeypatch.setattr("navmesh.index.payoff._FEW_SIGHTS", np.inf)  # so an index is built
    places = 10 * np.indices((7, 7)).reshape(2, -1) + 1
    mesh = NavMesh.from_shapes(shapely.box(0, 0, 70, 70), shapely.box(*places, *places + width))
    ends = np.vstack([mesh.random_points(25, seed=width), mesh.vertices[::8]])
    searched = lengths(pairwise(mesh, ends))
    np.testing.assert_allclose(mesh.distance_matrix(ends, ends), searched, atol=1e-9)
    np.testing.assert_allclose(lengths(pairwise(mesh.prepare(), ends)), searched, atol=1e-9)


def test_a_flood_goes_on_where_its_last_slice_ended():
    """Corners in line all see each other, so this flood is longer than one slice."""
    x = 3 * np.arange(1200) + 1
    mesh = NavMesh.from_shapes(shapely.box(0, 0, 3601, 20), shapely.box(x, 9, x + 1, 10))
    homes, shop = mesh.random_points(60, seed=0), (0.5, 9.5)
    expected = [mesh.find_path(home, shop).length for home in homes]
    np.testing.assert_allclose(mesh.distances(homes, shop), expected)
    np.testing.assert_allclose(mesh.distance_matrix([shop, shop], homes), [expected] * 2)
