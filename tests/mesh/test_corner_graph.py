"""The search over remembered arcs, against the search that remembers nothing."""

import numpy as np
import pytest
import shapely
from oracle import seeds
from shapely import box

from navmesh import NavMesh
from navmesh.core import scratch
from navmesh.scene import agent_mesh
from navmesh.scene.query_context import context_for
from navmesh.search import arcs, survey
from navmesh.search.arc_search import GraphWorkspace
from navmesh.search.cones import ConeWorkspace
from navmesh.search.exact import Exact

BY_CONES = {"max_expansions": 10**12}


def busy_map(seed):
    """Tiles that line up, curves and thin walls: enough corners for landmarks."""
    rng = np.random.default_rng(seed)
    tiles = [box(x, y, x + 1, y + 1) for y, x in np.argwhere(rng.random((40, 40)) < 0.15)]
    discs = shapely.buffer(shapely.points(rng.uniform(0, 40, (8, 2))), rng.uniform(0.5, 3, 8))
    starts = rng.integers(0, 40, (25, 1, 2))
    walls = shapely.linestrings(starts + np.cumsum(rng.integers(-2, 3, (25, 3, 2)), axis=1))
    mesh = NavMesh.from_shapes(box(0, 0, 40, 40), [*tiles, *discs, *walls])
    for k, corner in enumerate(rng.integers(0, 38, (12 * (seed % 2), 2))):
        shape = box(*corner, *(corner + rng.integers(1, 4, 2)))
        mesh.add_obstacle(shape) if k % 3 else mesh.add_area(str(k), shape)
    return mesh, rng


@pytest.mark.parametrize("radius", [0, 0.3, 0.5])
@pytest.mark.parametrize("seed", seeds(6))
def test_it_agrees_with_the_search_over_cones(monkeypatch, seed, radius):
    monkeypatch.setattr(agent_mesh, "LARGE_MAP", 10**9)  # short ways by arcs too
    mesh, rng = busy_map(seed)
    starts, goals = rng.integers(0, 81, (2, 300, 2)) / 2
    goals[::3] = starts[::3] + rng.integers(-3, 4, (100, 2))
    options = {"radius": radius, "outside": "skip"}
    paths = mesh.find_paths(starts, goals, **options)
    expected = mesh.distances(starts, goals, **options, **BY_CONES)
    np.testing.assert_allclose(paths.lengths, expected, rtol=1e-11)
    assert paths.complete.sum() > 20 and (mesh.is_clear(paths) == paths.complete).all()


@pytest.mark.parametrize("links", [0, 5])
@pytest.mark.parametrize("seed", seeds(2))
def test_a_large_map_agrees_with_a_small_one(monkeypatch, seed, links):
    def lengths():
        mesh, _ = busy_map(seed)
        for a, b in mesh.random_points(2 * links, seed=1).reshape(-1, 2, 2):
            mesh.add_link(a, b)
        ends = mesh.random_points(600, seed=0).reshape(2, -1, 2)
        paths = mesh.find_paths(*ends)
        assert paths.complete.sum() > 200 and (mesh.is_clear(paths) == paths.complete).all()
        return paths.lengths, type(context_for(mesh._snapshot).engine)

    monkeypatch.setattr(agent_mesh, "LARGE_MAP", 10**9)
    expected, small = lengths()
    monkeypatch.setattr(agent_mesh, "LARGE_MAP", 0)
    found, large = lengths()
    assert small is not large
    np.testing.assert_allclose(found, expected, rtol=1e-11)


def test_a_path_does_not_depend_on_what_is_remembered(monkeypatch):
    def lines(order, **options):
        mesh, _ = busy_map(0)
        ends = np.floor(mesh.random_points(800, seed=0)).reshape(2, -1, 2)[:, order] + 0.5
        paths = mesh.find_paths(*ends, radius=0.25, outside="skip", **options)[np.argsort(order)]
        return [path and list(path) for path in paths]

    rows = np.arange(400)
    first = lines(rows)
    assert lines(rows[::-1]) == first and lines(rows, workers=4) == first
    monkeypatch.setattr(arcs, "_MOST_ARCS", 500)
    assert lines(rows) == first


def round_a_disc(vertices):
    return NavMesh.from_shapes(box(-2, -2, 2, 2), shapely.Point(0, 0).buffer(1, vertices // 4))


def test_the_work_round_a_disc_grows_with_its_vertices():
    work, counts = GraphWorkspace.of_thread(), []
    for vertices in (400, 4000):
        mesh, before = round_a_disc(vertices), work.arcs.shadows.crossed
        length = mesh.find_path((-1.25, 0), (1.25, 0)).length
        assert length == pytest.approx(1.5 + np.pi - 2 * np.arccos(0.8), rel=1e-4)
        counts.append(work.expanded + work.arcs.shadows.crossed - before)
    assert counts[1] < 20 * counts[0]


def test_a_way_along_boxes_in_line_does_not_sweep_the_row_from_each(monkeypatch):
    monkeypatch.setattr(survey, "_ARCS_WORTH", 0)
    x = 3 * np.arange(300) + 5
    mesh = NavMesh.from_shapes(box(0, 0, 908, 11), shapely.box(x, 5, x + 1, 6))
    graph = mesh._snapshot.agent_mesh.corner_graph
    assert mesh.find_path((1, 5.5), (907, 5.5)).length == pytest.approx(898 + 2 * np.hypot(4, 0.5))
    swept = graph.mesh.corners["x"][graph.arcs.runs.reshape(-1, 2).any(axis=1)]
    assert min(np.isin(swept, x).sum(), np.isin(swept, x + 1).sum()) <= 2  # those that lead a wall


@pytest.mark.parametrize("radius", [0, 0.3])
@pytest.mark.parametrize("seed", seeds(4))
def test_a_survey_over_arcs_agrees_with_floods(monkeypatch, seed, radius):
    mesh = busy_map(seed)[0]._snapshot.bare_mesh(radius).mesh
    monkeypatch.setattr(survey, "_ARCS_WORTH", 0)
    by_floods = survey.make_landmarks(mesh)
    monkeypatch.setattr(survey, "_ARCS_WORTH", 1000)
    by_arcs = survey.make_landmarks(mesh)
    assert len(by_arcs.arcs.runs) > len(by_floods.arcs.runs) == 0
    np.testing.assert_allclose(by_arcs.distances, by_floods.distances, rtol=2e-7)


def test_a_workspace_shrinks_after_a_large_query():
    assert round_a_disc(8000).find_path((-1.01, 0), (1.01, 0), **BY_CONES).complete
    assert ConeWorkspace.of_thread().capacity <= scratch.KEPT_BYTES


def test_an_unreachable_goal_among_many_links_takes_no_search():
    mesh = NavMesh.from_shapes([box(0, 0, 50, 50), box(60, 0, 70, 10)], [box(10, 10, 40, 40)])
    for a, b in mesh.random_points(400, seed=0, reachable_from=(1, 1)).reshape(-1, 2, 2):
        mesh.add_link(a, b)
    trace = mesh.trace((1, 1), (65, 5))
    assert trace.path is None and trace.expanded == 0


@pytest.mark.parametrize("seed", seeds(40))
def test_thin_walls_that_line_up(seed):
    rng = np.random.default_rng(seed)
    size = rng.choice([6, 10, 20])
    starts = rng.integers(0, size, (size * size // 4, 2))
    steps = rng.choice([(1, 0), (0, 1), (1, 1), (1, -1)][: 2 + seed % 2 * 2], len(starts))
    ends = starts + steps * rng.integers(1, 3, (len(starts), 1))
    mesh = NavMesh.from_shapes(
        box(0, 0, size, size), shapely.linestrings(np.stack([starts, ends], 1))
    )
    rows = rng.integers(0, 2 * size + 1, (2, 600, 2)) / 2
    np.testing.assert_allclose(mesh.distances(*rows), mesh.distances(*rows, **BY_CONES))


def test_the_tip_of_a_thin_wall_does_not_hide_the_arcs_square_to_it():
    walls = [[(32, 23), (32, 24)], [(10, 23), (12, 21)], [(12, 23), (12, 22)]]
    walls += [[(14, 25), (12, 25)], [(10, 24), (12, 24)]]
    path = NavMesh.from_shapes(box(0, 0, 40, 40), walls).find_path((12, 32), (10.5, 2.5))
    assert path.length == pytest.approx(11 + np.hypot(1.5, 18.5))


@pytest.mark.parametrize("width, by_cones", [(1, True), (7, False)])
def test_thin_pillars_are_searched_by_cones_until_a_curve_is_added(width, by_cones):
    x, y = 10 * np.indices((12, 12)).reshape(2, -1) + 2
    mesh = NavMesh.from_shapes(box(0, 0, 121, 121), shapely.box(x, y, x + width, y + width))
    assert isinstance(mesh._snapshot.agent_mesh.quickest, Exact) == by_cones
    mesh.add_obstacle(shapely.Point(60, 60).buffer(1, 500))
    assert not isinstance(mesh._snapshot.agent_mesh.quickest, Exact)


@pytest.mark.parametrize("digits", [3, 4, 5])
def test_corners_that_are_in_line_but_for_rounding(digits):
    """Many ways to each then tie, or all but tie."""
    teeth = [box(x, -1, x + 1, 4) for x in range(2, 26, 2)]
    for degrees in range(1, 90):
        turn = np.exp(1j * np.radians(degrees))

        def turned(points, turn=turn):
            return (points.view(complex) * turn).view(float).round(digits)

        mesh = NavMesh.from_shapes(
            *(shapely.transform(s, turned) for s in (box(0, 0, 27, 8), teeth))
        )
        path = mesh.find_path(*turned(np.array([(1.0, 1), (26, 1)])))
        assert path.length == pytest.approx(23 + 2 * np.hypot(1, 3), abs=0.01)


@pytest.mark.parametrize("radius", [0, 0.25])
@pytest.mark.parametrize("seed", seeds(6))
def test_a_large_matrix_equals_its_pairs(seed, radius):
    mesh, rng = busy_map(seed)[0], np.random.default_rng(seed)
    ends = np.vstack([mesh.random_points(25, seed=seed), rng.choice(mesh.vertices, 15)])
    options = {"radius": radius, "outside": "skip"}
    pairs = mesh.distances(ends.repeat(40, axis=0), np.tile(ends, (40, 1)), **options, **BY_CONES)
    np.testing.assert_allclose(
        mesh.distance_matrix(ends, ends, **options).ravel(), pairs, atol=1e-9
    )


def test_the_tip_of_a_thin_wall_that_curves_hides_nothing():
    walls = [
        [(25, 11), (25, 9)],
        [(29, 18), (27, 19), (24, 21)],
        [(21, 5), (19, 3)],
        [(14, 6), (17, 7), (19, 7)],
        [(19, 5), (19, 6), (18, 9), (21, 10)],
    ]
    mesh = NavMesh.from_shapes(box(0, 0, 40, 40), [shapely.LineString(wall) for wall in walls])
    assert list(mesh.find_path((16, 3), (33, 24))) == [(16, 3), (19, 5), (29, 18), (33, 24)]


@pytest.mark.parametrize("seed", seeds(10))
def test_arcs_among_curved_thin_walls_and_sharp_fins_agree_with_cones(seed):
    rng = np.random.default_rng(seed)
    headings = rng.uniform(0, 7, (14, 1)) + rng.normal(0, 0.25, (14, 5)).cumsum(axis=1)
    z = rng.uniform(0, 40, (14, 2)).view(complex) + (2 * np.exp(1j * headings)).cumsum(axis=1)
    walls = shapely.linestrings(np.dstack([z.real, z.imag]))
    mesh = NavMesh.from_shapes(box(0, 0, 40, 40), shapely.convex_hull(walls) if seed % 2 else walls)
    ends = mesh.random_points(600, seed=seed).reshape(2, -1, 2)
    np.testing.assert_allclose(mesh.distances(*ends), mesh.distances(*ends, **BY_CONES), rtol=1e-9)
