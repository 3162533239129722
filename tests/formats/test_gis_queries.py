"""Queries and results as GIS users give and take them."""

import numpy as np
import pytest
import shapely
from shapely import Point, box

from navmesh import NavMesh, NavMeshError

geopandas = pytest.importorskip("geopandas")
pandas = pytest.importorskip("pandas")


@pytest.fixture(scope="module")
def room():
    return NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)])


@pytest.mark.parametrize("crs", [4326, 3067])
def test_a_long_leg_is_exported_along_its_true_course(crs):
    """The great circle passes north of an island that lies on the parallel between its ends."""
    island = box(26.9, 59.99, 27.1, 60.005)
    sea, land, start, goal = (
        geopandas.GeoSeries([shape], crs=4326).to_crs(crs)
        for shape in (box(24.5, 59, 29.5, 61), island, Point(25, 60), Point(29, 60))
    )
    paths = NavMesh.from_shapes(sea, land).find_paths(start, goal)
    assert len(paths[0]) == 2
    assert not shapely.geometry.shape(paths.to_geojson()["features"][0]["geometry"]).crosses(island)
    drawn = shapely.LineString(paths.plot().lines[0].get_xydata())
    for line in paths.to_geodataframe().geometry[0], shapely.geometry.shape(paths[0]), drawn:
        assert line.length > 0 and not line.intersects(land[0])


@pytest.mark.parametrize("options", [{}, {"snap": np.inf}, {"partial": True}, {"radius": 0.5}])
@pytest.mark.parametrize("crs", [None, 3857])
@pytest.mark.parametrize("prepared", [False, True])
def test_null_geometries_can_be_skipped(options, crs, prepared):
    mesh = NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)], crs=crs)
    mesh = mesh.prepare() if prepared else mesh
    homes = geopandas.GeoSeries([Point(1, 1), None, Point()] * 50, crs=crs)
    missing, skip = np.arange(150) % 3 > 0, options | {"outside": "skip"}
    for found in (
        mesh.distances(homes, (9, 1), **skip),
        mesh.find_paths((9, 1), homes, **skip).lengths,
        mesh.distance_matrix(homes, homes[:1], **skip)[:, 0],
        mesh.distance_matrix(homes[:1], homes, **skip)[0],
        mesh.find_nearest(homes, homes[:3], **skip | {"partial": False}).lengths,
    ):
        assert (np.isnan(found) == missing).all()
    with pytest.raises(NavMeshError, match="starts must be points, but row 1 is null"):
        mesh.distances(homes, (9, 1))


def test_rows_that_are_not_points_are_named(room):
    with pytest.raises(NavMeshError, match="row 1 is a Polygon"):
        room.distances([Point(1, 1), box(1, 1, 2, 2)], (9, 1), outside="skip")


def test_columns_are_read_by_name(room):
    assert room.nearest_point(pandas.DataFrame({"Y": [1], "X": [2]})).tolist() == [[2, 1]]


def test_an_export_names_each_home_and_its_shelter(room):
    homes = geopandas.GeoSeries([Point(1, 1), Point(9, 9)], pandas.Index(["a", "b"], name="home"))
    features = room.find_nearest(homes, [(9, 8), (2, 1)]).to_geojson()["features"]
    named = [(f["properties"]["home"], f["properties"]["goal_index"]) for f in features]
    assert named == [("a", 1), ("b", 0)]


def test_a_boundary_in_degrees_round_obstacles_in_metres_is_refused(tmp_path):
    import navmesh

    houses = geopandas.GeoSeries([box(24.94, 60.17, 24.95, 60.18)], crs=4326).to_crs(3067)
    houses.to_file(tmp_path / "houses.gpkg")
    with pytest.raises(NavMeshError, match="boundary has no CRS"):
        NavMesh.from_shapes(box(24, 60, 25, 61), houses)
    with pytest.raises(NavMeshError, match="boundary has no CRS"):
        navmesh.load(tmp_path / "houses.gpkg", boundary=box(24, 60, 25, 61))


def test_a_mesh_is_not_saved_under_a_gis_files_name(room, tmp_path):
    with pytest.raises(NavMeshError, match="name it .navmesh"):
        room.save(tmp_path / "map.GeoJSON")
    assert not list(tmp_path.iterdir())
