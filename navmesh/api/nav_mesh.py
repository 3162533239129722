"""The NavMesh class: its builders, and what it holds."""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from ..core.arguments import XY, Names, Point, as_distance, as_positive
from ..core.errors import NavMeshError
from ..crs.names import crs_name
from ..grid.grid import Grid
from ..index.build import build_index
from ..jit.structs import Array
from ..mesh.linework import bounds_of
from ..regions.globe_outline import free_polygons
from ..regions.grids import grid_of
from ..scene.base_map import BuildOptions, make_base_map
from ..scene.free_space import (
    FreeSpace,
    free_space_of_grid,
    free_space_of_polygons,
    free_space_of_shapes,
    free_space_of_surface,
)
from ..scene.query_context import context_for
from ..scene.serialize import restore, state_of
from ..scene.snapshot import Snapshot
from ..search.graph_matrix import find_all_arcs
from ..surface.floor_plan import plan_of
from ..surface.frame import Upright
from ..surface.shapes import Floor
from .edits import Edits
from .path_checks import PathChecks
from .path_queries import PathQueries
from .region_queries import RegionQueries
from .spatial_queries import SpatialQueries
from .storeys import free_space_of_storeys

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..bake.report import BakeReport
    from ..results.path import Path


class NavMesh(PathQueries, RegionQueries, SpatialQueries, Edits, PathChecks):
    """Free space as convex polygons, ready for queries from any number of threads.

    Make one with `from_shapes`, `from_grid`, `from_polygons`, `from_surface`, `from_floors`, `bake`
    or `navmesh.load`. They take these options, but for `crs` where there are heights:

    agent_radius : float
        Keep this far from every wall.
    simplify : float
        Drop dents in the walls up to this deep, such as stair steps. Free space only shrinks.
    islands : "all", "largest" or a point
        Which connected parts to keep.
    tolerance : float, optional
        Close gaps up to this size. The default follows the precision of the coordinates.
    crs : optional
        The coordinate reference system, as pyproj takes it, or "planar" for plain x and y.
        A map that is too wide for one plane is built on the globe, where legs are great circles.
    """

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
    ) -> "NavMesh":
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
    ) -> "NavMesh":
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
    ) -> "NavMesh":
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
    ) -> "NavMesh":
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
        floors: Mapping[float, Any],
        stairs: Any = (),
        *,
        agent_height: float = 2,
        agent_radius: float = 0,
        simplify: float = 0,
        islands: str | Point = "all",
        tolerance: float | None = None,
    ) -> "NavMesh":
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
    ) -> "NavMesh":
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
    def _built(cls, source: Callable[[], FreeSpace], options: BuildOptions) -> "NavMesh":
        began = time.perf_counter()
        snapshot = Snapshot.of(make_base_map(source(), options))
        return cls(snapshot, time.perf_counter() - began)

    @property
    def vertices(self) -> Array:
        """The (n, 2) array of vertices that the polygons share; (n, 3) with heights."""
        return self._snapshot.polygon_table.vertices

    @property
    def polygons(self) -> Sequence[Array]:
        """Each convex polygon's vertex indices, counter-clockwise."""
        return self._snapshot.polygon_table.polygons

    @property
    def neighbors(self) -> Sequence[Array]:
        """`neighbors[i][k]` is the polygon across the edge from vertex k to k + 1, or -1."""
        return self._snapshot.polygon_table.neighbors

    @property
    def crs(self) -> Any:
        """The coordinate reference system of the points that go in and come out, or None."""
        return self.frame.crs

    @property
    def named_points(self) -> dict[str, XY]:
        """The points that the map names, such as the objects of a Tiled map."""
        return dict(self._snapshot.base_map.named_points)

    @property
    def agent_radius(self) -> float:
        """The radius that the mesh was built for."""
        return self._snapshot.base_map.agent_radius

    @property
    def agent_height(self) -> float | None:
        """How far above the ground a point may be; None on a flat map."""
        return self.frame.ground and self.frame.ground.agent_height

    @property
    def floors(self) -> tuple[float, ...]:
        """The heights of the main floors, in rising order; none on a flat map.

        `from_floors` is given them. Any other surface has as few as show nearly all its ground
        from above, so a terrain has one.
        """
        return tuple(self.frame.floors.heights.tolist()) if isinstance(self.frame, Upright) else ()

    @property
    def tolerance(self) -> float:
        """Gaps up to this size are closed, and a point this near the mesh is on it."""
        return self._snapshot.base_map.tolerance

    @property
    def bounds(self) -> tuple[float, ...]:
        """(x0, y0, x1, y1) of the vertices; with heights, (x0, y0, z0, x1, y1, z1)."""
        if self.frame.ground:
            corners = np.reshape(self.frame.ground.stack.blocks[0].tolist(), (2, 3))
            return tuple(self.frame.to_user(corners).ravel().tolist())
        if self.frame.globe:  # its edges bend, and may cross the antimeridian
            free = free_polygons(self._snapshot.agent_mesh.mesh, self.frame)
            return tuple(shapely.total_bounds(free).tolist())
        return tuple(bounds_of(self.vertices).tolist())

    @property
    def components(self) -> int:
        """The number of connected parts, links aside."""
        return self._snapshot.agent_mesh.mesh.components

    @property
    def nbytes(self) -> int:
        """The memory held: the mesh, its index, and the meshes cached for other radii."""
        return self._snapshot.nbytes

    @property
    def prepared(self) -> bool:
        """Whether an index is in use, for any radius."""
        return bool(self.prepared_radii)

    @property
    def prepared_radii(self) -> tuple[float, ...]:
        """The radii whose index is in use, in rising order."""
        snapshot = self._snapshot
        meshes = sorted(snapshot.prepared.items())
        return tuple(
            r for r, mesh in meshes if mesh.index is not None and mesh.has_just(snapshot.overlay)
        )

    def prepare(
        self,
        *,
        radius: float | Iterable[float] = 0,
        max_bytes: float = 500e6,
        progress: bool = True,
    ) -> "NavMesh":
        """Build an index that makes exact queries many times quicker, for a radius or several.

        It serves queries for that radius that avoid nothing and meet no area costs. An edit puts
        it out of use until that edit is undone. Calls add up. On a terminal it shows its
        `progress`. If it is interrupted, or an index would outgrow `max_bytes` (a NavMeshError),
        the mesh works as before. Where a search is about as quick as an index would be, as among
        pillars or long rows of shelves, the mesh counts as prepared and uses that search. Returns
        the mesh.

        >>> NavMesh.from_shapes(box(0, 0, 10, 10)).prepare(radius=[0, 0.4]).prepared_radii
        (0.0, 0.4)
        """
        limit = as_positive(max_bytes, "max_bytes")
        is_many = isinstance(radius, Iterable) and getattr(radius, "ndim", 1) > 0
        given: Any = radius if is_many and not isinstance(radius, str) else [radius]
        for each in [as_distance(value, "radius") for value in given]:
            agent_mesh = self._snapshot.agent_mesh_for(each, frozenset())
            if not len(agent_mesh.mesh.polygons):
                raise NavMeshError(f"there is no free space for radius {each:g}")
            if agent_mesh.index is None:
                agent_mesh.index = build_index(
                    agent_mesh.exact, agent_mesh.corner_graph, limit, progress
                )
                if agent_mesh.mesh.globe and not agent_mesh.index:
                    find_all_arcs(agent_mesh.corner_graph)
            with self._lock:  # a new snapshot also forgets the engines chosen without the index
                prepared = self._snapshot.prepared | {agent_mesh.radius: agent_mesh}
                self._snapshot = replace(self._snapshot, prepared=prepared)
        return self

    def rasterize(
        self, cell_size: float, *, radius: float = 0, avoid: Names = (), floor: Floor = None
    ) -> Grid:
        """A `Grid` in the same coordinates. A cell is walkable only if all of it is free.

        With heights, it is the flat map of one `floor`, which is as for `distance_field`.
        """
        self.frame.refuse_on_globe("rasterize, and so any grid,")
        context = context_for(self._snapshot, radius=radius, avoid=avoid)
        return grid_of(context, cell_size, plan_of(self.frame, floor))

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        polygons: bool = True,
        indices: bool = False,
        neighbors: bool = False,
        radius: float = 0,
        avoid: Names = (),
        floor: Floor = None,
        projection: str | None = None,
    ) -> "Axes":
        """Draw obstacles, areas, links and `polygons`, and return the Axes.

        `indices` numbers the polygons, `neighbors` joins their centres, and `radius` and
        `avoid` draw the mesh that such an agent has.

        Each of several `floors` gets a panel in the place of the Axes, and paths that are then
        drawn on those Axes go to the panels. `floor` draws only the floor that has the ground at
        a height, or a range (low, high). 3D Axes, or `projection="3d"`, show the whole in 3D.
        """
        from ..plot.mesh import plot_mesh

        context = context_for(self._snapshot, radius=radius, avoid=avoid)
        layers = {"polygons": polygons, "indices": indices, "neighbors": neighbors}
        return plot_mesh(context, ax, floor=floor, projection=projection, **layers)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the mesh, with its edits and indexes, to one file that `navmesh.load` opens."""
        from ..formats.saved import save_mesh

        save_mesh(self, path)

    def to_geojson(self, file: str | os.PathLike[str] | None = None) -> dict[str, Any]:
        """GeoJSON of the polygons and thin walls, also written to `file` if that is given."""
        from ..formats.export import mesh_to_geojson

        return mesh_to_geojson(self._snapshot, file)

    def to_obj(
        self,
        file: str | os.PathLike[str] | None = None,
        *,
        paths: "Path | Iterable[Path | None] | None" = None,
        up: str | None = None,
    ) -> str:
        """OBJ of the free space and of any `paths` on it, also written to `file` if that is given.

        It is in the mesh's own axes, where a flat map lies at z = 0, unless `up` turns it.
        """
        from ..formats.model_export import exhibit_of, to_obj

        return to_obj(exhibit_of(self.frame, self._snapshot, paths, up), file)

    def to_gltf(
        self,
        file: str | os.PathLike[str] | None = None,
        *,
        paths: "Path | Iterable[Path | None] | None" = None,
        up: str | None = None,
    ) -> bytes:
        """As `to_obj`, in GLB; or in JSON for a `file` that ends in .gltf. Needs the `3d` extra."""
        from ..formats.model_export import exhibit_of, to_gltf

        return to_gltf(exhibit_of(self.frame, self._snapshot, paths, up), file)

    def to_geodataframe(self) -> Any:
        """A row for each polygon and each thin wall, in the map's CRS. Needs the `gis` extra."""
        from ..formats.export import mesh_to_geodataframe

        return mesh_to_geodataframe(self._snapshot)

    def __reduce__(self) -> tuple[Any, ...]:
        return from_state, state_of(self._snapshot, with_cache=True)

    def _repr_png_(self) -> bytes:
        from ..plot.notebook import map_png

        return map_png(self.plot)

    def __repr__(self) -> str:
        size = f"{len(self.polygons)} polygons and {len(self.vertices)} vertices"
        if self.crs is None:
            return f"<NavMesh of {size}>"
        where = " on the globe" if self.frame.globe else ""
        return f"<NavMesh of {size}{where}, in {crs_name(self.crs)}, with lengths in metres>"


def from_state(facts: dict[str, Any], arrays: dict[str, Array]) -> NavMesh:
    """The mesh that `state_of` described, checked before any kernel sees it."""
    return NavMesh(restore(facts, arrays))
