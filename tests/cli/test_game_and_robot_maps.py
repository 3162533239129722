import json
import math
import pathlib

import pytest
from test_commands import run as run

LEVEL = """<map orientation="isometric" width="3" height="2" tilewidth="64" tileheight="32">
<tileset firstgid="1" name="land" tilewidth="64" tileheight="32">
<tile id="1" type="Mud"><properties><property name="cost" value="9"/></properties></tile></tileset>
<layer name="ground" width="3" height="2"><data encoding="csv">1,2,1,1,1,1</data></layer>
<objectgroup><object name="camp" x="16" y="16"/><object name="tower" x="80" y="16"/></objectgroup>
</map>"""
SIDE = 64 / math.sqrt(2)
ROUND = SIDE + 64


@pytest.mark.parametrize(
    "options, length",
    [
        ("--obstacles 1", ROUND),
        ("--walkable 0 --method jps", 4 * SIDE),
        ("--obstacles marked --area cost --avoid Mud", ROUND),
        ("--obstacles marked --area-cost Mud 1", 2 * SIDE),
        ("--obstacles marked --area Mud --method astar", 2 * 64),
    ],
)
def test_a_path_between_named_points(run, options, length):
    pathlib.Path("a.tmx").write_text(LEVEL)
    code, out, _ = run(f"path a.tmx {options} --from camp --to tower --json")
    found = json.loads(out)
    assert (code, found["length"]) == (0, pytest.approx(length))
    assert found["points"][0] + found["points"][-1] == pytest.approx([64, 16, 128, 48])


def test_names_are_saved_and_listed(run):
    pathlib.Path("a.tmx").write_text(LEVEL)
    assert run("build a.tmx --obstacles Mud")[0] == 0
    assert json.loads(run("info a.navmesh --json")[1])["named_points"]["tower"] == [128, 48]
    assert "'camp', 'tower'" in run("path a.navmesh --from home --goal 128 48")[2]
    assert "not both" in run("path a.navmesh --from camp --start 1 1 --to tower")[2]
    assert run("path a.navmesh --from camp --goal 64 20")[1].startswith("length 8.0")


def test_unknown_cells(run):
    pathlib.Path("a.pgm").write_text("P2 3 1 255  254 205 254")
    pathlib.Path("a.yaml").write_text(
        "image: a.pgm\nresolution: 1\norigin: [0, 0, 0]\noccupied_thresh: 0.65\nfree_thresh: 0.196"
    )
    line = "path a.yaml --start 0.5 0.5 --goal 2.5 0.5"
    assert "no path" in run(line)[2] and run(f"{line} --unknown Free")[1].startswith("length 2.0")
