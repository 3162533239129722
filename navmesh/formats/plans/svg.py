"""SVG drawings: the view box is the boundary, and what is painted in it blocks."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
import shapely
import svgelements

from ...core.errors import NavMeshError
from ...jit.structs import Array
from ...mesh.build.shapes import parts_of, polygons_of
from ..features import NO_SHAPES, Features
from ..layers import walls_and_floors
from ..options import LoadOptions
from .marks import Marks, joined, sealed
from .svg_document import SHAPES, Document, Style, layer_name, names_of, tag_of
from .svg_shapes import Paint, Size, is_black, is_clear, length, matrix_of, shape_marks

_BACKGROUND = 0.999  # a fill that covers this share of the page is the paper, and no wall
_ANY_SIZE = 300.0, 150.0  # what browsers give a drawing that states none


def read_svg(path: Path, options: LoadOptions) -> Features:
    """The walls and the floor, in the view box's units with y down."""
    document = Document(path)
    page = _page(document.styles[document.root])
    size = _ANY_SIZE if page is None else (page[2], page[3])
    paper = None if page is None else shapely.box(*page[:2], page[0] + page[2], page[1] + page[3])
    blocks, floors = _choice(document, options)
    walls = _Painter(document, blocks, "wall").page(size)
    if paper is not None:
        walls = _without_background(walls, paper)
    floor = NO_SHAPES if paper is None or options.boundary is not None else parts_of(paper)
    if floors != []:
        marks = _Painter(document, floors, "floor").page(size)
        floor = polygons_of(parts_of((marks if paper is None else marks.clipped(paper)).shapes))
        if not len(floor):
            raise NavMeshError("the walkable layers enclose nothing; close their outlines")
    if blocks and not len(walls.shapes):
        raise NavMeshError(f"nothing is filled or stroked in {', '.join(map(repr, blocks))}")
    return Features(sealed(walls), floor, y_down=True)


def _choice(document: Document, options: LoadOptions) -> tuple[list[str] | None, list[str] | None]:
    """The names of the walls and of the floor. None stands for all that is shown."""
    layers = document.layers()
    is_named = options.obstacles is not None or not isinstance(options.walkable, bool | None)
    blocks: list[str] | None = None
    floors: list[str] = []
    if is_named or len(document.shown_layers(set(layers))) > 1:
        others = [name for element in document.root.iter() for name in names_of(element)]
        names = list(map(layer_name, layers))
        blocks, floors = walls_and_floors(options.obstacles, options.walkable, names, [], others)
    return ([], blocks) if options.walkable is True else (blocks, floors)


def _view_box(style: Style) -> list[float] | None:
    if not (text := style.get("viewBox", "").strip()):
        return None
    box = [float(number) for number in text.replace(",", " ").split()]
    if len(box) != 4 or not np.isfinite(box).all() or min(box[2:]) <= 0:
        raise NavMeshError(f"viewBox={text!r} must be x, y, and a width and height above zero")
    return box


def _page(style: Style) -> list[float] | None:
    """The x, y, width and height of the page, if it has a size."""
    if box := _view_box(style):
        return box
    sides = [length(style, name, (0.0, 0.0)) for name in ("width", "height")]
    return [0.0, 0.0, *sides] if min(sides) > 0 else None


def _without_background(marks: Marks, paper: Any) -> Marks:
    is_paper = shapely.area(marks.shapes) >= _BACKGROUND * paper.area
    covered = shapely.intersection(shapely.make_valid(marks.shapes[is_paper]), paper)
    is_paper[is_paper] = shapely.area(covered) >= _BACKGROUND * paper.area
    return Marks(marks.shapes[~is_paper], marks.sags[~is_paper])


class _Painter:
    """Draws the elements that have some names. One is drawn once, however often it is used."""

    def __init__(self, document: Document, names: list[str] | None, role: str) -> None:
        self._document, self._role = document, role
        self._names = None if names is None else set(names)
        self._known: dict[Any, Marks] = {}
        # A layer that is named counts though it is hidden, or lies in one that is.
        self._unhidden: set[Element] = set()
        parents = {child: parent for parent in document.root.iter() for child in parent}
        for layer in filter(self._is_named, document.layers()):
            while layer in parents:
                self._unhidden.add(layer)
                layer = parents[layer]

    def page(self, size: Size) -> Marks:
        """The whole drawing."""
        if self._names == set():
            return Marks()
        return self._marks(self._document.root, Paint(), size, self._role, self._names is None)

    def _is_named(self, element: Element) -> bool:
        return bool(self._names and self._names.intersection(names_of(element)))

    def _marks(self, element: Element, paint: Paint, size: Size, role: str, is_on: bool) -> Marks:
        """An element in its parent's coordinates. It `is_on` if it lies in one that is named."""
        if (key := (element, paint, size, role, is_on)) not in self._known:
            style, marks = self._document.styles[element], Marks()
            is_hidden = self._document.is_hidden(element) or is_clear(style.get("opacity", "1"))
            if not is_hidden or element in self._unhidden:
                is_on = is_on or self._is_named(element)
                marks = self._content(element, paint.under(style), size, role, is_on)
            if len(marks.shapes):
                marks = self._windowed(marks, element, size)
                if "transform" in style:
                    marks = marks.moved(matrix_of(style["transform"]))
            self._known[key] = marks
        return self._known[key]

    def _content(self, element: Element, paint: Paint, size: Size, role: str, is_on: bool) -> Marks:
        document, tag = self._document, tag_of(element)
        style, children = document.styles[element], document.children(element)
        if tag in SHAPES:
            return shape_marks(tag, style, paint, size, role) if is_on else Marks()
        if tag == "use" and children and tag_of(children[0]) in ("svg", "symbol"):
            sides = {name: style[name] for name in ("width", "height") if name in style}
            inner = document.styles[children[0]] | sides
            is_on = is_on or self._is_named(children[0])
            marks = self._viewport(children[0], inner, paint.under(inner), size, role, is_on)
        elif tag == "svg" and element is not document.root:
            return self._viewport(element, style, paint, size, role, is_on)
        else:
            marks = joined(self._marks(child, paint, size, role, is_on) for child in children)
        if tag == "use":
            shift = length(style, "x", size), length(style, "y", size)
            return marks.moved(np.array([(1, 0), (0, 1), shift]))
        return marks

    def _viewport(
        self, element: Element, style: Style, paint: Paint, size: Size, role: str, is_on: bool
    ) -> Marks:
        """A symbol or an inner `svg`, fitted to its rectangle."""
        x, y = (length(style, name, size) for name in ("x", "y"))
        width, height = (length(style, name, size, "100%") for name in ("width", "height"))
        box = _view_box(style) or [0.0, 0.0, width, height]
        if min(width, height) <= 0:
            return Marks()
        children, inner = self._document.children(element), (box[2], box[3])
        marks = joined(self._marks(child, paint, inner, role, is_on) for child in children)
        aspect = style.get("preserveAspectRatio")
        fit = svgelements.Viewbox.viewbox_transform(x, y, width, height, *box, aspect)
        marks = marks.moved(matrix_of(fit))
        if style.get("overflow") in ("visible", "auto"):
            return marks
        return marks.clipped(shapely.box(x, y, x + width, y + height))

    def _windowed(self, marks: Marks, element: Element, size: Size) -> Marks:
        """What an element's clip path and mask leave of it."""
        for name, units in (("clip-path", "clipPathUnits"), ("mask", "maskContentUnits")):
            window = self._document.linked(element, name)
            if window is not None and len(marks.shapes):
                region = self._region(window, size)
                if window.get(units) == "objectBoundingBox":
                    region = region.moved(_onto_bounds(marks.shapes))
                marks = marks.clipped(shapely.union_all(region.shapes))
        return marks

    def _region(self, window: Element, size: Size) -> Marks:
        if (key := (window, size)) not in self._known:
            styles, region = self._document.styles, shapely.Polygon()
            paint, is_mask = Paint().under(styles[window]), tag_of(window) == "mask"
            by_colour = is_mask and styles[window].get("mask-type") != "alpha"
            for child in self._document.children(window):
                part = self._marks(child, paint, size, "wall" if is_mask else "clip", True)
                shape = shapely.union_all(shapely.make_valid(part.shapes))
                is_cut = by_colour and tag_of(child) in SHAPES
                is_cut = is_cut and is_black(paint.under(styles[child]).fill)
                region = region - shape if is_cut else region | shape
            marks = Marks(np.array([region]), np.zeros(1))
            self._known[key] = marks.moved(matrix_of(styles[window].get("transform", "")))
        return self._known[key]


def _onto_bounds(shapes: Array) -> Array:
    x0, y0, x1, y1 = shapely.total_bounds(shapes)
    return np.array([(x1 - x0, 0), (0, y1 - y0), (x0, y0)])
