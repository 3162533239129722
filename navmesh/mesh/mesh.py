"""The walkable polygons of a layout, in the form that queries read."""

import numpy as np

from ..core.geometry import dot, orient
from ..jit.decorators import inline, inner, kernel
from ..jit.structs import Array, Struct, array, record
from .boxes import BoxTree, box_tree
from .layout import BLOCKED, Layout, globe_of, selected
from .linework import BARRIER, WALL, in_a_row

# An edge runs from (x, y) to the start of edge `next`, with its polygon on the left. `twin` is -1
# at a wall. A search crosses it only for a goal whose polygon's `rank` is among the `gate_size`
# ranks from `gate` on, counted round in 32 bits.
EDGE = record(
    x=np.float64,
    y=np.float64,
    next=np.int32,
    previous=np.int32,
    twin=np.int32,
    polygon=np.int32,
    corner=np.int32,  # the corner at its start, or -1
    gate=np.uint32,
    gate_size=np.uint32,
)
POLYGON = record(first=np.int32, end=np.int32, component=np.int32, rank=np.int32)
# A vertex with more than 180 degrees of free space: only there can a shortest path turn. Its free
# space runs counter-clockwise from the wall `edge`, toward (ahead_x, ahead_y), to the wall that
# comes from (behind_x, behind_y). Each of those walls is followed to the vertex where it leaves its
# polygon: the start of edges `ahead_end` and `behind_end`.
CORNER = record(
    x=np.float64,
    y=np.float64,
    edge=np.int32,
    point=np.int32,
    ahead_x=np.float64,
    ahead_y=np.float64,
    behind_x=np.float64,
    behind_y=np.float64,
    ahead_end=np.int32,
    behind_end=np.int32,
)
ALL_RANKS = 2**32 - 1
_VISIT = record(edge=np.int32, entry=np.int32, low=np.int32)


class Mesh(Struct):
    layout: Layout  # only walkable polygons, numbered as here
    edges: Array = array(EDGE)
    polygons: Array = array(POLYGON)
    corners: Array = array(CORNER)
    tree: BoxTree
    sheet_tree: BoxTree  # with the sheets in a row; the same tree where there are none
    tolerance: float
    components: int


class _Visits(Struct):
    stack: Array = array(_VISIT)


def make_mesh(layout: Layout) -> Mesh:
    """Derive everything that queries need from a layout."""
    if (layout.zones == BLOCKED).any():
        layout = selected(layout, np.flatnonzero(layout.zones != BLOCKED))
    mesh = Mesh(
        layout=layout,
        edges=np.empty(len(layout.starts), EDGE),
        polygons=np.empty(len(layout.zones), POLYGON),
        tree=box_tree(layout.boxes, layout.keys),
        tolerance=layout.tolerance,
    ).put_on(globe_of(layout))
    mesh.sheet_tree = mesh.tree
    if layout.stride:
        boxes = layout.boxes.view(np.float64).reshape(-1, 4)
        mesh.sheet_tree = box_tree(in_a_row(boxes, layout.sheets, layout.stride), layout.keys)
    mesh.corners = np.empty(_fill_edges(mesh), CORNER)
    _finish(mesh, _Visits(stack=np.empty(len(layout.zones), _VISIT)))
    return mesh


def mesh_nbytes(mesh: Mesh) -> int:
    """The memory of a mesh and its layout."""
    return mesh.nbytes + sum(t.nbytes for t in {mesh.tree, mesh.sheet_tree}) + mesh.layout.nbytes


@inline
def next_around(mesh: Mesh, edge: int) -> int:
    """The next edge counter-clockwise that leaves the same vertex, or -1 past the last wall."""
    return mesh.edges[mesh.edges[edge].previous].twin


@inner
def wall_before(mesh: Mesh, wall: int) -> int:
    """The wall that ends where `wall` starts, on the same stretch of free space."""
    while next_around(mesh, wall) >= 0:
        wall = next_around(mesh, wall)
    return mesh.edges[wall].previous


@kernel
def _fill_edges(mesh: Mesh) -> int:
    """Fill the edges and polygons, number the corners on their walls, and count them."""
    layout = mesh.layout
    for polygon in range(len(mesh.polygons)):
        first, end = layout.offsets[polygon], layout.offsets[polygon + 1]
        entry = mesh.polygons[polygon]
        entry.first, entry.end, entry.component, entry.rank = first, end, -1, -1
        for i in range(first, end):
            edge, start = mesh.edges[i], layout.points[layout.starts[i]]
            edge.x, edge.y, edge.polygon, edge.corner = start.x, start.y, polygon, -1
            edge.next, edge.previous = i + 1, i - 1
            edge.twin = -1 if layout.tags[i] & (WALL | BARRIER) else layout.twins[i]
            edge.gate, edge.gate_size = 0, ALL_RANKS if edge.twin >= 0 else 0
        mesh.edges[end - 1].next, mesh.edges[first].previous = first, end - 1
    count = 0
    for i in range(len(mesh.edges)):
        b = mesh.edges[i]
        if b.twin < 0 and next_around(mesh, i) >= 0:
            a, c = mesh.edges[wall_before(mesh, i)], mesh.edges[b.next]
            turn = orient(a.x, a.y, b.x, b.y, c.x, c.y)
            if turn < 0 or (turn == 0 and dot(b.x, b.y, a.x, a.y, c.x, c.y) > 0):
                b.corner = count
                count += 1
    return count


@inner
def _fill_corner(mesh: Mesh, wall: int) -> None:
    here = mesh.edges[wall]
    corner = mesh.corners[here.corner]
    before = wall_before(mesh, wall)
    behind, ahead = mesh.edges[before], mesh.edges[here.next]
    corner.x, corner.y, corner.edge, corner.point = here.x, here.y, wall, mesh.layout.starts[wall]
    corner.ahead_x, corner.ahead_y = ahead.x, ahead.y
    corner.behind_x, corner.behind_y = behind.x, behind.y
    corner.ahead_end, corner.behind_end = here.next, before
    while mesh.edges[corner.ahead_end].twin < 0:
        corner.ahead_end = mesh.edges[corner.ahead_end].next
    while mesh.edges[mesh.edges[corner.behind_end].previous].twin < 0:
        corner.behind_end = mesh.edges[corner.behind_end].previous
    edge = next_around(mesh, wall)
    while edge >= 0:
        mesh.edges[edge].corner = here.corner
        edge = next_around(mesh, edge)


@inner
def _rank_component(mesh: Mesh, stack: Array, root: int, rank: int) -> int:
    """Rank a component's polygons depth first, and gate its bridges. Returns the next rank.

    A bridge is the only edge between two parts, and is worth crossing only toward the goal.
    """
    depth, entry, polygon = -1, -1, root
    while True:
        if polygon >= 0:
            depth += 1
            found, visit = mesh.polygons[polygon], stack[depth]
            found.component, found.rank = mesh.components, rank
            visit.edge, visit.entry, visit.low = found.first, entry, rank
            rank += 1
        visit = stack[depth]
        here = mesh.polygons[root if depth == 0 else mesh.edges[visit.entry].polygon]
        polygon = -1
        while visit.edge < here.end and polygon < 0:
            entry = mesh.edges[visit.edge].twin
            if entry >= 0 and visit.edge != visit.entry:
                other = mesh.edges[entry].polygon
                if mesh.polygons[other].rank < 0:
                    polygon = other
                else:
                    visit.low = min(visit.low, mesh.polygons[other].rank)
            visit.edge += 1
        if polygon >= 0:
            continue
        if depth == 0:
            return rank
        depth -= 1
        stack[depth].low = min(stack[depth].low, visit.low)
        if visit.low == here.rank:
            out = mesh.edges[visit.entry]
            into = mesh.edges[out.twin]
            into.gate, into.gate_size = here.rank, rank - here.rank
            out.gate, out.gate_size = rank, 2**32 - (rank - here.rank)


@kernel
def _finish(mesh: Mesh, visits: _Visits) -> None:
    for i in range(len(mesh.edges)):
        if mesh.edges[i].twin < 0 and mesh.edges[i].corner >= 0:
            _fill_corner(mesh, i)
    rank = 0
    for polygon in range(len(mesh.polygons)):
        if mesh.polygons[polygon].rank < 0:
            rank = _rank_component(mesh, visits.stack, polygon, rank)
            mesh.components += 1
