"""Pictures of distance fields and of regions."""

from typing import TYPE_CHECKING, Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from ..core.runs import offsets_of
from .grid import frame_cells, paint_cells
from .shapes import fill_loops
from .style import BLOCKED, FREE, MAP, WALL, fit_figure, map_axes

if TYPE_CHECKING:
    from ..grid.field import Field

_GROUND = ListedColormap([BLOCKED, FREE])
_MOST_SAMPLES = 1500  # along a side, for contours


def plot_field(field: "Field", ax: Axes | None, contours: Any, **style: Any) -> Axes:
    """Draw the map's cells, their costs and some contours. New Axes get a colour bar."""
    is_new, ax = ax is None, map_axes(ax, field.frame)
    paint_cells(ax, field, (~np.isnan(field.values)).astype(np.uint8), cmap=_GROUND, vmin=0, vmax=1)
    image = draw_costs(ax, field, contours, **style)
    frame_cells(ax, field)
    if field.crs is not None:
        ax.locator_params(axis="x", nbins=4)  # its numbers are long
    if is_new:
        ax.figure.colorbar(image, ax=ax, shrink=0.6, label="cost" if field.crs is None else "m")
        fit_figure(ax)
    return ax


def draw_costs(ax: Axes, field: "Field", contours: Any, **style: Any) -> Any:
    """Draw the costs that are finite, and return their image."""
    costs = np.ma.masked_invalid(field.values)
    image = paint_cells(ax, field, costs, **{"cmap": "YlGnBu", "zorder": MAP + 0.8, **style})
    every = -(-max(costs.shape) // _MOST_SAMPLES)
    costs = costs[::every, ::every]
    if np.size(contours) and np.any(contours) and min(costs.shape) > 1 and costs.count() > 1:
        y, x = np.indices(costs.shape).reshape(2, -1) * every + 0.5
        x, y = field.frame.to_user(field.cells_to_plane(np.column_stack([x, y]))).T
        line: Any = {"colors": WALL, "linewidths": 0.5, "alpha": 0.7, "zorder": 2.2}
        ax.contour(x.reshape(costs.shape), y.reshape(costs.shape), costs, contours, **line)
    return image


def fill_region(ax: Axes, region: Any, **style: Any) -> None:
    """Fill a shapely polygon or multipolygon."""
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(region)))
    offsets = offsets_of(shapely.get_num_coordinates(rings))
    fill_loops(ax, shapely.get_coordinates(rings), offsets, **style)
