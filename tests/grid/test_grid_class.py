"""Coordinates, ends off the grid, edits, threads and bad input."""

import doctest
import math
import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shapely
from grid_maps import assert_walkable, blobs, cheapest, connected, noise, seeded

from navmesh import NavMesh, NavMeshError, OutsideMeshError
from navmesh.crs.frame import Frame
from navmesh.grid import grid as grid_module
from navmesh.grid.grid import Grid
from navmesh.grid.options import METHODS
from navmesh.grid.search.workspace import LAST_GENERATION

HOOK = [[1, 1, 1], [0, 0, 1], [1, 1, 1]]


class Stretched(Frame):
    identity = False

    def to_plane(self, points):
        return points * [10, 20]

    def to_user(self, points):
        return points / [10, 20]

    def point(self, value, name):
        return tuple(self.points(value, name)[0].tolist())


def test_the_docstring_runs():
    assert doctest.testmod(grid_module) == (0, 4)


def test_points_are_in_map_coordinates():
    grid = Grid(HOOK, 2, (100, 50), math.pi / 2)
    path = grid.find_path((99.9, 50.1), shapely.Point(95, 51))
    assert list(path) == [(99, 51), (99, 55), (95, 55), (95, 51)]
    assert path.cells.tolist() == [[0, 0], [1, 0], [2, 0], [2, 1], [2, 2], [1, 2], [0, 2]]
    assert path.length == path.cost == 12 and path.polygons is None


def test_points_pass_through_the_frame():
    grid = Grid(HOOK, 10, (1, 1), frame=Stretched())
    path = grid.find_path((1.5, 1.25), (1.5, 2.25))
    assert grid.origin == (1, 1) and path.length == 60
    assert path[-1] == grid.find_paths((1.5, 1.25), [(1.5, 2.25)])[0][-1] == (1.5, 2.25)
    with pytest.raises(OutsideMeshError) as caught:
        grid.find_path((0, 1.25), (1.5, 2.25))
    assert caught.value.nearest == (1.5, 1.25)


@pytest.mark.parametrize("method", METHODS)
def test_a_path_within_one_cell(method):
    path = Grid([[1]]).find_path((0, 0), (1, 1), method=method, straighten=True)
    assert list(path) == [(0.5, 0.5)] * 2 and path.cells.tolist() == [[0, 0]]
    assert path.length == 0 and path.complete


def test_the_border_of_a_walkable_cell_is_on_the_grid():
    assert Grid(HOOK).find_path((0.5, 1), (3, 3)).cells[[0, -1]].tolist() == [[0, 0], [2, 2]]


def test_an_end_off_the_grid():
    grid = Grid(HOOK)
    with pytest.raises(OutsideMeshError, match="goal .* is off the grid") as caught:
        grid.find_path((0.5, 0.5), (0.4, 1.6))
    assert (caught.value.end, caught.value.nearest) == ("goal", (0.5, 2.5))
    starts = [(0.5, 0.5), (0.5, 2.5), (1e29, 0), (-5, 0)] * 20
    with pytest.raises(OutsideMeshError, match="start .* in row 2") as caught:
        grid.find_paths(starts, (2.5, 0.5), workers=2)
    assert caught.value.nearest[0] == 2.5
    paths = grid.find_paths(starts[:4], (2.5, 0.5), outside="skip")
    np.testing.assert_equal(paths.lengths, [2, 4, np.nan, np.nan])
    assert paths[2] is None
    assert grid.reachable(starts[:4], (2.5, 0.5)).tolist() == [True, True, False, False]
    assert grid.reachable((0.5, 0.5), (0.4, 1.6)) is False
    with pytest.raises(OutsideMeshError) as caught:
        Grid([[0]]).find_path((0, 0), (0, 0), snap=math.inf)
    assert caught.value.nearest is None


def test_snap_takes_the_nearest_centre_within_its_distance():
    rng = np.random.default_rng(0)
    walkable = rng.random((30, 50)) < 0.02
    grid, centres = Grid(walkable), np.argwhere(walkable)[:, ::-1] + 0.5
    points = rng.uniform(-20, 70, (500, 2))
    gaps = np.linalg.norm(points[:, None] - centres, axis=2)
    for snap in (3, 15, math.inf):
        paths = grid.find_paths(points, points, snap=snap, outside="skip")
        for path, gap in zip(paths, gaps, strict=True):
            assert (path is None) == (gap.min() > snap)
            assert path is None or path[0] == tuple(centres[gap.argmin()])


def test_the_cells_are_a_read_only_copy():
    source = np.ones((3, 3), bool)
    grid = Grid(source, costs=np.ones((3, 3)))
    source[:] = False
    assert grid.walkable.all() and grid.walkable.dtype == bool
    for values in (grid.walkable, grid.costs):
        with pytest.raises(ValueError):
            values[0, 0] = 0


def test_grids_and_paths_pickle():
    grid = Grid(HOOK, 2, (1, 1), 0.3, costs=np.full((3, 3), 4), frame=Frame(y_down=True))
    ends = grid.cells_to_plane([(0.5, 0.5), (0.5, 2.5)])
    path = grid.find_path(*ends)
    copy, copied_path = pickle.loads(pickle.dumps((grid, path)))
    assert copy.extent == grid.extent and copy.frame.y_down
    assert copy.find_path(*ends).cost == 48
    assert np.array_equal(copied_path.cells, path.cells)


def test_no_method_answers_from_stale_tables():
    rng = np.random.default_rng(3)
    walkable = noise(rng, 40)
    grid = Grid(walkable)
    for _ in range(40):
        open_cells = np.argwhere(walkable)[:, ::-1]
        starts, goals = rng.choice(open_cells, (2, 10))
        true = cheapest(walkable, starts, goals)
        np.testing.assert_allclose(grid.distances(starts + 0.5, goals + 0.5), true)
        for method in METHODS:
            options = {"tile_size": 5} if method == "hierarchical" else {}
            ends = starts + 0.5, goals + 0.5
            paths = grid.find_paths(*ends, method=method, straighten=True, **options)
            assert (paths.complete == np.isfinite(true)).all()
            if paths[0]:
                assert_walkable(walkable, paths[0], starts[0], goals[0], True, method == "theta")
        cells = np.unique(rng.integers(0, [47, 40], (rng.integers(1, 80), 2)), axis=0)
        flags = rng.random(len(cells)) < 0.65
        grid.set_walkable(cells, flags)
        walkable[cells[:, 1], cells[:, 0]] = flags
        assert np.array_equal(grid.walkable, walkable)


def test_opening_a_cheap_cell_keeps_astar_optimal():
    costs = np.full((5, 30), 10.0)
    costs[4], costs[0, 15] = 0.1, np.nan
    grid = Grid(costs > 1, costs=costs)
    grid.set_walkable([(x, 4) for x in range(30)], True)
    true = cheapest(grid.walkable, np.array([[0, 1]]), np.array([[29, 1]]), costs=costs)
    assert grid.find_path((0.5, 1.5), (29.5, 1.5)).cost == pytest.approx(true[0])
    with pytest.raises(NavMeshError, match="its cost is nan"):
        grid.set_walkable((15, 0), True)


@pytest.mark.parametrize("method", ["auto", "hierarchical"])
def test_threads_search_while_a_door_opens_and_shuts(method):
    walkable = np.ones((80, 80), bool)
    walkable[:79, 40] = False
    grid, starts = Grid(walkable), [(0.5, 0.5)] * 50
    long_way = grid.find_path(starts[0], (79.5, 0.5), method=method).length

    def search(_):
        return grid.distances(starts, (79.5, 0.5), method=method)

    with ThreadPoolExecutor(3) as pool:
        results = pool.map(search, range(30))
        for turn in range(200):
            grid.set_walkable((40, 0), turn % 2)
        lengths = np.concatenate(list(results))
    assert ((lengths == long_way) | ((lengths >= 79) & (lengths < 90))).all()


def test_batches_match_single_queries():
    ((walkable, starts, goals),) = seeded(blobs, 1, 3000)
    grid = Grid(walkable)
    paths = grid.find_paths(starts + 0.5, goals + 0.5, workers=2)
    for row in range(0, 3000, 37):
        single = grid.find_path(starts[row] + 0.5, goals[row] + 0.5)
        assert list(single or []) == list(paths[row] or [])
    assert len(grid.find_paths([], [])) == 0


@pytest.mark.parametrize("method", ["astar", "bstar", "hierarchical"])
def test_stamps_start_again_when_they_run_out(method):
    ((walkable, starts, goals),) = seeded(noise, 1, 60)
    grid = Grid(walkable)
    before = grid.distances(starts + 0.5, goals + 0.5, method=method)
    grid._planner._local.state.work.generation = LAST_GENERATION - 20
    assert np.array_equal(grid.distances(starts + 0.5, goals + 0.5, method=method), before)
    assert (np.isfinite(before) == connected(walkable, starts, goals)).all()


@pytest.mark.parametrize(
    "name, arguments",
    [
        ("walkable", {"walkable": [1, 0]}),
        ("walkable", {"walkable": [[]]}),
        ("walkable", {"walkable": [[1], [1, 0]]}),
        ("walkable", {"walkable": [["."]]}),
        ("walkable", {"walkable": [[np.nan]]}),
        ("limit", {"walkable": np.broadcast_to(True, (10**5, 10**5))}),
        ("cell_size", {"cell_size": 0}),
        ("cell_size", {"cell_size": 9e29}),
        ("cell_size", {"cell_size": 1e-6, "origin": (1e12, 0)}),
        ("origin", {"origin": (np.inf, 0)}),
        ("angle", {"angle": np.nan}),
        ("cell_size", {"cell_size": 10**400}),
        ("origin", {"origin": (10**400, 0)}),
        ("angle", {"angle": 10**400}),
        ("angle", {"angle": np.ones(2)}),
        ("walkable", {"walkable": [[10**400]]}),
        ("costs", {"costs": [[10**400] * 3] * 3}),
        ("costs", {"costs": np.full((3, 3), -np.inf)}),
        ("costs", {"costs": np.ma.masked_equal(HOOK, 0)}),
        ("frame", {"frame": "EPSG:4326"}),
        ("costs", {"costs": np.ones((2, 2))}),
        ("costs", {"costs": np.zeros((3, 3))}),
    ],
)
def test_bad_grids_are_refused(name, arguments):
    with pytest.raises(NavMeshError, match=name):
        Grid(**{"walkable": HOOK} | arguments)


@pytest.mark.parametrize(
    "name, options",
    [
        ("method", {"method": "a*"}),
        ("method", {"method": ["astar"]}),
        ("diagonal", {"diagonal": "no"}),
        ("diagonal", {"method": "jps", "diagonal": False}),
        ("heuristic", {"heuristic": "chebyshev"}),
        ("heuristic", {"method": "bstar", "heuristic": "octile"}),
        ("weight", {"weight": -1}),
        ("tile_size", {"tile_size": 8}),
        ("tile_size", {"method": "hierarchical", "tile_size": 0}),
        ("snap", {"snap": np.nan}),
        ("partial", {"partial": np.ones(2)}),
        ("partial", {"partial": 10**400}),
        ("method", {"method": np.array(["astar", "jps"])}),
        ("heuristic", {"heuristic": np.ones(2)}),
        ("weight", {"weight": np.ones(2)}),
        ("weight", {"weight": 10**400}),
        ("snap", {"snap": -(10**400)}),
        ("snap", {"snap": np.ones(2)}),
        ("tile_size", {"method": "hierarchical", "tile_size": np.ones(2, int)}),
        ("max_expansions", {"max_expansions": np.ones(2, int)}),
        ("max_expansions", {"max_expansions": 0}),
    ],
)
def test_bad_options_are_refused(name, options):
    with pytest.raises(NavMeshError, match=name):
        Grid(HOOK).find_path((0, 0), (1, 0), **options)


@pytest.mark.parametrize("method", ["jps", "bstar", "best-first", "hierarchical", "theta"])
def test_methods_that_would_ignore_costs_refuse(method):
    grid = Grid(HOOK, costs=np.ones((3, 3)))
    assert grid.reachable((0, 0), (0, 3))
    with pytest.raises(NavMeshError, match="costs"):
        grid.find_path((0, 0), (1, 0), method=method)


@pytest.mark.parametrize(
    "cells, value", [((3, 0), 1), ((-1, 0), 1), ((0.5, 0), 1), ((0, 0, 0), 1), ((0, 0), [1, 0])]
)
def test_bad_edits_are_refused(cells, value):
    with pytest.raises(NavMeshError, match="cells|walkable"):
        Grid(HOOK).set_walkable(cells, value)


@pytest.mark.parametrize(
    "row, spelling",
    [
        ([1, np.inf, 1], "Grid(np.isfinite(array), costs=array)"),
        ([0, np.inf, 0], "np.isfinite(array)"),
        ([1, np.nan, 1], "np.isfinite(array)"),
        ([255, 3, 255], "array > 129"),
        ([1, 0, 5], "Grid(array > 0, costs=array)"),
        ([0, 100, 0], "array == 0"),
        ([0, -1, 0], "array == 0"),
        (np.ma.masked_equal([1, 9, 1], 9), "array.filled(0)"),
    ],
)
def test_an_array_that_is_not_two_valued_gets_its_spelling(row, spelling):
    cells = np.ma.atleast_2d(row)
    for call in (
        lambda: Grid(cells),
        lambda: NavMesh.from_grid(cells),
        lambda: Grid(HOOK).set_walkable([(0, 0), (1, 0), (2, 0)], row),
    ):
        with pytest.raises(NavMeshError, match=re.escape(spelling)):
            call()


@pytest.mark.parametrize("free", [True, 1, 1.0, np.uint8(255), np.float16(0.5)])
def test_zero_and_one_other_value(free):
    assert Grid(np.array(HOOK, bool) * free).walkable.tolist() == HOOK


def test_an_infinite_cost_blocks_its_cell():
    grid = Grid(np.ones((3, 3)), costs=np.where(HOOK, 2, np.inf))
    assert grid.walkable.tolist() == HOOK
    assert grid.find_path((0.5, 0.5), (0.5, 2.5)).cost == 12
    assert NavMesh.from_grid(grid).locate((0.5, 1.5)) is None
    with pytest.raises(NavMeshError, match="its cost is inf"):
        grid.set_walkable((0, 1), True)
