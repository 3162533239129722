import geopandas
import pytest
from shapely import box

import navmesh
from navmesh import NavMesh, OutsideMeshError

HELSINKI, TOKYO = box(24.93, 60.16, 24.95, 60.18), box(139.7, 35.6, 139.8, 35.7)


@pytest.mark.parametrize(
    "area, crs, point, words",
    [
        (HELSINKI, 3067, (24.94, 60.17), "not to be in the map's EPSG:3067"),
        (HELSINKI, 3857, (24.94, 60.17), "not to be in the map's EPSG:3857"),
        (HELSINKI, 4326, (385700, 6672100), "not to be in the map's EPSG:4326"),
        (HELSINKI, 4326, (60.17, 24.94), "swapped"),
        (HELSINKI, 3067, (6672100, 385700), "swapped"),
        (TOKYO, 4326, (35.65, 139.75), "swapped"),
        (HELSINKI, 4326, (25.5, 60.17), "snap="),
    ],
)
def test_a_far_point_is_told_its_likely_mistake(area, crs, point, words):
    mesh = NavMesh.from_shapes(geopandas.GeoSeries([area], crs=4326).to_crs(crs))
    with pytest.raises(OutsideMeshError, match=words) as error:
        mesh.find_path(point, mesh.random_points(1, seed=0)[0])
    assert ("snap=" in str(error.value)) == (words == "snap=")


def test_geoparquet_has_its_crs_by_code(tmp_path):
    geopandas.GeoDataFrame(geometry=[HELSINKI], crs=4326).to_parquet(tmp_path / "a.parquet")
    assert str(navmesh.load(tmp_path / "a.parquet").crs) == "EPSG:4326"
