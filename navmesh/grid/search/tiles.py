"""The rough map of the hierarchical search: square tiles, cut into connected regions.

A clear tile is one region. A tile that a wall splits has a region on each side, so two regions are
linked only if one can really step from one to the other.
"""

import threading

import numpy as np

from ...core.lines import add_point
from ...jit.decorators import inline, inner, kernel
from ...jit.structs import Array, List, Struct, array, growing, record
from ..padded_cells import PaddedCells
from .moves import step
from .workspace import CELL

# A tile owns a stretch of each list. It keeps that stretch after an edit, if it has the room.
_TILE = record(
    first=np.int32, count=np.int32, room=np.int32, first_link=np.int32, link_room=np.int32
)
_REGION = record(
    x=np.int32,  # the waypoint: the region's cell nearest to its centroid
    y=np.int32,
    tile_x=np.int32,
    tile_y=np.int32,
    first_link=np.int32,
    end_link=np.int32,
    clear=np.int32,
)
_UNSEEN = -1


class Tiles(Struct):
    """Regions, and the links between them."""

    padded: PaddedCells
    size: int
    across: int
    tiles: Array = array(_TILE)
    labels: Array = array(np.int32)  # each open cell's region, counted within its tile
    regions: List = growing(_REGION)
    links: List = growing(np.int32)
    flooded: List = growing(CELL)
    new_regions: List = growing(_REGION)
    new_links: List = growing(np.int32)


class RoughMap:
    """Tiles that catch up with edits when a search next needs them."""

    def __init__(self, padded: PaddedCells, size: int) -> None:
        self._shape = -(-(padded.rows - 2) // size), -(-(padded.stride - 2) // size)
        self.tiles = Tiles(padded=padded, size=size, across=self._shape[1])
        self.tiles.tiles = np.zeros(self._shape, _TILE)
        self.tiles.labels = np.zeros(len(padded.open), np.int32)
        self._built = False
        self._edited: set[int] = set()
        self._lock = threading.Lock()

    @property
    def nbytes(self) -> int:
        """The memory of the tables."""
        regions, links = len(self.tiles.regions), len(self.tiles.links)
        return self.tiles.nbytes + regions * _REGION.itemsize + links * 4

    def note_edit(self, cells: Array) -> None:
        """Remember the tiles under some of the user's cells."""
        x, y = (cells // self.tiles.size).T
        self._edited.update((y * self.tiles.across + x).tolist())

    def refresh(self) -> None:
        """Work out the tiles that are new or edited."""
        if self._built and not self._edited:
            return
        with self._lock:
            if not self._built:
                every = np.arange(len(self.tiles.tiles), dtype=np.int64)
                _rebuild(self.tiles, every, every)
            elif self._edited:
                edited = np.array(sorted(self._edited), np.int64)
                y, x = np.divmod(edited[:, None], self.tiles.across)
                near = y + [0, 0, 0, 1, -1], x + [0, 1, -1, 0, 0]
                touched = np.unique(np.ravel_multi_index(near, self._shape, mode="clip"))
                _rebuild(self.tiles, edited, touched)
            self._built = True
            self._edited.clear()


@inline
def region_at(tiles: Tiles, x: int, y: int) -> int:
    """The region of an open cell."""
    tile = (y - 1) // tiles.size * tiles.across + (x - 1) // tiles.size
    return tiles.tiles[tile].first + tiles.labels[y * tiles.padded.stride + x]


@inline
def _bounds(tiles: Tiles, index: int) -> tuple[int, int, int, int]:
    """A tile's first x and y, and those just past it."""
    x, y = index % tiles.across * tiles.size + 1, index // tiles.across * tiles.size + 1
    padded = tiles.padded
    return x, y, min(x + tiles.size, padded.stride - 1), min(y + tiles.size, padded.rows - 1)


@inner
def _flood(tiles: Tiles, index: int, x: int, y: int, label: int) -> tuple[int, int]:
    """Label the part of a tile that is connected to a cell, and return its waypoint."""
    x0, y0, x1, y1 = _bounds(tiles, index)
    labels, stride, flooded = tiles.labels, tiles.padded.stride, tiles.flooded
    flooded.resize(0)
    add_point(flooded, x, y)
    labels[y * stride + x] = label
    done, sum_x, sum_y = 0, 0, 0
    while done < len(flooded):
        x, y = flooded[done].x, flooded[done].y
        done, sum_x, sum_y = done + 1, sum_x + x, sum_y + y
        for direction in range(4):
            sx, sy = step(direction)
            other = (y + sy) * stride + x + sx
            if x0 <= x + sx < x1 and y0 <= y + sy < y1 and labels[other] == _UNSEEN:
                labels[other] = label
                add_point(flooded, x + sx, y + sy)
    least = np.inf
    for i in range(done):
        dx, dy = flooded[i].x - sum_x / done, flooded[i].y - sum_y / done
        if dx * dx + dy * dy < least:
            x, y, least = flooded[i].x, flooded[i].y, dx * dx + dy * dy
    return x, y


@inline
def _add_region(tiles: Tiles, index: int, x: int, y: int, clear: bool) -> None:
    region = tiles.new_regions.push()
    region.x, region.y, region.clear = x, y, clear
    region.tile_y, region.tile_x = divmod(index, tiles.across)


@inner
def _find_regions(tiles: Tiles, index: int) -> None:
    x0, y0, x1, y1 = _bounds(tiles, index)
    open, labels, stride = tiles.padded.open, tiles.labels, tiles.padded.stride
    clear, found = True, tiles.new_regions
    found.resize(0)
    for y in range(y0, y1):
        for cell in range(y * stride + x0, y * stride + x1):
            clear &= open[cell] != 0
    for y in range(y0, y1):
        for cell in range(y * stride + x0, y * stride + x1):
            labels[cell] = _UNSEEN if open[cell] and not clear else 0
    if clear:
        _add_region(tiles, index, (x0 + x1 - 1) >> 1, (y0 + y1 - 1) >> 1, True)
    else:
        for y in range(y0, y1):
            for x in range(x0, x1):
                if labels[y * stride + x] == _UNSEEN:
                    middle_x, middle_y = _flood(tiles, index, x, y, len(found))
                    _add_region(tiles, index, middle_x, middle_y, False)
    tile = tiles.tiles[index]
    tile.count = len(found)
    if tile.count > tile.room:
        tile.first, tile.room = len(tiles.regions), max(tile.count, 2 * tile.room)
        tiles.regions.resize(tile.first + tile.room)
    for i in range(tile.count):
        tiles.regions[tile.first + i] = found[i]


@inner
def _find_doors(tiles: Tiles, index: int) -> None:
    """List a pair of regions, inner then outer, for each run of open cells across a tile's edge."""
    x0, y0, x1, y1 = _bounds(tiles, index)
    open, stride = tiles.padded.open, tiles.padded.stride
    tiles.new_links.resize(0)
    for side in range(4):
        sx, sy = step(side)
        x, y, was_door = x1 - 1 if sx > 0 else x0, y1 - 1 if sy > 0 else y0, False
        while x < x1 and y < y1:
            is_door = open[y * stride + x] & open[(y + sy) * stride + x + sx] != 0
            if is_door and not was_door:
                tiles.new_links.append(region_at(tiles, x, y))
                tiles.new_links.append(region_at(tiles, x + sx, y + sy))
            x, y, was_door = x + abs(sy), y + abs(sx), is_door


@inner
def _link(tiles: Tiles, index: int) -> None:
    """Sort a tile's doors by region."""
    tile, regions, doors = tiles.tiles[index], tiles.regions, tiles.new_links
    if len(doors) >> 1 > tile.link_room:
        tile.first_link, tile.link_room = len(tiles.links), max(len(doors) >> 1, 2 * tile.link_room)
        tiles.links.resize(tile.first_link + tile.link_room)
    for i in range(tile.first, tile.first + tile.count):
        regions[i].end_link = 0
    for door in range(0, len(doors), 2):
        regions[doors[door]].end_link += 1
    first = tile.first_link
    for i in range(tile.first, tile.first + tile.count):
        count = regions[i].end_link
        regions[i].first_link = regions[i].end_link = first
        first += count
    for door in range(0, len(doors), 2):
        region = regions[doors[door]]
        tiles.links[region.end_link] = doors[door + 1]
        region.end_link += 1


@kernel
def _rebuild(tiles: Tiles, edited: Array, touched: Array) -> None:
    for index in edited:
        _find_regions(tiles, index)
    for index in touched:
        _find_doors(tiles, index)
        _link(tiles, index)
