"""The triangles of a surface as they were given: those to walk on, and those that stand upright."""

from typing import NamedTuple

import numpy as np

from ..core.errors import NavMeshError
from ..jit.structs import Array
from ..mesh.build.precision import float32_noise
from ..mesh.linework import bounds_of, first_copies, tolerance_of, twins_of
from .planes import heights_in, planes_of
from .stacks import blocks_of, pairs_near, stack_of, widened

NOISE = 1e-6  # of the map's size: what modelling in float32 leaves between parts
_FEWEST_DECIMALS, _MOST_DECIMALS = 3, 6  # of text; numbers with fewer are taken as meant
_ODD_NUMBERS = 4  # so many that end in no 5 show that the fewest decimals are rounding too
_LIP = 0.01  # of the agent's height: a step this low is no step
_UPRIGHT = 30  # a face that rises by this many times its width is a riser or a wall
_MOST_WALLS = 0.25  # their area, over that of the ground


class Limits(NamedTuple):
    """What counts as joined."""

    agent_height: float
    gap: float  # in plan
    lip: float  # in height

    @staticmethod
    def of(vertices: Array, agent_height: float, max_step: float, gap: float | None) -> "Limits":
        """A `gap` of None follows the precision of the vertices."""
        bounds = bounds_of(vertices[:, :2])
        if gap is None:
            steps = float32_noise(vertices[:, :2])
            gap = max(NOISE * float(max(bounds[2:] - bounds[:2])), _rounding_of(vertices))
            gap = gap if steps is None else max(gap, float(steps.max()))
        gap = max(gap, 1000 * tolerance_of(bounds))
        return Limits(agent_height, gap, max(max_step, _LIP * agent_height, 8 * gap))

    @property
    def riser(self) -> float:
        """The tallest upright face that joins two treads."""
        return max(self.agent_height / 2 + self.gap, self.lip)


def _rounding_of(vertices: Array) -> float:
    """How far apart writing them as text can have put two points."""
    values = np.unique(np.abs(vertices[:: len(vertices) // 1000 + 1, :2]))
    fits = [np.round(values, k) == values for k in range(_MOST_DECIMALS + 1)]
    if not fits[-1][values >= 1].all():
        return 0.0
    values, decimals = values[fits[-1]], np.argmax(fits, axis=0)[fits[-1]]
    # With so many digits in all, as %g writes, larger numbers have fewer decimals.
    sizes, gap = np.floor(np.log10(values.clip(min=1))), 0.0
    for size in np.unique(sizes):
        own, most = values[sizes == size], int(decimals[sizes == size].max())
        odd = np.count_nonzero(np.rint(own * 10**most) % 5)
        if most > _FEWEST_DECIMALS or (most == _FEWEST_DECIMALS and odd >= _ODD_NUMBERS):
            single = own.astype(np.float32)  # most tools print these, whose own steps may be wider
            was_single = (np.round(single.astype(float), most) == own).all()
            gap = max(gap, 1.5 * 10.0**-most, was_single * 3 * float(np.spacing(single.max())))
    return gap


class Faces(NamedTuple):
    """Triangles with z up. Edge 3t + k runs from corner k of triangle t to the next."""

    vertices: Array  # (n, 3)
    triangles: Array  # (m, 3)
    walls: Array  # (m, 3): the edges that join nothing

    @staticmethod
    def of(vertices: Array, triangles: Array) -> "Faces":
        return Faces(vertices, triangles, np.zeros(triangles.shape, bool))

    @property
    def corners(self) -> Array:
        return self.vertices.take(self.triangles, axis=0)

    @property
    def edges(self) -> tuple[Array, Array]:
        """The vertices that the edges start and end at."""
        return self.triangles.ravel(), self.triangles[:, [1, 2, 0]].ravel()

    def take(self, chosen: Array) -> "Faces":
        return Faces(self.vertices, self.triangles[chosen], self.walls[chosen])

    def plus(self, *others: "Faces") -> "Faces":
        vertices, triangles, walls = zip(self, *others, strict=True)
        firsts = np.cumsum([0, *map(len, vertices)])
        moved = [own + first for own, first in zip(triangles, firsts, strict=False)]
        return Faces(np.vstack(vertices), np.vstack(moved), np.vstack(walls))

    def twins(self) -> Array:
        """For each edge, the one that runs back between the same vertices if just one does."""
        twins, walls = twins_of(*self.edges), self.walls.ravel()
        return np.where(walls | walls[twins], -1, twins)


def sorted_out(faces: Faces, gap: float) -> tuple[Faces, Array]:
    """The faces to walk on, welded and counter-clockwise, and the corners of the upright ones."""
    triangles = first_copies(faces.vertices + 0.0)[faces.triangles]
    faces = faces._replace(triangles=triangles)
    faces = faces.take(first_copies(np.sort(triangles, axis=1)) == np.arange(len(triangles)))
    corners = faces.corners
    z = corners[:, :, 0].T + 1j * corners[:, :, 1].T
    areas = ((z[1] - z[0]).conj() * (z[2] - z[0])).imag
    longest, normals = np.abs(z - z[[1, 2, 0]]).max(axis=0), _normals(corners)
    is_upright = np.hypot(normals[:, 0], normals[:, 1]) > _UPRIGHT * np.abs(areas)
    is_thin = np.abs(areas) <= gap / 2 * longest
    is_upright &= np.linalg.norm(normals, axis=1) > 4 * gap * longest
    faces.triangles[areas < 0] = faces.triangles[areas < 0, ::-1]
    faces.walls[areas < 0] = faces.walls[areas < 0][:, [1, 0, 2]]
    # One that leans a little is walked like any slope, if it is low, and so joins its treads.
    return faces.take(~is_thin), corners[is_upright]


def _normals(corners: Array) -> Array:
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def are_walls(corners: Array, limits: Limits) -> Array:
    """Which triangles are all but upright, and too tall for risers."""
    normals = _normals(corners)
    is_steep = np.hypot(normals[:, 0], normals[:, 1]) > _UPRIGHT * np.abs(normals[:, 2])
    is_real = np.linalg.norm(normals, axis=1) > 4 * limits.gap * np.ptp(corners, axis=1).max(axis=1)
    return is_steep & is_real & (np.ptp(corners[:, :, 2], axis=1) > limits.riser)


def without_walls(faces: Faces, upright: Array, limits: Limits) -> tuple[Faces, Array]:
    """The faces less those that are all but upright and too tall. Refuses a whole level.

    Also gives the first treads of the stairs that stand on other faces.
    """
    if not len(upright):
        return faces, np.zeros(0, np.int64)
    faces = faces.take(~are_walls(faces.corners, limits))
    corners, is_tall = faces.corners, np.ptp(upright[:, :, 2], axis=1) > limits.riser
    normals = _normals(corners)
    flat = np.flatnonzero(np.hypot(*normals.T[:2]) <= _UPRIGHT * np.abs(normals[:, 2]))
    standing = _standing(upright, corners[flat], limits)
    risers, treads = _treads_on(upright[standing], corners[flat], upright[~is_tall], limits)
    walls = np.linalg.norm(_normals(upright[is_tall]), axis=1).sum()
    if (
        walls > _MOST_WALLS * np.abs(normals[:, 2]).sum()
        or is_tall[standing].any()
        or len(np.unique(risers)) < len(standing)
    ):
        raise NavMeshError(
            "it is a whole level with walls, not a walkable surface; find its surface with "
            "NavMesh.bake, or load it with bake=True. Or else up= or agent_height= does not fit it"
        )
    return faces, flat[treads]


def _treads_on(
    upright: Array, corners: Array, risers: Array, limits: Limits
) -> tuple[Array, Array]:
    """Upright faces, each with the faces at its top from which one of `risers` goes on up."""
    if not (len(upright) and len(risers)):
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    tops, feet, blocks = blocks_of(upright), blocks_of(risers), blocks_of(corners)
    tops[:, 2], feet[:, 5] = tops[:, 5], feet[:, 2]
    blocks, height = widened(blocks, limits.gap, limits.gap), limits.agent_height
    rows, treads = pairs_near(stack_of(blocks, height), tops)
    leads_on = np.isin(rows, rows[pairs_near(stack_of(feet, height), blocks[treads])[0]])
    return rows[leads_on], treads[leads_on]


def _standing(upright: Array, corners: Array, limits: Limits) -> Array:
    """The upright faces that stick up out of ground that goes on beneath them."""
    middles, lows, normals = upright.mean(axis=1), upright[:, :, 2].min(axis=1), _normals(upright)
    normals[:, 2] = 0
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    reach = 4 * limits.gap + np.ptp(upright[:, :, 2], axis=1, keepdims=True) / _UPRIGHT
    stack, sides = stack_of(blocks_of(corners), limits.agent_height), []
    for probes in (middles + reach * normals, middles - reach * normals):
        blocks = np.column_stack([probes[:, :2], lows - limits.lip, probes])
        probe, face = pairs_near(stack, widened(blocks, 0, 0))
        z = (corners[face] - probes[probe, None]) @ np.array([1, 1j, 0])
        holds = ((z.conj() * z[:, [1, 2, 0]]).imag >= 0).all(axis=1)
        heights = heights_in(planes_of(corners[face]), probes[probe])
        holds &= (heights >= blocks[probe, 2]) & (heights < probes[probe, 2] - limits.lip)
        sides.append(probe[holds])
    return np.intersect1d(*sides)
