"""Map the walk to the nearest shelter, who goes to which, and some of their ways."""

from matplotlib import pyplot
from shapely import box

from navmesh import NavMesh

blocks = [box(x, y, x + 70, y + 50) for x in range(20, 560, 90) for y in range(15, 380, 65)]
river = [box(272, 0, 288, 130), box(272, 145, 288, 410)]  # with one bridge
mesh = NavMesh.from_shapes(box(0, 0, 560, 410), blocks + river)
shelters = [blocks[4], blocks[12], blocks[33]]  # whole buildings: any wall will do

field = mesh.distance_field(shelters, cell_size=1)
ax = field.plot(contours=[100, 200])
for number, area in enumerate(mesh.service_areas(shelters)):
    print(f"shelter {number} serves {area.area:,.0f} square metres")
    ax.fill(*shelters[number].exterior.xy, color="tab:green", zorder=3)
near, whole = mesh.isochrone(shelters, [100, 1000])
print(f"{near.area / whole.area:.0%} of the streets are within 100 m of one")

mesh.find_nearest(mesh.random_points(12, seed=3), shelters).plot(ax, linewidth=1.5)
pyplot.savefig("nearest_shelter.png")
