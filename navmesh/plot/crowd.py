"""Pictures of crowds. An agent's colour tells the direction in which it was sent."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import hsv_to_rgb, to_rgb
from PIL import Image

from ..core.arguments import as_positive
from ..core.errors import NavMeshError
from ..crowd.crowd import Crowd
from ..crowd.recording import Moment, Recording
from ..formats.files import as_path
from ..jit.structs import Array
from ..scene.query_context import context_for
from .gif import Film, write_gif
from .mesh import plot_mesh
from .shapes import draw_segments
from .style import EDGE, FREE, PATH, WALL

MOST_FRAMES = 5000
_SMALLEST = 1 / 500  # of the view's width; a smaller agent is drawn larger than it is


def _colors(bearings: Array) -> Array:
    hues = (np.nan_to_num(bearings) / (2 * np.pi) + 0.58) % 1
    colors = hsv_to_rgb(np.column_stack([hues, np.full((len(hues), 2), (0.75, 0.88))]))
    return np.where(np.isnan(bearings)[:, None], to_rgb(EDGE), colors)


def _draw_map(moment: Moment, ax: Axes | None) -> Axes:
    snapshot = moment.snapshot
    return plot_mesh(context_for(snapshot), ax, polygons=False)


def draw_agents(ax: Axes, moment: Moment) -> None:
    """Discs with a stroke for the velocity: pale once arrived, ringed in red with no way."""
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
    colors, is_lost = _colors(moment.bearings), moment.states == "no_way"
    colors[moment.states == "arrived"] += 0.45 * (to_rgb(FREE) - colors[moment.states == "arrived"])
    thickness = float(np.clip(40 * np.median(widths) / abs(ax.viewLim.width), 0.1, 0.9))
    discs = EllipseCollection(
        widths,
        widths / (frame.aspect * frame.stretch),
        0,
        units="xy",
        offsets=moment.positions,
        offset_transform=ax.transData,
        facecolors=np.column_stack([colors, np.where(moment.states == "on_link", 0.4, 1)]),
        edgecolors=np.where(is_lost[:, None], to_rgb(PATH), to_rgb(WALL)),
        linewidths=np.where(is_lost, 3 * thickness, 0.6 * thickness),
        zorder=6,
    )
    ax.add_collection(discs, autolim=False)
    speeds = np.hypot(*moment.velocities.T)
    if (moving := speeds > 0.05 * speeds.max()).any():
        noses = (
            centres[moving] + (radii[moving] / speeds[moving])[:, None] * moment.velocities[moving]
        )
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
    style: dict[str, Any] = {"colors": PATH, "linewidths": 0.6, "alpha": 0.35, "zorder": 5}
    ax.add_collection(LineCollection(crowd.routes, **style), autolim=False)


def plot_crowd(crowd: Crowd, ax: Axes | None, *, routes: bool) -> Axes:
    """The map and the agents."""
    moment = Moment.of(crowd)
    ax = _draw_map(moment, ax)
    if routes:
        draw_routes(ax, crowd)
    draw_agents(ax, moment)
    return ax


def plot_recording(recording: Recording, ax: Axes | None) -> Axes:
    """The trails, under the last moment."""
    moments = recording.moments
    ax = _draw_map(moments[-1], ax)
    ids, points, bearings = (
        np.concatenate([getattr(moment, name) for moment in moments])
        for name in ("ids", "positions", "bearings")
    )
    if len(ids):
        order = np.argsort(ids, kind="stable")
        ends = np.flatnonzero(np.diff(ids[order], append=-1)) + 1
        trails, colors = np.split(points[order], ends[:-1]), _colors(bearings[order][ends - 1])
        lines = LineCollection(trails, colors=colors, linewidths=0.7, alpha=0.6, zorder=5)
        ax.add_collection(lines, autolim=False)
    draw_agents(ax, moments[-1])
    return ax


def save_crowd_gif(
    path: Any, moments: Sequence[Moment], speed: float, fps: float, size: int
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
            film.set_map(partial(_draw_map, moment, film.ax))
        return film.picture(partial(draw_agents, film.ax, moment))

    write_gif(path, picture, [moments[round(index)] for index in chosen], pause)
