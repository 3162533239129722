"""Shapes in, the shortest path out. Saves first_path.png."""

from shapely import box

from navmesh import NavMesh

mesh = NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)])
path = mesh.find_path((1, 5), (9, 5))
print(f"length {path.length:.3f} through {list(path)}")
path.plot(ax=mesh.plot()).figure.savefig("first_path.png")
