"""Every search against flood fills, SciPy's Dijkstra and published lengths."""

import numpy as np
import pytest
import shapely
from grid_maps import KINDS, assert_walkable, blobs, cheapest, comb, connected, noise, seeded
from scipy import ndimage

from navmesh.grid.grid import Grid

INEXACT = ["bstar", "best-first", "hierarchical", "theta"]


def options_of(method, tile_size):
    return {"method": method} | ({"tile_size": tile_size} if method == "hierarchical" else {})


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("diagonal", [True, False])
def test_optimal_methods_match_scipy(kind, diagonal):
    for walkable, starts, goals in seeded(kind, 12, 25):
        grid, true = Grid(walkable), cheapest(walkable, starts, goals, diagonal)
        for method in ["auto", "astar", "dijkstra"]:
            paths = grid.find_paths(starts + 0.5, goals + 0.5, method=method, diagonal=diagonal)
            np.testing.assert_allclose(paths.lengths, true, rtol=1e-9)
            if paths[0]:
                assert_walkable(walkable, paths[0], starts[0], goals[0], diagonal)


@pytest.mark.parametrize("diagonal", [True, False])
@pytest.mark.parametrize("low, high", [(0.01, 0.2), (1, 1.001), (0.5, 1000)])
def test_costs_keep_the_default_optimal(diagonal, low, high):
    for walkable, starts, goals in seeded(blobs, 5, 20):
        costs = np.random.default_rng(1).uniform(low, high, walkable.shape)
        grid = Grid(walkable, 2, costs=np.where(walkable, costs, np.inf))
        true = 2 * cheapest(walkable, starts, goals, diagonal, costs)
        ends = 2 * starts + 1, 2 * goals + 1
        for method in ["auto", "dijkstra"]:
            found = grid.distances(*ends, method=method, diagonal=diagonal)
            np.testing.assert_allclose(found, true, rtol=1e-9)
        rough = grid.distances(*ends, weight=50, diagonal=diagonal)
        straight = grid.distances(*ends, weight=50, diagonal=diagonal, straighten=True)
        assert (true <= straight * (1 + 1e-9)).all() and (straight <= rough * (1 + 1e-9)).all()


def test_heuristics_and_weights_keep_their_bounds():
    for walkable, starts, goals in seeded(noise, 8, 20):
        grid, true = Grid(walkable), cheapest(walkable, starts, goals)
        for options, bound in [
            ({"heuristic": "euclidean"}, 1),
            ({"heuristic": "manhattan"}, 2**0.5),
            ({"weight": 0.5}, 1),
            ({"weight": 1.5}, 1.5),
        ]:
            found = grid.distances(starts + 0.5, goals + 0.5, **options)
            assert (true - 1e-8 <= found).all() and (found <= bound * true + 1e-8).all()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", INEXACT)
def test_inexact_methods_agree_with_a_flood_fill(kind, method):
    for index, (walkable, starts, goals) in enumerate(seeded(kind, 20, 100)):
        diagonal = method == "theta" or (method != "bstar" and index % 3 > 0)
        options = options_of(method, [1, 3, 8, 16, 500][index % 5]) | {"diagonal": diagonal}
        grid, joined = Grid(walkable), connected(walkable, starts, goals)
        plain = grid.find_paths(starts + 0.5, goals + 0.5, **options)
        straight = grid.find_paths(starts + 0.5, goals + 0.5, straighten=True, **options)
        assert (grid.reachable(starts + 0.5, goals + 0.5) == joined).all()
        assert (straight.lengths <= plain.lengths + 1e-9).all()
        for paths in (plain, straight):
            assert (paths.complete == joined).all()
            for row in np.flatnonzero(joined)[:6]:
                ends = starts[row], goals[row]
                assert_walkable(walkable, paths[row], *ends, diagonal, method == "theta")


@pytest.fixture(scope="module")
def small_grids():
    """All 65,536 grids of 4 x 4 side by side, with a wall between that acts as each one's edge."""
    patterns = (np.arange(2**16)[:, None] >> np.arange(16) & 1).astype(bool)
    blocks = np.pad(patterns.reshape(256, 256, 4, 4), [(0, 0), (0, 0), (0, 1), (0, 1)])
    walkable = blocks.transpose(0, 2, 1, 3).reshape(1280, 1280)
    pattern, a, b = np.nonzero(np.triu(patterns[:, :, None] & patterns[:, None, :], 1))
    corner = 5 * np.column_stack([pattern % 256, pattern // 256])
    # Every pair of cells; the other order is the same query on the grid turned half round.
    starts, goals = (corner + np.column_stack([cell % 4, cell // 4]) for cell in (a, b))
    return walkable, starts, goals, connected(walkable, starts, goals)


@pytest.mark.parametrize("method", [*INEXACT, "jps"])
def test_every_4_by_4_grid(small_grids, method):
    walkable, starts, goals, joined = small_grids
    paths = Grid(walkable).find_paths(starts + 0.5, goals + 0.5, **options_of(method, 2))
    assert (paths.complete == joined).all()
    points, offsets = paths._points, paths._offsets
    assert (points[offsets[:-1][joined]] == starts[joined] + 0.5).all()
    assert (points[offsets[1:][joined] - 1] == goals[joined] + 0.5).all()
    # Legs are so short that they are few in kind: look up the cells that each kind touches.
    is_leg = np.ones(len(points), bool)
    is_leg[offsets[1:][joined] - 1] = False
    cells = points.astype(np.int32)
    firsts, legs = cells[is_leg] @ [1, 1280], np.diff(cells, axis=0)[is_leg[:-1]] @ [1, 1280]
    near = np.mgrid[-3:4, -3:4].reshape(2, -1).T
    squares = shapely.box(*(near - 0.5).T, *(near + 0.5).T)
    for leg in np.unique(legs):
        (end,) = near[near @ [1, 1280] == leg]
        touched = near[shapely.intersects(squares, shapely.LineString([(0, 0), end]))]
        assert walkable.ravel()[firsts[legs == leg, None] + touched @ [1, 1280]].all()


def test_theta_touches_no_blocked_cell_and_beats_eight_directions():
    for walkable, starts, goals in seeded(blobs, 6, 30):
        y, x = np.nonzero(~walkable)
        blocked = shapely.STRtree(shapely.box(x, y, x + 1, y + 1))
        paths = Grid(walkable).find_paths(starts + 0.5, goals + 0.5, method="theta")
        assert (paths.lengths <= cheapest(walkable, starts, goals) + 1e-8).all()
        lines = [shapely.LineString(path.points) for path in paths if path]
        assert not blocked.query(lines, "intersects").size


def test_theta_goes_straight_in_the_open():
    path = Grid(np.ones((200, 300))).find_path((0.5, 0.5), (290.5, 7.5), method="theta")
    assert list(path) == [(0.5, 0.5), (290.5, 7.5)]


@pytest.mark.parametrize("method", ["jps", "astar", "dijkstra"])
def test_published_lengths(data, method):
    """A sample of the rows; `benchmarks/grids.py lengths` checks them all."""
    for source in sorted((data / "movingai").glob("*.map")):
        lines = source.read_text().splitlines()[4:]
        walkable = np.isin(np.array(lines).view("U1").reshape(len(lines), -1), list(".GS"))
        rows = np.loadtxt(f"{source}.scen", skiprows=1, usecols=range(4, 9))
        rows = rows[:: len(rows) // {"jps": 100, "astar": 50, "dijkstra": 15}[method]]
        found = Grid(walkable).distances(rows[:, :2] + 0.5, rows[:, 2:4] + 0.5, method=method)
        np.testing.assert_allclose(found, rows[:, 4], rtol=0, atol=0.0051)


def test_straightening_takes_bstar_past_the_teeth_of_a_comb():
    walkable = np.ones((41, 61), bool)
    walkable[5:36, 50] = False
    walkable[5:36:3, 10:50] = False
    grid, ends = Grid(walkable), ((30.5, 21.5), (58.5, 21.5))
    (true,) = cheapest(walkable, np.array([[30, 21]]), np.array([[58, 21]]), diagonal=False)
    assert grid.find_path(*ends, method="bstar").length > 3 * true
    assert grid.find_path(*ends, method="bstar", straighten=True).length <= true + 2


def test_bstar_is_deterministic():
    for walkable, starts, goals in seeded(comb, 3, 10):
        used = Grid(walkable)
        for start, goal in zip(starts + 0.5, goals + 0.5, strict=True):
            first, second = (g.trace(start, goal, method="bstar") for g in (used, Grid(walkable)))
            assert np.array_equal(first.visited, second.visited)


def test_an_enclosed_goal_costs_bstar_its_perimeter():
    walkable = np.ones((1000, 1000), bool)
    walkable[490:511, 490:511] = False
    walkable[491:510, 491:510] = True
    grid = Grid(walkable)
    trace = grid.trace((480.5, 500.5), (500.5, 500.5), method="bstar")
    assert trace.path is None and trace.expanded < 10 + 2 * 4 * 22
    assert trace.crawled.sum() >= 4 * 21 and not trace.crawled[:9].any()
    before = grid.nbytes
    assert grid.reachable((480.5, 500.5), (500.5, 500.5)) is False and grid.nbytes == before


@pytest.mark.parametrize("method", ["auto", "astar", *INEXACT])
def test_a_short_query_does_no_more_work_on_a_large_grid(method):
    counts = []
    for size in (256, 2048):
        walkable = np.ones((size, size), bool)
        walkable[128:133, 133] = False
        counts.append(Grid(walkable).trace((128.5, 130.5), (138.5, 130.5), method=method).expanded)
    assert counts[0] == counts[1] < 150


def test_a_split_tile_does_not_mislead_the_hierarchy():
    walkable = np.ones((160, 160), bool)
    walkable[:150, 72] = False  # through the middle of a column of tiles
    grid, ends = Grid(walkable), ((70.5, 3.5), (74.5, 3.5))
    assert grid.find_path(*ends, method="hierarchical").length < 1.05 * grid.find_path(*ends).length


@pytest.mark.parametrize("method", ["auto", "astar", "dijkstra", *INEXACT])
def test_partial_ends_at_the_nearest_cell_within_reach(method):
    for kind in KINDS:
        for walkable, starts, _ in seeded(kind, 4, 12):
            goals = np.random.default_rng(2).uniform(-8, len(walkable) + 8, starts.shape)
            paths = Grid(walkable).find_paths(starts + 0.5, goals, method=method, partial=True)
            labels = ndimage.label(walkable)[0]
            for (x, y), goal, path in zip(starts, goals, paths, strict=True):
                centres = np.argwhere(labels == labels[y, x])[:, ::-1] + 0.5
                least = np.hypot(*(centres - goal).T).min()
                assert np.hypot(*(path.points[-1] - goal)) == pytest.approx(least)
                assert path.complete == (path.cells[-1] == np.floor(goal)).all()
                assert_walkable(walkable, path, (x, y), any_angle=method == "theta")


@pytest.mark.parametrize("method", ["auto", "astar", "dijkstra", *INEXACT])
@pytest.mark.parametrize("partial", [False, True])
def test_a_budget_bounds_the_work(method, partial):
    for walkable, starts, goals in seeded(blobs, 4, 6):
        grid, joined = Grid(walkable), connected(walkable, starts, goals)
        for start, goal, has_way in zip(starts, goals, joined, strict=True):
            for budget in (1, 7, 60, 10**6):
                options = {"method": method, "max_expansions": budget, "partial": partial}
                trace = grid.trace(start + 0.5, goal + 0.5, straighten=budget == 60, **options)
                assert trace.expanded <= budget
                if trace.path is None:
                    assert not has_way and not partial
                    continue
                assert_walkable(walkable, trace.path, start, any_angle=method == "theta")
                assert trace.path.complete == (trace.path.cells[-1] == goal).all()
                assert budget < 10**6 or trace.path.complete == has_way


@pytest.mark.parametrize("method", ["auto", "astar", "dijkstra", *INEXACT])
def test_a_search_cut_short_still_gets_nearer(method):
    walkable = np.ones((300, 300), bool)
    walkable[::7, ::5] = False
    path = Grid(walkable).find_path((1.5, 1.5), (298.5, 250.5), method=method, max_expansions=60)
    assert not path.complete and path.points[-1].sum() > 8


@pytest.mark.parametrize(
    "method, diagonal, priced",
    [
        ("jps", True, False),
        ("astar", False, False),
        ("astar", True, True),
        ("dijkstra", True, True),
    ],
)
def test_partial_takes_the_cheapest_of_equally_near_cells(method, diagonal, priced):
    rng, ties = np.random.default_rng(4), 0
    for kind in KINDS:
        for walkable, starts, _ in seeded(kind, 3, 12):
            costs = rng.uniform(0.2, 9, walkable.shape) if priced else None
            grid = Grid(walkable, 0.3, (1000.1, -7), 0.4, costs=costs)
            goals = rng.integers(-4, 2 * len(walkable) + 4, starts.shape) / 2
            ends = grid.cells_to_plane(starts + 0.5), grid.cells_to_plane(goals)
            paths = grid.find_paths(*ends, method=method, diagonal=diagonal, partial=True)
            labels = ndimage.label(walkable)[0]
            for start, goal, path in zip(starts, goals, paths, strict=True):
                cells = np.argwhere(labels == labels[start[1], start[0]])[:, ::-1]
                gaps = ((cells + 0.5 - goal) ** 2).sum(axis=1)
                near = cells[gaps == gaps.min()]
                if not path.complete:
                    true = cheapest(walkable, np.tile(start, (len(near), 1)), near, diagonal, costs)
                    assert path.cost == pytest.approx(0.3 * true.min())
                    ties += len(near) > 1
    assert ties > 20


@pytest.mark.parametrize("method", ["auto", "astar", "dijkstra", *INEXACT])
@pytest.mark.parametrize("budget", [None, 1000])
def test_partial_stops_at_the_near_side_of_a_building(method, budget):
    walkable = np.ones((31, 31), bool)
    walkable[10:21, 10:21] = False
    starts = [(0.5, 15.5), (30.5, 15.5), (15.5, 0.5), (15.5, 30.5)]
    options = {"method": method, "partial": True, "max_expansions": budget}
    assert Grid(walkable).distances(starts, (15.5, 15.5), **options).tolist() == [9] * 4
