"""Many points, located."""

from typing import Any

import numpy as np

from ...core.batch import SLICE_WORK, run_rows
from ...core.geometry import POINT
from ...core.runs import gathered, offsets_of
from ...jit.decorators import inline, kernel
from ...jit.spans import part_of
from ...jit.structs import Array, Struct, array
from ..mesh import Mesh
from .locate import locate, on_own_side
from .probe import PLACE, Probe

_LEAST_FOR_THREADS = 5000  # fewer points are located before a thread has started
_FIELDS = "given_x", "given_y", "z"


class Places(Struct):
    """Point i has places `offsets[i]` to `offsets[i + 1]`.

    It has none off the mesh, and one for each side of a thin wall or a pinch that it is on.
    """

    offsets: Array = array(np.int64)
    places: Array = array(PLACE)

    @staticmethod
    def of(places: Array, owners: Array, count: int) -> "Places":
        """The places of `count` points, given the point of each, in any order."""
        offsets = offsets_of(np.bincount(owners, minlength=count))
        return Places(offsets=offsets, places=places.take(np.argsort(owners, kind="stable")))

    @property
    def counts(self) -> Array:
        """How many places each point has."""
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def owners(self) -> Array:
        """The point of each place."""
        return np.arange(len(self.offsets) - 1).repeat(self.counts)

    def take(self, points: Array) -> "Places":
        chosen, offsets = gathered(self.offsets, points)
        return Places(offsets=offsets, places=self.places.take(chosen))

    def firsts(self, field: str, missing: float) -> Array:
        """A field of each point's first place."""
        values = self.places[field]
        if len(values) == len(self.offsets) - 1 and self.counts.all():
            return values.copy()
        return np.where(self.counts > 0, np.append(values, missing)[self.offsets[:-1]], missing)

    @property
    def polygons(self) -> Array:
        """The polygon of each point, or -1."""
        return self.firsts("polygon", -1)

    def points(self, dimensions: int = 2) -> Array:
        """The points as rows, with NaN off the mesh."""
        points = np.empty((len(self.offsets) - 1, dimensions))
        for column, field in enumerate(_FIELDS[:dimensions]):
            points[:, column] = self.firsts(field, np.nan)
        return points


def given_points(places: Array, dimensions: int = 2) -> Array:
    """The points of some PLACE records, as rows."""
    return np.column_stack([places[field] for field in _FIELDS[:dimensions]])


class _Locating(Struct):
    points: Array = array(POINT)
    heights: Array = array(np.float64)
    counts: Array = array(np.int64)


@inline
def places_at(located: Places, point: int) -> Array:
    """The places of one point."""
    return part_of(located.places, located.offsets[point], located.offsets[point + 1])


def places_of(locator: Any, points: Array, workers: int = 1) -> Places:
    """Locate points by a mesh or its index, or points with heights by a mesh on its ground."""
    offsets = np.zeros(len(points) + 1, np.int64)
    job = _Locating(points=points[:, :2], counts=offsets[1:])
    if points.shape[1] > 2:
        assert not isinstance(locator, Mesh), "heights need the ground"
        job.heights = points[:, 2]

    def run(first: int, end: int) -> tuple[int, Array]:
        probe, end = Probe.of_thread(), min(end, first + SLICE_WORK)
        _locate_rows(locator, probe, job, first, end)
        return end, probe.places.view().view(np.float64).copy()  # records copy slowly

    found = run_rows(len(points), run, workers if len(points) >= _LEAST_FOR_THREADS else 1)
    places = found[0] if len(found) == 1 else np.concatenate([np.zeros(0), *found])
    return Places(offsets=offsets.cumsum(), places=places.view(PLACE))


@kernel
def _locate_rows(locator: Any, probe: Probe, job: _Locating, first: int, end: int) -> None:
    probe.places.resize(0)
    for i in range(first, end):
        probe.z = job.heights[i] if len(job.heights) else 0.0
        job.counts[i] = locator.locate(locator, probe, job.points[i].x, job.points[i].y)


@kernel
def polygon_at(mesh: Mesh, probe: Probe, x: float, y: float) -> int:
    """The polygon of one point, or -1."""
    probe.places.resize(0)
    return probe.places[0].polygon if locate(mesh, probe, x, y) else -1


@kernel
def part_sides(mesh: Mesh, probe: Probe, located: Places) -> None:
    """Move places off the thin walls that they are on, so that each is seen from its side only."""
    for i in range(len(located.places)):
        place = located.places[i]
        place.x, place.y = on_own_side(mesh, probe, place.polygon, place.x, place.y)
