"""A GeoDataFrame with a column of costs, as one set of shapes for each cost."""

from typing import Any

import numpy as np
import shapely

from ..core.arguments import as_positive
from ..core.errors import NavMeshError
from ..jit.structs import Array
from ..mesh.build.shapes import as_shapes, parts_of, repaired

MAX_COSTS = 10_000


def shapes_by_cost(table: Any, column: str) -> dict[float, Array]:
    """Where rows overlap, the later one keeps the ground."""
    if column not in table.columns:
        known = ", ".join(map(repr, table.columns))
        raise NavMeshError(f"cost names {column!r}, which is no column; the columns are: {known}")
    rows = [repaired(as_shapes(shape, "shape")) for shape in table.geometry]
    costs = [as_positive(cost, f"cost in row {row}") for row, cost in enumerate(table[column])]
    if len(set(costs)) > MAX_COSTS:
        raise NavMeshError(f"cost has over {MAX_COSTS:,} different values; round them")
    parts, prices = np.concatenate([[], *rows]), np.repeat(costs, list(map(len, rows)))
    if not len(parts):
        raise NavMeshError("shape is empty, or is a polygon that encloses nothing")
    under, over = shapely.STRtree(parts).query(parts, "intersects")
    hidden = (under < over) & (prices[under] != prices[over])
    under, over, shown = under[hidden], over[hidden], parts.copy()
    for one, other in zip(under, over, strict=True):
        if not parts[one].touches(parts[other]):
            shown[one] = shown[one].difference(parts[other])
    layers = {price: parts_of(shown[prices == price]) for price in np.unique(prices).tolist()}
    return {price: shapes for price, shapes in layers.items() if len(shapes)}
