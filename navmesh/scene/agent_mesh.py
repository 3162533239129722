"""The mesh that one kind of agent sees at one moment, and a bounded cache of such meshes."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ..jit.structs import Array
from ..mesh.edit.offset import grown
from ..mesh.edit.patch import NO_OVERLAY, Overlay, patched
from ..mesh.layout import BLOCKED, Layout, fan_triangles
from ..mesh.mesh import Mesh, make_mesh, mesh_nbytes
from ..search.corridor import Corridors
from ..search.exact import Exact
from ..search.landmarks import Landmarks

CACHE_BYTES = 256 * 2**20
CACHE_MESHES = 16


class AgentMesh:
    """A base mesh for some radius, with shapes laid over it. Only `index` ever changes."""

    def __init__(
        self,
        base: Mesh,
        landmarks: Landmarks,
        radius: float,
        overlay: Overlay = NO_OVERLAY,
        layout: Layout | None = None,
    ) -> None:
        self.base, self.landmarks, self.radius = base, landmarks, radius
        self.overlay = overlay  # with its obstacles grown by the radius
        self.layout = layout or base.layout
        self.index: Any = None

    @cached_property
    def mesh(self) -> Mesh:
        """Made on first use, so a run of edits pays for it once."""
        return self.base if self.layout is self.base.layout else make_mesh(self.layout)

    @cached_property
    def exact(self) -> Exact:
        return Exact(mesh=self.mesh, landmarks=self.landmarks)

    @cached_property
    def corridors(self) -> dict[str, Corridors]:
        return {name: self.priced_corridors(name, np.zeros(0)) for name in ("funnel", "centers")}

    def priced_corridors(self, method: str, prices: Array) -> Corridors:
        """The portal search for some prices of the polygons; none for a plain mesh."""
        engine = Corridors(mesh=self.mesh, landmarks=self.landmarks, prices=prices)
        engine.by_centres = int(method == "centers")
        engine.least_price = prices.min() if len(prices) else 1.0
        return engine

    @cached_property
    def triangles(self) -> tuple[Array, Array, Array]:
        return fan_triangles(self.mesh.layout)

    def with_overlay(self, wanted: Overlay) -> "AgentMesh":
        """This view brought up to date, by patching only where the shapes differ."""
        stays = np.isin(self.overlay.handles, wanted.handles, kind="sort")
        added = wanted.take(~np.isin(wanted.handles, self.overlay.handles, kind="sort"))
        if stays.all() and not len(added.parts):
            return self
        if not len(wanted.parts):
            return AgentMesh(self.base, self.landmarks, self.radius)
        kept, added = self.overlay.take(stays), self._grown(added)
        layout = patched(
            self.layout, kept, added, self.overlay.take(~stays), len(self.base.layout.points)
        )
        return AgentMesh(self.base, self.landmarks, self.radius, kept.plus(added), layout)

    def _grown(self, shapes: Overlay) -> Overlay:
        if self.radius == 0:
            return shapes
        blocked = shapes.zones == BLOCKED
        each = (
            Overlay.of(
                grown(shapes.parts[shapes.handles == h], self.radius, self.base.tolerance),
                BLOCKED,
                h,
            )
            for h in np.unique(shapes.handles[blocked])
        )
        return shapes.take(~blocked).plus(*each)

    def parts(self) -> dict[int, int]:
        """The bytes of each thing held, by identity, as views share things."""
        meshes = [self.base, *([self.mesh] if "mesh" in vars(self) else [])]
        others = [self.layout, self.landmarks, self.index, *(mesh.layout for mesh in meshes)]
        sizes = {id(mesh): mesh_nbytes(mesh) - mesh.layout.nbytes for mesh in meshes}
        return sizes | {id(other): other.nbytes for other in others if other is not None}


class AgentMeshes:
    """The views last used, which outlive edits and catch up when next asked for."""

    def __init__(self) -> None:
        self._agent_meshes: OrderedDict[Any, AgentMesh] = OrderedDict()
        self._lock = threading.RLock()

    def get(self, key: Any, wanted: Overlay, make: Callable[[], AgentMesh]) -> AgentMesh:
        """The view for a key with the wanted shapes on it; `make` gives one to start from."""
        with self._lock:
            agent_mesh = self._agent_meshes[key] = (
                self._agent_meshes.get(key) or make()
            ).with_overlay(wanted)
            self._agent_meshes.move_to_end(key)
            while len(self._agent_meshes) > 2 and (
                len(self._agent_meshes) > CACHE_MESHES or sum(self.parts().values()) > CACHE_BYTES
            ):
                self._agent_meshes.popitem(last=False)
            return agent_mesh

    def holds(self, agent_mesh: AgentMesh) -> bool:
        with self._lock:
            return agent_mesh in self._agent_meshes.values()

    def parts(self) -> dict[int, int]:
        with self._lock:
            return {
                key: size
                for agent_mesh in self._agent_meshes.values()
                for key, size in agent_mesh.parts().items()
            }
