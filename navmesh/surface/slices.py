"""Convex shapes cut up so that each part lies in one plane of the ground, or within some heights.

A segment counts as a shape with two corners.
"""

from typing import NamedTuple

import numpy as np

from ..core.geometry import rows
from ..core.runs import gathered, norms, offsets_of
from ..jit.structs import Array
from ..mesh.layout import Layout, sheets_of
from ..mesh.linework import successors
from ..mesh.mesh import Mesh
from ..mesh.outline import sheets_of_edges, wall_ends
from .ground import Ground, planes_on
from .planes import heights_in
from .stacks import pairs_near, stack_of, widened


class Slices(NamedTuple):
    """Slice i has the corners `offsets[i]` to `offsets[i + 1]`, of which there is at least one."""

    points: Array
    offsets: Array
    owners: Array  # what each is a part of

    @staticmethod
    def of_segments(starts: Array, ends: Array) -> "Slices":
        points = np.stack([starts, ends], axis=1).reshape(-1, starts.shape[1])
        return Slices(points, 2 * np.arange(len(starts) + 1), np.arange(len(starts)))

    @staticmethod
    def of_polygons(layout: Layout, polygons: Array) -> "Slices":
        edges, offsets = gathered(layout.offsets, polygons)
        return Slices(rows(layout.points)[layout.starts[edges]], offsets, polygons)

    def take(self, chosen: Array) -> "Slices":
        """Some of the slices, by number."""
        corners, offsets = gathered(self.offsets, chosen)
        return Slices(self.points[corners], offsets, self.owners[chosen])

    def spread(self, values: Array) -> Array:
        """A value for each slice, at each of its corners."""
        return values.repeat(np.diff(self.offsets), axis=0)

    def limits(self) -> tuple[Array, Array]:
        """The least and the greatest coordinates of each slice."""
        firsts = self.offsets[:-1]
        return np.minimum.reduceat(self.points, firsts), np.maximum.reduceat(self.points, firsts)

    def sides(self) -> tuple[Array, Array]:
        """Where each side starts and ends."""
        return self.points, self.points[successors(self.offsets)]

    def ends(self) -> Array:
        """The two ends of each segment, in an (n, 2, 3) array. Clipping leaves them repeated."""
        firsts, (least, most) = self.points[self.offsets[:-1]], self.limits()
        return np.stack([firsts, np.where(firsts - least < most - firsts, most, least)], axis=1)

    def areas(self) -> Array:
        """As seen from above."""
        a, b = (each - self.spread(self.points[self.offsets[:-1]]) for each in self.sides())
        return np.add.reduceat(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0], self.offsets[:-1]) / 2

    def clipped(self, depths: Array) -> "Slices":
        """The parts where a linear function, given at the corners, is not negative."""
        following = successors(self.offsets)
        crosses = np.sign(depths) * np.sign(depths[following]) < 0
        a, b = np.flatnonzero(crosses), following[crosses]
        a, b = np.where(depths[a] > 0, [a, b], [b, a])  # the same point from either side
        shares = (depths[a] / (depths[a] - depths[b]))[:, None]
        points = np.stack([self.points, self.points], axis=1)
        points[crosses, 1] = self.points[a] + shares * (self.points[b] - self.points[a])
        kept = np.column_stack([depths >= 0, crosses])
        counts = np.add.reduceat(kept.sum(axis=1), self.offsets[:-1])
        return Slices(points[kept], offsets_of(counts[counts > 0]), self.owners[counts > 0])

    def between(self, low: float, high: float) -> "Slices":
        """The parts from one height to another."""
        least, most = (limit[:, 2] for limit in self.limits())
        part = self.take(np.flatnonzero((most >= low) & (least <= high)))
        part = part.clipped(part.points[:, 2] - low)
        return part.clipped(high - part.points[:, 2])

    def plus(self, *others: "Slices") -> "Slices":
        points, offsets, owners = zip(self, *others, strict=True)
        counts = np.concatenate([np.diff(each) for each in offsets])
        return Slices(np.vstack(points), offsets_of(counts), np.concatenate(owners))


def cut_by(mesh: Mesh, shapes: Slices, sheets: Array) -> tuple[Slices, Array]:
    """The parts of some shapes in the polygons of their sheets, and the polygon of each part."""
    layout, tolerance = mesh.layout, mesh.tolerance
    boxes, every = layout.boxes.view(np.float64).reshape(-1, 4), np.arange(len(layout.zones))
    own, (least, most) = sheets_of(layout, every), shapes.limits()
    stack = stack_of(np.column_stack([boxes[:, :2], own, boxes[:, 2:], own]), 1.0)
    blocks = np.column_stack([least[:, :2], sheets, most[:, :2], sheets])
    chosen, polygons = pairs_near(stack, widened(blocks, tolerance, 0))
    left = shapes.take(chosen)._replace(owners=np.arange(len(chosen)))
    done, side = [left.take(chosen[:0])], 0
    while len(left.owners):
        edges = layout.offsets[polygons[left.owners]] + side
        is_last = np.zeros(len(chosen), bool)
        is_last[left.owners] = edges + 1 == layout.offsets[polygons[left.owners] + 1]
        x0, y0, x1, y1 = left.spread(wall_ends(mesh, edges)).T
        depths = (x1 - x0) * (left.points[:, 1] - y0) - (y1 - y0) * (left.points[:, 0] - x0)
        depths[np.abs(depths) <= tolerance * np.hypot(x1 - x0, y1 - y0)] = 0
        left, side = left.clipped(depths), side + 1
        done.append(left.take(np.flatnonzero(is_last[left.owners])))
        left = left.take(np.flatnonzero(~is_last[left.owners]))
    parts = Slices.plus(*done)
    least, most = parts.limits()
    parts = parts.take(np.flatnonzero(norms((most - least)[:, :2]) > tolerance))
    return parts._replace(owners=shapes.owners[chosen[parts.owners]]), polygons[parts.owners]


def heights_at(ground: Ground, polygons: Array, points: Array) -> Array:
    """The height of each of some points in a polygon of the ground."""
    planes = planes_on(ground)[polygons]
    return heights_in(planes, points).clip(planes[:, 5], planes[:, 6])


def _lifted(ground: Ground, flat: Slices, polygons: Array) -> Slices:
    heights = heights_at(ground, flat.spread(polygons), flat.points)
    return flat._replace(points=np.column_stack([flat.points, heights]))


def whole_ground(ground: Ground) -> Slices:
    """The ground's own polygons."""
    every = np.arange(len(ground.planes))
    return _lifted(ground, Slices.of_polygons(ground.mesh.layout, every), every)


def laid_on(ground: Ground, shapes: Slices, sheets: Array) -> Slices:
    """Flat shapes on the ground of their sheets."""
    return _lifted(ground, *cut_by(ground.mesh, shapes, sheets))


def polygons_on(ground: Ground, mesh: Mesh, polygons: Array | None = None) -> Slices:
    """The polygons of one of a surface's meshes on the ground, or some of them."""
    polygons = np.arange(len(mesh.polygons)) if polygons is None else polygons
    parts = laid_on(
        ground, Slices.of_polygons(mesh.layout, polygons), sheets_of(mesh.layout, polygons)
    )
    least, most = parts.limits()
    return parts.take(np.flatnonzero(parts.areas() > mesh.tolerance * norms((most - least)[:, :2])))


def edges_on(ground: Ground, mesh: Mesh, edges: Array) -> Slices:
    """Some edges of one of a surface's meshes on the ground."""
    segments = Slices.of_segments(*np.hsplit(wall_ends(mesh, edges), 2))._replace(owners=edges)
    return laid_on(ground, segments, sheets_of_edges(mesh, edges))
