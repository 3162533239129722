"""Checks of the arrays and numbers that describe a grid."""

import math
import numbers
import reprlib
from typing import Any

import numpy as np

from ..core.arguments import MAX_COORDINATE
from ..core.errors import NavMeshError
from ..jit.structs import Array
from .extent import MAX_CELLS, Extent


def _as_numbers(value: Any, name: str) -> Array:
    try:
        values = np.asarray(value)
    except (TypeError, ValueError):
        values = np.empty(0, object)
    if values.dtype.kind not in "biuf":
        raise NavMeshError(f"{name} must be booleans or numbers, not {reprlib.repr(value)}")
    return values


def as_flags(value: Any, name: str) -> Array:
    """A new boolean array, true where `value` is not zero."""
    values = _as_numbers(value, name)
    if values.size > MAX_CELLS:
        raise NavMeshError(f"{name} has {values.size:,} cells; the limit is {MAX_CELLS:,}")
    if values.dtype.kind == "f" and np.isnan(values).any():
        raise NavMeshError(f"{name} must not hold NaN")
    if values.dtype.kind in "if" and values.min(initial=0) < 0:
        raise NavMeshError(f"{name} has negative numbers; for an occupancy grid, give grid == 0")
    return np.not_equal(values, values.dtype.type(0), order="C")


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
    """An array with a cost for each cell. Those of blocked cells may be anything."""
    values = _as_numbers(value, "costs")
    if values.shape != walkable.shape:
        raise NavMeshError(f"costs must have shape {walkable.shape}, not {values.shape}")
    costs = values.astype(np.float64, copy=False)
    wrong = walkable & ~is_price(costs)
    if wrong.any():
        y, x = np.unravel_index(wrong.argmax(), wrong.shape)
        raise NavMeshError(
            f"costs must be finite and above zero in walkable cells, "
            f"but cell ({x}, {y}) has {costs[y, x]}"
        )
    return costs


def as_angle(value: Any) -> float:
    """A finite number of radians."""
    if isinstance(value, numbers.Real) and abs(float(value)) < MAX_COORDINATE:
        return float(value)
    raise NavMeshError(f"angle must be a finite number of radians, not {value!r}")


def as_cells(value: Any, shape: tuple[int, ...]) -> Array:
    """An (n, 2) array of the x and y of cells on a grid of this shape, from one cell or many."""
    given = _as_numbers(value, "cells")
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
