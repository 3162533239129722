"""Random stacks of floors, ramps and helices, and brute force that walks their triangles."""

import numpy as np
from scipy.sparse.csgraph import csgraph_from_dense, dijkstra

from navmesh import NavMesh

CELL, STOREY = 2.0, 3.0
HAIR = 1e-7


class Level:
    """Faces with named corners: two faces are joined where they share the names of an edge."""

    def __init__(self, faces, risers=()):
        self.faces, self.risers = list(faces), list(risers)  # a face is {name: (x, y, z)}
        names, corners = [], []
        for face in self.faces:
            keys, points = list(face), list(face.values())
            for k in range(1, len(keys) - 1):
                names.append([keys[0], keys[k], keys[k + 1]])
                corners.append([points[0], points[k], points[k + 1]])
        self.corners = np.array(corners, float)
        self.plan = self.corners @ np.array([1, 1j, 0])
        edges = {(t[k], t[(k + 1) % 3]): i for i, t in enumerate(names) for k in range(3)}
        self.beyond = np.array(
            [[edges.get((t[(k + 1) % 3], t[k]), -1) for k in range(3)] for t in names]
        )
        angles = np.angle(
            (self.plan[:, [2, 0, 1]] - self.plan) / (self.plan[:, [1, 2, 0]] - self.plan)
        )
        totals = {}
        for name, angle in zip(sum(names, []), angles.ravel(), strict=True):
            totals[name] = totals.get(name, 0) + angle
        walled = {t[k] for i, t in enumerate(names) for k in range(3) if self.beyond[i, k] < 0}
        self.walled = np.array([[name in walled for name in t] for t in names])
        self.turns = np.array([[n in walled and totals[n] > 3.15 for n in t] for t in names])

    def without(self, rows):
        return Level([face for row, face in enumerate(self.faces) if row not in rows], self.risers)

    def mesh(self, **options):
        rings = [*self.corners, *self.risers]
        firsts = np.cumsum([0, *map(len, rings)])
        faces = [range(a, b) for a, b in zip(firsts, firsts[1:], strict=False)]
        return NavMesh.from_surface(np.vstack(rings), faces, **options)

    def random_points(self, rng, count):
        """Points, and the triangle of each."""
        triangles = rng.integers(len(self.corners), size=count)
        return np.einsum(
            "ij,ijk->ik", rng.dirichlet([1] * 3, count), self.corners[triangles]
        ), triangles

    def walk(self, triangles, starts, ends):
        """The triangle that each straight line ends in, or -1 if a wall stops it."""
        triangles, rows = triangles.copy(), np.arange(len(starts))
        while len(rows):
            a = self.plan[triangles[rows]]
            b, p, q = a[:, [1, 2, 0]], starts[rows, None], ends[rows, None]
            right = ((q - p).conj() * (a - p)).imag <= 0
            leaves = right & ~right[:, [1, 2, 0]] & (((b - a).conj() * (q - a)).imag < 0)
            rows, edges = rows[leaves.any(axis=1)], leaves.argmax(axis=1)[leaves.any(axis=1)]
            triangles[rows] = self.beyond[triangles[rows], edges]
            rows = rows[triangles[rows] >= 0]
        return triangles

    def matrix(self, points, triangles):
        """The shortest lengths in plan, over every pair of corners."""
        inside = self.plan + HAIR * (self.plan.mean(axis=1, keepdims=True) - self.plan)
        z = np.append(points @ np.array([1, 1j, 0]), inside[self.turns])
        homes = np.append(triangles, np.nonzero(self.turns)[0])
        one, other = np.triu_indices(len(z), 1)
        sees = self.walk(homes[one], z[one], z[other]) == homes[other]
        graph = np.full((len(z), len(z)), np.inf)
        graph[one[sees], other[sees]] = np.abs(z[one] - z[other])[sees]
        graph = csgraph_from_dense(graph, null_value=np.inf)
        return dijkstra(graph, directed=False, indices=range(len(points)))[:, : len(points)]

    def clearances(self, points, triangles):
        """How far each point is from the nearest wall that it sees."""
        owners, sides = np.nonzero(self.beyond < 0)
        a, b = self.plan[owners, sides], self.plan[owners, (sides + 1) % 3]
        posts = np.nonzero(self.walled)  # a newel is a wall on every tread
        a, b = np.append(a, self.plan[posts]), np.append(b, self.plan[posts] + HAIR / 100)
        owners, z = np.append(owners, posts[0]), (points @ np.array([1, 1j, 0]))[:, None]
        feet = a + ((z - a) / (b - a)).real.clip(0, 1) * (b - a)
        feet += HAIR * (self.plan[owners].mean(axis=1) - feet)
        rows = np.arange(len(z)).repeat(len(a))
        ends = self.walk(triangles[rows], z[rows, 0], feet.ravel()).reshape(feet.shape)
        return np.where(ends == owners, np.abs(feet - z), np.inf).min(axis=1)


def turned(faces, angle):
    c, s = np.cos(angle), np.sin(angle)
    return [{k: (c * x - s * y, s * x + c * y, z) for k, (x, y, z) in f.items()} for f in faces]


def random_stack(rng, size=5, storeys=3):
    """Floors of square cells with some missing, and ramps one cell long between them."""
    present, faces = rng.random((size, size, storeys)) < 0.8, []
    for _ in range(2 * storeys):
        (i, j), k = rng.integers(size, size=2), rng.integers(storeys - 1)
        if present[i, j, k] and present[i, j, k + 1]:
            present[i, j, k : k + 2] = False
            faces.append(_cell(i, j, k + np.roll([0, 0, 1, 1], rng.integers(4))))
    faces += [_cell(i, j, [k] * 4) for i, j, k in np.argwhere(present)]
    return Level(turned(faces, rng.uniform(0, 6) * rng.integers(2)))


def _cell(i, j, storeys):
    names = zip((i, i + 1, i + 1, i), (j, j, j + 1, j + 1), storeys, strict=True)
    return {(a, b, k): (CELL * a, CELL * b, STOREY * k) for a, b, k in names}


def random_helix(rng):
    """A ramp of two lanes round a well, or treads with risers round a newel of no width."""
    steps, count, phase = rng.integers(7, 13), rng.integers(14, 30), rng.uniform(0, 6)
    radii, is_stair = [rng.uniform(0.05, 1), 2, 4], rng.random() < 0.5

    def corner(step, ring, level):
        if is_stair and ring == 0:
            return "newel", (0, 0, STOREY * level / steps)
        z = radii[ring] * np.exp(1j * (phase + 2 * np.pi * step / steps))
        return (step, ring), (z.real, z.imag, STOREY * level / steps)

    faces, risers = [], []
    for k in range(count):
        for ring in range(1 + (rng.random() < 0.8)):
            ahead = k + (not is_stair)
            corners = (k, ring, k), (k, ring + 1, k), (k + 1, ring + 1, ahead), (k + 1, ring, ahead)
            faces.append(dict(corner(*each) for each in corners))
        if is_stair and k:
            risers.append(
                [corner(k, *each)[1] for each in ((0, k - 1), (2, k - 1), (2, k), (0, k))]
            )
    return Level(faces, risers)


def random_level(seed):
    rng = np.random.default_rng(seed)
    return rng, random_helix(rng) if seed % 3 == 2 else random_stack(rng)


def read_obj(path):
    rows = [line.split() for line in path.read_text().splitlines()]
    vertices = np.array([row[1:4] for row in rows if row[:1] == ["v"]], float)
    faces = [[int(word.split("/")[0]) - 1 for word in row[1:]] for row in rows if row[:1] == ["f"]]
    return vertices, np.array(faces)
