import csv
import io
import json
import math
import pathlib

import pytest
import shapely
from pictures import colors_in
from test_three_coordinates import run  # noqa: F401


def test_an_isochrone_shows_one_floor(run):  # noqa: F811
    for floor in "3", "2.9,inf":
        code, out, _ = run(f"isochrone house.navmesh --source 5 6 3 --distance 2 --floor {floor}")
        (feature,) = json.loads(out)["features"]
        area = shapely.geometry.shape(feature["geometry"]).area
        assert (code, area) == (0, pytest.approx(4 * math.pi, rel=0.01))
    line = "isochrone house.navmesh --source -3 1 --source 5 6 3 --distance 2 --floor -0.2"
    code, out, _ = run(f"{line} --plot near.png")
    (feature,) = json.loads(out)["features"]
    assert shapely.geometry.shape(feature["geometry"]).bounds[2] == pytest.approx(-1, abs=0.01)
    assert {"FREE", "BLOCKED"} <= colors_in("near.png")


def test_a_field_shows_one_floor(run):  # noqa: F811
    rasterio = pytest.importorskip("rasterio")
    line = "field house.navmesh --source 0.5 1.5 0 --floor 3 --cell-size 1 -o f.tif --plot f.png"
    assert run(line)[0] == 0 and "BLOCKED" in colors_in("f.png")
    with rasterio.open("f.tif") as file:
        upstairs, outside = file.sample([(9.5, 1.5), (-2.5, 1.5)], 1)
    assert upstairs[0] == pytest.approx(9) and math.isnan(outside[0])


def test_places_in_a_file_have_heights(run):  # noqa: F811
    pathlib.Path("p.csv").write_text("name,X,Y,Z\ndoor,1,1,0\ndesk,9,1,3\n")
    code, out, _ = run("matrix house.navmesh --source 9 1 3 --targets p.csv")
    assert (code, list(csv.reader(io.StringIO(out)))[1]) == (0, ["0", "8.0", "0.0"])
    pathlib.Path("p.csv").write_text("x,y,z\n1,1,cellar\n")
    assert "p.csv: line 2: z" in run("matrix house.navmesh --sources p.csv")[2]
    assert run("matrix flat.navmesh --sources p.csv")[0] == 0


@pytest.mark.parametrize(
    "words, message",
    [
        ("house.navmesh --source 1 1 0", "choose one with --floor"),
        ("house.navmesh --source 1 1 0 --floor 0,3", "--floor 0,3 holds more than one"),
        ("house.navmesh --source 1 1 0 --floor 9", "no ground at --floor 9"),
        ("house.navmesh --source 1 1 0 --floor top", "must be a height or LOW,HIGH"),
        ("house.navmesh --source 1 1 --floor 0", "floors at heights 0, 3"),
        ("flat.navmesh --source 1 1 --floor 0", "without heights"),
        ("flat.navmesh --source 1 1 0", "has no heights"),
    ],
)
def test_mistakes_are_named(run, words, message):  # noqa: F811
    code, _, err = run(f"isochrone {words} --distance 2")
    assert code == 2 and message in err
