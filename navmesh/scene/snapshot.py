"""One snapshot of a map: its base map, with the obstacles, areas and links of that moment.

An edit makes a new snapshot and swaps it in, so a query that holds one sees no half-made change.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..mesh.edit.overlay import NO_OVERLAY, Overlay, among
from ..search.landmarks import Landmarks
from ..search.survey import make_landmarks
from ..surface.ground import ground_nbytes
from .agent_mesh import AgentMesh, Deferred
from .base_map import BaseMap
from .mesh_cache import REAL, Doors, MeshCache, bytes_of
from .polygon_table import PolygonTable
from .recent import Recent

MAX_LINKS = 2000


class Area(NamedTuple):
    handle: int  # also its zone
    cost: float


class _Link(NamedTuple):
    start: tuple[float, ...]
    end: tuple[float, ...]
    cost: float
    two_way: bool


class Link(_Link):
    """A way between two points that is not walked."""

    name: str | None = None
    length: float | None = None  # if that is not the distance between its ends

    def described(self, name: str | None, length: float | None) -> "Link":
        """A copy with a name and a length."""
        link = Link(*self)
        link.name, link.length = name, length
        return link


@dataclass(frozen=True, eq=False)
class Snapshot:
    base_map: BaseMap
    own: Deferred  # for the mesh's own radius, with nothing avoided
    overlay: Overlay = NO_OVERLAY
    areas: dict[str, Area] = field(default_factory=dict)
    links: dict[int, Link] = field(default_factory=dict)  # in the plane
    next_handle: int = 1
    # By radius, the mesh as it was prepared. It is back in use whenever its shapes are.
    prepared: dict[float, AgentMesh] = field(default_factory=dict)
    agent_meshes: MeshCache = field(default_factory=MeshCache)
    # What has been derived for recent options. It starts empty in each new snapshot.
    contexts: dict[Any, Any] = field(default_factory=dict, init=False)
    sights: dict[Any, "Snapshot"] = field(default_factory=dict, init=False)
    recent: Recent | None = field(default=None, init=False)

    @staticmethod
    def of(base_map: BaseMap) -> "Snapshot":
        bare = AgentMesh(base_map, base_map.base, base_map.landmarks, base_map.agent_radius)
        return Snapshot(base_map, Deferred(bare))

    def with_overlay(self, overlay: Overlay, **changes: Any) -> "Snapshot":
        """The snapshot with other shapes. Each mesh catches up when it is next used."""
        prepared = {  # an index is of no more use once one of its shapes has gone
            radius: mesh if among(mesh.footprints.handles, overlay.handles).all() else mesh.laid()
            for radius, mesh in self.prepared.items()
        }
        start = prepared.get(self.base_map.agent_radius)
        own = Deferred(start if start and start.has_just(overlay) else self.own.latest, overlay)
        recent = None
        if changes.keys() <= {"next_handle"}:  # only obstacles have changed
            # A long run of edits with no query among them is patched as one.
            settled = self
            if self.recent and (self.recent.are_few or not self.contexts):
                settled = self.recent.settled
            recent = Recent.since(settled, overlay)
        if recent and recent.settled is self:  # both are in use, so each keeps its own meshes
            changes["agent_meshes"] = self.agent_meshes.copy()
        found = replace(self, own=own, overlay=overlay, prepared=prepared, **changes)
        object.__setattr__(found, "recent", recent)
        return found

    @cached_property
    def agent_mesh(self) -> AgentMesh:
        """The mesh for the map's own radius, with nothing avoided."""
        return self.own.get()

    @cached_property
    def link_names(self) -> frozenset[str]:
        return frozenset(link.name for link in self.links.values() if link.name is not None)

    def areas_of_table(self, name: Any) -> list[str]:
        """The areas that were added under one name from a table, which has one for each cost."""
        return [area for area in self.areas if area.startswith(f"{name}=")]

    def links_for(self, avoid: frozenset[str], prices: dict[str, float]) -> list[Link]:
        """The links that a query may use, at its costs."""
        return [
            link._replace(cost=prices[link.name]).described(link.name, link.length)
            if link.name in prices
            else link
            for link in self.links.values()
            if link.name not in avoid
        ]

    def agent_mesh_for(self, radius: float, avoid: frozenset[str]) -> AgentMesh:
        """The mesh of an agent with a radius that stays out of some areas."""
        return self._mesh_for(max(radius, self.base_map.agent_radius), avoid)

    def real_mesh_for(self, avoid: frozenset[str]) -> AgentMesh:
        """The real free space less the map's `inset`, whatever the build options left of it."""
        if self.base_map.map_mesh is self.base_map.base:
            return self.agent_mesh_for(0.0, avoid)
        return self._mesh_for(REAL, avoid)

    def held(self) -> set[AgentMesh]:
        """The meshes that are kept."""
        return {self.own.latest, *self.prepared.values(), *self.agent_meshes.meshes()}

    def _mesh_for(self, radius: float, avoid: frozenset[str]) -> AgentMesh:
        cache, is_own = self.agent_meshes, radius == self.base_map.agent_radius
        if is_own and not avoid:
            return self.agent_mesh
        with cache.lock:
            start = self.own.latest if is_own else cache.of_size(radius) or self.bare_mesh(radius)
            if not avoid:
                ready = self.prepared.get(radius)
                start = ready if ready and ready.has_just(self.overlay) else start
                start = start.with_overlay(self.overlay)
            if not is_own:
                cache.keep_size(radius, start, self.prepared)
            return self._with_doors_shut(radius, avoid, start) if avoid else start

    def bare_mesh(self, radius: float) -> AgentMesh:
        """A mesh with no shapes on it."""
        if radius == self.base_map.agent_radius:
            return self.own.latest.laid()
        if radius in self.prepared:
            return self.prepared[radius].laid()
        if radius == REAL:
            return AgentMesh(
                self.base_map, self.base_map.map_mesh, Landmarks(), self.base_map.inset
            )
        base = self.base_map.offset(radius)
        return AgentMesh(self.base_map, base, make_landmarks(base), radius)

    def _with_doors_shut(self, radius: float, avoid: frozenset[str], start: AgentMesh) -> AgentMesh:
        """All teams share one layout that has the outline of every door, and so every patch.

        An area with a cost is seldom avoided and may be large, so it is a door only on request.
        """
        cache, areas = self.agent_meshes, [self.areas[name] for name in avoid]
        key = Doors(radius, frozenset(area.handle for area in areas if area.cost != 1))
        handles = [*key.extra, *(area.handle for area in self.areas.values() if area.cost == 1)]
        doors = self.overlay.take(among(self.overlay.handles, np.array(handles))).as_doors()
        shared = cache.doors.get(key, start).with_overlay(self.overlay.plus(doors))
        cache.keep_doors(key, shared)
        key = key._replace(shut=frozenset(area.handle for area in areas))
        team = cache.doors.get(key) or shared.with_shut([-handle for handle in key.shut])
        cache.keep_doors(key, team)
        return team

    @cached_property
    def polygon_table(self) -> PolygonTable:
        edited = len(self.overlay.parts) > 0
        return PolygonTable.of(self.agent_mesh.mesh, self.base_map, edited=edited)

    @property
    def nbytes(self) -> int:
        real_mesh = AgentMesh(self.base_map, self.base_map.map_mesh, self.base_map.landmarks, 0.0)
        heights = ground_nbytes(self.base_map.ground) if self.base_map.ground else 0
        settled = self.recent.settled.held() if self.recent else set()
        return bytes_of([real_mesh, self.agent_mesh, *self.held(), *settled]) + heights
