"""The parts of a mesh's picture that differ where it has heights."""

from typing import Any

import numpy as np
import shapely
from matplotlib.patches import Rectangle

from ..jit.structs import Array
from ..mesh.linework import bounds_of
from ..scene.query_context import QueryContext
from ..surface.slices import Slices, edges_on, laid_on, polygons_on
from .floors import FloorViews
from .relief import draw_relief
from .shapes import draw_arrow
from .style import BLOCKED, LINK, MAP, MARGIN, WALL


def draw_ground(views: FloorViews, context: QueryContext, width: float) -> None:
    """The free space and the walls of each floor."""
    ground, real = context.frame.ground, context.placer.real_mesh
    if real is not context.mesh:
        views.fill(polygons_on(ground, real), facecolor=MARGIN, zorder=MAP + 0.1)
    free = polygons_on(ground, context.mesh)
    x0, y0, x1, y1 = bounds_of(ground.mesh.layout.boxes.view(np.float64).reshape(-1, 2))
    for view in views:
        if not view.is_3d:
            plate = Rectangle((x0, y0), x1 - x0, y1 - y0, color=BLOCKED, linewidth=0, zorder=MAP)
            view.ax.add_artist(plate)
        draw_relief(view, free, ground.agent_height, width)
    walls = edges_on(ground, real, np.flatnonzero(real.edges["twin"] < 0))
    views.lines(walls, color=WALL, linewidth=1.6 * width, zorder=4)


def outlines_on(ground: Any, parts: Array, sheets: Array) -> Slices:
    """Some lines and the outlines of some polygons, on the ground of their sheets."""
    is_line = shapely.get_dimensions(parts) == 1
    rings, owners = shapely.get_rings(parts, return_index=True)
    points, lines = shapely.get_coordinates([*parts[is_line], *rings], return_index=True)
    legs = np.flatnonzero(lines[1:] == lines[:-1])
    segments = Slices.of_segments(points[legs], points[legs + 1])
    return laid_on(ground, segments, np.append(sheets[is_line], sheets[owners])[lines[legs]])


def label_spots(views: FloorViews, shapes: Slices) -> list[tuple[Any, Array]]:
    """For each floor that some shapes are on, its view and the middle of the largest there."""
    found = []
    for view in views:
        if len((own := shapes.between(view.low, view.high)).owners):
            least, most = own.limits()
            sizes = own.areas() + 1e-6 * ((most - least) ** 2).sum(axis=1)  # lines have no area
            found.append((view, own.take(sizes.argmax()[None]).points.mean(axis=0)))
    return found


def draw_links(views: FloorViews, context: QueryContext) -> None:
    """An arrow for a link on one floor, and a triangle at each end of one that changes floor."""
    links = list(context.snapshot.links.values())
    if not links:
        return
    starts, ends = (np.array([link[end] for link in links]) for end in (0, 1))
    style: dict[str, Any] = {"color": LINK, "zorder": 5}
    if views.views[0].is_3d:
        views.views[0].draw(Slices.of_segments(starts, ends), linewidth=2, **style)
        return
    for view in views:
        for row in np.flatnonzero(view.holds(starts) & view.holds(ends)):
            draw_arrow(view.ax, starts[row, :2], ends[row, :2], links[row].two_way)
        for here, there in (starts, ends), (ends, starts):
            for marker, leaves in ("^", there[:, 2] > view.high), ("v", there[:, 2] <= view.low):
                points = here[view.holds(here) & leaves]
                view.plot(points, marker=marker, linestyle="", markersize=10, **style)
