"""Small scenes of the kinds that break pathfinders, in any position and unit."""

import json
import pathlib
import pickle

import numpy as np
import pytest
import shapely

from navmesh import NavMesh, OutsideMeshError

SCENES = json.loads(pathlib.Path(__file__).with_name("scenes.json").read_text())


def placements():
    yield 1, lambda points: points
    rng = np.random.default_rng(0)
    for scale, shift in [(1, 0), (1e-6, 0), (1e6, 0), (1, 7e6), (37.5, -4e4), (1e-3, 1)] * 2:
        angle = rng.uniform(0, 2 * np.pi)
        turn = scale * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        yield scale, lambda points, turn=turn, shift=shift: points @ turn + shift


@pytest.mark.parametrize("scene", SCENES, ids=[scene["name"] for scene in SCENES])
def test_scene(scene):
    boundary, obstacles = shapely.from_wkt(scene["boundary"]), shapely.from_wkt(scene["obstacles"])
    ends = np.array([scene["start"], scene["goal"]], float)
    for scale, move in placements():
        start, goal = move(ends)
        if np.abs(start).max() > 1e8 * scale * np.abs(ends).max():
            continue  # floats cannot tell the points of so small a scene apart this far out
        mesh = NavMesh.from_shapes(
            shapely.transform(boundary, move), shapely.transform(obstacles, move)
        )
        if scene["length"] == "outside":
            with pytest.raises(OutsideMeshError):
                mesh.find_path(start, goal)
            continue
        expected = np.inf if scene["length"] is None else scene["length"] * scale
        assert mesh.reachable(start, goal) == (expected < np.inf)
        for method in ("funnel", "centers"):
            assert mesh.distances(start, goal, method=method)[0] >= expected * (1 - 1e-6)
        for each in (mesh, pickle.loads(pickle.dumps(mesh)).prepare()):
            path = each.find_path(start, goal)
            found = [
                path.length if path else np.inf,
                each.find_paths([start] * 60, goal, workers=2).lengths[-1],
                each.distance_matrix([start] * 20, [goal])[-1, 0],
            ]
            assert found == pytest.approx([expected] * 3, rel=1e-6, abs=1e-12 * scale)
            assert path is None or each.is_clear(path)
