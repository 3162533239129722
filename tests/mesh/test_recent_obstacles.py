"""A query may skip the patch for a new obstacle, and must answer as if it had not."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from oracle import ROOM, random_shape, random_shapes, seeds
from shapely import box

from navmesh import NavMesh, NavMeshError, OutsideMeshError
from navmesh.scene import agent_mesh


@pytest.fixture
def patches(monkeypatch):
    made, patched = [], agent_mesh.patched
    monkeypatch.setattr(agent_mesh, "patched", lambda *a: made.append(1) or patched(*a))
    return made


def cost_of(mesh, start, goal, **options):
    try:
        path = mesh.find_path(start, goal, **options)
    except OutsideMeshError:
        return np.nan
    return path.cost if path else np.inf


def check_against_the_patch(mesh, ends, **options):
    """Asks each row as if it were the first since the edit. Returns how many needed no patch."""
    snapshot, found, spared = mesh._snapshot, [], 0

    def as_edited():
        copy = NavMesh(snapshot.with_overlay(snapshot.overlay, next_handle=snapshot.next_handle))
        return copy, copy._snapshot

    for start, goal in zip(*ends, strict=True):
        copy, own = as_edited()
        found.append(cost_of(copy, start, goal, **options))
        spared += not own.contexts
    together = as_edited()[0].find_paths(*ends, outside="skip", **options)
    whole = NavMesh(replace(snapshot))  # which knows of nothing recent
    expected = whole.distances(*ends, outside="skip", **options)
    assert found == pytest.approx(expected, rel=1e-7, nan_ok=True)
    assert together.costs == pytest.approx(expected, rel=1e-7, nan_ok=True)
    assert whole.is_clear(together)[together.complete].all()
    return spared


@pytest.mark.parametrize("seed", seeds(12))
def test_answers_equal_those_of_a_patch_as_obstacles_come_and_go(seed):
    rng = np.random.default_rng(seed)
    mesh, handles = NavMesh.from_shapes(ROOM, random_shapes(rng, 6)), []
    mesh.add_area("door", random_shape(rng))
    for _ in range(8):
        if handles and rng.random() < 0.4:
            mesh.remove_obstacle(handles.pop(rng.integers(len(handles))))
        else:
            handles.append(mesh.add_obstacle(random_shape(rng)))
        options = {"radius": rng.choice([0, 0.3]), "avoid": ["door"][: rng.integers(2)]}
        options |= {"snap": rng.choice([0, 0.5]), "partial": rng.random() < 0.2}
        check_against_the_patch(mesh, rng.uniform(0, 12, (2, 5, 2)), **options)


@pytest.mark.parametrize("radius", [0, 0.25, 0.5])
@pytest.mark.parametrize("seed", seeds(8))
def test_crates_on_tiles_that_lie_flush_with_walls_and_each_other(seed, radius):
    rng = np.random.default_rng(seed)
    cells, step = rng.random((16, 16)) > 0.1, rng.choice([1, 0.5])
    mesh = NavMesh.from_grid(cells)
    for _ in range(5):
        low = rng.integers(0, 15 / step, 2) * step
        mesh.add_obstacle(box(*low, *(low + rng.integers(1, 4, 2) * step)))
        check_against_the_patch(mesh, rng.integers(1, 32, (2, 6, 2)) / 2, radius=radius)


@pytest.mark.parametrize("radius", [0, 0.2])
@pytest.mark.parametrize("seed", seeds(6))
def test_convex_obstacles_seldom_need_a_patch(seed, radius):
    rng = np.random.default_rng(seed)
    hulls = shapely.multipoints(rng.uniform(0, 30, (60, 1, 2)) + rng.normal(0, 0.8, (60, 4, 2)))
    hulls = shapely.convex_hull(hulls)
    mesh = NavMesh.from_shapes(box(0, 0, 30, 30), hulls[:45], islands="largest")
    for hull in hulls[45:]:
        mesh.add_obstacle(hull)
    ends = NavMesh(replace(mesh._snapshot)).random_points(24, seed=0, radius=radius)
    assert check_against_the_patch(mesh, ends.reshape(2, -1, 2), radius=radius) >= 6


def test_the_way_round_a_crate_may_lead_through_a_dead_end(patches):
    mesh = NavMesh.from_shapes([box(0, 0, 20, 2), box(7, 2, 13, 9)], box(9.5, 4, 10.5, 6))
    mesh.add_obstacle(box(9.8, -1, 10.2, 5))
    corners = [(1, 1), (7, 2), (9.5, 6), (10.5, 6), (13, 2), (19, 1)]
    assert list(mesh.find_path((1, 1), (19, 1))) == corners and not patches


def test_a_crate_that_shuts_the_only_way_leaves_none():
    for crate in box(4, -1, 5, 3), box(4, 0, 5, 2), shapely.Polygon([(4, -1), (5, -1), (4.5, 2)]):
        mesh = NavMesh.from_shapes(box(0, 0, 10, 2))
        mesh.add_obstacle(crate)
        assert mesh.find_path((1, 1), (9, 1)) is None


def test_many_paths_among_many_new_obstacles_soon_have_them_patched_in(patches):
    mesh = NavMesh.from_shapes(box(0, 0, 100, 100))
    for x, y in np.ndindex(7, 7):
        mesh.add_obstacle(shapely.Point(10 * x + 20, 10 * y + 20).buffer(3))
    patches.clear()
    mesh.find_path((1, 20), (25, 20))
    assert not patches
    for y in range(15, 35):
        mesh.find_path((1, y), (99, 100 - y))
    assert len(patches) == 1


def test_a_point_snaps_to_the_same_side_before_and_after_a_patch():
    mesh = NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)])
    mesh.add_obstacle(box(5, 0.5, 6, 1))
    for each in mesh, NavMesh(replace(mesh._snapshot)):
        assert each.find_path((5, 4), (9, 9), snap=2).points[0] == pytest.approx((4, 4))
    with pytest.raises(NavMeshError, match="within"):
        mesh.find_paths((1, 1), (2, 2), within=[[1], [1, 2]])


def test_a_crate_is_not_patched_in_for_paths(patches):
    mesh = NavMesh.from_shapes(box(0, 0, 20, 10), [box(4, 3, 6, 8)]).prepare(progress=False)
    for x in range(10, 15):
        crate = mesh.add_obstacle(box(x, 1, x + 1, 2))
        assert mesh.find_path((1, 5), (9, 5), radius=0.4).complete
        assert mesh.find_path((1, 1), (9, 1)).length == 8
        round_it = mesh.distances([(x - 1, 1.5), (1, 1)], [(x + 2, 1.5), (9, 1)], radius=[0, 0.4])
        assert round_it == pytest.approx([1 + 2 * np.hypot(1, 0.5), 8])
        mesh.remove_obstacle(crate)
    mesh.add_obstacle(box(12, -1, 13, 2))
    path = mesh.find_path((11, 2), (14, 2), radius=0.4)
    turn = np.arcsin(0.4)
    assert path.length == pytest.approx(1 + 2 * (np.cos(turn) + 0.4 * turn), rel=1e-3)
    assert not patches
    assert path.polygons[[0, -1]].tolist() == mesh.locate([(11, 2), (14, 2)]).tolist()
    with pytest.raises(NavMeshError, match="snap"):
        mesh.find_path((1, 1), (2, 1), snap=-1, radius=0.1)
