"""Queries in a CSV file, as people and spreadsheets save it, and the answers as CSV."""

import codecs
import csv
import math
import re
import reprlib
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from ..core.arguments import MAX_COORDINATE
from ..core.errors import NavMeshError
from ..formats.files import reading
from ..formats.movingai import load_scenarios

COLUMNS = "start_x", "start_y", "goal_x", "goal_y"
_KEYS = [name.replace("_", "") for name in COLUMNS]
# Cells that are not UTF-8, such as names in a Windows code page, pass through as they came.
_TEXT: dict[str, Any] = {"encoding": "utf-8-sig", "errors": "surrogateescape", "newline": ""}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{other}]\d*)?")
    for mark, other in (",.", ".,")
}
_TYPOGRAPHY = {ord("\N{MINUS SIGN}"): "-"}
_SPACED = re.compile(r"(?<=\d)[\s'\N{RIGHT SINGLE QUOTATION MARK}](?=\d{3}(?!\d))")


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


def read_table(name: str) -> Table:
    """The queries of a CSV or `.scen` file; "-" is standard input."""
    if name == "-":
        with open(sys.stdin.fileno(), closefd=False, **_TEXT) as stream:
            return _table(list(stream))
    if name.lower().endswith(".scen"):
        starts, goals, lengths, _ = (column.tolist() for column in load_scenarios(name))
        numbered = enumerate(zip(starts, goals, lengths, strict=True), 1)
        rows = [Row(i, list(map(repr, [*a, *b, d])), (*a, *b)) for i, (a, b, d) in numbered]
        return Table([*COLUMNS, "length"], rows)
    checked = nullcontext() if Path(name).is_fifo() else reading(Path(name))  # a pipe has no size
    with checked, open(name, **_TEXT) as stream:
        return _table(list(stream))


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The first line that names the columns, its separator and its cells."""
    for place, line in enumerate(lines):
        if _KEYS[0] in _key(line) and len(line) < csv.field_size_limit():
            for separator in ",;\t| ":
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                if set(_KEYS) <= set(map(_key, cells)):
                    return place, separator, [cell.strip() for cell in cells]
    raise NavMeshError(f"it must be UTF-8 text with a header that names {', '.join(COLUMNS)}")


def _records(lines: list[str], first: int, separator: str) -> Iterator[Row]:
    """The rows from a line on. A quote that never closes spoils only its own."""
    while first < len(lines):
        rest = map(lines.__getitem__, range(first, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        base = first
        try:
            for cells in reader:
                yield Row(first + 1, cells)
                first = base + reader.line_num
        except csv.Error as error:
            cells = lines[first].rstrip("\r\n").split(separator)
            yield Row(first + 1, cells, problem=f"its quotes are wrong ({error})")
            first += 1


def _table(lines: list[str]) -> Table:
    place, separator, header = _header(lines)
    keys = list(map(_key, header))
    columns = [keys.index(key) for key in _KEYS]
    for name, column in zip(COLUMNS, columns, strict=True):
        if keys.count(keys[column]) > 1:
            raise NavMeshError(f"it has two columns named {name}")
        header[column] = name
    rows = [row for row in _records(lines, place + 1, separator) if "".join(row.cells).strip()]
    while not header[-1] and not any("".join(row.cells[len(header) - 1 :]) for row in rows):
        header.pop()
    for row in rows:
        if "".join(row.cells[len(header) :]).strip():
            row.problem = row.problem or f"it has {len(row.cells)} cells for {len(header)} columns"
        else:
            row.cells = (row.cells + [""] * len(header))[: len(header)]
    good = [row for row in rows if not row.problem]
    marks = {_decimal_mark(_plain(row.cells[column])) for row in good for column in columns}
    for row in good:
        try:
            row.ends = tuple(_number(row.cells[i], header[i], marks) for i in columns)
        except NavMeshError as error:
            row.problem = str(error)
        for column, value in zip(columns, row.ends, strict=False):
            text = row.cells[column].strip()
            row.cells[column] = (
                text if _NUMBER.fullmatch(text) and _same(text, value) else repr(value)
            )
    return Table(header, rows)


def _same(text: str, value: float) -> bool:
    return "," not in text and float(text) == value


def _plain(cell: str) -> str:
    return _SPACED.sub("", cell.strip().translate(_TYPOGRAPHY))


def _decimal_mark(text: str) -> str | None:
    """The mark that a number shows to be the decimal one. 1,234 and 1.234 show nothing."""
    for mark, other in (",.", ".,"):
        if grouped := _GROUPED[mark].fullmatch(text):
            return other if grouped[2] or text.count(mark) > 1 else None
    return next((mark for mark in ",." if mark in text and _NUMBER.fullmatch(text)), None)


def _number(cell: str, name: str, marks: set[str | None]) -> float:
    """A coordinate; `marks` are the decimal marks that the file's numbers show."""
    text = _plain(cell)
    mark = _decimal_mark(text)
    if mark is None and any(grouped.fullmatch(text) for grouped in _GROUPED.values()):
        # It is a decimal if the file shows so. A point is one unless the file shows commas.
        mark = "," if "," in text else "."
        if mark not in marks and (mark == "," or "," in marks):
            raise NavMeshError(
                f"{name} {cell!r} may be a decimal or thousands; write it without grouping, and "
                f"with the decimal mark of the other rows or a point"
            )
    other = "." if mark == "," else ","
    if _GROUPED[other].fullmatch(text):
        text = text.replace(other, "")
    if _NUMBER.fullmatch(text) and abs(value := float(text.replace(",", "."))) < MAX_COORDINATE:
        return value
    raise NavMeshError(f"{name} must be a number, not {reprlib.repr(cell)}")


def write_table(table: Table, stream: IO[bytes]) -> None:
    """Write the rows with `length` added: `inf` for no path, and nothing for a bad row."""
    text = codecs.getwriter("utf-8")(stream, "surrogateescape")
    writer, width = csv.writer(text, lineterminator="\n"), len(table.header)
    header = [f"input_{name}" if name.lower() == "length" else name for name in table.header]
    writer.writerow([*map(_as_text, header), "length"])
    for row in table.rows:
        # What a row has past the last column stays in that column.
        cells = row.cells + [""] * (width - len(row.cells))
        cells[width - 1 :] = [",".join(cells[width - 1 :])]
        writer.writerow([*map(_as_text, cells), "" if row.problem else repr(row.length)])
    stream.flush()


def _as_text(cell: str) -> str:
    """A cell that a spreadsheet will not run as a formula."""
    cell = cell.replace("\r\n", "\n").replace("\r", "\n")  # the writer quotes only this line end
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith("\t")
    return f"'{cell}" if is_formula and not _NUMBER.fullmatch(cell.strip()) else cell
