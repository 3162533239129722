import numpy as np
import pytest
from map_samples import GOAL, MESH_2, MESH_3, START

import navmesh
from navmesh import NavMeshError


def test_every_published_iron_harvest_length(data):
    mesh = navmesh.load(data / "meshes/scene_mp_2p_01.mesh")
    queries = navmesh.load_scenarios(data / "meshes/scene_mp_2p_01.mesh.scen")
    assert len(queries.lengths) == 2000
    assert mesh.distances(queries.starts, queries.goals) == pytest.approx(queries.lengths, rel=1e-9)


def test_a_version_2_mesh_keeps_its_faces(data):
    assert len(navmesh.load(data / "meshes/arena-merged.mesh").polygons) == 55


@pytest.mark.parametrize("name", ["arena", "den312d"])
def test_moving_ai_lengths(data, name):
    path = data / f"movingai/{name}.map"
    starts, goals, lengths, _ = navmesh.load_scenarios(f"{path}.scen")
    assert navmesh.load_grid(path).distances(starts, goals) == pytest.approx(lengths, abs=0.006)
    table = np.loadtxt(data / f"shortest/{name}.csv", delimiter=",", skiprows=1)
    assert navmesh.load(path).distances(table[:, :2], table[:, 2:4]) == pytest.approx(table[:, 4])


def test_a_blocked_edge_between_walkable_faces(tmp_path):
    second = MESH_2.replace("-1 -1 -1 1\n4 2 3 6 7 0", "-1 -1 -1 -1\n4 2 3 6 7 -1")
    third = MESH_3.replace("-4 2\n1 4 3 4 7 8 1", "-4 -2\n1 4 3 4 7 8 -1")
    for text in (second, third):
        (tmp_path / "a.mesh").write_text(text)
        mesh = navmesh.load(tmp_path / "a.mesh")
        assert mesh.find_path(START, GOAL) is None and mesh.reachable((3, 3.5), GOAL)


@pytest.mark.parametrize("separator", ["\t", " ", ",", ";", '","'])
def test_scenarios(tmp_path, separator):
    row = separator.join(["3", "my maps/a.map", "6", "4", "1", "2", "4", "0", "5.5"])
    (tmp_path / "a.scen").write_bytes(f"\ufeffVersion 1.0\r\n\r\n{row}\r\n".encode())
    found = navmesh.load_scenarios(tmp_path / "a.scen")
    assert [column.tolist() for column in found] == [[[1.5, 2.5]], [[4.5, 0.5]], [5.5], [3]]


@pytest.mark.parametrize(
    "name, text, cause",
    [
        ("a.map", "height 2\nwidth 2\nmap\n..\n.x", "line 5 has 'x'"),
        ("a.map", "height 2\nwidth 2\nmap\n..", "1 rows"),
        ("a.mesh", MESH_3.replace("mesh\n3", "mesh\n4"), "version 4"),
        ("a.mesh", MESH_3.replace("5 6 7 4", "5 6 9 4"), "face 3"),
        ("a.scen", "version 1\n0\ta.map\t6\t4\t1\t2\t4\t0\t5,5", "line 2"),
    ],
)
def test_errors_say_where(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(NavMeshError, match=cause):
        (navmesh.load_scenarios if name == "a.scen" else navmesh.load)(tmp_path / name)
