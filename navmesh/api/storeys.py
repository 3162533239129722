"""Flat meshes, such as loaded floor plans, as the storeys of a building."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely

from ..core.errors import NavMeshError
from ..crs.names import crs_name
from ..jit.structs import Array
from ..mesh.layout import as_shapely
from ..mesh.thin_walls import lines_and_posts
from ..scene.free_space import FreeSpace, free_space_of_floors
from ..scene.snapshot import Snapshot
from .holder import Holder


def free_space_of_storeys(floors: Any, stairs: Any, agent_height: Any, tolerance: Any) -> FreeSpace:
    """As `free_space_of_floors`, where a storey may also be a flat mesh."""
    given = floors if isinstance(floors, Mapping) else {}
    for height, plan in given.items():
        for part in plan if isinstance(plan, tuple | list) else [plan]:
            if getattr(getattr(part, "crs", None), "is_geographic", False):
                raise _not_to_scale(f"floors[{height!r}]", crs_name(part.crs))
    meshes = {height: mesh for height, mesh in given.items() if isinstance(mesh, Holder)}
    plans = {z: _plan_of(mesh._snapshot, f"floors[{z!r}]") for z, mesh in meshes.items()}
    frames = [mesh.frame for mesh in meshes.values()]
    try:
        space = free_space_of_floors(
            {**floors, **plans} if plans else floors, stairs, agent_height, tolerance
        )
    except NavMeshError as error:
        if all(frame.identity for frame in frames) or not str(error).startswith("stairs["):
            raise
        raise NavMeshError(
            f"{error}; the building is in metres, not in the drawings' units"
        ) from None
    space.frame.y_down = any(frame.y_down for frame in frames)
    return space


def _plan_of(snapshot: Snapshot, name: str) -> tuple[Array, Array]:
    """A flat mesh as a boundary and obstacles, in the plane that it measures in."""
    _check_storey(snapshot, name)
    mesh = snapshot.base_map.base
    lines, posts = lines_and_posts(mesh)
    floor = as_shapely(mesh.layout, np.arange(len(mesh.polygons)))
    return floor, np.append(shapely.linestrings(lines), shapely.points(posts))


def _check_storey(snapshot: Snapshot, name: str) -> None:
    frame = snapshot.base_map.frame
    if frame.ground:
        raise NavMeshError(f"{name} has heights already; a storey must be a flat mesh")
    # Only a drawing's plane is its own coordinates in another unit.
    if not (frame.identity or (frame.crs is not None and frame.crs.is_engineering)):
        system = "isometric or hexagonal pixels" if frame.crs is None else crs_name(frame.crs)
        raise _not_to_scale(name, system)
    if snapshot.base_map.agent_radius:
        raise NavMeshError(f"{name} was built with an agent_radius; give that to from_floors")
    if len(snapshot.overlay.parts) or snapshot.links:
        raise NavMeshError(
            f"{name} has added obstacles, areas or links; add those to the building, with floor="
        )


def _not_to_scale(name: str, system: str) -> NavMeshError:
    return NavMeshError(
        f"{name} is in {system}, but a building has plain x and y, in one unit of length; "
        f"convert the plan to a local CRS in metres, or load it with crs='planar'"
    )
