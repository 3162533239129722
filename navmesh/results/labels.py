"""A matrix with the labels of its sources and targets."""

from typing import Any

from ..core.errors import NavMeshError
from ..jit.structs import Array


def labelled(costs: Array, sources: Any, targets: Any) -> Any:
    """A DataFrame. A side that was no pandas object is numbered."""
    try:
        import pandas
    except ImportError:
        raise NavMeshError("labels=True needs pandas: pip install 'navmesh[gis]'") from None
    rows, columns = (
        side.index if hasattr(side, "iloc") and len(side) == count else None
        for side, count in zip((sources, targets), costs.shape, strict=True)
    )
    return pandas.DataFrame(costs, rows, columns, copy=False)
