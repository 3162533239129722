"""The viewer's window: it passes events on, and redraws as little as each change needs."""

from collections.abc import Callable
from functools import partial
from typing import Any

from matplotlib import pyplot
from matplotlib.axes import Axes

from ..api.nav_mesh import NavMesh
from ..core.errors import NavMeshError
from ..plot.blitting import Blitter
from ..plot.style import BLOCKED, PATH, plain, shape_of
from . import layout
from .crowd_mode import CrowdMode
from .keys import Binding, bindings
from .mouse import Mouse
from .playback import Playback
from .protocol import Change
from .selection import Selection
from .setup import Setup

_TICK_MS = 25


class Viewer:
    """A figure in which the mouse and the keys run searches. `view` also puts it on screen.

    Parameters
    ----------
    mesh : NavMesh
        It is left unchanged; `viewer.setup.mesh` has the obstacles that are drawn.
    start, goal : point, optional
        By default, points that are far apart.
    cell_size : float, optional
        Of the grid; by default 128 cells span the map.
    title : str
        Of the window.
    """

    def __init__(
        self,
        mesh: NavMesh,
        start: Any = None,
        goal: Any = None,
        *,
        cell_size: float | None = None,
        title: str = "navmesh",
    ) -> None:
        self.setup = Setup(mesh, start, goal, cell_size)
        self.selection = Selection(self.setup)
        self.panels = self.selection.panels
        self.hint = ""
        self.figure = pyplot.figure(figsize=layout.SIZE, layout="none")
        self.axes: dict[str, Axes] = {}
        self.mouse, self._overlay = Mouse(self), Blitter(self.figure)
        self.playback = Playback(self.figure.canvas.new_timer(_TICK_MS))
        self.crowd_mode = CrowdMode(self.setup, self.figure.canvas.new_timer(_TICK_MS))
        self._limits: dict[str, Any] = {}  # of the view; the first drawing sets them
        self._connect(title)
        self._search()
        self._rebuild()
        self._whole = self._limits  # the mesh's; a grid may have a wide blocked rim

    def _connect(self, title: str) -> None:
        canvas: Any = self.figure.canvas
        canvas.manager.set_window_title(title)
        canvas.mpl_disconnect(canvas.manager.key_press_handler_id)  # its keys clash with ours
        self.figure.stale_callback = None  # interactive mode would redraw it all for each frame
        handlers: dict[str, Callable[[Any], None]] = {
            "button_press_event": self.mouse.press,
            "motion_notify_event": self.mouse.drag,
            "button_release_event": self.mouse.release,
            "scroll_event": self.mouse.scroll,
            "key_press_event": self._press_key,
            "close_event": lambda _: self._halt(),
        }
        for name, handler in handlers.items():
            # matplotlib holds a partial strongly, so the viewer lives as long as its window.
            canvas.mpl_connect(name, partial(self._handle, handler))
        self.playback.timer.add_callback(self.replay, self.playback.tick)
        self.crowd_mode.timer.add_callback(
            self.replay, lambda: self.crowd_mode.tick(self.playback.speed)
        )

    def _halt(self) -> None:
        self.playback.finish()
        self.crowd_mode.stop()

    def _handle(self, handler: Callable[[Any], None], event: Any) -> None:
        try:
            handler(event)
        except NavMeshError as error:
            self.hint = f"{str(error)[0].upper()}{str(error)[1:]}."
            self.refresh()

    def bindings(self) -> list[Binding]:
        """The keys, with their present meanings."""
        return bindings(self, self.selection, self.playback, self.mouse, self.crowd_mode)

    def _press_key(self, event: Any) -> None:
        for binding in self.bindings():
            if event.key in binding.actions:
                binding.actions[event.key]()

    def replay(self, change: Change) -> None:
        """Make a change to how much of the searches is shown."""
        change()
        self.hint = ""
        self.refresh()

    def move(self, change: Change) -> None:
        """Make a change to the ends."""
        change()
        self.replay(self._search)

    def restyle(self, change: Change) -> None:
        """Make a change to how the maps or the list of keys look."""
        self._limits = self._view()
        change()
        self.hint = ""
        self._rebuild()

    def edit(self, change: Change) -> None:
        """Make a change to the maps or the methods."""
        before = self.selection.shown
        change()
        try:
            self.restyle(self._search)
        except NavMeshError:  # a grid that is too large
            self.selection.shown = before
            raise

    def zoom_out(self) -> None:
        """Show the whole map."""
        self._limits = self._whole

    def close(self) -> None:
        """Close the window."""
        self._halt()
        pyplot.close(self.figure)

    def refresh(self) -> None:
        """Draw one frame: the searches, their figures and the hint."""
        steps = self.playback.steps
        with self._overlay.frame():
            for (kind, ax), box in zip(self.axes.items(), self._boxes, strict=True):
                if self._has_crowd(kind):
                    status = self.crowd_mode.draw(ax, self.selection.layers)
                else:
                    self.panels[kind].draw_search(ax, steps, self.selection.layers)
                    status = self.panels[kind].status(steps)
                layout.write_status(self._page, box, status)
            self.mouse.draw_stroke()
            self._page.text(*layout.HINT_AT, plain(self.hint), size=11, color=PATH)

    def _has_crowd(self, kind: str) -> bool:
        return kind == "mesh" and self.crowd_mode.crowd is not None

    def _view(self) -> dict[str, Any]:
        ax = next(iter(self.axes.values()))
        return {"xlim": ax.get_xlim(), "ylim": ax.get_ylim()}

    def _search(self) -> None:
        self.crowd_mode.follow_setup()
        panels = [self.panels[kind] for kind in self.selection.shown]
        for panel in panels:
            panel.search()
        self.playback.load(max(panel.trace.expanded if panel.trace else 0 for panel in panels))

    def _rebuild(self) -> None:
        """Draw the background anew."""
        self.mouse.let_go()
        self._overlay.reset()
        self.figure.clear()
        self._page = self.figure.add_axes((0, 0, 1, 1), navigate=False)
        self._page.set_axis_off()
        self.axes = {}
        for kind in self.selection.shown:
            first = next(iter(self.axes.values()), None)
            ax = self.axes[kind] = self.figure.add_axes((0, 0, 1, 1), sharex=first, sharey=first)
            self.panels[kind].draw_map(ax, self.selection.layers)
            self._limits = self._limits or self._view()
            ax.set(xticks=[], yticks=[], anchor="NW", facecolor=BLOCKED, **self._limits)
        self._boxes = layout.map_boxes(len(self.selection.shown), shape_of(ax))
        where = f", {self.setup.storey.name}" if self.setup.storey.count > 1 else ""
        for (kind, ax), box in zip(self.axes.items(), self._boxes, strict=True):
            ax.set_position(box)
            ax.apply_aspect()
            shows = "crowd" if self._has_crowd(kind) else self.panels[kind].method
            layout.write_title(self._page, box, f"{kind}: {shows}{where}")
        rows = [*self.mouse.meanings(), *(binding[:2] for binding in self.bindings())]
        layout.write_list(self._page, self._boxes, rows)
        self.refresh()
