"""A snapshot as seen with one set of options: which mesh, which engine, which links."""

import copy
import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arguments import NO_LIMIT, as_choice, as_distance, as_positive
from ..core.errors import NavMeshError
from ..index.query import Index
from ..jit.decorators import entry_point
from ..jit.structs import Array
from ..mesh.mesh import Mesh
from ..search.engine import Engine
from ..search.links import Links, LinkWorkspace, WithLinks
from ..search.priced import Priced
from ..search.query import OnFoot, route
from ..surface.single import Route, route_on_ground
from .borders import Borders
from .link_table import place_links
from .placing import Placer
from .provenance import MeshProvenance
from .snapshot import Snapshot

METHODS = ("shortest", "funnel", "centers")
_REMEMBERED = 512  # contexts in one snapshot
_ON_FOOT = OnFoot()


def as_area_names(snapshot: Snapshot, names: Any, argument: str) -> frozenset[str]:
    """Some of a snapshot's areas, by name."""
    return _known(snapshot, names, argument, frozenset())


def as_names(snapshot: Snapshot, names: Any, argument: str) -> frozenset[str]:
    """Some of a snapshot's areas and links, by name."""
    return _known(snapshot, names, argument, snapshot.link_names)


def _known(snapshot: Snapshot, names: Any, argument: str, links: frozenset[str]) -> frozenset[str]:
    try:
        chosen = frozenset([names] if isinstance(names, str) else names)
    except TypeError:
        raise NavMeshError(f"{argument} must be names of areas, not {names!r}") from None
    for name in chosen - snapshot.areas.keys() - links:
        if not (parts := snapshot.areas_of_table(name)):
            known = ", ".join(map(repr, snapshot.areas)) or "none"
            known += f"; the links are: {', '.join(map(repr, sorted(links)))}" if links else ""
            raise NavMeshError(
                f"{argument} names {name!r}, which is no area; the areas are: {known}"
            )
        chosen = (chosen - {name}).union(parts)
    return chosen


def _as_prices(snapshot: Snapshot, costs: Any) -> dict[str, float]:
    """The `costs` option by the names of areas and links. `inf` closes one."""
    if not isinstance(costs, Mapping):
        raise NavMeshError(f"costs must map names of areas to costs, not {costs!r}")
    prices: dict[str, float] = {}
    for name, cost in costs.items():
        names = as_names(snapshot, [name], "costs")
        check = as_distance if name in snapshot.link_names else as_positive
        prices |= dict.fromkeys(
            names, math.inf if _is_infinite(cost) else check(cost, f"costs[{name!r}]")
        )
    return prices


def _is_infinite(cost: Any) -> bool:
    return np.ndim(cost) == 0 and cost == math.inf


def as_area_choices(
    snapshot: Snapshot, costs: Any, avoid: Any
) -> tuple[dict[str, float], frozenset[str]]:
    """The costs that a query gives to areas and links, and those that it stays out of."""
    given = {} if costs is None else _as_prices(snapshot, costs)
    prices = {name: cost for name, cost in given.items() if cost < math.inf}
    shut = as_names(snapshot, avoid, "avoid").union(given.keys() - prices.keys())
    return prices, shut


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
    prices, shut = as_area_choices(snapshot, costs, avoid)
    if prices or shut:
        key += frozenset(prices.items()), shut
    if (context := snapshot.contexts.get(key)) is None:
        context = QueryContext(snapshot, method, radius, prices, shut)
        held = snapshot.held()
        for old, other in list(snapshot.contexts.items()):  # let go of what the cache let go
            if other.agent_mesh not in held or len(snapshot.contexts) >= _REMEMBERED:
                snapshot.contexts.pop(old, None)
        snapshot.contexts[key] = context
    return context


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
        # A copy without the cache that holds this context, so an old snapshot is freed at once.
        self.snapshot = replace(snapshot)
        self.method, self.frame = method, snapshot.base_map.frame
        if method != "shortest":
            self.frame.refuse_on_globe(f"method {method!r}")
        if any(prices.get(name, 1) != 1 for name in snapshot.areas):
            self.frame.refuse_on_globe("an area's cost, other than 1 or inf,")
        closed = avoid - snapshot.link_names
        self.agent_mesh = snapshot.agent_mesh_for(radius, closed)
        self.mesh = self.agent_mesh.mesh
        self.placer = Placer(self.snapshot, self.agent_mesh, closed)
        self.provenance = MeshProvenance(snapshot, self.agent_mesh.radius, avoid, prices)
        self.area_prices = {
            a.handle: prices.get(name, a.cost) for name, a in snapshot.areas.items()
        }

    @cached_property
    def prices(self) -> Array:
        """Each polygon's price; empty if all are 1."""
        if all(price == 1 for price in self.area_prices.values()):
            return np.zeros(0)
        zones, prices = np.array(sorted({0: 1.0, **self.area_prices}.items())).T
        prices = prices[np.searchsorted(zones, self.mesh.layout.zones)]
        return prices if (prices != 1).any() else np.zeros(0)

    @cached_property
    def least_price(self) -> float:
        return float(self.prices.min()) if len(self.prices) else 1.0

    @cached_property
    def borders(self) -> Borders:
        return Borders.of(self.mesh, self.prices)

    @cached_property
    def search(self) -> Engine:
        """The engine that goes from polygon to polygon, for traces and budgets."""
        agent_mesh, exact = self.agent_mesh, self.method == "shortest"
        if not len(self.prices):
            return agent_mesh.exact if exact else agent_mesh.corridors[self.method]
        corridors = agent_mesh.priced_corridors(self.method, self.prices)
        return Priced(
            mesh=self.mesh,
            exact=agent_mesh.exact,
            graph=agent_mesh.corner_graph,
            corridors=corridors,
            thorough=int(exact),
        )

    @cached_property
    def engine(self) -> Engine:
        """The quickest engine that gives the same answers."""
        if self.search is not self.agent_mesh.exact:
            return self.search
        index = self.agent_mesh.index
        if index is not None and index.prefers_cones:
            return self.search
        return index or self.agent_mesh.quickest

    def with_engine(self, engine: Engine) -> "QueryContext":
        """This context with another engine on the same mesh, which answers every query."""
        other = copy.copy(self)
        vars(other).pop("route", None)
        vars(other).update(search=engine, engine=engine, locator=self.mesh)
        return other

    def engine_within(self, budget: int) -> Engine:
        """The engine that keeps to a budget. An index needs none."""
        return self.search if budget < NO_LIMIT and not self.agent_mesh.index else self.engine

    @cached_property
    def route(self) -> Callable[..., tuple[float, float]] | None:
        """The kernel for one query on foot; None if there are links or heights."""
        if self.links or self.frame.ground:
            return None
        work = self.engine.workspace.of_thread()
        return entry_point(route, self.engine, self.locator, work, 0.0, 0.0, 0.0, 0.0)

    @cached_property
    def route_on_ground(self) -> Route:
        """What answers one query with heights and no budget."""
        return route_on_ground(self.travel_mode(), self.engine, self.placer.locator)

    @cached_property
    def locator(self) -> Mesh | Index:
        """What locates points for the engine, without making another copy of its kernels."""
        return self.engine if isinstance(self.engine, Index) else self.mesh

    @property
    def is_plain(self) -> bool:
        """Whether the cheapest way is the exact shortest walk, which floods and the index give."""
        return self.search is self.agent_mesh.exact and not self.links

    @cached_property
    def links(self) -> Links | None:
        return place_links(self.placer, self.provenance.links, self.least_price)

    def travel_mode(self) -> OnFoot | WithLinks:
        """What `route_rows` takes, for the calling thread."""
        return (
            WithLinks(links=self.links, work=LinkWorkspace.of_thread()) if self.links else _ON_FOOT
        )
