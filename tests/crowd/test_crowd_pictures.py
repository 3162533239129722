"""Plots, GIFs and tables of a crowd."""

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image
from shapely import box

from navmesh import Crowd, NavMesh, NavMeshError
from navmesh.plot.style import BLOCKED, FREE


@pytest.fixture
def run():
    """Two agents walk right for four seconds; halfway, one leaves and a crate appears."""
    crowd = Crowd(NavMesh.from_shapes(box(0, 0, 10, 10)))
    crowd.go(crowd.add([(2, 2), (2, 5)], radius=1, speed=1.5), [(8, 2), (8, 5)])
    with crowd.record(every=0.5) as recording:
        for step in range(40):
            crowd.step(0.1)
            if step == 20:
                crowd.remove(0)
                crowd.mesh.add_obstacle(box(4, 8, 6, 9))
    crowd.step(1)
    return crowd, recording


def is_like(pixel, color):
    return np.abs(np.array(pixel[:3]) / 255 - to_rgb(color)).max() < 0.06


def test_the_table_has_each_agent_at_each_moment(run, tmp_path):
    _, recording = run
    table = recording.table()
    assert table["id"].tolist() == [0, 1] * 5 + [1] * 4
    assert np.allclose(table["time"][table["id"] == 1], np.arange(9) / 2)
    recording.save_csv(tmp_path / "run.csv")
    read = np.genfromtxt(tmp_path / "run.csv", None, delimiter=",", names=True)
    assert read.dtype.names == ("time", "id", "x", "y", "vx", "vy", "state")
    assert all((read[name] == table[name]).all() for name in read.dtype.names[1:])


def test_the_gif_shows_agents_and_edits_when_they_happen(run, tmp_path):
    run[1].save_gif(tmp_path / "run.gif", fps=2, size=208)
    with Image.open(tmp_path / "run.gif") as gif:
        first = gif.convert("RGB")
        gif.seek(gif.n_frames - 1)
        last = gif.convert("RGB")
        assert gif.n_frames == 9
    start, crate = (44, 110), (104, 34)
    assert not is_like(first.getpixel(start), FREE) and is_like(last.getpixel(start), FREE)
    assert is_like(first.getpixel(crate), FREE) and is_like(last.getpixel(crate), BLOCKED)
    with pytest.raises(NavMeshError, match="frames"):
        run[1].save_gif(tmp_path / "slow.gif", speed=1e-3)


@pytest.mark.parametrize("crs", [None, "EPSG:4326"])
def test_a_disc_is_drawn_at_its_true_size(crs):
    corner, side = ((24, 60), 2e-4) if crs else ((0, 0), 20)
    mesh = NavMesh.from_shapes(box(*corner, corner[0] + side, corner[1] + side), crs=crs)
    crowd, centre = Crowd(mesh), np.add(corner, side / 2)
    crowd.add(centre, radius=3)
    ax = crowd.plot(routes=True)
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[::-1]
    for offset in np.vstack([np.eye(2), -np.eye(2)]):
        points = mesh.frame.point(centre, "centre") + np.outer([2.8, 3.2], offset)
        inside, outside = ax.transData.transform(mesh.frame.to_user(points)).astype(int)
        assert not is_like(pixels[inside[1], inside[0]], FREE)
        assert is_like(pixels[outside[1], outside[0]], FREE)


def test_trails_run_from_start_to_end(run):
    trails = run[1].plot().collections[0].get_segments()
    assert [len(trail) for trail in trails] == [5, 9] and trails[1][0].tolist() == [2, 5]
