"""What a bake made of each part of a level's ground."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..jit.structs import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# In the order of their numbers in `tile.py`, which is the order that they are drawn in.
REASONS = "walkable", "too narrow", "sealed", "too low", "too steep", "too high"


@dataclass(frozen=True, eq=False, repr=False)
class BakeReport:
    """Points on a level's ground, each with the reason why it is walkable or not.

    Attributes
    ----------
    points : (n, 3) array
        In the level's own axes, `spacing` apart.
    reasons : array of str
        "walkable", "too narrow", "sealed", "too low", "too steep" or "too high".
    """

    points: Array
    reasons: Array
    spacing: float
    up: str

    def plot(
        self, ax: "Axes | None" = None, *, heights: tuple[float, float] | None = None
    ) -> "Axes":
        """Draw the reasons from above, for all the ground or for that between two `heights`."""
        from ..plot.bake import plot_report

        return plot_report(self, ax, heights)

    def __repr__(self) -> str:
        return f"<BakeReport of {len(self.points):,} points>"
