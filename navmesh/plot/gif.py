"""A search as an animated GIF."""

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


def save_gif(path: Any, trace: Any, frames: int, seconds: float, size: int) -> None:
    """Write evenly spaced moments of a search, the last with its path."""
    path, expanded = as_path(path), trace.expanded
    count = min(as_count(frames, "frames", least=2), expanded + 1)
    pause = int(np.clip(1000 * as_positive(seconds, "seconds") / max(count - 1, 1), *_FRAME_MS))
    if as_count(size, "size", least=_SIZES[0]) > _SIZES[1]:
        raise NavMeshError(f"size must be at most {_SIZES[1]} pixels, not {size}")
    figure = Figure(dpi=_DPI)
    canvas, blitter = FigureCanvasAgg(figure), Blitter(figure)
    ax = figure.add_axes((0, 0, 1, 1))
    if isinstance(trace, MeshTrace):
        plot_mesh(trace.context, ax)
        draw_search = partial(on_mesh.draw_search, ax, trace)
    else:
        on_grid.plot_grid(trace.grid, ax)
        draw_search = partial(on_grid.draw_search, ax, trace)
    ax.set_axis_off()
    ax.set_autoscale_on(False)
    fit_figure(ax, size / _DPI, border=0)

    def picture(steps: int) -> Image.Image:
        with blitter.frame():
            draw_search(steps)
        return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")

    # One palette for all frames, so that a frame stores only what has changed.
    samples = [np.asarray(picture(steps)) for steps in (0, expanded // 2, expanded)]
    palette = Image.fromarray(np.vstack(samples)).quantize(128, Image.Quantize.FASTOCTREE)
    first, *rest = (
        picture(steps).quantize(palette=palette, dither=Image.Dither.NONE)
        for steps in np.linspace(0, expanded, count).round().astype(int).tolist()
    )
    pauses = [pause] * len(rest) + [_HOLD_MS] if rest else _HOLD_MS
    with replacing(path) as file:
        first.save(file, "GIF", save_all=True, append_images=rest, duration=pauses, loop=0)
