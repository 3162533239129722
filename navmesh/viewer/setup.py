"""What the user has set up: the map, the two ends, the floor, the radius and the cell size."""

import math
from typing import Any

import numpy as np

from ..api.nav_mesh import NavMesh
from ..core.arguments import as_point, as_positive
from ..core.errors import NavMeshError
from ..grid.grid import Grid
from ..scene.off_mesh import off_mesh_error
from ..scene.query_context import context_for
from .storey import Point, Storey

_CELLS_ACROSS = 128  # by default
_FEWEST_CELLS, _MOST_CELLS = 4, 4096  # along the longer side
_ROUND = 1, 1.5, 2, 3, 5, 7


class Setup:
    """A change that is refused raises a NavMeshError, and leaves the scene as it was."""

    def __init__(self, mesh: NavMesh, start: Any, goal: Any, cell_size: float | None) -> None:
        if not isinstance(mesh, NavMesh):
            raise NavMeshError(f"mesh must be a NavMesh, not {type(mesh).__name__}")
        mesh.frame.refuse_on_globe("the viewer")
        self.mesh = NavMesh(mesh._snapshot)  # so that edits leave the caller's mesh alone
        self.side = mesh._snapshot.base_map.side
        self.radius = mesh.agent_radius
        self.cell_size = as_positive(
            self.side / _CELLS_ACROSS if cell_size is None else cell_size, "cell_size"
        )
        self._grid: Grid | None = None
        start, goal = self._checked(start, "start"), self._checked(goal, "goal")
        start = start or self._far_from(goal or self._in_largest_part())
        self.ends = {"start": start, "goal": goal or self._far_from(start)}
        self.storey = Storey.under(mesh.frame, start)

    def _checked(self, point: Any, end: str) -> Point | None:
        if point is None:
            return None
        frame = self.mesh.frame
        in_plane = np.array([frame.point(point, end)])
        point = tuple(frame.to_user(in_plane)[0].tolist()) if frame.ground else as_point(point, end)
        if self.mesh.locate(point) is None:
            context = context_for(self.mesh._snapshot)
            raise off_mesh_error(context.placer, end, in_plane[0], None, ())
        return point

    def _in_largest_part(self) -> Point:
        points = self.mesh.random_points(64, seed=0)
        parts = self.mesh.component(points)
        return tuple(points[np.argmax((parts[:, None] == parts).sum(axis=0))].tolist())

    def _far_from(self, point: Point) -> Point:
        points = self.mesh.random_points(32, seed=1, reachable_from=point)
        return tuple(points[np.argmax(self.mesh.distances(point, points))].tolist())

    @property
    def grid(self) -> Grid:
        """The cells that the agent fits in."""
        if self._grid is None:
            self._grid = self.mesh.rasterize(
                self.cell_size, radius=self.radius, **self.storey.options
            )
        return self._grid

    def place(self, end: str, point: Point) -> None:
        """Put the "start" or the "goal" on a point of the floor that is shown."""
        spot = self.storey.lifted(point)
        if spot is None or self.mesh.locate(spot, radius=self.radius) is None:
            room = f" for radius {self.radius:g}" if self.radius else ""
            raise NavMeshError(f"that point is off the mesh{room}: click on open floor")
        self.ends[end] = spot

    def pull(self, end: str, point: Point) -> None:
        """Put an end as near a point as the mesh allows."""
        self.ends[end] = self.mesh.nearest_point(self.storey.nearest(point), radius=self.radius)

    def add_obstacle(self, shape: Any) -> None:
        """Block a shape, and push the ends out of it."""
        handle = self.mesh.add_obstacle(shape, floor=self.storey.band)
        try:
            self._changed(self.radius)
        except NavMeshError:
            self.mesh.remove_obstacle(handle)
            raise

    def remove_obstacle(self, near: Any = None) -> None:
        """Remove the latest added obstacle, or the latest that touches the shape `near`."""
        added = self.mesh.obstacles.items()
        handles = [key for key, shape in added if near is None or self.storey.meets(shape, near)]
        if not handles:
            where = "" if near is None else " there"
            raise NavMeshError(f"no drawn obstacle{where} to remove; the map's own walls stay")
        self.mesh.remove_obstacle(max(handles))
        self._changed(self.radius)

    def step_floor(self, up: bool) -> None:
        """Show the next floor."""
        self.storey, self._grid = self.storey.next(up), None

    def step_radius(self, up: bool) -> None:
        """Go to the next round radius."""
        least, power = self.mesh.agent_radius, math.floor(math.log10(self.side))
        rounds = [float(f"{digits}e{k}") for k in range(power - 4, power + 2) for digits in _ROUND]
        radii = [least, *(r for r in rounds if r > max(least, self.side / 1000))]
        beyond = [r for r in radii if (r > self.radius if up else r < self.radius)]
        if not beyond:
            raise NavMeshError(f"the radius cannot go {'above' if up else 'below'} {self.radius:g}")
        self._changed(beyond[0 if up else -1])

    def step_cell_size(self, up: bool) -> None:
        """Double or halve the cells."""
        size = self.cell_size * (2 if up else 0.5)
        across = self.side / size
        if across < _FEWEST_CELLS if up else across > _MOST_CELLS:
            raise NavMeshError(f"the cells cannot be {'larger' if up else 'smaller'}")
        self.cell_size, self._grid = size, None

    def _changed(self, radius: float) -> None:
        ends = {end: self.mesh.nearest_point(at, radius=radius) for end, at in self.ends.items()}
        self.ends, self.radius, self._grid = ends, radius, None
