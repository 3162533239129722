"""The working memory for one tile of a bake.

A tile is a grid of *nodes*, a cell apart, and of the *squares* between them. It has an apron, where
obstacles are found but no surface is made. A *hit* is a triangle over a node, and a *sample* is a
hit with room above it. Item 0 of each list of records stands for none, and `next` chains records.
"""

from typing import Any

import numpy as np

from ..core.geometry import POINT
from ..core.scratch import Scratch
from ..jit.decorators import inline
from ..jit.structs import Array, List, array, growing, record
from .level import FACE, Level
from .settings import Agent

_I, _F, _D = np.int32, np.float32, np.float64

HIT = record(z=_D, face=_I, next=_I)
ENTRY = record(face=_I, next=_I, low=_F, high=_F)  # a triangle with an edge in a square
SAMPLE = record(
    z=_D,
    gx=_F,
    gy=_F,
    room=_F,  # the square of the distance to the nearest seed
    seeds=_I,
    plate=_I,
    east=_I,  # the points of the outline toward the next nodes, and at this one
    north=_I,
    own=_I,
    next=_I,
    x=np.int16,
    y=np.int16,
    kind=_I,
)
FLOOR, SLOPE, BRIDGE = range(3)  # a bridge is a crack or a short slope that can be stepped over

SEED = record(x=_F, y=_F, sample=_I, next=_I)  # a point of an obstacle, as one sample knows it
PROBE = record(z=_D, slope=_D, end=_D)  # the ground at one point between two nodes
PLATE = record(z=_D, gx=_D, gy=_D, slack=_D, size=_I, first=_I)  # its vertices are within `slack`

# Outlines. An edge has a sample on its left, and on its right unless it is a wall or a rim.
WALL_EDGE, RIM_EDGE, BORDER_EDGE = range(3)
EDGE = record(a=_I, b=_I, left=_I, right=_I, kind=_I, next=_I, is_done=_I)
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
    order=_I,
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
    mark_every: int  # nodes from one mark to the next; 0 for no marks

    faces: List = growing(FACE)
    hits: List = growing(HIT)
    entries: List = growing(ENTRY)
    samples: List = growing(SAMPLE)
    neighbours: List = growing(_I)  # four for each sample: east, north, west and south
    seeds: List = growing(SEED)
    plates: List = growing(PLATE)
    points: List = growing(OUTLINE_POINT)
    edges: List = growing(EDGE)

    # The first record at each node, or in the square to its north-east. Hits go downward.
    hits_at: List = growing(_I)
    entries_at: List = growing(_I)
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
    marks: List = growing(MARK)


@inline
def heading(direction: int) -> tuple[int, int]:
    """The step east, north, west or south."""
    return (1 - direction) * (~direction & 1), (2 - direction) * (direction & 1)


@inline
def neighbour(tile: Tile, sample: int, direction: int) -> int:
    """The sample that one can walk to in a direction, or 0."""
    return tile.neighbours[4 * sample + (direction & 3)]


@inline
def is_within(tile: Tile, x: int, y: int, border: int) -> bool:
    """Whether a node is at least so many cells from the edge of the tile's apron."""
    return border <= x < tile.width - border and border <= y < tile.height - border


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
