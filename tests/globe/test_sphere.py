"""The geometry that kernels use on a globe, against exact fractions and pyproj."""

from fractions import Fraction

import numpy as np
import pyproj

from navmesh.core.atlas import CENTRES, HALF, faces_toward, to_atlas, to_vectors, unit
from navmesh.core.geometry import between, distance, orient
from navmesh.core.sphere import EARTH
from navmesh.jit.decorators import kernel
from navmesh.jit.structs import Array, Struct, array
from navmesh.jit.variants import Globe

BALL = Globe(2e6, 0.0)


class Rows(Struct):
    points: Array = array(np.float64)
    found: Array = array(np.float64)


class Job(Struct):
    rows: Rows


@kernel
def _measure(job: Job) -> None:
    p, found = job.rows.points, job.rows.found
    for i in range(len(found) // 4):
        ax, ay, bx, by = p[6 * i], p[6 * i + 1], p[6 * i + 2], p[6 * i + 3]
        found[4 * i] = orient(ax, ay, bx, by, p[6 * i + 4], p[6 * i + 5])
        found[4 * i + 1] = distance(ax, ay, bx, by)
        found[4 * i + 2], found[4 * i + 3] = between(ax, ay, bx, by, 0.3)


def measured(globe, a, b, c=None):
    rows = Rows(points=np.hstack([a, b, a if c is None else c]), found=np.empty(4 * len(a)))
    _measure(Job(rows=rows.put_on(globe)))
    found = rows.found.reshape(-1, 4)
    return found[:, 0], found[:, 1], found[:, 2:]


def placed(vectors):
    return to_atlas(vectors, faces_toward(vectors))


def pairs(count):
    """Ends from a millimetre apart to a millimetre short of antipodes."""
    random = np.random.default_rng(0)
    a, step = random.normal(size=(2, count, 3))
    b = random.choice([-1, 1], (count, 1)) * a + 10 ** random.uniform(-10, 1, (count, 1)) * step
    return placed(a), placed(b)


def test_one_kernel_serves_the_plane_and_each_globe():
    a, b = CENTRES[:1], CENTRES[:1] + (HALF, 0)
    for _ in range(2):
        assert measured(None, a, b)[1] == HALF
        assert measured(BALL, a, b)[1] == BALL.radius * np.pi / 4
        assert abs(measured(EARTH, a, b)[1] / (EARTH.radius * np.pi / 4) - 1) < 1e-3


def test_the_sign_of_orient_is_exact():
    a, b = pairs(600)
    c = measured(EARTH, a, b)[2]  # in line, but for rounding
    c[::7] = b[::7]
    expected = []
    for rows in np.stack([to_vectors(p) for p in (a, b, c)], axis=1).tolist():
        p, q, r = (np.array([Fraction(value) for value in row]) for row in rows)
        volume = sum(p * (np.roll(q, -1) * np.roll(r, 1) - np.roll(q, 1) * np.roll(r, -1)))
        expected.append((volume > 0) - (volume < 0))
    assert np.sign(measured(EARTH, a, b, c)[0]).tolist() == expected
    assert set(expected) == {-1, 0, 1}


def test_distances_are_within_the_stated_share_of_geodesics():
    a, b = pairs(20_000)
    places = []
    for x, y, z in (to_vectors(p).T for p in (a, b)):
        places += np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]).tolist()
    true = pyproj.Geod(ellps="WGS84").inv(*map(np.array, places))[2]
    assert (np.abs(measured(EARTH, a, b)[1] - true) < 0.00085 * true + 1e-8).all()


def test_great_circles_are_exactly_shortest():
    a, b = pairs(20_000)
    _, whole, middle = measured(EARTH, a, b)
    aside = np.random.default_rng(1).normal(size=(len(a), 3)) * 1e-3
    excess = [
        measured(EARTH, a, c)[1] + measured(EARTH, c, b)[1] - whole
        for c in (middle, placed(unit(to_vectors(middle)) + aside))
    ]
    assert np.abs(excess[0]).max() < 1e-3 and np.median(np.abs(excess[0])) < 1e-8
    assert excess[1].min() > -1e-7
