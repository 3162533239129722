"""Shapes as files of the whole world write them, which cut the globe open at some meridian."""

import numpy as np
import shapely

from ..jit.structs import Array
from .edges import chains_of, with_chains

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
    middle = (joined[0][:, 0].min() + joined[0][:, 0].max()) / 2
    for number, line in enumerate(joined):
        line = line - (period * round((line[:, 0].mean() - middle) / period), 0)
        if isinstance(shape, shapely.Polygon) and abs(line[-1, 0] - line[0, 0]) > period / 2:
            if not has_poles:
                return shape
            pole = np.copysign(period / 4, line[:, 1].mean())  # it goes round the nearer one
            line = np.vstack([line, (line[-1, 0], pole), (line[0, 0], pole)])
        elif isinstance(shape, shapely.Polygon):
            line[-1] = line[0]
        joined[number] = np.vstack([line, (np.nan, np.nan)])
    return with_chains(np.array([shape]), np.vstack(joined))[0]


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
