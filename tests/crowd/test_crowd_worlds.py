"""Crowds on maps with edits, areas, links and a CRS."""

import numpy as np
import pyproj
import pytest
import shapely
from crowd_scenes import block, moments, settle, worst_overlap
from shapely import LineString, box

from navmesh import Crowd, NavMesh


def two_doors():
    return NavMesh.from_shapes(box(0, 0, 30, 20), [box(14, 0, 16, 9), box(14, 11, 16, 17)])


def islands():
    return NavMesh.from_shapes(box(0, 0, 30, 20), [box(13, 0, 17, 20)])


def test_an_obstacle_ahead_is_noticed_from_afar_and_so_is_its_removal():
    crowd = Crowd(mesh := two_doors())
    crowd.go(crowd.add((2, 10)), (28, 10))
    crowd.step(1)
    crate = mesh.add_obstacle(box(14.5, 8, 15.5, 12))
    crowd.step(1)
    assert crowd.velocities[0, 1] > 0.5
    mesh.remove_obstacle(crate)
    assert moments(crowd, 22)[:, 0, 1].max() < 11.5 and crowd.states[0] == "arrived"


def test_no_way_goes_near_and_carries_on_when_one_opens():
    crowd = Crowd(mesh := two_doors())
    gate = mesh.add_obstacle([(15, 0), (15, 20)])
    crowd.go(crowd.add(block(2, 10, 2, 2, 0.7)), (28, 10))
    crowd.step(20)
    assert (crowd.states == "no_way").all() and not crowd.velocities.any()
    assert (crowd.positions[:, 0] > 12).all() and (crowd.positions[:, 0] < 15).all()
    mesh.remove_obstacle(gate)
    settle(crowd, 20)
    assert (crowd.positions[:, 0] > 26).all()


@pytest.mark.parametrize("hold", [False, True])
def test_the_buried_walk_out_on_their_own_side(hold):
    mesh = NavMesh.from_shapes(box(0, 0, 30, 20), [LineString([(15, 0), (15, 20)])])
    crowd, crate = Crowd(mesh), box(11, 6, 15.2, 14)
    crowd.stop(crowd.add(starts := block(11, 10, 6, 6, 0.7)), hold=hold)
    crowd.step(1)
    mesh.add_obstacle(crate)
    track = np.vstack([[starts], moments(crowd, 20)])
    assert track[..., 0].max() < 14.751 and np.hypot(*np.diff(track, axis=0).T).max() < 0.06501
    assert shapely.distance(crate, shapely.points(track[-1])).min() > 0.245
    assert max(worst_overlap(now, crowd.radii) for now in track) < 1e-4


def test_avoid_and_costs_are_each_agents_own():
    crowd = Crowd(mesh := two_doors())
    mesh.add_area("door", LineString([(15, 9), (15, 11)]))
    mesh.add_area("mud", box(13, 8, 17, 12), cost=20)
    avoid, costs = [(), (), ["door"]], [{"mud": 1}, None, {"mud": 1}]
    starts = block(2, 10, 1, 3, 1)
    crowd.go(crowd.add(starts, avoid=avoid, costs=costs), starts + (26, 0))
    track = moments(crowd, 32)
    assert (track[..., 1].max(axis=0) > 17).tolist() == [False, True, True]
    assert np.allclose(track[-1], starts + (26, 0), atol=0.03)
    mesh.remove_area("door")
    crowd.go(2, (2, 10))
    assert moments(crowd, 25)[:, 2, 1].max() < 12


def test_nobody_is_pushed_into_an_area_that_it_avoids():
    crowd = Crowd(mesh := NavMesh.from_shapes(box(0, 0, 30, 4)))
    mesh.add_area("water", water := box(10, 2, 20, 4))
    crowd.add(block(13, 1, 6, 3, 0.6), avoid="water")
    crowd.go(crowd.add(block(2, 1, 6, 3, 0.6), priority=1), (28, 1))
    assert shapely.distance(water, shapely.points(moments(crowd, 30)[:, :18])).min() > 0.249


@pytest.mark.parametrize("cost", [None, 0, 12])
def test_a_link_takes_as_long_as_walking_its_cost(cost):
    crowd = Crowd(mesh := islands())
    mesh.add_link((12, 10), (18, 10), cost=cost, two_way=False)
    crowd.go(agent := crowd.add((10, 8), speed=2), (20, 8))
    steps = 0
    for _ in range(240):
        crowd.step(0.05)
        steps += crowd.states[0] == "on_link"
    assert steps > 0 and steps * 0.05 == pytest.approx((6 if cost is None else cost) / 2, abs=0.15)
    assert np.allclose(crowd.positions, [(20, 8)], atol=0.03)
    crowd.go(agent, (10, 8))
    crowd.step(0.05)
    assert crowd.states[0] == "no_way"


@pytest.mark.parametrize("cost", [None, 0])
def test_groups_cross_one_link_both_ways_and_land_apart(cost):
    crowd = Crowd(mesh := islands())
    mesh.add_link((13, 10), (17, 10), cost=cost)
    starts = np.vstack([block(6, 10, 3, 5, 0.7), block(24, 10, 3, 5, -0.7)])
    crowd.go(crowd.add(starts), goals := np.roll(starts, 15, axis=0))
    for _ in range(1400):
        crowd.step(0.05)
        on_foot = crowd.states != "on_link"
        assert worst_overlap(crowd.positions[on_foot], crowd.radii[on_foot]) < 0.01
        assert (np.abs(crowd.positions[on_foot, 0] - 15) > 2.249).all()
    assert np.allclose(crowd.positions, goals, atol=0.1)


def test_an_order_or_an_edit_on_a_link_waits_for_its_end():
    crowd = Crowd(mesh := islands())
    link = mesh.add_link((12, 10), (18, 10))
    crowd.go(ids := crowd.add([(11, 10), (10, 10)]), (25, 10))
    crowd.step(3)
    assert (crowd.states == "on_link").all()
    mesh.remove_link(link)
    mesh.add_obstacle(box(17.5, 9, 19, 11))
    crowd.stop(ids[0])
    crowd.go(ids[1], (25, 15))
    settle(crowd, 20)
    assert (mesh.wall_distance(crowd.positions) > 0.245).all() and 17 < crowd.positions[0, 0] < 20
    assert np.allclose(crowd.positions[1], (25, 15), atol=0.03)


def test_a_small_budget_delays_some_and_strands_none():
    crowd = Crowd(two_doors(), budget=1)
    starts = block(2, 10, 6, 20, 0.8)
    crowd.go(crowd.add(starts), starts + (20, 0))
    crowd.step(0.05)
    assert 0 < crowd.velocities.any(axis=1).sum() < 120 and (crowd.states == "moving").all()
    settle(crowd, 120)
    assert np.allclose(crowd.positions, starts + (20, 0), atol=0.1)


def test_one_goal_is_one_flood(monkeypatch):
    from navmesh.routing import batch

    floods, flood = [], batch.to_nearest
    monkeypatch.setattr(batch, "to_nearest", lambda *given: floods.append(1) or flood(*given))
    crowd = Crowd(two_doors())
    crowd.go(crowd.add(block(1, 10, 15, 20, 0.8)), (28, 3))
    crowd.step(0.05)
    assert len(floods) == 1 and all(route[-1].tolist() == [28, 3] for route in crowd.routes)


def test_degrees_for_places_and_metres_for_sizes():
    house = box(24.0004, 60.0001, 24.0006, 60.0004)
    crowd = Crowd(NavMesh.from_shapes(box(24, 60, 24.001, 60.0005), [house], crs="EPSG:4326"))
    ends = np.array([(24.0002, 60.0002), (24.0008, 60.0002)])
    crowd.go(crowd.add(ends, radius=0.5, speed=2), ends[::-1])
    track, metres = moments(crowd, 30), pyproj.Geod(ellps="WGS84").inv
    assert metres(*track[:-1, 0].T, *track[1:, 0].T)[2].max() == pytest.approx(0.1, rel=1e-3)
    assert 0.999 < metres(*track[:, 0].T, *track[:, 1].T)[2].min() < 2
    assert np.allclose(track[-1], ends[::-1], atol=1e-6, rtol=0)


def test_one_that_is_wedged_gets_out_through_a_narrower_gap():
    crowd = Crowd(mesh := NavMesh.from_shapes(box(0, 0, 10, 10)))
    crowd.add((5.1, 0.5), radius=0.5)
    mesh.add_obstacle(shapely.Polygon([(0, 1), (5.2, 0.7), (5.2, 3), (0, 3)]))
    settle(crowd, 10)
    assert mesh.wall_distance(crowd.positions[0]) > 0.498
