"""What the GIS readers give, and how it becomes a map."""

from typing import Any, NamedTuple

import numpy as np
import shapely

from ..core.errors import NavMeshError
from ..crs.projection import is_planar
from ..jit.structs import Array
from ..mesh.build.shapes import as_shapes, polygons_of
from ..scene.base_map import FreeSpace, free_space_of_shapes

NO_SHAPES = np.empty(0, object)


class Features(NamedTuple):
    """The shapes of a file, as points, lines and polygons."""

    obstacles: Array
    walkable: Array = NO_SHAPES
    crs: Any = None
    assumed: bool = False  # whether the CRS is the format's default, which the file does not name
    y_down: bool = False

    def as_walkable(self) -> "Features":
        """These features with the polygons as free space. Lines stay walls."""
        if not len(self.walkable) and not len(polygons_of(self.obstacles)):
            raise NavMeshError("it has no polygons, so nothing is walkable")
        if len(self.walkable):
            return self
        thin = self.obstacles[shapely.get_dimensions(self.obstacles) < 2]
        return self._replace(obstacles=thin, walkable=polygons_of(self.obstacles))


def can_be_degrees(shapes: Array) -> bool:
    """Whether some shapes may be in lon/lat. A small map may count on past 180."""
    if not len(shapes):
        return True
    x0, y0, x1, y1 = shapely.total_bounds(shapes)
    most = 360 if max(x1 - x0, y1 - y0) < 10 else 180 + 1e-6
    return bool(max(-y0, y1) <= 90 + 1e-6 and max(-x0, x1) <= most)


def free_space_of_features(
    features: Features, boundary: Any, crs: Any, agent_radius: Any
) -> FreeSpace:
    """The map of some features inside a boundary: a shape, more features or None."""
    guessed, crs = features.assumed and crs is None, features.crs if crs is None else crs
    if len(features.walkable) and boundary is not None:
        raise NavMeshError("the features are the walkable area, so boundary does not apply")
    outline = features.walkable if len(features.walkable) else None
    if boundary is not None:
        outline = _outline(boundary, crs)
        if guessed and not can_be_degrees(outline):
            raise NavMeshError(
                "it is in lon/lat by the GeoJSON standard, but boundary cannot be; give a "
                "boundary in lon/lat or with a CRS of its own, or pass crs='planar'"
            )
    source = free_space_of_shapes(outline, features.obstacles, crs, agent_radius)
    source.frame.y_down |= features.y_down
    return source


def _outline(boundary: Any, crs: Any) -> Array:
    own = getattr(boundary, "crs", None)
    if isinstance(boundary, Features):
        shapes = boundary.as_walkable().walkable
    else:
        shapes = as_shapes(boundary, "boundary")
    if own is None or is_planar(crs):
        return shapes
    if crs is None:
        raise NavMeshError(
            "it has no CRS but boundary has one; name the file's with crs=, or pass crs='planar'"
        )
    from ..crs.systems import reprojected

    return reprojected(shapes, own, crs, "boundary")
