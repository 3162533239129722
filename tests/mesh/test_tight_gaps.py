"""A gap of exactly twice the radius is open."""

import numpy as np
import pytest
import shapely
from oracle import ROOM, random_shapes, seeds, walls_of
from scipy import ndimage
from shapely import box

from navmesh import NavMesh


@pytest.mark.parametrize("seed", seeds(12))
def test_half_a_tile_fits_wherever_the_tiles_join(seed):
    rng = np.random.default_rng(seed)
    free, size = rng.random((12, 12)) > 0.35, rng.choice([1, 0.1, 32])
    turn, origin = np.exp(1j * rng.uniform(0, 7) * (seed % 2)), 5e6 * (seed % 4 == 3)

    def move(points):
        return (np.array(points, float).view(complex) * turn * size + origin).view(float)

    room = shapely.transform(ROOM, move)
    blocks = shapely.transform([box(x, y, x + 1, y + 1) for y, x in np.argwhere(~free)], move)
    edited = NavMesh.from_shapes(room, blocks[::2])
    for block in blocks[1::2]:
        edited.add_obstacle(block)
    one, other = rng.choice(np.argwhere(free), (2, 80))
    parts = ndimage.label(free)[0]
    joined = parts[*one.T] == parts[*other.T]
    starts, goals = move(one[:, ::-1] + 0.5), move(other[:, ::-1] + 0.5)
    fresh = NavMesh.from_shapes(room, blocks, agent_radius=size / 2)
    lengths = []
    for mesh in (fresh, NavMesh.from_shapes(room, blocks).prepare(), edited):
        paths = mesh.find_paths(starts, goals, radius=size / 2)
        assert (paths.complete == joined).all() and (mesh.is_clear(paths) == joined).all()
        assert (mesh.reachable(starts, goals, radius=size / 2) == joined).all()
        lengths.append(paths.lengths)
    lengths.append(fresh.prepare().distances(starts, goals))
    np.testing.assert_allclose(lengths[1:], [lengths[0]] * 3, rtol=1e-4)


@pytest.mark.parametrize("added", [(), (0,), (1,), (0, 1)])
@pytest.mark.parametrize("across", ["corner", "wall"])
@pytest.mark.parametrize("seed", seeds(4))
def test_a_slanted_gap_at_a_corner(seed, across, added):
    rng = np.random.default_rng(seed)
    radius, out = rng.uniform(0.2, 0.6), np.exp(1j * rng.uniform(0.2, 1.3))
    x, y = (tip := 5 + 5j + 2 * radius * out).real, tip.imag
    slope = tip + out * np.array([-20j, 20j, 20])
    far = (
        box(x, y, 13, 13)
        if across == "corner"
        else shapely.Polygon(slope.view(float).reshape(3, 2))
    )
    shapes = [box(-1, -1, 5, 5), far]
    mesh = NavMesh.from_shapes(ROOM, [s for k, s in enumerate(shapes) if k not in added])
    for k in added:
        mesh.locate((1, 1), radius=radius)
        mesh.add_obstacle(shapes[k])
    ends = (4, 5 + 1.01 * radius), (5 + 1.01 * radius, 4)
    path = mesh.find_path(*ends, radius=radius)
    assert shapely.distance(walls_of(shapes), shapely.LineString(path)) >= radius * (1 - 1e-9)
    assert mesh.is_clear(path) and not mesh.reachable(*ends, radius=radius * (1 + 1e-6))


@pytest.mark.parametrize("seed", seeds(15))
def test_the_calls_agree_wherever_an_agent_fits(seed):
    rng = np.random.default_rng(seed)
    obstacles = random_shapes(rng, 16)
    mesh, points = NavMesh.from_shapes(ROOM, obstacles), rng.integers(1, 24, (200, 2)) / 2
    points = points[shapely.distance(walls_of(obstacles), shapely.points(points)) >= 0.5]
    assert mesh.reachable(points, points, radius=0.5).all()
    for goals in (points, points[::-1]):
        paths = mesh.find_paths(points, goals, radius=0.5)
        assert (mesh.reachable(points, goals, radius=0.5) == paths.complete).all()
        assert (mesh.is_clear(paths) == paths.complete).all()


def ways_to_make(boundary, shapes):
    """A mesh with the shapes built in, added, and as a door; each with its options."""
    edited, shut = NavMesh.from_shapes(boundary), NavMesh.from_shapes(boundary)
    for shape in shapes:
        edited.add_obstacle(shape)
    shut.add_area("door", shapes)
    return (NavMesh.from_shapes(boundary, shapes), {}), (edited, {}), (shut, {"avoid": "door"})


@pytest.mark.parametrize("origin", [0, 300])
@pytest.mark.parametrize("tiles", range(3, 15))
def test_a_door_between_float32_blocks(tiles, origin):
    blocks = [box(1, 0, 1.1, 0.1 * tiles), box(1, 0.1 * tiles + 0.1, 1.1, 2)]
    blocks = shapely.transform(blocks, lambda xy: (xy + origin).astype(np.float32).astype(float))
    ends = np.array([(0.5, 1), (1.5, 1)]) + origin
    for mesh, options in ways_to_make(box(origin, origin, origin + 2, origin + 2), blocks):
        assert mesh.reachable(*ends, radius=0.05, **options)
        assert not mesh.reachable(*ends, radius=0.0505, **options)


@pytest.mark.parametrize("step", [(1, 0), (0, 1), (0.6, 0.8)])
def test_a_gap_between_two_posts(step):
    along = 5 + np.array([-20, 0, 1, 20])[:, None] * step
    shapes = [*shapely.points(along[1:3])]
    shapes += [shapely.LineString([along[0], along[1] - np.multiply(step, 0.5)])]
    shapes += [shapely.LineString([along[3], along[2] + np.multiply(step, 0.5)])]
    ends = 5 + np.array([-2, 2])[:, None] * (step[1], -step[0])
    for mesh, options in ways_to_make(ROOM, shapes):
        assert mesh.reachable(*ends, radius=0.5, **options)
        assert not mesh.reachable(*ends, radius=0.5001, **options)


def test_a_float32_radius_means_its_decimal():
    mesh = NavMesh.from_shapes(ROOM, [box(5, 0, 6, 5), box(5, 5.6, 6, 12)])
    assert mesh.reachable((1, 1), (9, 9), radius=np.float32(0.3))


@pytest.mark.parametrize("x", [4, 5])
def test_a_point_on_the_wall_of_an_exact_gap_leaves_it_open(x):
    walls = [box(0, 3, 4, 6), box(5, 3, 9, 6), shapely.Point(x, 4.5)]
    mesh = NavMesh.from_shapes(box(0, 0, 9, 9), walls)
    assert mesh.find_path((4.5, 1), (4.5, 8), radius=0.5).length == pytest.approx(7)
