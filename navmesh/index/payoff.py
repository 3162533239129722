"""Whether an index would be quicker than the search, judged from a small sample of each.

Among thin or round pillars in rows, a point sees hundreds of corners and the index must weigh them
all, while the way is nearly straight and the search finds it in a few steps.
"""

import numpy as np

from ..jit.structs import Array
from ..mesh.layout import fan_triangles
from ..mesh.mesh import Mesh
from ..search.cones import ConeWorkspace
from ..search.exact import Exact
from ..search.query import route
from .graph import Survey, survey_corners

_SAMPLE = 64  # corners, and queries
# What a search costs, in the corners that the index weighs meanwhile: to begin, and for each step.
_SIGHTS_PER_SEARCH, _SIGHTS_PER_EXPANSION = 150, 5


def index_pays(search: Exact) -> bool:
    """Whether the index would answer random queries sooner than the search does."""
    mesh = search.mesh
    triangles, areas, polygons = fan_triangles(mesh.layout)
    if not len(areas):
        return True
    shares = areas / areas.sum()
    sights = _mean_sights(mesh, np.bincount(polygons, shares, len(mesh.polygons)))
    if sights <= _SIGHTS_PER_SEARCH:
        return True
    random = np.random.default_rng(0)
    chosen = triangles[random.choice(len(shares), 2 * _SAMPLE, p=shares)]
    ends = np.einsum("ij,ijk->ik", random.dirichlet(np.ones(3), len(chosen)), chosen)
    work, steps = search.workspace.of_thread(), []
    for pair in ends.reshape(-1, 4).tolist():
        if np.isfinite(route(search, mesh, work, *pair)[0]):
            steps.append(work.expanded)
        if _SIGHTS_PER_SEARCH + _SIGHTS_PER_EXPANSION * sum(steps) / _SAMPLE >= sights:
            return True
    return (
        not steps or _SIGHTS_PER_SEARCH + _SIGHTS_PER_EXPANSION * sum(steps) / len(steps) >= sights
    )


def _mean_sights(mesh: Mesh, shares: Array) -> float:
    """How many sights a random point's polygon has, given each polygon's share of the area."""
    chosen = np.random.default_rng(0).permutation(len(mesh.corners))[:_SAMPLE]
    survey, done = Survey(corners=chosen), 0
    while done < len(chosen):
        done = survey_corners(mesh, ConeWorkspace.of_thread(), survey, done)
    return shares[survey.sights.view()["polygon"]].sum() * len(mesh.corners) / max(len(chosen), 1)
