"""Whether an obstacle would cut ways, without adding it."""

import numpy as np

from ..core.runs import gathered
from ..jit.structs import Array
from ..mesh.edit.overlay import Overlay
from ..mesh.edit.parting import part, parting_of
from ..mesh.query.settle import WEDGED
from ..scene.placing import Endpoints
from ..scene.query_context import QueryContext, context_for
from .connectivity import are_reachable, components_of, link_map, onward_from

_MOST_SIDES = 512  # every pair of a shape's sides is tried
_ARCS = 0.01  # of the radius: more than arcs stick out, and than a tight gap is given


def would_block(
    context: QueryContext, shape: Overlay, points: Array, starts: Array, goals: Array
) -> Array:
    """For each row, whether it has a way that a shape would take. Rows name their two points."""
    ends = context.placer.place(points)
    found = _by_contacts(context, shape, ends, starts, goals)
    if found is not None:
        return found
    # It comes down to rounding or to how arcs are drawn, so do what an edit does, on a copy.
    snapshot = context.snapshot
    trial = snapshot.with_overlay(
        snapshot.overlay.plus(shape), agent_meshes=snapshot.agent_meshes.copy()
    )
    after = context_for(trial, radius=context.agent_mesh.radius, avoid=context.provenance.avoid)
    later = after.placer.place(points)
    had_way = are_reachable(context, ends.take(starts), ends.take(goals))
    return had_way & ~are_reachable(after, later.take(starts), later.take(goals))


def _by_contacts(
    context: QueryContext, shape: Overlay, ends: Endpoints, starts: Array, goals: Array
) -> Array | None:
    """The answer if a slightly smaller and a slightly larger shape agree on it, or else None."""
    if context.mesh.globe:
        return None
    base_map, agent_mesh, links = context.snapshot.base_map, context.agent_mesh, context.links
    sides = shape.loops(base_map.map_mesh.tolerance)[0].edges()
    sides = sides[(sides[:, :2] != sides[:, 2:]).any(axis=1)]
    wedged = ends.states == WEDGED  # such a point has no place, and reaches only itself
    if base_map.ground or len(sides) > _MOST_SIDES or (wedged[starts] & wedged[goals]).any():
        return None
    gap = max(shape.gaps[0], context.snapshot.overlay.gaps.max(initial=0), base_map.tolerance)
    distance = base_map.clearance(agent_mesh.radius, gap).distance
    near, far = (
        max((1 - _ARCS) * distance, context.mesh.tolerance / 4),
        (1 + _ARCS) * distance + 8 * gap,
    )
    located = ends.located
    places = np.concatenate([located.places, links.starts, links.ends]) if links else located.places
    job, count = parting_of(sides, places, far), len(located.places)
    part(context.mesh, agent_mesh.wall_order, job, near)

    # An end that is off the mesh by a little is moved onto it; a link's end, by up to the radius.
    play = np.full(len(places), 2 * distance)
    play[:count] = np.hypot(*(ends.given[located.owners] - _points(located.places)).T)
    play += 4 * base_map.slack
    is_clear, is_covered = job.gaps > far + play, job.gaps < near - play
    is_clear[count:] = job.gaps[count:] > far + 4 * base_map.slack
    if not (is_clear | is_covered).all():
        return None

    here, there, rows = _pairs(located.offsets, starts, goals)

    def have_way(codes: Array, usable: Array) -> Array:
        joined = codes[here] == codes[there]
        if links:
            open_links = usable[count:].reshape(2, -1).all(axis=0)
            onward = link_map(*codes[count:].reshape(2, -1)[:, open_links])
            for code in np.unique(codes[here[~joined]]).tolist():
                reached = np.isin(codes[there], list(onward_from(onward, code)))
                joined |= (codes[here] == code) & reached
        return np.bincount(rows[joined & usable[here] & usable[there]], minlength=len(starts)) > 0

    kept = have_way(job.codes, is_clear)
    if job.doubts:
        part(context.mesh, agent_mesh.wall_order, job, far)
        if (kept != have_way(job.codes, is_clear)).any():
            return None
    return have_way(components_of(context, places), np.ones(len(places), bool)) & ~kept


def _points(places: Array) -> Array:
    return np.column_stack([places["x"], places["y"]])


def _pairs(offsets: Array, starts: Array, goals: Array) -> tuple[Array, Array, Array]:
    """Each place of each row's start with each of its goal's, and the row."""
    here, cuts = gathered(offsets, starts)
    rows = np.arange(len(starts)).repeat(cuts[1:] - cuts[:-1])
    there, cuts = gathered(offsets, goals[rows])
    counts = cuts[1:] - cuts[:-1]
    return here.repeat(counts), there, rows.repeat(counts)
