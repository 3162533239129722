"""One query between points on the mesh, without the arrays of a batch."""

from typing import Any

from ..core.batch import FOUND, NO_WAY
from ..results.path import Path
from ..scene.query_context import QueryContext
from ..search.query import route_by
from ..surface.single import Single, route_on_ground


def one_search(
    context: QueryContext, ends: tuple[float, ...], budget: int
) -> tuple[int, Path | None]:
    """The status and the path of a query, which may have links, a budget or heights."""
    engine = context.engine_within(budget)
    work = engine.workspace.of_thread()
    mode = context.travel_mode()
    if len(ends) == 4:
        found: Any = work
        status, length, cost = route_by(mode, engine, context.locator, work, ends, budget)
    else:
        found, run = Single.of_thread(), context.route_on_ground
        if engine is not context.engine:
            run = route_on_ground(mode, engine, context.placer.locator)
        status, length, cost = run(mode, work, found, ends, budget)
    work.shrink()
    if status >= NO_WAY:
        return status, None
    line, links = (
        found.out.copy_rows(),
        tuple(found.link_legs.view().tolist()) if context.links else (),
    )
    return status, Path(context.provenance, line, length, cost, status == FOUND, links)
