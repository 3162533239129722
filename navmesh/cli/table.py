"""Queries or points in a CSV file, as people and spreadsheets save it, and the answers as CSV."""

import codecs
import csv
import math
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import IO, Any

from ..core.errors import NavMeshError
from ..formats.files import reading
from ..formats.movingai import load_scenarios
from .numbers import decimal_marks, is_number, read_number, respelt

COLUMNS = "start_x", "start_y", "goal_x", "goal_y"
_THIRDS = "start_z", "goal_z"
_SEPARATORS = ",;\t| "  # each is tried: csv.Sniffer would split "Start X|Start Y" at its spaces
# Cells that are not UTF-8, such as names in a Windows code page, pass through as they came.
_TEXT: dict[str, Any] = {"encoding": "utf-8-sig", "errors": "surrogateescape", "newline": ""}


@dataclass
class Row:
    """One query. It has `ends` or else a `problem`."""

    number: int  # its line in the file
    cells: list[str]
    ends: tuple[float, ...] = ()
    problem: str = ""
    length: float = math.nan
    path: Any = None


@dataclass
class Table:
    header: list[str]
    rows: list[Row]
    marks: set[str | None] = field(default_factory=set)  # the decimal marks that its numbers show


def read_table(name: str) -> Table:
    """The queries of a CSV or `.scen` file; "-" is standard input."""
    if name == "-":
        with open(sys.stdin.fileno(), closefd=False, **_TEXT) as stream:
            return _table(list(stream), COLUMNS)
    if name.lower().endswith(".scen"):
        starts, goals, lengths, _ = (column.tolist() for column in load_scenarios(name))
        numbered = enumerate(zip(starts, goals, lengths, strict=True), 1)
        rows = [Row(i, list(map(repr, [*a, *b, d])), (*a, *b)) for i, (a, b, d) in numbered]
        return Table([*COLUMNS, "length"], rows)
    return _from_file(name, COLUMNS)


def read_points(name: str, *, heights: bool) -> tuple[list[tuple[float, ...]], list[str]]:
    """The points of a CSV file with columns x and y, and their names. `heights` reads any z too."""
    table = _from_file(name, ("x", "y"))
    with reading(Path(name)):
        keys = list(map(_key, table.header))
        if heights and "z" in keys:
            _read_more(table, ("z",))
        for row in (row for row in table.rows if row.problem):
            raise NavMeshError(f"line {row.number}: {row.problem}")
    labels = [keys.index(key) for key in ("name", "id") if key in keys]
    names = (next(filter(None, (row.cells[k] for k in labels)), "") for row in table.rows)
    names = (own.encode(errors="surrogateescape").decode(errors="replace") for own in names)
    return [row.ends for row in table.rows], [own or str(i) for i, own in enumerate(names)]


def _from_file(name: str, names: tuple[str, ...]) -> Table:
    checked = nullcontext() if Path(name).is_fifo() else reading(Path(name))  # a pipe has no size
    with checked, open(name, **_TEXT) as stream:
        return _table(list(stream), names)


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _header(lines: list[str], names: tuple[str, ...]) -> tuple[int, Any, list[str]]:
    """The first line that names the columns, the dialect in which it does, and its cells."""
    keys = list(map(_key, names))
    likely = (place for place, line in enumerate(lines) if keys[0] in _key(line))
    for place, separator in product(likely, _SEPARATORS):
        reader = csv.reader([lines[place]], delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            cells = [cell.strip() for cell in next(reader)]
            if set(keys) <= set(map(_key, cells)):
                return place, reader.dialect, cells
    raise NavMeshError(f"it must be UTF-8 text with a header that names {', '.join(names)}")


def _records(lines: list[str], first: int, dialect: Any) -> Iterator[Row]:
    """The rows from a line on. A quote that never closes spoils only its own."""
    while first < len(lines):
        base, rest = first, map(lines.__getitem__, range(first, len(lines)))
        reader = csv.reader(rest, dialect, strict=True)
        try:
            for cells in reader:
                yield Row(first + 1, cells)
                first = base + reader.line_num
        except csv.Error as error:
            cells = lines[first].rstrip("\r\n").split(dialect.delimiter)
            yield Row(first + 1, cells, problem=f"its quotes are wrong ({error})")
            first += 1


def _table(lines: list[str], names: tuple[str, ...]) -> Table:
    place, dialect, header = _header(lines, names)
    columns = _columns(header, names)
    rows = [row for row in _records(lines, place + 1, dialect) if "".join(row.cells).strip()]
    while not header[-1] and not any("".join(row.cells[len(header) - 1 :]) for row in rows):
        header.pop()
    for row in rows:
        if "".join(row.cells[len(header) :]).strip():
            row.problem = row.problem or f"it has {len(row.cells)} cells for {len(header)} columns"
        else:
            row.cells = (row.cells + [""] * len(header))[: len(header)]
    table = Table(header, rows)
    table.marks = decimal_marks(row.cells[i] for row in rows if not row.problem for i in columns)
    _read_numbers(table, columns)
    return table


def read_heights(table: Table) -> bool:
    """Add the z columns to the rows' ends, and say whether there are any."""
    present = [name for name in _THIRDS if _key(name) in map(_key, table.header)]
    if len(present) == 1:
        raise NavMeshError(f"the queries need both start_z and goal_z, but have only {present[0]}")
    if present:
        _read_more(table, _THIRDS)
        for row in (row for row in table.rows if not row.problem):
            row.ends = tuple(row.ends[i] for i in (0, 1, 4, 2, 3, 5))
    return bool(present)


def _read_more(table: Table, names: tuple[str, ...]) -> None:
    columns = _columns(table.header, names)
    cells = (row.cells[i] for row in table.rows if not row.problem for i in columns)
    table.marks |= decimal_marks(cells)
    _read_numbers(table, columns)


def _columns(header: list[str], names: tuple[str, ...]) -> list[int]:
    """Where some columns are. The header gets their usual spelling."""
    keys = list(map(_key, header))
    columns = [keys.index(_key(name)) for name in names]
    for name, column in zip(names, columns, strict=True):
        if keys.count(keys[column]) > 1:
            raise NavMeshError(f"it has two columns named {name}")
        header[column] = name
    return columns


def _read_numbers(table: Table, columns: list[int]) -> None:
    """Append some columns to the `ends` of the good rows."""
    header, good = table.header, [row for row in table.rows if not row.problem]
    for row in good:
        try:
            values = [read_number(row.cells[i], header[i], table.marks) for i in columns]
        except NavMeshError as error:
            row.problem = str(error)
            continue
        row.ends += tuple(values)
        for column, value in zip(columns, values, strict=True):
            row.cells[column] = respelt(row.cells[column], value)


def write_table(table: Table, stream: IO[bytes]) -> None:
    """Write the rows with `length` added: `inf` for no path, and nothing for a bad row."""
    text = codecs.getwriter("utf-8")(stream, "surrogateescape")
    writer, width = csv.writer(text, lineterminator="\n"), len(table.header)
    header = [f"input_{name}" if name.lower() == "length" else name for name in table.header]
    writer.writerow([*map(as_text, header), "length"])
    for row in table.rows:
        # What a row has past the last column stays in that column.
        cells = row.cells + [""] * (width - len(row.cells))
        cells[width - 1 :] = [",".join(cells[width - 1 :])]
        writer.writerow([*map(as_text, cells), "" if row.problem else repr(row.length)])
    stream.flush()


def as_text(cell: str) -> str:
    """A cell that a spreadsheet will not run as a formula."""
    cell = cell.replace("\r\n", "\n").replace("\r", "\n")  # the writer quotes only this line end
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith("\t")
    return f"'{cell}" if is_formula and not is_number(cell) else cell
