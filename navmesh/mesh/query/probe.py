"""One thread's working memory for the questions that need no search."""

import numpy as np

from ...core.geometry import POINT
from ...core.heap import ENTRY
from ...core.scratch import Scratch
from ...jit.decorators import inline
from ...jit.structs import List, growing, record
from ..mesh import Mesh

# A polygon and a point that is exactly in it. A path that ends here shows the point as given.
# `z` is the height of the ground there, on a mesh that has heights.
PLACE = record(
    x=np.float64,
    y=np.float64,
    polygon=np.int64,
    given_x=np.float64,
    given_y=np.float64,
    z=np.float64,
)
_STEP = record(polygon=np.int32, parent=np.int32, along=np.float64)  # where a leg came into it


class Probe(Scratch):
    places: List = growing(PLACE)
    near: List = growing(np.int32)
    steps: List = growing(_STEP)  # the polygons that a line has met
    front: List = growing(np.int32)  # the steps whose polygons hold the line's end
    heap: List = growing(ENTRY)
    line: List = growing(POINT)
    seen: List = growing(np.int64)  # the stamp at which each polygon was last met
    stamp: int
    # Which floor to locate a point on: a mesh goes by its sheet, and the ground by its height.
    sheet: int
    z: float
    # Where the last line stopped, or the last nearest point.
    x: float
    y: float
    edge: int
    polygon: int


@inline
def fresh_stamp(mesh: Mesh, probe: Probe) -> int:
    """A stamp that no polygon has yet."""
    probe.seen.resize(len(mesh.polygons))
    probe.stamp += 1
    return probe.stamp
