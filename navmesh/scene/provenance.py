"""What a path on a mesh was found on."""

import numpy as np

from ..jit.structs import Array
from ..mesh.query.crossings import crossings_of
from ..mesh.query.motion import followed
from ..mesh.query.places import Places
from ..results.path import Provenance
from ..surface.drape import draped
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
        self.links = snapshot.links_for(avoid, prices)

    def polygons(self, line: Array, links: tuple[int, ...]) -> Array:
        return polygons_under(self._own.get(), line, links)

    def crossings(self, line: Array, links: tuple[int, ...]) -> Array:
        agent_mesh, walks = self._own.get(), np.split(line, [leg + 1 for leg in links])
        mesh, found = agent_mesh.mesh, []
        for walk in walks:
            polygons = polygons_under(agent_mesh, walk, ())
            points = crossings_of(mesh, walk, polygons)
            found.append(agent_mesh.base_map.lifted(mesh, polygons[1:], points))
        return np.vstack(found)

    def on_ground(self, points: Array, offsets: Array) -> tuple[Array, Array, Array]:
        return draped(self.frame.ground, points, offsets)

    def link_lengths(self, starts: Array, ends: Array) -> Array | None:
        if all(link.length is None for link in self.links):
            return None
        # A leg is the link whose ends are nearest to its own, and of two such the cheaper.
        links = self.links
        pairs = [(link, (*link.start, *link.end)) for link in links]
        pairs += [(link, (*link.end, *link.start)) for link in links if link.two_way]
        pairs.sort(key=lambda pair: pair[0].cost)
        known = np.array([both for _, both in pairs])
        legs, leg_of = np.unique(np.hstack([starts, ends]), axis=0, return_inverse=True)
        lengths = [pairs[np.abs(known - leg).sum(axis=1).argmin()][0].length for leg in legs]
        given = np.array(lengths, float)[leg_of]
        return np.where(np.isnan(given), self.frame.distances(starts, ends), given)


def polygons_under(agent_mesh: AgentMesh, line: Array, links: tuple[int, ...]) -> Array:
    """The polygons that a path's line crosses, in order."""
    mesh, base_map = agent_mesh.mesh, agent_mesh.base_map
    if agent_mesh.radius > 0:  # an end may lie in the margin
        line, beside = line.copy(), base_map.places_of(mesh, line).counts == 0
        found = base_map.nearest(mesh, line[beside])
        located = Places.of(found.places.view(), found.owners.view(), beside.sum())
        line[beside] = located.points(line.shape[1])
    offsets = np.array([0, *(leg + 1 for leg in links), len(line)])
    lines = followed(mesh, base_map.places_of(mesh, line[offsets[:-1]]), line, offsets)
    return lines.polygons.view()[::-1].copy()
