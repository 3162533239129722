"""What a map's numbers say about its units, where nothing else does."""

from typing import Any

import numpy as np
import shapely

from ..core.errors import NavMeshError
from ..jit.structs import Array
from .edges import chains_of
from .frame import Frame
from .projection import is_planar

_NEAR_ORIGIN = 25  # degrees; the Mediterranean lies beyond
_LONG, _VERY_LONG = 0.5, 2  # degrees, or about 55 and 220 km
_LONGER_THAN_COAST, _SHORTER_THAN_WALL = 5, 0.05


class TooWideError(Exception):
    """No one plane can measure the map."""


def can_be_degrees(bounds: Any) -> bool:
    """Whether a box (x0, y0, x1, y1) may be in lon/lat. A small map may count on past 180."""
    x0, y0, x1, y1 = bounds
    most = 360 if max(x1 - x0, y1 - y0) < 10 else 180 + 1e-6
    return bool(max(-y0, y1) <= 90 + 1e-6 and max(-x0, x1) <= most)


def may_be_lon_lat(shapes: Array) -> bool:
    """As `can_be_degrees`, for shapes."""
    return not len(shapes) or can_be_degrees(shapely.total_bounds(shapes))


def check_same_system(outline: Array, blocks: Array, crs: Any) -> None:
    """Refuse a boundary without a CRS that is not in the obstacles' `crs`.

    One in degrees round obstacles in metres would silently make an empty map.
    """
    crs = crs.crs if isinstance(crs, Frame) else crs
    if crs is None or is_planar(crs):
        return
    if not len(outline) or not len(blocks) or may_be_lon_lat(outline) == may_be_lon_lat(blocks):
        return
    from .systems import as_crs

    crs, own = as_crs(crs), shapely.total_bounds(outline)
    turns = (-360, 0, 360) if crs.is_geographic else (0,)
    places = [shapely.box(*own + (turn, 0, turn, 0)) for turn in turns]
    if not shapely.intersects(places, shapely.box(*shapely.total_bounds(blocks))).any():
        raise NavMeshError(
            f"boundary has no CRS, and lies far from the obstacles, so boundary cannot be in their "
            f"{crs.name}; give it in that system, or as a GeoSeries with its own"
        )


def looks_drawn(shapes: Array) -> bool:
    """Whether shapes that may be in lon/lat are more likely a plan in plain x and y.

    A plan lies near the origin, and as degrees its walls would be longer than surveyed ones are.
    """
    if not len(shapes):
        return False
    x0, y0, x1, y1 = shapely.total_bounds(shapes)
    if max(x0, y0, -x1, -y1) > _NEAR_ORIGIN:
        return False
    chains = chains_of(shapes)
    lengths = np.nan_to_num(np.hypot(*np.diff(chains, axis=0).T))
    drawn = lengths >= np.where(_have_round_ends(chains), _LONG, _VERY_LONG)
    return bool(lengths[drawn].sum() > lengths.sum() / 3)


def _have_round_ends(chains: Array) -> Array:
    is_round = np.abs(chains - np.round(chains, 2)).max(axis=1) < 1e-9
    return is_round[1:] & is_round[:-1]


def looks_like_coasts(shapes: Array) -> bool:
    """Whether shapes are surely the lon/lat of a large part of the world, and no plan.

    They go right round it, or else lie askew of the origin, with few edges that are long, or
    round, or square to the next, or as long as the next.
    """
    if not len(shapes):
        return False
    box = shapely.total_bounds(shapes).reshape(2, 2)
    (west, south, east, north), size = box.ravel(), np.ptp(box, axis=0)
    if max(-south, north) > 90 + 1e-6 or west < -180.01 or east > 360.01:
        return False
    if abs(size[0] - 360) < 0.01 and (west < -179 or south < 0):
        return True
    if size[0] < 180 or west * east >= 0 or south * north >= 0:
        at_corner = (np.abs(box).min(axis=0) < 0.1 * size).all()
        if at_corner or (np.abs(box.mean(axis=0)) < 0.03 * size).all() or size.max() < 5:
            return False
    chains = chains_of(shapes)
    steps = np.diff(chains[:, 0] + 1j * chains[:, 1])
    lengths = np.nan_to_num(np.abs(steps))
    # An extract is cut off along its box.
    lengths[((chains[1:] == chains[:-1]) & (chains[1:, None] == box).any(axis=1)).any(axis=1)] = 0
    with np.errstate(divide="ignore", invalid="ignore"):
        turns = np.roll(steps, -1) / steps
    is_regular = (np.abs(turns.real) < 1e-3 * np.abs(turns)) | (np.abs(np.abs(turns) - 1) < 1e-4)
    drawn = lengths >= np.where(_have_round_ends(chains), _LONG, _LONGER_THAN_COAST)
    drawn |= is_regular & (lengths >= _SHORTER_THAN_WALL)
    return bool(lengths[drawn].sum() < lengths.sum() / 3)
