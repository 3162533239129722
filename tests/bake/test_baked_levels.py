"""Whole levels, checked against their own triangles."""

import numpy as np
import pytest
from collisions import Collisions, along
from level_parts import block, clutter, floor, soup, terrain

import navmesh
from navmesh import NavMesh
from navmesh.bake import tiling
from navmesh.formats.models import read_model


def agent(radius, step, cell):
    sizes = {"agent_radius": radius, "max_step": step, "cell_size": cell}
    return sizes | {"agent_height": 2, "max_slope": 45}


def random_lines(mesh, count):
    """Paths between random points of the same part."""
    points = mesh.random_points(4 * count, seed=1)
    parts = mesh.component(points)
    order = np.argsort(parts, kind="stable")
    pairs = np.flatnonzero(parts[order[1:]] == parts[order[:-1]])
    pairs = np.random.default_rng(0).choice(pairs, count, replace=False)
    return [path.points for path in mesh.find_paths(points[order[pairs]], points[order[pairs + 1]])]


def faults(level, lines, spacing, options):
    found = Collisions(*level).faults(np.unique(along(lines, spacing), axis=0), **options)
    return {kind: points[:3].tolist() for kind, points in found.items() if len(points)}


def test_the_check_finds_each_kind_of_fault():
    level = soup(
        floor(0, 0, 9, 9), block(2, 2, 3, 3), floor(5, 0, 9, 2, 1.9), floor(4, 6, 7, 9, 0, 4)
    )
    options = agent(0.3, 0.3, 0.1)
    for point, kinds in {
        (1, 1, 0): [],
        (1.71, 2.5, 0): ["collides"],
        (6, 1, 0): ["collides"],
        (1, 1, 0.15): ["in the air"],
        (5.5, 7.5, 2): ["steep"],
    }.items():
        assert set(kinds) <= (found := faults(level, [np.array([point] * 2)], 1, options)).keys()
        assert bool(kinds) == bool(found)


@pytest.mark.parametrize("seed", range(12))
def test_paths_through_clutter_touch_nothing(seed, monkeypatch):
    monkeypatch.setattr(tiling, "_SIDE", [384, 64][seed % 2])
    level = clutter(seed)
    options = agent(
        *[(0.3, 0.4, 0.1), (0.3, 0.25, 0.15), (0.1, 0.2, 0.1), (0.6, 0.9, 0.3)][seed % 4]
    )
    assert not faults(level, random_lines(NavMesh.bake(*level, **options), 40), 0.1, options)


@pytest.mark.parametrize("seed", range(4))
def test_tiles_threads_and_the_order_of_faces_change_little(seed, monkeypatch):
    (vertices, faces), options = clutter(seed), agent(0.3, 0.4, 0.1)
    whole = NavMesh.bake(vertices, faces, **options)
    monkeypatch.setattr(tiling, "_SIDE", 64)
    jumbled = np.random.default_rng(seed).permutation(np.vstack([faces, faces[:, [0, 0, 1]]]))
    tiled, threaded = (NavMesh.bake(vertices, jumbled, workers=n, **options) for n in (1, 3))
    assert (tiled.vertices == threaded.vertices).all()
    ends = whole.random_points(400, seed=0).reshape(2, -1, 3)
    assert tiled.distances(*ends, snap=0.1) == pytest.approx(whole.distances(*ends), abs=0.2)


def test_heights_on_fine_hills():
    x, y = np.indices((201, 201)) * 0.05
    level = soup(terrain(0.5 * np.sin(x) * np.cos(1.3 * y), 0.05))
    mesh = NavMesh.bake(*level, agent_radius=0.3, max_step=0, cell_size=0.1)
    x, y, z = mesh.random_points(2000, seed=0).T
    assert z == pytest.approx(0.5 * np.sin(x) * np.cos(1.3 * y), abs=0.1)
    assert mesh.components == 1 and len(mesh.vertices) <= 12


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("dungeon.obj", (0.6, 0.9, 0.3)),
        ("nav_test.obj", (0.6, 0.9, 0.3)),
        ("tower-big.glb", (0.2, 0.4, 0.05)),
    ],
)
def test_paths_on_published_levels_touch_nothing(data, name, sizes):
    path, options = data / "levels" / name, agent(*sizes)
    lines = random_lines(navmesh.load(path, bake=True, **options), 1000)
    vertices, faces = read_model(path)
    level = vertices[:, [0, 2, 1]], faces
    assert not faults(level, [line[:, [0, 2, 1]] for line in lines], sizes[0], options)


@pytest.mark.parametrize("cell", [0.3, 0.1])
def test_recast_s_own_test_paths_connect(data, cell):
    mesh = navmesh.load(data / "levels" / "nav_test.obj", bake=True, **agent(0.6, 0.9, cell))
    rows = np.loadtxt(data / "levels" / "nav_test.csv", delimiter=",", skiprows=1)
    assert np.isfinite(mesh.distances(rows[:, :3], rows[:, 3:], snap=0.6)).all()
