"""The examples with many agents and many machines."""

import pathlib
import runpy
import sys

import numpy as np
import pytest
import shapely

from navmesh import NavMesh

EXAMPLES = pathlib.Path(__file__).parents[1] / "examples"


def test_the_crowd_keeps_clear_of_houses_and_carts(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(sys, "argv", ["crowd.py", "120"])
    monkeypatch.chdir(tmp_path)
    end = runpy.run_path(str(EXAMPLES / "crowd.py"))
    agents, carts = shapely.points(end["crowd"].positions), list(end["mesh"].obstacles.values())
    assert len(carts) == 4 and end["errands"] > end["AGENTS"]
    assert shapely.distance(shapely.union_all(end["houses"]), agents).min() > 0.998 * end["RADIUS"]
    assert shapely.contains(shapely.union_all(carts), agents).sum() < 5  # on their way out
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
