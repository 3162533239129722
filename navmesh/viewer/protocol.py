"""What the mouse and the keys ask of the window."""

from collections.abc import Callable
from typing import Any, Protocol

from matplotlib.axes import Axes

from .setup import Setup

Change = Callable[[], Any]


class Window(Protocol):
    """Each method that takes a change makes it, and then redraws as much as its kind needs."""

    setup: Setup
    axes: dict[str, Axes]

    def replay(self, change: Change) -> None: ...
    def move(self, change: Change) -> None: ...
    def restyle(self, change: Change) -> None: ...
    def edit(self, change: Change) -> None: ...
    def refresh(self) -> None: ...
    def zoom_out(self) -> None: ...
    def close(self) -> None: ...
