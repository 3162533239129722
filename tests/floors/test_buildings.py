import math
import pickle

import numpy as np
import pytest
import shapely
from shapely import LineString, Point, Polygon, box

import navmesh
from navmesh import NavMesh, NavMeshError, OutsideMeshError

PLAN = box(0, 0, 20, 10)
DOWN, UP, TOP = (1, 1, 0), (19, 1, 3), (19, 1, 6)


def stair(low, y=0):
    return Polygon([(4, y, low), (8, y, low + 3), (8, y + 2, low + 3), (4, y + 2, low)])


def building(**options):
    floors = {0: (PLAN, []), 3: (PLAN, [box(12, 4, 14, 6)]), 6: (PLAN, [])}
    return NavMesh.from_floors(floors, stairs=[stair(0), stair(3)], **options)


def square(x0, y0, x1, y1, z0, z1=None):
    z1 = z0 if z1 is None else z1
    return [(x0, y0, z0), (x1, y0, z1), (x1, y1, z1), (x0, y1, z0)]


def surface(*rings, **options):
    firsts = np.cumsum([0, *map(len, rings)])
    faces = [list(range(a, b)) for a, b in zip(firsts, firsts[1:], strict=False)]
    return NavMesh.from_surface(np.vstack(rings), faces, **options)


def test_stairs_are_walked_like_any_floor():
    path = building().find_path(DOWN, UP)
    assert list(path) == [DOWN, (4, 1, 0), (8, 1, 3), UP]
    assert (path.cost, path.length) == (18, 19)
    assert path.position_at(5.5) == pytest.approx([6, 1, 1.5])
    assert path.poses(100) == pytest.approx(np.array([[*DOWN, 0], [*UP, 0]]))
    assert path.crossings.shape == (len(path.polygons) - 1, 3)
    assert pickle.loads(pickle.dumps(path)).points.tolist() == path.points.tolist()
    assert building().find_path(DOWN, TOP).cost == pytest.approx(
        2 * math.hypot(7, 1) + 4 + math.hypot(15, 1) - math.hypot(7, 1)
    )


@pytest.mark.parametrize("prepare", [False, True])
def test_the_floor_above_is_not_in_sight(prepare):
    mesh = building().prepare(progress=False) if prepare else building()
    expected = math.hypot(7, 6) + 4 + math.hypot(3, 6)
    assert mesh.find_path((11, 8, 0), (11, 8, 3)).cost == pytest.approx(expected)
    # These ends are in line with the side of the stair.
    assert mesh.find_path((10, 2, 0), (11, 2, 3)).cost == pytest.approx(13)
    assert mesh.find_path((1, 2, 3), (11, 2, 0)).cost == pytest.approx(18)
    assert mesh.find_path((8, 1, 3), (8, 1, 3.1)).cost == 0
    assert not mesh.is_clear([(15, 8, 0), (16, 8, 3)])
    assert mesh.is_clear([DOWN, UP]) and not mesh.is_clear([DOWN, (2, 5, 20), (1, 9, 0)])


def test_a_point_belongs_to_the_ground_within_reach():
    mesh = building()
    points = [(15, 8, z) for z in (-0.6, -0.4, 1.9, 2.1, 2.6, 8.1)]
    assert mesh.height_at(points) == pytest.approx([np.nan, 0, 0, np.nan, 3, np.nan], nan_ok=True)
    assert mesh.height_at(Point(6, 1, 2)) == 1.5 and mesh.height_at((30, 0, 0)) is None
    assert mesh.find_path((1, 1, 1.7), UP)[0] == DOWN
    with pytest.raises(OutsideMeshError, match=r"\(15, 8, 9\).*whose height there is 0, 3, 6"):
        mesh.find_path(DOWN, (15, 8, 9))
    assert mesh.find_path(DOWN, (15, 8, 9), snap=4)[-1] == (15, 8, 6)
    assert mesh.nearest_point((13, 4.5, 3)) == pytest.approx((13, 4, 3))
    assert mesh.locate((13, 5, 3)) is None and mesh.locate((13, 5, 0)) is not None


def test_a_pair_needs_a_single_floor():
    with pytest.raises(NavMeshError, match=r"goal \(15, 8\) could be on any .* 0, 3, 6"):
        building().find_path(DOWN, (15, 8))
    with pytest.raises(NavMeshError, match="floors at heights"):
        building().locate((15, 8))
    ramp = NavMesh.from_surface([(0, 0, 0), (4, 3, 0), (4, 3, 2), (0, 0, 2)], [[0, 1, 2, 3]], "y")
    assert list(ramp.find_path((0, 1), Point(4, 1))) == [(0, 0, 1), (4, 3, 1)]
    assert ramp.find_paths([(0, 1), (2, 1.5, 1)], (4, 1)).lengths.tolist() == [5, 2.5]
    assert ramp.bounds == (0, 0, 0, 4, 3, 2) and ramp.locate((1, 1)) == 0
    assert sorted(ramp.vertices.tolist()) == [[0, 0, 0], [0, 0, 2], [4, 3, 0], [4, 3, 2]]
    with pytest.raises(NavMeshError, match="needs a mesh with heights"):
        NavMesh.from_shapes(PLAN).height_at((1, 1))


def test_lifts_are_links():
    mesh = building()
    mesh.add_link((18, 8, 0), (18, 8, 6.5), name="lift")
    for path in mesh.find_path((17, 8, 0), (19, 8, 6)), mesh.find_paths((17, 8, 0), (19, 8, 6))[0]:
        assert list(path) == [(17, 8, 0), (18, 8, 0), (18, 8, 6), (19, 8, 6)]
        assert (path.links, path.cost, path.length) == ((1,), 8, 8)
        assert mesh.is_clear(path) and not mesh.is_clear(path, avoid="lift")
    assert mesh.find_path((17, 8, 0), (19, 8, 6), radius=0.4).cost == 8
    assert mesh.find_path((17, 8, 0), (19, 8, 6), avoid="lift").cost > 30
    assert mesh.distance_matrix([(17, 8, 0)] * 20, [(19, 8, 6)] * 20) == pytest.approx(8)
    assert mesh.find_nearest((17, 8, 0), [(19, 8, 3), (19, 8, 6)]).goal_index.tolist() == [1]


@pytest.mark.parametrize(
    "shape, floor, shut",
    [
        (LineString([(16, 0), (16, 10)]), 3, [3]),
        ([(16, 0, 3), (16, 10, 3)], None, [3]),
        (Polygon(square(16, -1, 17, 11, 4)), None, [3]),
        ([(16, 0, 0), (16, 10, 0), (16, 10, 3), (16, 0, 3)], None, [0]),
        (box(16, 0, 17, 10), (2, np.inf), [3, 6]),
    ],
)
def test_an_obstacle_is_on_its_floor(shape, floor, shut):
    mesh = building()
    starts, goals = ([(x, 8, z) for z in (0, 3, 6)] for x in (15, 19))
    expected = [z not in shut for z in (0, 3, 6)]
    assert mesh.would_block(shape, starts, goals, floor=floor).tolist() == [not e for e in expected]
    handle = mesh.add_obstacle(shape, floor=floor)
    for radius in 0, 0.4:
        assert mesh.reachable(starts, goals, radius=radius).tolist() == expected
        hits = mesh.raycast(starts, goals, radius=radius)
        assert hits.obstacle == [None if clear else handle for clear in expected]
    assert set(shapely.get_coordinates(mesh.obstacles[handle], include_z=True)[:, 2]) == set(shut)
    mesh.remove_obstacle(handle)
    assert mesh.reachable(starts, goals, radius=0.4).all()


def test_closing_a_stair_leaves_the_one_above_it():
    mesh = building()
    mesh.add_area("stair", stair(0))
    for radius in 0, 0.3:
        assert not mesh.reachable(DOWN, UP, avoid="stair", radius=radius)
        assert mesh.reachable(UP, TOP, avoid="stair", radius=radius)


def test_a_shape_must_say_which_floor_it_is_on():
    mesh = building()
    with pytest.raises(NavMeshError, match="floors at heights 0, 3, 6.*floor="):
        mesh.add_obstacle(box(16, 0, 17, 10))
    with pytest.raises(NavMeshError, match="no ground at its height: .* 0, 3, 6"):
        mesh.add_obstacle(box(16, 0, 17, 10), floor=20)
    with pytest.raises(NavMeshError, match="floor must be"):
        mesh.add_area("mud", PLAN, floor=(3, 0))
    with pytest.raises(NavMeshError, match="without heights"):
        NavMesh.from_shapes(PLAN).add_obstacle(box(1, 1, 2, 2), floor=0)


def test_rays_and_slides_follow_the_ground():
    mesh = building()
    assert mesh.raycast(DOWN, UP) is None
    assert mesh.raycast((10, 5, 0), (16, 5, 0)) is None
    hit = mesh.raycast((10, 5, 3), (16, 5, 3))
    assert hit.point == pytest.approx((12, 5, 3)) and hit.normal == (-1, 0, 0)
    assert mesh.raycast((10, 8, 0), (16, 8, 3)) == ((16, 8, 0), (0, 0, -1))
    assert mesh.move_along(DOWN, (6, 1, 0)) == (6, 1, 1.5)
    assert mesh.move_along([(5, 1, 0.75)], (7, 5, 0))[0] == pytest.approx([7, 2, 2.25])
    assert mesh.wall_distance([(11, 5, 3), (11, 5, 6)]) == pytest.approx([1, math.hypot(3, 3)])


def test_goals_of_every_kind():
    mesh = building()
    assert mesh.find_path(DOWN, Polygon(square(10, 0, 12, 2, 3)))[-1] == pytest.approx((10, 1, 3))
    assert mesh.find_path(DOWN, Polygon(square(0, 0, 20, 10, 6))).points[-1, 2] > 3.9
    assert mesh.find_path(DOWN, UP, within=2).cost == pytest.approx(16, abs=1e-3)
    assert mesh.find_path((19, 1, 0), UP, within=2).cost > 20
    through = mesh.find_path(DOWN, DOWN, via=UP)
    assert (through.cost, through.length) == (36, 38)
    mesh.add_obstacle(stair(3))
    path = mesh.find_path(DOWN, TOP, partial=True)
    assert not path.complete and path[-1] == pytest.approx(UP)


def test_random_and_smoothed_points_lie_on_the_ground():
    mesh = building(agent_radius=0.3, islands=DOWN)
    points = mesh.random_points(300, seed=0, reachable_from=DOWN)
    assert mesh.height_at(points) == pytest.approx(points[:, 2])
    assert set(points[:, 2]) > {0, 3, 6} and mesh.wall_distance(points).min() >= 0.3
    path = mesh.find_path(DOWN, (1, 9, 6))
    curve = mesh.smooth(path)
    assert len(curve) > len(path) and mesh.is_clear(curve)
    assert mesh.height_at(curve.points) == pytest.approx(curve.points[:, 2])
    assert curve.length == pytest.approx(
        np.linalg.norm(np.diff(curve.points, axis=0), axis=1).sum()
    )
    assert mesh.trace(DOWN, TOP).path.cost == pytest.approx(mesh.find_path(DOWN, TOP).cost)


def test_saving_keeps_everything(tmp_path):
    mesh = building()
    mesh.add_link((18, 8, 0), (18, 8, 6))
    mesh.add_area("mud", box(9, 0, 11, 10), floor=6)
    handle = mesh.add_obstacle(box(16, 0, 17, 9), floor=3)
    mesh.prepare(radius=[0, 0.3], progress=False).save(tmp_path / "b.navmesh")
    ends = mesh.random_points(100, seed=0, radius=0.3).reshape(2, -1, 3)
    for copy in navmesh.load(tmp_path / "b.navmesh"), pickle.loads(pickle.dumps(mesh)):
        assert copy.prepared_radii == (0, 0.3) and copy.agent_height == 2
        for options in {}, {"radius": 0.3}, {"avoid": "mud", "outside": "skip"}:
            lengths = copy.find_paths(*ends, **options).lengths
            assert lengths == pytest.approx(mesh.find_paths(*ends, **options).lengths, nan_ok=True)
        copy.remove_obstacle(handle)
        assert copy.find_path(DOWN, UP).length == 19


def test_thin_walls_stay_and_a_stairwell_may_be_given():
    wall, well = LineString([(10, 0), (10, 9)]), box(4, 0, 8, 2)
    mesh = NavMesh.from_floors({0: PLAN, 3: (PLAN, [wall, well, Point(15, 5)])}, [stair(0)])
    assert mesh.find_path((9, 1, 3), (11, 1, 3)).cost == pytest.approx(2 * math.hypot(1, 8))
    assert mesh.reachable(DOWN, UP) and mesh.locate((15, 5.1, 3), radius=0.3) is None
    assert mesh.locate((7.5, 1, 0)) is not None and mesh.locate((6, 1, -0.4)) is None


def test_a_stair_may_have_landings_and_turns():
    left = [(4, 0, 0), (7, 0, 1.5), (9, 0, 1.5), (9, 4, 1.5), (7, 4, 1.5), (4, 4, 3)]
    right = [(4, 2, 3), (7, 2, 1.5), (4, 2, 0)]
    mesh = NavMesh.from_floors({0: PLAN, 3: PLAN}, [left + right])
    path = mesh.find_path((3, 2, 0), (3, 2, 3))
    assert (path.cost, path.length) == pytest.approx((8, 2 + 2 * math.hypot(3, 1.5)))
    assert mesh.height_at([(5.5, 1, 1), (8, 3, 1.5), (5.5, 3, 2.3)]) == pytest.approx(
        [0.75, 1.5, 2.25]
    )


@pytest.mark.parametrize(
    "floors, stairs, message",
    [
        ([PLAN], [], "floors must map"),
        ({"ground": PLAN}, [], "must be a height"),
        ({0: PLAN, 0.001: PLAN}, [], "about one height"),
        ({0: PLAN, 3: (None, [])}, [], "floor at height 3, boundary"),
        ({0: PLAN, 3: PLAN}, [box(4, 0, 8, 2)], r"stairs\[0\] must be a polygon of"),
        ({0: PLAN, 4: PLAN}, [stair(0)], r"stairs\[0\] .* only one end.* 0, 4"),
    ],
)
def test_bad_plans_are_named(floors, stairs, message):
    with pytest.raises(NavMeshError, match=message):
        NavMesh.from_floors(floors, stairs)


def test_a_step_needs_a_riser_or_max_step():
    treads = square(0, 0, 2, 2, 0), square(2, -1, 4, 1, 0.3)
    riser = [(2, 0, 0), (2, 1, 0), (2, 1, 0.3), (2, 0, 0.3)]
    assert surface(*treads).components == 2
    assert surface(*treads).find_path((2, 0.5, 0.3), (1, 0.5, 0)) is None
    for mesh in surface(*treads, riser), surface(*treads, max_step=0.3):
        path = mesh.find_path((1, 0.5, 0), (3, 0.5, 0.3))
        assert path.points == pytest.approx(
            np.array([(1, 0.5, 0), (2, 0.5, 0), (2, 0.5, 0.3), (3, 0.5, 0.3)])
        )
        assert (path.cost, path.length) == pytest.approx((2, 2.3))
    cliff = [(10, 0, 0), (10, 10, 0), (10, 10, 1.5), (10, 0, 1.5)]
    assert surface(square(0, 0, 10, 10, 0), square(10, 0, 20, 10, 1.5), cliff).components == 2


def test_parts_that_run_into_each_other_are_joined():
    assert surface(square(0, 0, 5, 2, 0), square(3, 1, 8, 3, 0)).find_path(
        (0, 0, 0), (8, 3, 0)
    ).cost == pytest.approx(math.hypot(8, 3))
    mesh = surface(square(0, 0, 20, 10, 0), square(4, 4, 8, 6, 0, 3), square(8, 4, 12, 6, 3))
    assert mesh.find_path((1, 5, 0), (11, 5, 3)).length == pytest.approx(11)
    assert mesh.find_path((5, 1, 0), (5, 9, 0)).cost == pytest.approx(2 + 2 * math.hypot(1, 3))
    assert mesh.find_path((7.5, 1, 0), (7.5, 9, 0)).cost == 8


def test_concave_faces_and_slivers():
    ell = [(0, 0, 0), (4, 0, 0), (4, 1, 0), (1, 1, 0), (1, 4, 0), (0, 4, 0)]
    for k in range(6):
        mesh = surface((ell[k:] + ell[:k])[:: (-1) ** k], [(4, 0, 0), (4, 0.5, 0), (4, 1, 0)])
        assert mesh.find_path((4, 0, 0), (0, 4, 0)).cost == pytest.approx(2 * math.hypot(3, 1))


def test_a_whole_level_is_refused():
    wall = [(5, 2, 0), (5, 8, 0), (5, 8, 0.4), (5, 2, 0.4)]
    with pytest.raises(NavMeshError, match="whole level.*bake"):
        surface(square(0, 0, 100, 100, 0), wall)
    with pytest.raises(NavMeshError, match="is up= the right axis"):
        surface(square(0, 0, 1, 1, 0), up="y")


@pytest.mark.parametrize(
    "vertices, faces, options, message",
    [
        ([(0, 0), (1, 0), (0, 1)], [[0, 1, 2]], {}, "from_polygons"),
        (square(0, 0, 1, 1, np.nan), [[0, 1, 2]], {}, "finite"),
        (square(0, 0, 1, 1, 0), [[0, 1, 4]], {}, r"faces\[0\] has an index"),
        (square(0, 0, 1, 1, 0), [], {}, "faces is empty"),
        (square(0, 0, 1, 1, 0), [[0, 1, 2]], {"up": "w"}, "up must be"),
        (square(0, 0, 1, 1, 0), [[0, 1, 2]], {"agent_height": 0}, "agent_height"),
    ],
)
def test_bad_surfaces_are_named(vertices, faces, options, message):
    with pytest.raises(NavMeshError, match=message):
        NavMesh.from_surface(vertices, faces, **options)
