"""Maps of obstacles in rows: answers stay exact, and building and preparing stay in bounds."""

import numpy as np
import pytest
import shapely
from oracle import CLOSE, Oracle, area_of, assert_avoids, assert_sound, lengths, pairwise, seeds

import navmesh
from navmesh import NavMesh
from navmesh.index.build import _survey
from navmesh.mesh.build import noding, shapes
from navmesh.mesh.linework import WALL, Linework, segments_of


def lattice(shape, columns, rows, pitch):
    places = np.indices((columns, rows)).reshape(2, -1).T * pitch + 2
    obstacles = [shapely.transform(shape, lambda points, at=at: points + at) for at in places]
    return shapely.box(0, 0, *(shapely.total_bounds(obstacles)[2:] + 2)), obstacles


def index_of(mesh):
    return mesh._snapshot.agent_mesh.index


SHAPES = {
    "box": shapely.box(0, 0, 1, 1),
    "diamond": shapely.Polygon([(0, -1), (1, 0), (0, 1), (-1, 0)]),
    "wall": shapely.LineString([(0, 0), (1, 0)]),
    "bent wall": shapely.LineString([(0, 0), (1, 0), (1, 1)]),
}


@pytest.mark.parametrize("angle", [0, 0.3])
@pytest.mark.parametrize("size", [(20, 1), (5, 4)])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_index_is_exact_along_rows(shape, size, angle, monkeypatch):
    monkeypatch.setattr("navmesh.index.payoff._FEW_SIGHTS", np.inf)  # so an index is built
    boundary, obstacles = lattice(SHAPES[shape], *size, 3)
    oracle, rng = Oracle(obstacles, boundary), np.random.default_rng(0)
    ends = rng.integers(0, 2 * np.array(boundary.bounds[2:]), (60, 2)) / 2
    ends = np.array([end for end in ends if len(oracle.sides(end))][:30])
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    boundary, *obstacles = shapely.transform([boundary, *obstacles], lambda points: points @ turn)
    rows = pairwise(NavMesh.from_shapes(boundary, obstacles).prepare(), ends @ turn)
    np.testing.assert_allclose(lengths(rows), oracle.matrix(ends), atol=CLOSE)
    assert_avoids([path for row in rows for path in row], obstacles, boundary)


@pytest.mark.parametrize("shape", ["box", "diamond", "wall"])
def test_a_row_of_corners_is_a_chain(shape):
    mesh = NavMesh.from_shapes(*lattice(SHAPES[shape], 200, 1, 3))._snapshot.agent_mesh.mesh
    graph, _ = _survey(mesh, lambda _: None, lambda _: None)
    assert len(graph.arcs) <= 6 * len(mesh.corners)


def test_the_hubs_of_a_row_halve_it(monkeypatch):
    monkeypatch.setattr("navmesh.index.payoff._FEW_SIGHTS", np.inf)
    index = index_of(NavMesh.from_shapes(*lattice(SHAPES["box"], 256, 1, 3)).prepare())
    assert 0 < len(index.labels) < 2 * np.log2(1024) * 1024


@pytest.mark.parametrize(
    ("layout", "by_cones"),
    [
        ((SHAPES["box"], 15, 15, 10), True),
        ((SHAPES["box"], 1000, 1, 3), False),
        ((shapely.box(0, 0, 1, 20), 45, 11, (4, 23)), False),
    ],
)
def test_pillars_long_rows_and_warehouses_keep_to_a_search(layout, by_cones, tmp_path):
    mesh = NavMesh.from_shapes(*lattice(*layout))
    ends = mesh.random_points(20, seed=0)
    expected = lengths(pairwise(mesh, ends))
    mesh.prepare().save(tmp_path / "pillars.navmesh")
    for prepared in mesh, navmesh.load(tmp_path / "pillars.navmesh"):
        assert prepared.prepared and index_of(prepared).nbytes == 0
        assert index_of(prepared).prefers_cones == by_cones
        np.testing.assert_allclose(lengths(pairwise(prepared, ends)), expected)
        np.testing.assert_allclose(prepared.distance_matrix(ends, ends), expected, atol=1e-9)


def test_a_small_car_park_gets_an_index():
    assert index_of(
        NavMesh.from_shapes(*lattice(shapely.box(0, 0, 2, 5), 20, 5, (3, 11))).prepare()
    )


def test_a_heap_of_polygons_is_not_compared_pair_by_pair(monkeypatch):
    pairs, query = [], shapely.STRtree.query
    monkeypatch.setattr(shapely.STRtree, "query", lambda *a: pairs.append(query(*a)) or pairs[-1])
    x = np.linspace(0, 1, 5000)
    mesh = NavMesh.from_shapes(shapely.box(-1, -1, 7, 6), shapely.box(x, 0, x + 5, 5))
    assert area_of(mesh) == pytest.approx(8 * 7 - 6 * 5)
    assert sum(found.shape[1] for found in pairs) < 300 * len(x)


def slanted_shelves(count, angle):
    """Long shelves side by side, and the room round them."""
    x, length = 3.0 * np.arange(count), 3.0 * count
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    shelves = shapely.transform(shapely.box(x, 0, x + 1, length), lambda points: points @ turn)
    return shapely.box(*shapely.total_bounds(shelves) + (-5, -5, 5, 5)), shelves


@pytest.mark.parametrize("angle", [0.2, np.pi / 4, 2])
def test_slanted_shelves_are_not_compared_pair_by_pair(angle, monkeypatch):
    rounds, united = [], []
    contacts, unite = noding._contacts, shapes.united
    monkeypatch.setattr(noding, "_contacts", lambda *a: rounds.append(contacts(*a)) or rounds[-1])
    monkeypatch.setattr(shapes, "united", lambda parts: united.append(len(parts)) or unite(parts))
    room, shelves = slanted_shelves(1500, angle)
    mesh = NavMesh.from_shapes(room, shelves)
    assert sum(job.pairs for job, _ in rounds) < 40 * 4 * len(shelves) and sum(united) == 0
    assert area_of(mesh) == pytest.approx(room.area - shapely.area(shelves).sum(), rel=1e-9)


@pytest.mark.parametrize("seed", seeds(6))
def test_slanted_shelves_may_touch_and_cross(seed):
    rng = np.random.default_rng(seed)
    angle = rng.uniform(0.4, 1.1)
    room, shelves = slanted_shelves(200, angle)
    step = np.cos(angle), np.sin(angle)
    touching = shapely.transform(rng.choice(shelves, 5), lambda points: points + step)
    corners = rng.uniform(room.bounds[:2], room.bounds[2:], (3, 2, 2))
    crossing = shapely.buffer(shapely.linestrings(corners), 0.5, cap_style="flat")
    obstacles = [*shelves, *shelves[:2], *touching, *crossing, shapely.Point(0, 300).buffer(40)]
    mesh = NavMesh.from_shapes(room, obstacles)
    free = room - shapely.union_all(shapely.buffer(obstacles, 1e-8, join_style="mitre"))
    assert_sound(mesh)
    assert area_of(mesh) == pytest.approx(free.area, rel=1e-7)
    points = rng.uniform(room.bounds[:2], room.bounds[2:], (500, 2))
    assert ((mesh.locate(points) >= 0) == shapely.contains_xy(free, *points.T)).all()


@pytest.mark.parametrize("seed", seeds(20))
def test_strips_find_the_contacts_that_boxes_do(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    ends = rng.integers(0, 12, (80, 2)) @ rng.normal(size=(2, 2)) + rng.choice([0, 5e6])
    ends += rng.normal(size=ends.shape) * rng.choice([0, 1e-7])
    lines = Linework(ends, segments_of(np.arange(40), np.arange(40, 80), 0, WALL))
    by_boxes = noding.noded(lines, 1e-7)
    monkeypatch.setattr(noding, "_FEW_PAIRS", -(10**9))
    for found, expected in zip(noding.noded(lines, 1e-7), by_boxes, strict=True):
        np.testing.assert_array_equal(found, expected)
