"""The floor that the viewer shows, which turns the mouse's pairs into the map's points."""

from functools import cached_property
from typing import Any

import numpy as np
import shapely

from ..core.errors import NavMeshError
from ..surface.floor_plan import plan_of
from ..surface.slices import heights_at, whole_ground

Point = tuple[float, ...]


class Storey:
    """The only floor of a flat map. `Level` is one of a map with heights."""

    count, name = 1, ""
    height: float | None = None
    band: tuple[float, float] | None = None  # the heights of its ground

    @staticmethod
    def under(frame: Any, point: Point) -> "Storey":
        """The floor that a point of a map is on."""
        if not frame.ground:
            return Storey()
        return Level(frame, int(frame.floors.holding(frame.point(point, "point")[2])))

    @cached_property
    def options(self) -> dict[str, Any]:
        """What tells a query for a flat result to look at this floor."""
        return {}

    def next(self, up: bool) -> "Storey":
        """The floor above, or below."""
        raise NavMeshError(f"there is no floor {'above' if up else 'below'} this one")

    def lifted(self, pair: Point) -> Point | None:
        """The map's point at a pair, if the floor has ground there."""
        return pair

    def nearest(self, pair: Point) -> Point:
        """The map's point on the floor's ground that is nearest to a pair."""
        return pair

    def in_view(self, points: dict[str, Point]) -> dict[str, Point]:
        """Those of some points of the map that are on the floor, as pairs."""
        return points

    def meets(self, shape: Any, flat: Any) -> bool:
        """Whether a shape of the map is on the floor, and touches a shape of pairs there."""
        return bool(shapely.intersects(shape, flat))


class Level(Storey):
    band: tuple[float, float]

    def __init__(self, frame: Any, number: int) -> None:
        self._frame, self._number, floors = frame, number, frame.floors
        self.count, self.height = len(floors.heights), float(floors.heights[number])
        self.band = float(floors.cuts[number]), float(floors.cuts[number + 1])
        self.name = f"height {round(self.height, 2) + 0.0:g} ({number + 1} of {self.count})"

    @cached_property
    def options(self) -> dict[str, Any]:
        try:
            plan_of(self._frame, self.band)
        except NavMeshError:  # some of its ground hides other ground, so the nearer is shown
            return {"floor": self.height}
        return {"floor": self.band}

    def next(self, up: bool) -> Storey:
        number = self._number + (1 if up else -1)
        return Level(self._frame, number) if 0 <= number < self.count else super().next(up)

    @cached_property
    def _ground(self) -> tuple[Any, Any]:
        """The floor's ground in plan, and the polygon of the ground that each part is of."""
        hair = self._frame.ground.slack  # so that a point at a cut is on this side of it
        parts = whole_ground(self._frame.ground).between(self.band[0] + hair, self.band[1] - hair)
        parts = parts.take(np.flatnonzero(parts.areas() > 0))
        rings = parts.spread(np.arange(len(parts.owners)))
        shapes = shapely.polygons(shapely.linearrings(parts.points[:, :2], indices=rings))
        return shapely.STRtree(shapes), parts.owners

    def lifted(self, pair: Point) -> Point | None:
        found = self._ground[0].query(shapely.Point(pair), "intersects")
        return self._highest(pair, found) if len(found) else None

    def nearest(self, pair: Point) -> Point:
        tree, point = self._ground[0], shapely.Point(pair)
        found = tree.query_nearest(point)[:1]
        foot = shapely.shortest_line(tree.geometries[found[0]], point).coords[0]
        return self.lifted(pair) or self._highest(foot, found)

    def _highest(self, pair: Point, parts: Any) -> Point:
        heights = heights_at(self._frame.ground, self._ground[1][parts], np.array([pair]))
        return tuple(self._frame.to_user(np.array([[*pair, heights.max()]]))[0].tolist())

    def _holds(self, height: float) -> bool:
        return self.band[0] < height <= self.band[1]

    def in_view(self, points: dict[str, Point]) -> dict[str, Point]:
        placed = {name: self._frame.point(point, name) for name, point in points.items()}
        return {name: point[:2] for name, point in placed.items() if self._holds(point[2])}

    def meets(self, shape: Any, flat: Any) -> bool:
        parts = shapely.get_parts(self._frame.shapes_to_plane(shape))
        touched = parts[shapely.intersects(parts, flat)]
        heights = (shapely.get_coordinates(part, include_z=True)[:, 2].mean() for part in touched)
        return any(map(self._holds, heights))
