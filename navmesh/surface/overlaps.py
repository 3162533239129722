"""Faces that run into each other, such as a ramp set down on a floor that has no hole for it.

The lower one gives way, for as far as there is no headroom under the other.
"""

import numpy as np
import shapely

from ..core.geometry import cross, distance
from ..core.groups import groups_of
from ..jit.decorators import inner, kernel
from ..jit.structs import Array, List, Struct, array, growing
from ..mesh.build.shapes import parts_of, polygons_of
from .faces import Faces, Limits, sorted_out
from .joins import Rings
from .planes import POINT3, above, heights_in, planes_of, ranges_over, where_between
from .stacks import BLOCK, Stack, blocks_of, next_block, stack_of

_SLIVER = 8  # gaps


class Soup(Struct):
    """Counter-clockwise triangles, by place."""

    corners: Array = array(POINT3)
    blocks: Array = array(BLOCK)
    stack: Stack
    gap: float


class _Overlaps(Struct):
    chosen: Array = array(np.int64)
    pairs: List = growing(np.int64)


def soup_of(faces: Faces, limits: Limits) -> Soup:
    """The faces in a tree."""
    corners = faces.corners
    blocks = blocks_of(corners)
    stack = stack_of(blocks, limits.agent_height)
    return Soup(corners=corners, blocks=blocks, stack=stack, gap=limits.gap)


@inner
def _is_beyond(soup: Soup, one: int, other: int) -> bool:
    """Whether an edge of one triangle has all of the other outside it."""
    p, q, r = soup.corners[3 * other], soup.corners[3 * other + 1], soup.corners[3 * other + 2]
    a = soup.corners[3 * one + 2]
    for k in range(3):
        b = soup.corners[3 * one + k]
        depth = max(cross(a.x, a.y, b.x, b.y, p.x, p.y), cross(a.x, a.y, b.x, b.y, q.x, q.y))
        depth = max(depth, cross(a.x, a.y, b.x, b.y, r.x, r.y))
        if depth <= 0 or depth <= soup.gap * distance(a.x, a.y, b.x, b.y):
            return True
        a = b
    return False


@inner
def overlap(soup: Soup, one: int, other: int) -> bool:
    """Whether two triangles overlap in plan by more than the gap."""
    return not (_is_beyond(soup, one, other) or _is_beyond(soup, other, one))


@kernel
def _find_overlaps(soup: Soup, job: _Overlaps, reach: float) -> None:
    stack, gap = soup.stack, soup.gap
    for i in range(len(job.chosen)):
        one, node = job.chosen[i], 0
        b = soup.blocks[one]
        while True:
            node = next_block(
                stack, node, b.x0 + gap, b.y0 + gap, b.z0 - reach, b.x1, b.y1, b.z1 + reach
            )
            if node == 0:
                break
            other = stack.items[node - stack.branches]
            if other != one and overlap(soup, one, other):
                job.pairs.append(one << 32 | other)


def _overlaps(soup: Soup, chosen: Array, reach: float) -> tuple[Array, Array]:
    """Some triangles, each with those that it overlaps within about `reach` in height."""
    job = _Overlaps(chosen=chosen)
    _find_overlaps(soup, job, reach)
    return np.divmod(job.pairs.view(), 2**32)


def _grid(gap: float) -> float:
    """Without one, an overlay can lose a whole triangle whose edge is a hair from another's."""
    return float(2 ** np.floor(np.log2(gap / 1000)))


def _clearances(
    corners: Array, parts: Array, upper: Array, lower: Array, gap: float
) -> tuple[Array, Array, Array, Array]:
    """Pairs of triangles, where they overlap, and how far the first is above, as a plane.

    A sliver between two faces of one connected part is rounding, and is left out.
    """
    pairs = (shapely.polygons(corners[k, :, :2]) for k in (upper, lower))
    shared = shapely.intersection(*pairs, grid_size=_grid(gap))
    real = (parts[upper] != parts[lower]) | (
        shapely.area(shared) > _SLIVER * gap * shapely.length(shared)
    )
    upper, lower = upper[real], lower[real]
    return upper, lower, shared[real], above(planes_of(corners[upper]), planes_of(corners[lower]))


def carved(faces: Faces, soup: Soup, rings: Rings, limits: Limits, treads: Array) -> Faces:
    """The faces with none running into another; the very same object if none did.

    `treads` touch what is beneath them, by their risers.
    """
    lip, corners = min(limits.lip, limits.agent_height / 4), faces.corners
    owners, joined = rings.owners, rings.twins >= 0
    one, other = _overlaps(soup, np.unique(owners[~joined]), lip)
    if not (len(one) or len(treads)):
        return faces
    neighbours = np.array([owners[joined], owners[rings.twins[joined]]])
    parts = groups_of(len(corners), *neighbours)
    one, other, shared, planes = _clearances(corners, parts, one, other, limits.gap)
    least, most = ranges_over(planes, shared)
    touching = np.append(one, other)[np.tile((least <= lip) & (most >= -lip), 2)]
    if not len(touching := np.append(touching, treads)):
        return faces

    upper, lower = _overlaps(soup, np.arange(len(corners)), limits.agent_height)
    upper, lower, shared, planes = _clearances(corners, parts, upper, lower, limits.gap)
    least, most = ranges_over(planes, shared)
    is_level = (least >= -lip) & (most <= lip)
    # Of two that are level but for a step, the higher stays, or else the first.
    rises = np.diff(np.rint(corners[[lower, upper], :, 2].max(axis=2) / (8 * limits.gap)), axis=0)[
        0
    ]
    stays = np.where(rises == 0, upper < lower, rises > 0)
    hangs = np.where(is_level, stays, (most > lip) & (least < limits.agent_height))
    # What hangs low counts if it is of a piece with a face that touches.
    hanging = np.unique(upper[hangs])
    links = np.array([faces.triangles[hanging].ravel(), len(faces.vertices) + hanging.repeat(3)])
    neighbours = neighbours[:, np.isin(neighbours, hanging).all(axis=0)]
    links = np.hstack([links, len(faces.vertices) + neighbours])
    groups = groups_of(len(faces.vertices) + len(corners), *links)[len(faces.vertices) :]
    chosen = np.flatnonzero(hangs & np.isin(groups[upper], groups[touching]))
    planes[is_level, 2:5] = 0
    cuts = where_between(planes[chosen], shared[chosen], -limits.gap, limits.agent_height)
    return _less(faces, lower[chosen], cuts, limits.gap)


def _less(faces: Faces, cut: Array, shapes: Array, gap: float) -> Faces:
    """The faces, where each of some triangles loses a shape."""
    order = np.argsort(cut, kind="stable")
    cut, firsts = np.unique(cut[order], return_index=True)
    corners, pieces = faces.corners[cut], []
    planes = planes_of(corners)
    for row, own in enumerate(np.split(shapes[order], firsts)[1:]):
        taken = shapely.union_all(polygons_of(parts_of(own)), grid_size=_grid(gap))
        rest = shapely.difference(
            shapely.polygons(corners[row, :, :2]), taken, grid_size=_grid(gap)
        )
        triangles = parts_of(shapely.constrained_delaunay_triangles(rest))
        points = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3].reshape(-1, 2)
        vertices = np.column_stack([points, heights_in(planes[row : row + 1], points)])
        pieces.append(Faces.of(vertices, np.arange(len(points)).reshape(-1, 3)))
    kept = faces.take(np.delete(np.arange(len(faces.triangles)), cut))
    return sorted_out(kept.plus(*pieces), gap)[0]
