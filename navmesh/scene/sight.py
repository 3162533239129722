"""The map as it is seen, which may differ from the map as it is walked."""

import weakref
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import shapely

from ..core.arguments import radius_groups
from ..core.errors import NavMeshError
from ..core.runs import norms
from ..jit.structs import Array
from ..mesh.build.free_space import layout_of_shapes
from ..mesh.build.shapes import parts_of, polygons_of
from ..mesh.edit.overlay import Overlay
from ..mesh.edit.tangents import BULGE
from ..mesh.layout import BLOCKED, as_shapely
from ..mesh.outline import wall_ends
from ..mesh.query.places import given_points
from ..mesh.query.settle import LOST
from ..surface.ground import ground_under, heights_on
from .base_map import BaseMap, BuildOptions, make_base_map
from .free_space import FreeSpace
from .off_mesh import off_mesh_error
from .placing import Endpoints, Placer, wall_distances
from .query_context import as_area_names, as_names, context_for
from .snapshot import Snapshot

Across = str | int | Iterable[str | int]  # names of areas, and handles of obstacles
_REMEMBERED = 8  # of each kind
# For each map, its copies with the walls under some areas gone, by the areas' handles.
_OPENED: weakref.WeakKeyDictionary[BaseMap, dict[Any, Snapshot]] = weakref.WeakKeyDictionary()


def sight_of(snapshot: Snapshot, across: Any) -> tuple[Snapshot, frozenset[str]]:
    """The snapshot that sight uses, and the areas among `across`, which may hold obstacles too."""
    items = [across] if isinstance(across, str) or not np.iterable(across) else list(across)
    handles = frozenset(int(item) for item in items if isinstance(item, int | np.integer))
    names = as_area_names(
        snapshot, [i for i in items if not isinstance(i, int | np.integer)], "across"
    )
    if names and snapshot.base_map.ground:
        raise NavMeshError("across takes only handles of obstacles on a mesh with heights")
    overlay = snapshot.overlay
    for handle in handles - set(overlay.handles[overlay.zones == BLOCKED].tolist()):
        raise NavMeshError(
            f"across has {handle}, which is no obstacle of this mesh, or was removed"
        )
    return _seen(snapshot, frozenset(snapshot.areas[name].handle for name in names), handles), names


def _seen(snapshot: Snapshot, areas: frozenset[int], obstacles: frozenset[int]) -> Snapshot:
    if not areas and not obstacles:
        return snapshot
    if (seen := snapshot.sights.get((areas, obstacles))) is None:
        overlay, start = snapshot.overlay, _opened(snapshot, areas) if areas else snapshot
        overlay = overlay.take(~np.isin(overlay.handles, list(obstacles)))
        cache = start.agent_meshes if areas else start.agent_meshes.copy()
        seen = start.with_overlay(overlay, areas=snapshot.areas, links={}, agent_meshes=cache)
        _remember(snapshot.sights, (areas, obstacles), seen)
    return seen


def _remember(cache: dict[Any, Snapshot], key: Any, snapshot: Snapshot) -> None:
    for old in list(cache)[: 1 - _REMEMBERED]:
        cache.pop(old, None)
    cache[key] = snapshot


def _opened(snapshot: Snapshot, areas: frozenset[int]) -> Snapshot:
    """The bare map, with all that some areas cover made free."""
    base_map, overlay = snapshot.base_map, snapshot.overlay
    cache = _OPENED.setdefault(base_map, {})
    if (bare := cache.get(areas)) is None:
        mesh, parts = base_map.map_mesh, overlay.parts[np.isin(overlay.handles, list(areas))]
        cover = shapely.union_all(shapely.buffer(parts, 4 * base_map.slack, join_style="mitre"))
        walls = shapely.linestrings(
            wall_ends(mesh, np.flatnonzero(mesh.edges["twin"] < 0)).reshape(-1, 2, 2)
        )
        thin = mesh.layout.twins[mesh.edges["twin"] < 0] >= 0
        free = as_shapely(mesh.layout, np.arange(len(mesh.polygons)))
        outline = parts_of(shapely.union_all([*free, *polygons_of(parts)]))
        lines = parts_of(shapely.difference(walls[thin], cover))
        space = FreeSpace(
            lambda gap: layout_of_shapes(outline, lines, gap, mesh.globe), base_map.frame
        )
        options = BuildOptions(agent_radius=base_map.agent_radius, tolerance=base_map.gap)
        bare = Snapshot.of(make_base_map(space, options))
        _remember(cache, areas, bare)
    return bare


def viewpoints(
    snapshot: Snapshot,
    points: Array,
    radius: Any,
    avoid: Any,
    across: Any,
    *,
    real: bool,
    refuse: tuple[str, bool] | None,
) -> list[tuple[Array, Placer, Endpoints]]:
    """Rows of points, with the mesh that they look over and their places on it.

    A later group replaces rows of an earlier one that stand in added obstacles, and so look
    out of them. If `real`, the walls are the map's own unless a radius is given. `refuse`
    has the argument's name and whether it is a batch, if a point off the mesh is an error.
    """
    seen, clear = sight_of(snapshot, across)
    shut = (as_names(snapshot, avoid, "avoid") & snapshot.areas.keys()) - clear

    def look(view: Snapshot, size: float, rows: Array) -> None:
        if real and size == 0:
            placer = Placer(view, view.real_mesh_for(shut), shut)
        else:
            placer = context_for(view, radius=size, avoid=shut).placer
        groups.append((rows, placer, placer.place(points[rows])))
        states[rows] = groups[-1][2].states

    groups: list[tuple[Array, Placer, Endpoints]] = []
    states = np.empty(len(points), np.int8)
    for size, rows in radius_groups(radius, len(points)):
        look(seen, size, rows)
        _, placer, ends = groups[-1]
        lost = rows[(ends.states == LOST) & ~np.isnan(ends.given[:, 0])]
        for handles, inside in _towers(seen, points, lost).items():
            look(_seen(seen, frozenset(), handles), size, np.array(inside))
        if refuse and len(lost := rows[states[rows] == LOST]):
            row = int(lost[0])
            raise off_mesh_error(
                placer, refuse[0], points[row], row if refuse[1] else None, ("outside",)
            )
    return groups


def _towers(snapshot: Snapshot, points: Array, rows: Array) -> dict[frozenset[int], list[int]]:
    """Some of the points, grouped by the added obstacles that they are in."""
    if not len(rows):
        return {}
    overlay, ground = snapshot.overlay, snapshot.base_map.ground
    solid, holders, groups = (
        overlay.take(overlay.zones == BLOCKED),
        defaultdict(set),
        defaultdict(list),
    )
    point, part = shapely.STRtree(solid.parts).query(shapely.points(points[rows]), "intersects")
    if ground:
        same = ground_under(ground, points[rows[point]])[0] == solid.sheets[part]
        point, part = point[same], part[same]
    for row, handle in zip(rows[point].tolist(), solid.handles[part].tolist(), strict=True):
        holders[row].add(handle)
    for row, handles in holders.items():
        groups[frozenset(handles)].append(row)
    return groups


def blockers(placer: Placer, points: Array) -> list[int | str | None]:
    """For points on walls: the handle of the added obstacle, or the avoided area, that is there."""
    snapshot, found = placer.snapshot, [None] * len(points)
    names: dict[int, Any] = {snapshot.areas[name].handle: name for name in placer.avoid}
    overlay = snapshot.overlay
    overlay = overlay.take((overlay.zones == BLOCKED) | np.isin(overlay.handles, list(names)))
    rows = np.flatnonzero(~np.isnan(points[:, 0]))
    if len(overlay.parts) and len(rows):
        if placer.mesh.globe:  # only a gap of 0 is true in its plane, so go to the real wall
            near, points = placer.base_map.nearest(placer.real_mesh, points[rows]), points.copy()
            points[rows[near.owners.view()]] = given_points(near.places.view())
        row, part, gaps = _nearest_parts(placer, overlay, points[rows])
        walls = wall_distances(placer.base_map, placer.base_map.map_mesh, points[rows[row]])
        walls += placer.base_map.inset
        slack = 100 * placer.mesh.tolerance + overlay.gaps[part]
        hit = (gaps <= BULGE * placer.radius + slack) & (gaps <= walls + slack)
        for one, handle in zip(rows[row[hit]], overlay.handles[part[hit]].tolist(), strict=True):
            found[one] = names.get(handle, handle)
    return list(found)


def _nearest_parts(placer: Placer, overlay: Overlay, points: Array) -> tuple[Array, Array, Array]:
    """Points, the part on their own floor that is nearest to each, and how far away it is."""
    tree, marks, ground = (
        shapely.STRtree(overlay.parts),
        shapely.points(points),
        placer.base_map.ground,
    )
    if not ground:
        (row, part), gaps = tree.query_nearest(marks, return_distance=True, all_matches=False)
        return row, part, gaps
    reach = BULGE * placer.radius + 2 * overlay.gaps.max()
    row, part = tree.query(marks, "dwithin", reach)
    legs = shapely.get_coordinates(shapely.shortest_line(marks[row], overlay.parts[part]))
    touched = np.column_stack([legs[1::2], points[row, 2]])
    rises = heights_on(ground, overlay.sheets[part], touched) - points[row, 2]
    near = np.flatnonzero(np.abs(rises) < ground.agent_height)
    gaps = norms(legs[1::2] - legs[::2])
    near = near[np.argsort(-gaps[near])]  # the nearest is written last
    return row[near], part[near], gaps[near]
