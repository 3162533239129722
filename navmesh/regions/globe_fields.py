"""A distance field on a globe, whose cells are squares in the user's own coordinates."""

import math
from typing import Any

import numpy as np

from ..core.atlas import courses, to_vectors
from ..core.batch import SLICE_WORK
from ..core.geometry import POINT, distance
from ..crs.fitting import Fit
from ..crs.globe import OnGlobe
from ..crs.referenced import Stretched
from ..grid.extent import Extent
from ..grid.field import Field
from ..grid.raster import box_around, in_whole_cells
from ..jit.decorators import kernel
from ..jit.structs import Array, Struct, array
from ..mesh.query.locate import locate
from ..routing.floods import flood_from
from ..scene.query_context import QueryContext
from ..scene.sites import Sites
from ..search.cones import sides_of
from ..search.spread import Spread, SpreadWorkspace, first_view, run_spread

_BAND = SLICE_WORK // 16  # cells at a time


class _Chart(Stretched):
    """The user's coordinates, scaled so that a cell has its size."""

    def to_user(self, points: Array) -> Array:
        return self._unproject(points)  # both edges of the world are in it


class _Cells(Struct):
    points: Array = array(POINT)
    values: Array = array(np.float64)
    roots: Array = array(np.int32)
    limit: float


def field_on_globe(
    context: QueryContext, sites: Sites, box: Any, size: float, limit: float, *, inward: bool
) -> Field:
    """The field over a box of the user's, with cells of about a size where its scale is true."""
    frame: Any = context.frame
    scale, low, high = frame.unit, np.array(box[:2], float), np.array(box[2:], float)
    if frame.crs.is_geographic:  # a whole number of cells go from the equator to a pole
        step = frame.period / 4 / max(round(frame.period / 4 * scale / size), 1)
        scale, low = size / step, np.floor(low / step + 1e-9) * step
    extent = in_whole_cells(box_around(np.array([low, high]) * scale), size, 1e-6 * size)
    chart = _Chart(frame.crs, Fit((*low, *high), (scale, scale), period=frame.period))
    shape = round(extent.height / size), round(extent.width / size)
    values, roots = np.empty(shape), np.empty(shape, np.int32)
    flood = flood_from(context, sites, limit, inward=inward)
    work, leads = run_spread(flood), _Leads(frame, chart, extent, size, roots)
    for band in leads.bands():
        cells = _Cells(points=leads.centres(band), values=values[band], roots=roots[band])
        cells.limit = limit
        _measure_cells(flood, work, cells)
    leads.aims = np.column_stack([work.roots.view()["x"], work.roots.view()["y"]])
    leads.owners = flood.seeds["owner"][work.origins.view()["seed"]]
    return Field(chart, extent, size, values, leads)


class _Leads:
    """Where each cell's way goes first, as a course on the ground."""

    aims: Array
    owners: Array

    def __init__(self, frame: OnGlobe, chart: _Chart, extent: Extent, size: float, roots: Array):
        self.frame, self.chart, self.extent, self.size, self.roots = (
            frame,
            chart,
            extent,
            size,
            roots,
        )

    def bands(self) -> list[slice]:
        """Runs of rows."""
        height, width = self.roots.shape
        step = _BAND // width + 1
        return [slice(row, min(row + step, height)) for row in range(0, height, step)]

    def centres(self, band: slice) -> Array:
        """The centres of some rows' cells, in the mesh's plane."""
        y, x = np.mgrid[band, : self.roots.shape[1]].reshape(2, -1)
        local = (np.column_stack([x, y]) + 0.5) * self.size
        return self.frame.to_plane(self.chart.to_user(self.extent.to_plane(local)))

    def sources(self) -> Array:
        return np.append(self.owners, -1).astype(np.int32)[self.roots]

    def steps(self) -> Array:
        steps: Array = np.empty(self.roots.shape, complex)
        aims = np.vstack([to_vectors(self.aims), np.full(3, np.nan)])
        for band in self.bands():
            found = courses(to_vectors(self.centres(band)), aims[self.roots[band].ravel()])
            steps[band] = np.nan_to_num(found / self.size).reshape(-1, steps.shape[1])
        return steps[..., None].view(np.float64)


@kernel
def _measure_cells(flood: Spread, work: SpreadWorkspace, cells: _Cells) -> None:
    places = work.probe.places
    for i in range(len(cells.points)):
        places.resize(0)
        count = locate(flood.mesh, work.probe, cells.points[i].x, cells.points[i].y)
        least, best = math.inf if count else math.nan, -1
        for side in range(count):
            x, y, index = places[side].x, places[side].y, first_view(work, places[side].polygon)
            while index >= 0:
                view = work.views[index]
                root, index = work.roots[view.root], view.next
                if root.cost < least and (
                    not view.right_sign or min(sides_of(view, root, x, y)) >= 0
                ):
                    cost = root.cost + distance(root.x, root.y, x, y)
                    if cost < least and cost <= cells.limit:
                        least, best = cost, view.root
        cells.values[i], cells.roots[i] = least, best
