"""How precise coordinates really are, which sets the default size of the gaps to close."""

import numpy as np

from ...jit.structs import Array

_ULPS = 3  # a corner and the edge beside it are each rounded, often after float32 arithmetic
_SAMPLE, _LEAST_PRINTED = 96, 4


def float32_noise(points: Array) -> Array | None:
    """How far apart rounding can have put two points in x and y, if some went through float32.

    Round numbers are float32 values too, but are exact: even in the millions they keep gaps.
    """
    with np.errstate(over="ignore"):
        single = points.astype(np.float32)
    fine = points % 0.0625 != 0
    # A rounded number fills its 24 bits, but for the last few by chance.
    noisy = fine & (single == points) & (single.view(np.uint32) & 7 != 0)
    values = points[noisy]
    if not (values != values[:1]).any():
        if not _are_printed_float32(points[fine]):
            return None
        noisy = fine
    return _ULPS * np.spacing(np.abs(single[noisy.any(axis=1)]).max(axis=0)).astype(np.float64)


def _are_printed_float32(values: Array) -> bool:
    """Whether numbers look like float32 values written as text, with eight or nine digits."""
    long = 0
    for value in set(values[:: len(values) // _SAMPLE + 1].tolist()):
        if float(f"{value:.7g}") != value == float(f"{value:.9g}"):
            single = np.float32(value)
            if value not in (float(str(single)), float(f"{float(single):.9g}")):
                return False
            long += 1
    return long >= _LEAST_PRINTED
