"""The frames of maps that have a CRS."""

import copy
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pyproj
import shapely

from ..core.arguments import as_point
from ..core.errors import NavMeshError
from ..jit.structs import Array
from .edges import Edges, between, chains_of, subdivided
from .fitting import Fit, local_system, projector
from .frame import Frame
from .systems import converted

NO_POINTS = np.zeros((0, 2))
_SAG = 1e-6  # how far an edge may stray from its true course, as a share of the map's size
_FAR = 2.0**40  # a point that has no projection is scaled by this, which is off any map
_MULTI = 4  # shapely's first type number for a shape with parts


def _keys(points: Array) -> Array:
    return np.ascontiguousarray(points).view(np.complex128)[:, 0]


class Referenced(Frame):
    """Coordinates that are ground metres as they are."""

    def __init__(self, crs: pyproj.CRS, y_down: bool = False) -> None:
        super().__init__(y_down)
        self.crs = crs

    def align(self, value: Any, name: str) -> Any:
        own = getattr(value, "crs", None)
        if own is None or not hasattr(value, "to_crs") or self.crs.equals(own, True):
            return value
        try:
            return value.to_crs(self.crs)
        except pyproj.exceptions.ProjError as error:
            raise NavMeshError(f"{name} cannot be converted to {self.crs.name}: {error}") from None

    def point(self, value: Any, name: str) -> tuple[float, float]:
        point = as_point(self.align(value, name), name)
        x, y = point if self.identity else self.to_plane(np.array([point]))[0].tolist()
        return x, y


class Stretched(Referenced):
    """A map so small that a scale for each axis gives metres. Straight lines stay straight."""

    identity = False

    def __init__(self, crs: pyproj.CRS, fit: Fit, y_down: bool = False) -> None:
        super().__init__(crs, y_down)
        self.fit, self.aspect = fit, fit.aspect
        self._scale, self._origin = np.array(fit.scale), np.array(fit.origin)
        self._middle = (fit.box[0] + fit.box[2]) / 2
        self._decimals = 11 if crs.is_geographic else 6  # about a micrometre
        self.remember(NO_POINTS, NO_POINTS)

    def remember(self, corners: Array, chains: Array) -> None:
        """Keep the map's corners that would not come back to the last bit, and its bent edges."""
        self.chains = chains
        keys = _keys(self._project(self._unwrapped(corners)))
        order = np.argsort(keys)
        self.corners, self._corner_keys = corners[order], keys[order]

    def _project(self, points: Array) -> Array:
        return (points - self._origin) * self._scale

    def _unproject(self, points: Array) -> Array:
        return points / self._scale + self._origin

    def _unwrapped(self, points: Array, middle: Any = None) -> Array:
        """The points, moved by whole turns of the globe to lie nearest an x."""
        if period := self.fit.period:
            turns = np.rint((points[:, 0] - (self._middle if middle is None else middle)) / period)
            if turns.any():
                return np.column_stack([points[:, 0] - period * turns, points[:, 1]])
        return points

    def to_plane(self, points: Array) -> Array:
        return self._project(self._unwrapped(points))

    def to_user(self, points: Array) -> Array:
        found = self._unwrapped(self._unproject(points))
        if self.fit.seam is not None:
            found[found[:, 0] > self.fit.seam + self.fit.period, 0] -= self.fit.period
        # A short decimal that lands on the very same point is what the user wrote.
        short = np.round(found, self._decimals)
        if (doubtful := np.flatnonzero((short != found).any(axis=1))).size:
            same = doubtful[(self.to_plane(short[doubtful]) == points[doubtful]).all(axis=1)]
            found[same] = short[same]
        if len(self.corners):
            keys = _keys(points)
            rows = np.minimum(np.searchsorted(self._corner_keys, keys), len(self.corners) - 1)
            known = self._corner_keys[rows] == keys
            found[known] = self.corners[rows[known]]
        return found

    def flat_system(self) -> tuple[Any, Callable[[Array], Array]]:
        return self.crs, self._unproject

    def _outlines_to_user(self, regions: Array) -> Array:
        regions, period = self.lines_to_user(regions), self.fit.period
        if self.fit.seam is None:
            return regions
        # Cut at the seam, or an outline would run the other way round the globe.
        whole = shapely.transform(regions, self._unwrapped)
        whole = shapely.make_valid(whole, method="structure", keep_collapsed=False)
        east = shapely.box(self.fit.seam + period, -period, self.fit.seam + 2 * period, period)
        beyond = shapely.intersection(whole, east)
        beyond[shapely.area(beyond) == 0] = shapely.Polygon()
        beyond = shapely.transform(beyond, lambda points: points - (period, 0))
        return shapely.union(shapely.difference(whole, east), beyond)

    def shapes_to_plane(self, shapes: Array) -> Array:
        return shapely.transform(self._prepared([shapes])[0], self._placed)

    def _placed(self, points: Array) -> Array:
        """As `to_plane`, for points that are in the right turn of the globe."""
        return self._project(points)

    def fitted_to(self, *layers: Array) -> tuple[Frame, list[Array]]:
        prepared, frame = self._prepared(list(layers)), copy.copy(self)
        frame.remember(NO_POINTS, NO_POINTS)
        vertices = shapely.get_coordinates(np.concatenate(layers))
        if self.bends:  # a short decimal beside any corner lands on it, and could pass for it
            lost, chains = vertices, chains_of(np.concatenate(prepared))
        else:
            lost = vertices[(frame.to_user(frame.to_plane(vertices)) != vertices).any(axis=1)]
            chains = NO_POINTS
        frame.remember(np.unique(_keys(lost)).view(np.float64).reshape(-1, 2), chains)
        return frame, [shapely.transform(shapes, self._project) for shapes in prepared]

    def _prepared(self, layers: list[Array]) -> list[Array]:
        """Layers of shapes in which it only remains to project each vertex."""
        return [self._whole(shapes) for shapes in layers]

    def _whole(self, shapes: Array) -> Array:
        """Each shape in one piece, in the turn of the globe nearest the map."""
        period = self.fit.period
        points, owners = shapely.get_coordinates(shapes, return_index=True)
        if not period or self._unwrapped(points) is points:
            return shapes
        firsts = np.flatnonzero(np.diff(owners, prepend=-1))

        def span(x: Array) -> tuple[Array, Array]:
            low, high = np.minimum.reduceat(x, firsts), np.maximum.reduceat(x, firsts)
            return ((low + high) / 2)[owners], (high - low)[owners]

        # A shape that jumps across the seam becomes narrow. A continent or an ocean does not.
        joined = self._unwrapped(points, points[firsts, 0][owners])[:, 0]
        width = span(joined)[1]
        x = np.where((width > 0) & (width < period / 4), joined, points[:, 0])
        turns = np.rint((span(x)[0] - self._middle + points[:, 0] - x) / period)
        points[:, 0] -= period * turns
        return shapely.set_coordinates(shapes.copy(), points)


class Curved(Stretched):
    """A map in a local projection, which bends the user's straight lines."""

    bends = True

    def __init__(self, crs: pyproj.CRS, fit: Fit, y_down: bool = False) -> None:
        self._projector = projector(crs, str(fit.projection), fit.centre)
        box = np.array(fit.box)
        sides = box[2:] - box[:2]
        self._window = box + np.concatenate([-sides, sides]) / 2
        if crs.is_geographic:
            self._window[1::2] = np.clip(self._window[1::2], -fit.period / 4, fit.period / 4)
        self._size = float(sides.max())
        self._touch = max(1e-10 * self._size, 16 * float(np.spacing(np.abs(box).max())))
        super().__init__(crs, fit, y_down)

    @cached_property
    def _edges(self) -> Edges:
        return Edges(self.chains)

    def flat_system(self) -> tuple[Any, Callable[[Array], Array]]:
        return local_system(self.crs, self.fit), lambda points: points / self._scale

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_edges"}

    def _project(self, points: Array) -> Array:
        found = converted(self._projector, points) * self._scale
        return np.where(np.isfinite(found), found, points * _FAR)

    def _unproject(self, points: Array) -> Array:
        found = converted(self._projector, points / self._scale, "INVERSE")
        near = np.abs(points).max(axis=1, keepdims=True) < _FAR
        return np.where(near, found, points / _FAR)

    def to_plane(self, points: Array) -> Array:
        return self._placed(self._unwrapped(points))

    def _placed(self, points: Array) -> Array:
        """A point on one of the map's edges lands on the straight piece that stands for it."""
        found = self._project(points)
        if len(self.chains):
            edges, real = self._edges, np.flatnonzero(np.isfinite(points).all(axis=1))
            point, edge, along, gap = edges.near(points[real], self._touch)
            if len(point):
                order = np.argsort(-gap)  # the nearest edge is written last
                ends = (self._project(end[edge[order]]) for end in (edges.starts, edges.ends))
                found[real[point[order]]] = between(next(ends), next(ends), along[order])
        return found

    def _prepared(self, layers: list[Array]) -> list[Array]:
        layers = [self._clipped(shapes) for shapes in super()._prepared(layers)]
        corners = self._project(np.reshape(self.fit.box, (2, 2)))
        sag = _SAG * float(np.abs(corners[1] - corners[0]).max())
        reach = 4 * _SAG * self._size * max(self.aspect, 1 / self.aspect)
        shapes = subdivided(np.concatenate(layers), self._project, sag, reach, self._touch)
        return np.split(shapes, np.cumsum([len(layer) for layer in layers])[:-1])

    def _clipped(self, shapes: Array) -> Array:
        """What lies near the map, as a projection tears or folds what is far away."""
        boxes, window = shapely.bounds(shapes).reshape(-1, 4), self._window
        inside = (boxes[:, :2] >= window[:2]).all(axis=1) & (boxes[:, 2:] <= window[2:]).all(axis=1)
        if inside.all():
            return shapes
        large = shapes[~inside & shapely.intersects(shapely.envelope(shapes), shapely.box(*window))]
        valid = shapely.make_valid(large, method="structure", keep_collapsed=False)
        parts = shapely.intersection(valid, shapely.box(*window))
        while (shapely.get_type_id(parts) >= _MULTI).any():
            parts = shapely.get_parts(parts)
        return np.concatenate([shapes[inside], parts[~shapely.is_empty(parts)]])
