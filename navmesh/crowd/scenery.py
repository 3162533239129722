"""The meshes that a crowd walks and plans on.

A patched mesh depends, in its last bits, on the order of its patches. So a crowd makes each edit
again on a copy of the map, and other queries cannot change its run.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import shapely

from ..api.nav_mesh import NavMesh
from ..jit.structs import Array
from ..mesh.edit.overlay import NO_OVERLAY, Overlay
from ..mesh.layout import BLOCKED, sheets_of
from ..mesh.mesh import Mesh
from ..scene.agent_mesh import Deferred
from ..scene.query_context import QueryContext, context_for
from ..scene.snapshot import Snapshot
from ..surface.ground import ABOVE, Ground
from ..surface.shapes import on_ground
from ..surface.slices import heights_at
from ..surface.stacks import pairs_near, widened

BARE_MAP = 0  # the ground of those who are under an added obstacle
_FIRST_HOLDER = 2**40  # a handle that no edit reaches


class Kind(NamedTuple):
    """How some agents treat areas."""

    avoid: frozenset[str]
    costs: tuple[tuple[str, float], ...]


def _copy_of(snapshot: Snapshot) -> NavMesh:
    """A map that starts with the same meshes, and then goes its own way."""
    own, cache = Deferred(snapshot.agent_mesh), snapshot.agent_meshes.copy()
    return NavMesh(replace(snapshot, own=own, agent_meshes=cache))


def _edit(copy: NavMesh, model: Snapshot, overlay: Overlay, next_handle: int) -> None:
    changes = {"areas": model.areas, "links": model.links, "next_handle": next_handle}
    copy._snapshot = copy._snapshot.with_overlay(overlay, **changes)
    copy._snapshot.own.get()  # now, as pickling would otherwise choose the moment


class Scenery:
    """One snapshot of the map, as each kind of agent sees it."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.kinds: list[Kind] = []
        self.grounds: list[frozenset[str]] = [frozenset()]  # the areas that are walls on each
        self._map = _copy_of(snapshot)
        self._walls: dict[int, Mesh] = {}
        # The map on which those who hold are obstacles, and their handles by centre and radius.
        self._detour_map: NavMesh | None = None
        self._holders: dict[tuple[float, ...], int] = {}
        self._next_handle = _FIRST_HOLDER
        self._has_changed = False  # since the detour map last caught up

    @property
    def snapshot(self) -> Snapshot:
        return self._map._snapshot

    def show(self, snapshot: Snapshot) -> None:
        """Move on to a later snapshot of the map."""
        _edit(self._map, snapshot, snapshot.overlay, snapshot.next_handle)
        self._walls, self._has_changed = {}, True

    def number_of(self, kind: Kind) -> int:
        """A kind's place in `kinds`, to which it is added if it is new."""
        if kind not in self.kinds:
            self.kinds.append(kind)
        if kind.avoid not in self.grounds[1:]:
            self.grounds.append(kind.avoid)
        return self.kinds.index(kind)

    def ground_of(self, kind: int) -> int:
        """The ground that a kind of agent walks on."""
        return self.grounds.index(self.kinds[kind].avoid, 1)

    def walls(self, ground: int) -> Mesh:
        """The real free space of a ground."""
        if ground == BARE_MAP:
            return self.snapshot.base_map.map_mesh
        if ground not in self._walls:
            avoid = self.grounds[ground].intersection(self.snapshot.areas)
            self._walls[ground] = self.snapshot.real_mesh_for(avoid).mesh
        return self._walls[ground]

    def context(self, kind: Kind, radius: float, *, detours: bool = False) -> QueryContext:
        """What plans for some agents. An area that has been removed no longer counts."""
        snapshot = self._detour_map._snapshot if detours and self._detour_map else self.snapshot
        names = snapshot.areas.keys() | snapshot.link_names
        costs = {name: cost for name, cost in kind.costs if name in names}
        avoid = kind.avoid & names
        return context_for(snapshot, "shortest", radius, costs or None, avoid)

    def set_holders(self, discs: Array) -> None:
        """Say which rows of a centre and a radius are obstacles to those who make a detour."""
        keys, known = list(map(tuple, discs.tolist())), self._holders
        if self._detour_map and not self._has_changed and set(keys) == known.keys():
            return
        self._holders = {key: known.get(key, self._next_handle + i) for i, key in enumerate(keys)}
        self._next_handle, self._has_changed = self._next_handle + len(keys), False
        self._detour_map = self._detour_map or _copy_of(self.snapshot)
        overlay = self.snapshot.overlay.plus(
            _overlay_of(self._holders, self.snapshot.base_map.ground)
        )
        _edit(self._detour_map, self.snapshot, overlay, self._next_handle)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_walls": {}}


def _overlay_of(holders: dict[tuple[float, ...], int], ground: Ground | None) -> Overlay:
    """An octagon round each disc."""
    if not holders:
        return NO_OVERLAY
    discs = np.array(list(holders))
    reach = discs[:, -1] / math.cos(math.pi / 8)
    parts = shapely.buffer(shapely.points(discs[:, :2]), reach, quad_segs=2)
    overlay = Overlay.of(parts, BLOCKED, 0)._replace(handles=np.array(list(holders.values())))
    return _on_floors(ground, overlay, discs[:, :3], reach.max()) if ground else overlay


def _on_floors(ground: Ground, overlay: Overlay, centres: Array, reach: float) -> Overlay:
    """Each octagon on its holder's sheet. Only those at a seam need the slow cutting up."""
    above = ABOVE * ground.agent_height
    rows, facets = pairs_near(ground.stack, widened(np.tile(centres, 2), reach, above))
    level = np.abs(heights_at(ground, facets, centres[rows]) - centres[rows, 2]) <= above
    found = np.column_stack([rows, sheets_of(ground.mesh.layout, facets)])[level]
    rows, sheets = np.unique(found, axis=0).T
    whole = np.bincount(rows)[rows] == 1
    cut = []
    for row in np.unique(rows[~whole]):
        parts, under = on_ground(ground, overlay.parts[[row]], centres[row, 2], "a holder")
        cut.append(Overlay.of(parts, BLOCKED, int(overlay.handles[row]), ground.slack, under))
    return overlay.take(rows[whole])._replace(sheets=sheets[whole].astype(np.int64)).plus(*cut)
