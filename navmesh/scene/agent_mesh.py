"""The mesh that one kind of agent sees at one moment, and a bounded cache of such meshes."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ..index.query import Index
from ..jit.structs import Array
from ..mesh.edit.fitting import Surroundings
from ..mesh.edit.patch import NO_OVERLAY, Change, Overlay, patched
from ..mesh.layout import Layout, fan_triangles
from ..mesh.mesh import Mesh, make_mesh, mesh_nbytes
from ..search.arcs import arcs_nbytes, make_arcs
from ..search.corner_graph import CornerGraph
from ..search.corridor import Corridors
from ..search.exact import Exact
from ..search.landmarks import Landmarks
from .base_map import BaseMap

CACHE_BYTES = 256 * 2**20
CACHE_MESHES = 16


class AgentMesh:
    """A base mesh for some radius, with shapes laid over it. Only `index` ever changes."""

    def __init__(
        self,
        base_map: BaseMap,
        base: Mesh,
        landmarks: Landmarks,
        radius: float,
        overlay: Overlay = NO_OVERLAY,
        layout: Layout | None = None,
    ) -> None:
        self.base_map, self.base, self.landmarks, self.radius = base_map, base, landmarks, radius
        self.overlay = overlay  # with its obstacles grown by the radius
        self.layout = layout or base.layout
        self.index: Index | None = None

    @cached_property
    def mesh(self) -> Mesh:
        """Made on first use, so a run of edits pays for it once."""
        return self.base if self.layout is self.base.layout else make_mesh(self.layout)

    @cached_property
    def exact(self) -> Exact:
        return Exact(mesh=self.mesh, landmarks=self.landmarks)

    @cached_property
    def corner_graph(self) -> CornerGraph:
        engine = CornerGraph(mesh=self.mesh, base=self.base, landmarks=self.landmarks)
        engine.arcs, engine.edited = make_arcs(self.mesh), self.mesh is not self.base
        return engine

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
        """This mesh brought up to date, by patching only where the shapes differ."""
        stays = np.isin(self.overlay.handles, wanted.handles, kind="sort")
        added = wanted.take(~np.isin(wanted.handles, self.overlay.handles, kind="sort"))
        if stays.all() and not len(added.parts):
            return self
        unedited = self.base_map, self.base, self.landmarks, self.radius
        if not len(wanted.parts):
            return AgentMesh(*unedited)
        clearance = self.base_map.clearance(self.radius)._replace(tolerance=self.base.tolerance)
        surroundings = Surroundings(self.base_map.map_mesh, self.base, clearance, wanted)
        added, notches = surroundings.fitted(added, self.overlay.take(stays))
        stays &= ~np.isin(self.overlay.handles, added.handles, kind="sort")
        change = Change(self.overlay.take(stays), added, self.overlay.take(~stays), notches)
        layout = patched(self.layout, change, len(self.base.layout.points))
        return AgentMesh(*unedited, change.kept.plus(added), layout)

    def parts(self) -> dict[int, int]:
        """The bytes of each thing held, by identity, as meshes share things."""
        meshes = [self.base, *([self.mesh] if "mesh" in vars(self) else [])]
        others = [self.layout, self.landmarks, self.index, *(mesh.layout for mesh in meshes)]
        sizes = {id(mesh): mesh_nbytes(mesh) - mesh.layout.nbytes for mesh in meshes}
        if graph := vars(self).get("corner_graph"):
            sizes[id(graph)] = arcs_nbytes(graph.arcs)
        return sizes | {id(other): other.nbytes for other in others if other is not None}


class AgentMeshes:
    """The agent meshes last used, which outlive edits and catch up when next asked for."""

    def __init__(self) -> None:
        self._agent_meshes: OrderedDict[Any, AgentMesh] = OrderedDict()
        self._lock = threading.RLock()

    def get(self, key: Any, wanted: Overlay, make: Callable[[], AgentMesh]) -> AgentMesh:
        """The mesh for a key with the wanted shapes on it; `make` gives one to start from."""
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
