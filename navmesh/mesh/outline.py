"""The walls of a mesh, in order."""

import numpy as np

from ..core.geometry import POINT, rows
from ..jit.decorators import kernel
from ..jit.structs import Array, List, Struct, array, growing
from .linework import Loops
from .mesh import Mesh


class _Outline(Struct):
    done: Array = array(np.uint8)
    points: List = growing(POINT)
    offsets: List = growing(np.int64)


def outline_of(mesh: Mesh) -> Loops:
    """Every wall, in loops with free space on their left."""
    job = _Outline(done=np.zeros(len(mesh.edges), np.uint8))
    _follow_walls(mesh, job)
    return Loops(rows(job.points.copy()), job.offsets.copy())


@kernel
def _follow_walls(mesh: Mesh, job: _Outline) -> None:
    job.offsets.append(0)
    for first in range(len(mesh.edges)):
        if mesh.edges[first].twin >= 0 or job.done[first]:
            continue
        wall = first
        while not job.done[wall]:
            job.done[wall] = 1
            point = job.points.push()
            point.x, point.y = mesh.edges[wall].x, mesh.edges[wall].y
            wall = mesh.edges[wall].next
            while mesh.edges[wall].twin >= 0:
                wall = mesh.edges[mesh.edges[wall].twin].next
        job.offsets.append(len(job.points))
