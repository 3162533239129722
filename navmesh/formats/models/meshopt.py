"""Buffer views packed by glTF's `EXT_meshopt_compression`, whose specification has the layouts."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from ...core.errors import NavMeshError

_HEADERS = {"ATTRIBUTES": 0xA0, "TRIANGLES": 0xE1, "INDICES": 0xD1}
_GROUP = 16  # deltas that are packed alike
_MOST_GAIN = 64  # two bits stand for a group of zeros
_FIELDS = {  # the fields of each byte, by their width, from its highest bits down
    bits: [
        bytes(byte >> shift & (1 << bits) - 1 for shift in range(8 - bits, -1, -bits))
        for byte in range(256)
    ]
    for bits in (2, 4)
}


def unpacked(data: bytes, facts: dict[str, Any]) -> bytes:
    """A view's bytes, given its packed ones and the extension's object."""
    mode, count, stride = facts["mode"], facts["count"], facts["byteStride"]
    try:
        if data[0] != _HEADERS[mode] or not 0 < count * stride <= _MOST_GAIN * len(data):
            raise ValueError
        if mode == "ATTRIBUTES":
            return _filtered(_attributes(data, count, stride), facts.get("filter", "NONE"))
        indices = _triangles(data, count // 3) if mode == "TRIANGLES" else _indices(data, count)
        return np.fromiter(indices, np.int64, count).astype(f"<u{stride}").tobytes()
    except (ValueError, LookupError, RuntimeError, StopIteration):
        raise NavMeshError("its meshopt data is damaged, or of a newer version") from None


def _attributes(data: bytes, count: int, stride: int) -> bytes:
    """Each byte of an element is stored as its difference from that of the element before."""
    block, at = min(8192 // stride & -_GROUP, 256), 1
    deltas = np.empty((count, stride), np.uint8)
    for first in range(0, count, block):
        size = min(block, count - first)
        for column in range(stride):
            found, at = _deltas(data, at, -(-size // _GROUP))
            deltas[first : first + size, column] = np.frombuffer(found, np.uint8, size)
    if len(data) - at != max(stride, 32):
        raise ValueError
    deltas = (deltas >> 1) ^ (deltas & 1) * np.uint8(255)
    deltas[0] += np.frombuffer(data[-stride:], np.uint8)
    return np.cumsum(deltas, axis=0, dtype=np.uint8).tobytes()


def _deltas(data: bytes, header: int, groups: int) -> tuple[bytearray, int]:
    """Some groups of deltas, and where they end."""
    found, at = bytearray(), header + -(-groups // 4)
    for group in range(groups):
        bits = (0, 2, 4, 8)[data[header + group // 4] >> 2 * (group % 4) & 3]
        packed, at = data[at : at + 2 * bits], at + 2 * bits
        if bits in _FIELDS:
            # A field with every bit set stands for the next whole byte.
            head, *runs = b"".join([_FIELDS[bits][b] for b in packed]).split(bytes([2**bits - 1]))
            found += head
            for run in runs:
                found.append(data[at])
                found += run
                at += 1
        else:
            found += packed or bytes(_GROUP)
    return found, at


def _filtered(data: bytes, name: str) -> bytes:
    """The other filters are for normals and rotations."""
    if name == "NONE":
        return data
    if name != "EXPONENTIAL":
        raise ValueError
    words = np.frombuffer(data, "<i4")
    return np.ldexp(words << 8 >> 8, words >> 24).astype("<f4").tobytes()


def _varint(stream: Iterator[int]) -> int:
    value = 0
    for shift in range(0, 35, 7):
        byte = next(stream)
        value |= (byte & 127) << shift
        if byte < 128:
            break
    return value


def _signed(value: int) -> int:
    return ~(value >> 1) if value & 1 else value >> 1


def _indices(data: bytes, count: int) -> Iterator[int]:
    """Each index is a step from one of two earlier ones."""
    stream, last = islice(data, 1, None), [0, 0]
    for _ in range(count):
        value = _varint(stream)
        last[value & 1] += _signed(value >> 1)
        yield last[value & 1]


def _triangles(data: bytes, count: int) -> Iterator[int]:
    """Each triangle has a code, which mostly refers to recent edges and vertices."""
    stream, table = islice(data, 1 + count, None), data[-16:]
    edges: deque[tuple[int, int]] = deque(maxlen=16)
    recent: deque[int] = deque(maxlen=16)
    fresh = last = 0
    for code in data[1 : 1 + count]:
        high, low = divmod(code, 16)
        if high < 15:
            corners, sources = list(edges[high]), [low]
        else:
            pair = table[low] if low < 14 else next(stream)
            fresh = 0 if low >= 14 and pair == 0 else fresh
            corners, sources = [], [15 * (low == 15), *divmod(pair, 16)]
        new = []
        for source in sources:
            if source == 0:
                corner, fresh = fresh, fresh + 1
            elif source == 15:
                corner = last = last + _signed(_varint(stream))
            elif high < 15 and source >= 13:
                corner = last = last + (1 if source == 14 else -1)
            else:
                corners.append(recent[source - (high == 15)])
                continue
            corners.append(corner)
            new.append(corner)
        recent.extendleft(new)
        a, b, c = corners
        edges.extendleft([(c, b), (a, c)] if high < 15 else [(b, a), (c, b), (a, c)])
        yield from corners
