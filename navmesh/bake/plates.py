"""The fourth step: the samples with enough room, sorted into plates.

A *plate* is connected and lies near one plane, so it cannot overlap itself in plan.
"""

from typing import Any

from ..jit.decorators import inline, inner, kernel
from .level import whole
from .tile import (
    SLOPE,
    TOO_HIGH,
    TOO_NARROW,
    TOO_STEEP,
    WALKABLE,
    Tile,
    heading,
    is_within,
    mark,
    neighbour,
)

OFF_NODE = 0.02  # outlines keep this far from nodes
_FLAT, _ROUGH, _WORST = 1 / 64, 0.4, 0.8  # off its plane: two kinds of plate, and any height
_LARGE, _TINY = 64, 12  # samples
_NEW, _LEFT_OVER = -1, -2


@kernel
def find_plates(tile: Tile) -> None:
    """Number the plates. Samples that are in none have plate 0."""
    tile.plates.resize(1)
    tile.chain.resize(0)  # the samples that are in no large, flat plate
    room = (tile.agent.clearance + OFF_NODE) ** 2
    for sample in range(1, len(tile.samples)):
        here = tile.samples[sample]
        if tile.rooms[sample].squared >= room and here.kind != SLOPE:
            here.plate = _NEW if is_within(tile, here.x, here.y, tile.apron) else 0
        if tile.mark_every:
            _mark_sample(tile, sample)
    for sample in range(1, len(tile.samples)):
        if tile.samples[sample].plate == _NEW:
            _start_plate(tile, sample, _FLAT)
            if len(tile.stack) < _LARGE:
                tile.plates.pop()
                _give_back(tile)
        if tile.samples[sample].plate == _LEFT_OVER:
            tile.chain.append(sample)
    for i in range(len(tile.chain)):
        if tile.samples[tile.chain[i]].plate == _LEFT_OVER:
            _start_plate(tile, tile.chain[i], _ROUGH)
            _refit(tile, tile.chain[i])
    for i in range(len(tile.chain)):
        if tile.plates[tile.samples[tile.chain[i]].plate].size < _TINY:
            _give_away(tile, tile.chain[i])


@inline
def off_plane(plate: Any, sample: Any) -> float:
    """How far a sample is from a plate's plane."""
    return abs(plate.z + plate.gx * sample.x + plate.gy * sample.y - sample.z)


@inner
def _start_plate(tile: Tile, first: int, slack: float) -> None:
    """Make a plate in a sample's plane."""
    start, plate = tile.samples[first], tile.plates.push()
    plate.gx, plate.gy, plate.slack = start.gx, start.gy, slack
    plate.z = start.z - plate.gx * start.x - plate.gy * start.y
    _grow(tile, first)


@inner
def _give_back(tile: Tile) -> None:
    for i in range(len(tile.stack)):
        tile.samples[tile.stack[i]].plate = _LEFT_OVER


@inner
def _refit(tile: Tile, first: int) -> None:
    """Grow the last plate again with its samples' mean gradient, which takes it farther."""
    start, plate, gx, gy = tile.samples[first], tile.plates[len(tile.plates) - 1], 0.0, 0.0
    x = y = z = 0.0
    for i in range(len(tile.stack)):
        other = tile.samples[tile.stack[i]]
        gx, gy, x, y, z = gx + other.gx, gy + other.gy, x + other.x, y + other.y, z + other.z
    gx, gy = gx / plate.size, gy / plate.size
    level, own = (z - gx * x - gy * y) / plate.size, start.z - gx * start.x - gy * start.y
    if abs(gx - plate.gx) + abs(gy - plate.gy) > _FLAT / 8:
        plate.gx, plate.gy = gx, gy
        plate.z = min(max(level, own - plate.slack), own + plate.slack)
        _give_back(tile)
        _grow(tile, first)


@inner
def _grow(tile: Tile, first: int) -> None:
    """Spread the last plate from a sample, and list its samples on the stack."""
    free, done = tile.samples[first].plate, 0
    plate = tile.plates[len(tile.plates) - 1]
    tile.stack.resize(len(tile.samples))
    queue, samples = whole(tile.stack), whole(tile.samples)
    size = _take_row(tile, first, 0)
    while done < size:
        for direction in (1, 3):
            index = neighbour(tile, queue[done], direction)
            if samples[index].plate == free and off_plane(plate, samples[index]) <= plate.slack:
                size = _take_row(tile, index, size)
        done += 1
    plate.size, plate.first = size, 0
    tile.stack.resize(size)


@inline
def _take_row(tile: Tile, first: int, size: int) -> int:
    """Add a sample to the last plate with those east and west of it, which are near in memory."""
    queue, samples, number = whole(tile.stack), whole(tile.samples), len(tile.plates) - 1
    plate, free = tile.plates[number], samples[first].plate
    samples[first].plate, queue[size], size = number, first, size + 1
    for direction in (0, 2):
        index = neighbour(tile, first, direction)
        while samples[index].plate == free and off_plane(plate, samples[index]) <= plate.slack:
            samples[index].plate, queue[size], size = number, index, size + 1
            index = neighbour(tile, index, direction)
    return size


@inner
def _give_away(tile: Tile, sample: int) -> None:
    """Move a sample of a tiny plate to a larger one beside it, if its height stays good enough."""
    here = tile.samples[sample]
    for direction in range(4):
        number = tile.samples[neighbour(tile, sample, direction)].plate
        plate = tile.plates[number]
        if number and plate.size >= _TINY and off_plane(plate, here) + plate.slack <= _WORST:
            here.plate = number
            return


@inline
def _is_at_step(tile: Tile, sample: int) -> bool:
    """Whether there is a floor beside a sample that is too far up or down."""
    here = tile.samples[sample]
    for direction in range(4):
        dx, dy = heading(direction)
        other = tile.samples_at[(here.y + dy) * tile.width + here.x + dx]
        while other and not neighbour(tile, sample, direction):
            there = tile.samples[other]
            if there.kind != SLOPE and abs(there.z - here.z) < tile.agent.height:
                return True
            other = there.next
    return False


@inner
def _mark_sample(tile: Tile, sample: int) -> None:
    here = tile.samples[sample]
    if is_within(tile, here.x, here.y, tile.apron):
        reason = WALKABLE if here.plate else TOO_HIGH if _is_at_step(tile, sample) else TOO_NARROW
        mark(tile, here.x, here.y, here.z, TOO_STEEP if here.kind == SLOPE else reason)
