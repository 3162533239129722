"""The colours and axes that all pictures share."""

from typing import Any, cast

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

from ..crs.frame import Frame

BLOCKED = "#59616e"
FREE = "#fbfaf6"
FLOOR_3D = "#dfe4ec"  # free, against a white page
ABOVE, BELOW = "#d9b36c", "#9fb7ae"  # ground that is higher or lower than its floor
MARGIN = "#ecd3cd"  # free, but too near a wall for the agent
WALL = "#20252e"
EDGE = "#a3afc0"
EXPLORED = "#8ec5ec"
FRONT = "#2274b5"  # explored last
CORRIDOR = "#ffe29a"
PORTAL = "#d98c00"
PATH = "#d7263d"
START = "#1b9e57"
GOAL = "#6f3bd1"
LINK = "#008c95"
AREAS = "#b08457", "#5aa9e6", "#7fc97f", "#e78ac3", "#f2c14e", "#9e9ac8"
MAP = 0.1  # the lowest zorder. The ground stays under 1, where users' own shapes are drawn.


def map_axes(ax: Axes | None, frame: Frame) -> Axes:
    """The given Axes, or new ones, set to show a map undistorted and the right way up."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(8, 8), layout="constrained")[1]
    ax.set_aspect(frame.aspect)
    for axis in ax.xaxis, ax.yaxis:
        if isinstance(formatter := axis.get_major_formatter(), ScalarFormatter):
            formatter.set_useOffset(False)
            formatter.set_powerlimits((-5, 8))  # northings in full
    if frame.y_down:
        ax.yaxis.set_inverted(True)
    return ax


def shape_of(ax: Axes) -> float:
    """The height of the map in view over its width, within reason."""
    if panels := ax.get_box_aspect():  # it is split, with a panel for each floor
        return panels
    return min(max(ax.get_data_ratio() * float(ax.get_aspect()), 0.2), 5.0)


def fit_figure(ax: Axes, inches: float = 8, border: float = 0.6) -> None:
    """Give a figure the shape of its one map, whose longer side takes `inches`."""
    shape, figure = shape_of(ax), cast(Figure, ax.figure)
    width = inches / max(shape, 1)
    figure.set_size_inches(width + border, width * shape + border)


def plain(text: Any) -> str:
    """A user's text as a label that matplotlib will not read as mathematics."""
    return str(text).replace("$", r"\$")
