"""The methods of NavMesh for paths that have been found: checking and smoothing them."""

from typing import Any, overload

import numpy as np
import shapely

from ..core.arguments import Distances, Names, Points, as_distance_rows, as_positive
from ..core.errors import NavMeshError
from ..core.runs import norms
from ..jit.structs import Array
from ..mesh.edit.overlay import Overlay
from ..mesh.query.curves import rounded
from ..mesh.query.motion import followed
from ..mesh.query.places import Places, given_points
from ..mesh.query.settle import LOST, ON, WEDGED
from ..results.along import as_row_distances, lines_after
from ..results.path import Path, Provenance
from ..results.paths import Paths
from ..scene.provenance import MeshProvenance
from ..scene.query_context import QueryContext, context_for
from ..surface.ground import ground_under
from .holder import Holder

_DEARER = 1.02  # how much more a curve may cost, for its length, than the leg that it replaces


class PathChecks(Holder):
    @overload
    def is_clear(
        self,
        path: Paths,
        *,
        after: Distances = 0,
        radius: float | None = None,
        avoid: Names | None = None,
    ) -> Array: ...
    @overload
    def is_clear(
        self,
        path: Path | Points,
        *,
        after: float = 0,
        radius: float | None = None,
        avoid: Names | None = None,
    ) -> bool: ...
    def is_clear(
        self, path: Any, *, after: Any = 0, radius: float | None = None, avoid: Names | None = None
    ) -> Any:
        """Whether a path can still be followed; an array for `Paths`, false where there is none.

        Any line of points will do as a path. `radius` and `avoid` default to the path's own.
        `after` skips the part that has been walked: one distance, or one for each path.
        """
        if isinstance(path, Paths) and path.provenances is not None:
            clear, walked = np.zeros(len(path), bool), as_row_distances(after, len(path))
            for provenance in set(path.provenances):
                part = path[rows := np.flatnonzero(path.provenances == provenance)]
                part.provenance, part.provenances = provenance, None
                clear[rows] = self.is_clear(part, after=walked[rows], radius=radius, avoid=avoid)
            return clear
        context = self._context_of(path, radius, avoid)
        if isinstance(path, Paths):
            return _are_clear(context, *_rest(path.provenance, *path.lines(), after))
        if isinstance(path, Path):
            points, jumps = path.line, np.array(path.links, int)
        else:
            points = context.frame.points(
                path.coords if isinstance(path, shapely.LineString) else path, "path"
            )
            jumps = np.zeros(0, int)
        provenance = getattr(path, "provenance", context.provenance)
        rest = _rest(provenance, points, np.array([0, len(points)]), jumps, after)
        return bool(_are_clear(context, *rest)[0])

    def smooth(self, path: Path, *, size: float | None = None, radius: float | None = None) -> Path:
        """A path with curves for turns, which stay in free space and keep the radius.

        A curve swings wide so as to pass through its corner, and reaches at most `size` along each
        leg (by default, a tenth of the path). Where there is no room, or only dearer ground,
        it is tighter or left out. `radius` is the clearance, and defaults to the path's own.
        """
        self.frame.refuse_on_globe("smooth")
        if not isinstance(path, Path):
            raise NavMeshError(f"path must be a Path, not {path!r}")
        context = self._context_of(path, radius, None)
        if radius is not None and not self.is_clear(path, radius=radius):
            raise NavMeshError(f"path does not keep radius {radius:g}; find it with that radius")
        size = path.length / 10 if size is None else as_positive(size, "size")
        walks = np.split(path.line, [leg + 1 for leg in path.links])
        curves = [_smoothed(context, walk, size) for walk in walks]
        links = np.cumsum([len(curve) for curve in curves])[:-1] - 1
        length = path.length + sum(map(_length, curves)) - sum(map(_length, walks))
        cost = path.cost + sum(
            _cost(context, c) - _cost(context, w) for c, w in zip(curves, walks, strict=True)
        )
        return Path(
            context.provenance,
            np.vstack(curves),
            length,
            cost,
            path.complete,
            tuple(links.tolist()),
        )

    def _context_of(self, path: Any, radius: Any, avoid: Any) -> QueryContext:
        snapshot, provenance, costs = self._snapshot, getattr(path, "provenance", None), {}
        if isinstance(provenance, MeshProvenance):
            radius = provenance.radius if radius is None else radius
            names = snapshot.areas.keys() | snapshot.link_names
            avoid = provenance.avoid & names if avoid is None else avoid
            costs = {name: cost for name, cost in provenance.prices.items() if name in names}
        radius, avoid = 0 if radius is None else radius, () if avoid is None else avoid
        return context_for(snapshot, "shortest", radius, costs, avoid)


def _rest(
    provenance: Provenance, points: Array, offsets: Array, jumps: Array, after: Any
) -> tuple[Array, Array, Array]:
    """What remains of some lines after a distance."""
    if not np.any(as_distance_rows(after, "after")):
        return points, offsets, jumps
    walked = as_row_distances(after, len(offsets) - 1)
    return lines_after(
        points,
        offsets,
        jumps,
        walked,
        provenance.leg_lengths(points, jumps),
        provenance.frame.globe,
    )


def _are_clear(context: QueryContext, points: Array, offsets: Array, jumps: Array) -> Array:
    """Whether each of some lines is clear. A link starts at each of the points `jumps`."""
    pieces = np.union1d(offsets, jumps + 1)
    given, stops, astray = points, None, pieces[:0]
    if context.placer.is_lenient:
        ends = context.placer.place(points)
        starts, points = ends.take(pieces[:-1]), ends.moved
    else:
        starts = context.placer.place(points[pieces[:-1]])
    if ground := context.frame.ground:
        # Round a newel, points are too close together to be told apart by their heights.
        steps, is_tiny = norms(np.diff(given[:, :2], axis=0)), np.zeros(len(points) + 1, bool)
        legs = np.flatnonzero((steps > 0) & (steps < ground.slack))
        is_tiny[legs] = is_tiny[legs + 1] = True
        is_tiny[pieces] = is_tiny[pieces - 1] = False
        points[is_tiny[:-1]], located = given[is_tiny[:-1]], ends.located
        kept = ~is_tiny[located.owners]
        stops = Places.of(located.places[kept], located.owners[kept], len(points))
        astray = np.flatnonzero((ends.states == LOST) & ~is_tiny[:-1])
    passed = followed(context.mesh, starts.places, points, pieces, stops).clear
    passed[pieces.searchsorted(astray, "right") - 1] = False
    for piece in np.flatnonzero(starts.states == WEDGED):  # it can only stay where it is
        passed[piece] = (points[pieces[piece] : pieces[piece + 1]] == starts.given[piece]).all()
    blocked = pieces[:-1][~passed]
    if len(jumps):
        blocked = np.append(blocked, jumps[~_are_links(context, points[jumps], points[jumps + 1])])
    clear = np.diff(offsets) > 0
    clear[np.searchsorted(offsets, blocked, side="right") - 1] = False
    return clear


def _are_links(context: QueryContext, starts: Array, ends: Array) -> Array:
    """Which legs are links in use. An edit nearby can move where an agent stands by a hair."""
    known = np.zeros(len(starts), bool)
    if links := context.links:
        reach = 1000 * context.snapshot.base_map.map_mesh.tolerance
        entries = shapely.STRtree(shapely.points(given_points(links.starts)))
        leg, link = entries.query(shapely.points(starts), "dwithin", reach)
        pairs = (links.starts, starts), (links.ends, ends)
        gaps = [norms(given_points(own[link], ends.shape[1]) - got[leg]) for own, got in pairs]
        known[leg[np.maximum(*gaps) <= reach]] = True
    return known


def _smoothed(context: QueryContext, walk: Array, size: float) -> Array:
    ends = context.placer.place(walk)
    on = np.flatnonzero(ends.states == ON)  # steps in the margin stay
    if len(on) < 3:
        return walk

    def allows(curve: Array, first: int) -> bool:
        """Whether a leg's curve keeps to ground about as cheap as the leg's own."""
        if not len(context.prices):
            return True
        lines = (_from(context, walk[on[0] + first], c) for c in (curve, curve[[0, -1]]))
        bent, straight = (_cost(context, line) / _length(line[:, :2]) for line in lines)
        return bent <= _DEARER * straight

    rows = np.arange(on[0], on[-1] + 1)
    curve = rounded(context.mesh, walk[rows, :2], ends.located.take(rows), size, allows)
    return np.vstack([walk[: on[0]], _from(context, walk[on[0]], curve), walk[on[-1] + 1 :]])


def _from(context: QueryContext, start: Array, line: Array) -> Array:
    """A line of pairs that begins at a point, on the ground if there are heights."""
    if not context.frame.ground:
        return line
    points = np.column_stack([line, np.full(len(line), np.nan)])
    points[0] = start
    return context.provenance.on_ground(points, np.array([0, len(line)]))[0]


def _length(line: Array) -> float:
    return float(norms(np.diff(line, axis=0)).sum())


def _cost(context: QueryContext, line: Array) -> float:
    """The cost of a walk. On an area's border, the cheaper side counts."""
    if not len(context.prices) or len(line) < 2:
        return _length(line[:, :2])
    overlay, legs = (
        context.snapshot.overlay,
        shapely.linestrings(np.stack([line[:-1], line[1:]], 1)),
    )
    if not context.frame.ground:
        return _cost_among(context, overlay, legs)
    sheets = ground_under(context.frame.ground, (line[:-1] + line[1:]) / 2)[0]
    return sum(
        _cost_among(context, overlay.take(overlay.sheets == sheet), legs[sheets == sheet])
        for sheet in np.unique(sheets)
    )


def _cost_among(context: QueryContext, overlay: Overlay, rest: Array) -> float:
    tolerance, cost = context.mesh.tolerance, 0.0
    for handle, price in sorted(context.area_prices.items(), reverse=True):
        area = shapely.union_all(overlay.parts[overlay.handles == handle])
        area = area.buffer(4 * tolerance * np.sign(1 - price), join_style="mitre")
        cost += price * shapely.length(shapely.intersection(rest, area)).sum()
        rest = shapely.difference(rest, area)
    return float(cost + shapely.length(rest).sum())
