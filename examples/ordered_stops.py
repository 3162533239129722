"""Put some stops in the best order from a distance matrix, and walk them as one smooth path."""

from itertools import pairwise, permutations

from matplotlib import pyplot

from navmesh.demo import GOAL, START, demo_mesh

mesh = demo_mesh()
stops = mesh.random_points(6, seed=4, reachable_from=START, radius=1)
points = [START, *stops, GOAL]
costs = mesh.distance_matrix(points, points)


def total(order):
    """Stop i is row i + 1 of the matrix."""
    return sum(costs[a, b] for a, b in pairwise([0, *(stop + 1 for stop in order), -1]))


best = min(permutations(range(len(stops))), key=total)
path = mesh.find_path(START, GOAL, via=stops[list(best)])
assert path, "there is no way"
print(
    f"as given {total(range(len(stops))):.1f}, at best {total(best):.1f}, walked {path.length:.1f}"
)

ax = mesh.smooth(path, size=3).plot(mesh.plot(polygons=False))
ax.plot(*stops.T, "ko", zorder=8)
pyplot.savefig("ordered_stops.png")
