"""Where a picture lies, by the files beside it: a world file, a `.prj` and GDAL's `.aux.xml`."""

import math
import reprlib
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np

from ..core.errors import NavMeshError
from ..jit.structs import Array
from .files import read_text, reading, sidecar

NOT_RECTIFIED = "it is placed by control points; warp it to a regular grid first, as gdalwarp does"


class Georeference(NamedTuple):
    """(x, y) = matrix @ (column, row, 1), where pixels' corners are whole numbers."""

    matrix: Array | None = None
    crs: Any = None


def georeference_of(path: Path, own: Georeference, *, needs_crs: bool) -> Georeference:
    """Each part from the first source that has it. GDAL takes them in the same order."""
    matrix, crs = _auxiliary(path)
    matrix, crs = own.matrix if matrix is None else matrix, crs or own.crs
    if matrix is None and (world := _world_file_of(path)):
        matrix = _read_world_file(world)
    if matrix is None:
        return Georeference()
    if not np.isfinite(matrix).all() or not np.linalg.det(matrix[:, :2]):
        raise NavMeshError("its georeference gives the pixels no area")
    prj = sidecar(path, ".prj")
    if not needs_crs or not (crs or prj):
        return Georeference(matrix)
    from ..crs.systems import as_registered

    if prj and not crs:
        with reading(prj):
            return Georeference(matrix, as_registered(read_text(prj).strip()))
    return Georeference(matrix, as_registered(crs))


def _world_file_of(path: Path) -> Path | None:
    end = path.suffix.lower()
    short = f"{end[:2]}{end[-1]}w"  # .pgw for .png
    return sidecar(path, short, f"{end}w", ".wld", f"{short}x")


def _read_world_file(path: Path) -> Array:
    with reading(path):
        # No number has grouped digits, so a comma is a decimal one.
        a, d, b, e, x, y = _six_numbers(read_text(path).replace(",", ".").split())
    # It gives the centre of the first pixel.
    return np.array([[a, b, x - (a + b) / 2], [d, e, y - (d + e) / 2]])


def _six_numbers(words: list[str]) -> list[float]:
    if len(words) != 6:
        raise NavMeshError(f"it must place the picture by six numbers, not {len(words)}")
    for word in words:
        try:
            is_number = math.isfinite(float(word))
        except ValueError:
            is_number = False
        if not is_number:
            raise NavMeshError(f"{reprlib.repr(word)} is not a number")
    return list(map(float, words))


def _auxiliary(path: Path) -> Georeference:
    if not (file := sidecar(path, f"{path.suffix}.aux.xml")):
        return Georeference()
    with reading(file):
        root = ElementTree.parse(file).getroot()
        crs = root.findtext("SRS", "").strip() or None
        if (text := root.findtext("GeoTransform")) is None:
            if root.find("GCPList") is not None:
                raise NavMeshError(NOT_RECTIFIED)
            return Georeference(None, crs)
        x, a, b, y, d, e = _six_numbers(text.split(","))
    return Georeference(np.array([[a, b, x], [d, e, y]]), crs)
