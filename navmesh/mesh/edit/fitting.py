"""Fitting added shapes to what is beside them, so that an edit equals a fresh build."""

from typing import NamedTuple

import numpy as np
import shapely

from ...core.geometry import rows
from ...jit.structs import Array
from ..boxes import boxes_of_segments
from ..build.shapes import polygons_of
from ..layout import BLOCKED, PLAIN
from ..linework import Loops
from ..mesh import Mesh
from ..outline import sheets_of_edges, wall_ends, walls_near
from .cover import meeting
from .globe_offset import grown_on_globe
from .heaps import heap_outline, heaps_among
from .offset import NO_OUTLINE, Clearance, Outline, moved, outline_along, swept
from .overlay import NO_FOOTPRINTS, Footprints, Overlay, among
from .seams import Seams, carried
from .tangents import ARC_STEP, BULGE, NO_TIGHT, Tight, Turns


class Surroundings(NamedTuple):
    """What shapes are added to."""

    map_mesh: Mesh  # the map's own free space
    base: Mesh  # the part of it that keeps the clearance
    clearance: Clearance
    shapes: Overlay  # all that are on it, as they were given
    seams: Seams | None  # of the map, if it has sheets

    def fitted(self, added: Overlay) -> tuple[Footprints, Footprints, Array]:
        """The footprints of some of the shapes, and the triangles that the agent's mesh gains.

        Also the handles of shapes beside them, whose own footprints must be fitted again.
        """
        grows = (added.zones <= PLAIN) & (self.clearance.distance > 0)
        found, notches, again = [], NO_FOOTPRINTS, added.handles[:0]
        if grows.any() and (globe := self.map_mesh.globe):
            loops, owners = (growing := added.take(grows)).loops(self.map_mesh.tolerance)
            loops, sources = grown_on_globe(loops, self.clearance.distance, globe)
            found.append(_footprints(loops, growing, owners[sources]))
        elif grows.any():
            grown, notches, again = self._grown(added.take(grows))
            found.append(grown)
        if not grows.all():
            flat = added.take(~grows)
            if (gap := float(self.shapes.gaps.max())) > self.map_mesh.tolerance:
                keys = flat.handles << 32 | flat.sheets
                flat = flat.plus(*(self._seals(flat.take(keys == k), gap) for k in np.unique(keys)))
                near = meeting(self.shapes.boxes, flat.boxes[flat.zones == BLOCKED], gap)
                again = np.append(again, self.shapes.handles[near & (self.shapes.zones == PLAIN)])
            loops, owners = flat.loops(self.map_mesh.tolerance)
            found.append(_footprints(loops, flat, owners))
        whole = NO_FOOTPRINTS.plus(*found)
        if (lost := ~among(added.handles, whole.handles)).any():  # lines of no length
            empty = Loops(np.zeros((0, 2)), np.zeros(lost.sum() + 1, np.int64))
            whole = whole.plus(Footprints.of(empty, added.zones[lost], added.handles[lost]))
        return whole, notches, again

    def _grown(self, added: Overlay) -> tuple[Footprints, Footprints, Array]:
        distance, shapes = self.clearance.distance, self.shapes
        reach = 2 * BULGE * distance
        walls = walls_near(
            self.map_mesh, added.boxes + (-reach, -reach, reach, reach), added.sheets
        )
        lasting = wall_ends(self.map_mesh, walls)
        near = meeting(shapes.boxes, added.boxes, reach) & (shapes.zones <= PLAIN)
        near &= ~among(shapes.handles, added.handles)
        own, owners = self._outline(added)
        is_convex = len(owners) == 1 and own.turns.angles.max() <= 0
        if is_convex and not (self.seams or near.any() or _any_near(lasting, added.boxes, reach)):
            alone = moved(own, self.clearance.among(lasting[:0]), NO_TIGHT)  # it faces no gap
            return _footprints(alone, added, owners), NO_FOOTPRINTS, added.handles[:0]
        numbers, others = self.map_mesh.edges["corner"][walls], shapes.take(near)
        here, ahead, behind = _corner_points(self.map_mesh, numbers[numbers >= 0])
        corners = Turns.of(here, here - behind, ahead - here)
        theirs, neighbours = self._outline(others)

        # Only the map's walls are there for good, so only they can make a tight gap not matter.
        beside = np.vstack([lasting, theirs.loops().edges()])
        facing = np.vstack([beside, own.loops().edges()])
        turns = Turns(*map(np.concatenate, zip(own.turns, theirs.turns, corners, strict=True)))
        tight = self.clearance.tight_gaps(turns, facing, 0 if self.seams else len(lasting))
        first, second = len(own.turns.points), len(own.turns.points) + len(theirs.turns.points)
        anew = tight.take(tight.walls >= len(beside))
        loops = theirs.offsets.searchsorted(anew.between(first, second).corners, "right") - 1
        sheets = sheets_of_edges(self.map_mesh, walls[numbers >= 0])
        notches = self._notches(corners, sheets, anew.between(second, len(turns.points)))

        distance, tight = self.clearance.among(facing), tight.between(0, first)
        found = _footprints(moved(own, distance, tight), added, owners)
        if self.seams:
            found = _across_seams(self.seams, found, own, distance, tight)
        elif (groups := heaps_among(found, own.detours(self.clearance.distance))).any():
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
        kin &= self.shapes.sheets == own.sheets[0]
        others = self.shapes.take(kin & meeting(self.shapes.boxes, own.boxes, gap))
        walls = walls_near(self.map_mesh, own.boxes + (-gap, -gap, gap, gap), own.sheets)
        ours = own.loops(tolerance)[0].edges().reshape(-1, 2, 2)
        theirs = np.vstack([wall_ends(self.map_mesh, walls), others.loops(tolerance)[0].edges()])
        seals = _slivers(ours, theirs.reshape(-1, 2, 2), others.gaps.max() + tolerance, tolerance)
        seals = polygons_of(seals) if zone > PLAIN else seals
        return Overlay.of(seals, zone, own.handles[0], sheets=own.sheets[0])

    def _notches(self, corners: Turns, sheets: Array, tight: Tight) -> Footprints:
        """The tips to cut off the arcs of the map's corners, where they face new walls closely."""
        reach, found, lying = self.clearance.distance, [], []
        for corner, angle in zip(*tight.distinct(), strict=True):
            here, out = corners.points[corner], corners.normals[corner] * np.exp(1j * angle)
            touch, near = here + reach * out, reach * ARC_STEP
            box = np.array([touch.real, touch.imag] * 2) + near * np.array([-1, -1, 1, 1])
            numbers = self.base.edges["corner"][walls_near(self.base, box, sheets[corner])]
            for tip, *ends in np.column_stack(_corner_points(self.base, numbers[numbers >= 0])):
                past = ((np.array([tip, *ends]) - touch) / out).real
                on_arc = abs(tip - here) <= 1.001 * BULGE * reach
                if on_arc and past[0] > self.base.tolerance and past[1:].max() < 0:
                    cuts = tip + (np.array(ends) - tip) * past[0] / (past[0] - past[1:])
                    found.append(rows(np.array([tip, cuts[1], cuts[0]])))
                    lying.append(sheets[corner])
        if not found:
            return NO_FOOTPRINTS
        plain = np.full(len(found), PLAIN)
        loops = Loops(np.vstack(found), 3 * np.arange(len(found) + 1))
        return Footprints.of(loops, plain, plain, sheets=np.array(lying))


def _any_near(walls: Array, boxes: Array, reach: float) -> bool:
    return bool(meeting(boxes_of_segments(walls), boxes, reach).any())


def _footprints(loops: Loops, shapes: Overlay | Footprints, rows: Array) -> Footprints:
    return Footprints.of(
        loops, shapes.zones[rows], shapes.handles[rows], sheets=shapes.sheets[rows]
    )


def _across_seams(
    seams: Seams, found: Footprints, own: Outline, distance: float, tight: Tight
) -> Footprints:
    """The footprints, where a loop that meets a seam gives way to its shape and its pieces."""
    quads, vertices = swept(own, distance, tight)
    loops = own.offsets.searchsorted(vertices, "right") - 1
    # An outline that lay along a seam would shut it.
    rings, sheets, quad_of = carried(seams, quads, found.sheets[loops], 8 * seams.slack)
    meets = np.zeros(len(found.zones), bool)
    meets[loops[quad_of[(rings.points.reshape(-1, 8) != quads[quad_of]).any(axis=1)]]] = True
    pieces = _footprints(rings, found, loops[quad_of])._replace(sheets=sheets)
    shapes = _footprints(own.loops(), found, np.arange(len(meets)))
    return found.take(~meets).plus(shapes.take(meets), pieces.take(meets[loops[quad_of]]))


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
