"""The `.mesh` files of the Polyanya benchmarks, versions 2 and 3."""

from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import NavMeshError
from ..mesh.linework import check_size
from ..scene.free_space import FreeSpace, free_space_of_polygons
from .files import read_text


class _Tokens:
    """The words of a file, taken in order."""

    def __init__(self, words: list[str]) -> None:
        self.words, self.place = words, 0

    def take(self, count: int, kind: Any, what: str) -> list[Any]:
        words = self.words[self.place : self.place + max(count, 0)]
        if len(words) != count:
            raise NavMeshError(f"it is cut short, or has a wrong count, in {what}")
        self.place += count
        try:
            return list(map(kind, words))
        except ValueError as error:
            raise NavMeshError(f"{what} has a bad number: {str(error)[-60:]}") from None

    def counted(self, what: str) -> list[int]:
        """A count, and then as many whole numbers."""
        return self.take(self.take(1, int, what)[0], int, what)


def read_mesh(path: Path, crs: Any) -> FreeSpace:
    """The walkable faces, in the file's order."""
    tokens = _Tokens(read_text(path).split())
    if tokens.take(1, str.lower, "the header") != ["mesh"]:
        raise NavMeshError("it is not a .mesh file: its first word must be 'mesh'")
    version, vertex_count, face_count = tokens.take(3, int, "the header")
    if version not in (2, 3):
        raise NavMeshError(f"it is version {version} of .mesh; versions 2 and 3 can be read")
    check_size(vertex_count, "by its header it")
    first = version - 2  # the number of the first vertex and face
    vertices = []
    for number in range(first, first + vertex_count):
        vertices.append(tokens.take(2, float, f"vertex {number}"))
        if version == 2:
            tokens.counted(f"vertex {number}")
    polygons, walls = [], []
    for number in range(first, first + face_count):
        what = f"face {number}"
        walkable = version == 2 or tokens.take(1, int, what)[0]
        corners = [corner - first for corner in tokens.counted(what)]
        neighbors = tokens.take(len(corners), int, what)
        if len(corners) < 3 or not 0 <= min(corners) <= max(corners) < vertex_count:
            raise NavMeshError(f"{what} must list three or more of the {vertex_count} vertices")
        if walkable:
            polygons.append(corners)
            walls += [(corners[i - 1], corners[i]) for i, n in enumerate(neighbors) if n < first]
    if tokens.place < len(tokens.words):
        raise NavMeshError(f"it goes on after the {face_count} faces that its header counts")
    return free_space_of_polygons(np.array(vertices).reshape(-1, 2), polygons, walls, crs)
