"""Regions on maps with a CRS, on grids, in files and in pictures."""

import geopandas
import numpy as np
import pyproj
import pytest
import rasterio
import shapely
from oracle import ROOM, seeds
from pictures import colors_at, rgb_at
from shapely import Point, box

from navmesh import Grid, NavMesh, OutsideMeshError

MAPS = {
    "planar": (None, (0, 0, 12, 12)),
    "metres": ("EPSG:3067", (500000, 6670000, 501000, 6671000)),
    "stretched": ("EPSG:4326", (10, 10, 10.01, 10.01)),
    "curved": ("EPSG:4277", (-2, 52, -1, 53)),
    "across the antimeridian": ("EPSG:4326", (179.995, 10, 180.005, 10.01)),
}


@pytest.mark.parametrize("name", MAPS)
def test_regions_are_in_the_maps_coordinates(name, tmp_path):
    crs, bounds = MAPS[name]
    low, high = np.reshape(bounds, (2, 2))

    def at(*shares):
        points = low + np.array(shares) * (high - low)
        return np.where(points > 180, points - 360, points) if "anti" in name else points

    house = shapely.Polygon(at((0.4, 0.2), (0.6, 0.2), (0.6, 0.7), (0.4, 0.7)))
    mesh = NavMesh.from_shapes(
        shapely.Polygon(at((0, 0), (1, 0), (1, 1), (0, 1))), [house], crs=crs
    )
    source, points = at((0.2, 0.3))[0], mesh.random_points(300, seed=0)
    costs = mesh.distances(source, points)
    limit = np.median(costs)
    sure = abs(costs / limit - 1) > 0.005
    for shape in mesh.isochrone(source, limit), *mesh.service_areas(source, max_distance=limit):
        assert (
            shape.is_valid and (shapely.contains_xy(shape, points) == (costs < limit))[sure].all()
        )
    seen = shapely.contains_xy(mesh.visible_from(source), points)
    assert (seen == ~mesh.raycast(source, points).hit).all()
    wall = mesh.distances(source, at((0.4, 0.3)))[0]
    goal = house if name != "metres" else geopandas.GeoSeries([house], crs=crs).to_crs(4326)
    assert mesh.find_path(source, goal).length == pytest.approx(wall, rel=1e-3)

    field = mesh.distance_field(source, limit / 40)
    centres = field.center_of(field.cell_at(points))
    values = field.values[tuple(field.cell_at(points).T[::-1])]
    np.testing.assert_allclose(values, mesh.distances(source, centres, outside="skip"), rtol=1e-6)
    field.save(tmp_path / "field.tif")
    with rasterio.open(tmp_path / "field.tif") as file:
        assert file.descriptions == ("cost", "nearest") and file.transform.e < 0
        if name == "curved":
            centres = np.transpose(
                pyproj.Transformer.from_crs(crs, file.crs, always_xy=True).transform(*centres.T)
            )
            assert pyproj.CRS(file.crs).datum == pyproj.CRS(crs).datum
        else:
            assert file.crs == crs
            centres[:, 0] += 360 * (centres[:, 0] < 0) * ("anti" in name)
        np.testing.assert_array_equal(np.array(list(file.sample(centres)))[:, 0], values)


def test_a_field_has_the_cells_of_a_turned_grid():
    grid = Grid([[1, 1, 1], [0, 0, 1], [1, 1, 1]], 2, (5, 7), angle=0.4)
    mesh, source = NavMesh.from_grid(grid), grid.center_of((0, 0))
    field = mesh.distance_field(source, 2)
    assert (field.origin, field.angle) == (grid.origin, grid.angle)
    assert field.values[0].tolist() == pytest.approx([0, 2, 4]) and np.isnan(field.values[1, 0])
    for own in field, grid.distance_field(source):
        assert own.directions[0, 2] == pytest.approx([-np.cos(0.4), -np.sin(0.4)])
    assert grid.cell_at(grid.center_of((2, 1))) == (2, 1) and grid.cell_at((0, 0)) is None


def test_a_picture_of_a_field():
    mesh = NavMesh.from_shapes(ROOM, [box(4, 4, 8, 8)])
    ax = mesh.distance_field(Point(1, 1), 0.1, max_distance=11).plot(contours=[5])
    assert colors_at(ax, (6, 6), (11, 11)) == ["BLOCKED", "FREE"]
    near, far = rgb_at(ax, (1.5, 1.5), (10, 2)).sum(axis=1)
    (contour,) = ax.collections[0].get_paths()
    assert near > far + 1
    assert np.hypot(*(contour.vertices - 1).T) == pytest.approx(5, abs=0.01)


@pytest.mark.parametrize("seed", seeds(12))
def test_a_grids_floods_agree_with_its_searches(seed):
    rng = np.random.default_rng(seed)
    walkable, diagonal = rng.random((9, 13)) > 0.3, seed % 3 > 0
    grid = Grid(walkable, 0.5, (3, -2), costs=rng.uniform(1, 4, (9, 13)) if seed % 2 else None)
    points = grid.center_of(np.argwhere(walkable)[:, ::-1])
    sources = points[rng.choice(len(points), 3, replace=False)]
    slow = np.array([grid.distances(source, points, diagonal=diagonal) for source in sources])
    for limit in np.inf, 3.1:
        options = {"diagonal": diagonal, "max_distance": limit}
        costs = np.where(slow <= limit, slow, np.inf)
        np.testing.assert_allclose(grid.distance_matrix(sources, points, **options), costs)
        np.testing.assert_allclose(
            grid.distance_matrix(points, sources, workers=2, **options), costs.T
        )
        field, paths = (
            grid.distance_field(sources, **options),
            grid.find_nearest(points, sources, **options),
        )
        assert np.isnan(field.values[~walkable]).all()
        for found, owners in (
            (field.values[walkable], field.nearest[walkable]),
            (paths.costs, paths.goal_index),
        ):
            np.testing.assert_allclose(found, costs.min(axis=0))
            np.testing.assert_allclose(costs[owners, range(len(points))], found)
            assert ((owners < 0) == np.isinf(found)).all()


def test_ends_off_a_grid():
    grid, ends = Grid([[1, 0, 1, 1]]), [(0.5, 0.5), (1.5, 0.5), (3.5, 0.5)]
    with pytest.raises(OutsideMeshError, match="source .* row 1"):
        grid.distance_field(ends)
    np.testing.assert_array_equal(
        grid.distance_matrix(ends, (2.5, 0.5), outside="skip"), [[np.inf], [np.nan], [1]]
    )
    np.testing.assert_array_equal(
        grid.find_nearest(ends, (2.5, 0.5), outside="skip").costs, [np.inf, np.nan, 1]
    )
