"""Merge free triangles into convex polygons, by removing the longest edges first."""

import numpy as np

from ...core.geometry import POINT, orient
from ...jit.decorators import inner, kernel
from ...jit.structs import Array, List, Struct, array, growing
from ...jit.variants import Globe
from ..layout import Layout, compacted, make_layout, selected
from ..linework import FENCE, SEAM, WALL, Linework
from .faces import fenced, noded_across, stitch
from .noding import noded
from .triangles import Triangles, triangulate

MAX_SIDES = 16  # kernels go through a polygon's edges one by one


class _Rings(Struct):
    points: Array = array(POINT)
    ahead: Array = array(np.int32)  # the next edge of the same polygon; -1 once removed
    behind: Array = array(np.int32)
    removable: Array = array(np.int32)
    edges: List = growing(np.int32)
    offsets: List = growing(np.int64)


def build_layout(
    lines: Linework, bounds: Array, tolerance: float, globe: Globe | None = None
) -> Layout:
    """The free space of any linework, with near polygons near each other in memory."""
    lines = fenced(noded_across(lines, tolerance)) if globe else noded(lines, tolerance)
    layout = merged(lines.points, triangulate(lines), bounds, tolerance)
    if globe:
        stitch(layout)
        layout.tags[layout.tags & FENCE > 0] = WALL  # nothing is free behind these
        layout.radius, layout.flattening = globe
    return ordered(layout)


def ordered(layout: Layout) -> Layout:
    """The layout along its curve, without unused points."""
    return compacted(selected(layout, np.argsort(layout.keys, kind="stable")))


def merged(
    points: Array, triangles: Triangles, bounds: Array, tolerance: float, sides: int = MAX_SIDES
) -> Layout:
    """The convex polygons that the triangles of positive winding number make."""
    twins = triangles.twins
    edges = np.arange(len(twins), dtype=np.int32)
    ahead, behind = (np.roll(edges.reshape(-1, 3), k, axis=1).reshape(-1) for k in (-1, 1))
    free = np.append(np.repeat(triangles.windings > 0, 3), False)
    removable = edges[free[:-1] & free[twins] & (twins > edges) & (triangles.tags == 0)]
    steps = points[triangles.starts[removable]] - points[triangles.starts[ahead[removable]]]
    order = np.argsort(-np.einsum("ij,ij->i", steps, steps), kind="stable")
    ahead[~free[:-1]] = -1
    job = _Rings(points=points, ahead=ahead, behind=behind, removable=removable[order])
    _merge(job, triangles, sides)
    kept = job.edges.view()
    renamed = np.full(len(twins) + 1, -1, np.int32)
    renamed[kept] = np.arange(len(kept))
    twins, tags = renamed[twins[kept]], triangles.tags[kept] & ~np.uint8(SEAM)
    tags[(twins < 0) & (tags & FENCE == 0)] |= WALL
    starts, offsets = triangles.starts[kept], job.offsets.copy()
    sheets = triangles.sheets[kept[offsets[:-1]] // 3] if len(triangles.sheets) else None
    return make_layout(points, offsets, starts, twins, tags, bounds, tolerance, sheets)


@inner
def _stays_convex(job: _Rings, triangles: Triangles, edge: int, twin: int) -> bool:
    """Whether the corner at an edge's start is convex without that edge."""
    a = job.points[triangles.starts[job.behind[edge]]]
    b = job.points[triangles.starts[edge]]
    c = job.points[triangles.starts[job.ahead[job.ahead[twin]]]]
    return job.ahead[twin] != triangles.twins[job.behind[edge]] and (
        orient(a.x, a.y, b.x, b.y, c.x, c.y) >= 0
    )


@inner
def _sides(job: _Rings, edge: int) -> int:
    count, other = 1, job.ahead[edge]
    while other != edge:
        count, other = count + 1, job.ahead[other]
    return count


@kernel
def _merge(job: _Rings, triangles: Triangles, sides: int) -> None:
    for i in range(len(job.removable)):
        edge = job.removable[i]
        twin = triangles.twins[edge]
        if (
            _stays_convex(job, triangles, edge, twin)
            and _stays_convex(job, triangles, twin, edge)
            and _sides(job, edge) + _sides(job, twin) - 2 <= sides
        ):
            for one, other in ((edge, twin), (twin, edge)):
                job.ahead[job.behind[one]] = job.ahead[other]
                job.behind[job.ahead[other]] = job.behind[one]
            job.ahead[edge] = job.ahead[twin] = -1
    job.offsets.append(0)
    for first in range(len(job.ahead)):
        if job.ahead[first] >= 0:
            edge = first
            while job.ahead[edge] >= 0:
                job.edges.append(edge)
                job.ahead[edge], edge = -1, job.ahead[edge]
            job.offsets.append(len(job.edges))
