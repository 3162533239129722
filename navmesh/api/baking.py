"""`NavMesh.bake`: checking a level, and making the snapshot of its surface and its links."""

from dataclasses import replace
from functools import partial
from math import dist
from typing import Any

import numpy as np

from ..bake.assembly import assembled
from ..bake.baking import Baked, bake
from ..bake.leaps import thinned
from ..bake.meshing import Surface
from ..bake.report import REASONS, BakeReport
from ..bake.settings import BakeOptions
from ..core.arguments import as_distance, as_switch, as_workers
from ..core.errors import NavMeshError
from ..jit.structs import Array
from ..scene.base_map import BaseMap, BuildOptions, make_base_map
from ..scene.free_space import as_triangles, as_up, free_space_on
from ..scene.snapshot import MAX_LINKS, Link, Snapshot
from ..surface.frame import AXES


def baked_snapshot(
    vertices: Any,
    faces: Any,
    up: Any,
    options: BakeOptions,
    build: BuildOptions,
    explain: Any,
    workers: Any,
    progress: bool,
) -> tuple[Snapshot, BakeReport | None]:
    """The mesh of a level, and the report if it is to `explain` itself."""
    up, options, explain = as_up(up), options.checked(), as_switch(explain, "explain")
    if as_distance(build.simplify, "simplify") and (options.max_drop or options.max_jump):
        raise NavMeshError(
            "simplify does not apply with max_drop or max_jump: it moves the edges that they link"
        )
    level = as_triangles(vertices, faces, up, options.agent_height)
    run = partial(bake, *level, options, workers=as_workers(workers), progress=progress)
    baked = run(explain=explain)
    if not len(baked.surface.faces):
        raise _nowhere_error(_report(baked if explain else run(explain=True), up))
    base_map = _map_of(baked.surface, options, up, build._replace(simplify=0))
    surface, leaps = baked.surface, baked.leaps
    if base_map.trimmed:
        surface, leaps = _without_islands(baked, base_map)
    if base_map.trimmed or build.simplify:
        base_map = _map_of(surface, options, up, build)
    snapshot = _with_leaps(Snapshot.of(base_map), leaps, options.agent_height)
    return snapshot, _report(baked, up) if explain else None


def _map_of(surface: Surface, options: BakeOptions, up: str, build: BuildOptions) -> BaseMap:
    space = free_space_on(*assembled(surface, options), up)
    return make_base_map(space._replace(inset=options.agent_radius), build)


def _without_islands(baked: Baked, base_map: BaseMap) -> tuple[Surface, Array]:
    """The surface and leaps that `islands` keeps. A roof left in the ground would be a floor."""

    def are_kept(points: Array) -> Array:
        return base_map.places_of(base_map.base, points).polygons >= 0

    surface, leaps = baked.surface, baked.leaps
    plates = surface.plates[surface.faces[:, 0]]  # whole ones, since a sliver may not be found
    kept = plates[are_kept(surface.vertices[surface.faces].mean(axis=1))]
    ends = are_kept(leaps[:, :6].reshape(-1, 3)).reshape(-1, 2)
    return surface._replace(faces=surface.faces[np.isin(plates, kept)]), leaps[ends.all(axis=1)]


def _report(baked: Baked, up: str) -> BakeReport:
    points = np.column_stack([baked.marks["xyz"[axis]] for axis in AXES[up]])
    return BakeReport(points, np.array(REASONS, object)[baked.marks["reason"]], baked.mark_size, up)


def _nowhere_error(report: BakeReport) -> NavMeshError:
    shares = {reason: np.sum(report.reasons == reason) for reason in REASONS[1:]}
    causes = [f"{n / len(report.reasons):.0%} is {reason}" for reason, n in shares.items() if n]
    found = f"of the ground, {', '.join(causes)}" if causes else "there is no ground"
    return NavMeshError(
        f"the agent can stand nowhere: {found}; is up={report.up!r} right, and are the agent's "
        "measures in the level's units?"
    )


def _with_leaps(snapshot: Snapshot, leaps: Array, spacing: float) -> Snapshot:
    """Add links, as far apart as they must be to stay within the limit."""
    if not len(leaps):
        return snapshot
    base_map = snapshot.base_map
    polygons = base_map.places_of(base_map.base, leaps[:, :6].reshape(-1, 3)).polygons.reshape(
        -1, 2
    )
    is_kept = (polygons >= 0).all(axis=1)
    leaps, parts = leaps[is_kept], base_map.base.polygons["component"][polygons[is_kept]]
    while len(chosen := thinned(leaps, parts, spacing)) > MAX_LINKS:
        if (spacing := 2 * spacing) > 4 * base_map.side:
            raise NavMeshError(
                f"its drops and jumps need {len(chosen):,} links, past the limit of {MAX_LINKS:,}; "
                "lower max_drop or max_jump"
            )
    links = {}
    for handle, (*ends, is_jump) in enumerate(chosen.tolist(), snapshot.next_handle):
        start, end = tuple(ends[:3]), tuple(ends[3:])
        link = Link(start, end, dist(start, end), bool(is_jump))
        links[handle] = link.described("jump" if is_jump else "drop", None)
    return replace(snapshot, links=links, next_handle=snapshot.next_handle + len(links))
