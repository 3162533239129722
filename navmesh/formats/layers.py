"""Choosing a file's layers by name."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..core.errors import NavMeshError


def listed(names: Iterable[str]) -> str:
    """The end of a message that lists a file's layers."""
    return "the layers are: " + (", ".join(map(repr, dict.fromkeys(names))) or "none")


def chosen(wanted: Any, option: str, names: list[str], unlisted: Sequence[str] = ()) -> list[str]:
    """The layers that an option names. Letter case counts only where it tells two apart."""
    if wanted is None or wanted is False:
        return []
    found = []
    for name in wanted if isinstance(wanted, list | tuple | set) else [wanted]:
        alike = [other for other in (*names, *unlisted) if other.casefold() == str(name).casefold()]
        if not isinstance(name, str) or not alike:
            raise NavMeshError(f"{option} must name layers, and {name!r} is none; {listed(names)}")
        found += [name] if name in alike else alike
    return found


def walls_and_floors(
    obstacles: Any,
    walkable: Any,
    names: list[str],
    shown: list[str] | None = None,
    unlisted: Sequence[str] = (),
) -> tuple[list[str], list[str]]:
    """The layers that the two options name; without names, the only layer that is shown."""
    blocks = chosen(obstacles, "obstacles", names, unlisted)
    floors = chosen(None if walkable is True else walkable, "walkable", names, unlisted)
    if not blocks and not floors:
        blocks = names if shown is None else shown
        if len(blocks) != 1:
            raise NavMeshError(f"name layers with obstacles= or walkable=; {listed(names)}")
    return blocks, floors
