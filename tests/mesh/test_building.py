"""What the builders take, and what they refuse."""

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
    random_shapes,
    seeds,
)
from shapely import Point, Polygon, box

from navmesh import Grid, NavMesh, NavMeshError

SQUARE = [(4, 3), (6, 3), (6, 8), (4, 8)]


class Foreign:
    __geo_interface__ = Polygon(SQUARE).__geo_interface__


@pytest.mark.parametrize(
    "obstacles",
    [
        SQUARE,
        [SQUARE],
        np.array([SQUARE]),
        [Point(p) for p in SQUARE],
        Polygon(SQUARE),
        Polygon([(*p, 7) for p in SQUARE]),
        Foreign(),
        [Foreign(), None, Polygon()],
        (shape for shape in [Polygon(SQUARE)]),
        shapely.GeometryCollection([shapely.MultiPolygon([Polygon(SQUARE)] * 2)]),
        {
            "type": "FeatureCollection",
            "features": [{"type": "Feature", "geometry": Foreign.__geo_interface__}],
        },
    ],
)
def test_every_spelling_of_a_shape(obstacles):
    assert area_of(NavMesh.from_shapes([(0, 0), (12, 0), (12, 12), (0, 12)], obstacles)) == 134


def test_points_in_line_are_a_wall():
    assert NavMesh.from_shapes(ROOM, [[(5, 0), (5, 6), (5, 12)]]).components == 2


def test_a_self_crossing_ring_blocks_every_face_that_it_encloses():
    star = [(6 + 5 * np.sin(0.8 * np.pi * k), 6 + 5 * np.cos(0.8 * np.pi * k)) for k in range(5)]
    twice_round = [(1, 1), (9, 1), (9, 9), (3, 9), (3, 3), (7, 3), (7, 7), (1, 7)]
    for ring in (star, twice_round):
        assert NavMesh.from_shapes(ROOM, [ring]).locate((5.9, 5.9)) is None


def test_boundary_parts_join_along_edges_but_not_at_points():
    parts = [box(0, 0, 4, 4), box(4, 1, 8, 3), box(8, 3, 9, 9)]
    for angle in range(0, 90, 7):
        mesh = NavMesh.from_shapes([shapely.affinity.rotate(p, angle, (0, 0)) for p in parts])
        assert mesh.components == 2


def test_islands():
    yard = [box(2, 2, 8, 8) - box(3, 3, 7, 7)]
    assert NavMesh.from_shapes(ROOM, yard).components == 2
    assert area_of(NavMesh.from_shapes(ROOM, yard, islands="largest")) == 144 - 36
    assert area_of(NavMesh.from_shapes(ROOM, yard, islands=(5, 5))) == 16


def test_a_grid_is_placed_by_its_origin_size_and_angle():
    mesh = NavMesh.from_grid(
        Grid([[True, True, False]], cell_size=2, origin=(10, 20), angle=np.pi / 2)
    )
    assert mesh.bounds == (8, 20, 10, 24)


def test_simplify_removes_stairs():
    y, x = np.indices((60, 60))
    mesh = NavMesh.from_grid(np.abs(x - y) < 4, simplify=1)
    assert len(mesh.vertices) < 20 and mesh.reachable((1, 1), (59, 59))


@pytest.mark.parametrize("seed", seeds(20))
def test_simplify_only_shrinks_and_closes_no_passage(seed):
    rng = np.random.default_rng(seed)
    walkable, size = rng.random((12, 12)) > 0.25, rng.choice([0.5, 1, 2])
    shapes = (
        [box(x, y, x + 1, y + 1) for y, x in np.argwhere(~walkable)]
        if seed % 2
        else random_shapes(rng)
    )
    whole, simple = (NavMesh.from_shapes(ROOM, shapes, simplify=s) for s in (0, size))
    ends = simple.random_points(20, seed=seed)
    before, after = whole.distance_matrix(ends, ends), simple.distance_matrix(ends, ends)
    assert (after >= before - 1e-9).all() and (np.isfinite(after) == np.isfinite(before)).all()
    points = whole.random_points(2000, seed=seed)
    assert (whole.wall_distance(points[simple.locate(points) < 0]) <= size).all()


@pytest.mark.parametrize("seed", seeds(30))
def test_simplify_keeps_thin_walls(seed):
    rng = np.random.default_rng(seed)
    bends = rng.integers(1, 11, (8, 1, 2)) + np.cumsum(rng.integers(-2, 3, (8, 4, 2)), axis=1)
    walls = [*shapely.linestrings(bends), shapely.LineString([(10, 0), (10, 2), (11, 2)])]
    whole, simple = (NavMesh.from_shapes(ROOM, walls, simplify=s) for s in (0, 1 + seed % 3))
    paths = simple.find_paths(*simple.random_points(600, seed=seed).reshape(2, -1, 2))
    assert (whole.is_clear(paths) == paths.complete).all()


def test_the_same_input_gives_the_same_mesh():
    one, other = (NavMesh.from_shapes(ROOM, random_shapes(np.random.default_rng(5))) for _ in "ab")
    assert (one.vertices == other.vertices).all()
    assert [p.tolist() for p in one.polygons] == [p.tolist() for p in other.polygons]
    for array in (one.vertices, one.polygons[0], one.neighbors[0]):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


@pytest.mark.parametrize("seed", seeds(10))
def test_detail_as_small_as_the_tolerance_does_no_harm(seed):
    rng = np.random.default_rng(seed)
    shapes, noise = random_shapes(rng, 20), rng.choice([1e-12, 1e-9, 3e-9, 1e-8])
    rings = [shapely.get_coordinates(shape) for shape in shapes * 3]
    shaken = [
        type(shape)(ring + rng.normal(0, noise, ring.shape))
        for shape, ring in zip(shapes * 3, rings, strict=True)
    ]
    mesh = NavMesh.from_shapes(ROOM, shaken)
    assert area_of(mesh) == pytest.approx(Oracle(shapes).free.area, abs=1e-3)
    ends = mesh.random_points(10, seed=seed)
    searched = lengths(pairwise(mesh, ends))
    np.testing.assert_allclose(lengths(pairwise(mesh.prepare(), ends)), searched, atol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"boundary": None}, "boundary"),
        ({"boundary": [(0, 0), (1, 1)]}, "no area"),
        ({"boundary": [(0, 0), (1, np.inf), (1, 0)]}, "boundary"),
        ({"boundary": box(0, 0, 1e300, 1e300)}, "boundary"),
        ({"obstacles": box(-1, -1, 13, 13)}, "no free space"),
        ({"obstacles": ROOM}, "no free space"),
        ({"obstacles": [[(0, 0), (np.nan, 1), (1, 0)]]}, "obstacles"),
        ({"obstacles": "walls"}, "obstacles"),
        ({"obstacles": [1, 2, 3]}, "obstacles"),
        ({"obstacles": np.ones((4, 3))}, "obstacles"),
        ({"obstacles": {"type": "Blob"}}, "obstacles"),
        ({"agent_radius": -1}, "agent_radius"),
        ({"simplify": np.nan}, "simplify"),
        ({"islands": "biggest"}, "islands"),
        ({"islands": (99, 99)}, "islands"),
    ],
)
def test_bad_shapes_and_options_are_named(arguments, message):
    with pytest.raises(NavMeshError, match=message):
        NavMesh.from_shapes(**{"boundary": ROOM} | arguments)


def test_a_grid_without_free_cells():
    with pytest.raises(NavMeshError, match="no free space"):
        NavMesh.from_grid(np.zeros((3, 3), bool))


POINTS = [(0, 0), (2, 0), (4, 0), (4, 2), (2, 2), (0, 2), (1, 0.5)]


def test_imported_polygons_keep_their_numbers():
    mesh = NavMesh.from_polygons(POINTS, [[1, 2, 3, 4], [5, 4, 1, 0]])
    assert mesh.polygons[0].tolist() == [1, 2, 3, 4] and mesh.neighbors[0].tolist() == [
        -1,
        -1,
        -1,
        1,
    ]
    assert mesh.locate((1, 1)) == 1 and mesh.find_path((1, 1), (3, 1)).length == 2
    walled = NavMesh.from_polygons(POINTS, [[1, 2, 3, 4], [0, 1, 4, 5]], walls=[(4, 1)])
    assert walled.find_path((1, 1), (3, 1)) is None


def test_imported_polygons_that_meet_in_a_t_are_joined():
    corners = np.vstack(
        [np.array(b.exterior.coords)[:4] for b in (box(0, 0, 4, 4), box(4, 1, 8, 2))]
    )
    mesh = NavMesh.from_polygons(corners, np.arange(8).reshape(2, 4))
    assert_sound(mesh)
    assert list(mesh.find_path((1, 4), (8, 2))) == [(1, 4), (4, 2), (8, 2)]


@pytest.mark.parametrize("seed", seeds(5))
def test_a_mesh_can_be_imported_again(seed):
    rng = np.random.default_rng(seed)
    shapes = random_shapes(rng, 20, kinds=3)
    first, oracle = NavMesh.from_shapes(ROOM, shapes), Oracle(shapes)
    mesh, ends = NavMesh.from_polygons(first.vertices, first.polygons), oracle.random_ends(rng, 10)
    np.testing.assert_allclose(lengths(pairwise(mesh, ends)), oracle.matrix(ends), atol=CLOSE)


@pytest.mark.parametrize(
    ("polygons", "message"),
    [
        ([], "empty"),
        ([[0, 1]], r"polygons\[0\] has fewer than 3"),
        ([[0, 1, 4], [0, 1, 7]], r"polygons\[1\] has an index"),
        ([[0, 1, -1]], "has an index"),
        ([[0, 1, 4.5]], "whole numbers"),
        ([0, 1, 4], "whole numbers"),
        ([[0, 1, 2]], "no free space"),
    ],
)
def test_bad_polygons_are_named(polygons, message):
    with pytest.raises(NavMeshError, match=message):
        NavMesh.from_polygons(POINTS, polygons)


@pytest.mark.parametrize(
    "polygons", [[[0, 1, 4, 6, 5]], [[0, 1, 5, 4]], [[0, 1, 4], [0, 1, 4]], [[0, 2, 3], [0, 1, 4]]]
)
def test_concave_and_overlapping_polygons_are_meshed_anew(polygons):
    mesh = NavMesh.from_polygons(POINTS, polygons)
    shapes = [shapely.make_valid(shapely.Polygon(np.array(POINTS)[ring])) for ring in polygons]
    pieces = [shapely.Polygon(mesh.vertices[ring]) for ring in mesh.polygons]
    assert shapely.area(pieces).sum() == pytest.approx(shapely.union_all(shapes).area)
    assert shapely.union_all(pieces).equals(shapely.union_all(shapes))
