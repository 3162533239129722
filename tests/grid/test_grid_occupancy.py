import array
import math
from types import SimpleNamespace

import numpy as np
import pytest

from navmesh import Grid, NavMeshError

ROWS = [[0, -1, 100], [25, 26, 0]]


def message(data, width=3, height=2, turn=(0, 0, 0, 1)):
    origin = SimpleNamespace(
        position=SimpleNamespace(x=10.0, y=-20.0, z=0.0),
        orientation=SimpleNamespace(**dict(zip("xyzw", turn, strict=True))),
    )
    info = SimpleNamespace(resolution=0.5, width=width, height=height, origin=origin)
    return SimpleNamespace(info=info, data=data)


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        np.array(ROWS, np.int8),
        np.array(ROWS, float),
        np.ma.masked_equal(np.array(ROWS).astype(np.uint8), 255),
    ],
)
def test_an_array(rows):
    grid = Grid.from_occupancy(rows, 0.5, (1, 2))
    assert grid.walkable.tolist() == [[1, 0, 0], [1, 0, 1]]
    assert grid.center_of((2, 1)) == (2.25, 2.75)
    assert Grid.from_occupancy(rows, unknown="free").walkable.tolist() == [[1, 1, 0], [1, 0, 1]]
    assert Grid.from_occupancy(rows, threshold=0).walkable.tolist() == [[1, 0, 0], [0, 0, 1]]


@pytest.mark.parametrize(
    "kind", [tuple, lambda v: array.array("b", v), lambda v: np.int8(v).tobytes()]
)
def test_a_message(kind):
    data = kind(np.ravel(ROWS).tolist())
    grid = Grid.from_occupancy(message(data, turn=(0, 0, -(0.5**0.5), -(0.5**0.5))))
    assert grid.walkable.tolist() == [[1, 0, 0], [1, 0, 1]]
    assert grid.angle == pytest.approx(math.pi / 2)
    assert grid.center_of((2, 1)) == pytest.approx((9.25, -18.75))
    assert Grid.from_occupancy(message(data, turn=(0, 0, 0, 0))).angle == 0  # as it is left unset


@pytest.mark.parametrize(
    "occupancy, options, cause",
    [
        ([0, 0, 100], {}, "reshape"),
        ([[0, 101]], {}, r"cell \(1, 0\) has 101"),
        ([[0, 0.9]], {}, "whole number"),
        ([[0, math.nan]], {}, "nan"),
        (np.array([[0, 255]], np.uint8), {}, "np.int8"),
        ([[True]], {}, "booleans"),
        (np.broadcast_to(np.int8(0), (2**15, 2**15)), {}, "limit"),
        (ROWS, {"threshold": 0.25}, "percentage"),
        (ROWS, {"unknown": "open"}, "unknown"),
        (message([0] * 5), {}, "5 cells, and a size of 3 x 2"),
        (message([], 0, 0), {}, "0 cells"),
        (message([0] * 6, turn=(1, 0, 0, 0)), {}, "tilted"),
        (message([0] * 6), {"cell_size": 1}, "its own"),
    ],
)
def test_refusals(occupancy, options, cause):
    with pytest.raises(NavMeshError, match=cause):
        Grid.from_occupancy(occupancy, **options)
