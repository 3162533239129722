"""The frame for a map's coordinate reference system."""

from typing import Any

from .errors import NavMeshError
from .frame import Frame
from .structs import Array


def frame_for(crs: Any, bounds: Array) -> Frame:
    """The frame of a map within (x0, y0, x1, y1). A Frame stands for itself."""
    if isinstance(crs, Frame):
        return crs
    if crs is None or (isinstance(crs, str) and crs == "planar"):
        return Frame()
    raise NavMeshError(f"crs must be None or 'planar', not {crs!r}")


def frame_to_facts(frame: Frame) -> dict[str, Any]:
    """A frame as something that JSON can hold."""
    return {"y_down": frame.y_down}


def frame_from_facts(facts: dict[str, Any]) -> Frame:
    """The frame that `frame_to_facts` described."""
    return Frame(bool(facts["y_down"]))
