"""Meshes and paths as OBJ and glTF."""

import io
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ..core.errors import NavMeshError
from ..crs.frame import Frame
from ..jit.structs import Array
from ..results.path import Path
from ..scene.free_space import as_up
from ..scene.snapshot import Snapshot
from .files import as_path, optional, replacing
from .triangles import Model, surface_of

_FAR = 4  # times its size from the origin: in glTF's float32, such a model is moved into place


class Exhibit(NamedTuple):
    """What a file shows, in the file's axes."""

    surface: Model | None
    lines: dict[str, Array]  # by name


def exhibit_of(frame: Frame, snapshot: Snapshot | None, paths: Any, up: Any) -> Exhibit:
    """A mesh or none, and a path or many. A row without a path is left out."""
    frame.refuse_on_globe("export to OBJ or glTF")
    given = [paths] if isinstance(paths, Path) or not isinstance(paths, Iterable) else list(paths)
    if not all(path is None or isinstance(path, Path) for path in given):
        raise NavMeshError("paths must be a Path, or several")
    if any(path and path.frame.dimensions != frame.dimensions for path in given):
        raise NavMeshError("paths must have been found on this mesh")
    own = getattr(frame, "up", "z")
    up = own if up is None else as_up(up)

    def placed(points: Array) -> Array:
        """The same picture from above, whichever axis is up."""
        x, y, z = np.column_stack([points, np.zeros(len(points))]).T[:3]
        if up == "z":
            return np.column_stack([x, -y if own == "y" else y, z]) + 0.0
        return np.column_stack([x, z, y if frame.y_down else -y]) + 0.0

    surface = None
    if snapshot:
        vertices, faces = surface_of(snapshot.base_map, snapshot.agent_mesh.mesh)
        is_mirrored = own == "y" or (up == "y" and frame.y_down)
        surface = Model(placed(vertices), faces[:, ::-1] if is_mirrored else faces)
    return Exhibit(surface, {f"path_{row}": placed(p.line) for row, p in enumerate(given) if p})


def to_obj(exhibit: Exhibit, file: Any) -> str:
    """The text of an OBJ file. trimesh writes no lines to one."""
    text, first = io.StringIO(), 1

    def begin(name: str, points: Array) -> None:
        text.write(f"o {name}\n")
        text.writelines(f"v {x!r} {y!r} {z!r}\n" for x, y, z in points.tolist())

    if exhibit.surface:
        begin("navmesh", exhibit.surface.vertices)
        text.writelines(f"f {a} {b} {c}\n" for a, b, c in (exhibit.surface.faces + 1).tolist())
        first += len(exhibit.surface.vertices)
    for name, points in exhibit.lines.items():
        begin(name, points)
        text.write(f"l {' '.join(map(str, range(first, first + len(points))))}\n")
        first += len(points)
    _write(file, text.getvalue().encode())
    return text.getvalue()


def to_gltf(exhibit: Exhibit, file: Any) -> bytes:
    """The bytes of a GLB file, or for a name that ends in .gltf, of JSON that holds its buffers."""
    trimesh = optional("trimesh", "to_gltf", "3d")
    scene, parts = trimesh.Scene(), dict(exhibit.lines)
    if exhibit.surface:
        parts = {"navmesh": exhibit.surface.vertices, **parts}
    if not parts:
        raise NavMeshError("no row has a path, and a glTF file cannot be empty")
    for name, points in parts.items():
        size, centre = np.ptp(points, axis=0).max(), points.mean(axis=0).round()
        origin = centre * (np.abs(centre).max() > _FAR * size)
        if exhibit.surface and name == "navmesh":
            part = trimesh.Trimesh(points - origin, exhibit.surface.faces, process=False)
        else:
            line = trimesh.path.entities.Line(np.arange(len(points)))
            part = trimesh.path.Path3D([line], points - origin, process=False)
        place = trimesh.transformations.translation_matrix(origin)
        scene.add_geometry(part, node_name=name, geom_name=name, transform=place)
    if file is not None and as_path(file).suffix.lower() == ".gltf":
        data = trimesh.exchange.gltf.export_gltf(scene, embed_buffers=True)["model.gltf"]
    else:
        data = trimesh.exchange.gltf.export_glb(scene)
    _write(file, data)
    return bytes(data)


def _write(file: Any, data: bytes) -> None:
    if file is not None:
        with replacing(file) as stream:
            stream.write(data)
