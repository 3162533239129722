"""A thousand agents cross a town while carts roll through it. Prints the time of a frame."""

import sys
import time

import numpy as np
from shapely import box

from navmesh import NavMesh

AGENTS, RADIUS, STEP = 1000, 0.4, 0.25
FRAMES = int(sys.argv[1]) if len(sys.argv) > 1 else 300

houses = [box(x, y, x + 12, y + 12) for x in range(8, 200, 20) for y in range(8, 200, 20)]
mesh = NavMesh.from_shapes(box(0, 0, 208, 208), houses, agent_radius=RADIUS)
random = np.random.default_rng(0)
agents, goals = mesh.random_points(2 * AGENTS, seed=random).reshape(2, AGENTS, 2)
carts, times, plans, arrivals = {}, [], 0, 0

for frame in range(FRAMES):
    began = time.perf_counter()
    # Four carts take turns to roll on, each along a street of its own.
    street, x = 44 + 40 * (frame % 4), 20 + 0.2 * frame % 160
    if street in carts:
        mesh.remove_obstacle(carts[street])
    carts[street] = mesh.add_obstacle(box(x, street - 1.5, x + 5, street + 1.5))
    agents = mesh.nearest_point(agents)  # a cart pushes aside whoever is in its way

    arrived = np.hypot(*(goals - agents).T) < STEP
    goals[arrived] = mesh.random_points(arrived.sum(), seed=random)
    arrivals += arrived.sum()
    if frame % 10 == 0:  # between plans, agents slide along whatever has come into their way
        paths, walked = mesh.find_paths(agents, goals, method="funnel", partial=True), 0.0
        plans += AGENTS
    walked += STEP
    agents = mesh.move_along(agents, paths.position_at(walked))
    times.append(time.perf_counter() - began)

times = 1000 * np.array(times[1:])  # the first frame loads kernels
print(f"{AGENTS} agents, {FRAMES} frames, {plans} paths, {arrivals} arrivals")
print(f"ms a frame: mean {times.mean():.1f}, worst {times.max():.1f}")
print(f"least distance to a wall: {mesh.wall_distance(agents).min():.3f}")
