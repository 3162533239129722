"""Draws the pictures in docs/images again, or in another folder.

python docs/make_pictures.py [FOLDER]
"""

import io
import pathlib
import runpy
import sys

import matplotlib
import numpy as np
from matplotlib import pyplot
from matplotlib.backend_bases import KeyEvent
from PIL import Image
from shapely import box, union_all

import navmesh
from navmesh.demo import GOAL, START, demo_mesh
from navmesh.plot.field import fill_region
from navmesh.plot.style import AREAS, BLOCKED, FRONT
from navmesh.viewer import Viewer

DOCS = pathlib.Path(__file__).resolve().parent


def example(name, rows, columns, size):
    """The figure that an example's `draw` makes."""
    figure, axes = pyplot.subplots(rows, columns, figsize=size, layout="constrained", squeeze=False)
    runpy.run_path(str(DOCS.parent / "examples" / f"{name}.py"))["draw"](axes.flat)
    for ax in axes.flat:
        ax.set_axis_off()
    return figure


def hero():
    figure, axes = pyplot.subplots(1, 2, figsize=(14, 4.75), layout="constrained")
    figure.get_layout_engine().set(h_pad=0.1)
    mesh = demo_mesh()
    traces = {
        "The shortest path on a navigation mesh": mesh.trace(START, GOAL),
        "A* on a grid of the same map": mesh.rasterize(1).trace(START, GOAL, method="astar"),
    }
    for ax, (title, trace) in zip(axes, traces.items(), strict=True):
        trace.plot(ax).set(xlim=(-1, 101), ylim=(-1, 61), xticks=[], yticks=[], facecolor=BLOCKED)
        trace.path.plot(ax, linewidth=2.5)
        ax.set_title(f"{title}: length {trace.path.length:.1f}, {trace.expanded:,} expansions")
    return figure


def methods():
    return example("three_methods", 1, 3, (13, 3))


def world():
    return example("game_level", 2, 2, (10, 6.4))


def globe():
    return example("sea_routes", 1, 1, (11, 5.2))


def floor_plan():
    return example("floor_plan", 1, 1, (8, 5))


def floor_by_floor():
    return example("floor_by_floor", 1, 3, (12, 2.4))


def baking():
    return example("baked_level", 1, 2, (12, 4.2))


def tiled():
    return example("tiled_level", 1, 2, (11, 3.3))


def comparison():
    return navmesh.compare(demo_mesh(), START, GOAL, cell_size=1).plot()[0].figure


def _crossing(walls, turns, seconds):
    """Columns of agents that head for the far side, after a while."""

    def column(turn, first, across):
        z = np.add.outer(-first - 0.7 * np.arange(8), 0.7j * (np.arange(across) - across / 2 + 0.5))
        return (z.ravel() * 1j**turn).view(float).reshape(-1, 2)

    agents = navmesh.Crowd(navmesh.NavMesh.from_shapes(box(-20, -20, 20, 20), walls))
    starts = np.vstack([column(turn, 9, 5) for turn in turns])
    agents.go(agents.add(starts), -starts)
    agents.step(seconds)
    return agents


def crowd():
    door = [box(-0.15, 0.8 * side, 0.15, 20 * side) for side in (-1, 1)]
    corners = [box(2.5 * x, 2.5 * y, 20 * x, 20 * y) for x in (-1, 1) for y in (-1, 1)]
    figure, axes = pyplot.subplots(1, 2, figsize=(12, 4.3), layout="constrained")
    for ax, walls, turns, seconds in zip(
        axes, (door, corners), ((0, 2), range(4)), (14, 15), strict=True
    ):
        agents = _crossing(walls, turns, seconds)
        agents.plot(ax).set(xlim=(-10, 10), ylim=(-7, 7), xticks=[], yticks=[])
    return figure


def evacuation():
    figure = example("evacuation", 1, 2, (11, 6))
    figure.axes[1].set_axis_on()  # the chart
    return figure


def regions():
    mesh, sources = demo_mesh(), [START, GOAL, (50, 55)]
    figure, axes = pyplot.subplots(2, 2, figsize=(9, 6.4), layout="constrained")
    mesh.distance_field(START, 0.25).plot(axes[0, 0])
    layers = {
        "isochrone": (mesh.isochrone(START, [20, 40, 60, 80]), [FRONT] * 4),
        "service_areas": (mesh.service_areas(sources), AREAS[1:]),
        "visible_from": (mesh.visible_from(sources), AREAS[1:]),
    }
    for ax, (shapes, colors) in zip(axes.flat[1:], layers.values(), strict=True):
        mesh.plot(ax, polygons=False)
        for shape, color in zip(shapes, colors, strict=False):
            fill_region(ax, shape, facecolor=color, alpha=0.3 if color == FRONT else 0.6, zorder=2)
    for ax, title, count in zip(axes.flat, ["distance_field", *layers], (1, 1, 3, 3), strict=True):
        ax.plot(*zip(*sources[:count], strict=True), "ko", markersize=4, zorder=7)
        ax.set(title=title, xticks=[], yticks=[])
    return figure


def _house():
    """Three storeys with a stair at each end, and a path from the bottom to the top."""

    def wall(y, *doors):
        return box(0, y, 16, y + 0.25) - union_all([box(x, 0, x + 1.4, 12) for x in doors])

    outline = box(0, 0, 16, 12)
    floors = {
        0: (outline, [wall(7, 2, 12), box(8, 7, 8.25, 12), box(9.5, 2.5, 13, 4.5)]),
        3: (outline, [wall(4, 1.5), box(6, 4, 6.25, 9), box(8.5, 5.5, 11.5, 7)]),
        6: (outline - box(0, 0, 5, 4), [wall(7.5, 1), box(10, 0, 10.25, 5.5)]),
    }
    stairs = [
        [(8, 0, 0), (3, 0, 3), (3, 2, 3), (8, 2, 0)],
        [(14, 10, 3), (9, 10, 6), (9, 12, 6), (14, 12, 3)],
    ]
    mesh = navmesh.NavMesh.from_floors(floors, stairs)
    return mesh, mesh.find_path((10, 10, 0), (14, 2, 6), radius=0.3)


def floors():
    (mesh, path), figure = _house(), pyplot.figure(figsize=(12, 3.9), layout="constrained")
    return path.plot(mesh.plot(figure.subplots(), polygons=False)).figure


def floors_3d():
    mesh, path = _house()
    return path.plot(mesh.plot(projection="3d", polygons=False)).figure


def gallery():
    figure = pyplot.figure(figsize=(14, 2.9), layout="constrained")
    grid = figure.add_gridspec(1, 4, width_ratios=(1, 1.6, 1.2, 1.9))
    axes = [figure.add_subplot(grid[k], projection="3d" if k == 2 else None) for k in range(4)]
    corners = [box(2.5 * x, 2.5 * y, 20 * x, 20 * y) for x in (-1, 1) for y in (-1, 1)]
    _crossing(corners, range(4), 15).plot(axes[0]).set(xlim=(-8, 8), ylim=(-8, 8))
    garden = demo_mesh()
    garden.plot(axes[1], polygons=False).plot(*START, "ko", markersize=4, zorder=7)
    for shape in garden.isochrone(START, [20, 40, 60, 80]):
        fill_region(axes[1], shape, facecolor=FRONT, alpha=0.3, zorder=2)
    house, path = _house()
    path.plot(house.plot(axes[2], polygons=False)).set_box_aspect((4, 3, 3), zoom=1.1)
    runpy.run_path(str(DOCS.parent / "examples" / "sea_routes.py"))["draw"](axes[3:])
    axes[3].get_legend().remove()
    for ax in axes:
        ax.set_axis_off()
    return figure


def viewer():
    figure = Viewer(demo_mesh(), START, GOAL, cell_size=1).figure
    figure.canvas.callbacks.process(
        "key_press_event", KeyEvent("key_press_event", figure.canvas, "N")
    )
    return figure


def save(figure, file):
    """Save with a palette, which takes a third of the bytes."""
    picture = io.BytesIO()
    figure.savefig(picture, dpi=120)
    pyplot.close(figure)
    Image.open(picture).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(
        file, optimize=True
    )


if __name__ == "__main__":
    matplotlib.use("Agg")
    folder = pathlib.Path(sys.argv[1]) if len(sys.argv) > 1 else DOCS / "images"
    folder.mkdir(parents=True, exist_ok=True)
    for draw in (
        hero,
        gallery,
        globe,
        methods,
        world,
        tiled,
        comparison,
        crowd,
        evacuation,
        regions,
        floor_plan,
        floor_by_floor,
        baking,
        viewer,
    ):
        save(draw(), folder / f"{draw.__name__}.png")
    save(floors(), folder / "floors.png")
    save(floors_3d(), folder / "floors-3d.png")
    trace = demo_mesh().rasterize(1).trace(START, GOAL, method="bstar")
    trace.save_gif(folder / "bstar.gif", frames=60, seconds=5, size=600)
