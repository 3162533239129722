"""A ROS occupancy map: a YAML file and its picture, as the map server reads them."""

import math
import re
import reprlib
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from ..core.arguments import as_choice, as_positive
from ..core.errors import NavMeshError
from ..grid.grid import Grid
from ..grid.inputs import OCCUPIED
from ..grid.occupancy import is_unknown_free
from ..jit.structs import Array
from .files import beside, reading
from .image import read_pixels

MAX_YAML_BYTES = 2**20
_UNEXPLORED = 205  # the grey that the map saver gives to unknown cells
_LUMINANCE = 299, 587, 114  # of red, green and blue, by Rec. 601
_DIRECTIVE = re.compile(r"^%.*", re.MULTILINE)
_SWITCHES = dict.fromkeys(("0", "false", "no", "off", "n"), False) | dict.fromkeys(
    ("1", "true", "yes", "on", "y"), True
)


def read_ros(path: Path, unknown: Any = None) -> Grid:
    """The cells whose occupancy is 0, and perhaps the unknown ones, in the map frame."""
    frees_unknown = unknown is not None and is_unknown_free(unknown)
    settings = _settings(path)
    size = as_positive(_number(settings["resolution"], "resolution"), "resolution")
    if not isinstance(settings["origin"], list) or len(settings["origin"]) != 3:
        raise NavMeshError(f"origin must be [x, y, yaw], not {reprlib.repr(settings['origin'])}")
    x, y, yaw = (_number(value, "origin") for value in settings["origin"])
    picture = _picture(path, settings)
    with reading(picture):
        pixels = read_pixels(picture)
        levels, white = pixels.levels(_LUMINANCE)
    is_free, is_unknown = _meanings(settings, white)
    if frees_unknown:
        free = (is_free | is_unknown)[levels] | np.logical_not(pixels.valid)
    else:
        if unknown is not None:  # many saved maps have a threshold that frees this grey
            is_free &= np.rint(np.arange(white + 1) * 255 / white) != _UNEXPLORED
        free = is_free[levels] & pixels.valid
    return Grid(free[::-1], size, (x, y), yaw)


def picture_of(path: Path) -> Path:
    """The picture that a YAML file names."""
    with reading(path):
        return _picture(path, _settings(path))


def _picture(path: Path, settings: dict[str, Any]) -> Path:
    if not settings["image"] or not isinstance(settings["image"], str):
        raise NavMeshError("image must be the name of a picture")
    return beside(path, settings["image"])


def _settings(path: Path) -> dict[str, Any]:
    if (size := path.stat().st_size) > MAX_YAML_BYTES:
        raise NavMeshError(f"it has {size:,} bytes; the limit for YAML is {MAX_YAML_BYTES:,}")
    # The server's parser takes any bytes in a comment, a tab after a colon and OpenCV's %YAML:1.0,
    # and stops after one document. Values stay text, as it reads 5e-2 as a number.
    text = _DIRECTIVE.sub("", path.read_text("utf-8-sig", "replace")).expandtabs()
    try:
        document = next(yaml.load_all(text, yaml.BaseLoader), None)
    except yaml.YAMLError as error:
        raise NavMeshError(f"it is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(document, dict):
        raise NavMeshError("it is not a ROS map, which has keys such as image and resolution")
    return {key.lower(): value for key, value in document.items()}


def _number(value: Any, name: str) -> float:
    try:
        if math.isfinite(number := float(value)):
            return number
    except (TypeError, ValueError):
        pass
    raise NavMeshError(f"{name} must be a number such as 0.05, not {reprlib.repr(value)}")


def _word(settings: dict[str, Any], name: str, default: str, choices: Any) -> str:
    value = settings.get(name, default)
    return as_choice(value.lower() if isinstance(value, str) else type(value), name, choices)


def _meanings(settings: dict[str, Any], white: int) -> tuple[Array, Array]:
    """Whether each brightness from 0 to `white` is free, and whether it is unknown."""
    mode = _word(settings, "mode", "trinary", ("trinary", "scale", "raw"))
    negate = _SWITCHES[_word(settings, "negate", "0", _SWITCHES)]
    levels = np.arange(white + 1)
    if mode == "raw":
        percent = levels * 255 / white
        return percent < 0.5, percent >= OCCUPIED + 0.5
    low, high = (_number(settings[name], name) for name in ("free_thresh", "occupied_thresh"))
    if not (0 <= low <= 1 and 0 <= high <= 1):
        raise NavMeshError(f"the thresholds must be from 0 to 1, not {low:g} and {high:g}")
    occupancy = (levels if negate else white - levels) / white
    # In scale mode the server rounds to a whole percentage of the way between the thresholds.
    limit = low + max(high - low, 0) / 200 if mode == "scale" else low
    is_free = (occupancy < limit) & (occupancy <= high)
    return is_free, ~is_free & (occupancy < high) & (mode == "trinary")
