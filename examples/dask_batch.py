"""A large batch on a Dask cluster. Pass a scheduler's address, or none for a local cluster."""

import sys

import numpy as np
from dask.distributed import Client
from shapely import box

from navmesh import NavMesh


def distances_on(client, mesh, starts, goals, rows=10_000):
    """As `mesh.distances`. The mesh travels to each worker once, and the queries in chunks."""
    chunks = [slice(first, first + rows) for first in range(0, len(starts), rows)]
    was_managed = client.amm.running()
    client.amm.stop()  # the memory manager would drop a worker's copy whenever it is idle
    try:
        shared = client.scatter(mesh, broadcast=True, hash=False)
        jobs = [client.submit(NavMesh.distances, shared, starts[c], goals[c]) for c in chunks]
        return np.concatenate(client.gather(jobs))
    finally:
        if was_managed:
            client.amm.start()


if __name__ == "__main__":
    houses = [box(x, y, x + 12, y + 9) for x in range(8, 200, 20) for y in range(8, 200, 20)]
    mesh = NavMesh.from_shapes(box(0, 0, 208, 208), houses).prepare()  # the index travels too
    starts, goals = mesh.random_points(400_000, seed=0).reshape(2, -1, 2)
    with Client(*sys.argv[1:2]) as client:
        lengths = distances_on(client, mesh, starts, goals)
    print(f"{len(lengths):,} walks with a mean length of {lengths.mean():.2f}")
