"""How much of a search a picture shows."""

from typing import Any

from ..core.arguments import as_count

_FRONT_SHARE = 40  # the front is this fraction of the whole search


def shown_steps(expanded: int, steps: Any) -> tuple[int, slice]:
    """The number of expansions to show, and the latest of them while the search is under way."""
    count = expanded if steps is None else min(as_count(steps, "steps", least=0), expanded)
    latest = expanded // _FRONT_SHARE + 1 if count < expanded else 0
    return count, slice(max(count - latest, 0), count)
