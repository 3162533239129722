import numpy as np
import pytest
from shapely import box
from test_viewer import RIGHT, User

from navmesh import NavMesh
from navmesh.plot import style
from navmesh.viewer import Viewer


def two_floors(up):
    """The upper floor has a wide well, through which the lower shows."""
    plans = {0: (box(0, 0, 20, 20), []), 3: (box(0, 0, 20, 20), [box(8, 8, 18, 18)])}
    mesh = NavMesh.from_floors(plans, [[(2, 0, 0), (7, 0, 3), (7, 3, 3), (2, 3, 0)]])
    if up == "z":
        return mesh
    rows = [line.split() for line in mesh.to_obj().splitlines()]
    vertices, faces = (np.array([r[1:] for r in rows if r[0] == kind], float) for kind in "vf")
    return NavMesh.from_surface(vertices[:, [0, 2, 1]], faces.astype(int) - 1, up="y")


@pytest.fixture(params="zy")
def user(request):
    def at(x, y, height):
        return (x, y, height) if request.param == "z" else (x, height, y)

    user = User(Viewer(two_floors(request.param), at(1, 10, 0), at(19, 5, 3), cell_size=0.5))
    user.has = lambda end, *point: user.setup.ends[end] == pytest.approx(at(*point), abs=0.1)
    user.canvas.draw()
    return user


def test_ends_go_on_the_floor_that_is_shown(user):
    assert user.reads("height 0 (1 of 2)") and user.sees(style.START) and not user.sees(style.GOAL)
    user.click((19, 5))  # the goal is overhead, out of reach
    assert user.has("start", 19, 5, 0) and user.has("goal", 19, 5, 3)
    user.click((4, 1.5))
    assert user.has("start", 4, 1.5, 1.2)
    user.press("pageup")
    user.canvas.draw()
    assert user.reads("height 3 (2 of 2)") and user.sees(style.GOAL) and not user.sees(style.START)
    user.click((3, 15), button=RIGHT)
    user.click((12, 12), button=RIGHT)
    assert user.has("goal", 3, 15, 3) and user.reads("off the mesh")
    user.drag((3, 15), (12.5, 13))
    assert user.has("goal", 8, 13, 3)
    user.press("pageup")
    assert user.reads("no floor above")


def test_obstacles_go_on_the_floor_that_is_shown(user):
    user.press("pageup", "w")
    user.drag((7.5, -0.2), (7.5, 20.2))
    assert user.path() is None
    user.press("pagedown")
    user.click((7.5, 10), button=RIGHT)
    user.click((7.5, 10), button=RIGHT)
    assert user.reads("No drawn obstacle there") and len(user.setup.mesh.obstacles) == 1
    user.press("w")
    user.click((19, 10), button=RIGHT)
    assert user.path().length == pytest.approx(18, abs=0.1)
    user.press("pageup", "w")
    user.click((7.5, 10), button=RIGHT)
    assert not user.setup.mesh.obstacles


def test_the_grid_shows_one_floor(user):
    user.press("g")
    assert user.reads("the goal is on another floor")
    user.click((19, 10), button=RIGHT)
    assert user.path("grid").length == pytest.approx(18, abs=0.6)


def test_fields_sight_radii_replays_and_crowds(user):
    for key in "v", "f", "pageup", *"f+m a":
        user.press(key)
        user.wait(1)
        assert not user.viewer.hint, key
    assert len(user.viewer.crowd_mode.crowd.ids) > 20
