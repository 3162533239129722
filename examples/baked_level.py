"""Bake a level, see why a roof is out of reach, and leap over it. Saves baked_level.png."""

import numpy as np
from matplotlib import pyplot

from navmesh import NavMesh

SIDES = np.array(
    [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]
)


def block(x0, y0, x1, y1, low, high, rise=0):
    """The corners of a box, whose top may rise along x."""
    corners = np.array([(x, y, z) for z in (low, high) for y in (y0, y1) for x in (x0, x1)], float)
    corners[[5, 7], 2] += rise
    return corners


blocks = [
    block(0, 0, 20, 12, -0.2, 0),  # the yard
    block(12, 6, 18, 11, 0, 2.4),  # a shed, with a flat roof
    block(10.4, 9, 12, 11, 0, 0, rise=2.4),  # a chute
    *(block(7 + 0.4 * k, 1, 7.4 + 0.4 * k, 3, 0, 0.2 * (k + 1)) for k in range(12)),  # stairs
    block(11.8, 1, 18, 4.8, 2.2, 2.4),  # a deck, a jump away from the shed
    block(2, 8, 5, 10, 1.4, 1.5),  # a low shelf
    block(2, 2, 4, 4, 0, 0.7),  # a crate
    block(7, 4, 7.2, 7, 0, 3),  # two walls with a slit between them
    block(7, 7.5, 7.2, 12, 0, 3),
]
vertices = np.vstack(blocks)
faces = np.vstack([SIDES + 8 * k for k in range(len(blocks))])
GATE, ROOF, CORNER = (1, 6, 0), (15, 9, 2.4), (19, 11, 0)


def draw(axes):
    mesh = NavMesh.bake(vertices, faces, agent_radius=0.3, explain=True)
    print(f"On foot, the roof is {'within' if mesh.reachable(GATE, ROOF) else 'out of'} reach")
    mesh.bake_report.plot(next(axes), heights=(-1, 2))

    leaping = NavMesh.bake(vertices, faces, agent_radius=0.3, max_drop=2.5, max_jump=1.5)
    path = leaping.find_path(GATE, CORNER, via=ROOF)
    assert path is not None
    print(f"With {len(leaping.links)} links, the way over it is {path.length:.1f} m long")
    path.plot(mesh.bake_report.plot(next(axes), heights=(0.1, 3)))


if __name__ == "__main__":
    figure, axes = pyplot.subplots(1, 2, figsize=(13, 4.4), layout="constrained")
    draw(axes.flat)
    figure.savefig("baked_level.png")
