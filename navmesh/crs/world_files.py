"""Shapes as files of the whole world write them, which cut the globe open at some meridian."""

import numpy as np
import shapely
from shapely.affinity import translate

from ..jit.structs import Array
from .edges import chains_of

# In turns. Published files stop up to 0.001 degrees short of their cut, and of the pole.
_SHORT_OF_CUT, _SHORT_OF_POLE = 1.1e-3 / 360, 2e-3 / 360
_SHORT_EDGE = 30 / 360


def closed_up(shapes: Array, period: float, *, has_poles: bool) -> Array:
    """Shapes with no gap at the cut or at a pole, and with no edge that jumps across the cut."""
    if not period or not len(shapes):
        return shapes
    shapes, (west, _, east, _) = shapes.copy(), shapely.bounds(shapes).T
    for row in np.flatnonzero(east - west > period / 2):
        shapes[row] = _without_jumps(shapes[row], period, has_poles)
    points = shapely.get_coordinates(shapes)
    x, y = points.T
    west = period * round(36000 * x.min() / period) / 36000
    offsets = np.abs(x[:, None] - (west, west + period))
    if offsets.min(axis=0).max() <= _SHORT_OF_CUT * period:
        for side, is_near in enumerate(offsets.T <= _SHORT_OF_CUT * period):
            x[is_near] = west + side * period
        if has_poles:
            is_near = np.abs(np.abs(y) - period / 4) <= _SHORT_OF_POLE * period
            y[is_near] = np.copysign(period / 4, y[is_near])
    return shapely.set_coordinates(shapes, points)


def _without_jumps(shape: shapely.Geometry, period: float, has_poles: bool) -> shapely.Geometry:
    """A line or polygon whose x counts on past the cut, if it was meant to cross there."""
    chains = chains_of(np.array([shape]))
    lines = [
        line[:-1] for line in np.split(chains, np.flatnonzero(np.isnan(chains[:, 0])) + 1)[:-1]
    ]
    joined = [_counted_on(line, period) for line in lines]
    if all(new is old for new, old in zip(joined, lines, strict=True)):
        return shape
    if not isinstance(shape, shapely.Polygon):
        return shapely.LineString(joined[0])
    heights = [line[:, 1].mean() for line in joined if _goes_round(line, period)]
    if heights and not has_poles:
        return shape
    # Two rings that go right round have the band between them. One encloses the nearer pole.
    pole = np.copysign(period / 4, heights[1] - heights[0] if heights[1:] else sum(heights))
    shell, *holes = (_inside(line, period, pole) for line in joined)
    # A hole may lie in another turn than its shell, or across both of that one's ends.
    holes = [translate(hole, turn * period) for hole in holes for turn in range(-2, 3)]
    return shell - shapely.union_all(holes) if holes else shell


def _goes_round(ring: Array, period: float) -> bool:
    return bool(abs(ring[-1, 0] - ring[0, 0]) > period / 2)


def _inside(ring: Array, period: float, pole: float) -> shapely.Geometry:
    """What a ring encloses, which is up to a pole if it goes right round."""
    ring, turn = ring[:-1], np.array([period * round((ring[-1, 0] - ring[0, 0]) / period), 0])
    if turn.any():
        first = np.argmax(ring[:, 1] * pole)  # from any other, the way to the pole may cross it
        ring = np.vstack([ring[first:] - turn, ring[: first + 1]])
        ring = np.vstack([ring, (ring[-1, 0], pole), (ring[0, 0], pole)])
    ring = ring - (period * round(ring[:, 0].mean() / period), 0)
    return shapely.make_valid(shapely.Polygon(ring), method="structure", keep_collapsed=False)


def _counted_on(line: Array, period: float) -> Array:
    """The line itself, unless its edges of over half a turn are short steps across the cut.

    They are if that makes it small, or finely drawn. An ocean's box is neither.
    """
    across, up = np.diff(line, axis=0).T / period
    turns = np.rint(across)
    # An edge right round the world has a side along the cut at each end, up one and down the other.
    sides = np.sign(up) * (np.abs(across) <= _SHORT_OF_CUT)
    is_round = (np.abs(across - turns) <= 2 * _SHORT_OF_CUT) & (
        np.roll(sides, 1) * np.roll(sides, -1) < 0
    )
    turns[is_round] = 0
    joined = line - np.outer(np.append(0, turns.cumsum()), (period, 0))
    width, height = np.ptp(joined, axis=0) / period
    is_fine = np.abs(np.diff(joined, axis=0)).max() <= _SHORT_EDGE * period
    return joined if turns.any() and width and (is_fine or max(width, height) < 0.25) else line
