"""The mesh that one kind of agent sees at one moment."""

import threading
from functools import cached_property

import numpy as np

from ..index.query import Index
from ..jit.structs import Array
from ..mesh.build.newels import ROUNDS, newels_of
from ..mesh.edit.cover import shut
from ..mesh.edit.fitting import Surroundings
from ..mesh.edit.overlay import NO_FOOTPRINTS, Footprints, Overlay, among
from ..mesh.edit.patch import Change, patched
from ..mesh.edit.splice import walkable
from ..mesh.edit.tangents import BULGE
from ..mesh.layout import BLOCKED, PLAIN, Layout, fan_triangles
from ..mesh.mesh import Mesh, make_mesh, mesh_nbytes
from ..mesh.outline import WallOrder, wall_order
from ..search.arcs import arcs_nbytes, make_arcs
from ..search.choice import MOST_GENTLE_CORNERS
from ..search.cones_first import LARGE_MAP, ConesFirst
from ..search.corner_graph import CornerGraph
from ..search.corridor import Corridors
from ..search.exact import Exact
from ..search.landmarks import Landmarks
from .base_map import BaseMap


class AgentMesh:
    """A base mesh for some radius, with shapes laid over it. Only `index` ever changes."""

    def __init__(
        self,
        base_map: BaseMap,
        base: Mesh,
        landmarks: Landmarks,
        radius: float,
        footprints: Footprints = NO_FOOTPRINTS,
        layout: Layout | None = None,
    ) -> None:
        self.base_map, self.base, self.landmarks, self.radius = base_map, base, landmarks, radius
        self.footprints, self.layout = footprints, layout or base.layout
        self.index: Index | None = None

    @cached_property
    def mesh(self) -> Mesh:
        """Made on first use: a layout that is only patched or shut needs none."""
        return self.base if self.layout is self.base.layout else make_mesh(walkable(self.layout))

    @cached_property
    def exact(self) -> Exact:
        return Exact(mesh=self.mesh, landmarks=self.landmarks)

    @cached_property
    def corner_graph(self) -> CornerGraph:
        arcs = self.landmarks.arcs
        if self.mesh is not self.base or not len(arcs.runs):
            arcs = make_arcs(self.mesh)
        return CornerGraph(mesh=self.mesh, landmarks=self.landmarks, arcs=arcs)

    @property
    def quickest(self) -> Exact | CornerGraph | ConesFirst:
        """The exact search that suits this mesh."""
        if self.base.layout.stride:  # ends that are near in plan may be floors apart
            return self.corner_graph
        added = len(self.mesh.corners) - len(self.base.corners)
        if self.base_map.favours_cones and added < MOST_GENTLE_CORNERS:
            return self.exact
        if len(self.base_map.map_mesh.layout.points) < LARGE_MAP:
            return self.corner_graph
        near = self.base_map.near
        return ConesFirst(mesh=self.mesh, exact=self.exact, graph=self.corner_graph, near=near)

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

    @cached_property
    def wall_order(self) -> WallOrder:
        return wall_order(self.mesh)

    def laid(
        self, footprints: Footprints = NO_FOOTPRINTS, layout: Layout | None = None
    ) -> "AgentMesh":
        """The same base with other shapes on it, or none."""
        return AgentMesh(self.base_map, self.base, self.landmarks, self.radius, footprints, layout)

    @cached_property
    def _handles(self) -> Array:
        return np.unique(self.footprints.handles)

    def has_just(self, wanted: Overlay) -> bool:
        """Whether these are the shapes on it. A handle is never used for another shape."""
        return np.array_equal(self._handles, np.unique(wanted.handles))

    def surroundings(self, shapes: Overlay) -> Surroundings:
        """What fits shapes to the base, when there are these on it in all."""
        base_map = self.base_map
        clearance = base_map.clearance(self.radius, float(shapes.gaps.max()))
        clearance = clearance._replace(tolerance=self.base.tolerance)
        return Surroundings(base_map.map_mesh, self.base, clearance, shapes, base_map.seams)

    def with_overlay(self, wanted: Overlay) -> "AgentMesh":
        """This mesh brought up to date, by patching only where the shapes differ."""
        if self.has_just(wanted):
            return self
        if not len(wanted.parts):
            return self.laid()
        old, surroundings = self.footprints, self.surroundings(wanted)
        goes = among(old.groups, old.groups[~among(old.handles, wanted.handles)])
        is_new = ~among(wanted.handles, old.handles[~goes])
        added, notches, again = surroundings.fitted(wanted.take(is_new))
        if len(again) and (stale := among(old.handles, again) & ~goes).any():
            goes |= among(old.groups, old.groups[stale])
            added = surroundings.fitted(wanted.take(~among(wanted.handles, old.handles[~goes])))[0]
        change = Change(old.take(~goes), added, old.take(goes), notches)
        layout = patched(self.layout, change, len(self.base.layout.points))
        found = self.laid(change.kept.plus(added), layout)
        return found._with_newels() if layout.stride and not self.radius else found

    def _with_newels(self, rounds: int = ROUNDS) -> "AgentMesh":
        """A cut in one of two walls that lay in line may have left them a hair past each other."""
        loops, sheets = newels_of(self.mesh)
        if not len(sheets) or not rounds:
            return self
        newels = Footprints.of(loops, 0 * sheets + PLAIN, 0 * sheets, sheets=sheets)
        change = Change(self.footprints, NO_FOOTPRINTS, NO_FOOTPRINTS, NO_FOOTPRINTS, newels)
        layout = patched(self.layout, change, len(self.base.layout.points))
        return self.laid(self.footprints, layout)._with_newels(rounds - 1)

    def with_shut(self, doors: list[int]) -> "AgentMesh":
        """This mesh with some of its doors shut, which takes no triangulation."""
        chosen = self.footprints.take(among(self.footprints.handles, np.array(doors)))
        return self.laid(self.footprints, shut(self.layout, chosen.drawn()))

    @cached_property
    def _free_box(self) -> list[float]:
        """The box of a walkable polygon, if there is one."""
        first = np.flatnonzero(self.layout.zones != BLOCKED)[:1]
        return list(self.layout.boxes[first].view(np.float64).tolist())

    def keeps_room(self, wanted: Overlay) -> bool:
        """Whether it is plain, with no patching, that some space is free among the shapes."""
        if not self._free_box:
            return False
        (x0, y0, x1, y1), (u0, v0, u1, v1) = self._free_box, wanted.boxes.T
        reach = 2 * BULGE * self.radius + 8 * self.base_map.tolerance + float(wanted.gaps.max())
        near = (u0 <= x1 + reach) & (u1 >= x0 - reach) & (v0 <= y1 + reach) & (v1 >= y0 - reach)
        handles = wanted.handles[near & (wanted.zones == BLOCKED)]
        return not len(handles) or bool(among(handles, self._handles).all())

    def parts(self) -> dict[int, int]:
        """The bytes of each thing held, by identity, as meshes share things."""
        meshes = [self.base, *([self.mesh] if "mesh" in vars(self) else [])]
        others = [self.layout, self.landmarks, self.index, *(mesh.layout for mesh in meshes)]
        others.append(vars(self).get("wall_order"))
        sizes = {id(mesh): mesh_nbytes(mesh) - mesh.layout.nbytes for mesh in meshes}
        for holder in filter(None, [self.landmarks, vars(self).get("corner_graph")]):
            sizes[id(holder.arcs)] = arcs_nbytes(holder.arcs)
        return sizes | {id(other): other.nbytes for other in others if other is not None}


class Deferred:
    """An agent mesh that is patched on first use, so that a run of edits takes one patch."""

    def __init__(self, start: AgentMesh, wanted: Overlay | None = None) -> None:
        self.latest, self._wanted = start, wanted
        self._lock = threading.Lock()

    def get(self) -> AgentMesh:
        with self._lock:
            if self._wanted is not None:
                self.latest, self._wanted = self.latest.with_overlay(self._wanted), None
            return self.latest
