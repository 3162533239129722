"""Moving outlines between two charts of the globe: longitude and latitude, and the atlas.

Each chart has cuts that the other lacks. So an outline is cut up, and then with the chart's own
edges it parts the chart into patches, each of which is asked whether it is in the shape.
"""

import numpy as np
import shapely

from ..core.atlas import CENTRES, HALF, bounding_planes, cut_by_plane, faces_of, to_atlas, unit
from ..jit.structs import Array

FACES = shapely.box(*(CENTRES - HALF).T, *(CENTRES + HALF).T)
TURN = 0.2345  # radians about the axis, so that no seam lies along a meridian that a map would use
_ROUNDING = 2e-12  # degrees: what a trip through the atlas can move a point by
_MOST_HALVINGS = 40
_NEAR_POLE = 89.999  # degrees
_AT_POLE = 1e-10  # radians; any longitude may be written for a point this near


def vectors_of(places: Array) -> Array:
    """Rows of longitude and latitude, as unit vectors."""
    turn, rise = np.radians(places[:, 0]) + TURN, np.radians(places[:, 1])
    return np.column_stack([np.cos(rise) * np.cos(turn), np.cos(rise) * np.sin(turn), np.sin(rise)])


def places_of_vectors(vectors: Array, west: float) -> Array:
    """Rows of longitude, from `west` on, and latitude. A short decimal comes back as it was."""
    x, y, z = vectors.T
    rise = np.arctan2(z, np.hypot(x, y))
    found = np.degrees(np.column_stack([np.arctan2(y, x) - TURN, rise]))
    found[:, 0] -= 360 * np.floor((found[:, 0] - west) / 360)
    slack, places = _ROUNDING / np.column_stack([np.cos(rise), np.ones(len(rise))]), found
    for decimals in 11, 7, -3:  # the last gives a pole the longitude 0
        short = np.round(found, decimals)
        places = np.where(np.abs(short - found) <= slack, short + 0.0, places)
    other, usual = (360, 0) if west == 0 else (west, west + 360)
    places[places[:, 0] == other, 0] = usual
    return places


def along_great_circles(chains: Array, west: float, sag: float, longest: float) -> Array:
    """Chains of vectors, which rows of NaN part, as chains of longitude and latitude.

    They get more points, until no piece strays by `sag` or is longer than `longest`, in radians.
    """
    chains = unit(chains)
    rows = np.flatnonzero(np.isfinite(chains[:-1, 0] + chains[1:, 0]))
    a, b, shares, step = chains[rows], chains[rows + 1], np.full(len(rows), 0.5), 0.25
    added = [(rows[:0], shares[:0], a[:0])]
    while len(rows) and len(added) < _MOST_HALVINGS:
        halved = (np.linalg.norm(b - a, axis=1) > longest) | (_strays(a, b) > sag)
        rows, a, b, shares = rows[halved], a[halved], b[halved], shares[halved]
        middles = unit(a + b)
        added.append((rows, shares, middles))
        rows, a, b = np.tile(rows, 2), np.vstack([a, middles]), np.vstack([middles, b])
        shares, step = np.append(shares - step, shares + step), step / 2
    rows, shares, middles = map(np.concatenate, zip(*added, strict=True))
    order = np.lexsort((shares, rows))
    return places_of_vectors(np.insert(chains, rows[order] + 1, middles[order], axis=0), west)


def _strays(a: Array, b: Array) -> Array:
    """At most how far a short arc is from the straight line in longitude and latitude."""
    length = np.linalg.norm(b - a, axis=1)
    turn = np.abs(np.angle((b[:, 0] + 1j * b[:, 1]) * (a[:, 0] - 1j * a[:, 1])))
    turn[np.minimum(np.hypot(*a.T[:2]), np.hypot(*b.T[:2])) < _AT_POLE] = np.pi
    # The line bends by up to twice what the meridians close in by.
    return length * turn * np.maximum(np.abs(a[:, 2]), np.abs(b[:, 2])) / 4


def crosses_cut(chains: Array) -> Array:
    """For each row of some chains of places, whether the next lies across the cut."""
    return np.abs(np.diff(chains[:, 0], append=np.nan)) > 180


def cut_open(chains: Array, west: float) -> tuple[Array, Array]:
    """Chains of places, parted at the meridian `west`, and the row that each point comes from."""
    rows = np.flatnonzero(crosses_cut(chains))
    (x0, y0), (x1, y1) = chains[rows].T, chains[rows + 1].T
    out, back = west + 360 * (x0 > x1), west + 360 * (x0 < x1)
    y = y0 + (y1 - y0) * (out - x0) / (out - x0 + x1 - back)
    gaps = np.full(len(rows), np.nan)
    added = np.column_stack([out, y, gaps, gaps, back, y]).reshape(-1, 2)
    rows = rows.repeat(3)
    return np.insert(chains, rows + 1, added, 0), np.insert(np.arange(len(chains)), rows + 1, rows)


def folded(polygon: shapely.Polygon, west: float) -> shapely.Geometry | None:
    """A polygon of places, valid and parted at `west`; None if it has a hole or a pole."""
    x, y = shapely.get_coordinates(polygon).T
    x = np.unwrap(x, period=360)
    if polygon.interiors or abs(x[-1] - x[0]) > 180 or np.abs(y).max() > _NEAR_POLE:
        return None
    world = shapely.box(west, -90, west + 360, 90)
    found: list[shapely.Geometry] = []
    for turn in -360, 0, 360:
        if x.min() + turn < west + 360 and x.max() + turn > west:
            ring = shapely.polygons(np.column_stack([x + turn, y])[:-1])
            valid = shapely.make_valid(ring, method="structure", keep_collapsed=False)
            found.extend(part for part in shapely.get_parts(valid & world) if part.area)
    return shapely.union_all(found) if found else shapely.Polygon()


def lines_of(chains: Array) -> tuple[Array, Array]:
    """Those of some chains that have a length, as shapely lines, and the first row of each."""
    moves = np.abs(np.diff(chains, axis=0)).sum(axis=1) > 0
    numbers = np.isnan(chains[:, 0]).cumsum()
    rows = np.flatnonzero(np.isin(numbers, numbers[:-1][moves]) & ~np.isnan(chains[:, 0]))
    if not len(rows):
        return np.empty(0, object), rows
    _, firsts, owners = np.unique(numbers[rows], return_index=True, return_inverse=True)
    return shapely.linestrings(chains[rows], indices=owners), rows[firsts]


def lines_in_atlas(chains: Array) -> Array:
    """Chains of vectors, each followed by a row of NaN, as shapely lines cut at the seams."""
    found = []
    for face in range(len(FACES)):
        part = chains
        for normal in bounding_planes(face):
            part, _, inside = cut_by_plane(part, np.roll(np.arange(len(part)), -1), normal)
            part[~inside] = np.nan
            part = part[inside | np.append(True, inside[:-1])]
        found.append(to_atlas(part, face))
    return lines_of(np.vstack(found))[0]


def patches(lines: Array, slack: float) -> tuple[Array, Array]:
    """The polygons that some lines enclose, and an inner point of each.

    The lines may be out by `slack`.
    """
    found = shapely.get_parts(shapely.polygonize([shapely.union_all(lines)]))
    points = shapely.point_on_surface(found)
    is_roomy = shapely.area(found) > slack * shapely.length(found)
    again = is_roomy & shapely.dwithin(shapely.boundary(found), points, slack)
    points[again] = shapely.get_point(shapely.maximum_inscribed_circle(found[again]), 0)
    return found, shapely.get_coordinates(points)


def windings(lines: Array, parts: Array, points: Array, guesses: Array, slack: float) -> Array:
    """How often lines of the atlas wind round their patches, from a guess at a point in each.

    A shape that is thinner than `slack` may lie wholly beside the lines that stand for it.
    """
    found, faces = guesses.copy(), faces_of(points)
    inner, is_near = shapely.points(points), np.zeros(len(points), bool)
    is_near[shapely.STRtree(inner).query(lines, "dwithin", slack)[1]] = True
    # A wide patch may be near a line too: one that runs along a cut to the pole, and back.
    is_thin = is_near & shapely.dwithin(shapely.boundary(parts), inner, slack)
    corners, owners = shapely.get_coordinates(lines, return_index=True)
    edges, places = np.flatnonzero(np.diff(owners) == 0), points @ (1, 1j)
    starts, ends = corners[edges] @ (1, 1j), corners[edges + 1] @ (1, 1j)
    for row in np.flatnonzero(is_thin):
        for sure in np.flatnonzero(~is_near & (faces == faces[row]))[:1]:
            # The way from the point to the sure one becomes that from 0 to 1.
            a, b = ((end - places[row]) / (places[sure] - places[row]) for end in (starts, ends))
            crosses = (a.imag > 0) != (b.imag > 0)
            a, b = a[crosses], b[crosses]
            share = a.real + (b.real - a.real) * a.imag / (a.imag - b.imag)
            found[row] = found[sure] + np.where(b.imag > 0, 1, -1)[(share > 0) & (share < 1)].sum()
    return found
