"""The working memory for one tile of a bake.

A tile is a grid of *nodes*, a cell apart, and of the *squares* between them. It has an apron, where
obstacles are found but no surface is made. A *hit* is a triangle over a node, and a *sample* is a
hit with room above it. Item 0 of each list of records stands for none, and `next` chains records.
"""

import math
from typing import Any

import numpy as np

from ..core.geometry import POINT
from ..core.scratch import Scratch
from ..jit.decorators import inline
from ..jit.spans import part_of
from ..jit.structs import Array, List, array, growing, record
from .level import CORNERS, FACE, Level
from .settings import Agent

_I, _F, _D = np.int32, np.float32, np.float64

HIT = record(z=_D, face=_I, next=_I)
# A triangle with an edge in a square. Neither it nor any that follows it there is above `high`.
ENTRY = record(face=_I, next=_I, low=_F, high=_F)
SINGLE = 1e-7  # the precision of those heights
SQUARE = record(entry=_I, bands=np.uint32)  # its first entry, and `bands_between` of them all
SAMPLE = record(z=_D, gx=_F, gy=_F, plate=_I, next=_I, x=np.int16, y=np.int16, kind=_I)
FLOOR, SLOPE, BRIDGE = range(3)  # a bridge is a crack or a short slope that can be stepped over

ROOM = record(squared=_F, seeds=_I)  # a sample's distance to its nearest seed, and its first seed
# A point of an obstacle, as the sample at one node knows it.
SEED = record(x=_F, y=_F, sample=_I, next=_I, node_x=np.int16, node_y=np.int16)
PROBE = record(z=_D, slope=_D, end=_D)  # the ground at one point between two nodes
PLATE = record(z=_D, gx=_D, gy=_D, slack=_D, size=_I, first=_I)  # its vertices are within `slack`

# Outlines. An edge has a sample on its left, and on its right unless it is a wall or a rim.
WALL_EDGE, RIM_EDGE, BORDER_EDGE = range(3)
EDGE = record(
    **dict.fromkeys("a b left right left_plate right_plate next".split(), _I),
    place=_I,  # in the last chain that it was in
    x=np.int16,  # its square
    y=np.int16,
    kind=np.int16,
    is_done=np.int16,
)
OUTLINE_POINT = record(
    x=_D,
    y=_D,
    to_x=_D,  # where it goes if its wall is straightened
    to_y=_D,
    wall=_I,  # that wall, or 0 if it stays
    inner=_I,  # on a wall, the samples on either side
    outer=_I,
    edge=_I,  # an edge that starts here, and the one that is a wall
    wall_edge=_I,
    is_wall_end=_I,  # whether a wall leads here
    first_edge=_I,
    is_pinned=_I,
    vertices=_I,
)
VERTEX = record(
    **dict.fromkeys("x y z to_x to_y to_z".split(), _D),
    wall=_I,
    plate=_I,
    first=_I,  # the first vertex of that plate, and the first at the same point
    weld=_I,
    next=_I,
)
SIDE = record(a=_I, b=_I, is_wall=_I)  # of a plate, which is on its left
# An edge with unfilled space on its left. `rank` is for its start, as the apex of a triangle.
FRONT_EDGE = record(a=_I, b=_I, ax=_D, ay=_D, bx=_D, by=_D, rank=_D)
MARK = record(x=_D, y=_D, z=_D, reason=np.int64)
WALKABLE, TOO_NARROW, SEALED, TOO_LOW, TOO_STEEP, TOO_HIGH = range(6)


class Tile(Scratch):
    level: Level
    agent: Agent
    chosen: Array = array(_I)  # the level's faces that reach into the tile, the lowest first
    x0: int  # the level's number for node (0, 0)
    y0: int
    width: int  # in nodes, with the apron
    height: int
    apron: int
    top: float  # of the faces that are entered so far
    mark_every: int  # nodes from one mark to the next; 0 for no marks

    faces: List = growing(FACE)
    hits: List = growing(HIT)
    entries: List = growing(ENTRY)
    samples: List = growing(SAMPLE)
    neighbours: List = growing(_I)  # four for each sample: east, north, west and south
    rooms: List = growing(ROOM)  # one for each sample
    seeds: List = growing(SEED)
    plates: List = growing(PLATE)
    points: List = growing(OUTLINE_POINT)
    points_of: List = growing(_I)  # three for each sample: to its east, to its north and at it
    edges: List = growing(EDGE)

    # The first record at each node, or in the square to its north-east. Hits go downward.
    hits_at: List = growing(_I)
    squares: List = growing(SQUARE)
    samples_at: List = growing(_I)
    edges_at: List = growing(_I)

    ring: Array = array(POINT)
    probes: Array = array(PROBE)
    found: List = growing(POINT)
    near: List = growing(_I)  # faces
    chain: List = growing(_I)
    stack: List = growing(_I)

    vertices: List = growing(VERTEX)
    sides: List = growing(SIDE)
    front: List = growing(FRONT_EDGE)
    triangles: List = growing(CORNERS)
    unfilled: List = growing(_I)  # sides
    marks: List = growing(MARK)


@inline
def heading(direction: int) -> tuple[int, int]:
    """The step east, north, west or south."""
    return (1 - direction) * (~direction & 1), (2 - direction) * (direction & 1)


@inline
def is_surrounded(tile: Tile, sample: int) -> bool:
    """Whether a sample has all four neighbours."""
    own = part_of(tile.neighbours, 4 * sample, 4 * sample + 4)
    return min(own[0], own[1], own[2], own[3]) > 0


@inline
def neighbour(tile: Tile, sample: int, direction: int) -> int:
    """The sample that one can walk to in a direction, or 0."""
    return tile.neighbours[4 * sample + (direction & 3)]


@inline
def is_within(tile: Tile, x: int, y: int, border: int) -> bool:
    """Whether a node is at least so many cells from the edge of the tile's apron."""
    return border <= x < tile.width - border and border <= y < tile.height - border


@inline
def bands_between(tile: Tile, low: float, high: float) -> int:
    """A bit for each band of heights that a range reaches into. The bits repeat after 32 bands."""
    first = math.floor(low * tile.agent.bands)
    bits = (2 << min(math.floor(high * tile.agent.bands) - first, 31)) - 1 << (first & 31)
    return (bits | bits >> 32) & 0xFFFFFFFF


@inline
def height_near(sample: Any, x: float, y: float) -> float:
    """The height of a sample's plane at a point."""
    return sample.z + sample.gx * (x - sample.x) + sample.gy * (y - sample.y)


@inline
def mark(tile: Tile, x: int, y: int, z: float, reason: int) -> None:
    """Note what became of the ground at a node. The edge of a step is too thin to skip any of."""
    every = tile.mark_every
    if every and is_within(tile, x, y, tile.apron):
        if reason == TOO_HIGH or (x + tile.x0) % every == (y + tile.y0) % every == 0:
            new = tile.marks.push()
            new.x, new.y, new.z, new.reason = x + tile.x0, y + tile.y0, z, reason
