"""The picture of why a bake left ground out."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from ..bake.report import REASONS, BakeReport
from ..core.errors import NavMeshError
from ..crs.frame import Frame
from .style import BLOCKED, EDGE, FREE, FRONT, GOAL, MARGIN, PORTAL, fit_figure, map_axes

_COLOURS = FREE, MARGIN, EDGE, FRONT, PORTAL, GOAL


def plot_report(report: BakeReport, ax: Axes | None, heights: Any) -> Axes:
    """Where floors overlap, the reason that comes last in `REASONS` shows."""
    x, y, z = report.points[:, [0, 2, 1] if report.up == "y" else [0, 1, 2]].T
    try:
        low, high = (-np.inf, np.inf) if heights is None else map(float, heights)
    except (TypeError, ValueError):
        raise NavMeshError(f"heights must be (low, high), not {heights!r}") from None
    is_new, ax = ax is None, map_axes(ax, Frame())
    column, row = (np.rint((each - each.min()) / report.spacing).astype(int) for each in (x, y))
    cells = np.zeros((row.max() + 1, column.max() + 1), np.uint8)
    legend = []
    for number, (reason, colour) in enumerate(zip(REASONS, _COLOURS, strict=True), 1):
        shown = (report.reasons == reason) & (low <= z) & (z <= high)
        cells[row[shown], column[shown]] = number
        if shown.any():
            legend.append(Patch(facecolor=colour, edgecolor=EDGE, label=reason))
    left, bottom = x.min() - report.spacing / 2, y.min() - report.spacing / 2
    top, right = np.multiply(cells.shape, report.spacing) + (bottom, left)
    colours = ListedColormap([BLOCKED, *_COLOURS])(cells, bytes=True)
    ax.imshow(colours, origin="lower", extent=(left, right, bottom, top))
    ax.yaxis.set_inverted(report.up == "y")  # seen from above, z runs down the page
    place: Any = {"loc": "lower left", "bbox_to_anchor": (0, 1), "frameon": False}
    ax.legend(handles=legend, ncols=len(REASONS), fontsize="small", columnspacing=1, **place)
    if is_new:
        fit_figure(ax)
    return ax
