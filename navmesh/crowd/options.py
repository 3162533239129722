"""Checking what describes new agents. Each option is one value, or one for each agent."""

import math
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.errors import NavMeshError
from ..jit.structs import Array
from ..scene.query_context import as_area_choices
from ..scene.snapshot import Snapshot
from .scenery import Kind

_LEAST, _MOST = 1e-9, 1e9  # their squares must fit the 32 bits that steering uses
_RULES = {
    "positive": (_LEAST, f"a number from {_LEAST:g} to {_MOST:g}"),
    "distance": (0.0, f"a number from 0 to {_MOST:g}"),
    "any": (-_MOST, f"a number from {-_MOST:g} to {_MOST:g}"),
}


def per_agent(value: Any, name: str, count: int, rule: str, *, infinite: bool = False) -> Array:
    """A number for each of `count` agents."""
    least, wanted = _RULES[rule]
    try:
        numbers = np.asarray(value)
    except ValueError:
        numbers = np.asarray(None)
    if numbers.dtype.kind not in "fiu" or numbers.ndim > 1:
        raise NavMeshError(f"{name} must be {wanted}, or one each, not {reprlib.repr(value)}")
    if numbers.ndim and len(numbers) != count:
        raise NavMeshError(f"{name} must have one value or {count}, not {len(numbers)}")
    good = (numbers >= least) & ((numbers <= _MOST) | (infinite & (numbers == math.inf)))
    if not good.all():
        row = int(good.argmin())
        where = f" in row {row}" if numbers.ndim else ""
        raise NavMeshError(f"{name} must be {wanted}, not {numbers.flat[row]}{where}")
    return np.broadcast_to(numbers.astype(np.float64), count)


def _spread(value: Any, name: str, count: int, is_one: bool) -> list[Any]:
    if is_one:
        return [value]
    if len(value) != count:
        raise NavMeshError(f"{name} must have one value or {count}, not {len(value)}")
    return list(value)


def kinds_of(snapshot: Snapshot, avoid: Any, costs: Any, count: int) -> tuple[list[Kind], Array]:
    """The distinct kinds among some agents, and which each is.

    A flat list of names in `avoid` is for all; a list of lists has one for each agent.
    """
    lists = list, tuple, np.ndarray
    is_flat = not isinstance(avoid, lists) or all(isinstance(name, str) for name in avoid)
    avoids = _spread(avoid, "avoid", count, is_flat)
    prices = _spread(
        costs, "costs", count, isinstance(costs, Mapping) or not isinstance(costs, lists)
    )
    kinds: dict[Kind, int] = {}
    numbers = []
    for row in range(max(len(avoids), len(prices)) if count else 0):
        names = avoids[row % len(avoids)]
        try:
            priced, shut = as_area_choices(
                snapshot, prices[row % len(prices)], () if names is None else names
            )
        except NavMeshError as error:
            if len(avoids) == len(prices) == 1:
                raise
            raise NavMeshError(f"in row {row}, {error}") from None
        numbers.append(kinds.setdefault(Kind(shut, tuple(sorted(priced.items()))), len(kinds)))
    return list(kinds), np.broadcast_to(np.array(numbers, np.int64), count)
