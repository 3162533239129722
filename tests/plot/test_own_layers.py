import geopandas
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from pictures import colors_at, rgb_at
from shapely import MultiPoint, box

from navmesh import Grid, NavMesh
from navmesh.plot.style import FREE

ROOM = box(0, 0, 10, 10)


@pytest.mark.parametrize(
    "draw",
    [
        lambda mesh: mesh.plot(polygons=False, radius=0.5),
        lambda mesh: mesh.distance_field((1, 1), 1).plot(contours=[]),
        lambda mesh: mesh.rasterize(1).plot(),
        lambda _: NavMesh.from_floors({0: ROOM}).plot(polygons=False),
    ],
)
def test_a_geodataframe_shows_over_the_map(draw):
    ax = geopandas.GeoSeries([box(3, 3, 6, 6)]).plot(
        ax=draw(NavMesh.from_shapes(ROOM)), color="lime"
    )
    assert rgb_at(ax, (4.5, 4.5)).tolist() == [[0, 1, 0]]


def test_points_that_block_are_drawn():
    mesh = NavMesh.from_shapes(ROOM, [MultiPoint([(2, 2)])])
    mesh.add_obstacle(MultiPoint([(5, 5), (7, 3)]))
    found = colors_at(mesh.plot(polygons=False), (2, 2), (5, 5), (7, 3), (6, 4))
    assert found == ["WALL", "WALL", "WALL", "FREE"]


def test_northings_are_written_in_full():
    ax = NavMesh.from_shapes(box(385000, 6672000, 386000, 6673000), crs=3067).plot()
    ax.figure.canvas.draw()
    assert "6672400" in [label.get_text() for label in ax.get_yticklabels()]


@pytest.mark.parametrize("crs", [None, 4326])
def test_a_field_and_a_grids_costs_show_over_their_cells(crs):
    mesh = NavMesh.from_shapes(box(24.93, 60.16, 24.95, 60.18), crs=crs)
    size, middle = 50 if crs else 0.001, (24.94, 60.17)
    cells = mesh.rasterize(size)
    costs = 1.0 + np.indices(cells.walkable.shape)[0]
    grid = Grid(cells.walkable, size, cells.origin, costs=costs, frame=cells.frame)
    field = mesh.distance_field((24.931, 60.161), size)
    for ax in field.plot(contours=[]), grid.plot():
        assert abs(rgb_at(ax, middle) - to_rgb(FREE)).max() > 0.1
