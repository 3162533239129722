"""Joining segments end to start, since shapely is slow on many short lines."""

import numpy as np
import shapely

from ..jit.decorators import kernel
from ..jit.structs import Array, List, Struct, array, growing


class _Chains(Struct):
    following: Array = array(np.int64)
    heads: Array = array(np.int64)  # every segment, those that follow no other first
    done: Array = array(np.bool_)
    order: List = growing(np.int64)
    ends: List = growing(np.int64)


def chained(starts: Array, ends: Array, may_join: Array) -> tuple[Array, Array, Array]:
    """Lines made of segments between complex points, of which some `may_join` others.

    Also gives the segments in order, and where each line's begin among them.
    """
    if not len(starts):
        return np.empty(0, object), np.zeros(0, np.int64), np.zeros(0, np.int64)
    order = np.argsort(starts)
    found = order[np.minimum(np.searchsorted(starts[order], ends), len(order) - 1)]
    following = np.where((starts[found] == ends) & may_join & may_join[found], found, -1)
    led = np.zeros(len(starts), bool)
    led[following[following >= 0]] = True
    job = _Chains(following=following, heads=np.argsort(led, kind="stable"))
    job.done = np.zeros(len(starts), bool)
    _follow(job)
    order, cuts = job.order.copy(), job.ends.copy()
    points = np.insert(starts[order], cuts, ends[order[cuts - 1]]).view(np.float64).reshape(-1, 2)
    owners = np.repeat(np.arange(len(cuts)), np.diff(cuts, prepend=0) + 1)
    return shapely.linestrings(points, indices=owners), order, np.append(0, cuts[:-1])


@kernel
def _follow(job: _Chains) -> None:
    for i in range(len(job.heads)):
        segment = job.heads[i]
        if not job.done[segment]:
            while segment >= 0 and not job.done[segment]:
                job.done[segment] = True
                job.order.append(segment)
                segment = job.following[segment]
            job.ends.append(len(job.order))
