"""Which ground a choice of floor has at a point of the plan."""

import math

import numpy as np

from ..core.batch import SLICE_WORK
from ..core.geometry import POINT
from ..jit.decorators import inner, kernel
from ..jit.structs import Array, Struct, array
from ..mesh.layout import sheet_of
from ..mesh.mesh import Mesh
from ..mesh.query.locate import INSIDE, exit_toward
from ..mesh.query.probe import Probe
from .ground import Ground, OnGround, locate_on_ground, outside_by
from .planes import height_in
from .stacks import next_block

NONE, PART, WHOLE = range(3)


class Choice(Struct):
    """Of the ground from `low` to `high`, that which is nearest to `height`."""

    ground: Ground
    shares: Array = array(np.int8)  # how much of each of the ground's polygons is chosen
    low: float
    high: float
    height: float


class _Points(Struct):
    points: Array = array(POINT)
    heights: Array = array(np.float64)


class _Cells(Struct):
    locator: OnGround
    sheets: Array = array(np.int32)
    x: float
    y: float
    size: float
    width: int


@inner
def _chosen_at(choice: Choice, x: float, y: float) -> int:
    """The chosen polygon of the ground at a point, or -1."""
    ground, best, least, node = choice.ground, -1, (math.inf, math.inf), 0
    stack, slack = ground.stack, ground.mesh.tolerance
    while True:
        node = next_block(
            stack, node, x - slack, y - slack, choice.low, x + slack, y + slack, choice.high
        )
        if node == 0:
            return best
        polygon = stack.items[node - stack.branches]
        outside = outside_by(ground, polygon, x, y) if choice.shares[polygon] else math.inf
        z = height_in(ground.planes[polygon], x, y)
        # Beside a ledge, the ground that holds the point comes before a nearer one.
        rank = max(outside, ground.mesh.layout.tolerance), abs(z - choice.height)
        if outside <= slack and choice.low <= z <= choice.high and rank < least:
            best, least = polygon, rank


@kernel
def _find_heights(choice: Choice, job: _Points) -> None:
    for i in range(len(job.points)):
        x, y = job.points[i].x, job.points[i].y
        polygon = _chosen_at(choice, x, y)
        job.heights[i] = height_in(choice.ground.planes[polygon], x, y) if polygon >= 0 else np.nan


def chosen_heights(choice: Choice, points: Array) -> Array:
    """The height of the chosen ground at each of some pairs, or NaN."""
    job = _Points(points=points, heights=np.empty(len(points)))
    _find_heights(choice, job)
    return job.heights


@inner
def _is_inside(mesh: Mesh, polygon: int, x: float, y: float) -> bool:
    return polygon >= 0 and exit_toward(mesh, polygon, x, y) == INSIDE


@kernel
def _find_sheets(choice: Choice, probe: Probe, job: _Cells, first: int, end: int) -> None:
    ground, mesh = choice.ground, job.locator.mesh
    under = free = -1  # most cells are in the polygons of the cell before
    for cell in range(first, end):
        row, column = divmod(cell, job.width)
        x, y = job.x + (column + 0.5) * job.size, job.y + (row + 0.5) * job.size
        if not (_is_inside(ground.mesh, under, x, y) and choice.shares[under] == WHOLE):
            under = _chosen_at(choice, x, y)
        if under < 0:
            free = -1
        elif not (
            _is_inside(mesh, free, x, y)
            and sheet_of(mesh.layout, free) == sheet_of(ground.mesh.layout, under)
        ):
            probe.places.resize(0)
            probe.z = height_in(ground.planes[under], x, y)
            free = probe.places[0].polygon if locate_on_ground(job.locator, probe, x, y) else -1
        job.sheets[cell] = sheet_of(mesh.layout, free) if free >= 0 else -1


def chosen_sheets(
    choice: Choice, mesh: Mesh, corner: tuple[float, ...], size: float, shape: tuple[int, int]
) -> Array:
    """The chosen sheet at the centres of upright cells; -1 where a mesh has no room on it."""
    sheets, locator = np.empty(shape, np.int32), OnGround(mesh=mesh, ground=choice.ground)
    job = _Cells(locator=locator, sheets=sheets, size=size, width=shape[1])
    job.x, job.y = corner[:2]
    for first in range(0, sheets.size, SLICE_WORK):
        _find_sheets(choice, Probe.of_thread(), job, first, min(first + SLICE_WORK, sheets.size))
    return sheets
