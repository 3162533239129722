"""One thread's scratch memory, and the bookkeeping that all searches share."""

import numpy as np

from ...core.batch import FOUND
from ...core.lines import add_point, reverse_points
from ...jit.decorators import inline, inner
from ...jit.structs import Array, List, Struct, array, growing, record
from ..padded_cells import PaddedCells, split

# The kinds of visit in the log.
PLAIN, CRAWLED, ROUGH = range(3)

NODE = record(cost=np.float64, parent=np.int32, stamp=np.int32)
CELL = record(x=np.int32, y=np.int32)
VISIT = record(cell=np.int32, kind=np.int32)

LAST_GENERATION = 2**23 - 2  # B* keeps eight bits of its own beside the stamp


class GridWorkspace(Struct):
    """A node is unseen while its stamp is below `generation`, open at it and closed above it."""

    padded: PaddedCells
    nodes: Array = array(NODE)  # one for each cell
    marks: Array = array(np.int32)  # B*'s smaller nodes
    best_costs: Array = array(np.float64)  # the wavefront's: infinite between its searches
    rough_nodes: List = growing(NODE)  # one for each region of a tile
    is_spreading: int  # set while `best_costs` is in use
    generation: int
    expanded: int
    budget: int
    logging: int
    log: List = growing(VISIT)
    trail: List = growing(CELL)  # the path, as a search leaves it
    line: List = growing(np.float64)  # the x and y of its corners in the plane
    length: float
    cost: float


@inner
def _wipe(work: GridWorkspace) -> None:
    # Reading first leaves the pages that no search has touched unallocated.
    for cell in range(len(work.nodes)):
        if work.nodes[cell].stamp:
            work.nodes[cell].stamp = 0
        if work.marks[cell]:
            work.marks[cell] = 0
    for region in range(len(work.rough_nodes)):
        work.rough_nodes[region].stamp = 0
    work.generation = 0


@inline
def new_generation(work: GridWorkspace) -> int:
    """Forget the last search, without touching its nodes."""
    if work.generation >= LAST_GENERATION:
        _wipe(work)
    work.generation += 2
    return work.generation


@inline
def reach(nodes: Array | List, index: int, cost: float, parent: int, generation: int) -> None:
    """Open a node."""
    node = nodes[index]
    node.cost, node.parent, node.stamp = cost, parent, generation


@inline
def improves(nodes: Array | List, index: int, cost: float, generation: int) -> bool:
    """Whether a node is unseen, or open at a higher cost."""
    node = nodes[index]
    return (node.stamp < generation) | ((node.stamp == generation) & (cost < node.cost))


@inner
def _log_visit(work: GridWorkspace, cell: int, kind: int) -> None:
    visit = work.log.push()
    visit.cell, visit.kind = cell, kind


@inline
def spend(work: GridWorkspace, cell: int, kind: int) -> bool:
    """Count the expansion of a cell; False when the budget does not allow it."""
    if work.logging:  # always on under a budget
        if work.expanded >= work.budget:
            return False
        _log_visit(work, cell, kind)
    work.expanded += 1
    return True


@inner
def nearest_visit(work: GridWorkspace, since: int, start: int, goal: int) -> int:
    """Where a search that gave up came nearest to the goal, among the visits after `since`."""
    gx, gy = split(goal, work.padded.stride)
    nearest, least = start, 2**62
    for i in range(since, len(work.log)):
        x, y = split(work.log[i].cell, work.padded.stride)
        gap = (x - gx) * (x - gx) + (y - gy) * (y - gy)
        if gap < least:
            nearest, least = work.log[i].cell, gap
    return nearest


@inner
def follow_parents(work: GridWorkspace, start: int, end: int) -> None:
    """Add the nodes from `start` to `end` to the trail."""
    first, stride = len(work.trail), work.padded.stride
    while True:
        x, y = split(end, stride)
        add_point(work.trail, x, y)
        if end == start:
            break
        end = work.nodes[end].parent
    reverse_points(work.trail, first)


@inner
def go_directly(work: GridWorkspace, start: int, goal: int, via_x: int, via_y: int) -> int:
    """Answer a query that has nothing in its way."""
    (x, y), (gx, gy) = split(start, work.padded.stride), split(goal, work.padded.stride)
    spend(work, start, PLAIN)
    add_point(work.trail, x, y)
    add_point(work.trail, via_x, via_y)
    add_point(work.trail, gx, gy)
    return FOUND
