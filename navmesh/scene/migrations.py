"""Bringing what older releases saved up to the current format."""

from typing import Any

import numpy as np
import shapely

from ..jit.structs import Array
from ..mesh.build.shapes import as_shapes
from ..mesh.edit.overlay import Overlay

VERSION = 3


def migrate(facts: dict[str, Any], arrays: dict[str, Array]) -> None:
    """Add in place what later versions have. Pickles carry no version, so this goes by content."""
    facts.setdefault("named_points", {})  # versions 1 and 2
    if "gap" not in facts:  # version 1
        facts |= {"gap": 0.0, "base_tolerance": facts["tolerance"]}
        if "shapes.zones" in arrays:
            arrays["shapes.gaps"] = np.zeros(len(arrays["shapes.zones"]))
    if "radii" not in facts:  # version 1
        facts |= {"radii": [], "meshes": []}
        if "grown.wkb" in arrays:
            _grown_as_loops(arrays, float(facts["tolerance"]))
    facts.setdefault("inset", 0.0)  # versions 1 and 2 were never baked
    # Links had no name and no length in version 1.
    facts["links"] = [[*link, None, None] if len(link) == 5 else link for link in facts["links"]]
    if "ground.sheets" not in arrays:  # versions 1 and 2 are flat
        for name in [name.removesuffix(".zones") for name in arrays if name.endswith(".zones")]:
            is_layout, count = f"{name}.twins" in arrays, len(arrays[f"{name}.zones"])
            arrays[f"{name}.sheets"] = (
                np.zeros(0, np.int32) if is_layout else np.zeros(count, np.int64)
            )


def _grown_as_loops(arrays: dict[str, Array], tolerance: float) -> None:
    parts = as_shapes(shapely.from_wkb(arrays["grown.wkb"].tobytes()), "grown")
    (points, offsets), rows = Overlay.of(parts, 0, 0).loops(tolerance)
    arrays |= {"grown.points": points.reshape(-1), "grown.offsets": offsets}
    arrays["grown.zones"] = arrays["grown.zones"][rows]
    arrays["grown.handles"] = arrays["grown.groups"] = arrays["grown.handles"][rows]
