"""What the GIS readers give, and how it becomes a map."""

from typing import Any, NamedTuple

import numpy as np
import shapely

from ..core.errors import NavMeshError
from ..crs.projection import is_planar
from ..crs.squashed import Squashed
from ..crs.units import looks_drawn, looks_like_coasts
from ..jit.structs import Array
from ..mesh.build.shapes import as_shapes, polygons_of
from ..scene.free_space import FreeSpace, free_space_of_shapes

NO_SHAPES = np.empty(0, object)


class Features(NamedTuple):
    """The shapes of a file, as points, lines and polygons."""

    obstacles: Array
    walkable: Array = NO_SHAPES
    crs: Any = None
    assumed: bool = False  # whether the CRS is the format's default, which the file does not name
    y_down: bool = False
    stretch: float = 1.0  # of the ground, in an export of an isometric or hexagonal map

    def as_walkable(self) -> "Features":
        """These features with the polygons as free space. Lines stay walls."""
        if not len(self.walkable) and not len(polygons_of(self.obstacles)):
            raise NavMeshError("it has no polygons, so nothing is walkable")
        if len(self.walkable):
            return self
        thin = self.obstacles[shapely.get_dimensions(self.obstacles) < 2]
        return self._replace(obstacles=thin, walkable=polygons_of(self.obstacles))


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
    own = np.concatenate([features.obstacles, features.walkable])
    guessed = guessed and not _is_referenced(boundary) and not looks_like_coasts(own)
    if guessed:
        _check_not_drawn(
            np.concatenate([features.obstacles, NO_SHAPES if outline is None else outline])
        )
    if crs is None and features.stretch != 1:
        crs = Squashed(features.stretch)
    source = free_space_of_shapes(outline, features.obstacles, crs, agent_radius)
    if guessed and source.frame.globe:
        raise NavMeshError(
            "it names no CRS, which means lon/lat, but it is too wide for a town and does not look "
            "like coasts; pass crs='planar' for plain x and y, or crs='EPSG:4326' for lon/lat"
        )
    source.frame.y_down |= features.y_down
    return source


def _is_referenced(boundary: Any) -> bool:
    return getattr(boundary, "crs", None) is not None and not (
        isinstance(boundary, Features) and boundary.assumed
    )


def _check_not_drawn(shapes: Array) -> None:
    if looks_drawn(shapes):
        raise NavMeshError(
            "it names no CRS, which means lon/lat, but it looks like a drawing; pass crs='planar' "
            "for plain x and y, or crs='EPSG:4326' for lon/lat"
        )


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
