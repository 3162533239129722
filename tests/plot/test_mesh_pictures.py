"""Pictures of meshes, paths and searches, checked by their pixels."""

import io

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_rgb
from pictures import colors_at, rgb_at
from shapely import box

import navmesh
from navmesh import Grid, NavMesh, NavMeshError
from navmesh.crs.frame import Frame
from navmesh.demo import GOAL, START, demo_mesh
from navmesh.plot import style


def labels(ax):
    return [text.get_text() for text in ax.texts]


@pytest.fixture
def mesh():
    return NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)])


def test_obstacles_holes_edits_and_the_margin(mesh):
    mesh.add_obstacle(box(7, 1, 9.5, 4) - box(8, 2, 9, 3))
    ax = mesh.plot(polygons=False)
    assert colors_at(ax, (5, 5), (3.8, 5), (7.5, 2), (8.5, 2.5)) == ["BLOCKED", "FREE"] * 2
    ax = mesh.plot(polygons=False, radius=0.5)
    assert colors_at(ax, (5, 5), (3.8, 5), (2, 5)) == ["BLOCKED", "MARGIN", "FREE"]
    assert colors_at(mesh.plot(radius=50), (2, 5)) == ["MARGIN"]


def test_indices_lie_in_their_polygons_and_neighbours_are_joined():
    mesh = demo_mesh()
    ax = mesh.plot(indices=True, neighbors=True, polygons=False)
    assert labels(ax) == [str(i) for i in range(len(mesh.polygons))]
    assert all(mesh.locate(text.get_position()) == int(text.get_text()) for text in ax.texts)
    (links,) = ax.lines
    ends = links.get_xydata().reshape(-1, 3, 2)
    drawn = {frozenset(mesh.locate(pair[:2]).tolist()) for pair in ends}
    assert drawn == {
        frozenset((i, j)) for i, row in enumerate(mesh.neighbors) for j in row if j >= 0
    }


def test_too_many_indices_wait_for_a_zoom():
    walkable = np.ones((90, 90), bool)
    walkable[1::2, 1::2] = False
    ax = NavMesh.from_grid(walkable).plot(indices=True)
    assert labels(ax) == ["Zoom in to see the indices"]
    ax.set(xlim=(0, 6), ylim=(0, 6))
    assert len(ax.texts) > 3 and all(label.isdigit() for label in labels(ax))


def test_areas_are_tinted_and_their_names_stay_text(mesh):
    mesh.add_area(r"$\nonsense{$", box(-50, 0, 3, 3), cost=2)
    mesh.add_area("door", [(5, 8), (5, 60)])
    ax = mesh.plot(polygons=False)
    red, _, blue = rgb_at(ax, (0.5, 0.5))[0]  # drawing would fail on it as mathematics
    assert red - blue > 0.1 and labels(ax)[1] == "door"
    assert ax.get_xlim()[0] > -1 and ax.get_ylim()[1] < 11
    shut = mesh.trace((5, 1), (9, 9), avoid=list(mesh.areas)).plot()
    assert colors_at(shut, (0.5, 0.5)) == ["BLOCKED"] and len(shut.texts) == 2


def test_a_link_is_an_arrow_and_a_path_over_it_is_dotted(mesh):
    mesh.add_link((3, 5), (7, 5), cost=0)
    ax = mesh.plot(polygons=False)
    assert [(*note.xyann, *note.xy) for note in ax.texts] == [(3, 5, 7, 5)]
    mesh.find_path((1, 5), (9, 5)).plot(ax)
    (dotted,) = (line for line in ax.lines if line.get_linestyle() == ":")
    assert dotted.get_xydata()[:2].tolist() == [[3, 5], [7, 5]]


def test_y_down_stays_so_under_a_path():
    mesh = NavMesh.from_grid(Grid([[1, 1, 1], [1, 0, 1]], frame=Frame(y_down=True)))
    path = mesh.find_path((0.5, 1.5), (2.5, 1.5))
    ax = path.plot(mesh.plot())
    assert ax.yaxis_inverted() and path.plot().yaxis_inverted()
    assert colors_at(ax, (1.5, 1.5), (0.5, 1.5), (2.5, 1.5)) == ["BLOCKED", "START", "GOAL"]


def test_degrees_are_drawn_undistorted():
    house = box(24.008, 60.004, 24.012, 60.006)
    mesh = NavMesh.from_shapes(box(24, 60, 24.02, 60.01), [house], crs="EPSG:4326")
    ax = mesh.trace((24.002, 60.005), (24.018, 60.005)).plot()
    assert ax.get_aspect() == pytest.approx(2, rel=0.01)
    assert colors_at(ax, (24.01, 60.005), (24.002, 60.005)) == ["BLOCKED", "START"]


def test_a_path_takes_a_style_and_any_axes(mesh):
    ax = pyplot.subplots()[1]
    ax.set_xticks([1], ["one"])
    assert mesh.find_path((1, 1), (9, 1)).plot(ax, c=style.LINK, lw=6) is ax
    assert colors_at(ax, (5, 1)) == ["LINK"]


@pytest.mark.parametrize("method", ["shortest", "funnel", "centers"])
def test_a_trace_shows_its_corridor_and_both_lines(method):
    mesh = demo_mesh()
    trace = mesh.trace(START, GOAL, method=method)
    middles = np.array([mesh.vertices[polygon].mean(axis=0) for polygon in mesh.polygons])
    ax = trace.plot(polygons=False)
    lines = [line.get_xydata().tolist() for line in ax.lines]
    assert trace.path.points.tolist() in lines
    assert trace.rough.tolist() in lines and (len(trace.rough) > 0) == (method != "shortest")
    assert len(lines[0]) == 3 * (len(trace.path.polygons) - 1)  # the portals
    for line in list(ax.lines):
        line.remove()
    colors = np.array(colors_at(ax, *middles))
    assert set(np.flatnonzero(colors == "CORRIDOR")) == set(trace.path.polygons)
    explored = set(np.flatnonzero(colors == "EXPLORED"))
    assert explored and explored <= set(trace.visited)


def test_a_trace_part_way_has_a_front_and_no_path():
    trace = demo_mesh().trace(START, GOAL, method="funnel")
    ax = trace.plot(steps=10)
    fills = {patch.get_facecolor()[:3] for patch in ax.patches}
    assert to_rgb(style.FRONT) in fills and to_rgb(style.CORRIDOR) not in fills
    assert colors_at(ax, START, GOAL) == ["START", "GOAL"]
    assert style.PATH not in [line.get_color() for line in ax.lines]
    with pytest.raises(NavMeshError, match="steps"):
        trace.plot(steps=-1)


def test_traces_without_a_search_or_a_path(mesh):
    assert colors_at(mesh.trace((1, 1), (1, 1)).plot(), (1, 1)) == ["GOAL"]
    mesh.add_obstacle([(5, 0), (5, 10)])
    for partial in False, True:
        ax = mesh.trace((1, 5), (9, 5), partial=partial).plot()
        assert colors_at(ax, (1, 5), (9, 5)) == ["START", "GOAL"]


def test_a_search_over_scattered_cells_is_drawn_whole():
    walkable = np.ones((400, 400), bool)
    walkable[1::2, 1::2] = False
    ax = Grid(walkable).trace((0.5, 0.5), (398.5, 398.5), method="dijkstra").plot()
    assert ax.get_xlim() == (0, 400)
    ax.set(xlim=(300, 310), ylim=(20, 30))
    assert colors_at(ax, (304.5, 24.5), (305.5, 25.5)) == ["EXPLORED", "BLOCKED"]


def test_a_large_mesh_takes_few_artists(data):
    ax = navmesh.load(data / "movingai" / "Aurora.map").plot(neighbors=True, indices=True)
    ax.figure.savefig(io.BytesIO())
    assert len(ax.get_children()) < 20
