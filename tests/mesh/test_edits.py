"""Obstacles that come and go."""

import pickle
import sys
import threading
from functools import partial

import numpy as np
import pytest
import shapely
from oracle import (
    CLOSE,
    ROOM,
    Oracle,
    area_of,
    assert_sound,
    lengths,
    pairwise,
    random_shape,
    random_shapes,
    seeds,
)
from shapely import box

from navmesh import NavMesh, NavMeshError


def edit_at_random(rng, mesh, live, move=lambda shape: shape):
    if live and rng.random() < 0.4:
        handle = rng.choice(list(live))
        mesh.remove_obstacle(handle)
        del live[handle]
    else:
        shape = random_shape(rng)
        live[mesh.add_obstacle(move(shape))] = shape


@pytest.mark.parametrize("seed", seeds(30))
def test_edits_agree_with_brute_force(seed):
    rng = np.random.default_rng(seed)
    angle = rng.uniform(0, 7) * (seed % 2)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])

    def place(points):
        return points @ turn + 5e6 * (seed % 4 == 3)

    def move(shapes):
        return shapely.transform(shapes, place)

    fixed, live = random_shapes(rng, 10), {}
    mesh = NavMesh.from_shapes(move(ROOM), move(fixed))
    for step in range(30):
        edit_at_random(rng, mesh, live, move)
        if step % 10 == 9:
            oracle = Oracle([*fixed, *live.values()])
            ends = oracle.random_ends(rng, 10)
            assert_sound(mesh)
            assert area_of(mesh) == pytest.approx(oracle.free.area, abs=1e-3)
            np.testing.assert_allclose(
                lengths(pairwise(mesh, place(ends))), oracle.matrix(ends), atol=CLOSE
            )
            mesh = pickle.loads(pickle.dumps(mesh.prepare()))


@pytest.mark.parametrize("seed", seeds(8))
def test_edits_with_a_radius_agree_with_a_fresh_build(seed):
    rng = np.random.default_rng(seed)
    fixed, live, own = random_shapes(rng, 6), {}, 0.13 * (seed % 2)
    mesh = NavMesh.from_shapes(ROOM, fixed, agent_radius=own)
    for step in range(12):
        edit_at_random(rng, mesh, live)
        if step % 3 == 2:
            fresh = NavMesh.from_shapes(ROOM, [*fixed, *live.values()], agent_radius=0.29)
            ends = fresh.random_points(8, seed=step)
            found = lengths(pairwise(mesh, ends, radius=0.29))
            np.testing.assert_allclose(found, lengths(pairwise(fresh, ends)), rtol=1e-4)


def ragged_shape(rng):
    """A star, a ring or a winding wall, with dents that an agent may not fit."""
    count, kind = rng.choice([5, 12, 150]), rng.integers(3)
    outline = rng.uniform(1, rng.choice([1.1, 2.5]), count) * np.exp(
        2j * np.pi * np.arange(count) / count
    )
    points = (outline + complex(*rng.uniform(0, 12, 2))).view(float).reshape(-1, 2)
    star = shapely.Polygon(points)
    ring = star - shapely.affinity.scale(star, 0.6, 0.6, origin="centroid")
    return (star, ring, shapely.LineString(points[1:]))[kind]


@pytest.mark.parametrize("seed", seeds(8))
def test_ragged_shapes_take_the_space_that_they_would_in_a_fresh_build(seed):
    rng = np.random.default_rng(seed)
    fixed, radius, live = random_shapes(rng, 5), rng.uniform(0.05, 0.5), {}
    mesh = NavMesh.from_shapes(ROOM, fixed, agent_radius=radius)
    for step in range(6):
        if step % 3 == 2:
            mesh.remove_obstacle(handle := rng.choice(list(live)))
            del live[handle]
        shape = ragged_shape(rng)
        live[mesh.add_obstacle(shape)] = shape
        if rng.random() < 0.6 or step == 5:
            shapes = [*fixed, *live.values()]
            fresh = NavMesh.from_shapes(ROOM, shapes, agent_radius=radius)
            assert area_of(mesh) == pytest.approx(area_of(fresh), abs=0.02 * radius)
            cells = [shapely.Polygon(mesh.vertices[polygon]) for polygon in mesh.polygons]
            near = shapely.STRtree(cells).query(shapes, "dwithin", radius * (1 - 1e-9))
            assert not near.size
    assert_sound(mesh)


def test_landmarks_stay_true_after_edits():
    rng = np.random.default_rng(0)
    fixed = [box(x, y, x + 1, y + 1) for y, x in np.argwhere(rng.random((40, 40)) < 0.2)]
    added = [shapely.Point(p).buffer(1.5, quad_segs=2) for p in rng.uniform(0, 40, (15, 2))]
    mesh, fresh = (
        NavMesh.from_shapes(box(0, 0, 40, 40), shapes) for shapes in (fixed, fixed + added[5:])
    )
    for handle in [mesh.add_obstacle(shape) for shape in added][:5]:
        mesh.remove_obstacle(handle)
    ends = fresh.random_points(30, seed=1)
    np.testing.assert_allclose(
        lengths(pairwise(mesh, ends)), fresh.distance_matrix(ends, ends), atol=1e-8
    )


def test_edits_that_cancel_leave_nothing_behind():
    rng = np.random.default_rng(0)
    mesh = NavMesh.from_shapes(ROOM, random_shapes(rng))
    plain = len(mesh.vertices), len(mesh.polygons), mesh.nbytes
    keeper = mesh.add_obstacle(shapely.Point(6, 6).buffer(2, quad_segs=2))
    vertices, polygons = len(mesh.vertices), len(mesh.polygons)
    for _ in range(150):
        shapes = [shapely.affinity.rotate(random_shape(rng), rng.uniform(0, 90)) for _ in range(2)]
        for handle in [mesh.add_obstacle(shape) for shape in shapes]:
            mesh.remove_obstacle(handle)
    assert len(mesh.vertices) <= vertices
    assert len(mesh.polygons) <= 1.2 * polygons
    mesh.remove_obstacle(keeper)
    assert (len(mesh.vertices), len(mesh.polygons), mesh.nbytes) == plain


def test_an_edit_leaves_far_polygons_alone():
    posts = [box(x, y, x + 1, y + 1) for x in range(1, 40, 3) for y in range(1, 40, 3)]
    mesh = NavMesh.from_shapes(box(0, 0, 41, 41), posts)

    def polygons():
        return {mesh.vertices[polygon].tobytes() for polygon in mesh.polygons}

    before = polygons()
    mesh.add_obstacle(box(20.5, 20.5, 21.5, 21.5))
    assert 0 < len(before - polygons()) <= 6


def test_an_edit_drops_the_index_and_spoils_old_paths():
    mesh = NavMesh.from_shapes(ROOM).prepare()
    path, wide = mesh.find_path((1, 6), (11, 6)), mesh.find_path((1, 6), (11, 6), radius=0.5)
    mesh.add_obstacle(box(5, 6.2, 6, 7))
    assert not mesh.prepared
    assert mesh.is_clear(path) and not mesh.is_clear(wide)
    wall = mesh.add_obstacle([(8, 0), (8, 12)])
    assert not mesh.is_clear(path) and mesh.find_path((1, 6), (11, 6)) is None
    mesh.remove_obstacle(wall)
    assert mesh.is_clear(path) and mesh.is_clear([(1, 1), (2, 2)])


def test_a_wall_that_touches_a_paths_corner_blocks_it():
    mesh = NavMesh.from_shapes(ROOM, [box(4, 3, 6, 12)])
    path = mesh.find_path((1, 8), (9, 8))
    mesh.add_obstacle([(4, 3), (4, 0)])
    assert not mesh.is_clear(path)


@pytest.mark.parametrize(
    "edit",
    [
        lambda mesh: mesh.add_obstacle(box(-1, -1, 20, 20)),
        lambda mesh: mesh.add_obstacle([(0, 0), (np.nan, 1)]),
        lambda mesh: mesh.add_obstacle(shapely.Polygon()),
        lambda mesh: mesh.remove_obstacle(99),
        lambda mesh: mesh.remove_obstacle("a"),
        lambda mesh: mesh.remove_link(1),
        lambda mesh: mesh.remove_area("mud"),
        lambda mesh: mesh.add_area("mud", ROOM, cost=0),
        lambda mesh: mesh.add_link((1, 1), (5, 5)),
    ],
)
def test_a_failed_edit_changes_nothing(edit):
    mesh = NavMesh.from_shapes(ROOM)
    mesh.add_obstacle(box(4, 4, 6, 6))
    before = pickle.dumps(mesh)
    with pytest.raises(NavMeshError):
        edit(mesh)
    assert pickle.dumps(mesh) == before


def test_other_threads_see_the_mesh_before_or_after_an_edit(request):
    request.addfinalizer(partial(sys.setswitchinterval, sys.getswitchinterval()))
    sys.setswitchinterval(1e-4)  # so that the threads interleave finely
    mesh = NavMesh.from_shapes(ROOM, [box(2, 2, 3, 3)])
    seen, done = set(), threading.Event()

    def query(radius):
        while not done.is_set():
            costs = mesh.distances([(1, 6)] * 5, (11, 6), radius=radius).round(6)
            seen.add((radius, *set(costs.tolist())))

    threads = [threading.Thread(target=query, args=(radius,)) for radius in (0, 0.2)]
    mesh.distances((1, 6), (11, 6), radius=0.2)
    for thread in threads:
        thread.start()
    for _ in range(30):
        mesh.remove_obstacle(mesh.add_obstacle([(6, 0), (6, 12)]))
    done.set()
    for thread in threads:
        thread.join()
    assert seen and seen <= {(radius, cost) for radius in (0, 0.2) for cost in (10, np.inf)}


@pytest.mark.parametrize("seed", seeds(12))
def test_shapes_along_one_line_come_and_go_alone(seed):
    rng = np.random.default_rng(seed)
    mesh, live, heights = NavMesh.from_shapes(ROOM), {}, np.arange(12) + 0.5
    for _ in range(30):
        if live and rng.random() < 0.45:
            handle = rng.choice(list(live))
            mesh.remove_obstacle(handle)
            del live[handle]
        else:
            low, high = np.sort(rng.choice(13, 2, replace=False))
            wall = shapely.LineString([(5, low), (5, high)])
            live[mesh.add_obstacle(wall if rng.random() < 0.7 else box(5, low, 6, high))] = (
                low,
                high,
            )
        across = ([(x, y) for y in heights] for x in (4, 7))
        blocked = [any(low < y < high for low, high in live.values()) for y in heights]
        assert mesh.raycast(*across).hit.tolist() == blocked
