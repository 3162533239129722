"""The triangulator on degenerate input, checked in exact arithmetic. CI runs this on each."""

import importlib.util
from fractions import Fraction

import numpy as np
import pytest
import shapely
from shapely.affinity import rotate, translate

from navmesh import NavMesh, NavMeshError
from navmesh.mesh.build import triangles
from navmesh.mesh.linework import WALL, Linework, segments_of


def ring_of_lattice_points():
    """The 108 whole points on one circle."""
    x = np.arange(-1105, 1106)
    y = np.sqrt(1105**2 - x**2)
    upper = np.column_stack([x, y])[y == y.round()]
    return np.vstack([upper[::-1], upper[1:-1] * (1, -1)])


def strip(count, ulps, slope):
    """A strip a few ulps wide, with vertices at different places on its two sides."""
    low = 1 + np.arange(count) / count
    high = low[::-1] + 0.4 / count
    lifted = 1 + slope * (high - 1)
    lifted += ulps * np.spacing(lifted)
    sides = np.column_stack([low, 1 + slope * (low - 1)]), np.column_stack([high, lifted])
    return np.vstack(sides)


def square(count):
    """Long rows of collinear points."""
    steps, zeros = np.arange(count, dtype=float), np.zeros(count)
    half = np.vstack([np.column_stack([steps, zeros]), np.column_stack([zeros + count, steps])])
    return np.vstack([half, count - half])


def circle(count):
    turns = np.arange(count) * 2 * np.pi / count
    return np.column_stack([np.cos(turns), np.sin(turns)])


# The first loop runs counter-clockwise, and any others are holes.
LOOPS = {
    "collinear": [square(200)],
    "cocircular": [ring_of_lattice_points()],
    "nearly cocircular": [circle(2000)],
    "thin ring": [circle(500), circle(500)[::-1] * (1 - 1e-14)],
    "lattice": [square(12)]
    + [square(1)[::-1] + (x, y) for x in range(1, 11, 2) for y in range(1, 11, 2)],
    "one sliver": [np.array([(1, 1), (2, 2), (1.5, np.nextafter(1.5, 2))])],
    "level strip": [strip(100, 1, 0)],
    "sloping strip": [strip(100, 4, 0.7)],
    "far and small": [square(8) + 2.0**52],
    "far in x": [square(8) + (2.0**52, 0)],
    "far in y": [square(8) + (0, -(2.0**52))],
    "huge": [ring_of_lattice_points() * 2.0**89],
    "tiny": [ring_of_lattice_points() * 2.0**-100],
}


def twice_the_area(loop):
    exact = [tuple(map(Fraction, point)) for point in loop.tolist()]
    return sum(a * d - b * c for (a, b), (c, d) in zip(exact, exact[1:] + exact[:1], strict=True))


def linework(loops):
    points = np.vstack(loops).astype(float)
    numbers = np.split(np.arange(len(points)), np.cumsum([len(loop) for loop in loops])[:-1])
    a, b = np.concatenate(numbers), np.concatenate([np.roll(loop, -1) for loop in numbers])
    segments = segments_of(np.minimum(a, b), np.maximum(a, b), np.sign(b - a), WALL)
    return Linework(points, segments[np.lexsort((segments["b"], segments["a"]))])


def test_cdt_is_used_whenever_it_is_installed():
    has_cdt = importlib.util.find_spec("pythoncdt") is not None
    assert (hasattr(triangles, "pythoncdt"), hasattr(triangles, "triangle")) == (
        has_cdt,
        not has_cdt,
    )


@pytest.mark.parametrize("name", LOOPS)
def test_triangles_tile_the_inside_exactly(name):
    lines = linework(LOOPS[name])
    made = triangles.triangulate(lines)
    corners = made.starts.reshape(-1, 3)
    areas = np.array([twice_the_area(triangle) for triangle in lines.points[corners]])
    assert (areas > 0).all() and set(made.windings) <= {0, 1}
    assert areas[made.windings == 1].sum() == sum(map(twice_the_area, LOOPS[name]))
    ends, paired = np.roll(corners, -1, axis=1).reshape(-1), made.twins >= 0
    assert np.array_equal(made.starts[made.twins[paired]], ends[paired])
    walls = np.sort(np.column_stack([made.starts, ends])[made.tags == WALL], axis=1)
    assert set(map(tuple, walls.tolist())) == set(lines.segments[["a", "b"]].tolist())


def test_edges_that_cross_are_refused():
    with pytest.raises(NavMeshError, match="cross"):
        triangles.triangulate(linework([square(1) * 2, square(1) * 2 + 1]))


@pytest.mark.parametrize("turn", [0, 30, 45, 89.999])
@pytest.mark.parametrize("offset", [0, 1000])
def test_a_hairline_corridor_leads_through(turn, offset):
    def placed(shape):
        return translate(rotate(shape, turn, origin=(0, 0)), offset, offset)

    room = placed(shapely.box(0, 0, 10, 10))
    width = 4 * NavMesh.from_shapes(room).tolerance
    walls = [placed(shapely.box(2, -1, 8, 5)), placed(shapely.box(3, 5 + width, 7, 11))]
    ends = placed(shapely.MultiPoint([(1, 4), (9, 4)])).geoms
    assert NavMesh.from_shapes(room, walls).find_path(*ends).length == pytest.approx(6 + 8**0.5)
