"""An SVG file's elements: their styles, their names, and which of them are layers."""

import functools
import gzip
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2

from ...core.errors import NavMeshError
from .marks import check_nesting, check_placed

MAX_BYTES = 2**28
SHAPES = "path", "rect", "circle", "ellipse", "line", "polyline", "polygon"
_GROUPS = "svg", "g", "a", "switch"
_INKSCAPE = "{http://www.inkscape.org/namespaces/inkscape}"
_NAMING = f"{_INKSCAPE}label", "data-name", "{http://www.serif.com/}id", "id"
_UNNAMED = re.compile(r"(g[-\d]*)?")  # the ids that editors make up
Style = dict[str, str]


def tag_of(element: Element) -> str:
    """An element's tag, without SVG's namespace."""
    return element.tag.removeprefix("{http://www.w3.org/2000/svg}")


def names_of(element: Element) -> list[str]:
    """What an element can be chosen by, starting with the name that its editor shows."""
    return [*filter(None, map(element.get, _NAMING)), *element.get("class", "").split()]


class Document:
    """A parsed file. Nothing outside it is ever read."""

    def __init__(self, path: Path) -> None:
        self.root = _parsed(path)
        self._by_id = {e.get("id"): e for e in reversed(list(self.root.iter()))}
        self._counts: dict[Element, int] = {}
        self.styles = _styles(self.root)
        check_placed(self._count(self.root, 0), "elements")

    def children(self, element: Element) -> list[Element]:
        """The elements that are drawn as parts of another."""
        tag = tag_of(element)
        if tag == "use":
            link = element.get("href") or element.get("{http://www.w3.org/1999/xlink}href") or "#"
            if not link.strip().startswith("#"):
                raise NavMeshError(f"it uses {link[:80]!r} from another file; embed that first")
            target = self._by_id.get(link.strip()[1:])
            drawable = (*SHAPES, *_GROUPS, "use", "symbol")
            return [target] if target is not None and tag_of(target) in drawable else []
        found = [child for child in element if tag_of(child) in (*SHAPES, *_GROUPS, "use")]
        return found[:1] if tag == "switch" else [] if tag in SHAPES else found

    def linked(self, element: Element, name: str) -> Element | None:
        """The element that a property such as `clip-path` names."""
        link = re.search(r"#([^\s'\")]+)", self.styles[element].get(name, ""))
        return self._by_id.get(link[1]) if link else None

    def is_hidden(self, element: Element) -> bool:
        """Whether an element is switched off, with all that is in it."""
        return self.styles[element].get("display") == "none"

    def _count(self, element: Element, depth: int) -> int:
        check_nesting(depth, "elements")
        if element not in self._counts:
            for name in ("clip-path", "mask"):  # drawn once, but they too may be circular
                if (window := self.linked(element, name)) is not None:
                    check_placed(self._count(window, depth + 1), "elements")
            parts = (self._count(child, depth + 1) for child in self.children(element))
            self._counts[element] = 1 + sum(parts)
        return self._counts[element]

    def layers(self) -> list[Element]:
        """Inkscape's layers, or else the outermost named groups, as other editors write theirs."""
        found = [e for e in self.root.iter() if e.get(f"{_INKSCAPE}groupmode") == "layer"]
        if not found:
            level = self.children(self.root)
            while len(level) == 1 and tag_of(level[0]) in _GROUPS:
                found, level = [*found, *level], self.children(level[0])
            found += [element for element in level if tag_of(element) == "g"]
        return [element for element in found if not _UNNAMED.fullmatch(layer_name(element))]

    def shown_layers(self, layers: set[Element]) -> set[Element]:
        """Those layers in which shapes are shown, not counting their sublayers."""

        def owners(element: Element, layer: Element | None) -> Iterator[Element]:
            layer = element if element in layers else layer
            if self.is_hidden(element):
                return
            if tag_of(element) in _GROUPS:
                for child in self.children(element):
                    yield from owners(child, layer)
            elif layer is not None:
                yield layer

        return set(owners(self.root, None))


def layer_name(element: Element) -> str:
    """The name that an editor shows for a layer."""
    return next(filter(None, map(element.get, _NAMING)), "")


def _parsed(path: Path) -> Element:
    opener: Any = gzip.open if path.suffix.lower() == ".svgz" else open
    try:
        with opener(path, "rb") as file:
            if len(content := file.read(MAX_BYTES + 1)) > MAX_BYTES:
                raise NavMeshError(f"it is past the limit for SVG of {MAX_BYTES:,} bytes")
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, zlib.error) as error:
        raise NavMeshError(f"it is not valid XML: {error}") from None
    if tag_of(root) != "svg":
        raise NavMeshError("it is not SVG")
    check_placed(sum(1 for _ in root.iter()), "elements")
    return root


def _declared(content: Any) -> tuple[Style, Style]:
    """The plain and the important declarations of a rule or a `style` attribute."""
    styles: tuple[Style, Style] = {}, {}
    for item in tinycss2.parse_blocks_contents(content, skip_comments=True):
        if item.type == "declaration":
            styles[item.important][item.lower_name] = tinycss2.serialize(item.value).strip()
    return styles


def _styles(root: Element) -> dict[Element, Style]:
    """Each element's attributes, overridden by style sheets and by its own `style`."""
    matcher = cssselect2.Matcher()
    for sheet in (element for element in root.iter() if tag_of(element) == "style"):
        for rule in tinycss2.parse_stylesheet(sheet.text or "", skip_comments=True):
            if rule.type == "qualified-rule":
                try:
                    selectors = cssselect2.compile_selector_list(rule.prelude)
                except cssselect2.SelectorError:  # CSS drops such a rule
                    continue
                for selector in selectors:
                    if selector.pseudo_element is None:
                        matcher.add_selector(selector, _declared(rule.content))
    inline, styles = functools.cache(_declared), {}
    for node in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree():
        element = node.etree_element
        rules = [*(match[-1] for match in matcher.match(node)), inline(element.get("style", ""))]
        styles[element] = style = dict(element.attrib)
        for is_important in (False, True):
            for rule in rules:
                style |= rule[is_important]
    return styles
