"""What the layers, tiles, terrains and objects of a map can be chosen by."""

import contextlib
from functools import cached_property
from typing import Any

from .properties import Classes, Properties, class_of, flattened
from .tmx import Node

Tag = tuple[str, str]  # a kind, and a name
# A name without its kind is of the first of these that has it.
KINDS = LAYER, TERRAIN, CLASS, PROPERTY, OBJECT, TILESET = (
    "layer",
    "terrain",
    "class",
    "property",
    "object",
    "tileset",
)
TILE = "tile"
_UNSET = "", "false", "no", "0"


def tile_tag(tileset: str, index: int) -> Tag:
    """The tag that only one tile has."""
    return TILE, f"{tileset}:{index}"


def as_text(value: Any) -> str:
    """A property's value in one spelling, whether it came from XML, JSON or the user."""
    text = str(value).strip()
    with contextlib.suppress(ValueError):
        return f"{float(text):.15g}"
    return text.lower() if text.lower() in ("true", "false") else text


class Traits:
    """The name, class and properties of one thing, and the tags that say which thing it is."""

    def __init__(self, name: str, class_name: str, properties: Properties, identity: list[Tag]):
        self.name, self.class_name = name, class_name
        self.properties, self.identity = properties, identity

    @staticmethod
    def of(node: Node, use: str, classes: Classes, identity: list[Tag]) -> "Traits":
        """Those of a node whose class is used for a "tile", "layer" and so on."""
        name = class_of(node) if use == "tile" else str(node.get("class") or "")
        properties = classes.defaults(name, use) | classes.own(node)
        return Traits(str(node.get("name") or ""), name, properties, identity)

    @cached_property
    def values(self) -> Properties:
        """Its properties, among them the members of those that are classes."""
        return flattened(self.properties)

    @cached_property
    def tags(self) -> frozenset[Tag]:
        """Everything that chooses it."""
        texts = {name: as_text(value) for name, value in self.values.items()}
        tags = [*self.identity, (CLASS, self.class_name)]
        tags += [(PROPERTY, name) for name, text in texts.items() if text.lower() not in _UNSET]
        tags += [(PROPERTY, f"{name}={text}") for name, text in texts.items()]
        return frozenset(tag for tag in tags if tag[1])
