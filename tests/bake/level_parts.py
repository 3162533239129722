"""Levels to bake, as arrays of triangles' corners with z up."""

import numpy as np

_SIDES = (0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)


def quad(a, b, c, d):
    return np.array([(a, b, c), (a, c, d)], float)


def floor(x0, y0, x1, y1, z=0, rise=0):
    """A sheet without thickness, which rises along x."""
    return quad((x0, y0, z), (x1, y0, z + rise), (x1, y1, z + rise), (x0, y1, z))


def wall(x0, y0, x1, y1, low=0, high=3):
    """A wall without thickness."""
    return quad((x0, y0, low), (x1, y1, low), (x1, y1, high), (x0, y0, high))


def block(x0, y0, x1, y1, low=0, high=3):
    """A closed box that faces outward. Its first two triangles are its base."""
    corners = np.array([(x, y, z) for z in (low, high) for y in (y0, y1) for x in (x0, x1)], float)
    return np.vstack([quad(*corners[list(side)]) for side in _SIDES])


def stairs(x, y0, y1, count, tread, riser):
    """Blocks that rise along x."""
    steps = (
        block(x + k * tread, y0, x + (k + 1) * tread, y1, 0, (k + 1) * riser) for k in range(count)
    )
    return np.vstack(list(steps))


def terrain(heights, spacing):
    x, y = np.indices(heights.shape) * spacing
    points = np.dstack([x, y, heights])
    a, b, c, d = points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)


def turned(points, degrees):
    """Points turned about the z axis."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.asarray(points, float) @ np.array([(cos, sin, 0), (-sin, cos, 0), (0, 0, 1)])


def soup(*parts):
    """Vertices and faces, with no vertex shared."""
    vertices = np.vstack(parts).reshape(-1, 3)
    return vertices, np.arange(len(vertices)).reshape(-1, 3)


def clutter(seed):
    """Random blocks, stairs, ramps, decks, poles and shards, on ground that may be hilly."""
    rng = np.random.default_rng(seed)
    heights = rng.normal(0, 0.15, (9, 9)) * (seed % 3 == 0)
    parts = [terrain(heights, 2.0)]
    for _ in range(25):
        x, y, z = rng.uniform((0.2, 0.2, 0.05), (4, 3, 3))
        kinds = [
            block(0, 0, x, y, -0.5, z),
            block(0, 0, x, y, -0.5, z / 6),
            block(0, 0, 2 * x, 2 * y, 1 + z, 1.2 + z),
            stairs(0, 0, y + 1, 8, 0.3, 0.18),
            floor(0, 0, x + 1, y + 1, 0, z),
            wall(0, 0, x, 0, -0.5, z),
            block(0, 0, 0.01, 0.01, -0.5, z),
            rng.normal(0, 0.7, (2, 3, 3)),
        ]
        part = turned(kinds[rng.integers(len(kinds))], rng.choice([0, 45, *rng.uniform(0, 360, 3)]))
        parts.append(part + (*rng.uniform(0, 16, 2).round(1), 0))
    return soup(*parts)
