"""Runs of items laid end to end: run i is `offsets[i]` to `offsets[i + 1]`."""

from collections.abc import Sequence

import numpy as np

from ..jit.structs import Array


def offsets_of(counts: Array) -> Array:
    """Where each run starts, and where the last ends, given their lengths."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def stacked(parts: Sequence[Array]) -> Array:
    """Arrays end to end, where an empty one may have any width."""
    return np.concatenate([part for part in parts if len(part)] or parts[-1:])


def norms(steps: Array) -> Array:
    """The length of each row of an array of pairs or triples."""
    flat = np.hypot(steps[:, 0], steps[:, 1])
    return flat if steps.shape[1] == 2 else np.hypot(flat, steps[:, 2])


def gathered(offsets: Array, runs: Array) -> tuple[Array, Array]:
    """The items of some runs, end to end, and the offsets of each run among them."""
    counts = offsets[runs + 1] - offsets[runs]
    packed = offsets_of(counts)
    return np.arange(packed[-1]) + np.repeat(offsets[runs] - packed[:-1], counts), packed
