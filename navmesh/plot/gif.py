"""Animated GIFs."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ..core.arguments import as_count, as_positive
from ..core.errors import NavMeshError
from ..formats.files import as_path, replacing
from ..routing.trace import MeshTrace
from . import grid as on_grid
from . import trace as on_mesh
from .blitting import Blitter
from .mesh import plot_mesh
from .style import fit_figure

_DPI = 100
_HOLD_MS = 1500  # on the finished path
_FRAME_MS = 20, 60_000  # browsers slow down shorter frames
_SIZES = 50, 4000


def _as_size(size: Any) -> int:
    """The longer side of a GIF, in pixels."""
    if as_count(size, "size", least=_SIZES[0]) > _SIZES[1]:
        raise NavMeshError(f"size must be at most {_SIZES[1]} pixels, not {size}")
    return int(size)


class Film:
    """A map without axes, over which frames are drawn."""

    def __init__(self, size: int) -> None:
        self._size, figure = _as_size(size), Figure(dpi=_DPI)
        self._canvas, self._blitter = FigureCanvasAgg(figure), Blitter(figure)
        self.ax = figure.add_axes((0, 0, 1, 1))

    def set_map(self, draw: Callable[[], Any]) -> None:
        """Draw the background, in place of any other."""
        self._blitter.reset()
        self.ax.clear()
        draw()
        self.ax.set_axis_off()
        self.ax.set_autoscale_on(False)
        fit_figure(self.ax, self._size / _DPI, border=0)

    def picture(self, draw: Callable[[], Any]) -> Image.Image:
        """The background, with what `draw` adds."""
        with self._blitter.frame():
            draw()
        return Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")


def write_gif(
    path: Any, picture: Callable[[Any], Image.Image], moments: Sequence[Any], seconds: float
) -> None:
    """Write a picture of each moment, `seconds` apart, and hold the last."""
    # One palette for all frames, so that a frame stores only what has changed.
    samples = [np.asarray(picture(moments[i])) for i in (0, len(moments) // 2, -1)]
    palette = Image.fromarray(np.vstack(samples)).quantize(128, Image.Quantize.FASTOCTREE)
    first, *rest = (
        picture(moment).quantize(palette=palette, dither=Image.Dither.NONE) for moment in moments
    )
    pause = int(np.clip(1000 * seconds, *_FRAME_MS))
    pauses = [pause] * len(rest) + [_HOLD_MS] if rest else _HOLD_MS
    with replacing(path) as file:
        first.save(file, "GIF", save_all=True, append_images=rest, duration=pauses, loop=0)


def save_gif(path: Any, trace: Any, frames: int, seconds: float, size: int) -> None:
    """Write evenly spaced moments of a search, the last with its path."""
    path, expanded = as_path(path), trace.expanded
    count = min(as_count(frames, "frames", least=2), expanded + 1)
    pause, film = as_positive(seconds, "seconds") / max(count - 1, 1), Film(size)
    if isinstance(trace, MeshTrace):
        film.set_map(partial(plot_mesh, trace.context, film.ax))
        draw_search = partial(on_mesh.draw_search, film.ax, trace)
    else:
        film.set_map(partial(on_grid.plot_grid, trace.grid, film.ax))
        draw_search = partial(on_grid.draw_search, film.ax, trace)
    moments = np.linspace(0, expanded, count).round().astype(int).tolist()
    write_gif(path, lambda steps: film.picture(partial(draw_search, steps)), moments, pause)
