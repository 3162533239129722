"""Occupancy grids as ROS publishes them: -1 is unknown, and 0 to 100 runs from free to occupied."""

import math
from typing import Any

import numpy as np

from ..core.arguments import as_choice, as_distance
from ..core.errors import NavMeshError
from ..jit.structs import Array
from .inputs import OCCUPIED, as_numbers, check_cell_count

UNKNOWN = -1
_MOST_TILT = 1e-3  # the sine of half the angle


def is_unknown_free(unknown: Any) -> bool:
    """What the option `unknown` says."""
    return as_choice(unknown, "unknown", ("blocked", "free")) == "free"


def free_cells(occupancy: Any, threshold: Any, unknown: Any) -> Array:
    """Which cells may be walked on. A masked cell is unknown."""
    limit, is_free = as_distance(threshold, "threshold"), is_unknown_free(unknown)
    if limit >= OCCUPIED or 0 < limit < 1:
        raise NavMeshError(f"threshold must be a percentage below 100, such as 25, not {limit:g}")
    is_masked = np.ma.isMaskedArray(occupancy)
    values = as_numbers(occupancy.data if is_masked else occupancy, "occupancy")
    if values.ndim != 2 or not values.size:
        raise NavMeshError(
            f"occupancy must have rows and columns, not shape {values.shape}; give the whole "
            f"message, or np.reshape(data, (height, width))"
        )
    check_cell_count(values.size, "occupancy")
    if values.dtype == bool:
        raise NavMeshError("occupancy must be from 0 to 100; for booleans, give Grid(walkable)")
    if is_masked:
        values = np.where(occupancy.mask, np.int8(UNKNOWN), values)
    is_unknown = values == UNKNOWN
    good = is_unknown | ((values >= 0) & (values <= OCCUPIED))
    if values.dtype.kind == "f":  # a probability of 0.9 must not pass for 0.9%
        good &= values == np.floor(values)
    if not good.all():
        y, x = np.unravel_index(good.argmin(), good.shape)
        hint = "; for unsigned bytes, give array.view(np.int8)" if values[y, x] == 255 else ""
        raise NavMeshError(
            f"occupancy must be -1 or a whole number from 0 to 100, but cell ({x}, {y}) has "
            f"{values[y, x]}{hint}"
        )
    return np.where(is_unknown, is_free, values <= limit)


def is_message(value: Any) -> bool:
    """Whether a value is like a `nav_msgs/OccupancyGrid`."""
    return hasattr(value, "data") and hasattr(getattr(value, "info", None), "resolution")


def unpacked(message: Any) -> tuple[Array, Any, tuple[Any, Any], float]:
    """A message's rows, and their cell size, origin and angle."""
    info, data = message.info, message.data
    try:
        corner, turn = info.origin.position, info.origin.orientation
        origin, (x, y, z, w) = (corner.x, corner.y), map(float, (turn.x, turn.y, turn.z, turn.w))
        shape = int(info.height), int(info.width)
    except (AttributeError, TypeError, ValueError) as error:
        raise NavMeshError(f"occupancy is not an OccupancyGrid message: {error}") from None
    check_cell_count(math.prod(shape), "occupancy")
    is_raw = isinstance(data, bytes | bytearray)
    values = np.frombuffer(data, np.int8) if is_raw else as_numbers(data, "occupancy")
    if min(shape) < 1 or values.size != math.prod(shape):
        raise NavMeshError(
            f"the message has {values.size:,} cells, and a size of {shape[1]} x {shape[0]}"
        )
    if math.hypot(x, y) > _MOST_TILT * math.hypot(z, w):
        raise NavMeshError("the message's origin is tilted, and a grid can only be turned about z")
    return values.reshape(shape), info.resolution, origin, math.atan2(2 * w * z, w * w - z * z)
