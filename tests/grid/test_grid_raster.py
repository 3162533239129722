"""The rasterizer against shapely, and round trips through a mesh."""

import math
import re

import numpy as np
import pytest
import shapely
from grid_maps import KINDS, seeded
from shapely import LineString, affinity, box

from navmesh import Grid, NavMesh, NavMeshError, OutsideMeshError
from navmesh.grid.extent import MAX_CELLS

ROOM = box(0, 0, 10, 10)


def squares(grid, inset):
    y, x = np.indices(grid.walkable.shape)
    x, y, size = (
        grid.origin[0] + x * grid.cell_size,
        grid.origin[1] + y * grid.cell_size,
        grid.cell_size,
    )
    return shapely.box(x + inset, y + inset, x + size - inset, y + size - inset)


@pytest.mark.parametrize("seed", range(30))
def test_a_cell_is_walkable_exactly_when_all_of_it_is_free(seed):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(-2, 22, (7, 1, 2)) + rng.uniform(-4, 4, (7, 3, 2))
    shapes = shapely.polygons(corners.round() if seed % 2 else corners)
    shapes = shapes[shapely.area(shapes) > 0]
    boundary = shapely.Polygon([(0, 0), (20, 1), (21, 19), (0, 20)])
    grid = NavMesh.from_shapes(boundary, shapes).rasterize([1, 0.5, 0.37][seed % 3])
    free = boundary.difference(shapely.union_all(shapes))
    assert np.array_equal(grid.walkable, shapely.contains(free, squares(grid, 1e-7)))


def test_a_cell_that_touches_an_obstacle_stays_walkable():
    grid = NavMesh.from_shapes(ROOM, [box(0.3, 0.3, 0.7, 0.6)]).rasterize(0.1)
    assert grid.walkable.shape == (100, 100) and (~grid.walkable).sum() == 4 * 3


@pytest.mark.parametrize(
    "wall",
    [
        [(5, 0), (5, 10)],
        [(5, 10), (5, 5), (10, 5)],
        [(0, 5), (10, 5)],
        [(0, 10), (10, 0)],
        [(0, 5 - 3e-9), (10, 5 + 3e-9)],
        [(0, 4.5), (10, 4.5)],
        [(0, 3), (3, 3), (3, 7), (6, 7), (6, 2), (10, 2)],
    ],
)
@pytest.mark.parametrize("cell_size", [1, 0.1, 0.3])
def test_thin_walls_never_leak(wall, cell_size):
    grid = NavMesh.from_shapes(ROOM, [LineString(wall)]).rasterize(cell_size)
    assert grid.find_path((0.5, 0.5), (9.5, 9.5)) is None


@pytest.mark.parametrize("wall", [[(5, 0), (5, 10)], [(0, 5), (10, 5)]])
def test_a_thin_wall_on_a_border_blocks_one_side(wall):
    assert (~NavMesh.from_shapes(ROOM, [LineString(wall)]).rasterize(1).walkable).sum() == 10


def test_no_path_crosses_a_thin_wall():
    rng = np.random.default_rng(0)
    for _ in range(20):
        walls = shapely.linestrings(rng.integers(0, 20, (4, 1, 2)) + rng.integers(-6, 7, (4, 3, 2)))
        walls = walls[shapely.length(walls) > 0]
        grid = NavMesh.from_shapes(box(0, 0, 20, 20), walls).rasterize(1)
        ends = rng.choice(np.argwhere(grid.walkable)[:, ::-1] + 0.5, (2, 30))
        for method in ("auto", "theta"):
            lines = [LineString(p.points) for p in grid.find_paths(*ends, method=method) if p]
            assert not shapely.STRtree(walls).query(lines, "intersects").size


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "placement", [(1, (0, 0), 0), (0.05, (-7.1, 3.3), 0.4), (0.3, (385e3, 667e4), math.pi / 2)]
)
def test_a_grid_survives_the_trip_through_a_mesh(kind, placement):
    for walkable, _, _ in seeded(kind, 3, 1):
        grid = Grid(np.pad(walkable, [(2, 0), (0, 3)]), *placement)
        again = NavMesh.from_grid(grid).rasterize(grid.cell_size)
        assert np.array_equal(again.walkable, grid.walkable)
        assert (again.origin, again.extent) == (grid.origin, grid.extent)


def test_snap_never_goes_through_a_wall():
    wall = LineString([(5.1, 0), (5.1, 10)])
    grid = NavMesh.from_shapes(ROOM, [wall]).rasterize(1)
    with pytest.raises(OutsideMeshError):
        grid.find_path((5.15, 5.5), (9.5, 5.5), snap=1)  # (4.5, 5.5) is that near
    assert grid.find_path((5.15, 5.5), (9.5, 5.5), snap=2)[0] == (6.5, 5.5)


@pytest.mark.parametrize("cell_size", [1e-4, 1e-300])
def test_too_many_cells_are_refused_with_a_size_that_fits(cell_size):
    with pytest.raises(NavMeshError, match="cell_size") as caught:
        NavMesh.from_shapes(affinity.scale(ROOM, 3, 1)).rasterize(cell_size)
    suggested = float(re.search(r"cell_size of (\S+)", str(caught.value))[1])
    assert MAX_CELLS / 2 < 300 / suggested**2 <= MAX_CELLS


def test_a_cell_larger_than_the_map_is_blocked():
    assert NavMesh.from_shapes(ROOM).rasterize(1e6).walkable.tolist() == [[False]]
