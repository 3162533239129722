"""Pictures of a search on a mesh."""

import numpy as np
from matplotlib.axes import Axes

from ..api.trace import Trace
from ..api.traveller import polygons_under
from ..mesh.layout import edges_of
from .mesh import draw_edges, fill_polygons, plot_mesh
from .paths import mark_ends
from .style import CORRIDOR, EXPLORED, PORTAL, WALL


def plot_trace(
    trace: Trace,
    ax: Axes | None,
    steps: int | None,
    *,
    explored: bool = True,
    corridor: bool = True,
    **options: bool,
) -> Axes:
    """Draw the mesh, and the search on it."""
    ax = plot_mesh(trace.traveller, ax, **options)
    draw_search(ax, trace, steps, explored=explored, corridor=corridor)
    return ax


def draw_search(
    ax: Axes,
    trace: Trace,
    steps: int | None = None,
    *,
    explored: bool = True,
    corridor: bool = True,
) -> None:
    """Draw what was explored and, once the search has ended, the corridor and the path."""
    traveller, path = trace.traveller, trace.path
    if explored:
        fill_polygons(
            ax, traveller, trace.visited[:steps], facecolor=EXPLORED, alpha=0.6, zorder=2.1
        )
    if path is not None and (steps is None or steps >= trace.expanded):
        if corridor:
            mesh = traveller.mesh
            crossed = polygons_under(traveller.view, path.line, path.links)
            fill_polygons(ax, traveller, crossed, facecolor=CORRIDOR, alpha=0.85, zorder=2.2)
            edges, offsets = edges_of(mesh.layout.offsets, crossed[:-1])
            twins = mesh.edges["twin"][edges]
            onward = mesh.edges["polygon"][twins] == np.repeat(crossed[1:], np.diff(offsets))
            draw_edges(
                ax, traveller, edges[(twins >= 0) & onward], color=PORTAL, linewidth=1, zorder=3.5
            )
        ax.plot(*trace.rough.T, ".--", color=WALL, linewidth=1, markersize=4, zorder=5)
        path.plot(ax)
    if path is None or not path.complete or steps is not None:
        mark_ends(ax, trace.ends[:1], trace.ends[1:])
