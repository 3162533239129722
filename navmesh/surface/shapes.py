"""Which ground a shape covers, sheet by sheet."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import shapely

from ..core.arguments import as_height
from ..core.errors import NavMeshError
from ..core.runs import gathered
from ..jit.structs import Array
from ..mesh.build.shapes import parts_of, repaired
from ..mesh.layout import as_shapely, sheets_of
from ..mesh.outline import sheets_of_edges, wall_ends
from .ears import triangles_of
from .frame import listed
from .ground import ABOVE, Ground, heights_on, planes_on
from .planes import above, heights_in, planes_of, where_between
from .stacks import pairs_near, widened

Floor = float | tuple[float, float] | None  # a height, or a range of them
_LOT = 256  # pieces whose overlaps are found at a time


class Pieces(NamedTuple):
    """Parts of a shape, each in one polygon of the ground."""

    shapes: Array
    polygons: Array
    rises: Array  # how far that is above the shape, as a plane

    def take(self, chosen: Array) -> "Pieces":
        return Pieces(*(column[chosen] for column in self))


def as_floor(value: Any) -> Floor:
    """Check a `floor` option."""
    if value is None or not np.iterable(value) or isinstance(value, str):
        return None if value is None else as_height(value, "floor")
    limits = [as_height(limit, "floor", infinite=True) for limit in value]
    if len(limits) != 2 or limits[0] > limits[1]:
        raise NavMeshError(f"floor must be a height, or a range (low, high), not {value!r}")
    return limits[0], limits[1]


def on_ground(
    ground: Ground, parts: Array, floor: Floor, name: str, reach: float = 0.0, inset: float = 0.0
) -> tuple[Array, Array]:
    """Flat, valid parts that cover what some parts do, and the sheet of each.

    A part with heights covers the ground that its points belong to, and `floor` gives all parts
    one height. A range covers all the ground within it. With none of these, there must be only
    one floor under a part. With a `reach`, it covers all that is so near to it in plan.
    The ground of a bake keeps its `inset` from the walls, and a part in that strip counts too.
    """
    found: list[tuple[Any, int]] = []
    for part in parts:
        for plan, slabs, planes in _slabs(ground, part, floor):
            if reach:
                plan, slabs = (
                    plan.buffer(reach, quad_segs=64),
                    shapely.buffer(slabs, reach, quad_segs=64),
                )
            pieces = pieces_of(ground, slabs, planes, floor, name)
            found += _by_sheet(ground, plan, pieces)
            if inset and not len(pieces.shapes):
                near = pieces_of(ground, shapely.buffer(slabs, inset), planes, floor, name)
                found += _beside_sheets(ground, plan, near, inset)
    shapes, sheets = zip(*found, strict=True) if found else ((), ())
    return np.array(shapes, object), np.array(sheets, np.int64)


def heights_under(ground: Ground, parts: Array) -> str:
    """The heights of the ground at some parts, for a message; empty if there is none."""
    pieces = _under(ground, repaired(shapely.force_2d(parts)))[1]
    return listed(_middle_heights(pieces).round(2))


def lifted(ground: Ground, parts: Array, sheets: Array, inset: float = 0.0) -> Array:
    """Flat parts at the heights of their sheets. A vertex off its sheet is at the part's mean."""
    points, owners = shapely.get_coordinates(parts, return_index=True)
    heights = heights_on(ground, sheets[owners], points)
    for row in np.unique(owners[np.isnan(heights)]):
        part = parts[row : row + 1]
        pieces = _under(ground, shapely.buffer(part, 2 * inset) if inset else part)[1]
        pieces = pieces.take(sheets_of(ground.mesh.layout, pieces.polygons) == sheets[row])
        heights[np.isnan(heights) & (owners == row)] = _middle_heights(pieces).mean()
    return shapely.set_coordinates(shapely.force_3d(parts), np.column_stack([points, heights]))


def _middle_heights(pieces: Pieces) -> Array:
    return heights_in(
        pieces.rises, shapely.get_coordinates(shapely.point_on_surface(pieces.shapes))
    )


def _slabs(ground: Ground, part: Any, floor: Floor) -> Iterator[tuple[Any, Array, Array | None]]:
    """A part's valid shapes in plan, each with stretches that lie in one plane, and the planes."""
    plans, points = (
        repaired(parts_of(shapely.force_2d(part))),
        shapely.get_coordinates(part, include_z=True),
    )
    height = floor if floor is not None or not part.has_z else points[:, 2].min()
    is_level = floor is not None or not np.ptp(points[:, 2]) > ground.slack
    if not len(plans) and part.has_z:  # a door, or points in line
        plans = parts_of(shapely.convex_hull(shapely.force_2d(part)))
        is_level |= np.linalg.matrix_rank(points - points[0], ground.slack) > 1
    for plan in plans:
        if is_level:
            plane = np.array([[0, 0, height, 0, 0, 0, 0]]) if np.isscalar(height) else None
            yield plan, np.array([plan]), plane
        elif plan.area:
            ring = shapely.get_coordinates(part.exterior, include_z=True)[:-1]
            faces = np.arange(len(ring)), np.array([0, len(ring)])
            corners = ring[triangles_of(ring, *faces, ground.agent_height / 2)]
            slabs = shapely.polygons(corners[:, :, :2])
            real = shapely.area(slabs) > ground.mesh.tolerance * shapely.length(slabs)
            yield plan, shapely.intersection(slabs[real], plan), planes_of(corners[real])
        else:
            ends = np.stack([points[:-1], points[1:]], axis=1)
            ends = ends[(ends[:, 0, :2] != ends[:, 1, :2]).any(axis=1)]
            aside = ends[:, :1] + (ends[:, 1:] - ends[:, :1])[:, :, [1, 0, 2]] * (-1, 1, 0)
            yield plan, shapely.linestrings(ends[:, :, :2]), planes_of(np.hstack([ends, aside]))


def _sizes(shapes: Array, dimension: int, thin: float) -> Array:
    """The area, length or number of each shape; 0 if it is no more than `thin` across."""
    lengths = shapely.length(shapes)
    if dimension == 2:
        return np.where(shapely.area(shapes) > thin * lengths, shapely.area(shapes), 0)
    return np.where(lengths > thin, lengths, 0) if dimension else 1.0 - shapely.is_empty(shapes)


def _near(ground: Ground, shapes: Array) -> tuple[Array, Array]:
    blocks = np.insert(shapely.bounds(shapes).reshape(-1, 4), [2, 4], 0, axis=1)
    return pairs_near(ground.stack, widened(blocks, ground.slack, np.inf))


def _under(ground: Ground, shapes: Array) -> tuple[Array, Pieces]:
    """Some shapes cut up by the polygons of every floor, and the shape that each piece is of."""
    rows, polygons = _near(ground, shapes)
    cut = shapely.intersection(shapes[rows], as_shapely(ground.mesh.layout, polygons))
    real = _sizes(cut, shapely.get_dimensions(shapes).max(initial=0), ground.mesh.tolerance) > 0
    return rows[real], Pieces(cut, polygons, planes_on(ground)[polygons]).take(real)


def pieces_of(
    ground: Ground, slabs: Array, planes: Array | None, floor: Floor, name: str
) -> Pieces:
    """The ground that some shapes cover, given their planes, or else `floor` as a range or None."""
    (rows, pieces), slack = _under(ground, slabs), ground.slack
    dimension = shapely.get_dimensions(slabs).max(initial=0)
    low, high = floor if isinstance(floor, tuple) else (-np.inf, np.inf)
    if planes is not None:
        pieces = pieces._replace(rises=above(pieces.rises, planes[rows]))
        low, high = -ground.agent_height, ABOVE * ground.agent_height
    shapes = where_between(pieces.rises, pieces.shapes, low - slack, high + slack)
    pieces = pieces._replace(shapes=shapes)
    pieces = pieces.take(_sizes(shapes, dimension, ground.mesh.tolerance) > 0)
    if isinstance(floor, tuple):
        return pieces
    apart = ABOVE * ground.agent_height
    if planes is not None:
        if not len(give_way(ground, pieces, dimension, slack, apart)):
            return pieces
        return pieces.take(_sizes(pieces.shapes, dimension, slack) > 0)
    stacked = [np.zeros(0)]
    for one, other, shared in overlaps_of(ground, pieces, dimension, slack):
        own, theirs = _rises_at(pieces, one, other, shared)
        stacked.append(own[np.abs(own - theirs) > apart])
    if len(heights := np.concatenate(stacked)):
        raise NavMeshError(
            f"{name} could be on any of the floors at heights {listed(heights.round(2))}; "
            "give its points three coordinates, or in an edit choose with floor="
        )
    return pieces


def overlaps_of(
    ground: Ground, pieces: Pieces, dimension: int, thin: float
) -> Iterator[tuple[Array, Array, Array]]:
    """Pieces, those of other sheets that they overlap, and where; in lots, the largest first."""
    sheets = sheets_of(ground.mesh.layout, pieces.polygons)
    if len(np.unique(sheets)) < 2:
        return
    tree, order = shapely.STRtree(pieces.shapes), np.argsort(-shapely.area(pieces.shapes))
    for first in range(0, len(order), _LOT):
        rows = order[first : first + _LOT]
        one, other = tree.query(pieces.shapes[rows])
        one, other = (each[sheets[rows[one]] != sheets[other]] for each in (rows[one], other))
        shared = shapely.intersection(pieces.shapes[one], pieces.shapes[other])
        if (real := _sizes(shared, dimension, thin) > 0).any():
            yield one[real], other[real], shared[real]


def _rises_at(pieces: Pieces, one: Array, other: Array, shared: Array) -> tuple[Array, Array]:
    points = shapely.get_coordinates(shapely.point_on_surface(shared))
    return heights_in(pieces.rises[one], points), heights_in(pieces.rises[other], points)


def give_way(ground: Ground, pieces: Pieces, dimension: int, thin: float, apart: float) -> Array:
    """Cut from each piece what a nearer floor has, if over `apart` from it. Lists those cut."""
    losers = [np.zeros(0, np.int64)]
    for one, other, shared in list(overlaps_of(ground, pieces, dimension, thin)):
        own, theirs = _rises_at(pieces, one, other, shared)
        # The upper one loses where the middle of the two is above the shape, and wins elsewhere.
        middles = above(pieces.rises[one], pieces.rises[other] * (1, 1, -1, -1, -1, 1, 1))
        middles[:, 2] += ground.slack
        middles[own < theirs, 2:5] *= -1
        lost = where_between(middles, shared, 0.0, np.inf)
        loses = (np.abs(own - theirs) > apart) & (_sizes(lost, dimension, thin) > 0)
        lost = shapely.buffer(lost[loses], thin, join_style="mitre", mitre_limit=2)
        for loser, taken in zip(one[loses], lost, strict=True):
            pieces.shapes[loser] -= taken
        losers.append(one[loses])
    return np.concatenate(losers)


def _by_sheet(ground: Ground, plan: Any, pieces: Pieces) -> Iterator[tuple[Any, int]]:
    """A sheet gets the shape itself where that covers no more of it, and is near no seam."""
    layout, dimension = ground.mesh.layout, int(shapely.get_dimensions(plan))
    whole, sheets = _under(ground, np.array([plan]))[1], sheets_of(layout, pieces.polygons)
    sizes = np.bincount(sheets_of(layout, whole.polygons), _sizes(whole.shapes, dimension, 0))
    near = _near(ground, np.array([plan]))[1]
    edges = gathered(layout.offsets, near)[0]
    edges = edges[layout.twins[edges] >= 0]
    left, right = (sheets_of_edges(ground.mesh, each) for each in (edges, layout.twins[edges]))
    seams = shapely.linestrings(wall_ends(ground.mesh, edges[left != right]).reshape(-1, 2, 2))
    cut = left[left != right][shapely.dwithin(plan, seams, ground.slack)]
    for sheet in np.unique(sheets).tolist():
        own = parts_of(pieces.shapes[sheets == sheet])
        union = shapely.union_all(own[shapely.get_dimensions(own) == dimension])
        size = _sizes(np.array([union]), dimension, 0)[0]
        if sheet not in cut and size >= (1 - 1e-12) * sizes[sheet : sheet + 1].sum():
            yield plan, sheet
        else:
            for part in parts_of(shapely.line_merge(union) if dimension == 1 else union):
                yield part, sheet


def _beside_sheets(
    ground: Ground, plan: Any, near: Pieces, gap: float
) -> Iterator[tuple[Any, int]]:
    """A sheet gets what lies of a shape within a gap of its pieces."""
    sheets = sheets_of(ground.mesh.layout, near.polygons)
    for sheet in np.unique(sheets).tolist():
        beside = plan & shapely.union_all(near.shapes[sheets == sheet]).buffer(1.1 * gap)
        yield from ((part, sheet) for part in parts_of(beside))
