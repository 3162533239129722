"""The colours and axes that all pictures share."""

from typing import Any

from matplotlib.axes import Axes

from ..core.frame import Frame

BLOCKED = "#59616e"
FREE = "#fbfaf6"
MARGIN = "#d5d9e0"  # free, but too near a wall for the agent
WALL = "#20252e"
EDGE = "#b9c2cf"
EXPLORED = "#8ec5ec"
CORRIDOR = "#ffe29a"
PORTAL = "#d98c00"
PATH = "#d7263d"
START = "#1b9e57"
GOAL = "#6f3bd1"
LINK = "#008c95"
AREAS = "#b08457", "#5aa9e6", "#7fc97f", "#e78ac3", "#f2c14e", "#9e9ac8"


def map_axes(ax: Axes | None, frame: Frame) -> Axes:
    """The given Axes, or new ones, set to show a map undistorted and the right way up."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(8, 8), layout="constrained")[1]
    ax.set_aspect(frame.aspect)
    ax.ticklabel_format(useOffset=False)
    if frame.y_down:
        ax.yaxis.set_inverted(True)
    return ax


def plain(text: Any) -> str:
    """A user's text as a label that matplotlib will not read as mathematics."""
    return str(text).replace("$", r"\$")
