"""One level for several kinds of unit, with a door, mud and a ladder. Saves game_level.png."""

from matplotlib import pyplot
from shapely import Point, box

from navmesh import NavMesh

START, GOAL = (4, 12), (44, 12)
UNITS: dict[str, dict] = {
    "a scout goes round the mud": {},
    "a frog likes mud": {"costs": {"mud": 1}},
    "an ogre needs the wide gate": {"radius": 1.4},
    "with both shut, the ladder": {"avoid": ["door", "gate"]},
}


def level():
    """A yard and a hall, with a wall between them."""
    wall = [box(30, 0, 32, 11), box(30, 13, 32, 20), box(30, 25, 32, 28)]
    pillars = [Point(x, y).buffer(1.2, quad_segs=2) for x, y in [(38, 7), (38, 17), (9, 22)]]
    mesh = NavMesh.from_shapes(box(0, 0, 48, 28), [*wall, *pillars])
    mesh.add_area("mud", [(11, 9), (16, 5), (23, 7), (24, 14), (19, 18), (12, 16)], cost=4)
    mesh.add_area("door", box(30, 11, 32, 13))
    mesh.add_area("gate", box(30, 20, 32, 25))
    mesh.add_link((28, 2), (34, 2), cost=20, two_way=False)
    return mesh


def draw(axes):
    """Draw each unit's way in one of four Axes."""
    mesh = level()
    for ax, (story, options) in zip(axes, UNITS.items(), strict=True):
        trace = mesh.trace(START, GOAL, **options)
        trace.plot(ax, explored=False, corridor=False, polygons=False)
        ax.set(title=story, xticks=[], yticks=[])
        print(f"{story}: length {trace.path.length:.1f}, cost {trace.path.cost:.1f}")


if __name__ == "__main__":
    figure, axes = pyplot.subplots(2, 2, figsize=(11, 7), layout="constrained")
    draw(axes.flat)
    figure.savefig("game_level.png")
