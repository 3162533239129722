"""B* (Branch Star): explorers that head for the goal and crawl round what they meet.

A free explorer steps toward the goal. When no step brings it nearer, it has a *hit*, and branches
into two crawlers that follow the wall to the left and to the right. All explorers move in turn.
Three rules make the search end, and make it right about reachability:

- A crawler goes free only where it is strictly nearer the goal (Manhattan) than its hit.
- An explorer retires when it repeats another's step. A crawler's step is a cell and a wall side.
- The two crawlers of the nearest hit so far never retire. If they meet, they have been all round
  a wall that has no nearer cell on this side, so the wall encloses the goal or the start.
"""

from typing import Any

import numpy as np

from ...core.batch import FOUND, NO_WAY, PART_WAY
from ...core.lines import add_point, reverse_points
from ...jit.decorators import inline, inner, shared
from ...jit.intrinsics import choose
from ...jit.structs import Array, List, Struct, array, growing, method, record
from ..padded_cells import PaddedCells, split
from .moves import STEPS
from .workspace import CELL, CRAWLED, PLAIN, GridWorkspace, nearest_visit, new_generation, spend

_EXPLORER = record(
    cell=np.int64,
    dx=np.int64,  # from here to the goal
    dy=np.int64,
    hand=np.int64,  # 1 or -1 for a crawler, which heads in direction `side + hand`
    side=np.int64,  # where a crawler's wall is
    hit=np.int64,  # how far its hit is from the goal
    number=np.int64,  # which nearest hit it comes from, or -1
)
_FREE, _RETIRED = 0, 2  # the other values of `hand`
_MOVE = record(offset=np.int64, x=np.int32, y=np.int32)
_STAY = 4  # the move after the four directions

# A cell's mark: the generation, then a bit for a free visit, four for the wall sides that were
# crawled, and two for the direction of the first arrival.
_SIDE_BITS, _FREE_BIT, _STAMP_SHIFT = 2, 1 << 6, 8
_GOING = -1


class BStar(Struct):
    """The explorers of the query in hand."""

    moves: Array = array(_MOVE)
    wants_path: int
    explorers: List = growing(_EXPLORER)
    nearest_hit: int  # its distance from the goal
    spared: int  # its number
    last_steps: Array = array(np.int64)  # where each of its crawlers last touched the wall
    nearest: List = growing(CELL)  # to a goal that is out of reach


def bstar(padded: PaddedCells, wants_path: bool) -> BStar:
    """B* for one grid."""
    moves = np.array([(y * padded.stride + x, x, y) for x, y in (*STEPS[:4], (0, 0))], _MOVE)
    return BStar(moves=moves, wants_path=wants_path, last_steps=np.zeros(2, np.int64))


@inline
def _enter(work: GridWorkspace, cell: int, direction: int, bit: int) -> bool:
    """Mark a step into a cell, and tell whether it is the first with this bit."""
    marks, fresh = work.marks, work.generation << _STAMP_SHIFT
    mark = choose(marks[cell] >= fresh, marks[cell], fresh | direction)
    marks[cell] = mark | bit
    return mark & bit == 0


@inline
def _advance(explorer: Any, move: Any) -> tuple[int, int]:
    """Make a move. Returns the new cell and its distance from the goal."""
    cell, dx, dy = explorer.cell + move.offset, explorer.dx - move.x, explorer.dy - move.y
    explorer.cell, explorer.dx, explorer.dy = cell, dx, dy
    return cell, abs(dx) + abs(dy)


@inner
def _branch(search: BStar, index: int, side: int) -> None:
    """Turn a free explorer that is blocked at `side` into two crawlers."""
    twin = len(search.explorers)
    search.explorers.push()
    crawler = search.explorers[index]
    crawler.side, crawler.hand, crawler.number = side, 1, -1
    crawler.hit = abs(crawler.dx) + abs(crawler.dy)
    if crawler.hit < search.nearest_hit:
        search.nearest_hit, search.spared = crawler.hit, search.spared + 1
        crawler.number = search.spared
        search.last_steps[0] = search.last_steps[1] = crawler.cell << 2 | side
    search.explorers[twin] = crawler
    search.explorers[twin].hand = -1


@inline
def _roam(search: BStar, work: GridWorkspace, index: int) -> int:
    """Step a free explorer along the axis with farther to go, or else along the other."""
    explorer, open, moves = search.explorers[index], work.padded.open, search.moves
    cell, dx, dy = explorer.cell, explorer.dx, explorer.dy
    along_x, along_y = 2 * (dx < 0), 1 + 2 * (dy < 0)
    direction = choose(abs(dx) >= abs(dy), along_x, along_y)
    if not open[cell + moves[direction].offset]:
        other = along_x + along_y - direction
        if dx == 0 or dy == 0 or not open[cell + moves[other].offset]:
            _branch(search, index, direction)
            return _GOING
        direction = other
    cell, gap = _advance(explorer, moves[direction])
    if not _enter(work, cell, direction, _FREE_BIT):
        explorer.hand = _RETIRED
    return FOUND if gap == 0 else _GOING


@inline
def _follow_wall(crawler: Any, open: Array, moves: Array) -> int:
    """Turn a crawler as its wall demands, and return its next move."""
    cell, side = crawler.cell, crawler.side
    ahead = (side + crawler.hand) & 3
    wall_ends, is_clear = open[cell + moves[side].offset], open[cell + moves[ahead].offset]
    # Round the end of the wall; or else along it; or else face the wall that is in the way.
    crawler.side = choose(wall_ends, ahead ^ 2, choose(is_clear, side, ahead))
    return choose(wall_ends, side, choose(is_clear, ahead, _STAY))


@inline
def _crawl(search: BStar, work: GridWorkspace, index: int) -> int:
    """Advance a crawler, and free or retire it if its time has come."""
    crawler, open, moves = search.explorers[index], work.padded.open, search.moves
    move = _follow_wall(crawler, open, moves)
    cell, gap = _advance(crawler, moves[move])
    side, spared = crawler.side, crawler.number == search.spared
    if gap < crawler.hit:
        crawler.hand = _FREE if _enter(work, cell, move, _FREE_BIT) else _RETIRED
        search.spared += spared  # it got round, so its twin has nothing left to prove
        return FOUND if gap == 0 else _GOING
    at_wall = open[cell + moves[side].offset] ^ 1
    is_new = _enter(work, cell, move, at_wall << _SIDE_BITS + side)
    if spared:
        steps, mine = search.last_steps, np.int64(crawler.hand > 0)
        steps[mine] = choose(at_wall, cell << 2 | side, steps[mine])
        if choose(at_wall, steps[1 - mine], -1) == cell << 2 | side:
            return NO_WAY
    elif not is_new:
        crawler.hand = _RETIRED
    return _GOING


@shared
def explore(search: BStar, work: GridWorkspace, start: int, goal: int) -> int:
    """Move the explorers in turn until the outcome is known."""
    new_generation(work)
    search.nearest_hit, search.spared = 2**62, 0
    (x, y), (gx, gy) = split(start, work.padded.stride), split(goal, work.padded.stride)
    explorers = search.explorers
    explorers.resize(1)
    first = explorers[0]
    first.cell, first.dx, first.dy, first.hand = start, gx - x, gy - y, _FREE
    _enter(work, start, 0, _FREE_BIT)
    status, index = FOUND if start == goal else _GOING, 0
    while status == _GOING and len(explorers):
        index = choose(index < len(explorers), index, 0)
        is_free = explorers[index].hand == _FREE
        if not spend(work, explorers[index].cell, PLAIN if is_free else CRAWLED):
            return PART_WAY
        status = _roam(search, work, index) if is_free else _crawl(search, work, index)
        if explorers[index].hand == _RETIRED:
            explorers[index] = explorers[len(explorers) - 1]
            explorers.pop()
        else:
            index += 1
    return NO_WAY if status == _GOING else status


@inline
def begin_lap(search: BStar) -> int:
    """After `explore` finds no way: put a crawler on the wall in the way, and return its cell."""
    search.explorers.resize(1)
    crawler, first_step = search.explorers[0], search.last_steps[0]
    crawler.cell, crawler.side, crawler.hand = first_step >> 2, first_step & 3, 1
    return crawler.cell


@inline
def lap_step(search: BStar, work: GridWorkspace) -> tuple[int, bool]:
    """That crawler's next cell, and whether the lap goes on."""
    crawler = search.explorers[0]
    move = _follow_wall(crawler, work.padded.open, search.moves)
    cell = _advance(crawler, search.moves[move])[0]
    return cell, cell << 2 | crawler.side != search.last_steps[0]


@inner
def _follow_marks(search: BStar, work: GridWorkspace, start: int, end: int) -> None:
    marks, moves, trail = work.marks, search.moves, work.trail
    x, y = split(end, work.padded.stride)
    add_point(trail, x, y)
    while end != start:
        move = moves[marks[end] & 3]
        x, y, end = x - move.x, y - move.y, end - move.offset
        add_point(trail, x, y)
    reverse_points(trail, 0)


@method(BStar, "run")
@shared
def _bstar(search: BStar, work: GridWorkspace, start: int, goal: int) -> int:
    status = explore(search, work, start, goal)
    end = goal if status == FOUND else nearest_visit(work, 0, start, goal)
    _follow_marks(search, work, start, end if search.wants_path else start)
    return status
