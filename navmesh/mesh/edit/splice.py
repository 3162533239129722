"""Swapping some polygons of a layout for a patch, in one pass over the rest."""

import numpy as np

from ...core.geometry import POINT
from ...jit.decorators import inline, inner, kernel
from ...jit.spans import part_of
from ...jit.structs import Array, Struct, array
from ..layout import BLOCKED, Layout
from ..linework import FENCE


class Splice(Struct):
    replaced: Array = array(np.int64)  # polygons, in order
    numbers: Array = array(np.int32)  # the layout's numbers for the first points of the patch
    rim: Array = array(np.int64)  # edges of the patch
    outside: Array = array(np.int32)  # the edge of the layout that each of those meets
    fixed: int  # so many points keep their numbers; the others go when they fall out of use
    edge_names: Array = array(np.int32)  # new numbers, after a -1 for "no edge"
    point_names: Array = array(np.int32)


def spliced(layout: Layout, patch: Layout, job: Splice) -> Layout:
    """The polygons that stay, in their order, and then those of the patch."""
    points = np.empty(len(layout.points) + len(patch.points) - len(job.numbers), POINT)
    whole = _unfilled(layout, job, points, len(patch.zones), len(patch.starts))
    job.point_names = np.zeros(len(points) - job.fixed, np.int32)
    whole.points = points[: _splice(layout, patch, whole, job)]
    whole.sheets = np.append(whole.sheets, patch.sheets)
    return whole


def walkable(layout: Layout) -> Layout:
    """The polygons of an edited layout that no obstacle covers."""
    job = Splice(replaced=np.flatnonzero(layout.zones == BLOCKED))
    whole = _unfilled(layout, job, layout.points, 0, 0)
    _drop(layout, whole, job)
    return whole


def _unfilled(layout: Layout, job: Splice, points: Array, polygons: int, edges: int) -> Layout:
    """Room for the polygons that stay, and for so many more polygons and edges."""
    polygons += len(layout.zones) - len(job.replaced)
    gone = layout.offsets[job.replaced + 1] - layout.offsets[job.replaced]
    sizes = dict.fromkeys(("starts", "twins", "tags"), edges + len(layout.starts) - gone.sum())
    sizes |= dict.fromkeys(("zones", "boxes", "keys"), polygons) | {"offsets": polygons + 1}
    arrays = {name: np.empty(size, Layout._dtypes[name]) for name, size in sizes.items()}
    job.edge_names = np.full(len(layout.starts) + 1, -1, np.int32)
    whole = Layout(**arrays, points=points, bounds=layout.bounds, tolerance=layout.tolerance)
    whole.radius, whole.flattening = layout.radius, layout.flattening
    if layout.stride:
        whole.sheets, whole.stride = np.delete(layout.sheets, job.replaced), layout.stride
    return whole


@inline
def _copy(source: Array, first: int, end: int, target: Array, to: int) -> None:
    source, target = part_of(source, first, end), part_of(target, to, to + end - first)
    for i in range(len(source)):
        target[i] = source[i]


@inner
def _copy_polygons(source: Layout, first: int, end: int, whole: Layout, to: int) -> None:
    """Copy a run of polygons, whose edges keep their twins' old numbers."""
    low, high, at = source.offsets[first], source.offsets[end], whole.offsets[to]
    for i in range(end - first):
        whole.offsets[to + i + 1] = source.offsets[first + i + 1] + at - low
    _copy(source.zones, first, end, whole.zones, to)
    _copy(source.boxes, first, end, whole.boxes, to)
    _copy(source.keys, first, end, whole.keys, to)
    _copy(source.starts, low, high, whole.starts, at)
    _copy(source.twins, low, high, whole.twins, at)
    _copy(source.tags, low, high, whole.tags, at)


@inner
def _copy_kept(layout: Layout, whole: Layout, job: Splice) -> int:
    """Copy the polygons that stay, and count them."""
    names, twins, count, first = job.edge_names, whole.twins, 0, 0
    whole.offsets[0] = 0
    for i in range(len(job.replaced) + 1):
        end = job.replaced[i] if i < len(job.replaced) else len(layout.zones)
        _copy_polygons(layout, first, end, whole, count)
        shift = whole.offsets[count] - layout.offsets[first]
        for edge in range(layout.offsets[first], layout.offsets[end]):
            names[edge + 1] = edge + shift
        count, first = count + end - first, end + 1
    for edge in range(whole.offsets[count]):
        twins[edge] = names[twins[edge] + 1]
    return count


@kernel
def _drop(layout: Layout, whole: Layout, job: Splice) -> None:
    _copy_kept(layout, whole, job)


@inner
def _copy_points(layout: Layout, patch: Layout, whole: Layout, job: Splice) -> int:
    """Copy the points that are fixed or in use, and count them."""
    names, starts, fixed, count = job.point_names, whole.starts, job.fixed, job.fixed
    _copy(layout.points, 0, fixed, whole.points, 0)
    first = len(starts)
    for edge in range(len(starts)):
        if starts[edge] >= fixed:
            names[starts[edge] - fixed], first = 1, min(first, edge)
    for i in range(len(names)):
        if names[i]:
            fresh = fixed + i - len(layout.points)
            whole.points[count] = (
                layout.points[fixed + i] if fresh < 0 else patch.points[len(job.numbers) + fresh]
            )
            names[i], count = count, count + 1
    for edge in range(first, len(starts)):
        if starts[edge] >= fixed:
            starts[edge] = names[starts[edge] - fixed]
    return count


@kernel
def _splice(layout: Layout, patch: Layout, whole: Layout, job: Splice) -> int:
    count = _copy_kept(layout, whole, job)
    _copy_polygons(patch, 0, len(patch.zones), whole, count)
    at, known = whole.offsets[count], len(job.numbers)
    for i in range(len(patch.starts)):
        start, twin = patch.starts[i], patch.twins[i]
        whole.starts[at + i] = (
            job.numbers[start] if start < known else len(layout.points) + start - known
        )
        whole.twins[at + i] = -1 if twin < 0 else at + twin
        whole.tags[at + i] &= ~FENCE
    for i in range(len(job.rim)):
        inside, outside = at + job.rim[i], job.edge_names[job.outside[i] + 1]
        whole.twins[inside], whole.twins[outside] = outside, inside
        whole.tags[outside] = whole.tags[inside]
    return _copy_points(layout, patch, whole, job)
