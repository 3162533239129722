"""A world as seen with one set of options: which mesh, which engine, which links."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arguments import as_choice, as_distance, as_positive
from ..core.errors import NavMeshError, OutsideMeshError, outside_error
from ..core.geometry import rows
from ..jit.decorators import entry_point
from ..jit.structs import Array
from ..mesh.mesh import Mesh
from ..mesh.query.motion import followed
from ..mesh.query.places import Places, places_of
from ..mesh.query.settle import LOST, MARGIN, WEDGED, Settling, nearest_walls, settle_all
from ..results.path import Provenance
from ..search.links import Links
from ..search.priced import Priced
from ..search.query import OnFoot, route
from ..search.workspace import thread_workspace
from .agent_mesh import AgentMesh
from .snapshot import Snapshot

METHODS = ("shortest", "funnel", "centers")
_REMEMBERED = 64  # travellers in one world
_ON_FOOT = OnFoot()


def as_area_names(snapshot: Snapshot, names: Any, argument: str) -> frozenset[str]:
    """Some of a world's areas, by name."""
    try:
        chosen = frozenset([names] if isinstance(names, str) else names)
    except TypeError:
        raise NavMeshError(f"{argument} must be names of areas, not {names!r}") from None
    for name in chosen - snapshot.areas.keys():
        known = ", ".join(map(repr, snapshot.areas)) or "none"
        raise NavMeshError(f"{argument} names {name!r}, which is no area; the areas are: {known}")
    return chosen


def context_for(
    snapshot: Snapshot,
    method: Any = "shortest",
    radius: Any = 0,
    costs: Any = None,
    avoid: Any = (),
) -> "QueryContext":
    """Check a query's options, and find or make what they need."""
    method, radius = as_choice(method, "method", METHODS), as_distance(radius, "radius")
    key: tuple[Any, ...] = method, radius  # the plain case is looked up without these checks
    prices, shut = {}, as_area_names(snapshot, avoid, "avoid")
    if costs is not None:
        if not isinstance(costs, Mapping):
            raise NavMeshError(f"costs must map names of areas to costs, not {costs!r}")
        closed = {
            name for name in as_area_names(snapshot, costs, "costs") if costs[name] == math.inf
        }
        prices = {
            name: as_positive(costs[name], f"costs[{name!r}]") for name in costs.keys() - closed
        }
        shut |= closed
    if prices or shut:
        key += frozenset(prices.items()), shut
    if (context := snapshot.contexts.get(key)) is None:
        context = QueryContext(snapshot, method, radius, prices, shut)
        for old, other in list(snapshot.contexts.items()):  # let go of what the cache let go
            kept = other.agent_mesh is snapshot.agent_mesh or snapshot.agent_meshes.holds(
                other.agent_mesh
            )
            if not kept or len(snapshot.contexts) >= _REMEMBERED:
                snapshot.contexts.pop(old, None)
        snapshot.contexts[key] = context
    return context


class MeshProvenance(Provenance):
    """What a path on a mesh was found on, and for whom."""

    def __init__(
        self, snapshot: Snapshot, radius: float, avoid: frozenset[str], prices: dict[str, float]
    ) -> None:
        super().__init__(snapshot.base_map.frame)
        self._agent_mesh, self.radius, self.avoid, self.prices = (
            snapshot.agent_mesh,
            radius,
            avoid,
            prices,
        )

    def polygons(self, line: Array, links: tuple[int, ...]) -> Array:
        return polygons_under(self._agent_mesh, line, links)


def polygons_under(agent_mesh: AgentMesh, line: Array, links: tuple[int, ...]) -> Array:
    """The polygons that a path's line crosses, in order."""
    mesh, probe = agent_mesh.mesh, thread_workspace().probe
    if agent_mesh.radius > 0:  # an end may lie in the margin
        beside = np.diff(places_of(mesh, probe, line).offsets) == 0
        line = np.where(beside[:, None], nearest_walls(mesh, probe, line)[0], line)
    lines = followed(mesh, probe, line, np.array([0, *(leg + 1 for leg in links), len(line)]))
    return lines.polygons.view()[::-1].copy()


class QueryContext:
    """Everything is derived on first use, so a call pays only for what it needs."""

    def __init__(
        self,
        snapshot: Snapshot,
        method: str,
        radius: float,
        prices: dict[str, float],
        avoid: frozenset[str],
    ) -> None:
        # A copy without the cache that holds this traveller, so an old world is freed at once.
        self.snapshot = replace(snapshot)
        self.method, self.frame = method, snapshot.base_map.frame
        self.agent_mesh = snapshot.agent_mesh_for(radius, avoid)
        self.mesh = self.agent_mesh.mesh
        self.provenance = MeshProvenance(snapshot, self.agent_mesh.radius, avoid, prices)
        self.area_prices = {
            a.handle: prices.get(name, a.cost) for name, a in snapshot.areas.items()
        }

    @cached_property
    def real_mesh(self) -> Mesh:
        """The real free space."""
        return self.snapshot.real_mesh_for(self.provenance.avoid).mesh

    @cached_property
    def prices(self) -> Array:
        """Each polygon's price; empty if all are 1."""
        if all(price == 1 for price in self.area_prices.values()):
            return np.zeros(0)
        zones, prices = np.array(sorted({0: 1.0, **self.area_prices}.items())).T
        prices = prices[np.searchsorted(zones, self.mesh.layout.zones)]
        return prices if (prices != 1).any() else np.zeros(0)

    @cached_property
    def search(self) -> Any:
        """The engine that searches, for traces and for meshes without an index."""
        agent_mesh, exact = self.agent_mesh, self.method == "shortest"
        if not len(self.prices):
            return agent_mesh.exact if exact else agent_mesh.corridors[self.method]
        corridors = agent_mesh.priced_corridors(self.method, self.prices)
        return Priced(
            mesh=self.mesh, exact=agent_mesh.exact, corridors=corridors, thorough=int(exact)
        )

    @cached_property
    def engine(self) -> Any:
        return (
            self.agent_mesh.index or self.search
            if self.search is self.agent_mesh.exact
            else self.search
        )

    @cached_property
    def route(self) -> Any:
        """The kernel for one query on foot; None if there are links."""
        if self.ways is _ON_FOOT:
            return entry_point(route, self.engine, thread_workspace(), 0.0, 0.0, 0.0, 0.0)

    @property
    def is_plain(self) -> bool:
        """Whether the cheapest way is the exact shortest walk, which floods and the index give."""
        return self.search is self.agent_mesh.exact and self.ways is _ON_FOOT

    @cached_property
    def links(self) -> Array:
        """Rows of (x0, y0, x1, y1, cost): each direction of each link that this agent fits."""
        links = self.snapshot.links.values()
        table = [(*link.start, *link.end, link.cost) for link in links]
        table += [(*link.end, *link.start, link.cost) for link in links if link.two_way]
        if not table:
            return np.zeros((0, 5))
        ends, states = self.settle(np.array(table)[:, :4].reshape(-1, 2), 0.0)
        usable = (states.reshape(-1, 2) <= MARGIN).all(axis=1)
        return np.column_stack([ends.reshape(-1, 4), np.array(table)[:, 4]])[usable]

    @cached_property
    def ways(self) -> OnFoot | Links:
        if not len(self.links):
            return _ON_FOOT
        least = self.prices.min() if len(self.prices) else 1.0
        return Links(links=self.links, walks=np.zeros(len(self.links) ** 2), least_price=least)

    def places(self, points: Array) -> Places:
        return places_of(self.mesh, thread_workspace().probe, points)

    def settle(self, points: Array, snap: float) -> tuple[Array, Array]:
        """Points moved onto the mesh where they may be, and what became of each."""
        options = Settling(
            mesh=self.mesh, real_mesh=self.real_mesh, radius=self.agent_mesh.radius, snap=snap
        )
        options.points, options.states = points.copy(), np.empty(len(points), np.int8)
        settle_all(options, thread_workspace().probe)
        if self.snapshot.base_map.trimmed:
            options.states[options.states == WEDGED] = LOST
        return rows(options.points), options.states

    def nearest(self, points: Array) -> Array:
        """The nearest points of the mesh, in sight if any is; NaN if the mesh is empty."""
        moved, states = self.settle(points, math.inf)
        if (hidden := states > MARGIN).any():
            moved[hidden] = nearest_walls(self.mesh, thread_workspace().probe, points[hidden])[0]
        return moved

    def outside(self, end: str, points: Array, row: int, *, batch: bool) -> OutsideMeshError:
        """The error for one of some points."""
        point = points[row : row + 1]
        x, y = self.frame.to_user(self.nearest(point))[0].tolist()
        nearest = (x, y) if math.isfinite(x) else None
        what = f"mesh for radius {self.agent_mesh.radius:g}" if self.agent_mesh.radius else "mesh"
        return outside_error(
            what, end, self.frame.to_user(point)[0], nearest, row if batch else None
        )
