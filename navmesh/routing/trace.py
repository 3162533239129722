"""The record of one search on a mesh."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.geometry import rows
from ..jit.structs import Array
from ..results.path import Path
from ..results.trace import Trace
from ..scene.query_context import QueryContext
from ..search.corridor import PortalWorkspace
from ..search.workspace import Workspace

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class MeshTrace(Trace):
    """A search on a mesh. `expanded` is 0 when the line was clear or there was plainly no way.

    Attributes
    ----------
    visited : ndarray
        The polygon of each expansion, in order. With `radius` or `avoid`, these are polygons of
        the smaller mesh that was searched, which `plot` draws.
    rough : ndarray
        For "funnel" and "centers", the line that A* found, before the funnel straightened it.
    """

    def __init__(
        self, context: QueryContext, ends: Array, path: Path | None, work: Workspace
    ) -> None:
        super().__init__(context.frame.to_user(ends), path, work.visited.view().astype(np.int64))
        self.context = context
        by_portals = context.method != "shortest" and path is not None and not path.links
        rough = (
            work.rough.copy() if by_portals and isinstance(work, PortalWorkspace) else np.zeros(0)
        )
        self.rough = context.frame.to_user(rows(rough))

    def plot(self, ax: "Axes | None" = None, *, steps: int | None = None, **options: Any) -> "Axes":
        """Draw the search, or only its first `steps` expansions, and return the Axes.

        `explored`, `corridor` and the options of `NavMesh.plot` switch layers on and off.
        """
        from ..plot.trace import plot_trace

        return plot_trace(self, ax, steps, **options)
