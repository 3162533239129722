"""What an option such as `obstacles` names in a map, and what there is to choose from."""

import re
import reprlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from ...core.errors import NavMeshError
from ..layers import listed
from .cells import cells_of
from .layers import Layer
from .tilesets import Object, Tileset, Tilesets
from .traits import CLASS, KINDS, LAYER, OBJECT, PROPERTY, TERRAIN, Tag, Traits, as_text, tile_tag

MARKED_WALLS = "walls", "marked"  # the tag for the walls that the map marks itself
_IDS = re.compile(r"(?:(.*):)?\s*(\d{1,9})(?:\s*-\s*(\d{1,9}))?")
_PLURALS = {TERRAIN: "terrains", CLASS: "classes", PROPERTY: "properties", OBJECT: "objects"}
_MOST_LISTED = 20


def items_of(wanted: Any) -> list[Any]:
    """An option's value as a list."""
    if wanted is None or wanted is False:
        return []
    if isinstance(wanted, np.ndarray):
        return wanted.ravel().tolist()
    return list(wanted) if isinstance(wanted, list | tuple | set | frozenset) else [wanted]


class Choice(frozenset[Tag]):
    """The tags of what an option names."""

    def has(self, traits: Traits) -> bool:
        """Whether a layer, tile, terrain or object is chosen."""
        return not self.isdisjoint(traits.tags)

    @cached_property
    def looks_inside(self) -> bool:
        """Whether it can choose some of a layer that it does not choose."""
        return any(tag[0] != LAYER and tag != MARKED_WALLS for tag in self)


class _Names:
    """Tags by their names. Letter case counts only where it tells two apart."""

    def __init__(self, tags: Iterable[Tag]) -> None:
        self.tags = set(tags)
        self._alike: dict[Tag, set[Tag]] = defaultdict(set)
        for kind, name in self.tags:
            self._alike[kind, name.casefold()].add((kind, name))

    def find(self, text: str, kinds: Iterable[str]) -> set[Tag]:
        """What a text such as "Water" or "terrain:Water" names, in the first kind that has it."""
        prefix, _, rest = text.partition(":")
        meant = [_tag(kind, text) for kind in kinds] + [_tag(prefix.lower(), rest.strip())]
        found = [{tag} & self.tags for tag in meant]
        found += [self._alike.get((kind, name.casefold()), set()) for kind, name in meant]
        return next(filter(None, found), set())


def _tag(kind: str, name: str) -> Tag:
    if kind != PROPERTY:
        return kind, name
    key, equals, value = name.partition("=")
    return kind, key.strip().lower() + equals + as_text(value)


class Catalogue:
    """All that a map has to choose from. Only a choice that is not a layer reads the whole map."""

    def __init__(self, layers: list[Layer], tilesets: Tilesets) -> None:
        self._layers, self._tilesets = layers, tilesets
        self._layer_names = _Names(
            tag for layer in layers for tag in layer.traits.identity if tag[0] == LAYER
        )

    def choice(self, wanted: Any, option: str) -> Choice:
        """What an option names."""
        items, tags = items_of(wanted), set()
        for item in items:
            tags |= self._tags_of(item, option)
        if items and not tags:  # some of a list may be for other levels, but hardly all of it
            raise NavMeshError(
                f"{option} names no tile that is in the map; ids count from 0 in each tileset, as "
                f"Tiled shows them; {self.listed()}"
            )
        return Choice(tags)

    def _tags_of(self, item: Any, option: str) -> set[Tag]:
        if isinstance(item, Integral) and not isinstance(item, bool):
            return self._tiles(None, range(int(item), int(item) + 1), option)
        if isinstance(item, range):
            return self._tiles(None, item, option)
        if isinstance(item, str):
            if tags := self._layer_names.find(item, [LAYER]):
                return tags
            if item.lower() == MARKED_WALLS[1] and option == "obstacles":
                return {MARKED_WALLS}
            if tags := self._names.find(item, KINDS):
                return tags
            if ids := _IDS.fullmatch(item.strip().removeprefix("tile:")):
                names = {tileset.name.casefold() for tileset, _ in self._counts}
                if ids[1] is None or ids[1].casefold() in names:
                    first, last = int(ids[2]), int(ids[3] or ids[2])
                    return self._tiles(ids[1], range(first, last + 1), option)
        raise NavMeshError(
            f"{option} must name layers, terrains, classes, properties, objects or tile ids, and "
            f"{reprlib.repr(item)} is none; {self.listed()}"
        )

    def _tiles(self, name: str | None, ids: range, option: str) -> set[Tag]:
        found = [
            (tileset.name, index)
            for tileset, index in self._counts
            if index in ids and (name is None or name.casefold() == tileset.name.casefold())
        ]
        if name is None and len(owners := dict(found)) > 1:
            spellings = " or ".join(repr(tile_tag(*tile)[1]) for tile in owners.items())
            raise NavMeshError(
                f"{option} has tile ids of several tilesets; say which, as in {spellings}"
            )
        return {tile_tag(*tile) for tile in found}

    @cached_property
    def _counts(self) -> Counter[tuple[Tileset, int]]:
        """How often each tile is placed."""
        counts: Counter[tuple[Tileset, int]] = Counter()
        for layer in self._layers:
            for cells in cells_of(layer.node):
                for gid, count in zip(*np.unique(cells.gids, return_counts=True), strict=True):
                    tile = self._tilesets.tile(int(gid))
                    counts[tile.tileset, tile.id] += int(count)
        counts.update((one.tile.tileset, one.tile.id) for one in self._objects if one.tile)
        return counts

    @cached_property
    def _objects(self) -> list[Object]:
        entries = (entry for layer in self._layers for entry in layer.node.get("objects") or [])
        return list(map(self._tilesets.resolved, entries))

    def _things(self) -> Iterator[Traits]:
        """A tileset's terrains and classes all count, so that one choice serves every level."""
        yield from (layer.traits for layer in self._layers)
        yield from (one.traits for one in self._objects)
        for tileset, index in dict(self._counts.keys()).items():
            yield from tileset.terrains.all
            yield from map(tileset.traits, [index, *tileset.tiles])

    @cached_property
    def _names(self) -> _Names:
        return _Names(tag for traits in self._things() for tag in traits.tags if tag[0] in KINDS)

    def listed(self) -> str:
        """The end of a message that says what there is."""
        parts = [listed(layer.path for layer in self._layers)]
        for kind, plural in _PLURALS.items():
            names = sorted(name for own, name in self._names.tags if own == kind)
            if names := [self._spelling(kind, name) for name in names if _is_short(kind, name)]:
                parts.append(f"the {plural} are: {_some(names)}")
        several = len({tileset.name for tileset, _ in self._counts}) > 1
        tiles = [
            f"{repr(tile_tag(tileset.name, index)[1]) if several else index} (x{count})"
            for (tileset, index), count in self._counts.most_common()
        ]
        return "; ".join([*parts, f"the tile ids, commonest first, are: {_some(tiles) or 'none'}"])

    def _spelling(self, kind: str, name: str) -> str:
        found = self._layer_names.find(name, [LAYER]) or self._names.find(name, KINDS)
        return repr(name if found == {(kind, name)} else f"{kind}:{name}")


def _is_short(kind: str, name: str) -> bool:
    """Of a property's values, switches go without saying, and long texts choose nothing useful."""
    _, is_value, value = name.partition("=")
    return kind != PROPERTY or not is_value or (0 < len(value) < 20 and value != "true")


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")
