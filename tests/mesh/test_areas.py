"""Areas with costs, and doors."""

import math
import pickle

import numpy as np
import pytest
import shapely
from oracle import (
    CLOSE,
    ROOM,
    Oracle,
    assert_avoids,
    free_space,
    lengths,
    pairwise,
    random_shape,
    random_shapes,
    seeds,
)
from scipy.optimize import minimize_scalar
from scipy.sparse.csgraph import dijkstra
from shapely import box

from navmesh import NavMesh, NavMeshError


def leg_costs(legs, areas):
    """The cost of straight legs, with later areas on top and the cheaper side on a border."""
    edges = shapely.linestrings(legs)
    zones, rest = [], ROOM.buffer(1)
    for shape, price in reversed(areas):
        zones.append((price, (rest & shape).buffer(0)))  # a hidden area's outline is no ground
        rest -= shape
    total = np.zeros(len(legs))
    for price, zone in sorted([*zones, (1, rest)], key=lambda pair: pair[0]):
        zone = zone.buffer(1e-10, join_style="mitre")
        total += price * shapely.length(shapely.intersection(edges, zone))
        edges = shapely.difference(edges, zone)
    return total


def true_cost(path, areas):
    return leg_costs(np.stack([path.points[:-1], path.points[1:]], axis=1), areas).sum()


def reference(obstacles, areas, ends):
    """Dijkstra over all corners, and points every third of a unit along the borders."""
    oracle = Oracle(obstacles)
    borders = shapely.union_all([shape.boundary for shape, _ in areas[:3]]) & oracle.free
    nodes = np.vstack(
        [
            ends,
            oracle.corners,
            np.unique(shapely.get_coordinates(borders.segmentize(1 / 3)), axis=0),
        ]
    )
    i, j = np.triu_indices(len(nodes), 1)
    legs = np.stack([nodes[i], nodes[j]], axis=1)
    clear = shapely.covers(oracle.loose, shapely.linestrings(legs))
    graph = np.zeros((len(nodes), len(nodes)))
    graph[i[clear], j[clear]] = leg_costs(legs[clear], areas) + 1e-7
    return dijkstra(graph, directed=False, indices=np.arange(len(ends)))[:, : len(ends)]


def priced_scene(seed):
    rng = np.random.default_rng(seed)
    obstacles = random_shapes(rng, 8)
    shapes = [shapely.affinity.scale(random_shape(rng, 3), 2, 2) for _ in range(3)]
    areas = list(zip(shapes, rng.choice([0.25, 0.5, 2, 3, 10], 3), strict=True))
    mesh = NavMesh.from_shapes(ROOM, obstacles)
    for number, (shape, price) in enumerate(areas):
        mesh.add_area(str(number), shape, cost=price)
    # Along a wall, the ground behind it does not count.
    solid = [(shape, 1000) for shape in obstacles if shape.area and shape.is_valid]
    return mesh, obstacles, areas + solid, mesh.random_points(7, seed=seed)


@pytest.mark.parametrize("seed", seeds(8))
def test_costs_are_true_and_near_the_best(seed):
    mesh, obstacles, areas, ends = priced_scene(seed)
    best = reference(obstacles, areas, ends)
    for method in ("centers", "funnel", "shortest"):
        rows = pairwise(mesh, ends, method=method)
        paths = [path for row in rows for path in row if path is not None and path.length]
        assert_avoids(paths, obstacles)
        assert [path.cost for path in paths] == pytest.approx(
            [true_cost(p, areas) for p in paths], rel=1e-4
        )
    way = np.isfinite(best) & (best > 0)
    assert (np.isfinite(lengths(rows)) == np.isfinite(best)).all()
    assert (lengths(rows)[way] / best[way]).mean() < 1.01
    np.testing.assert_allclose(mesh.distance_matrix(ends, ends), lengths(rows), atol=1e-9)
    smooth = mesh.smooth(paths[-1])
    assert smooth.cost == pytest.approx(true_cost(smooth, areas), rel=1e-4)


@pytest.mark.parametrize("seed", seeds(8))
def test_straightening_never_makes_a_path_dearer(seed):
    mesh, _, areas, ends = priced_scene(100 + seed)
    plain = dict.fromkeys(mesh.areas, 1)
    for goal in ends[1:]:
        trace = mesh.trace(ends[0], goal, method="funnel")
        if trace.path is not None:
            rough = leg_costs(np.stack([trace.rough[:-1], trace.rough[1:]], axis=1), areas).sum()
            assert trace.path.cost <= rough + 1e-4
            assert (
                mesh.find_path(ends[0], goal).cost
                <= true_cost(mesh.find_path(ends[0], goal, costs=plain), areas) + 1e-4
            )


@pytest.mark.parametrize("price", [0.3, 1.5, 4])
def test_a_path_bends_as_light_does(price):
    mesh = NavMesh.from_shapes(ROOM)
    mesh.add_area("water", box(0, 6, 12, 12), cost=price)
    best = minimize_scalar(lambda x: np.hypot(x - 1, 5) + price * np.hypot(11 - x, 5), (1, 11))
    assert mesh.find_path((1, 1), (11, 11)).cost == pytest.approx(best.fun, rel=1e-6)


def test_a_road_beside_a_clear_line_is_worth_a_detour():
    mesh = NavMesh.from_shapes(box(0, 0, 100, 20))
    mesh.add_area("road", box(0, 0, 100, 2), cost=0.5)
    assert mesh.find_path((5, 5), (95, 5)).cost == pytest.approx(45 + 6 * np.sqrt(0.75), rel=1e-5)
    assert mesh.find_path((5, 5), (95, 5), costs={"road": 1}).cost == 90
    copy = pickle.loads(pickle.dumps(mesh.prepare()))
    assert copy.areas == {"road": 0.5}
    assert copy.find_path((5, 5), (95, 5), radius=1).cost < 51
    mesh.remove_area("road")
    assert mesh.find_path((5, 5), (95, 5)).cost == 90 and len(mesh.polygons) == 1


@pytest.mark.parametrize("seed", seeds(15))
def test_avoiding_areas_is_exact(seed):
    rng = np.random.default_rng(seed)
    fixed, shapes = random_shapes(rng, 8), [random_shape(rng) for _ in range(6)]
    mesh = NavMesh.from_shapes(ROOM, fixed)
    for number, shape in enumerate(shapes):
        mesh.add_area(str(number), shape)
    for _ in range(3):
        shut = np.flatnonzero(rng.random(6) < 0.5)
        oracle = Oracle([*fixed, *(shapes[i] for i in shut)])
        ends = oracle.random_ends(rng, 8)
        found = lengths(pairwise(mesh, ends, avoid=[str(i) for i in shut]))
        np.testing.assert_allclose(found, oracle.matrix(ends), atol=CLOSE)
        fixed.append(random_shape(rng))
        mesh.add_obstacle(fixed[-1])


def test_a_closed_door_is_a_wall_to_a_wide_agent():
    mesh = NavMesh.from_shapes(ROOM)
    mesh.add_area("door", box(5, 0, 6, 8))
    path = mesh.find_path((2, 2), (10, 2), costs={"door": np.inf}, radius=1)
    assert shapely.LineString(path.points).distance(box(5, 0, 6, 8)) == pytest.approx(1, rel=0.01)
    assert free_space([box(5, 0, 6, 8)]).covers(shapely.LineString(mesh.smooth(path).points))
    assert not mesh.is_clear(mesh.find_path((2, 2), (10, 2)), avoid="door")
    with pytest.raises(NavMeshError, match="'dor', which is no area; the areas are: 'door'"):
        mesh.find_path((2, 2), (10, 2), avoid=["dor"])
    with pytest.raises(NavMeshError, match="costs"):
        mesh.find_path((2, 2), (10, 2), costs={"door": -1})


@pytest.mark.parametrize("method", ["shortest", "funnel", "centers"])
@pytest.mark.parametrize("seed", seeds(6))
def test_a_leg_along_a_border_costs_the_cheaper_side(seed, method):
    rng = np.random.default_rng(seed)
    corners = np.sort(rng.integers(0, 7, (4, 2, 2)), axis=1) * 2 + [[0], [1]]
    areas = [(box(*pair.ravel()), rng.choice([0.25, 0.5, 3])) for pair in corners]
    mesh = NavMesh.from_shapes(ROOM)
    for number, (shape, price) in enumerate(areas):
        mesh.add_area(str(number), shape, cost=price)
    paths = mesh.find_paths(*rng.integers(1, 12, (2, 60, 2)), method=method)
    paths = paths[paths.lengths > 0]
    assert paths.costs == pytest.approx([true_cost(path, areas) for path in paths], rel=1e-4)


@pytest.mark.parametrize("goal", [(1.1 * x + 0.3, 4.7) for x in (8, 8.5, 9)])
def test_a_line_along_the_border_of_dear_ground_stays_on_it(goal):
    mesh = NavMesh.from_shapes(box(0, 0, 20, 20), [box(2, 8, 6, 10), box(13, 9, 15, 11)])
    mesh.add_area("mud", box(9.1, 13.5, 10.2, 15.7), cost=5)
    for x in 9.1, 10.2:
        round_it = 16.8 - 13.5 + math.dist((x, 13.5), goal)
        assert mesh.distances([(x, 16.8), goal], [goal, (x, 16.8)]).max() <= round_it * 1.001
