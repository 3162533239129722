"""Meshes and paths as GeoJSON and as GeoDataFrames."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from shapely.affinity import translate

from ..crs.frame import Frame
from ..jit.structs import Array
from ..mesh.layout import as_shapely
from ..mesh.outline import wall_ends
from ..mesh.thin_walls import thin_segments
from ..results.path import Path
from ..results.paths import Paths
from ..scene.snapshot import Snapshot
from ..surface.drape import draped
from ..surface.frame import Upright
from ..surface.slices import polygons_on
from .files import optional, replacing
from .geojson import LON_LAT, OWN_MEMBER
from .triangles import thin_walls


def mesh_to_geojson(snapshot: Snapshot, file: Any) -> dict[str, Any]:
    """A feature for each polygon, and for each wall that has free space on both sides."""
    frame = snapshot.base_map.frame.for_export()
    return _collection(*_mesh_rows(snapshot, frame), frame, file, True)


def mesh_to_geodataframe(snapshot: Snapshot) -> Any:
    """The same rows as `mesh_to_geojson` gives, in the map's CRS."""
    shapes, properties = _mesh_rows(snapshot, snapshot.base_map.frame)
    table = _table(properties, shapes, snapshot.base_map.frame)
    table = table.astype({name: "Int64" for name in ("polygon", "component") if name in table})
    return table.assign(wall=shapely.get_dimensions(shapes) == 1)


def _mesh_rows(snapshot: Snapshot, frame: Frame) -> tuple[Array, list[Any]]:
    mesh = snapshot.agent_mesh.mesh
    layout = mesh.layout
    areas = {
        area.handle: {"area": name, "cost": area.cost} for name, area in snapshot.areas.items()
    }
    labels = zip(mesh.polygons["component"].tolist(), layout.zones.tolist(), strict=True)
    properties = [
        {"polygon": number, "component": component, **areas.get(zone, {})}
        for number, (component, zone) in enumerate(labels)
    ]
    if frame.ground:
        return _rows_on_ground(snapshot, properties)
    walls = shapely.linestrings(thin_segments(mesh))
    polygons = as_shapely(layout, np.arange(len(layout.zones)))
    properties += [{"wall": True} for _ in walls]
    if frame.globe:
        polygons = frame.regions_to_user(polygons)
        polygons[shapely.is_empty(polygons)] = None  # a sliver may be too thin to show
        return np.append(polygons, frame.lines_to_user(walls)), properties
    return shapely.transform(np.append(polygons, walls), frame.to_user), properties


def _rows_on_ground(snapshot: Snapshot, properties: list[Any]) -> tuple[Array, list[Any]]:
    """A polygon that is not in one plane gives a row for each part that is."""
    base_map, mesh, frame = snapshot.base_map, snapshot.agent_mesh.mesh, snapshot.base_map.frame
    parts = polygons_on(frame.ground, mesh)
    parts = parts.take(np.argsort(parts.owners, kind="stable"))
    rings = parts.spread(np.arange(len(parts.owners)))
    polygons = shapely.polygons(shapely.linearrings(frame.to_user(parts.points), indices=rings))
    thin = thin_walls(base_map, mesh)
    ends = wall_ends(mesh, thin)
    is_first = np.sign(ends[:, 2:] - ends[:, :2]) @ (2, 1) > 0  # of its two sides
    owners = mesh.edges["polygon"][thin[is_first]].repeat(2)
    ends = base_map.lifted(mesh, owners, ends[is_first].reshape(-1, 2))
    points, offsets, _ = draped(frame.ground, ends, np.arange(0, len(ends) + 1, 2))
    walls = [shapely.LineString(line) for line in np.split(frame.to_user(points), offsets)[1:-1]]
    own = [dict(properties[polygon]) for polygon in parts.owners]
    return np.array([*polygons, *walls], object), own + [{"wall": True} for _ in walls]


def paths_to_geojson(
    paths: Sequence[Path | None], frame: Frame, file: Any, given: Sequence[Any] = ()
) -> dict[str, Any]:
    """A feature for each row, with any `given` properties; null where there is no path."""
    lines, properties = _path_rows(paths)
    for row, more in enumerate(given):
        properties[row] = more | properties[row]
    frame = frame.for_export()
    return _collection(frame.lines_to_user(lines, for_any_crs=True), properties, frame, file, False)


def path_to_geodataframe(path: Path) -> Any:
    """One row, as in `paths_to_geodataframe`."""
    lines, properties = _path_rows([path])
    return _table(properties, path.frame.lines_to_user(lines), path.frame)


def _path_rows(paths: Sequence[Path | None]) -> tuple[Array, list[Any]]:
    lines = np.array([path and shapely.linestrings(path.line) for path in paths], object)
    properties = [
        {"length": path.length, "cost": path.cost, "complete": bool(path.complete)}
        if path
        else {"length": None, "cost": None, "complete": False}
        for path in paths
    ]
    return lines, properties


def regions_to_geojson(
    regions: Sequence[Any], properties: list[Any], frame: Frame, file: Any
) -> dict[str, Any]:
    """A feature for each shape, which is in the user's coordinates; null for an empty one."""
    shapes = np.array([None if region.is_empty else region for region in regions], object)
    if (standard := frame.for_export()) is not frame:
        for row in np.flatnonzero(shapely.is_geometry(shapes)):
            parts = frame.shapes_to_plane(shapely.get_parts(shapes[row]))
            shapes[row] = shapely.union_all(standard.shapes_to_user(parts))
    return _collection(shapes, properties, standard, file, True)


def row_properties(paths: Paths) -> list[dict[str, Any]]:
    """Each row's label and goal, where the batch has them."""
    columns: dict[str, Any] = {}
    if paths.labels is not None:
        plain = (v if isinstance(v, int | str) else str(v) for v in paths.labels.tolist())
        columns[str(paths.labels.name or "index")] = plain
    if paths.goal_index is not None:
        columns["goal_index"] = paths.goal_index.tolist()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def paths_to_geodataframe(paths: Paths) -> Any:
    """A row for each query; one without a path has no geometry."""
    points, offsets, _ = paths.lines()
    lines = np.full(len(paths), None, object)
    if len(points):
        owners = np.repeat(np.arange(len(paths)), np.diff(offsets))
        lines = paths.frame.lines_to_user(shapely.linestrings(points, indices=owners, out=lines))
    columns = {"length": paths.lengths, "cost": paths.costs, "complete": paths.complete}
    if paths.goal_index is not None:
        columns["goal_index"] = paths.goal_index
    table = _table(columns, lines, paths.frame)
    return table if paths.labels is None else table.set_axis(paths.labels)


def _table(columns: Any, shapes: Array, frame: Frame) -> Any:
    geopandas = optional("geopandas", "to_geodataframe")
    return geopandas.GeoDataFrame(columns, geometry=shapes, crs=frame.crs)


def _collection(
    shapes: Array, properties: list[Any], frame: Frame, file: Any, walkable: bool
) -> dict[str, Any]:
    lon_lat = shapely.orient_polygons(shapes) if frame.globe else _in_lon_lat(shapes, frame.crs)
    features = [
        {"type": "Feature", "properties": own, "geometry": shape and shape.__geo_interface__}
        for shape, own in zip(shapes if lon_lat is None else lon_lat, properties, strict=True)
    ]
    facts: dict[str, Any] = {
        "planar": lon_lat is None,
        "y_down": frame.y_down,
        "walkable": walkable,
    }
    if frame.stretch != 1:
        facts["stretch"] = frame.stretch
    if isinstance(frame, Upright) and (frame.ground.mesh.layout.stride or frame.up == "y"):
        facts["needs_heights"] = True  # its first two coordinates are no flat map
    document = {"type": "FeatureCollection", OWN_MEMBER: facts, "features": features}
    if file is not None:
        with replacing(file) as stream:
            stream.write(json.dumps(document, allow_nan=False).encode())
    return document


def _in_lon_lat(shapes: Array, crs: Any) -> Array | None:
    """The shapes as the standard wants them; None if they have no place on the globe."""
    if crs is None:
        return None
    from ..crs.systems import converted, is_on_globe, transformer

    if not is_on_globe(crs):
        return None
    how = transformer(crs, LON_LAT)
    shapes = shapely.transform(shapes, lambda points: converted(how, points))
    west, _, east, _ = shapely.bounds(shapes).reshape(-1, 4).T
    for row in np.flatnonzero((east - west > 180) | (east > 180) | (west < -180)):
        shapes[row] = _cut_at_antimeridian(shapes[row])
    return shapely.orient_polygons(shapes)


def _cut_at_antimeridian(shape: Any) -> Any:
    whole = shapely.transform(shape, lambda p: np.column_stack([p[:, 0] % 360, p[:, 1]]))
    if whole.bounds[2] - whole.bounds[0] > 180:  # it crosses Greenwich, on a map from 0 to 360
        whole = shapely.transform(shape, lambda p: p - np.where(p[:, :1] > 180, (360, 0), 0))
    if not whole.bounds[0] < 180 < whole.bounds[2]:
        return translate(whole, -360) if whole.bounds[0] >= 180 else whole
    west, east = (shapely.clip_by_rect(whole, x, -91, x + 180, 91) for x in (0, 180))
    parts = shapely.get_parts([west, translate(east, -360)])
    return shapely.multipolygons(parts) if whole.area else shapely.multilinestrings(parts)
