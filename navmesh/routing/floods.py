"""Setting up a flood from some sites, with a query's links and prices."""

from math import inf

import numpy as np
import shapely

from ..jit.structs import Array
from ..mesh.query.clip import SEED
from ..mesh.query.places import Places, given_points
from ..mesh.query.probe import PLACE
from ..results.answers import Answers
from ..scene.query_context import QueryContext
from ..scene.sites import Sites
from ..search.flood import Targets, make_targets
from ..search.spread import HOP, Spread, run_spread
from ..search.spread_paths import Ways, ways_back
from .connectivity import components_of
from .endpoints import margins

FINE, COARSE = 0.01, 0.04  # the spacing of crossings on a border, over their distance from a site


def flood_from(
    context: QueryContext,
    sites: Sites,
    limit: float,
    *,
    inward: bool,
    targets: Places | None = None,
    fineness: float = FINE,
) -> Spread:
    """A flood to some targets, or else to everywhere. If `inward`, walks lead to the sites."""
    job = Spread(mesh=context.mesh, prices=context.prices, seeds=_seeds(context, sites))
    job.limit, job.keeps_views = limit * (1 + 1e-12) + context.mesh.tolerance, targets is None
    entries, exits, hops = np.zeros(0, PLACE), np.zeros(0, PLACE), np.zeros(0, HOP)
    if links := context.links:
        entries, exits = (links.ends, links.starts) if inward else (links.starts, links.ends)
        hops = np.zeros(len(entries), HOP)
        hops["cost"], hops["length"], hops["back"] = links.costs, links.lengths, -1
        # A link that touches down inside a shape has arrived.
        holders = sites.holding(
            given_points(entries, context.frame.dimensions), context.mesh.tolerance
        )
        job.seeds = np.append(job.seeds, _point_seeds(entries[holders >= 0], holders[holders >= 0]))
    if len(context.prices) and len(job.seeds):
        job.mesh = context.borders.mesh
        sides = _crossings(context, sites, exits, limit, fineness)
        back, steps = np.arange(len(sides)) ^ 1, np.zeros(len(sides), HOP)
        steps["back"] = len(hops) + back
        entries, exits = np.append(entries, sides), np.append(exits, sides[back])
        hops = np.append(hops, steps)
    job.hops, job.exits = hops, exits
    located = Places(offsets=np.arange(len(entries) + 1), places=entries)
    if targets is not None:
        places, owners = targets.places, targets.owners
        if not links:  # no flood need look for a target in another component
            joined = np.isin(components_of(context, places), components_of(context, job.seeds))
            places, owners = places[joined], owners[joined]
            if len(places) and not context.mesh.globe:  # where a box says nothing of distances
                points = given_points(places)
                job.box, job.pull = np.append(points.min(0), points.max(0)), context.least_price
        owners = np.append(np.arange(len(entries)), len(entries) + owners)
        located = Places.of(np.append(entries, places), owners, len(entries) + len(targets.counts))
    job.targets = (
        make_targets(job.mesh, located) if len(located.places) else Targets(located=located)
    )
    return job


def _seeds(context: QueryContext, sites: Sites) -> Array:
    located = sites.ends.places
    if not len(located.places):
        return sites.seeds
    seeds = _point_seeds(located.places, located.owners)
    seeds["cost"] = margins(context, sites.ends)[1][located.owners]
    if len(seeds) > 1:  # of two at one spot, the first takes all
        spots = np.column_stack([seeds[field] for field in ("x", "y", "polygon", "cost")])
        seeds = seeds[np.sort(np.unique(spots, axis=0, return_index=True)[1])]
    return np.append(seeds, sites.seeds)


def _point_seeds(places: Array, owners: Array) -> Array:
    seeds = np.zeros(len(places), SEED)
    seeds["x"] = seeds["end_x"] = places["x"]
    seeds["y"] = seeds["end_y"] = places["y"]
    seeds["polygon"], seeds["owner"] = places["polygon"], owners
    return seeds


def _crossings(
    context: QueryContext, sites: Sites, exits: Array, limit: float, fineness: float
) -> Array:
    points = shapely.points(given_points(np.append(sites.ends.places.places, exits)))
    tree = shapely.STRtree(np.append(points, sites.edges()))

    def far(z: Array) -> Array:
        marks = shapely.points(z.real, z.imag)
        return tree.query_nearest(marks, return_distance=True, all_matches=False)[1]

    reach = limit / context.least_price
    least = max(fineness * min(reach, context.snapshot.base_map.side) / 30, context.mesh.tolerance)
    return context.borders.crossings(far, 1.01 * reach, least, fineness)


def ways_to(
    context: QueryContext,
    starts: Places,
    sites: Sites,
    *,
    lines: bool,
    limit: float = inf,
    inward: bool = True,
) -> Answers:
    """Each start's cheapest way to the edge of any of the sites, which `goal` names."""
    job = flood_from(context, sites, limit, inward=inward, targets=starts, fineness=COARSE)
    ways = Ways(mesh=context.mesh, answers=Answers.no_way(len(starts.counts)).rows)
    ways.needs_lines, work = lines, run_spread(job)
    ways.polygons = np.empty(len(ways.answers), np.int64)
    ways_back(job, ways, work)
    answers = Answers(ways.answers, *work.lines(context.frame.dimensions))
    if context.frame.ground:
        rows = np.flatnonzero(counts := answers.rows["count"])
        lasts, lifted = counts.cumsum()[rows] - 1, context.snapshot.base_map.lifted
        answers.points[lasts] = lifted(context.mesh, ways.polygons[rows], answers.points[lasts, :2])
    return answers
