"""One snapshot of a map: its terrain, with the obstacles, areas and links of that moment.

An edit makes a new world and swaps it in, so a query that holds one sees no half-made change.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..mesh.layout import BLOCKED
from ..mesh.offset import shrunk
from ..mesh.patch import NO_OVERLAY, Overlay
from ..search.landmarks import Landmarks, make_landmarks
from .public import Public
from .terrain import Terrain
from .view import View, Views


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
class World:
    terrain: Terrain
    view: View  # for the mesh's own radius, with nothing avoided
    overlay: Overlay = NO_OVERLAY
    areas: dict[str, Area] = field(default_factory=dict)
    links: dict[int, Link] = field(default_factory=dict)  # in the plane
    next_handle: int = 1
    views: Views = field(default_factory=Views)
    # What has been derived for recent options. It starts empty in each new world.
    travellers: dict[Any, Any] = field(default_factory=dict, init=False)

    @staticmethod
    def of(terrain: Terrain) -> "World":
        return World(terrain, View(terrain.base, terrain.landmarks, terrain.agent_radius))

    def view_for(self, radius: float, avoid: frozenset[str]) -> View:
        """The view of an agent with a radius that stays out of some areas."""
        radius = max(radius, self.terrain.agent_radius)
        if avoid:
            wanted = self._closing(avoid)
            return self.views.get(
                (radius, avoid), wanted, lambda: self.view_for(radius, frozenset())
            )
        if radius == self.terrain.agent_radius:
            return self.view
        return self.views.get(radius, self.overlay, lambda: self._offset_view(radius))

    def ground_for(self, avoid: frozenset[str]) -> View:
        """The real free space, whatever the build options left of it."""
        terrain = self.terrain
        if terrain.ground is terrain.base:
            return self.view_for(0.0, avoid)
        return self.views.get(
            avoid, self._closing(avoid), lambda: View(terrain.ground, Landmarks(), 0.0)
        )

    def _offset_view(self, radius: float) -> View:
        base = shrunk(self.terrain.base, radius - self.terrain.agent_radius)
        return View(base, make_landmarks(base), radius)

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
    def public(self) -> Public:
        return Public.of(self.view.mesh, self.terrain.frame, edited=len(self.overlay.parts) > 0)

    @property
    def nbytes(self) -> int:
        ground = View(self.terrain.ground, self.terrain.landmarks, 0.0)
        return sum((ground.parts() | self.view.parts() | self.views.parts()).values())
