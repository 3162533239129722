"""Which panels are on show, and which of their layers."""

from .panels import GridPanel, MeshPanel
from .setup import Setup

_LAYOUTS = ("mesh",), ("mesh", "grid"), ("grid",)


class Selection:
    """A change to a panel that is hidden also shows it."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self.panels = {"mesh": MeshPanel(setup), "grid": GridPanel(setup)}
        self.shown: tuple[str, ...] = _LAYOUTS[0]
        self.layers = {"polygons", "corridor", "explored"}

    def next_layout(self) -> None:
        """Show the mesh, then both, then the grid."""
        self.shown = _LAYOUTS[(_LAYOUTS.index(self.shown) + 1) % len(_LAYOUTS)]

    def next_method(self, kind: str, step: int) -> None:
        """Switch the "mesh" or the "grid" to another method."""
        self.panels[kind].next_method(step)
        self._reveal(kind)

    def step_cell_size(self, up: bool) -> None:
        """Double or halve the grid's cells."""
        self._setup.step_cell_size(up)
        self._reveal("grid")

    def _reveal(self, kind: str) -> None:
        if kind not in self.shown:
            self.shown = _LAYOUTS[1]
