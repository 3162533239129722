"""Searches as GIFs, and what a notebook shows."""

import base64
import io
import re

import pytest
from matplotlib import pyplot
from pictures import colors_in, count
from PIL import Image, ImageSequence

import navmesh
from navmesh import NavMeshError
from navmesh.demo import GOAL, START, demo_mesh
from navmesh.plot import style


@pytest.fixture(scope="module", params=["mesh", "grid"])
def space(request):
    return demo_mesh() if request.param == "mesh" else demo_mesh().rasterize(1)


def test_a_gif_spreads_and_ends_on_the_path(space, tmp_path):
    trace = space.trace(START, GOAL)
    trace.save_gif(tmp_path / "a.gif", frames=6, seconds=1, size=500)
    with Image.open(tmp_path / "a.gif") as gif:
        frames = [frame.copy() for frame in ImageSequence.Iterator(gif)]
    assert len(frames) == 6 and frames[0].size == pytest.approx((500, 300), abs=6)
    assert [frame.info["duration"] for frame in frames] == [200] * 5 + [1500]
    assert [count(frame, style.PATH) > 50 for frame in frames] == [False] * 5 + [True]
    floor = [count(frame, style.FREE) for frame in frames]
    assert floor[0] > floor[2] > floor[4] and not pyplot.get_fignums()


def test_a_gif_of_a_trivial_search(space, tmp_path):
    space.trace(START, START).save_gif(str(tmp_path / "a.gif"))
    colors = colors_in(tmp_path / "a.gif")
    assert {"GOAL", "FREE", "BLOCKED"} <= colors and "PATH" not in colors


@pytest.mark.parametrize("bad", [{"frames": 1}, {"seconds": 0}, {"size": 5}, {"size": 10**6}])
def test_bad_options_write_nothing(space, tmp_path, bad):
    with pytest.raises(NavMeshError, match=next(iter(bad))):
        space.trace(START, GOAL).save_gif(tmp_path / "a.gif", **bad)
    assert not list(tmp_path.iterdir())


def test_a_missing_folder_is_named(space, tmp_path):
    with pytest.raises(NavMeshError, match="cannot write .*nowhere"):
        space.trace(START, GOAL).save_gif(tmp_path / "nowhere" / "a.gif", frames=2)


def test_maps_and_traces_show_themselves(space):
    plain, traced = (
        Image.open(io.BytesIO(thing._repr_png_())) for thing in (space, space.trace(START, GOAL))
    )
    assert plain.width > plain.height and count(plain, style.BLOCKED) > 1000
    assert count(traced, style.PATH) > count(plain, style.PATH) == 0
    assert not pyplot.get_fignums()


def test_a_comparison_shows_its_table_and_picture():
    result = navmesh.compare(demo_mesh(), START, GOAL, cell_size=1, methods=["funnel", "jps"])
    page = result._repr_html_()
    picture = base64.b64decode(re.search(r'base64,([^"]+)', page)[1])
    assert str(result) in page
    image = Image.open(io.BytesIO(picture))
    halves = [image.crop((x, 0, x + image.width // 2, image.height)) for x in (0, image.width // 2)]
    assert all(count(half, style.PATH) > 100 for half in halves)
    assert count(halves[0], style.CORRIDOR) > 1000 > 10 > count(halves[1], style.CORRIDOR)
    assert not pyplot.get_fignums()
