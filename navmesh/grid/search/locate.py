"""From a point to the walkable cell that stands for it."""

import math

from ...core.geometry import cross
from ...jit.decorators import inline, inner, kernel, shared
from ..padded_cells import PaddedCells, to_cells


@inline
def cell_near(padded: PaddedCells, u: float, v: float, margin: int) -> tuple[int, int]:
    """The cell under a point in cell units, kept `margin` cells from the padded grid's edge."""
    x = min(max(u + 0.5, margin), padded.stride - 1 - margin)
    y = min(max(v + 0.5, margin), padded.rows - 1 - margin)
    return int(x), int(y)


@inline
def _crosses(padded: PaddedCells, index: int, u: float, v: float, x: int, y: int) -> bool:
    """Whether the move from (u, v) to a cell's centre leaves free space through a wall."""
    w = padded.walls[index]
    leaves = cross(w.ax, w.ay, w.bx, w.by, u, v) > padded.tolerance * (
        abs(w.bx - w.ax) + abs(w.by - w.ay)
    )
    if not leaves or cross(w.ax, w.ay, w.bx, w.by, x, y) >= 0:
        return False
    return cross(u, v, x, y, w.ax, w.ay) * cross(u, v, x, y, w.bx, w.by) <= 0


@inner
def _wall_between(padded: PaddedCells, likely: int, u: float, v: float, x: int, y: int) -> int:
    """A wall in the way of a move, or -1. The `likely` one is tried first."""
    for i in range(len(padded.walls)):
        index = likely + i - (len(padded.walls) if likely + i >= len(padded.walls) else 0)
        if _crosses(padded, index, u, v, x, y):
            return index
    return -1


@inner
def _nearest_cell(padded: PaddedCells, u: float, v: float, reach: float) -> int:
    """The walkable cell with the nearest centre within `reach`, or -1, by widening square rings."""
    cx, cy = cell_near(padded, u, v, 1)
    right, top = padded.stride - 2, padded.rows - 2
    # Squared distances count from that of (cx, cy), to stay exact for a point that is far off.
    du, dv = cx - u, cy - v
    nearest, least, wall = -1, (reach + padded.tolerance) ** 2 - du * du - dv * dv, 0
    for ring in range(max(cx, cy, right + 1 - cx, top + 1 - cy)):
        if ring * (ring - 1) > least and ring > 0:
            break
        for y in range(max(cy - ring, 1), min(cy + ring, top) + 1):
            whole_row = abs(y - cy) == ring
            x = max(cx - ring, 1) if whole_row else cx - ring
            while x <= min(cx + ring, right):
                if x >= 1 and padded.open[y * padded.stride + x]:
                    gap = (x - cx) * (x - cx + 2 * du) + (y - cy) * (y - cy + 2 * dv)
                    if gap < least:
                        hit = _wall_between(padded, wall, u, v, x, y)
                        if hit < 0:
                            nearest, least = y * padded.stride + x, gap
                        wall = max(hit, 0)
                x += 1 if whole_row else 2 * ring
    return nearest


@shared
def locate(padded: PaddedCells, u: float, v: float, snap: float) -> int:
    """The walkable cell that holds a point, on its border too, or that it snaps to; or -1."""
    x, y = cell_near(padded, u, v, 0)
    if padded.open[y * padded.stride + x]:
        return y * padded.stride + x
    for corner in range(4):
        du = padded.tolerance if corner & 1 else -padded.tolerance
        dv = padded.tolerance if corner & 2 else -padded.tolerance
        x, y = cell_near(padded, u + du, v + dv, 0)
        if padded.open[y * padded.stride + x]:
            return y * padded.stride + x
    return _nearest_cell(padded, u, v, snap / padded.cell_size) if snap > 0 else -1


@kernel
def nearest_walkable(padded: PaddedCells, x: float, y: float) -> int:
    """The cell to which a point of the plane would snap from any distance, or -1."""
    u, v = to_cells(padded, x, y)
    return locate(padded, u, v, math.inf)
