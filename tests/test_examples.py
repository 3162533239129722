"""Every example runs in an empty folder, and does what it says."""

import pathlib
import re
import runpy
import sys

import numpy as np
import pytest
import shapely
from pictures import assert_shows, colors_in, drawn_paths
from PIL import Image

from navmesh.demo import demo_mesh

ROOT = pathlib.Path(__file__).parents[1]
TESTED_ELSEWHERE = {"crowd", "dask_batch"}


def numbers(pattern, text):
    return [float(number) for number in re.findall(pattern, text)]


def drawn_length(ax):
    (line,) = drawn_paths(ax)
    return np.nansum(np.hypot(*np.diff(line, axis=0).T))


def first_path(out, file, axes):
    ends = {"START": (1, 5), "GOAL": (9, 5)}
    assert_shows(file, *axes, BLOCKED=(5, 5), FREE=(2, 7), PATH=(2.5, 4), **ends)
    assert "length 9.211 through [(1.0, 5.0), (4.0, 3.0), (6.0, 3.0), (9.0, 5.0)]" in out


def nearest_shelter(out, file, axes):
    streets = 560 * 410 - 36 * 70 * 50 - 16 * 395
    assert sum(numbers(r"serves (\d+)", out.replace(",", ""))) == pytest.approx(streets, abs=2)
    assert 10 < numbers(r"(\d+)%", out)[0] < 90 and drawn_length(axes[0]) > 100
    assert_shows(file, axes[0], BLOCKED=(280, 300))


def ordered_stops(out, file, axes):
    given, best, walked = numbers(r"\d+\.\d", out)
    assert given > best == walked and walked <= drawn_length(*axes) < 1.1 * walked
    assert demo_mesh().is_clear(*drawn_paths(*axes))


def three_methods(out, file, axes):
    centers, funnel, shortest = numbers(r"length ([\d.]+)", out)
    assert centers > funnel > shortest
    assert list(map(drawn_length, axes)) == pytest.approx([centers, funnel, shortest], abs=0.05)
    for ax in axes:
        assert_shows(file, ax, START=(41, 57), GOAL=(96, 23), BLOCKED=(48, 22))
        assert demo_mesh().is_clear(*drawn_paths(ax))


def mesh_against_grid(out, file, axes):
    rows = {line.split()[0]: line.split() for line in out.splitlines()[2:]}
    assert float(rows["shortest"][-2]) == 1 < float(rows["jps"][-2]) < float(rows["bstar"][-2])
    lengths = {ax.get_title().split()[0]: drawn_length(ax) for ax in axes}
    assert lengths.keys() <= rows.keys() and lengths["shortest"] < lengths["jps"] < lengths["bstar"]
    for ax in axes:
        assert numbers(r"length ([\d.]+)", ax.get_title()) == [
            pytest.approx(drawn_length(ax), 1e-4)
        ]
    assert {"PATH", "CORRIDOR", "EXPLORED", "BLOCKED"} <= colors_in(file)


def bstar_scenes(out, file, axes):
    assert out.count("no path") == 2
    steps = numbers(r"(\d+) steps", out.replace(",", ""))
    assert len(steps) == 8 and steps[-2] < steps[-1] / 10  # the enclosed goal
    assert [len(drawn_paths(ax)) for ax in axes] == [1, 1, 1, 0] * 2
    assert_shows(file, axes[0], START=(20.5, 50.5), PATH=(45, 50.5), GOAL=(70.5, 50.5))
    assert_shows(file, axes[7], EXPLORED=(30, 30), BLOCKED=(58.5, 50.5), FREE=(76, 56))


def robot(out, file, axes):
    assert "clearance of 0.30 m" in out and "the new route" in out
    assert drawn_length(*axes) == pytest.approx(*numbers(r"route is ([\d.]+)", out), abs=0.005)
    crate, beside_a_wall = (-1.25, 0), (-5.3, 0)
    assert_shows(file, *axes, BLOCKED=crate, MARGIN=beside_a_wall, GOAL=(3.5, -2.5), FREE=(4, 3))


def walking_distances(out, file, axes):
    metres = np.reshape(numbers(r"(\d+) m\b", out), (4, 4))
    assert (metres == metres.T).all() and not metres.diagonal().any()
    assert 400 < metres.max() < 500 and out.endswith("market\n")
    assert len(drawn_paths(*axes)) == 3 and "PATH" in colors_in(file)
    assert [text.get_text() for text in axes[0].texts] == out.split()[:4]
    assert_shows(file, *axes, BLOCKED=(10.001, 60.00085), FREE=(10.0058, 60.0019))


def game_level(out, file, axes):
    scout, frog, ogre, climber = numbers(r"cost ([\d.]+)", out)
    assert 40 == frog < scout < ogre < climber
    beside_mud, in_mud, gate, ladder = (19, 18), (17, 12), (31, 21.4), (28, 2)
    for ax, place in zip(axes, (beside_mud, in_mud, gate, ladder), strict=True):
        walk = drawn_paths(ax)[0]
        assert shapely.LineString(walk[np.isfinite(walk[:, 0])]).dwithin(shapely.Point(place), 0.1)
        assert_shows(file, ax, START=(4, 12), GOAL=(44, 12), BLOCKED=(31, 7))


def floor_plan(out, file, axes):
    office, meeting = numbers(r"([\d.]+) m", out)
    assert np.hypot(14.5, 5.9) < office < 17 and 12 < meeting < office
    assert "store: no way out" in out and len(drawn_paths(*axes)) == 2
    assert_shows(file, *axes, BLOCKED=(9000, 2400), FREE=(14000, 6000), MARGIN=(12950, 4500))


def floor_by_floor(out, file, axes):
    west, east = np.reshape(numbers(r"serves (\d+)", out), (3, 2)).T
    assert west[0] == east[0] and west[2] == 0  # only the east stair goes to the top
    assert west[2] + east[2] == 40 * 20 - 12 * 3
    costs = [ax.images[-1].get_array().mean() for ax in axes[:3]]
    assert costs[0] < costs[1] < costs[2]
    assert_shows(file, axes[1], BLOCKED=(17, 10))


def baked_level(out, file, axes):
    assert "the roof is out of reach" in out
    (length,) = numbers(r"([\d.]+) m long", out)
    assert 18.8 < drawn_length(axes[1]) < length < 30  # as the crow flies, it is 18.8
    assert_shows(file, axes[1], START=(1, 6), PATH=(15, 9), GOAL=(19, 11))
    assert_shows(file, axes[0], FREE=(5, 6), MARGIN=(7.1, 7.25), FRONT=(3, 9))


def tiled_level(out, file, axes):
    lengths = np.reshape(numbers(r"\d+", out), (2, 2))
    for ax, (dry, wet), stretch in zip(axes, lengths, (2, 3**0.5), strict=True):
        (line,) = drawn_paths(ax)
        ground = np.nansum(np.hypot(*(np.diff(line, axis=0) * (1, stretch)).T))
        assert wet < dry == pytest.approx(ground, abs=0.5)
    assert_shows(file, axes[0], START=(200, 148), GOAL=(554, 255), BLOCKED=(416, 160))


def evacuation(out, file, axes):
    both, closed = numbers(r"144 of 144 out in (\d+) s", out)
    assert 40 < both < closed - 10 < 80
    assert_shows(file, axes[0].floor_panels[1], BLOCKED=(26, 0.7), FREE=(29, 10))
    drawn = sum(len(panel.collections[-1].get_offsets()) for panel in axes[0].floor_panels)
    assert drawn == np.interp(15, *axes[1].lines[1].get_data())


def sea_routes(out, file, axes):
    on_real_coasts = [8218, 10_471, 11_654, 14_283]
    assert numbers(r"(\d+) nautical", out.replace(",", "")) == pytest.approx(on_real_coasts, 0.04)
    assert_shows(file, *axes, BLOCKED=(20, 5), FREE=(-120, -30))


def run(script, folder, monkeypatch, *arguments):
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "argv", [str(script), *arguments])
    runpy.run_path(str(script), run_name="__main__")


@pytest.mark.parametrize(
    "name", sorted({file.stem for file in ROOT.glob("examples/*.py")} - TESTED_ELSEWHERE)
)
def test_example(name, tmp_path, monkeypatch, capsys, saved_figures):
    run(ROOT / "examples" / f"{name}.py", tmp_path, monkeypatch)
    (figure,) = saved_figures
    globals()[name](capsys.readouterr().out, f"{name}.png", figure.axes)


def test_the_manual_s_pictures_can_be_made_again(tmp_path, monkeypatch):
    run(ROOT / "docs" / "make_pictures.py", tmp_path, monkeypatch, ".")
    made = {file.name: file.stat().st_size for file in tmp_path.iterdir()}
    assert len(made) == 17 and max(made.values()) < 200_000
    for name in made:
        with Image.open(name) as new, Image.open(ROOT / "docs" / "images" / name) as old:
            assert new.size == pytest.approx(old.size, rel=0.02)
            thumbs = [np.asarray(p.convert("RGB").resize((24, 12)), float) for p in (new, old)]
        assert np.abs(thumbs[0] - thumbs[1]).mean() < 4, f"{name} is out of date"
