"""How long a mesh takes to draw, and the viewer's frame rate while an end is dragged.

    python benchmarks/drawing.py [section ...] [--backend TkAgg]

The default backend, Agg, leaves out the copy to the screen. TkAgg needs a display, such as Xvfb.
"""

import io
from functools import partial
from typing import Any

import maps
import numpy as np
from matplotlib import pyplot
from matplotlib.backend_bases import KeyEvent, MouseButton, MouseEvent
from shapely import box
from timing import race, run, table

import navmesh
from navmesh.viewer import Viewer

FRAMES = 60
# What is shown, and the keys that lead to it from the row before.
VIEWS = {"mesh": "", "mesh and JPS": "g", "mesh and A*": "n", "mesh and B*": "NN", "B*": "g"}


def _save(plot: Any) -> None:
    figure = plot().figure
    figure.savefig(io.BytesIO(), format="png")
    pyplot.close(figure)


def pictures(args: Any) -> None:
    pyplot.switch_backend("Agg")
    rows = []
    for name in "brc202d", "Aurora":
        build, starts, goals, lengths = maps.load(args.data, name)
        mesh, longest = build(), np.argmax(np.nan_to_num(lengths, posinf=0))
        trace = mesh.trace(starts[longest], goals[longest])
        jobs = {"mesh": partial(_save, mesh.plot), "trace": partial(_save, trace.plot)}
        times = race(jobs, args.rounds).values()
        rows.append([name, len(mesh.vertices), *(time / 1e3 for time in times)])
    table("Drawing and saving a PNG", ["map", "vertices", "mesh ms", "trace ms"], rows)


def _block(storeys: int) -> navmesh.NavMesh:
    plan = box(0, 0, 40, 20), [box(x, 6, x + 0.3, 20) for x in range(4, 40, 4)]
    stairs = [
        [(2, 0, z), (7, 0, z + 3), (7, 2, z + 3), (2, 2, z)] for z in range(0, 3 * storeys, 3)
    ]
    return navmesh.NavMesh.from_floors({3 * k: plan for k in range(storeys)}, stairs[:-1])


def floors(args: Any) -> None:
    pyplot.switch_backend("Agg")
    meshes = {f"{count} storeys": _block(count) for count in (5, 50)}
    meshes["Tower"], rows = navmesh.load(args.data / "surfaces" / "Tower.obj"), []
    for name, mesh in meshes.items():
        jobs = {
            "panels": partial(_save, mesh.plot),
            "3D": partial(_save, partial(mesh.plot, projection="3d")),
            "GLB": mesh.to_gltf,
        }
        times = race(jobs, min(args.rounds, 2)).values()
        rows.append([name, len(mesh.floors), *(time / 1e3 for time in times)])
    table("Drawing and exporting floors", ["map", "floors", "panels ms", "3D ms", "GLB ms"], rows)


def _drag(viewer: Viewer, points: Any) -> None:
    canvas = viewer.figure.canvas
    pixels = next(iter(viewer.axes.values())).transData.transform(points)
    names = ["button_press_event", *["motion_notify_event"] * (len(points) - 1)]
    for name, pixel in zip(names, pixels, strict=True):
        canvas.callbacks.process(name, MouseEvent(name, canvas, *pixel, MouseButton.RIGHT))
        canvas.flush_events()


def dragging(args: Any) -> None:
    pyplot.switch_backend(args.backend)
    build, starts, goals, lengths = maps.load(args.data, "brc202d")
    mesh, longest = build(), np.argmax(np.nan_to_num(lengths, posinf=0))
    path = mesh.find_path(starts[longest], goals[longest])
    points = path.position_at(path.length * np.linspace(1, 0.8, FRAMES))
    viewer, rows = Viewer(mesh, path[0], path[-1], cell_size=1), []
    canvas = viewer.figure.canvas
    if canvas.required_interactive_framework:
        pyplot.show(block=False)
    for name, keys in VIEWS.items():
        for key in keys:
            canvas.callbacks.process("key_press_event", KeyEvent("key_press_event", canvas, key))
        canvas.flush_events()
        time = race({name: partial(_drag, viewer, points)}, args.rounds)[name]
        rows.append([name, FRAMES * 1e6 / time])
    title = f"Dragging the goal of brc202d's longest query ({args.backend})"
    table(title, ["shown", "frames a second"], rows)


if __name__ == "__main__":
    run([pictures, floors, dragging], backend={"default": "Agg"})
