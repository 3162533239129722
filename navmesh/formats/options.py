"""The options of `load`, and refusing those that a file does not take."""

from typing import Any, NamedTuple

from ..core.errors import NavMeshError

BUILD_OPTIONS = "agent_radius simplify islands tolerance crs"
_HEIGHTS = "up agent_height max_step agent_radius simplify islands"
SURFACE_OPTIONS = f"{_HEIGHTS} tolerance"
BAKE_OPTIONS = f"{_HEIGHTS} max_slope cell_size max_drop max_jump explain"


class LoadOptions(NamedTuple):
    """The keywords of `load`, with its defaults."""

    boundary: Any = None
    obstacles: Any = None
    walkable: Any = None
    areas: Any = None
    unknown: Any = None
    objects: Any = None
    up: Any = "y"
    agent_height: Any = 2
    max_step: Any = None
    bake: Any = False
    max_slope: Any = 45
    cell_size: Any = None
    max_drop: Any = 0
    max_jump: Any = 0
    explain: Any = False
    agent_radius: Any = 0
    simplify: Any = 0
    islands: Any = "all"
    tolerance: Any = None
    crs: Any = None

    def given(self) -> list[str]:
        """The options that are not at their defaults."""
        return [
            name
            for name, value in self._asdict().items()
            if not (isinstance(value, str | int | float | None) and value == _DEFAULTS[name])
            and not (name == "walkable" and value is False)
        ]

    def keep_to(self, names: str, what: str) -> None:
        """Raise an error if any option is given but these."""
        for name in self.given():
            if name not in names.split():
                raise NavMeshError(f"{name} does not apply to {what}")


_DEFAULTS = LoadOptions()._asdict()
