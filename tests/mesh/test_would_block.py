"""A preview of an obstacle agrees with adding it."""

import pickle

import numpy as np
import pytest
import shapely
from oracle import ROOM, random_shape, random_shapes, seeds
from shapely import box

from navmesh import NavMesh, NavMeshError
from navmesh.routing import blocking
from navmesh.scene import agent_mesh


@pytest.fixture
def trials(monkeypatch):
    """The previews that made the edit on a copy."""
    found, context_for = [], blocking.context_for
    monkeypatch.setattr(
        blocking, "context_for", lambda *a, **k: found.append(1) or context_for(*a, **k)
    )
    return found


def really(mesh, shape, starts, goals, **options):
    before, handle = mesh.reachable(starts, goals, **options), mesh.add_obstacle(shape)
    after = mesh.reachable(starts, goals, **options)
    mesh.remove_obstacle(handle)
    return before & ~after


def any_shape(rng):
    kind = rng.integers(8)
    if kind == 0:
        return shapely.box(*(low := rng.integers(0, 8, 2)), *(low + rng.integers(3, 6))).exterior
    if kind == 1:
        return shapely.Point(rng.integers(0, 13, 2))
    if kind == 2:
        return shapely.Point(rng.uniform(0, 12, 2)).buffer(3, quad_segs=3) - random_shape(rng, 2)
    return shapely.GeometryCollection([random_shape(rng) for _ in range(kind - 2)])


@pytest.mark.parametrize("seed", seeds(36))
def test_it_agrees_with_adding_the_obstacle(seed, trials):
    rng = np.random.default_rng(seed)
    turn = np.exp(1j * rng.uniform(0, 7) * (seed % 2))
    scale, origin, crs = (
        (1e-4, 20 + 5j, 4326) if seed % 9 == 8 else (1, 5e6 * (seed % 7 == 3), None)
    )

    def place(points):
        return (np.array(points, float).view(complex) * turn * scale + origin).view(float)

    def move(shapes):
        return shapely.transform(shapes, place)

    mesh = NavMesh.from_shapes(move(ROOM), move(random_shapes(rng)), crs=crs)
    mesh.add_obstacle(move(random_shape(rng)))
    mesh.add_area("door", move(random_shape(rng)))
    for a, b in mesh.random_points(4 * (seed % 4 > 1), seed=seed).reshape(-1, 2, 2):
        mesh.add_link(a, b, two_way=bool(rng.integers(2)))
    blocked = 0
    for step in range(16):
        radius = rng.choice([0, 0, 0.2, 0.49, 0.5]) * (11 if crs else 1)
        options = {"radius": radius, "avoid": ["door"][: step % 2]}
        points = rng.uniform(0, 12, (16, 2)) if step % 4 else rng.integers(0, 25, (16, 2)) / 2
        rows = move(any_shape(rng)), place(points[:12]), place(points[::-1][:12])
        found = mesh.would_block(*rows, **options)
        assert found.tolist() == really(mesh, *rows, **options).tolist()
        blocked += found.sum()
    assert blocked and len(trials) < 16


@pytest.mark.parametrize("radius", [0, 0.3, 0.49])
@pytest.mark.parametrize("seed", seeds(3))
def test_towers_on_tiles_need_no_edit(seed, radius, monkeypatch):
    rng = np.random.default_rng(seed)
    free = rng.random((14, 14)) > 0.3
    mesh, tiles = NavMesh.from_grid(free), np.argwhere(free)[:, ::-1]
    starts, goals = rng.choice(tiles, (2, 30)) + 0.5
    towers = shapely.box(*(some := rng.choice(tiles, 25)).T, *(some + 1).T)
    expected = [really(mesh, tower, starts, goals, radius=radius) for tower in towers]
    mesh.reachable(starts, goals, radius=radius)
    before = pickle.dumps(mesh)
    monkeypatch.delattr(agent_mesh, "patched")
    found = [mesh.would_block(tower, starts, goals, radius=radius) for tower in towers]
    assert np.array_equal(found, expected) and np.any(found) and pickle.dumps(mesh) == before


def test_a_wall_across_a_long_winding_corridor():
    teeth = [box(x, 2 * (x % 4 == 1), x + 1, 8 + 2 * (x % 4 == 1)) for x in range(1, 400, 2)]
    mesh, xs = NavMesh.from_shapes(box(0, 0, 401, 10), teeth), np.arange(0, 401, 20) + 0.5
    starts = np.column_stack([xs, np.full(len(xs), 5)])
    for radius in 0, 0.3:
        for x in 10, 210, 390:
            found = mesh.would_block([(x, 5), (x + 1, 5)], starts, (400.5, 5), radius=radius)
            assert (found == (xs < x)).all()


def test_touching_covering_and_links():
    mesh, ends = NavMesh.from_shapes(ROOM, [box(0, 5, 6, 6)]).prepare(), ((1, 1), (1, 11))
    assert mesh.would_block(box(6, 6, 12, 7), *ends) is True
    assert mesh.would_block(box(6.001, 6, 12, 7), *ends) is False
    assert mesh.would_block(box(0, 0, 2, 2), (1, 1), [(1, 1), (9, 9), (3, 5.5)]).tolist() == [
        1,
        1,
        0,
    ]
    assert mesh.would_block(box(-1, -1, 13, 13), *ends)
    assert mesh.would_block(ROOM, (0, 0), (12, 12))
    assert mesh.would_block(ROOM, np.zeros((0, 2)), (1, 1)).shape == (0,)
    mesh.add_link((2, 2), (2, 10), two_way=False)
    assert mesh.would_block(box(6, 6, 12, 7), ends, ends[::-1]).tolist() == [False, True]
    assert mesh.would_block([box(6, 6, 12, 7), box(1.5, 1.5, 3, 3)], *ends)
    assert mesh.prepared and not mesh.obstacles and mesh.add_obstacle(box(8, 8, 9, 9)) == 2
    with pytest.raises(NavMeshError, match="shape"):
        mesh.would_block(shapely.Polygon(), *ends)


def test_a_line_of_no_length_is_nothing():
    mesh, line = NavMesh.from_shapes(ROOM), shapely.LineString([(1, 1), (1, 1)])
    rows = line, [(1.1, 1)], [(5, 5)]
    assert mesh.would_block(*rows, radius=0.3) == really(mesh, *rows, radius=0.3) == [False]


def test_a_close_call_leaves_nothing_behind(trials):
    mesh, ends = NavMesh.from_shapes(ROOM, [box(0, 5, 6, 6)]), ((1, 1), (1, 11))
    assert not mesh.would_block(box(7, 5, 12, 6), *ends, radius=0.5)
    assert mesh.would_block(box(6.999, 5, 12, 6), *ends, radius=0.5) and len(trials) == 2
    mesh.add_obstacle(box(9, 9, 10, 10))  # with the handle that the trials had
    assert mesh.reachable(*ends, radius=0.5)
