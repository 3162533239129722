"""`navmesh view`."""

import os
import shutil
import subprocess
import sys
from unittest import mock

import pytest
from matplotlib import pyplot

from navmesh.cli import main
from navmesh.formats import readers


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["view", *arguments])
    return stop.value.code


@pytest.fixture
def screen(monkeypatch):
    """The text of each window that is shown."""
    shown = []

    def show():
        shown.append(" ".join(text.get_text() for ax in pyplot.gcf().axes for text in ax.texts))

    monkeypatch.setattr("navmesh.viewer.display.require_display", lambda: None)
    monkeypatch.setattr(pyplot, "show", show)
    return shown


def test_without_a_map_it_shows_the_demo(screen):
    assert run() == 0
    assert "mesh: shortest" in screen[0] and "length" in screen[0]


def test_it_opens_a_map_with_its_own_cells(screen, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(readers, "read_map", read := mock.Mock(wraps=readers.read_map))
    file = tmp_path / "hall.map"
    file.write_text("type octile\nheight 2\nwidth 5\nmap\n.....\n....@\n")
    assert run(str(file), "--start", "0", "1", "--goal", "3", "1") == 0
    assert "length 3 " in screen[0] and "cell size: 1 " in screen[0] and read.call_count == 1
    assert run(str(file), "--goal", "9", "9") == 2
    assert "goal (9, 9) is off the mesh" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("backend", ["", "TkAgg"])
def test_without_a_display_it_points_to_plot(backend):
    env = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [sys.executable, "-m", "navmesh", "view"]
    done = subprocess.run(
        command, env=env | {"MPLBACKEND": backend}, capture_output=True, text=True
    )
    assert done.returncode == 2
    assert "no display" in done.stderr and "navmesh plot" in done.stderr
    assert "Traceback" not in done.stderr


IN_A_WINDOW = """
from matplotlib import pyplot
from navmesh.cli import main

def show(real=pyplot.show):
    widget = pyplot.gcf().canvas.get_tk_widget()
    def press_quit():
        widget.focus_force()
        widget.event_generate("<KeyPress-q>")
        widget.after(200, press_quit)
    widget.after(200, press_quit)
    real()
    print("closed")

pyplot.show = show
main(["view"])
"""


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_a_real_window_opens_and_q_closes_it():
    pytest.importorskip("tkinter")
    command = ["xvfb-run", "-a", sys.executable, "-c", IN_A_WINDOW]
    env = os.environ | {"MPLBACKEND": "TkAgg"}
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0 and "closed" in done.stdout, done.stderr
