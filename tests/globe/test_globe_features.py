"""Everything else that a mesh does, on the globe: it works, or is refused by name."""

import json
import os
import pickle

import geopandas
import numpy as np
import pyproj
import pytest
import rasterio
import sea_oracle as sea
import shapely
from pictures import assert_shows
from shapely import box

import navmesh
from navmesh import NavMesh, NavMeshError, OutsideMeshError
from navmesh.cli import main

GEOD = pyproj.Geod(ellps="WGS84")
SCALE = int(os.environ.get("NAVMESH_TEST_SCALE", 1))
WORLD = box(-180, -90, 180, 90)
LAND = shapely.union_all(
    [
        box(-180, -90, 180, -70),
        box(170, -70, 180, 40),
        box(-180, -70, -170, 40),
        box(-30, -20, 40, 50),
    ]
)
EAST, WEST = (165, -10), (-165, -10)


@pytest.fixture
def mesh():
    return NavMesh.from_shapes(None, LAND, crs=4326)


def geodesics(a, b):
    a, b = np.broadcast_arrays(np.atleast_2d(a), np.atleast_2d(b))
    return GEOD.inv(*a.T, *b.T)[2]


def scene(seed, count, size):
    random = np.random.default_rng(seed)
    shapes = [shapely.Polygon(sea.places(corners)) for corners in sea.islands(random, count, size)]
    return [shape for shape in shapes if shape.is_valid and np.ptp(shape.bounds[::2]) < 90]


@pytest.mark.parametrize("seed", range(4 * SCALE))
def test_edits_equal_a_fresh_build(seed):
    shapes, radius = scene(seed, 30, 0.6), [0, 2e5][seed % 2]
    shapes[::5] = [shapely.LineString(shape.exterior.coords[:3]) for shape in shapes[::5]]
    mesh, handles = NavMesh.from_shapes(WORLD, shapes[:6], crs=4326), []
    ends = mesh.random_points(24, seed=seed)

    def check(present, **options):
        fresh = NavMesh.from_shapes(WORLD, present, crs=4326)
        expected = fresh.distance_matrix(ends, ends, radius=radius, outside="skip")
        for own in mesh, pickle.loads(pickle.dumps(mesh)):
            found = own.distance_matrix(ends, ends, radius=radius, outside="skip", **options)
            assert found == pytest.approx(expected, rel=1e-3 if radius else 1e-5, nan_ok=True)

    for shape in shapes[6:-3]:
        handles.append(mesh.add_obstacle(shape))
        mesh.reachable(ends[0], ends[1], radius=radius)
    mesh.add_area("zone", shapes[-3:])
    check(shapes[:-3])
    check(shapes, avoid="zone")
    for handle in handles[::2]:
        mesh.remove_obstacle(handle)
        mesh.reachable(ends[0], ends[1], radius=radius)
    check(shapes[:6] + shapes[7:-3:2])


def test_a_thin_wall_round_the_globe_does_not_leak():
    mesh, ring = NavMesh.from_shapes(None, crs=4326), shapely.LineString([(-180, 38), (180, 38)])
    assert mesh.would_block(ring, (0, 0), [(0, 60), (100, 0)]).tolist() == [True, False]
    wall = mesh.add_obstacle(ring)
    assert mesh.components == 2 and mesh.raycast((5, 0), (5, 60)).obstacle == wall
    hit = mesh.raycast((5, 0), (5, 60), radius=1e5)
    assert hit.obstacle == wall and geodesics(hit.point, (5, 38)) == pytest.approx(1e5, rel=6e-3)
    assert mesh.obstacles[wall].length == pytest.approx(360, rel=1e-4)
    with pytest.raises(OutsideMeshError, match=r"only 5.55e\+04 from added obstacle"):
        mesh.find_path((5, 37.5), (0, 0), radius=1e5)
    mesh.remove_obstacle(wall)
    assert mesh.components == 1


@pytest.mark.parametrize("radius", [22_224, 900_000])
@pytest.mark.parametrize("added", [False, True])
def test_a_radius_keeps_true_metres_and_little_more(radius, added):
    posts = np.array([(0, 0), (180, 50), (31.564, 35.264), (77, -90), (-58.4, -10)])
    mesh = NavMesh.from_shapes(WORLD, [] if added else shapely.MultiPoint(posts), crs=4326)
    if added:
        mesh.add_obstacle(shapely.MultiPoint(posts))
    for post in posts:
        for course in 0, 50, 90:
            a, b = (GEOD.fwd(*post, course + turn, 2 * radius)[:2] for turn in (0, 180))
            path = mesh.find_path(a, b, radius=radius)
            gaps = geodesics(path.poses(radius / 50)[:, :2], post)
            assert radius <= gaps.min() < 1.006 * radius
            assert path.length == pytest.approx(radius * (12**0.5 + np.pi / 3), rel=5e-3)


def test_twelve_miles_offshore(data):
    file = data / "globe" / "land-110m.geojson"
    mesh, radius = navmesh.load(file), 22_224
    ends = mesh.random_points(20, seed=0, radius=radius, reachable_from=(-30, 0))
    paths = mesh.find_paths(ends[:10], ends[10:], radius=radius)
    assert (paths.lengths >= mesh.distances(ends[:10], ends[10:])).all() and paths.complete.all()
    gaps = mesh.wall_distance(np.vstack([path.poses(5000)[:, :2] for path in paths]))
    assert 0.999 * radius < gaps.min() < 1.01 * radius


def test_ports_inland_snap_to_the_nearest_coast(mesh):
    with pytest.raises(OutsideMeshError, match=r"\(170, -10.*1.1e\+05 away; snap="):
        mesh.find_path((171, -10), EAST)
    assert mesh.find_path((171, -10), EAST, snap=2e5)[0] == pytest.approx((170, -10), abs=0.01)
    assert mesh.locate([(0.123, 50), (0.123, 49.999)]).tolist()[0] >= 0  # on the coast
    points = sea.places(sea.random_vectors(np.random.default_rng(0), 60))
    coast = shapely.get_coordinates(LAND.boundary.segmentize(0.05))
    coast = coast[(np.abs(coast[:, 0]) < 180) & (coast[:, 1] > -90)]
    expected = [geodesics(point, coast).min() for point in points]
    assert mesh.wall_distance(points) == pytest.approx(expected, rel=1e-3, abs=1000)


def test_a_point_that_is_no_place(mesh):
    with pytest.raises(OutsideMeshError, match=r"goal \(34.6, 140.2\) is off the globe"):
        mesh.find_path(EAST, (34.6, 140.2))
    assert np.isnan(mesh.distances(EAST, [WEST, (0, 91)], outside="skip")).tolist() == [False, True]


def test_a_canal(mesh):
    long_way = mesh.find_path(EAST, WEST).length
    canal = mesh.add_link((170, -10), (-170, -10), name="canal")
    assert mesh.links[canal].length == pytest.approx(
        geodesics((170, -10), (-170, -10))[0], rel=1e-3
    )
    path = mesh.find_path(EAST, WEST)
    assert path.links == (1,) and path.length == pytest.approx(geodesics(EAST, WEST)[0], rel=2e-3)
    assert mesh.is_clear(path, after=1e5) and path.position_at(path.length / 2)[0] == pytest.approx(
        180
    )
    assert mesh.find_path(EAST, WEST, avoid="canal").length == long_way
    assert mesh.find_path(EAST, WEST, radius=2e4).length == pytest.approx(path.length, rel=1e-3)
    assert mesh.distance_matrix([EAST], [WEST])[0, 0] == pytest.approx(path.length)
    assert mesh.find_nearest(EAST, [(100, 0), WEST]).goal_index == [1]
    assert mesh.isochrone(EAST, 1.1 * path.length).contains(shapely.Point(WEST))
    assert mesh.prepare().find_path(EAST, WEST).length == pytest.approx(path.length)


def test_waypoints_partial_paths_and_islands(mesh):
    legs = mesh.distances([EAST, (0, 80)], [(0, 80), WEST]).sum()
    assert mesh.find_path(EAST, WEST, via=(0, 80)).length == pytest.approx(legs)
    assert mesh.find_path(EAST, (39, 0), partial=True)[-1] == pytest.approx((40, 0), abs=1e-3)
    seas = [box(0, 0, 40, 20), box(20, 25, 53, 45)]  # the second is larger only on the cube
    assert NavMesh.from_shapes(seas, crs=4326, islands="largest").locate((5, 5)) is not None


def test_positions_and_headings_follow_the_great_circle(mesh):
    path = mesh.find_path((150, 45), (-130, 50))
    poses = path.poses(1e5)
    courses, _, steps = GEOD.inv(*poses[:-1, :2].T, *poses[1:, :2].T)
    assert steps == pytest.approx(path.length / len(steps), rel=1e-3)
    assert 90 - np.degrees(poses[:-1, 2]) == pytest.approx(courses, abs=1)
    assert poses[:, 1].max() > 54 and len(path.crossings) == len(path.polygons) - 1


def test_rays(mesh):
    hit = mesh.raycast((100, 0), (-100, 0))
    assert hit.point == pytest.approx((170, 0), abs=1e-5)
    assert hit.normal == pytest.approx((-1, 0), abs=1e-6)
    assert mesh.raycast((100, 60), (-100, 60)) is None
    mesh.add_area("low", box(160, -5, 200, 5))
    assert mesh.raycast((100, 0), (-100, 0), across="low") is None


def test_random_points_are_even():
    points = NavMesh.from_shapes(None, crs=4326).random_points(40_000, seed=0)
    counts = np.histogram2d(points[:, 0], np.sin(np.radians(points[:, 1])), (8, 5))[0]
    assert np.abs(counts / 1000 - 1).max() < 0.12


@pytest.mark.parametrize("bounds", [None, (150, -30, 210, 60)])
def test_a_field_has_the_distances_of_its_cells(mesh, bounds, tmp_path):
    sources = [EAST, (-50, 0)]
    field = mesh.distance_field(sources, 5e5, bounds=bounds)
    cells = np.indices(field.shape).reshape(2, -1)[::-1].T
    paths = mesh.find_nearest(field.center_of(cells), sources, outside="skip")
    assert field.values.ravel() == pytest.approx(paths.lengths, nan_ok=True, abs=20)
    assert (field.nearest.ravel() == paths.goal_index).all()
    x, y = field.cell_at(WEST)
    heading = mesh.find_nearest(field.center_of((x, y)), sources)[0].poses(1e7)[0, 2]
    assert field.directions[y, x] == pytest.approx((np.cos(heading), np.sin(heading)), abs=1e-6)
    field.save(tmp_path / "field.tif"), field.plot()
    with rasterio.open(tmp_path / "field.tif") as file:
        assert file.crs == "EPSG:4326" and file.res == pytest.approx((4.5, 4.5))
        assert next(file.sample([field.center_of((x, y))]))[0] == field.values[y, x]


@pytest.mark.parametrize("source", [EAST, (0, 85), (-60, -30)])
def test_isochrones(mesh, source):
    points = mesh.random_points(3000, seed=1)
    costs, limits = mesh.distances(source, points), [5e5, 6e6, 1.5e7, 1e8]
    for limit, region in zip(limits, mesh.isochrone(source, limits), strict=True):
        assert region.is_valid and WORLD.covers(region)
        sure = np.abs(costs / limit - 1) > 0.005
        assert (shapely.contains_xy(region, points) == (costs < limit))[sure].all()
    assert region.area == pytest.approx((WORLD - LAND).area, rel=1e-5)
    near = mesh.random_points(50, reachable_from=source, max_distance=6e6)
    assert mesh.distances(source, near).max() <= 6e6


def test_service_areas(mesh):
    sources, points = [EAST, WEST, (0, 85)], mesh.random_points(2000, seed=1)
    costs, regions = mesh.distance_matrix(points, sources), mesh.service_areas(sources)
    least = np.sort(costs)
    sure = least[:, 1] > 1.01 * least[:, 0]
    for row, region in enumerate(regions):
        assert (shapely.contains_xy(region, points) == (costs.argmin(axis=1) == row))[sure].all()
    assert shapely.area(regions).sum() == pytest.approx((WORLD - LAND).area, rel=1e-4)


def test_saving_keeps_everything(mesh, tmp_path):
    mesh.add_obstacle(box(160, 30, 200, 60)), mesh.add_link((40, 0), (-30, 0), length=1e6)
    mesh.prepare(radius=[0, 5e4]).save(tmp_path / "sea.navmesh")
    copy, ends = navmesh.load(tmp_path / "sea.navmesh"), mesh.random_points(9, seed=0, radius=5e4)
    assert copy.prepared_radii == (0, 5e4) and copy.obstacles[1].area == pytest.approx(
        1200, rel=1e-4
    )
    for radius in 0, 5e4, 7e4:
        found = (
            own.distance_matrix(ends, ends, radius=radius, outside="skip") for own in (mesh, copy)
        )
        assert np.array_equal(*found, equal_nan=True)
    path = pickle.loads(pickle.dumps(mesh.find_path(EAST, WEST)))
    assert (path.poses(1e6) == mesh.find_path(EAST, WEST).poses(1e6)).all()
    assert "on the globe, in EPSG:4326, with lengths in metres" in repr(copy)


def test_exports_follow_great_circles_and_stop_at_the_antimeridian(mesh):
    paths = mesh.find_paths([(150, 45), (0, 60), (1, 60)], [(-130, 50), (50, 60), (1, 60)])
    written = [shapely.geometry.shape(f["geometry"]) for f in paths.to_geojson()["features"]]
    for lines in written, paths.to_geodataframe().geometry, map(shapely.geometry.shape, paths):
        lines = list(lines)
        assert [line.geom_type for line in lines] == ["MultiLineString", "LineString", "LineString"]
        assert list(map(GEOD.geometry_length, lines)) == pytest.approx(paths.lengths, rel=1e-3)
        assert lines[0].length < 90 and lines[0].bounds[3] > 54


def test_an_exported_mesh_covers_the_same_sea(tmp_path):
    land = shapely.union_all([box(170, -10, 180, 10), box(-180, -10, -170, 10)])
    mesh = NavMesh.from_shapes(None, land, crs=4326)
    mesh.to_geojson(tmp_path / "sea.geojson")
    polygons = geopandas.read_file(tmp_path / "sea.geojson").geometry
    assert shapely.area(polygons.values).sum() == pytest.approx((WORLD - land).area, rel=1e-5)
    again, ends = navmesh.load(tmp_path / "sea.geojson"), mesh.random_points(20, seed=0)
    assert again.distance_matrix(ends, ends) == pytest.approx(
        mesh.distance_matrix(ends, ends), 1e-5
    )


def test_pictures(mesh, tmp_path):
    mesh.add_area("ice", box(160, 70, 200, 90)), mesh.add_link((170, -60), (-170, -60))
    ax = mesh.find_path((150, 45), (-130, 50)).plot(mesh.plot(polygons=False))
    ax.figure.savefig(tmp_path / "a.png")
    assert_shows(tmp_path / "a.png", ax, BLOCKED=(0, 0), FREE=(0, 55), GOAL=(-130, 50))
    mesh.plot(radius=1e5, avoid="ice", neighbors=True, indices=True), mesh.trace(EAST, WEST).plot()


def test_the_command_line(mesh, tmp_path, monkeypatch, capsys):
    def run(line):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        return stop.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    (tmp_path / "land.geojson").write_text(shapely.to_geojson(LAND))
    (tmp_path / "q.csv").write_text("start_x,start_y,goal_x,goal_y\n165,-10,-165,-10\n0,95,0,60")
    length, ends = mesh.find_path(EAST, WEST).length, "--start 165 -10 --goal -165 -10"
    assert run("build land.geojson --prepare")[0] == 0
    facts = json.loads(run("info land.navmesh --json")[1])
    assert (facts["crs"], facts["unit"]) == ("EPSG:4326", "metre")
    out = run(f"path land.navmesh {ends} --plot a.png --geojson a.geojson")[1].split()
    assert float(out[1]) == pytest.approx(length) and out[2:5] == ["metres", "in", "EPSG:4326"]
    assert json.loads(run(f"path land.navmesh {ends} --json")[1])["unit"] == "metre"
    code, out, err = run("path land.navmesh --queries q.csv")
    assert code == 2 and str(length)[:8] in out and "metres in EPSG:4326" in err and "row" in err
    source = "land.navmesh --source 165 -10"
    assert "metres" in run(f"matrix {source} --source -165 -10")[2]
    assert run(f"isochrone {source} --distance 8e6 -o b.geojson --plot b.png")[0] == 0
    assert run(f"field {source} -o c.tif --plot c.png")[0] == run("plot land.navmesh")[0] == 0
    for line in "compare land.navmesh", f"path land.geojson {ends} --method jps --cell-size 1e5":
        code, _, err = run(line)
        assert code == 2 and "too wide for one plane" in err


@pytest.mark.parametrize(
    "name, call",
    [
        ("a crowd", navmesh.Crowd),
        ("rasterize", lambda mesh: mesh.rasterize(1e5)),
        ("rasterize", lambda mesh: navmesh.compare(mesh, EAST, WEST, 1e5)),
        ("smooth", lambda mesh: mesh.smooth(mesh.find_path(EAST, WEST))),
        ("move_along", lambda mesh: mesh.move_along(EAST, WEST)),
        ("visible_from", lambda mesh: mesh.visible_from(EAST)),
        ("method 'funnel'", lambda mesh: mesh.find_path(EAST, WEST, "funnel")),
        ("within=", lambda mesh: mesh.find_path(EAST, WEST, within=1e4)),
        ("a shape", lambda mesh: mesh.isochrone(box(50, 0, 60, 5), 1e6)),
        ("cost", lambda mesh: mesh.add_area("ice", box(0, 70, 9, 80), cost=2)),
        ("simplify", lambda _: NavMesh.from_shapes(None, LAND, crs=4326, simplify=10)),
    ],
)
def test_what_is_refused(mesh, name, call):
    with pytest.raises(NavMeshError, match=f"{name}.* does not work on a map that is too wide"):
        call(mesh)


def test_a_radius_past_the_limit(mesh):
    with pytest.raises(NavMeshError, match="radius .* is past the limit"):
        mesh.find_path(EAST, WEST, radius=3e6)


@pytest.mark.parametrize("gap", [0, 1e-4, 0.1])
def test_service_areas_of_sources_that_all_but_meet(gap):
    mesh, sources = NavMesh.from_shapes(None, crs=4326), [(10, 20), (10 + gap, 20), (14, 20)]
    regions, points = mesh.service_areas(sources), mesh.random_points(2000, seed=0)
    east = (points[:, 0] - 12 - gap / 2) % 360  # of the meridian midway between the last two
    sure = (np.abs(east % 180 - 90) < 89) & (np.abs(points[:, 1]) < 70)
    assert (shapely.contains_xy(regions[2], points) == (east < 180))[sure].all()
    assert shapely.area(regions).sum() == pytest.approx(WORLD.area, rel=1e-4)


def test_a_sliver_at_the_antimeridian_does_not_stop_an_export(data, tmp_path):
    mesh, file = navmesh.load(data / "globe" / "land-110m.geojson"), tmp_path / "sea.geojson"
    whole = mesh.isochrone([(-30, 0), (51, 42)], 1e8).area
    mesh.add_area("ice", box(-180, 66, 180, 84))
    mesh.to_geojson(file)
    polygons = geopandas.read_file(file).geometry.values
    assert np.nansum(shapely.area(polygons)) == pytest.approx(whole, rel=1e-5)


@pytest.mark.parametrize("west", [75, 160])
def test_an_exported_mesh_has_no_cracks(west):
    mesh = NavMesh.from_shapes(box(west - 20, -70, west + 60, -30), crs=4326)
    mesh.add_obstacle(box(west, -60, west + 45, -45))
    polygons = mesh.to_geodataframe().geometry
    assert polygons.notna().all() and polygons.is_valid.all()
    holes = [ring for part in shapely.get_parts(polygons.union_all()) for ring in part.interiors]
    assert not [ring for ring in holes if 1e-8 < shapely.Polygon(ring).area < 1]


@pytest.mark.parametrize("width", [1e-6, 5e-5, 3e-4])
def test_a_thin_polygon_across_a_seam_stays(width):
    dam = shapely.LineString([(100, 10), (140, 50)]).buffer(width / 2, cap_style="flat")
    ring = box(-180, -38, 180, width - 38)
    added = NavMesh.from_shapes(WORLD, crs=4326)
    added.add_obstacle([dam, ring])
    for mesh in added, NavMesh.from_shapes(WORLD, [dam, ring], crs=4326):
        assert mesh.components == 2
        assert all(mesh.raycast((x, x - 90.1), (x, x - 89.9)) for x in np.linspace(101, 139, 50))


def test_a_thin_channel_across_a_seam_stays():
    land = box(100, 30, 140, 50) - box(99, 40, 141, 40.0001)
    seas = [box(95, 35, 100, 45), box(100, 40, 140, 40.0001), box(140, 35, 145, 45)]
    along = 40 * 85_394  # a degree of this parallel
    for mesh in NavMesh.from_shapes(seas, crs=4326), NavMesh.from_shapes(WORLD, land, crs=4326):
        assert mesh.find_path((100, 40), (140, 40)).length == pytest.approx(along, rel=1e-3)


def test_a_line_to_a_pole_keeps_its_meridian():
    mesh = NavMesh.from_shapes(None, crs=4326)
    for x in -13.436, 0, 100:
        line = shapely.geometry.shape(mesh.find_path((x, 80), (x, 90))).segmentize(0.01)
        points = shapely.get_coordinates(line)
        assert geodesics(points, points * (0, 1) + (x, 0)).max() < 20
