"""A mesh and a path as GeoDataFrames."""

import pytest
from shapely import LineString, box

import navmesh

PARK, HOUSE = box(24.93, 60.165, 24.95, 60.175), box(24.940, 60.170, 24.942, 60.171)
ENDS = (24.939, 60.1702), (24.943, 60.1702)


def test_a_mesh_has_its_polygons_areas_and_thin_walls(tmp_path):
    mesh = navmesh.NavMesh.from_shapes(box(0, 0, 10, 10), LineString([(5, 0), (5, 8)]), crs=3067)
    mesh.add_area("mud", box(1, 1, 3, 3), cost=2)
    table = mesh.to_geodataframe()
    assert table.crs == "EPSG:3067" and table.area.sum() == pytest.approx(100)
    assert table["polygon"].dropna().tolist() == list(range(len(mesh.polygons)))
    assert table[table["wall"]].length.sum() == pytest.approx(8)
    mud = table[table["area"] == "mud"]
    assert mud.area.sum() == pytest.approx(4) and (mud["cost"] == 2).all()
    table.to_file(tmp_path / "a.gpkg")
    again = navmesh.load(tmp_path / "a.gpkg", walkable=True, crs="planar")
    assert again.find_path((4, 7), (6, 7)).length == pytest.approx(2 * 2**0.5)


@pytest.mark.parametrize("crs", [None, 4326])
def test_a_path_is_the_row_that_a_batch_has(crs):
    mesh = navmesh.NavMesh.from_shapes(PARK, HOUSE, crs=crs)
    table = mesh.find_path(*ENDS).to_geodataframe()
    assert table.crs == crs and table.equals(mesh.find_paths(*ENDS).to_geodataframe())
    assert list(table.geometry[0].coords) == [ENDS[0], (24.940, 60.170), (24.942, 60.170), ENDS[1]]
    assert mesh.to_geodataframe().union_all().symmetric_difference(PARK - HOUSE).area < 1e-12
    assert mesh.find_path(ENDS[0], ENDS[0]).to_geodataframe()["length"].tolist() == [0]
