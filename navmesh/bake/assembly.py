"""From the surface of a bake to a layout and its ground.

The tiles' triangles are clean and know their plates, so most of what is done to a surface from
elsewhere is left out, and they are the ground as they are.
"""

import numpy as np

from ..core.groups import groups_of
from ..core.runs import offsets_of
from ..jit.structs import Array
from ..mesh.build.merge import ordered
from ..mesh.layout import Layout, make_layout
from ..mesh.linework import (
    WALL,
    Linework,
    bounds_of,
    check_size,
    successors,
    tolerance_of,
    twins_of,
)
from ..surface.build import laid_out, linework_of
from ..surface.faces import NOISE, Faces, Limits
from ..surface.ground import Ground, make_ground
from ..surface.joins import Rings
from ..surface.overlaps import soup_of
from ..surface.planes import planes_of
from ..surface.sheets import sheets_of_facets
from .meshing import Surface
from .outlines import GRAIN
from .settings import BakeOptions


def assembled(surface: Surface, options: BakeOptions) -> tuple[Layout, Ground]:
    """The free space and the heights of a surface that has some faces."""
    check_size(len(surface.faces), "the baked surface, counting each triangle as one,")
    cell, height = options.spacing, options.agent_height
    lip = min(options.max_step + 2 * cell, (options.max_step + height) / 2)
    limits = Limits(height, GRAIN * cell / 4, lip)
    faces = Faces.of(surface.vertices, surface.faces)
    rings = _stitched(surface, lip)
    planes = planes_of(faces.corners)
    plates = np.unique(surface.plates[surface.faces[:, 0]], return_inverse=True)[1]
    sheets = sheets_of_facets(soup_of(faces, limits), planes, rings, plates, limits)[plates]
    points = np.ascontiguousarray(surface.vertices[:, :2])
    bounds = bounds_of(points)
    layout = laid_out(_compacted(linework_of(points, rings, sheets, sheets)[0]), bounds)

    tags = np.where(rings.twins < 0, WALL, 0)
    polygons = points, rings.offsets, rings.starts, rings.twins, tags
    facets = make_layout(*polygons, bounds, tolerance_of(bounds), sheets if layout.stride else None)
    planes = planes[np.argsort(facets.keys, kind="stable")]
    slack = Limits.of(points, height, 0, NOISE * float(max(bounds[2:] - bounds[:2]))).gap
    return layout, make_ground(ordered(facets), planes, height, slack)


def _compacted(lines: Linework) -> Linework:
    """Linework without the points that it does not use, which are most."""
    points, segments = lines.points, lines.segments.copy()
    used, numbers = np.unique([segments["a"], segments["b"]], return_inverse=True)
    segments["a"], segments["b"] = numbers.reshape(2, -1)
    return Linework(points[used], segments)


def _stitched(surface: Surface, lip: float) -> Rings:
    """The triangles, joined. An edge on a tile's rim takes in the next tile's vertices there."""
    starts, ends = surface.faces.ravel(), surface.faces[:, [1, 2, 0]].ravel()
    sides = surface.rims[starts] & surface.rims[ends]
    found = (
        _along_rims(surface, starts, ends, np.flatnonzero(sides & 3 << 2 * k), k, lip)
        for k in (0, 1)
    )
    edges, vertices, shares = map(np.concatenate, zip(*found, strict=True))
    at_end, welds = shares % 1 == 0, surface.welds
    same = np.where(shares == 0, starts[edges], ends[edges])[at_end]
    welds = groups_of(len(welds), welds[same], welds[vertices[at_end]])[welds]
    edges, vertices, shares = edges[~at_end], welds[vertices[~at_end]], shares[~at_end]
    once = np.unique(edges + 1j * shares, return_index=True)[1]
    starts = np.insert(welds[starts], edges[once] + 1, vertices[once])
    offsets = offsets_of(3 + np.bincount(edges[once] // 3, minlength=len(surface.faces)))
    twins = twins_of(starts, starts[successors(offsets)])
    return Rings(offsets, starts, twins, welds[surface.faces])


def _along_rims(
    surface: Surface, starts: Array, ends: Array, edges: Array, axis: int, lip: float
) -> tuple[Array, Array, Array]:
    """Some edges square to an axis, with each vertex of such edges on them, and how far along."""
    places = surface.vertices[:, axis] + 1j * surface.vertices[:, 1 - axis]
    vertices = np.append(starts[edges], ends[edges])
    vertices = vertices[np.argsort(places[vertices])]
    a, b, heights = places[starts[edges]], places[ends[edges]], surface.vertices[:, 2]
    firsts = np.searchsorted(places[vertices], np.minimum(a, b))
    counts = np.searchsorted(places[vertices], np.maximum(a, b), "right") - firsts
    rows = np.repeat(np.arange(len(edges)), counts)
    vertices = vertices[np.arange(len(rows)) + (firsts - offsets_of(counts)[:-1])[rows]]
    edges, shares = edges[rows], (places[vertices] - a[rows]).imag / (b - a).imag[rows]
    own = (1 - shares) * heights[starts[edges]] + shares * heights[ends[edges]]
    is_near = np.abs(heights[vertices] - own) <= lip  # and not on another floor
    return edges[is_near], vertices[is_near], shares[is_near]
