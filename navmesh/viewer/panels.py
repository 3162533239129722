"""The two halves of the window: a search on the mesh, and one on the grid."""

import time
from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..comparison import CELL_SNAP, GRID_METHODS, MESH_METHODS
from ..core.errors import OutsideMeshError
from ..plot import grid as on_grid
from ..plot import trace as on_mesh
from ..plot.field import draw_costs, fill_region
from ..plot.paths import mark_ends
from ..plot.style import PORTAL
from .setup import Setup
from .storey import Point

_FIELD_CELLS = 300  # across the map: few enough to follow a drag


class Panel(ABC):
    """One method's search between the scene's ends, and its picture."""

    kind: str
    methods: tuple[str, ...]

    def __init__(self, setup: Setup) -> None:
        self.setup, self.method = setup, self.methods[0]
        self.trace: Any = None  # None while an end is off the map
        self.seconds = 0.0
        self._problem = ""
        self._asked: Any = None

    @abstractmethod
    def draw_map(self, ax: Axes, layers: Collection[str]) -> None:
        """Draw what stays the same while an end moves."""

    @abstractmethod
    def _draw_trace(self, ax: Axes, steps: int | None, layers: Collection[str]) -> None: ...

    @abstractmethod
    def _query(self) -> tuple[Any, dict[str, Any]]:
        """The mesh or grid, and the options to search it with."""

    def _ends(self) -> dict[str, Point]:
        """The ends as this panel's search takes them, if it can."""
        return self.setup.ends

    def next_method(self, step: int) -> None:
        """Go on to the next method, or back."""
        self.method = self.methods[(self.methods.index(self.method) + step) % len(self.methods)]

    def search(self) -> None:
        """Trace the search, and time it without the tracing."""
        (space, options), ends = self._query(), self._ends().values()
        if elsewhere := [end for end in self.setup.ends if end not in self._ends()]:
            self.trace, self._problem = None, f"the {elsewhere[0]} is on another floor"
            return
        options["method"] = self.method
        try:
            self.trace = space.trace(*ends, **options)
        except OutsideMeshError as error:
            self.trace, self._problem = None, f"the {error.end} is off the {self.kind}"
            return
        if self._asked != (space, options):  # a first call also loads kernels and makes tables
            self._asked = space, options
            space.find_path(*ends, **options)
        began = time.perf_counter()
        space.find_path(*ends, **options)
        self.seconds = time.perf_counter() - began

    def draw_search(self, ax: Axes, steps: int | None, layers: Collection[str]) -> None:
        """Draw the first `steps` expansions, or all."""
        if self.trace is None:
            ends, nowhere = self._ends(), (np.nan, np.nan)
            mark_ends(ax, *(np.array([ends.get(end, nowhere)]) for end in self.setup.ends))
        else:
            self._draw_trace(ax, steps, layers)

    def status(self, steps: int | None) -> str:
        """The search's figures, in one line."""
        if self.trace is None:
            return self._problem
        path, expanded = self.trace.path, self.trace.expanded
        if steps is not None and steps < expanded:
            return f"step {steps:,} of {expanded:,}"
        length = "no path" if path is None else f"length {path.length:,.6g}"
        return f"{length}   {expanded:,} expanded   {self.seconds * 1e3:.3f} ms"


class MeshPanel(Panel):
    kind, methods = "mesh", MESH_METHODS

    def draw_map(self, ax: Axes, layers: Collection[str]) -> None:
        setup = self.setup
        setup.mesh.plot(
            ax, polygons="polygons" in layers, radius=setup.radius, floor=setup.storey.height
        )

    def _draw_trace(self, ax: Axes, steps: int | None, layers: Collection[str]) -> None:
        shown = {
            layer: layer in layers and "field" not in layers for layer in ("explored", "corridor")
        }
        on_mesh.draw_search(ax, self.trace, steps, **shown)
        setup, start = self.setup, self.setup.ends["start"]
        if "field" in layers:
            field = setup.mesh.distance_field(
                start, setup.side / _FIELD_CELLS, radius=setup.radius, **setup.storey.options
            )
            view = {"xlim": ax.get_xlim(), "ylim": ax.get_ylim()}
            draw_costs(ax, field, 10, alpha=0.8)
            ax.set(**view)
        if "sight" in layers and "start" in setup.storey.in_view(setup.ends):
            fill_region(ax, setup.mesh.visible_from(start), facecolor=PORTAL, alpha=0.4, zorder=2.3)

    def _query(self) -> tuple[Any, dict[str, Any]]:
        return self.setup.mesh, {"radius": self.setup.radius}


class GridPanel(Panel):
    kind, methods = "grid", GRID_METHODS

    def draw_map(self, ax: Axes, layers: Collection[str]) -> None:
        self.setup.grid.plot(ax)

    def _draw_trace(self, ax: Axes, steps: int | None, layers: Collection[str]) -> None:
        on_grid.draw_search(ax, self.trace, steps, explored="explored" in layers)

    def _ends(self) -> dict[str, Point]:
        return self.setup.storey.in_view(self.setup.ends)

    def _query(self) -> tuple[Any, dict[str, Any]]:
        return self.setup.grid, {"snap": CELL_SNAP * self.setup.cell_size}
