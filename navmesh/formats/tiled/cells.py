"""The tiles that a layer places, in any of Tiled's encodings."""

import base64
import sys
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ...core.errors import NavMeshError
from ...jit.structs import Array
from .tmx import Node
from .values import number

MAX_TILES = 2**26  # over all layers; 256 MiB unpacked
_BATCH = 2**19  # tiles worked on at a time, as that takes many times their own memory
_MOST_SHIFT = 2**30  # keeps a cell's coordinates within 32 bits


class Cells(NamedTuple):
    """Columns, rows and global tile ids, without the empty cells."""

    x: Array
    y: Array
    gids: Array


def _pieces(layer: Node) -> list[Node]:
    """The chunks of an infinite layer, or else the layer, unless it is empty."""
    data = layer.get("data")
    has_data = data.strip() if isinstance(data, str) else data
    return layer.get("chunks") or ([layer] if has_data else [])


def _shape(piece: Node) -> tuple[int, int]:
    height, width = (int(number(piece, name, None)) for name in ("height", "width"))
    if min(height, width) < 1:
        raise NavMeshError(f"a tile layer cannot be {width} x {height}")
    return height, width


def check_claims(layers: Iterable[Node]) -> None:
    """Refuse layers that claim too much, before any is unpacked."""
    total = sum(h * w for layer in layers for h, w in map(_shape, _pieces(layer)))
    if total > MAX_TILES:
        raise NavMeshError(f"its layers claim {total:,} tiles; the limit is {MAX_TILES:,}")


def cells_of(layer: Node) -> Iterator[Cells]:
    """Unpack a tile layer, in batches that are not empty."""
    found, count = [], 0
    for block in _blocks(layer):
        found.append(block)
        count += block.shape[1]
        if count >= _BATCH:
            yield _joined(found)
            found, count = [], 0
    if count:
        yield _joined(found)


def _joined(blocks: list[Array]) -> Cells:
    x, y, gids = np.hstack(blocks)
    return Cells(x, y, gids.view(np.uint32))


def _blocks(layer: Node) -> Iterator[Array]:
    for piece in _pieces(layer):
        height, width = _shape(piece)
        left, top = number(piece, "x"), number(piece, "y")
        if max(abs(left), abs(top)) > _MOST_SHIFT:
            raise NavMeshError(f"layer {layer.get('name')!r} has tiles past {_MOST_SHIFT:,}")
        count = 0
        for gids in _decoded(piece["data"], layer):
            first, count = count, count + len(gids)
            if count > height * width:
                break
            places = np.flatnonzero(gids).astype(np.int32)
            y, x = np.divmod(first + places, width)
            yield np.array([x + int(left), y + int(top), gids[places].view(np.int32)])
        if count != height * width:
            raise NavMeshError(
                f"layer {layer.get('name')!r} does not hold the {width} x {height} tiles it claims"
            )


def _decoded(data: str | list[int], layer: Node) -> Iterator[Array]:
    """Global tile ids, a batch at a time."""
    if isinstance(data, str) and str(layer.get("encoding")).lower() == "base64":
        packed, method = base64.b64decode(data), str(layer.get("compression") or "").lower()
        raws = _unpacked(packed, method) if method else [packed]
        parts: Iterable[Array] = (np.frombuffer(raw, "<u4", len(raw) // 4) for raw in raws)
    else:
        ids = list(map(int, data.replace(",", " ").split())) if isinstance(data, str) else data
        parts = [np.array(ids, np.int64).ravel()]
    for part in parts:
        for first in range(0, len(part), _BATCH):
            yield part[first : first + _BATCH].astype(np.uint32)


def _unpacked(packed: bytes, method: str) -> Iterator[bytes]:
    """A batch's bytes at a time, however many the data would give."""
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    if method not in ("zlib", "gzip", "zstd"):
        raise NavMeshError(f"compression must be zlib, gzip or zstd, not {method!r}")
    either = 32 + zlib.MAX_WBITS  # takes zlib's header and gzip's
    unpacker = zstd.ZstdDecompressor() if method == "zstd" else zlib.decompressobj(either)
    while not unpacker.eof:
        try:
            raw = unpacker.decompress(packed, 4 * _BATCH)
        except (zlib.error, zstd.ZstdError) as error:
            raise NavMeshError(f"a layer's {method} data is damaged: {error}") from None
        if not unpacker.eof and len(raw) < 4 * _BATCH:
            raise NavMeshError(f"a layer's {method} data is cut short")
        packed = getattr(unpacker, "unconsumed_tail", b"")  # zstd keeps its own
        yield raw
