"""Buildings as people type them, on whole numbers, and surfaces as exporters round them."""

import math

import numpy as np
import pytest
from levels import random_level
from shapely import LineString, box
from test_buildings import DOWN, PLAN, UP, square, surface

from navmesh import NavMesh, NavMeshError


@pytest.mark.parametrize("way", [1, -1])
def test_a_line_from_a_pinch_stays_on_its_side(way):
    """The ramp's top touches the balcony at one corner, and both lie over the yard."""
    ramp, yard = square(0, 0, 3, 1, 0, 3), square(3, -3, 9, 4, 0)
    balcony, other = square(3, 1, 6, 4, 3), square(3, -3, 6, -1, 3)
    mesh, pinch = surface(*[ramp, yard, balcony, other, square(0, 1, 3, 4, 0)][::way]), (3, 1, 3)
    for point in (1, 0.5, 1), (5, 3, 3):
        for a, b in (pinch, point), (point, pinch):
            for path in mesh.find_path(a, b), mesh.find_paths(a, b)[0]:
                assert path.points == pytest.approx(np.array([a, b])) and mesh.is_clear(path)
            assert mesh.raycast(a, b) is None
            assert mesh.move_along(a, b) == pytest.approx(b)


def test_a_line_from_a_thin_wall_stays_on_its_side():
    ramps = [square(x0, 0, x1, 2, 0, 1) for x0, x1 in ((8, 5), (12, 15))]
    top = [box(0, 0, 5, 2), box(15, 0, 20, 2)], []
    mesh = NavMesh.from_floors({0: (PLAN, [LineString([(10, 0), (10, 10)])]), 1: top}, ramps)
    for x in 1, 19:
        assert mesh.find_path((10, 1, 0), (x, 1, 1)).length == pytest.approx(6 + math.hypot(3, 1))


def test_a_slide_along_the_side_of_a_ramp_ends_on_the_floor_of_its_goal():
    mesh = NavMesh.from_floors({0: PLAN, 3: PLAN}, [square(4, 4, 10, 6, 0, 3)])
    for y in 4, 6:
        for end in (6, y, 0), (6, y, 1):
            assert mesh.move_along((1, y, 0), end) == pytest.approx(end)


def test_a_ray_into_the_air_passes_no_floor():
    mesh, heights = NavMesh.from_floors({0: PLAN, 3: PLAN, 6: PLAN}), (-5, 2.2, 5.2, 30)
    ends = [(16, 8, z) for z in heights]
    assert mesh.raycast((15, 8, 0), ends).hit.tolist() == [False, False, True, True]
    assert mesh.raycast((15, 8, 3), ends).hit.tolist() == [True, True, False, True]


def test_flights_may_meet_a_landing_side_by_side():
    flights = square(20, 0, 24, 2, 0, 1.5), square(20, 2, 24, 4, 3, 1.5)
    mesh = NavMesh.from_floors({0: PLAN, 3: PLAN}, [*flights, square(24, 0, 26, 4, 1.5)])
    assert mesh.find_path((19, 2, 0), (19, 2, 3)).cost == pytest.approx(10)


def test_a_wide_ramp_may_end_at_a_narrow_door():
    floors = {0: box(-10, 0, 0, 40), 1: box(4, 19.5, 10, 20.5)}
    mesh = NavMesh.from_floors(floors, [square(0, 0, 4, 40, 0, 1)])
    assert mesh.find_path((-1, 20, 0), (9, 20, 1)).cost == pytest.approx(10)


def test_a_bridge_may_come_down_where_it_went_up():
    arch = [(5, 0, 0), (10, 0, 1), (15, 0, 0), (15, 2, 0), (10, 2, 1), (5, 2, 0)]
    mesh = NavMesh.from_floors({0: (PLAN, [box(6, 0, 14, 10)])}, [arch])
    assert mesh.find_path(DOWN, (19, 1, 0)).length == pytest.approx(8 + 2 * math.hypot(5, 1))


@pytest.mark.parametrize("turn", range(6))
def test_three_edges_on_one_floor_are_one_end(turn):
    ring = [(3, 2, 0), (4, 2, 0), (8, 2, 3), (8, 4, 3), (4, 4, 0), (3, 4, 0)]
    with pytest.raises(NavMeshError, match="only one end"):
        NavMesh.from_floors({0: PLAN, 4: PLAN}, [ring[turn:] + ring[:turn]])


def test_a_stair_takes_nothing_through_a_floor():
    mesh = NavMesh.from_floors({0: PLAN, 1: PLAN, 2: box(0, 0, 20, 2)}, [square(4, 0, 8, 2, 0, 1)])
    assert mesh.find_path((1, 1, 2), (19, 1, 2)).cost == 18


def test_stairs_that_overlap_leave_a_low_storey_and_its_walls():
    floors = {0: (PLAN, [LineString([(15, 0), (15, 9)])]), 1.5: PLAN}
    mesh = NavMesh.from_floors(floors, [square(4, y, 8, y + 2, 0, 1.5) for y in (0, 1)])
    assert mesh.find_path((14, 5, 0), (16, 5, 0)).cost == pytest.approx(2 * math.hypot(1, 4))


def test_one_polygon_may_have_risers():
    side = [(4 + (k + 1) // 2 * 0.5, k // 2 * 0.3) for k in range(21)]
    steps = [(x, 0, z) for x, z in side] + [(x, 2, z) for x, z in side[::-1]]
    path = NavMesh.from_floors({0: PLAN, 3: PLAN}, [steps]).find_path(DOWN, UP)
    assert (path.cost, path.length) == pytest.approx((18, 21))
    turns = np.linspace(0, 2 * np.pi, 13)
    rim = np.column_stack([10 + 2 * np.cos(turns), 5 + 2 * np.sin(turns), np.linspace(0, 3, 13)])
    spiral = np.vstack([rim, rim[::-1] * (0, 0, 1) + (10, 5, 0)])
    path = NavMesh.from_floors({0: PLAN, 3: PLAN}, [spiral]).find_path((11, 4.9, 0), (11, 5.1, 3))
    assert path.cost == pytest.approx(2 * math.hypot(1, 0.1), abs=1e-3)


def test_a_ladder_is_no_stair():
    with pytest.raises(NavMeshError, match=r"stairs\[0\] has no area"):
        NavMesh.from_floors({0: PLAN, 0.5: PLAN}, [square(9, 0, 9, 2, 0, 0.5)])
    with pytest.raises(NavMeshError, match=r"stairs\[1\] goes straight up.*link"):
        NavMesh.from_floors(
            {0: PLAN, 3: PLAN}, [square(4, 0, 8, 2, 0, 3), square(9, 0, 9, 2, 0, 3)]
        )


@pytest.mark.parametrize("way", [1, -1])
def test_a_platform_within_max_step_lies_on_the_floor(way):
    mesh = surface(*[square(0, 0, 20, 10, 0), square(5, 4, 9, 6, 0.2)][::way], max_step=0.3)
    assert mesh.find_path((1, 5, 0), (7, 5, 0.2)).length == pytest.approx(6.2)


def test_a_wall_a_hair_above_the_floor_stands_on_it():
    wall = [(5, 2, 0.005), (5, 8, 0.005), (5, 8, 3), (5, 2, 3)]
    with pytest.raises(NavMeshError, match="whole level"):
        surface(square(0, 0, 100, 100, 0), wall)


@pytest.mark.parametrize(
    "form, kind, offset",
    [
        ("%g", float, 0),
        ("%g", float, 150),
        ("%.3f", float, 0),
        ("%.7g", float, 3000),
        ("%f", np.float32, 150),
    ],
)
@pytest.mark.parametrize("seed", [0, 1, 5])
def test_t_junctions_close_however_the_text_was_rounded(seed, form, kind, offset):
    rng, level = random_level(seed)
    points, triangles = level.random_points(rng, 10)
    a, b, c = level.corners.transpose(1, 0, 2)
    cuts = a + rng.uniform(0.2, 0.8, (len(a), 1)) * (b - a)
    rings = [*np.stack([a, cuts, c], axis=1), *np.stack([cuts, b, c], axis=1), *level.risers]
    turn = np.array([[0.6, 0.8, 0], [-0.8, 0.6, 0], [0, 0, 1]])
    written = np.vectorize(lambda value: float(form % kind(value)))
    mesh, moved = (
        surface(*(written(ring @ turn + offset) for ring in rings)),
        points @ turn + offset,
    )
    found = mesh.distance_matrix(moved, moved, snap=0.01)
    assert found == pytest.approx(level.matrix(points, triangles), abs=0.05)


@pytest.mark.parametrize("seed", range(2, 36, 3))
def test_a_second_side_may_be_cut_up_in_another_way(seed):
    rng, level = random_level(seed)
    points, triangles = level.random_points(rng, 10)
    a, b, c = level.corners.transpose(1, 0, 2)
    p, q = (u + rng.uniform(0.2, 0.8, (len(a), 1)) * (v - u) for u, v in ((a, b), (b, c)))
    parts = np.vstack([np.stack(each, axis=1) for each in ((a, p, c), (p, b, q), (p, q, c))])
    mesh = surface(*parts, *level.corners[:, ::-1], *level.risers)
    assert mesh.components == 1
    expected = level.matrix(points, triangles)
    assert mesh.distance_matrix(points, points) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("max_step", [0, 0.3])
def test_steps_may_stand_on_a_floor_with_no_hole(max_step):
    rings = [square(0, 0, 20, 10, 0), square(10, 0, 20, 10, 3)]
    for k in range(12):
        x, z = 4 + k / 2, k / 4
        rings += [square(x, 4, x, 6, z, z + 0.25), square(x, 4, x + 0.5, 6, z + 0.25)]
    mesh = surface(*rings, max_step=max_step)
    assert mesh.find_path((1, 5, 0), (15, 5, 3)).length == pytest.approx(17)
    assert mesh.find_path((9, 1, 0), (9, 9, 0)).cost == 8
    assert mesh.find_path((6, 1, 0), (6, 9, 0)).cost == pytest.approx(2 + 2 * math.hypot(1.5, 3))


def test_a_crate_is_no_stair():
    top = square(4, 4, 5, 5, 0.5)
    sides = [[a, b, (*b[:2], 0), (*a[:2], 0)] for a, b in zip(top, top[1:] + top[:1], strict=True)]
    with pytest.raises(NavMeshError, match="whole level"):
        surface(square(0, 0, 20, 10, 0), top, *sides)
