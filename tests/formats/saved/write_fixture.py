"""Writes the current format version's test file. The files of older versions never change."""

from pathlib import Path

from shapely import box

from navmesh import NavMesh
from navmesh.formats.saved import VERSION

if __name__ == "__main__":
    mesh = NavMesh.from_shapes(box(0, 0, 20, 10), [box(4, 3, 6, 8)])
    mesh.add_obstacle(box(10, 0, 11, 10))
    mesh.add_area("door", box(4, 0, 6, 3))
    mesh.add_link((9, 5), (12, 5), cost=1)
    mesh.add_link((1, 9), (2, 9), name="stair", length=30)
    mesh.prepare(radius=[0, 0.25]).save(Path(__file__).with_name(f"version-{VERSION}.navmesh"))

    plan, stair = box(0, 0, 20, 10), [(4, 0, 0), (8, 0, 3), (8, 2, 3), (4, 2, 0)]
    mesh = NavMesh.from_floors({0: plan, 3: plan}, [stair])
    mesh.add_obstacle(box(10, 0, 11, 10), floor=3)
    mesh.add_link((19, 5, 0), (19, 5, 3))
    mesh.prepare(radius=[0, 0.25]).save(Path(__file__).with_name(f"floors-{VERSION}.navmesh"))

    mesh = NavMesh.from_shapes(None, [box(-10, -10, 10, 10)], crs="EPSG:4326")
    mesh.add_obstacle(box(175, -5, 176, 5))
    mesh.add_link((-10, 0), (10, 0), cost=1000, name="canal")
    mesh.prepare().save(Path(__file__).with_name(f"globe-{VERSION}.navmesh"))
