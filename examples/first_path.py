"""Shapes in, the shortest path out. Saves first_path.png."""

from matplotlib import pyplot
from shapely import box

from navmesh import NavMesh

mesh = NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)])
path = mesh.find_path((1, 5), (9, 5))
assert path, "there is no way"
print(f"length {path.length:.3f} through {list(path)}")
path.plot(ax=mesh.plot())
pyplot.savefig("first_path.png")
