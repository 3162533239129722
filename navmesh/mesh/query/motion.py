"""Rays, slides along walls, and checks of whole lines."""

import math

import numpy as np

from ...core.geometry import POINT, distance
from ...jit.decorators import inner, kernel
from ...jit.spans import part_of
from ...jit.structs import Array, List, Struct, array, growing, record
from ..layout import sheet_of
from ..mesh import Mesh
from .locate import locate, on_own_side
from .places import Places, places_at
from .probe import Probe
from .sight import ends_in, extend_line, start_line, start_line_from

CLEAR, HIT, OFF = range(3)
RESULT = record(
    x=np.float64,
    y=np.float64,
    normal_x=np.float64,
    normal_y=np.float64,
    status=np.int64,
    polygon=np.int64,  # where the move ends
)
_MAX_SLIDES = 32


class Moves(Struct):
    starts: Places
    ends: Array = array(POINT)
    # With heights, end i is in `sheets[offsets[i]:offsets[i + 1]]`: none, or more at a pinch.
    sheets: Array = array(np.int32)
    offsets: Array = array(np.int64)
    results: Array = array(RESULT)


class Lines(Struct):
    """Line i is `points[offsets[i]:offsets[i + 1]]`, and is not empty."""

    starts: Places  # of each line's first point
    points: Array = array(POINT)
    offsets: Array = array(np.int64)
    stops: Places  # of all points, if there are sheets; a point that has none may be in any
    clear: Array = array(np.bool_)
    polygons: List = growing(np.int64)  # those under the clear lines, from the last to the first


@inner
def _wall_direction(mesh: Mesh, probe: Probe, dx: float, dy: float) -> tuple[float, float]:
    """The unit direction of the wall that stopped a line that ran along (dx, dy)."""
    if probe.edge >= 0:
        a, b = mesh.edges[probe.edge], mesh.edges[mesh.edges[probe.edge].next]
        dx, dy = b.y - a.y, a.x - b.x
    return -dy / math.sqrt(dx * dx + dy * dy), dx / math.sqrt(dx * dx + dy * dy)


@inner
def _cast_from(
    mesh: Mesh, probe: Probe, sides: Array, x1: float, y1: float
) -> tuple[float, float, float, float, int]:
    if not len(sides):
        return math.nan, math.nan, math.nan, math.nan, OFF
    x0, y0 = sides[0].given_x, sides[0].given_y
    start_line_from(probe, sides)
    if extend_line(mesh, probe, x0, y0, x1, y1):
        return math.nan, math.nan, math.nan, math.nan, CLEAR
    along_x, along_y = _wall_direction(mesh, probe, x1 - x0, y1 - y0)
    x, y = on_own_side(mesh, probe, probe.polygon, probe.x, probe.y)
    return x, y, 0.0 - along_y, along_x + 0.0, HIT


@kernel
def cast(
    mesh: Mesh, probe: Probe, x0: float, y0: float, x1: float, y1: float
) -> tuple[float, float, float, float, int]:
    """Follow a ray, and return the first five fields of a RESULT."""
    probe.places.resize(0)
    count = locate(mesh, probe, x0, y0)
    return _cast_from(mesh, probe, part_of(probe.places, 0, count), x1, y1)


@inner
def _is_on_floor_of_end(mesh: Mesh, probe: Probe, moves: Moves, i: int) -> bool:
    """As `ends_in`, for the sheets of a move's end. One that has none may be in any."""
    if not len(moves.offsets) or moves.offsets[i] == moves.offsets[i + 1]:
        return True
    for k in range(moves.offsets[i], moves.offsets[i + 1]):
        if ends_in(mesh, probe, moves.sheets[k]):
            return True
    return False


@kernel
def cast_all(mesh: Mesh, probe: Probe, moves: Moves) -> None:
    """Follow many rays."""
    for i in range(len(moves.results)):
        end, out = moves.ends[i], moves.results[i]
        found = _cast_from(mesh, probe, places_at(moves.starts, i), end.x, end.y)
        out.x, out.y, out.normal_x, out.normal_y, out.status = found
        out.polygon = probe.polygon
        if out.status == CLEAR and not _is_on_floor_of_end(mesh, probe, moves, i):
            out.x, out.y, out.normal_x, out.normal_y, out.status = end.x, end.y, 0.0, 0.0, HIT
            out.polygon = probe.steps[probe.front[0]].polygon


@inner
def _slide(mesh: Mesh, probe: Probe, moves: Moves, i: int) -> tuple[float, float]:
    """Head for a move's end, and at each wall for the nearest point to it in line with that."""
    sides, x1, y1 = places_at(moves.starts, i), moves.ends[i].x, moves.ends[i].y
    x, y, polygon = sides[0].given_x, sides[0].given_y, sides[0].polygon
    aim_x, aim_y, stuck = x1, y1, 0
    start_line_from(probe, sides)
    for _ in range(_MAX_SLIDES):
        if extend_line(mesh, probe, x, y, aim_x, aim_y):
            _is_on_floor_of_end(mesh, probe, moves, i)  # along the side of a ramp, it is on two
            x, y, polygon = aim_x, aim_y, probe.steps[probe.front[0]].polygon
            break
        stuck = stuck + 1 if distance(x, y, probe.x, probe.y) <= 16 * mesh.tolerance else 0
        along_x, along_y = _wall_direction(mesh, probe, aim_x - x, aim_y - y)
        x, y, polygon = probe.x, probe.y, probe.polygon
        if stuck == 3:
            break
        ahead = (x1 - x) * along_x + (y1 - y) * along_y
        aim_x, aim_y = x + ahead * along_x, y + ahead * along_y
        start_line(probe, polygon)
    probe.polygon = polygon
    return on_own_side(mesh, probe, polygon, x, y)


@kernel
def slide_all(mesh: Mesh, probe: Probe, moves: Moves) -> None:
    """Make many moves, sliding along the walls that they meet."""
    for i in range(len(moves.results)):
        out = moves.results[i]
        out.x, out.y, out.status = math.nan, math.nan, OFF
        if len(places_at(moves.starts, i)):
            out.x, out.y = _slide(mesh, probe, moves, i)
            out.status, out.polygon = CLEAR, probe.polygon


@inner
def _ends_at(mesh: Mesh, probe: Probe, sides: Array) -> bool:
    for i in range(len(sides)):
        if ends_in(mesh, probe, sheet_of(mesh.layout, sides[i].polygon)):
            return True
    return not len(sides)


@kernel
def follow_lines(mesh: Mesh, probe: Probe, lines: Lines) -> None:
    """Find which lines stay on the mesh, and the polygons that those cross."""
    for i in range(len(lines.clear) - 1, -1, -1):
        first, end = lines.offsets[i], lines.offsets[i + 1]
        sides = places_at(lines.starts, i)
        clear = len(sides) > 0
        if clear:
            start_line_from(probe, sides)
        for k in range(first + 1, end):
            a, b = lines.points[k - 1], lines.points[k]
            clear = clear and extend_line(mesh, probe, a.x, a.y, b.x, b.y)
            if clear and len(lines.stops.offsets):
                clear = _ends_at(mesh, probe, places_at(lines.stops, k))
        lines.clear[i] = clear
        step = probe.front[0] if clear else -1
        while step >= 0:
            lines.polygons.append(probe.steps[step].polygon)
            step = probe.steps[step].parent


def followed(
    mesh: Mesh, starts: Places, points: Array, offsets: Array, stops: Places | None = None
) -> Lines:
    """Run `follow_lines`."""
    clear = np.zeros(len(offsets) - 1, bool)
    lines = Lines(starts=starts, points=points[:, :2], offsets=offsets, clear=clear)
    lines.stops = stops or Places()
    follow_lines(mesh, Probe.of_thread(), lines)
    return lines
