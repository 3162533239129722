"""The flood in full: from points and outlines, over links and priced ground, up to a limit.

Where the price changes, the mesh has a wall with free hops through it, so each component has one
price. A root's cost is in lengths at that price, and the exact sweep serves unchanged.
"""

import math
from typing import Any

import numpy as np

from ..core.batch import SLICE_WORK
from ..core.geometry import distance
from ..core.heap import heap_pop, heap_push
from ..jit.decorators import inline, inner, kernel
from ..jit.structs import Array, List, Struct, array, growing, record
from ..mesh.mesh import Mesh
from ..mesh.query.clip import SEED
from ..mesh.query.locate import edge_distance
from ..mesh.query.probe import PLACE
from .beams import focus_of, is_piece, open_beam
from .cones import cross_polygon, open_root
from .flood import FloodWorkspace, Targets, clear_targets, reach_targets
from .roots import add_root, clear_roots, is_outdone, turn_at
from .sweep import is_beaten

# A link, or a step over a border. Hop i is entered at target i. `back` is -1 for a link.
HOP = record(cost=np.float64, length=np.float64, back=np.int64)
_ORIGIN = record(price=np.float64, seed=np.int32, hop=np.int32)  # `hop`: the one that ends here
# What a root sees of one polygon: as a cone, or all of it if the signs are zero.
_VIEW = record(
    right_x=np.float64,
    right_y=np.float64,
    left_x=np.float64,
    left_y=np.float64,
    right_sign=np.int16,
    left_sign=np.int16,
    root=np.int32,
    polygon=np.int32,
    next=np.int32,
)


class Spread(Struct):
    mesh: Mesh
    prices: Array = array(np.float64)  # empty if all are 1
    seeds: Array = array(SEED)  # seed i becomes root i
    hops: Array = array(HOP)
    exits: Array = array(PLACE)
    targets: Targets  # the hops' entries, then the points to reach
    limit: float
    keeps_views: int  # and goes on to the limit, whatever the targets
    # The targets lie in this box, and a unit of distance to it costs at least `pull`.
    box: Array = array(np.float64)
    pull: float


class SpreadWorkspace(FloodWorkspace):
    origins: List = growing(_ORIGIN)  # by root
    taken: List = growing(np.bool_)  # by hop
    views: List = growing(_VIEW)
    view_of: List = growing(np.int32)  # by polygon: the head of its list
    touched: List = growing(np.int64)  # the polygons that have views


@inline
def price_of(job: Spread, polygon: int) -> float:
    """What a unit of length costs in a polygon."""
    return job.prices[polygon] if len(job.prices) else 1.0


@inline
def first_view(work: SpreadWorkspace, polygon: int) -> int:
    """The head of a polygon's list of views, or -1."""
    view = work.view_of[polygon]
    return view if view < len(work.views) and work.views[view].polygon == polygon else -1


@inner
def _add_view(work: SpreadWorkspace, root: int, polygon: int) -> Any:
    following = first_view(work, polygon)
    if following < 0:
        work.touched.append(polygon)
    work.view_of[polygon] = len(work.views)
    view = work.views.push()
    view.root, view.polygon, view.next = root, polygon, following
    view.right_sign = view.left_sign = 0
    return view


@inline
def _keep_cone(mesh: Mesh, work: SpreadWorkspace, cone: Any) -> None:
    view = _add_view(work, cone.root, mesh.edges[cone.edge].polygon)
    view.right_x, view.right_y, view.right_sign = cone.right_x, cone.right_y, cone.right_sign
    view.left_x, view.left_y, view.left_sign = cone.left_x, cone.left_y, cone.left_sign


@inner
def _queue(job: Spread, work: SpreadWorkspace, cost: float, x: float, y: float, item: int) -> None:
    """Queue a root, or the complement of a hop."""
    if job.pull:
        dx, dy = max(job.box[0] - x, x - job.box[2], 0.0), max(job.box[1] - y, y - job.box[3], 0.0)
        cost += job.pull * distance(0.0, 0.0, dx, dy)
    if cost <= job.limit:
        heap_push(work.heap, cost, item)


@inline
def _note(work: SpreadWorkspace, price: float, seed: int, hop: int) -> None:
    origin = work.origins.push()
    origin.price, origin.seed, origin.hop = price, seed, hop


@inner
def _sweep_within(job: Spread, work: SpreadWorkspace, root: int) -> None:
    """As `sweep`, from a beam too, and no further than the limit."""
    mesh, here, done = job.mesh, work.roots[root], 0
    reach = job.limit / work.price - here.cost
    work.cones.resize(0)
    work.met.resize(0)
    beam = root < len(job.seeds) and is_piece(job.seeds[root])
    if beam:
        open_beam(mesh, work, job.seeds[root], root)
    else:
        open_root(mesh, work, root)
    for i in range(len(work.fan) if job.keeps_views else 0):
        _add_view(work, root, work.fan[i])
    while done < len(work.cones):
        own, edge = beam and done == 0, work.cones[done].edge
        # The costs of a beam are too coarse for `is_beaten`.
        if own or (
            (beam or not is_beaten(mesh, work, done))
            and (reach == math.inf or edge_distance(mesh, edge, here.x, here.y) <= reach)
        ):
            if job.keeps_views:
                _keep_cone(mesh, work, work.cones[done])
            if not own:
                cross_polygon(mesh, work, done)
        done += 1
    work.expanded += 1 + max(done, len(work.met))


@inner
def _take_hop(job: Spread, work: SpreadWorkspace, hop: int) -> None:
    back, entry, out = job.hops[hop].back, work.targets[hop], job.exits[hop]
    if not work.taken[hop] and not (back >= 0 and work.taken[back]):
        cost, price = entry.cost + job.hops[hop].cost, price_of(job, out.polygon)
        root = add_root(work, out.x, out.y, cost / price, entry.root, ~out.polygon, 0)
        _note(work, price, work.origins[entry.root].seed, hop)
        _queue(job, work, cost, out.x, out.y, root)
    work.taken[hop] = True


@inner
def _expand(job: Spread, work: SpreadWorkspace, root: int) -> None:
    work.price = work.origins[root].price
    _sweep_within(job, work, root)
    for i in range(len(work.met)):
        child = turn_at(job.mesh, work, root, work.met[i])
        if child >= 0:
            _note(work, work.price, work.origins[root].seed, -1)
            corner = work.roots[child]
            _queue(job, work, work.price * corner.cost, corner.x, corner.y, child)
    if len(job.targets.owners):
        reach_targets(job.mesh, work, job.targets, root)
        work.expanded += len(work.lowered)
        for i in range(len(work.lowered)):
            hop = work.lowered[i]
            if hop < len(job.hops):
                entry = job.targets.located.places[hop]
                _queue(job, work, work.targets[hop].cost, entry.x, entry.y, ~hop)


@inner
def _begin(job: Spread, work: SpreadWorkspace) -> None:
    clear_roots(job.mesh, work)
    work.origins.resize(0)
    work.views.resize(0)
    work.touched.resize(0)
    work.view_of.resize(len(job.mesh.polygons))
    work.taken.resize(len(job.hops))
    for i in range(len(job.hops)):
        work.taken[i] = False
    clear_targets(work, len(job.targets.located.offsets) - 1)
    work.settled = len(job.hops)
    for i in range(len(job.seeds)):
        seed = job.seeds[i]
        price = price_of(job, seed.polygon)
        x, y, behind = focus_of(seed) if is_piece(seed) else (seed.x, seed.y, 0.0)
        add_root(work, x, y, seed.cost / price - behind, -1, ~seed.polygon, 0)
        _note(work, price, i, -1)
        if behind:
            heap_push(work.heap, seed.cost, i)
        else:
            _queue(job, work, seed.cost, x, y, i)


@kernel
def _spread(job: Spread, work: SpreadWorkspace, begun: bool) -> bool:
    """Flood for a while, and say whether that is the end of it."""
    if not begun:
        _begin(job, work)
    owners, work.expanded = job.targets.owners, 0
    while len(work.heap) and (job.keeps_views or work.settled < len(owners)):
        if work.expanded >= SLICE_WORK // 4:
            return False
        if not job.keeps_views and work.targets[owners[work.settled]].cost <= work.heap[0].key:
            work.settled += 1
            continue
        item = heap_pop(work.heap)
        if item < 0:
            _take_hop(job, work, ~item)
        elif not is_outdone(work, item):
            _expand(job, work, item)
    return True


def run_spread(job: Spread) -> SpreadWorkspace:
    """Flood, and return the thread's workspace, which holds the outcome until its next flood."""
    work, begun = SpreadWorkspace.of_thread(), False
    while not _spread(job, work, begun):
        begun = True
    return work
