"""The frame for a map's coordinate reference system. A map without one never imports pyproj."""

import base64
import contextlib
from typing import Any

import numpy as np

from ..core.arguments import MAX_COORDINATE
from ..core.errors import NavMeshError
from ..jit.structs import Array
from .frame import Frame
from .squashed import Squashed


def is_planar(crs: Any) -> bool:
    """Whether a `crs` option asks for plain x and y."""
    return isinstance(crs, str) and crs.strip().lower() == "planar"


def frame_for(crs: Any, points: Array, padding: float = 0, y_down: bool = False) -> Frame:
    """The frame of a map round some points, padded by a share of its size.

    A Frame stands for itself. A map that no plane can measure is on the globe.
    """
    if isinstance(crs, Frame):
        return crs
    if crs is None or is_planar(crs):
        return Frame(y_down)
    from .fitting import best_fit
    from .globe import frame_round
    from .systems import as_crs
    from .units import TooWideError

    crs, points = as_crs(crs), np.reshape(points, (-1, 2))
    if len(points) or not (padding and crs.is_geographic):
        with contextlib.suppress(TooWideError):
            return _frame_of(crs, best_fit(crs, points, padding) if len(points) else None, y_down)
    return frame_round(crs, points, y_down, is_bounded=not padding)


def within_poles(crs: Any, corners: Array, height: float) -> Array:
    """The corners of cells of some height, where cells that are centred on a pole end at it."""
    is_past = 90 < np.abs(corners[:, 1]).max(initial=0) <= 90 + 0.51 * height
    if not is_past or crs is None or isinstance(crs, Frame) or is_planar(crs):
        return corners
    from .systems import as_crs

    return corners.clip((-np.inf, -90), (np.inf, 90)) if as_crs(crs).is_geographic else corners


def _frame_of(crs: Any, fit: Any, y_down: bool) -> Any:
    from .referenced import Curved, Referenced, Stretched

    if fit is None:
        return Referenced(crs, y_down)
    return (Curved if fit.projection else Stretched)(crs, fit, y_down)


def frame_to_facts(frame: Any) -> dict[str, Any]:
    """A frame as something that JSON can hold."""
    facts = {"y_down": frame.y_down}
    if isinstance(frame, Squashed):
        return facts | {"stretch": frame.stretch}
    if frame.crs is not None:
        facts["crs"] = frame.crs.to_wkt()
    if frame.globe:
        facts["globe"] = [frame.west, frame.slack]
    elif not frame.identity:
        facts["fit"] = frame.fit._asdict()
        for name in ("corners", "chains"):
            facts[name] = base64.b64encode(getattr(frame, name).astype("<f8").tobytes()).decode()
    return facts


def frame_from_facts(facts: dict[str, Any]) -> Frame:
    """The frame that `frame_to_facts` described."""
    y_down = bool(facts["y_down"])
    if "stretch" in facts:
        return Squashed(facts["stretch"])
    if "crs" not in facts:
        return Frame(y_down)
    from .fitting import Fit
    from .systems import as_crs, is_on_globe

    crs = as_crs(facts["crs"])
    if "globe" in facts:
        from .globe import OnGlobe

        west, slack = map(float, facts["globe"])
        if not (is_on_globe(crs) and abs(west) <= 540 and 1e-3 < slack < 1e3):
            raise NavMeshError("bad frame")
        return OnGlobe(crs, west, slack, y_down)
    if "fit" not in facts:
        return _frame_of(crs, None, y_down)
    fit = Fit(**facts["fit"])
    corners, chains = (
        np.frombuffer(base64.b64decode(facts[name]), "<f8").astype(np.float64).reshape(-1, 2)
        for name in ("corners", "chains")
    )
    pairs = np.array([fit.box[:2], fit.box[2:], fit.scale, fit.origin, fit.centre], np.float64)
    numbers = np.concatenate(
        [pairs, [[fit.period, fit.seam or 0], [fit.aspect, 0]], corners, np.nan_to_num(chains)]
    )
    if not (
        (np.abs(numbers) < MAX_COORDINATE).all()
        and min(*np.abs(fit.scale), fit.aspect, fit.period or 1) > 1 / MAX_COORDINATE
        and (not fit.projection or is_on_globe(crs))
    ):
        raise NavMeshError("bad frame")
    frame = _frame_of(crs, fit, y_down)
    frame.remember(corners, chains)
    return frame
