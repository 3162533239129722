"""The frame of a grid or a field that shows one floor from above."""

from typing import Any

import numpy as np

from ..core.arguments import as_points, only_point, plain_point
from ..core.errors import NavMeshError
from ..crs.frame import Frame
from ..jit.structs import Array
from .frame import AXES, Upright


class PlanView(Frame):
    """Points are pairs. A triple stands for its pair, if its height is from `low` to `high`."""

    def __init__(self, surface: Upright, low: float, high: float) -> None:
        super().__init__(surface.y_down)
        self.up, self.low, self.high = surface.up, low, high

    def point(self, value: Any, name: str) -> Any:
        if pair := plain_point(value):
            return pair
        return only_point(self.points(value, name), name, "one point")

    def points(self, value: Any, name: str, *, gaps: bool = False) -> Array:
        given = as_points(value, name, gaps=gaps, heights=True)
        points = np.where(np.isnan(given[:, 2:]), given, given.take(AXES[self.up], axis=1))
        for row in np.flatnonzero((points[:, 2] < self.low) | (points[:, 2] > self.high))[:1]:
            where = f" in row {row}" if len(given) > 1 else ""
            raise NavMeshError(
                f"{name} {tuple(given[row].tolist())}{where} is not on the floor that these cells "
                f"show, whose points have heights from {self.low:.5g} to {self.high:.5g}"
            )
        return np.ascontiguousarray(points[:, :2])
