"""Drop the points that merely lie along a straight run of segments."""

import numpy as np

from ...core.geometry import POINT, segment_distance
from ...jit.decorators import kernel
from ...jit.structs import Array, Struct, array, record
from ..linework import FENCE, SEGMENT, Linework, same_points, tidied

_JOINT = record(degree=np.int32, one=np.int32, other=np.int32)


class _Runs(Struct):
    points: Array = array(POINT)
    segments: Array = array(SEGMENT)
    joints: Array = array(_JOINT)


def straightened(lines: Linework, tolerance: float, pinned: Array | None = None) -> Linework:
    """The same outlines in fewer segments. This also heals the cuts of a removed obstacle.

    The points that are true in `pinned` stay.
    """
    segments = tidied(lines.segments, same_points(lines))
    job = _Runs(points=lines.points, segments=segments, joints=np.zeros(len(lines.points), _JOINT))
    if pinned is not None:
        job.joints["degree"][pinned] = 3  # as at a junction, where no run is joined
    _join_runs(job, tolerance / 2)
    return Linework(lines.points, job.segments)


@kernel
def _join_runs(job: _Runs, slack: float) -> None:
    for i in range(len(job.segments)):
        for point in (job.segments[i].a, job.segments[i].b):
            joint = job.joints[point]
            joint.degree, joint.one, joint.other = joint.degree + 1, i, joint.one
    for point in range(len(job.points)):
        joint = job.joints[point]
        if joint.degree != 2:
            continue
        kept, dropped = job.segments[joint.one], job.segments[joint.other]
        start, end = kept.a + kept.b - point, dropped.a + dropped.b - point
        p, a, b = job.points[point], job.points[start], job.points[end]
        if kept.tags != dropped.tags or kept.tags & FENCE or start == end:
            continue
        if segment_distance(p.x, p.y, a.x, a.y, b.x, b.y) > slack:
            continue
        kept.a, kept.b = (start, end) if kept.b == point else (end, start)
        dropped.a = dropped.b = point
        far = job.joints[end]
        far.one, far.other = joint.one, far.one + far.other - joint.other
