"""A thousand agents run errands in a town while carts roll through it. Prints a frame's time."""

import sys
import time

import numpy as np
from matplotlib import pyplot
from shapely import box

import navmesh

AGENTS, RADIUS, DT = 1000, 0.4, 0.1
FRAMES = int(sys.argv[1]) if len(sys.argv) > 1 else 600

navmesh.warm_up("crowd")
houses = [box(x, y, x + 12, y + 12) for x in range(8, 200, 20) for y in range(8, 200, 20)]
mesh = navmesh.NavMesh.from_shapes(box(0, 0, 208, 208), houses)
random = np.random.default_rng(0)
crowd = navmesh.Crowd(mesh)
starts = mesh.random_points(AGENTS, seed=random, radius=RADIUS)
crowd.add(starts, radius=RADIUS, speed=random.uniform(1.5, 2.5, AGENTS))
carts: dict[int, int] = {}
times, errands = [], 0

for frame in range(FRAMES):
    began = time.perf_counter()
    # Four carts take turns to roll on, each along a street of its own.
    street, x = 44 + 40 * (frame % 4), 20 + 0.1 * frame % 160
    if street in carts:
        mesh.remove_obstacle(carts[street])
    carts[street] = mesh.add_obstacle(box(x, street - 1.5, x + 5, street + 1.5))

    idle = crowd.ids[np.isin(crowd.states, ["arrived", "no_way"])]
    if len(idle):
        crowd.go(idle, mesh.random_points(len(idle), seed=random))
        errands += len(idle)
    crowd.step(DT)
    times.append(time.perf_counter() - began)

print(f"{AGENTS} agents, {FRAMES} frames, {errands - AGENTS} errands done")
print(f"ms a frame: mean {1000 * np.mean(times):.1f}, worst {1000 * max(times):.1f}")
crowd.plot()
pyplot.savefig("crowd.png")
