"""A DXF floor plan: the way out of each room for a wheelchair. Saves floor_plan.png."""

import tempfile
from pathlib import Path

import ezdxf
from matplotlib import pyplot

import navmesh

ROOMS = {"office": (1500, 7900), "meeting": (10000, 7900), "store": (14000, 7000)}
EXIT = (16000, 2000)


def write_plan(file):
    """A stand-in for an architect's drawing, in millimetres."""
    drawing = ezdxf.new(units=ezdxf.units.MM)
    model, wall = drawing.modelspace(), {"layer": "A-WALL", "const_width": 200}
    shell = [(16000, 2600, 0), (16000, 9000, 0), (0, 9000, 0), (0, 4000, 0.414), (4000, 0, 0)]
    model.add_lwpolyline([*shell, (16000, 0, 0), (16000, 1400, 0)], "xyb", dxfattribs=wall)
    for x in (6000, 12000):
        model.add_lwpolyline([(x, 4500), (x, 9000)], dxfattribs=wall)
    door = drawing.blocks.new("door")
    door.add_line((0, 0), (0, 1))
    door.add_arc((0, 0), 1, 0, 90)
    start = 0
    for x, width in (4600, 1000), (6500, 1000), (12600, 700):
        model.add_lwpolyline([(start, 4500), (x, 4500)], dxfattribs=wall)
        model.add_blockref("door", (x, 4500), {"layer": "A-DOOR"}).set_scale(width)
        start = x + width
    model.add_lwpolyline([(start, 4500), (16000, 4500)], dxfattribs=wall)
    for x in (5000, 9000, 13000):
        model.add_hatch(dxfattribs={"layer": "S-COLS"}).paths.add_edge_path().add_arc(
            (x, 2400), 300
        )
    for x, y, length in (2300, 6400, 2000), (8000, 6200, 2800):
        corners = [(x, y), (x + length, y), (x + length, y + 1000), (x, y + 1000)]
        model.add_hatch(dxfattribs={"layer": "A-FURN"}).paths.add_polyline_path(corners)
    drawing.saveas(file)


def draw(axes):
    with tempfile.TemporaryDirectory() as folder:
        write_plan(file := Path(folder, "office.dxf"))
        # Without A-DOOR, whose swings would seal the rooms.
        mesh = navmesh.load(file, obstacles=["A-WALL", "S-COLS", "A-FURN"])
    ax = mesh.plot(next(axes), radius=0.4, polygons=False)
    for name, place in ROOMS.items():
        path = mesh.find_path(place, EXIT, radius=0.4)  # points in millimetres, lengths in metres
        label = f"{name}: {path.length:.1f} m" if path else f"{name}: no way out"
        print(label)
        ax.annotate(label, place, (0, 10), textcoords="offset points", ha="center")
        if path:
            path.plot(ax)


if __name__ == "__main__":
    draw(iter([pyplot.subplots(figsize=(10, 6.2), layout="constrained")[1]]))
    pyplot.savefig("floor_plan.png")
