"""Decoding pictures, and choosing their free pixels."""

import contextlib
import reprlib
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, UnidentifiedImageError

from ..core.errors import NavMeshError
from ..jit.structs import Array

MAX_PIXELS = 2**27  # below Pillow's own limit, which any program may turn off
_FORMATS = "PNG", "PPM", "BMP", "JPEG", "GIF", "TIFF"  # Pillow's PPM covers PGM and PBM
_FREE_THRESHOLD = 0.196  # as in a map that ROS saves, so that its grey "unknown" is blocked
_NAME_VALUES = "name the free pixels' values with walkable=, or the blocked ones' with obstacles="


class Pixels(NamedTuple):
    """A picture as arrays, with its top row first."""

    bands: list[Array]  # grey, or red, green and blue
    white: int | None  # None where the numbers are not brightness
    valid: Array | bool  # opaque, and not nodata
    values: Array | None  # of a single band: its greys, or its indices into a palette

    def levels(self, weights: tuple[int, int, int]) -> tuple[Array, int]:
        """Each pixel's brightness as a whole number, with the colours weighted; and white's."""
        if self.white is None:
            raise NavMeshError("its pixels are numbers that have no white")
        if len(self.bands) == 1:
            return self.bands[0], self.white
        total = np.zeros(self.bands[0].shape, np.uint32)
        for band, weight in zip(self.bands, weights, strict=True):
            total += band * np.uint32(weight)
        return (total + sum(weights) // 2) // sum(weights), self.white


def check_pixel_count(width: int, height: int) -> None:
    """Refuse a picture that is too large, before it is decoded."""
    if width * height > MAX_PIXELS:
        raise NavMeshError(f"the picture is too large: the limit is {MAX_PIXELS:,} pixels")


@contextlib.contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    """A picture whose header has been read."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of large pictures and odd metadata
            with Image.open(path, formats=_FORMATS) as image:
                check_pixel_count(*image.size)
                yield image
    except Image.DecompressionBombError:
        raise NavMeshError(
            f"the picture is too large: the limit is {MAX_PIXELS:,} pixels"
        ) from None


def read_pixels(path: Path) -> Pixels:
    """Decode a picture with Pillow."""
    try:
        with opened(path) as image:
            return _pixels(image)
    except UnidentifiedImageError:
        raise NavMeshError("it is not a PNG, PGM, BMP, JPEG, GIF or TIFF picture") from None


def _pixels(image: Image.Image) -> Pixels:
    if image.mode == "F":
        values = np.asarray(image)
        return Pixels([values], None, ~np.isnan(values), values)
    if image.mode.startswith("I"):  # converting would clip at 255
        values = np.asarray(image)
        valid = values != image.info["transparency"] if "transparency" in image.info else True
        return Pixels([np.clip(values, 0, 65535)], 65535, valid, values)
    if image.mode in ("1", "L") and not image.has_transparency_data:
        return Pixels([np.asarray(image.convert("L"))], 255, True, np.asarray(image))
    *colours, alpha = map(np.asarray, image.convert("RGBA").split())
    is_single = image.mode in ("1", "L", "LA", "P", "PA")
    return Pixels(colours, 255, alpha == 255, np.asarray(image.split()[0]) if is_single else None)


def free_pixels(pixels: Pixels, obstacles: Any, walkable: Any) -> Array:
    """The valid pixels that are light, or else those whose values the options leave free."""
    if obstacles is not None or not (walkable is None or walkable is False):
        free = _by_value(pixels, obstacles, walkable) & pixels.valid
        if not free.any():
            raise NavMeshError(f"there is no free space; {_range_of(pixels)}")
        return free
    if pixels.white is None:
        raise NavMeshError(f"{_range_of(pixels)}, which have no white; {_NAME_VALUES}")
    levels, white = pixels.levels((1, 1, 1))
    free = ((white - np.arange(white + 1)) / white < _FREE_THRESHOLD)[levels] & pixels.valid
    if not free.any():
        way_out = "" if pixels.values is None else f"; {_range_of(pixels)}; {_NAME_VALUES}"
        raise NavMeshError(f"there is no free space: no pixel is both light and opaque{way_out}")
    return free


def _by_value(pixels: Pixels, obstacles: Any, walkable: Any) -> Array:
    if pixels.values is None:
        raise NavMeshError("obstacles and walkable name pixel values, so they need a single band")
    free = np.ones(pixels.values.shape, bool)
    if walkable is not None and walkable is not False:
        free &= _has_value(pixels.values, walkable, "walkable")
    if obstacles is not None:
        free &= ~_has_value(pixels.values, obstacles, "obstacles")
    return free


def _has_value(values: Array, wanted: Any, option: str) -> Array:
    many = isinstance(wanted, list | tuple | set | range) or np.ndim(wanted) > 0
    try:
        if wanted is True:
            raise TypeError
        numbers = np.array([float(number) for number in (wanted if many else [wanted])])
    except (TypeError, ValueError, OverflowError):
        raise NavMeshError(
            f"{option} must be a pixel value or a list of them, not {reprlib.repr(wanted)}"
        ) from None
    with np.errstate(over="ignore"):  # 0.1 must match a float32's 0.1
        return np.isin(
            values, numbers.astype(values.dtype) if values.dtype.kind == "f" else numbers
        )


def _range_of(pixels: Pixels) -> str:
    assert pixels.values is not None
    values = pixels.values[np.broadcast_to(pixels.valid, pixels.values.shape)]
    if not values.size:
        return "all its pixels are nodata or transparent"
    return f"its pixels are numbers from {float(values.min()):g} to {float(values.max()):g}"
