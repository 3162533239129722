"""Well-known text: one geometry or several, perhaps with PostGIS's `SRID=n;` before them."""

import re
from pathlib import Path

import numpy as np
import shapely

from ..core.errors import NavMeshError
from ..mesh.build.shapes import as_shapes
from .features import Features
from .files import read_text

MAX_DEPTH = 32  # GEOS parses by recursion
_SRID = re.compile(r"SRID\s*=\s*(\d+)\s*;", re.IGNORECASE)
_BETWEEN = " \t\n,;\"'"
_EMPTIES = re.compile(rf"(?:[A-Z]+(?:\s+(?:ZM?|M))?\s+EMPTY[{_BETWEEN}]*)*", re.IGNORECASE)


def read_wkt(path: Path) -> Features:
    """The geometries of a file."""
    text = read_text(path).replace("\N{NO-BREAK SPACE}", " ")
    codes = {int(code) for code in _SRID.findall(text)} - {0}
    if len(codes) > 1:
        raise NavMeshError(f"it mixes the SRIDs {sorted(codes)}")
    geometries, line = [], 1
    for piece in _pieces(_SRID.sub("", text)):
        body = piece.lstrip(_BETWEEN)
        body = _EMPTIES.sub("", body, count=1)
        try:
            if body:
                with np.errstate(all="ignore"):
                    geometries.append(_parsed(body))
        except (shapely.errors.ShapelyError, NotImplementedError) as error:
            line += piece.count("\n") - body.count("\n")
            raise NavMeshError(f"the geometry at line {line} is not WKT: {error}") from None
        line += piece.count("\n")
    return Features(as_shapes(geometries, "the map"), crs=next(iter(codes), None))


def _parsed(text: str) -> shapely.Geometry:
    if "\0" in text:  # GEOS would stop there
        raise NavMeshError("it is not UTF-8 text")
    closed = shapely.from_wkt(text, on_invalid="fix")  # None unless a ring was merely left open
    return shapely.from_wkt(text) if closed is None else closed


def _pieces(text: str) -> list[str]:
    """The text, cut after each outermost bracket."""
    letters = np.frombuffer(text.encode("ascii", "replace"), np.uint8)
    brackets = np.flatnonzero((letters == ord("(")) | (letters == ord(")")))
    depths = np.cumsum(np.where(letters[brackets] == ord("("), 1, -1))
    if depths.max(initial=0) > MAX_DEPTH:
        raise NavMeshError(f"its brackets nest more than {MAX_DEPTH} deep")
    cuts = [0, *(brackets[depths == 0] + 1).tolist(), len(text)]
    return [text[first:end] for first, end in zip(cuts, cuts[1:], strict=False)]
