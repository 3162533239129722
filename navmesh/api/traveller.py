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
from ..core.jit import entry_point
from ..core.path import Ground
from ..core.structs import Array
from ..mesh.mesh import Mesh
from ..mesh.motion import followed
from ..mesh.settle import LOST, MARGIN, WEDGED, Settling, nearest_walls, settle_all
from ..mesh.spots import Spots, spots_of
from ..search.links import Links
from ..search.priced import Priced
from ..search.route import OnFoot, route
from ..search.work import thread_work
from .view import View
from .world import World

METHODS = ("shortest", "funnel", "centers")
_REMEMBERED = 64  # travellers in one world
_ON_FOOT = OnFoot()


def as_area_names(world: World, names: Any, argument: str) -> frozenset[str]:
    """Some of a world's areas, by name."""
    try:
        chosen = frozenset([names] if isinstance(names, str) else names)
    except TypeError:
        raise NavMeshError(f"{argument} must be names of areas, not {names!r}") from None
    for name in chosen - world.areas.keys():
        known = ", ".join(map(repr, world.areas)) or "none"
        raise NavMeshError(f"{argument} names {name!r}, which is no area; the areas are: {known}")
    return chosen


def traveller_for(
    world: World, method: Any = "shortest", radius: Any = 0, costs: Any = None, avoid: Any = ()
) -> "Traveller":
    """Check a query's options, and find or make what they need."""
    method, radius = as_choice(method, "method", METHODS), as_distance(radius, "radius")
    key: tuple[Any, ...] = method, radius  # the plain case is looked up without these checks
    prices, shut = {}, as_area_names(world, avoid, "avoid")
    if costs is not None:
        if not isinstance(costs, Mapping):
            raise NavMeshError(f"costs must map names of areas to costs, not {costs!r}")
        closed = {name for name in as_area_names(world, costs, "costs") if costs[name] == math.inf}
        prices = {
            name: as_positive(costs[name], f"costs[{name!r}]") for name in costs.keys() - closed
        }
        shut |= closed
    if prices or shut:
        key += frozenset(prices.items()), shut
    if (traveller := world.travellers.get(key)) is None:
        traveller = Traveller(world, method, radius, prices, shut)
        for old, other in list(world.travellers.items()):  # let go of what the cache let go
            kept = other.view is world.view or world.views.holds(other.view)
            if not kept or len(world.travellers) >= _REMEMBERED:
                world.travellers.pop(old, None)
        world.travellers[key] = traveller
    return traveller


class Footing(Ground):
    """What a path on a mesh was found on, and for whom."""

    def __init__(
        self, world: World, radius: float, avoid: frozenset[str], prices: dict[str, float]
    ) -> None:
        super().__init__(world.terrain.frame)
        self._view, self.radius, self.avoid, self.prices = world.view, radius, avoid, prices

    def polygons(self, line: Array, links: tuple[int, ...]) -> Array:
        return polygons_under(self._view, line, links)


def polygons_under(view: View, line: Array, links: tuple[int, ...]) -> Array:
    """The polygons that a path's line crosses, in order."""
    mesh, probe = view.mesh, thread_work().probe
    if view.radius > 0:  # an end may lie in the margin
        beside = np.diff(spots_of(mesh, probe, line).offsets) == 0
        line = np.where(beside[:, None], nearest_walls(mesh, probe, line)[0], line)
    lines = followed(mesh, probe, line, np.array([0, *(leg + 1 for leg in links), len(line)]))
    return lines.polygons.view()[::-1].copy()


class Traveller:
    """Everything is derived on first use, so a call pays only for what it needs."""

    def __init__(
        self,
        world: World,
        method: str,
        radius: float,
        prices: dict[str, float],
        avoid: frozenset[str],
    ) -> None:
        # A copy without the cache that holds this traveller, so an old world is freed at once.
        self.world = replace(world)
        self.method, self.frame = method, world.terrain.frame
        self.view = world.view_for(radius, avoid)
        self.mesh = self.view.mesh
        self.footing = Footing(world, self.view.radius, avoid, prices)
        self.area_prices = {a.handle: prices.get(name, a.cost) for name, a in world.areas.items()}

    @cached_property
    def ground(self) -> Mesh:
        """The real free space."""
        return self.world.ground_for(self.footing.avoid).mesh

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
        view, exact = self.view, self.method == "shortest"
        if not len(self.prices):
            return view.exact if exact else view.corridors[self.method]
        corridors = view.priced_corridors(self.method, self.prices)
        return Priced(mesh=self.mesh, exact=view.exact, corridors=corridors, thorough=int(exact))

    @cached_property
    def engine(self) -> Any:
        return self.view.index or self.search if self.search is self.view.exact else self.search

    @cached_property
    def route(self) -> Any:
        """The kernel for one query on foot; None if there are links."""
        if self.ways is _ON_FOOT:
            return entry_point(route, self.engine, thread_work(), 0.0, 0.0, 0.0, 0.0)

    @property
    def is_plain(self) -> bool:
        """Whether the cheapest way is the exact shortest walk, which floods and the index give."""
        return self.search is self.view.exact and self.ways is _ON_FOOT

    @cached_property
    def links(self) -> Array:
        """Rows of (x0, y0, x1, y1, cost): each direction of each link that this agent fits."""
        links = self.world.links.values()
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

    def spots(self, points: Array) -> Spots:
        return spots_of(self.mesh, thread_work().probe, points)

    def settle(self, points: Array, snap: float) -> tuple[Array, Array]:
        """Points moved onto the mesh where they may be, and what became of each."""
        job = Settling(mesh=self.mesh, ground=self.ground, radius=self.view.radius, snap=snap)
        job.points, job.states = points.copy(), np.empty(len(points), np.int8)
        settle_all(job, thread_work().probe)
        if self.world.terrain.trimmed:
            job.states[job.states == WEDGED] = LOST
        return rows(job.points), job.states

    def nearest(self, points: Array) -> Array:
        """The nearest points of the mesh, in sight if any is; NaN if the mesh is empty."""
        moved, states = self.settle(points, math.inf)
        if (hidden := states > MARGIN).any():
            moved[hidden] = nearest_walls(self.mesh, thread_work().probe, points[hidden])[0]
        return moved

    def outside(self, end: str, points: Array, row: int, *, batch: bool) -> OutsideMeshError:
        """The error for one of some points."""
        point = points[row : row + 1]
        x, y = self.frame.to_user(self.nearest(point))[0].tolist()
        nearest = (x, y) if math.isfinite(x) else None
        what = f"mesh for radius {self.view.radius:g}" if self.view.radius else "mesh"
        return outside_error(
            what, end, self.frame.to_user(point)[0], nearest, row if batch else None
        )
