"""Random worlds, and slow answers for them that use only searches between points."""

import numpy as np
import shapely
from oracle import ROOM, SIZE, random_shapes

from navmesh import NavMesh


def world(seed, *, links=False, areas=False, shift=0.0):
    """A generator, a mesh and its obstacles."""
    rng = np.random.default_rng(seed)
    obstacles = [moved(shape, shift) for shape in random_shapes(rng)]
    mesh = NavMesh.from_shapes(moved(ROOM, shift), obstacles)
    for k in range(3 * links):
        start, end = mesh.random_points(2, seed=rng)
        mesh.add_link(start, end, cost=rng.uniform(0, 3), two_way=k == 0)
    for name, cost in [("mud", 3), ("road", 0.5)] * areas:
        corner = rng.uniform(0, SIZE - 3, 2) + shift
        mesh.add_area(name, shapely.box(*corner, *(corner + rng.uniform(2, 5, 2))), cost=cost)
    return rng, mesh, obstacles


def moved(shape, shift):
    return shapely.transform(shape, lambda points: points + shift)


def samples_of(mesh, shape, within=0, step=0.01):
    """Points at most `step` apart on the edge of a shape's range, with those where walls cut it."""
    shape = shape.buffer(within, quad_segs=64) if within else shape
    edge = shape.boundary if shape.area else shape
    polygons = [shapely.LinearRing(mesh.vertices[polygon]) for polygon in mesh.polygons]
    cuts = shapely.intersection(edge, polygons)
    points = shapely.get_coordinates([shapely.segmentize(edge, step), *cuts])
    points = np.vstack([points, mesh.vertices[edge.dwithin(shapely.points(mesh.vertices), 1e-7)]])
    return points[mesh.locate(points) >= 0]


def costs_to(mesh, starts, shape, within=0, step=0.01):
    """The least cost from each start to a sample of the shape."""
    samples = samples_of(mesh, shape, within, step)
    ends = np.reshape([link[:2] for link in mesh.links.values()], (-1, 2))
    samples = np.vstack([samples, ends[shapely.dwithin(shape, shapely.points(ends), within)]])
    costs = [mesh.distances(start, samples).min(initial=np.inf) for start in starts]
    return np.where(shapely.dwithin(shape, shapely.points(starts), within + 1e-9), 0, costs)
