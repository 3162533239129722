"""Shortest ways on a sphere by brute force, and random scenes for it. It uses none of navmesh."""

import numpy as np
import shapely
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.transform import Rotation

RADIUS = 6371000.0
BALL = f"+proj=longlat +R={RADIUS:.0f} +no_defs +type=crs"


def vectors(places):
    lon, lat = np.radians(np.asarray(places, float)).T
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


def places(rows):
    x, y, z = np.asarray(rows).T
    return np.degrees(np.stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))], axis=-1))


def angles(a, b):
    return np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(axis=-1))


def dense(line, step):
    """Unit vectors along the great circles through some others, at most `step` radians apart."""
    found = [line[:1]]
    for a, b in zip(line[:-1], line[1:], strict=True):
        if (angle := angles(a, b)) > 1e-12:
            t = np.linspace(0, angle, int(angle / step) + 2)[1:, None]
            found.append((np.sin(angle - t) * a + np.sin(t) * b) / np.sin(angle))
    return np.vstack(found)


def on_land(path, land, margin=3e-4):
    """Whether a path, followed along great circles, goes more than some degrees into the land."""
    walks = np.split(vectors(path.points), [leg + 1 for leg in path.links])
    points = shapely.points(places(np.vstack([dense(walk, 2e-4) for walk in walks])))
    shapely.prepare(land)
    inside = points[shapely.contains(land, points)]
    return bool(len(inside)) and shapely.distance(land.boundary, inside).max() > margin


def cap(centre, radius, sides):
    """The corners of a regular polygon, `radius` radians from a unit vector."""
    across = np.cross(centre, (0.3, 0.5, 0.8))
    across /= np.linalg.norm(across)
    turns = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    rim = np.cos(turns) * across + np.sin(turns) * np.cross(centre, across)
    return np.cos(radius) * centre + np.sin(radius) * rim


def random_vectors(random, count):
    found = random.normal(size=(count, 3))
    return found / np.linalg.norm(found, axis=1, keepdims=True)


def islands(random, count, size):
    """Convex polygons that may overlap, as their corners in counter-clockwise order."""
    found = []
    for centre in random_vectors(random, count):
        rim = cap(centre, size * random.uniform(0.2, 1), 12)
        found.append(rim[np.sort(random.choice(12, random.integers(3, 7), replace=False))])
    return found


def turned(seed):
    return Rotation.random(random_state=seed).apply


def as_shapes(polygons):
    """Polygons whose edges follow great circles to a few metres, and jump at the antimeridian."""
    found = []
    for corners in polygons:
        ring = np.vstack([corners, corners[:1]])
        nearest = np.hypot(*dense(ring, 1e-3)[:, :2].T).min()  # to a pole
        found.append(shapely.Polygon(places(dense(ring, 2e-3 * np.sqrt(max(nearest, 1e-3))))))
    return found


def depths(polygons, points):
    """How far each point is inside any polygon; negative outside them all."""
    normals = [np.cross(p, np.roll(p, -1, axis=0)) for p in polygons]
    normals = [n / np.linalg.norm(n, axis=1, keepdims=True) for n in normals]
    return np.max([(points @ n.T).min(axis=1) for n in normals], axis=0)


def at_sea(random, polygons, count):
    points = random_vectors(random, 20 * count)
    return points[depths(polygons, points) < -1e-4][:count]


def shortest(polygons, points):
    """The metres between every two points, round convex polygons."""
    nodes = np.vstack([points, *polygons])
    one, other = np.triu_indices(len(nodes), 1)
    clear = np.ones(len(one), bool)
    for corners in polygons:  # clip each chord by the polygon's planes
        sides = nodes @ np.cross(corners, np.roll(corners, -1, axis=0)).T - 1e-12
        a, b = sides[one], sides[other]
        with np.errstate(divide="ignore", invalid="ignore"):
            low = np.where(a < 0, np.where(b > 0, a / (a - b), 2), 0).max(axis=1)
            high = np.where(b < 0, np.where(a > 0, a / (a - b), -1), 1).min(axis=1)
        clear &= low >= high
    graph = np.zeros((len(nodes), len(nodes)))
    graph[one[clear], other[clear]] = RADIUS * angles(nodes[one[clear]], nodes[other[clear]])
    return shortest_path(graph, directed=False, indices=range(len(points)))[:, : len(points)]
