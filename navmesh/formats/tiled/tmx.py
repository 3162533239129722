"""Tiled's XML files, turned into what its JSON files would hold. Numbers stay text."""

from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ...core.errors import NavMeshError
from ..files import read_json

Node = dict[str, Any]

_LAYERS = {
    "layer": "tilelayer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}
_LISTS = {
    **{tag: f"{tag}s" for tag in "tile object chunk tileset terrain wangset wangtile".split()},
    **{f"wang{kind}": f"{kind}s" for kind in ("color", "cornercolor", "edgecolor")},
}


def read_tmx(path: Path) -> Node:
    """A map, tileset or template in XML."""
    try:
        return _node(ElementTree.parse(path).getroot())
    except ElementTree.ParseError as error:
        raise NavMeshError(f"it is not valid XML: {error}") from None


def read_either(path: Path) -> Node:
    """A tileset or template, which a map of either kind may have in XML or JSON."""
    return read_tmx(path) if path.suffix.lower() in (".tsx", ".tx", ".xml") else read_json(path)


def _node(element: ElementTree.Element) -> Node:
    node: Node = dict(element.attrib)
    if element.tag in ("data", "chunk"):
        tiles = [tile.get("gid", 0) for tile in element.iterfind("tile")]
        node["data"] = tiles or element.text or ""
    for child in element:
        if element.tag == "template" or (element.tag, child.tag) == ("tile", "objectgroup"):
            node[child.tag] = _node(child)
        elif child.tag in _LAYERS:
            node.setdefault("layers", []).append(_node(child) | {"type": _LAYERS[child.tag]})
        elif child.tag in _LISTS and (child.tag != "tile" or element.tag == "tileset"):
            node.setdefault(_LISTS[child.tag], []).append(_node(child))
        elif child.tag in ("data", "wangsets", "terraintypes"):
            node |= _node(child)
        elif child.tag == "properties":
            node["properties"] = list(map(_property, child))
        elif child.tag in ("polygon", "polyline"):
            pairs = (pair.split(",") for pair in child.attrib["points"].split())
            node[child.tag] = [{"x": x, "y": y} for x, y in pairs]
        elif child.tag in ("ellipse", "capsule", "point", "text"):
            node[child.tag] = True
        elif child.tag in ("tileoffset", "grid"):
            node[child.tag] = child.attrib
        elif child.tag == "image":
            node |= {f"image{name}": value for name, value in child.attrib.items()}
    return node


def _property(element: ElementTree.Element) -> Node:
    """A value is an attribute, or the element's text, or the members of a class."""
    members = list(map(_property, element.iterfind("properties/property")))
    if members:
        return {**element.attrib, "type": "class", "value": members}
    return {"value": (element.text or "").strip() or False, **element.attrib}
