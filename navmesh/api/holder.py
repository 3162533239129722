"""What the parts of NavMesh share."""

import threading
from typing import Any

from .world import World


class Holder:
    """Holds the current world. Each call reads `_world` once; an edit swaps it under the lock."""

    def __init__(self, world: World, build_seconds: float = 0.0) -> None:
        self._world = world
        self._lock = threading.Lock()
        self.build_seconds = build_seconds

    @property
    def frame(self) -> Any:
        """The map's coordinates, and how they relate to the plane that lengths are measured in."""
        return self._world.terrain.frame
