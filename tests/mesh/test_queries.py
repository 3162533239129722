"""The options and results of queries, and bad arguments."""

import _thread
import pickle
import threading

import numpy as np
import pytest
import shapely
from oracle import CLOSE, ROOM, Oracle, assert_avoids, random_shapes, seeds
from shapely import Point, box

from navmesh import Grid, NavMesh, NavMeshError, OutsideMeshError

METHODS = "shortest", "funnel", "centers"


@pytest.fixture(scope="module")
def mesh():
    """A box to go round, and a sealed strip on the right."""
    return NavMesh.from_shapes(box(0, 0, 14, 10), [box(4, 3, 6, 8), box(10, 0, 12, 10)])


@pytest.fixture(scope="module")
def maze():
    return NavMesh.from_grid(
        Grid(np.random.default_rng(0).random((80, 80)) > 0.25), islands="largest"
    )


def test_a_path_has_the_corners_own_coordinates(mesh):
    path = mesh.find_path(Point(1, 5), np.array([9, 5], np.float32))
    assert list(path) == [(1, 5), (4, 3), (6, 3), (9, 5)]
    assert path.complete and path.cost == path.length == pytest.approx(2 + 2 * np.sqrt(13))
    assert shapely.geometry.shape(path).length == pytest.approx(path.length)
    assert list(mesh.find_path((2, 2), (2, 2))) == [(2, 2), (2, 2)]
    assert list(mesh.find_path((4, 3), (6, 8))) in (
        [(4, 3), (6, 3), (6, 8)],
        [(4, 3), (4, 8), (6, 8)],
    )
    copy = pickle.loads(pickle.dumps(path))
    assert list(copy) == list(path) and (copy.polygons == path.polygons).all()


def test_clear_lines_and_sealed_goals_need_no_search(mesh):
    for method in METHODS:
        assert mesh.trace((1, 1), (9, 1), method=method).expanded == 0
        sealed = mesh.trace((1, 1), (13, 1), method=method)
        assert sealed.path is None and sealed.expanded == 0
        trace = mesh.trace((1, 5), (9, 5), method=method)
        assert trace.expanded == len(trace.visited) > 0
        assert list(trace.path) == list(mesh.find_path((1, 5), (9, 5), method=method))


def test_an_end_off_the_mesh_is_named(mesh):
    with pytest.raises(OutsideMeshError, match=r"goal \(4.5, 5\) is off the mesh") as caught:
        mesh.find_path((1, 1), (4.5, 5))
    assert caught.value.nearest == (4, 5)
    assert pickle.loads(pickle.dumps(caught.value)).nearest == (4, 5)
    starts = [(1, 1)] * 70 + [(5, 5), (13, 1)]
    with pytest.raises(OutsideMeshError, match="start .* in row 70"):
        mesh.find_paths(starts, (9, 1))
    with pytest.raises(OutsideMeshError, match="goal .* in row 70"):
        mesh.find_paths((9, 1), starts)
    with pytest.raises(OutsideMeshError, match="target .* in row 70"):
        mesh.distance_matrix((9, 1), starts)
    paths = mesh.find_paths(starts, (9, 1), outside="skip")
    np.testing.assert_equal(paths.lengths[-3:], [8, np.nan, np.inf])
    np.testing.assert_equal(
        mesh.distance_matrix(starts, (9, 1), outside="skip")[:, 0], paths.lengths
    )
    np.testing.assert_equal(
        mesh.find_nearest(starts, (9, 1), outside="skip").lengths, paths.lengths
    )
    assert list(paths[-2:]) == [None, None] and len(list(paths)) == 72


def test_snap_moves_an_end_at_most_so_far(mesh):
    assert list(mesh.find_path((4.5, 5), (-0.2, 5), snap=0.5)) == [(4, 5), (0, 5)]
    with pytest.raises(OutsideMeshError, match="start"):
        mesh.find_path((4.5, 5), (1, 5), snap=0.49)
    assert (mesh.distance_matrix([(4.5, 5)] * 20, (1, 5), snap=1) == 3).all()


def test_an_end_in_a_dropped_courtyard_snaps_out():
    mesh = NavMesh.from_shapes(ROOM, [box(4, 4, 6, 6).exterior], islands="largest")
    assert mesh.find_path((4.1, 5), (1, 5), snap=5).length == pytest.approx(3)


@pytest.mark.parametrize("seed", seeds(15))
def test_partial_paths_end_as_near_as_can_be(seed):
    rng = np.random.default_rng(seed)
    obstacles = random_shapes(rng, 30)
    mesh, parts = NavMesh.from_shapes(ROOM, obstacles), shapely.get_parts(Oracle(obstacles).free)
    starts, goals = mesh.random_points(30, seed=seed), rng.uniform(-1, 13, (30, 2))
    paths = mesh.find_paths(starts, goals, partial=True)
    assert_avoids(paths, obstacles)
    for path, start, goal in zip(paths, starts, goals, strict=True):
        gap = parts[shapely.distance(parts, Point(start)).argmin()].distance(Point(goal))
        assert np.hypot(*(path.points[-1] - goal)) == pytest.approx(gap, abs=CLOSE)
        assert path.complete == (gap == 0)
    assert mesh.find_path(starts[0], goals[0], partial=True).length == paths.lengths[0]
    np.testing.assert_allclose(
        mesh.distance_matrix(starts, goals, partial=True).diagonal(), paths.lengths
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("extras", ["plain", "priced", "linked"])
def test_a_budget_gives_a_part_way_path(maze, method, extras):
    mesh = pickle.loads(pickle.dumps(maze))
    start, goal = mesh.nearest_point((2, 2)), mesh.nearest_point((78, 78))
    if extras == "priced":
        mesh.add_area("mud", box(20, 20, 60, 60), cost=2)
    if extras == "linked":
        mesh.add_link(mesh.nearest_point((10, 70)), mesh.nearest_point((70, 10)), cost=1)
    gaps = []
    for budget in (1, 10, 60):
        trace = mesh.trace(start, goal, method=method, max_expansions=budget)
        assert trace.expanded <= budget and not trace.path.complete
        assert mesh.is_clear(trace.path) and next(iter(trace.path)) == start
        gaps.append(np.hypot(*(trace.path.points[-1] - goal)))
    assert gaps[0] >= gaps[1] >= gaps[2] and gaps[0] > gaps[2]
    full = mesh.find_path(start, goal, method=method, max_expansions=10**9)
    assert full.complete and full.cost == mesh.find_path(start, goal, method=method).cost


def test_edges_are_better_than_centres(maze):
    starts, goals = maze.random_points(300, seed=1), maze.random_points(300, seed=2)
    exact, funnel, centres = (maze.distances(starts, goals, method=m).mean() for m in METHODS)
    assert exact < funnel < centres and funnel < 1.03 * exact


def test_threads_agree(maze):
    starts, goals = maze.random_points(300, seed=1), maze.random_points(300, seed=2)
    one, many = (maze.find_paths(starts, goals, workers=workers) for workers in (1, 4))
    assert [list(path) for path in one] == [list(path) for path in many]
    matrices = (maze.distance_matrix(starts[:40], goals, workers=workers) for workers in (1, -1))
    np.testing.assert_array_equal(*matrices)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_long_batch_can_be_interrupted(maze, workers, ctrl_c):
    starts, goals = maze.random_points(2_000_000, seed=1), maze.random_points(2_000_000, seed=2)
    first = maze.distances(starts[:5], goals[:5])
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        maze.distances(starts, goals, workers=workers)
    assert (maze.distances(starts[:5], goals[:5]) == first).all()


def test_an_index_that_would_be_too_large_is_refused(maze):
    mesh = pickle.loads(pickle.dumps(maze))
    with pytest.raises(NavMeshError, match="max_bytes"):
        mesh.prepare(max_bytes=2e6)
    assert not mesh.prepared and mesh.find_path(*mesh.random_points(2, seed=0))


def test_empty_batches(mesh):
    none = np.zeros((0, 2))
    assert (
        len(mesh.find_paths([], []))
        == len(mesh.distances(none, (1, 1)))
        == len(mesh.locate(none))
        == 0
    )
    assert mesh.distance_matrix(none, [(1, 1)] * 20).shape == (0, 20)
    assert mesh.find_nearest([(1, 1)], none).goal_index.tolist() == [-1]
    assert len(mesh.find_nearest(none, [(1, 1)])) == len(mesh.raycast(none, none)) == 0


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"start": (np.nan, 1)}, "start"),
        ({"goal": (1, np.inf)}, "goal"),
        ({"start": (1, 2, 3)}, "start"),
        ({"start": "12"}, "start"),
        ({"start": None}, "start"),
        ({"start": ("1", "2")}, "start"),
        ({"start": (10**400, 1)}, "start"),
        ({"goal": Point()}, "goal"),
        ({"start": box(0, 0, 1, 1)}, "start"),
        ({"goal": np.zeros((2, 3))}, "goal"),
        ({"method": "astar"}, "method"),
        ({"method": []}, "method"),
        ({"radius": -1}, "radius"),
        ({"radius": np.nan}, "radius"),
        ({"snap": -1}, "snap"),
        ({"max_expansions": 0}, "max_expansions"),
        ({"costs": 3}, "costs"),
        ({"avoid": 3}, "avoid"),
    ],
)
def test_bad_arguments_are_named(mesh, options, named):
    options = {"start": (1, 1), "goal": (2, 2)} | options
    ends = options.pop("start"), options.pop("goal")
    for query in (mesh.find_path, mesh.find_paths, mesh.trace):
        with pytest.raises(NavMeshError, match=named):
            query(*ends, **options)


def test_bad_batch_arguments_are_named(mesh):
    for options in ({"workers": 0}, {"outside": "ignore"}):
        with pytest.raises(NavMeshError, match=next(iter(options))):
            mesh.find_paths((1, 1), (2, 2), **options)
    with pytest.raises(NavMeshError, match="as many rows"):
        mesh.distances([(1, 1)] * 2, [(1, 1)] * 3)
    with pytest.raises(NavMeshError, match="limit"):
        mesh.distance_matrix(np.ones((40_000, 2)), np.ones((40_000, 2)))


def test_reachable_snaps_as_find_path_does(mesh):
    assert not mesh.reachable((4.5, 5), (9, 5), snap=0.4)
    assert mesh.reachable((4.5, 5), (9, 5), snap=0.6)


def test_a_grid_for_one_kind_of_agent():
    mesh = NavMesh.from_shapes(box(0, 0, 10, 10))
    mesh.add_area("pond", box(6, 0, 10, 10))
    assert mesh.rasterize(1, radius=0.9).walkable.sum() == 8 * 8
    assert mesh.rasterize(1, avoid="pond").walkable.sum() == 6 * 10


@pytest.mark.parametrize("tolerances", [1.05, 1.2, 1.35, 2])
def test_a_goal_just_behind_a_thin_wall_is_not_in_sight(tolerances):
    wall = shapely.LineString([(10, 18), (12, 17), (12, 15)])
    mesh = NavMesh.from_shapes(box(0, 0, 20, 20), [wall])
    starts, goal = [(6.5, 12.7), (11, 15.2), (8, 17.5)], (12 + tolerances * mesh.tolerance, 17)
    assert mesh.distances(starts, goal) == pytest.approx(mesh.distances(goal, starts))
