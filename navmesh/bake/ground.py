"""The ground between a sample and the next node, where the samples alone do not tell."""

import math

from ..jit.decorators import inline, inner
from .level import GENTLE, height_on, stretch_over
from .tile import SINGLE, Tile, heading, height_near

PROBES = 8  # to a cell


@inline
def _probe_face(tile: Tile, sample: int, direction: int, index: int) -> None:
    here, face = tile.samples[sample], tile.faces[index]
    top, bottom = here.z + tile.agent.climb, here.z - tile.agent.climb
    if face.slope != GENTLE or face.low > top or face.high < bottom:
        return
    dx, dy = heading(direction)
    first, last = stretch_over(face, here.x, here.y, dx, dy, 1.0)
    if first > last + 1e-9:
        return
    for k in range(math.ceil(first * PROBES - 1e-6), math.floor(last * PROBES + 1e-6) + 1):
        probe, z = (
            tile.probes[k],
            height_on(face, here.x + dx * k / PROBES, here.y + dy * k / PROBES),
        )
        if probe.z < z <= top:
            probe.z, probe.slope, probe.end = z, abs(face.gx * dx + face.gy * dy), last


@inner
def survey(tile: Tile, sample: int, direction: int) -> None:
    """Fill the probes with the highest gentle ground that is in reach."""
    for k in range(PROBES + 1):
        tile.probes[k].z = -math.inf
    x, y = tile.samples[sample].x, tile.samples[sample].y
    entry = tile.squares[(y - (direction == 3)) * tile.width + x - (direction == 2)].entry
    z = tile.samples[sample].z
    reach = tile.agent.climb + (abs(z) + tile.agent.climb) * SINGLE
    while tile.entries[entry].high >= z - reach:
        if tile.entries[entry].low <= z + reach:
            _probe_face(tile, sample, direction, tile.entries[entry].face)
        entry = tile.entries[entry].next
    hit = tile.hits_at[y * tile.width + x]
    while hit:
        _probe_face(tile, sample, direction, tile.hits[hit].face)
        hit = tile.hits[hit].next


@inline
def _is_step(tile: Tile, before: int, after: int) -> bool:
    """Whether one can get from one probe to a later one."""
    a, b = tile.probes[before], tile.probes[after]
    slope = max(a.slope, b.slope)
    if tile.agent.step < tile.agent.rise / PROBES:  # a whole triangle may lie between them
        slope = tile.agent.rise
    return abs(b.z - a.z) <= tile.agent.step + slope * (after - before) / PROBES


@inner
def leads_to(tile: Tile, sample: int, direction: int, z: float) -> bool:
    """Whether the ground leads to a height at the next node, with no step that is too high."""
    survey(tile, sample, direction)
    last = 0
    for k in range(1, PROBES + 1):
        if tile.probes[k].z > -math.inf:
            if not _is_step(tile, last, k):
                return False
            last = k
    return abs(tile.probes[last].z - z) <= tile.agent.step


@inner
def ground_ahead(tile: Tile, sample: int, direction: int, lowest: float) -> float:
    """How much of the way to the next node the ground goes on, and stays above a height."""
    survey(tile, sample, direction)
    if tile.probes[0].z <= lowest:
        return 0.0
    for k in range(PROBES):
        if tile.probes[k + 1].z <= lowest or not _is_step(tile, k, k + 1):
            return min(tile.probes[k].end, (k + 1) / PROBES)
    return 1.0


@inner
def step_ahead(tile: Tile, sample: int, direction: int, other: int) -> float:
    """How far along the way to a neighbour the ground changes over to that one's plane."""
    a, b = tile.samples[sample], tile.samples[other]
    survey(tile, sample, direction)
    dx, dy = heading(direction)
    for k in range(1, PROBES + 1):
        x, y, z = a.x + dx * k / PROBES, a.y + dy * k / PROBES, tile.probes[k].z
        if z == -math.inf:
            return (k - 0.5) / PROBES
        if abs(z - height_near(b, x, y)) < abs(z - height_near(a, x, y)):
            return (k - 0.5) / PROBES
    return 0.5
