"""What the parts of NavMesh share."""

import threading

from ..crs.frame import Frame
from ..scene.snapshot import Snapshot


class Holder:
    """Holds the current snapshot. Each call reads it once; an edit swaps it under the lock."""

    def __init__(self, snapshot: Snapshot, build_seconds: float = 0.0) -> None:
        self._snapshot = snapshot
        self._lock = threading.Lock()
        self.build_seconds = build_seconds

    @property
    def frame(self) -> Frame:
        """The map's coordinates, and how they relate to the plane that lengths are measured in."""
        return self._snapshot.base_map.frame
