"""Pictures of crowds. An agent's colour tells the direction in which it was sent."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import hsv_to_rgb, to_rgb
from mpl_toolkits.mplot3d.art3d import Line3DCollection
from PIL import Image

from ..core.arguments import as_positive
from ..core.errors import NavMeshError
from ..crowd.crowd import Crowd
from ..crowd.recording import Moment, Recording
from ..formats.files import as_path
from ..jit.structs import Array
from ..scene.query_context import context_for
from ..surface.shapes import Floor
from ..surface.slices import Slices
from .floors import FloorViews
from .gif import Film, write_gif
from .mesh import plot_mesh
from .shapes import draw_segments
from .style import EDGE, FREE, PATH, WALL

MOST_FRAMES = 5000
_SMALLEST = 1 / 500  # of the view's width; a smaller agent is drawn larger than it is
_SPAN_3D = 0.6  # about the share of 3D Axes that the map's longer side takes


def _colors(bearings: Array) -> Array:
    hues = (np.nan_to_num(bearings) / (2 * np.pi) + 0.58) % 1
    colors = hsv_to_rgb(np.column_stack([hues, np.full((len(hues), 2), (0.75, 0.88))]))
    return np.where(np.isnan(bearings)[:, None], to_rgb(EDGE), colors)


def _faces_and_rims(moment: Moment) -> tuple[Array, Array]:
    colors, arrived = _colors(moment.bearings), moment.states == "arrived"
    colors[arrived] += 0.45 * (to_rgb(FREE) - colors[arrived])
    rims = np.where((moment.states == "no_way")[:, None], to_rgb(PATH), to_rgb(WALL))
    return np.column_stack([colors, np.where(moment.states == "on_link", 0.4, 1)]), rims


def _draw_map(moment: Moment, ax: Axes | None, **view: Any) -> Axes:
    return plot_mesh(context_for(moment.snapshot), ax, polygons=False, **view)


def draw_agents(ax: Axes, moment: Moment) -> None:
    """Discs with a stroke for the velocity: pale once arrived, ringed in red with no way."""
    frame = moment.snapshot.base_map.frame
    if not frame.ground:
        return _draw_discs(ax, moment)
    points, velocities = frame.to_plane(moment.positions), frame.to_plane(moment.velocities)
    in_plan = moment._replace(positions=points[:, :2], velocities=velocities[:, :2])
    for view in FloorViews.on(ax):
        rows = view.holds(points)
        if view.is_3d:
            _draw_dots(view.ax, moment.take(rows), points[rows])
        else:
            _draw_discs(view.ax, in_plan.take(rows))


def _draw_dots(ax: Any, moment: Moment, points: Array) -> None:
    """Markers of about the agents' size, in 3D."""
    shares = np.maximum(2 * moment.radii / moment.snapshot.base_map.side, 3 * _SMALLEST)
    widths = _SPAN_3D * shares * min(ax.bbox.size) * 72 / ax.figure.dpi
    faces, rims = _faces_and_rims(moment)
    style = {"edgecolors": rims, "linewidths": 0.4, "depthshade": False, "zorder": 6}
    ax.scatter(*points.T, s=widths**2, facecolors=faces, **style)


def _draw_discs(ax: Axes, moment: Moment) -> None:
    if not len(moment.ids):
        return
    frame, radii = moment.snapshot.base_map.frame, moment.radii
    centres = frame.to_plane(moment.positions)
    widths = np.hypot(
        *(
            (frame.to_user(centres + radii[:, None] * (2, 0)) - moment.positions)
            * (1, frame.aspect)
        ).T
    )
    widths = np.maximum(widths, _SMALLEST * abs(ax.viewLim.width))
    (faces, rims), is_lost = _faces_and_rims(moment), moment.states == "no_way"
    thickness = float(np.clip(40 * np.median(widths) / abs(ax.viewLim.width), 0.1, 0.9))
    discs = EllipseCollection(
        widths,
        widths / (frame.aspect * frame.stretch),
        0,
        units="xy",
        offsets=moment.positions,
        offset_transform=ax.transData,
        facecolors=faces,
        edgecolors=rims,
        linewidths=np.where(is_lost, 3 * thickness, 0.6 * thickness),
        zorder=6,
    )
    ax.add_collection(discs, autolim=False)
    velocities = moment.velocities * (1, frame.stretch)  # on the ground
    speeds = np.hypot(*velocities.T)
    if (moving := speeds > 0.05 * speeds.max()).any():
        noses = centres[moving] + (radii[moving] / speeds[moving])[:, None] * velocities[moving]
        style = {
            "color": WALL,
            "linewidth": thickness,
            "zorder": 7,
            "scalex": False,
            "scaley": False,
        }
        draw_segments(ax, moment.positions[moving], frame.to_user(noses), **style)


def draw_routes(ax: Axes, crowd: Crowd) -> None:
    """Where the agents have still to go."""
    style: dict[str, Any] = {"color": PATH, "linewidth": 0.6, "alpha": 0.35, "zorder": 5}
    frame, routes = crowd.mesh.frame, crowd.routes
    if not frame.ground:
        ax.add_collection(LineCollection(routes, **style), autolim=False)
    elif routes:
        ends = (np.vstack([route[part] for route in routes]) for part in np.s_[:-1, 1:])
        FloorViews.on(ax).lines(Slices.of_segments(*map(frame.to_plane, ends)), **style)


def plot_crowd(crowd: Crowd, ax: Axes | None, *, routes: bool, **view: Any) -> Axes:
    """The map and the agents."""
    moment = Moment.of(crowd)
    ax = _draw_map(moment, ax, **view)
    if routes:
        draw_routes(ax, crowd)
    draw_agents(ax, moment)
    return ax


def _draw_trails(ax: Axes, frame: Any, points: Array, cuts: Array, colors: Array) -> None:
    style: dict[str, Any] = {"colors": colors, "linewidths": 0.7, "alpha": 0.6, "zorder": 5}
    if not frame.ground:
        ax.add_collection(LineCollection(np.split(points, cuts), **style), autolim=False)
        return
    points = frame.to_plane(points)
    for view in FloorViews.on(ax):
        shown = np.where(view.holds(points), view.columns(points), np.nan).T
        kind = Line3DCollection if view.is_3d else LineCollection
        view.ax.add_collection(kind(np.split(shown, cuts), **style), autolim=False)


def plot_recording(recording: Recording, ax: Axes | None, **view: Any) -> Axes:
    """The trails, under the last moment."""
    moments = recording.moments
    ax = _draw_map(moments[-1], ax, **view)
    ids, points, bearings = (
        np.concatenate([getattr(moment, name) for moment in moments])
        for name in ("ids", "positions", "bearings")
    )
    if len(ids):
        order = np.argsort(ids, kind="stable")
        ends = np.flatnonzero(np.diff(ids[order], append=-1)) + 1
        frame, colors = moments[-1].snapshot.base_map.frame, _colors(bearings[order][ends - 1])
        _draw_trails(ax, frame, points[order], ends[:-1], colors)
    draw_agents(ax, moments[-1])
    return ax


def save_crowd_gif(
    path: Any, moments: Sequence[Moment], speed: float, fps: float, size: int, floor: Floor
) -> None:
    """Write the moments that are nearest to evenly spaced times."""
    path, pause = as_path(path), 1 / min(as_positive(fps, "fps"), 50)
    times, pace = np.array([moment.time for moment in moments]), as_positive(speed, "speed")
    count = round((times[-1] - times[0]) / (pace * pause)) + 1
    if count > MOST_FRAMES:
        raise NavMeshError(
            f"the GIF would have {count:,} frames, past the limit of {MOST_FRAMES:,}; raise speed"
        )
    chosen = np.interp(np.linspace(times[-1], times[0], count)[::-1], times, np.arange(len(times)))
    film, shown = Film(size), None

    def picture(moment: Moment) -> Image.Image:
        nonlocal shown
        if moment.snapshot is not shown:
            shown = moment.snapshot
            film.set_map(partial(_draw_map, moment, film.ax, floor=floor))
        return film.picture(partial(draw_agents, film.ax, moment))

    write_gif(path, picture, [moments[round(index)] for index in chosen], pause)
