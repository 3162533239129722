"""`navmesh.warm_up`."""

import contextlib
import tempfile
from collections.abc import Callable
from pathlib import Path

from ..core.progress import progress_bar
from ..jit.cache import sharing
from .features import exercise, rows_for
from .team import finished_rows, team, team_size


class _NotCached(Exception):
    pass


def warm_up(*features: str, progress: bool = True) -> None:
    """Compile everything now, on all cores, and load it, so that no later call has to.

    What is in the cache is only loaded. On a terminal it shows its `progress`.

    Parameters
    ----------
    *features : str
        Only these, of "mesh", "areas", "links", "prepare", "regions", "crowd", "floors", "bake",
        "globe" and "grid". All but the last include "mesh".
    """
    left = rows_for(features)
    with progress_bar("warming up", len(left), show=progress) as bar:

        def run(row: int) -> None:
            exercise(row)
            left.remove(row)
            bar.update()

        for row in list(left):
            with contextlib.suppress(_NotCached), sharing(None, _refuse):
                run(row)
        if size := team_size(len(left)):
            _run_with_team(list(left), size, run, lambda: bar.update(0))
        # If a worker met a fault, it comes up again here, where the caller can see it.
        for row in list(left):
            run(row)


def _refuse(_name: str) -> None:
    raise _NotCached


def _run_with_team(
    rows: list[int], size: int, run: Callable[[int], None], tick: Callable[[], None]
) -> None:
    """Run each row once a worker has compiled it. A temporary folder stands in for a bad cache."""
    try:
        temporary = tempfile.TemporaryDirectory(prefix="navmesh-", ignore_cleanup_errors=True)
    except OSError:
        return
    exchange = Path(temporary.name)
    with temporary, sharing(exchange), team(exchange, rows, size) as workers:
        for row in finished_rows(exchange, rows, workers, tick):
            run(row)
