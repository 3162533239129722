"""PLY and STL, which hold bare meshes without a scene."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import NavMeshError
from .parts import Polygons, check_count, chosen_names, joined, polygons_of, using_trimesh

_STL_HEADER, _STL_FACE = 84, 50  # bytes


def _plain(text: bytes) -> bytes:
    """Text as trimesh expects it: UTF-8 in lines that are trimmed and not empty."""
    lines = map(str.split, text.decode("utf-8-sig", "replace").splitlines())
    return "".join(" ".join(words) + "\n" for words in lines if words).encode()


def read_ply(path: Path, objects: Any) -> Polygons:
    """The faces of a PLY file, as text or binary."""
    if objects is not None:
        chosen_names((), objects)
    data = path.read_bytes()
    header = data[: max(data.find(b"end_header"), 0)]
    counts = dict(re.findall(rb"element\s+(\w+)\s+(\d+)", header))
    if b"vertex" not in counts:
        raise NavMeshError("it is not a PLY file: it has no header that counts its vertices")
    check_count(promised := int(counts.get(b"face", 0)))
    if promised and not re.search(rb"property\s+list\s+\w+\s+\w+\s+vertex_ind(ex|ices)\s", header):
        raise NavMeshError("its header must give faces a list that is named vertex_indices")
    is_text = re.search(rb"format\s+ascii", header)
    with using_trimesh("PLY") as trimesh:
        try:
            file = io.BytesIO(_plain(data) if is_text else data)
            found = trimesh.exchange.ply.load_ply(file, fix_texture=False, skip_materials=True)
        except ValueError as error:
            if is_text:
                raise
            raise NavMeshError(
                f"it is cut short, or is binary with faces of several sizes ({error}); "
                "export it as triangles or as text"
            ) from None
    faces = found.get("faces", [])
    listed = found["metadata"]["_ply_raw"].get("face", {}).get("data")
    if isinstance(listed, dict):  # as in the file: trimesh's triangles fill in concave faces
        faces = listed.get("vertex_indices", listed.get("vertex_index", faces))
    if len(faces) != promised:
        raise NavMeshError(f"it has {len(faces):,} of the {promised:,} faces in its header")
    vertices = np.asarray(found.get("vertices", []))
    if np.ndim(faces) == 2 or not promised:
        return polygons_of(vertices, np.ravel(faces), np.full(promised, np.shape(faces)[-1]))
    return polygons_of(vertices, np.concatenate(faces), np.array([len(face) for face in faces]))


def read_stl(path: Path, objects: Any) -> Polygons:
    """The triangles of an STL file. One that is text may have several solids, with names."""
    data = path.read_bytes()
    count = int.from_bytes(data[_STL_HEADER - 4 : _STL_HEADER], "little")
    if len(data) == _STL_HEADER + _STL_FACE * count:
        check_count(count)
    elif b"\0" in data or not (data := _plain(data)).lower().rpartition(b"endsolid")[1]:
        raise NavMeshError("it is cut short, or is not an STL file")
    with using_trimesh("STL") as trimesh:
        found = trimesh.exchange.stl.load_stl(io.BytesIO(data))
    solids = found.get("geometry", {found.get("metadata", {}).get("name", ""): found})
    wanted = solids if objects is None else chosen_names(solids, objects)
    kept = [solid for name, solid in solids.items() if name in wanted]
    return joined((solid["vertices"], solid["faces"]) for solid in kept)
