"""Agents with a size."""

import numpy as np
import pytest
import shapely
from oracle import (
    ROOM,
    Oracle,
    free_space,
    lengths,
    line_length,
    pairwise,
    random_shapes,
    seeds,
    walls_of,
)
from scipy import ndimage
from shapely import box

from navmesh import NavMesh, NavMeshError, OutsideMeshError
from navmesh.mesh.edit import cusps, offset
from navmesh.scene import mesh_cache


def clearance(paths, obstacles):
    lines = [shapely.LineString(path.points) for path in paths if path is not None and path.length]
    return shapely.distance(walls_of(obstacles), lines).min(initial=np.inf)


@pytest.mark.parametrize("seed", seeds(25))
def test_the_mesh_keeps_between_r_and_a_little_more(seed):
    rng = np.random.default_rng(seed)
    obstacles, radius = random_shapes(rng, 8), rng.choice([0.01, 0.25, 0.5, rng.uniform(0.1, 1)])
    obstacles.append(
        shapely.Point(rng.uniform(0, 12, 2)).buffer(0.5, quad_segs=rng.integers(1, 30))
    )
    obstacles.append(shapely.Point(rng.uniform(0, 12, 2)))
    mesh = NavMesh.from_shapes(ROOM, obstacles, agent_radius=radius)
    cells = [shapely.Polygon(mesh.vertices[polygon]) for polygon in mesh.polygons]
    assert shapely.distance(walls_of(obstacles), cells).min() >= radius * (1 - 1e-9)
    roomy = free_space(obstacles, radius=1.007 * radius)
    assert (roomy - shapely.union_all(cells)).area < 1e-9


@pytest.mark.parametrize("seed", seeds(6))
def test_paths_are_within_half_a_percent_of_the_shortest(seed):
    rng = np.random.default_rng(seed)
    obstacles, radius = random_shapes(rng, 5), rng.uniform(0.1, 0.45)
    oracle = Oracle(obstacles, radius=radius)
    mesh = NavMesh.from_shapes(ROOM, obstacles)
    ends = mesh.random_points(8, seed=seed, radius=radius)
    rows, expected = pairwise(mesh, ends, radius=radius), oracle.matrix(ends)
    assert (lengths(rows) >= expected - 1e-6).all()
    assert (lengths(rows) <= expected * 1.005).all()
    assert clearance([path for row in rows for path in row], obstacles) >= radius * (1 - 1e-9)


@pytest.mark.parametrize("tips", [False, True])
def test_a_gap_just_wider_than_the_agent_is_taken(tips):
    pair = [[(6, 0), (6, 5)], [(6, 7), (6, 12)]] if tips else [box(5, 0, 7, 5), box(5, 7, 7, 12)]
    mesh = NavMesh.from_shapes(ROOM, pair)
    assert mesh.reachable((2, 2), (10, 2), radius=0.992)
    assert mesh.find_path((2, 2), (10, 2), radius=1.001) is None


def test_an_end_just_far_enough_from_a_corner_is_accepted():
    obstacles = [box(4, 4, 8, 8)]
    mesh = NavMesh.from_shapes(ROOM, obstacles)
    angles = np.linspace(np.pi, 1.5 * np.pi, 60)
    ends = 4 + np.column_stack([np.cos(angles), np.sin(angles)]) * (1 + 1e-12)
    for paths in (
        mesh.find_paths(ends, (10, 10), radius=1),
        mesh.find_paths(ends, ends[::-1], radius=1),
    ):
        assert paths.complete.all() and mesh.is_clear(paths).all()
        assert all((path.points[0] == end).all() for path, end in zip(paths, ends, strict=True))
        assert [line_length(path.points) for path in paths] == pytest.approx(paths.lengths)
        assert all(len(path.polygons) for path in paths)
        assert clearance(paths, obstacles) >= 1 - 1e-9
    matrix = mesh.distance_matrix(ends[:20], ends[:20], radius=1)
    np.testing.assert_allclose(matrix, lengths(pairwise(mesh, ends[:20], radius=1)), atol=1e-9)
    assert not matrix.diagonal().any()
    assert (mesh.locate(ends, radius=1) >= 0).all()
    with pytest.raises(OutsideMeshError, match="start .* for radius 1"):
        mesh.find_path((3.1, 6), (10, 10), radius=1)


@pytest.mark.parametrize("seed", seeds(8))
def test_cutting_detours_changes_no_wall(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    cells = ndimage.gaussian_filter(rng.normal(size=(40, 40)), 2) > -0.08
    radius, sizes = rng.choice([1, 2, rng.uniform(0.6, 2.5)]), []

    def free(cut):
        def counted(loops, kinds):
            sizes.append(len((loops := cut(loops, kinds)).points))
            return loops

        monkeypatch.setattr(offset, "without_detours", counted)
        mesh = NavMesh.from_grid(cells, agent_radius=radius)
        return shapely.union_all([shapely.Polygon(mesh.vertices[p]) for p in mesh.polygons])

    short, count = free(cusps.without_detours), sum(sizes)
    assert (short ^ free(lambda loops, _: loops)).area < 1e-7 and 2 * count < sum(sizes)


def test_the_larger_radius_applies():
    mesh = NavMesh.from_shapes(ROOM, [box(4, 3, 8, 12)], agent_radius=0.5)
    for radius, kept in ((0.1, 0.5), (1, 1)):
        path = mesh.find_path((2, 8), (10, 8), radius=radius)
        assert path.points[:, 1].min() == pytest.approx(3 - kept)
    assert mesh.wall_distance((2, 8)) == 2


def test_snapping_never_passes_a_wall():
    # The corridor is too narrow for the agent, and the room is nearer than the corridor's end.
    mesh = NavMesh.from_shapes(box(0, 0, 30, 10), [[(0, 1), (25, 1)]], agent_radius=0.6)
    with pytest.raises(OutsideMeshError):
        mesh.find_path((5, 0.9), (5, 5), snap=3)
    assert mesh.find_path((5, 1.1), (5, 5), snap=3).points[0] == pytest.approx([5, 1.6])


def test_an_agent_that_fits_nowhere():
    mesh = NavMesh.from_shapes(ROOM)
    with pytest.raises(OutsideMeshError) as caught:
        mesh.find_path((6, 6), (7, 7), radius=1e9)
    assert caught.value.nearest is None
    assert mesh.locate((6, 6), radius=7) is None
    assert np.isnan(mesh.distance_matrix([(6, 6)] * 20, [(1, 1)], radius=7, outside="skip")).all()
    with pytest.raises(NavMeshError, match="agent_radius"):
        NavMesh.from_shapes(ROOM, agent_radius=7)


def test_the_cache_of_offset_meshes_is_bounded():
    mesh = NavMesh.from_shapes(ROOM, [box(4, 4, 8, 8)])
    sizes = []
    for radius in np.linspace(0.1, 0.9, 3 * mesh_cache.CACHE_SIZES):
        assert mesh.find_path((1, 1), (11, 11), radius=radius)
        sizes.append(mesh.nbytes)
    assert sizes[0] < sizes[-1] < 1.1 * sizes[mesh_cache.CACHE_SIZES]
