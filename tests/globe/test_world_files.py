"""One small world, written in each of the ways that world files are."""

import json

import geopandas
import numpy as np
import pytest
import shapely
from shapely import affinity, box

import navmesh
from navmesh import NavMesh, NavMeshError

WORLD = box(-180, -90, 180, 90)
# A cap on the south pole, a wall from it up the antimeridian, and a continent with a lake.
POLAR, WALL = box(-180, -90, 180, -70), [box(170, -70, 180, 40), box(-180, -70, -170, 40)]
CONTINENT = box(-30, -20, 40, 50) - box(0, 0, 10, 10)
LAND = shapely.union_all([POLAR, *WALL, CONTINENT])
ENDS = np.array([(165, -60), (-165, -60), (-40, 10), (50, 15), (5, 5), (100, 85), (180, 45)])


def lengths(mesh, ends=ENDS):
    return mesh.distance_matrix(ends, ends)


@pytest.fixture(scope="module")
def expected():
    found = lengths(NavMesh.from_shapes(None, LAND, crs=4326))
    assert found[0, 1] > 1.3e7 and np.isinf(found[4, 0]) and np.isfinite(found[:4, :4]).all()
    return pytest.approx(found, rel=1e-5)


@pytest.fixture
def load(tmp_path):
    def load(shapes, **options):
        features = [
            {"type": "Feature", "properties": {}, "geometry": shape.__geo_interface__}
            for shape in shapely.get_parts(shapes)
        ]
        file = tmp_path / "world.geojson"
        file.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
        return navmesh.load(file, **options)

    return load


def from_0_to_360(shape):
    west = affinity.translate(shape & box(-180, -90, 0, 90), 360)
    return shapely.union(west, shape & box(0, -90, 180, 90))


def short_of_the_cut(shape):
    return shapely.transform(shape, lambda p: p.clip((-179.9995, -89.999), (180 + 1e-13, 90)))


def countries(shape):
    """Borders that meet in a T, so that neighbours do not share their vertices."""
    cells = [
        box(x, y, x + 37, y + 45) for y in range(-90, 90, 45) for x in range(y // 3 - 220, 180, 37)
    ]
    parts = shapely.get_parts(shapely.intersection(shape, cells))
    return parts[shapely.area(parts) > 0]


@pytest.mark.parametrize(
    "written", [lambda shape: shape, from_0_to_360, short_of_the_cut, countries]
)
@pytest.mark.parametrize("walkable", [False, True])
def test_a_seam_is_neither_wall_nor_channel(load, expected, written, walkable):
    mesh = load(written(WORLD - LAND if walkable else LAND), walkable=walkable)
    assert lengths(mesh) == expected and mesh.components == 2
    assert lengths(mesh, ENDS + (360, 0)) == expected


def test_points_come_back_as_the_file_counts_them(load):
    assert load(from_0_to_360(LAND)).find_path((-40, 10), (0, 60))[0] == (320, 10)
    assert load(LAND).find_path((320, 10), (180, 60))[0] == (-40, 10)


def test_rings_that_jump_the_cut_or_circle_a_pole_or_cross_themselves(expected):
    ring = shapely.Polygon([(x, -70) for x in range(-175, 180, 10)])
    wall = [(170, y) for y in range(-75, 41, 23)] + [(-170, y) for y in range(40, -76, -23)]
    knot = shapely.Polygon([(-20, 20), (20, 40), (20, 20), (-20, 40)])
    assert lengths(NavMesh.from_shapes(None, [ring, wall, CONTINENT, knot], crs=4326)) == expected


def test_coordinates_that_went_through_float32(expected):
    rough = countries(affinity.translate(CONTINENT, 1e-7, 1e-7).segmentize(3.3))
    rough = shapely.transform(
        affinity.rotate(shapely.GeometryCollection(list(rough)), 1e-5), np.float32
    )
    mesh = NavMesh.from_shapes(None, [POLAR, *WALL, rough], crs=4326)
    assert lengths(mesh) == expected and mesh.components == 2


@pytest.mark.parametrize("crs", ["EPSG:3857", "EPSG:4087", "EPSG:8857", "EPSG:4807"])
def test_a_world_in_another_system(crs):
    land = [CONTINENT, *WALL] if crs != "EPSG:4807" else [CONTINENT]
    ends = geopandas.GeoSeries.from_xy(*ENDS[:6].T, crs=4326)
    mesh = NavMesh.from_shapes(
        None, geopandas.GeoSeries(land, crs=4326).segmentize(0.2).to_crs(crs)
    )
    plain = NavMesh.from_shapes(None, land, crs=4326)
    assert lengths(mesh, ends) == pytest.approx(lengths(plain, ends), rel=2e-4)
    path = mesh.find_paths(ends[2:3], ends[3:4])
    assert path[0].points[0] == pytest.approx(ends.to_crs(crs).get_coordinates().values[2], abs=0.1)
    line = shapely.geometry.shape(path.to_geojson()["features"][0]["geometry"])
    assert line.coords[0] == pytest.approx((-40, 10), abs=0.01)


def test_a_sea_in_a_polar_projection():
    sea, ice = shapely.Point(0, 0).buffer(3e6), box(-1e6, -2e5, 1e6, 2e5)
    mesh = NavMesh.from_shapes(sea, ice, crs="EPSG:3413")
    turns = mesh.find_path((1e5, -1e6), (1e5, 1e6)).points[1:-1]
    assert turns[[0, -1]] == pytest.approx(np.array([(1e6, -2e5), (1e6, 2e5)]), abs=1e-3)
    assert mesh.isochrone((0, 1e6), 1e7).area == pytest.approx((sea - ice).area, rel=1e-4)


def test_a_band_round_the_globe_has_no_ends():
    mesh = NavMesh.from_shapes(box(-180, 0, 180, 1), crs=4326)
    assert mesh.find_path((179, 0), (-179, 0)).length == pytest.approx(222_639, rel=1e-3)
    assert mesh.bounds == pytest.approx((-180, 0, 180, 1), abs=1e-3)


def test_a_hemisphere():
    mesh = NavMesh.from_shapes(box(0, -90, 180, 90), crs=4326)
    assert mesh.reachable((0, 0), [(180, 0), (90, 89), (-1, 0)]).tolist() == [True, True, False]


def test_a_world_of_cells():
    cells = np.ones((18, 36), bool)
    cells[3:15, [0, 35]] = False
    mesh = NavMesh.from_grid(navmesh.Grid(cells, 10, (-180, -90)), crs=4326)
    land = NavMesh.from_shapes(None, [box(-180, -60, -170, 60), box(170, -60, 180, 60)], crs=4326)
    assert lengths(mesh, ENDS[:6]) == pytest.approx(lengths(land, ENDS[:6]))


@pytest.mark.parametrize(
    "plan",
    [
        box(0, 0, 60, 40) - box(10, 10, 20, 20),
        box(30, 30, 80, 80),
        affinity.rotate(
            box(30, 30, 80, 60)
            - shapely.union_all(box(range(32, 78, 3), 40, range(33, 79, 3), 41.3)),
            17,
        ),
        shapely.union_all(shapely.buffer(shapely.points([(40, 40), (60, 50), (45, 70)]), 4)),
        shapely.Polygon(
            np.random.default_rng(0).normal(20, 0.2, (300, 1))
            * np.exp(2j * np.pi * np.arange(300)[:, None] / 300).view(float)
            + 21
        ),
    ],
)
def test_a_floor_plan_is_no_ocean(load, plan):
    for options in {}, {"walkable": True}:
        with pytest.raises(NavMeshError, match="crs='planar'.*crs='EPSG:4326'"):
            load(plan, **options)
    assert load(plan, crs=4326).frame.globe


def test_an_extract_of_real_coasts_needs_no_crs(data, load):
    features = json.loads((data / "globe" / "land-110m.geojson").read_text())["features"]
    land = shapely.make_valid([shapely.geometry.shape(f["geometry"]) for f in features])
    for window in (
        box(-7, 29, 43, 48),
        box(3, 52, 31, 66),
        box(90, -45, 179, 20),
        box(-100, 5, -55, 31),
    ):
        parts = shapely.intersection(land, window)
        assert load(parts[~shapely.is_empty(parts)]).frame.globe


def test_what_cannot_be_on_the_globe_is_refused():
    with pytest.raises(NavMeshError, match="cannot be in WGS 84.*crs='planar'"):
        NavMesh.from_shapes(WORLD, box(0, 0, 500, 500), crs=4326)
    with pytest.raises(NavMeshError, match="too unlike the Earth's"):
        NavMesh.from_shapes(WORLD, crs="+proj=longlat +a=3396190 +b=3376200 +type=crs")


def circle(latitude, first):
    return [((x + 180) % 360 - 180, latitude) for x in range(first, first + 360, 5)]


def blocked(shape, points):
    return (NavMesh.from_shapes(WORLD, shape, crs=4326).locate(points) < 0).tolist()


@pytest.mark.parametrize("first", [-175, 5, 120])
def test_holes_across_the_cut_or_round_a_pole(first):
    lake, longitudes = [(170, 70), (-170, 70), (-170, 75), (170, 75)], (-172, -90, 0, 90, 172)
    row = [(x, 72) for x in longitudes]
    for shell in circle(60, first), box(-180, 60, 180, 90).exterior:
        assert blocked(shapely.Polygon(shell, [lake]), row) == [False, True, True, True, False]
    for low in 60, -20:
        band = shapely.Polygon(circle(low, -175), [circle(80, first)])
        points = [(x, y) for y in (-50, 70, 85) for x in longitudes]
        assert blocked(band, points) == [False] * 5 + [True] * 5 + [False] * 5


def test_a_ring_round_a_pole_may_begin_on_a_hook():
    coast = [(10, -70), (10, -62), (-10, -62), (-10, -60), (20, -60), (20, -70)]
    coast += circle(-70, 25)[:-4]
    for first in range(7):
        land = shapely.Polygon(coast[first:] + coast[:first])
        points = [(0, -61), (-5, -65), (5, -65), (15, -65), (0, -80)]
        assert blocked(land, points) == [True, False, False, True, True]


@pytest.mark.parametrize("east", [179, 179.9, 179.9999])
def test_a_box_round_most_of_the_world_is_no_strip(east):
    mesh = NavMesh.from_shapes(box(-east, -85, east, 85), crs=4326)
    assert mesh.find_path((0, 0), (90, 0)).length == pytest.approx(10_018_754, rel=1e-3)


def test_longitudes_that_begin_anywhere(expected):
    land = shapely.union(LAND, affinity.translate(LAND, 360)) & box(20, -90, 380, 90)
    assert lengths(NavMesh.from_shapes(None, land, crs=4326)) == expected


@pytest.mark.parametrize("crs", ["ESRI:54030", "ESRI:54009", "ESRI:54008", "EPSG:6933"])
def test_points_on_the_rim_of_a_projection(crs, expected):
    land = geopandas.GeoSeries([LAND], crs=4326).segmentize(0.2).to_crs(crs)
    mesh = NavMesh.from_shapes(None, land)
    assert lengths(mesh, geopandas.GeoSeries.from_xy(*ENDS.T, crs=4326)) == pytest.approx(
        expected.expected, rel=2e-4
    )
    assert (mesh.locate(mesh.vertices) >= 0).all()


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857", "EPSG:3832", "EPSG:8859", "EPSG:3413"])
def test_an_added_shape_in_another_system_covers_the_same_ground(crs):
    land = geopandas.GeoSeries([box(-20, 10, 20, 20), box(60, 10, 100, 20)], crs=4326).to_crs(crs)
    mesh, random = NavMesh.from_shapes(None, land), np.random.default_rng(0)
    x, y = random.uniform((-180, 40), (180, 89), (500, 2)).T
    points = geopandas.GeoSeries.from_xy(x, y, crs=4326)
    points = points[mesh.locate(points) >= 0]
    for shape, own in [
        (box(-180, 66, 180, 90), 4326),
        (box(-100, 50, 100, 70), 4326),
        (box(-2e6, -1e6, 2e6, 3e6), 3995),
    ]:
        mesh.add_area("ice", geopandas.GeoSeries([shape], crs=own))
        inside = points.to_crs(own).within(shape)
        assert ((mesh.locate(points, avoid="ice") < 0) == inside).all()
        mesh.remove_area("ice")


def test_an_added_shape_on_an_old_datum_is_shifted():
    mesh, pier = NavMesh.from_shapes(WORLD, crs=4326), box(600_000, 200_000, 600_040, 200_040)
    mesh.add_obstacle(geopandas.GeoDataFrame(geometry=[pier], crs=27700))
    assert mesh.locate(geopandas.GeoSeries([pier.centroid], crs=27700)).tolist() == [-1]


def test_a_wide_boundary_in_another_system():
    land = geopandas.GeoSeries([box(0, 0, 1e5, 1e5)], crs=3413)
    mesh = NavMesh.from_shapes(geopandas.GeoSeries([box(-100, 60, 100, 80)], crs=4326), land)
    points = geopandas.GeoSeries.from_xy([0, 90, 0, 180], [61, 79, 85, 70], crs=4326)
    assert (mesh.locate(points) >= 0).tolist() == [True, True, False, False]


@pytest.mark.parametrize("crs", ["EPSG:3832", "EPSG:8859", "EPSG:8858", "EPSG:4807"])
def test_regions_in_a_system_that_is_cut_at_another_meridian(crs):
    land = geopandas.GeoSeries([box(-60, 10, -40, 20), box(60, -70, 80, 70)], crs=4326).to_crs(crs)
    mesh = NavMesh.from_shapes(None, land)
    points = mesh.random_points(2000, seed=0)
    for source in geopandas.GeoSeries.from_xy([-35, 120, 179], [0, 0, 0], crs=4326).to_crs(crs):
        costs, region = mesh.distances(source, points), mesh.isochrone(source, 4e6)
        assert (shapely.contains_xy(region, points) == (costs < 4e6))[abs(costs - 4e6) > 2e4].all()


def test_a_raster_whose_cells_are_centred_on_the_poles():
    walkable = np.ones((19, 36), bool)
    walkable[5:14, 10:12] = False
    grid = navmesh.Grid(walkable, cell_size=10, origin=(-185, -95))
    mesh = NavMesh.from_grid(grid, crs=4326)
    over_the_pole = mesh.find_path((0, 80), (180, 80)).length
    assert over_the_pole == pytest.approx(2 * 1_116_826, rel=1e-3)
