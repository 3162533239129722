"""Ends that are off the mesh, and goals that are out of reach."""

import numpy as np
import pytest
import shapely
from oracle import ROOM, random_shape, seeds
from shapely import box

from navmesh import NavMesh, NavMeshError, OutsideMeshError


@pytest.mark.parametrize("radius", [0, 0.4])
@pytest.mark.parametrize("avoided", [False, True])
def test_a_covered_agent_stays_on_its_side(radius, avoided):
    mesh, options = NavMesh.from_shapes(box(0, 0, 40, 20), [box(20, 0, 21, 20)]), {"radius": radius}
    if avoided:
        mesh.add_area("fire", box(17, 8, 20, 12))
        options["avoid"] = "fire"
    else:
        mesh.add_obstacle(box(17, 8, 20, 12))
    agent, freed = (19.6, 10.1), pytest.approx((19.6, 12 + radius))
    assert mesh.move_along(agent, freed.expected, snap=3, **options) == freed
    assert mesh.nearest_point(agent, **options) == freed
    assert mesh.find_path(agent, (30, 10), snap=3, **options) is None
    with pytest.raises(OutsideMeshError, match="covers it"):
        mesh.move_along(agent, agent, snap=1.85, **options)


@pytest.mark.parametrize("seed", seeds(12))
def test_no_edit_moves_an_agent_to_another_room(seed):
    rng = np.random.default_rng(seed)
    walls = [[(6, 0), (6, 12)], box(0, 5.9, 12, 6.1), [(3, 0), (3, 4)], [(8, 9), (12, 9)]]
    mesh = NavMesh.from_shapes(ROOM, walls)
    agents = mesh.random_points(200, seed=seed)
    for _ in range(8):
        mesh.add_obstacle(random_shape(rng, 3))
    for radius in (0, 0.3):
        freed = mesh.nearest_point(agents, radius=radius)
        assert ((freed > 6) == (agents > 6)).all()


def test_an_agent_with_nothing_in_sight_is_freed_round_the_corner():
    mesh = NavMesh.from_shapes(ROOM, [shapely.LineString([(1, 0), (1, 11), (10, 11)])])
    mesh.add_obstacle([box(0, 0, 1, 12), box(0, 11, 8, 12)])
    assert mesh.nearest_point((0.9, 2))[1] >= 11


@pytest.mark.parametrize("radius", [0, 0.5])
@pytest.mark.parametrize("sides", [4, 12])
def test_a_partial_path_stops_at_the_nearest_of_equal_ends(sides, radius):
    corners = (
        6 + 6j + 2 / np.cos(np.pi / sides) * np.exp(1j * np.pi * (2 * np.arange(sides) + 1) / sides)
    )
    building = shapely.Polygon(corners.view(float).reshape(-1, 2))
    mesh, starts = NavMesh.from_shapes(ROOM, [building]), [(1, 6), (11, 6), (6, 1), (6, 11)]
    alone = [mesh.find_path(start, (6, 6), partial=True, radius=radius) for start in starts]
    assert [path.length for path in alone] == pytest.approx([3 - radius] * 4)
    assert not any(path.complete for path in alone)
    together = mesh.distances(starts * 20, (6, 6), partial=True, radius=radius)
    assert together == pytest.approx([path.length for path in alone] * 20)


def test_the_cheapest_of_equal_ends_counts_costs_and_links():
    mesh = NavMesh.from_shapes(ROOM, [box(4, 4, 8, 8)])
    mesh.add_link((1, 5), (9, 6), cost=0)
    assert list(mesh.find_path((1, 6), (6, 6), partial=True))[-1] == (8, 6)


def test_entrances_given_in_another_crs(data):
    import geopandas

    files = (data / "gis" / f"helsinki{end}.wkt" for end in ("-boundary", ""))
    boundary, buildings = (shapely.from_wkt(file.read_text()) for file in files)
    mesh = NavMesh.from_shapes(boundary, buildings, crs=3067)
    rings = shapely.get_exterior_ring(shapely.get_parts(shapely.get_parts(buildings)))
    doors = shapely.line_interpolate_point(rings, 0.37, normalized=True)
    doors = doors[shapely.get_num_coordinates(doors) > 0]
    doors = geopandas.GeoSeries(doors[mesh.locate(doors) >= 0], crs=3067)
    rounded = doors.to_crs(4326).set_precision(1e-7)
    assert len(doors) > 300 and (mesh.locate(rounded) >= 0).all()
    assert mesh.is_clear(mesh.find_paths(rounded, rounded[::-1], partial=True)).all()
    assert mesh.distances(rounded, rounded) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("door, radius", [(0, 0), (0, 0.3), (0.2, 0.3)])
def test_snap_leaves_a_dropped_part(door, radius):
    block = box(3, 3, 9, 9) - box(4, 4, 8, 8) - box(7, 7, 10, 7 + door)
    mesh = NavMesh.from_shapes(ROOM, [block], islands="largest", agent_radius=radius)
    for x in (4, 4.5):
        assert mesh.find_path((x, 5.5), (1, 5.5), snap=3).length == pytest.approx(2 - radius)
    with pytest.raises(OutsideMeshError, match="islands= dropped.*snap="):
        mesh.find_path((4.5, 5.5), (1, 1))


@pytest.mark.parametrize("method", ["shortest", "funnel"])
def test_a_covered_goal_is_out_of_reach(method):
    mesh = NavMesh.from_shapes(ROOM, [box(5, 9, 6, 10)])
    mesh.add_obstacle(box(1, 3, 3, 4))
    mesh.add_area("fire", box(3, 0, 5, 2))
    goals, options = [(2, 3.5), (4, 1), (3.2, 3.5), (11, 11)], {"avoid": "fire", "method": method}
    assert mesh.find_nearest((1, 1), goals, radius=0.3, **options).goal_index == [3]
    assert mesh.find_nearest((1, 1), goals[:2], **options).goal_index == [-1]
    with pytest.raises(OutsideMeshError, match="row 2"):
        mesh.find_nearest((1, 1), [*goals[:2], (5.5, 9.5)], **options)


@pytest.mark.parametrize(
    "goal, options, words",
    [
        ((5.25, 9.5), {}, "inside an obstacle.*0.25 away; snap=0.27 moves it there; partial=True"),
        ((14, 5), {}, "it is outside the boundary.* 2 away"),
        ((2, 3.25), {}, "added obstacle 1 covers it"),
        ((4, 1), {"avoid": "fire"}, "avoided area 'fire' covers it"),
        ((11.9, 5), {"radius": 0.5}, "only 0.1 from a wall.*0.4 away"),
        ((2, 4.2), {"radius": 0.5}, "only 0.2 from added obstacle 1"),
    ],
)
def test_the_error_says_why_and_what_helps(goal, options, words):
    mesh = NavMesh.from_shapes(ROOM, [box(5, 9, 6, 10)])
    mesh.add_obstacle(box(1, 3, 3, 4))
    mesh.add_area("fire", box(3, 0, 5, 2))
    with pytest.raises(OutsideMeshError, match=words) as caught:
        mesh.find_path((8, 5), goal, **options)
    snap = float(str(caught.value).split("snap=")[1].split()[0])
    assert mesh.find_path((8, 5), goal, snap=snap, **options).complete


HUGE, ARRAY = 10**400, np.array([1, 2])


@pytest.mark.parametrize(
    "call",
    [
        lambda mesh: mesh.random_points(1, seed=-1),
        lambda mesh: mesh.is_clear(shapely.Polygon()),
        lambda mesh: mesh.is_clear(box(1, 1, 2, 2)),
        lambda mesh: mesh.find_path((HUGE, 1), (1, 1)),
        lambda mesh: mesh.find_path((1, 1), (2, 2)).position_at(HUGE),
        lambda mesh: mesh.find_path((1, 1), (2, 2)).poses(HUGE),
        lambda mesh: mesh.add_obstacle([(1, 1), (2, HUGE), (3, 1)]),
        lambda mesh: mesh.add_obstacle({"type": "Point", "coordinates": (HUGE, 1)}),
        lambda mesh: mesh.add_area("mud", ROOM, cost=HUGE),
        lambda mesh: mesh.add_link((1, 1), (2, 2), two_way=ARRAY),
        lambda mesh: mesh.remove_obstacle(HUGE),
        lambda mesh: mesh.prepare(max_bytes=HUGE),
        lambda mesh: mesh.rasterize(HUGE),
        lambda mesh: NavMesh.from_polygons([(0, 0), (1, 0), (0, 1)], [[0, 1, HUGE]]),
        lambda mesh: mesh.find_paths((1, 1), (2, 2), workers=ARRAY),
        lambda mesh: mesh.find_path((1, 1), (2, 2), partial=ARRAY),
        lambda mesh: mesh.find_path((1, 1), (2, 2), costs={"door": ARRAY}),
        lambda mesh: mesh.find_nearest((1, 1), (2, 2), partial=ARRAY),
    ],
)
def test_bad_input_is_named(call):
    mesh = NavMesh.from_shapes(ROOM)
    mesh.add_area("door", box(5, 5, 6, 6))
    with pytest.raises(NavMeshError):
        call(mesh)


@pytest.mark.parametrize(
    "name", ["find_path", "distances", "reachable", "raycast", "locate", "is_clear"]
)
def test_options_that_are_arrays_or_huge(name):
    mesh = NavMesh.from_shapes(ROOM)
    mesh.add_area("a", box(5, 5, 6, 6))
    mesh.add_area("b", box(7, 7, 8, 8))
    ends = {"locate": [(1, 1)], "is_clear": [[(1, 1), (2, 2)]]}.get(name, [(1, 1), (2, 2)])
    call = getattr(mesh, name)
    assert repr(call(*ends, avoid=np.array(["a", "b"]))) == repr(call(*ends, avoid=["a", "b"]))
    for options in ({"avoid": ARRAY}, {"avoid": np.eye(2)}, {"radius": HUGE}, {"radius": ARRAY}):
        with pytest.raises(NavMeshError, match=next(iter(options))):
            call(*ends, **options)
