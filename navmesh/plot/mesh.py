"""Pictures of meshes."""

from itertools import cycle
from typing import Any, cast

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from ..core.geometry import rows
from ..core.runs import gathered, offsets_of
from ..jit.structs import Array
from ..mesh.layout import as_shapely, centres
from ..mesh.linework import Loops, bounds_of
from ..mesh.outline import outline_of
from ..mesh.thin_walls import lines_and_posts
from ..regions.globe_outline import free_polygons
from ..scene.query_context import QueryContext
from ..surface.shapes import Floor
from ..surface.slices import Slices, edges_on, polygons_on
from . import surface
from .floors import FloorViews, floor_views, refuse_floors
from .shapes import draw_arrow, draw_segments, fill_loops
from .style import (
    AREAS,
    BLOCKED,
    EDGE,
    FREE,
    LINK,
    MAP,
    MARGIN,
    PORTAL,
    WALL,
    fit_figure,
    map_axes,
    plain,
)

MOST_INDICES = 1000  # more numbers than this cannot be read
_UNSEEN_BEND = 500.0  # metres by which a polygon's edge may be drawn off its great circle
_LABEL: dict[str, Any] = {"ha": "center", "va": "center", "size": 8, "clip_on": True, "zorder": 5}
_PLATE = {"boxstyle": "round,pad=0.15", "facecolor": FREE, "linewidth": 0, "alpha": 0.85}


def fill_polygons(ax: Axes, context: QueryContext, polygons: Array, **style: Any) -> None:
    """Fill some of a mesh's polygons."""
    if ground := context.frame.ground:
        slices = polygons_on(ground, context.mesh, np.unique(polygons))
        return FloorViews.on(ax).fill(slices, **style)
    layout = context.mesh.layout
    if context.mesh.globe:
        shapes = context.frame.regions_to_user(as_shapely(layout, np.unique(polygons)))
        return fill_loops(ax, *_rings_of(shapes), **style)
    edges, offsets = gathered(layout.offsets, np.unique(polygons))
    fill_loops(
        ax, context.frame.to_user(rows(layout.points)[layout.starts[edges]]), offsets, **style
    )


def _rings_of(polygons: Array) -> Loops:
    rings = shapely.get_rings(shapely.orient_polygons(shapely.get_parts(polygons)))
    return Loops(shapely.get_coordinates(rings), offsets_of(shapely.get_num_coordinates(rings)))


def _draw_legs(ax: Axes, context: QueryContext, starts: Array, ends: Array, **style: Any) -> None:
    """Draw the lines between some points of the plane."""
    frame: Any = context.frame
    if frame.ground:
        FloorViews.on(ax).lines(Slices.of_segments(starts, ends), **style)
    elif context.mesh.globe:
        chains = np.stack([starts, ends, np.full_like(starts, np.nan)], axis=1).reshape(-1, 2)
        style["marker"] = ""
        ax.plot(*frame.course(chains, _UNSEEN_BEND).T, **style)
    else:
        draw_segments(ax, frame.to_user(starts), frame.to_user(ends), **style)


def draw_edges(ax: Axes, context: QueryContext, edges: Array, **style: Any) -> None:
    """Draw some of a mesh's edges."""
    if ground := context.frame.ground:
        return FloorViews.on(ax).lines(edges_on(ground, context.mesh, edges), **style)
    layout, following = context.mesh.layout, context.mesh.edges["next"]
    ends = (rows(layout.points)[layout.starts[chosen]] for chosen in (edges, following[edges]))
    _draw_legs(ax, context, *ends, **style)


def plot_mesh(
    context: QueryContext,
    ax: Axes | None = None,
    *,
    polygons: bool = True,
    indices: bool = False,
    neighbors: bool = False,
    floor: Floor = None,
    projection: str | None = None,
) -> Axes:
    """Draw the mesh that an agent walks on, inside the real free space."""
    mesh, frame = context.mesh, context.frame
    is_new = ax is None and not frame.ground
    width = float(np.clip(25 / np.sqrt(len(mesh.edges) + 1), 0.2, 1.0))
    if frame.ground:
        views = floor_views(ax, frame, floor, projection)
        ax = cast(Axes, views.axes)
        surface.draw_ground(views, context, width)
    else:
        refuse_floors(floor, projection)
        ax = map_axes(ax, frame)
        _draw_space(ax, context, width)
    _draw_areas(ax, context)
    inner = np.flatnonzero(mesh.edges["twin"] > np.arange(len(mesh.edges)))
    if polygons:
        draw_edges(ax, context, inner, color=EDGE, linewidth=width, zorder=3)
    if (indices or neighbors) and len(mesh.polygons):
        every = np.arange(len(mesh.polygons))
        middles = context.snapshot.base_map.lifted(mesh, every, centres(mesh.layout))
        if neighbors:
            pairs = mesh.edges["polygon"][[inner, mesh.edges["twin"][inner]]]
            style = {"linewidth": width, "marker": "o", "markersize": 3 * width, "zorder": 4}
            _draw_legs(ax, context, middles[pairs[0]], middles[pairs[1]], color=PORTAL, **style)
        if indices and frame.ground:
            for view in views:
                _number(view.ax, view.columns(middles).T, view.holds(middles))
        elif indices:
            _number(ax, frame.to_user(middles))
    _draw_links(ax, context)
    if frame.crs is not None:
        ax.locator_params(axis="x", nbins=4)  # its numbers are long
    if is_new:
        fit_figure(ax)
    return ax


def _draw_links(ax: Axes, context: QueryContext) -> None:
    if context.frame.ground:
        return surface.draw_links(FloorViews.on(ax), context)
    for link in context.snapshot.links.values():
        if context.mesh.globe:  # it may go round the back, and a canal is shorter than an arrow
            style = {"color": LINK, "linewidth": 1.2, "zorder": 5}
            _draw_legs(ax, context, np.array([link.start]), np.array([link.end]), **style)
            continue
        start, end = context.frame.to_user(np.array(link[:2])).tolist()
        draw_arrow(ax, start, end, link.two_way)


def _draw_space(ax: Axes, context: QueryContext, width: float) -> None:
    def outline(mesh: Any) -> Loops:
        if mesh.globe:
            return _rings_of(free_polygons(mesh, context.frame))
        loops = outline_of(mesh)
        return Loops(context.frame.to_user(loops.points), loops.offsets)

    real, whole = outline(context.placer.real_mesh), context.snapshot.base_map.map_mesh
    x0, y0, x1, y1 = bounds_of(
        (real if whole is context.placer.real_mesh else outline(whole)).points
    )
    ax.add_patch(Rectangle((x0, y0), x1 - x0, y1 - y0, color=BLOCKED, linewidth=0, zorder=MAP))
    if context.placer.real_mesh is context.mesh:
        fill_loops(ax, *real, facecolor=FREE, zorder=MAP + 0.1)
    else:
        fill_loops(ax, *real, facecolor=MARGIN, zorder=MAP + 0.1)
        fill_loops(ax, *outline(context.mesh), facecolor=FREE, zorder=MAP + 0.2)
    fill_loops(ax, *real, fill=False, edgecolor=WALL, linewidth=1.6 * width, zorder=4)
    if len(posts := lines_and_posts(context.placer.real_mesh)[1]):
        ax.plot(
            *context.frame.to_user(posts).T, ".", color=WALL, markersize=2 + 3 * width, zorder=4
        )
    ax.margins(0.02)
    ax.autoscale_view()


def _draw_areas(ax: Axes, context: QueryContext) -> None:
    layout, overlay, to_user = (
        context.mesh.layout,
        context.snapshot.overlay,
        context.frame.to_user,
    )
    for (name, area), color in zip(context.snapshot.areas.items(), cycle(AREAS)):
        if context.frame.ground:
            _draw_area_on_floors(FloorViews.on(ax), context, name, color)
            continue
        parts = overlay.parts[overlay.handles == area.handle]
        # A door drawn as a line has no polygons, and nor has an area that is avoided.
        is_line = shapely.get_dimensions(parts) == 1
        outlined = parts if name in context.provenance.avoid else parts[is_line]
        for line in [*parts[is_line], *shapely.get_rings(outlined)]:
            points = context.frame.course(shapely.get_coordinates(line))
            ax.add_artist(Line2D(*points.T, color=color, linewidth=2, zorder=4.5))
        inside = np.flatnonzero(layout.zones == area.handle)
        if len(inside):
            fill_polygons(ax, context, inside, facecolor=color, alpha=0.55, zorder=2.4)
            boxes = layout.boxes[inside]
            largest = inside[np.argmax((boxes["x1"] - boxes["x0"]) * (boxes["y1"] - boxes["y0"]))]
            middle = centres(layout)[[largest]]
        elif len(outlined):
            middle = shapely.get_coordinates(shapely.centroid(outlined[0]))
        else:
            continue
        x, y = to_user(middle)[0]
        ax.annotate(plain(name), (x, y), (0, 9), textcoords="offset points", bbox=_PLATE, **_LABEL)


def _draw_area_on_floors(views: FloorViews, context: QueryContext, name: str, color: str) -> None:
    ground, overlay, mesh = context.frame.ground, context.snapshot.overlay, context.mesh
    handle = context.snapshot.areas[name].handle
    is_outlined = (shapely.get_dimensions(overlay.parts) == 1) | (name in context.provenance.avoid)
    outlined = overlay.take((overlay.handles == handle) & is_outlined)
    lines = surface.outlines_on(ground, outlined.parts, outlined.sheets)
    inside = polygons_on(ground, mesh, np.flatnonzero(mesh.layout.zones == handle))
    views.lines(lines, color=color, linewidth=2, zorder=4.5)
    views.fill(inside, facecolor=color, alpha=0.55, zorder=2.4)
    for view, spot in surface.label_spots(views, inside.plus(lines)):
        view.ax.text(*view.columns(spot), plain(name), bbox=_PLATE, **_LABEL)


def _number(ax: Any, middles: Array, chosen: Array | bool = True) -> None:
    """Number the polygons in view, and again after a zoom; none while there are too many."""
    labels: list[Any] = []

    def refresh(_: Any = None) -> None:
        while labels:
            labels.pop().remove()
        low, high = np.sort(ax.viewLim.get_points(), axis=0)
        shown = np.flatnonzero(
            ((middles[:, :2] >= low) & (middles[:, :2] <= high)).all(axis=1) & chosen
        )
        if len(shown) > MOST_INDICES:
            hint = "Zoom in to see the indices"
            labels.append(
                Axes.text(ax, 0.5, 0.03, hint, transform=ax.transAxes, bbox=_PLATE, **_LABEL)
            )
        else:
            labels.extend(ax.text(*middles[i], str(i), bbox=_PLATE, **_LABEL) for i in shown)

    refresh()
    ax.callbacks.connect("xlim_changed", refresh)
    ax.callbacks.connect("ylim_changed", refresh)
