"""Obstacles that were added lately, which a query may be able to do without patching in."""

from functools import cached_property
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np
import shapely

from ..jit.structs import Array
from ..mesh.edit.hindrances import Hindrances, hindrances_of
from ..mesh.edit.overlay import Overlay, among
from ..mesh.edit.tangents import BULGE
from ..search.hindered import Hindered, hindered
from .agent_mesh import AgentMesh

if TYPE_CHECKING:
    from .snapshot import Snapshot

_MOST_PARTS = 64
# Work is counted in the checks of one path. A patch costs so many, and one for so many edges.
_PATCH, _EDGES = 100, 500
_FITTING, _ENGINE = 15, 2
_MOST_REFUSALS = 100


class Recent:
    """A snapshot's obstacles beyond those of a `settled` one."""

    def __init__(self, settled: "Snapshot", overlay: Overlay, is_old: Array) -> None:
        self.settled, self._overlay, self._is_old = settled, overlay, is_old
        self.are_few = len(is_old) - len(settled.overlay.handles) <= _MOST_PARTS
        self._refusals = 0
        self._hindrances: dict[Any, Hindrances | None] = {}
        # By settled mesh, which the cache may let go of.
        self._spent: WeakKeyDictionary[AgentMesh, float] = WeakKeyDictionary()
        self._engines: WeakKeyDictionary[AgentMesh, dict[Any, Hindered | None]] = (
            WeakKeyDictionary()
        )

    @staticmethod
    def since(settled: "Snapshot", overlay: Overlay) -> "Recent | None":
        """What an overlay has beyond a snapshot's, if nothing has gone."""
        is_old = among(overlay.handles, settled.overlay.handles)
        if is_old.sum() != len(settled.overlay.handles):
            return None
        if settled.base_map.frame.globe:  # its legs are no lines of the plane
            return None
        return Recent(settled, overlay, is_old)

    @cached_property
    def added(self) -> Overlay:
        return self._overlay.take(~self._is_old)

    @property
    def is_of_use(self) -> bool:
        """Whether queries should still try the settled snapshot first."""
        return self.are_few and self._refusals < _MOST_REFUSALS

    def spend(self, agent_mesh: AgentMesh, work: float) -> bool:
        """Count some work on a settled mesh, and say whether a patch would still cost more."""
        spent = self._spent[agent_mesh] = self._spent.get(agent_mesh, 0) + work
        is_cheaper = spent <= _PATCH + len(agent_mesh.layout.starts) / _EDGES
        self._refusals += not is_cheaper
        return is_cheaper

    @cached_property
    def _tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.added.parts)

    @cached_property
    def _slack(self) -> float:
        gaps = np.append(self.added.gaps, self.settled.overlay.gaps)
        return 8 * (float(gaps.max(initial=0)) + self.settled.base_map.slack)

    def met_by(self, shapes: Array, radius: float, leeway: Any = 0.0) -> Array:
        """The pairs of a shape and a part that an agent on the shape may come near."""
        reach = 1.01 * BULGE * radius + self._slack + leeway
        return np.asarray(self._tree.query(shapes, "dwithin", reach))

    def engine_past(self, agent_mesh: AgentMesh, parts: frozenset[int]) -> Hindered | None:
        """The search past some of the parts on a settled mesh, if it can be sure of its answers."""
        engines = self._engines.setdefault(agent_mesh, {})
        if parts not in engines:
            shared = agent_mesh.radius, agent_mesh.footprints.handles.tobytes(), parts  # by teams
            if not self.spend(agent_mesh, _ENGINE + _FITTING * (shared not in self._hindrances)):
                return None
            if shared not in self._hindrances:
                self._hindrances[shared] = self._fitted(agent_mesh, parts)
            obstacles = self._hindrances[shared]
            engines[parts] = hindered(agent_mesh.corner_graph, obstacles) if obstacles else None
        return engines[parts]

    def _fitted(self, agent_mesh: AgentMesh, parts: frozenset[int]) -> Hindrances | None:
        """The footprints that a patch would have, unless it would change those beside them."""
        old, added = self.settled.overlay, self.added
        doors = old.take(among(-old.handles, agent_mesh.footprints.handles)).as_doors()
        chosen = among(added.handles, added.handles[list(parts)])  # a shape is fitted as a whole
        surroundings = agent_mesh.surroundings(old.plus(doors, added))
        footprints, notches, again = surroundings.fitted(added.take(chosen))
        if len(notches.rings) or len(again):
            return None
        return hindrances_of(footprints.drawn(), agent_mesh.base.tolerance)
