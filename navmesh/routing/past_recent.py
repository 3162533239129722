"""Paths that need no patch for the obstacles that were added lately.

Obstacles only lengthen ways. So a shortest path on the map without some of them is still the
shortest if it passes clear of those. If not, it is searched for again, past the ones that it met.
"""

from collections.abc import Callable
from math import inf
from typing import Any, NoReturn

import numpy as np
import shapely

from ..core.arguments import NO_LIMIT, XY
from ..core.batch import FOUND
from ..core.runs import norms
from ..jit.structs import Array
from ..mesh.query.settle import ON
from ..results.answers import Answers
from ..results.path import Path
from ..scene.placing import Endpoints
from ..scene.provenance import MeshProvenance
from ..scene.query_context import QueryContext
from ..scene.recent import Recent
from ..scene.snapshot import Snapshot
from .endpoints import place_rows
from .options import QueryOptions
from .routes import find_routes
from .single import one_search

# In the time that one path is checked, a batch finds so many, or a search minds so many extras.
_ROWS, _EXTRAS = 4, 100


class MustPatch(Exception):
    """Only the patched mesh can answer."""


def provenance_at(snapshot: Snapshot, settled: MeshProvenance) -> MeshProvenance:
    """The same agent on a later snapshot."""
    return MeshProvenance(snapshot, settled.radius, settled.avoid, settled.prices)


def path_past(recent: Recent, context: QueryContext, start: XY, goal: XY) -> Path | None:
    """As `routes_past`, but quicker, for one path between points on the mesh; or else None."""
    path = None

    def search(context: QueryContext, _rows: Any = None) -> Array:
        nonlocal path
        path = one_search(context, start + goal, NO_LIMIT)[1]
        return np.array([path and shapely.linestrings(path.line)])

    _spend(recent, context, 1)
    _detour(recent, context, search(context), search)
    return path


def routes_past(
    recent: Recent, context: QueryContext, starts: Array, goals: Array, options: QueryOptions
) -> Answers:
    """As `find_routes` on the latest snapshot, given a context of the settled one."""
    _spend(recent, context, 1 + max(len(starts), len(goals)) / _ROWS)
    if options.budget < NO_LIMIT or options.via is not None or np.any(options.within):
        raise MustPatch
    here, there = place_rows(context, starts, goals, options)
    whole = options._replace(lines=True, partial=False)
    answers = find_routes(context, here, there, whole)
    failed = answers.rows["status"] != FOUND
    if (options.partial and failed.any()) or any(
        _may_move(recent, context, ends, failed) for ends in (here, there)
    ):
        _give_up(recent, context)

    def search(context: QueryContext, rows: Array) -> Array:
        nonlocal answers
        again = find_routes(context, here.take(rows), there.take(rows), whole)
        answers = answers.with_rows((rows, again))
        return _lines(again)

    _detour(recent, context, _lines(answers), search)
    return answers


def _spend(recent: Recent, context: QueryContext, work: float) -> None:
    if not recent.spend(context.agent_mesh, work):
        raise MustPatch


def _give_up(recent: Recent, context: QueryContext) -> NoReturn:
    recent.spend(context.agent_mesh, inf)
    raise MustPatch


def _may_move(recent: Recent, context: QueryContext, ends: Endpoints, failed: Array) -> bool:
    """Whether an end that has no line from its own point may be placed otherwise after a patch."""
    rows = np.flatnonzero((failed | (ends.states != ON)) & ~np.isnan(ends.given[:, 0]))
    if not len(rows):
        return False
    ends = ends.take(rows)
    points, steps = shapely.points(ends.given[:, :2]), norms(ends.moved[:, :2] - ends.given[:, :2])
    return recent.met_by(points, context.agent_mesh.radius, steps).size > 0


def _lines(answers: Answers) -> Array:
    """Each row's line in plan, or None."""
    lines, counts = np.full(len(answers.rows), None), answers.rows["count"]
    if len(answers.points):
        shapely.linestrings(
            answers.points[:, :2], indices=np.arange(len(lines)).repeat(counts), out=lines
        )
    return lines


def _detour(
    recent: Recent,
    context: QueryContext,
    lines: Array,
    search: Callable[[QueryContext, Array], Array],
) -> None:
    """Search some rows again, past more and more parts, until no line meets a part beyond those."""
    rows, known = np.arange(len(lines)), frozenset[int]()
    while True:
        which, parts = recent.met_by(lines, context.agent_mesh.radius).tolist()
        if known.issuperset(parts):
            return
        rows = rows[
            sorted({row for row, part in zip(which, parts, strict=True) if part not in known})
        ]
        known = known.union(parts)
        is_exact = context.is_plain and not context.frame.ground
        engine = recent.engine_past(context.agent_mesh, known) if is_exact else None
        if not engine:
            _give_up(recent, context)
        _spend(recent, context, len(rows) * (0.5 + len(engine.extras) / _EXTRAS))
        lines = search(context.with_engine(engine), rows)
        if engine.has_failed:
            _give_up(recent, context)
