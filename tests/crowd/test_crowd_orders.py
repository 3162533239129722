"""What agents do when told to go, follow, stop and hold."""

import numpy as np
import pytest
import shapely
from crowd_scenes import block, moments, settle, worst_overlap
from shapely import LineString, box

from navmesh import Crowd, NavMesh


def field(*obstacles, **options):
    return NavMesh.from_shapes(box(0, 0, 30, 20), obstacles, **options)


def length(track):
    return np.hypot(*np.diff(track, axis=0).T).sum()


@pytest.mark.parametrize("options", [{}, {"agent_radius": 0.4}])
def test_one_alone_takes_the_shortest_path(options):
    mesh = field(box(8, 0, 9, 15), box(18, 5, 19, 20), **options)
    crowd = Crowd(mesh)
    crowd.go(crowd.add((2, 2)), (28, 18))
    track, shortest = moments(crowd, 45)[:, 0], mesh.find_path((2, 2), (28, 18), radius=0.25)
    assert crowd.states[0] == "arrived" and np.allclose(track[-1], (28, 18), atol=0.01)
    assert length(track) == pytest.approx(shortest.length, rel=0.01)
    assert mesh.wall_distance(track).min() > max(0.25, mesh.agent_radius) - 0.001


def test_acceleration_bounds_starting_turning_and_stopping():
    crowd = Crowd(field())
    agent = crowd.add((5, 10), speed=2, acceleration=0.8)
    crowd.go(agent, (25, 10))
    track = moments(crowd, 4)
    crowd.go(agent, (12, 16))
    track = np.vstack([[[(5, 10)]], track, moments(crowd, 20)])[:, 0]
    assert np.hypot(*np.diff(track, 2, axis=0).T).max() / 0.05**2 < 0.8 + 1e-6
    assert np.allclose(track[-1], (12, 16), atol=0.03) and not crowd.velocities.any()


def test_ids_rise_and_rows_follow_them():
    crowd = Crowd(field())
    first, more = crowd.add((1, 1)), crowd.add([(2, 2), (3, 3), (4, 4)], radius=[0.1, 0.2, 0.3])
    crowd.remove([first, more[1]])
    assert (first, crowd.add((5, 5))) == (0, 4) and crowd.ids.tolist() == [1, 3, 4]
    assert crowd.positions.tolist() == [[2, 2], [4, 4], [5, 5]]
    assert crowd.radii.tolist() == [0.1, 0.3, 0.25] and len(crowd) == 3
    crowd.remove(crowd.ids)
    crowd.go(crowd.add([]), (1, 1))
    crowd.step(1)
    assert crowd.positions.shape == crowd.velocities.shape == (0, 2) and crowd.time == 1


@pytest.mark.parametrize("winner", [0, 1])
def test_priority_goes_first_through_a_passage(winner):
    crowd = Crowd(field(box(10, 0, 20, 9.65), box(10, 10.35, 20, 20)))
    ids = crowd.add([(9, 10), (23, 10)], priority=[1 - winner, winner])
    crowd.go(ids, [(24, 10), (6, 10)])
    track = moments(crowd, 35)
    assert np.diff(track[:, winner, 0] * (1, -1)[winner]).min() > -1e-3
    assert np.allclose(track[-1], [(24, 10), (6, 10)], atol=0.05)


@pytest.mark.parametrize("goal", [(15, 10), (29.9, 19.9)])
def test_a_group_settles_round_one_point_and_stands_still(goal):
    crowd = Crowd(field())
    crowd.go(crowd.add(block(1, 10, 8, 10, 0.7)), goal)
    crowd.step(50)
    before = crowd.positions
    crowd.step(5)
    gaps = np.hypot(*(before - goal).T)
    assert (crowd.positions == before).all() and (crowd.states == "arrived").all()
    assert gaps.min() < 0.6 and gaps.max() < (4.2 if goal == (15, 10) else 7)
    assert worst_overlap(before, crowd.radii) < 1e-4


def test_goals_too_near_each_other_end_in_rest():
    crowd = Crowd(field())
    goals = np.random.default_rng(0).uniform((14, 9), (16, 11), (50, 2))
    crowd.go(crowd.add(block(1, 10, 5, 10, 0.7)), goals)
    settle(crowd, 150)
    assert np.hypot(*(crowd.positions - (15, 10)).T).max() < 4


def test_a_group_stays_wide_round_a_corner():
    crowd = Crowd(NavMesh.from_shapes(box(0, 0, 30, 30), [box(0, 6, 24, 30)]))
    crowd.go(crowd.add(block(1, 3, 10, 6, 0.8)), (27, 28))
    berths = np.hypot(*(moments(crowd, 35) - (24, 6)).T).min(axis=1)
    assert np.median(berths) > 1.2 and berths.max() > 2.5 and crowd.positions[:, 1].min() > 12


def test_the_idle_step_aside_and_return():
    crowd = Crowd(field(box(0, 0, 30, 9), box(0, 11, 30, 20)))
    row = block(15, 10, 1, 3, 0.62)
    crowd.add(row)
    crowd.go(crowd.add((10, 10)), (20, 10))
    track = moments(crowd, 20)
    assert np.abs(track[:, :3] - row).max() > 0.2
    assert np.allclose(track[-1], [*row, (20, 10)], atol=0.03)


def test_those_who_hold_are_walked_round_even_from_a_pocket():
    crowd = Crowd(field())
    arms = [(15 - 0.55 * step, y) for step in range(1, 8) for y in (6.7, 13.3)]
    wall = np.vstack([block(15, 10, 1, 13, 0.55), arms])
    crowd.stop(crowd.add(wall), hold=True)
    crowd.go(crowd.add([(8, 10), (8, 10.6)]), [(20, 10), (20, 11)])
    track = moments(crowd, 35)
    assert (track[:, :-2] == wall).all()
    assert np.allclose(track[-1, -2:], [(20, 10), (20, 11)], atol=0.03)


def test_a_guard_shuts_a_door_until_it_is_released():
    crowd = Crowd(field(box(15, 0, 15.3, 9.5), box(15, 10.5, 15.3, 20)))
    guard, walker = crowd.add([(15.15, 10), (10, 10)], radius=0.3)
    crowd.stop(guard, hold=True)
    crowd.go(walker, (20, 10))
    crowd.step(15)
    assert crowd.states[walker] == "no_way" and not crowd.velocities.any()
    crowd.stop(guard)
    settle(crowd, 20)
    assert np.allclose(crowd.positions, [(15.15, 10), (20, 10)], atol=0.05)


def test_a_goal_that_someone_holds_is_reached_beside_it():
    crowd = Crowd(field())
    crowd.stop(crowd.add((15, 10)), hold=True)
    crowd.go(crowd.add((10, 10)), (15, 10))
    settle(crowd, 10)
    assert 0.5 <= np.hypot(*(crowd.positions[1] - (15, 10))) < 0.8


def test_stop_brakes_and_stays():
    crowd = Crowd(field())
    crowd.go(agent := crowd.add((1, 10)), (29, 10))
    crowd.step(3)
    where = crowd.positions
    crowd.stop(agent)
    settle(crowd, 2)
    assert 0 < crowd.positions[0, 0] - where[0, 0] < 0.25


def test_within_stops_at_the_range_of_a_goal_off_the_mesh():
    crowd = Crowd(field(box(14, 9, 16, 11)))
    crowd.go(crowd.add([(2, 10), (28, 3), (15, 12)]), (15, 10), within=[3, 5, 4])
    settle(crowd, 15)
    gaps = np.hypot(*(crowd.positions - (15, 10)).T)
    assert 2.6 < gaps[0] <= 3 and 4.6 < gaps[1] <= 5 and gaps[2] == pytest.approx(2, abs=0.05)


def test_followers_chase_round_walls_and_rest_in_range():
    crowd = Crowd(field(box(8, 0, 9, 15), box(18, 5, 19, 20)))
    leader, pack = crowd.add((6, 2), speed=1), crowd.add(block(1, 3, 2, 2, 0.7), speed=1.6)
    crowd.follow(pack, leader, within=2)
    for goal in (28, 18), (12, 2):
        crowd.go(leader, goal)
        track = moments(crowd, 55)
        gaps = np.hypot(*(track[:, 1:] - track[:, :1]).T)
        assert gaps[:, 200:].max() < 4 and gaps[:, -1].max() <= 2
        assert np.allclose(track[-1, 0], goal, atol=0.03) and (track[-1] == track[-20]).all()
    crowd.go(leader, (2, 18))
    crowd.step(5)
    crowd.remove(leader)
    settle(crowd, 3)


def test_a_large_pack_settles_round_its_leader():
    crowd = Crowd(field())
    leader = crowd.add((20, 10))
    crowd.follow(crowd.add(block(1, 10, 5, 8, 0.7)), leader)
    settle(crowd, 50)
    assert np.hypot(*(crowd.positions - crowd.positions[0]).T).max() < 3.5


@pytest.mark.parametrize("spread", [0, 0.5])
def test_a_heap_is_eased_apart_on_its_own_side(spread):
    mesh = field(LineString([(15, 0), (15, 20)]))
    crowd = Crowd(mesh)
    starts = (14.9, 10) - spread * np.random.default_rng(0).random((40, 2))
    crowd.add(starts)
    track = np.vstack([[starts], moments(crowd, 20)])
    assert track[..., 0].max() < 15 and np.hypot(*np.diff(track, axis=0).T).max() < 0.06501
    assert worst_overlap(track[-1], crowd.radii) < 1e-3 and (track[-1] == track[-2]).all()
    assert mesh.wall_distance(track[-1]).min() > 0.249


def test_many_sizes_share_meshes_and_each_takes_the_gaps_that_it_fits():
    walls = [box(14, 0, 16, 9.6), box(14, 10.4, 16, 16)]
    radii = np.append(np.linspace(0.2, 0.7, 24), [0.399, 0.4, 0.401])
    crowd = Crowd(field(*walls))
    ids = crowd.add(block(1, 10, 3, 9, 1.5), radius=radii)
    crowd.go(ids, (25, 10))
    crowd.step(0.3)
    lines = shapely.intersects(
        [LineString(line) for line in crowd.routes], LineString([(15, 9.6), (15, 10.4)])
    )
    assert lines.tolist() == (radii <= 0.4).tolist()
    assert len(crowd._simulation.scenery.snapshot.agent_meshes.sizes) <= 10
    settle(crowd, 90)
    assert crowd.positions[:, 0].min() > 18


def test_a_gap_of_exactly_twice_the_radius_is_walked():
    crowd = Crowd(field(box(14, 0, 16, 9.5), box(14, 10.5, 16, 20)))
    crowd.go(crowd.add([(5, 3), (5, 15), (3, 10)], radius=0.5), [(25, 3), (25, 15), (25, 10)])
    settle(crowd, 40)
    assert np.allclose(crowd.positions[:, 0], 25, atol=0.06)


@pytest.mark.parametrize("radius", [0.3, 0.4, 0.48])
def test_one_that_is_pushed_into_the_bend_of_a_passage_gets_out(radius):
    passage = shapely.union_all([box(0, 0, 1, 7), box(0, 6, 7, 7), box(6, 3, 12, 10)])
    crowd = Crowd(NavMesh.from_shapes(passage))
    _, walker = crowd.add([(0.5, 4), (0.5, 1)], radius=radius)
    crowd.go(walker, (10, 8))
    settle(crowd, 45)
    assert np.allclose(crowd.positions, [(0.5, 4), (10, 8)], atol=0.06)


def test_a_group_walks_into_a_zone():
    crowd, zone = Crowd(field(box(10, 0, 11, 12))), box(18, 2, 28, 12)
    crowd.go(crowd.add(block(1, 10, 5, 8, 0.7)), zone)
    settle(crowd, 60)
    assert shapely.distance(zone, shapely.points(crowd.positions)).max() < 0.25


def test_each_goes_to_the_cheapest_part_of_its_own_goal():
    mesh = field(box(10, 0, 11, 18), house := box(20, 8, 24, 12))
    crowd, starts = Crowd(mesh), [(9, 2), (28, 16), (28, 2), (5, 10), (3, 3)]
    line, nowhere = LineString([(12, 1), (12, 19.5)]), box(40, 0, 41, 1)
    crowd.go(crowd.add(starts), [line, house, nowhere, (12, 10), (3, 6)], within=[0, 0, 0, 3, 0])
    crowd.step(25)
    assert crowd.states.tolist() == ["arrived", "arrived", "no_way", "arrived", "arrived"]
    expected = [(12, 18.25), (24.18, 12.18), (29.75, 1), (9.1, 10), (3, 6)]
    assert np.allclose(crowd.positions, expected, atol=0.15)
