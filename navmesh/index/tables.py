"""For each polygon, the hubs that its points can reach, and by which corners."""

import math

import numpy as np

from ..core.batch import SLICE_WORK
from ..jit.decorators import inner, kernel
from ..jit.structs import Array, List, Struct, array, growing
from ..mesh.mesh import Mesh
from .graph import Graph
from .labels import Labelling
from .offers import collect_ways
from .query import GROUP, VIA, WINDOW
from .ways import Ways, least_cost


class Tables(Struct):
    offers: Ways
    polygons: Array = array(np.int64)  # those to tabulate
    # The result.
    windows: List = growing(WINDOW)
    groups: List = growing(GROUP)
    vias: List = growing(VIA)
    offsets: List = growing(np.int64)


@inner
def _add_window(mesh: Mesh, job: Tables, index: int) -> int:
    sight, window, starts = job.offers.sights[index], job.windows.push(), mesh.layout.starts
    window.point = mesh.corners[sight.corner].point
    window.right = starts[sight.right] if sight.right >= 0 else ~starts[~sight.right]
    window.left = starts[sight.left] if sight.left >= 0 else ~starts[~sight.left]
    return len(job.windows) - 1


@inner
def _add_group(mesh: Mesh, job: Tables, polygon: int, hub: int) -> None:
    """Store the ways to a hub, if there are any."""
    offers, first, least = job.offers, len(job.vias), math.inf
    index = offers.hubs[hub].first
    while index >= 0:
        way = offers.ways[index]
        index, out = way.next, offers.exits[way.exit]
        least = min(least, least_cost(mesh, offers, way) if out.edge >= 0 else way.cost)
        if out.window < 0:
            out.window = _add_window(mesh, job, offers.sight_offsets[polygon] + way.exit)
        via = job.vias.push()
        via.window, via.label = out.window, way.label
    if len(job.vias) > first:
        group = job.groups.push()
        group.hub, group.first = hub, first
        group.least = (least - 4 * mesh.tolerance) * (1 - 2e-7)  # rounded down


@kernel
def tabulate(mesh: Mesh, graph: Graph, labels: Labelling, job: Tables, done: int) -> int:
    """Tabulate polygons for a while, and return how many are done."""
    offers = job.offers
    offers.steps = 0
    while done < len(job.polygons) and offers.steps < 4 * SLICE_WORK:
        polygon = job.polygons[done]
        job.offsets.append(len(job.groups))
        collect_ways(mesh, graph, labels, offers, polygon)
        for i in range(len(offers.met)):
            _add_group(mesh, job, polygon, offers.met[i])
        done += 1
    return done
