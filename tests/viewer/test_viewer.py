"""The viewer, driven by matplotlib's own mouse and key events."""

import gc
import io

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.backend_bases import KeyEvent, MouseEvent
from matplotlib.colors import to_rgb
from shapely import box

from navmesh import Grid, NavMesh, NavMeshError, OutsideMeshError
from navmesh.crs.frame import Frame
from navmesh.plot import style
from navmesh.viewer import Viewer

LEFT, RIGHT = 1, 3


class User:
    def __init__(self, viewer):
        self.viewer, self.setup, self.canvas = viewer, viewer.setup, viewer.figure.canvas

    def _send(self, event):
        self.canvas.callbacks.process(event.name, event)

    def mouse(self, name, point, button=None, on="mesh", **details):
        x, y = self.viewer.axes[on].transData.transform(point)
        self._send(MouseEvent(f"{name}_event", self.canvas, x, y, button, **details))

    def drag(self, *points, button=LEFT, **details):
        self.mouse("button_press", points[0], button, **details)
        for point in points[1:]:
            self.mouse("motion_notify", point, **details)
        self.mouse("button_release", points[-1], button, **details)

    click = drag

    def press(self, *keys):
        for key in keys:
            self._send(KeyEvent("key_press_event", self.canvas, key))

    def wait(self, ticks):
        for _ in range(ticks):
            for function, arguments, _ in self.viewer.playback.timer.callbacks:
                function(*arguments)

    def path(self, on="mesh"):
        return self.viewer.panels[on].trace.path

    def reads(self, text):
        return any(text in line.get_text() for ax in self.viewer.figure.axes for line in ax.texts)

    def pixels(self):
        return np.array(self.canvas.buffer_rgba())[..., :3]

    def maps(self):
        boxes = (np.round(ax.bbox.extents).astype(int) for ax in self.viewer.axes.values())
        pixels = self.pixels()[::-1]
        return np.vstack([pixels[y0:y1, x0:x1].reshape(-1, 3) for x0, y0, x1, y1 in boxes])

    def sees(self, color):
        """How many pixels of the maps have a colour."""
        maps = self.maps()
        return int((maps == np.round(np.multiply(to_rgb(color), 255))).all(axis=1).sum())


@pytest.fixture
def mesh():
    return NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)])


@pytest.fixture
def user(mesh):
    return User(Viewer(mesh, (1, 5), (9, 5), cell_size=0.25))


def near(value):
    return pytest.approx(value, abs=0.04)


def test_the_figures_and_the_keys_are_on_screen(user, mesh):
    assert user.reads(f"length {2 + 2 * 13**0.5:.6g}")
    assert user.reads(f"{mesh.trace((1, 5), (9, 5)).expanded} expanded") and user.reads(" ms")
    assert all(user.reads(binding.meaning) for binding in user.viewer.bindings())
    assert user.sees(style.PATH) > 200


def test_clicks_set_the_ends(user):
    user.click((2, 1))
    user.click((8, 2), button=RIGHT)
    assert list(user.path()) == [near((2, 1)), near((8, 2))]
    user.click((9, 1), modifiers=["shift"])
    assert list(user.path()) == [near((2, 1)), near((9, 1))]


@pytest.mark.parametrize(("held", "index"), [((1, 5), 0), ((9, 5), -1)])
def test_the_path_follows_a_drag_without_a_full_redraw(user, held, index):
    draws = []
    user.canvas.mpl_connect("draw_event", draws.append)
    user.mouse("button_press", held, LEFT)
    for point in (2, 9), (5, 1), (8, 1):
        user.mouse("motion_notify", point)
        assert user.path()[index] == near(point)
        assert user.reads(f"length {user.path().length:.6g}")
    user.mouse("button_release", (8, 1), LEFT)
    user.mouse("motion_notify", (3, 3))
    assert user.path()[index] == near((8, 1)) and not draws
    blitted = user.pixels()
    user.canvas.draw()
    assert (blitted == user.pixels()).all()


def test_a_dragged_end_stays_on_the_mesh(user):
    user.drag((1, 5), (4.3, 5))
    assert user.path()[0] == near((4, 5))
    user.drag((9, 5), (14, 5))
    assert user.path()[-1] == near((10, 5))


def test_a_click_off_the_mesh_gets_a_hint(user):
    user.click((5, 5))
    assert user.reads("off the mesh") and user.path()[0] == (1, 5)
    user.click((2, 2))
    assert not user.reads("off the mesh")


def test_obstacles_are_drawn_and_removed(user, mesh):
    length = user.path().length
    user.press("b")
    user.drag((4.5, 3.5), (5, 1), (5.5, -0.1))
    assert (4, 8) in list(user.path()) and not mesh.obstacles
    user.press("w")
    user.drag((5, 7), (5, 10.1))
    assert user.reads("no path")
    user.click((5, 1), button=RIGHT)
    assert user.path().length == length and len(user.setup.mesh.obstacles) == 1
    user.click((2, 2), button=RIGHT)
    assert user.reads("No drawn obstacle there")
    user.click((2, 2))
    assert user.reads("drag to draw a wall")
    user.press("u", "w")
    user.click((2, 2))
    assert not user.setup.mesh.obstacles and user.path()[0] == near((2, 2))


def test_an_obstacle_pushes_an_end_aside_and_cannot_cover_everything(user):
    user.press("b")
    user.drag((0.5, 4), (3, 7))
    assert user.path()[0] == near((0.5, 5))
    user.drag((-0.1, -0.1), (11, 11))
    assert user.reads("no free space") and len(user.setup.mesh.obstacles) == 1


def test_the_radius_applies_to_both_and_stops_at_its_limits(user, mesh):
    user.press("-")
    assert user.reads("cannot go below 0")
    user.setup.radius = 0.3
    user.press("g", "+")
    assert user.reads("radius: 0.5") and user.sees(style.MARGIN)
    for on in "mesh", "grid":
        assert mesh.wall_distance(user.path(on).poses(0.05)[:, :2]).min() >= 0.5
    user.press(*"++++++")
    assert user.reads("no free space") and user.setup.radius == 2


def test_methods_layouts_and_cell_sizes(user, mesh):
    user.press("m")
    assert user.reads("mesh: funnel") and len(user.viewer.panels["mesh"].trace.rough)
    user.press("N")
    assert user.reads("grid: bstar") and list(user.viewer.axes) == ["mesh", "grid"]
    assert user.viewer.panels["grid"].trace.crawled.any()
    user.press(".", "g")
    assert user.setup.grid.walkable.shape == (20, 20) and list(user.viewer.axes) == ["grid"]
    user.click((2.2, 1.2), on="grid")
    assert user.path("grid")[0] == (2.25, 1.25)
    user.press(*"...")
    assert user.reads("cannot be larger")
    user.press("g")
    assert user.path()[0] == near((2.2, 1.2))


def test_an_end_off_the_grid_is_explained():
    mesh = NavMesh.from_shapes(box(0, 0, 10, 10), [box(0, 0.2, 8, 8)])
    user = User(Viewer(mesh, (1, 0.1), (9, 9), cell_size=1))
    user.press("g", " ")
    user.wait(2)
    assert user.reads("the start is off the grid")


@pytest.mark.parametrize("key", "pce")
def test_layers_toggle(user, key):
    user.press("g")
    before = user.maps()
    user.press(key)
    assert (user.maps() != before).any()
    user.press(key)
    assert (user.maps() == before).all()


def test_a_search_steps_and_plays(user):
    user.press("n", "g", "right", "right", "right", "left")
    assert user.reads("step 1 of") and not user.sees(style.PATH)
    user.press(" ")
    user.wait(20)
    early = user.sees(style.EXPLORED)
    assert user.sees(style.FRONT)
    user.press(" ")
    user.wait(5)
    assert user.sees(style.EXPLORED) == early
    user.press("up", "up", " ")
    user.wait(10)
    assert user.sees(style.EXPLORED) > early
    user.wait(40)
    assert user.reads("length") and user.sees(style.PATH) and not user.viewer.playback.playing
    user.press("left")
    assert user.viewer.playback.steps == user.viewer.panels["grid"].trace.expanded - 1
    user.press("enter")
    assert user.reads("length")


def test_a_zoom_is_shared_and_outlasts_a_change(user):
    whole = user.viewer.axes["mesh"].get_xlim()
    user.mouse("scroll", (2, 2), "up", step=3)
    zoomed = user.viewer.axes["mesh"].get_xlim()
    assert np.ptp(zoomed) < np.ptp(whole) / 2
    user.press("g")
    assert user.viewer.axes["grid"].get_xlim() == zoomed
    user.press("g", "h")
    assert user.viewer.axes["grid"].get_xlim() == whole


def test_clicks_are_left_to_the_toolbar_while_it_pans(user):
    user.canvas.widgetlock(user)
    user.click((2, 2))
    assert user.path()[0] == (1, 5)


def test_it_goes_on_after_a_picture_is_saved_and_quits(user):
    user.viewer.figure.savefig(io.BytesIO(), dpi=40)
    user.click((2, 2))
    assert user.sees(style.PATH) > 200
    user.press("q")
    assert not pyplot.get_fignums()


def test_it_lives_as_long_as_its_window(mesh):
    canvas = Viewer(mesh).figure.canvas
    gc.collect()
    canvas.callbacks.process("key_press_event", KeyEvent("key_press_event", canvas, "g"))
    assert len(canvas.figure.axes) == 3


def test_the_first_ends_lie_far_apart_in_the_largest_part():
    mesh = NavMesh.from_shapes([box(0, 0, 30, 2), box(0, 5, 3, 8)])
    assert User(Viewer(mesh)).path().length > 24


def test_maps_in_degrees_and_with_y_down():
    town = NavMesh.from_shapes(box(24, 60, 24.02, 60.01), crs="EPSG:4326")
    user = User(Viewer(town))
    user.press("g", "+")
    user.click((24.01, 60.005), on="grid")
    assert user.path()[0] == pytest.approx((24.01, 60.005), abs=1e-4) and user.path("grid")
    user = User(Viewer(NavMesh.from_grid(Grid(np.ones((5, 9)), frame=Frame(y_down=True)))))
    user.press("g")
    assert all(ax.yaxis_inverted() for ax in user.viewer.axes.values())


def test_bad_arguments(mesh):
    with pytest.raises(OutsideMeshError, match="goal"):
        Viewer(mesh, goal=(5, 5))
    with pytest.raises(OutsideMeshError, match="start"):
        Viewer(mesh, (5, 5))
    with pytest.raises(NavMeshError, match="cell_size"):
        Viewer(mesh, cell_size=0)
    with pytest.raises(NavMeshError, match="NavMesh"):
        Viewer("map.wkt")


def test_a_grid_that_is_too_large_gets_a_hint(mesh):
    user = User(Viewer(mesh, cell_size=1e-6))
    user.press("g")
    assert user.reads("over the limit")
    user.click((2, 2))
    assert user.path()[0] == near((2, 2))


def test_the_crowd_mode_walks_round_drawn_walls_to_ends_that_move():
    user = User(Viewer(NavMesh.from_shapes(box(0, 0, 40, 20)), (5, 10), (35, 10)))
    mode = user.viewer.crowd_mode
    user.press("a", "[", "[", "r", "w")
    user.drag((20, -0.2), (20, 14))
    user.press("w")
    user.click((35, 4), button=RIGHT)
    assert user.reads("mesh: crowd") and user.reads("32 moving")
    before, ((tick, arguments, _),) = user.maps(), mode.timer.callbacks
    tick(*arguments)
    assert not np.array_equal(before, user.maps())
    mode.crowd.step(5)
    assert (mode.crowd.positions[:, 1] > 11).all()
    mode.crowd.step(25)
    user.press(" ")
    ends = np.repeat([(35, 4), (5, 10)], 16, axis=0)
    assert user.reads("32 arrived") and np.hypot(*(mode.crowd.positions - ends).T).max() < 2.5
    user.press("a")
    assert mode.crowd is None and user.reads("mesh: shortest")


def test_the_field_and_the_sight_follow_the_start():
    user = User(Viewer(NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)]), (1, 5), (9, 5)))
    user.press("f", "v")
    for start, seen, hidden in ((1, 5), (2, 5), (7, 5)), ((8, 6), (7, 5), (2, 5)):
        user.viewer.move(lambda start=start: user.setup.place("start", start))
        ax = user.viewer.axes["mesh"]
        (image,) = ax.images
        assert image.get_array()[int(30 * start[1]), int(30 * start[0])] < 0.05
        (sight,) = [p for p in ax.patches if p.get_facecolor() == (*to_rgb(style.PORTAL), 0.4)]
        assert sight.get_path().contains_points([seen, hidden]).tolist() == [True, False]
    user.press("f")
    assert not user.viewer.axes["mesh"].images
