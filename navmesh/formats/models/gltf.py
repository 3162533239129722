"""glTF 2 and GLB.

trimesh gets a scene that holds only the shapes that are wanted, with their data already read and
unpacked. It therefore opens no file or address, and meets nothing that it would skip or misread.
"""

import base64
import functools
import io
import json
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from ...core.errors import NavMeshError
from ..files import beside, optional, read_json, reading
from .meshopt import unpacked
from .parts import Polygons, check_count, chosen_names, joined, using_trimesh

Json = dict[str, Any]

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_UNITS = {5120: 127, 5121: 255, 5122: 32767, 5123: 65535}  # what stands for 1, if normalized
_DRACO, _MESHOPT = "KHR_draco_mesh_compression", "EXT_meshopt_compression"
_HARMLESS = re.compile(f"{_DRACO}|{_MESHOPT}|quantization|texture|material|light")
_PLACEMENT = "matrix", "translation", "rotation", "scale"


def read_gltf(path: Path, objects: Any) -> Polygons:
    """The default scene's triangles, or those in and under some nodes and meshes."""
    document, chunk = _read_glb(path) if path.suffix.lower() == ".glb" else (read_json(path), b"")
    if not str(version := document["asset"]["version"]).startswith("2"):
        raise NavMeshError(f"it is glTF {version}, and only version 2 can be read")
    for name in document.get("extensionsRequired", ()):
        if not _HARMLESS.search(name):
            raise NavMeshError(f"it needs the extension {name}; export it without that")
    scene = _Scene(path, document, chunk)
    scene.choose(objects)
    with using_trimesh("glTF") as trimesh:
        file = io.BytesIO(json.dumps(scene.document).encode())
        loaded = trimesh.load_scene(file, "gltf", resolver=scene.data, skip_materials=True)
        parts = []
        for node in loaded.graph.nodes_geometry:
            matrix, name = loaded.graph[node]
            mesh = loaded.geometry[name]
            if scene.has_draco and not mesh.faces.any():
                raise NavMeshError("its Draco data is damaged")
            vertices = mesh.vertices @ matrix[:3, :3].T + matrix[:3, 3]
            # A mirror turns faces inside out, and a bake tells rooms from solids by their winding.
            is_mirrored = np.linalg.det(matrix[:3, :3]) < 0
            parts.append((vertices, mesh.faces[:, ::-1] if is_mirrored else mesh.faces))
    return joined(parts)


def _read_glb(path: Path) -> tuple[Json, bytes]:
    """The document and the binary chunk."""
    data = path.read_bytes()
    if data[:4] != b"glTF" or len(data) < 20:
        raise NavMeshError("it is not a GLB file: it must start with 'glTF'")
    version, size, length = struct.unpack_from("<3I", data, 4)
    if version != 2:
        raise NavMeshError(f"it is glTF {version}, and only version 2 can be read")
    if len(data) < size:
        raise NavMeshError(f"it is cut short: it has {len(data):,} of its {size:,} bytes")
    return json.loads(data[20 : 20 + length]), data[28 + length : size]


class _Scene:
    """A new `document`, made of parts of the old one, and the `data` that it refers to."""

    def __init__(self, path: Path, old: Json, chunk: bytes) -> None:
        self.path, self.old, self.chunk = path, old, chunk
        lists = "nodes", "meshes", "accessors", "bufferViews", "buffers"
        self.document: Json = {name: [] for name in lists} | {"scenes": [{"nodes": [0]}]}
        self.data: dict[str, bytes] = {}
        self.has_draco = False
        self.mesh = functools.cache(self._mesh)
        self.view = functools.cache(self._view)
        self.buffer = functools.cache(self._buffer)

    def choose(self, objects: Any) -> None:
        """Copy the tree of nodes, with a leaf for each primitive that is wanted."""
        nodes = list(self._walk())
        names = [self._names(node) for node, _ in nodes]
        wanted = set() if objects is None else chosen_names(set().union(*names), objects)
        is_kept = [objects is None]
        self._add("nodes", {"children": []})
        for (node, parent), own in zip(nodes, names, strict=True):
            self._add_node(parent, {key: node[key] for key in _PLACEMENT if key in node})
            is_kept.append(is_kept[parent] or bool(own & wanted))
        shown = [(n, node) for n, (node, _) in enumerate(nodes, 1) if is_kept[n] and "mesh" in node]
        check_count(sum(self._triangles(node["mesh"]) for _, node in shown))
        for number, node in shown:
            if "EXT_mesh_gpu_instancing" in node.get("extensions", ()):
                raise NavMeshError("it uses EXT_mesh_gpu_instancing; export it without that")
            for leaf in self.mesh(node["mesh"]):
                self._add_node(number, leaf)

    def _walk(self) -> Iterator[tuple[Json, int]]:
        """Each node of the scene and its parent, numbered from 1 in the order that they come."""
        scenes = self.old.get("scenes") or [{}]
        stack = [(root, 0) for root in scenes[self.old.get("scene", 0)].get("nodes", ())]
        seen = set()
        while stack:
            index, parent = stack.pop()
            if index in seen:
                raise NavMeshError(f"node {index} is in its scene twice")
            seen.add(index)
            yield (node := self.old["nodes"][index]), parent
            stack += [(child, len(seen)) for child in node.get("children", ())]

    def _names(self, node: Json) -> set[str]:
        mesh = self.old["meshes"][node["mesh"]] if "mesh" in node else {}
        return {node.get("name", ""), mesh.get("name", "")}

    def _add(self, kind: str, item: Json) -> int:
        self.document[kind].append(item)
        return len(self.document[kind]) - 1

    def _add_node(self, parent: int, node: Json) -> None:
        number = self._add("nodes", node | {"children": []})
        self.document["nodes"][parent]["children"].append(number)

    def _surfaces(self, mesh: int) -> Iterator[Json]:
        """A mesh's primitives, but for points and lines."""
        for primitive in self.old["meshes"][mesh]["primitives"]:
            mode = primitive.get("mode", _TRIANGLES)
            if mode == _FAN:
                raise NavMeshError("it has triangle fans; export it as triangles")
            if mode in (_TRIANGLES, _STRIP) and "POSITION" in primitive["attributes"]:
                yield primitive

    def _triangles(self, mesh: int) -> int:
        lists = (p.get("indices", p["attributes"]["POSITION"]) for p in self._surfaces(mesh))
        return sum(self.old["accessors"][index]["count"] // 3 for index in lists)

    def _mesh(self, index: int) -> list[Json]:
        """A node for each primitive, whose scale turns normalized integers into fractions."""
        leaves = []
        for old in self._surfaces(index):
            draco = old.get("extensions", {}).get(_DRACO)
            new: Json = {"mode": old.get("mode", _TRIANGLES)}
            new["attributes"] = {"POSITION": self._accessor(old["attributes"]["POSITION"], draco)}
            if "indices" in old:
                new["indices"] = self._accessor(old["indices"], draco)
            if draco:
                self.has_draco = bool(optional("DracoPy", "reading Draco", "draco"))
                new["extensions"] = {_DRACO: draco | {"bufferView": self.view(draco["bufferView"])}}
            points = self.old["accessors"][old["attributes"]["POSITION"]]
            unit = _UNITS[points["componentType"]] if points.get("normalized") else 1
            mesh = self._add("meshes", {"primitives": [new]})
            leaves.append({"mesh": mesh, "scale": [1 / unit] * 3})
        return leaves

    def _accessor(self, index: int, draco: Json | None) -> int:
        accessor = dict(self.old["accessors"][index])
        check_count(accessor["count"] // 3)
        if "sparse" in accessor:
            raise NavMeshError(f"accessor {index} is sparse; export it without sparse accessors")
        if not draco or "bufferView" in accessor:
            accessor["bufferView"] = self.view(accessor["bufferView"])
        return self._add("accessors", accessor)

    def _view(self, index: int) -> int:
        """A view with a buffer of its own."""
        view = self.old["bufferViews"][index]
        packed = view.get("extensions", {}).get(_MESHOPT)
        source = packed or view
        start, length = source.get("byteOffset", 0), source["byteLength"]
        data = self.buffer(source["buffer"])[start : start + length]
        if len(data) != length:
            raise NavMeshError(f"buffer {source['buffer']} is cut short")
        self.data[str(index)] = data = unpacked(data, packed) if packed else data
        new = {"buffer": self._add("buffers", {"uri": str(index)}), "byteLength": len(data)}
        return self._add("bufferViews", new | {k: view[k] for k in ["byteStride"] if k in view})

    def _buffer(self, index: int) -> bytes:
        uri = self.old["buffers"][index].get("uri")
        if uri is None:
            return self.chunk
        if uri[:5].lower() == "data:":
            return base64.b64decode(uri.partition(",")[2])
        if re.match(r"[/\\]|[\w+.-]+:", name := unquote(uri)):
            raise NavMeshError(f"its buffer {uri[:80]!r} must be a file with a relative name")
        with reading(file := beside(self.path, name)):
            return file.read_bytes()
