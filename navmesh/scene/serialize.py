"""A snapshot as plain facts and arrays, for files and pickles, and the checked way back."""

from typing import Any

import numpy as np
import shapely

from ..core.arguments import MAX_COORDINATE, as_distance, as_point, as_positive, check_coordinates
from ..core.errors import NavMeshError
from ..core.geometry import rows
from ..crs.projection import frame_from_facts, frame_to_facts
from ..grid.extent import Extent
from ..index.build import make_index
from ..index.query import Index
from ..jit.structs import Array
from ..mesh.build.imported import is_convex
from ..mesh.build.shapes import as_shapes
from ..mesh.edit.patch import Overlay
from ..mesh.layout import BLOCKED, Layout, make_layout
from ..mesh.linework import BARRIER, BORDER, WALL, check_size, successors
from ..mesh.mesh import Mesh, make_mesh
from ..search.landmarks import LANDMARKS, Landmarks
from .agent_mesh import AgentMesh
from .base_map import BaseMap
from .migrations import migrate
from .snapshot import MAX_LINKS, Area, Link, Snapshot

_LAYOUT = "points", "offsets", "starts", "twins", "tags", "zones"
_INDEX = "offsets", "groups", "vias", "windows", "labels"


def state_of(snapshot: Snapshot) -> tuple[dict[str, Any], dict[str, Array]]:
    """Facts that JSON can hold, and arrays of numbers."""
    base_map, agent_mesh = snapshot.base_map, snapshot.agent_mesh
    facts = {
        "frame": frame_to_facts(base_map.frame),
        "extent": base_map.extent and list(base_map.extent),
        "bounds": base_map.map_mesh.layout.bounds.tolist(),
        "tolerance": base_map.map_mesh.tolerance,
        "base_tolerance": base_map.base.tolerance,
        "gap": base_map.gap,
        "agent_radius": base_map.agent_radius,
        "trimmed": base_map.trimmed,
        "landmark_slack": base_map.landmarks.slack,
        "areas": {name: list(area) for name, area in snapshot.areas.items()},
        "links": [[handle, *link] for handle, link in snapshot.links.items()],
        "next_handle": snapshot.next_handle,
    }
    arrays = {"landmarks": base_map.landmarks.distances} | _named(
        "ground", base_map.map_mesh.layout, _LAYOUT
    )
    if base_map.base is not base_map.map_mesh:
        arrays |= _named("base", base_map.base.layout, _LAYOUT)
    if len(snapshot.overlay.parts):
        arrays |= _named("edited", agent_mesh.layout, _LAYOUT)
        arrays |= _overlay_arrays("shapes", snapshot.overlay) | _overlay_arrays(
            "grown", agent_mesh.overlay
        )
    if agent_mesh.index:
        arrays |= _named("index", agent_mesh.index, _INDEX)
    return facts, arrays


def _named(prefix: str, owner: Any, names: tuple[str, ...]) -> dict[str, Array]:
    return {f"{prefix}.{name}": getattr(owner, name) for name in names}


def _overlay_arrays(prefix: str, overlay: Overlay) -> dict[str, Array]:
    wkb = np.frombuffer(shapely.to_wkb(shapely.geometrycollections(overlay.parts)), np.uint8)
    return {f"{prefix}.wkb": wkb} | _named(prefix, overlay, ("zones", "handles", "gaps"))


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
    map_mesh = make_mesh(_layout("ground", facts, arrays))
    base = make_mesh(_layout("base", facts, arrays)) if "base.points" in arrays else map_mesh
    _require(not map_mesh.layout.zones.any() and not base.layout.zones.any(), "zones")
    landmarks = Landmarks(distances=_typed(arrays, "landmarks", np.dtype(np.float32)))
    landmarks.slack = as_distance(facts["landmark_slack"], "landmark_slack")
    _require(len(landmarks.distances) in (0, LANDMARKS * len(base.layout.points)), "landmarks")
    _require(np.isfinite(landmarks.distances).all(), "landmarks")
    radius = as_distance(facts["agent_radius"], "agent_radius")
    gap = as_distance(facts["gap"], "gap")
    extent = facts["extent"] and Extent(*map(float, facts["extent"]))
    frame = frame_from_facts(facts["frame"])
    snapshot = Snapshot.of(
        BaseMap(map_mesh, base, landmarks, frame, extent, radius, bool(facts["trimmed"]), gap)
    )
    overlay, agent_mesh = snapshot.overlay, snapshot.agent_mesh
    areas = {
        str(name): Area(int(zone), as_positive(cost, "cost"))
        for name, (zone, cost) in facts["areas"].items()
    }
    if "edited.points" in arrays:
        overlay = _overlay("shapes", arrays)
        agent_mesh = AgentMesh(
            snapshot.base_map,
            base,
            landmarks,
            radius,
            _overlay("grown", arrays),
            _layout("edited", facts, arrays),
        )
    zones = np.concatenate([agent_mesh.layout.zones, overlay.zones, agent_mesh.overlay.zones])
    _require(np.isin(zones, [BLOCKED, 0, *(area.handle for area in areas.values())]).all(), "zones")
    _require(len(agent_mesh.mesh.polygons) and len(facts["links"]) <= MAX_LINKS, "size")
    links = {
        int(handle): Link(
            as_point(a, "link"), as_point(b, "link"), as_distance(cost, "cost"), bool(two_way)
        )
        for handle, a, b, cost, two_way in facts["links"]
    }
    if "index.offsets" in arrays:
        agent_mesh.index = _index(agent_mesh.mesh, arrays)
    return Snapshot(snapshot.base_map, agent_mesh, overlay, areas, links, int(facts["next_handle"]))


def _typed(arrays: dict[str, Array], name: str, dtype: np.dtype[Any]) -> Array:
    _require(arrays[name].ndim == 1 and np.can_cast(arrays[name].dtype, dtype, "equiv"), name)
    return arrays[name].astype(dtype, copy=False)


def _layout(prefix: str, facts: dict[str, Any], arrays: dict[str, Array]) -> Layout:
    parts = (_typed(arrays, f"{prefix}.{name}", Layout._dtypes[name]) for name in _LAYOUT)
    points, offsets, starts, twins, tags, zones = parts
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
    _require(
        (mirrored & (starts[twins[inner]] == starts[successors(offsets)[inner]])).all(),
        f"{prefix}.twins",
    )
    bounds = np.array(facts["bounds"], float).reshape(4)
    tolerance = as_positive(
        facts["tolerance" if prefix == "ground" else "base_tolerance"], "tolerance"
    )
    finest = 4 * np.spacing(np.abs(rows(points)[starts]).max())
    _require(np.isfinite(bounds).all() and tolerance >= finest, "tolerance")
    layout = make_layout(points, offsets, starts, twins, tags, bounds, tolerance)
    layout.zones = zones
    _require(is_convex(layout), f"{prefix} polygons")
    return layout


def _overlay(prefix: str, arrays: dict[str, Array]) -> Overlay:
    parts = as_shapes(shapely.from_wkb(arrays[f"{prefix}.wkb"].tobytes()), prefix)
    zones, handles = (
        _typed(arrays, f"{prefix}.{name}", np.dtype(np.int64)) for name in ("zones", "handles")
    )
    gaps = _typed(arrays, f"{prefix}.gaps", np.dtype(np.float64))
    _require(len(parts) == len(zones) == len(handles) == len(gaps), prefix)
    _require(_is_within(gaps, 0, MAX_COORDINATE), f"{prefix}.gaps")
    return Overlay(parts, shapely.bounds(parts).reshape(-1, 4), zones, handles, gaps)


def _index(mesh: Mesh, arrays: dict[str, Array]) -> Index:
    tables = {name: _typed(arrays, f"index.{name}", Index._dtypes[name]) for name in _INDEX}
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
