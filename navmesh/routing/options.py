"""The options that say how to run a query."""

from collections.abc import Mapping
from math import inf
from typing import Any, NamedTuple, TypedDict

from ..core.arguments import (
    NO_LIMIT,
    Distances,
    Names,
    Point,
    Points,
    as_budget,
    as_distance,
    as_distance_rows,
    as_skip,
    as_switch,
    as_workers,
)
from ..jit.structs import Array
from ..scene.query_context import QueryContext, context_for
from ..scene.snapshot import Snapshot


class Options(TypedDict, total=False):
    """As users spell them; see `NavMesh.find_path` and `NavMesh.find_paths`."""

    method: str
    snap: float
    partial: bool
    radius: Distances
    costs: Mapping[str, float] | None
    avoid: Names
    max_expansions: int | None
    within: Distances
    via: Point | Points | None


class BatchOptions(Options, total=False):
    workers: int
    outside: str


class QueryOptions(NamedTuple):
    """Those that do not choose the context, checked."""

    snap: float = 0.0
    partial: bool = False
    budget: int = NO_LIMIT
    workers: int = 1
    skip: bool = False  # ends off the mesh are no error
    lines: bool = True
    tracing: bool = False
    within: Any = 0.0  # one distance, or an array with one for each goal
    via: Array | None = None
    limit: float = inf  # on the cost of a way to the nearest goal, or in a matrix


def checked(snapshot: Snapshot, given: Mapping[str, Any]) -> tuple[QueryContext, QueryOptions]:
    """Check a call's options."""
    for name in given.keys() - BatchOptions.__optional_keys__:
        known = ", ".join(BatchOptions.__annotations__)
        raise TypeError(f"there is no option {name!r}; the options are {known}")
    get = given.get
    options = QueryOptions(
        as_distance(get("snap", 0), "snap", infinite=True),
        as_switch(get("partial"), "partial"),
        as_budget(get("max_expansions")),
        as_workers(get("workers", 1)),
        as_skip(get("outside", "raise")),
        within=as_distance_rows(get("within", 0), "within"),
        via=None if get("via") is None else snapshot.base_map.frame.points(given["via"], "via"),
    )
    agent = get("radius", 0), get("costs"), get("avoid", ())
    return context_for(snapshot, get("method", "shortest"), *agent), options
