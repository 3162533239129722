"""The main floors of a surface: bands of heights within which little ground hides any other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.runs import offsets_of
from ..jit.structs import Array
from .ground import Ground, levels_under
from .slices import Slices, whole_ground

_SAMPLES = 4000  # places in plan at which the ground is looked through
_MOST_LEVELS = 1000  # at one of them
_MOST_BINS = 2000  # of height
_BINS = 8  # in the agent's height
_WORTH = 0.004  # of the samples: what another floor must bring into view
_SPARE = 0.1  # of a sample in view: what it is worth not to have a cut pass near one
_MOSTLY = 0.1  # of a floor's area: level ground that gives the floor its height


class Floors(NamedTuple):
    """Floor i has the ground from `cuts[i]` to `cuts[i + 1]`. The outer cuts are infinite."""

    heights: Array
    cuts: Array

    def holding(self, heights: Array | float) -> Array:
        """The number of the floor that has the ground at some heights."""
        return np.searchsorted(self.cuts[1:-1], heights)


def given_floors(ground: Ground, heights: Sequence[float]) -> Floors:
    """Floors at known heights. A landing half way between two belongs to the lower."""
    levels = np.sort(np.array(heights, float))
    cuts = (levels[:-1] + levels[1:]) / 2 + 2 * ground.slack
    return Floors(levels, np.array([-np.inf, *cuts, np.inf]))


def found_floors(ground: Ground) -> Floors:
    """One floor where nothing overlaps, and otherwise as few as show nearly all the ground."""
    whole = whole_ground(ground)
    cuts = np.array([-np.inf, *(_cuts(ground, whole) if ground.mesh.layout.stride else ()), np.inf])
    bands = zip(cuts, cuts[1:], strict=False)
    return Floors(
        np.array([_height_of(whole.between(*band), ground.slack) for band in bands]), cuts
    )


def _cuts(ground: Ground, whole: Slices) -> list[float]:
    """The cheapest cuts, given a price for each and for each sample that stays hidden."""
    levels = np.sort(levels_under(ground, _samples(whole), _MOST_LEVELS), axis=1)
    is_real = ~np.isnan(levels)
    weights = np.broadcast_to(1 / is_real.sum(axis=1, keepdims=True).clip(1), levels.shape)
    low, span = whole.points[:, 2].min(), np.ptp(whole.points[:, 2])
    size = max(ground.agent_height / _BINS, span / _MOST_BINS)
    low -= 0.4371 * size  # so that no cut is at a round height, where a floor may be
    count = int(span / size) + 2
    bins = ((np.nan_to_num(levels, nan=low) - low) / size).astype(int).clip(0, count - 1)
    # Samples fall thicker where floors are stacked, which the weights undo.
    pairs, stacked = np.zeros((count, count)), is_real[:, 1:]
    np.add.at(pairs, (bins[:, :-1][stacked], bins[:, 1:][stacked]), weights[:, 1:][stacked])
    hidden = pairs[::-1].cumsum(axis=0)[::-1].cumsum(axis=1)  # in a band from one bin to another
    amounts = np.bincount(bins[is_real], weights[is_real], count)
    nearness = 0.6 ** np.abs(np.arange(-_BINS, _BINS + 1) + 0.5)
    near = np.convolve(amounts, nearness)[_BINS - 1 : _BINS - 1 + count]
    prices = _WORTH * weights[:, 0].sum() + _SPARE * near
    costs, firsts = np.zeros(count + 1), np.zeros(count + 1, int)
    for end in range(1, count + 1):
        choices = costs[:end] + hidden[:end, end - 1]
        firsts[end] = choices.argmin()
        costs[end] = choices[firsts[end]] + prices[end % count]
    cuts, first = [], firsts[count]
    while first:
        cuts.append(float(low + first * size))
        first = firsts[first]
    return cuts[::-1]


def _samples(whole: Slices) -> Array:
    """Points in plan, spread over the ground by area."""
    a, b = whole.sides()
    apexes, rng = whole.spread(whole.points[whole.offsets[:-1]]), np.random.default_rng(0)
    u, v = (a - apexes)[:, :2], (b - apexes)[:, :2]
    areas = np.abs(u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0])
    fans = rng.choice(len(areas), _SAMPLES, p=areas / areas.sum())
    shares = rng.dirichlet([1, 1, 1], _SAMPLES)
    return np.asarray(apexes[fans, :2] + shares[:, :1] * u[fans] + shares[:, 1:2] * v[fans])


def _height_of(band: Slices, slack: float) -> float:
    """The height of a band's largest level, or else the one that half of the band lies below."""
    least, most = (limit[:, 2] for limit in band.limits())
    order = np.argsort(least + most)
    heights, areas = (least + most)[order] / 2, band.areas()[order].clip(0)
    levels = offsets_of(np.diff(heights) > slack)
    sizes = np.bincount(levels, areas * (most - least <= slack)[order])
    if sizes.max() >= _MOSTLY * areas.sum():
        return float(heights[np.argmax(areas * (levels == sizes.argmax()))])
    return float(heights[np.searchsorted(areas.cumsum(), areas.sum() / 2)])
