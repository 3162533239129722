"""The constrained Delaunay triangulation of noded linework, with each triangle's winding number.

This is the only file that imports a triangulator: `pythoncdt` if it is installed, else `triangle`,
which crashes on input that is not clean.
"""

import importlib.util

import numpy as np

from ...core.errors import NavMeshError
from ...jit.decorators import inline, inner, kernel
from ...jit.structs import Array, List, Struct, array, growing
from ..linework import SEAM, SEGMENT, Linework, is_layered, split_seams, tidied, twins_of

USES_CDT = importlib.util.find_spec("pythoncdt") is not None
if USES_CDT:
    import pythoncdt
else:
    import triangle

_UNSET = -(2**30)
_MANY, _LONG = 500, 4  # segments, and a length over the usual spacing of points
_CROSSING = "the shapes could not be triangulated: edges still cross"


class Triangles(Struct):
    """Edge 3t + k of triangle t runs from `starts[3t + k]` to the start of its next edge."""

    starts: Array = array(np.int32)
    twins: Array = array(np.int32)  # the same edge in the next triangle, or -1
    tags: Array = array(np.uint8)
    windings: Array = array(np.int32)
    sheets: Array = array(np.int32)  # empty on a flat map


class _Constraints(Struct):
    segments: Array = array(SEGMENT)
    firsts: Array = array(np.int64)  # each point's first segment
    neighbours: Array = array(np.int32)
    weights: Array = array(np.int32)
    stack: List = growing(np.int32)


def _by_triangle(points: Array, ends: Array) -> tuple[Array, Array]:
    """Each triangle's corners, counter-clockwise, and the neighbour opposite each, or -1."""
    made = triangle.triangulate({"vertices": points, "segments": ends}, "pcnBP")
    if len(made["vertices"]) != len(points):
        raise NavMeshError(_CROSSING)
    return made["triangles"], made["neighbors"]


def _by_cdt(points: Array, ends: Array) -> tuple[Array, Array]:
    """As `_by_triangle`. Slivers on the hull, outside all loops, may be missing."""
    made = pythoncdt.Triangulation(
        pythoncdt.VertexInsertionOrder.AUTO, pythoncdt.IntersectingConstraintEdges.NOT_ALLOWED, 0.0
    )
    try:
        made.insert_vertices(points)
        made.insert_edges(ends.astype(np.uintc))
    except RuntimeError as error:
        raise NavMeshError(_CROSSING) from error
    made.erase_super_triangle()
    found = made.triangles_array()
    # Its neighbour k lies across the edge from corner k, and "none" is the largest uint32.
    return found["vertices"], np.roll(found["neighbors"].astype(np.int32), -1, axis=1)


def _long_ones_shuffled(points: Array, ends: Array) -> Array:
    """Segments in an order that is quick to insert.

    Long ones side by side would each cross the edges that the last one left. In a random order
    they divide the work, as the pivots of a quicksort do.
    """
    if len(ends) > _MANY:
        z = points.view(np.complex128)[:, 0]
        spacing = np.sqrt(np.ptp(z.real) * np.ptp(z.imag) / len(z))
        long = np.flatnonzero(np.abs(z[ends[:, 0]] - z[ends[:, 1]]) > _LONG * spacing)
        ends[long] = np.random.default_rng(0).permutation(ends[long])
    return ends


def triangulate(lines: Linework) -> Triangles:
    """Cover all that noded linework encloses with triangles, and at most its convex hull."""
    segments = lines.segments
    if is_layered(segments):
        return _by_sheet(lines)
    if not segments["weight"].any():
        return Triangles()  # nothing is enclosed, and the points may be in line
    ends = np.column_stack([segments["a"], segments["b"]])
    used = np.zeros(len(lines.points), bool)
    used[ends] = True
    corners, neighbours = _delaunay(lines.points[used], (np.cumsum(used) - 1)[ends])
    return _labelled(np.flatnonzero(used)[corners], neighbours, segments, len(used))


def _delaunay(points: Array, ends: Array) -> tuple[Array, Array]:
    return (_by_cdt if USES_CDT else _by_triangle)(points, _long_ones_shuffled(points, ends))


def _labelled(corners: Array, neighbours: Array, segments: Array, points: int) -> Triangles:
    result = Triangles(
        starts=corners,
        twins=np.empty(corners.size, np.int32),
        tags=np.zeros(corners.size, np.uint8),
        windings=np.full(len(corners), _UNSET, np.int32),
    )
    job = _Constraints(
        segments=segments,
        firsts=np.searchsorted(segments["a"], np.arange(points + 1)),
        neighbours=neighbours,
        weights=np.zeros(corners.size, np.int32),
    )
    _label(result, job)
    return result


def _by_sheet(lines: Linework) -> Triangles:
    """Triangulate each sheet by itself, and join their free triangles across the seams."""
    segments = split_seams(lines.segments)[0]
    names = segments["sheet"].astype(np.int64) << 32 | [segments["a"], segments["b"]]
    names, numbers = np.unique(names, return_inverse=True)  # each sheet has its own run of points
    segments["a"], segments["b"] = numbers.reshape(2, -1)
    segments, sheets = tidied(segments, np.arange(len(names))), names >> 32
    points, ends = lines.points[names & 0xFFFFFFFF], np.column_stack([segments["a"], segments["b"]])
    enclosing = np.unique(segments["sheet"][segments["weight"] != 0])
    runs = [
        each.searchsorted(enclosing + k).tolist()
        for each in (sheets, segments["sheet"])
        for k in (0, 1)
    ]
    corners, neighbours, count = [], [], 0
    for first, end, low, high in zip(*runs, strict=True):
        own, beside = _delaunay(points[first:end], ends[low:high] - first)
        corners.append(own + first)
        neighbours.append(np.where(beside < 0, -1, beside + count))
        count += len(own)
    if not count:
        return Triangles()
    result = _labelled(np.vstack(corners), np.vstack(neighbours), segments, len(names))
    result.sheets, result.starts = sheets[result.starts[::3]], names[result.starts] & 0xFFFFFFFF
    _stitch(result)
    return result


def _stitch(triangles: Triangles) -> None:
    tags, starts = triangles.tags, triangles.starts
    edges = np.flatnonzero((tags & SEAM > 0) & (triangles.windings > 0).repeat(3))
    if len(edges):
        twins = twins_of(starts[edges], starts[edges - edges % 3 + (edges + 1) % 3])
        edges, twins = edges[twins >= 0], edges[twins[twins >= 0]]
        triangles.twins[edges], tags[edges] = twins, tags[edges] | tags[twins]


@inline
def following(edge: int) -> int:
    """The next edge of the same triangle."""
    return edge - 2 if edge % 3 == 2 else edge + 1


@inner
def _link_edge(triangles: Triangles, job: _Constraints, edge: int) -> None:
    """Find an edge's twin, and the segment that it lies on."""
    a, b = triangles.starts[edge], triangles.starts[following(edge)]
    twin = 3 * job.neighbours[following(following(edge))]  # listed opposite each vertex
    while twin >= 0 and triangles.starts[twin] != b:
        twin += 1
    triangles.twins[edge] = max(twin, -1)
    for i in range(job.firsts[min(a, b)], job.firsts[min(a, b) + 1]):
        segment = job.segments[i]
        if segment.b == max(a, b):
            triangles.tags[edge] = segment.tags
            job.weights[edge] = segment.weight if a < b else -segment.weight


@kernel
def _label(triangles: Triangles, job: _Constraints) -> None:
    for edge in range(len(triangles.starts)):
        _link_edge(triangles, job, edge)
        if triangles.twins[edge] < 0:
            triangles.windings[edge // 3] = job.weights[edge]  # outside the hull it is zero
            job.stack.append(edge // 3)
    while len(job.stack):
        here = job.stack.pop()
        for edge in range(3 * here, 3 * here + 3):
            twin = triangles.twins[edge]
            if twin >= 0 and triangles.windings[twin // 3] == _UNSET:
                triangles.windings[twin // 3] = triangles.windings[here] - job.weights[edge]
                job.stack.append(twin // 3)
