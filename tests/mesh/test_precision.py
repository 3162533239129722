"""Gaps that come from rounding are closed, and real ones are not."""

import pickle

import numpy as np
import pytest
import shapely
from oracle import seeds
from shapely import box

from navmesh import NavMesh, NavMeshError

ROUNDINGS = {
    "float32": lambda points: points.astype(np.float32).astype(float),
    "printed": lambda points: np.vectorize(lambda v: float(str(np.float32(v))))(points),
}


def row_of_blocks(seed, rounding):
    """Staggered blocks that touch, from x = -1 to 13, and the function that turns them."""
    rng = np.random.default_rng(seed)
    turn, shift = np.exp(1j * rng.uniform(0, 7)), complex(*rng.uniform(-1, 1, 2)) * 10 ** (seed % 4)

    def move(points):
        z = np.asarray(points, float).view(complex) * turn + shift
        return z.view(float)

    lows = rng.uniform(4, 5, 7)
    blocks = [box(2 * k - 1, low, 2 * k + 1, low + 3) for k, low in enumerate(lows)]
    return shapely.transform(blocks, lambda points: rounding(move(points))), move


@pytest.mark.parametrize("rounding", ROUNDINGS.values(), ids=ROUNDINGS)
@pytest.mark.parametrize("seed", seeds(20))
def test_touching_blocks_are_a_wall_and_a_floor(seed, rounding):
    blocks, move = row_of_blocks(seed, rounding)
    room = shapely.transform(box(0, 0, 12, 12), move)
    assert NavMesh.from_shapes(room, blocks).find_path(*move([(6, 1), (6, 11)])) is None
    ends, corners = move([(0, 6), (12, 6)]), shapely.get_coordinates(blocks).reshape(-1, 5, 2)
    polygons = NavMesh.from_polygons(corners[:, :4].reshape(-1, 2), np.arange(28).reshape(7, 4))
    for floor in (NavMesh.from_shapes(blocks), polygons):
        assert floor.components == 1 and floor.find_path(*ends).length == pytest.approx(12)
        assert (floor.locate(corners.reshape(-1, 2)) >= 0).all()


@pytest.mark.parametrize("seed", seeds(20))
def test_added_blocks_and_doors_leave_no_gap(seed):
    blocks, move = row_of_blocks(seed, ROUNDINGS["float32"])
    ends = move([(6, 1), (6, 11)])
    mesh = NavMesh.from_shapes(shapely.transform(box(0, 0, 12, 12), move), blocks[: seed % 3])
    handles = [mesh.add_obstacle(block) for block in blocks[seed % 3 :]]
    assert not mesh.reachable(*ends)
    mesh.remove_obstacle(handles[1])
    assert mesh.reachable(*ends)
    mesh = pickle.loads(pickle.dumps(mesh))
    mesh.add_area("door", blocks[seed % 3 + 1])
    assert mesh.reachable(*ends) and not mesh.reachable(*ends, avoid="door")


@pytest.mark.parametrize("seed", seeds(8))
def test_a_door_is_sealed_to_blocks_that_come_later(seed):
    blocks, move = row_of_blocks(seed, ROUNDINGS["float32"])
    ends = move([(6, 1), (6, 11)])
    mesh = NavMesh.from_shapes(shapely.transform(box(0, 0, 12, 12), move))
    mesh.add_area("door", blocks[3])
    for block in np.delete(blocks, 3):
        assert mesh.reachable(*ends, avoid="door")
        mesh.add_obstacle(block)
    assert mesh.reachable(*ends) and not mesh.reachable(*ends, avoid="door")


@pytest.mark.parametrize(
    "origin, gap", [(6e6, 1), (6e6, 0.5), (12e6, 1), (1000, 1 / 64), (0, 1e-7)]
)
def test_exact_numbers_keep_their_gaps(origin, gap):
    shapes = [box(0, 0, 20, 20), box(0, 9, 10, 11), box(10 + gap, 9, 20, 11)]
    room, *walls = shapely.transform(shapes, lambda points: points + origin)
    assert NavMesh.from_shapes(room, walls).reachable((origin + 1,) * 2, (origin + 19,) * 2)


def test_a_tolerance_closes_gaps_up_to_its_size():
    def leaks(gap, **options):
        walls = [box(0.02, 4, 5, 6), box(5 + gap, 4.5, 9.99, 6.5)]
        built, edited = (NavMesh.from_shapes(box(0, 0, 10, 10), w, **options) for w in (walls, ()))
        for wall in walls:
            edited.add_obstacle(wall)
        (answer,) = {mesh.reachable((1, 1), (9, 9)) for mesh in (built, edited)}
        return answer

    assert leaks(0.05) and not leaks(0.05, tolerance=0.05) and leaks(0.06, tolerance=0.05)
    mesh = pickle.loads(pickle.dumps(NavMesh.from_shapes(box(0, 0, 10, 10), tolerance=0.05)))
    assert mesh.tolerance == 0.05
    assert mesh.locate((10.04, 5)) == 0 and mesh.locate((10.06, 5)) is None
    with pytest.raises(NavMeshError, match="tolerance"):
        NavMesh.from_shapes(box(0, 0, 10, 10), tolerance=-1)


def test_a_tolerance_loses_no_obstacle():
    disc, post = shapely.Point(5, 5).buffer(2, quad_segs=400), box(1, 1, 1.02, 1.02)
    mesh = NavMesh.from_shapes(box(0, 0, 10, 10), [disc, post, box(8, 0, 8.01, 10)], tolerance=0.1)
    assert mesh.wall_distance((5, 8)) == pytest.approx(1, abs=0.01)
    assert mesh.raycast((0.5, 1.01), (2, 1.01)).point == pytest.approx((1, 1.01))
    assert not mesh.reachable((1, 5), (9, 5))


@pytest.mark.parametrize("seed", seeds(4))
def test_a_tolerance_as_coarse_as_a_ragged_coast_moves_it_by_little(seed):
    rng, angles = np.random.default_rng(seed), np.linspace(0, 2 * np.pi, 3000, endpoint=False)
    radii = 30 + rng.normal(0, 0.05, 3000).cumsum() + rng.normal(0, 0.1, 3000)
    island = shapely.Polygon(np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]))
    mesh = NavMesh.from_shapes(shapely.box(-50, -50, 50, 50), island, tolerance=0.1)
    free = sum(shapely.Polygon(mesh.vertices[polygon]).area for polygon in mesh.polygons)
    assert free == pytest.approx(100**2 - island.area, abs=0.1 * 2 * np.pi * 30)
