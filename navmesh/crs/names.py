"""A CRS in a few words."""

from typing import Any


def crs_name(crs: Any) -> str:
    """Its code, such as EPSG:4326, if it has one, and otherwise its name."""
    code = crs.to_authority(min_confidence=100)
    return ":".join(code) if code else str(crs.name)
