"""Goals and sources that may be shapes, and the seeds of a flood from them."""

from typing import Any, NamedTuple

import numpy as np
import shapely

from ..core.errors import NavMeshError
from ..core.runs import gathered, offsets_of
from ..crs.frame import Frame
from ..jit.structs import Array
from ..mesh.build.shapes import as_shapes, loops_around, parts_of, repaired
from ..mesh.edit.tangents import BULGE
from ..mesh.layout import sheets_of
from ..mesh.linework import successors
from ..mesh.outline import wall_ends, walls_near
from ..mesh.query.clip import CURVE, SEED, clipped
from ..mesh.query.settle import LOST, ON
from ..surface.ground import Ground, ground_under
from ..surface.shapes import on_ground
from .placing import Endpoints, Placer


class Given(NamedTuple):
    """Points and shapes in the plane."""

    points: Array  # for a shape, one of its vertices
    shapes: Array | None = None  # with None for a point; None if all are points

    def take(self, rows: Any) -> "Given":
        return Given(self.points[rows], None if self.shapes is None else self.shapes[rows])

    def some(self, rows: Any) -> "Given":
        """Some rows, where one stands for all."""
        return self if len(self.points) == 1 else self.take(rows)


def is_shape(value: Any) -> bool:
    """Whether a value is one geometry, and no point."""
    if isinstance(value, shapely.Geometry):
        return not isinstance(value, shapely.Point)
    facts = None if hasattr(value, "iloc") else getattr(value, "__geo_interface__", value)
    return isinstance(facts, dict) and facts.get("type", "Point") != "Point"


def as_given(frame: Frame, value: Any, name: str, *, gaps: bool = False) -> Given:
    """Check an argument that is points, shapes or both. With `gaps`, a null is a row of NaN."""
    if hasattr(value, "__next__"):
        value = list(value)
    try:
        return Given(frame.points(value, name, gaps=gaps))
    except NavMeshError:
        value = frame.align(value, name)
        items = [value] if is_shape(value) else getattr(value, "geometry", value)
        if not np.iterable(items) or not any(map(is_shape, items)):
            raise
    items = list(items)
    plain = np.array([not is_shape(item) for item in items])
    points, shapes = np.full((len(items), frame.dimensions), np.nan), np.full(len(items), None)
    for row, item in enumerate(items):
        if plain[row] and item is not None:
            points[row] = frame.points(item, name, gaps=gaps)[:1]
        elif not plain[row]:
            shapes[row] = as_shape(frame, item, name, gaps=gaps)
            if shapes[row] is not None:
                points[row] = point_of(frame, shapes[row])
        elif not gaps:
            raise NavMeshError(f"{name} must be points or shapes, but row {row} is null")
    return Given(points, shapes)


def as_shape(frame: Frame, value: Any, name: str, *, gaps: bool = False) -> Any:
    """One shape as a valid geometry in the plane. With `gaps`, an empty one is None."""
    parts = frame.shapes_to_plane(as_shapes(value, name, heights=frame.dimensions > 2))
    parts = parts if frame.ground else repaired(parts)
    if len(parts):
        return parts[0] if len(parts) == 1 else shapely.geometrycollections(parts)
    if not gaps:
        raise NavMeshError(f"{name} has a shape that is empty, or that encloses nothing")


def point_of(frame: Frame, shape: Any) -> Array:
    """A shape's first vertex. Where that has no height, it is 0."""
    return np.nan_to_num(shapely.get_coordinates(shape, include_z=frame.dimensions > 2)[0])


class Sites(NamedTuple):
    """Some goals or sources on one agent's mesh."""

    ends: Endpoints  # of the points; a shape is ON or LOST, and has no place
    shapes: Array  # None for a point that must be reached itself
    reaches: Array  # how near to each shape is near enough
    seeds: Array  # of the shapes, by row
    offsets: Array
    ground: Ground | None  # with heights, each part of a shape has its sheet as its z

    def take(self, rows: Array) -> "Sites":
        chosen, offsets = gathered(self.offsets, rows)
        seeds = self.seeds[chosen]
        seeds["owner"] = np.repeat(np.arange(len(rows)), np.diff(offsets))
        own = self.ends.take(rows), self.shapes[rows], self.reaches[rows]
        return Sites(*own, seeds, offsets, self.ground)

    @property
    def shape_rows(self) -> Array:
        """The rows that are shapes."""
        return np.flatnonzero(shapely.is_geometry(self.shapes))

    def holding(self, points: Array, slack: float) -> Array:
        """For each point, the first shape that it is in or near enough to, or -1."""
        found = np.full(len(points), -1)
        sheets = ground_under(self.ground, points)[0] if self.ground else None
        points = points[:, :2]
        for row in self.shape_rows[::-1]:
            shape, reach = self.shapes[row], self.reaches[row] + slack
            box = np.reshape(shape.bounds, (2, 2))
            boxed = np.flatnonzero(((points >= box[0] - reach) & (points <= box[1] + reach)).all(1))
            for part in parts_of(shape) if len(boxed) else ():
                near = boxed if sheets is None else boxed[sheets[boxed] == _sheet_of(part)]
                if reach:
                    found[near[shapely.dwithin(part, shapely.points(points[near]), reach)]] = row
                elif part.area:
                    found[near[shapely.intersects_xy(part, points[near])]] = row
        return found

    def edges(self) -> Array:
        """Lines and points that make up the edges of the shapes' ranges, with chords for arcs."""
        shapes, reaches = self.shapes[self.shape_rows], self.reaches[self.shape_rows]
        shapes[reaches > 0] = shapely.buffer(
            shapes[reaches > 0], reaches[reaches > 0], quad_segs=64
        )
        parts = parts_of(shapes)
        return np.where(shapely.get_dimensions(parts) == 2, shapely.boundary(parts), parts)


def place_sites(placer: Placer, given: Given, snap: float = 0.0, within: Any = 0.0) -> Sites:
    """Put points and shapes on the mesh. A point with a range round it is a shape."""
    count, points = len(given.points), given.points.copy()
    shapes = np.full(count, None) if given.shapes is None else given.shapes.copy()
    reaches = np.array(np.broadcast_to(within, count), float)
    discs = (reaches > 0) & ~shapely.is_geometry(shapes) & ~np.isnan(points[:, 0])
    shapes[discs] = shapely.points(points[discs])
    rows = np.flatnonzero(shapely.is_geometry(shapes))
    if len(rows):
        placer.base_map.frame.refuse_on_globe("a goal or source that is a shape, or has within=,")
    points[rows] = np.nan
    ends = placer.place(points, snap)._replace(given=given.points)
    seeds, sizes = [np.zeros(0, SEED)], np.zeros(count, np.int64)
    for row in rows:
        if ground := placer.base_map.ground:
            own, shapes[row] = _seeds_on(ground, placer, shapes[row], reaches[row], snap)
            reaches[row] = 0
        else:
            own, reaches[row] = _seeds_of(placer, shapes[row], reaches[row], snap)
        ends.states[row] = LOST if own is None else ON
        if own is not None:
            own["owner"], sizes[row] = row, len(own)
            seeds.append(own)
    return Sites(
        ends, shapes, reaches, np.concatenate(seeds), offsets_of(sizes), placer.base_map.ground
    )


def _sheet_of(part: Any) -> int:
    return int(shapely.get_coordinates(part, include_z=True)[0, 2])


def _seeds_on(
    ground: Ground, placer: Placer, shape: Any, reach: float, snap: float
) -> tuple[Array | None, Any]:
    """As `_seeds_of`, and what the shape and its reach cover, with each part's sheet as its z."""
    mesh, base_map = placer.mesh, placer.base_map
    touch = max(reach, BULGE * placer.radius) + 2 * base_map.slack
    further = min(snap, base_map.side) * 0.5 ** np.arange(6, -1, -1) if snap else np.zeros(0)
    for size in (reach, touch, *(touch + more for more in further)):
        parts, sheets = on_ground(ground, parts_of(shape), None, "a shape", size)
        seeds, covers = [np.zeros(0, SEED)], False
        for part, sheet in zip(parts, sheets, strict=True):
            found = clipped(mesh, _outline(part, 0.0))
            seeds.append(found[sheets_of(mesh.layout, found["polygon"]) == sheet])
            corners = wall_ends(mesh, walls_near(mesh, np.array(part.bounds), sheet))[:, :2]
            covers |= shapely.intersects_xy(part, corners).any()
        if sum(map(len, seeds)) or covers:
            laid = shapely.geometrycollections(shapely.force_3d(parts, sheets))
            return np.concatenate(seeds), laid
    return None, shapely.GeometryCollection()


def _seeds_of(placer: Placer, shape: Any, reach: float, snap: float) -> tuple[Array | None, float]:
    """A shape's seeds, or None if it is off the mesh, and the reach that they are for."""
    mesh, slack = placer.mesh, placer.base_map.slack
    if len(seeds := clipped(mesh, _outline(shape, reach))):
        return seeds, reach
    # An agent with a radius has reached a building when it touches it.
    touch = max(reach, BULGE * placer.radius) + slack
    box = np.array(shape.bounds) + np.array([-1, -1, 1, 1]) * min(touch + snap, 1e31)
    walls = shapely.linestrings(wall_ends(mesh, walls_near(mesh, box)).reshape(-1, 2, 2))
    gap = shapely.distance(shape, walls).min(initial=np.inf)
    if gap <= reach:  # it covers a whole component
        return seeds, reach
    if gap > touch + snap or not len(walls):
        return None, reach
    reach = max(touch, gap + slack)
    return clipped(mesh, _outline(shape, reach)), reach


def _outline(shape: Any, reach: float) -> Array:
    """Curves within `reach` of a shape, which include the whole edge of that range."""
    loops = loops_around(parts_of(shape), 0.0)
    corners = np.ascontiguousarray(loops.points).view(np.complex128)[:, 0]
    sizes, following = np.diff(loops.offsets), corners[successors(loops.offsets)]
    kept = corners != following
    sizes = np.bincount(np.repeat(np.arange(len(sizes)), sizes)[kept], minlength=len(sizes))
    posts, starts, ends = corners[loops.offsets[:-1][sizes == 0]], corners[kept], following[kept]
    if not reach:
        return _curves(np.append(starts, posts), np.append(ends, posts))
    normals = 1j * (ends - starts) / np.abs(ends - starts)
    turns = np.zeros(0)
    if len(normals):
        turns = np.angle(normals / normals[successors(offsets_of(sizes[sizes > 0]))])
        turns[turns < 1e-6 - np.pi] += 2 * np.pi  # round the end of a line
    turns = np.append(np.maximum(turns, 0), np.full(len(posts), 2 * np.pi))
    counts = np.ceil(turns / (np.pi / 2) - 1e-9).astype(int)
    arcs = np.repeat(np.arange(len(turns)), counts)
    centres, step = np.append(ends, posts)[arcs], turns[arcs] / counts[arcs]
    spokes = reach * np.append(normals, np.ones(len(posts)))[arcs]
    done = np.arange(len(arcs)) - offsets_of(counts)[arcs]
    rims = (centres + spokes * np.exp(-1j * step * (done + k)) for k in (0, 1))
    sides = _curves(starts + reach * normals, ends + reach * normals)
    return np.append(sides, _curves(next(rims), next(rims), centres, reach))


def _curves(starts: Array, ends: Array, centres: Any = 0j, radius: float = 0.0) -> Array:
    curves = np.zeros(len(starts), CURVE)
    for prefix, points in (("", starts), ("end_", ends), ("centre_", centres)):
        curves[prefix + "x"], curves[prefix + "y"] = points.real, points.imag
    curves["radius"] = radius
    return curves
