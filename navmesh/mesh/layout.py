"""Free space cut into convex polygons: what is built, edited and saved.

A layout also holds the polygons that added obstacles cover, so that removing one is local.
Floors that lie above one another overlap in plan, but no two polygons of one sheet do.
"""

import math

import numpy as np
import shapely

from ..core.geometry import POINT, rows
from ..core.runs import gathered, offsets_of
from ..jit.decorators import inline, kernel
from ..jit.structs import Array, Struct, array
from ..jit.variants import Globe
from .boxes import BOX, curve_keys
from .linework import stride_of, successors

BLOCKED, PLAIN = -1, 0  # zones; an area's zone is its handle


class Layout(Struct):
    """Polygon p has edges `offsets[p]` to `offsets[p + 1]`, counter-clockwise. Never changed."""

    points: Array = array(POINT)
    offsets: Array = array(np.int64)
    starts: Array = array(np.int32)  # each edge's first point
    twins: Array = array(np.int32)  # the same edge in the polygon behind it, or -1
    tags: Array = array(np.uint8)
    zones: Array = array(np.int64)
    boxes: Array = array(BOX)
    keys: Array = array(np.int64)  # of the boxes, on a curve through `bounds`
    bounds: Array = array(np.float64)
    tolerance: float
    sheets: Array = array(np.int32)  # of the polygons; empty where nothing overlaps
    stride: float  # see `stride_of`; 0 without sheets
    # Of the globe whose atlas this is in, or 0. Kernels that are given a layout work in the plane.
    radius: float
    flattening: float


def globe_of(layout: Layout) -> Globe | None:
    """The globe that a layout is of, if any."""
    return Globe(layout.radius, layout.flattening) if layout.radius else None


@inline
def sheet_of(layout: Layout, polygon: int) -> int:
    """A polygon's sheet, or 0."""
    return layout.sheets[polygon] if layout.stride else 0


def sheets_of(layout: Layout, polygons: Array) -> Array:
    """The sheets of some polygons, or zeros."""
    return layout.sheets[polygons] if layout.stride else np.zeros(len(polygons), np.int32)


def polygons_of_edges(layout: Layout) -> Array:
    """The polygon that each edge belongs to."""
    return np.arange(len(layout.zones)).repeat(np.diff(layout.offsets))


def make_layout(
    points: Array,
    offsets: Array,
    starts: Array,
    twins: Array,
    tags: Array,
    bounds: Array,
    tolerance: float,
    sheets: Array | None = None,
) -> Layout:
    """A layout of plain polygons."""
    count = len(offsets) - 1
    layout = Layout(points=points, offsets=offsets, starts=starts, twins=twins, tags=tags)
    layout.bounds, layout.tolerance = bounds, tolerance
    layout.zones, layout.boxes = np.zeros(count, np.int64), np.empty(count, BOX)
    _fill_boxes(layout)
    layout.keys = curve_keys(layout.boxes, bounds)
    if sheets is not None:
        layout.sheets, layout.stride = sheets, stride_of(bounds)
        layout.keys = sheets.astype(np.int64) << 40 | layout.keys >> 8
    return layout


@kernel
def _fill_boxes(layout: Layout) -> None:
    for polygon in range(len(layout.boxes)):
        box = layout.boxes[polygon]
        box.x0 = box.y0 = math.inf
        box.x1 = box.y1 = -math.inf
        for edge in range(layout.offsets[polygon], layout.offsets[polygon + 1]):
            p = layout.points[layout.starts[edge]]
            box.x0, box.y0 = min(box.x0, p.x), min(box.y0, p.y)
            box.x1, box.y1 = max(box.x1, p.x), max(box.y1, p.y)


class _Selection(Struct):
    polygons: Array = array(np.int64)
    renamed: Array = array(np.int32)  # each old edge's new number, or -1


def selected(layout: Layout, polygons: Array) -> Layout:
    """The layout of some of the polygons, in the order given."""
    offsets = offsets_of(np.diff(layout.offsets)[polygons])
    by_edge, by_polygon = ("starts", "twins", "tags"), ["zones", "boxes", "keys"]
    by_polygon += ["sheets"] if layout.stride else []
    part = Layout(
        **layout.fields()
        | {"offsets": offsets}
        | {name: np.empty(offsets[-1], Layout._dtypes[name]) for name in by_edge}
        | {name: getattr(layout, name).take(polygons) for name in by_polygon}
    )
    renamed = np.full(len(layout.starts), -1, np.int32)
    _copy_edges(layout, part, _Selection(polygons=polygons, renamed=renamed))
    return part


@kernel
def _copy_edges(whole: Layout, part: Layout, job: _Selection) -> None:
    for i in range(len(job.polygons)):
        shift = whole.offsets[job.polygons[i]] - part.offsets[i]
        for edge in range(part.offsets[i], part.offsets[i + 1]):
            job.renamed[edge + shift] = edge
            part.starts[edge], part.tags[edge] = (
                whole.starts[edge + shift],
                whole.tags[edge + shift],
            )
            part.twins[edge] = whole.twins[edge + shift]
    for edge in range(len(part.twins)):
        twin = part.twins[edge]
        part.twins[edge] = job.renamed[max(twin, 0)] | twin >> 31  # -1 stays -1


def compacted(layout: Layout, keep: int = 0) -> Layout:
    """The layout without unused points, other than the first `keep`."""
    used = np.zeros(len(layout.points), bool)
    used[:keep] = used[layout.starts] = True
    starts = (np.cumsum(used, dtype=np.int32) - 1)[layout.starts]
    return Layout(**layout.fields() | {"points": layout.points.compress(used), "starts": starts})


def as_shapely(layout: Layout, polygons: Array) -> Array:
    """Some of the polygons, as shapely polygons."""
    edges, offsets = gathered(layout.offsets, polygons)
    owners = np.repeat(np.arange(len(polygons)), np.diff(offsets))
    if not len(owners):
        return np.empty(0, object)
    corners = rows(layout.points)[layout.starts[edges]]
    return shapely.polygons(shapely.linearrings(corners, indices=owners))


def centres(layout: Layout) -> Array:
    """The mean of each polygon's vertices."""
    corners = rows(layout.points)[layout.starts]
    return np.add.reduceat(corners, layout.offsets[:-1]) / np.diff(layout.offsets)[:, None]


def fan_triangles(layout: Layout) -> tuple[Array, Array, Array]:
    """Triangles that tile the polygons: their (n, 3, 2) corners, their areas and their polygons."""
    polygons = polygons_of_edges(layout)
    edges = np.column_stack(
        [layout.offsets[polygons], np.arange(len(polygons)), successors(layout.offsets)]
    )
    corners = rows(layout.points)[layout.starts[edges]]
    u, v = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    areas = (u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]) / 2
    return corners[areas > 0], areas[areas > 0], polygons[areas > 0]
