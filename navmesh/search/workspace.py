"""One thread's working memory for searches. It serves every mesh, and only ever grows.

Nothing is cleared between queries. A table such as `root_of` may hold anything: an entry counts
only if the item that it points to points back.
"""

import threading

import numpy as np

from ..core.geometry import POINT
from ..core.heap import ENTRY
from ..jit.decorators import inline, inner
from ..jit.structs import List, Struct, growing, record
from ..mesh.query.probe import Probe

# A point where a path starts or turns. `place` is a corner, or the complement of a start's polygon.
ROOT = record(
    x=np.float64,
    y=np.float64,
    cost=np.float64,
    bound=np.float64,  # no path to the goal through here costs less
    parent=np.int32,
    site=np.int32,
    turn=np.int32,
    turns=np.int32,  # all the turns that have been tried here at this cost
)
# What a root sees through `edge`, between two rays. A ray passes through its point, or leads
# straight away from it if its sign is -1. So every test is on the map's own, exact coordinates.
CONE = record(
    right_x=np.float64,
    right_y=np.float64,
    left_x=np.float64,
    left_y=np.float64,
    right_sign=np.int16,
    left_sign=np.int16,
    parent=np.int32,
    root=np.int32,
    edge=np.int32,  # of the polygon that it enters
)
# A point on `edge`, about to enter that edge's polygon.
NODE = record(
    x=np.float64, y=np.float64, cost=np.float64, parent=np.int32, edge=np.int32, done=np.bool_
)
STOP = record(x=np.float64, y=np.float64, cost=np.float64, parent=np.int64)
HOP = record(cost=np.float64, rest=np.float64, parent=np.int32, done=np.bool_)  # to a link's end
TARGET = record(cost=np.float64, root=np.int64)
# Two groups with one hub, and the least that the whole way and its second half can cost.
HUB_PAIR = record(bound=np.float64, rest=np.float64, one=np.int32, other=np.int32)


class Workspace(Struct):
    probe: Probe
    heap: List = growing(ENTRY)
    stack: List = growing(np.int32)

    # The query.
    goal_x: float
    goal_y: float
    goal_polygon: int
    goal_rank: int
    gate_mask: int  # 0 opens every gate
    goal_marks: List = growing(np.float32)
    budget: int  # the value of `expanded` at which to give up
    tracing: int
    needs_line: int

    # Searches over cones.
    roots: List = growing(ROOT)
    root_of: List = growing(np.int32)
    cones: List = growing(CONE)
    fan: List = growing(np.int32)  # the polygons that the last root opened lies in
    met: List = growing(np.int32)  # the corners that the last step saw
    targets: List = growing(TARGET)
    settled: int  # how many of the targets' spots a flood is done with

    # Searches over portals.
    nodes: List = growing(NODE)
    node_of: List = growing(np.int32)
    portals: List = growing(np.int32)  # the corridor, as the edges by which it enters polygons
    rough: List = growing(POINT)  # where the search crossed them

    # Prices and links.
    trial: List = growing(POINT)
    kept: List = growing(POINT)
    hops: List = growing(HOP)
    hop_heap: List = growing(ENTRY)
    stops: List = growing(STOP)

    # Queries of the index.
    hub_slots: List = growing(np.int32)
    hub_pairs: List = growing(HUB_PAIR)

    # The answer.
    line: List = growing(POINT)  # from one search: start, corners and end
    out: List = growing(POINT)  # finished lines, end to end
    link_legs: List = growing(np.int64)  # the points of `out` where a link starts
    complete: int
    surcharge: float  # what the line costs beyond its length
    expanded: int
    visited: List = growing(np.int32)  # polygons, while tracing


_local = threading.local()


def thread_workspace() -> Workspace:
    """The calling thread's working memory."""
    try:
        return _local.work
    except AttributeError:
        _local.work = Workspace(probe=Probe())
        return _local.work


@inline
def add_point(points: List, x: float, y: float) -> None:
    """Append to a list of points."""
    point = points.push()
    point.x, point.y = x, y


@inner
def copy_points(source: List, target: List) -> None:
    """Make one list of points the same as another."""
    target.resize(len(source))
    for i in range(len(source)):
        target[i] = source[i]


@inline
def reverse_points(points: List, first: int) -> None:
    """Reverse a list of points in place, from one of them on."""
    for i in range((len(points) - first) // 2):
        a, b = points[first + i], points[len(points) - 1 - i]
        a.x, a.y, b.x, b.y = b.x, b.y, a.x, a.y


@inline
def is_open(work: Workspace, gate: int, gate_size: int) -> bool:
    """Whether an edge is no wall, and does not lead into a dead end without the goal."""
    return (work.goal_rank - gate) & work.gate_mask < gate_size


@inline
def count_visit(work: Workspace, polygon: int) -> None:
    """Count one expansion."""
    work.expanded += 1
    if work.tracing:
        work.visited.append(polygon)
