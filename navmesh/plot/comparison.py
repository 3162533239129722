"""The picture of a comparison: one query, with a panel for each method."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..core.errors import NavMeshError
from ..jit.structs import Array

if TYPE_CHECKING:
    from ..comparison import Comparison

_PANEL_INCHES = 3.4


def plot_comparison(comparison: "Comparison", ax: Any, query: int) -> Array:
    """Draw each method's trace of a query, and return the panels."""
    frame, corners = comparison.mesh.frame, np.reshape(comparison.mesh.bounds, (2, -1))
    (left, low), (right, high) = frame.to_plane(corners)[:, :2] if frame.ground else corners
    shape = (high - low) * frame.aspect / (right - left)
    panels = _panels(ax, len(comparison), min(max(shape, 0.3), 2.0))
    for panel, (method, result) in zip(panels, comparison.items(), strict=True):
        trace = comparison.trace(method, query)
        if trace is None:
            comparison.grid.plot(panel)
            outcome = "an end is off the grid"
        else:
            trace.plot(panel, **{"floor": comparison.floor} if result.kind == "mesh" else {})
            length = "no path" if trace.path is None else f"length {trace.path.length:,.5g}"
            outcome = f"{length}, {trace.expanded:,} expanded"
        panel.set_title(f"{method} ({result.kind})\n{outcome}", fontsize=10)
        panel.set(xticks=[], yticks=[], xlim=(left, right))
        panel.set_ylim((high, low) if frame.y_down else (low, high))
    return panels


def _panels(ax: Any, count: int, shape: float) -> Array:
    """`count` Axes whose height is `shape` times their width: given, inside one, or new."""
    if ax is not None and not isinstance(ax, Axes | Figure):
        given = np.array(ax, object).ravel()
        if len(given) < count or not all(isinstance(panel, Axes) for panel in given):
            raise NavMeshError(f"ax must be one Axes, or {count} of them: one for each method")
        return given[:count]
    rows = math.ceil(count / (5 if shape > 0.55 else 3))
    columns = math.ceil(count / rows)
    if not isinstance(ax, Axes):
        if (figure := ax) is None:
            from matplotlib import pyplot

            figure = pyplot.figure(layout="constrained")
        figure.set_size_inches(columns * _PANEL_INCHES, rows * (_PANEL_INCHES * shape + 0.5))
        return np.array([figure.add_subplot(rows, columns, i + 1) for i in range(count)])
    ax.set_axis_off()
    corners = [(i % columns / columns, 1 - (i // columns + 1) / rows) for i in range(count)]
    return np.array([ax.inset_axes((x, y, 0.95 / columns, 0.8 / rows)) for x, y in corners])
