"""Pictures of a search on a mesh."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..core.runs import gathered
from ..results.path import Path
from ..routing.trace import MeshTrace
from ..scene.provenance import polygons_under
from ..surface.drape import draped
from ..surface.slices import Slices
from .floors import FloorViews
from .mesh import draw_edges, fill_polygons, plot_mesh
from .paths import mark_ends
from .steps import shown_steps
from .style import CORRIDOR, EXPLORED, FRONT, PORTAL, WALL


def plot_trace(
    trace: MeshTrace,
    ax: Axes | None,
    steps: int | None,
    *,
    explored: bool = True,
    corridor: bool = True,
    **options: Any,
) -> Axes:
    """Draw the mesh, and the search on it."""
    shown_steps(trace.expanded, steps)  # refuses bad steps before a figure opens
    ax = plot_mesh(trace.context, ax, **options)
    draw_search(ax, trace, steps, explored=explored, corridor=corridor)
    return ax


def draw_search(
    ax: Axes,
    trace: MeshTrace,
    steps: int | None = None,
    *,
    explored: bool = True,
    corridor: bool = True,
) -> None:
    """Draw what was explored and, once the search has ended, the corridor and the path."""
    context, path = trace.context, trace.path
    count, front = shown_steps(trace.expanded, steps)
    if explored:
        for visits, color in (slice(count), EXPLORED), (front, FRONT):
            fill_polygons(
                ax, context, trace.visited[visits], facecolor=color, alpha=0.6, zorder=2.1
            )
    if count < trace.expanded:
        path = None
    if path is not None:
        if corridor:
            _draw_corridor(ax, trace, path)
        path.plot(ax)
    if path is None or not path.complete:
        mark_ends(ax, np.array([trace.start]), np.array([trace.goal]))


def _draw_corridor(ax: Axes, trace: MeshTrace, path: Path) -> None:
    """The polygons under a path, the portals between them, and the line before the funnel."""
    context, mesh = trace.context, trace.context.mesh
    crossed = polygons_under(context.agent_mesh, path.line, path.links)
    fill_polygons(ax, context, crossed, facecolor=CORRIDOR, alpha=0.85, zorder=2.2)
    edges, offsets = gathered(mesh.layout.offsets, crossed[:-1])
    twins = mesh.edges["twin"][edges]
    onward = mesh.edges["polygon"][twins] == np.repeat(crossed[1:], np.diff(offsets))
    width = 1.0 if len(crossed) < 60 else 0.5
    draw_edges(ax, context, edges[(twins >= 0) & onward], color=PORTAL, linewidth=width, zorder=3.5)
    style: dict[str, Any] = {
        "color": WALL,
        "linewidth": width,
        "markersize": 4 * width,
        "zorder": 5,
    }
    if not context.frame.ground:
        ax.plot(*trace.rough.T, ".--", **style)
    elif len(trace.rough):
        line = np.column_stack([trace.rough[:, :2], np.full(len(trace.rough), path.line[0, 2])])
        line[-1, 2] = path.line[-1, 2]
        line = draped(context.frame.ground, line, np.array([0, len(line)]))[0]
        legs = Slices.of_segments(line[:-1], line[1:])
        FloorViews.on(ax).lines(legs, marker=".", linestyle="--", **style)
