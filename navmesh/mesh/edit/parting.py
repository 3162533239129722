"""Which points a shape would part from each other, found without cutting the mesh.

Two points are parted if a closed curve through the shape and the walls goes round just one of them.
Such curves are the cycles of a small graph: its nodes are the shape's sides and the loops of walls,
and its edges are their contacts. A random sum of all cycles gives each contact and wall a label.
The labels that a ray from a point crosses add up to the same code only for points that stay joined.
Sums are by exclusive or, and two codes agree by chance once in 2**64.
"""

import math
from typing import Any

import numpy as np

from ...core.geometry import cross, distance, nearest_on_segment, segment_distance
from ...jit.decorators import inline, inner, kernel
from ...jit.structs import Array, List, Struct, array, growing, record
from ..boxes import BOX, next_leaf
from ..mesh import Mesh
from ..outline import WallOrder
from ..query.locate import centre_of
from ..query.probe import PLACE
from .cover import passage

_SIDE = record(ax=np.float64, ay=np.float64, bx=np.float64, by=np.float64)
# A curve from the start of a side, by p on it and q on another side or a wall, to that one's start.
_CONTACT = record(
    ax=np.float64,
    ay=np.float64,
    px=np.float64,
    py=np.float64,
    qx=np.float64,
    qy=np.float64,
    bx=np.float64,
    by=np.float64,
    one=np.int64,
    other=np.int64,
    wall=np.int64,  # its place in the order of walls, or -1
    label=np.int64,
)
# `first` and `last` are the walls that a loop's contacts lie between. `degree` counts a node's
# contacts in the spanning forest, `joins` is their sum, and `label` that of its labels so far.
_NODE = record(
    loop=np.int64,
    first=np.int64,
    last=np.int64,
    parent=np.int64,
    degree=np.int64,
    joins=np.int64,
    label=np.int64,
)
_LONG = 1000  # walls; rays cross the whole map sooner than the box of so many is found


class Parting(Struct):
    sides: Array = array(_SIDE)  # of closed loops
    places: Array = array(PLACE)
    codes: Array = array(np.int64)  # of the places; good only for those beyond `far`
    gaps: Array = array(np.float64)  # from each place to the shape; negative inside it
    far: float  # no reach is greater
    doubts: int  # the contacts that a reach of `far` would add
    box: Array = array(BOX)  # one, round all that has a label
    contacts: List = growing(_CONTACT)
    nodes: List = growing(_NODE)


def parting_of(sides: Array, places: Array, far: float) -> Parting:
    """The job for `part`, given a shape's sides as rows of (x0, y0, x1, y1)."""
    count = len(places)
    codes, gaps, box = np.empty(count, np.int64), np.empty(count), np.empty(1, BOX)
    return Parting(sides=sides, places=places, codes=codes, gaps=gaps, box=box, far=far)


@inner
def _nearest_pair(
    side: Any, ax: float, ay: float, bx: float, by: float
) -> tuple[float, float, float, float]:
    """The nearest points of a side and of segment ab."""
    before = cross(ax, ay, bx, by, side.ax, side.ay)
    after = cross(ax, ay, bx, by, side.bx, side.by)
    one = cross(side.ax, side.ay, side.bx, side.by, ax, ay)
    px, py = side.ax, side.ay
    if before * after < 0 and one * cross(side.ax, side.ay, side.bx, side.by, bx, by) < 0:
        share = before / (before - after)
        px, py = px + share * (side.bx - px), py + share * (side.by - py)
    qx, qy = nearest_on_segment(px, py, ax, ay, bx, by)
    for x, y in ((side.ax, side.ay), (side.bx, side.by), (ax, ay), (bx, by)):
        ux, uy = nearest_on_segment(x, y, side.ax, side.ay, side.bx, side.by)
        vx, vy = nearest_on_segment(x, y, ax, ay, bx, by)
        if distance(ux, uy, vx, vy) < distance(px, py, qx, qy):
            px, py, qx, qy = ux, uy, vx, vy
    return px, py, qx, qy


@inner
def _add_contact(
    job: Parting, one: int, ax: float, ay: float, bx: float, by: float, reach: float, far: float
) -> bool:
    """Add the contact of a side with segment ab, if they are within reach, and say whether."""
    side = job.sides[one]
    across = max(min(ax, bx) - max(side.ax, side.bx), min(side.ax, side.bx) - max(ax, bx))
    if max(across, min(ay, by) - max(side.ay, side.by), min(side.ay, side.by) - max(ay, by)) > far:
        return False
    px, py, qx, qy = _nearest_pair(side, ax, ay, bx, by)
    if distance(px, py, qx, qy) > reach:
        job.doubts += distance(px, py, qx, qy) <= far
        return False
    new = job.contacts.push()
    new.ax, new.ay, new.px, new.py = side.ax, side.ay, px, py
    new.qx, new.qy, new.bx, new.by = qx, qy, ax, ay
    new.one, new.wall, new.label = one, -1, 0
    return True


@inner
def _add_node(job: Parting, loop: int, wall: int) -> int:
    node = job.nodes.push()
    node.loop, node.first, node.last, node.parent = loop, wall, wall, len(job.nodes) - 1
    node.degree = node.joins = node.label = 0
    return node.parent


@inner
def _node_of_wall(job: Parting, order: WallOrder, wall: int) -> int:
    loop = order.loops[wall]
    for i in range(len(job.nodes) - 1, len(job.sides) - 1, -1):
        node = job.nodes[i]
        if node.loop == loop:
            node.first, node.last = min(node.first, wall), max(node.last, wall)
            return i
    return _add_node(job, loop, wall)


@inner
def _meet_walls(mesh: Mesh, order: WallOrder, job: Parting, one: int, reach: float) -> None:
    side, far = job.sides[one], job.far
    x0, x1 = min(side.ax, side.bx) - far, max(side.ax, side.bx) + far
    y0, y1 = min(side.ay, side.by) - far, max(side.ay, side.by) + far
    leaf = next_leaf(mesh.tree, 0, x0, y0, x1, y1)
    while leaf:
        polygon = mesh.polygons[mesh.tree.items[leaf - mesh.tree.branches]]
        for edge in range(polygon.first, polygon.end):
            a, b = mesh.edges[edge], mesh.edges[mesh.edges[edge].next]
            if a.twin < 0 and _add_contact(job, one, a.x, a.y, b.x, b.y, reach, far):
                new = job.contacts[len(job.contacts) - 1]
                new.wall = order.positions[edge]
                new.other = _node_of_wall(job, order, new.wall)
        leaf = next_leaf(mesh.tree, leaf, x0, y0, x1, y1)


@inline
def _root(nodes: List, node: int) -> int:
    while nodes[node].parent != node:
        nodes[node].parent = nodes[nodes[node].parent].parent
        node = nodes[node].parent
    return node


@inline
def _scrambled(number: int) -> int:
    for _ in range(3):
        number = (number ^ (number >> 29 & 0x7FFFFFFFF)) * 0x2545F4914F6CDD1D + 0x1234567
    return number


@inner
def _label_cycles(job: Parting) -> None:
    """Label the contacts at random, but so that those of each node add up to nothing."""
    nodes = job.nodes
    for i in range(len(job.contacts)):
        contact = job.contacts[i]
        one, other = _root(nodes, contact.one), _root(nodes, contact.other)
        nodes[one].parent = other
        contact.label = _scrambled(i) if one == other else 0
        for end in (contact.one, contact.other):
            nodes[end].label ^= contact.label
            if one != other:
                nodes[end].degree += 1
                nodes[end].joins ^= i
    for leaf in range(len(nodes)):
        while nodes[leaf].degree == 1:
            number = nodes[leaf].joins
            contact = job.contacts[number]
            contact.label, nodes[leaf].degree = nodes[leaf].label, 0
            leaf = contact.one + contact.other - leaf
            nodes[leaf].degree -= 1
            nodes[leaf].joins ^= number
            nodes[leaf].label ^= contact.label


@inline
def _widen(box: Any, x: float, y: float) -> None:
    box.x0, box.y0, box.x1, box.y1 = min(box.x0, x), min(box.y0, y), max(box.x1, x), max(box.y1, y)


@inner
def _bound_labels(order: WallOrder, job: Parting) -> None:
    box = job.box[0]
    box.x0 = box.y0 = math.inf
    box.x1 = box.y1 = -math.inf
    for i in range(len(job.sides)):
        _widen(box, job.sides[i].ax, job.sides[i].ay)
    for i in range(len(job.contacts)):
        _widen(box, job.contacts[i].qx, job.contacts[i].qy)
    for i in range(len(job.sides), len(job.nodes)):
        node = job.nodes[i]
        if node.last - node.first > _LONG:
            _widen(box, -math.inf, -math.inf)
            _widen(box, math.inf, math.inf)
            return
        for wall in range(node.first, node.last + 1):
            _widen(box, order.points[wall].x, order.points[wall].y)


@inner
def _code_at(mesh: Mesh, order: WallOrder, job: Parting, x: float, y: float) -> int:
    box, code = job.box[0], 0
    if not (box.x0 <= x <= box.x1 and box.y0 <= y <= box.y1):
        return 0
    for i in range(len(job.contacts)):
        c = job.contacts[i]
        turns = passage(x, y, c.ax, c.ay, c.px, c.py) + passage(x, y, c.px, c.py, c.qx, c.qy)
        code ^= c.label * (turns + passage(x, y, c.qx, c.qy, c.bx, c.by) & 1)
    leaf = next_leaf(mesh.tree, 0, x, y, box.x1, y)
    while leaf:
        polygon = mesh.polygons[mesh.tree.items[leaf - mesh.tree.branches]]
        for edge in range(polygon.first, polygon.end):
            a, b = mesh.edges[edge], mesh.edges[mesh.edges[edge].next]
            if a.twin < 0 and passage(x, y, a.x, a.y, b.x, b.y):
                # A wall's label is the sum of the contacts before it. Whole loops add nothing.
                for i in range(len(job.contacts)):
                    code ^= job.contacts[i].label * (
                        0 <= job.contacts[i].wall <= order.positions[edge]
                    )
        leaf = next_leaf(mesh.tree, leaf, x, y, box.x1, y)
    return code


@inner
def _gap(job: Parting, x: float, y: float) -> float:
    least, turns = math.inf, 0
    for i in range(len(job.sides)):
        side = job.sides[i]
        least = min(least, segment_distance(x, y, side.ax, side.ay, side.bx, side.by))
        turns += passage(x, y, side.ax, side.ay, side.bx, side.by)
    return -least if turns else least


@kernel
def part(mesh: Mesh, order: WallOrder, job: Parting, reach: float) -> None:
    """Fill `codes` and `gaps`, for a shape that takes all within `reach` of it."""
    job.contacts.resize(0)
    job.nodes.resize(0)
    job.doubts = 0
    for _ in range(len(job.sides)):
        _add_node(job, -1, -1)
    for one in range(len(job.sides)):
        _meet_walls(mesh, order, job, one, reach)
        for other in range(one):
            side = job.sides[other]
            if _add_contact(job, one, side.ax, side.ay, side.bx, side.by, 2 * reach, 2 * job.far):
                job.contacts[len(job.contacts) - 1].other = other
    _label_cycles(job)
    _bound_labels(order, job)
    for i in range(len(job.places)):
        place = job.places[i]
        job.gaps[i] = _gap(job, place.x, place.y)
        # A ray from a point on a wall could count that wall or not.
        x, y = centre_of(mesh, place.polygon)
        spare = max(job.gaps[i] - job.far, 0.0) / 2
        share = min(spare / max(distance(place.x, place.y, x, y), 1e-300), 1.0)
        x, y = place.x + share * (x - place.x), place.y + share * (y - place.y)
        component = mesh.polygons[place.polygon].component
        job.codes[i] = _code_at(mesh, order, job, x, y) ^ _scrambled(~component)
