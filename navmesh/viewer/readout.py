"""A line of figures that changes in every frame."""

import functools
from typing import Any

from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path as Outline
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

_FONT = FontProperties(family=["DejaVu Sans"], size=text_to_path.FONT_SCALE)


@functools.cache
def _letter(letter: str) -> tuple[Outline | None, float]:
    """A letter's outline, and the room that it takes in a line."""
    framed, frame = (
        text_to_path.get_text_width_height_descent(text, _FONT, ismath=False)[0]
        for text in (f"|{letter}|", "||")
    )
    if letter.isspace():
        return None, framed - frame
    points, codes = text_to_path.get_text_path(_FONT, letter)
    return Outline(points, codes), framed - frame


class Readout(Text):
    """Drawn from outlines that are kept. Setting it as ordinary text takes a third of a frame."""

    def draw(self, renderer: Any) -> None:
        x, y = self.get_transform().transform(self.get_position()).round()
        scale = renderer.points_to_pixels(self.get_fontsize()) / text_to_path.FONT_SCALE
        pen, color = renderer.new_gc(), to_rgba(self.get_color())
        pen.set_linewidth(0)
        pen.set_snap(False)
        for outline, width in map(_letter, self.get_text()):
            if outline is not None:
                placed = Affine2D.from_values(scale, 0, 0, scale, x, y)
                renderer.draw_path(pen, outline, placed, color)
            x += width * scale
        pen.restore()
