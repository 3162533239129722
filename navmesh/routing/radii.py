"""Batches with a radius for each row, which are one batch for each radius."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from ..core.arguments import as_distance_rows, radius_groups
from ..core.errors import rows_of
from ..jit.structs import Array
from ..results.answers import Answers
from ..results.paths import Paths
from ..scene.provenance import MeshProvenance
from ..scene.query_context import QueryContext
from ..scene.snapshot import Snapshot
from .options import QueryOptions, checked

T = TypeVar("T")
Ask = Callable[[QueryContext, QueryOptions, Any], T]  # the last is an index of the rows to answer


def count_of_rows(radius: Any, count: int) -> int:
    """The rows of a call, where one row of points stands for all radii."""
    return np.size(as_distance_rows(radius, "radius")) if count == 1 else count


def some(values: Array, rows: Any) -> Array:
    """Some rows, where one stands for all."""
    return values if len(values) == 1 else values[rows]


def by_radius(
    snapshot: Snapshot, given: Mapping[str, Any], count: int, ask: Ask[T], *ends: str
) -> list[tuple[Any, MeshProvenance, T]]:
    """Ask for the rows of each radius. `ends` names the arguments that have those rows."""
    radius = given.get("radius", 0)
    if not np.iterable(radius):
        context, options = checked(snapshot, given)
        return [(slice(None), context.provenance, ask(context, options, slice(None)))]
    parts = []
    for size, rows in radius_groups(radius, count_of_rows(radius, count)):
        context, options = checked(snapshot, {**given, "radius": size})
        with rows_of(rows, *ends):
            parts.append((rows, context.provenance, ask(context, options, rows)))
    return parts


def joined_paths(parts: list[tuple[Any, MeshProvenance, Answers]], *, goals: bool = False) -> Paths:
    """The answers for all radii, in the order of the rows. With `goals`, they name their goals."""
    rows, provenance, answers = parts[0]
    provenances = None
    if not isinstance(rows, slice):
        count = sum(len(rows) for rows, _, _ in parts)
        spread = [
            (rows, one.take(np.arange(len(rows)) % max(len(one.rows), 1))) for rows, _, one in parts
        ]
        answers, provenances = Answers.no_way(count).with_rows(*spread), np.empty(count, object)
        for rows, own, _ in parts:
            provenances[rows] = own
    paths = answers.paths(provenance)
    paths.provenances = provenances
    paths.goal_index = answers.rows["goal"].astype(np.int64) if goals else None
    return paths


def joined_rows(parts: list[tuple[Any, Array]]) -> Array:
    """The arrays for all radii, in the order of the rows."""
    rows, first = parts[0]
    if isinstance(rows, slice):
        return first
    whole = np.empty((sum(len(rows) for rows, _ in parts), *first.shape[1:]), first.dtype)
    for rows, values in parts:
        whole[rows] = values
    return whole
