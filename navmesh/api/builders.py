"""The methods of NavMesh that make one."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from ..core.arguments import Point
from ..core.errors import NavMeshError
from ..scene.base_map import BuildOptions, make_base_map
from ..scene.free_space import (
    FreeSpace,
    free_space_of_grid,
    free_space_of_polygons,
    free_space_of_shapes,
    free_space_of_surface,
)
from ..scene.snapshot import Snapshot
from .holder import Holder
from .storeys import free_space_of_storeys

if TYPE_CHECKING:
    from ..bake.report import BakeReport


class Builders(Holder):
    _bake_report: "BakeReport | None" = None

    @classmethod
    def from_shapes(
        cls,
        boundary: Any,
        obstacles: Any = (),
        *,
        agent_radius: float = 0,
        simplify: float = 0,
        islands: str | Point = "all",
        tolerance: float | None = None,
        crs: Any = None,
    ) -> Self:
        """The space inside `boundary` (None: a padded box, or the globe) and outside the obstacles.

        A shape is a shapely geometry, anything with `__geo_interface__`, or a list of points.
        Lines are walls without thickness. Shapes may overlap, touch and cross themselves.

        >>> NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)])
        <NavMesh of 4 polygons and 8 vertices>
        """
        source = partial(free_space_of_shapes, boundary, obstacles, crs, agent_radius)
        return cls._built(source, BuildOptions(agent_radius, simplify, islands, tolerance))

    @classmethod
    def from_grid(
        cls,
        grid: Any,
        *,
        agent_radius: float = 0,
        simplify: float = 0,
        islands: str | Point = "all",
        tolerance: float | None = None,
        crs: Any = None,
    ) -> Self:
        """The walkable cells of a `Grid`, or of an array of booleans. Cell costs are not kept."""
        return cls._built(
            partial(free_space_of_grid, grid, crs),
            BuildOptions(agent_radius, simplify, islands, tolerance),
        )

    @classmethod
    def from_polygons(
        cls,
        vertices: Any,
        polygons: Any,
        *,
        walls: Any = (),
        agent_radius: float = 0,
        simplify: float = 0,
        islands: str | Point = "all",
        tolerance: float | None = None,
        crs: Any = None,
    ) -> Self:
        """A mesh made elsewhere: polygons as lists of vertex indices.

        Convex polygons that meet edge to edge keep their numbers. Others, which meet in a T,
        overlap or are concave, are joined and meshed anew. `walls` lists pairs of vertices whose
        edge is blocked.
        """
        source = partial(free_space_of_polygons, vertices, polygons, walls, crs)
        return cls._built(source, BuildOptions(agent_radius, simplify, islands, tolerance))

    @classmethod
    def from_surface(
        cls,
        vertices: Any,
        faces: Any,
        up: str = "z",
        agent_height: float = 2,
        *,
        max_step: float = 0,
        agent_radius: float = 0,
        simplify: float = 0,
        islands: str | Point = "all",
        tolerance: float | None = None,
    ) -> Self:
        """A walkable surface in 3D, whose floors may lie above one another.

        Points are then triples in the same axes, with "y" or "z" as `up`. A point belongs to the
        ground nearest in height, at most `agent_height` below it or a quarter of that above.
        Faces are joined where their edges meet, where an upright face of up to half the agent's
        height links them, and across steps of up to `max_step`.

        >>> corners = [(0, 0, 0), (4, 0, 3), (4, 2, 3), (0, 2, 0)]
        >>> ramp = NavMesh.from_surface(corners, [[0, 1, 2, 3]])
        >>> path = ramp.find_path((0, 1, 0), (4, 1, 3))
        >>> path.cost, path.length
        (4.0, 5.0)
        """
        source = partial(
            free_space_of_surface, vertices, faces, up, agent_height, max_step, tolerance
        )
        return cls._built(source, BuildOptions(agent_radius, simplify, islands))

    @classmethod
    def from_floors(
        cls,
        floors: Mapping[Any, Any],
        stairs: Any = (),
        *,
        agent_height: float = 2,
        agent_radius: float = 0,
        simplify: float = 0,
        islands: str | Point = "all",
        tolerance: float | None = None,
    ) -> Self:
        """Storeys, as `{height: (boundary, obstacles)}`, joined by stairs and ramps.

        A stair is a polygon of (x, y, z) whose ends lie on floors, or on other stairs. It needs no
        hole in the plans: a floor loses what is within `agent_height` above or below a stair.
        A storey may also be a flat mesh, such as a loaded plan. If that is a drawing which states
        its units, the building is in metres.

        >>> plan = box(0, 0, 10, 10), []
        >>> stair = [(2, 0, 0), (6, 0, 3), (6, 2, 3), (2, 2, 0)]
        >>> mesh = NavMesh.from_floors({0: plan, 3: plan}, stairs=[stair])
        >>> list(mesh.find_path((1, 1, 0), (9, 1, 3)))
        [(1.0, 1.0, 0.0), (2.0, 1.0, 0.0), (6.0, 1.0, 3.0), (9.0, 1.0, 3.0)]
        """
        source = partial(free_space_of_storeys, floors, stairs, agent_height, tolerance)
        return cls._built(source, BuildOptions(agent_radius, simplify, islands))

    @classmethod
    def bake(
        cls,
        vertices: Any,
        faces: Any,
        up: str = "z",
        agent_radius: float = 0,
        agent_height: float = 2,
        max_step: float | None = None,
        max_slope: float = 45,
        cell_size: float | None = None,
        *,
        max_drop: float = 0,
        max_jump: float = 0,
        simplify: float = 0,
        islands: str | Point = "all",
        explain: bool = False,
        workers: int = -1,
        progress: bool = True,
    ) -> Self:
        """The surface of a whole level on which an agent can stand, as for `from_surface`.

        The faces may be open, overlap, and face either way.

        Parameters
        ----------
        max_step : float, optional
            The highest step up or down; by default a fifth of `agent_height`.
        max_slope : float
            In degrees.
        cell_size : float, optional
            The size of the detail that counts; by default about a third of `agent_radius`.
        max_drop, max_jump : float
            Add one-way links named "drop" down from ledges up to this high, and two-way links
            named "jump" across gaps up to this wide.
        explain : bool
            Keep a `bake_report`, whose picture shows what was too steep, low, high or narrow.
        workers, progress
            The number of threads, -1 being one for each core; and whether a terminal gets a bar.

        >>> corners = [(0, 0, 0), (9, 0, 0), (9, 9, 0), (0, 9, 0), (0, 0, 3), (9, 9, 3)]
        >>> yard = NavMesh.bake(corners, [(0, 1, 2, 3), (0, 2, 5, 4)], agent_radius=0.3)
        >>> yard.reachable((8, 1, 0), (1, 8, 0))  # the second face is a wall
        False
        """
        from ..bake.settings import BakeOptions
        from .baking import baked_snapshot

        began, build = time.perf_counter(), BuildOptions(simplify=simplify, islands=islands)
        options = BakeOptions(
            agent_radius, agent_height, max_step, max_slope, cell_size, max_drop, max_jump
        )
        snapshot, report = baked_snapshot(
            vertices, faces, up, options, build, explain, workers, progress
        )
        mesh = cls(snapshot, time.perf_counter() - began)
        mesh._bake_report = report
        return mesh

    @property
    def bake_report(self) -> "BakeReport":
        """Why each part of the level's ground is walkable or not. It is not saved."""
        if self._bake_report is None:
            raise NavMeshError(
                "only a mesh that was just baked with explain=True has a bake_report"
            )
        return self._bake_report

    @classmethod
    def _built(cls, source: Callable[[], FreeSpace], options: BuildOptions) -> Self:
        began = time.perf_counter()
        snapshot = Snapshot.of(make_base_map(source(), options))
        return cls(snapshot, time.perf_counter() - began)
