"""The NavMesh class: what it holds, and what it derives."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from ..core.arguments import XY, Names, as_distance, as_positive
from ..core.errors import NavMeshError
from ..crs.names import crs_name
from ..grid.grid import Grid
from ..index.build import build_index
from ..jit.structs import Array
from ..mesh.linework import bounds_of
from ..regions.globe_outline import free_polygons
from ..regions.grids import grid_of
from ..scene.query_context import context_for
from ..scene.restore import restore
from ..scene.serialize import state_of
from ..search.arcs import fill_arcs
from ..surface.floor_plan import plan_of
from ..surface.frame import Upright
from ..surface.shapes import Floor
from .builders import Builders
from .edits import Edits
from .outputs import Outputs
from .path_checks import PathChecks
from .path_queries import PathQueries
from .region_queries import RegionQueries
from .spatial_queries import SpatialQueries


class NavMesh(Builders, PathQueries, RegionQueries, SpatialQueries, Edits, PathChecks, Outputs):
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
                    fill_arcs(agent_mesh.mesh, agent_mesh.corner_graph.arcs)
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
