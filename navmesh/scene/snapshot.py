"""One snapshot of a map: its base map, with the obstacles, areas and links of that moment.

An edit makes a new snapshot and swaps it in, so a query that holds one sees no half-made change.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..mesh.edit.patch import NO_OVERLAY, Overlay
from ..mesh.layout import BLOCKED
from ..search.landmarks import Landmarks, make_landmarks
from .agent_mesh import AgentMesh, AgentMeshes
from .base_map import BaseMap
from .polygon_table import PolygonTable

MAX_LINKS = 2000


class Area(NamedTuple):
    handle: int  # also its zone
    cost: float


class Link(NamedTuple):
    """A way between two points that is not walked."""

    start: tuple[float, float]
    end: tuple[float, float]
    cost: float
    two_way: bool


@dataclass(frozen=True, eq=False)
class Snapshot:
    base_map: BaseMap
    agent_mesh: AgentMesh  # for the mesh's own radius, with nothing avoided
    overlay: Overlay = NO_OVERLAY
    areas: dict[str, Area] = field(default_factory=dict)
    links: dict[int, Link] = field(default_factory=dict)  # in the plane
    next_handle: int = 1
    agent_meshes: AgentMeshes = field(default_factory=AgentMeshes)
    # What has been derived for recent options. It starts empty in each new snapshot.
    contexts: dict[Any, Any] = field(default_factory=dict, init=False)

    @staticmethod
    def of(base_map: BaseMap) -> "Snapshot":
        return Snapshot(
            base_map, AgentMesh(base_map, base_map.base, base_map.landmarks, base_map.agent_radius)
        )

    def agent_mesh_for(self, radius: float, avoid: frozenset[str]) -> AgentMesh:
        """The mesh of an agent with a radius that stays out of some areas."""
        radius = max(radius, self.base_map.agent_radius)
        if avoid:
            wanted = self._closing(avoid)
            return self.agent_meshes.get(
                (radius, avoid), wanted, lambda: self.agent_mesh_for(radius, frozenset())
            )
        if radius == self.base_map.agent_radius:
            return self.agent_mesh
        return self.agent_meshes.get(radius, self.overlay, lambda: self._offset_mesh(radius))

    def real_mesh_for(self, avoid: frozenset[str]) -> AgentMesh:
        """The real free space, whatever the build options left of it."""
        base_map = self.base_map
        if base_map.map_mesh is base_map.base:
            return self.agent_mesh_for(0.0, avoid)
        return self.agent_meshes.get(
            avoid,
            self._closing(avoid),
            lambda: AgentMesh(base_map, base_map.map_mesh, Landmarks(), 0.0),
        )

    def _offset_mesh(self, radius: float) -> AgentMesh:
        base = self.base_map.offset(radius)
        return AgentMesh(self.base_map, base, make_landmarks(base), radius)

    def _closing(self, avoid: frozenset[str]) -> Overlay:
        """The overlay with an obstacle on each avoided area."""
        if not avoid:
            return self.overlay
        shut = self.overlay.take(
            np.isin(self.overlay.handles, [self.areas[a].handle for a in avoid])
        )
        return self.overlay.plus(
            shut._replace(zones=np.full_like(shut.zones, BLOCKED), handles=-shut.handles)
        )

    @cached_property
    def polygon_table(self) -> PolygonTable:
        return PolygonTable.of(
            self.agent_mesh.mesh, self.base_map.frame, edited=len(self.overlay.parts) > 0
        )

    @property
    def nbytes(self) -> int:
        real_mesh = AgentMesh(self.base_map, self.base_map.map_mesh, self.base_map.landmarks, 0.0)
        return sum(
            (real_mesh.parts() | self.agent_mesh.parts() | self.agent_meshes.parts()).values()
        )
