"""Fitting added shapes to what is beside them, so that an edit equals a fresh build."""

from typing import NamedTuple

import numpy as np
import shapely

from ...core.geometry import rows
from ...jit.structs import Array
from ..build.shapes import loops_around, polygons_of
from ..layout import BLOCKED
from ..mesh import Mesh
from ..outline import wall_ends, walls_near
from .offset import Clearance, grown, turns_of
from .patch import NO_OVERLAY, Overlay
from .tangents import ARC_STEP, BULGE, Turns


class Surroundings(NamedTuple):
    """What shapes are added to."""

    map_mesh: Mesh  # the map's own free space
    base: Mesh  # the part of it that keeps the clearance
    clearance: Clearance
    shapes: Overlay  # all that are on it, as they were given

    def fitted(self, added: Overlay, kept: Overlay) -> tuple[Overlay, Array]:
        """Some of the shapes as the agent meets them, and the triangles that its mesh gains.

        Obstacles beside the added ones may come again, in place of those in `kept`.
        """
        found, notches, handles = [NO_OVERLAY], [], np.unique(added.handles).tolist()
        for handle in handles:
            own = self.shapes.take(self.shapes.handles == handle)
            if own.zones[0] != BLOCKED or not self.clearance.distance:
                found += [own, own.like(self._seals(own))]
                continue
            loops = loops_around(own.parts, self.map_mesh.tolerance)
            walls, others = self._beside(own, 2 * BULGE * self.clearance.distance)
            facing = np.vstack([wall_ends(self.map_mesh, walls), self._edges(others.parts)])
            found.append(own.like(grown(loops, self.clearance, facing)))
            notches += self._notches(walls, loops.edges())
            for other in np.setdiff1d(np.intersect1d(others.handles, kept.handles), handles):
                theirs = loops_around(
                    others.parts[others.handles == other], self.map_mesh.tolerance
                )
                if len(self.clearance.tight_gaps(turns_of(theirs)[0], loops.edges())[0]):
                    handles.append(other)
        return Overlay.plus(*found), np.array(notches).reshape(-1, 3, 2)

    def _edges(self, parts: Array) -> Array:
        return loops_around(parts, self.map_mesh.tolerance).edges()

    def _beside(self, own: Overlay, reach: float) -> tuple[Array, Overlay]:
        """The map's walls near a shape, and the shapes of its kind there, with itself."""
        low, high = own.boxes[:, :2].min(axis=0) - reach, own.boxes[:, 2:].max(axis=0) + reach
        others = self.shapes.near(low, high)
        others = others.take((others.zones == BLOCKED) == (own.zones[0] == BLOCKED))
        return walls_near(self.map_mesh, np.append(low, high)), others

    def _seals(self, own: Overlay) -> Array:
        """Slivers that close the small gaps between a shape and its neighbours."""
        tolerance, gap = self.map_mesh.tolerance, float(self.shapes.gaps.max())
        if gap <= tolerance:
            return own.parts[:0]
        walls, others = self._beside(own, gap)
        ours = self._edges(own.parts).reshape(-1, 2, 2)
        theirs = np.vstack([wall_ends(self.map_mesh, walls), self._edges(others.parts)])
        seals = _slivers(ours, theirs.reshape(-1, 2, 2), others.gaps.max() + tolerance, tolerance)
        return seals if own.zones[0] == BLOCKED else polygons_of(seals)

    def _notches(self, walls: Array, facing: Array) -> list[Array]:
        """The tips to cut off the arcs of the map's corners, where they face new walls closely."""
        numbers = self.map_mesh.edges["corner"][walls]
        here, ahead, behind = _corner_points(self.map_mesh, numbers[numbers >= 0])
        turns, reach, found = (
            Turns.of(here, here - behind, ahead - here),
            self.clearance.distance,
            [],
        )
        for corner, angle in zip(*self.clearance.tight_gaps(turns, facing), strict=True):
            out = turns.normals[corner] * np.exp(1j * angle)
            touch, near = here[corner] + reach * out, reach * ARC_STEP
            box = np.array([touch.real, touch.imag] * 2) + near * np.array([-1, -1, 1, 1])
            numbers = self.base.edges["corner"][walls_near(self.base, box)]
            for tip, *ends in np.column_stack(_corner_points(self.base, numbers[numbers >= 0])):
                past = ((np.array([tip, *ends]) - touch) / out).real
                on_arc = abs(tip - here[corner]) <= 1.001 * BULGE * reach
                if on_arc and past[0] > self.base.tolerance and past[1:].max() < 0:
                    cuts = tip + (np.array(ends) - tip) * past[0] / (past[0] - past[1:])
                    found.append(rows(np.array([tip, cuts[1], cuts[0]])))
        return found


def _corner_points(mesh: Mesh, numbers: Array) -> list[Array]:
    """Some corners, and the points ahead of and behind them, as complex numbers."""
    corners = mesh.corners[numbers]
    return [corners[f"{side}x"] + 1j * corners[f"{side}y"] for side in ("", "ahead_", "behind_")]


def _slivers(ours: Array, theirs: Array, gap: float, tolerance: float) -> Array:
    """For each pair of segments with a gap at some end, the shape that fills it."""
    lines = shapely.linestrings(ours), shapely.linestrings(theirs)
    one, other = shapely.STRtree(lines[1]).query(lines[0], "dwithin", gap)
    ends = shapely.points(np.hstack([ours[one], theirs[other]]))
    across = np.column_stack([lines[1][other]] * 2 + [lines[0][one]] * 2)
    bridges = shapely.shortest_line(ends, across)
    lengths = shapely.length(bridges)
    bridges[lengths > gap] = None
    needed = ((lengths > tolerance) & (lengths <= gap)).any(axis=1)
    return shapely.convex_hull(shapely.geometrycollections(bridges[needed]))
