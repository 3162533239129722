"""The layout of a map given as shapes or as cells."""

from collections.abc import Callable

import numpy as np
import shapely

from ...core.atlas import BOUNDS, stretch_of
from ...core.errors import NavMeshError
from ...jit.structs import Array
from ...jit.variants import Globe
from ..layout import Layout
from ..linework import WALL, Linework, bounds_of, check_size, joined, segments_of, tolerance_of
from .faces import noded_across
from .merge import build_layout
from .noding import welded
from .shapes import loops_around, polygons_of, repaired, united, united_obstacles
from .straighten import straightened


def layout_of_shapes(
    boundary: Array, obstacles: Array, gap: float, globe: Globe | None = None
) -> Layout:
    """The free space inside the boundary's polygons and outside the obstacles, without gaps."""
    boundary = united(polygons_of(repaired(boundary)))
    if not len(boundary):
        raise NavMeshError("boundary encloses no area, so there is no free space")
    bounds, gap = BOUNDS if globe else shapely.total_bounds(boundary), gap * stretch_of(globe)
    tolerance = tolerance_of(bounds)
    boxes = shapely.bounds(obstacles).reshape(-1, 4)
    near = (boxes[:, :2] <= bounds[2:] + gap) & (boxes[:, 2:] >= bounds[:2] - gap)
    obstacles = united_obstacles(repaired(obstacles[near.all(axis=1)]))
    # Closing gaps would shrink these to nothing.
    specks = np.ptp(shapely.bounds(obstacles).reshape(-1, 2, 2), axis=1).max(axis=1) < 2 * gap
    # The boundary is not tagged as a wall, so that parts with a hairline between them join.
    lines = joined(
        loops_around(obstacles[~specks], tolerance).linework(WALL),
        loops_around(boundary, tolerance).linework(0, weight=-1),
    )
    lines = straightened(lines, tolerance)
    lines = noded_across(lines, gap + tolerance) if globe and gap else welded(lines, gap, tolerance)
    if specks.any():
        lines = joined(lines, loops_around(obstacles[specks], tolerance).linework(WALL))
    return build_layout(lines, bounds, tolerance, globe)


def layout_of_cells(walkable: Array, to_plane: Callable[[Array], Array], gap: float) -> Layout:
    """The free space of a grid; `to_plane` places the corners of its cells."""
    padded = np.pad(walkable, 1).view(np.int8)
    across, weights_across = _runs(np.diff(padded, axis=0))
    along, weights_along = _runs(-np.diff(padded, axis=1).T)
    points = to_plane(np.vstack([across, along[:, ::-1]]).astype(np.float64))
    ends = np.arange(0, len(points), 2)
    segments = segments_of(ends, ends + 1, np.concatenate([weights_across, weights_along]), WALL)
    bounds = bounds_of(points)
    tolerance = tolerance_of(bounds)
    return build_layout(welded(Linework(points, segments), gap, tolerance), bounds, tolerance)


def _runs(steps: Array) -> tuple[Array, Array]:
    """The two ends of each run of equal, non-zero values in the rows, and the runs' values."""
    changes = steps[:, 1:] != steps[:, :-1]
    check_size(int(np.count_nonzero(changes)), "the outline of the grid")
    y, x = np.nonzero(changes)
    values = steps[y, x + 1]
    runs = np.flatnonzero(values)
    return np.column_stack([x[runs], y[runs], x[runs + 1], y[runs]]).reshape(-1, 2), values[runs]
