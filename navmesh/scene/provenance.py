"""What a path on a mesh was found on."""

import numpy as np

from ..jit.structs import Array
from ..mesh.query.motion import followed
from ..mesh.query.nearest import nearest_walls
from ..mesh.query.places import Places, places_of
from ..results.path import Provenance
from .agent_mesh import AgentMesh
from .snapshot import Snapshot


class MeshProvenance(Provenance):
    """The mesh of that moment, and the agent that the path is for."""

    def __init__(
        self, snapshot: Snapshot, radius: float, avoid: frozenset[str], prices: dict[str, float]
    ) -> None:
        super().__init__(snapshot.base_map.frame)
        self._own = snapshot.own
        self.radius, self.avoid, self.prices = radius, avoid, prices

    def polygons(self, line: Array, links: tuple[int, ...]) -> Array:
        return polygons_under(self._own.get(), line, links)


def polygons_under(agent_mesh: AgentMesh, line: Array, links: tuple[int, ...]) -> Array:
    """The polygons that a path's line crosses, in order."""
    mesh = agent_mesh.mesh
    if agent_mesh.radius > 0:  # an end may lie in the margin
        line, beside = line.copy(), places_of(mesh, line).counts == 0
        found = nearest_walls(mesh, line[beside], lists_ties=1)
        line[beside] = Places.of(found.places.view(), found.owners.view(), beside.sum()).points
    offsets = np.array([0, *(leg + 1 for leg in links), len(line)])
    lines = followed(mesh, places_of(mesh, line[offsets[:-1]]), line, offsets)
    return lines.polygons.view()[::-1].copy()
