"""The options of a query, and which of them go together."""

from typing import Any, NamedTuple

from ..core.arguments import as_budget, as_choice, as_count, as_distance, as_switch
from ..core.errors import NavMeshError
from .search.astar import HEURISTICS

METHODS = ("auto", "astar", "dijkstra", "jps", "bstar", "best-first", "hierarchical", "theta")
TILE_SIZE = 16


class Options(NamedTuple):
    """See `Grid.find_path`."""

    method: str = "auto"
    diagonal: bool = True
    heuristic: Any = None
    weight: float = 1.0
    tile_size: Any = None
    straighten: bool = False
    snap: float = 0.0
    partial: bool = False
    max_expansions: Any = None


def tightest_heuristic(diagonal: bool) -> str:
    """The largest estimate that never exceeds the true length."""
    return "octile" if diagonal else "manhattan"


def settle(given: Options, has_costs: bool) -> Options:
    """Check the options, and replace "auto" and each None by what it stands for."""
    method = as_choice(given.method, "method", METHODS)
    if given.diagonal is None:  # it would pass for False, which is not the default
        raise NavMeshError("diagonal must be True or False, not None")
    diagonal = as_switch(given.diagonal, "diagonal") and method != "bstar"
    weight = as_distance(given.weight, "weight")
    tuned = given.heuristic is not None or weight != 1
    if method == "auto":
        method = "jps" if diagonal and not tuned and not has_costs else "astar"
    if has_costs and method not in ("astar", "dijkstra"):
        raise NavMeshError(
            f"method {method!r} would ignore the grid's costs; use 'astar' or 'dijkstra'"
        )
    if not diagonal and method in ("jps", "theta"):
        raise NavMeshError(f"method {method!r} needs diagonal=True; 'astar' works without")
    if tuned and method != "astar":
        raise NavMeshError(f"heuristic and weight are options of method 'astar', not {method!r}")
    if given.tile_size is not None and method != "hierarchical":
        raise NavMeshError(f"tile_size is an option of method 'hierarchical', not {method!r}")
    heuristic = tightest_heuristic(diagonal) if given.heuristic is None else given.heuristic
    return Options(
        method,
        diagonal,
        as_choice(heuristic, "heuristic", HEURISTICS),
        weight,
        TILE_SIZE if given.tile_size is None else as_count(given.tile_size, "tile_size"),
        as_switch(given.straighten, "straighten"),
        as_distance(given.snap, "snap", infinite=True),
        as_switch(given.partial, "partial"),
        as_budget(given.max_expansions),
    )
