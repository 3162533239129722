"""The second step: between which samples one can walk, walls aside."""

from ..jit.decorators import inline, inner, kernel
from .ground import ground_ahead, leads_to
from .level import refill
from .sampling import add_sample
from .tile import BRIDGE, FLOOR, SLOPE, Tile, heading, is_surrounded, is_within, neighbour


@kernel
def join_samples(tile: Tile) -> None:
    """Find each sample's neighbours, and bridge what can be stepped over."""
    refill(tile.neighbours, 4 * len(tile.samples))
    for sample in range(1, len(tile.samples)):
        here = tile.samples[sample]
        if here.kind == FLOOR and is_within(tile, here.x, here.y, 1):
            _join(tile, sample, 0)
            _join(tile, sample, 1)
    sample = 1
    while sample < len(tile.samples):  # bridges are added meanwhile
        if not is_surrounded(tile, sample):
            _bridge_from(tile, sample)
        sample += 1


@inner
def _bridge_from(tile: Tile, sample: int) -> None:
    for direction in range(4):
        here = tile.samples[sample]
        if not neighbour(tile, sample, direction) and here.kind != SLOPE:
            if is_within(tile, here.x, here.y, 3):
                if direction < 2:
                    _bridge_slope(tile, sample, direction)
                _bridge_crack(tile, sample, direction)


@inline
def _can_step(tile: Tile, sample: int, direction: int, other: int) -> bool:
    a, b = tile.samples[sample], tile.samples[other]
    change = b.z - a.z
    if abs(change) > tile.agent.climb or b.kind == SLOPE:
        return False
    if a.kind == BRIDGE or b.kind == BRIDGE:
        return abs(change) <= tile.agent.step
    # A step between two planes is at its highest at one end of the way or the other.
    ahead = -change if direction >= 2 else change
    one, two = (a.gy, b.gy) if direction & 1 else (a.gx, b.gx)
    step = max(abs(ahead - one), abs(ahead - two))
    return step <= tile.agent.step or leads_to(tile, sample, direction, b.z)


@inline
def _join(tile: Tile, sample: int, direction: int) -> None:
    dx, dy = heading(direction)
    other = tile.samples_at[
        (tile.samples[sample].y + dy) * tile.width + tile.samples[sample].x + dx
    ]
    while other:
        if not neighbour(tile, other, direction + 2) and _can_step(tile, sample, direction, other):
            tile.neighbours[4 * sample + direction] = other
            tile.neighbours[4 * other + (direction ^ 2)] = sample
            return
        other = tile.samples[other].next


@inner
def _make_bridge(tile: Tile, sample: int) -> None:
    tile.samples[sample].kind = BRIDGE
    for direction in range(4):
        if not neighbour(tile, sample, direction):
            _join(tile, sample, direction)


@inline
def sample_near(tile: Tile, x: int, y: int, z: float, reach: float) -> int:
    """A sample at a node that is within `reach` of a height, or 0."""
    sample = tile.samples_at[y * tile.width + x]
    while sample and abs(tile.samples[sample].z - z) > reach:
        sample = tile.samples[sample].next
    return sample


@inner
def _bridge_slope(tile: Tile, sample: int, direction: int) -> None:
    """Steep ground between two floors, such as a bevelled kerb, counts as a step if it is low."""
    here, (dx, dy) = tile.samples[sample], heading(direction)
    low = high = here.z
    tile.stack.resize(0)
    for cells in range(1, int(tile.agent.radius) + 4):
        x, y = here.x + cells * dx, here.y + cells * dy
        if here.kind != FLOOR or not is_within(tile, x, y, 1):
            return
        other = sample_near(tile, x, y, here.z, tile.agent.step)
        low, high = min(low, tile.samples[other].z), max(high, tile.samples[other].z)
        if not other or high - low > tile.agent.step:
            return
        if tile.samples[other].kind == SLOPE:
            tile.stack.append(other)
        elif tile.samples[other].kind == FLOOR:
            for i in range(len(tile.stack)):
                _make_bridge(tile, tile.stack[i])
            return


@inner
def _bridge_crack(tile: Tile, sample: int, direction: int) -> None:
    """A node in a gap that is narrower than a cell gets a sample, as if the gap were not there."""
    here, (dx, dy), step = tile.samples[sample], heading(direction), tile.agent.step
    x, y = here.x + dx, here.y + dy
    other = sample_near(tile, x + dx, y + dy, here.z, tile.agent.climb)
    there = tile.samples[other]
    if not other or there.kind == SLOPE or neighbour(tile, sample, direction):
        return
    near, far = here.z + here.gx * dx + here.gy * dy, there.z - there.gx * dx - there.gy * dy
    z, lowest = max(near, far), min(near, far, here.z, there.z) - min(step, 0.5)
    hit = tile.hits_at[y * tile.width + x]
    while hit and tile.hits[hit].z >= z + tile.agent.height:
        hit = tile.hits[hit].next
    if abs(far - near) > step or (hit and tile.hits[hit].z > lowest):
        return
    # Where two cracks cross, the gap may be wider but has ground all round it.
    if not (
        sample_near(tile, x + dy, y + dx, z, step) and sample_near(tile, x - dy, y - dx, z, step)
    ):
        ground = ground_ahead(tile, sample, direction, lowest)
        if ground + ground_ahead(tile, other, direction ^ 2, lowest) < 1:
            return
    _fill_crack(tile, x, y, z, here.gx, here.gy)


@inner
def _fill_crack(tile: Tile, x: int, y: int, z: float, gx: float, gy: float) -> None:
    """Raise the sample at the bottom of a crack, or make one."""
    sample = sample_near(tile, x, y, z - tile.agent.height / 2, tile.agent.height / 2 + 1)
    if not sample:
        sample = len(tile.samples)
        add_sample(tile, x, y, z, FLOOR)
        for _ in range(4):
            tile.neighbours.append(0)
    here = tile.samples[sample]
    if here.kind != BRIDGE:
        here.z, here.gx, here.gy = z, gx, gy
        for direction in range(4):
            tile.neighbours[4 * neighbour(tile, sample, direction) + (direction ^ 2)] = 0
            tile.neighbours[4 * sample + direction] = 0
        _make_bridge(tile, sample)
