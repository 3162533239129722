"""Room for an agent's radius: every wall moves into free space, and corners become arcs.

The moved loops enclose the free space less a rectangle along each wall and a wedge at each
corner, so the winding number sorts out where they overlap. Arcs lie outside the true circle.
"""

from typing import NamedTuple

import numpy as np

from ...core.geometry import rows
from ...core.runs import gathered, offsets_of
from ...jit.structs import Array
from ..build.merge import build_layout
from ..linework import Linework, Loops, check_size, first_copies, successors
from ..mesh import Mesh, make_mesh
from ..outline import outline_of, sheets_of_edges, wall_order
from .cusps import DETOUR, INNER, OUTER, without_detours
from .seams import less_quads, outlines_of_sheets, seams_of
from .tangents import ARC_STEP, NO_TIGHT, Tight, Turns, has_exact_gap, tight_gaps

_GIVE = 4e-10  # of the radius


class Clearance(NamedTuple):
    """How a radius is kept. Walls move a hair less if that keeps a gap of exactly twice it open."""

    distance: float  # that walls move at least
    give: float  # the hair
    tolerance: float  # of the offset mesh, which must be finer than the hair

    @staticmethod
    def of(radius: float, mesh: Mesh, noise: float) -> "Clearance":
        """For a mesh whose coordinates may be out by `noise`."""
        if radius <= 4 * mesh.tolerance:
            return Clearance(0.0, 0.0, mesh.tolerance)
        finest = 32 * float(np.spacing(np.abs(mesh.layout.bounds).max()))
        tolerance = min(mesh.tolerance, max(_GIVE / 8 * radius, finest))
        give = min(max(_GIVE * radius, 4 * tolerance, min(noise, 1e-3 * radius)), radius / 2)
        return Clearance(radius - give, give, tolerance)

    def among(self, walls: Array) -> float:
        """How far some walls move, which are rows of (x0, y0, x1, y1)."""
        radius = self.distance + self.give
        exact = len(walls) and has_exact_gap(walls, radius, 4 * self.give)
        return self.distance if exact else radius + self.tolerance / 2  # noding may take that

    def tight_gaps(self, turns: Turns, walls: Array, lasting: int) -> Tight:
        return tight_gaps(turns, walls, lasting, self.distance, self.give / 4)


class Outline(NamedTuple):
    """Loops with no repeated points, and how they turn."""

    turns: Turns
    offsets: Array
    shorter: Array  # the length of the shorter wall at each vertex
    given: Array  # the vertices, where a post still has its length

    def loops(self) -> Loops:
        return Loops(rows(self.turns.points), self.offsets)

    def take(self, chosen: Array) -> "Outline":
        """The loops that are true in `chosen`."""
        vertices, offsets = gathered(self.offsets, np.flatnonzero(chosen))
        turns = Turns(*(column[vertices] for column in self.turns))
        return Outline(turns, offsets, self.shorter[vertices], self.given[vertices])

    def is_detour(self, distance: float) -> Array:
        """The inner corners whose walls are too short to meet when moved.

        There the moved loop goes back to the vertex and out again.
        """
        turn = self.turns.angles
        overlap = distance * np.maximum(np.tan(turn / 2), np.sin(turn))
        return (turn > 0) & (2 * overlap > self.shorter)

    def grain(self) -> float:
        """How far a typical wall can move before it crosses others."""
        starts, points = self.offsets[:-1], self.turns.points
        lengths = np.abs(points[successors(self.offsets)] - points)
        # A convex loop never crosses itself. Loops come in the order of a space-filling curve.
        is_convex = np.maximum.reduceat(self.turns.angles, starts) <= 0
        apart = np.abs(np.diff(points[starts], prepend=np.inf, append=np.inf))
        room = np.where(is_convex, np.minimum(apart[1:], apart[:-1]) / 2, 0)
        return float(np.median(np.maximum(lengths, room.repeat(np.diff(self.offsets)))))

    def detours(self, distance: float) -> Array:
        """How many each loop has."""
        return np.add.reduceat(self.is_detour(distance), self.offsets[:-1], dtype=np.int64)


def outline_along(loops: Loops, tolerance: float) -> tuple[Outline, Array]:
    """The outline, and which loops are in it: one that has no length is not."""
    z = np.ascontiguousarray(loops.points).view(np.complex128)[:, 0]
    keep = z != z[successors(loops.offsets)]
    counts = np.add.reduceat(keep, loops.offsets[:-1], dtype=np.int64)
    z, offsets = z[keep], offsets_of(counts[counts > 0])
    following = successors(offsets)
    leaving = z[following] - z
    arriving = np.empty_like(leaving)
    arriving[following] = leaving
    shorter = np.minimum(np.abs(arriving), np.abs(leaving))
    # A post is a tiny wall, even on another wall, but is offset as the point that it stands for.
    is_post = (arriving == -leaving) & (shorter < 5 * tolerance)
    points = np.where(is_post, np.minimum(z, z[following]), z)
    return Outline(Turns.of(points, arriving, leaving), offsets, shorter, z), counts > 0


_NO_WALLS = np.zeros((0, 4))
NO_OUTLINE = outline_along(Loops(np.zeros((0, 2)), np.zeros(1, np.int64)), 0)[0]


def shrunk(mesh: Mesh, clearance: Clearance, beside: Array = _NO_WALLS) -> Mesh:
    """The part of a mesh that keeps a clearance from its walls.

    Tight gaps also stay open toward the walls `beside` it, which are rows of (x0, y0, x1, y1).
    """
    left, step = clearance.distance, 0.0
    while left > 0 and len(mesh.polygons):
        outline = outline_along(outline_of(mesh), mesh.tolerance)[0]
        # One long step over fine detail makes loops cross very often. Short steps wear the
        # detail away first, and add up to the same result. They keep the first one's tangents.
        tight = NO_TIGHT
        if not step:
            walls = np.vstack([outline.loops().edges(), beside])
            lasting = len(walls) - len(beside)
            if mesh.layout.stride:  # a wall may be on another floor, and storeys are often alike
                walls, lasting = walls[np.unique(first_copies(walls))], 0
            tight = clearance.tight_gaps(outline.turns, walls, lasting)
            left = clearance.among(walls)
        step = max(3 * step, 2 * outline.grain(), left / 100)
        step = left if left < 2 * step else step
        lines = _room(mesh, outline, step, tight)
        mesh = make_mesh(build_layout(lines, mesh.layout.bounds, clearance.tolerance))
        left -= step
    return mesh


def _room(mesh: Mesh, outline: Outline, distance: float, tight: Tight) -> Linework:
    """What is left of a mesh when its outline has moved."""
    if not mesh.layout.stride:
        return moved(outline, distance, tight).linework(0)
    quads, vertices = swept(outline, distance, tight)
    walls = np.argsort(wall_order(mesh).positions)[-len(outline.given) :]
    sheets = sheets_of_edges(mesh, walls[vertices])
    return less_quads(outlines_of_sheets(mesh), seams_of(mesh), quads, sheets)


def swept(outline: Outline, distance: float, tight: Tight) -> tuple[Array, Array]:
    """The quads between the loops and their moved copies, as `carried` takes them.

    Also the vertex that each starts at. Their rays are all but square to the walls.
    """
    detour = outline.is_detour(distance) | (outline.turns.angles > ARC_STEP)
    points, vertex, firsts = moved_points(outline.turns, detour, distance, tight)
    sources, following = outline.turns.points[vertex], successors(firsts[outline.offsets])
    quads = np.column_stack([points, points[following], sources[following], sources])
    real = (quads[:, 0] != quads[:, 3]) & (quads[:, 1] != quads[:, 2])
    return quads[real].view(np.float64), vertex[real]


def moved(outline: Outline, distance: float, tight: Tight) -> Loops:
    """Each loop moved to its left, with a tangent across each tight gap."""
    detour = outline.is_detour(distance)
    points, vertex, firsts = moved_points(outline.turns, detour, distance, tight)
    loops = Loops(rows(points), firsts[outline.offsets])
    if not detour.any():
        return loops
    kinds = np.where(outline.turns.angles > 0, INNER, OUTER)[vertex]
    kinds[firsts[:-1][detour]] = DETOUR
    return without_detours(loops, kinds)


def moved_points(
    turns: Turns, detour: Array, distance: float, tight: Tight
) -> tuple[Array, Array, Array]:
    """The points, the vertex that each comes from, and each vertex's first."""
    turn = turns.angles
    counts = np.where(detour, 3, turns.steps)
    firsts = offsets_of(counts)
    check_size(int(firsts[-1]), "the map, with arcs for the radius,")
    vertex = np.repeat(np.arange(len(turn)), counts)
    k = np.arange(firsts[-1]) - firsts[vertex]
    begin = turns.tangent(vertex, k)
    if len(tight.corners):
        corners, angles = tight.distinct()
        vertex, k, begin = map(np.append, (vertex, k, begin), (corners, 0 * corners, angles))
        order = np.lexsort((np.abs(begin), vertex))
        vertex, k, begin = vertex[order], k[order], begin[order]
        firsts = np.searchsorted(vertex, np.arange(len(firsts)))
    # A point is where the tangents at two angles meet.
    end = np.where(np.diff(vertex, append=-1) == 0, np.roll(begin, -1), turn[vertex])
    reach = np.where(detour[vertex], np.abs(k - 1), 1 / np.cos((end - begin) / 2))
    angle = np.where(detour[vertex], k * turn[vertex] / 2, (begin + end) / 2)
    points = turns.points[vertex] + distance * reach * turns.normals[vertex] * np.exp(1j * angle)
    return points, vertex, firsts
