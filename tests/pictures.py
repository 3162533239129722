"""Reading pictures by their pixels."""

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from PIL import Image

from navmesh.plot import style

NAMES = "BLOCKED FREE MARGIN WALL EXPLORED FRONT CORRIDOR PATH START GOAL LINK".split()


def count(image, color):
    """How many pixels have about this colour."""
    gaps = np.asarray(image.convert("RGB")) / 255 - to_rgb(color)
    return int((np.abs(gaps).max(axis=2) < 0.06).sum())


def colors_in(file):
    """The names of the style's colours that a picture has more than a speck of."""
    with Image.open(file) as image:
        return {name for name in NAMES if count(image, getattr(style, name)) >= 10}


def rgb_at(ax, *points):
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    x, y = ax.transData.transform(points).astype(int).T
    return np.asarray(canvas.buffer_rgba())[-1 - y, x, :3] / 255


def colors_at(ax, *points):
    """The name of the style's colour that is nearest to each point's."""
    known = np.array([to_rgb(getattr(style, name)) for name in NAMES])
    return [NAMES[np.abs(known - rgb).sum(axis=1).argmin()] for rgb in rgb_at(ax, *points)]


def assert_shows(file, ax, **points):
    """Each named colour lies at its point of the Axes, and is in the file saved from them."""
    assert dict(zip(points, colors_at(ax, *points.values()), strict=True)) == {n: n for n in points}
    assert colors_in(file) >= points.keys()


def drawn_paths(ax):
    """The points of each solid line in the colour of paths."""
    lines = [line for line in ax.lines if line.get_color() == style.PATH]
    return [line.get_xydata() for line in lines if line.get_linestyle() == "-"]
