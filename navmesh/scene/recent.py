"""Obstacles that were added lately, which a query may be able to do without patching in."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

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
_TRIES = 100  # by then, checking paths has cost about as much as a patch would


class Recent:
    """A snapshot's obstacles beyond those of a `settled` one."""

    def __init__(self, settled: "Snapshot", added: Overlay) -> None:
        self.settled, self.added = settled, added
        self.are_few = len(added.parts) <= _MOST_PARTS
        self.tries = float(_TRIES * self.are_few)
        self.patched: set[AgentMesh] = set()  # the settled meshes for which a query had to patch
        self._hindrances: dict[Any, Hindrances | None] = {}
        self._engines: dict[Any, Hindered | None] = {}

    @staticmethod
    def since(settled: "Snapshot", overlay: Overlay) -> "Recent | None":
        """What an overlay has beyond a snapshot's, if nothing has gone."""
        is_old = among(overlay.handles, settled.overlay.handles)
        if is_old.sum() != len(settled.overlay.handles):
            return None
        if settled.base_map.frame.globe:  # its legs are no lines of the plane
            return None
        return Recent(settled, overlay.take(~is_old))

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
        if (key := (agent_mesh, parts)) not in self._engines:
            shared = agent_mesh.base, id(agent_mesh.footprints), parts  # by all teams
            if shared not in self._hindrances:
                self._hindrances[shared] = self._fitted(agent_mesh, parts)
            obstacles = self._hindrances[shared]
            self._engines[key] = hindered(agent_mesh.corner_graph, obstacles) if obstacles else None
        return self._engines[key]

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
