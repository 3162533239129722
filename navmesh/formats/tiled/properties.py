"""Custom properties, and the defaults that the classes of a Tiled project give them."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from ...core.errors import NavMeshError
from ..files import read_json, reading
from .tmx import Node
from .values import is_true

Properties = dict[str, Any]  # by name in lower case; a value of a class is such a dictionary too


def collides(properties: Properties) -> bool | None:
    """The property `collides`, or else the least nested members of that name; None if unset."""
    for level in _levels(properties):
        if marks := [one["collides"] for one in level if "collides" in one]:
            return any(is_true(mark, "the property collides") for mark in marks)
    return None


def flattened(properties: Properties) -> Properties:
    """The properties with the members of their classes. The least nested of a name wins."""
    return {
        name: value
        for level in reversed(list(_levels(properties)))
        for one in level
        for name, value in one.items()
        if not isinstance(value, dict)
    }


def _levels(properties: Properties) -> Iterator[list[Properties]]:
    level = [properties]
    while level:
        yield level
        nested = {id(v): v for one in level for v in one.values() if isinstance(v, dict)}
        level = list(nested.values())


def class_of(node: Node) -> str:
    """The class of an object or a tile. Only Tiled 1.9 does not call it `type`."""
    return str(node.get("class") or node.get("type") or "")


class Classes:
    """The classes of the project that a map is in. It is read when a class is first named."""

    def __init__(self, map_path: Path) -> None:
        self._map_path = map_path
        self._defaults: dict[tuple[str, str], Properties] = {}

    @cached_property
    def _definitions(self) -> list[tuple[Path, Node]]:
        """A map does not name its project, so it is the nearest in the folders above."""
        for folder in self._map_path.resolve().parents:
            if projects := sorted(filter(Path.is_file, folder.glob("*.tiled-project"))):
                return [(path, node) for path in projects for node in _classes_in(path)]
        return []

    def defines(self, name: str) -> bool:
        """Whether there is a project, and it has a class."""
        return any(node["name"] == name for _, node in self._definitions)

    def defaults(self, name: str, use: str) -> Properties:
        """The members of a class, if it may be used for an "object", "tile", "layer" and so on."""
        if name and (name, use) not in self._defaults:
            self._defaults[name, use] = {}  # ends a class that holds itself
            found = [
                (path, self._listed(node.get("members") or []))
                for path, node in self._definitions
                if node["name"] == name and use in node.get("useAs", [use])
            ]
            if len({collides(members) for _, members in found}) > 1:
                files = " and ".join(dict.fromkeys(path.name for path, _ in found))
                raise NavMeshError(f"{files} disagree on whether the class {name!r} collides")
            if found:
                self._defaults[name, use] = found[0][1]
        return self._defaults.get((name, use), {})

    def own(self, node: Node) -> Properties:
        """The properties that are set on a node itself."""
        return self._listed(node.get("properties") or {})

    def _listed(self, items: list[Node] | Node) -> Properties:
        if isinstance(items, dict):  # JSON, for a class's value and before Tiled 1.2
            return {_key(name): self._value({"value": value}) for name, value in items.items()}
        return {_key(item["name"]): self._value(item) for item in items}

    def _value(self, item: Node) -> Any:
        value = item.get("value", False)
        if item.get("type") != "class" and not isinstance(value, dict):
            return value
        # A file holds only the members that were changed.
        name = item.get("propertytype") or item.get("propertyType") or ""
        return _merged(self.defaults(name, "property"), self._listed(value or {}))


def _key(name: str) -> str:
    return name.strip().lower()


def _merged(defaults: Properties, changes: Properties) -> Properties:
    merged = defaults | changes
    for name, value in changes.items():
        if isinstance(value, dict) and isinstance(defaults.get(name), dict):
            merged[name] = _merged(defaults[name], value)
    return merged


def _classes_in(project: Path) -> list[Node]:
    with reading(project):
        types = read_json(project).get("propertyTypes") or []
        return [node for node in types if node.get("type") == "class" and node["name"]]
