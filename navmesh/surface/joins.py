"""Joining faces whose edges meet without sharing vertices: cracks, T-junctions and steps."""

from typing import NamedTuple

import numpy as np

from ..core.groups import groups_of
from ..core.runs import offsets_of
from ..jit.structs import Array
from ..mesh.linework import successors, twins_of
from .faces import Faces, Limits
from .stacks import blocks_of, pairs_near, stack_of, widened

_ROUNDS = 3  # a vertex that one face puts on an edge must get onto the edge's partner too


class Rings(NamedTuple):
    """Each triangle's outline, through the vertices of others that lie on its edges.

    Vertices that were joined have one number, whatever their heights.
    """

    offsets: Array
    starts: Array
    twins: Array
    corners: Array  # (m, 3): the numbers of the triangles' own vertices

    @property
    def owners(self) -> Array:
        """The triangle of each edge."""
        return np.arange(len(self.offsets) - 1).repeat(np.diff(self.offsets))


class _Ends(NamedTuple):
    """Where the stretches that pairs of edges share end: at a vertex of one, beside the other."""

    vertices: Array
    edges: Array
    shares: Array  # of the way along that other edge
    heights: Array  # of that edge there


def rings_of(faces: Faces, upright: Array, limits: Limits) -> Rings:
    """Join faces wherever their edges meet."""
    (starts, ends), walls, twins = faces.edges, faces.walls.ravel(), faces.twins()
    z = faces.vertices[:, 0] + 1j * faces.vertices[:, 1]
    numbers, edges = np.arange(len(z)), np.arange(len(starts))
    for _ in range(_ROUNDS):
        loose = np.flatnonzero((twins < 0) & ~walls)
        both = np.append(starts[loose], ends[loose])
        contacts = _contacts(_on_edges(faces, both, np.tile(edges[loose], 2)), upright, limits)
        if not len(contacts.edges) and not (np.abs(z[starts] - z[ends]) <= limits.gap).any():
            break

        # Along each edge, vertices that are near each other become one.
        every = np.arange(len(starts))
        parts = np.concatenate([every, loose[contacts.edges], every])
        vertices = np.concatenate([starts, both[contacts.vertices], ends])
        shares = np.concatenate([np.full(len(every), -1), contacts.shares, np.full(len(every), 2)])
        order = np.lexsort((vertices, shares, parts))
        parts, vertices = parts[order], vertices[order]
        along = np.flatnonzero(parts[1:] == parts[:-1])
        a, b, parts = vertices[along], vertices[along + 1], parts[along]
        near = np.abs(z[a] - z[b]) <= limits.gap
        merged = groups_of(len(z), a[near], b[near])
        real = merged[a] != merged[b]
        starts, ends, parts = merged[a[real]], merged[b[real]], parts[real]
        numbers, edges, walls = merged[numbers], edges[parts], walls[parts]
        twins = _twins_beside_slivers(starts, ends, edges // 3)
        twins[walls | walls[twins]] = -1
    counts = np.bincount(edges // 3, minlength=len(faces.triangles))
    return Rings(offsets_of(counts), starts, twins, numbers[faces.triangles])


def _twins_beside_slivers(starts: Array, ends: Array, owners: Array) -> Array:
    """A sliver that has folded flat pairs with itself, so that its neighbours join each other."""
    twins = np.full(len(starts), -1)
    own = twins_of(
        *(np.unique(owners << 32 | [starts, ends], return_inverse=True)[1].reshape(2, -1))
    )
    twins[own >= 0] = own[own >= 0]
    rest = np.flatnonzero(own < 0)
    found = twins_of(starts[rest], ends[rest])
    twins[rest[found >= 0]] = rest[found[found >= 0]]
    return twins


def _on_edges(faces: Faces, vertices: Array, edges: Array) -> Array:
    """Some vertices, each at the height that an edge has there."""
    points, (a, b) = faces.vertices[vertices], (faces.vertices[end[edges]] for end in faces.edges)
    steps = (b - a)[:, :2]
    shares = ((points - a)[:, :2] * steps).sum(axis=1) / (steps * steps).sum(axis=1)
    points[:, 2] = a[:, 2] + shares.clip(0, 1) * (b - a)[:, 2]
    return points


def _contacts(points: Array, upright: Array, limits: Limits) -> _Ends:
    """Both ends of each stretch that two edges share, given their starts and then their ends."""
    (starts, ends), gap = np.arange(len(points)).reshape(2, -1), limits.gap
    blocks = blocks_of(np.stack([points[starts], points[ends]], axis=1))
    reach = limits.riser if len(upright) else limits.lip
    one, other = pairs_near(stack_of(blocks, limits.agent_height), widened(blocks, gap, reach))
    z = points[:, 0] + 1j * points[:, 1]
    a, steps = z[starts], z[ends] - z[starts]
    opposed = (one < other) & ((steps[one].conj() * steps[other]).real < 0)
    one, other = one[opposed], other[opposed]

    def beside(vertex: Array, edge: Array) -> tuple[Array, Array]:
        relative = (z[vertex] - a[edge]) / steps[edge]
        shares = relative.real.clip(0, 1)
        return shares, np.abs((relative - shares) * steps[edge])

    found, fits = [], np.ones(len(one), bool)
    for own, theirs in ((starts, ends), (ends, starts)):
        (share, apart), (their_share, their_gap) = (
            beside(own[one], other),
            beside(theirs[other], one),
        )
        is_own = apart <= their_gap
        edges, shares = np.where(is_own, other, one), np.where(is_own, share, their_share)
        heights = (1 - shares) * points[starts[edges], 2] + shares * points[ends[edges], 2]
        found.append(_Ends(np.where(is_own, own[one], theirs[other]), edges, shares, heights))
        fits &= np.minimum(apart, their_gap) <= gap
    fits &= np.abs(z[found[0].vertices] - z[found[1].vertices]) > gap
    first, last = (_Ends(*(column[fits] for column in end)) for end in found)
    joined = _are_joined(points, first, last, upright, limits)
    return _Ends(*(np.append(p[joined], q[joined]) for p, q in zip(first, last, strict=True)))


def _are_joined(points: Array, first: _Ends, last: _Ends, upright: Array, limits: Limits) -> Array:
    """Which stretches have no step, or a low one that upright faces fill."""
    p, q = points[first.vertices], points[last.vertices]
    steps = np.maximum(np.abs(p[:, 2] - first.heights), np.abs(q[:, 2] - last.heights))
    joined = steps <= limits.lip
    rows = np.flatnonzero(~joined & (steps <= limits.riser))
    if len(rows) and len(upright):
        middles = (p[rows] + q[rows]) / 2
        middles[:, 2] = (2 * middles[:, 2] + first.heights[rows] + last.heights[rows]) / 4
        stack = stack_of(blocks_of(upright), limits.agent_height)
        row, face = pairs_near(stack, widened(np.hstack([middles, middles]), limits.gap, 0))
        along = (q - p)[rows[row]] @ np.array([1, 1j, 0])
        corners = upright[face] - middles[row, None]
        plan = corners @ np.array([1, 1j, 0]) / np.sign(along)[:, None]
        seen = plan.real + 1j * corners[:, :, 2]  # from the front
        sides = (seen.conj() * seen[:, [1, 2, 0]]).imag
        slack = limits.gap * np.abs(seen).max(axis=1, keepdims=True)
        holds = (sides >= -slack).all(axis=1) | (sides <= slack).all(axis=1)
        in_line = (plan.imag.min(axis=1) <= 2 * limits.gap) & (
            plan.imag.max(axis=1) >= -2 * limits.gap
        )
        joined[rows[row[holds & in_line]]] = True
    return joined


def ends_of(rings: Rings) -> Array:
    """The vertex that each edge ends at."""
    offsets = rings.offsets
    return rings.starts[successors(offsets[np.diff(offsets, prepend=-1) > 0])]
