"""What the working memory of every search has. Each engine adds its own to it.

A workspace belongs to one thread and serves every mesh. Nothing is cleared between queries. A table
such as `root_of` may hold anything: an entry counts only if the item that it points to points back.
"""

import numpy as np

from ..core.batch import SLICE_WORK
from ..core.geometry import POINT, rows
from ..core.heap import ENTRY
from ..core.scratch import Scratch
from ..jit.decorators import inline, inner
from ..jit.structs import Array, List, growing
from ..mesh.mesh import Mesh
from ..mesh.query.probe import Probe


class Workspace(Scratch):
    probe: Probe
    heap: List = growing(ENTRY)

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

    # The answer.
    line: List = growing(POINT)  # from one search: start, corners and end
    out: List = growing(POINT)  # finished lines, end to end
    heights: List = growing(np.float64)  # of those points; known at the ends of each walk
    link_legs: List = growing(np.int64)  # the points of `out` where a link starts
    complete: int
    surcharge: float  # what the line costs beyond its length
    expanded: int
    visited: List = growing(np.int32)  # polygons, while tracing

    def lines(self, dimensions: int = 2) -> tuple[Array, Array]:
        """A copy of the points in `out`, and whether a link starts at each."""
        jumps = np.zeros(len(self.out), bool)
        jumps[self.link_legs.view()] = True
        if dimensions == 2:
            return rows(self.out.copy()), jumps
        return np.column_stack([rows(self.out.view()), self.heights.view()[: len(jumps)]]), jumps

    def shrink(self) -> None:
        """Only after a long search, as measuring the lists takes longer than a short one."""
        if self.expanded > 2 * SLICE_WORK:
            super().shrink()


@inner
def copy_points(source: List, target: List) -> None:
    """Make one list of points the same as another."""
    target.resize(len(source))
    for i in range(len(source)):
        target[i] = source[i]


@inline
def open_gates_to(mesh: Mesh, work: Workspace, polygon: int) -> None:
    """Shut the dead ends that a polygon is not in."""
    work.goal_rank, work.gate_mask = mesh.polygons[polygon].rank, 0xFFFFFFFF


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
