"""Where the floors of a surface are drawn: each in a panel, one alone, or all in 3D.

Points here are in the plane, with their heights last. Seen from above, the plane's coordinates are
the user's.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox, TransformedBbox
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from ..core.arguments import as_choice
from ..core.errors import NavMeshError
from ..jit.structs import Array
from ..surface.frame import listed
from ..surface.shapes import Floor, as_floor
from ..surface.slices import Slices
from .shapes import fill_loops
from .style import fit_figure, map_axes

_TITLE, _GAP, _RIM = 0.12, 0.04, 0.14  # in the longer sides of a panel
_OVER_MAP = 5  # the zorder from which things in 3D show through the floors above them
_FAINT = 0.22  # what is on other floors than the one shown


class FloorView(NamedTuple):
    """The ground from `low` to `high`, on some Axes."""

    ax: Any
    height: float
    low: float
    high: float
    order: int = 0  # the floors above it in 3D, which are painted later

    @property
    def is_3d(self) -> bool:
        return bool(self.ax.name == "3d")

    def holds(self, points: Array) -> Array:
        """Which of some points are on this floor."""
        return (points[:, 2] > self.low) & (points[:, 2] <= self.high)

    def columns(self, points: Array) -> Array:
        """The coordinates that these Axes take."""
        return points.T if self.is_3d else points.T[:2]

    def plot(self, points: Array, **style: Any) -> None:
        """Draw a line or markers, wherever they are."""
        if len(points):
            self.ax.plot(*self.columns(points), **self._stacked(style))

    def draw(self, lines: Slices, **style: Any) -> None:
        """Draw segments, wherever they are."""
        points = np.insert(lines.ends(), 2, np.nan, axis=1).reshape(-1, 3)
        self.plot(points, **{"solid_capstyle": "round", **style})

    def fill(self, shapes: Slices, **style: Any) -> None:
        """Fill shapes, wherever they are."""
        if not self.is_3d:
            fill_loops(self.ax, shapes.points[:, :2], shapes.offsets, **style)
        elif len(shapes.owners):
            style = self._stacked({"linewidth": 0, "antialiased": False, "alpha": 0.85, **style})
            faces = Poly3DCollection(np.split(shapes.points, shapes.offsets[1:-1]), **style)
            self.ax.add_collection(faces, autolim=False)

    def _stacked(self, style: dict[str, Any]) -> dict[str, Any]:
        zorder = style.get("zorder", _OVER_MAP)
        return style | {"zorder": zorder - _OVER_MAP * self.order * (zorder < _OVER_MAP)}


class FloorViews(Artist):
    """The floors that some Axes show. It stays among their artists, for what is drawn next."""

    def __init__(self, frame: Any, views: list[FloorView]) -> None:
        super().__init__()
        self.frame, self.views = frame, views
        self.set_in_layout(False)

    @staticmethod
    def on(ax: Axes) -> "FloorViews":
        """Those that `floor_views` last gave some Axes."""
        return [artist for artist in ax.artists if isinstance(artist, FloorViews)][-1]

    def __iter__(self) -> Iterator[FloorView]:
        return iter(self.views)

    def fill(self, shapes: Slices, **style: Any) -> None:
        """Fill each part of some shapes on its floor."""
        for view in self:
            view.fill(shapes.between(view.low, view.high), **style)

    def lines(self, lines: Slices, *, shows_rest: bool = False, **style: Any) -> None:
        """Draw each part of some segments on its floor. A floor alone can show the rest faintly."""
        for view in self:
            if shows_rest and len(self.views) == 1:
                for band in (-math.inf, view.low), (view.high, math.inf):
                    if band[0] < band[1]:
                        faint = {"alpha": _FAINT, "label": None, "solid_capstyle": "butt"}
                        view.draw(lines.between(*band), **style | faint)
            view.draw(lines.between(view.low, view.high), **style)

    def marks(self, points: Array, *, shows_rest: bool = False, **style: Any) -> None:
        """Mark each of some points on its floor."""
        for view in self:
            view.plot(points[view.holds(points)], linestyle="", **style)
            if shows_rest and len(self.views) == 1:
                view.plot(points[~view.holds(points)], linestyle="", **style | {"alpha": _FAINT})


def floor_views(
    ax: Axes | None, frame: Any, floor: Floor = None, projection: Any = None, *, split: bool = True
) -> FloorViews:
    """The floors on some Axes or on new ones, which are the result's `axes`.

    Axes that show floors already keep them. Others get a panel for each, or without `split` show
    them all in one plan.
    """
    bands, is_new = _bands(frame, as_floor(floor)), ax is None
    if projection is not None:
        as_choice(projection, "projection", ("3d",))
        if ax is not None and ax.name != "3d":
            raise NavMeshError("projection='3d' needs 3D Axes as ax, or none")
    if ax is None:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=(9, 7), layout="constrained")
        ax = figure.add_subplot(projection=projection)
    known = [artist for artist in ax.artists if isinstance(artist, FloorViews)]
    if known and floor is None and (len(known[-1].views) == len(bands) or not split):
        return known[-1]
    _remove_panels(ax)
    if ax.name == "3d":
        views = _in_space(ax, frame, bands)
    elif len(bands) > 1 and (split or is_new):
        views = _in_panels(ax, frame, bands)
    else:
        band = bands[0] if len(bands) == 1 else (bands[0][0], -math.inf, math.inf)
        views = [FloorView(map_axes(ax, frame), *band)]
        if split or is_new:
            _show_whole(ax, frame)
    if is_new and ax.name != "3d":
        fit_figure(ax, min(7 + 2.5 * math.sqrt(len(views) - 1), 22))
    found = FloorViews(frame, views)
    ax.add_artist(found)
    return found


def refuse_floors(floor: Any, projection: Any) -> None:
    """Check the options of a picture of a flat map."""
    for name, value in ("floor", floor), ("projection", projection):
        if value is not None:
            raise NavMeshError(f"{name} does not apply to a mesh without heights")


def _corners(frame: Any) -> Array:
    return np.reshape(frame.ground.stack.blocks[0].tolist(), (2, 3))


def _bands(frame: Any, floor: Floor) -> list[tuple[float, float, float]]:
    """The height of each floor to draw, and the lowest and highest ground on it."""
    floors, ground = frame.floors, frame.ground
    bands = list(zip(floors.heights, floors.cuts[:-1], floors.cuts[1:], strict=True))
    if floor is None:
        return bands
    (lowest, highest), reach = _corners(frame)[:, 2], ground.agent_height
    low, high = floor if isinstance(floor, tuple) else (floor - reach, floor + reach)
    if high < lowest - ground.slack or low > highest + ground.slack:
        raise NavMeshError(
            f"there is no ground at floor={floor!r}; the floors are at {listed(floors.heights)}"
        )
    if not isinstance(floor, tuple):
        return [bands[floors.holding(floor)]]
    within = floors.heights[(floors.heights >= low) & (floors.heights <= high)]
    height = within[0] if len(within) else max(low, lowest)
    return [(height, low - ground.slack, high + ground.slack)]


def _show_whole(ax: Axes, frame: Any) -> None:
    corners = _corners(frame)[:, :2]
    xs, ys = (corners + 0.02 * np.ptp(corners, axis=0).max() * np.array([[-1], [1]])).T
    ax.set(xlim=xs, ylim=ys[::-1] if frame.y_down else ys)


def _in_space(ax: Any, frame: Any, bands: list[Any]) -> list[FloorView]:
    corners = _corners(frame)
    width, depth, rise = np.ptp(corners, axis=0)
    side = max(width, depth)
    rise = max(rise, 0.05 * side)
    _show_whole(ax, frame)
    ax.set_zlim(corners[0, 2], corners[0, 2] + rise)
    # Storeys at their true heights would hide each other.
    ax.set_box_aspect((width, depth, max(rise, side * min(0.36 * (len(bands) - 1), 1.2))))
    ax.set(xlabel="x", ylabel="z" if frame.up == "y" else "y", zlabel=frame.up)
    ax.view_init(elev=24)
    ax.computed_zorder = False
    return [FloorView(ax, *band)._replace(order=len(bands) - i) for i, band in enumerate(bands, 1)]


def _in_panels(ax: Any, frame: Any, bands: list[Any]) -> list[FloorView]:
    """Panels in the place of some Axes, whose limits they share. The lowest floor comes first."""
    sides = np.ptp(_corners(frame)[:, :2], axis=0)
    panel = (sides / sides.max()).clip(0.15)
    cell, count, room = panel + (_GAP, _TITLE), len(bands), ax.get_position(original=True).size
    grids = np.array([(columns, math.ceil(count / columns)) for columns in range(1, count + 1)])
    scales = (room * ax.figure.bbox.size / (grids * cell + _RIM)).min(axis=1)
    columns = grids[scales.argmax(), 0]
    whole = grids[scales.argmax()] * cell + _RIM
    size = float(np.clip(6.5 * _TITLE * scales.max() * 72 / ax.figure.dpi / 8, 7, 11))
    ax.set(box_aspect=whole[1] / whole[0], navigate=False)
    ax.set_axis_off()
    views = []
    for number, band in enumerate(bands):
        row, column = divmod(number, columns)
        corner = np.array([_RIM + column * cell[0], whole[1] - (row + 1) * cell[1]])
        box = TransformedBbox(Bbox([corner / whole, (corner + panel) / whole]), ax.transAxes)
        own = ax.figure.add_axes((0, 0, 1, 1), sharex=ax, sharey=ax, zorder=ax.zorder - 0.5)
        own.set_axes_locator(partial(_place, box))
        own.set_title(f"height {round(band[0], 2) + 0.0:g}", size=size, pad=3, y=1)
        own.tick_params(labelsize=size - 2)
        own.xaxis.set_visible(number + columns >= count)
        own.yaxis.set_visible(column == 0)
        views.append(FloorView(map_axes(own, frame), *band))
        own.add_artist(FloorViews(frame, views[-1:]))
    ax.locator_params(nbins=4)
    _show_whole(ax, frame)
    ax.floor_panels = [view.ax for view in views]
    return views


def _place(box: Any, ax: Axes, _renderer: Any) -> Any:
    return TransformedBbox(box, ax.figure.transSubfigure.inverted())


def _remove_panels(ax: Axes) -> None:
    """Panels are the figure's, so clearing the Axes leaves them behind."""
    if panels := vars(ax).pop("floor_panels", None):
        for panel in panels:
            panel.remove()
        ax.set(box_aspect=None, adjustable="box", navigate=True)
        ax.set_axis_on()
