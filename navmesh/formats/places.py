"""Files of points or shapes that serve as sources and targets."""

import csv
from pathlib import Path
from typing import Any

import shapely

from ..core.errors import NavMeshError
from .files import reading
from .gis import read_table


def read_places(name: str, *, heights: bool = False) -> tuple[Any, list[str]]:
    """The places in a CSV file with columns x and y, or in a GIS file, and their names.

    With `heights`, the CSV file's column z is read too, if it has one.
    """
    path = Path(name)
    with reading(path):
        is_csv = path.suffix.lower() == ".csv"
        places, rows = _read_csv(path, heights) if is_csv else _read_features(path)
    return places, [str(row.get("name") or row.get("id") or i) for i, row in enumerate(rows)]


def _read_csv(path: Path, heights: bool) -> tuple[Any, list[dict[str, Any]]]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as stream:
        reader = csv.DictReader(stream, skipinitialspace=True)
        axes = "xy"
        try:
            rows = [{str(key).strip().lower(): cell for key, cell in row.items()} for row in reader]
            axes += "z" if heights and rows and "z" in rows[0] else ""
            return [shapely.Point([float(row[axis]) for axis in axes]) for row in rows], rows
        except (KeyError, TypeError, ValueError, csv.Error):
            names = f"{', '.join(axes[:-1])} and {axes[-1]}"
            raise NavMeshError(f"it must have columns {names}, with a number in each row") from None


def _read_features(path: Path) -> tuple[Any, list[dict[str, Any]]]:
    table = read_table(path, ["name", "Name", "id"])
    columns = table.drop(columns=table.geometry.name).rename(columns=str.lower).fillna("")
    return table.geometry, columns.to_dict("records") or [{}] * len(table)
