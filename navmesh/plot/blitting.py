"""Artists that change in every frame, over a background that is drawn once."""

import contextlib
from collections.abc import Iterator
from typing import Any

from matplotlib.artist import Artist
from matplotlib.figure import Figure


class Blitter:
    """The moving part of a figure."""

    def __init__(self, figure: Figure) -> None:
        self._figure = figure
        self._artists: list[Artist] = []
        self._background: Any = None
        figure.canvas.mpl_connect("draw_event", self._keep_background)

    @contextlib.contextmanager
    def frame(self) -> Iterator[None]:
        """Show what the block adds to the figure's Axes, in place of the last frame."""
        self._remove()
        fixed = set(self._children())
        try:
            yield
        finally:
            added = (artist for artist in self._children() if artist not in fixed)
            self._artists = sorted(added, key=Artist.get_zorder)
        canvas: Any = self._figure.canvas
        for artist in self._artists:
            artist.set_animated(canvas.supports_blit)
        if self._background is None:
            canvas.draw_idle()
        else:
            canvas.restore_region(self._background)
            self._draw()
            canvas.blit(self._figure.bbox)

    def reset(self) -> None:
        """Call this before changing anything else in the figure."""
        self._remove()
        self._background = None

    def _children(self) -> list[Artist]:
        return [artist for ax in self._figure.axes for artist in ax.get_children()]

    def _remove(self) -> None:
        while self._artists:
            self._artists.pop().remove()

    def _draw(self) -> None:
        for artist in self._artists:
            self._figure.draw_artist(artist)

    def _keep_background(self, event: Any) -> None:
        if event.canvas.is_saving():  # which draws animated artists too, at another size
            self._background = None
        elif event.canvas.supports_blit:
            whole = self._figure.bbox.padded(0.5)  # or rounding down may lose a row of pixels
            self._background = event.canvas.copy_from_bbox(whole)
            self._draw()
