"""What happens in ordinary play, and input as people type it."""

import numpy as np
import pytest
from shapely import LineString, box

from navmesh import Grid, NavMesh, NavMeshError


@pytest.fixture
def room():
    return NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)])


def test_an_agent_that_fills_its_corridor_moves_along_it():
    mesh, here = NavMesh.from_shapes(box(0, 0, 320, 320), [box(0, 32, 200, 100)]), (48, 16)
    assert mesh.move_along(here, (60, 20), radius=16) == pytest.approx((60, 16))
    assert mesh.raycast(here, (60, 16), radius=16) is None
    assert mesh.find_path(here, (300, 16), radius=16).length == 252


def test_a_move_can_start_under_a_crate(room):
    room.add_obstacle(box(1, 1, 2, 2))
    assert room.move_along((1.9, 1.5), (3, 1.5), snap=0.2) == (3, 1.5)


def test_a_curve_keeps_to_the_road():
    mesh = NavMesh.from_shapes(box(0, 0, 100, 100))
    mesh.add_area("mud", box(0, 0, 100, 100), cost=10)
    mesh.add_area("road", LineString([(10, 10), (90, 10), (90, 90)]).buffer(0.5))
    path = mesh.find_path((10, 10), (90, 90))
    curve = mesh.smooth(path)
    assert len(curve) > len(path) and curve.cost < 1.03 * path.cost


def test_smoothing_cannot_add_clearance(room):
    with pytest.raises(NavMeshError, match="does not keep radius 0.5"):
        room.smooth(room.find_path((1, 5), (9, 5), radius=0.2), radius=0.5)


def test_part_of_a_batch_is_a_batch(room):
    room.add_link((1, 9), (9, 9), cost=0)
    paths = room.find_paths([(1, 1), (5, 5), (1, 8), (8, 8)], (9, 8), outside="skip")
    for rows in slice(2, None), [2, 3], np.array([False, False, True, True]):
        part = paths[rows]
        assert part.costs.tolist() == [2, 1] and [path.links for path in part] == [(1,), ()]
        assert room.is_clear(part).all() and list(part[0]) == list(paths[2])


def test_points_may_be_the_values_of_a_dictionary(room):
    assert room.distances({"ann": (1, 1), "bob": (2, 1)}.values(), (3, 1)).tolist() == [2, 1]


def test_slips_are_explained(room):
    with pytest.raises(TypeError, match="no option 'raduis'.*radius"):
        room.find_paths((1, 1), (2, 2), raduis=1)
    with pytest.raises(NavMeshError, match=r"box\(\*bounds\)"):
        NavMesh.from_shapes(np.array([0, 0, 10, 10.0]))
    with pytest.raises(NavMeshError, match="occupancy"):
        Grid([[0, 100, -1]])


def test_the_first_options_can_be_given_in_order(room):
    assert room.find_path((4.5, 5), (1, 5), "funnel", 1).length == 3
    assert np.isnan(room.find_paths([(5, 5)], (1, 1), 2, "skip").lengths[0])
    assert Grid(np.ones((2, 2))).find_path((0.5, 0.5), (1.5, 1.5), "astar", False).length == 2
