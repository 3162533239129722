"""The ground of a floor, tinted in steps of height so that stairs and ramps show."""

import math

import numpy as np
from matplotlib.colors import to_rgb

from ..surface.slices import Slices
from .floors import FloorView
from .style import ABOVE, BELOW, FLOOR_3D, FREE, MAP, WALL

_STEPS = 8  # in the agent's height
_MOST_STEPS = 16  # on a floor


def draw_relief(view: FloorView, ground: Slices, agent_height: float, width: float) -> None:
    """Fill the part of some ground that is on a floor, and dash where it goes on to another."""
    ground, plain = ground.between(view.low, view.high), FLOOR_3D if view.is_3d else FREE
    if not len(ground.owners):
        return
    rises = ground.points[:, 2] - view.height
    step = max(agent_height / _STEPS, np.ptp(rises) / _MOST_STEPS)
    first, last = (math.floor(rise / step + 0.5) for rise in (rises.min(), rises.max()))
    if not view.is_3d:  # or the background would show between the tints
        view.fill(ground, facecolor=plain, zorder=MAP + 0.2)
    contours = []
    for level in range(first, last + 1):
        low, high = (view.height + (level + half) * step for half in (-0.5, 0.5))
        part = ground.between(low, high)
        share = level and 0.25 + 0.75 * abs(level) / max(-first, last, _STEPS // 2)
        tint = np.array([1 - share, share]) @ [to_rgb(plain), to_rgb(ABOVE if level > 0 else BELOW)]
        view.fill(part, facecolor=tuple(tint.clip(0, 1)), zorder=MAP + 0.3)
        contours.append(_sides_at(part, high, step))
    view.draw(Slices.plus(*contours), color=WALL, alpha=0.45, linewidth=0.6 * width, zorder=2.5)
    for cut in () if view.is_3d else (view.low, view.high):
        style = {"color": FREE, "linewidth": 2 * width, "linestyle": (0, (1.5, 1.5)), "zorder": 3.9}
        view.draw(_sides_at(ground, cut, step), **style)


def _sides_at(shapes: Slices, height: float, step: float) -> Slices:
    """The sides along which sloping shapes were cut at a height."""
    (starts, ends), (least, most) = shapes.sides(), shapes.limits()
    chosen = shapes.spread(least[:, 2] < most[:, 2])
    for points in starts, ends:
        chosen &= np.abs(points[:, 2] - height) < 1e-6 * step
    return Slices.of_segments(starts[chosen], ends[chosen])
