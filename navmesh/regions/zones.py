"""Isochrones and service areas: walls and contours cut the plane, and each face is asked whose."""

from math import inf
from typing import Any

import numpy as np
import shapely

from ..core.errors import NavMeshError
from ..jit.structs import Array
from ..mesh.layout import sheets_of
from ..mesh.outline import sheets_of_edges, wall_ends, walls_near
from ..mesh.query.places import places_of
from ..routing.floods import flood_from
from ..scene.query_context import QueryContext
from ..scene.sites import Sites
from ..search.spread import Spread, SpreadWorkspace, run_spread
from ..surface.floor_plan import FloorPlan, plan_of_sheet
from ..surface.ground import OnGround
from .chains import chained
from .contours import PLAIN, Contours, Labelling, draw_contours, highest_cost, label_places
from .facets import Facets

MAX_EDGE = 20_000  # the length of the sources' edges, over the distance
_UNROUND = 1 + 3e-7  # keeps a limit off the round distances of a map's own corners
_SMOOTHING = 0.04  # how far a contour may move to shed points, in sides of its triangles


def isochrones(
    context: QueryContext, sites: Sites, limits: Array, *, inward: bool, plan: FloorPlan | None
) -> Array:
    """For each limit, the shape within that cost of any site; with heights, on one floor."""
    found = np.empty(len(limits), object)
    flooded = inf
    for row in np.argsort(-limits):
        # The crossings of borders are spaced for the limit, and too coarse for a far smaller one.
        if flooded == inf or (len(context.prices) and limits[row] < flooded / 4):
            flooded = limits[row]
            flood = flood_from(context, sites, 1.001 * flooded, inward=inward)
            work = run_spread(flood)
        found[row] = _zones(sites, flood, work, limits[row], plan, by_source=False)[0]
    return found


def isochrones_by_sheet(context: QueryContext, sites: Sites, limit: float) -> tuple[Array, Array]:
    """The sheets that a walk from some sites comes to, and what is within a cost on each."""
    flood = flood_from(context, sites, 1.001 * limit, inward=False)
    work, frame = run_spread(flood), context.frame
    sheets = np.unique(sheets_of(flood.mesh.layout, work.touched.view()))
    plans = (frame.ground and plan_of_sheet(frame, sheet) for sheet in sheets.tolist())
    shapes = (_zones(sites, flood, work, limit, plan, by_source=False)[0] for plan in plans)
    return sheets, np.fromiter(shapes, object)


def service_areas(
    context: QueryContext, sites: Sites, limit: float, *, inward: bool, plan: FloorPlan | None
) -> Array:
    """For each site, the shape that it is the cheapest for."""
    flood = flood_from(context, sites, 1.001 * limit, inward=inward)
    return _zones(sites, flood, run_spread(flood), limit, plan, by_source=True)


def _zones(
    sites: Sites,
    flood: Spread,
    work: SpreadWorkspace,
    limit: float,
    plan: FloorPlan | None,
    *,
    by_source: bool,
) -> Array:
    mesh, own = flood.mesh, Facets.of_thread()
    own.x, own.y = (0.0, 0.0) if mesh.globe else mesh.layout.bounds[:2].tolist()
    own.cos, own.sin, own.bias = 1.0, 0.0, 0.0
    own.triangles.clear()
    scale = min(limit, highest_cost(flood, work, own)) if by_source else 0.0
    own.bias = 1e-6 * scale
    job = Contours(limit=min(limit * _UNROUND, 1e300), by_source=by_source, least=0.01 * scale)
    job.least, reached = job.least or job.limit, work.touched.copy()
    job.polygons = reached[plan.has(sheets_of(mesh.layout, reached))] if plan else reached
    _check_size(flood, limit)
    while limit and not draw_contours(flood, work, job, own):
        pass
    contours, steps = _contour_lines(job.strokes.view())
    edges = sites.edges()
    boxes = shapely.bounds(edges).reshape(-1, 4)
    walls = np.union1d(job.walls.view(), walls_near(mesh, boxes))
    walls = walls[plan.has(sheets_of_edges(mesh, walls))] if plan else walls
    starts, ends = wall_ends(mesh, walls).view(np.complex128).T
    lines = np.concatenate([chained(starts, ends, np.ones(len(walls), bool))[0], contours, edges])
    if plan:
        covered = mesh.layout.boxes[job.polygons].view(np.float64).reshape(-1, 4)
        lines = np.append(shapely.force_2d(lines), plan.outlines(np.vstack([boxes, covered])))
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all(lines)]))

    points = _inner_points(faces, contours, steps)
    if plan:
        inside = plan.encloses(points)
        faces, points = faces[inside], plan.lifted(points[inside])
    located = places_of(OnGround(mesh=mesh, ground=plan.ground) if plan else mesh, points)
    asked = Labelling(places=located.places, labels=np.empty(len(located.places), np.int64))
    label_places(flood, work, job, own, asked)
    labels = np.full(len(faces), -1)
    labels[located.owners] = asked.labels
    holders = np.where(located.counts > 0, sites.holding(points, 0.0), -1)
    labels[holders >= 0] = holders[holders >= 0] * by_source
    order = np.argsort(labels, kind="stable")
    cuts = np.searchsorted(labels[order], np.arange(len(sites.shapes) if by_source else 1))
    shapes = np.fromiter(map(_united, np.split(faces[order], cuts)[1:]), object)
    return plan.filled_out(shapes) if plan else shapes


def _check_size(flood: Spread, limit: float) -> None:
    """A contour is drawn in steps that are short for its distance, however long it is."""
    seeds = flood.seeds
    length = np.hypot(seeds["end_x"] - seeds["x"], seeds["end_y"] - seeds["y"]).sum()
    if 0 < limit < length / MAX_EDGE:
        raise NavMeshError(
            f"distance {limit:g} is too small for sources whose edges are {length:.4g} long; "
            f"it must be 0, or at least {length / MAX_EDGE:.2g}"
        )


def _contour_lines(strokes: Array) -> tuple[Array, Array]:
    """Lines with few points, and the size of the triangles that each came from."""
    if not len(strokes):
        return np.empty(0, object), np.zeros(0)
    starts, ends = strokes["x"] + 1j * strokes["y"], strokes["end_x"] + 1j * strokes["end_y"]
    # A stroke that ends at a wall stays as it is, so that it still cuts the wall.
    inner = (strokes["begins"] == PLAIN) & (strokes["ends"] == PLAIN)
    lines, order, firsts = chained(starts, ends, inner)
    steps = np.minimum.reduceat(strokes["step"][order], firsts)
    lines = shapely.simplify(lines, _SMOOTHING * steps, preserve_topology=False)
    # A contour may break off where rounding gives a point two labels, or at a source's own edge.
    # A small ring round the loose end closes the gap.
    both = np.append(order[firsts], order[np.append(firsts[1:], len(order)) - 1])
    is_end = np.arange(len(both)) >= len(firsts)
    tips = np.where(is_end, ends[both], starts[both])
    _, shared, counts = np.unique(tips, return_inverse=True, return_counts=True)
    loose = np.where(is_end, strokes["ends"][both], strokes["begins"][both]) == PLAIN
    loose &= counts[shared] == 1
    x, y, size = tips.real[loose], tips.imag[loose], 2 * strokes["step"][both[loose]]
    lines = np.append(lines, shapely.boundary(shapely.box(x - size, y - size, x + size, y + size)))
    steps, real = np.append(steps, np.zeros(len(size))), shapely.length(lines) > 0
    return lines[real], steps[real]


def _inner_points(faces: Array, contours: Array, steps: Array) -> Array:
    """A point in each face, clear of the contours' error if there is room."""
    points = shapely.point_on_surface(faces)
    near = np.unique(shapely.STRtree(points).query(contours, "dwithin", steps)[1])
    points[near] = shapely.get_point(shapely.maximum_inscribed_circle(faces[near]), 0)
    return shapely.get_coordinates(points)


def _united(faces: Array) -> Any:
    if len(faces) < 2:
        return faces[0] if len(faces) else shapely.Polygon()
    whole = shapely.coverage_union_all(faces)
    return whole if whole.is_valid else shapely.union_all(faces)  # as where holes touch
