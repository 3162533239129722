"""Map the walk to the exits from each floor of a building, and which exit serves what."""

from matplotlib import pyplot
from shapely import LineString, box

from navmesh import NavMesh

HEIGHTS = 0, 3, 6
walls = [LineString([(x, y), (x, y + 7)]) for x in (10, 20, 30) for y in (0, 13)]
walls += [LineString([(x, y), (x + 8, y)]) for x in (0, 10, 20, 30) for y in (7, 13)]
storey, atrium = box(0, 0, 40, 20), box(14, 8.5, 26, 11.5)
west = [(2, 11, 0), (7, 11, 3), (7, 13, 3), (2, 13, 0)]
east = [[(38, 7, z), (33, 7, z + 3), (33, 9, z + 3), (38, 9, z)] for z in (0, 3)]
floors = {z: (storey, [*walls, atrium] if z else walls) for z in HEIGHTS}
mesh = NavMesh.from_floors(floors, stairs=[west, *east])
exits = [LineString([(x, 9, 0), (x, 11, 0)]) for x in (0, 40)]


def draw(axes):
    for ax, z in zip(axes, HEIGHTS, strict=True):
        mesh.distance_field(exits, 0.1, floor=z).plot(
            ax, contours=[10, 20, 30, 40], vmin=0, vmax=60
        )
        for wall in walls:
            ax.plot(*wall.xy, color="black", linewidth=1, zorder=3)
        ax.set(title=f"floor={z}", xticks=[], yticks=[])
    ax.figure.colorbar(ax.images[-1], ax=ax.figure.axes, shrink=0.7, label="to an exit")


if __name__ == "__main__":
    for z in HEIGHTS:
        by_west, by_east = mesh.service_areas(exits, floor=z)
        print(f"at height {z}, west serves {by_west.area:.0f} and east serves {by_east.area:.0f}")
    draw(pyplot.subplots(1, 3, figsize=(12, 2.4), layout="constrained")[1])
    pyplot.savefig("floor_by_floor.png")
