"""What one SVG shape covers. svgelements reads the lengths, colours and path data."""

import math
from typing import Any, NamedTuple

import numpy as np
import shapely
import svgelements

from ...core.errors import NavMeshError
from ...jit.structs import Array
from .marks import Marks, marks_of
from .outlines import Pen, filled, is_closed
from .svg_document import Style

Size = tuple[float, float]  # of the view box that percentages refer to
_ACROSS, _DOWN = "x x1 x2 cx rx width".split(), "y y1 y2 cy ry height".split()


class Paint(NamedTuple):
    """The properties that an element takes from its parent, with their initial values."""

    fill: str = "black"
    fill_opacity: str = "1"
    fill_rule: str = "nonzero"
    clip_rule: str = "nonzero"
    stroke: str = "none"
    stroke_opacity: str = "1"
    stroke_width: str = "1"
    stroke_linecap: str = "butt"
    stroke_linejoin: str = "miter"
    stroke_miterlimit: str = "4"
    visibility: str = "visible"

    def under(self, style: Style) -> "Paint":
        """The paint of a child with a style of its own."""
        own = (style.get(name.replace("_", "-"), "").strip().lower() for name in self._fields)
        return Paint(*(a if b in ("", "inherit") else b for a, b in zip(self, own, strict=True)))


def length(style: Style, name: str, size: Size, default: str = "0") -> float:
    """A length in user units."""
    text = style.get(name, "auto").strip().lower()
    text = default if text in ("", "auto") else text
    whole = size[0] if name in _ACROSS else size[1] if name in _DOWN else math.hypot(*size) / 2**0.5
    value = svgelements.Length(text).value(ppi=96, relative_length=whole, font_size=16)
    is_number = isinstance(value, float) and math.isfinite(value)
    if not is_number or not any(map(str.isdigit, text)) or "," in text:  # svgelements would guess
        raise NavMeshError(f"{name}={text[:60]!r} is not a length")
    return value


def matrix_of(transform: str) -> Array:
    """A `transform` as `Marks.moved` takes it."""
    m = svgelements.Matrix(transform, ppi=96)
    return np.array([(m.a, m.b), (m.c, m.d), (m.e, m.f)], float)


def is_clear(opacity: str) -> bool:
    """Whether an opacity is zero."""
    return any(map(str.isdigit, opacity)) and svgelements.Length(opacity).amount <= 0


def _is_painted(colour: str, opacity: str) -> bool:
    if colour.startswith(("rgba", "hsla", "#")) and svgelements.Color(colour).alpha == 0:
        return False
    return colour not in ("none", "transparent") and not is_clear(opacity)


def is_black(colour: str) -> bool:
    """Whether a colour hides what it masks."""
    return not colour.startswith("url") and svgelements.Color(colour).rgb == 0


def shape_marks(tag: str, style: Style, paint: Paint, size: Size, role: str) -> Marks:
    """A shape as a "wall" (its fill and stroke), as a "floor", or as part of a "clip" path."""
    if paint.visibility in ("hidden", "collapse"):
        return Marks()
    pen = _pen_of(_segments(tag, style, size))
    lines, shapes = pen.lines(), []
    is_even_odd = (paint.clip_rule if role == "clip" else paint.fill_rule) == "evenodd"
    if role == "clip" or _is_painted(paint.fill, paint.fill_opacity):
        shapes = filled(lines, even_odd=is_even_odd)
    elif role == "floor":
        shapes = filled(list(filter(is_closed, lines)), even_odd=is_even_odd)
    if role == "wall" and _is_painted(paint.stroke, paint.stroke_opacity):
        shapes += _stroked(lines, style, paint, size)
    return marks_of([shape for shape in shapes if not shape.is_empty], pen.sag)


def _stroked(lines: list[Array], style: Style, paint: Paint, size: Size) -> list[Any]:
    centres = [shapely.linestrings(line) for line in lines]
    width = length({"stroke-width": paint.stroke_width}, "stroke-width", size)
    if width <= 0 or style.get("vector-effect") == "non-scaling-stroke":  # a hairline
        return centres
    cap = paint.stroke_linecap if paint.stroke_linecap in ("round", "square") else "flat"
    join = paint.stroke_linejoin if paint.stroke_linejoin in ("round", "bevel") else "mitre"
    limit = float(paint.stroke_miterlimit)
    return [
        line.buffer(width / 2, quad_segs=8, cap_style=cap, join_style=join, mitre_limit=limit)
        for line in centres
    ]


def _segments(tag: str, style: Style, size: Size) -> Any:
    def lengths(names: str) -> list[float]:
        return [length(style, name, size) for name in names.split()]

    if tag == "line":
        return svgelements.SimpleLine(*lengths("x1 y1 x2 y2")).segments()
    if tag in ("rect", "circle", "ellipse"):
        rx, ry = lengths("r r" if tag == "circle" else "rx ry")
        radii = rx if "rx" in style else rx or ry, ry if "ry" in style else ry or rx
        if tag != "rect":
            return svgelements.Ellipse(*lengths("cx cy"), *radii).segments()
        return svgelements.Rect(*lengths("x y width height"), *radii).segments()
    data = style.get("d" if tag == "path" else "points", "").strip()
    if data and tag != "path":
        data = f"M{data}{'Z' * (tag == 'polygon')}"
    return _path(data)


def _path(data: str) -> Any:
    """Browsers draw a path up to its first error, which would leave a wall out in silence."""
    try:
        if set(data.lower()) <= set("mzlhvcsqtae0123456789+-., \t\r\n") and data[:1] in "Mm":
            return svgelements.Path(data).segments()
    except (ValueError, TypeError, AttributeError):
        pass
    raise NavMeshError(f"the path data {data[:60]!r} is malformed")


def _pen_of(segments: Any) -> Pen:
    pen, is_drawing = Pen(), False
    for part in segments:
        if isinstance(part, svgelements.Move):
            is_drawing = False
            continue
        if not is_drawing:
            pen.move_to(part.start)
        is_drawing = not isinstance(part, svgelements.Close)
        if isinstance(part, svgelements.Arc) and part.sweep:
            for curve in part.as_cubic_curves():
                pen.curve_to(curve.control1, curve.control2, curve.end)
        elif isinstance(part, svgelements.CubicBezier):
            pen.curve_to(part.control1, part.control2, part.end)
        elif isinstance(part, svgelements.QuadraticBezier):
            pen.curve_to(part.control, part.end)
        else:
            pen.line_to(part.end)
    return pen
