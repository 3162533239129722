"""GeoTIFF, by rasterio."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from PIL import UnidentifiedImageError

from ..core.errors import NavMeshError
from .files import optional
from .georeference import NOT_RECTIFIED, Georeference
from .image import Pixels, check_pixel_count, opened

_SIGNATURES = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"
# Pixel scale, tie points, transformation, GeoTIFF's keys, GDAL's nodata, and RPC coefficients.
_TAGS = 33550, 33922, 34264, 34735, 42113, 50844


def needs_gdal(path: Path) -> bool:
    """Whether a file is a TIFF with more in it than Pillow would read."""
    with path.open("rb") as file:
        if file.read(4) not in _SIGNATURES:
            return False
    try:
        with opened(path) as image:
            return any(tag in image.getexif() for tag in _TAGS)
    except UnidentifiedImageError:  # such as one of 64-bit floats
        return True


def read_geotiff(path: Path) -> tuple[Pixels, Georeference]:
    """The pixels, and the georeference that is in the file itself."""
    rasterio = optional("rasterio", "reading a GeoTIFF")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of a missing georeference
            # GDAL would pass over a damaged world file in silence.
            with rasterio.open(
                path.absolute(), driver="GTiff", GEOREF_SOURCES="PAM,INTERNAL"
            ) as file:
                check_pixel_count(file.width, file.height)
                return _pixels(file), _georeference(file)
    except rasterio.errors.RasterioError as error:
        raise NavMeshError(f"GDAL cannot read it: {error.__cause__ or error}") from None


def _georeference(file: Any) -> Georeference:
    crs = file.crs.to_wkt() if file.crs else None
    if not file.transform.is_identity:
        return Georeference(np.reshape(file.transform[:6], (2, 3)), crs)
    if file.gcps[0] or file.rpcs:
        raise NavMeshError(NOT_RECTIFIED)
    return Georeference(None, crs)


def _pixels(file: Any) -> Pixels:
    kinds = [kind.name for kind in file.colorinterp]
    indices = [number for number, kind in enumerate(kinds, 1) if kind != "alpha"]
    is_colour = kinds[:3] == ["red", "green", "blue"]
    if (len(indices) != 1 and not is_colour) or file.dtypes[0].startswith("complex"):
        raise NavMeshError(
            f"it must have one band of real numbers, or red, green and blue, not {file.count} of "
            f"{file.dtypes[0]}"
        )
    bands = list(file.read(indices[:3]))
    bits = int(file.tags(1, "IMAGE_STRUCTURE").get("NBITS", 8 * bands[0].itemsize))
    white = 2**bits - 1 if bands[0].dtype in (np.uint8, np.uint16) else None
    # A colour is nodata only if all its bands are.
    valid = file.read_masks(indices[:3]).any(axis=0)
    if "alpha" in kinds:
        valid &= file.read(kinds.index("alpha") + 1) >= (white or 1)
    if is_colour:
        if white is None:
            raise NavMeshError(f"its colours are {file.dtypes[0]}; save it with 8 or 16 bits")
        return Pixels(bands, white, valid, None)
    (values,) = bands
    if kinds[0] != "palette":
        if white and file.tags(ns="IMAGE_STRUCTURE").get("MINISWHITE") == "YES":
            bands = [white - values]
        return Pixels(bands, white, valid & ~np.isnan(values), values)
    palette = np.zeros((2**16, 4), np.uint8)
    for index, colour in file.colormap(1).items():
        palette[index] = colour
    *colours, alpha = (column[values] for column in palette.T)
    return Pixels(colours, 255, valid & (alpha == 255), values)
