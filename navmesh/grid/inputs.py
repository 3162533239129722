"""Checks of the arrays and numbers that describe a grid."""

import contextlib
import math
import numbers
import reprlib
from typing import Any

import numpy as np

from ..core.arguments import MAX_COORDINATE
from ..core.errors import NavMeshError
from ..jit.structs import Array
from .extent import MAX_CELLS, Extent

OCCUPIED = 100  # in an occupancy grid, where 0 is free


def as_numbers(value: Any, name: str) -> Array:
    """An array of booleans or numbers."""
    if np.ma.is_masked(value):
        fill = "np.inf" if name == "costs" else "0"
        raise NavMeshError(f"{name} has masked cells; to block them, give array.filled({fill})")
    try:
        values = np.asarray(value)
    except (TypeError, ValueError):
        values = np.empty(0, object)
    if values.dtype.kind not in "biuf":
        raise NavMeshError(f"{name} must be booleans or numbers, not {reprlib.repr(value)}")
    return values


def check_cell_count(count: int, name: str) -> None:
    """Refuse too many cells."""
    if count > MAX_CELLS:
        raise NavMeshError(f"{name} has {count:,} cells; the limit is {MAX_CELLS:,}")


def as_flags(value: Any, name: str) -> Array:
    """A new boolean array, from booleans or from zeros and one other number."""
    values = as_numbers(value, name)
    check_cell_count(values.size, name)
    flags = np.not_equal(values, values.dtype.type(0), order="C")
    if values.dtype != bool and flags.any():
        top = values.max()
        is_plain = 0 < top < math.inf and top != OCCUPIED
        if not is_plain or np.count_nonzero(values == top) != np.count_nonzero(flags):
            raise NavMeshError(f"{name} must be true or false in each cell, {_advice(values)}")
    return flags


def _advice(values: Array) -> str:
    """What an array that is not two-valued probably is, and how to spell that."""
    low, top = values.min().item(), values.max().item()
    costs = "if they are costs, give Grid({}, costs=array)"
    if math.isnan(top):
        return "but holds NaN; to block those cells, give np.isfinite(array) or array > 0"
    if top == math.inf:
        return f"but holds inf; give np.isfinite(array), or {costs.format('np.isfinite(array)')}"
    found = f"but holds numbers from {low:g} to {top:g}"
    if low < 0 or top == OCCUPIED:
        occupancy = "for an occupancy grid, give array == 0 or use Grid.from_occupancy"
        return f"{found}; {occupancy}; or else give array > 0"
    middle = (low + top) / 2
    picture = f"for the light parts of a picture, give array > {middle:g}"
    return (
        f"{found}; {picture}; {costs.format('array > 0')}; for kinds of tile, np.isin(array, [...])"
    )


def as_walkable(value: Any) -> Array:
    """A new two-dimensional boolean array with at least one cell."""
    walkable = as_flags(value, "walkable")
    if walkable.ndim != 2 or not walkable.size:
        raise NavMeshError(f"walkable must have rows and columns, not shape {walkable.shape}")
    return walkable


def is_price(costs: Array) -> Array:
    """Which costs a walkable cell may have."""
    return (costs > 0) & (costs < MAX_COORDINATE)


def as_costs(value: Any, walkable: Array) -> Array:
    """An array with a cost for each cell. `inf` blocks; a blocked cell's may be anything."""
    values = as_numbers(value, "costs")
    if values.shape != walkable.shape:
        raise NavMeshError(f"costs must have shape {walkable.shape}, not {values.shape}")
    costs = values.astype(np.float64, copy=False)
    wrong = walkable & ~is_price(costs) & (costs != np.inf)
    if wrong.any():
        y, x = np.unravel_index(wrong.argmax(), wrong.shape)
        raise NavMeshError(
            f"costs must be above zero and below {MAX_COORDINATE:g}, or inf to block a cell, "
            f"but cell ({x}, {y}) has {costs[y, x]}"
        )
    return costs


def as_angle(value: Any) -> float:
    """A finite number of radians."""
    with contextlib.suppress(OverflowError):
        if isinstance(value, numbers.Real) and abs(float(value)) < MAX_COORDINATE:
            return float(value)
    raise NavMeshError(f"angle must be a finite number of radians, not {reprlib.repr(value)}")


def as_cells(value: Any, shape: tuple[int, ...]) -> Array:
    """An (n, 2) array of the x and y of cells on a grid of this shape, from one cell or many."""
    given = as_numbers(value, "cells")
    if given.shape in ((2,), (0,)):
        given = given.reshape(-1, 2)
    if given.dtype == bool or given.ndim != 2 or given.shape[1] != 2:
        raise NavMeshError(f"cells must be (x, y) or rows of (x, y), not {reprlib.repr(value)}")
    good = (given >= 0) & (given < shape[::-1]) & (given == np.floor(given))
    if not good.all():
        cell = tuple(given[good.all(axis=1).argmin()].tolist())
        raise NavMeshError(
            f"cells must be whole numbers on the {shape[1]} x {shape[0]} grid, not {cell}"
        )
    return given.astype(np.int64)


def rounding(extent: Extent, cell_size: float) -> float:
    """How far rounding can move a point of a grid, in cells. Refuses cells that it would blur."""
    largest = max(abs(extent.x), abs(extent.y)) + extent.width + extent.height
    if largest >= MAX_COORDINATE:
        raise NavMeshError(f"cell_size {cell_size:g} takes the grid past {MAX_COORDINATE:g}")
    least = max(1600 * math.ulp(largest), 1 / MAX_COORDINATE)
    if cell_size < least:
        raise NavMeshError(
            f"cell_size {cell_size:g} is too small for coordinates near {largest:g}; "
            f"it must be over {least:.2g}"
        )
    return max(1e-9, 16 * math.ulp(largest) / cell_size)
