"""The cells packed one to a bit, so that a scan along a row or a column reads 56 at a time."""

import numpy as np

from ..jit.decorators import inline, inner, kernel
from ..jit.structs import Array, Struct, array
from .padded_cells import PaddedCells, split

RUN = 56  # cells to a read
RUN_MASK = (1 << RUN) - 1


class Bits(Struct):
    """Four copies of a grid, laid out so that each of the four directions reads forward."""

    packed: Array = array(np.uint8)
    stride: int
    rows: int
    size: int  # bits in each copy


def pack(padded: PaddedCells) -> Bits:
    """Pack a grid's rows, its columns, and then both backward."""
    cells = padded.open.reshape(padded.rows, padded.stride)
    columns = np.empty((padded.stride, padded.rows), np.uint8)
    for first in range(0, padded.rows, 256):  # in bands, which stay in the cache
        columns[:, first : first + 256] = cells[first : first + 256].T
    forward = [np.packbits(lines, bitorder="little") for lines in (cells, columns)]
    backward = [np.packbits(lines, bitorder="big")[::-1] for lines in (columns, cells)]
    packed = np.concatenate([*forward, *backward, np.zeros(8, np.uint8)])
    return Bits(packed=packed, stride=padded.stride, rows=padded.rows, size=8 * len(forward[0]))


@inline
def place(bits: Bits, x: int, y: int, direction: int) -> tuple[int, int]:
    """A cell's bit in the copy for a direction, and how many bits away the next line is."""
    if direction & 1:
        position, pitch = bits.size + x * bits.rows + y, bits.rows
    else:
        position, pitch = y * bits.stride + x, bits.stride
    return (4 * bits.size - 1 - position if direction & 2 else position), pitch


@inline
def read(packed: Array, position: int) -> int:
    """The bits from `position` on, of which RUN + 1 are good."""
    word = 0
    for byte in range(8):  # compiles to one load
        word |= np.int64(packed[(position >> 3) + byte]) << 8 * byte  # type: ignore[assignment]
    return word >> (position & 7)


@kernel
def repack(bits: Bits, padded: PaddedCells, cells: Array) -> None:
    """Bring the bits of some cells up to date."""
    for cell in cells:
        x, y = split(cell, padded.stride)
        for direction in range(4):
            position = place(bits, x, y, direction)[0]
            others = bits.packed[position >> 3] & ~(1 << (position & 7))
            bits.packed[position >> 3] = others | padded.open[cell] << (position & 7)


@inline
def _all_open(packed: Array, position: int, count: int) -> bool:
    while count > RUN:
        if ~read(packed, position) & RUN_MASK:
            return False
        position, count = position + RUN, count - RUN
    return ~read(packed, position) & ((1 << count) - 1) == 0


@inner
def sees(bits: Bits, ax: int, ay: int, bx: int, by: int) -> bool:
    """Whether the line between two cell centres touches no blocked cell, even at a corner."""
    if abs(bx - ax) >= abs(by - ay):
        along, across, direction = abs(bx - ax), by - ay, 0 if bx > ax else 2
    else:
        along, across, direction = abs(by - ay), bx - ax, 1 if by > ay else 3
    position, pitch = place(bits, ax, ay, direction)
    if (across < 0) != (direction >= 2):
        pitch = -pitch
    packed, across, first = bits.packed, abs(across), 0
    if across:
        # The line covers one run of cells in each row, and leaves the row at cell `last`.
        last, rest = divmod(along + across, 2 * across)
        whole, part = divmod(2 * along, 2 * across)
        for _ in range(across):
            if not _all_open(packed, position + first, last - first + 1):
                return False
            position, first = position + pitch, last - (rest == 0)
            carry = rest + part >= 2 * across
            last, rest = last + whole + carry, rest + part - 2 * across * carry
    return _all_open(packed, position + first, along - first + 1)
