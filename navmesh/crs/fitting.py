"""Choosing the simplest plane in which a map's lengths are ground metres."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyproj

from ..core.errors import NavMeshError
from ..jit.structs import Array
from .systems import converted, is_on_globe, period_of, places_in, to_own_globe
from .units import TooWideError

MAX_ERROR = 0.00099  # leaves room for what lies between the samples
_STRETCH_ERROR = 0.0005  # past this, a real projection is worth its bent edges
_SAMPLES = 13  # along each side

PROJECTIONS = {
    "aeqd": "aeqd +lon_0={0!r} +lat_0={1!r}",  # for a map as wide as it is tall
    "tmerc": "tmerc +lon_0={0!r} +lat_0={1!r}",  # for a tall one
    "eqdc": "eqdc +lon_0={0!r} +lat_0={1!r} +lat_1={1!r} +lat_2={1!r}",  # for a wide one
    "merc": "merc +lon_0={0!r}",  # for a wide one on the equator, where there is no cone
}


class Fit(NamedTuple):
    """plane = (projection(user) - origin) * scale"""

    box: tuple[float, ...]  # the map in the user's coordinates, with x unwrapped
    scale: tuple[float, ...]
    origin: tuple[float, ...] = (0.0, 0.0)
    period: float = 0.0  # of the user's x
    seam: float | None = None  # the least x that the user writes, on a map that crosses it
    projection: str | None = None
    centre: tuple[float, ...] = (0.0, 0.0)  # of the projection, in degrees
    aspect: float = 1.0


def projector(crs: pyproj.CRS, projection: str, centre: tuple[float, ...]) -> pyproj.Transformer:
    """The conversion to one of the local projections."""
    return to_own_globe(crs, PROJECTIONS[projection].format(*map(float, centre)))


def local_system(crs: pyproj.CRS, fit: Fit) -> Any:
    """A fit's projection as a CRS, on the map's own datum where that counts from Greenwich."""
    bare: Any = projector(crs, str(fit.projection), fit.centre).target_crs
    globe = crs.to_2d().geodetic_crs
    if globe is None or globe.prime_meridian is None or globe.prime_meridian.longitude:
        return bare
    return pyproj.crs.ProjectedCRS(bare.coordinate_operation, "Local plane", geodetic_crs=globe)


def best_fit(crs: pyproj.CRS, points: Array, padding: float) -> Fit | None:
    """The fit for the box round some points, padded by a share of its size.

    None if the coordinates are ground metres as they are. One plane serves about 1,000 km square.
    """
    if not is_on_globe(crs):
        if not crs.is_engineering:
            raise NavMeshError(f"crs {crs.name!r} has no x and y on a map")
        unit = crs.axis_info[0].unit_conversion_factor
        return None if unit in (0, 1) else Fit((0.0,) * 4, (unit, unit))
    period = period_of(crs)
    box, seam = _unwrapped_box(points, period)
    survey = _Survey(crs, box)
    # A plane has no way from one end of a map that goes round the globe to the other.
    if not survey.is_complete or 0 < period * (1 - 1e-9) < box[2] - box[0]:
        if _are_places(crs, points, period):
            raise TooWideError
        raise NavMeshError(
            f"the map is too wide to measure, or its coordinates cannot be in {crs.name}: they run "
            f"from ({box[0]:g}, {box[1]:g}) to ({box[2]:g}, {box[3]:g}); if they are plain x and "
            f"y, pass crs='planar'"
        )
    # So tall a shape may be a box round most of the world, which only the globe tells from a strip.
    if seam is not None and crs.is_geographic and box[3] - box[1] >= period / 4:
        raise TooWideError
    if padding:
        pad = padding * np.max((box[2:] - box[:2]) * survey.units) / survey.units
        wider = _Survey(crs, box + np.concatenate([-pad, pad]))
        survey = wider if wider.is_complete else survey  # the padding may pass a pole
    if seam is None and np.abs(survey.scales(survey.stencil) - 1).max() <= MAX_ERROR:
        return None
    aspect = float(survey.units[1] / survey.units[0])
    fit = Fit(tuple(survey.box.tolist()), (), period=period, seam=seam, aspect=aspect)
    error, factor = _balanced(survey.scales(survey.stencil * survey.units))
    if error <= _STRETCH_ERROR:
        # Numbers in the plane are an eighth of the user's size: small enough to give those back
        # to the last bit, and large enough for the mesh's tolerance to cover their rounding.
        origin = 0.875 * (box[:2] + box[2:]) / 2
        scale = factor * survey.units
        return fit._replace(scale=tuple(scale.tolist()), origin=tuple(origin.tolist()))
    error, scale, projection = min(survey.projections(), default=(math.inf, (), None))
    if not error <= MAX_ERROR:
        raise TooWideError
    return fit._replace(scale=tuple(scale), projection=projection, centre=survey.centre)


def _are_places(crs: pyproj.CRS, points: Array, period: float) -> bool:
    """Whether some points are all on the globe, within a turn either way or of each other."""
    if crs.is_geographic:
        most = period * (2 if np.ptp(points[:, 0]) <= 1.001 * period else 1.001)
        return bool((np.abs(points) <= (most, (1 + 1e-8) * period / 4)).all())
    how = to_own_globe(crs)
    back = converted(how, places_in(how, points), "INVERSE")
    with np.errstate(invalid="ignore"):  # a point on the cut may come back on its other side
        strays = np.abs(np.abs(back) - np.abs(points))[:, 1 if period else 0 :]
    return bool((strays <= 1e-4 * np.ptp(points, axis=0).max()).all())


def _unwrapped_box(points: Array, period: float) -> tuple[Array, float | None]:
    """The narrowest box round some points, and the seam if that box crosses it."""
    box = np.concatenate([points.min(axis=0), points.max(axis=0)])
    if not 0 < period / 2 < box[2] - box[0] <= period * (1 + 1e-9):
        return box, None
    x = np.unique(points[:, 0])
    gap = int(np.argmax(np.diff(x)))
    if not period / 2 < x[gap + 1] - x[gap] < period * (1 - 1e-9):
        return box, None
    box[[0, 2]] = x[gap + 1], x[gap] + period
    return box, -period / 2 if x[0] < 0 else 0.0


def _balanced(scales: Array) -> tuple[float, float]:
    """The error left when scales are spread evenly about 1, and the factor that does so."""
    low, high = float(scales.min()), float(scales.max())
    return ((high - low) / (high + low), 2 / (high + low)) if low > 0 else (math.inf, 1.0)


class _Survey:
    """How small steps in x and y lie on the ground, at points all over a box."""

    def __init__(self, crs: pyproj.CRS, box: Array) -> None:
        self.crs, self.box = crs, box
        globe = crs.get_geod()
        assert globe is not None
        metre = 1 / crs.axis_info[0].unit_conversion_factor / (globe.a if crs.is_geographic else 1)
        x, y = np.linspace(box[:2], box[2:], _SAMPLES).T
        points = np.column_stack([np.repeat(x, _SAMPLES), np.tile(y, _SAMPLES)])
        self.stencil = points + metre * np.array([[[0, 0]], [[1, 0]], [[0, 1]]])
        places = converted(to_own_globe(crs), self.stencil.reshape(-1, 2)).reshape(3, -1, 2)
        steps = [globe.inv(*places[0].T, *ends.T) for ends in places[1:]]
        azimuths, _, lengths = np.array(steps).transpose(1, 2, 0)
        turns = np.radians(azimuths)
        self.ground = np.stack([lengths * np.sin(turns), lengths * np.cos(turns)], axis=1)
        middle = len(points) // 2
        self.centre = tuple(places[0, middle].tolist())
        self.units = lengths[middle] / metre  # metres in a unit of x and of y
        self.is_complete = bool(np.isfinite(turns).all() and np.linalg.det(self.ground).all())

    def scales(self, stencil: Array) -> Array:
        """The greatest and least scale at each point, of a plane in which the steps lie so."""
        if not np.isfinite(stencil).all():
            return np.zeros(1)
        steps = (stencil[1:] - stencil[0]).transpose(1, 2, 0)
        return np.linalg.svd(steps @ np.linalg.inv(self.ground), compute_uv=False)

    def projections(self) -> Iterator[tuple[float, tuple[float, float], str]]:
        """The error and best scale of each local projection."""
        # A plane must turn the way that the user's coordinates do.
        sense = float(np.sign(np.linalg.det(self.ground[0])))
        for name in PROJECTIONS:
            if name != "eqdc" or 0.01 < abs(self.centre[1]) < 89:
                how = projector(self.crs, name, self.centre)
                stencil = converted(how, self.stencil.reshape(-1, 2)).reshape(3, -1, 2)
                error, factor = _balanced(self.scales(stencil))
                yield error, (sense * factor, factor), name
