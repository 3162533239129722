"""Baking beside Recast: speed, routes, and growth to a million triangles.

python benchmarks/baking.py [speed] [routes] [growth]
"""

import sys
import tracemalloc
from functools import partial

import numpy as np
from recast import Recast
from timing import ROOT, once, race, run, table

from navmesh import NavMesh
from navmesh.formats.models import read_model

sys.path.append(str(ROOT / "tests" / "bake"))
from collisions import Collisions, along

AGENT = {"agent_radius": 0.6, "agent_height": 2, "max_step": 0.9, "max_slope": 45}
SMALL = AGENT | {"agent_radius": 0.2, "max_step": 0.4}  # the tower's stairs are a metre wide
CASES = [
    *(
        (name, AGENT | {"cell_size": cell})
        for name in ("dungeon.obj", "nav_test.obj")
        for cell in (0.3, 0.1)
    ),
    ("tower-big.glb", SMALL | {"cell_size": 0.1}),
]
PAIRS, Z_UP = 1000, [0, 2, 1]


def level(args, name):
    return read_model(args.data / "levels" / name)


def bake(vertices, faces, options, workers=1):
    """From triangles to a mesh that has answered a query."""
    mesh = NavMesh.bake(vertices, faces, "y", workers=workers, progress=False, **options)
    corners = mesh.random_points(1, seed=0)
    mesh.distances(corners, corners)
    return mesh


def speed(args):
    def rows():
        for name, options in CASES:
            model = level(args, name)
            jobs = {
                "ours": partial(bake, *model, options),
                "Recast": partial(Recast, *model, **options),
            }
            best = race(jobs, 2 * args.rounds)
            times = best["ours"] / 1e3, best["Recast"] / 1e3, best["Recast"] / best["ours"]
            sizes = len(jobs["ours"]().polygons), jobs["Recast"]().polygons
            yield [name, options["cell_size"], *times, *sizes]

    head = ["level", "cell", "ours, ms", "Recast, ms", "speed ratio", "our polygons", "Recast's"]
    table("Baking, on one thread", head, rows())


def faulty(collisions, lines, options):
    """How many points along some lines are in the air, collide, or are too steep."""
    points = np.unique(along([line[:, Z_UP] for line in lines], options["agent_radius"]), axis=0)
    return sum(map(len, collisions.faults(points, **options).values()))


def is_unsafe(collisions, line, options):
    """Whether a route of Detour's, laid on the ground, has a high step or too little room."""
    points, height = along([line[:, Z_UP]], options["cell_size"] / 4), options["agent_height"]
    points[:, 2] = collisions.ground(points, height / 2)[0]
    steps = np.abs(np.diff(points[np.isfinite(points[:, 2]), 2]))
    if steps.max() > options["max_step"] + options["cell_size"] / 4:
        return True
    return any(map(len, collisions.faults(points[np.isfinite(points[:, 2])], **options).values()))


def routes(args):
    def rows():
        for name, options in CASES:
            vertices, faces = level(args, name)
            mesh, recast = bake(vertices, faces, options), Recast(vertices, faces, **options)
            collisions = Collisions(vertices[:, Z_UP], faces)
            ends, theirs = [], []
            for pair in mesh.random_points(60 * PAIRS, seed=1).reshape(-1, 2, 3):
                line = recast.route(*pair) if len(ends) < PAIRS else None
                if line is not None and len(line):
                    ends.append(pair)
                    theirs.append(line)
            paths = mesh.find_paths(*np.transpose(ends, (1, 0, 2)))
            ours = np.array([path.cost if path else np.inf for path in paths])
            lengths = np.array(
                [np.hypot(*np.diff(line[:, ::2], axis=0).T).sum() for line in theirs]
            )
            both, lost = np.isfinite(ours), np.flatnonzero(np.isinf(ours))
            unsafe = sum(is_unsafe(collisions, theirs[row], options) for row in lost)
            faults = faulty(collisions, [path.points for path in paths if path], options)
            ratio = f"{ours[both].sum() / lengths[both].sum():.3f}"
            yield [name, options["cell_size"], len(ends), len(lost), unsafe, ratio, faults]

    head = ["level", "cell", "pairs that Recast connects", "not here", "of those, unsafe in Recast"]
    table("Routes", [*head, "our length over Recast's", "faults on our paths"], rows())


def growth(args):
    def rows():
        vertices, faces = level(args, "dungeon.obj")
        for side in 1, 3, 10:
            shifts = np.indices((side, 1, side)).reshape(3, -1).T * (80, 0, 105)
            copies = np.arange(len(shifts))[:, None, None] * len(vertices)
            many = (vertices + shifts[:, None]).reshape(-1, 3), (faces + copies).reshape(-1, 3)
            job = partial(bake, *many, CASES[0][1])
            seconds = race({"": job}, args.rounds)[""] / 1e6 if side < 10 else once(job)
            threaded = once(partial(job, workers=-1))
            tracemalloc.start()
            job()
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            yield [len(many[1]), seconds, 1e6 * seconds / len(many[1]), threaded, peak / 1e6]

    head = ["triangles", "s", "µs a triangle", "s on all cores", "peak MB"]
    table("Copies of the dungeon, at cell 0.3", head, rows())


if __name__ == "__main__":
    run([speed, routes, growth])
