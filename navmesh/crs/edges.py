"""Edges that are straight in the user's coordinates, and so bend in the plane."""

from collections.abc import Callable

import numpy as np
import shapely

from ..core.errors import NavMeshError
from ..jit.structs import Array

MAX_ADDED = 10_000_000
_POINT, _POLYGON = 0, 3  # shapely's type numbers; lines lie between


class Edges:
    """The edges of chains of points, which rows of NaN part."""

    def __init__(self, chains: Array) -> None:
        self.firsts = np.flatnonzero(np.abs(np.diff(chains, axis=0)).sum(axis=1) > 0)
        self.starts, self.ends = chains[self.firsts], chains[self.firsts + 1]
        self._tree = shapely.STRtree(shapely.linestrings(np.stack([self.starts, self.ends], 1)))

    def near(self, points: Array, reach: float) -> tuple[Array, Array, Array, Array]:
        """Pairs of a point and an edge within reach: how far along it is, and how far off."""
        point, edge = self._tree.query(shapely.points(points), "dwithin", reach)
        side, offset = self.ends[edge] - self.starts[edge], points[point] - self.starts[edge]
        along = np.clip((offset * side).sum(axis=1) / (side * side).sum(axis=1), 0, 1)
        return point, edge, along, np.hypot(*(offset - along[:, None] * side).T)


def between(starts: Array, ends: Array, along: Array) -> Array:
    """Points on edges, exact at their ends and on edges that follow an axis."""
    share = along[:, None]
    return np.where(share == 1, ends, starts + share * (ends - starts))


def _lines_of(shapes: Array) -> tuple[Array, Array, Array]:
    """Rings and then lines, the polygon of each ring, and which shapes are lines."""
    kinds = shapely.get_type_id(shapes)
    rings, owners = shapely.get_rings(shapes, return_index=True)
    is_line = (kinds > _POINT) & (kinds < _POLYGON)
    return np.concatenate([rings, shapes[is_line]]), owners, is_line


def chains_of(shapes: Array) -> Array:
    """The points of the shapes' rings and lines, with a row of NaN after each."""
    lines = _lines_of(shapes)[0]
    ends = np.cumsum(shapely.get_num_coordinates(lines))
    return np.insert(shapely.get_coordinates(lines), ends, np.nan, axis=0)


def with_chains(shapes: Array, chains: Array) -> Array:
    """The shapes that `chains_of` took apart, from chains that have more points."""
    _, owners, is_line = _lines_of(shapes)
    gaps = np.isnan(chains[:, 0])
    points, chain = chains[~gaps], np.cumsum(gaps)[~gaps]
    ringed, shapes = chain < len(owners), shapes.copy()
    if len(owners):
        rings = shapely.linearrings(points[ringed], indices=chain[ringed])
        shapely.polygons(rings, indices=owners, out=shapes)
    if is_line.any():
        shapes[is_line] = shapely.linestrings(points[~ringed], indices=chain[~ringed] - len(owners))
    return shapes


def _cut(chains: Array, firsts: Array, along: Array, points: Array) -> Array:
    """Chains with more points, each some way along the edge that starts at a row."""
    if len(points) > MAX_ADDED:
        raise NavMeshError(f"the map needs over {MAX_ADDED:,} more vertices to be projected")
    order = np.lexsort((along, firsts))
    return np.insert(chains, firsts[order] + 1, points[order], axis=0)


def _strays(a: Array, b: Array, c: Array, d: Array) -> Array:
    """How far b or c is from the line ad, which is a great circle if they are vectors."""
    if a.shape[1] == 2:
        normals = (d - a)[:, ::-1] * (-1, 1)
    else:
        normals = np.cross(a, d - a)
    most = np.maximum(*(np.abs(np.einsum("ij,ij->i", p - a, normals)) for p in (b, c)))
    return most / np.maximum(np.linalg.norm(normals, axis=1), 1e-300)


def subdivided(
    shapes: Array, project: Callable[[Array], Array], sag: float, reach: float, touch: float
) -> Array:
    """Shapes whose edges stray at most `sag` from their true course when they are projected.

    An edge is also cut beside each vertex within `reach` of it, so that the gap stays as it was,
    and passes through each vertex within `touch`.
    """
    chains = chains_of(shapes)
    edges, vertices = Edges(chains), shapely.get_coordinates(shapes)
    point, edge, along, gap = edges.near(vertices, reach)
    feet = between(edges.starts[edge], edges.ends[edge], along)
    cuts = np.where(gap[:, None] <= touch, vertices[point], feet)
    inner = (along > 0) & (along < 1)
    chains = _cut(chains, edges.firsts[edge[inner]], along[inner], cuts[inner])

    firsts = np.flatnonzero(np.isfinite(np.diff(chains[:, 0])))
    starts, ends = chains[firsts], chains[firsts + 1]
    # Two places, as an edge that bends both ways may be true in the middle.
    strays = _strays(*(project(starts + (ends - starts) * k / 3) for k in range(4)))
    added = np.floor(np.sqrt(np.minimum(2 * strays / sag, 1e8))).astype(np.int64)
    added[np.cumsum(added) > 2 * MAX_ADDED] = 0  # `_cut` refuses what is left
    edge = np.repeat(np.arange(len(firsts)), added)
    along = (np.arange(len(edge)) - (np.cumsum(added) - added)[edge] + 1) / (added[edge] + 1)
    chains = _cut(chains, firsts[edge], along, between(starts[edge], ends[edge], along))
    return with_chains(shapes, chains)
