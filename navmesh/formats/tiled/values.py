"""Numbers and switches, as any version of either Tiled format writes them."""

import reprlib
from typing import Any

from ...core.arguments import MAX_COORDINATE
from ...core.errors import NavMeshError
from .tmx import Node

_SWITCHES = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def number(node: Node, name: str, default: float | None = 0.0) -> float:
    """An attribute's value, which must be there if the default is None."""
    value = node[name] if default is None else node.get(name, default)
    try:
        if abs(float(value)) < MAX_COORDINATE:
            return float(value)
    except (TypeError, ValueError):
        pass
    raise NavMeshError(f"{name} must be a number, not {reprlib.repr(value)}")


def is_true(value: Any, name: str) -> bool:
    """A switch that may be a boolean, a number or text."""
    word = str(value).strip().lower()
    if word not in _SWITCHES:
        raise NavMeshError(f"{name} must be true or false, not {reprlib.repr(value)}")
    return _SWITCHES[word]
