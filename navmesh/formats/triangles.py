"""A mesh as triangles on the ground, from which `from_surface` makes the same mesh again."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from ..core.geometry import rows
from ..jit.structs import Array
from ..mesh.layout import as_shapely, sheets_of
from ..mesh.linework import first_copies
from ..mesh.mesh import Mesh
from ..mesh.outline import sheets_of_edges, wall_ends
from ..scene.base_map import BaseMap
from ..scene.placing import wall_distances
from ..surface.ears import triangles_of
from ..surface.faces import Limits
from ..surface.ground import ground_under
from ..surface.slices import Slices, cut_by, heights_at, laid_on

_MOST_SIDES = 64  # of a polygon whose ears are clipped
_SLIT = math.pi  # in gaps, to each side; a round number would look like rounded text to a reader


class Model(NamedTuple):
    vertices: Array  # (n, 3)
    faces: Array  # (m, 3)


def surface_of(base_map: BaseMap, mesh: Mesh) -> Model:
    """Triangles with z up, which face up and share their vertices, and a riser at each step."""
    ground, gap = base_map.ground, _limits_of(base_map, mesh).gap
    shapes = _parted(mesh, thin_walls(base_map, mesh), _SLIT * gap)
    if ground:
        shapes = laid_on(ground, shapes, sheets_of(mesh.layout, shapes.owners))
        shapes = shapes.take(np.flatnonzero(shapes.areas() > mesh.tolerance * gap))
    points = np.column_stack([shapes.points, np.zeros(len(shapes.points))])[:, :3]
    corners = points[triangles_of(points, np.arange(len(points)), shapes.offsets, math.inf)]
    return _welded(np.vstack([corners, _risers(base_map, mesh)]), 100 * mesh.tolerance)


def _limits_of(base_map: BaseMap, mesh: Mesh) -> Limits:
    """What will count as joined when the triangles are read."""
    height = base_map.ground.agent_height if base_map.ground else 2.0
    return Limits.of(rows(mesh.layout.points)[mesh.layout.starts], height, 0.0, None)


def _parted(mesh: Mesh, walls: Array, width: float) -> Slices:
    """Convex shapes in plan, with a slit for each thin wall, as faces that meet would be joined."""
    layout, every = mesh.layout, np.arange(len(mesh.polygons))
    is_cut = np.diff(layout.offsets) > _MOST_SIDES
    if not len(walls) and not is_cut.any():
        return Slices.of_polygons(layout, every)
    shapes, lines = as_shapely(layout, every), wall_ends(mesh, walls).reshape(-1, 2, 2)
    slits = shapely.buffer(shapely.linestrings(lines), width, cap_style="flat")
    slit, polygon = shapely.STRtree(shapes).query(slits, "intersects")
    same = sheets_of_edges(mesh, walls[slit]) == sheets_of(layout, polygon)
    for one, other in zip(polygon[same], slit[same], strict=True):
        shapes[one], is_cut[one] = shapes[one] - slits[other], True
    triangles, owners = shapely.get_parts(
        shapely.constrained_delaunay_triangles(shapes[is_cut]), return_index=True
    )
    corners = shapely.get_coordinates(shapely.orient_polygons(triangles)).reshape(-1, 4, 2)[:, :3]
    cut = Slices(corners.reshape(-1, 2), 3 * np.arange(len(owners) + 1), every[is_cut][owners])
    return Slices.of_polygons(layout, every[~is_cut]).plus(cut)


def thin_walls(base_map: BaseMap, mesh: Mesh) -> Array:
    """The walls that have free space just behind them, at their own height."""
    walls, (_, gap, lip) = np.flatnonzero(mesh.edges["twin"] < 0), _limits_of(base_map, mesh)
    a, b = wall_ends(mesh, walls).view(np.complex128).T
    middles, behind = (a + b) / 2, (a + b) / 2 - 1j * _SLIT * gap * np.sign(b - a)
    points = base_map.lifted(mesh, mesh.edges["polygon"][walls], middles.view(float).reshape(-1, 2))
    points[:, :2] = behind.view(float).reshape(-1, 2)
    is_thin = base_map.places_of(mesh, points).counts > 0
    if base_map.ground:
        is_thin &= np.abs(ground_under(base_map.ground, points)[1] - points[:, 2]) <= 2 * lip
    return np.asarray(walls[is_thin])


def _risers(base_map: BaseMap, mesh: Mesh) -> Array:
    """The corners of upright triangles that fill the steps which can be walked."""
    if not (ground := base_map.ground):
        return np.zeros((0, 3, 3))
    own = ground.mesh

    def heights(edges: Array, ends: Array) -> Array:
        polygons = own.edges["polygon"][edges].repeat(2)
        return heights_at(ground, polygons, ends.reshape(-1, 2)).reshape(-1, 2)

    edges, twins = np.flatnonzero(own.edges["twin"] >= 0), own.edges["twin"]
    ends = wall_ends(own, edges)
    rises = heights(twins[edges], ends) - heights(edges, ends)
    edges = edges[(rises.sum(axis=1) > 0) & (rises.max(axis=1) > ground.slack)]  # the lower side
    steps = Slices.of_segments(*np.hsplit(wall_ends(own, edges), 2))._replace(owners=edges)
    steps = cut_by(mesh, steps, sheets_of_edges(own, edges))[0]
    is_falling = np.diff(wall_ends(own, steps.owners).reshape(-1, 2, 2), axis=1) < 0
    ends = np.stack(steps.limits(), axis=1)
    ends = np.where(is_falling, ends[:, ::-1], ends)
    low, high = (np.dstack([ends, heights(e, ends)]) for e in (steps.owners, twins[steps.owners]))
    is_open = wall_distances(base_map, mesh, low.mean(axis=1)) > 10 * own.tolerance
    quads = np.hstack([high, low[:, ::-1]])[is_open]
    return quads[:, [0, 2, 1, 0, 3, 2]].reshape(-1, 3, 3)


def _welded(corners: Array, tolerance: float) -> Model:
    points = corners.reshape(-1, 3)
    keys = np.round((points - points.min(axis=0)) / tolerance)
    faces = first_copies(keys).reshape(-1, 3)
    is_first = first_copies(np.sort(faces, axis=1)) == np.arange(len(faces))
    used, faces = np.unique(
        faces[is_first & (faces != faces[:, [1, 2, 0]]).all(axis=1)], return_inverse=True
    )
    return Model(points[used], faces.reshape(-1, 3))
