"""Pictures as maps: light pixels are free."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, UnidentifiedImageError

from ..core.errors import NavMeshError
from ..crs.frame import Frame
from ..grid.grid import Grid
from ..jit.structs import Array

MAX_PIXELS = 2**27  # below Pillow's own limit, which any program may turn off
_FORMATS = "PNG", "PPM", "BMP", "JPEG", "GIF", "TIFF"  # Pillow's PPM covers PGM and PBM
_FREE_THRESHOLD = 0.196  # as in a map that ROS saves, so that its grey "unknown" is blocked


def read_image(path: Path) -> Grid:
    """A picture on its own: one unit is a pixel, and y runs down."""
    levels, white, opaque = read_levels(path)
    free = ((white - np.arange(white + 1)) / white < _FREE_THRESHOLD)[levels] & opaque
    if not free.any():
        raise NavMeshError("there is no free space: no pixel is both light and opaque")
    return Grid(free, frame=Frame(y_down=True))


def read_levels(path: Path) -> tuple[Array, int, Array | bool]:
    """Each pixel's brightness as a whole number, the number for white, and which are opaque."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of large pictures and odd metadata
            with Image.open(path, formats=_FORMATS) as image:
                if image.width * image.height > MAX_PIXELS:
                    raise Image.DecompressionBombError
                return _levels(image)
    except Image.DecompressionBombError:
        raise NavMeshError(
            f"the picture is too large: the limit is {MAX_PIXELS:,} pixels"
        ) from None
    except UnidentifiedImageError:
        raise NavMeshError("it is not a PNG, PGM, BMP, JPEG, GIF or TIFF picture") from None


def _levels(image: Image.Image) -> tuple[Array, int, Array | bool]:
    if image.mode == "F":
        raise NavMeshError("its pixels are floats, which have no white; save it with 8 or 16 bits")
    if image.mode.startswith("I"):  # converting would clip at 255
        levels = np.clip(np.asarray(image), 0, 65535)
        return levels, 65535, levels != image.info.get("transparency", -1)
    if image.mode in ("1", "L") and not image.has_transparency_data:
        return np.asarray(image.convert("L")), 255, True
    red, green, blue, alpha = map(np.asarray, image.convert("RGBA").split())
    return red.astype(np.uint16) + green + blue, 3 * 255, alpha == 255
