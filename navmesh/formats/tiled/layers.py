"""The layers of a map, out of their groups."""

from collections.abc import Iterator

import numpy as np

from .properties import Classes, collides
from .tmx import Node
from .traits import CLASS, LAYER, Tag, Traits
from .values import number


class Layer:
    """A tile or object layer or a group, with what it inherits from its groups."""

    def __init__(self, node: Node, group: "Layer | None", classes: Classes) -> None:
        self.node, self.name = node, str(node.get("name", ""))
        self.offset = np.array([number(node, "offsetx"), number(node, "offsety")])
        self.collides = collides(classes.own(node))
        if self.collides is None:
            self.collides = collides(classes.defaults(str(node.get("class", "")), "layer"))
        self.path: str = self.name if group is None else f"{group.path}/{self.name}"
        names: list[Tag] = [(LAYER, self.name), (LAYER, self.path)]
        self.traits: Traits = Traits.of(node, "layer", classes, names)
        if group is not None:
            self.offset += group.offset
            self.collides = group.collides if self.collides is None else self.collides
            self.traits.properties = group.traits.properties | self.traits.properties
            self.traits.identity += [*group.traits.identity, (CLASS, group.traits.class_name)]


def layers_in(node: Node, classes: Classes, group: Layer | None = None) -> Iterator[Layer]:
    """The layers of a map or a group, from the bottom up, without the pictures."""
    for child in node.get("layers") or []:
        layer = Layer(child, group, classes)
        if child["type"] != "imagelayer":
            yield layer
            yield from layers_in(child, classes, layer)
