"""The options of a bake, checked, and as the kernels take them."""

import math
from typing import Any, NamedTuple

from ..core.arguments import as_distance, as_positive
from ..core.errors import NavMeshError
from ..jit.structs import Struct

# All in cells.
HAIR = 1 / 256  # a step or a ceiling this near its limit still passes
LEAST_RADIUS = 1.23  # a clearance of this takes in a whole square from any point of it
MOST_RADIUS = 100
MARGIN = 0.25  # outlines are traced this far beyond the radius, so that chords can cut into it


class BakeOptions(NamedTuple):
    """As the user gave them; see `NavMesh.bake`."""

    agent_radius: Any = 0
    agent_height: Any = 2
    max_step: Any = None
    max_slope: Any = 45
    cell_size: Any = None
    max_drop: Any = 0
    max_jump: Any = 0

    def checked(self) -> "BakeOptions":
        """Each option as a number, with the defaults that follow from the agent."""
        radius = as_distance(self.agent_radius, "agent_radius")
        height = as_positive(self.agent_height, "agent_height")
        step = height / 5 if self.max_step is None else as_distance(self.max_step, "max_step")
        if step >= height:
            raise NavMeshError(f"max_step must be less than agent_height={height:g}, not {step:g}")
        if (slope := as_distance(self.max_slope, "max_slope")) >= 90:
            raise NavMeshError(f"max_slope must be under 90 degrees, not {slope:g}")
        cell = min(max(radius / 3, height / 40), height / 10) if radius else height / 20
        if self.cell_size is not None:
            cell = as_positive(self.cell_size, "cell_size")
        # With such a radius, the fault is more likely in the units than in the cell.
        if radius / MOST_RADIUS > height / 10 and not radius / MOST_RADIUS <= cell <= height / 2:
            raise NavMeshError(
                f"agent_radius={radius:g} is too large for agent_height={height:g}; "
                "give both in the level's units"
            )
        if cell > height / 2:
            raise cell_size_error(cell, f"too large for agent_height={height:g}", height / 4)
        if cell < radius / MOST_RADIUS:
            raise cell_size_error(cell, f"too small for agent_radius={radius:g}", radius / 50)
        drop, jump = as_distance(self.max_drop, "max_drop"), as_distance(self.max_jump, "max_jump")
        return BakeOptions(radius, height, step, slope, cell, drop, jump)

    @property
    def spacing(self) -> float:
        """The cell that is used. A thin agent needs a smaller one for its doors to stay open."""
        return min(self.cell_size, (self.agent_radius + self.cell_size) / 2.15)


def cell_size_error(cell: float, fault: str, better: float) -> NavMeshError:
    """The refusal of a cell size, with one that fits."""
    return NavMeshError(f"cell_size={cell:g} is {fault}; cell_size={better:.2g} fits")


class Agent(Struct):
    """The agent's measures, in cells."""

    radius: float
    clearance: float  # two points this far from an obstacle, in one square, have room between them
    outline: float  # how far from obstacles the outline is traced
    height: float
    step: float
    rise: float  # of the steepest slope, over one cell
    climb: float  # the most that the ground can change over one cell
    bands: float  # of height, to a cell; the ground is seldom in the same one as an obstacle

    @classmethod
    def of(cls, options: BakeOptions) -> "Agent":
        """The agent of some checked options."""
        cell = options.spacing
        radius = max(options.agent_radius / cell, LEAST_RADIUS) + 2 * HAIR
        height, step = options.agent_height / cell - HAIR, options.max_step / cell + HAIR
        rise = math.tan(math.radians(options.max_slope)) * (1 + 1e-5) + 1e-5
        return cls(
            radius=radius,
            clearance=math.sqrt(radius**2 + 0.5),
            outline=radius + MARGIN,
            height=height,
            step=step,
            rise=rise,
            climb=min(step + rise, height),
            bands=1 / max(step / 2, height / 16),
        )
