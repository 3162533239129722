"""Splitting a surface into sheets, each of which is a flat map.

No two parts of a sheet overlap in plan, or touch at different heights unless they are joined there.
A sheet takes a facet whole or not at all, so seams lie where the slope changes.
"""

import numpy as np

from ..core.geometry import cross, segment_distance
from ..core.groups import groups_of
from ..core.heap import ENTRY, heap_pop, heap_push
from ..core.runs import offsets_of
from ..jit.decorators import inner, kernel
from ..jit.structs import Array, List, Struct, array, growing
from ..mesh.boxes import node_after
from .faces import Limits
from .joins import Rings
from .overlaps import Soup, overlap
from .planes import PLANE, height_in, heights_in


class _Growth(Struct):
    soup: Soup
    planes: Array = array(PLANE)  # of the triangles
    corners: Array = array(np.int64)  # as in `Rings`, with its `offsets` and `starts`
    offsets: Array = array(np.int64)
    starts: Array = array(np.int64)
    beyond: Array = array(np.int64)  # the facet behind each edge, or -1
    members: Array = array(np.int64)  # triangles, by facet
    firsts: Array = array(np.int64)
    seeds: Array = array(np.int64)
    leaves: Array = array(np.int64)  # of the triangles
    marks: Array = array(np.int32)  # the last sheet that has a triangle under each node
    tried: Array = array(np.int32)  # the last sheet that each facet was offered to
    sheets: Array = array(np.int32)
    lip: float
    heap: List = growing(ENTRY)


def facets_of(corners: Array, planes: Array, rings: Rings, gap: float) -> tuple[Array, Array]:
    """Each triangle's facet, which is a connected part of one plane, and the facets' planes."""
    owners, edges = rings.owners, np.flatnonzero(rings.twins > np.arange(len(rings.twins)))
    one, other = owners[edges], owners[rings.twins[edges]]
    is_level = planes[:, 6] - planes[:, 5] <= gap
    same = is_level[one] & is_level[other] & (np.abs(planes[one, 2] - planes[other, 2]) <= gap)
    sloped = np.flatnonzero(~is_level[one] & ~is_level[other])
    theirs, own = corners[other[sloped]], planes[one[sloped]]
    errors = [np.abs(heights_in(own, theirs[:, k]) - theirs[:, k, 2]) for k in range(3)]
    same[sloped] = np.maximum.reduce(errors) <= gap / 1000
    firsts, facets = np.unique(groups_of(len(planes), one[same], other[same]), return_inverse=True)
    whole = planes[firsts]
    np.minimum.at(whole[:, 5], facets, planes[:, 5])
    np.maximum.at(whole[:, 6], facets, planes[:, 6])
    level = is_level[firsts]
    whole[level, 3:5], whole[level, 5], whole[level, 6] = 0, whole[level, 2], whole[level, 2]
    return facets, whole


def sheets_of_facets(
    soup: Soup, planes: Array, rings: Rings, facets: Array, limits: Limits
) -> Array:
    """Each facet's sheet, from 1; all 0 if the whole surface is one flat map."""
    count, stack = int(facets.max()) + 1, soup.stack
    job = _Growth(soup=soup, planes=planes, corners=rings.corners, lip=limits.lip)
    job.offsets, job.starts = rings.offsets, rings.starts
    job.beyond = np.where(rings.twins < 0, -1, facets[rings.owners[rings.twins]])
    job.members, job.firsts = np.argsort(facets, kind="stable"), offsets_of(np.bincount(facets))
    job.seeds = np.argsort(planes[job.members[job.firsts[:-1]], 5], kind="stable")
    job.leaves = stack.branches + np.argsort(stack.items)[-len(facets) :]
    job.marks = np.zeros(len(stack.nodes), np.int32)
    job.tried, job.sheets = np.zeros(count, np.int32), np.zeros(count, np.int32)
    return job.sheets if _grow_sheets(job) > 1 else 0 * job.sheets


@inner
def _overhangs(job: _Growth, one: int, other: int) -> bool:
    """Whether a triangle has a vertex at another, above or below it, that the other lacks."""
    corners, reach = job.soup.corners, 2 * job.soup.gap
    for k in range(3):
        p, is_own = corners[3 * one + k], False
        for i in range(job.offsets[other], job.offsets[other + 1]):
            is_own |= job.starts[i] == job.corners[3 * one + k]
        if is_own or abs(p.z - height_in(job.planes[other], p.x, p.y)) <= job.lip:
            continue
        a, inside = corners[3 * other + 2], True
        for i in range(3):
            b = corners[3 * other + i]
            if segment_distance(p.x, p.y, a.x, a.y, b.x, b.y) <= reach:
                return True
            a, inside = b, inside and cross(a.x, a.y, b.x, b.y, p.x, p.y) > 0
        if inside:
            return True
    return False


@inner
def _fits(job: _Growth, triangle: int, sheet: int) -> bool:
    stack, own, reach, node = job.soup.stack, job.soup.blocks[triangle], 2 * job.soup.gap, 1
    while node:
        box = stack.nodes[node]
        apart = max(box.x0 - own.x1, own.x0 - box.x1, box.y0 - own.y1, own.y0 - box.y1)
        if job.marks[node] == sheet and apart <= reach:
            if node < stack.branches:
                node = 4 * node + 1
                continue
            other = stack.items[node - stack.branches]
            if overlap(job.soup, triangle, other):
                return False
            theirs = job.soup.blocks[other]
            if max(own.z1 - theirs.z0, theirs.z1 - own.z0) > job.lip:
                if _overhangs(job, triangle, other) or _overhangs(job, other, triangle):
                    return False
        node = node_after(node)
    return True


@inner
def _offer(job: _Growth, facet: int, sheet: int) -> bool:
    """Add a facet to a sheet if it fits, and queue its neighbours. Says whether it did."""
    for i in range(job.firsts[facet], job.firsts[facet + 1]):
        if not _fits(job, job.members[i], sheet):
            return False
    job.sheets[facet] = sheet
    for i in range(job.firsts[facet], job.firsts[facet + 1]):
        triangle = job.members[i]
        node = job.leaves[triangle]
        while node > 0 and job.marks[node] != sheet:
            job.marks[node], node = sheet, (node - 1) >> 2
        for edge in range(job.offsets[triangle], job.offsets[triangle + 1]):
            other = job.beyond[edge]
            if other >= 0 and not job.sheets[other] and job.tried[other] != sheet:
                job.tried[other] = sheet
                heap_push(job.heap, job.planes[job.members[job.firsts[other]]].low, other)
    return True


@kernel
def _grow_sheets(job: _Growth) -> int:
    """Grow sheets from the lowest facets up, and count them. Parts that are apart may share one."""
    sheet = 1
    for i in range(len(job.seeds)):
        if not job.sheets[job.seeds[i]]:
            if not _offer(job, job.seeds[i], sheet):
                sheet += 1
                _offer(job, job.seeds[i], sheet)
            while len(job.heap):
                _offer(job, heap_pop(job.heap), sheet)
    return sheet
