"""Shapes with heights, such as MultiPatches and TINs, as they are seen from above."""

import struct

import numpy as np
import shapely

from ...jit.structs import Array
from ...mesh.build.shapes import as_shapes, parts_of, polygons_of

_POINT, _LINE, _POLYGON, _MULTIPOLYGON = 1, 2, 3, 6  # WKB's type numbers
# GEOS knows no polyhedral surface, TIN or triangle, but each is laid out as a type that it knows.
_STAND_INS = {15: _MULTIPOLYGON, 16: _MULTIPOLYGON, 17: _POLYGON}
_HAS_Z = 0x80000000  # the older way to mark heights; ISO adds thousands to the type
_UPRIGHT = 1e-9  # a face's area over its perimeter squared, below which it is seen edge on


def shapes_of_wkb(binary: Array) -> Array:
    """The geometries that GDAL gives; None for one that is null or damaged."""
    with np.errstate(all="ignore"):
        shapes = shapely.from_wkb(binary, on_invalid="fix")
        for row in np.flatnonzero(shapely.is_missing(shapes)):
            if binary[row] is not None:
                _retype(wkb := bytearray(binary[row]), 0)
                shapes[row] = shapely.from_wkb(bytes(wkb), on_invalid="fix")
    return shapes


def _retype(wkb: bytearray, at: int) -> int:
    """Put stand-ins for the types of the geometry at an offset, and return where it ends."""
    word = "<I" if wkb[at] else ">I"
    (code,) = struct.unpack_from(word, wkb, at + 1)
    thousands, kind = divmod(code & ~_HAS_Z, 1000)
    point = 8 * (2 + bool(code & _HAS_Z) + thousands.bit_count())
    plain = _STAND_INS.get(kind, kind)
    struct.pack_into(word, wkb, at + 1, code - kind + plain)
    if plain == _POINT:
        return at + 5 + point
    (count,), at = struct.unpack_from(word, wkb, at + 5), at + 9
    if plain == _LINE:
        return at + count * point
    for _ in range(count):
        if plain == _POLYGON:
            at += 4 + point * struct.unpack_from(word, wkb, at)[0]
        else:
            at = _retype(wkb, at)
    return at


def plan_view(shapes: Array) -> Array:
    """Flat points, lines and polygons. An upright face covers nothing, but is a thin wall."""
    is_raised = shapely.has_z(shapes)
    flat, raised = (as_shapes(shapes[rows], "the map") for rows in (~is_raised, is_raised))
    faces = polygons_of(raised)
    is_upright = shapely.area(shapely.convex_hull(faces)) <= _UPRIGHT * shapely.length(faces) ** 2
    walls = parts_of(shapely.get_exterior_ring(faces[is_upright]))
    others = raised[shapely.get_dimensions(raised) < 2]
    return np.concatenate([flat, others, faces[~is_upright], walls])
