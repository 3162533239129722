"""GeoTIFFs and world files, against rasterio's own transforms and pyproj's geodesics."""

import random
import sys

import numpy as np
import pyproj
import pytest
import rasterio
from affine import Affine
from map_samples import FREE, GOAL, LENGTH, START
from PIL import Image
from rasterio.control import GroundControlPoint

import navmesh
from navmesh import NavMeshError

GREYS = FREE * np.uint8(255)
NORTH_UP = Affine(30, 0, 385000, 0, -30, 6672000)
WAY = [START, (2, 3), (3, 3), GOAL]  # in pixels
METRIC = {
    "north up": NORTH_UP,
    "turned": NORTH_UP @ Affine.rotation(25),
    "south up": Affine(30, 0, 385000, 0, 30, 6672000),
    "mirrored": NORTH_UP @ Affine.scale(-1, 1),
    "oblong": NORTH_UP @ Affine.rotation(-70) @ Affine.scale(1, 0.4),
    "sheared": NORTH_UP @ Affine.shear(20, 0),
}
SQUARE = ["north up", "turned", "south up", "mirrored"]


@pytest.fixture
def write(tmp_path):
    def write(bands=GREYS, transform=NORTH_UP, crs="EPSG:3067", name="a.tif", palette=None, **more):
        bands = np.array(bands, ndmin=3)
        shape = dict(zip(("count", "height", "width"), bands.shape, strict=True))
        place = {"transform": transform, "crs": crs}
        with rasterio.open(
            tmp_path / name, "w", dtype=bands.dtype, **shape, **place, **more
        ) as file:
            file.write(bands)
            if palette:
                file.write_colormap(1, palette)
        return tmp_path / name

    return write


def placed(transform, points):
    return np.array([transform @ tuple(point) for point in points])


def assert_holds_the_room(space, transform):
    centres = placed(transform, np.argwhere(np.ones_like(FREE))[:, ::-1] + 0.5)
    assert (space.reachable(centres, centres) == FREE.ravel()).all()


def assert_measures(mesh, transform):
    way = placed(transform, WAY)
    path = mesh.find_path(way[0], way[-1])
    assert path.length == pytest.approx(np.hypot(*np.diff(way, axis=0).T).sum())
    assert path.points == pytest.approx(way, abs=1e-6)
    assert_holds_the_room(mesh, transform)


@pytest.mark.parametrize("name", METRIC)
def test_a_geotiff_in_metres(write, name):
    path = write(transform=METRIC[name])
    mesh = navmesh.load(path)
    assert mesh.crs.to_epsg() == 3067 and not mesh.frame.y_down
    assert_measures(mesh, METRIC[name])
    if name in SQUARE:
        grid = navmesh.load_grid(path)
        assert grid.cell_size == pytest.approx(30) and grid.crs == mesh.crs
        assert grid.walkable.sum() == FREE.sum()
    else:
        with pytest.raises(NavMeshError, match="give cell_size"):
            navmesh.load_grid(path)
        grid = navmesh.load_grid(path, cell_size=3)
    assert_holds_the_room(grid, METRIC[name])


@pytest.mark.parametrize(
    "crs, transform",
    [
        (4326, Affine(3e-4, 0, 24.9, 0, -3e-4, 60.2)),
        (4326, Affine(0.2, 0, 24, 0, -0.1, 61) @ Affine.rotation(10)),
        (4326, Affine(0.01, 0, 179.97, 0, -0.01, -16)),
        (3857, Affine(30, 0, 2776000, 0, -30, 8430000)),
        (2263, Affine(10, 0, 990000, 0, -10, 200000)),  # in feet
    ],
)
def test_lengths_are_ground_metres(write, crs, transform):
    path, way = write(transform=transform, crs=f"EPSG:{crs}"), placed(transform, WAY)
    lon_lat = pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform(*way.T)
    true = pyproj.Geod(ellps="WGS84").line_length(*lon_lat)
    mesh = navmesh.load(path)
    assert mesh.find_path(way[0], way[-1]).length == pytest.approx(true, rel=1e-3)
    assert_holds_the_room(mesh, transform)
    with pytest.raises(NavMeshError, match="give cell_size"):
        navmesh.load_grid(path)
    grid = navmesh.load_grid(path, cell_size=true / 300)
    assert grid.find_path(way[0], way[-1], "theta").length == pytest.approx(true, rel=0.03)


def test_crs_overrides_and_build_options_apply(write):
    path = write(crs="EPSG:3857")
    for crs in ("planar", 3067):
        assert_measures(navmesh.load(path, crs=crs), NORTH_UP)
        assert (navmesh.load_grid(path, crs=crs).walkable[::-1] == FREE).all()
    assert navmesh.load(path, crs="planar").crs is None
    assert navmesh.load(write(), agent_radius=18).components == 2


def test_kinds_of_pixel(write):
    white, dark = np.full_like(GREYS, 255), np.where(FREE, 255, 3).astype(np.uint8)
    kinds = [
        (dark, {"compress": "lzw", "tiled": True, "BIGTIFF": "YES"}, {}),
        (np.where(FREE, 250, 255).astype(np.uint8), {"nodata": 255}, {}),
        (FREE * np.uint16(65535), {}, {}),
        (FREE * np.uint8(1), {"nbits": 1}, {}),
        (255 - GREYS, {"photometric": "MINISWHITE"}, {}),
        ([GREYS, GREYS, white], {"photometric": "RGB"}, {}),
        ([white, white, white, GREYS], {"photometric": "RGB", "alpha": "YES"}, {}),
        ([white, GREYS], {"alpha": "YES"}, {}),
        (FREE * np.uint8(7), {"palette": {0: (0, 0, 255), 7: (255, 255, 255)}}, {}),
        (FREE * np.uint8(1), {}, {"walkable": 1}),
        (~FREE * np.uint8(1), {}, {"walkable": 0}),
        (~FREE * np.uint8(1), {}, {"obstacles": 1}),
        (
            np.where(FREE, np.arange(6), -9999).astype(np.int16),
            {"nodata": -9999},
            {"obstacles": []},
        ),
        (np.where(FREE, np.arange(6), 9).astype(np.int32), {}, {"walkable": range(6)}),
        (np.where(FREE, 0.1, 2).astype(np.float32), {}, {"walkable": "0.1"}),
        (np.where(FREE, 0.1, np.nan), {}, {"obstacles": 5}),
    ]
    for bands, profile, options in kinds:
        grid = navmesh.load_grid(write(bands, **profile), **options)
        assert (grid.walkable[::-1] == FREE).all(), (profile, options)


@pytest.mark.parametrize(
    "bands, options, cause",
    [
        (FREE * np.uint8(1), {}, "from 0 to 1.*walkable="),
        (FREE * 7.5, {}, "from 0 to 7.5.*walkable="),
        (GREYS, {"walkable": 9}, "no free space"),
        (GREYS, {"walkable": True}, "pixel value"),
        (GREYS, {"obstacles": "roads"}, "pixel value"),
        ([GREYS] * 3, {"walkable": 255}, "single band"),
        ([GREYS] * 2, {}, "one band"),
    ],
)
def test_pixels_that_are_not_plain_are_not_guessed(write, bands, options, cause):
    with pytest.raises(NavMeshError, match=cause):
        navmesh.load(write(bands), **options)


def test_control_points_are_refused(write):
    points = [
        GroundControlPoint(r, c, 385000 + c, 6672000 - r) for r, c in [(0, 0), (4, 0), (0, 6)]
    ]
    with pytest.raises(NavMeshError, match="control points"):
        navmesh.load(write(transform=None, gcps=points))


def test_only_a_geotiff_needs_rasterio(write, tmp_path, monkeypatch):
    path = write()
    Image.fromarray(GREYS).save(tmp_path / "plain.tif")
    monkeypatch.setitem(sys.modules, "rasterio", None)
    with pytest.raises(NavMeshError, match="pip install rasterio"):
        navmesh.load(path)
    assert navmesh.load(tmp_path / "plain.tif").find_path(START, GOAL).length == pytest.approx(
        LENGTH
    )
    (tmp_path / "plain.tfw").write_text("30\n0\n0\n-30\n385015\n6671985\n")
    assert_measures(navmesh.load(tmp_path / "plain.tif"), NORTH_UP)


@pytest.mark.parametrize("name", METRIC)
def test_sidecars_as_gdal_writes_them(write, tmp_path, name):
    path = write(transform=METRIC[name], name="a.png", WORLDFILE="YES")
    assert navmesh.load(path).crs.to_epsg() == 3067
    assert_measures(navmesh.load(path), METRIC[name])
    (tmp_path / "a.png.aux.xml").unlink()
    assert navmesh.load(path).crs is None
    assert_measures(navmesh.load(path), METRIC[name])
    assert_measures(navmesh.load(write(transform=METRIC[name], name="b.png")), METRIC[name])


@pytest.mark.parametrize("name", ["a.pgw", "a.PGW", "a.pngw", "a.wld", "a.pgwx"])
def test_a_world_file_and_a_prj(tmp_path, name):
    Image.fromarray(GREYS).save(tmp_path / "a.png")
    (tmp_path / name).write_bytes(b"\xef\xbb\xbf 30,0\r\n0\r\n\r\n0\r\n-3e1\r\n385015\r\n6671985")
    (tmp_path / "a.prj").write_text(pyproj.CRS(3067).to_wkt("WKT1_ESRI"))
    mesh = navmesh.load(tmp_path / "a.png")
    assert mesh.crs.to_epsg() == 3067
    assert_measures(mesh, NORTH_UP)


@pytest.mark.parametrize(
    "text, cause",
    [
        ("30 0 0 -30 385015", "a.pgw.*six numbers"),
        ("30 0 0 -30 385,015.5 0", "a.pgw.*not a number"),
        ("30 0 0 -30 nan 0", "a.pgw.*not a number"),
        ("30 0 0 0 0 0", "no area"),
        ("1e40 0 0 -1 0 0", "georeference must be finite"),
        ("0.0003 0 0 -0.0003 24.9 60.2", "degrees.*crs="),
    ],
)
def test_a_doubtful_world_file_is_not_passed_over(tmp_path, text, cause):
    Image.fromarray(GREYS).save(tmp_path / "a.png")
    (tmp_path / "a.pgw").write_text(text)
    with pytest.raises(NavMeshError, match=cause):
        navmesh.load(tmp_path / "a.png")


def test_a_geotiff_with_an_odd_name(write, tmp_path):
    (tmp_path / "old!maps").mkdir()
    assert_measures(navmesh.load(write().rename(tmp_path / "old!maps/a;b#1.TIF")), NORTH_UP)


def test_a_damaged_geotiff_gives_a_mesh_or_an_error(write):
    path, rng = write(compress="deflate"), random.Random(0)
    content = path.read_bytes()
    for _ in range(200):
        at = rng.randrange(len(content))
        rest = rng.choice([b"", bytes([rng.randrange(256)]) + content[at + 1 :]])
        path.write_bytes(content[:at] + rest)
        try:
            assert len(navmesh.load(path).polygons)
        except NavMeshError as error:
            assert path.name in str(error)
