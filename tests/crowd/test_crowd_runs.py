"""A run repeats to the last bit, and bad input leaves it alone."""

import pickle

import numpy as np
import pytest
from crowd_scenes import block, worst_overlap
from shapely import Point, box

from navmesh import Crowd, NavMesh, NavMeshError, OutsideMeshError


def town(count, **options):
    houses = [box(x, y, x + 4, y + 4) for x in range(5, 80, 10) for y in range(5, 80, 10)]
    mesh = NavMesh.from_shapes(box(0, 0, 84, 84), houses)
    mesh.add_area("mud", box(30, 30, 34, 44), cost=3)
    mesh.add_link((12, 12), (70, 72), cost=3)
    starts, goals = mesh.random_points(2 * count, seed=1, radius=0.4).reshape(2, -1, 2)
    crowd = Crowd(mesh, **options)
    ids = crowd.add(starts, radius=np.linspace(0.2, 0.35, count))
    crowd.go(ids, goals)
    crowd.follow(ids[:10], ids[10:20], within=1)
    crowd.stop(ids[20:60], hold=True)
    return crowd


def play(crowd, steps):
    for step in steps:
        if step % 10 == 0:
            crowd.mesh.add_obstacle(Point(10 + step / 4, 21.5).buffer(1, 2))
        if step % 30 == 29:
            crowd.mesh.remove_obstacle(min(crowd.mesh.obstacles))
            crowd.remove(crowd.ids[step])
            crowd.go(crowd.add((2, 2)), (80, 82))
        crowd.step(0.1)
    return crowd.positions.tobytes(), crowd.velocities.tobytes(), crowd.states.tolist()


def test_threads_do_not_change_a_run():
    assert play(town(2200), range(30)) == play(town(2200, workers=3), range(30))


def test_a_pickled_crowd_goes_on_alike_and_other_queries_do_not_matter():
    crowd, twin = town(400, budget=1000), town(400, budget=1000)
    for first in range(0, 120, 40):
        for each in crowd, twin:
            each.mesh.add_obstacle(box(first / 2, 40, first / 2 + 3, 42))  # not yet seen
        crowd.mesh.find_path((2, 2), (80, 82), radius=0.25)
        copy, steps = pickle.loads(pickle.dumps(crowd)), range(first, first + 40)
        assert play(crowd, steps) == play(copy, steps) == play(twin, steps)


def test_a_long_step_is_many_safe_ones():
    crowds = [Crowd(NavMesh.from_shapes(box(0, 0, 20, 20), [[(10, 0), (10, 15)]])) for _ in "ab"]
    for crowd in crowds:
        crowd.go(crowd.add(block(2, 5, 4, 4, 0.6), speed=1.6), (15, 5))
    crowds[0].step(8)
    for _ in range(128):
        crowds[1].step(1 / 16)
    assert (crowds[0].positions == crowds[1].positions).all()
    crowds[0].step(10_000)
    assert (crowds[0].states == "arrived").all()
    assert worst_overlap(crowds[0].positions, crowds[0].radii) < 1e-4


TWO = [(1, 1), (2, 2)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: c.add([(1, 1), (np.nan, 1)]), "points must be finite.*row 1"),
        (lambda c: c.add([(1, 1), (5, 5)]), r"point \(5, 5\) in row 1 is off the mesh"),
        (lambda c: c.add(TWO, radius=[0.2, -1]), "radius must be .* not -1.0 in row 1"),
        (lambda c: c.add(TWO, radius=0), "radius must be"),
        (lambda c: c.add(TWO, speed=[1, 2, 3]), "speed must have one value or 2, not 3"),
        (lambda c: c.add(TWO, speed="fast"), "speed must be"),
        (lambda c: c.add(TWO, acceleration=[np.nan, 1]), "acceleration .* row 0"),
        (lambda c: c.add(TWO, priority=np.inf), "priority must be"),
        (lambda c: c.add(TWO, avoid=[[], ["lava"]]), "row 1, avoid names 'lava'"),
        (lambda c: c.add(TWO, costs={"lava": 2}), "costs names 'lava'"),
        (lambda c: c.go([0, 7], (1, 1)), "ids has 7 in row 1, which is no agent"),
        (lambda c: c.go([0.5], (1, 1)), "ids must be ids"),
        (lambda c: c.go([True, False], (1, 1)), "ids must be ids"),
        (lambda c: c.go([0, 1], [(1, 1), (50, 1)]), "goal .* row 1 is off the mesh"),
        (lambda c: c.go([0, 1], [(1, 1)] * 3), "goals must have one row or 2"),
        (lambda c: c.go([0, 1], (1, 1), within=[1, -1]), "within .* row 1"),
        (lambda c: c.follow([0, 1], [1, 1]), "agent 1 in row 1 cannot follow itself"),
        (lambda c: c.follow(0, 9), "others has 9"),
        (lambda c: c.stop([0, -1]), "ids has -1 in row 1"),
        (lambda c: c.stop(0, hold="yes"), "hold must be True or False"),
        (lambda c: c.remove([1, 2]), "ids has 2 in row 1"),
        (lambda c: c.step(-1), "dt must be"),
        (lambda c: c.step(np.nan), "dt must be"),
        (lambda c: c.step(1e12), "dt must be at most"),
        (lambda c: Crowd("map"), "mesh must be a NavMesh"),
        (lambda c: Crowd(c.mesh, budget=0), "budget must be"),
    ],
)
def test_bad_input_names_its_row_and_changes_nothing(call, message):
    crowd = Crowd(NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)]))
    crowd.go(crowd.add([(1, 5), (9, 5)]), [(9, 5), (1, 5)])
    crowd.step(1)
    copy = pickle.loads(pickle.dumps(crowd))
    with pytest.raises(NavMeshError, match=message) as caught:
        call(crowd)
    assert isinstance(caught.value, OutsideMeshError) == ("off the mesh" in message)
    for each in crowd, copy:
        assert each.add((1, 9)) == 2
        each.step(3)
    assert (crowd.positions == copy.positions).all() and crowd.time == copy.time
