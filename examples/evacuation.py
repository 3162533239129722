"""Three storeys are evacuated by two stairs, and again with one closed. Saves evacuation.png."""

import numpy as np
from matplotlib import pyplot
from shapely import MultiPolygon, box, force_3d

import navmesh

HEIGHTS, DT, PICTURE_AT = (0, 3, 6), 0.25, 15
WEST, EAST = (8, 3), (24, 29)  # the x of each stair's foot and of its top
EXITS = force_3d(MultiPolygon([box(-3, 3.5, -1.5, 5.5), box(33.5, 3.5, 35, 5.5)]), 0)


def building():
    """Four offices and a corridor on each storey. The ground floor has a door at each end."""
    plan = box(0, 0, 32, 12)
    walls = [box(x - 0.1, 6, x + 0.1, 12) for x in (8, 16, 24)]
    walls += [box(max(x - 3.5, 0), 5.8, min(x + 3.5, 32), 6) for x in (0, 8, 16, 24, 32)]
    floors = dict.fromkeys(HEIGHTS, (plan, walls)) | {0: (plan | box(-3, 3.5, 35, 5.5), walls)}
    stairs = [
        [(foot, 0, z), (top, 0, z + 3), (top, 1.4, z + 3), (foot, 1.4, z)]
        for foot, top in (WEST, EAST)
        for z in HEIGHTS[:-1]
    ]
    return navmesh.NavMesh.from_floors(floors, stairs=stairs)


def evacuate(mesh, ax=None):
    """How many are inside after each step."""
    xs = np.add.outer([0, 8, 16, 24], [1.3, 3.1, 4.9, 6.7]).ravel()
    desks = [(x, y, z) for x in xs for y in (7.5, 9, 10.5) for z in HEIGHTS]
    crowd = navmesh.Crowd(mesh)
    speeds = np.random.default_rng(0).uniform(1, 1.5, len(desks))
    crowd.go(crowd.add(desks, speed=speeds), EXITS)
    inside = [len(crowd)]
    while len(crowd) and crowd.time < 600:
        crowd.step(DT)
        crowd.remove(crowd.ids[np.abs(crowd.positions[:, 0] - 16) > 16.5])  # they are out
        inside.append(len(crowd))
        if ax and crowd.time == PICTURE_AT:
            crowd.plot(ax, routes=True)
    return inside


def draw(axes):
    (plans, chart), mesh = axes, building()
    runs = {"both stairs": evacuate(mesh)}
    mesh.add_obstacle(box(EAST[0], 0, EAST[1], 1.4), floor=(0.5, 5.5))
    runs["east stair closed"] = evacuate(mesh, plans)
    for name, inside in runs.items():
        times = DT * np.arange(len(inside))
        print(f"{name}: {inside[0] - inside[-1]} of {inside[0]} out in {times[-1]:.0f} s")
        chart.plot(times, inside, label=name)
    chart.axvline(PICTURE_AT, color="gray", linestyle=":", label="the moment shown")
    chart.set(xlabel="seconds", ylabel="people inside", xlim=0, ylim=0)
    chart.legend()


if __name__ == "__main__":
    draw(pyplot.subplots(1, 2, figsize=(11, 6), layout="constrained")[1])
    pyplot.savefig("evacuation.png")
