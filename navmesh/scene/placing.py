"""Putting the ends of queries on an agent's mesh."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..core.runs import norms
from ..jit.structs import Array
from ..mesh.edit.tangents import BULGE
from ..mesh.layout import sheets_of
from ..mesh.mesh import Mesh
from ..mesh.query.nearest import nearest_walls
from ..mesh.query.places import Places, given_points, places_of
from ..mesh.query.probe import PLACE, Probe
from ..mesh.query.settle import LOST, MARGIN, ON, SNAPPED, WEDGED, Settling, settle_all
from ..surface.ground import OnGround
from .agent_mesh import AgentMesh
from .base_map import BaseMap
from .snapshot import Snapshot


class Endpoints(NamedTuple):
    """One end of each of some rows. Rows with the same point may share its places."""

    given: Array
    states: Array  # ON, SNAPPED, MARGIN, WEDGED or LOST
    located: Places
    point_of: Array  # each row's point in `located`
    in_order: bool = False  # whether each row has the point of its own number

    @staticmethod
    def at(located: Places, dimensions: int) -> "Endpoints":
        """A row for each of some located points."""
        states = np.where(located.counts > 0, ON, LOST).astype(np.int8)
        return Endpoints(located.points(dimensions), states, located, np.arange(len(states)), True)

    def take(self, rows: Array) -> "Endpoints":
        given = self.given.take(rows, axis=0)
        return Endpoints(given, self.states[rows], self.located, self.point_of[rows])

    @property
    def places(self) -> Places:
        """The places of each row."""
        return self.located if self.in_order else self.located.take(self.point_of)

    @property
    def moved(self) -> Array:
        """Each row's point on the mesh, or as given if it has none."""
        if not self.states.any() and self.given.shape[1] == 2:
            return self.given.copy()
        points = self.places.points(self.given.shape[1])
        return np.where(self.states[:, None] <= MARGIN, points, self.given)


class Placer:
    """Places points on one agent mesh."""

    def __init__(self, snapshot: Snapshot, agent_mesh: AgentMesh, avoid: frozenset[str]) -> None:
        self.snapshot, self.agent_mesh, self.avoid = snapshot, agent_mesh, avoid
        self.mesh, self.radius, self.base_map = (
            agent_mesh.mesh,
            agent_mesh.radius,
            snapshot.base_map,
        )
        ground = self.base_map.ground
        self.locator: Any = (
            OnGround(mesh=self.mesh, ground=ground) if ground else agent_mesh.index or self.mesh
        )
        # Whether a point that is off the mesh may count as on it.
        self.is_lenient = self.radius > 0 or self.base_map.slack > self.mesh.tolerance

    @cached_property
    def real_mesh(self) -> Mesh:
        """The real free space."""
        return self.snapshot.real_mesh_for(self.avoid).mesh

    def place(self, points: Array, snap: float = 0.0, workers: int = 1) -> Endpoints:
        """Locate points, and move those that are off the mesh onto it where they may be."""
        located, states = places_of(self.locator, points, workers), np.zeros(len(points), np.int8)
        if len(off := (located.counts == 0).nonzero()[0]):
            states[off] = LOST
            if snap or self.is_lenient:
                places, states[off] = self._settle(points[off], max(snap, self.base_map.slack))
                found = states[off] <= MARGIN
                located = _joined(located, places[found], off[found])
        return Endpoints(points, states, located, np.arange(len(points)), True)

    def stands(self, points: Array) -> Places:
        """Where the agent can stand within its radius of each point: on every side of a wall."""
        ends = self.place(points)
        off = np.flatnonzero(ends.states > MARGIN)
        if not (len(off) and self.radius):
            return ends.located
        real = Placer(self.snapshot, self.snapshot.real_mesh_for(self.avoid), self.avoid)
        sides = real.place(points[off]).located
        origins = given_points(sides.places, points.shape[1])
        reach, walls = BULGE * self.radius + self.base_map.slack, [self.real_mesh]
        places, states = _settled(
            self.base_map, self.mesh, walls, origins, 0.0, reach, sides.places["polygon"]
        )
        return _joined(ends.located, places[states <= MARGIN], off[sides.owners[states <= MARGIN]])

    def are_covered(self, ends: Endpoints) -> Array:
        """Which rows are lost only because of an added obstacle or an avoided area."""
        covered = ends.states == LOST
        if covered.any():
            bare = self.agent_mesh.laid()
            placer = Placer(Snapshot.of(self.base_map), bare, frozenset())
            covered[covered] = placer.place(ends.given[covered]).states != LOST
        return covered

    def are_dropped(self, points: Array) -> Array:
        """Which points are in a part of the map that `islands` dropped."""
        if not self.base_map.trimmed:
            return np.zeros(len(points), bool)
        map_mesh, base_map = self.base_map.map_mesh, self.base_map
        polygons = base_map.places_of(map_mesh, points).polygons
        inside = polygons >= 0
        dropped = inside & ~np.isin(
            map_mesh.polygons["component"][polygons], base_map.kept(map_mesh)
        )
        if base_map.agent_radius:  # a door that is too narrow parts islands too
            whole = base_map.untrimmed
            places, states = _settled(base_map, whole, [map_mesh], points[inside], 0.0, math.inf)
            parts = whole.polygons["component"][places["polygon"]]
            dropped[inside] |= (states != LOST) & ~np.isin(parts, base_map.kept(whole))
        return dropped

    def _settle(self, points: Array, snap: float) -> tuple[Array, Array]:
        walls = [
            self.real_mesh,
            self.snapshot.real_mesh_for(frozenset()).mesh,
            self.base_map.map_mesh,
        ]
        radius = self.radius - self.base_map.inset
        places, states = _settled(self.base_map, self.mesh, walls, points, radius, snap)
        if self.base_map.trimmed:
            states[states == WEDGED] = LOST
            if snap > self.base_map.slack and len(lost := np.flatnonzero(states == LOST)):
                rows = lost[self.are_dropped(points[lost])]  # they have no side to keep to
                places[rows], states[rows] = _settled(
                    self.base_map, self.mesh, [self.mesh], points[rows], 0.0, snap
                )
        return places, states


def wall_distances(base_map: BaseMap, mesh: Mesh, points: Array) -> Array:
    """How far some points are from the walls of a mesh, and not from those of other floors."""
    if not base_map.ground:
        return nearest_walls(mesh, points).distances
    on = base_map.places_of(mesh, points).counts > 0
    distances = np.empty(len(points))
    walls = _settled(base_map, mesh, [mesh], points[on], 0.0, math.inf)[0]
    distances[on] = norms(given_points(walls) - points[on, :2])
    distances[~on] = base_map.nearest(mesh, points[~on]).distances
    return distances


def _settled(
    base_map: BaseMap,
    mesh: Mesh,
    walls: list[Mesh],
    points: Array,
    radius: float,
    snap: float,
    sides: Array | None = None,
) -> tuple[Array, Array]:
    """Run `settle_all`, with one mesh of walls or its three."""
    real_mesh, open_mesh, map_mesh = (walls * 3)[:3]
    job = Settling(mesh=mesh, real_mesh=real_mesh, open_mesh=open_mesh, map_mesh=map_mesh)
    job.points, job.radius, job.snap = points[:, :2], radius, snap
    job.places, job.states = np.zeros(len(points), PLACE), np.empty(len(points), np.int8)
    if sides is not None:
        job.sides = sides
    if not base_map.ground:
        settle_all(job, Probe.of_thread())
        return job.places, job.states
    polygons = base_map.places_of(map_mesh, points).polygons
    astray = np.flatnonzero(polygons < 0) if sides is None else np.zeros(0, int)
    job.points = job.points.copy()
    job.points["x"][astray], job.sheets = np.nan, sheets_of(map_mesh.layout, polygons)
    settle_all(job, Probe.of_thread())
    found = job.places[rows := np.flatnonzero(job.states <= MARGIN)]
    job.places["z"][rows] = base_map.lifted(mesh, found["polygon"], given_points(found))[:, 2]
    if len(astray):  # they are on no floor, so any will do
        near = base_map.nearest(mesh, points[astray])
        close = near.distances[near.owners.view()] <= snap
        rows = astray[near.owners.view()[close]]
        job.places[rows], job.states[rows] = near.places.view()[close], SNAPPED
    return job.places, job.states


def _joined(located: Places, places: Array, owners: Array) -> Places:
    """Located points with more places."""
    every = np.concatenate([located.places.view(np.float64), places.view(np.float64)]).view(PLACE)
    return Places.of(every, np.append(located.owners, owners), len(located.offsets) - 1)
