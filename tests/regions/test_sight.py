"""Visibility polygons against rays, and what sight can pass."""

import numpy as np
import pytest
import shapely
from brute import moved, world
from oracle import ROOM, Oracle, seeds
from shapely import Point, box

from navmesh import NavMesh, NavMeshError, OutsideMeshError


@pytest.mark.parametrize("seed", seeds(60))
def test_a_point_sees_what_its_rays_reach(seed):
    shift = 3e6 * (seed % 5 == 4)
    rng, mesh, obstacles = world(seed, shift=shift)
    eyes = Oracle([moved(o, -shift) for o in obstacles]).random_ends(rng, 20) + shift
    eyes = np.vstack([eyes, mesh.vertices[:10]])
    points = rng.uniform(0, 12, (400, 2)) + shift
    for reach in np.inf, 3:
        for eye, shape in zip(eyes, mesh.visible_from(eyes, reach, workers=2), strict=True):
            assert shape.is_valid and shape.geom_type.endswith("Polygon")
            gaps = np.hypot(*(points - eye).T)
            seen, sure = ~mesh.raycast(eye, points).hit & (gaps < reach), abs(gaps - reach) > 2e-4
            assert (shapely.intersects_xy(shape, points) == seen)[sure].all()


def test_areas_are_exact():
    mesh = NavMesh.from_shapes(ROOM, [box(4, 4, 8, 8)], agent_radius=0.5)
    assert mesh.visible_from((0, 6)).area == pytest.approx(144 - 64)
    assert mesh.visible_from((2, 2), 1).area == pytest.approx(np.pi, rel=1e-4)
    assert mesh.visible_from((2, 2), 0).is_empty and mesh.visible_from([]) == []
    assert mesh.visible_from((2, 2), radius=1).bounds == pytest.approx((1, 1, 11, 11), abs=0.01)
    assert mesh.visible_from((6, 6), outside="skip").is_empty
    with pytest.raises(OutsideMeshError, match="row 1"):
        mesh.visible_from([(1, 1), (6, 6)])


def test_sight_passes_over_water_that_stops_a_walk():
    lake = box(4, 0, 8, 12)
    mesh = NavMesh.from_shapes(ROOM, [lake, [(10, 0), (10, 3)]])
    mesh.add_area("water", lake)
    assert mesh.visible_from((1, 3)).area == 48 and mesh.raycast((1, 6), (11, 6))
    assert mesh.visible_from((1, 3), across="water").area == pytest.approx(144 - 6)
    assert mesh.raycast((1, 6), (11, 6), across="water") is None
    ship = mesh.add_obstacle(box(5, 5, 7, 7))
    assert mesh.raycast((1, 6), (11, 6), across="water").obstacle == ship
    assert mesh.raycast((1, 6), (11, 6), across=["water", ship]) is None
    assert not mesh.reachable((1, 6), (11, 6))
    for wrong in "fog", 99:
        with pytest.raises(NavMeshError, match="across"):
            mesh.visible_from((1, 1), across=wrong)


def test_a_tower_looks_out_and_a_ray_names_what_it_hit():
    mesh = NavMesh.from_shapes(ROOM)
    tower, crate = mesh.add_obstacle(Point(2, 6).buffer(1)), mesh.add_obstacle(box(8, 5, 9, 7))
    mesh.add_area("smoke", box(0, 10, 12, 11))
    alone = NavMesh.from_shapes(ROOM, [box(8, 5, 9, 7)])
    assert mesh.visible_from((2, 6)).area == pytest.approx(alone.visible_from((2, 6)).area)
    assert mesh.raycast((5, 6), (0, 6)).obstacle == tower
    starts, ends = (
        [(2, 6), (2, 6), (5, 6), (5, 6), (8.5, 6)],
        [(11, 6), (2, -1), (5, 12), (6, 6), (0, 6)],
    )
    for radius in 0, 0.3:
        hits = mesh.raycast(starts, ends, avoid="smoke", radius=radius)
        assert hits.obstacle == [crate, None, "smoke", None, tower]
        assert hits[2].obstacle == "smoke" and hits[1:].obstacle[1] == "smoke"
    point, normal = mesh.raycast((2, 6), (11, 6))
    assert point == (8, 6) and normal == (-1, 0)
