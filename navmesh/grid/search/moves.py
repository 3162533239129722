"""The eight directions, and which of them are worth trying from a cell.

Directions 0 to 3 are +x, +y, -x and -y. Direction 4 + k is the diagonal between k and k + 1.
"""

import functools
import math

import numpy as np

from ...jit.decorators import inline
from ...jit.structs import Array

ANY = 8  # the direction by which a search arrives at its start
# Rounded so that sums of steps are exact, and equally long paths tie in whatever order they add.
DIAGONAL = round(math.sqrt(2) * 2**32) / 2**32

STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1))
_PACKED_X, _PACKED_Y = (sum((s[i] + 1) << 2 * d for d, s in enumerate(STEPS)) for i in (0, 1))


@inline
def step(direction: int) -> tuple[int, int]:
    """How a direction changes x and y."""
    return (_PACKED_X >> 2 * direction & 3) - 1, (_PACKED_Y >> 2 * direction & 3) - 1


@inline
def octile(dx: int, dy: int) -> float:
    """The length of the shortest way in eight directions, with nothing in the way."""
    return max(abs(dx), abs(dy)) + (DIAGONAL - 1) * min(abs(dx), abs(dy))


@inline
def moves_from(table: Array, open: Array, stride: int, cell: int, arrival: int) -> int:
    """The directions to try from a cell, one bit each, by a table from `move_table`."""
    above, below = cell + stride, cell - stride
    sides = open[cell + 1] | open[above] << 1 | open[cell - 1] << 2 | open[below] << 3
    corners = open[above + 1] | open[above - 1] << 1 | open[below - 1] << 2 | open[below + 1] << 3
    return np.int64(table[arrival << 8 | np.int64(sides | corners << 4)])  # type: ignore[return-value]


@functools.cache
def move_table(diagonal: bool, canonical: bool) -> Array:
    """The moves for each direction of arrival and each pattern of open neighbours.

    Where all cells cost the same, most shortest paths are reorderings of one another. `canonical`
    keeps only the one that takes its diagonal steps first, and turns only round a corner.
    """
    is_open = [np.arange(256) >> d & 1 for d in range(8)]
    legal = np.arange(256) & 15
    if diagonal:
        legal += sum(
            (is_open[4 + d] & is_open[d] & is_open[(d + 1) % 4]) << 4 + d for d in range(4)
        )
    wanted = np.full((ANY + 1, 256), 255)
    for d in range(4):
        left, back, right = (d + 1) % 4, (d + 2) % 4, (d + 3) % 4
        if diagonal and canonical:
            wanted[4 + d] = 1 << d | 1 << left | 1 << 4 + d
            wanted[d] = 1 << d
            wanted[d] |= (1 - is_open[4 + left]) * (1 << left | 1 << 4 + d)
            wanted[d] |= (1 - is_open[4 + back]) * (1 << right | 1 << 4 + right)
        else:
            wanted[d], wanted[4 + d] = 255 ^ 1 << back, 255 ^ 1 << 4 + back
    return (wanted & legal).astype(np.uint8).ravel()
