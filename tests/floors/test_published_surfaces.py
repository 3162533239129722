import numpy as np
import pytest
from levels import read_obj

from navmesh import NavMesh

NAMES = "ParkingLot", "Library", "as_oilrig", "NavTest"


def reference(data, name):
    rows = np.loadtxt(data / "surfaces" / f"{name}.csv", delimiter=",", skiprows=1)
    return *read_obj(data / "surfaces" / f"{name}.obj"), rows[:, :3], rows[:, 3:6], rows[:, 6]


@pytest.mark.parametrize("name", NAMES)
def test_lengths(data, name):
    vertices, faces, starts, goals, lengths = reference(data, name)
    mesh = NavMesh.from_surface(vertices, faces, up="y")
    paths = mesh.find_paths(starts, goals)
    assert paths.costs == pytest.approx(lengths, rel=1e-5)
    assert (paths.lengths >= paths.costs).all()
    found = np.isfinite(lengths)
    assert mesh.is_clear(paths)[found].all()
    assert paths.position_at(np.inf)[found] == pytest.approx(goals[found], abs=1e-3)
    assert mesh.prepare(progress=False).distances(starts, goals) == pytest.approx(lengths, rel=1e-5)


@pytest.mark.parametrize("name", NAMES)
def test_lengths_with_z_up_shuffled_unwelded_and_rounded(data, name):
    vertices, faces, starts, goals, lengths = reference(data, name)
    rng, c, s = np.random.default_rng(1), np.cos(0.7), np.sin(0.7)
    turn = np.array([[c, s, 0], [0, 0, 1], [s, -c, 0]])
    corners = (vertices @ turn)[rng.permuted(rng.permutation(faces), axis=1)].reshape(-1, 3)
    corners = (corners * (1 + rng.uniform(-5e-8, 5e-8, corners.shape))).astype(np.float32)
    mesh = NavMesh.from_surface(corners, np.arange(len(corners)).reshape(-1, 3))
    assert mesh.distances(starts @ turn, goals @ turn) == pytest.approx(lengths, rel=1e-5)


def test_the_tower_is_one_part_for_all_its_cracks(data):
    mesh = NavMesh.from_surface(*read_obj(data / "surfaces" / "Tower.obj"), up="y")
    assert mesh.components == 1
    starts, goals = mesh.random_points(400, seed=0).reshape(2, -1, 3)
    paths = mesh.find_paths(starts, goals)
    assert mesh.is_clear(paths).all()
    assert paths.costs == pytest.approx(mesh.distances(starts, goals, max_expansions=10**7))
