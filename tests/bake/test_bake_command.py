"""3D models on the command line."""

import json

import numpy as np
import pytest
from level_parts import block, floor, soup, wall
from PIL import Image

import navmesh
from navmesh.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command beside a level with z up, and gives its exit code and all that it printed."""
    monkeypatch.chdir(tmp_path)
    parts = {
        "ground": floor(0, 0, 10, 6),
        "wall": wall(5, 0, 5, 4),
        "stage": block(8, 0, 10, 6, 0, 1),
    }
    lines = []
    for name, corners in parts.items():
        lines.append(f"o {name}")
        for triangle in soup(corners)[0].reshape(-1, 3, 3):
            lines += ["v {} {} {}".format(*corner) for corner in triangle] + ["f -3 -2 -1"]
    (tmp_path / "level.obj").write_text("\n".join(lines))

    def run(command):
        with pytest.raises(SystemExit) as stop:
            main(command.split())
        return stop.value.code, "".join(capsys.readouterr())

    return run


def test_a_radius_is_enough(run):
    assert run("build level.obj --up z --bake --agent-radius 0.3")[0] == 0
    mesh = navmesh.load("level.navmesh")
    assert mesh.agent_radius == 0.3 and 5 < mesh.find_path((4, 1, 0), (6, 1, 0)).cost < 8


def test_every_option_reaches_the_bake(run):
    options = {"agent_radius": 0.4, "agent_height": 1.5, "max_step": 0.2, "max_slope": 30}
    options |= {"cell_size": 0.2, "max_drop": 1, "max_jump": 2}
    flags = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in options.items())
    assert run(f"build level.obj --up Z --bake {flags} --explain why.png")[0] == 0
    built, baked = (
        navmesh.load("level.navmesh"),
        navmesh.load("level.obj", up="z", bake=True, **options),
    )
    assert (built.vertices == baked.vertices).all() and built.links == baked.links != {}
    with Image.open("why.png") as picture:
        assert len(np.unique(np.asarray(picture.convert("L")))) > 4


def test_a_level_and_its_objects(run):
    def facts(flags):
        return json.loads(run(f"info level.obj --up z --json {flags}")[1])

    assert facts("--objects ground")["bounds"] == [0, 0, 0, 10, 6, 0]
    assert facts("--bake --bake-cell-size 0.05")["components"] == 2
    assert facts("--bake --objects ground --objects wall")["components"] == 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("", "with --bake"),
        ("--explain why.png", "explain does not apply to a 3D model without --bake"),
        ("--bake --cell-size 1e-5", "fits"),
        ("--objects roof", "it has 'ground', 'stage', 'wall'"),
    ],
)
def test_a_refusal_names_its_cause(run, flags, cause):
    code, text = run(f"build level.obj --up z {flags}")
    assert code == 2 and cause in text
