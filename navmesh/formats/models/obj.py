"""Wavefront OBJ.

trimesh is no help here: it counts relative indices from the end of the file, and fills in the
notches of concave faces.
"""

import re
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import NavMeshError
from .parts import Polygons, chosen_names, polygons_of

_COMMENT = re.compile(r"(?<!\S)#.*")  # a name may have a # in it


def read_obj(path: Path, objects: Any) -> Polygons:
    """The faces, or those of some objects and groups."""
    coordinates, corners, counts = array("d"), array("q"), array("q")
    name = ""
    runs: list[tuple[int, set[str]]] = [(0, set())]  # a first face, and the names from there on
    for number, keyword, words in _statements(path):
        try:
            if keyword == "v":
                x, y, z = words[:3]
                coordinates.extend((float(x), float(y), float(z)))
            elif keyword == "f":
                seen = len(coordinates) // 3
                indices = [int(word.partition("/")[0]) for word in words]
                corners.extend([i + seen if i < 0 else i - 1 for i in indices])
                counts.append(len(indices))
        except (ValueError, OverflowError):
            what = "three numbers" if keyword == "v" else "whole numbers"
            found = " ".join(words)[:60]
            raise NavMeshError(f"line {number}: {keyword} needs {what}, not {found!r}") from None
        if keyword == "o":
            name = " ".join(words)
            runs.append((len(counts), {name}))
        elif keyword == "g":
            runs.append((len(counts), {name, " ".join(words), *words}))
    sizes, kept = np.array(counts), np.ones(len(counts), bool)
    if objects is not None:
        wanted = chosen_names(set().union(*(names for _, names in runs)), objects)
        lengths = np.diff([first for first, _ in runs], append=len(sizes))
        kept = np.repeat([bool(names & wanted) for _, names in runs], lengths)
    vertices = np.array(coordinates).reshape(-1, 3)
    return polygons_of(vertices, np.array(corners)[np.repeat(kept, sizes)], sizes[kept])


def _statements(path: Path) -> Iterator[tuple[int, str, list[str]]]:
    """Each statement's line, keyword and other words."""
    begun = ""
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            line = (_COMMENT.sub("", line) if "#" in line else line).rstrip()
            if line.endswith("\\"):
                begun += line[:-1] + " "
            elif words := (begun + line).split():
                begun = ""
                yield number, words[0].lower(), words[1:]
