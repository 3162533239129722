"""Which representation and which search suit a map? Prints a table, saves mesh_against_grid.png."""

import numpy as np
import shapely

import navmesh

rng = np.random.default_rng(4)
corners = rng.uniform(0, 92, (45, 2))
houses = shapely.box(*corners.T, *(corners + rng.uniform(3, 12, corners.shape)).T)
fence = shapely.LineString([(30, 25), (55, 70), (80, 60)])
mesh = navmesh.NavMesh.from_shapes(shapely.box(0, 0, 100, 100), [*houses, fence])

points = rng.uniform(0, 100, (1000, 2))
starts, goals = points[mesh.locate(points) >= 0][:400].reshape(2, -1, 2)

comparison = navmesh.compare(mesh, starts, goals, cell_size=1)
print(comparison)
comparison.plot()[0].figure.savefig("mesh_against_grid.png")
