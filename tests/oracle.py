"""Independent answers for mesh tests: random scenes, and a brute-force visibility graph."""

import os

import numpy as np
import shapely
from scipy.sparse.csgraph import csgraph_from_dense, dijkstra

SIZE = 12
ROOM = shapely.box(0, 0, SIZE, SIZE)
HAIR = 1e-7  # obstacles grow by this much, which closes pinches and gives walls two sides
CLOSE = 2e-4  # how well the oracle then knows a length


def seeds(count):
    """Seeds for a property test. NAVMESH_TEST_SCALE=20 runs twenty times as many."""
    return range(count * int(os.environ.get("NAVMESH_TEST_SCALE", "1")))


def random_shape(rng, kinds=4):
    """A box, triangle or wall on whole numbers, so that shapes touch and line up."""
    corner = rng.integers(-1, SIZE, 2)
    kind = rng.integers(kinds)
    if kind < 2:
        return shapely.box(*corner, *(corner + rng.integers(1, 4, 2)))
    points = corner + rng.integers(-3, 4, (3, 2))
    shape = (
        shapely.Polygon(points) if kind == 2 else shapely.LineString(points[: rng.integers(2, 4)])
    )
    return shape if shape.is_valid else random_shape(rng, kinds)


def random_shapes(rng, most=14, kinds=4):
    return [random_shape(rng, kinds) for _ in range(rng.integers(2, most))]


def free_space(obstacles, boundary=ROOM, radius=0):
    style = (
        {"quad_segs": 24}
        if radius
        else {"join_style": "mitre", "mitre_limit": 2, "cap_style": "square"}
    )
    blocked = shapely.union_all([shape.buffer(radius or HAIR, **style) for shape in obstacles])
    return boundary.buffer(-(radius or HAIR), **style) - blocked


def walls_of(obstacles, boundary=ROOM):
    return shapely.GeometryCollection([*obstacles, boundary.boundary])


class Oracle:
    """Shortest lengths by trying every pair of vertices."""

    def __init__(self, obstacles, boundary=ROOM, radius=0):
        self.free = free_space(obstacles, boundary, radius)
        self.loose = self.free.buffer(HAIR / 50, join_style="mitre")
        shapely.prepare(self.loose)
        rings = shapely.get_rings(shapely.orient_polygons(shapely.get_parts(self.free)))
        loops = [np.array(ring.coords)[:-1] for ring in rings]
        edges = [np.stack([loop, np.roll(loop, -1, axis=0)], axis=1) for loop in loops]
        self.edges = shapely.linestrings(np.concatenate([np.zeros((0, 2, 2)), *edges]))
        self.corners = np.concatenate([np.zeros((0, 2)), *map(_reflex, loops)])

    def sides(self, point):
        """The point, or where it is on a wall, its stand-in on each side."""
        point = shapely.Point(point)
        if self.free.contains(point):
            return np.array(point.coords)
        near = self.edges[shapely.distance(self.edges, point) < 500 * HAIR]
        return shapely.get_coordinates(shapely.shortest_line(near, point))[::2]

    def random_ends(self, rng, count):
        """Points on the mesh, many of them on vertices and edges."""
        points = rng.integers(0, 2 * SIZE + 1, (8 * count, 2)) / 2
        points[::2] = np.floor(points[::2])
        points[::5] = rng.uniform(0, SIZE, points[::5].shape)
        return np.array([point for point in points if len(self.sides(point))][:count])

    def matrix(self, points):
        sides = [self.sides(point) for point in points]
        nodes = np.concatenate([*sides, self.corners])
        i, j = np.triu_indices(len(nodes), 1)
        clear = shapely.covers(self.loose, shapely.linestrings(np.stack([nodes[i], nodes[j]], 1)))
        lengths = np.hypot(*(nodes[i] - nodes[j]).T)
        dense = np.full((len(nodes), len(nodes)), np.inf)
        dense[i, j] = np.where(clear | (lengths == 0), lengths, np.inf)
        firsts = np.cumsum([0, *map(len, sides)])
        graph = csgraph_from_dense(dense, null_value=np.inf)
        found = dijkstra(graph, directed=False, indices=np.arange(firsts[-1]))[:, : firsts[-1]]
        return np.minimum.reduceat(np.minimum.reduceat(found, firsts[:-1]), firsts[:-1], axis=1)


def _reflex(loop):
    u, v = loop - np.roll(loop, 1, axis=0), np.roll(loop, -1, axis=0) - loop
    return loop[u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0] < 0]


def all_pairs(points):
    return np.repeat(points, len(points), axis=0), np.tile(points, (len(points), 1))


def pairwise(mesh, points, **options):
    """Every pair's path. Small batches keep the pairs from sharing a flood."""
    return [mesh.find_paths(point, points, **options) for point in points]


def lengths(rows):
    return np.array([paths.costs for paths in rows])


def line_length(points):
    return np.hypot(*np.diff(points, axis=0).T).sum()


def assert_avoids(paths, obstacles, boundary=ROOM):
    """No path enters an obstacle, leaves the boundary or cuts straight across a thin wall."""
    paths = [path for path in paths if path is not None]
    legs = [np.stack([p.points[:-1], p.points[1:]], axis=1) for p in paths]
    legs = [
        np.delete(leg, p.links, axis=0) if p.links else leg
        for leg, p in zip(legs, paths, strict=True)
    ]
    legs = np.concatenate([np.zeros((0, 2, 2)), *legs])
    legs = legs[np.hypot(*(legs[:, 0] - legs[:, 1]).T) > 1e-5]
    lines = shapely.linestrings(legs)
    solid = shapely.union_all([shape for shape in obstacles if shape.area]).buffer(-1e-6)
    assert not shapely.intersects(solid, lines).any()
    assert shapely.covers(boundary.buffer(1e-6), lines).all()
    for wall in (np.array(shape.coords) for shape in obstacles if not shape.area):
        for a, b in zip(wall[:-1], wall[1:], strict=True):
            across = _opposite(a, b, legs[:, 0], legs[:, 1]) & _opposite(
                legs[:, 0], legs[:, 1], a, b
            )
            assert not across.any()


def _opposite(a, b, c, d):
    def side(p):
        return (b - a)[..., 0] * (p - a)[..., 1] - (b - a)[..., 1] * (p - a)[..., 0]

    return (np.minimum(side(c), side(d)) < -1e-6) & (np.maximum(side(c), side(d)) > 1e-6)


def assert_sound(mesh):
    """The public arrays describe convex polygons that are each other's neighbours."""
    for i, (polygon, neighbors) in enumerate(zip(mesh.polygons, mesh.neighbors, strict=True)):
        corners = mesh.vertices[polygon] - mesh.vertices[polygon[0]]
        u = np.roll(corners, -1, axis=0) - corners
        v = np.roll(u, -1, axis=0)
        assert (u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0] > -1e-9).all()
        for k, other in enumerate(neighbors):
            if other >= 0:
                back = list(mesh.polygons[other]).index(polygon[(k + 1) % len(polygon)])
                assert mesh.neighbors[other][back] == i


def area_of(mesh):
    return sum(shapely.Polygon(mesh.vertices[polygon]).area for polygon in mesh.polygons)
