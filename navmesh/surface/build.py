"""From the triangles of a surface to its layout, and to the ground under that."""

import math

import numpy as np

from ..core.errors import NavMeshError
from ..core.geometry import POINT, cross, distance
from ..jit.decorators import inner, kernel
from ..jit.structs import Array, Struct, array
from ..mesh.build.merge import merged, ordered
from ..mesh.build.newels import ROUNDS, newels_of
from ..mesh.build.noding import noded
from ..mesh.build.straighten import straightened
from ..mesh.build.triangles import triangulate
from ..mesh.layout import Layout, centres, sheets_of
from ..mesh.linework import (
    BORDER,
    WALL,
    Linework,
    bounds_of,
    check_size,
    joined,
    segments_of,
    tolerance_of,
)
from ..mesh.mesh import make_mesh
from .faces import Faces, Limits, sorted_out, without_walls
from .ground import Ground, make_ground
from .joins import Rings, ends_of, rings_of
from .overlaps import Soup, carved, soup_of
from .planes import planes_of
from .sheets import facets_of, sheets_of_facets
from .stacks import blocks_of, next_block, stack_of

_NONE = np.zeros(0, np.int64)


def build_surface(faces: Faces, limits: Limits) -> tuple[Layout, Ground]:
    """The free space of some faces, cut with no regard to their slopes, and their heights."""
    check_size(len(faces.triangles), "the surface, counting each triangle as one,")
    faces, upright = sorted_out(faces, limits.gap)
    if not len(faces.triangles):
        raise NavMeshError("no face has any area seen from above; is up= the right axis?")
    faces, treads = without_walls(faces, upright, limits)
    return build_walkable(faces, upright, limits, treads)


def build_walkable(
    faces: Faces, upright: Array, limits: Limits, treads: Array = _NONE
) -> tuple[Layout, Ground]:
    """As `build_surface`, for faces that are sorted out already."""
    faces, soup, rings, limits = fitted(faces, upright, limits, treads)
    corners = faces.corners
    planes = planes_of(corners)
    facets, facet_planes = facets_of(corners, planes, rings, limits.gap)
    sheets = sheets_of_facets(soup, planes, rings, facets, limits)[facets]

    points = np.ascontiguousarray(faces.vertices[:, :2])
    bounds = bounds_of(points[rings.starts])
    outline, creases = linework_of(points, rings, facets, sheets)
    layout = laid_out(outline, bounds)
    for _ in range(ROUNDS if layout.stride else 0):
        loops, lying = newels_of(make_mesh(layout))
        if not len(lying):
            break
        outline = joined(outline, loops.linework(WALL, sheets=lying))
        layout = laid_out(outline, bounds)
    facet_layout = layout
    if len(creases):
        facet_layout = laid_out(
            outline._replace(segments=np.append(outline.segments, creases)), bounds
        )
    under = facets[_triangles_under(facet_layout, soup, corners, sheets)]
    return layout, make_ground(facet_layout, facet_planes[under], limits.agent_height, limits.gap)


def fitted(
    faces: Faces, upright: Array, limits: Limits, treads: Array = _NONE
) -> tuple[Faces, Soup, Rings, Limits]:
    """The faces with none running into another, their tree and joins, and the limits for those."""
    soup, rings = soup_of(faces, limits), rings_of(faces, upright, limits)
    if (rest := carved(faces, soup, rings, limits, treads)) is faces:
        return faces, soup, rings, limits
    limits = limits._replace(gap=2 * limits.gap)  # the slivers that were dropped leave cracks
    return rest, soup_of(rest, limits), rings_of(rest, upright, limits), limits


def linework_of(
    points: Array, rings: Rings, facets: Array, sheets: Array
) -> tuple[Linework, Array]:
    """The walls and seams, and the segments between facets of one sheet."""
    owners, twins = rings.owners, rings.twins
    behind = np.where(twins < 0, owners, owners[twins])
    edges = np.flatnonzero(
        (twins < 0) | ((twins > np.arange(len(twins))) & (facets[owners] != facets[behind]))
    )
    is_wall = twins[edges] < 0
    segments = segments_of(rings.starts[edges], ends_of(rings)[edges], is_wall, is_wall * WALL)
    segments["sheet"], segments["beyond"] = sheets[owners[edges]], sheets[behind[edges]]
    is_crease = (twins[edges] >= 0) & (segments["sheet"] == segments["beyond"])
    segments["tags"][is_crease] = BORDER
    return Linework(points, segments[~is_crease]), segments[is_crease]


def laid_out(lines: Linework, bounds: Array) -> Layout:
    """The layout of a surface's linework, with its straight runs joined."""
    tolerance = tolerance_of(bounds)
    lines = noded(straightened(lines, tolerance), tolerance)
    return ordered(merged(lines.points, triangulate(lines), bounds, tolerance))


class _Lookup(Struct):
    centres: Array = array(POINT)
    sheets: Array = array(np.int32)
    found: Array = array(np.int64)


def _triangles_under(layout: Layout, soup: Soup, corners: Array, sheets: Array) -> Array:
    """For each polygon, the triangle of its sheet that its centre lies deepest in."""
    job = _Lookup(centres=centres(layout), found=np.zeros(len(layout.zones), np.int64))
    job.sheets = sheets_of(layout, np.arange(len(layout.zones)))
    blocks = blocks_of(corners)
    blocks[:, 2] = blocks[:, 5] = sheets
    _look_up(Soup(**soup.fields() | {"stack": stack_of(blocks, 1.0)}), job)
    return job.found


@inner
def _depth_in(soup: Soup, triangle: int, x: float, y: float) -> float:
    a, depth = soup.corners[3 * triangle + 2], math.inf
    for k in range(3):
        b = soup.corners[3 * triangle + k]
        a, depth = b, min(depth, cross(a.x, a.y, b.x, b.y, x, y) / distance(a.x, a.y, b.x, b.y))
    return depth


@kernel
def _look_up(soup: Soup, job: _Lookup) -> None:
    stack = soup.stack
    for i in range(len(job.found)):
        x, y, z = job.centres[i].x, job.centres[i].y, float(job.sheets[i])
        deepest, reach, node = -math.inf, soup.gap, 0
        while deepest < 0:
            node = next_block(stack, node, x - reach, y - reach, z, x + reach, y + reach, z)
            if node:
                triangle = stack.items[node - stack.branches]
                depth = _depth_in(soup, triangle, x, y)
                if depth > deepest:
                    job.found[i], deepest = triangle, depth
            elif deepest > -math.inf:
                break
            else:
                reach *= 4
