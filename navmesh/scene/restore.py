"""From facts and arrays back to a snapshot, with every check that the kernels rely on."""

from typing import Any

import numpy as np
import shapely

from ..core.arguments import (
    MAX_COORDINATE,
    as_distance,
    as_height,
    as_point,
    as_points,
    as_positive,
    check_coordinates,
)
from ..core.atlas import to_vectors
from ..core.errors import NavMeshError
from ..core.geometry import rows
from ..crs.frame import Frame
from ..crs.projection import frame_from_facts
from ..grid.extent import Extent
from ..index.build import make_index
from ..index.payoff import Payoff
from ..index.query import Index
from ..jit.structs import Array
from ..jit.variants import Globe
from ..mesh.build.faces import lies_in_faces
from ..mesh.build.imported import is_convex
from ..mesh.build.shapes import as_shapes
from ..mesh.edit.overlay import NO_OVERLAY, Footprints, Overlay
from ..mesh.layout import BLOCKED, PLAIN, Layout, make_layout
from ..mesh.linework import BARRIER, BORDER, WALL, Loops, check_size, first_copies, successors
from ..mesh.mesh import Mesh, make_mesh
from ..search.landmarks import LANDMARKS, Landmarks
from ..surface.frame import AXES, Upright
from ..surface.ground import make_ground
from .agent_mesh import AgentMesh, Deferred
from .base_map import BaseMap
from .mesh_cache import REAL, Doors
from .migrations import migrate
from .serialize import FOOTPRINTS, INDEX, LAYOUT
from .snapshot import MAX_LINKS, Area, Link, Snapshot

_MAX_SHEETS = 2**23


def restore(facts: dict[str, Any], arrays: dict[str, Array]) -> Snapshot:
    """The snapshot that `state_of` described."""
    try:
        migrate(facts, arrays)
        return _restore(facts, arrays)
    except (
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        OverflowError,
        shapely.errors.ShapelyError,
    ) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise NavMeshError(f"the saved mesh is damaged: {cause}") from None


def _require(condition: Any, what: str) -> None:
    if not condition:
        raise NavMeshError(f"bad {what}")


def _is_within(values: Array, low: float, end: float) -> bool:
    return not len(values) or bool(low <= values.min() and values.max() < end)


def _restore(facts: dict[str, Any], arrays: dict[str, Array]) -> Snapshot:
    bounds = np.array(facts["bounds"], float).reshape(4)
    frame = frame_from_facts(facts["frame"])
    base = map_mesh = _base("ground", arrays, bounds, facts["tolerance"], frame.globe)
    if "base.points" in arrays:
        base = _base("base", arrays, bounds, facts["base_tolerance"], frame.globe)
    landmarks = _landmarks("landmarks", arrays, base, facts["landmark_slack"])
    radius = as_distance(facts["agent_radius"], "agent_radius")
    gap, inset = as_distance(facts["gap"], "gap"), as_distance(facts["inset"], "inset")
    _require(inset <= radius, "inset")
    extent = facts["extent"] and Extent(*map(float, facts["extent"]))
    if "surface" in facts:
        y_down, frame = frame.y_down, _upright(arrays, map_mesh, *facts["surface"])
        frame.y_down |= y_down
        frame.storeys = [as_height(height, "storeys") for height in facts.get("storeys", ())]
    points = {name: as_point(xy, "named point") for name, xy in facts["named_points"].items()}
    base_map = BaseMap(
        map_mesh, base, landmarks, frame, extent, radius, bool(facts["trimmed"]), gap, inset, points
    )
    bare = AgentMesh(base_map, base, landmarks, radius)
    agent_mesh = _agent_mesh("", arrays, bare)
    overlay = _overlay("shapes", arrays) if "edited.points" in arrays else NO_OVERLAY
    areas = {
        str(name): Area(int(zone), as_positive(cost, "cost"))
        for name, (zone, cost) in facts["areas"].items()
    }
    named = overlay.zones != BLOCKED
    _require(np.isin(overlay.zones[named], [area.handle for area in areas.values()]).all(), "zones")
    _require((overlay.zones[named] == overlay.handles[named]).all(), "zones")
    _require(_is_within(overlay.handles, 1, facts["next_handle"]), "handles")
    _require(np.isin(agent_mesh.footprints.zones, overlay.zones).all(), "zones")
    _require(len(agent_mesh.mesh.polygons) and len(facts["links"]) <= MAX_LINKS, "size")
    links = {
        int(handle): Link(
            *_link_ends(frame, [a, b]), as_distance(cost, "cost"), bool(two_way)
        ).described(name and str(name), None if length is None else as_distance(length, "length"))
        for handle, a, b, cost, two_way, name, length in facts["links"]
    }
    prepared = {radius: agent_mesh} if agent_mesh.index is not None else {}
    own, handle = Deferred(agent_mesh, overlay), int(facts["next_handle"])
    snapshot = Snapshot(base_map, own, overlay, areas, links, handle, prepared)
    _add_other_meshes(snapshot, facts, arrays)
    return snapshot


def _link_ends(frame: Frame, ends: Any) -> tuple[Any, Any]:
    points = as_points(ends, "link", heights=frame.dimensions > 2)
    check_coordinates(points, "link")
    start, end = map(tuple, points.tolist())
    return start, end


def _upright(arrays: dict[str, Array], map_mesh: Mesh, up: Any, height: Any, slack: Any) -> Upright:
    layout = _layout("facets", arrays, map_mesh.layout.bounds, map_mesh.tolerance)
    planes = _typed(arrays, "facets.planes", np.dtype(np.float64)).reshape(len(layout.zones), 7)
    check_coordinates(planes, "facets.planes")
    _require(up in AXES and not layout.zones.any(), "facets")
    _require(layout.stride == map_mesh.layout.stride, "facets.sheets")
    sizes = as_positive(height, "agent_height"), as_positive(slack, "slack")
    return Upright(up, make_ground(layout, planes, *sizes))


def _add_other_meshes(snapshot: Snapshot, facts: dict[str, Any], arrays: dict[str, Array]) -> None:
    base_map, cache = snapshot.base_map, snapshot.agent_meshes
    bare = {radius: snapshot.bare_mesh(radius) for radius in (REAL, base_map.agent_radius)}
    for number, (radius, tolerance, slack) in enumerate(facts["radii"]):
        _require(as_distance(radius, "radius") > base_map.agent_radius, "radius")
        base = _base(
            f"radius{number}",
            arrays,
            base_map.map_mesh.layout.bounds,
            tolerance,
            base_map.frame.globe,
        )
        landmarks = _landmarks(f"radius{number}.landmarks", arrays, base, slack)
        cache.sizes[radius] = bare[radius] = AgentMesh(base_map, base, landmarks, float(radius))
    for number, roles in enumerate(facts["meshes"]):
        radius = float(roles["radius"])
        agent_mesh = _agent_mesh(f"mesh{number}.", arrays, bare[radius])
        _require(
            _is_within(np.abs(agent_mesh.footprints.handles), 1, snapshot.next_handle), "handles"
        )
        if "prepared" in roles:
            _require(radius != REAL, "radius")
            snapshot.prepared[radius] = agent_mesh
        if "cached" in roles:
            cache.sizes[radius] = agent_mesh
        if "doors" in roles:
            cache.doors[Doors(radius, frozenset(map(int, roles["doors"])))] = agent_mesh


def _base(
    prefix: str, arrays: dict[str, Array], bounds: Array, tolerance: Any, globe: Globe | None
) -> Mesh:
    layout = _layout(prefix, arrays, bounds, tolerance, globe)
    _require(not layout.zones.any(), "zones")
    return make_mesh(layout)


def _landmarks(name: str, arrays: dict[str, Array], base: Mesh, slack: Any) -> Landmarks:
    landmarks = Landmarks(distances=_typed(arrays, name, np.dtype(np.float32)))
    landmarks.slack = as_distance(slack, "landmark_slack")
    _require(len(landmarks.distances) in (0, LANDMARKS * len(base.layout.points)), name)
    _require(np.isfinite(landmarks.distances).all(), name)
    return landmarks


def _agent_mesh(prefix: str, arrays: dict[str, Array], bare: AgentMesh) -> AgentMesh:
    agent_mesh, base = bare.laid(), bare.base.layout
    if f"{prefix}edited.points" in arrays:
        layout = _layout(f"{prefix}edited", arrays, base.bounds, base.tolerance, bare.base.globe)
        footprints = _footprints(f"{prefix}grown", arrays)
        _require(layout.stride == base.stride, f"{prefix}edited.sheets")
        _require(len(layout.points) >= len(base.points), f"{prefix}edited.points")
        _require(np.isin(layout.zones, [BLOCKED, PLAIN, *footprints.zones]).all(), "zones")
        agent_mesh = bare.laid(footprints, layout)
    if f"{prefix}index.offsets" in arrays:
        agent_mesh.index = _index(f"{prefix}index", agent_mesh, arrays)
    return agent_mesh


def _footprints(prefix: str, arrays: dict[str, Array]) -> Footprints:
    points = _typed(arrays, f"{prefix}.points", np.dtype(np.float64)).reshape(-1, 2)
    offsets, zones, handles, groups, sheets = (
        _typed(arrays, f"{prefix}.{name}", np.dtype(np.int64)) for name in ("offsets", *FOOTPRINTS)
    )
    check_coordinates(points, f"{prefix}.points")
    _require(len(offsets) - 1 == len(zones) == len(handles) == len(groups) == len(sheets), prefix)
    _require(_is_within(sheets, 0, _MAX_SHEETS), f"{prefix}.sheets")
    _require(offsets[0] == 0 and offsets[-1] == len(points), f"{prefix}.offsets")
    _require(_is_within(offsets, 0, len(points) + 1), f"{prefix}.offsets")
    _require((np.diff(offsets) >= 0).all(), f"{prefix}.offsets")
    _require(((zones == BLOCKED) | (zones == np.maximum(handles, PLAIN))).all(), "zones")
    return Footprints.of(Loops(points, offsets), zones, handles, groups, sheets)


def _typed(arrays: dict[str, Array], name: str, dtype: np.dtype[Any]) -> Array:
    _require(arrays[name].ndim == 1 and np.can_cast(arrays[name].dtype, dtype, "equiv"), name)
    return arrays[name].astype(dtype, copy=False)


def _layout(
    prefix: str, arrays: dict[str, Array], bounds: Array, tolerance: Any, globe: Globe | None = None
) -> Layout:
    parts = (_typed(arrays, f"{prefix}.{name}", Layout._dtypes[name]) for name in LAYOUT)
    points, offsets, starts, twins, tags, zones, sheets = parts
    check_size(len(points))
    check_coordinates(rows(points), f"{prefix}.points")
    size = len(starts)
    _require(
        len(twins) == len(tags) == size > 0 and len(offsets) == len(zones) + 1, f"{prefix} sizes"
    )
    _require(
        offsets[0] == 0 and offsets[-1] == size and _is_within(offsets, 0, size + 1),
        f"{prefix}.offsets",
    )
    _require(np.diff(offsets).min() >= 3, f"{prefix}.offsets")
    _require(_is_within(starts, 0, len(points)), f"{prefix}.starts")
    _require(
        _is_within(twins, -1, size) and not (tags & ~np.uint8(WALL | BARRIER | BORDER)).any(),
        f"{prefix}.twins",
    )
    inner = np.flatnonzero(twins >= 0)
    mirrored = (twins[twins[inner]] == inner) & (tags[twins[inner]] == tags[inner])
    shared = first_copies(to_vectors(rows(points)))[starts] if globe else starts
    _require(
        (mirrored & (shared[twins[inner]] == shared[successors(offsets)[inner]])).all(),
        f"{prefix}.twins",
    )
    tolerance = as_positive(tolerance, "tolerance")
    finest = 4 * np.spacing(np.abs(rows(points)[starts]).max())
    _require(np.isfinite(bounds).all() and tolerance >= finest, "tolerance")
    _require(len(sheets) in (0, len(zones)) and _is_within(sheets, 1, _MAX_SHEETS), "sheets")
    layout = make_layout(
        points, offsets, starts, twins, tags, bounds, tolerance, sheets if len(sheets) else None
    )
    layout.zones = zones
    if globe:
        layout.radius, layout.flattening = globe
        _require(lies_in_faces(layout) and not layout.stride, f"{prefix}.points")
    _require(is_convex(layout), f"{prefix} polygons")
    return layout


def _overlay(prefix: str, arrays: dict[str, Array]) -> Overlay:
    parts = as_shapes(shapely.from_wkb(arrays[f"{prefix}.wkb"].tobytes()), prefix)
    zones, handles, sheets = (
        _typed(arrays, f"{prefix}.{name}", np.dtype(np.int64))
        for name in ("zones", "handles", "sheets")
    )
    gaps = _typed(arrays, f"{prefix}.gaps", np.dtype(np.float64))
    _require(len(parts) == len(zones) == len(handles) == len(gaps) == len(sheets), prefix)
    _require(_is_within(sheets, 0, _MAX_SHEETS), f"{prefix}.sheets")
    _require(_is_within(gaps, 0, MAX_COORDINATE), f"{prefix}.gaps")
    return Overlay(parts, shapely.bounds(parts).reshape(-1, 4), zones, handles, gaps, sheets)


def _index(prefix: str, agent_mesh: AgentMesh, arrays: dict[str, Array]) -> Index:
    mesh = agent_mesh.mesh
    tables = {name: _typed(arrays, f"{prefix}.{name}", Index._dtypes[name]) for name in INDEX}
    if not any(map(len, tables.values())):
        return Index(mesh=mesh, prefers_cones=int(Payoff(mesh).favours_cones(agent_mesh.exact)))
    offsets, groups, vias, windows, labels = tables.values()
    points = len(mesh.layout.points)
    _require(
        len(offsets) == len(mesh.polygons) + 1 and _is_within(offsets, 0, len(groups)),
        "index.offsets",
    )
    _require((np.diff(offsets) >= 0).all(), "index.offsets")
    _require((labels["next"] < 0).sum() == len(mesh.corners), "index.labels")  # one for each hub
    _require(_is_within(groups["hub"][:-1], 0, len(mesh.corners)), "index.groups")
    _require(_is_within(groups["first"], 0, len(vias) + 1), "index.groups")
    _require(
        _is_within(vias["window"], 0, len(windows)) and _is_within(vias["label"], 0, len(labels)),
        "index.vias",
    )
    _require(_is_within(windows["point"], 0, points), "index.windows")
    _require(
        all(_is_within(windows[ray], -points, points) for ray in ("right", "left")), "index.windows"
    )
    _require(_is_within(labels["point"], 0, points), "index.labels")
    _require((labels["next"] < np.arange(len(labels))).all(), "index.labels")
    return make_index(mesh, **tables)
