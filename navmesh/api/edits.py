"""The methods of NavMesh that change it. A change that fails leaves the mesh as it was."""

from dataclasses import replace
from typing import Any, overload

import numpy as np
import shapely

from ..core.arguments import (
    Names,
    Point,
    Points,
    as_distance,
    as_positive,
    as_switch,
    is_one_point,
    row_count,
)
from ..core.errors import NavMeshError
from ..crs.frame import Frame
from ..jit.structs import Array
from ..mesh.build.shapes import as_shapes, polygons_of, repaired
from ..mesh.edit.overlay import Overlay
from ..mesh.layout import BLOCKED
from ..routing.blocking import would_block
from ..scene.cost_table import shapes_by_cost
from ..scene.free_space import noise_of
from ..scene.off_mesh import off_mesh_error
from ..scene.query_context import as_area_names, context_for
from ..scene.snapshot import MAX_LINKS, Area, Link, Snapshot
from ..surface.shapes import Floor, as_floor, heights_under, lifted, on_ground
from .holder import Holder

_LARGE = 10_000  # vertices: such a shape may be too much, which its own edit should find


class Edits(Holder):
    def add_obstacle(self, shape: Any, *, floor: Floor = None) -> int:
        """Block what a shape covers, and return a handle. Only its neighbourhood is rebuilt.

        On a mesh with heights, a shape covers the ground that its points belong to. For a shape of
        pairs, `floor` is their height, or a range (low, high) of heights to cover.

        >>> mesh = NavMesh.from_shapes(box(0, 0, 10, 10))
        >>> wall = mesh.add_obstacle([(5, 0), (5, 10)])
        >>> mesh.reachable((1, 1), (9, 1))
        False
        >>> mesh.remove_obstacle(wall)
        """
        parts, gap, sheets = self._parts(shape, floor)
        with self._lock:
            snapshot, handle = self._snapshot, self._snapshot.next_handle
            overlay = snapshot.overlay.plus(Overlay.of(parts, BLOCKED, handle, gap, sheets))
            self._lay(overlay, parts, next_handle=handle + 1)
        return handle

    def remove_obstacle(self, handle: int) -> None:
        """Take away an obstacle that `add_obstacle` added."""
        with self._lock:
            overlay = self._snapshot.overlay
            whole = isinstance(handle, int | np.integer)
            if not whole or not (overlay.zones[overlay.handles == handle] == BLOCKED).any():
                raise NavMeshError(f"handle {handle!r} is no obstacle of this mesh, or was removed")
            self._lay(overlay.take(overlay.handles != handle))

    @overload
    def would_block(
        self,
        shape: Any,
        starts: Point,
        goals: Point,
        *,
        radius: float = 0,
        avoid: Names = (),
        floor: Floor = None,
    ) -> bool: ...
    @overload
    def would_block(
        self,
        shape: Any,
        starts: Point | Points,
        goals: Point | Points,
        *,
        radius: float = 0,
        avoid: Names = (),
        floor: Floor = None,
    ) -> Array: ...
    def would_block(
        self,
        shape: Any,
        starts: Any,
        goals: Any,
        *,
        radius: float = 0,
        avoid: Names = (),
        floor: Floor = None,
    ) -> Any:
        """Whether a pair that has a way would have none with this obstacle; an array for many rows.

        The mesh does not change. Links count, and a pair with an end under the shape is blocked.

        >>> mesh = NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 0, 6, 8)])
        >>> mesh.would_block(box(4, 8, 5, 9), (1, 1), (9, 1))
        False
        >>> mesh.would_block(box(4, 8, 5, 9), (1, 1), (9, 1), radius=0.6)
        True
        """
        context = context_for(self._snapshot, radius=radius, avoid=avoid)
        parts, gap, sheets = self._parts(shape, floor)
        ends = context.frame.points(starts, "starts"), context.frame.points(goals, "goals")
        rows = np.arange(row_count(*ends))
        here, there = (rows if len(points) == len(rows) else 0 * rows for points in ends)
        obstacle = Overlay.of(parts, BLOCKED, context.snapshot.next_handle, gap, sheets)
        found = would_block(context, obstacle, np.vstack(ends), here, len(ends[0]) + there)
        return bool(found[0]) if is_one_point(starts) and is_one_point(goals) else found

    def add_area(
        self, name: str, shape: Any, *, cost: float | str = 1, floor: Floor = None
    ) -> None:
        """Name a region, in which a unit of length has a cost. Later areas lie on top.

        A query can give it another cost (`costs=`), or close it like a door (`avoid=`).
        For a GeoDataFrame, `cost` may name a column. Each value then makes an area such as
        "land=2.5", and `name` stands for all of them. `floor` is as for `add_obstacle`.
        """
        if not isinstance(name, str):
            raise NavMeshError(f"name must be a string, not {name!r}")
        if isinstance(cost, str) and hasattr(shape, "columns"):
            layers = shapes_by_cost(self.frame.align(shape, "shape"), cost)
            named = {f"{name}={price!r}": (price, shapes) for price, shapes in layers.items()}
        else:
            named = {name: (as_positive(cost, "cost"), shape)}
        laid = {key: (price, *self._parts(shapes, floor)) for key, (price, shapes) in named.items()}
        for price, parts, *_ in laid.values():
            _check_priceable(self.frame, parts, price)
        with self._lock:
            snapshot, handle = self._snapshot, self._snapshot.next_handle
            for key in {name, *laid}:
                if (
                    key in snapshot.areas
                    or key in snapshot.link_names
                    or snapshot.areas_of_table(key)
                ):
                    raise NavMeshError(
                        f"name {key!r} is taken; give all of an area's shapes at once"
                    )
            areas, added = dict(snapshot.areas), []
            for zone, (key, (price, parts, gap, sheets)) in enumerate(laid.items(), handle):
                areas[key] = Area(zone, price)
                added.append(Overlay.of(parts, zone, zone, gap, sheets))
            parts = np.concatenate([layer.parts for layer in added])
            self._lay(
                snapshot.overlay.plus(*added), parts, areas=areas, next_handle=handle + len(laid)
            )

    def set_area_cost(self, name: str, cost: float) -> None:
        """Change an area's cost. Nothing is rebuilt."""
        cost = as_positive(cost, "cost")
        with self._lock:
            snapshot, overlay = self._snapshot, self._snapshot.overlay
            areas = dict(snapshot.areas)
            for key in as_area_names(snapshot, [name], "name"):
                _check_priceable(
                    self.frame, overlay.parts[overlay.handles == areas[key].handle], cost
                )
                areas[key] = areas[key]._replace(cost=cost)
            self._snapshot = replace(snapshot, areas=areas)

    def remove_area(self, name: str) -> None:
        """Take away an area."""
        with self._lock:
            snapshot, overlay = self._snapshot, self._snapshot.overlay
            areas = dict(snapshot.areas)
            handles = [areas.pop(key).handle for key in as_area_names(snapshot, [name], "name")]
            self._lay(overlay.take(~np.isin(overlay.handles, handles)), areas=areas)

    def add_link(
        self,
        start: Point | Array,
        end: Point | Array,
        *,
        cost: float | None = None,
        two_way: bool = True,
        name: str | None = None,
        length: float | None = None,
    ) -> int:
        """Join two points by a jump, ladder or teleporter, and return a handle.

        Its `length`, which counts in a path's, is the distance unless given. Its cost is its length
        unless given, and may be less, or zero. Links may share a `name`, by which a query can
        close them (`avoid=`) or give each of them another cost (`costs=`).
        """
        ends = self.frame.point(start, "start"), self.frame.point(end, "end")
        if self.frame.ground:  # its ends stand on the ground
            points = context_for(self._snapshot).placer.place(np.array(ends)).moved.tolist()
            ends = tuple(points[0]), tuple(points[1])
        if name is not None and not isinstance(name, str):
            raise NavMeshError(f"name must be a string, not {name!r}")
        length = None if length is None else as_distance(length, "length")
        if cost is None:
            cost = self.frame.distance(*ends) if length is None else length
        link = Link(*ends, as_distance(cost, "cost"), as_switch(two_way, "two_way"))
        link = link.described(name, length)
        with self._lock:
            snapshot, handle = self._snapshot, self._snapshot.next_handle
            if len(snapshot.links) >= MAX_LINKS:
                raise NavMeshError(f"a mesh can have at most {MAX_LINKS:,} links")
            if name is not None and (name in snapshot.areas or snapshot.areas_of_table(name)):
                raise NavMeshError(f"name {name!r} is taken by an area")
            placer, points = context_for(snapshot).placer, np.array(ends)
            for row in np.flatnonzero(placer.stands(points).counts == 0):
                raise off_mesh_error(placer, ("start", "end")[row], points[row], None, ())
            self._snapshot = replace(
                snapshot, links=snapshot.links | {handle: link}, next_handle=handle + 1
            )
        return handle

    def remove_link(self, handle: int) -> None:
        """Take away a link."""
        with self._lock:
            links = dict(self._snapshot.links)
            if not isinstance(handle, int | np.integer) or links.pop(handle, None) is None:
                raise NavMeshError(f"handle {handle!r} is no link of this mesh, or was removed")
            self._snapshot = replace(self._snapshot, links=links)

    @property
    def obstacles(self) -> dict[int, Any]:
        """The added obstacles, as shapely geometries by handle."""
        overlay = self._snapshot.overlay
        handles = np.unique(overlay.handles[overlay.zones == BLOCKED]).tolist()
        return {
            handle: _user_shape(self._snapshot, overlay.take(overlay.handles == handle))
            for handle in handles
        }

    @property
    def areas(self) -> dict[str, float]:
        """The cost of each area, by name."""
        return {name: area.cost for name, area in self._snapshot.areas.items()}

    @property
    def links(self) -> dict[int, Link]:
        """The links by handle, each with `start`, `end`, `cost`, `two_way`, `name` and `length`."""
        found = {}
        for handle, link in self._snapshot.links.items():
            start, end = map(tuple, self.frame.to_user(np.array(link[:2])).tolist())
            found[handle] = link._replace(start=start, end=end).described(
                link.name, self.frame.distance(*link[:2]) if link.length is None else link.length
            )
        return found

    def _parts(self, shape: Any, floor: Any) -> tuple[Array, float, Any]:
        """A shape's valid parts in the plane, the size of the gaps to close, and their sheets."""
        frame, floor = self.frame, as_floor(floor)
        if frame.ground:
            return _parts_on_ground(frame, shape, floor, self._snapshot.base_map.inset)
        if floor is not None:
            raise NavMeshError("floor does not apply to a mesh without heights")
        given = as_shapes(frame.align(shape, "shape"), "shape")
        parts = frame.shapes_to_plane(given)
        if not shapely.is_valid(parts).all():
            parts = repaired(parts)
        if not len(parts):
            raise NavMeshError("shape is empty, or is a polygon that encloses nothing")
        noise = noise_of(frame, shapely.get_coordinates(given))
        return parts, max(self._snapshot.base_map.gap, noise), 0

    def _lay(self, overlay: Overlay, added: Array | None = None, **changes: Any) -> None:
        """Swap in a snapshot with other shapes. It is patched at once only if that may fail."""
        snapshot = self._snapshot.with_overlay(overlay, **changes)
        may_fail = added is not None and (
            shapely.get_num_coordinates(added).sum() > _LARGE
            or not snapshot.own.latest.keeps_room(overlay)
        )
        if may_fail and (snapshot.agent_mesh.layout.zones == BLOCKED).all():
            raise NavMeshError("shape covers the whole mesh, which would leave no free space")
        self._snapshot = snapshot


def _parts_on_ground(
    frame: Frame, shape: Any, floor: Floor, inset: float
) -> tuple[Array, float, Array]:
    given = frame.shapes_to_plane(as_shapes(shape, "shape", heights=True))
    parts, sheets = on_ground(frame.ground, given, floor, "shape", inset=inset)
    if not len(parts):
        heights = heights_under(frame.ground, given)
        cause = f" at its height: the ground there is at {heights}" if heights else ""
        raise NavMeshError(f"shape covers no ground{cause}")
    return parts, frame.ground.slack, sheets


def _check_priceable(frame: Frame, parts: Array, cost: float) -> None:
    if cost != 1:
        frame.refuse_on_globe("an area's cost, other than 1,")
    if cost != 1 and not len(polygons_of(parts)):
        raise NavMeshError("shape has no area, so it can be a door but cannot have a cost")


def _user_shape(snapshot: Snapshot, overlay: Overlay) -> Any:
    parts, ground = overlay.parts, snapshot.base_map.ground
    if ground:
        parts = lifted(ground, parts, overlay.sheets, snapshot.base_map.inset)
    parts = snapshot.base_map.frame.shapes_to_user(parts)
    return parts[0] if len(parts) == 1 else shapely.geometrycollections(parts)
