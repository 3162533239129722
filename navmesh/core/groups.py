"""Things that pairs join into groups."""

import numpy as np

from ..jit.structs import Array


def groups_of(count: int, ones: Array, others: Array) -> Array:
    """For each of `count` things, the first one that a chain of pairs joins it to."""
    firsts = np.arange(count)
    while len(ones):
        np.minimum.at(firsts, np.maximum(ones, others), np.minimum(ones, others))
        while ((further := firsts[firsts]) != firsts).any():
            firsts = further
        ones, others = firsts[ones], firsts[others]
        ones, others = ones[ones != others], others[ones != others]
    return firsts
