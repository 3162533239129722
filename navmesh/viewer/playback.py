"""Where a replay of the searches has got to."""

from typing import Any

_TICKS = 180  # in a replay at normal speed
_SLOWEST = 0.2  # expansions in a tick at normal speed, so that a short search is not a blink


class Playback:
    """All panels show the same number of expansions, so a replay is a race."""

    def __init__(self, timer: Any) -> None:
        self.timer = timer
        self.playing, self.speed = False, 1.0
        self._total = 0
        self._position: float | None = None

    @property
    def steps(self) -> int | None:
        """The number of expansions to show; None is the finished search."""
        return None if self._position is None else int(self._position)

    def load(self, total: int) -> None:
        """Show new searches, the longest of which has `total` expansions, as finished."""
        self._total = total
        self.finish()

    def finish(self) -> None:
        """Skip to the end."""
        self._play(False)
        self._position = None

    def toggle(self) -> None:
        """Play or pause. A finished search starts again."""
        self._position = self._position or 0
        self._play(not self.playing)

    def step(self, count: int) -> None:
        """Pause, and go forward or back. After the end comes the beginning."""
        self._play(False)
        if self.steps is not None:
            self._go(self.steps + count)
        else:
            self._go(0 if count > 0 else self._total + count)

    def change_speed(self, factor: float) -> None:
        """Play faster or slower."""
        self.speed = min(max(self.speed * factor, 1 / 64), 16)

    def tick(self) -> None:
        """Advance by one frame."""
        if self.playing:
            self._go((self._position or 0) + self.speed * max(self._total / _TICKS, _SLOWEST))

    def _go(self, position: float) -> None:
        self._position = max(position, 0)
        if self._position >= self._total:
            self.finish()

    def _play(self, playing: bool) -> None:
        self.playing = playing
        (self.timer.start if playing else self.timer.stop)()
