import io
import pickle

import numpy as np
import pytest
from levels import random_level, read_obj
from matplotlib import pyplot
from pictures import colors_at, colors_in, rgb_at
from PIL import Image
from shapely import box

import navmesh
from navmesh import NavMesh, NavMeshError
from navmesh.plot import style
from navmesh.plot.floors import FloorViews
from navmesh.surface.slices import polygons_on

START, GOAL = (18, 1, 0), (18, 10, 6)


@pytest.fixture
def house():
    plans = {3 * k: (box(0, 0, 20, 12), [box(8 + 2 * k, 5, 10 + 2 * k, 7)]) for k in range(3)}
    stairs = [[(2, 0, z), (7, 0, z + 3), (7, 2, z + 3), (2, 2, z)] for z in (0, 3)]
    return NavMesh.from_floors(plans, stairs)


def panels(ax):
    return [view.ax for view in FloorViews.on(ax)]


def path_lines(ax):
    return [line for line in ax.lines if line.get_color() == style.PATH and line.get_ls() == "-"]


def test_given_floors_are_kept(house, tmp_path):
    assert house.floors == (0, 3, 6) and NavMesh.from_shapes(box(0, 0, 1, 1)).floors == ()
    apart = NavMesh.from_floors({0.25: box(0, 0, 1, 1), -0.1: box(2, 0, 3, 1)})
    apart.save(tmp_path / "apart.navmesh")
    for mesh in apart, navmesh.load(tmp_path / "apart.navmesh"), pickle.loads(pickle.dumps(apart)):
        assert mesh.floors == (-0.1, 0.25)


def test_a_terrain_is_one_floor_on_the_given_axes():
    x, y = np.indices((12, 12)).reshape(2, -1)
    cells = [[i, i + 12, i + 13, i + 1] for i in range(132) if i % 12 < 11]
    mesh = NavMesh.from_surface(np.column_stack([x, y, 4 * np.sin(x / 2) + y / 2]), cells)
    ax = mesh.plot()
    assert len(mesh.floors) == 1 and panels(ax) == ax.figure.axes == [ax]


@pytest.mark.parametrize(
    "name, heights",
    [
        ("ParkingLot", np.arange(-2, 8, 3)),
        ("Library", 3 * np.arange(8) + 0.1),
        ("Tower", 2.8 * np.arange(15)),
    ],
)
def test_the_floors_of_published_surfaces(data, name, heights):
    mesh = NavMesh.from_surface(*read_obj(data / "surfaces" / f"{name}.obj"), up="y")
    assert mesh.floors == pytest.approx(heights, abs=0.15)


@pytest.mark.parametrize("seed", range(6))
def test_the_floors_share_out_all_the_ground(seed):
    rng, level = random_level(seed)
    mesh = level.mesh()
    ax, z = mesh.plot(polygons=False), level.plan
    slices = polygons_on(mesh.frame.ground, mesh._snapshot.agent_mesh.mesh)
    area = sum(slices.between(view.low, view.high).areas().sum() for view in FloorViews.on(ax))
    sides = z[:, 1:] - z[:, :1]
    assert area == pytest.approx(np.abs((sides[:, 0].conj() * sides[:, 1]).imag).sum() / 2)
    points = level.corners.mean(axis=1)
    for view in FloorViews.on(ax):
        own = points[(points[:, 2] > view.low + 0.1) & (points[:, 2] < view.high - 0.1), :2]
        assert colors_at(view.ax, *own).count("BLOCKED") <= len(own) // 10  # some are on lines


def test_each_floor_has_its_own_walls_edits_and_part_of_the_path(house):
    house.add_obstacle(box(1, 8, 3, 10), floor=3)
    house.add_area("mud $x$", box(4, 7, 7, 11), floor=6)
    house.add_link((19, 5, 0), (19, 5, 6), cost=1000)
    ax = house.plot(polygons=False)
    assert house.find_path(START, GOAL).plot(ax, label="way") is ax
    spots = (9, 6), (10.5, 6.6), (13, 6), (2, 9), START[:2], GOAL[:2], (19, 5)
    assert [colors_at(panel, *spots) for panel in panels(ax)] == [
        ["BLOCKED", "FREE", "FREE", "FREE", "START", "FREE", "LINK"],
        ["FREE", "BLOCKED", "FREE", "BLOCKED", "FREE", "FREE", "FREE"],
        ["FREE", "FREE", "BLOCKED", "FREE", "FREE", "GOAL", "LINK"],
    ]
    assert [len(panel.texts) for panel in panels(ax)] == [0, 0, 1]
    assert [panel.get_title() for panel in panels(ax)] == ["height 0", "height 3", "height 6"]
    assert ax.get_legend_handles_labels()[1] == ["way"]
    legs = np.vstack([np.diff(path_lines(p)[0].get_xydata(), axis=0) for p in panels(ax)])
    assert np.nansum(np.hypot(*legs.T)) == pytest.approx(house.find_path(START, GOAL).cost)
    # From the middle floor, the stair up is warm and the stair down is cool.
    (red, _, blue), (low_red, _, low_blue) = rgb_at(panels(ax)[1], (3.7, 1), (5.3, 1))
    assert red - blue > 0.15 and low_red - low_blue < 0.02 and low_red < 0.9


def test_one_floor_with_a_radius(house):
    ax = house.plot(floor=3.2, radius=0.5, polygons=False)
    house.find_paths([START, (18, 4, 3)], GOAL).plot(ax)
    assert ax.figure.axes == [ax]
    assert colors_at(ax, (11, 6), (11, 7.25), (9, 9)) == ["BLOCKED", "MARGIN", "FREE"]
    assert colors_at(house.plot(floor=(0, 1)), (9, 6), (4.5, 1)) == ["BLOCKED", "BLOCKED"]


@pytest.mark.parametrize("given", [True, False])
def test_in_3d(house, given):
    house.add_area("door", [(0, 9), (4, 9)], floor=0)
    house.add_link((19, 5, 0), (19, 5, 6), cost=1000)
    where = {"ax": pyplot.figure().add_subplot(projection="3d")} if given else {"projection": "3d"}
    trace = house.trace(START, GOAL, method="funnel")
    ax = trace.plot(**where, indices=True, neighbors=True)
    ax.figure.savefig(picture := io.BytesIO())
    points = np.hstack([line.get_data_3d() for line in path_lines(ax)]).T
    assert all(np.nanmin(np.abs(points - p).sum(axis=1)) < 1e-9 for p in trace.path.points)
    assert ax.figure.axes == [ax] and colors_in(picture) >= {"PATH", "START", "GOAL", "LINK"}


def test_traces_gifs_and_notebooks(house, tmp_path):
    trace = house.trace(START, GOAL, method="centers")
    ax = trace.plot(indices=True, neighbors=True)
    assert all(map(path_lines, panels(ax)))
    assert sum(len(panel.texts) for panel in panels(ax)) == len(house.polygons)
    assert colors_in(io.BytesIO(trace._repr_png_())) >= {"PATH", "START", "GOAL"}
    assert colors_in(io.BytesIO(house._repr_png_())) >= {"FREE", "BLOCKED"}
    trace.save_gif(tmp_path / "search.gif", frames=3, size=300)
    assert Image.open(tmp_path / "search.gif").n_frames == 3


def test_axes_can_be_used_again(house):
    figure, (ax, other) = pyplot.subplots(1, 2)
    path = house.find_path(START, GOAL)
    for _ in range(2):
        ax.clear()
        path.plot(house.plot(house.plot(ax)))
        assert len(figure.axes) == 5
    ax.set_xlim(3, 4)
    assert {panel.get_xlim() for panel in panels(ax)} == {(3, 4)}
    assert len(path_lines(path.plot(other))) == 1 and len(figure.axes) == 5


def test_bad_options(house):
    flat = NavMesh.from_shapes(box(0, 0, 1, 1))
    for plot, options, cause in [
        (house.plot, {"floor": 40}, "the floors are at 0, 3, 6"),
        (house.plot, {"floor": "top"}, "floor"),
        (house.plot, {"projection": "polar"}, "projection"),
        (house.plot, {"projection": "3d", "ax": pyplot.subplots()[1]}, "3D Axes"),
        (flat.plot, {"floor": 0}, "without heights"),
        (flat.find_path((0, 0), (1, 1)).plot, {"projection": "3d"}, "without heights"),
    ]:
        with pytest.raises(NavMeshError, match=cause):
            plot(**options)
