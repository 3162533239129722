"""A snapshot as plain facts and arrays, for files and pickles."""

from typing import Any

import numpy as np
import shapely

from ..crs.frame import Frame
from ..crs.projection import frame_to_facts
from ..jit.structs import Array
from ..mesh.edit.overlay import Overlay
from ..surface.frame import Upright
from ..surface.ground import planes_on
from .agent_mesh import AgentMesh
from .mesh_cache import MeshCache
from .snapshot import Snapshot

LAYOUT = "points", "offsets", "starts", "twins", "tags", "zones", "sheets"
FOOTPRINTS = "zones", "handles", "groups", "sheets"
INDEX = "offsets", "groups", "vias", "windows", "labels"


def state_of(
    snapshot: Snapshot, *, with_cache: bool = False
) -> tuple[dict[str, Any], dict[str, Array]]:
    """Facts that JSON can hold, and arrays of numbers.

    How a mesh is cut up depends on the order of its patches, and the last bits of answers do too.
    So a copy that must go on just as the original does needs the cached meshes that were patched.
    """
    base_map, agent_mesh = snapshot.base_map, snapshot.agent_mesh
    facts: dict[str, Any] = {
        "frame": frame_to_facts(
            Frame(base_map.frame.y_down) if base_map.ground else base_map.frame
        ),
        "extent": base_map.extent and list(base_map.extent),
        "bounds": base_map.map_mesh.layout.bounds.tolist(),
        "tolerance": base_map.map_mesh.tolerance,
        "base_tolerance": base_map.base.tolerance,
        "gap": base_map.gap,
        "agent_radius": base_map.agent_radius,
        "inset": base_map.inset,
        "named_points": dict(base_map.named_points),
        "trimmed": base_map.trimmed,
        "landmark_slack": base_map.landmarks.slack,
        "areas": {name: list(area) for name, area in snapshot.areas.items()},
        "links": [
            [handle, *link, link.name, link.length] for handle, link in snapshot.links.items()
        ],
        "next_handle": snapshot.next_handle,
    }
    arrays = {"landmarks": base_map.landmarks.distances} | _named(
        "ground", base_map.map_mesh.layout, LAYOUT
    )
    if isinstance(frame := base_map.frame, Upright):
        ground = frame.ground
        facts["surface"] = [frame.up, ground.agent_height, ground.slack]
        facts["storeys"] = list(frame.storeys)
        arrays |= _named("facets", ground.mesh.layout, LAYOUT)
        arrays["facets.planes"] = planes_on(ground).ravel()
    if base_map.base is not base_map.map_mesh:
        arrays |= _named("base", base_map.base.layout, LAYOUT)
    if len(snapshot.overlay.parts):
        arrays |= _overlay_arrays("shapes", snapshot.overlay)
    arrays |= _mesh_arrays("", agent_mesh)
    facts["radii"], facts["meshes"] = [], []
    for number, (other, roles) in enumerate(_other_meshes(snapshot, with_cache).items()):
        facts["meshes"].append(roles)
        arrays |= _mesh_arrays(f"mesh{number}.", other)
        if other.radius > base_map.agent_radius and all(
            other.radius != r[0] for r in facts["radii"]
        ):
            prefix = f"radius{len(facts['radii'])}"
            facts["radii"].append([other.radius, other.base.tolerance, other.landmarks.slack])
            arrays |= _named(prefix, other.base.layout, LAYOUT)
            arrays[f"{prefix}.landmarks"] = other.landmarks.distances
    return facts, arrays


def _other_meshes(snapshot: Snapshot, with_cache: bool) -> dict[AgentMesh, dict[str, Any]]:
    """The meshes to keep beside the snapshot's own, and where each belongs."""
    found: dict[AgentMesh, dict[str, Any]] = {}
    cache = snapshot.agent_meshes.copy() if with_cache else MeshCache()
    for radius, mesh in cache.sizes.items():
        if len(mesh.footprints.rings) and len(mesh.layout.zones):
            found[mesh] = {"radius": radius, "cached": True}
    for key, mesh in cache.doors.items():
        if not key.shut and len(mesh.layout.zones):
            found[mesh] = {"radius": key.radius, "doors": sorted(key.extra)}
    for radius, mesh in snapshot.prepared.items():
        if mesh is not snapshot.agent_mesh:
            found.setdefault(mesh, {"radius": radius})["prepared"] = True
    return found


def _mesh_arrays(prefix: str, agent_mesh: AgentMesh) -> dict[str, Array]:
    arrays = (
        _named(f"{prefix}index", agent_mesh.index, INDEX) if agent_mesh.index is not None else {}
    )
    if len((footprints := agent_mesh.footprints).rings):
        points, offsets = footprints.loops()
        arrays |= {f"{prefix}grown.points": points.reshape(-1), f"{prefix}grown.offsets": offsets}
        arrays |= _named(f"{prefix}grown", footprints, FOOTPRINTS)
        arrays |= _named(f"{prefix}edited", agent_mesh.layout, LAYOUT)
    return arrays


def _named(prefix: str, owner: Any, names: tuple[str, ...]) -> dict[str, Array]:
    return {f"{prefix}.{name}": getattr(owner, name) for name in names}


def _overlay_arrays(prefix: str, overlay: Overlay) -> dict[str, Array]:
    wkb = np.frombuffer(shapely.to_wkb(shapely.geometrycollections(overlay.parts)), np.uint8)
    return {f"{prefix}.wkb": wkb} | _named(prefix, overlay, ("zones", "handles", "gaps", "sheets"))
