import csv
import io
import json
import pathlib

import numpy as np
import pytest
import trimesh
from pictures import colors_in
from shapely import box

from navmesh import NavMesh
from navmesh.cli import main

STAIR = [(2, 0, 0), (6, 0, 3), (6, 2, 3), (2, 2, 0)]
TRIP = "--start 1 1 0 --goal 9 1 3"


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    floors = {0: box(-5, 0, 10, 10), 3: box(0, 0, 10, 10)}
    NavMesh.from_floors(floors, [STAIR]).save("house.navmesh")
    NavMesh.from_shapes(box(0, 0, 10, 10)).save("flat.navmesh")

    def run(line, queries=None):
        if queries:
            pathlib.Path("q.csv").write_text(queries)
        with pytest.raises(SystemExit) as stop:
            main(line.split() + ["--queries", "q.csv"] * bool(queries))
        return stop.value.code, *capfd.readouterr()

    return run


def lengths(out):
    return [row["length"] for row in csv.DictReader(io.StringIO(out))]


@pytest.mark.parametrize(
    "line",
    [f"house.navmesh {TRIP}", f"{TRIP} house.navmesh", "--start=1 1 -0 house.navmesh --goal 9 1 3"],
)
def test_three_coordinates_go_in_and_come_out(run, line):
    code, out, _ = run(f"path {line}")
    points = ["1.0 1.0 0.0", "2.0 1.0 0.0", "6.0 1.0 3.0", "9.0 1.0 3.0"]
    assert (code, out.splitlines()) == (0, ["length 9.0", *points])


def test_waypoints_may_be_pairs_or_triples(run):
    code, out, _ = run(f"path house.navmesh {TRIP} --via -3 1 --via 9 1 3 --via 9 5 3 --json")
    assert (code, json.loads(out)["length"]) == (0, pytest.approx(9 + 8 + 8))
    code, out, _ = run("path flat.navmesh --start 1 1 --via 4 5 --goal 7 1 --json")
    assert json.loads(out)["length"] == 10


@pytest.mark.parametrize(
    "line, cause",
    [
        ("house.navmesh --start 1 1 --goal 9 1 3", "floors at heights 0, 3"),
        ("house.navmesh --start 1 --goal 9 1 3", "two or three numbers"),
        ("house.navmesh --start 1 1 0 0 --goal 9 1 3", "two or three numbers"),
        ("house.navmesh --start 1 1 0 --goal", "requires an argument"),
        (f"flat.navmesh {TRIP}", "no heights"),
    ],
)
def test_bad_points(run, line, cause):
    code, _, err = run(f"path {line}")
    assert code == 2 and cause in err


def test_a_batch_with_heights(run):
    rows = "Goal Z;start_x;start_y;start_z;goal_x;goal_y\n3,0;1;1;0;9;1\n0;1;1;0;1;5,5\n"
    code, out, err = run("path house.navmesh", rows + "x;1;1;0;1;5\n30;1;1;0;9;1\n")
    assert (code, lengths(out)) == (2, ["9.0", "4.5", "", ""])
    assert "row 4: goal_z must be a number" in err and "row 5: goal" in err
    # On a flat map they are columns like any other.
    assert lengths(run("path flat.navmesh", rows)[1]) == ["8.0", "4.5"]


def test_a_pair_over_two_floors_spoils_only_its_row(run):
    header = "start_x,start_y,goal_x,goal_y"
    code, out, err = run("path house.navmesh", f"{header}\n-1,1,-1,4\n-1,1,9,9\n")
    assert (code, lengths(out)) == (2, ["3.0", ""]) and "row 3: goal (9, 9) could be" in err
    assert "only start_z" in run("path house.navmesh", f"{header},start_z\n1,1,1,1,0\n")[2]


def test_a_batch_with_y_up(run):
    corners = np.array(STAIR)[:, [0, 2, 1]]
    NavMesh.from_surface(corners, [[0, 1, 2, 3]], up="y").save("ramp.navmesh")
    rows = "start_x,start_y,start_z,goal_x,goal_y,goal_z\n2,0,1,6,3,1\n"
    assert lengths(run("path ramp.navmesh", rows)[1]) == ["5.0"]


def test_islands_and_info(run):
    assert run("build house.navmesh -o house.obj")[0] == 0
    code, out, _ = run("info house.obj --up z --islands 9,1,3 --json")
    assert (code, json.loads(out)["floors"]) == (0, [0, 3])
    assert "X,Y,Z" in run("info house.obj --islands 1,2,3,4")[2]


@pytest.mark.parametrize(
    "flags, axes", [("", 3), ("--floor 3", 1), ("--floor=-1,1", 1), ("--3d", 1)]
)
def test_pictures(run, saved_figures, flags, axes):
    assert run(f"plot house.navmesh {flags}")[0] == 0
    assert run(f"path house.navmesh {TRIP} --plot path.png {flags}")[0] == 0
    assert [len(figure.axes) for figure in saved_figures] == [axes, axes]
    assert "PATH" in colors_in("path.png")
    assert run(f"plot flat.navmesh {flags}")[0] == (2 if flags else 0)


def test_a_model_of_the_mesh_and_the_path(run):
    assert run(f"path house.navmesh {TRIP} --model way.glb --geojson way.geojson")[0] == 0
    assert set(trimesh.load_scene("way.glb").geometry) == {"navmesh", "path_0"}
    assert run(f"path way.glb --up z {TRIP}")[1].startswith("length 9.0")
    (feature,) = json.loads(pathlib.Path("way.geojson").read_text())["features"]
    assert feature["geometry"]["coordinates"][-1] == [9, 1, 3]
    assert "replace an input" in run(f"path way.glb --up z {TRIP} --model way.glb")[2]


def test_comparing_on_a_floor(run):
    line = "compare house.navmesh --count 5 --method shortest --method jps --plot both.png"
    code, out, _ = run(f"{line} --floor 3")
    assert code == 0 and out.startswith("5 queries") and "PATH" in colors_in("both.png")
    assert "lie above one another" in run(line)[2]
