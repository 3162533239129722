"""Walking distances between buildings, from lon/lat to metres. Saves walking_distances.png."""

import numpy as np
from matplotlib import pyplot
from shapely import box

from navmesh import NavMesh


def plot_of_land(west, south, east, north):
    """A rectangle of an invented town, in steps of 0.0002 degrees east and 0.0001 north."""
    return box(10 + west / 5000, 60 + south / 10000, 10 + east / 5000, 60 + north / 10000)


places = {
    "station": plot_of_land(1, 1, 8, 4),
    "school": plot_of_land(2, 13, 7, 18),
    "library": plot_of_land(22, 14, 28, 18),
    "market": plot_of_land(20, 2, 27, 6),
}
others = [(0, 7, 12, 10), (10, 10, 12, 17), (15, 0, 17, 12), (17, 9, 26, 11), (14, 15, 19, 20)]
buildings = [*places.values(), *(plot_of_land(*sides) for sides in others)]
mesh = NavMesh.from_shapes(plot_of_land(0, 0, 30, 20), buildings, crs="EPSG:4326")

# A building is an obstacle, so each walk starts at the wall nearest to its middle.
doors = mesh.nearest_point([building.centroid for building in places.values()])
metres = mesh.distance_matrix(doors, doors)
print(" " * 8 + "".join(f"{name:>9}" for name in places))
for name, row in zip(places, metres, strict=True):
    print(f"{name:8}" + "".join(f"{distance:7.0f} m" for distance in row))
print("farthest from the station:", list(places)[np.argmax(metres[0])])

ax = mesh.plot(polygons=False)
for path in filter(None, mesh.find_paths(doors[0], doors[1:])):
    path.plot(ax)
for name, building in places.items():
    ax.text(building.centroid.x, building.centroid.y, name, color="white", ha="center", va="center")
pyplot.savefig("walking_distances.png")
