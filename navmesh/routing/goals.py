"""Routes to goals that are shapes or have a range, and routes through waypoints."""

from functools import reduce

import numpy as np
import shapely

from ..core.arguments import NO_LIMIT, row_count
from ..core.batch import FOUND, GOAL_OFF, NO_WAY, PART_WAY, START_OFF, run_rows
from ..core.errors import NavMeshError
from ..core.runs import offsets_of
from ..jit.structs import Array
from ..mesh.outline import wall_ends
from ..mesh.query.places import Places, part_sides
from ..mesh.query.probe import Probe
from ..mesh.query.settle import LOST, WEDGED
from ..results.answers import Answers
from ..scene.off_mesh import refuse_lost
from ..scene.placing import Endpoints
from ..scene.query_context import QueryContext
from ..scene.sites import Given, Sites, place_sites
from .connectivity import reached_from
from .endpoints import REMEDIES, place_rows, with_margins
from .floods import ways_to
from .options import QueryOptions
from .routes import find_routes, staying

MAX_WAYPOINTS = 10_000


def route_rows_to(
    context: QueryContext,
    starts: Array,
    goals: Given,
    options: QueryOptions,
    *,
    batch: bool = True,
) -> Answers:
    """Place and answer each row, whatever its goal is. One start or goal stands for all."""
    if goals.shapes is None and not np.any(options.within) and options.via is None:
        ends = place_rows(context, starts, goals.points, options, batch=batch)
        return find_routes(context, *ends, options)
    count = row_count(starts, goals.points)
    here = context.placer.place(starts, options.snap).take(np.arange(count) % max(len(starts), 1))
    sites, site_of = _distinct(context, goals, count, options)
    if not options.skip:
        ends_of = {} if options.partial else {"goal": sites.ends.take(site_of)}
        refuse_lost(context.placer, REMEDIES, batch=batch, start=here, **ends_of)
    ways: list[tuple[Answers | None, Endpoints]] = [(None, here)]
    for sides in _waypoints(context, options):
        stops = [side.take(np.zeros(count, np.int64)) for side in sides]
        ways = [
            (_best([(way, find_routes(context, at, stop, options)) for way, at in ways]), stop)
            for stop in stops
        ]
    return _best([(way, _to_each(context, at, sites, site_of, options)) for way, at in ways])


def _best(choices: list[tuple[Answers | None, Answers]]) -> Answers:
    """Of some ways, each with its next leg, the best for each row."""
    return reduce(
        Answers.or_better, (leg if way is None else way.then(leg) for way, leg in choices)
    )


def _waypoints(context: QueryContext, options: QueryOptions) -> list[list[Endpoints]]:
    """Each waypoint's sides. One on a thin wall is left by the side that it was reached on."""
    if options.via is None:
        return []
    if len(options.via) > MAX_WAYPOINTS:
        raise NavMeshError(f"via is past the limit of {MAX_WAYPOINTS:,} points")
    stops = context.placer.place(options.via, options.snap)
    refuse_lost(context.placer, ("snap",), via=stops)
    if (stops.located.counts > 1).any():
        part_sides(context.mesh, Probe.of_thread(), stops.located)
    places, offsets = stops.located.places, stops.located.offsets
    found = []
    for row in range(len(options.via)):
        stop = stops.take(np.array([row]))
        sides = [
            Endpoints.at(
                Places(offsets=np.arange(2), places=places[side : side + 1]), stop.given.shape[1]
            )
            for side in range(offsets[row], offsets[row + 1])
        ]
        found.append(sides if len(sides) > 1 else [stop])
    return found


def _distinct(
    context: QueryContext, goals: Given, count: int, options: QueryOptions
) -> tuple[Sites, Array]:
    """The different goals, and each row's among them. Rows with one goal share a flood."""
    within, firsts = np.broadcast_to(options.within, count), np.arange(min(count, 1))
    rows, site_of = np.arange(count) % max(len(goals.points), 1), np.zeros(count, np.int64)
    if len(goals.points) > 1 or np.ndim(options.within):
        keys = np.column_stack([goals.points[rows], within, np.zeros(count)])
        if goals.shapes is not None:
            names = [name or b"" for name in shapely.to_wkb(goals.shapes)]
            keys[:, -1] = np.unique(np.array(names, object), return_inverse=True)[1][rows]
        _, firsts, site_of = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    return place_sites(
        context.placer, goals.take(rows[firsts]), options.snap, within[firsts]
    ), site_of


def _to_each(
    context: QueryContext, starts: Endpoints, sites: Sites, site_of: Array, options: QueryOptions
) -> Answers:
    shaped = shapely.is_geometry(sites.shapes)[site_of]
    plain, rest = np.flatnonzero(~shaped), np.flatnonzero(shaped)
    rest = rest[np.argsort(site_of[rest], kind="stable")]
    groups = np.split(rest, np.unique(site_of[rest], return_index=True)[1])[1:]
    alone = options._replace(workers=1) if len(groups) > 1 else options

    def run(index: int, _end: int) -> tuple[int, tuple[Array, Answers]]:
        rows = groups[index]
        site = sites.take(site_of[rows[:1]])
        return index + 1, (rows, _to_shape(context, starts.take(rows), site, alone))

    parts = run_rows(len(groups), run, options.workers)
    if len(plain):
        ends = starts.take(plain), sites.ends.take(site_of[plain])
        parts.append((plain, find_routes(context, *ends, options)))
    return parts[0][1] if len(parts) == 1 else Answers.no_way(len(site_of)).with_rows(*parts)


def _to_shape(
    context: QueryContext, starts: Endpoints, site: Sites, options: QueryOptions
) -> Answers:
    answers = to_sites(context, starts, site, options)
    failed = np.flatnonzero(answers.rows["status"] == NO_WAY)
    if options.partial and len(failed) and context.frame.ground:
        point = site.ends._replace(states=np.array([LOST])).take(0 * failed)
        near = find_routes(context, starts.take(failed), point, options)
        return answers.with_rows((failed, near))
    if options.partial and len(failed):
        near = _approach(context, starts.take(failed), site.shapes[0], options)
        return answers.with_rows((failed, near))
    if site.ends.states[0] == LOST:
        answers.rows[failed] = np.nan, np.nan, 0, -1, GOAL_OFF
    return answers


def to_sites(
    context: QueryContext,
    starts: Endpoints,
    sites: Sites,
    options: QueryOptions,
    *,
    inward: bool = True,
) -> Answers:
    """Each start's way to the cheapest of some sites, or if not `inward` the cost of coming."""
    # A flood gives the shortest way. Other searches go to the end that it chose.
    other = context.method != "shortest" or options.budget < NO_LIMIT or options.tracing
    again = other or len(context.prices) > 0
    holders = sites.holding(starts.given, context.mesh.tolerance)
    there = np.flatnonzero((holders >= 0) & (starts.states != LOST))
    located = starts.places
    if len(there):
        outside = holders[located.owners] < 0
        located = Places.of(located.places[outside], located.owners[outside], len(holders))
    lines, limit = options.lines or again, options.limit * (1.05 if again else 1)
    answers = ways_to(context, located, sites, lines=lines, limit=limit, inward=inward)
    rows, goals = np.flatnonzero(answers.rows["status"] == FOUND), answers.rows["goal"].copy()
    lasts = answers.points[offsets_of(answers.rows["count"])[rows + 1] - 1] if again else None
    if len(rows):
        answers = with_margins(context, answers, starts, sites.ends.take(goals))
    if lasts is not None and len(rows):
        points = ~shapely.is_geometry(sites.shapes)[goals[rows]]
        lasts[points] = sites.ends.given[goals[rows[points]]]
        ends = starts.take(rows), context.placer.place(lasts, options.snap)
        found = find_routes(context, *(ends if inward else ends[::-1]), options)
        found.rows["goal"] = goals[rows]
        answers = answers.with_rows((rows, found if other else answers.take(rows).or_better(found)))
    if len(there):
        still = staying(starts.given[there], options.lines)
        still.rows["goal"] = holders[there]
        answers = answers.with_rows((there, still))
    answers = answers.within(options.limit)
    answers.rows[starts.states == LOST] = np.nan, np.nan, 0, -1, START_OFF
    return answers


def _approach(
    context: QueryContext, starts: Endpoints, shape: shapely.Geometry, options: QueryOptions
) -> Answers:
    """The ways to where each start can get nearest to a shape that it cannot reach."""
    mesh, answers = context.mesh, Answers.no_way(len(starts.given))
    walls = np.flatnonzero(mesh.edges["twin"] < 0)
    lines = shapely.linestrings(wall_ends(mesh, walls).reshape(-1, 2, 2))
    components = mesh.polygons["component"][mesh.edges["polygon"][walls]]
    gaps, least = shapely.distance(shape, lines), np.full(len(starts.given), np.inf)
    for rows, reached in reached_from(context, starts.places):
        gap = gaps[reached[components]].min()
        site = place_sites(
            context.placer,
            Given(np.zeros((1, 2)), np.array([shape])),
            within=gap + 4 * mesh.tolerance,
        )
        rows = rows[gap < least[rows]]
        least[rows] = gap
        answers = answers.with_rows((rows, to_sites(context, starts.take(rows), site, options)))
    stuck = np.flatnonzero(starts.states == WEDGED)
    answers = answers.with_rows((stuck, staying(starts.given[stuck], options.lines)))
    answers.rows["status"][answers.rows["status"] == FOUND] = PART_WAY
    return answers
