"""A map as it was built, before any edit."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..core.arguments import XY, as_choice, as_distance
from ..core.atlas import density, to_vectors, unit
from ..core.errors import NavMeshError
from ..core.geometry import rows
from ..crs.frame import Frame
from ..grid.extent import Extent
from ..jit.structs import Array
from ..mesh.build.simplify import simplified
from ..mesh.edit.globe_offset import shrunk_on_globe
from ..mesh.edit.offset import Clearance, shrunk
from ..mesh.edit.seams import Seams, seams_of
from ..mesh.layout import compacted, fan_triangles, selected, sheets_of
from ..mesh.mesh import Mesh, make_mesh
from ..mesh.query.nearest import Nearest, nearest_walls
from ..mesh.query.places import Places, places_of
from ..search.choice import favours_cones
from ..search.cones_first import near_on
from ..search.landmarks import Landmarks
from ..search.survey import make_landmarks
from ..surface.ground import Ground, OnGround, heights_on
from ..surface.nearest import nearest_in_space
from .free_space import FreeSpace

_CONVERSION_ERROR = 0.01  # metres; lon/lat is commonly kept to seven decimals


class BuildOptions(NamedTuple):
    """As the user gave them; see `NavMesh`."""

    agent_radius: Any = 0
    simplify: Any = 0
    islands: Any = "all"
    tolerance: Any = None


@dataclass(frozen=True, eq=False)
class BaseMap:
    map_mesh: Mesh  # all the free space
    base: Mesh  # what the build options leave of it; the same object if that is everything
    landmarks: Landmarks  # of the base
    frame: Frame
    extent: Extent | None
    agent_radius: float
    trimmed: bool  # whether `simplify` or `islands` dropped anything
    gap: float  # gaps up to this size were closed, beyond what the mesh's own tolerance closes
    inset: float = 0.0  # the part of `agent_radius` that `map_mesh` keeps already, as when baked
    named_points: Mapping[str, XY] = field(default_factory=dict)  # in the user's coordinates

    @property
    def ground(self) -> Ground | None:
        """The heights, if the map has any."""
        return self.frame.ground

    def places_of(self, mesh: Mesh, points: Array) -> Places:
        """Locate points on one of the map's meshes."""
        return places_of(_locator(self.frame, mesh), points)

    def nearest(self, mesh: Mesh, points: Array, **options: Any) -> Nearest:
        """The places of a mesh that are nearest to some points off it; options as in `Nearest`."""
        return _nearest(self.frame, mesh, points, **options)

    def lifted(self, mesh: Mesh, polygons: Array, points: Array) -> Array:
        """Pairs in some polygons of a mesh as the map's points, with heights if those have any."""
        if not self.ground:
            return points
        heights = heights_on(self.ground, sheets_of(mesh.layout, polygons), points)
        return np.column_stack([points, heights])

    @property
    def side(self) -> float:
        """The map's longer side, in units of length; on the globe, only roughly."""
        if globe := self.frame.globe:
            extent = np.ptp(unit(to_vectors(rows(self.map_mesh.layout.points))), axis=0)
            return 2 * globe.radius * float(np.linalg.norm(extent))
        x0, y0, x1, y1 = self.map_mesh.layout.bounds.tolist()
        return float(max(x1 - x0, y1 - y0))

    @property
    def tolerance(self) -> float:
        return max(self.gap, self.map_mesh.tolerance)

    @cached_property
    def slack(self) -> float:
        """How far off the mesh a point that was meant to be on it can be."""
        return _slack(self.frame, self.tolerance)

    @cached_property
    def favours_cones(self) -> bool:
        return favours_cones(self.map_mesh)

    @cached_property
    def near(self) -> float:
        return near_on(self.map_mesh)

    @cached_property
    def seams(self) -> Seams | None:
        return seams_of(self.map_mesh) if self.map_mesh.layout.stride else None

    def clearance(self, radius: float, noise: float = 0.0) -> Clearance:
        """How a radius is kept from the map, and from shapes that may be out by `noise`."""
        return Clearance.of(radius, self.map_mesh, max(self.gap, noise))

    def offset(self, radius: float) -> Mesh:
        """The base for a larger radius."""
        wanted = self.clearance(radius)
        # The base's own arcs stick out, so the map's walls are better unless they give more room.
        if not self.trimmed and radius > 1.01 * self.agent_radius:
            return _shrunk(self.map_mesh, self.clearance(radius - self.inset))
        rest = max(wanted.distance - self.agent_radius, wanted.tolerance)
        return _shrunk(self.base, wanted._replace(distance=rest))

    @cached_property
    def untrimmed(self) -> Mesh:
        """The base with all its islands."""
        return _shrunk(self.map_mesh, self.clearance(self.agent_radius - self.inset))

    def kept(self, whole: Mesh) -> Array:
        """Those components of a mesh of the whole map that the base has a part in."""
        return whole.polygons["component"][self.places_of(whole, self._samples).places["polygon"]]

    @cached_property
    def _samples(self) -> Array:
        """A point in each component of the base."""
        corners, areas, polygons = fan_triangles(self.base.layout)
        order = np.argsort(-areas)
        components = self.base.polygons["component"][polygons[order]]
        chosen = order[np.unique(components, return_index=True)[1]]
        return self.lifted(self.base, polygons[chosen], corners[chosen].mean(axis=1))


def _locator(frame: Frame, mesh: Mesh) -> Mesh | OnGround:
    return OnGround(mesh=mesh, ground=frame.ground) if frame.ground else mesh


def _nearest(frame: Frame, mesh: Mesh, points: Array, **options: Any) -> Nearest:
    if frame.ground:
        return nearest_in_space(frame.ground, mesh, points, **options)
    return nearest_walls(mesh, points, lists_ties=1, **options)


def _shrunk(mesh: Mesh, clearance: Clearance) -> Mesh:
    if mesh.globe:
        return shrunk_on_globe(mesh, clearance.distance, mesh.globe)
    return shrunk(mesh, clearance)


def _slack(frame: Frame, tolerance: float) -> float:
    return tolerance if frame.crs is None else max(tolerance, _CONVERSION_ERROR, frame.slack)


def make_base_map(space: FreeSpace, options: BuildOptions) -> BaseMap:
    """Apply the build options."""
    radius = as_distance(options.agent_radius, "agent_radius")
    size, frame = as_distance(options.simplify, "simplify"), space.frame
    gap = space.noise if options.tolerance is None else as_distance(options.tolerance, "tolerance")
    mesh = make_mesh(space.lay_out(gap))
    if not len(mesh.polygons):
        closed = f", once gaps up to the tolerance of {gap:g} are closed" if gap else ""
        raise NavMeshError(f"there is no free space: the obstacles cover the whole map{closed}")
    if size and mesh.layout.stride:
        raise NavMeshError("simplify does not apply where floors lie above one another")
    if size:
        frame.refuse_on_globe("simplify")
    roomy = _shrunk(simplified(mesh, size), Clearance.of(radius, mesh, gap))
    if not len(roomy.polygons):
        raise NavMeshError(f"there is no free space that is agent_radius={radius:g} from the walls")
    base = _with_islands(roomy, options.islands, frame, _slack(frame, max(gap, mesh.tolerance)))
    trimmed = size > 0 or base is not roomy
    landmarks, radius = make_landmarks(base), radius + space.inset
    return BaseMap(
        mesh,
        base,
        landmarks,
        frame,
        space.extent,
        radius,
        trimmed,
        gap,
        space.inset,
        space.named_points,
    )


def _with_islands(mesh: Mesh, islands: Any, frame: Frame, slack: float) -> Mesh:
    components = mesh.polygons["component"]
    if not isinstance(islands, str):
        point = np.array([frame.point(islands, "islands")])
        if (polygon := places_of(_locator(frame, mesh), point).polygons[0]) < 0:
            nearest = _nearest(frame, mesh, point)
            if nearest.distances[0] > slack:
                raise NavMeshError(f"islands must be a point on the mesh, and {islands} is off it")
            polygon = nearest.places.view()["polygon"][0]
        kept = components[polygon]
    elif as_choice(islands, "islands", ("all", "largest")) == "largest":
        corners, areas, polygons = fan_triangles(mesh.layout)
        if mesh.globe:
            areas = areas * density(corners.mean(axis=1))
        kept = np.argmax(np.bincount(components[polygons], areas))
    else:
        return mesh
    if mesh.components == 1:
        return mesh
    return make_mesh(compacted(selected(mesh.layout, np.flatnonzero(components == kept))))
