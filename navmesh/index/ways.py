"""The ways from one polygon to the hubs, while its table is being made."""

from typing import Any

import numpy as np

from ..core.geometry import distance, segment_distance
from ..core.sphere import SURE_FOOT
from ..jit.decorators import inline, inner
from ..jit.structs import Array, List, Struct, array, growing, record
from ..jit.variants import on_globe
from ..mesh.mesh import Mesh
from .graph import SIGHT

# Where a sight leaves the polygon: the edge (or -1), its length, and how far along it and aside
# the corner lies, if on a plane. `window` is -1 until some way needs it.
_EXIT = record(
    length=np.float64,
    along=np.float64,
    aside=np.float64,
    edge=np.int32,
    corner=np.int32,
    window=np.int32,
)
# A way to a hub, through the stretch of its exit from `low` to `high`. It is void if low > high.
_WAY = record(
    cost=np.float64, low=np.float64, high=np.float64, exit=np.int32, label=np.int32, next=np.int32
)
_HUB = record(stamp=np.int64, first=np.int32)


class End(Struct):
    """The corner at one end of an edge, or -1, and its distance to the hubs so far as known."""

    corner: int
    costs: Array = array(np.float64)  # by hub, or infinity
    asked: List = growing(np.int32)  # the hubs that are not among its labels
    # On a globe: the latest sight's stretch of the edge, and how much farther the sight's corner is
    # than this one from each end of that.
    near: float
    far: float
    gain_near: float
    gain_far: float


class Ways(Struct):
    sights: Array = array(SIGHT)  # sorted by polygon, and then by edge
    sight_offsets: Array = array(np.int64)
    exits: List = growing(_EXIT)  # one for each sight
    ways: List = growing(_WAY)
    hubs: List = growing(_HUB)  # the chain of ways of each hub that is `met`, newest first
    met: List = growing(np.int32)
    start: End  # of the edge in hand
    end: End
    stamp: int
    steps: int


def make_ways(sights: Array, offsets: Array, hubs: int) -> Ways:
    """Working memory for a number of hubs."""
    start, end = (End(corner=-1, costs=np.full(hubs, np.inf)) for _ in range(2))
    return Ways(sights=sights, sight_offsets=offsets, start=start, end=end)


@inline
def cost_at(_mesh: Mesh, job: Ways, way: Any, along: float) -> float:
    """A way's cost from a point along its edge."""
    return way.cost + distance(along, 0.0, job.exits[way.exit].along, job.exits[way.exit].aside)


@inline
def least_cost(mesh: Mesh, job: Ways, way: Any) -> float:
    """The least that a way costs from its stretch of edge."""
    return cost_at(mesh, job, way, min(max(job.exits[way.exit].along, way.low), way.high))


@inline
def point_along(mesh: Mesh, out: Any, along: float) -> tuple[float, float]:
    """The point so far along an exit."""
    a, share = mesh.edges[out.edge], along / out.length
    b = mesh.edges[a.next]
    return a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)


@on_globe(cost_at)
@inner
def _cost_by_arc(mesh: Mesh, job: Ways, way: Any, along: float) -> float:
    out = job.exits[way.exit]
    x, y = point_along(mesh, out, along)
    return way.cost + distance(x, y, mesh.corners[out.corner].x, mesh.corners[out.corner].y)


@on_globe(least_cost)
@inner
def _least_cost_by_arc(mesh: Mesh, job: Ways, way: Any) -> float:
    out = job.exits[way.exit]
    ax, ay = point_along(mesh, out, way.low)
    bx, by = point_along(mesh, out, way.high)
    x, y = mesh.corners[out.corner].x, mesh.corners[out.corner].y
    by_ends = (distance(x, y, ax, ay) + distance(x, y, bx, by) - distance(ax, ay, bx, by)) / 2
    return way.cost + max(by_ends, SURE_FOOT * segment_distance(x, y, ax, ay, bx, by))
