"""Seeded maps, and answers worked out without the library."""

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse import csgraph


def noise(rng, size):
    return rng.random((size, size + 7)) > rng.uniform(0.1, 0.45)


def blobs(rng, size):
    return ndimage.gaussian_filter(rng.normal(size=(size + 5, size)), 1.5) > -0.05


def spiral(rng, size):
    walkable = np.ones((size, size), bool)
    gap = rng.integers(2, 5)
    x = y = size // 2
    for turn in range(2 * size):
        dx, dy = [(1, 0), (0, 1), (-1, 0), (0, -1)][turn % 4]
        for _ in range(gap * (turn // 2 + 1)):
            if not (0 <= x < size and 0 <= y < size):
                return walkable
            walkable[y, x] = False
            x, y = x + dx, y + dy
    return walkable


def comb(rng, size):
    walkable = np.ones((size, size), bool)
    spine = rng.integers(2, size - 2)
    walkable[spine, rng.integers(2) : size - rng.integers(2)] = False
    for x in range(1, size - 1, rng.integers(2, 5)):
        walkable[rng.integers(spine + 1) : rng.integers(spine, size + 1), x] = False
    return walkable.T if rng.random() < 0.5 else walkable


def maze(rng, size):
    walkable = np.zeros((size, size), bool)
    walkable[0, 0] = True
    stack = [(0, 0)]
    while stack:
        x, y = stack[-1]
        near = [(x + 2, y), (x - 2, y), (x, y + 2), (x, y - 2)]
        near = [(a, b) for a, b in near if 0 <= a < size and 0 <= b < size and not walkable[b, a]]
        if near:
            a, b = near[rng.integers(len(near))]
            walkable[b, a] = walkable[(y + b) // 2, (x + a) // 2] = True
            stack.append((a, b))
        else:
            stack.pop()
    return walkable ^ (rng.random(walkable.shape) < 0.01)


def rings(rng, size):
    y, x = np.abs(np.indices((size, size)) - size // 2)
    radius = np.maximum(x, y) if rng.random() < 0.5 else x + y  # diamonds touch only at corners
    walkable = radius % rng.integers(2, 6) != 1
    for ring in np.unique(radius[~walkable]):
        if rng.random() < 0.8:
            walkable.flat[rng.choice(np.flatnonzero(radius == ring))] = True
    return walkable


KINDS = [noise, blobs, spiral, comb, maze, rings]


def seeded(kind, maps, queries):
    """Yield a map, and the start and goal cells of some queries on it."""
    for seed in range(maps):
        rng = np.random.default_rng(seed)
        walkable = kind(rng, int(rng.integers(9, 90)))
        cells = np.argwhere(walkable)[:, ::-1]
        yield walkable, rng.choice(cells, queries), rng.choice(cells, queries)


def connected(walkable, starts, goals):
    """By flood fill. Without corner cutting, diagonal steps connect nothing new."""
    labels = ndimage.label(walkable)[0]
    return labels[starts[:, 1], starts[:, 0]] == labels[goals[:, 1], goals[:, 0]]


def cheapest(walkable, starts, goals, diagonal=True, costs=None):
    """By SciPy's Dijkstra over the graph of steps."""
    width = walkable.shape[1]
    costs = np.ones(walkable.shape) if costs is None else costs
    padded = np.pad(walkable, 1)
    sources, targets, weights = [], [], []
    for dx, dy in [(1, 0), (0, 1), (1, 1), (-1, 1)][: 4 if diagonal else 2]:
        y, x = np.nonzero(walkable)
        ok = padded[y + dy + 1, x + dx + 1] & padded[y + 1, x + dx + 1] & padded[y + dy + 1, x + 1]
        y, x = y[ok], x[ok]
        sources.append(y * width + x)
        targets.append((y + dy) * width + x + dx)
        weights.append(np.hypot(dx, dy) * (costs[y, x] + costs[y + dy, x + dx]) / 2)
    edges = np.concatenate(weights), (np.concatenate(sources), np.concatenate(targets))
    graph = sparse.csr_matrix(edges, shape=(walkable.size, walkable.size))
    table = csgraph.dijkstra(graph, directed=False, indices=starts @ [1, width])
    return table[np.arange(len(starts)), goals @ [1, width]]


def assert_walkable(walkable, path, start, goal=None, diagonal=True, any_angle=False):
    """The path joins its ends by legal steps, and is as long as it says."""
    cells = path.cells
    x, y = cells.T
    assert cells.min() >= 0 and walkable[y, x].all()
    assert tuple(cells[0]) == tuple(start)
    assert goal is None or tuple(cells[-1]) == tuple(goal)
    steps = np.abs(np.diff(cells, axis=0))
    assert ((steps.max(axis=1) if diagonal else steps.sum(axis=1)) == 1).all()
    assert walkable[y[1:], x[:-1]].all() and walkable[y[:-1], x[1:]].all()
    legs = np.diff(path.points, axis=0) if any_angle else steps
    assert abs(np.hypot(*legs.T).sum() - path.length) < 1e-8
