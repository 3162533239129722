"""A flood's costs at the centres of cells."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..core.batch import SLICE_WORK
from ..core.geometry import cross, distance
from ..grid.extent import Extent
from ..grid.field import Field
from ..jit.decorators import inline, inner, kernel
from ..jit.structs import Array, Struct, array
from ..mesh.boxes import next_leaf
from ..mesh.layout import sheet_of
from ..routing.floods import flood_from
from ..scene.query_context import QueryContext
from ..scene.sites import Sites
from ..search.spread import Spread, SpreadWorkspace, run_spread
from ..surface.choice import chosen_sheets
from ..surface.floor_plan import FloorPlan
from .facets import Facets, halve, next_triangle, start_triangles

_FEW_FACETS, _FEW_CELLS = 4, 64  # with either, painting a triangle is quicker than halving it


class _Canvas(Struct):
    values: Array = array(np.float64)
    roots: Array = array(np.int32)
    width: int
    height: int
    size: float
    limit: float
    box: Array = array(np.float64)  # round the cells, in the plane
    node: int  # of the mesh's tree: the polygon that is being painted
    # To show one floor: the sheet of each cell, and which sheets have any. Else they are empty.
    sheets: Array = array(np.int32)
    shown: Array = array(np.bool_)
    sheet: int  # of that polygon


def distance_field(
    context: QueryContext,
    sites: Sites,
    extent: Extent,
    size: float,
    limit: float,
    *,
    inward: bool,
    plan: FloorPlan | None,
) -> Field:
    """The field over an extent that is a whole number of cells; with heights, on one floor."""
    flood = flood_from(context, sites, limit, inward=inward)
    work, own = run_spread(flood), Facets.of_thread()
    shape = round(extent.height / size), round(extent.width / size)
    values, roots = np.full(shape, np.nan), np.full(shape, -1, np.int32)
    canvas = _Canvas(values=values, roots=roots, height=shape[0], width=shape[1], size=size)
    corners = extent.to_plane(np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * extent[3:])
    canvas.box, canvas.limit = np.append(corners.min(axis=0), corners.max(axis=0)), limit
    if plan and not plan.is_whole_map:
        canvas.sheets = chosen_sheets(plan.choice, context.mesh, extent, size, shape)
        canvas.shown = plan.has(np.arange(context.mesh.layout.sheets.max(initial=0) + 1))
    own.x, own.y, own.bias = extent.x, extent.y, 0.0
    own.cos, own.sin = extent.axis()
    own.triangles.clear()
    while not _paint(flood, work, own, canvas):
        pass
    aims = np.column_stack([work.roots.view()["x"], work.roots.view()["y"]])
    owners = flood.seeds["owner"][work.origins.view()["seed"]]
    for row in sites.shape_rows[::-1]:
        for cells in _cells_inside(sites.take(np.array([row])), plan, extent, size, values):
            values[cells], roots[cells] = 0.0, len(aims) + row
    # Cells in a shape have a root of their own, which leads nowhere.
    count = len(sites.shapes)
    aims = np.vstack([aims, np.full((count + 1, 2), np.nan)])
    owners = np.concatenate([owners, np.arange(count), [-1]]).astype(np.int32)
    frame = plan.frame if plan else context.frame
    return Field(frame, extent, size, values, _Leads(roots, owners, aims, extent, size))


class _Leads:
    """Where each cell's way goes first. Few callers ask, so it is worked out on demand."""

    def __init__(self, roots: Array, owners: Array, aims: Array, extent: Extent, size: float):
        self.roots, self.owners, self.aims = roots, owners, extent.to_local(aims) / size - 0.5

    def sources(self) -> Array:
        return self.owners[self.roots]

    def steps(self) -> Array:
        steps = self.aims[self.roots]
        steps[..., 0] -= np.arange(steps.shape[1])
        steps[..., 1] -= np.arange(steps.shape[0])[:, None]
        return np.nan_to_num(steps, copy=False)


def _cells_inside(
    site: Sites, plan: FloorPlan | None, extent: Extent, size: float, values: Array
) -> Iterator[tuple[Array, Array]]:
    """The rows and columns of the map's cells that are in a shape, a band at a time."""
    if site.shapes[0].is_empty:
        return
    x0, y0, x1, y1 = site.shapes[0].bounds
    corners = extent.to_local(np.array([(x0, y0), (x1, y0), (x0, y1), (x1, y1)]))
    reach = site.reaches[0] + size
    box = np.array([corners.min(axis=0) - reach, corners.max(axis=0) + reach]) / size
    (left, low), (right, high) = np.clip(box, 0, values.shape[::-1]).astype(int)
    band = max(SLICE_WORK // max(right - left, 1), 1)
    for first in range(low, high, band):
        y, x = np.nonzero(~np.isnan(values[first : min(first + band, high), left:right]))
        y, x = y + first, x + left
        centres = extent.to_plane((np.column_stack([x, y]) + 0.5) * size)
        inside = site.holding(plan.lifted(centres) if plan else centres, 0.0) >= 0
        yield y[inside], x[inside]


@inline
def _narrowed(low: float, high: float, slope: float, least: float) -> tuple[float, float]:
    """The part of a range of x in which `slope * x >= least`."""
    if slope > 0:
        return max(low, least / slope), high
    if slope < 0:
        return low, min(high, least / slope)
    return (low, high) if least <= 0 else (math.inf, -math.inf)


@inline
def _cells(low: float, high: float, size: float, count: int) -> tuple[int, int]:
    """The cells whose centres lie in a range."""
    first = math.ceil(min(max(low / size - 0.5, 0.0), float(count)))
    return first, math.floor(min(max(high / size + 0.5, 0.0), float(count)))


@inner
def _paint_facet(
    own: Facets, canvas: _Canvas, index: int, row: int, low: float, high: float
) -> None:
    facet, size, y = own.facets[index], canvas.size, (row + 0.5) * canvas.size
    for k in range(3 * index, 3 * index + 3):
        low, high = _narrowed(low, high, own.sides[k].x, own.sides[k].least - own.sides[k].y * y)
    first, end = _cells(low, high, size, canvas.width)
    values, roots, offset = canvas.values, canvas.roots, row * canvas.width
    base, price, root, limit = facet.cost, own.price, facet.root, canvas.limit
    x, rise = facet.x, (y - facet.y) ** 2
    for column in range(first, end):
        cost = max(base + price * math.sqrt(((column + 0.5) * size - x) ** 2 + rise), 0.0)
        better = (cost < values[offset + column]) & (cost <= limit)
        values[offset + column] = cost if better else values[offset + column]
        roots[offset + column] = root if better else roots[offset + column]


@inline
def _paint_run(own: Facets, canvas: _Canvas, row: int, cells: Any, span: Any) -> None:
    """Paint a range of a row's cells, whose centres are those in a span of x."""
    values, (first, end), (low, high) = canvas.values, cells, span
    for cell in range(row * canvas.width + first, row * canvas.width + end):
        values[cell] = values[cell] if values[cell] < math.inf else math.inf
    for i in range(own.first, len(own.chosen)):
        _paint_facet(own, canvas, own.chosen[i], row, low, high)


@inner
def _paint_own_runs(own: Facets, canvas: _Canvas, row: int, first: int, end: int) -> None:
    """Paint those of some cells in a row that show the current sheet."""
    for column in range(first, end + 1):
        if column == end or canvas.sheets[row * canvas.width + column] != canvas.sheet:
            if first < column:
                span = first * canvas.size, column * canvas.size
                _paint_run(own, canvas, row, (first, column), span)
            first = column + 1


@inner
def _paint_triangle(own: Facets, canvas: _Canvas, corners: Any, lengths: Any) -> int:
    """Paint the cells within the tolerance of a triangle, and count the work."""
    (a, b, c), slack, size, effort = corners, own.slack, canvas.size, 0
    left, right = min(a[0], b[0], c[0]) - slack, max(a[0], b[0], c[0]) + slack
    bottom, top = min(a[1], b[1], c[1]) - slack, max(a[1], b[1], c[1]) + slack
    first_row, end_row = _cells(bottom, top, size, canvas.height)
    for row in range(first_row, end_row):
        low, high, y = left, right, (row + 0.5) * size
        for side in range(3):
            p, q = corners[side], corners[(side + 1) % 3]
            least = (p[1] - q[1]) * p[0] - (q[0] - p[0]) * (y - p[1]) - slack * lengths[side]
            low, high = _narrowed(low, high, p[1] - q[1], least)
        first, end = _cells(low, high, size, canvas.width)
        effort += 1 + max(end - first, 0) // 8
        if first < end and len(canvas.sheets):
            _paint_own_runs(own, canvas, row, first, end)
        elif first < end:
            _paint_run(own, canvas, row, (first, end), (low, high))
    return effort


@kernel
def _paint(flood: Spread, work: SpreadWorkspace, own: Facets, canvas: _Canvas) -> bool:
    """Paint for a while, and say whether that is all."""
    tree, box, effort = flood.mesh.tree, canvas.box, 0
    while effort < SLICE_WORK:
        if not len(own.triangles):
            canvas.node = next_leaf(tree, canvas.node, box[0], box[1], box[2], box[3])
            if canvas.node == 0:
                return True
            polygon = tree.items[canvas.node - tree.branches]
            canvas.sheet = sheet_of(flood.mesh.layout, polygon)
            if len(canvas.shown) and not canvas.shown[canvas.sheet]:
                continue
            start_triangles(flood, work, own, polygon)
        corners, walls = next_triangle(own, canvas.limit)
        (ax, ay), (bx, by), (cx, cy) = corners
        lengths = distance(ax, ay, bx, by), distance(bx, by, cx, cy), distance(cx, cy, ax, ay)
        count, cells = len(own.chosen) - own.first, cross(ax, ay, bx, by, cx, cy) / canvas.size**2
        outside = max(ax, bx, cx) < 0 or min(ax, bx, cx) > canvas.width * canvas.size
        outside |= max(ay, by, cy) < 0 or min(ay, by, cy) > canvas.height * canvas.size
        effort += 1 + count
        if outside:
            continue
        if count <= _FEW_FACETS or cells <= 2 * _FEW_CELLS:
            effort += _paint_triangle(own, canvas, corners, lengths)
        else:
            longest = max(lengths)
            halve(own, corners, walls, 0 if lengths[0] == longest else 1 + (lengths[1] < longest))
    return False
