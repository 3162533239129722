import csv
import io
import json
import os
import pathlib
import random
import subprocess
import sys
from unittest import mock

import numpy as np
import pytest
import rasterio
from pictures import assert_shows, drawn_paths
from PIL import Image

import navmesh
from navmesh.cli import main
from navmesh.formats import readers

# A room round the origin, with a block in the middle and a cell that is walled off.
ROOM = "POLYGON((-5 -5, 5 -5, 5 5, -5 5, -5 -5), (-1 -2, 1 -2, 1 3, -1 3, -1 -2))"
MAP = "room.wkt --all-walkable"
LENGTH = 2 + 2 * 13**0.5
HEADER = "start_x,start_y,goal_x,goal_y"


@pytest.fixture
def run(tmp_path, monkeypatch, capfdbinary):
    monkeypatch.chdir(tmp_path)
    pathlib.Path("room.wkt").write_text(f"{ROOM}\nLINESTRING(3 5, 3 3, 5 3)")

    def run(line):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        out, err = capfdbinary.readouterr()
        return stop.value.code, out.decode(errors="surrogateescape"), err.decode()

    return run


@pytest.fixture
def ask(run):
    def ask(text, options=""):
        pathlib.Path("q.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        code, out, err = run(f"path {MAP} --queries q.csv {options}")
        return code, list(csv.DictReader(io.StringIO(out))), err

    return ask


def test_help_imports_nothing_heavy():
    code = "import sys, navmesh.cli; print({'numpy', 'numba', 'shapely'} & sys.modules.keys())"
    root = pathlib.Path(navmesh.__file__).parents[1]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root).strip() == b"set()"
    text = subprocess.check_output([sys.executable, "-m", "navmesh", "--help"], cwd=root, text=True)
    assert all(name in text for name in ("demo", "info", "build", "plot", "path", "compare"))


def test_demo(run, saved_figures):
    code, out, _ = run("demo --save garden.navmesh")
    assert code == 0 and "length" in out
    ends = {"START": (7, 8), "GOAL": (83, 45)}
    assert_shows("navmesh-demo.png", *saved_figures[0].axes, BLOCKED=(48, 22), **ends)
    assert navmesh.load("garden.navmesh").components == 1


def test_build_info_and_plot(run, saved_figures):
    assert run(f"build {MAP} --prepare --islands -4,-4")[0] == 0
    facts = json.loads(run("info room.navmesh --json")[1])
    assert facts["prepared"] and facts["components"] == 1 and facts["bounds"] == [-5, -5, 5, 5]
    assert run("build room.navmesh -o room.geojson")[0] == 0
    assert run("plot room.geojson -o a.png --indices")[0] == 0
    (ax,) = saved_figures[0].axes
    assert_shows("a.png", ax, BLOCKED=(0, 0), FREE=(-4.5, 1))
    assert [text.get_text() for text in ax.texts] == list(map(str, range(facts["polygons"])))


def test_one_path(run, saved_figures):
    query = f"path {MAP} --start -4 0 --goal 4 -0.0"
    code, out, err = run(f"{query} --json --plot a.png --geojson a.geojson")
    points = [[-4, 0], [-1, -2], [1, -2], [4, 0]]
    assert (code, err) == (0, "")
    assert_shows("a.png", *saved_figures[0].axes, BLOCKED=(0, 0), PATH=(-2.5, -1), GOAL=(4, 0))
    assert json.loads(out) == {"length": pytest.approx(LENGTH), "points": points}
    exported = json.loads(pathlib.Path("a.geojson").read_text())
    assert exported["features"][0]["geometry"]["coordinates"] == points
    for options in ("--radius 0.5", "--method JPS --cell-size 0.25"):
        assert LENGTH < float(run(f"{query} {options}")[1].split()[1]) < 1.2 * LENGTH


def test_no_path(run):
    code, out, err = run(f"path {MAP} --start -4 0 --goal 4 4 --json")
    assert code == 1 and json.loads(out)["length"] is None and "no path" in err


@pytest.mark.parametrize(
    "line, cause",
    [
        (f"path {MAP} --start 0 0 --goal 4 0", "start (0, 0) is off the mesh"),
        (f"path {MAP} --start nan 0 --goal 4 0", "finite"),
        (f"path {MAP} --start a 0 --goal 4 0", "--start"),
        (f"path {MAP} --start 4 0", "--goal"),
        (f"path {MAP} --start 4 0 --goal 4 1 --method jps", "give --cell-size"),
        (f"path {MAP} --start 4 0 --goal 4 1 --radius -1", "radius"),
        (f"path {MAP} --queries gone.csv", "gone.csv"),
        (f"path {MAP} --queries room.wkt", "header"),
        (f"plot {MAP} -o a.doc", ".png"),
        (f"plot {MAP} -o gone/a.png", "cannot write"),
        (f"build {MAP} -o room.wkt", "replace an input"),
        ("info gone.map", "gone.map"),
        (f"info {MAP} --crs EPSG:4326 --simplify 1", "too wide"),
        ("fly", "fly"),
    ],
)
def test_bad_input_is_one_line(run, line, cause):
    code, out, err = run(line)
    assert (code, out, err.count("\n")) == (2, "", 1) and cause in err


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}\n-4.5,0,4,0",
        f"\ufeff{HEADER}\r\n\r\n-4.5,0,4,0\r\n,,,\r\n",
        f"{HEADER}\r-4.5,0,4,0\r",
        "Trips, by start_x\n\nStart X;START_Y;goal-x;Goal Y\n-4,5;0;4,0;0\n",
        "goal_x\tgoal_y\tstart_x\tstart_y\t\n4\t0\t\N{MINUS SIGN}4.5\t0\t\n",
        '"start_x", "start_y", "goal_x", "goal_y"\n"-4,5", 0 , +4, 0e0\n',
        "start_x  start_y goal_x goal_y\n-4.500   0 4 0\n",
    ],
)
def test_tables_as_people_save_them(ask, text):
    code, (row,), err = ask(text)
    assert (code, err) == (0, "") and float(row["start_x"]) == -4.5 and len(row) == 5
    assert float(row["length"]) == pytest.approx(2 + 13**0.5 + 16.25**0.5)


def test_bad_rows_are_named_and_the_rest_kept(ask, saved_figures):
    rows = [
        "-4,0,4,0",
        "x,0,4,0",
        "0,0,4,0",
        "-4,0",
        '"-4,0,4,0',
        "1,2,3,4,5",
        "-4,0,4,4",
        "4,0,4,1",
    ]
    code, found, err = ask("\n".join([HEADER, *rows]), "--plot a.png --workers 2")
    assert [row["length"][:3] for row in found] == ["9.2", "", "", "", "", "", "inf", "1.0"]
    assert [line.split(": ")[2] for line in err.splitlines()] == [f"row {n}" for n in range(3, 8)]
    assert code == 2 and "off the mesh" in err
    (ax,) = saved_figures[0].axes
    assert_shows("a.png", ax, BLOCKED=(0, 0), PATH=(4, 0.5))
    assert [len(line) for line in drawn_paths(ax)] == [4 + 1 + 2]  # two paths and a break


def test_ambiguous_numbers_are_not_guessed(ask):
    header = HEADER.replace(",", ";")
    for rows in ("4,125;0;4;1", "4.125;0;4;1,5"):
        code, _, err = ask(f"{header}\n{rows}")
        assert code == 2 and "thousands" in err
    assert ask(f"{header}\n4,125;0;4,125;1,5")[1][0]["length"] == "1.5"


def test_other_columns_stay_and_stay_text(ask):
    text = f'name,{HEADER},length\n=1+1,4,0,4,1,-7\n"T\xf6\xf6l\xf6,\nwest",4,0,4,2,@a'
    code, rows, _ = ask(text.encode("cp1252"))
    assert code == 0 and [row["input_length"] for row in rows] == ["-7", "'@a"]
    assert rows[0]["name"] == "'=1+1" and rows[1]["length"] == "2.0"
    assert rows[1]["name"].encode(errors="surrogateescape") == b"T\xf6\xf6l\xf6,\nwest"


def test_mutated_tables(ask):
    rng, content = random.Random(0), f"{HEADER}\n-4,0,4,0\n4.5,1,4,2\n3,-3,-3,3\n".encode()
    for _ in range(150):
        at = rng.randrange(len(content))
        code, _, err = ask(
            content[:at] + rng.choice(b'" , \0 ; \xff e9999 \r .'.split(b" ")) + content[at + 1 :]
        )
        assert (code, bool(err)) in ((0, False), (2, True))


def test_scenarios_on_a_grid(run, data):
    path = data / "movingai/arena.map"
    code, out, _ = run(f"path {path} --queries {path}.scen --method jps")
    rows = list(csv.DictReader(io.StringIO(out)))
    assert code == 0 and len(rows) > 100
    assert all(abs(float(row["length"]) - float(row["input_length"])) < 0.006 for row in rows)


def test_compare(run, saved_figures):
    pathlib.Path("q.csv").write_text(f"{HEADER}\n-4,0,4,0\n0,0,4,0\n")
    code, out, err = run(
        f"compare {MAP} --queries q.csv --cell-size 1 --method shortest --method jps"
    )
    assert code == 2 and "row 3" in err and out.startswith("1 queries") and "10 x 10" in out
    code, out, _ = run(f"compare {MAP} --count 5 --method jps --plot a.png")
    assert code == 0 and "256 x 256" in out
    (ax,) = saved_figures[0].axes[0].child_axes
    start, goal = (line.get_xydata()[0] for line in ax.lines[-2:])
    assert_shows("a.png", ax, BLOCKED=(0, 0), START=start, GOAL=goal)
    assert ax.get_title().startswith("jps")


def test_exported_paths_line_up_with_the_rows(ask):
    ask(f"{HEADER}\nx,0,4,0\n-4,0,4,4\n4,0,4,1", "--geojson a.geojson")
    features = json.loads(pathlib.Path("a.geojson").read_text())["features"]
    assert [feature["properties"]["length"] for feature in features] == [None, None, 1]


def test_a_plot_never_replaces_a_ros_maps_picture(run):
    Image.new("L", (4, 4), 254).save("lab.png")
    pathlib.Path("lab.yaml").write_text(
        "{image: lab.png, resolution: 1, origin: [0, 0, 0], free_thresh: 0.2, occupied_thresh: 0.6}"
    )
    before = pathlib.Path("lab.png").read_bytes()
    code, _, err = run("plot lab.yaml -o lab.png")
    assert code == 2 and "replace an input" in err
    assert pathlib.Path("lab.png").read_bytes() == before


def test_unclear_walls_name_the_flags(run):
    pathlib.Path("a.tmx").write_text('<map width="1" height="1" tilewidth="1" tileheight="1"/>')
    assert "with --obstacles or --walkable;" in run("info a.tmx")[2]


@pytest.mark.skipif(sys.platform != "linux", reason="names a pipe by its descriptor")
def test_queries_from_a_pipe(run):
    source, sink = os.pipe()
    with open(source), open(sink, "w") as stream:
        stream.write(f"{HEADER}\n4,0,4,1\n")
        stream.close()
        assert run(f"path {MAP} --queries /dev/fd/{source}")[1].endswith("4,0,4,1,1.0\n")


@pytest.mark.skipif(sys.platform == "win32", reason="a closed pipe gives another error")
@pytest.mark.parametrize("query", ["--queries q.csv", "--start 4 0 --goal 4 1"])
def test_a_reader_that_leaves_is_not_no_path(run, query):
    pathlib.Path("q.csv").write_text(f"{HEADER}\n4,0,4,1\n")
    source, sink = os.pipe()
    os.close(source)
    command = [sys.executable, "-m", "navmesh", *f"path {MAP} {query} --geojson a.json".split()]
    env = os.environ | {"PYTHONPATH": str(pathlib.Path(navmesh.__file__).parents[1])}
    with open(sink, "w") as stream:
        done = subprocess.run(command, stdout=stream, stderr=subprocess.PIPE, env=env)
    assert (done.returncode, done.stderr) == (0, b"") and pathlib.Path("a.json").exists()


def test_a_fault_is_not_taken_for_no_path(run, monkeypatch):
    monkeypatch.setattr(navmesh.NavMesh, "find_path", lambda *_, **__: 1 / 0)
    code, _, error = run(f"path {MAP} --start -3 0 --goal 3 0")
    assert code == 3 and "ZeroDivisionError" in error and error.count("\n") == 1


def test_a_door_is_avoided_and_an_export_keeps_the_columns(run):
    mesh = navmesh.load("room.wkt", walkable=True)
    mesh.add_area("door", [(0, -5), (0, -2)])
    mesh.save("room.navmesh")
    pathlib.Path("q.csv").write_text(f"name,{HEADER}\nann,-3,0,3,0\n")
    assert run("path room.navmesh --queries q.csv --avoid door --geojson out.geojson")[0] == 0
    (feature,) = json.loads(pathlib.Path("out.geojson").read_text())["features"]
    assert feature["properties"]["name"] == "ann"
    assert feature["properties"]["length"] == pytest.approx(2 + 2 * 13**0.5)  # over the top


def test_a_drawing_names_the_flags(run):
    pathlib.Path("a.json").write_text('{"type": "LineString", "coordinates": [[0, 0], [5, 5]]}')
    assert "--crs planar for plain x and y, or --crs EPSG:4326" in run("info a.json")[2]


@pytest.mark.parametrize("method", ["shortest", "jps"])
def test_a_geotiff(run, method):
    place = {"crs": "EPSG:3067", "transform": rasterio.Affine(30, 0, 385000, 0, -30, 6672000)}
    with rasterio.open("a.tif", "w", width=79, height=2, count=1, dtype="uint8", **place) as file:
        file.write(np.repeat([[1], [0]], 79, axis=1).astype(np.uint8), 1)
    assert "with --walkable," in run("info a.tif")[2]
    ends = "--start 385015 6671985 --goal 387355 6671985"
    assert run(f"path a.tif --walkable 1 {ends} --method {method}")[1].startswith("length 2340.0")


def test_compare_reads_a_map_once(run, monkeypatch):
    pathlib.Path("a.map").write_text("height 2\nwidth 5\nmap\n.....\n....@\n")
    read = mock.Mock(wraps=readers.read_map)
    monkeypatch.setattr(readers, "read_map", read)
    assert "5 x 2" in run("compare a.map --count 2 --method jps")[1] and read.call_count == 1


@pytest.mark.parametrize("method", ["shortest", "jps --cell-size 1"])
def test_tolerance_joins_floors(run, method):
    pathlib.Path("a.wkt").write_text(
        "POLYGON((0 0, 2.49 0, 2.49 1, 0 1, 0 0)) POLYGON((2.51 0, 5 0, 5 1, 2.51 1, 2.51 0))"
    )
    query = f"path a.wkt --all-walkable --start 0.5 0.5 --goal 4.5 0.5 --method {method}"
    assert run(query)[0] == 1
    assert run(f"{query} --tolerance 0.05")[1].startswith("length 4.0\n")


def test_isochrone_writes_a_feature_for_each_distance(run):
    code, out, _ = run(f"isochrone {MAP} --source -3 0 --distance 1 --distance 0 --plot reach.png")
    disc, nothing = json.loads(out)["features"]
    assert code == 0 and nothing["geometry"] is None and disc["properties"] == {"distance": 1}
    assert np.hypot(*(np.array(disc["geometry"]["coordinates"][0]) - (-3, 0)).T) == pytest.approx(
        1, abs=1e-3
    )
    assert run(f"isochrone {MAP} --source 0 0 --distance 1")[0] == 2
    assert "replace an input" in run(f"isochrone {MAP} --source -3 0 --distance 1 -o room.wkt")[2]


def test_field_writes_a_geotiff(run):
    assert run(f"field {MAP} --source -3.5 0.5 --cell-size 1 -o walk.tif --plot walk.png")[0] == 0
    with rasterio.open("walk.tif") as file:
        found = [cost for cost, _ in file.sample([(-3.5, 4.5), (0.5, 0.5), (4.5, 4.5)])]
    np.testing.assert_array_equal(found, [4, np.nan, np.inf])


def test_matrix_keeps_names_as_text(run):
    pathlib.Path("homes.csv").write_text("Name,X,Y\n=1+1,-4,0\nbo,4,0\n")
    door = {"type": "LineString", "coordinates": [[-5, 4], [-3, 4]]}
    pathlib.Path("doors.geojson").write_text(
        json.dumps({"type": "Feature", "properties": {"name": "gate"}, "geometry": door})
    )
    header, first, _ = csv.reader(io.StringIO(run(f"matrix {MAP} --sources homes.csv")[1]))
    assert header == ["source", "'=1+1", "bo"] and float(first[2]) == pytest.approx(LENGTH)
    out = run(f"matrix {MAP} --sources homes.csv --targets doors.geojson --max-distance 5")[1]
    assert out.split() == ["source,gate", "'=1+1,4.0", "bo,inf"]
    pathlib.Path("homes.csv").write_text("x,y\n1,north\n")
    assert "homes.csv: line 2: y" in run(f"matrix {MAP} --sources homes.csv")[2]
    pathlib.Path("homes.csv").write_text("east,north\n1,1\n")
    assert "header that names x, y" in run(f"matrix {MAP} --sources homes.csv")[2]
    pathlib.Path("homes.csv").write_bytes(
        b"Our homes\r\n\r\nName;X;Y\r\nJ\xf6;1,5;1\r\nbo;1,5;2\r\n;;\r\n"
    )
    assert run(f"matrix {MAP} --sources homes.csv")[1].split()[2] == "bo,1.0,0.0"
