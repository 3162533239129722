"""Every example runs in an empty folder, and does what it says."""

import pathlib
import re
import runpy
import sys

import numpy as np
import pytest
from PIL import Image

ROOT = pathlib.Path(__file__).parents[1]
TESTED_ELSEWHERE = {"crowd", "dask_batch"}


def numbers(pattern, text):
    return [float(number) for number in re.findall(pattern, text)]


def first_path(out):
    assert "length 9.211 through [(1.0, 5.0), (4.0, 3.0), (6.0, 3.0), (9.0, 5.0)]" in out


def three_methods(out):
    centers, funnel, shortest = numbers(r"length ([\d.]+)", out)
    assert centers > funnel > shortest


def mesh_against_grid(out):
    rows = {line.split()[0]: line.split() for line in out.splitlines()[2:]}
    assert float(rows["shortest"][-2]) == 1 < float(rows["jps"][-2]) < float(rows["bstar"][-2])


def bstar_scenes(out):
    assert out.count("no path") == 2
    steps = numbers(r"(\d+) steps", out.replace(",", ""))
    assert len(steps) == 8 and steps[-2] < steps[-1] / 10  # the enclosed goal


def robot(out):
    assert "clearance of 0.30 m" in out and "the new route" in out


def walking_distances(out):
    metres = np.reshape(numbers(r"(\d+) m\b", out), (4, 4))
    assert (metres == metres.T).all() and not metres.diagonal().any()
    assert 400 < metres.max() < 500 and out.endswith("market\n")


def game_level(out):
    scout, frog, ogre, climber = numbers(r"cost ([\d.]+)", out)
    assert 40 == frog < scout < ogre < climber


def run(script, folder, monkeypatch, *arguments):
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "argv", [str(script), *arguments])
    runpy.run_path(str(script), run_name="__main__")


@pytest.mark.parametrize(
    "name", sorted({file.stem for file in ROOT.glob("examples/*.py")} - TESTED_ELSEWHERE)
)
def test_example(name, tmp_path, monkeypatch, capsys):
    run(ROOT / "examples" / f"{name}.py", tmp_path, monkeypatch)
    globals()[name](capsys.readouterr().out)
    with Image.open(tmp_path / f"{name}.png") as picture:
        assert len(picture.getcolors(2**24)) > 50


def test_the_manual_s_pictures_can_be_made_again(tmp_path, monkeypatch):
    run(ROOT / "docs" / "make_pictures.py", tmp_path, monkeypatch, ".")
    made = {file.name: file.stat().st_size for file in tmp_path.iterdir()}
    assert len(made) == 6 and max(made.values()) < 200_000
    assert all((ROOT / "docs" / "images" / name).exists() for name in made)
