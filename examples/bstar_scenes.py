"""B* in the four scenes of its inventor's report. Saves bstar_scenes.png."""

import numpy as np
from matplotlib import pyplot

from navmesh import Grid

START, GOAL = (20.5, 50.5), (70.5, 50.5)


def scenes():
    """The walkable cells of each scene, by name."""
    y, x = np.indices((100, 100))
    ring = np.maximum(abs(x - 70), abs(y - 50)) == 12
    return {
        "open": np.ones((100, 100), bool),
        "straight wall": ~((x == 45) & (abs(y - 50) <= 20)),
        "ring with an opening": ~ring | ((x == 82) & (abs(y - 50) <= 1)),
        "enclosed goal": ~ring,
    }


if __name__ == "__main__":
    figure, axes = pyplot.subplots(2, 4, figsize=(14, 7.5), layout="constrained")
    for column, (name, walkable) in zip(axes.T, scenes().items(), strict=True):
        for ax, method in zip(column, ["bstar", "astar"], strict=True):
            trace = Grid(walkable).trace(START, GOAL, method=method, diagonal=False)
            outcome = "no path" if trace.path is None else f"length {trace.path.length:g}"
            title = f"{name}\n{method}: {trace.expanded:,} steps, {outcome}"
            trace.plot(ax).set_title(title, fontsize=10)
            print(title.replace("\n", ", "))
    figure.savefig("bstar_scenes.png")
