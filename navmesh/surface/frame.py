"""The frame of a surface, whose points are triples in the user's own axes."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from ..core.arguments import as_points, only_point, plain_triple
from ..core.errors import NavMeshError
from ..crs.frame import Frame
from ..jit.structs import Array
from ..mesh.query.places import Places
from .floors import Floors, found_floors, given_floors
from .ground import Ground, levels_under
from .nearest import nearest_in_space

AXES = {"z": [0, 1, 2], "y": [0, 2, 1]}  # each undoes itself
_LISTED = 12  # heights, in an error


class Upright(Frame):
    """The plane is the view from above, and a third column holds heights.

    A pair is a point of that view: (x, y) if z is up, and (x, z) if y is.
    """

    identity = False
    dimensions = 3
    ground: Ground
    storeys: Sequence[float] = ()  # the heights that a building was given

    def __init__(self, up: str, ground: Ground) -> None:
        super().__init__(y_down=up == "y")  # seen from above, z runs down the page
        self.up, self.ground = up, ground

    @cached_property
    def floors(self) -> Floors:
        return (
            given_floors(self.ground, self.storeys) if self.storeys else found_floors(self.ground)
        )

    def to_plane(self, points: Array) -> Array:
        return points.take(AXES["y"], axis=1) if self.up == "y" and points.shape[1] > 2 else points

    def to_user(self, points: Array) -> Array:
        return self.to_plane(points)

    def lines_to_user(self, lines: Array, *, for_any_crs: bool = False) -> Array:
        return self.shapes_to_plane(lines)

    def regions_to_user(self, regions: Array) -> Array:
        return self.shapes_to_plane(regions)

    def shapes_to_plane(self, shapes: Array) -> Array:
        return shapely.transform(shapes, self.to_plane, include_z=None)

    def point(self, value: Any, name: str) -> Any:
        if triple := plain_triple(value):
            return triple if self.up == "z" else (triple[0], triple[2], triple[1])
        return only_point(self.points(value, name), name, "one point (x, y, z)")

    def points(self, value: Any, name: str, *, gaps: bool = False) -> Array:
        given = as_points(value, name, gaps=gaps, heights=True)
        pairs = np.isnan(given[:, 2])
        if not pairs.any():
            return self.to_plane(given)
        points = np.where(pairs[:, None], given, self.to_plane(given))
        rows = np.flatnonzero(pairs & ~np.isnan(given[:, 0]))
        points[rows, 2] = self._only_heights(points[rows], name, rows if len(given) > 1 else None)
        return points

    def _only_heights(self, points: Array, name: str, rows: Array | None) -> Array:
        """The height of the one floor at each pair, or at the nearest point of the surface."""
        ground, spots = self.ground, points[:, :2].copy()
        levels = levels_under(ground, spots, 2)
        if len(off := np.flatnonzero(np.isnan(levels[:, 0]))):
            near = nearest_in_space(ground, ground.mesh, points[off])
            spots[off] = Places.of(near.places.view(), near.owners.view(), len(off)).points()
            levels[off] = levels_under(ground, spots[off], 2)
        for row in np.flatnonzero(~np.isnan(levels[:, 1]))[:1]:
            where = "" if rows is None else f" in row {rows[row]}"
            heights = listed(levels_under(ground, spots[row : row + 1], 10_000)[0])
            raise NavMeshError(
                f"{name} ({points[row, 0]:.12g}, {points[row, 1]:.12g}){where} could be on any of "
                f"the floors at heights {heights}; give all three of its coordinates"
            )
        return levels[:, 0]


def listed(heights: Array) -> str:
    """Some heights in rising order, for a message."""
    names = list(
        dict.fromkeys(f"{z + 0.0:.5g}" for z in np.sort(heights[~np.isnan(heights)]).round(9))
    )
    return ", ".join(names[:_LISTED]) + (", ..." if len(names) > _LISTED else "")
