"""3D models: OBJ, glTF, PLY and STL, as triangles in the file's own axes."""

from pathlib import Path
from typing import Any

from .gltf import read_gltf
from .obj import read_obj
from .parts import Model
from .scans import read_ply, read_stl

_READERS = {".obj": read_obj, ".gltf": read_gltf, ".glb": read_gltf}
_READERS |= {".ply": read_ply, ".stl": read_stl}


def read_model(path: Path, objects: Any = None) -> Model:
    """The triangles of a file, or of the `objects` that are named, where its scene puts them."""
    return _READERS[path.suffix.lower()](path, objects)
