"""The straight legs from corner to corner that a shortest path can take.

A corner's arcs are found when a search first needs them, and kept within a bound on memory. They
depend on the mesh alone, so an answer never depends on what was asked before.
"""

from typing import Any

import numpy as np

from ..core.batch import SLICE_WORK
from ..core.geometry import distance, heading, is_same, orient
from ..core.heap import ENTRY, heap_pop, heap_push
from ..core.scratch import Scratch
from ..jit.atomics import claim, publish, published
from ..jit.decorators import inline, inner, kernel, shared
from ..jit.intrinsics import prefetch
from ..jit.spans import part_of
from ..jit.structs import Array, List, Struct, array, growing, record
from ..jit.variants import on_globe
from ..mesh.mesh import Mesh, wall_before
from .cones import LEFT, RIGHT
from .shadows import Shadows, sweep_shadows

# A leg that leaves at `angle` from the wall, for the corner `to >> 2`, where it can turn `to & 3`.
# It goes on tautly by the arcs there whose angle is below `limit`.
ARC = record(length=np.float64, to=np.int32, angle=np.uint16, limit=np.uint16)
_ARCS_PER_CORNER, _LEAST_ARCS, _MOST_ARCS = 64, 2**17, 2**23
_HALF_TURN = 64000
ALONG_WALL, ANY_ANGLE = 1, 2**16 - 1  # the least limit and the greatest
GENTLE = _HALF_TURN // 6  # a wall that bends less than this at a corner is part of a curve


class Arcs(Struct):
    """Threads share this: each claims room in `arcs`, fills it, and then publishes the run."""

    runs: Array = array(np.int64)  # for each corner and turn: 0, or `~(first << 32 | end)`
    arcs: Array = array(ARC)
    used: Array = array(np.int64)  # one number


class ArcWorkspace(Scratch):
    shadows: Shadows
    heap: List = growing(ENTRY)
    found: List = growing(ARC)


def make_arcs(mesh: Mesh) -> Arcs:
    """Room for a mesh's arcs. The system hands it out page by page, as it fills."""
    room = min(max(_ARCS_PER_CORNER * len(mesh.corners), _LEAST_ARCS), _MOST_ARCS)
    runs, used = np.zeros(2 * len(mesh.corners), np.int64), np.zeros(1, np.int64)
    return Arcs(runs=runs, arcs=np.empty(room, ARC), used=used)


def arcs_nbytes(arcs: Arcs) -> int:
    """The memory that is in use."""
    return arcs.runs.nbytes + min(int(arcs.used.sum()), len(arcs.arcs)) * ARC.itemsize


@inline
def turn_seen_from(corner: Any, x: float, y: float) -> int:
    """Which ways a leg from a point can go on round a corner, if only along its wall; or 0."""
    ahead = orient(x, y, corner.x, corner.y, corner.ahead_x, corner.ahead_y)
    behind = orient(x, y, corner.x, corner.y, corner.behind_x, corner.behind_y)
    return RIGHT * (max(ahead, behind) <= 0) + LEFT * (min(ahead, behind) >= 0)


@inline
def _along_wall(corner: Any, turn: int) -> tuple[float, float]:
    return (corner.ahead_x, corner.ahead_y) if turn != LEFT else (corner.behind_x, corner.behind_y)


@inner
def angle_at(corner: Any, turn: int, x: float, y: float, sign: float) -> int:
    """A whole number that grows with the angle between the wall of a turn and a direction.

    That is toward a point, or straight away from it if `sign` is -1.
    """
    dx, dy = heading(corner.x, corner.y, x, y)
    x, y = _along_wall(corner, turn)
    x, y = heading(corner.x, corner.y, x, y)
    along, across = sign * (x * dx + y * dy), abs(x * dy - y * dx)
    return int(_HALF_TURN // 2 * (1 - along / (abs(along) + across + 1e-300)))


@inner
def limit_at(corner: Any, turn: int, x: float, y: float) -> int:
    """The `limit` of a leg from a point. It errs wide, as a slack turn only costs more."""
    angle = angle_at(corner, turn, x, y, -1.0)
    if angle == 0:
        wall_x, wall_y = _along_wall(corner, turn)
        if orient(x, y, corner.x, corner.y, wall_x, wall_y) == 0:
            return ALONG_WALL
    return angle + 2


@inline
def _run_of(corner: int, turn: int) -> int:
    return 2 * corner + turn - RIGHT


@inline
def has_arcs(arcs: Arcs, corner: int, turn: int) -> bool:
    """Whether the arcs that follow a turn at a corner have been found and kept."""
    return published(arcs.runs, _run_of(corner, turn)) != 0


@inline
def corner_after(mesh: Mesh, corner: int, turn: int) -> int:
    """The corner at the other end of the wall of a turn, or -1."""
    wall = mesh.corners[corner].edge
    return mesh.edges[mesh.edges[wall].next if turn == RIGHT else wall_before(mesh, wall)].corner


@inline
def _longest_chain() -> int:
    return 2**15


@on_globe(_longest_chain)
@inline
def _no_chain() -> int:
    return 1  # each corner's shadow ends at an antipode of its own


@inner
def _list_chain(mesh: Mesh, arcs: Arcs, work: Shadows, index: int, turn: int) -> int:
    """Fill `work.chain` from a corner on along a curve. Returns the wall that comes to it."""
    corner, right = mesh.corners[index], turn == RIGHT
    wall = wall_before(mesh, corner.edge) if right else corner.edge
    work.sense = 1.0 if right else -1.0
    work.chain.resize(1)
    start = work.chain[0]
    start.x, start.y = (
        (corner.behind_x, corner.behind_y) if right else (corner.ahead_x, corner.ahead_y)
    )
    # A beam must span less than a half turn, with the first corner's own shadow.
    bent = max(angle_at(corner, turn, start.x, start.y, -1.0) + 2 - _HALF_TURN // 2, 0)
    while True:
        link = work.chain.push()
        link.x, link.y, link.corner = corner.x, corner.y, index
        index = corner_after(mesh, index, turn)
        if index < 0 or has_arcs(arcs, index, turn) or arcs.used[0] > len(arcs.arcs):
            return wall
        corner = mesh.corners[index]
        bend = angle_at(corner, turn, link.x, link.y, -1.0)
        bent += bend + 1
        if bend > GENTLE or bent > _HALF_TURN // 2 or len(work.chain) > _longest_chain():
            return wall


@inner
def _sort_seen(mesh: Mesh, work: ArcWorkspace, turn: int) -> None:
    """Queue the corners seen that hide something: by link, by angle, and the nearest first."""
    seen, chain = work.shadows.seen, work.shadows.chain
    work.heap.resize(0)
    for i in range(len(seen)):
        origin, corner = mesh.corners[chain[seen[i].link].corner], mesh.corners[seen[i].corner]
        itself = is_same(corner.x, corner.y, origin.x, origin.y)  # as a thin wall's tip can be
        if not itself and turn_seen_from(corner, origin.x, origin.y):
            angle = angle_at(origin, turn, corner.x, corner.y, 1.0)
            far = distance(origin.x, origin.y, corner.x, corner.y) * 1e-10 / mesh.tolerance
            heap_push(work.heap, seen[i].link * 65536.0 + angle + far / (1.5 + 1.5 * far), i)


@inner
def _add_arc(mesh: Mesh, work: ArcWorkspace, start: int, end: int, angle: int) -> None:
    origin, corner = mesh.corners[start], mesh.corners[end]
    arc, turn = work.found.push(), turn_seen_from(corner, origin.x, origin.y)
    arc.length, arc.to = distance(origin.x, origin.y, corner.x, corner.y), end << 2 | turn
    arc.angle, arc.limit = angle, limit_at(corner, turn, origin.x, origin.y)


@inner
def _take_arcs(mesh: Mesh, work: ArcWorkspace, link: int) -> None:
    """Add one link's arcs to `work.found`. Of corners in line, the first leads to the others."""
    origin, x, y, before = work.shadows.chain[link], 0.0, 0.0, -1
    while len(work.heap) and work.heap[0].key < (link + 1) * 65536.0:
        angle = int(work.heap[0].key) & 65535
        index = work.shadows.seen[heap_pop(work.heap)].corner
        corner = mesh.corners[index]
        if angle != before or orient(origin.x, origin.y, x, y, corner.x, corner.y) != 0:
            x, y, before = corner.x, corner.y, angle
            _add_arc(mesh, work, origin.corner, index, angle)


@shared
def find_arcs(mesh: Mesh, arcs: Arcs, work: ArcWorkspace, corner: int, turn: int) -> int:
    """Find and keep the arcs of a chain. The corner's own begin `work.found`; counts those."""
    sweep_shadows(mesh, work.shadows, _list_chain(mesh, arcs, work.shadows, corner, turn))
    _sort_seen(mesh, work, turn)
    work.found.resize(0)
    own = 0
    for link in range(1, len(work.shadows.chain)):
        _take_arcs(mesh, work, link)
        count = len(work.found) - own
        first = claim(arcs.used, 0, count)
        if first + count <= len(arcs.arcs):
            for i in range(count):
                arcs.arcs[first + i] = work.found[own + i]
            run = _run_of(work.shadows.chain[link].corner, turn)
            publish(arcs.runs, run, ~(first << 32 | first + count))
        own = count if link == 1 else own
        work.found.resize(own)
    return own


@inline
def prefetch_arcs(arcs: Arcs, corner: int, turn: int) -> None:
    """Start to fetch what `arcs_from` will give."""
    first = max(~arcs.runs[_run_of(corner, turn)], 0) >> 32
    prefetch(part_of(arcs.arcs, first, first))
    first = min(first + 4, len(arcs.arcs))
    prefetch(part_of(arcs.arcs, first, first))


@inline
def arcs_from(
    mesh: Mesh, arcs: Arcs, work: ArcWorkspace, corner: int, turn: int, limit: int
) -> Array:
    """The arcs that can follow a turn at a corner, by angle. They are good until the next call.

    Those beyond `limit` may be left out, which spares a way along corners in line a sweep at each.
    """
    after = corner_after(mesh, corner, turn) if limit == ALONG_WALL else -1
    if after >= 0:
        work.found.resize(0)
        _add_arc(mesh, work, corner, after, 0)
        return part_of(work.found, 0, 1)
    run = ~published(arcs.runs, _run_of(corner, turn))
    if run < 0:
        count = find_arcs(mesh, arcs, work, corner, turn)
        return part_of(work.found, 0, count)
    return part_of(arcs.arcs, run >> 32, run & 0xFFFFFFFF)


def fill_arcs(mesh: Mesh, arcs: Arcs, step: int = 1) -> None:
    """Find the arcs of every corner, or of one in so many, as far as there is room for them."""
    done = 0
    while done < len(mesh.corners) and arcs.used[0] < len(arcs.arcs):
        done = _fill_some(mesh, arcs, ArcWorkspace.of_thread(), done, step)


@kernel
def _fill_some(mesh: Mesh, arcs: Arcs, work: ArcWorkspace, corner: int, step: int) -> int:
    work.shadows.crossed = 0
    while corner < len(mesh.corners) and work.shadows.crossed < SLICE_WORK:
        for turn in range(RIGHT, LEFT + 1):
            arcs_from(mesh, arcs, work, corner, turn, ANY_ANGLE)
        corner += step
    return corner
