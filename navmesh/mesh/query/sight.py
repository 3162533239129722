"""Following straight lines over the mesh.

A line spreads through every open edge that it touches, within the tolerance. So it may graze
corners and run along either side of a thin wall, but it cannot pass a wall or a pinch.
"""

import math
from typing import Any

from ...jit.decorators import inline, inner
from ...jit.structs import Array
from ..layout import sheet_of
from ..mesh import Mesh
from .locate import edge_distance
from .probe import Probe, fresh_stamp
from .rulers import crossed_at, point_at, reading, ruler_along

_LEEWAY = 1000  # tolerances, by which rounding can put the edges that a line meets out of order


@inline
def _add_step(probe: Probe, polygon: int, parent: int, along: float) -> None:
    step = probe.steps.push()
    step.polygon, step.parent, step.along = polygon, parent, along


@inner
def start_line(probe: Probe, polygon: int) -> None:
    """Start a line from a point in a polygon."""
    probe.steps.resize(0)
    probe.front.resize(0)
    probe.front.append(0)
    _add_step(probe, polygon, -1, 0.0)


@inner
def start_line_from(probe: Probe, sides: Array) -> None:
    """Start a line from all the places of one point, of which there is at least one."""
    start_line(probe, sides[0].polygon)
    for side in range(1, len(sides)):
        probe.front.append(side)
        _add_step(probe, sides[side].polygon, -1, 0.0)


@inline
def _contact(ruler: Any, a: Any, b: Any, at_a: Any, at_b: Any, slack: float) -> tuple[float, float]:
    """From where to where along a line an edge is on it, given the readings of its ends."""
    (side_a, along_a), (side_b, along_b) = at_a, at_b
    if abs(side_a) > slack and abs(side_b) > slack:
        along_a = along_b = crossed_at(ruler, a, b, at_a, at_b)
    elif abs(side_a) > slack:
        along_a = along_b
    elif abs(side_b) > slack:
        along_b = along_a
    return min(along_a, along_b), max(along_a, along_b)


@inner
def extend_line(mesh: Mesh, probe: Probe, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Continue the line from (x0, y0), where `probe.front` is, and say whether it arrives.

    If not, `probe.x`, `.y`, `.polygon` and `.edge` say where it stopped and at which wall.
    """
    (ruler, length), slack = ruler_along(x0, y0, x1, y1), mesh.tolerance
    if length == 0 and not mesh.layout.stride:
        return True
    # With no length it still spreads, to the other sheets at a point on a seam.
    stamp, cursor = fresh_stamp(mesh, probe), len(probe.steps)
    for i in range(len(probe.front)):
        step = probe.steps[probe.front[i]]
        probe.seen[step.polygon] = stamp
        _add_step(probe, step.polygon, step.parent, 0.0)
    probe.front.resize(0)
    probe.polygon, probe.edge = probe.steps[cursor].polygon, -1
    stop, best = 0.0, -math.inf
    # Going back along the other side of a thin wall could take it to another floor.
    back = _LEEWAY * slack if mesh.layout.stride else math.inf
    while cursor < len(probe.steps):
        polygon, entry = probe.steps[cursor].polygon, probe.steps[cursor].along
        edge, arrives = mesh.polygons[polygon].end - 1, False
        side_b = reading(ruler, mesh.edges[edge].x, mesh.edges[edge].y)[0]
        for following in range(mesh.polygons[polygon].first, mesh.polygons[polygon].end):
            here, a, b = edge, mesh.edges[edge], mesh.edges[following]
            edge, side_a, side_b = following, side_b, reading(ruler, b.x, b.y)[0]
            if min(side_a, side_b) > slack or max(side_a, side_b) < -slack:
                continue
            along_a, along_b = reading(ruler, a.x, a.y)[1], reading(ruler, b.x, b.y)[1]
            low, high = _contact(ruler, a, b, (side_a, along_a), (side_b, along_b), slack)
            arrives |= high >= length
            touches = high >= -slack and low <= length + slack
            if not arrives and max(along_a, along_b) >= length - slack:
                arrives = edge_distance(mesh, here, x1, y1) <= slack
            if a.twin < 0:
                # Of two walls at one vertex, the one that faces the line more squarely stops it.
                facing = (side_b - side_a) / (abs(side_b - side_a) + abs(along_b - along_a))
                if high >= -slack and high + 4 * slack * facing > best:
                    stop, best = high, high + 4 * slack * facing
                    probe.polygon, probe.edge = polygon, here
            elif high < entry - back:
                continue
            elif probe.seen[mesh.edges[a.twin].polygon] != stamp and (
                touches
                or edge_distance(mesh, here, x0 if high < 0 else x1, y0 if high < 0 else y1)
                <= slack
            ):
                probe.seen[mesh.edges[a.twin].polygon] = stamp
                _add_step(probe, mesh.edges[a.twin].polygon, cursor, max(entry, low))
        if arrives:
            probe.front.append(cursor)
        cursor += 1
    probe.x, probe.y = point_at(ruler, max(stop, 0.0))
    return len(probe.front) > 0


@inner
def ends_in(mesh: Mesh, probe: Probe, sheet: int) -> bool:
    """Whether a line that has arrived is in a sheet, and not above or below it.

    If so, it goes on from there alone.
    """
    if not mesh.layout.stride:
        return True
    count = 0
    for i in range(len(probe.front)):
        if sheet_of(mesh.layout, probe.steps[probe.front[i]].polygon) == sheet:
            probe.front[count], count = probe.front[i], count + 1
    if count:
        probe.front.resize(count)
    return count > 0
