"""Times the Python polygon peers. `meshes.py` runs this in their own environment, with NumPy 1.

    python -m venv peers && peers/bin/pip install "extremitypathfinder[numba]" pynavmesh

Reads a map and queries as JSON, and writes each peer's build time, query time and lengths.
"""

import json
import math
import sys
import time

from timing import race


def extremitypathfinder(job):
    from extremitypathfinder import PolygonEnvironment

    environment = PolygonEnvironment()
    environment.store(job["boundary"], job["holes"], validate=False)
    return lambda a, b: environment.find_shortest_path(tuple(a), tuple(b), verify=False)[0]


def pynavmesh(job):
    from pathfinder import PathFinder

    clockwise = [polygon[::-1] for polygon in job["polygons"]]
    finder = PathFinder([(x, 0.0, y) for x, y in job["vertices"]], clockwise)
    return lambda a, b: [p[::2] for p in finder.search_path((a[0], 0.0, a[1]), (b[0], 0.0, b[1]))]


def measure(peer, job):
    peer(job)  # loads its modules
    began = time.perf_counter()
    find = peer(job)
    build = time.perf_counter() - began
    lines = [find(a, b) for a, b in job["ends"]]
    lengths = [sum(map(math.dist, line, line[1:])) if line else math.inf for line in lines]
    best = race({"": lambda: [find(a, b) for a, b in job["ends"]]}, job["rounds"])[""]
    return build, best / len(lines), lengths


if __name__ == "__main__":
    given = json.load(sys.stdin)
    json.dump({p.__name__: measure(p, given) for p in (extremitypathfinder, pynavmesh)}, sys.stdout)
