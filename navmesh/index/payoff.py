"""Whether an index would be quicker than a search, judged by counting work on a small sample.

The index weighs every corner that the two ends see. Among pillars in rows those are hundreds, while
the way is nearly straight and cones find it in a few steps. Along aisles and long rows it does no
better than the search over corners, and its size grows as the square of the map's.
"""

import math
from functools import cached_property

import numpy as np

from ..core.arguments import NO_LIMIT
from ..core.batch import ANSWER, FOUND
from ..jit.decorators import kernel
from ..mesh.layout import fan_triangles
from ..mesh.mesh import Mesh
from ..mesh.query.places import Places
from ..mesh.query.probe import PLACE
from ..search.cones import ConeWorkspace
from ..search.engine import Engine
from ..search.query import ROW_WORK, Batch, OnFoot, route_rows
from ..search.views import View, open_view, widen
from .graph import Survey, survey_corners

_SAMPLE = 64  # corners, and queries
# The limits below were fitted on the maps of the benchmarks, with and without a radius.
_FEW_SIGHTS, _MANY_SIGHTS = 150, 600  # from one polygon; with few, an index is always quick
_SIGHTS_PER_CONE = 5  # that the index weighs in the time of one expansion
_SIGHTS_PER_STEP = 2.8  # of the search over corners; with more, looking round is most of its work
_LOAD_PER_STEP = 9  # the load is the sights, times the root of a corner's labels


@kernel
def _count_cones(mesh: Mesh, view: View, batch: Batch) -> int:
    """How many cones the whole views from both ends of some queries have."""
    places, count = batch.starts.places, 0
    for i in range(len(places)):
        open_view(mesh, view, places[i], places[i ^ 1], True)
        count += widen(mesh, view, math.inf)
    return count


class Payoff:
    """Each answer is sampled when first asked for."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh
        self._triangles, areas, self._polygons = fan_triangles(mesh.layout)
        self._shares = areas / areas.sum()
        self._steps: dict[type, float] = {}

    def favours_cones(self, search: Engine) -> bool:
        """Whether the search over cones is the quickest of all."""
        spare = self._sights - _FEW_SIGHTS
        return spare > 0 and spare > _SIGHTS_PER_CONE * self._mean_steps(search)

    def favours_corners(self, search: Engine, labels: float) -> bool:
        """Whether the search over corners is about as quick as an index with so many labels."""
        # Many sights through few cones mean corners in rows, where an index gains least.
        cones = self._cones  # on every map, so that warming up reaches its kernel
        if self._sights <= _FEW_SIGHTS:
            return False
        steps = max(self._mean_steps(search), 1)
        if self._sights > max(_MANY_SIGHTS, _SIGHTS_PER_STEP * steps):
            return True
        load = self._sights * math.sqrt(labels / len(self.mesh.corners))
        return load > _LOAD_PER_STEP * (steps + cones)

    @cached_property
    def _cones(self) -> float:
        """How many cones the two whole views of a random query have."""
        return _count_cones(self.mesh, View.of_thread(), self._queries) / _SAMPLE

    @cached_property
    def _sights(self) -> float:
        """How many sights a random point's polygon has."""
        mesh = self.mesh
        chosen = np.random.default_rng(0).permutation(len(mesh.corners))[:_SAMPLE]
        survey, done = Survey(corners=chosen), 0
        while done < len(chosen):
            done = survey_corners(mesh, ConeWorkspace.of_thread(), survey, done)
        shares = np.bincount(self._polygons, self._shares, len(mesh.polygons))
        return shares[survey.sights.view()["polygon"]].sum() * len(mesh.corners) / max(done, 1)

    @cached_property
    def _queries(self) -> Batch:
        random = np.random.default_rng(0)
        chosen = random.choice(len(self._shares), 2 * _SAMPLE, p=self._shares)
        weights, places = random.dirichlet(np.ones(3), len(chosen)), np.zeros(len(chosen), PLACE)
        places["x"], places["y"] = np.einsum("ij,ijk->ki", weights, self._triangles[chosen])
        places["polygon"], rows = self._polygons[chosen], np.arange(len(chosen) + 1)
        located = Places(offsets=rows, places=places)
        batch = Batch(starts=located, goals=located, start_of=rows[:-1:2], goal_of=rows[1::2])
        batch.answers, batch.budget = np.zeros(_SAMPLE, ANSWER), NO_LIMIT
        return batch

    def _mean_steps(self, search: Engine) -> float:
        """A search's expansions where there is a way; infinite as soon as they are plainly many."""
        if type(search) not in self._steps:
            work, steps = search.workspace.of_thread(), [0]
            for row in range(_SAMPLE):
                route_rows(OnFoot(), search, work, self._queries, row, row + 1)
                if self._queries.answers["status"][row] == FOUND:
                    steps.append(work.expanded - ROW_WORK)
                if sum(steps) > 2 * _SAMPLE * self._sights:
                    return math.inf
            self._steps[type(search)] = sum(steps) / (len(steps) - 1) if steps[1:] else math.inf
        return self._steps[type(search)]
