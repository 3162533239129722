"""The examples with many agents and many machines."""

import pathlib
import runpy
import sys

import numpy as np
import pytest
import shapely

from navmesh import NavMesh

EXAMPLES = pathlib.Path(__file__).parents[1] / "examples"


def test_the_crowd_keeps_clear_of_houses_and_carts(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["crowd.py", "45"])
    end = runpy.run_path(str(EXAMPLES / "crowd.py"))
    solid = shapely.union_all([*end["houses"], *end["mesh"].obstacles.values()])
    assert len(end["mesh"].obstacles) == 4 and end["arrivals"] > 0
    assert shapely.distance(solid, shapely.points(end["agents"])).min() >= end["RADIUS"]
    assert "ms a frame" in capsys.readouterr().out


def test_a_cluster_gives_the_same_distances():
    distributed = pytest.importorskip("dask.distributed")
    distances_on = runpy.run_path(str(EXAMPLES / "dask_batch.py"))["distances_on"]
    mesh = NavMesh.from_shapes(shapely.box(0, 0, 10, 10), [shapely.box(4, 3, 6, 8)]).prepare()
    starts, goals = mesh.random_points(1000, seed=0).reshape(2, -1, 2)
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.Client(host="127.0.0.1", **settings) as client:
        found = distances_on(client, mesh, starts, goals, rows=50)
        arrivals = client.run(
            lambda dask_worker: (
                [
                    entry[0]
                    for entry in dask_worker.state.log
                    if entry[0].startswith("NavMesh") and entry[1] == "receive-from-scatter"
                ]
                + [
                    key
                    for transfer in dask_worker.transfer_incoming_log
                    for key in transfer["keys"]
                    if key.startswith("NavMesh")
                ]
            )
        )
    np.testing.assert_array_equal(found, mesh.distances(starts, goals))
    assert [len(keys) for keys in arrivals.values()] == [1, 1]
