"""A small built-in map: a walled garden with a keep, a pond and a colonnade."""

import shapely
from shapely.affinity import rotate, translate

from .api.nav_mesh import NavMesh

START = (7.0, 8.0)
GOAL = (83.0, 45.0)

_OUTLINE = [(0, 4), (4, 0), (92, 0), (100, 8), (100, 56), (96, 60), (10, 60), (0, 50)]
_WALLS = [
    [(0, 17), (15, 17), (15, 11)],
    [(25, 0), (25, 24), (19, 30), (10, 30)],
    [(36, 60), (36, 44), (42, 38)],
    [(62, 0), (62, 12)],
    [(78, 28), (68, 28), (68, 53), (92, 53), (92, 28), (85, 28)],
    [(92, 38), (76, 38), (76, 46)],
]
_POND = [(39, 19), (44, 13), (52, 14), (55, 21), (60, 26), (61, 35), (55, 39), (49, 32), (42, 28)]
_HOUSES = [(11, 42, 10, 7, 20), (25, 50, 8, 8, -12), (52, 50, 13, 6, 8), (35, 7, 7, 5, -25)]
_TREES = [(27, 37, 2.8), (33, 25, 2.4), (94, 18, 2.2)]


def demo_mesh() -> NavMesh:
    """The garden's mesh, in which there is a way from `START` to `GOAL`."""
    walls = [
        shapely.LineString(wall).buffer(0.8, cap_style="square", join_style="mitre")
        for wall in _WALLS
    ]
    houses = [
        translate(rotate(shapely.box(-width / 2, -depth / 2, width / 2, depth / 2), turn), x, y)
        for x, y, width, depth, turn in _HOUSES
    ]
    trees = [shapely.Point(x, y).buffer(radius, quad_segs=2) for x, y, radius in _TREES]
    columns = [shapely.Point(x, y).buffer(1.7, quad_segs=1) for x in (71, 78, 85) for y in (8, 17)]
    return NavMesh.from_shapes(_OUTLINE, [*walls, *houses, *trees, *columns, _POND])
