import pickle

import numpy as np
import pytest
from levels import random_level
from shapely import LineString, Polygon, box

from navmesh import Crowd, NavMesh, NavMeshError, OutsideMeshError

PLAN, DT = box(0, 0, 20, 10), 0.05
DOOR = [box(10, 0, 10.3, 4.4), box(10, 5.6, 10.3, 10)]


def stair(low, y=4, width=2):
    return Polygon([(8, y, low), (12, y, low + 3), (12, y + width, low + 3), (8, y + width, low)])


def building(*stairs, storeys=2, **options):
    return NavMesh.from_floors({3 * k: PLAN for k in range(storeys)}, list(stairs), **options)


def block(x, y, z, columns, rows):
    return np.array([(x + 0.7 * i, y + 0.7 * k, z) for i in range(columns) for k in range(rows)])


def sent(mesh, starts, goals, within=0, **options):
    crowd = Crowd(mesh)
    crowd.go(crowd.add(starts, **options), goals, within)
    return crowd


def walk(crowd, seconds):
    """The positions after each step, until nobody is on the way."""
    track = [crowd.positions]
    for _ in range(round(seconds / DT)):
        crowd.step(DT)
        track.append(crowd.positions)
        if not np.isin(crowd.states, ["moving", "on_link"]).any():
            break
    return np.array(track)


def assert_sound(mesh, track, radii=0.25, axes=3):
    """On the ground, clear of the walls and of each other, and never too fast."""
    points, radii = track.reshape(-1, 3), np.broadcast_to(radii, track.shape[1])
    assert mesh.height_at(points) == pytest.approx(points[:, 2], abs=1e-6)
    assert (mesh.wall_distance(points).reshape(len(track), -1) > 0.998 * radii).all()
    assert np.linalg.norm(np.diff(track[..., :axes], axis=0), axis=2).max() <= 1.3 * DT * (1 + 1e-9)
    one, other = np.triu_indices(len(radii), 1)
    apart = track[:, one] - track[:, other]
    gaps = np.hypot(apart[..., 0], apart[..., 1]) - radii[one] - radii[other]
    assert gaps[np.abs(apart[..., 2]) < 0.5].min(initial=0) > -1e-6
    assert gaps[np.abs(apart[..., 2]) < 1.2].min(initial=0) > -1e-3  # a stair's side gives a little


def test_an_agent_walks_to_the_point_right_above_it():
    mesh = building(stair(0))
    crowd = sent(mesh, [(15, 5, 0.7)], (15, 5, 4))
    assert crowd.positions.tolist() == [[15, 5, 0]]
    crowd.step(DT)
    (route,), path = crowd.routes, mesh.find_path((15, 5, 0), (15, 5, 3), radius=0.25)
    assert route[1:] == pytest.approx(path.points[1:])
    track = walk(crowd, 30)
    assert_sound(mesh, track)
    assert track[-1, 0] == pytest.approx([15, 5, 3], abs=1e-3)
    assert crowd.time == pytest.approx(path.length / 1.3, abs=0.8)


def test_y_may_be_up():
    corners = [(0, 0, 0), (4, 0, 0), (4, 0, 2), (0, 0, 2), (8, 3, 0), (8, 3, 2)]
    mesh = NavMesh.from_surface(corners, [[0, 1, 2, 3], [1, 4, 5, 2]], up="y")
    crowd = sent(mesh, [(1, 0, 1)], (7, 1))
    with crowd.record() as recording:
        crowd.step(4)
    assert crowd.velocities[0] == pytest.approx([1.04, 0.78, 0], abs=1e-6)
    last = recording.table()[-1]
    assert [last[name] for name in "xyz"] == crowd.positions[0].tolist()
    assert [last["v" + name] for name in "xyz"] == crowd.velocities[0].tolist()
    assert walk(crowd, 5)[-1, 0] == pytest.approx([7, 2.25, 1], abs=1e-3)


def test_storeys_with_one_scene_each_give_what_one_gives():
    west = block(4, 1.5, 0, 1, 11)  # agents think in turns of 11, by id
    starts = np.vstack([west, west * (-1, 1, 1) + (20, 0, 0)])
    goals = np.roll(starts, 11, axis=0)
    mesh = NavMesh.from_floors(dict.fromkeys((0, 2.1, 6), (PLAN, DOOR)))
    alone = walk(sent(mesh, starts, goals), 60)
    assert alone[-1] == pytest.approx(goals, abs=0.6)
    every = (np.vstack([each + (0, 0, z) for z in (0, 2.1, 6)]) for each in (starts, goals))
    for part, z in zip(np.split(walk(sent(mesh, *every), 60), 3, axis=1), (0, 2.1, 6), strict=True):
        assert part - (0, 0, z) == pytest.approx(alone, abs=1e-9)


def test_those_under_a_stair_are_not_in_the_way_of_those_on_it():
    mesh = building(stair(0))
    ends = [(6, 5, 0)], (14, 5, 3)
    crowd = sent(mesh, *ends)
    crowd.stop(crowd.add([(11, 5, 0), (11.6, 5, 0), (14, 5, 0), (7, 5, 3)]), hold=True)
    assert np.array_equal(walk(crowd, 20)[:, :1], walk(sent(mesh, *ends), 20))


@pytest.mark.parametrize("seed", range(4))
def test_counterflow_on_a_stair(seed):
    rng = np.random.default_rng(seed)
    mesh = building(stair(0, width=(2, 1.2, 0.8, 3)[seed]))
    starts = np.vstack([block(3, 3, 0, 2, 5), block(16, 3, 3, 2, 5)])
    starts[:, :2] += rng.uniform(-0.04, 0.04, (20, 2))
    radii = rng.uniform(0.2, 0.3, 20) if seed % 2 else 0.25
    crowd = sent(mesh, starts, np.roll(starts, 10, axis=0), radius=radii)
    track = walk(crowd, 120)
    assert_sound(mesh, track, radii)
    assert track[-1] == pytest.approx(np.roll(starts, 10, axis=0), abs=0.6)


@pytest.mark.parametrize("inner", [0.05, 0.8])
def test_counterflow_on_a_spiral(inner):
    turns = np.linspace(0, 3, 49)
    spokes = np.exp(2j * np.pi * turns)[:, None] * (inner, 2.6)
    corners = np.column_stack([spokes.real.ravel(), spokes.imag.ravel(), 3 * turns.repeat(2)])
    mesh = NavMesh.from_surface(corners, [[k, k + 1, k + 3, k + 2] for k in range(0, 96, 2)])
    turns = np.array([0.05, 0.12, 0.19, 0.26, 2.74, 2.81, 2.88, 2.95]).repeat(2)
    spots = np.exp(2j * np.pi * turns) * np.tile((1.4, 2.1), 8)
    crowd = Crowd(mesh)
    ids = crowd.add(np.column_stack([spots.real, spots.imag, 3 * turns]))
    crowd.go(ids, goals := crowd.positions[::-1])
    track = walk(crowd, 120)
    assert_sound(mesh, track, axes=2)  # its twisted faces have slivers as steep as risers
    crowd.step(30)  # those who made way go back
    assert crowd.positions == pytest.approx(goals, abs=0.6)


@pytest.mark.parametrize("seed", range(12))
def test_nobody_changes_floor_where_there_is_no_way(seed):
    rng, level = random_level(seed)
    points, triangles = level.random_points(rng, 200)
    mesh, roomy = level.mesh(), np.flatnonzero(level.clearances(points, triangles) > 0.3)
    starts, goals = roomy[:16], roomy[16:32]
    crowd = sent(mesh, points[starts], points[goals], radius=0.2)
    track, under = walk(crowd, 90), triangles[starts]
    plan = track @ np.array([1, 1j, 0])
    for before, after, now in zip(plan, plan[1:], track[1:], strict=False):
        under = level.walk(under, before, after)
        a, b, c = level.corners[under].transpose(1, 0, 2)
        assert (under >= 0).all() and np.abs(
            (np.cross(b - a, c - a) * (now - a)).sum(1)
        ).max() < 1e-5
    has_way = mesh.reachable(points[starts], points[goals], radius=0.2)
    assert crowd.states.tolist() == np.where(has_way, "arrived", "no_way").tolist()
    crowd.step(30)
    assert (mesh.distances(crowd.positions, points[goals])[has_way] < 1).all()


@pytest.mark.parametrize(
    ("goal", "within"),
    [((5, 5, 3), 0), ((5, 5, 3), 2), (Polygon([(4, 4, 3), (7, 4, 3), (7, 7, 3), (4, 7, 3)]), 0)],
)
def test_a_goal_above_is_not_reached_until_there_is_a_lift(goal, within):
    mesh = building()
    crowd = sent(mesh, [(5, 5, 0), (6, 5, 0)], goal, within)
    assert not walk(crowd, 5)[..., 2].any() and set(crowd.states) == {"no_way"}
    mesh.add_link((18, 5, 0), (18, 5, 3))
    crowd.step(0.5)
    assert walk(crowd, 40)[-1] == pytest.approx(np.array([[5, 5, 3]] * 2), abs=2)
    assert set(crowd.states) == {"arrived"}


def test_a_lift_takes_its_cost_and_waits_only_for_its_own_floor():
    mesh = building(storeys=3)
    mesh.add_link((5, 5, 0), (5, 5, 3), cost=2.6)
    mesh.add_link((5, 5, 0), (5, 5, 6), cost=7.8)
    crowd = sent(mesh, [(5, 5, 0)], (8, 5, 6))
    crowd.stop(crowd.add((5, 5, 3)), hold=True)
    crowd.step(3)
    assert crowd.states[0] == "on_link" and crowd.velocities[0] == pytest.approx([0, 0, 1])
    assert crowd.positions[0] == pytest.approx([5, 5, 3], abs=0.1)
    assert crowd.routes[0][1:].tolist() == [[5, 5, 6], [8, 5, 6]]
    assert walk(crowd, 7)[-1] == pytest.approx(np.array([[8, 5, 6], [5, 5, 3]]), abs=1e-3)
    assert not crowd.velocities[:, 2].any()


@pytest.mark.parametrize("cost", [0, 3])
def test_a_group_changes_lifts(cost):
    mesh = building(storeys=3)
    for z in 0, 3:
        mesh.add_link((5, 5, z), (5, 5, z + 3), cost=cost)
    starts = block(7, 4, 0, 2, 3)
    crowd = sent(mesh, starts, starts + (0, 0, 6))
    assert walk(crowd, 60)[-1] == pytest.approx(starts + (0, 0, 6), abs=0.6)


def test_a_follower_is_in_range_only_on_its_leader_s_floor():
    mesh = building(stair(0))
    mesh.add_link((2, 2, 3), (2, 2, 0), two_way=False)
    crowd = Crowd(mesh)
    leader, follower = crowd.add([(2, 3, 3), (2, 3, 0)])
    crowd.follow(follower, leader, within=1.5)
    for z in 3, 0, 3:
        crowd.go(leader, (2, 3, z))
        crowd.step(50)
        assert crowd.positions[:, 2].tolist() == [z, z] and set(crowd.states) == {"arrived"}
        assert np.linalg.norm(np.diff(crowd.positions, axis=0)) <= 1.5
    apart = Crowd(building())
    leader, follower = apart.add([(2, 3, 3), (2, 3, 0)])
    apart.follow(follower, leader, within=5)
    apart.step(5)
    assert apart.states.tolist() == ["arrived", "no_way"]


def test_a_goal_is_not_taken_by_one_who_stands_under_it():
    crowd = sent(building(stair(0)), [(15.6, 5, 0)], (15, 5, 3))
    crowd.stop(crowd.add((15, 5, 0)), hold=True)
    assert walk(crowd, 30)[-1, 0] == pytest.approx([15, 5, 3], abs=1e-3)


@pytest.mark.parametrize("spot", [(8, 1.5, 0), (10, 1.5, 1.5), (11.9, 1.5, 2.925), (12, 1.5, 3)])
def test_one_who_holds_a_stair_sends_others_to_the_next(spot):
    mesh = building(stair(0, 1, 1), stair(0, 8, 1))
    crowd = sent(mesh, [(5, 1.5, 0)], (15, 1.5, 3))
    crowd.stop(crowd.add([spot, (11.5, 8.5, 0), (8.4, 8.5, 3)]), hold=True)
    track = walk(crowd, 60)
    assert_sound(mesh, track)
    assert track[-1, 0] == pytest.approx([15, 1.5, 3], abs=1e-3) and track[:, 0, 1].max() > 8


def test_edits_and_areas_count_on_their_own_floor():
    mesh, ends = building(stair(0, 1), stair(0, 7)), ([(2, 2, 0)], (18, 2, 3))
    calm, crowd = walk(sent(mesh, *ends), 30), sent(mesh, *ends)
    crowd.step(DT)
    mesh.add_obstacle(box(4, 0, 5, 4), floor=3)
    mesh.add_obstacle(box(15, 0, 16, 4), floor=0)
    assert walk(crowd, 30) == pytest.approx(calm[1:], abs=1e-9)

    crowd = sent(mesh, *ends)
    crowd.step(1)
    bar = mesh.add_obstacle(LineString([(10, 1, 1.5), (10, 3, 1.5)]))
    track = walk(crowd, 40)
    assert track[-1, 0] == pytest.approx(ends[1], abs=1e-3) and track[:, 0, 1].max() > 7
    mesh.remove_obstacle(bar)
    mesh.add_area("stair", stair(0, 1))
    for options in {"avoid": "stair"}, {"costs": {"stair": 20}}, {}:
        track = walk(sent(mesh, *ends, **options), 40)
        assert track[-1, 0] == pytest.approx(ends[1], abs=1e-3)
        assert (track[:, 0, 1].max() > 7) == bool(options)


def test_an_agent_leaves_a_new_obstacle_on_its_own_floor():
    crowd = Crowd(building(stair(0)))
    crowd.add([(3, 5, 0), (3, 5, 3), (8.3, 5, 0.2)])
    crowd.mesh.add_obstacle(box(2.5, 3, 5, 7), floor=3)
    crowd.mesh.add_obstacle(box(7.8, 3, 9.5, 7), floor=(0, 1.2))
    crowd.step(5)
    expected = np.array([(3, 5, 0), (2.25, 5, 3), (7.55, 5, 0)])  # and the way that they brake in
    assert crowd.positions == pytest.approx(expected, abs=0.2)


def test_each_radius_takes_a_stair_that_it_fits():
    mesh = building(stair(0, 1, 0.62), stair(0, 7))
    for radius in 0.27, 0.3, 0.32, 0.35:
        crowd = Crowd(mesh)
        crowd.add(block(1, 9, 3, 4, 1), radius=[0.1, 0.11, 0.12, 0.13])  # use up the exact radii
        crowd.go(crowd.add((5, 1.3, 0), radius=radius), (15, 1.3, 3))
        track = walk(crowd, 40)[:, -1]
        assert track[-1] == pytest.approx([15, 1.3, 3], abs=1e-3)
        assert (track[:, 1].max() > 7) == (radius > 0.31)


def test_a_group_settles_in_a_zone_on_its_floor():
    zone = box(13, 2, 19, 8)
    mesh = building(stair(0))
    crowd = sent(mesh, block(14, 3, 0, 4, 4), Polygon([(*p, 3) for p in zone.exterior.coords]))
    x, y, z = walk(crowd, 60)[-1].T
    assert set(crowd.states) == {"arrived"} and (z == 3).all()
    assert (x >= 13).all() and (np.abs(y - 5) <= 3).all()


def test_pairs_are_taken_only_where_there_is_one_floor():
    mesh = NavMesh.from_floors({0: box(0, 0, 30, 10), 3: PLAN}, [stair(0)])
    crowd = sent(mesh, [(15, 5, 3), (28, 5, 0)], box(20.1, 0, 24, 10))
    for fails in (
        lambda: crowd.add((5, 5)),
        lambda: crowd.go(0, (5, 5)),
        lambda: crowd.go(0, box(1, 1, 3, 3)),
    ):
        with pytest.raises(NavMeshError, match="heights 0, 3"):
            fails()
    with pytest.raises(OutsideMeshError, match="above or below"):
        crowd.add((5, 5, 9))
    x, _, z = walk(crowd, 40)[-1].T
    assert (z == 0).all() and (np.abs(x - 22.05) <= 1.95).all()


def test_a_baked_level_is_walked_up_to_its_edge():
    rings = [(0, 0, 10, 10, 0, 0), (10, 4, 14, 6, 0, 2), (14, 0, 24, 10, 2, 2)]
    corners = [
        p for a, b, c, d, e, f in rings for p in ((a, b, e), (c, b, f), (c, d, f), (a, d, e))
    ]
    mesh = NavMesh.bake(corners, np.arange(12).reshape(3, 4), agent_radius=0.3)
    starts = np.vstack([block(6, 1, 0, 2, 3), block(17, 7, 2, 2, 3)])
    radii = np.tile([0.25, 0.3, 0.34], 4)
    crowd = sent(mesh, starts, np.roll(starts, 6, axis=0), radius=radii)
    track = walk(crowd, 90)
    assert track[-1] == pytest.approx(np.roll(starts, 6, axis=0), abs=0.7)
    assert (mesh.locate(track.reshape(-1, 3)) >= 0).all()


def test_a_pickled_crowd_goes_on_alike(tmp_path):
    mesh = building(stair(0))
    mesh.add_link((2, 2, 0), (2, 2, 3))
    starts = np.vstack([block(3, 3, 0, 3, 3), block(14, 3, 3, 3, 3)])
    crowd = sent(mesh, starts, starts[::-1])
    crowd.step(4)
    copy = pickle.loads(pickle.dumps(crowd))
    for each in crowd, copy:
        each.mesh.add_obstacle(box(13, 7, 14, 8), floor=3)
    with crowd.record() as recording:
        assert np.array_equal(walk(crowd, 10), walk(copy, 10))
    recording.save_csv(tmp_path / "run.csv")
    assert (tmp_path / "run.csv").read_text().startswith("time,id,x,y,z,vx,vy,vz,state\n")


def test_an_empty_crowd_has_three_columns():
    crowd = Crowd(building())
    crowd.go(crowd.add(np.zeros((0, 3))), (1, 1, 0))
    crowd.step(1)
    assert crowd.positions.shape == crowd.velocities.shape == (0, 3) and crowd.routes == []
