"""The shapes laid over a map: as they were given, and as an agent meets them."""

from typing import Any, NamedTuple

import numpy as np
import shapely

from ...core.runs import offsets_of
from ...jit.structs import Array
from ..build.shapes import loops_around
from ..layout import BLOCKED, PLAIN
from ..linework import Loops


def _rows_of(columns: tuple[Array, ...], chosen: Array) -> list[Array]:
    rows = chosen.nonzero()[0] if chosen.dtype == bool else chosen
    return [column.take(rows, axis=0) for column in columns]  # a mask is slow in two dimensions


class Overlay(NamedTuple):
    """One row for each point, line or polygon of the shapes."""

    parts: Array
    boxes: Array  # rows of (x0, y0, x1, y1)
    zones: Array  # BLOCKED, PLAIN for a door, or an area; the highest area is on top
    handles: Array  # a door has that of its area, negated
    gaps: Array  # beside a part, gaps up to this size are closed
    sheets: Array

    @staticmethod
    def of(parts: Array, zone: int, handle: int, gap: float = 0.0, sheets: Any = 0) -> "Overlay":
        boxes = shapely.bounds(parts).reshape(-1, 4)
        zones, handles, gaps = (np.array([one]).repeat(len(parts)) for one in (zone, handle, gap))
        return Overlay(parts, boxes, zones, handles, gaps, np.zeros(len(parts), np.int64) + sheets)

    def take(self, chosen: Array) -> "Overlay":
        return Overlay(*_rows_of(self, chosen))

    def plus(self, *others: "Overlay") -> "Overlay":
        return Overlay(*map(np.concatenate, zip(self, *others, strict=True)))

    def as_doors(self) -> "Overlay":
        """These areas as outlines that can be shut."""
        return self._replace(zones=np.full_like(self.zones, PLAIN), handles=-self.handles)

    def loops(self, tolerance: float) -> tuple[Loops, Array]:
        """The outlines of the parts, and the row of each."""
        # `loops_around` gives the polygons first, then the lines, then the points.
        rows = np.argsort(-shapely.get_dimensions(self.parts), kind="stable")
        holes = shapely.get_num_interior_rings(self.parts)
        return loops_around(self.parts, tolerance), np.repeat(rows, holes[rows] + 1)


class Footprints(NamedTuple):
    """One row for each loop round what a shape takes from an agent, with the outside on its left.

    Loops may cross: a point is in a zone if that zone's loops wind round it.
    """

    rings: Array  # of (n, 2) arrays
    boxes: Array
    zones: Array
    handles: Array
    # Shapes in a heap share their loops and come and go together. The group is the handle that
    # has the loops, and each other shape has one row with no points.
    groups: Array
    sheets: Array

    @staticmethod
    def of(
        loops: Loops, zones: Array, handles: Array, groups: Array | None = None, sheets: Any = 0
    ) -> "Footprints":
        points, offsets = loops
        filled, cuts = offsets[1:] > offsets[:-1], offsets.tolist()
        boxes = np.tile([np.inf, np.inf, -np.inf, -np.inf], (len(zones), 1))
        boxes[filled, :2] = np.minimum.reduceat(points, offsets[:-1][filled])
        boxes[filled, 2:] = np.maximum.reduceat(points, offsets[:-1][filled])
        rings = (points[first:end].copy() for first, end in zip(cuts, cuts[1:], strict=False))
        groups, sheets = handles if groups is None else groups, np.zeros_like(zones) + sheets
        return Footprints(np.fromiter(rings, object), boxes, zones, handles, groups, sheets)

    def take(self, chosen: Array) -> "Footprints":
        return Footprints(*_rows_of(self, chosen))

    def plus(self, *others: "Footprints") -> "Footprints":
        return Footprints(*map(np.concatenate, zip(self, *others, strict=True)))

    def drawn(self) -> "Footprints":
        """The rows that have points."""
        return self.take(self.boxes[:, 0] < np.inf)

    def loops(self) -> Loops:
        counts = np.fromiter(map(len, self.rings), np.int64)
        return Loops(np.concatenate([np.zeros((0, 2)), *self.rings]), offsets_of(counts))


def among(values: Array, others: Array) -> Array:
    """As `np.isin`, which takes several times as long for a few values."""
    others = np.sort(others)
    return others.searchsorted(values, "right") > others.searchsorted(values)


NO_OVERLAY = Overlay.of(np.empty(0, object), BLOCKED, 0)
NO_FOOTPRINTS = Footprints(*NO_OVERLAY[:4], NO_OVERLAY.handles, NO_OVERLAY.sheets)
