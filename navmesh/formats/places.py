"""GIS files of points or shapes that serve as sources and targets."""

from pathlib import Path
from typing import Any

from .files import reading
from .gis import read_table


def read_places(name: str) -> tuple[Any, list[str]]:
    """The places in a GIS file, and their names."""
    with reading(path := Path(name)):
        table = read_table(path, ["name", "Name", "id"])
    columns = table.drop(columns=table.geometry.name).rename(columns=str.lower).fillna("")
    rows = columns.to_dict("records") or [{}] * len(table)
    return table.geometry, [
        str(row.get("name") or row.get("id") or i) for i, row in enumerate(rows)
    ]
