"""Obstacles that were added lately, which a single query may be able to ignore.

Obstacles only lengthen ways. So a shortest path on the map without them is still the shortest if it
passes clear of them, and then no mesh needs patching.
"""

from typing import TYPE_CHECKING

import shapely

from ..mesh.edit.overlay import Overlay, among
from ..mesh.edit.tangents import BULGE

if TYPE_CHECKING:
    from .snapshot import Snapshot

_MOST_PARTS = 64
_TRIES = 100  # by then, checking paths has cost about as much as a patch would


class Recent:
    def __init__(self, settled: "Snapshot", added: Overlay) -> None:
        self.settled, self.added, self.tries = settled, added, _TRIES

    @staticmethod
    def since(settled: "Snapshot", overlay: Overlay) -> "Recent | None":
        """What an overlay has beyond a snapshot's, if that is little and nothing has gone."""
        is_old = among(overlay.handles, settled.overlay.handles)
        count = len(settled.overlay.handles)
        if is_old.sum() != count or len(is_old) > count + _MOST_PARTS:
            return None
        if settled.base_map.frame.globe:  # its legs are no lines of the plane
            return None
        return Recent(settled, overlay.take(~is_old))

    def are_clear_of(self, shape: shapely.Geometry, radius: float) -> bool:
        """Whether an agent anywhere on a shape would keep well away from all of them."""
        if not len(self.added.parts):
            return True
        gap = max(self.added.gaps.max(), self.settled.overlay.gaps.max(initial=0))
        reach = 1.01 * BULGE * radius + 8 * (gap + self.settled.base_map.slack)
        return not shapely.dwithin(shape, self.added.parts, reach).any()
