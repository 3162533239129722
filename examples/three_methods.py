"""Why centres, edges and exact search differ. Saves three_methods.png.

"centers" and "funnel" pick a corridor of polygons (yellow) by the length of a rough line through it
(dashed), and only then pull the path tight. The rough line misjudges large polygons, most of all
through their centres, so the corridor may pass an obstacle on the wrong side. "shortest" measures
true lengths all the way.
"""

from matplotlib import pyplot

from navmesh.demo import demo_mesh

START, GOAL = (41, 57), (96, 23)


def draw(axes):
    """Draw each method's search in one of three Axes."""
    mesh = demo_mesh()
    (best,) = mesh.distances(START, GOAL)
    for ax, method in zip(axes, ["centers", "funnel", "shortest"], strict=True):
        trace = mesh.trace(START, GOAL, method=method)
        assert trace.path
        length = trace.path.length
        title = f"{method}: length {length:.1f} (+{length / best - 1:.1%})"
        trace.plot(ax, explored=False).set(title=title, xticks=[], yticks=[])
        print(title)


if __name__ == "__main__":
    figure, axes = pyplot.subplots(1, 3, figsize=(15, 3.6), layout="constrained")
    draw(axes)
    figure.savefig("three_methods.png")
