import numpy as np
import pytest
import shapely
from levels import random_level, random_stack
from oracle import ROOM, random_shapes, seeds

import navmesh.surface.build
from navmesh import NavMesh


def all_pairs(points):
    return points.repeat(len(points), axis=0), np.tile(points, (len(points), 1))


def assert_on_the_ground(mesh, path):
    """Halfway along each leg that is no riser, the line is at the height of the ground."""
    a, b = path.points[:-1], path.points[1:]
    middles = (a + b)[np.hypot(*(b - a)[:, :2].T) > 1e-4] / 2
    assert mesh.height_at(middles) == pytest.approx(middles[:, 2], abs=1e-4)
    assert path.length == pytest.approx(np.linalg.norm(b - a, axis=1).sum())
    assert path.cost == pytest.approx(np.hypot(*(b - a)[:, :2].T).sum())


@pytest.mark.parametrize("seed", [*seeds(18), 82, 87])  # a pinch between sheets; a tight spiral
def test_every_search_gives_the_shortest_lengths(seed):
    rng, level = random_level(seed)
    mesh, (points, triangles) = level.mesh(), level.random_points(rng, 16)
    best, (starts, goals) = level.matrix(points, triangles).ravel(), all_pairs(points)
    expected = pytest.approx(best, abs=1e-4)
    paths = mesh.find_paths(starts, goals)
    assert paths.costs == expected
    assert mesh.distances(starts, goals, max_expansions=10**6) == expected
    assert mesh.distance_matrix(points, points).ravel() == expected
    assert mesh.distance_matrix(points, points, max_distance=1000).ravel() == expected
    assert (mesh.is_clear(paths) == np.isfinite(best)).all()
    for method in "funnel", "centers":
        rough = mesh.find_paths(starts, goals, method=method)
        assert (rough.costs >= best - 1e-4).all()
        assert (mesh.is_clear(rough) == np.isfinite(best)).all()
    for row in np.flatnonzero(np.isfinite(best))[::5]:
        path = mesh.find_path(starts[row], goals[row])
        assert path.points == pytest.approx(paths[row].points)
        assert path.points[[0, -1], :2].tolist() == [
            starts[row, :2].tolist(),
            goals[row, :2].tolist(),
        ]
        assert abs(path.points[-1, 2] - goals[row, 2]) < 1e-4
        assert_on_the_ground(mesh, path)
    mesh.prepare(progress=False)
    assert mesh.distances(starts, goals) == expected
    assert mesh.distance_matrix(points, points).ravel() == expected


@pytest.mark.parametrize("seed", seeds(18))
def test_a_wall_takes_room_on_its_own_floor_only(seed):
    rng, level = random_level(seed)
    mesh, (points, triangles) = level.mesh(), level.random_points(rng, 400)
    room = level.clearances(points, triangles)
    assert mesh.wall_distance(points) == pytest.approx(room, abs=1e-4)
    for radius in 0.2, rng.uniform(0.3, 0.95), rng.uniform(1.05, 1.8):
        found = mesh.locate(points, radius=radius) >= 0
        assert found[room > 1.006 * radius].all()
        assert not found[room < 0.999 * radius].any()


@pytest.mark.parametrize("seed", seeds(18))
def test_an_edit_equals_a_level_without_those_faces(seed):
    rng, level = random_level(seed)
    mesh, rows = level.mesh(), rng.choice(len(level.faces), 5, replace=False).tolist()
    shapes = [shapely.Polygon(level.faces[row].values()) for row in rows]
    radius, rest = rng.uniform(0.1, 0.45), level.without(rows[1:])
    points, triangles = rest.random_points(rng, 30)
    ends = *all_pairs(points), 1, "skip"
    before = mesh.find_paths(*ends, radius=radius).costs
    handles = [mesh.add_obstacle(shape) for shape in shapes[:3]]
    mesh.add_area("door", shapes[3:])
    mesh.find_paths(*ends, radius=radius, avoid="door")
    mesh.remove_obstacle(handles[0])
    found = mesh.find_paths(*ends, avoid="door").costs
    assert found == pytest.approx(rest.matrix(points, triangles).ravel(), abs=1e-4)
    fresh = rest.mesh().find_paths(*ends, radius=radius).costs
    found = mesh.find_paths(*ends, radius=radius, avoid="door").costs
    assert found == pytest.approx(fresh, rel=2e-3, nan_ok=True)
    for handle in handles[1:]:
        mesh.remove_obstacle(handle)
    assert mesh.find_paths(*ends, radius=radius).costs == pytest.approx(before, nan_ok=True)


@pytest.mark.parametrize("seed", seeds(18))
def test_seams_change_nothing_wherever_they_lie(seed, monkeypatch):
    """A flat map, crumpled and dealt out among sheets at random, against the map itself."""
    rng = np.random.default_rng(seed)
    flat = NavMesh.from_shapes(ROOM, random_shapes(rng, 8, kinds=3))
    monkeypatch.setattr(
        navmesh.surface.build,
        "sheets_of_facets",
        lambda _soup, _planes, _rings, facets, _limits: rng.integers(1, 5, facets.max() + 1),
    )
    vertices = np.column_stack([flat.vertices, 0.3 * np.sin(flat.vertices @ (1.3, 0.7))])
    mesh = NavMesh.from_surface(vertices, list(flat.polygons), agent_height=20)
    ends = *all_pairs(flat.random_points(20, seed=rng)), 1, "skip"
    for shape in [None, *random_shapes(rng, 5)]:
        if shape is not None and (flat.locate(shapely.centroid(shape)) or 0) > 0:
            flat.add_obstacle(shape), mesh.add_obstacle(shape)
        for radius in 0, 0.31, 1.13:
            expected = flat.find_paths(*ends, radius=radius).costs
            found = mesh.find_paths(*ends, radius=radius).costs
            assert found == pytest.approx(expected, rel=1e-3 * radius + 1e-8, nan_ok=True)


@pytest.mark.parametrize("seed", [*seeds(6), 35])
def test_costs_apply_on_their_own_floor(seed):
    rng = np.random.default_rng(seed)
    level = random_stack(rng)
    mesh, (points, triangles) = level.mesh(), level.random_points(rng, 10)
    best = level.matrix(points, triangles).ravel()
    mesh.add_area("all", shapely.box(-20, -20, 20, 20), cost=2, floor=(-1, 7))
    assert mesh.distances(*all_pairs(points)) == pytest.approx(2 * best, rel=0.02)
    mesh.remove_area("all")
    mesh.add_area("top", shapely.box(-20, -20, 20, 20), cost=3, floor=(5.99, 7))
    paths, (starts, goals) = mesh.find_paths(*all_pairs(points)), all_pairs(points)
    assert mesh.is_clear(paths)[np.isfinite(best)].all()
    for row in np.flatnonzero(np.isfinite(best)):
        a, b = paths[row].points[:-1], paths[row].points[1:]
        prices = np.where(np.minimum(a[:, 2], b[:, 2]) > 5.995, 3, 1)
        assert paths.costs[row] == pytest.approx(np.hypot(*(b - a)[:, :2].T) @ prices, abs=0.2)
        assert paths[row].points[[0, -1]] == pytest.approx(np.array([starts[row], goals[row]]))
