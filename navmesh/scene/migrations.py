"""Bringing what older releases saved up to the current format."""

from typing import Any

import numpy as np

from ..jit.structs import Array

VERSION = 2


def migrate(facts: dict[str, Any], arrays: dict[str, Array]) -> None:
    """Add in place what later versions have. Pickles carry no version, so this goes by content."""
    if "gap" not in facts:  # version 1
        facts |= {"gap": 0.0, "base_tolerance": facts["tolerance"]}
        for prefix in ("shapes", "grown"):
            if f"{prefix}.zones" in arrays:
                arrays[f"{prefix}.gaps"] = np.zeros(len(arrays[f"{prefix}.zones"]))
