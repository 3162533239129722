import numpy as np
import pytest
from pictures import colors_at, rgb_at
from PIL import Image
from shapely import box

from navmesh import Crowd, NavMesh, NavMeshError

BELOW, ABOVE = (3, 3), (7, 7)


@pytest.fixture(params="zy")
def run(request):
    """An agent on each of two floors walks east, and has 1 m left."""
    up, axes = request.param, [0, 1, 2] if request.param == "z" else [0, 2, 1]
    corners = np.array([(*p, z) for z in (0, 3) for p in box(0, 0, 10, 10).exterior.coords[:4]])
    crowd = Crowd(NavMesh.from_surface(corners[:, axes], np.arange(8).reshape(2, 4), up=up))
    spots = np.array([(*BELOW, 0), (*ABOVE, 3)])
    ids = crowd.add((spots - (2, 0, 0))[:, axes], radius=0.7, speed=1, acceleration=np.inf)
    crowd.go(ids, (spots + (1, 0, 0))[:, axes])
    with crowd.record() as recording:
        for _ in range(8):
            crowd.step(0.25)
    return crowd, recording


def shown(ax):
    """Whether each of the two agents is drawn."""
    colors = rgb_at(ax, *(np.array([BELOW, ABOVE]) + (0, 0.35)))
    return (np.ptp(colors, axis=1) > 0.3).tolist()


def test_each_agent_is_in_the_panel_of_its_floor(run):
    crowd, recording = run
    for ax in crowd.plot(routes=True), recording.plot():
        assert [shown(panel) for panel in ax.floor_panels] == [[True, False], [False, True]]
    for panel, y in zip(ax.floor_panels, (3, 7), strict=True):
        trails = np.vstack([path.vertices for path in panel.collections[-2].get_paths()])
        assert set(trails[~np.isnan(trails[:, 1]), 1]) == {y}
    alone = crowd.plot(floor=3)
    assert shown(alone) == [False, True] and colors_at(alone, BELOW) == ["FREE"]


def test_agents_are_at_their_heights_in_3d(run):
    crowd, recording = run
    for ax in crowd.plot(routes=True, projection="3d"), recording.plot(projection="3d"):
        ax.figure.canvas.draw()
        dots = [each._offsets3d for each in ax.collections if hasattr(each, "_offsets3d")]
        assert np.hstack(dots).T == pytest.approx(np.array([(*BELOW, 0), (*ABOVE, 3)]), abs=0.01)


@pytest.mark.parametrize(("floor", "walkers"), [(None, 2), (3, 1)])
def test_a_gif_shows_every_floor_or_one(run, tmp_path, floor, walkers):
    run[1].save_gif(tmp_path / "run.gif", fps=2, size=400, floor=floor)
    with Image.open(tmp_path / "run.gif") as gif:
        gif.seek(gif.n_frames - 1)
        colored = np.ptp(np.asarray(gif.convert("RGB")), axis=2) > 100
    assert (np.diff(colored.any(axis=0).astype(int)) == 1).sum() == walkers


def test_a_flat_crowd_has_no_floor_to_choose():
    with pytest.raises(NavMeshError, match="floor does not apply"):
        Crowd(NavMesh.from_shapes(box(0, 0, 1, 1))).plot(floor=0)
