"""The Moving AI benchmarks' `.map` grids and `.scen` queries."""

import math
import re
import reprlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..core.errors import NavMeshError
from ..crs.frame import Frame
from ..grid.extent import MAX_CELLS
from ..grid.grid import Grid
from ..jit.structs import Array
from .cells import LandAndWater, shores
from .files import as_path, read_text, reading
from .layers import chosen

_TERRAINS, _BLOCKED = {"land": ".GSgs", "water": "Ww"}, "@OTot"
_STRANGER = re.compile(f"[^{''.join(_TERRAINS.values())}{_BLOCKED}]")


class Scenarios(NamedTuple):
    """Queries and their published lengths. On a grid, the ends are the centres of cells."""

    starts: Array
    goals: Array
    lengths: Array
    buckets: Array


def _numbered_lines(path: Path) -> list[tuple[int, str]]:
    lines = enumerate(map(str.strip, read_text(path).split("\n")), 1)
    return [(number, line) for number, line in lines if line]


def read_map(path: Path, walkable: Any, crs: Any) -> Grid | LandAndWater:
    """Cell (x, y) is column x of row y, so y runs down. `walkable` names "land" or "water"."""
    kept = chosen(walkable, "walkable", list(_TERRAINS)) or list(_TERRAINS)
    lines = _numbered_lines(path)
    first = next((i for i, (_, line) in enumerate(lines) if line.lower() == "map"), None)
    if first is None:
        raise NavMeshError("it is not a Moving AI map: no line says 'map'")
    header = "\n".join(line for _, line in lines[:first])
    width, height = (_side(header, name) for name in ("width", "height"))
    if width * height > MAX_CELLS:
        raise NavMeshError(f"it claims {width:,} x {height:,} cells; the limit is {MAX_CELLS:,}")
    rows = lines[first + 1 :]
    for number, row in rows:
        if stranger := _STRANGER.search(row):
            raise NavMeshError(f"line {number} has {stranger[0]!r}, which is no kind of cell")
        if len(row) != width:
            raise NavMeshError(f"line {number} has {len(row)} cells, but the width is {width}")
    if len(rows) != height:
        raise NavMeshError(f"it has {len(rows)} rows, but the height is {height}")
    letters = np.frombuffer("".join(row for _, row in rows).encode(), np.uint8)
    land, water = (
        np.isin(np.arange(256), list(kinds.encode()) if name in kept else [])[letters].reshape(
            height, width
        )
        for name, kinds in _TERRAINS.items()
    )
    frame = Frame(y_down=True)
    if shores(land, water).any() or shores(land.T, water.T).any():
        return LandAndWater(Grid(land, frame=frame), water, crs)
    return Grid(land | water, frame=frame)


def _side(header: str, name: str) -> int:
    found = re.search(rf"^{name}[\s:=]+(\d+)$", header, re.IGNORECASE | re.MULTILINE)
    if not found:
        raise NavMeshError(f"its header needs a line such as '{name} 64'")
    return int(found[1])


def load_scenarios(path: Any) -> Scenarios:
    """The queries of a Moving AI `.scen` file, for a `.map` or a `.mesh`."""
    path = as_path(path)
    with reading(path):
        lines = ((number, line.replace('"', "")) for number, line in _numbered_lines(path))
        rows = [_row(*line) for line in lines if not line[1].lower().startswith("version")]
    table = np.array(rows, np.float64).reshape(-1, 6)
    ends = table[:, 1:3].copy(), table[:, 3:5].copy()
    return Scenarios(*ends, table[:, 5].copy(), table[:, 0].astype(np.int64))


def _row(number: int, line: str) -> list[float]:
    # The map's name may hold spaces, so the numbers are counted from the end.
    splits = (line.split(separator) for separator in (";", ",", None))
    fields = next((s for s in splits if len(s) == 9), None) or line.split()
    try:
        bucket, _, _, *ends, length = map(float, [fields[0], *fields[-7:]])
    except ValueError:
        fields = []
    if len(fields) < 9 or not all(map(math.isfinite, ends)) or not abs(bucket) < 2**53:
        raise NavMeshError(
            f"line {number} must hold bucket, map, width, height, start x, start y, goal x, "
            f"goal y and length, with decimal points, not {reprlib.repr(line)}"
        )
    is_mesh = fields[-8].strip("' ").lower().endswith(".mesh")
    on_cells = not is_mesh and all(end.is_integer() for end in ends)
    return [bucket, *(end + 0.5 * on_cells for end in ends), length]
