"""Curves in place of a line's corners.

A shortest path already touches its corners, so a curve cannot cut them. It passes through each,
heading midway between the two legs, and swings wide on either side.
"""

from collections.abc import Callable

import numpy as np

from ...core.runs import offsets_of
from ...jit.structs import Array
from ..mesh import Mesh
from .motion import followed
from .places import Places

_TRIES = 8  # each one half as wide as the last
_STEP = np.radians(4)  # how far a curve turns from one point to the next, roughly


def rounded(
    mesh: Mesh, line: Array, located: Places, size: float, allows: Callable[[Array, int], bool]
) -> Array:
    """The line with curves that reach at most `size` along each leg, where they fit.

    `located` has the line's points. `allows` is given a leg's curve and the point that it starts
    at. If it refuses, the curve is tried again tighter.
    """
    z = np.ascontiguousarray(line).view(np.complex128)[:, 0]
    kept = np.flatnonzero(np.append(True, z[1:] != z[:-1]))
    z = z[kept]
    if len(z) < 3:
        return line
    legs = np.diff(z) / np.abs(np.diff(z))
    headings = np.concatenate([legs[:1], legs[:-1] * np.sqrt(legs[1:] / legs[:-1]), legs[-1:]])
    curves: dict[int, Array] = {}
    waiting = list(range(len(legs)))
    for attempt in range(_TRIES):
        tried = [_curve(z[i : i + 2], headings[i : i + 2], size, 0.5**attempt) for i in waiting]
        clear = _are_clear(mesh, located.take(kept[waiting]), tried)
        for i, curve, fits in zip(waiting, tried, clear, strict=True):
            if fits and allows(curve.view(np.float64).reshape(-1, 2), kept[i]):
                curves[i] = curve
        waiting = [i for i in waiting if i not in curves]
        if not waiting:
            break
    whole = np.concatenate([z[:1], *(curves.get(i, z[i : i + 2])[1:] for i in range(len(legs)))])
    # Legs that are clear one by one could still change sides at a thin wall.
    is_clear = _are_clear(mesh, located.take(kept[:1]), [whole])[0]
    return whole.view(np.float64).reshape(-1, 2) if is_clear else line


def _are_clear(mesh: Mesh, starts: Places, curves: list[Array]) -> Array:
    offsets = offsets_of(np.array([len(curve) for curve in curves]))
    points = np.concatenate(curves).view(np.float64).reshape(-1, 2)
    return followed(mesh, starts, points, offsets).clear


def _curve(ends: Array, headings: Array, size: float, scale: float) -> Array:
    """One leg, leaving and arriving with the given headings."""
    length = abs(ends[1] - ends[0])
    along = (ends[1] - ends[0]) / length
    if length <= 2 * size and scale == 1:
        return _bezier(ends[0], headings[0], ends[1], headings[1])
    reach = min(size, length / 2.5) * scale * along
    leaving = _bezier(ends[0], headings[0], ends[0] + reach, along)
    arriving = _bezier(ends[1] - reach, along, ends[1], headings[1])
    return np.concatenate(
        [leaving[: 1 if len(leaving) == 2 else None], arriving[1 if len(arriving) == 2 else 0 :]]
    )


def _bezier(start: complex, leaving: complex, end: complex, arriving: complex) -> Array:
    swing = abs(np.angle(leaving / (end - start))) + abs(np.angle(arriving / (end - start)))
    if swing < 1e-9:
        return np.array([start, end])
    t = np.linspace(0, 1, int(3 * swing / _STEP) + 3)
    handle = abs(end - start) / 3
    controls = np.array([start, start + handle * leaving, end - handle * arriving, end]) - start
    curve = start + np.column_stack([3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3]) @ controls[1:]
    curve[-1] = end
    return curve
