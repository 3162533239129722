"""Clicks, drags and the wheel."""

from functools import partial
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.backend_bases import MouseButton

from ..core.errors import NavMeshError
from ..plot.style import WALL
from .protocol import Window
from .storey import Point

_REACH = 10  # pixels within which a press takes hold of something
_ZOOM = 1.3  # for one notch of the wheel


class Mouse:
    """Moves the ends or, with a `tool` ("box" or "wall"), draws and removes obstacles."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self.tool: str | None = None
        self._ax: Axes | None = None  # where the drag began
        self._end: str | None = None  # what it holds
        self._stroke: list[Point] = []

    def meanings(self) -> list[tuple[str, str]]:
        """What the mouse does now, for the list on screen."""
        if self.tool:
            rows = [("drag", f"draw a {self.tool}"), ("right click", "remove an obstacle")]
        else:
            rows = [
                ("click", "set the start"),
                ("right click", "set the goal"),
                ("drag", "move either"),
            ]
        return [*rows, ("wheel", "zoom")]

    def toggle_tool(self, tool: str) -> None:
        """Take up a tool, or put it down."""
        self.tool = None if self.tool == tool else tool
        self.let_go()

    def let_go(self) -> None:
        """Abandon the drag."""
        self._ax, self._end, self._stroke = None, None, []

    def press(self, event: Any) -> None:
        window, ax = self._window, event.inaxes
        self.let_go()
        if not self._is_ours(event) or event.button not in (MouseButton.LEFT, MouseButton.RIGHT):
            return
        point = _point(ax, event.x, event.y)
        is_second = event.button == MouseButton.RIGHT or "shift" in event.modifiers
        if self.tool and is_second:
            corners = (_point(ax, event.x + d, event.y + d) for d in (-_REACH / 2, _REACH / 2))
            window.edit(partial(window.setup.remove_obstacle, _box(*corners)))
        elif self.tool:
            self._ax, self._stroke = ax, [point, point]
        else:
            end = "goal" if is_second else self._end_under(event)
            if is_second or end is None:
                end = end or "start"
                window.move(partial(window.setup.place, end, point))
            self._ax, self._end = ax, end

    def drag(self, event: Any) -> None:
        if self._ax is None:
            return
        point = _point(self._ax, event.x, event.y)
        if self._end:
            self._window.move(partial(self._window.setup.pull, self._end, point))
        else:
            self._stroke[1] = point
            self._window.refresh()

    def release(self, event: Any) -> None:
        ax, stroke = self._ax, self._stroke
        self.let_go()
        if ax is None or not stroke:
            return
        stroke[1] = _point(ax, event.x, event.y)
        spans = np.ptp(ax.transData.transform(stroke), axis=0)
        if (spans.min() if self.tool == "box" else spans.max()) < _REACH / 4:
            raise NavMeshError(f"hold the button and drag to draw a {self.tool}")
        self._window.edit(partial(self._window.setup.add_obstacle, self._shape(stroke)))

    def scroll(self, event: Any) -> None:
        if self._is_ours(event):
            ax, centre = event.inaxes, np.array([event.xdata, event.ydata])
            xs, ys = (centre + (ax.viewLim.get_points() - centre) / _ZOOM**event.step).T
            ax.set(xlim=xs, ylim=ys)
            event.canvas.draw_idle()

    def draw_stroke(self) -> None:
        """Outline the obstacle that is being drawn."""
        if self._ax is not None and self._stroke:
            outline = shapely.get_coordinates(self._shape(self._stroke))
            self._ax.plot(*outline.T, color=WALL, linewidth=2, zorder=8)

    def _shape(self, stroke: list[Point]) -> Any:
        return _box(*stroke) if self.tool == "box" else shapely.LineString(stroke)

    def _is_ours(self, event: Any) -> bool:
        """Whether an event is on a map, and the toolbar is not panning or zooming."""
        return event.inaxes in self._window.axes.values() and not event.canvas.widgetlock.locked()

    def _end_under(self, event: Any) -> str | None:
        setup = self._window.setup
        if not (ends := setup.storey.in_view(setup.ends)):
            return None
        gaps = np.hypot(
            *(event.inaxes.transData.transform(list(ends.values())) - (event.x, event.y)).T
        )
        reach = _REACH * event.canvas.device_pixel_ratio
        return list(ends)[gaps.argmin()] if gaps.min() <= reach else None


def _point(ax: Axes, x: float, y: float) -> Point:
    """The map's point at a pixel, which may be outside the Axes."""
    x, y = ax.transData.inverted().transform((x, y)).tolist()
    return x, y


def _box(one: Point, other: Point) -> Any:
    return shapely.box(one[0], one[1], other[0], other[1])
