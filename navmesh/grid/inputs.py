"""Checks of the arrays and numbers that describe a grid."""

import numbers
import reprlib
from typing import Any

import numpy as np

from ..core.arguments import MAX_COORDINATE
from ..core.errors import NavMeshError
from ..core.structs import Array
from .extent import MAX_CELLS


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
    """A new read-only array with a cost for each cell. Those of blocked cells may be anything."""
    values = _as_numbers(value, "costs")
    if values.shape != walkable.shape:
        raise NavMeshError(f"costs must have shape {walkable.shape}, not {values.shape}")
    costs = np.array(values, np.float64, order="C")
    wrong = walkable & ~is_price(costs)
    if wrong.any():
        y, x = np.unravel_index(wrong.argmax(), wrong.shape)
        raise NavMeshError(
            f"costs must be finite and above zero in walkable cells, "
            f"but cell ({x}, {y}) has {costs[y, x]}"
        )
    costs.flags.writeable = False
    return costs


def as_angle(value: Any) -> float:
    """A finite number of radians."""
    if isinstance(value, numbers.Real) and abs(float(value)) < MAX_COORDINATE:
        return float(value)
    raise NavMeshError(f"angle must be a finite number of radians, not {value!r}")
