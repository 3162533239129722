"""Fitting added shapes to what is beside them, so that an edit equals a fresh build."""

from typing import NamedTuple

import numpy as np
import shapely

from ...core.geometry import rows
from ...jit.structs import Array
from ..build.shapes import polygons_of
from ..layout import BLOCKED, PLAIN
from ..linework import Loops
from ..mesh import Mesh
from ..outline import wall_ends, walls_near
from .cover import meeting
from .heaps import heap_outline, heaps_among
from .offset import NO_OUTLINE, Clearance, Outline, moved, outline_along
from .overlay import NO_FOOTPRINTS, Footprints, Overlay, among
from .tangents import ARC_STEP, BULGE, Tight, Turns


class Surroundings(NamedTuple):
    """What shapes are added to."""

    map_mesh: Mesh  # the map's own free space
    base: Mesh  # the part of it that keeps the clearance
    clearance: Clearance
    shapes: Overlay  # all that are on it, as they were given

    def fitted(self, added: Overlay) -> tuple[Footprints, Footprints, Array]:
        """The footprints of some of the shapes, and the triangles that the agent's mesh gains.

        Also the handles of shapes beside them, whose own footprints must be fitted again.
        """
        grows = (added.zones <= PLAIN) & (self.clearance.distance > 0)
        found, notches, again = [], NO_FOOTPRINTS, added.handles[:0]
        if grows.any():
            grown, notches, again = self._grown(added.take(grows))
            found.append(grown)
        if not grows.all():
            flat = added.take(~grows)
            if (gap := float(self.shapes.gaps.max())) > self.map_mesh.tolerance:
                handles = np.unique(flat.handles).tolist()
                flat = flat.plus(*(self._seals(flat.take(flat.handles == h), gap) for h in handles))
                near = meeting(self.shapes.boxes, flat.boxes[flat.zones == BLOCKED], gap)
                again = np.append(again, self.shapes.handles[near & (self.shapes.zones == PLAIN)])
            loops, owners = flat.loops(self.map_mesh.tolerance)
            found.append(Footprints.of(loops, flat.zones[owners], flat.handles[owners]))
        whole = NO_FOOTPRINTS.plus(*found)
        if (lost := ~among(added.handles, whole.handles)).any():  # lines of no length
            empty = Loops(np.zeros((0, 2)), np.zeros(lost.sum() + 1, np.int64))
            whole = whole.plus(Footprints.of(empty, added.zones[lost], added.handles[lost]))
        return whole, notches, again

    def _grown(self, added: Overlay) -> tuple[Footprints, Footprints, Array]:
        distance, shapes = self.clearance.distance, self.shapes
        reach = 2 * BULGE * distance
        walls = walls_near(self.map_mesh, added.boxes + (-reach, -reach, reach, reach))
        numbers = self.map_mesh.edges["corner"][walls]
        here, ahead, behind = _corner_points(self.map_mesh, numbers[numbers >= 0])
        corners = Turns.of(here, here - behind, ahead - here)
        near = meeting(shapes.boxes, added.boxes, reach) & (shapes.zones <= PLAIN)
        others = shapes.take(near & ~among(shapes.handles, added.handles))
        own, owners = self._outline(added)
        theirs, neighbours = self._outline(others)

        # Only the map's walls are there for good, so only they can make a tight gap not matter.
        lasting = wall_ends(self.map_mesh, walls)
        beside = np.vstack([lasting, theirs.loops().edges()])
        facing = np.vstack([beside, own.loops().edges()])
        turns = Turns(*map(np.concatenate, zip(own.turns, theirs.turns, corners, strict=True)))
        tight = self.clearance.tight_gaps(turns, facing, len(lasting))
        first, second = len(own.turns.points), len(own.turns.points) + len(theirs.turns.points)
        anew = tight.take(tight.walls >= len(beside))
        loops = theirs.offsets.searchsorted(anew.between(first, second).corners, "right") - 1
        notches = self._notches(corners, anew.between(second, len(turns.points)))

        zones, handles = added.zones[owners], added.handles[owners]
        found = Footprints.of(
            moved(own, self.clearance.among(facing), tight.between(0, first)), zones, handles
        )
        if (groups := heaps_among(found, own.detours(distance))).any():
            found = self._heaped(found, own, groups, facing)
        return found, notches, others.handles[neighbours[loops]]

    def _heaped(self, single: Footprints, own: Outline, groups: Array, facing: Array) -> Footprints:
        """The footprints with one outline for each heap."""
        found, tolerance = [single.take(groups == 0)], self.map_mesh.tolerance
        for group in np.unique(groups[groups != 0]).tolist():
            heap, shapes = single.take(groups == group), own.take(groups == group)
            outline = heap_outline(shapes, heap.loops(), self.clearance, facing, tolerance)
            found.append(_shared(outline, heap.zones[0], np.unique(heap.handles)))
        return Footprints.plus(*found)

    def _outline(self, shapes: Overlay) -> tuple[Outline, Array]:
        """The outline of some shapes, and the row of each of its loops."""
        if not len(shapes.parts):
            return NO_OUTLINE, shapes.handles
        loops, owners = shapes.loops(self.map_mesh.tolerance)
        outline, kept = outline_along(loops, self.map_mesh.tolerance)
        return outline, owners[kept]

    def _seals(self, own: Overlay, gap: float) -> Overlay:
        """Slivers that close the small gaps between a shape and its neighbours."""
        tolerance, zone, zones = self.map_mesh.tolerance, own.zones[0], self.shapes.zones
        # An obstacle is not sealed to a door, which may be open.
        kin = zones > PLAIN if zone > PLAIN else zones <= zone
        others = self.shapes.take(kin & meeting(self.shapes.boxes, own.boxes, gap))
        walls = walls_near(self.map_mesh, own.boxes + (-gap, -gap, gap, gap))
        ours = own.loops(tolerance)[0].edges().reshape(-1, 2, 2)
        theirs = np.vstack([wall_ends(self.map_mesh, walls), others.loops(tolerance)[0].edges()])
        seals = _slivers(ours, theirs.reshape(-1, 2, 2), others.gaps.max() + tolerance, tolerance)
        return Overlay.of(polygons_of(seals) if zone > PLAIN else seals, zone, own.handles[0])

    def _notches(self, corners: Turns, tight: Tight) -> Footprints:
        """The tips to cut off the arcs of the map's corners, where they face new walls closely."""
        reach, found = self.clearance.distance, []
        for corner, angle in zip(*tight.distinct(), strict=True):
            here, out = corners.points[corner], corners.normals[corner] * np.exp(1j * angle)
            touch, near = here + reach * out, reach * ARC_STEP
            box = np.array([touch.real, touch.imag] * 2) + near * np.array([-1, -1, 1, 1])
            numbers = self.base.edges["corner"][walls_near(self.base, box)]
            for tip, *ends in np.column_stack(_corner_points(self.base, numbers[numbers >= 0])):
                past = ((np.array([tip, *ends]) - touch) / out).real
                on_arc = abs(tip - here) <= 1.001 * BULGE * reach
                if on_arc and past[0] > self.base.tolerance and past[1:].max() < 0:
                    cuts = tip + (np.array(ends) - tip) * past[0] / (past[0] - past[1:])
                    found.append(rows(np.array([tip, cuts[1], cuts[0]])))
        if not found:
            return NO_FOOTPRINTS
        plain = np.full(len(found), PLAIN)
        return Footprints.of(Loops(np.vstack(found), 3 * np.arange(len(found) + 1)), plain, plain)


def _shared(outline: Loops, zone: int, members: Array) -> Footprints:
    """The footprints of shapes that have one outline."""
    handles = np.append(np.full(len(outline.offsets) - 1, members[0]), members[1:])
    offsets = np.append(outline.offsets, np.full(len(members) - 1, outline.offsets[-1]))
    zones, groups = np.full_like(handles, zone), np.full_like(handles, members[0])
    return Footprints.of(Loops(outline.points, offsets), zones, handles, groups)


def _corner_points(mesh: Mesh, numbers: Array) -> list[Array]:
    """Some corners, and the points ahead of and behind them, as complex numbers."""
    corners = mesh.corners.take(numbers)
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
