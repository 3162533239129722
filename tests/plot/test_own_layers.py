import geopandas
import pytest
from pictures import colors_at, rgb_at
from shapely import MultiPoint, box

from navmesh import NavMesh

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
