"""The cost from the nearest source to every cell."""

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from ..crs.frame import Frame
from ..jit.structs import Array
from .cells import Cells
from .extent import Extent

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Leads(Protocol):
    """What a flood knows of each cell beyond its cost."""

    def sources(self) -> Array:
        """The source of each cell, or -1."""

    def steps(self) -> Array:
        """A new array of the first leg from each cell, in columns and rows; zero without one."""


class Field(Cells):
    """Costs at the centres of square cells, laid out as on a `Grid`.

    Attributes
    ----------
    values : ndarray
        The cost at each cell `[y, x]`: `inf` where there is no way, and `nan` off the map.
    """

    def __init__(
        self, frame: Frame, extent: Extent, cell_size: float, values: Array, leads: Leads
    ) -> None:
        super().__init__(frame, extent, cell_size)
        self.values, self._leads = values, leads

    @cached_property
    def nearest(self) -> Array:
        """The source that each cell `[y, x]` is nearest to, or -1."""
        return self._leads.sources()

    @cached_property
    def directions(self) -> Array:
        """The unit vector along which to walk from each cell toward its source.

        It is indexed `[y, x]`, and is zero at a source, and where there is no way.
        """
        steps = self._leads.steps().view(np.complex128)[..., 0]
        lengths = np.abs(steps)
        steps *= complex(*self.extent.axis()) / np.where(lengths > 1e-9, lengths, np.inf)
        return self.frame.directions_to_user(steps[..., None].view(np.float64))

    def plot(self, ax: "Axes | None" = None, *, contours: Any = 10, **style: Any) -> "Axes":
        """Draw the costs in colour, with matplotlib's `style` for images, and return the Axes.

        `contours` is about how many lines of equal cost to draw, or a list of their costs.
        """
        from ..plot.field import plot_field

        return plot_field(self, ax, contours, **style)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a GeoTIFF with the bands "cost" and "nearest". It needs rasterio."""
        from ..formats.raster import save_field

        save_field(self, path)

    def _repr_png_(self) -> bytes:
        from ..plot.notebook import map_png

        return map_png(self.plot)

    def __repr__(self) -> str:
        height, width = self.values.shape
        return f"<Field of {width} x {height} cells of size {self.cell_size:g}>"
