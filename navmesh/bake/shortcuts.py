"""The sixth step: outlines in few sides, as by Douglas and Peucker.

A shortcut keeps the radius from the seeds, and passes over no other point of its plates, so no two
sides cross. Walls are first shortened as a whole, and the points where borders meet them are told
where on the shortcut to go.
"""

from typing import Any

from ..core.geometry import cross, distance, nearest_on_segment, segment_distance
from ..jit.decorators import inline, inner, kernel
from .outlines import GRAIN
from .tile import BORDER_EDGE, RIM_EDGE, WALL_EDGE, Tile, height_near

_SLACK = 0.5, 0.0, 0.75  # how far a wall, a rim and a border may move
_TOUCH = 1e-4


@kernel
def shorten_outlines(tile: Tile) -> None:
    """Fill the tile's vertices and sides."""
    tile.vertices.resize(1)
    tile.sides.resize(0)
    for is_loop in (False, True):  # chains that have ends go first
        for edge in range(1, len(tile.edges)):
            first = tile.edges[edge]
            if first.kind == WALL_EDGE and not first.is_done:
                if is_loop or not tile.points[first.a].is_wall_end:
                    _shorten(tile, edge, True)
    for is_loop in (False, True):
        for edge in range(1, len(tile.edges)):
            first = tile.edges[edge]
            if first.is_done < 2 and (is_loop or tile.points[first.a].is_pinned):
                _shorten(tile, edge, False)


@inline
def _start_of(tile: Tile, place: int) -> int:
    """The point before an edge of the chain, or after its last."""
    if place == len(tile.chain):
        return tile.edges[tile.chain[place - 1]].b
    return tile.edges[tile.chain[place]].a


@inline
def _follow(tile: Tile, edge: int, is_whole_wall: bool) -> None:
    """List the edges from one on, to the end of its wall or to the next point that is pinned."""
    tile.chain.resize(0)
    tile.points[tile.edges[edge].a].is_pinned = 1
    done = 1 if is_whole_wall else 2
    while edge and tile.edges[edge].is_done < done:
        tile.edges[edge].is_done, tile.edges[edge].place = done, len(tile.chain)
        tile.chain.append(edge)
        end = tile.points[tile.edges[edge].b]
        edge = end.wall_edge if is_whole_wall else 0 if end.is_pinned else end.edge


@inner
def _shorten(tile: Tile, edge: int, is_whole_wall: bool) -> None:
    _follow(tile, edge, is_whole_wall)
    kind, first = tile.edges[edge].kind, 0
    tile.stack.resize(0)
    tile.stack.append(len(tile.chain))
    while len(tile.stack):
        last = tile.stack[len(tile.stack) - 1]
        farthest, gap = _farthest(tile, first, last)
        fits = gap <= _SLACK[kind] + 1e-9 and _start_of(tile, first) != _start_of(tile, last)
        if fits and farthest and kind == WALL_EDGE:
            is_part = (
                tile.points[_start_of(tile, first)].wall or tile.points[_start_of(tile, last)].wall
            )
            fits = not (is_whole_wall or is_part) or _keeps_radius(tile, first, last)
        if fits and gap > 2 * GRAIN and kind != RIM_EDGE and not is_whole_wall:
            fits = not _passes_point(tile, first, last, gap)
        if farthest and not fits:
            tile.stack.append(farthest)
            continue
        if is_whole_wall:
            _plan_wall(tile, first, last)
        else:
            _add_sides(tile, tile.chain[first], tile.chain[last - 1])
        first = tile.stack.pop()


@inner
def _farthest(tile: Tile, first: int, last: int) -> tuple[int, float]:
    """The place in the chain that is farthest from a shortcut, or 0 if it skips none."""
    a, b = tile.points[_start_of(tile, first)], tile.points[_start_of(tile, last)]
    best, most = 0, -1.0
    for place in range(first + 1, last):
        p = tile.points[tile.edges[tile.chain[place]].a]
        gap = segment_distance(p.x, p.y, a.x, a.y, b.x, b.y)
        if gap > most:
            best, most = place, gap
    return best, most


@inner
def _keeps_radius(tile: Tile, first: int, last: int) -> bool:
    a, b = tile.points[_start_of(tile, first)], tile.points[_start_of(tile, last)]
    reach = tile.agent.radius * distance(a.x, a.y, b.x, b.y)
    for place in range(first, last + 1):
        point = tile.points[_start_of(tile, place)]
        for seed in (tile.rooms[point.outer].seeds, tile.rooms[point.inner].seeds):
            while seed:
                p = tile.seeds[seed]
                if abs(cross(a.x, a.y, b.x, b.y, p.x, p.y)) <= reach:  # few are near its line
                    if segment_distance(p.x, p.y, a.x, a.y, b.x, b.y) < tile.agent.radius:
                        return False
                seed = p.next
    return True


@inner
def _passes_point(tile: Tile, first: int, last: int, gap: float) -> bool:
    """Whether a shortcut would put some other point of its plates on its other side."""
    x = y = -2
    for place in range(first, last):
        own, seen_x, seen_y = tile.edges[tile.chain[place]], x, y
        x, y = own.x, own.y
        # Of the nine squares round an edge, those that were not round the last.
        low, high = (x + 1 if x == seen_x + 1 else x - 1), (x - 1 if x == seen_x - 1 else x + 1)
        bottom, top = (y + 1 if y == seen_y + 1 else y - 1), (y - 1 if y == seen_y - 1 else y + 1)
        if abs(x - seen_x) + abs(y - seen_y) > 1:
            low, high, bottom, top = x - 1, x + 1, y - 1, y + 1
        for row in range(bottom, top + 1):
            for square in range(row * tile.width + low, row * tile.width + high + 1):
                index = tile.edges_at[square]
                while index:
                    if _passes_edge(tile, index, own, first, last, gap):
                        return True
                    index = tile.edges[index].next
    return False


@inline
def _passes_edge(tile: Tile, index: int, own: Any, first: int, last: int, gap: float) -> bool:
    edge, left, right = tile.edges[index], own.left_plate, own.right_plate or -1
    if first <= edge.place < last and tile.chain[edge.place] == index:
        return False  # it is one of those that are cut short
    one, other = edge.left_plate, edge.right_plate
    if one == left or one == right or other == left or other == right:
        for point in (edge.a, edge.b):
            if point != _start_of(tile, first) and point != _start_of(tile, last):
                if _is_passed(tile, point, first, last, gap):
                    return True
    return False


@inner
def _is_passed(tile: Tile, point: int, first: int, last: int, gap: float) -> bool:
    """Whether a point is on a shortcut, or between it and the chain."""
    p, b = tile.points[point], tile.points[_start_of(tile, first)]
    a = tile.points[_start_of(tile, last)]
    away = segment_distance(p.x, p.y, a.x, a.y, b.x, b.y)
    if away > gap + _TOUCH or away < _TOUCH:
        return away < _TOUCH
    is_inside = False
    for place in range(first, last + 1):
        b = tile.points[_start_of(tile, place)]
        if (a.y > p.y) != (b.y > p.y):
            is_inside ^= (cross(a.x, a.y, b.x, b.y, p.x, p.y) > 0) == (b.y > a.y)
        a = b
    return is_inside


@inner
def _plan_wall(tile: Tile, first: int, last: int) -> None:
    a, b = tile.points[_start_of(tile, first)], tile.points[_start_of(tile, last)]
    b.is_pinned = 1
    for place in range(first + 1, last):
        p = tile.points[_start_of(tile, place)]
        p.to_x, p.to_y = nearest_on_segment(p.x, p.y, a.x, a.y, b.x, b.y)
        p.wall = tile.chain[first]


@inner
def _add_sides(tile: Tile, first: int, last: int) -> None:
    """The sides of the plates on either hand, from the start of one edge to the end of another."""
    one, other = tile.edges[first], tile.edges[last]
    for hand in range(2 if one.kind == BORDER_EDGE else 1):
        a = _vertex(tile, one.a, one.right if hand else one.left)
        b = _vertex(tile, other.b, other.right if hand else other.left)
        new = tile.sides.push()
        new.a, new.b = (b, a) if hand else (a, b)
        new.is_wall = one.kind == WALL_EDGE


@inline
def _height(tile: Tile, sample: int, x: float, y: float) -> float:
    plate = tile.plates[tile.samples[sample].plate]
    level = plate.z + plate.gx * x + plate.gy * y
    z = height_near(tile.samples[sample], x, y)
    return min(max(z, level - plate.slack), level + plate.slack)


@inner
def _vertex(tile: Tile, index: int, sample: int) -> int:
    """A point as a vertex of a sample's plate."""
    point, plate = tile.points[index], tile.samples[sample].plate
    vertex = point.vertices
    while vertex and tile.vertices[vertex].plate != plate:
        vertex = tile.vertices[vertex].next
    if vertex:
        return vertex
    new = tile.vertices.push()
    new.x, new.y, new.z = point.x, point.y, _height(tile, sample, point.x, point.y)
    new.to_x, new.to_y = (point.to_x, point.to_y) if point.wall else (point.x, point.y)
    new.to_z = _height(tile, sample, new.to_x, new.to_y)
    new.wall, new.plate, new.next = point.wall, plate, point.vertices
    point.vertices = vertex = len(tile.vertices) - 1
    new.weld = tile.vertices[new.next].weld if new.next else vertex
    new.first = tile.plates[plate].first = tile.plates[plate].first or vertex
    return vertex
